/* pmtop on the fake kernel, scripted by the JSON file that PMTOP_FAKE names. */
#include <err.h>

#include "base/files/file.h"
#include "cli/run.h"
#include "fake/script.h"

static struct reader *open_reader(void)
{
    const char *path = getenv("PMTOP_FAKE");
    struct error error;
    json_t *script = path ? json_read(path, (size_t)64 * MIB, &error) : json_object();
    if (!script)
        errx(EXIT_FAILURE, "%s", error.text);
    struct reader *reader = fake_run_script(script, false);
    json_decref(script);
    return reader;
}

int main(int argc, char **argv)
{
    const struct host host = {.kernel = &fake_kernel, .open_reader = open_reader};
    return cli_run(argc, argv, &host);
}
