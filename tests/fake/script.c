#include "fake/script.h"

#include <err.h>
#include <errno.h>

#include "base/clock.h"
#include "base/text.h"
#include "fake/model.h"

static const char *const rights_names[] = {"all", "tasks", "user", "nothing"};
static const char *const paranoid_levels[] = {"0\n", "1\n", "2\n", "3\n"};
static const char *const call_names[] = {"open", "read", "ioctl", "close", "map"};

static int64_t number(const json_t *object, const char *key, int64_t otherwise)
{
    const json_t *value = json_object_get(object, key);
    if (json_is_integer(value)) /* a double would round a wide config */
        return json_integer_value(value);
    return value ? (int64_t)json_number_value(value) : otherwise;
}

static bool flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static size_t choice(const json_t *object, const char *key, const char *const names[], size_t count)
{
    const char *word = json_member_text(object, key);
    for (size_t i = 0; i < count; i++) {
        if (!word || text_equal(word, names[i]))
            return i;
    }
    errx(EXIT_FAILURE, "the script's %s cannot be '%s'", key, word);
}

static void add_rule(const json_t *entry)
{
    int64_t type = number(entry, "type", FAKE_ANY);
    const char *name = json_member_text(entry, "pmu");
    if (name) {
        const struct pmu *pmu = machine_find_pmu(model.machine, name);
        if (!pmu)
            errx(EXIT_FAILURE, "the fake machine has no PMU '%s'", name);
        type = pmu->type;
    }
    struct fake_rule *rule = fake_add_rule(type, number(entry, "config", FAKE_ANY),
                                           json_number_value(json_object_get(entry, "rate")));
    rule->cpu = number(entry, "cpu", FAKE_ANY);
    rule->error = (int)number(entry, "errno", 0);
    rule->is_level = flag(entry, "level");
    rule->width = (unsigned)number(entry, "width", 1);
}

static void read_lists(const json_t *script)
{
    size_t i = 0;
    const json_t *entry = NULL;
    json_array_foreach(json_object_get(script, "events"), i, entry)
        add_rule(entry);
    json_array_foreach(json_object_get(script, "hotplug"), i, entry)
        fake_set_online_at((int)number(entry, "cpu", 0), flag(entry, "online"),
                           (uint64_t)number(entry, "at_ms", 0) * NS_PER_MS);
    json_array_foreach(json_object_get(script, "tasks"), i, entry) {
        struct fake_task *task = vec_add(&fake.tasks);
        task->pid = (pid_t)number(entry, "pid", 5000000 + (int64_t)i);
        task->cpu = (int)number(entry, "cpu", FAKE_ANY);
        task->share = json_number_value(json_object_get(entry, "share"));
        const char *comm = json_member_text(entry, "comm");
        text_copy(task->comm, sizeof task->comm, comm ? comm : "task");
    }
}

struct reader *fake_run_script(const json_t *script, bool own_clock)
{
    json_t *description = fake_describe(script);
    const size_t rights = choice(script, "allow", rights_names, COUNT_OF(rights_names));
    if (rights != FAKE_ALLOW_ALL)
        json_object_set_new(json_object_get(description, "files"), PARANOID_FILE,
                            json_string(paranoid_levels[rights]));
    if (json_object_get(script, "watchdog"))
        json_object_set_new(json_object_get(description, "files"), NMI_WATCHDOG_FILE,
                            json_string(flag(script, "watchdog") ? "1\n" : "0\n"));
    fake_start(description, own_clock);
    fake.rights = (enum fake_rights)rights;
    fake.refusal = (int)number(script, "refusal", EACCES);
    fake.counters = (unsigned)number(script, "counters", 0);
    fake.held = (unsigned)number(script, "held", 0);
    fake.watchdog = fake.watchdog && !json_object_get(script, "held");
    fake.memlock = number(script, "memlock", FAKE_ANY);
    fake.old_kernel = flag(script, "old_kernel");
    fake.writes_samples = flag(script, "samples");
    fake.varied = flag(script, "varied");
    fake.waves = flag(script, "waves");
    fake.hot_cpu = (int)number(script, "hot_cpu", FAKE_ANY);
    const json_t *failure = json_object_get(script, "fail");
    fake.fail_call = (enum fake_call)choice(failure, "call", call_names, COUNT_OF(call_names));
    fake.fail_at = (size_t)number(failure, "at", 0);
    fake.fail_count = (size_t)number(failure, "count", 1);
    fake.fail_error = (int)number(failure, "errno", EIO);
    read_lists(script);
    struct error error;
    struct reader *reader = reader_from_json(description, "the fake machine", &error);
    json_decref(description);
    reader_set_changing_files(reader, accounts_reread);
    return reader;
}
