/* Says on standard error, at exit, how often the program asked for memory. */
#include "allocations.h"

#include <stdio.h>

__attribute__((destructor)) static void report(void)
{
    dprintf(2, "allocations: %lu\n", (unsigned long)allocations);
}
