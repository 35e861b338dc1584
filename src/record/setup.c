#include "record/setup.h"

const char *const place_kind_names[] = {
    [AGGR_CPU] = "cpu",   [AGGR_ANYWHERE] = "anywhere", [AGGR_PROCESS] = "process",
    [AGGR_CORE] = "core", [AGGR_SOCKET] = "socket",     [AGGR_NODE] = "node",
};

const char *const owner_kind_names[] = {
    [TASK_THREAD] = "task",
    [TASK_IDLE] = "idle",
    [TASK_UNATTRIBUTED] = "unattributed",
};

void setup_replace(json_t **slot, json_t *value)
{
    json_decref(*slot);
    *slot = value;
}

void setup_copy(struct setup *copy, const struct setup *setup)
{
    setup_replace(&copy->target, json_incref(setup->target));
    setup_replace(&copy->selection, json_incref(setup->selection));
    setup_replace(&copy->guests, json_incref(setup->guests));
    copy->interval_ms = setup->interval_ms;
    copy->aggr_ids.count = 0;
    vec_each(aggr, &setup->aggr_ids)
        vec_push(&copy->aggr_ids, *aggr);
}

void setup_free(struct setup *setup)
{
    json_decref(setup->target);
    json_decref(setup->selection);
    json_decref(setup->guests);
    vec_free(&setup->aggr_ids);
    *setup = (struct setup){0};
}
