#include "fake/fake.h"

#include <err.h>
#include <errno.h>

#include "base/clock.h"
#include "fake/model.h"

enum {
    UNIT_COUNTERS = 4
};

void fake_stop(void)
{
    for (size_t i = 0; i < model.by_fd.count; i++) {
        if (model.by_fd.items[i]) {
            vec_free(&model.by_fd.items[i]->members);
            vec_free(&model.by_fd.items[i]->heirs);
        }
        free(model.by_fd.items[i]);
    }
    for (size_t i = 0; model.leaders && i <= CPU_LIMIT; i++)
        vec_free(&model.leaders[i]);
    free(model.leaders);
    vec_free(&model.by_fd);
    vec_free(&model.free_fds);
    vec_free(&model.hotplugs);
    vec_free(&model.seats);
    if (model.machine)
        machine_close(model.machine);
    model = (struct fake_model){.lock = PTHREAD_MUTEX_INITIALIZER};
    vec_free(&fake.rules);
    vec_free(&fake.tasks);
}

void fake_start(const json_t *description, bool own_clock)
{
    fake_stop();
    struct error error;
    struct reader *reader = reader_from_json(description, "the fake machine", &error);
    if (!reader)
        errx(EXIT_FAILURE, "%s", error.text);
    model.machine = machine_open(reader, NULL);
    model.online = model.machine->topology.online;
    model.task_cpu = cpuset_next(&model.online, -1);
    model.own_clock = own_clock;
    model.origin_ns = clock_now_ns();
    model.leaders = mem_array(CPU_LIMIT + 1, sizeof model.leaders[0]);
    fake = (struct fake_settings){.refusal = EACCES,
                                  .unit_counters = UNIT_COUNTERS,
                                  .watchdog = model.machine->nmi_watchdog,
                                  .memlock = FAKE_ANY,
                                  .hot_cpu = FAKE_ANY};
}

struct fake_rule *fake_add_rule(int64_t type, int64_t config, double rate)
{
    struct fake_rule *rule = vec_add(&fake.rules);
    *rule = (struct fake_rule){.type = type, .config = config, .cpu = FAKE_ANY, .rate = rate};
    return rule;
}

void fake_advance(uint64_t ns)
{
    model_enter();
    model.now_ns += ns;
    model_leave();
}

struct fake_census fake_census(void)
{
    model_enter();
    const struct fake_census census = model.census;
    model_leave();
    return census;
}

size_t fake_count_open(int64_t type, int64_t config)
{
    size_t count = 0;
    model_enter();
    vec_each(event, &model.by_fd) {
        count += *event && (type == FAKE_ANY || (*event)->attr.type == type) &&
                 (config == FAKE_ANY || (*event)->config == (uint64_t)config);
    }
    model_leave();
    return count;
}

bool fake_share_a_group(uint64_t config, uint64_t other)
{
    bool found = false;
    model_enter();
    vec_each(event, &model.by_fd) {
        if (!*event || (*event)->config != config)
            continue;
        vec_each(member, &(*event)->leader->members)
            found = found || (*member)->config == other;
    }
    model_leave();
    return found;
}
