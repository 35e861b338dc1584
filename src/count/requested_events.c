#include "count/requested_events.h"

#include "count/event_class.h"

enum {
    USUAL_COUNTERS = 4
};

struct joint_request {
    VEC_OF(const struct event *);
};

/* The PMU whose counters the event competes for; NULL when it is never multiplexed. */
static const struct pmu *contested_pmu(const struct requested_events *requests,
                                       const struct event *event)
{
    if (event->parts.count == 0 || event_is_software(event) ||
        (event->class == PMU_CORE && requests->machine->arch == ARCH_S390))
        return NULL;
    return event->parts.items[0].pmu;
}

static bool request_has(const struct joint_request *request, const struct event *event)
{
    return vec_any(member, request, event_same_counter(*member, event));
}

static struct requested_event *find(struct requested_events *requests, const struct event *event,
                                    const uint32_t *weak_group)
{
    return vec_find(requested, &requests->events,
                    (!weak_group || requested->weak_group == *weak_group) &&
                        event_same_counter(&requested->event, event));
}

static struct requested_event *create(struct requested_events *requests, const struct event *event)
{
    struct requested_event *requested = vec_add(&requests->events);
    requested->id = ++requests->last_id;
    event_copy(&requested->event, event);
    return requested;
}

/* A weak group that already holds all of the request, or 0. */
static uint32_t covering_weak_group(struct requested_events *requests,
                                    const struct joint_request *request)
{
    vec_each(requested, &requests->events) {
        bool covers =
            requested->weak_group != 0 && event_same_counter(&requested->event, request->items[0]);
        for (size_t i = 1; covers && i < request->count; i++)
            covers = find(requests, request->items[i], &requested->weak_group) != NULL;
        if (covers)
            return requested->weak_group;
    }
    return 0;
}

/* The general counters that some events take, and the fixed ones that they leave free. */
struct demand {
    size_t general;
    unsigned free_fixed;
};

static void demand_add(struct demand *demand, enum fixed_counter fixed)
{
    demand->general += (demand->free_fixed & fixed) == 0;
    demand->free_fixed &= ~(unsigned)fixed;
}

/* How many general counters the request and two weak groups take as one group, beside the watchdog.
 * Top-down events take none. */
static size_t counters_for(struct requested_events *requests, const struct joint_request *request,
                           const struct pmu *pmu, uint32_t weak_group, uint32_t other)
{
    const struct machine *machine = requests->machine;
    struct demand demand = {.free_fixed = fixed_counters_of_pmu(machine, pmu)};
    if (pmu_has_watchdog(machine, pmu))
        demand_add(&demand, FIXED_CYCLES);
    vec_each(requested, &requests->events) {
        if ((requested->weak_group == weak_group || requested->weak_group == other) &&
            !event_is_slots_or_topdown(requests->machine, &requested->event))
            demand_add(&demand, fixed_counter_of_event(machine, &requested->event));
    }
    vec_each(event, request) {
        if (!event_is_slots_or_topdown(requests->machine, *event) &&
            !find(requests, *event, &weak_group) && !find(requests, *event, &other))
            demand_add(&demand, fixed_counter_of_event(machine, *event));
    }
    return demand.general;
}

/* A new weak group, which takes in those that overlap the request for as long as all would fit. */
static uint32_t merge_weak_groups(struct requested_events *requests,
                                  const struct joint_request *request, const struct pmu *pmu)
{
    const size_t room = pmu->general_counters ? pmu->general_counters : USUAL_COUNTERS;
    const uint32_t merged = ++requests->last_weak_group;
    vec_each(requested, &requests->events) {
        const uint32_t old = requested->weak_group;
        if (old == 0 || old == merged || !request_has(request, &requested->event))
            continue;
        const size_t need = counters_for(requests, request, pmu, merged, old);
        if (need > room && need > counters_for(requests, request, pmu, merged, merged))
            continue;
        vec_each(member, &requests->events) {
            if (member->weak_group == old)
                member->weak_group = merged;
        }
    }
    return merged;
}

/* The weak group for the events of one PMU in a request; 0 when there is only one. */
static uint32_t choose_weak_group(struct requested_events *requests,
                                  const struct event *const events[], size_t count,
                                  const struct pmu *pmu)
{
    struct joint_request request = {0};
    for (size_t i = 0; i < count; i++) {
        if (contested_pmu(requests, events[i]) == pmu && !request_has(&request, events[i]))
            vec_push(&request, events[i]);
    }
    uint32_t weak_group = 0;
    if (request.count > 1) {
        weak_group = covering_weak_group(requests, &request);
        if (weak_group == 0)
            weak_group = merge_weak_groups(requests, &request, pmu);
    }
    vec_free(&request);
    return weak_group;
}

static uint32_t add_request(struct requested_events *requests, const struct event *event,
                            uint32_t weak_group)
{
    /* A second copy of a top-down event would halve the first one's time. */
    const uint32_t loose = 0;
    struct requested_event *requested = find(requests, event, weak_group ? &weak_group : NULL);
    if (!requested)
        requested = find(requests, event,
                         event_is_slots_or_topdown(requests->machine, event) ? NULL : &loose);
    if (!requested)
        requested = create(requests, event);
    if (requested->weak_group == 0)
        requested->weak_group = weak_group;
    requested->users++;
    return requested->id;
}

void requested_events_add(struct requested_events *requests, const struct event *const events[],
                          size_t count, bool together, uint32_t ids[])
{
    for (size_t i = 0; i < count; i++)
        ids[i] = 0;
    for (size_t i = 0; i < count; i++) {
        if (ids[i] != 0)
            continue;
        const struct pmu *pmu = together ? contested_pmu(requests, events[i]) : NULL;
        const uint32_t weak_group = pmu ? choose_weak_group(requests, events, count, pmu) : 0;
        ids[i] = add_request(requests, events[i], weak_group);
        for (size_t j = i + 1; pmu && j < count; j++) {
            if (contested_pmu(requests, events[j]) == pmu)
                ids[j] = add_request(requests, events[j], weak_group);
        }
    }
}

void requested_events_remove(struct requested_events *requests, const uint32_t ids[], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t at = 0; at < requests->events.count; at++) {
            struct requested_event *requested = &requests->events.items[at];
            if (requested->id == ids[i] && --requested->users == 0) {
                event_free(&requested->event);
                vec_remove(&requests->events, at);
            }
        }
    }
}

void requested_events_copy(struct requested_events *copy, const struct requested_events *requests)
{
    *copy = (struct requested_events){.per_task = requests->per_task};
    vec_each(requested, &requests->events) {
        struct requested_event *twin = vec_add(&copy->events);
        twin->id = requested->id;
        twin->weak_group = requested->weak_group;
        event_copy(&twin->event, &requested->event);
    }
}

void requested_events_free(struct requested_events *requests)
{
    vec_each(requested, &requests->events)
        event_free(&requested->event);
    vec_free(&requests->events);
}
