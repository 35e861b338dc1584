#include "record/perf_stat/table.h"

#include <limits.h>

#include "base/text.h"
#include "event/name.h"
#include "record/perf_stat/timing.h"

/* A value with a fraction is kept as a count of millionths: of msec, that is nanoseconds. */
#define MILLION UINT64_C(1000000)

enum {
    EVENT_LIMIT = 4096,
    THREAD_LIMIT = 262144
};

/* One event at one aggregation id or in one thread. */
struct cell {
    struct reading reading;
    uint64_t round;             /* in which it was last filled */
    uint64_t first_ns, last_ns; /* of the earliest and the latest interval that filled it */
};

struct perf_event {
    const char *name, *cgroup, *unit;
    enum mode mode;
    bool is_real, is_clock, has_value, is_repeated, is_named;
    uint64_t first_ns;
    VEC(struct cell) cells;
    struct perf_event *namesake; /* perf may count an event twice, or in several cgroups */
};

struct perf_aggr {
    struct aggr_id aggr;
    size_t index;
    uint64_t first_ns;
};

void perf_table_begin(struct perf_table *table, uint64_t time_ns)
{
    table->round++;
    table->latest = NULL;
    table->events_by_name.any_case = true;
    table->time_ns = time_ns;
    table->threads.count = 0;
    table->may_lack_threads = false;
    strmap_free(&table->threads_by_scope);
    arena_free(&table->thread_arena);
}

static int number_after(const char *scope, const char *lead)
{
    const char *at = lead ? strstr(scope, lead) : scope;
    at = at ? strpbrk(at, "0123456789") : NULL;
    return at ? (int)strtol(at, NULL, 10) : -1;
}

static bool has_core(const struct perf_table *table, const struct aggr_id *aggr)
{
    return vec_any(other, &table->aggr_ids,
                   (*other)->aggr.socket == aggr->socket && (*other)->aggr.core == aggr->core);
}

static struct aggr_id aggr_id_of(const struct perf_table *table, const struct perf_row *row)
{
    struct aggr_id aggr = {row->kind, row->cpu_count, .socket = -1, .core = -1, .node = -1};
    const int number = number_after(row->scope, NULL);
    if (row->kind == AGGR_CPU) {
        const struct cpu_place *known =
            table->topology ? topology_find(table->topology, number) : NULL;
        aggr.id = number;
        if (known)
            aggr = (struct aggr_id){AGGR_CPU, number, known->socket, known->core, known->node, ""};
    } else if (row->kind == AGGR_NODE) {
        aggr.node = number;
    } else if (row->kind != AGGR_ANYWHERE) {
        aggr.socket = number;
    }
    if (row->kind == AGGR_CORE) {
        /* Two dies of a socket may number their cores alike. */
        for (aggr.core = number_after(row->scope, "-C"); has_core(table, &aggr);)
            aggr.core += 1000;
    }
    return aggr;
}

static struct perf_aggr *find_aggr(struct perf_table *table, const struct perf_row *row)
{
    struct perf_aggr *found = strmap_get(&table->aggr_by_scope, row->scope);
    if (!found) {
        found = arena_alloc(&table->arena, sizeof(*found));
        *found = (struct perf_aggr){aggr_id_of(table, row), table->aggr_ids.count, table->time_ns};
        vec_push(&table->aggr_ids, found);
        strmap_put(&table->aggr_by_scope, arena_strdup(&table->arena, row->scope), found);
    }
    if (row->kind != AGGR_CPU && found->first_ns == table->time_ns &&
        row->cpu_count > found->aggr.id)
        found->aggr.id = row->cpu_count;
    return found;
}

static size_t find_thread(struct perf_table *table, const char *scope)
{
    size_t *index = strmap_get(&table->threads_by_scope, scope);
    if (index)
        return *index;
    index = arena_alloc(&table->thread_arena, sizeof(*index));
    *index = table->threads.count;
    strmap_put(&table->threads_by_scope, arena_strdup(&table->thread_arena, scope), index);

    const char *dash = strrchr(scope, '-');
    struct frame_task *thread = vec_add(&table->threads);
    thread->pid = thread->tid = number_after(dash, NULL);
    text_copy(thread->comm, COMM_SIZE,
              arena_strndup(&table->thread_arena, scope, (size_t)(dash - scope)));
    memcpy(thread->process_comm, thread->comm, COMM_SIZE);
    return *index;
}

