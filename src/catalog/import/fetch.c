#include "catalog/import/fetch.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/containers/strlist.h"
#include "base/files/file.h"
#include "base/files/save.h"
#include "base/text.h"

enum {
    WATCH_INTERVAL_MS = 200,
    /* A server without filters sends all of Linux, which is a quarter of this. */
    FOLDER_LIMIT_MIB = 1024,
    FOLDER_FILE_LIMIT = 100000,
    OUTPUT_LINE_LIMIT = 200,
    LINE_LENGTH_LIMIT = 400,
    CAUSE_LINE_LIMIT = 3,
};

/* A run of tar or git, which fills a folder. */
struct running {
    const struct import_job *job;
    const char *const *argv; /* ends with NULL */
    const char *step;        /* for progress */
    const char *folder;      /* the tool is stopped if this grows past the limits */
    pid_t pid;
    int pipe;
    struct strbuf line;
    struct strlist output;
};

/* Variables that would send git to another repository, or change what tar does or says. */
static bool is_withheld(const char *variable)
{
    static const char *const starts[] = {
        "GIT_DIR=",        "GIT_WORK_TREE=",       "GIT_INDEX_FILE=", "GIT_OBJECT_DIRECTORY=",
        "GIT_COMMON_DIR=", "GIT_TERMINAL_PROMPT=", "TAR_OPTIONS=",    "LC_ALL=",
        "LANGUAGE=",
    };
    return text_starts_with_any(variable, starts, COUNT_OF(starts));
}

static void make_environment(struct strlist *environment)
{
    for (char **variable = environ; *variable; variable++) {
        if (!is_withheld(*variable))
            strlist_add(environment, *variable);
    }
    strlist_add(environment, "LC_ALL=C");
    strlist_add(environment, "GIT_TERMINAL_PROMPT=0");
    vec_add(environment);
}

/* Returns 0 or an errno. */
static int spawn(const char *const *argv, int output, pid_t *pid)
{
    AUTO_FREE(strlist) arguments = {0};
    AUTO_FREE(strlist) environment = {0};
    for (const char *const *argument = argv; *argument; argument++)
        strlist_add(&arguments, *argument);
    vec_add(&arguments);
    make_environment(&environment);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    int failure =
        posix_spawnp(pid, arguments.items[0], &actions, NULL, arguments.items, environment.items);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

/* A line that ends in a carriage return is progress, and is written over by the next. */
static void end_line(struct running *run, char ending)
{
    const char *line = run->line.length ? text_trim(run->line.text) : "";
    if (*line && ending == '\r')
        run->job->progress(run->job->context, run->step, line);
    if (*line && ending == '\n' && run->output.count < OUTPUT_LINE_LIMIT)
        strlist_add(&run->output, line);
    strbuf_truncate(&run->line, 0);
}

/* False once the tool has closed its output. */
static bool read_output(struct running *run)
{
    char bytes[4096];
    ssize_t size = read(run->pipe, bytes, sizeof bytes);
    for (ssize_t i = 0; i < size; i++) {
        if (bytes[i] == '\r' && i + 1 < size && bytes[i + 1] == '\n')
            continue;
        if (bytes[i] == '\r' || bytes[i] == '\n')
            end_line(run, bytes[i]);
        else if (run->line.length < LINE_LENGTH_LIMIT)
            strbuf_add_char(&run->line, bytes[i]);
    }
    return size > 0 || (size < 0 && errno == EINTR);
}

static bool within_limits(const char *folder, struct error *err)
{
    char *roots[] = {mem_strdup(folder), NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    uint64_t bytes = 0;
    size_t files = 0;
    for (const FTSENT *entry = NULL; walk && (entry = fts_read(walk));) {
        files += entry->fts_info != FTS_DP;
        if (entry->fts_info == FTS_F)
            bytes += (uint64_t)entry->fts_statp->st_size;
    }
    if (walk)
        fts_close(walk);
    free(roots[0]);
    if (bytes <= (uint64_t)FOLDER_LIMIT_MIB * MIB && files <= FOLDER_FILE_LIMIT)
        return true;
    return error_set(err, "it comes to more than %d MiB or %d files, which no catalog does",
                     FOLDER_LIMIT_MIB, FOLDER_FILE_LIMIT);
}

static bool watch(struct running *run, struct error *err)
{
    uint64_t next_look = 0;
    for (;;) {
        if (!import_goes_on(run->job, err))
            return false;
        if (clock_now_ns() >= next_look) {
            if (!within_limits(run->folder, err))
                return false;
            next_look = clock_now_ns() + WATCH_INTERVAL_MS * NS_PER_MS;
        }
        struct pollfd ready = {.fd = run->pipe, .events = POLLIN};
        if (poll(&ready, 1, WATCH_INTERVAL_MS) > 0 && !read_output(run))
            return import_goes_on(run->job, err);
    }
}

static int finish(struct running *run, struct error *err)
{
    bool ok = watch(run, err);
    if (!ok)
        kill(run->pid, SIGTERM);
    end_line(run, '\n');
    strbuf_free(&run->line);
    close(run->pipe);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(run->pid, &status, 0));
    if (ok && !WIFEXITED(status))
        ok = error_set(err, "%s was ended by signal %d", run->argv[0], WTERMSIG(status));
    return ok ? WEXITSTATUS(status) : -1;
}

/* Runs it without a shell. Returns its exit status, with the lines that it printed in `output`;
 * or -1 with an error. */
static int run_to_end(struct running *run, struct error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        error_set(err, "cannot run %s: %s", run->argv[0], strerror(errno));
        return -1;
    }
    run->pipe = ends[0];
    run->job->progress(run->job->context, run->step, "");
    int failure = spawn(run->argv, ends[1], &run->pid);
    close(ends[1]);
    if (!failure)
        return finish(run, err);
    close(ends[0]);
    error_set(err, "cannot run %s: %s%s", run->argv[0], strerror(failure),
              failure == ENOENT ? "; install it and try again" : "");
    return -1;
}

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

static bool run_tool(const struct import_job *job, const char *const *argv, const char *step,
                     const char *folder, struct error *err)
{
    struct running run = {.job = job, .argv = argv, .step = step, .folder = folder};
    AUTO_FREE(strlist) causes = {0};
    int status = run_to_end(&run, err);
    bool only_unmatched = false;
    vec_each(line, &run.output) {
        only_unmatched = only_unmatched || strstr(*line, "Not found in archive");
        if (!is_harmless(*line) && causes.count < CAUSE_LINE_LIMIT)
            strlist_add(&causes, *line);
    }
    bool ok = status == 0 || (status > 0 && only_unmatched && causes.count == 0);
    if (!ok && status > 0) {
        char *cause = strlist_join(&causes, "; ");
        error_set(err, "%s failed with status %d%s%s", argv[0], status, *cause ? ": " : "", cause);
        free(cause);
    }
    strlist_free(&run.output);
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
    if (save_make_folders(folder, err) && run_tool(job, argv, "Unpacking", folder, err))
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
    bool ok = run_tool(job, clone, "Fetching", folder, err) &&
              run_tool(job, choose, "Fetching", folder, err) &&
              run_tool(job, fetch, "Fetching", folder, err);
    free(address);
    free(local);
    return ok;
}
