#include "machine/permission.h"

#include <errno.h>

#include "base/number.h"
#include "base/text.h"
#include "machine/field.h"

#define LOWER_PARANOID "sudo sysctl kernel.perf_event_paranoid=0"
#define DEBUGFS_TRACING "/sys/kernel/debug/tracing"

enum {
    CAP_SYS_ADMIN_BIT = 21,
    CAP_PERFMON_BIT = 38,
    FIRST_DISTRIBUTION_LEVEL = 3, /* upstream stops at 2 */
};

/* What decides a refusal, beside the paranoid level. */
struct process {
    bool has_seccomp_filter, has_perfmon, has_sys_admin;
    bool in_user_namespace, in_container, in_podman;
};

static void read_process(struct process *process, const struct reader *reader)
{
    char *status = reader_text(reader, "/proc/self/status");
    char value[32];
    uint64_t capabilities = 0;
    if (field_find(status, "CapEff", value, sizeof(value)))
        number_parse_hex(value, &capabilities);
    field_find(status, "Seccomp", value, sizeof(value));
    char *user_map = reader_text(reader, "/proc/self/uid_map");
    *process = (struct process){
        .has_seccomp_filter = text_equal(value, "2"),
        .has_perfmon = (capabilities >> CAP_PERFMON_BIT & 1) != 0,
        .has_sys_admin = (capabilities >> CAP_SYS_ADMIN_BIT & 1) != 0,
        .in_user_namespace = user_map && !text_ends_with(user_map, " 4294967295"),
        .in_podman = reader_exists(reader, "/run/.containerenv"),
    };
    process->in_container = process->in_podman || reader_exists(reader, "/.dockerenv");
    free(user_map);
    free(status);
}

/* Returns the errno of a refusal, or 0. A passing shortage is no refusal: the real counters meet
 * it again and report it as what it is. The clock is the one software event whose opening does
 * not patch the kernel's code. */
static int try_open(const struct kernel *kernel, pid_t pid, int cpu, bool user_only)
{
    const struct encoding clock = {.type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_CPU_CLOCK,
                                   .exclude_kernel = user_only,
                                   .exclude_hv = user_only};
    const int error = kernel_try_open(kernel, &clock, pid, cpu, 0);
    return error == EACCES || error == EPERM || error == ENOSYS ? error : 0;
}

static void explain(struct permission *permission, const char *cause, const char *fix)
{
    permission->cause = mem_strdup(cause);
    permission->fix = mem_strdup(fix);
}

static void explain_seccomp(struct permission *permission, const struct process *process)
{
    const char *fix = "docker run --cap-add PERFMON ...";
    if (process->in_podman)
        fix = "sudo podman run --cap-add SYS_ADMIN ...";
    else if (permission->paranoid >= FIRST_DISTRIBUTION_LEVEL)
        fix = "docker run --cap-add SYS_ADMIN ...";
    explain(permission, "a seccomp filter, such as a container's, blocks perf_event_open", fix);
}

static void explain_paranoid(struct permission *permission, const struct process *process)
{
    AUTO_FREE(strbuf) cause = {0};
    strbuf_addf(&cause, "perf_event_paranoid is %d, which ", permission->paranoid);
    if (permission->kernel_mode)
        strbuf_add(&cause, "allows only your own processes");
    else if (permission->own_tasks)
        strbuf_add(&cause, "allows only your own processes, in user mode");
    else if (process->has_perfmon && !process->in_user_namespace)
        strbuf_add(&cause, "on this kernel allows only root and ignores CAP_PERFMON");
    else
        strbuf_add(&cause, "on this kernel allows only root");

    if (process->in_user_namespace && (process->has_perfmon || process->has_sys_admin))
        strbuf_add(&cause, "; root in a user namespace does not count, so change it on the host");
    else if (process->in_container)
        strbuf_add(&cause, "; a container cannot change it, so do that on the host");
    explain(permission, strbuf_text(&cause), LOWER_PARANOID);
}

/* Whether the paranoid level can account for what was refused. */
static bool paranoid_explains(const struct permission *permission, const struct process *process)
{
    bool is_admin = process->has_sys_admin && !process->in_user_namespace;
    bool is_monitor = process->has_perfmon && !process->in_user_namespace;
    if (is_admin || !permission->paranoid_known || permission->paranoid <= 0)
        return false;
    return permission->own_tasks ? !is_monitor : permission->paranoid >= FIRST_DISTRIBUTION_LEVEL;
}