static struct perf_event *add_event(struct perf_table *table, const struct perf_row *row)
{
    struct event_name spelling;
    event_name_parse(&spelling, row->event);
    struct perf_event *event = arena_alloc(&table->arena, sizeof(*event));
    *event = (struct perf_event){
        .name = arena_strdup(&table->arena, row->event),
        .cgroup = arena_strdup(&table->arena, row->cgroup),
        .unit = arena_strdup(&table->arena, row->unit),
        .mode = spelling.mode,
        .is_real = row->is_real || (row->state != STATE_EXACT && *row->unit),
        .is_clock = text_equal(row->unit, "msec"),
        .first_ns = table->time_ns,
    };
    event->is_real = event->is_clock || (event->is_real && !text_equal(row->unit, "ns"));
    vec_push(&table->events, event);
    return event;
}

static bool is_filled(const struct perf_table *table, const struct perf_event *event, size_t index)
{
    return index < event->cells.count && event->cells.items[index].round == table->round;
}

/* Letter case means nothing in a name, but h and H are different modifiers. */
static bool same_modifiers(const char *a, const char *b)
{
    return text_equal(strpbrk(a, ":/"), strpbrk(b, ":/"));
}

/* `*twin` is an event of the same name that has its row for this aggregation id already, or NULL.
 */
static struct perf_event *find_event(struct perf_table *table, const struct perf_row *row,
                                     size_t index, struct perf_event **twin)
{
    struct perf_event *event = strmap_get(&table->events_by_name, row->event), *last = NULL;
    for (*twin = NULL; event; last = event, event = event->namesake) {
        if (!text_equal(event->cgroup, row->cgroup) || !same_modifiers(event->name, row->event))
            continue;
        if (!is_filled(table, event, index))
            return event;
        *twin = event;
    }
    event = add_event(table, row);
    if (last)
        last->namesake = event;
    else
        strmap_put(&table->events_by_name, event->name, event);
    return event;
}

static void set_coverage(struct reading *reading, const struct perf_row *row)
{
    if (row->coverage >= 1)
        return;
    struct perf_row ran = *row;
    reading->running_ns = ran.running_ns = row->running_ns ? row->running_ns : MILLION;
    reading->enabled_ns = perf_row_enabled_ns(&ran);
    reading->enabled_ns += reading->enabled_ns == reading->running_ns;
}

void perf_table_set_coverage(struct perf_table *table, const struct perf_row *row)
{
    if (table->latest)
        set_coverage(table->latest, row);
}

static bool to_reading(const struct perf_event *event, const struct perf_row *row,
                       struct reading *reading)
{
    *reading = (struct reading){row->whole, row->running_ns,   row->running_ns,
                                row->state, .is_scaled = true, .is_untimed = row->is_untimed};
    /* A core or socket gets a row even for an event that is on none of its CPUs. */
    const bool has_cpu_count =
        row->kind == AGGR_CORE || row->kind == AGGR_SOCKET || row->kind == AGGR_NODE;
    if (has_cpu_count && row->cpu_count == 0 && row->state == STATE_NOT_COUNTED)
        reading->state = STATE_ABSENT;
    if (row->is_partial && row->state == STATE_EXACT)
        reading->state = STATE_PARTIAL;
    set_coverage(reading, row);
    if (!event->is_real)
        return !__builtin_add_overflow(row->whole, row->millionths >= MILLION / 2, &reading->count);
    return !__builtin_mul_overflow(row->whole, MILLION, &reading->count) &&
           !__builtin_add_overflow(reading->count, row->millionths, &reading->count);
}

