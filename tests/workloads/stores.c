/* stores N: write N times to the four bytes at 0x10000000, and read them N times. */
#include "workload.h"

int main(int argc, char **argv)
{
    const uint64_t count = count_argument(argc, argv);
    void *const address = (void *)0x10000000;
    volatile uint32_t *word = mmap(address, sizeof(*word), PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (word != address)
        errx(WORKLOAD_BROKEN, "the address is taken");
    for (uint64_t i = 0; i < count; i++)
        *word = *word + 1;
    return 0;
}
