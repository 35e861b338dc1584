#include "record/header.h"

const char *const aggr_kind_names[] = {
    [AGGR_CPU] = "cpu",       [AGGR_ANYWHERE] = "anywhere", [AGGR_PROCESS] = "process",
    [AGGR_CORE] = "core",     [AGGR_SOCKET] = "socket",     [AGGR_NODE] = "node",
    [AGGR_CGROUP] = "cgroup",
};

const char *const task_kind_names[] = {
    [TASK_THREAD] = "task",
    [TASK_IDLE] = "idle",
    [TASK_UNATTRIBUTED] = "unattributed",
};

void record_header_replace(json_t **slot, json_t *value)
{
    json_decref(*slot);
    *slot = value;
}

bool record_header_equal(const struct record_header *a, const struct record_header *b)
{
    return a->target == b->target && a->selection == b->selection &&
           a->view_watches == b->view_watches && a->interval_ms == b->interval_ms &&
           a->aggr_ids.count == b->aggr_ids.count &&
           (!a->aggr_ids.count || !memcmp(a->aggr_ids.items, b->aggr_ids.items,
                                          a->aggr_ids.count * sizeof(struct aggr_id)));
}

void record_header_set_aggr_ids(struct record_header *header, const struct aggr_id *aggr_ids,
                                size_t count)
{
    vec_reserve(&header->aggr_ids, count);
    header->aggr_ids.count = count;
    if (count)
        memcpy(header->aggr_ids.items, aggr_ids, count * sizeof(*aggr_ids));
}

void record_header_copy(struct record_header *copy, const struct record_header *header)
{
    record_header_replace(&copy->target, json_incref(header->target));
    record_header_replace(&copy->selection, json_incref(header->selection));
    record_header_replace(&copy->view_watches, json_incref(header->view_watches));
    copy->interval_ms = header->interval_ms;
    record_header_set_aggr_ids(copy, header->aggr_ids.items, header->aggr_ids.count);
    spelled_copy(&copy->spelled, &header->spelled);
}

void record_header_free(struct record_header *header)
{
    json_decref(header->target);
    json_decref(header->selection);
    json_decref(header->view_watches);
    vec_free(&header->aggr_ids);
    spelled_free(&header->spelled);
    *header = (struct record_header){0};
}