static bool has_possible_number(const struct perf_row *row)
{
    const uint64_t limit = row->kind == AGGR_CPU ? CPU_LIMIT : INT_MAX / 2;
    const char *at = row->kind == AGGR_PROCESS ? strrchr(row->scope, '-') : row->scope;
    for (char *end = NULL; at && (at = strpbrk(at, "0123456789")); at = end) {
        if (strtoull(at, &end, 10) >= limit)
            return false;
    }
    return true;
}

static bool is_distant(uint64_t a, uint64_t b, uint64_t slack)
{
    return (a > b ? a - b : b - a) > (a > b ? a : b) / 10 + slack;
}

/* Two counters of one run are enabled for the same time, and agree unless they took turns. */
static enum perf_repeat compare(const struct reading *a, const struct reading *b)
{
    const uint64_t counts_between_reads = 100;
    if (a->state != STATE_EXACT || b->state != STATE_EXACT)
        return a->state == b->state ? PERF_REPEAT_EQUAL : PERF_REPEAT_CLOSE;
    if (a->count == b->count && a->enabled_ns == b->enabled_ns)
        return PERF_REPEAT_EQUAL;
    const bool took_turns = a->running_ns < a->enabled_ns || b->running_ns < b->enabled_ns;
    return is_distant(a->enabled_ns, b->enabled_ns, 0) ||
                   (!took_turns && is_distant(a->count, b->count, counts_between_reads))
               ? PERF_REPEAT_DISTANT
               : PERF_REPEAT_CLOSE;
}

bool perf_table_add(struct perf_table *table, const struct perf_row *row, struct error *err)
{
    if (!has_possible_number(row))
        return error_set(err, "the number in '%s' is past the limit of any machine", row->scope);
    table->by_thread = row->kind == AGGR_PROCESS;
    const size_t aggr = find_aggr(table, table->by_thread ? &perf_row_blank : row)->index;
    const size_t index = table->by_thread ? find_thread(table, row->scope) : aggr;
    struct perf_event *twin = NULL, *event = find_event(table, row, index, &twin);
    const size_t width = table->by_thread ? table->threads.count : table->aggr_ids.count;
    if (table->events.count > EVENT_LIMIT || table->aggr_ids.count > CPU_LIMIT ||
        width > THREAD_LIMIT || table->events.count * width > RECORDING_READING_LIMIT)
        return error_set(err,
                         "an interval is past the limit of %d events, %d CPUs, %d threads or %d "
                         "values",
                         EVENT_LIMIT, CPU_LIMIT, THREAD_LIMIT, RECORDING_READING_LIMIT);

    /* Letter case is as in the first interval, not as in the rows expected of it. */
    if (!event->is_named && table->time_ns)
        event->name = arena_strdup(&table->arena, row->event);
    event->is_named |= table->time_ns > 0;
    while (event->cells.count <= index)
        vec_add(&event->cells);
    struct cell *cell = &event->cells.items[index];
    cell->first_ns = cell->round ? cell->first_ns : table->time_ns;
    cell->last_ns = table->time_ns > cell->last_ns ? table->time_ns : cell->last_ns;
    cell->round = table->round;
    table->latest = &cell->reading;
    event->has_value |= row->state != STATE_UNSUPPORTED;
    if (!to_reading(event, row, &cell->reading))
        return error_set(err, "the value of %s is too large", row->event);
    table->repeat = PERF_REPEAT_NONE;
    if (twin) {
        event->is_repeated = twin->is_repeated = true;
        table->repeat = compare(&twin->cells.items[index].reading, &cell->reading);
    }
    return true;
}

bool perf_table_repeats_all(const struct perf_table *table)
{
    return vec_all(event, &table->events, (*event)->is_repeated);
}

static bool is_missed(const struct perf_table *table, const struct perf_event *event, size_t index)
{
    const struct cell *cell = index < event->cells.count ? &event->cells.items[index] : NULL;
    return cell && cell->round && cell->round != table->round && cell->first_ns < table->time_ns;
}

