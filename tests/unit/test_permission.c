/* The permission probe names the true cause of each kind of refusal. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "machine/permission.h"

#define PLAIN "CapEff:\t0000000000000000\nSeccomp:\t0\n"
#define FILTERED "CapEff:\t00000000a80425fb\nSeccomp:\t2\nSeccomp_filters:\t1\n"
#define PERFMON "CapEff:\t0000004000000000\nSeccomp:\t0\n"
#define ROOT "CapEff:\t000001ffffffffff\nSeccomp:\t0\n"
#define SYSCTL "sudo sysctl kernel.perf_event_paranoid=0"

enum rights {
    NOTHING,
    USER_MODE,
    KERNEL_MODE,
    CPU_WIDE
};

struct scene {
    enum rights rights;
    int refusal;
    const char *paranoid, *status, *other_file, *other_text;
    const char *cause, *fix;
};

static const struct scene scenes[] = {
    {KERNEL_MODE, EACCES, "1", PLAIN, NULL, NULL, "is 1, which allows only your own", SYSCTL},
    {USER_MODE, EACCES, "2", PLAIN, NULL, NULL, "in user mode", SYSCTL},
    {USER_MODE, EACCES, "2", FILTERED, "/.dockerenv", "", "on the host", SYSCTL},
    {NOTHING, EACCES, "3", PLAIN, NULL, NULL, "is 3, which on this kernel allows only root",
     SYSCTL},
    {NOTHING, EACCES, "3", PERFMON, NULL, NULL, "ignores CAP_PERFMON", SYSCTL},
    {NOTHING, EACCES, "4", PERFMON, NULL, NULL, "ignores CAP_PERFMON", SYSCTL},
    {USER_MODE, EACCES, "2", ROOT, "/proc/self/uid_map", "0 1000 1", "user namespace", SYSCTL},
    {USER_MODE, EACCES, NULL, PLAIN, NULL, NULL, "cannot be read", SYSCTL},
    {NOTHING, EPERM, "2", FILTERED, NULL, NULL, "seccomp", "--cap-add PERFMON"},
    {NOTHING, EPERM, "4", FILTERED, NULL, NULL, "seccomp", "--cap-add SYS_ADMIN"},
    {NOTHING, ENOSYS, "2", FILTERED, "/run/.containerenv", "", "seccomp", "podman"},
    {NOTHING, ENOSYS, NULL, PLAIN, NULL, NULL, "without perf", "CONFIG_PERF_EVENTS"},
    {NOTHING, ENOSYS, "2", PLAIN, NULL, NULL, "emulator", "host"},
    {NOTHING, EACCES, "-1", PLAIN, NULL, NULL, "security module", "policy"},
    {NOTHING, EACCES, "2", PLAIN, NULL, NULL, "security module", "policy"},
    {NOTHING, EACCES, "3", ROOT, "/proc/self/uid_map", "0 0 4294967295", "security", "policy"},
};

static const struct scene *scene;
static int opens, open_descriptors;

static int scene_open(const union perf_attr *attr, pid_t pid, int cpu, int group,
                      unsigned long flags)
{
    assert_int_equal(attr->fields.type, PERF_TYPE_SOFTWARE);
    enum rights needed = attr->fields.exclude_kernel ? USER_MODE : KERNEL_MODE;
    opens++;
    if (scene->rights < (pid == -1 ? CPU_WIDE : needed))
        return -scene->refusal;
    return ++open_descriptors;
}

static int scene_close(int fd)
{
    open_descriptors--;
    return 0;
}

static void probe(const struct scene *chosen, struct permission *permission)
{
    static const struct kernel kernel = {.open = scene_open, .close = scene_close};
    json_t *files = json_pack("{s:s, s:s*}", "/proc/self/status", chosen->status, PARANOID_FILE,
                              chosen->paranoid);
    if (chosen->other_file)
        json_object_set_new(files, chosen->other_file, json_string(chosen->other_text));
    json_t *root = json_pack("{s:s, s:o}", "arch", "x86_64", "files", files);
    struct error err;
    struct reader *reader = reader_from_json(root, "scene", &err);
    scene = chosen;
    opens = 0;
    permission_probe(permission, reader, &kernel);
    assert_int_equal(open_descriptors, 0);
    reader_free(reader);
    json_decref(root);
}

static void names_each_cause(void **state)
{
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        struct permission permission;
        probe(&scenes[i], &permission);
        assert_false(permission.cpu_wide);
        assert_int_equal(permission.kernel_mode, scenes[i].rights >= KERNEL_MODE);
        assert_int_equal(permission.own_tasks, scenes[i].rights >= USER_MODE);
        if (!strstr(permission.cause, scenes[i].cause) || !strstr(permission.fix, scenes[i].fix))
            fail_msg("scene %zu: %s; %s", i, permission.cause, permission.fix);
        permission_free(&permission);
    }
}

static void full_rights_take_one_open(void **state)
{
    static const struct scene root = {
        CPU_WIDE, 0, "-1", ROOT, TRACEFS_FOLDER "/events/irq/softirq_entry/id", "7", "", ""};
    struct permission permission;
    probe(&root, &permission);
    assert_int_equal(opens, 1);
    assert_true(permission.cpu_wide && permission.kernel_mode && permission.own_tasks);
    assert_null(permission.cause);
    assert_int_equal(permission.paranoid, -1);
    assert_string_equal(permission.tracefs_path, TRACEFS_FOLDER);
    permission_free(&permission);
}

static void a_shortage_is_no_refusal(void **state)
{
    static const struct scene crowded = {NOTHING, EMFILE, "2", ROOT, NULL, NULL, "", ""};
    struct permission permission;
    probe(&crowded, &permission);
    assert_true(permission.cpu_wide);
    assert_non_null(strstr(permission.tracefs_reason, "mount -t tracefs"));
    permission_free(&permission);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_each_cause),
        cmocka_unit_test(full_rights_take_one_open),
        cmocka_unit_test(a_shortage_is_no_refusal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
