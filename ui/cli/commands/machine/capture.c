#include "cli/commands/machine/capture.h"

#include "base/files/file.h"
#include "base/files/save.h"
#include "base/text.h"
#include "cli/output/console.h"
#include "machine/capture.h"
#include "record/output_file.h"

enum {
    INSPECTED_SIZE_LIMIT = 16 * MIB
};

static bool check_not_newer(const char *path, struct error *err)
{
    json_t *old = file_is_regular(path) ? json_read(path, INSPECTED_SIZE_LIMIT, err) : NULL;
    uint64_t version = 0;
    bool newer = json_to_number(json_member(old, "version"), &version) &&
                 version > DESCRIPTION_VERSION &&
                 !json_check_version(old, DESCRIPTION_VERSION, path, err);
    json_decref(old);
    return !newer || error_prefix(err, "not overwritten");
}

static int write_description(json_t *description, const struct options *options)
{
    const char *path = options->output;
    if (!path || text_equal(path, "-"))
        return console_print_json(json_incref(description));
    AUTO_FREE(strbuf) text = {0};
    struct error err;
    json_add_pretty(&text, description);
    bool ok = check_not_newer(path, &err) &&
              output_file_may_replace(path, options->force ? OUTPUT_FORCE : 0, &err) &&
              save_file(path, text.text, text.length, SAVE_REPLACE, &err);
    return ok ? 0 : console_fail(&err);
}

int command_capture(const struct invocation *call)
{
    struct error err;
    struct machine *machine = cli_open_machine(call, &err);
    if (!machine)
        return console_fail(&err);
    if (machine->permission.tracefs == TRACEFS_FORBIDDEN)
        console_say("tracepoints are left out: %s", machine->permission.tracefs_reason);
    json_t *description = machine_describe(machine, true);
    int status = write_description(description, &call->options);
    json_decref(description);
    machine_close(machine);
    return status;
}