bool perf_table_is_whole(const struct perf_table *table, uint64_t previous_ns)
{
    vec_each(event, &table->events) {
        for (size_t i = 0; !table->by_thread && i < (*event)->cells.count; i++) {
            if (is_missed(table, *event, i) && (*event)->cells.items[i].last_ns >= previous_ns)
                return false;
        }
    }
    return true;
}

static bool has_several_arm_pmus(const struct perf_table *table)
{
    struct event_name first = {0}, spelling;
    vec_each(event, &table->events) {
        event_name_parse(&spelling, (*event)->name);
        if (!*first.arm_pmu)
            first = spelling;
        else if (*spelling.arm_pmu && !text_equal(spelling.arm_pmu, first.arm_pmu))
            return true;
    }
    return false;
}

static json_t *describe_event(const struct perf_event *event, size_t counter, bool with_cgroup,
                              bool with_arm_pmu)
{
    char *name = with_cgroup && *event->cgroup ? mem_printf("%s (%s)", event->name, event->cgroup)
                                               : mem_strdup(event->name);
    json_t *input = json_pack("{s:o, s:I, s:s, s:f, s:b}", "name", json_text(name), "counter",
                              (json_int_t)counter, "mode", mode_name(event->mode), "scale",
                              event->is_real ? 1.0 / MILLION : 1.0, "clock", event->is_clock);
    free(name);
    if (*event->unit)
        json_object_set_new(input, "unit", json_text(event->unit));
    struct event_name spelling;
    event_name_parse(&spelling, event->name);
    const char *core_type = with_arm_pmu ? spelling.arm_pmu : spelling.core_type;
    if (*core_type) {
        json_object_set_new(input, "core_type", json_text(core_type));
        json_object_set_new(input, "class", json_string("core"));
    }
    if (!event->has_value) {
        json_object_set_new(input, "state", json_string(state_name(STATE_UNSUPPORTED)));
        json_object_set_new(input, "reason", json_string("perf logged it as <not supported>"));
    }
    return json_pack("{s:s, s:[o]}", "kind", "event", "inputs", input);
}

static void update_header(const struct perf_table *table, size_t event_count,
                          struct record_header *header)
{
    const size_t old_count = header->aggr_ids.count;
    for (size_t i = old_count;
         i < table->aggr_ids.count && table->aggr_ids.items[i]->first_ns <= table->time_ns; i++)
        vec_push(&header->aggr_ids, table->aggr_ids.items[i]->aggr);
    if (header->aggr_ids.count != old_count)
        record_header_replace(&header->target, json_pack("{s:s, s:b}", "kind",
                                                         table->by_thread ? "processes" : "cpus",
                                                         "core_wide", !table->by_thread));
    if (json_array_size(header->selection) == event_count)
        return;
    bool cgroups_differ = false;
    for (size_t i = 1; i < event_count; i++)
        cgroups_differ |=
            !text_equal(table->events.items[i]->cgroup, table->events.items[0]->cgroup);
    const bool arm_pmus_differ = has_several_arm_pmus(table);
    record_header_replace(&header->selection, json_array());
    for (size_t i = 0; i < event_count; i++)
        json_array_append_new(header->selection, describe_event(table->events.items[i], i + 1,
                                                                cgroups_differ, arm_pmus_differ));
}

/* perf leaves out a thread that counted nothing, or calls one that never ran "not counted". */
static struct reading share_out(const struct perf_table *table, const struct perf_event *event,
                                uint64_t *shares)
{
    struct reading sum = {.state = STATE_NOT_COUNTED, .is_scaled = true};
    bool missed = table->may_lack_threads;
    for (size_t i = 0; i < table->threads.count; i++) {
        const struct reading *part =
            is_filled(table, event, i) ? &event->cells.items[i].reading : NULL;
        shares[i] = part && state_has_value(part->state) ? part->count : 0;
        missed |= part && part->state != STATE_EXACT && part->enabled_ns > part->running_ns;
        missed |= part && part->state == STATE_PARTIAL;
        if (!part || !state_has_value(part->state))
            continue;
        sum.state = STATE_EXACT;
        sum.count += part->count;
        sum.enabled_ns += part->enabled_ns;
        sum.running_ns += part->running_ns;
    }
    sum.state = missed && sum.state == STATE_EXACT ? STATE_PARTIAL : sum.state;
    return sum;
}

