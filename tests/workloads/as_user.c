/* as_user [+CAPABILITY]... COMMAND...: run a command as user 1000, with just those capabilities. */
#include "workload.h"

#include <grp.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum {
    USER = 1000
};

static uint64_t capability_bit(const char *name)
{
    static const struct {
        const char *name;
        unsigned number;
    } known[] = {
        {"perfmon", CAP_PERFMON},
        {"sys_admin", CAP_SYS_ADMIN},
        {"sys_ptrace", CAP_SYS_PTRACE},
        {"ipc_lock", CAP_IPC_LOCK},
        {"dac_read_search", CAP_DAC_READ_SEARCH},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strcmp(name, known[i].name) == 0)
            return UINT64_C(1) << known[i].number;
    errx(WORKLOAD_BROKEN, "unknown capability: %s", name);
}

/* Only ambient capabilities outlive an exec, and those must be permitted and inheritable. */
static void keep_only(uint64_t wanted)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct halves[2];
    for (unsigned i = 0; i < 2; i++) {
        const uint32_t bits = (uint32_t)(wanted >> (32 * i));
        halves[i] = (struct __user_cap_data_struct){bits, bits, bits};
    }
    if (syscall(SYS_capset, &header, halves) != 0)
        err(WORKLOAD_BROKEN, "capset");
    for (unsigned long number = 0; number < 64; number++)
        if ((wanted >> number & 1) && prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, number, 0L, 0L))
            err(WORKLOAD_BROKEN, "raising capability %lu", number);
}

int main(int argc, char **argv)
{
    uint64_t wanted = 0;
    int first = 1;
    for (; first < argc && argv[first][0] == '+'; first++)
        wanted |= capability_bit(argv[first] + 1);
    if (first == argc)
        errx(WORKLOAD_BROKEN, "usage: as_user [+CAPABILITY]... COMMAND...");

    if (prctl(PR_SET_KEEPCAPS, 1L) || setgroups(0, NULL) || setgid(USER) || setuid(USER))
        err(WORKLOAD_BROKEN, "becoming user %d", USER);
    keep_only(wanted);
    setenv("HOME", "/home/user", 1);
    execvp(argv[first], argv + first);
    err(WORKLOAD_BROKEN, "%s", argv[first]);
}