static void explain_refusal(struct permission *permission, const struct reader *reader, int refusal)
{
    struct process process;
    read_process(&process, reader);
    if (refusal == ENOSYS && !permission->paranoid_known && !reader_exists(reader, PMU_FOLDER))
        explain(permission, "this kernel was built without perf events",
                "boot a kernel with CONFIG_PERF_EVENTS=y");
    else if (refusal != EACCES && !permission->own_tasks &&
             (process.has_seccomp_filter || refusal == EPERM))
        explain_seccomp(permission, &process);
    else if (refusal == ENOSYS)
        explain(permission, "perf_event_open is not provided here, as in an emulator or a sandbox",
                "run pmtop directly on the host");
    else if (paranoid_explains(permission, &process))
        explain_paranoid(permission, &process);
    else if (!permission->paranoid_known)
        explain(permission, "the kernel refuses, and perf_event_paranoid cannot be read here",
                LOWER_PARANOID);
    else
        explain(permission,
                "perf_event_paranoid allows more, so a security module such as SELinux refuses",
                "allow perf_event in its policy; `sudo dmesg | grep denied` shows the rule");
}

static void probe_counting(struct permission *permission, const struct reader *reader,
                           const struct kernel *kernel)
{
    struct cpuset online;
    int cpu = reader_cpus(reader, CPU_FOLDER "/online", &online) ? cpuset_next(&online, -1) : 0;
    int refusal = try_open(kernel, -1, cpu < 0 ? 0 : cpu, false);
    if (!refusal) /* this implies the rest, and the first open for a task can take 15 ms */
        return;
    permission->cpu_wide = false;
    permission->kernel_mode = try_open(kernel, 0, -1, false) == 0;
    permission->own_tasks = permission->kernel_mode || try_open(kernel, 0, -1, true) == 0;
    explain_refusal(permission, reader, refusal);
}

/* The folder can be open to all while the ids in it are not, so read one. */
static enum tracefs_access tracefs_access_at(const struct reader *reader, const char *folder)
{
    char *id = reader_text(reader, PATH_OF("%s/events/sched/sched_switch/id", folder));
    bool forbidden = !id && (errno == EACCES || errno == EPERM);
    bool mounted = id || reader_exists(reader, PATH_OF("%s/events", folder));
    free(id);
    if (forbidden)
        return TRACEFS_FORBIDDEN;
    return mounted ? TRACEFS_READABLE : TRACEFS_UNMOUNTED;
}

static void probe_tracefs(struct permission *permission, const struct reader *reader)
{
    const char *folder = TRACEFS_FOLDER;
    permission->tracefs = tracefs_access_at(reader, folder);
    if (permission->tracefs != TRACEFS_READABLE &&
        tracefs_access_at(reader, DEBUGFS_TRACING) == TRACEFS_READABLE) {
        folder = DEBUGFS_TRACING;
        permission->tracefs = TRACEFS_READABLE;
    }
    if (permission->tracefs == TRACEFS_UNMOUNTED) {
        permission->tracefs_reason = mem_strdup(
            "tracefs is not mounted; mount it with: sudo mount -t tracefs nodev " TRACEFS_FOLDER);
        return;
    }
    permission->tracefs_path = mem_strdup(folder);
    if (permission->tracefs == TRACEFS_FORBIDDEN)
        permission->tracefs_reason =
            mem_strdup("only root may read tracefs (" TRACEFS_FOLDER "); run pmtop with sudo");
}

void permission_probe(struct permission *permission, const struct reader *reader,
                      const struct kernel *kernel)
{
    *permission = (struct permission){.cpu_wide = true, .kernel_mode = true, .own_tasks = true};
    char *text = reader_text(reader, PARANOID_FILE);
    char *end = text;
    long level = text ? strtol(text, &end, 10) : 0;
    permission->paranoid_known = end != text && level >= INT32_MIN && level <= INT32_MAX;
    permission->paranoid = permission->paranoid_known ? (int)level : 0;
    free(text);

    if (kernel)
        probe_counting(permission, reader, kernel);
    probe_tracefs(permission, reader);
}

void permission_free(struct permission *permission)
{
    free(permission->cause);
    free(permission->fix);
    free(permission->tracefs_path);
    free(permission->tracefs_reason);
    *permission = (struct permission){0};
}