/* perf repeats its own timers for every thread, so they must not be added up. */
static struct reading first_value(const struct perf_table *table, const struct perf_event *event)
{
    for (size_t i = 0; i < table->threads.count; i++) {
        if (is_filled(table, event, i) && event->cells.items[i].reading.state == STATE_EXACT)
            return event->cells.items[i].reading;
    }
    return (struct reading){.state = STATE_NOT_COUNTED};
}

static struct reading reading_at(const struct perf_table *table, const struct perf_event *event,
                                 size_t aggr)
{
    if (!is_filled(table, event, aggr))
        return (struct reading){.state = is_missed(table, event, aggr) ? STATE_NOT_COUNTED
                                                                       : STATE_ABSENT};
    return event->cells.items[aggr].reading;
}

/* With -A each event starts at the lowest CPU, unless its PMU is on only some. A first event that
 * does not has lost rows, as in the tail of a log without -I. */
static bool first_event_is_cut(const struct perf_table *table)
{
    const struct perf_event *event = table->events.items[0];
    if (table->aggr_ids.items[0]->aggr.kind != AGGR_CPU || strpbrk(event->name, "/["))
        return false;
    vec_each(aggr, &table->aggr_ids) {
        if ((*aggr)->aggr.id < table->aggr_ids.items[0]->aggr.id)
            return !is_filled(table, event, (*aggr)->index);
    }
    return false;
}

void perf_table_finish(struct perf_table *table, uint64_t duration_ns, struct record_header *header,
                       struct frame_store *store)
{
    size_t count = 0;
    while (count < table->events.count && table->events.items[count]->first_ns <= table->time_ns)
        count++;
    update_header(table, count, header);

    const size_t width = header->aggr_ids.count;
    frame_store_clear(store);
    vec_reserve(&store->readings, count * width);
    vec_reserve(&store->task_counts, count * table->threads.count + 1);
    for (size_t i = 0; i < count; i++) {
        const struct perf_event *event = table->events.items[i];
        struct column *column = vec_add(&store->columns);
        *column = (struct column){(uint32_t)i + 1, duration_ns, event->mode,
                                  .readings = &store->readings.items[i * width]};
        if (table->by_thread && perf_is_timer(event->name)) {
            column->unattributed_reason = "it is perf's own timer, and belongs to no thread";
            column->readings[0] = first_value(table, event);
        } else if (table->by_thread) {
            column->task_counts = &store->task_counts.items[i * table->threads.count];
            column->readings[0] = share_out(table, event, column->task_counts);
        }
        for (size_t aggr = 0; !table->by_thread && aggr < width; aggr++)
            column->readings[aggr] = reading_at(table, event, aggr);
    }
    const bool is_cut = !table->time_ns && first_event_is_cut(table);
    for (size_t aggr = 0; is_cut && aggr < width; aggr++) {
        if (store->readings.items[aggr].state == STATE_ABSENT)
            store->readings.items[aggr].state = STATE_NOT_COUNTED;
    }
    store->frame = (struct frame){
        .time_ns = table->time_ns ? table->time_ns : duration_ns,
        .duration_ns = duration_ns,
        .aggr_ids = header->aggr_ids.items,
        .aggr_count = width,
        .columns = store->columns.items,
        .column_count = count,
        .has_tasks = table->by_thread,
        .tasks = table->threads.items,
        .task_count = table->threads.count,
    };
}

void perf_table_free(struct perf_table *table)
{
    vec_each(event, &table->events)
        vec_free(&(*event)->cells);
    vec_free(&table->events);
    vec_free(&table->aggr_ids);
    vec_free(&table->threads);
    strmap_free(&table->events_by_name);
    strmap_free(&table->aggr_by_scope);
    strmap_free(&table->threads_by_scope);
    arena_free(&table->arena);
    arena_free(&table->thread_arena);
}
