#include "record/setup.h"

const char *const place_kind_names[] = {
    [PLACE_CPU] = "cpu",   [PLACE_ANYWHERE] = "anywhere", [PLACE_PROCESS] = "process",
    [PLACE_CORE] = "core", [PLACE_SOCKET] = "socket",     [PLACE_NODE] = "node",
};

const char *const owner_kind_names[] = {
    [OWNER_TASK] = "task",
    [OWNER_IDLE] = "idle",
    [OWNER_UNATTRIBUTED] = "unattributed",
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
    copy->places.count = 0;
    vec_each(place, &setup->places)
        vec_push(&copy->places, *place);
}

void setup_free(struct setup *setup)
{
    json_decref(setup->target);
    json_decref(setup->selection);
    json_decref(setup->guests);
    vec_free(&setup->places);
    *setup = (struct setup){0};
}
