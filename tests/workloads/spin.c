/* spin N: run a loop of exactly N instructions, half of them branches. N is even. */
#include "workload.h"

int main(int argc, char **argv)
{
    const uint64_t instructions = count_argument(argc, argv);
    if (instructions % 2 != 0)
        errx(WORKLOAD_BROKEN, "the loop has two instructions, so the count must be even");
    uint64_t rounds = instructions / 2;
    if (rounds == 0)
        return 0;
#if defined(__x86_64__)
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(rounds) : : "cc");
#elif defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(rounds) : : "cc");
#elif defined(__s390x__)
    __asm__ volatile("1: aghi %0, -1; jne 1b" : "+d"(rounds) : : "cc");
#else
    /* Elsewhere it keeps a CPU busy, but the count is only near N. */
    while (--rounds)
        __asm__ volatile("" : "+r"(rounds));
#endif
    return 0;
}
