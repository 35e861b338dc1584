/* region N: five times, take 3N page faults, and N more between "enable" and "disable". The
 * commands go to descriptor 8, and their acknowledgements come from 9, as with perf stat --control.
 */
#include "workload.h"

#include <string.h>

static void send_command(const char *command)
{
    char ack[sizeof "ack\n"];
    if (write(8, command, strlen(command)) < 0 || read(9, ack, sizeof ack) != sizeof ack ||
        memcmp(ack, "ack\n", sizeof ack) != 0)
        errx(WORKLOAD_BROKEN, "no acknowledgement of %s", command);
}

int main(int argc, char **argv)
{
    const uint64_t faults = count_argument(argc, argv);
    for (int round = 0; round < 5; round++) {
        take_faults(3 * faults);
        send_command("enable\n");
        take_faults(faults);
        send_command("disable\n");
    }
    return 0;
}
