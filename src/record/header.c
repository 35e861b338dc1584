#include "record/header.h"

const char *const aggr_kind_names[] = {
    [AGGR_CPU] = "cpu",   [AGGR_ANYWHERE] = "anywhere", [AGGR_PROCESS] = "process",
    [AGGR_CORE] = "core", [AGGR_SOCKET] = "socket",     [AGGR_NODE] = "node",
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

void record_header_copy(struct record_header *copy, const struct record_header *header)
{
    record_header_replace(&copy->target, json_incref(header->target));
    record_header_replace(&copy->selection, json_incref(header->selection));
    record_header_replace(&copy->view_watches, json_incref(header->view_watches));
    copy->interval_ms = header->interval_ms;
    copy->aggr_ids.count = 0;
    vec_each(aggr, &header->aggr_ids)
        vec_push(&copy->aggr_ids, *aggr);
}

void record_header_free(struct record_header *header)
{
    json_decref(header->target);
    json_decref(header->selection);
    json_decref(header->view_watches);
    vec_free(&header->aggr_ids);
    *header = (struct record_header){0};
}
