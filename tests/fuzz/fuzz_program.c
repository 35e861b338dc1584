/* A recording's program either is refused or runs within its inputs. */
#include <math.h>
#include <stdlib.h>

#include "formula/program.h"
#include "formula/program_json.h"
#include "support/program.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const double counts[] = {3, 0, NAN};
    struct error err;
    json_t *json = json_loadb((const char *)data, size, JSON_DECODE_ANY, NULL);
    struct program *program = program_from_json(json, COUNT_OF(counts), &err);
    if (program && isinf(program_run(program, counts, 1)))
        abort();
    program_free(program);
    json_decref(json);
    return 0;
}
