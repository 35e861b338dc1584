/* switches N: give up the CPU N times. */
#include "workload.h"

int main(int argc, char **argv)
{
    take_switches(count_argument(argc, argv));
    return 0;
}
