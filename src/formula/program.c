#include "formula/program.h"

#include <stdlib.h>
#include <string.h>

#include "formula/instructions.h"

double program_run_in_row(const struct program *program, const double *inputs, double seconds,
                          const double shares[static ROW_SHARE_COUNT])
{
    double values[SLOT_COUNT];
    memcpy(values + SLOT_SHARES, shares, ROW_SHARE_COUNT * sizeof *values);
    values[SLOT_SECONDS] = seconds;
    if (program->input_count > 0)
        memcpy(values + SLOT_INPUTS, inputs, program->input_count * sizeof *values);
    if (program->constant_count > 0)
        memcpy(values + SLOT_CONSTANTS, program->constants,
               program->constant_count * sizeof *values);

    double result = (double)NAN;
    for (size_t i = 0; i < program->step_count; i++) {
        const struct step *step = &program->steps[i];
        result = operation_apply((enum operation)step->operation, values[step->operands[0]],
                                 values[step->operands[1]], values[step->operands[2]]);
        values[SLOT_STEPS + i] = result;
    }
    /* Adding 0 turns -0 into 0, which prints without a sign. */
    return isfinite(result) ? result + 0.0 : (double)NAN;
}

void program_free(struct program *program)
{
    if (!program)
        return;
    free(program->constants);
    free(program->steps);
    free(program);
}
