/* Whatever description loads must open, and its capture must load as the same CPU. */
#include <assert.h>

#include "machine/capture.h"
#include "machine/machine.h"

static struct machine *open_json(json_t *root)
{
    struct error err;
    struct reader *reader = root ? reader_from_json(root, "input", &err) : NULL;
    json_decref(root);
    return reader ? machine_open(reader, NULL) : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = mem_strndup((const char *)data, size);
    struct error err;
    struct machine *machine = open_json(json_parse(text, "input", &err));
    free(text);
    if (!machine)
        return 0;
    vec_each(pmu, &machine->pmus) {
        struct pmu_aliases aliases = {0};
        pmu_read_aliases(machine->reader, pmu, &aliases);
        pmu_aliases_free(&aliases);
    }
    struct machine *again = open_json(machine_describe(machine, true));
    assert(again && again->arch == machine->arch);
    assert(cpuset_equal(&again->topology.online, &machine->topology.online));
    machine_close(again);
    machine_close(machine);
    return 0;
}
