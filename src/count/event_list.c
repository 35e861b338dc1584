#include "count/event_list.h"

#include "count/event_class.h"

enum {
    USUAL_COUNTERS = 4
};

struct request {
    VEC_OF(const struct event *);
};

/* The PMU whose counters the event competes for; NULL when it is never multiplexed. */
static const struct pmu *contested_pmu(const struct roster *roster, const struct event *event)
{
    if (event->parts.count == 0 || traits_is_software(event) ||
        (event->class == PMU_CORE && roster->machine->arch == ARCH_S390))
        return NULL;
    return event->parts.items[0].pmu;
}

/* Top-down events take no general counter, and a second copy would halve the first one's time. */
static bool is_single(const struct roster *roster, const struct event *event)
{
    return traits_is_slots(roster->machine, event) || traits_is_topdown(roster->machine, event);
}

static bool request_has(const struct request *request, const struct event *event)
{
    vec_each(member, request) {
        if (event_same_counter(*member, event))
            return true;
    }
    return false;
}

static struct wish *find(struct roster *roster, const struct event *event, const uint32_t *bundle)
{
    vec_each(wish, &roster->wishes) {
        if ((!bundle || wish->bundle == *bundle) && event_same_counter(&wish->event, event))
            return wish;
    }
    return NULL;
}

static struct wish *create(struct roster *roster, const struct event *event)
{
    struct wish *wish = vec_add(&roster->wishes);
    wish->id = ++roster->last_id;
    event_copy(&wish->event, event);
    return wish;
}

/* A bundle that already holds all of the request, or 0. */
static uint32_t covering_bundle(struct roster *roster, const struct request *request)
{
    vec_each(wish, &roster->wishes) {
        bool covers = wish->bundle != 0 && event_same_counter(&wish->event, request->items[0]);
        for (size_t i = 1; covers && i < request->count; i++)
            covers = find(roster, request->items[i], &wish->bundle) != NULL;
        if (covers)
            return wish->bundle;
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

/* How many general counters the request and two bundles take as one group, beside the watchdog. */
static size_t counters_for(struct roster *roster, const struct request *request,
                           const struct pmu *pmu, uint32_t bundle, uint32_t other)
{
    const struct machine *machine = roster->machine;
    struct demand demand = {.free_fixed = traits_fixed_counters(machine, pmu)};
    if (traits_has_watchdog(machine, pmu))
        demand_add(&demand, FIXED_CYCLES);
    vec_each(wish, &roster->wishes) {
        if ((wish->bundle == bundle || wish->bundle == other) && !is_single(roster, &wish->event))
            demand_add(&demand, traits_fixed_counter(machine, &wish->event));
    }
    vec_each(event, request) {
        if (!is_single(roster, *event) && !find(roster, *event, &bundle) &&
            !find(roster, *event, &other))
            demand_add(&demand, traits_fixed_counter(machine, *event));
    }
    return demand.general;
}

/* A new bundle, which takes in those that overlap the request for as long as all would fit. */
static uint32_t merge_bundles(struct roster *roster, const struct request *request,
                              const struct pmu *pmu)
{
    const size_t room = pmu->general_counters ? pmu->general_counters : USUAL_COUNTERS;
    const uint32_t merged = ++roster->last_bundle;
    vec_each(wish, &roster->wishes) {
        const uint32_t old = wish->bundle;
        if (old == 0 || old == merged || !request_has(request, &wish->event))
            continue;
        const size_t need = counters_for(roster, request, pmu, merged, old);
        if (need > room && need > counters_for(roster, request, pmu, merged, merged))
            continue;
        vec_each(member, &roster->wishes) {
            if (member->bundle == old)
                member->bundle = merged;
        }
    }
    return merged;
}

/* The bundle for the events of one PMU in a request; 0 when there is only one. */
static uint32_t choose_bundle(struct roster *roster, const struct event *const events[],
                              size_t count, const struct pmu *pmu)
{
    struct request request = {0};
    for (size_t i = 0; i < count; i++) {
        if (contested_pmu(roster, events[i]) == pmu && !request_has(&request, events[i]))
            vec_push(&request, events[i]);
    }
    uint32_t bundle = 0;
    if (request.count > 1) {
        bundle = covering_bundle(roster, &request);
        if (bundle == 0)
            bundle = merge_bundles(roster, &request, pmu);
    }
    vec_free(&request);
    return bundle;
}

static uint32_t enlist(struct roster *roster, const struct event *event, uint32_t bundle)
{
    const uint32_t loose = 0;
    struct wish *wish = find(roster, event, bundle ? &bundle : NULL);
    if (!wish)
        wish = find(roster, event, is_single(roster, event) ? NULL : &loose);
    if (!wish)
        wish = create(roster, event);
    if (wish->bundle == 0)
        wish->bundle = bundle;
    wish->users++;
    return wish->id;
}

void roster_add(struct roster *roster, const struct event *const events[], size_t count,
                bool together, uint32_t ids[])
{
    for (size_t i = 0; i < count; i++)
        ids[i] = 0;
    for (size_t i = 0; i < count; i++) {
        if (ids[i] != 0)
            continue;
        const struct pmu *pmu = together ? contested_pmu(roster, events[i]) : NULL;
        const uint32_t bundle = pmu ? choose_bundle(roster, events, count, pmu) : 0;
        ids[i] = enlist(roster, events[i], bundle);
        for (size_t j = i + 1; pmu && j < count; j++) {
            if (contested_pmu(roster, events[j]) == pmu)
                ids[j] = enlist(roster, events[j], bundle);
        }
    }
}

void roster_remove(struct roster *roster, const uint32_t ids[], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t at = 0; at < roster->wishes.count; at++) {
            struct wish *wish = &roster->wishes.items[at];
            if (wish->id == ids[i] && --wish->users == 0) {
                event_free(&wish->event);
                vec_remove(&roster->wishes, at);
            }
        }
    }
}

void roster_copy(struct roster *copy, const struct roster *roster)
{
    *copy = (struct roster){.per_task = roster->per_task};
    vec_each(wish, &roster->wishes) {
        struct wish *twin = vec_add(&copy->wishes);
        twin->id = wish->id;
        twin->bundle = wish->bundle;
        event_copy(&twin->event, &wish->event);
    }
}

void roster_free(struct roster *roster)
{
    vec_each(wish, &roster->wishes)
        event_free(&wish->event);
    vec_free(&roster->wishes);
}
