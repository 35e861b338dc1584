#ifndef PMTOP_SUPPORT_PROGRAM_H
#define PMTOP_SUPPORT_PROGRAM_H

#include "formula/program.h"

/* For a row that covers the whole machine. */
static inline double program_run(const struct program *program, const double *inputs,
                                 double seconds)
{
    return program_run_in_row(program, inputs, seconds, (double[ROW_SHARE_COUNT]){1, 1, 1});
}

#endif
