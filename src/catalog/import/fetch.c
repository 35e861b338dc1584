#include "catalog/import/fetch.h"

#include "base/files/file.h"
#include "base/text.h"
#include "catalog/import/tool.h"

enum {
    CAUSE_LINE_LIMIT = 3,
};

/* No archive has members for all of our patterns, and tar counts that as a failure. */
static bool is_harmless(const char *line)
{
    static const char *const parts[] = {
        "Not found in archive",
        "Exiting with failure status",
        "Removing leading",
        "Ignoring unknown extended header",
        "Cloning into",
        "warning:",
        "hint:",
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (strstr(line, parts[i]))
            return true;
    }
    return text_ends_with(line, ", done.");
}

static bool run_tool(const struct import_job *job, const struct import_tool *tool,
                     struct error *err)
{
    struct strlist output = {0};
    struct strlist causes = {0};
    int status = import_run(job, tool, &output, err);
    bool only_unmatched = false;
    vec_each(line, &output) {
        only_unmatched = only_unmatched || strstr(*line, "Not found in archive");
        if (!is_harmless(*line) && causes.count < CAUSE_LINE_LIMIT)
            strlist_add(&causes, *line);
    }
    bool ok = status == 0 || (status > 0 && only_unmatched && causes.count == 0);
    if (!ok && status > 0) {
        char *cause = strlist_join(&causes, "; ");
        error_set(err, "%s failed with status %d%s%s", tool->argv[0], status, *cause ? ": " : "",
                  cause);
        free(cause);
    }
    strlist_free(&causes);
    strlist_free(&output);
    return ok;
}

bool import_unpack(const struct import_job *job, const char *archive, const char *folder,
                   struct error *err)
{
    /* tar would wait for ever on a pipe. */
    if (!file_is_regular(archive))
        return error_set(err, "neither a folder nor a tar archive");
    /* clang-format off */
    const char *const argv[] = {
        "tar", "--extract", "--force-local", "--file", archive, "--directory", folder,
        "--checkpoint=2000", "--checkpoint-action=echo=%{read}T\r ", /* a line of progress */
        "--no-same-owner", "--no-same-permissions", "--touch", "--no-unquote",
        "--wildcards", "--no-anchored", "*.json", "mapfile.csv", "events", "unit_masks", NULL,
    };
    /* clang-format on */
    if (import_make_folder(folder, err) &&
        run_tool(job, &(struct import_tool){argv, "Unpacking", folder}, err))
        return true;
    if (strstr(err->text, "does not look like a tar archive"))
        error_set(
            err,
            "neither a folder nor a tar archive; unpack it first (unzip, dpkg-deb -x), or name a "
            "single file of events with --catalog, since it does not say which CPU it is for");
    return false;
}

bool import_clone(const struct import_job *job, const char *url, const char *folder,
                  struct error *err)
{
    /* Given a plain path, git would copy the whole history. */
    char *local = file_is_folder(url) ? file_real_path(url) : NULL;
    char *address = local ? mem_printf("file://%s", local) : mem_strdup(url);
    /* clang-format off */
    const char *const clone[] = {
        "git", "clone", "--progress", "--depth=1", "--filter=blob:none", "--no-checkout",
        "--no-tags", "--template=", "-c", "core.symlinks=false", "-c", "core.hooksPath=/dev/null",
        "-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=120", "--", address, folder, NULL,
    };
    const char *const choose[] = {
        "git", "-C", folder, "sparse-checkout", "set", "--no-cone",
        "**/pmu-events/arch/",                                   /* Linux and FreeBSD */
        "/mapfile.csv", "/*/events/*.json", "/*/metrics/**/*.json", /* Intel */
        "/events/*/*/", NULL,                                    /* OProfile */
    };
    /* clang-format on */
    const char *const fetch[] = {"git", "-C", folder, "checkout", "--progress", NULL};
    bool ok = run_tool(job, &(struct import_tool){clone, "Fetching", folder}, err) &&
              run_tool(job, &(struct import_tool){choose, "Fetching", folder}, err) &&
              run_tool(job, &(struct import_tool){fetch, "Fetching", folder}, err);
    free(address);
    free(local);
    return ok;
}
