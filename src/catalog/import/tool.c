#include "catalog/import/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <poll.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files/file.h"
#include "base/text.h"

enum {
    WATCH_INTERVAL_MS = 200,
    /* A server without filters sends all of Linux, which is a quarter of this. */
    FOLDER_LIMIT_MIB = 1024,
    FOLDER_FILE_LIMIT = 100000,
    OUTPUT_LINE_LIMIT = 200,
    LINE_LENGTH_LIMIT = 400,
};

struct running {
    const struct import_job *job;
    const struct import_tool *tool;
    pid_t pid;
    int pipe;
    struct strbuf line;
    struct strlist *output;
};

/* Variables that would send git to another repository, or change what tar does or says. */
static bool is_withheld(const char *variable)
{
    static const char *const starts[] = {
        "GIT_DIR=",        "GIT_WORK_TREE=",       "GIT_INDEX_FILE=", "GIT_OBJECT_DIRECTORY=",
        "GIT_COMMON_DIR=", "GIT_TERMINAL_PROMPT=", "TAR_OPTIONS=",    "LC_ALL=",
        "LANGUAGE=",
    };
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (text_starts_with(variable, starts[i]))
            return true;
    }
    return false;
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
static int spawn(const struct import_tool *tool, int output, pid_t *pid)
{
    struct strlist arguments = {0};
    struct strlist environment = {0};
    for (const char *const *argument = tool->argv; *argument; argument++)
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
    strlist_free(&arguments);
    strlist_free(&environment);
    return failure;
}

/* A line that ends in a carriage return is progress, and is written over by the next. */
static void end_line(struct running *run, char ending)
{
    const char *line = run->line.length ? text_trim(run->line.text) : "";
    if (*line && ending == '\r')
        run->job->progress(run->job->context, run->tool->step, line);
    if (*line && ending == '\n' && run->output->count < OUTPUT_LINE_LIMIT)
        strlist_add(run->output, line);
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
            if (!within_limits(run->tool->folder, err))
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
        ok = error_set(err, "%s was ended by signal %d", run->tool->argv[0], WTERMSIG(status));
    return ok ? WEXITSTATUS(status) : -1;
}

int import_run(const struct import_job *job, const struct import_tool *tool, struct strlist *output,
               struct error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        error_set(err, "cannot run %s: %s", tool->argv[0], strerror(errno));
        return -1;
    }
    struct running run = {.job = job, .tool = tool, .pipe = ends[0], .output = output};
    job->progress(job->context, tool->step, "");
    int failure = spawn(tool, ends[1], &run.pid);
    close(ends[1]);
    if (!failure)
        return finish(&run, err);
    close(ends[0]);
    error_set(err, "cannot run %s: %s%s", tool->argv[0], strerror(failure),
              failure == ENOENT ? "; install it and try again" : "");
    return -1;
}
