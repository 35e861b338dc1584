/* faults N: take exactly N page faults beyond those of starting up. */
#include "workload.h"

int main(int argc, char **argv)
{
    take_faults(count_argument(argc, argv));
    return 0;
}
