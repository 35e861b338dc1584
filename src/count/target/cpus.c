/* All that happens on some CPUs. */
#include "count/group/hotplug.h"
#include "count/target/live.h"

/* How soon a CPU that returns is noticed without ticks. */
enum {
    CPU_CHECK_MS = 1000
};

static bool init_cpus(struct live_target *live, const struct target *target, struct error *err)
{
    live->set->scope->whole_cpus = true;
    return scope_init_on_cpus(live->set->scope, target, "whole CPUs", err);
}

static void maintain_cpus(struct live_target *live, bool per_task)
{
    (void)per_task;
    hotplug_revive(live->set);
}

const struct target_ops cpus_target = {
    .inspect_tickless_ms = CPU_CHECK_MS,
    .init = init_cpus,
    .maintain = maintain_cpus,
};
