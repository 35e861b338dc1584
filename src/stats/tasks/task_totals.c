#include "stats/tasks/task_totals.h"

#include <limits.h>

#include "base/text.h"

enum {
    UNATTRIBUTED = 0,
    CLOSED_BITS = 1 << 21
};

static bool same_task(const struct task_entry *entry, const struct frame_task *task)
{
    return entry->kind == task->kind && entry->pid == task->pid && entry->tid == task->tid &&
           entry->birth == task->birth && entry->process_birth == task->process_birth &&
           text_equal(entry->cgroup, task->cgroup);
}

/* The task's entry, or else UNATTRIBUTED with a free key in `*key`. A thread has several entries
 * when it changes cgroup or its id is used again, and they take one key after another. */
static size_t find_entry(const struct task_totals *per_task, const struct frame_task *task,
                         uint64_t *key)
{
    size_t number = UNATTRIBUTED;
    for (*key = (uint64_t)task->tid << 32; index_find(&per_task->by_task, *key, &number); ++*key) {
        if (same_task(&per_task->entries.items[number], task))
            return number;
    }
    return UNATTRIBUTED;
}

static struct frame_task key_of(const struct task_entry *entry)
{
    struct frame_task key = {.kind = entry->kind,
                             .pid = entry->pid,
                             .tid = entry->tid,
                             .cgroup = entry->cgroup,
                             .birth = entry->birth,
                             .process_birth = entry->process_birth};
    memcpy(key.process_comm, entry->process_comm, COMM_SIZE);
    return key;
}

static uint32_t hash_step(uint32_t hash, uint64_t number)
{
    return (uint32_t)((hash + number + 1) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

/* Rows may share a bit, which at worst marks a whole total as partial. */
static uint32_t closed_bit(const struct frame_task *task, enum tasks_by by)
{
    uint32_t hash = hash_step(0, by);
    if (by == TASKS_BY_PROCESS || by == TASKS_BY_THREAD)
        hash = hash_step(hash, (uint32_t)(by == TASKS_BY_THREAD ? task->tid : task->pid));
    const char *text = by == TASKS_BY_NAME ? task->process_comm : task->cgroup;
    for (const char *at = text; (by == TASKS_BY_CGROUP || by == TASKS_BY_NAME) && at && *at; at++)
        hash = hash_step(hash, (uint8_t)*at);
    return hash % CLOSED_BITS;
}

static void note_closed(struct task_totals *per_task, const struct frame_task *task)
{
    if (!per_task->closed)
        per_task->closed = mem_alloc(CLOSED_BITS / CHAR_BIT);
    for (enum tasks_by by = 0; by < TASKS_BY_COUNT; by++) {
        const uint32_t bit = closed_bit(task, by);
        per_task->closed[bit / CHAR_BIT] |= (uint8_t)(1U << bit % CHAR_BIT);
    }
}

static bool was_closed(const struct task_totals *per_task, const struct task_entry *entry,
                       enum tasks_by by)
{
    if (!per_task->closed || entry->kind == TASK_UNATTRIBUTED)
        return false;
    const struct frame_task key = key_of(entry);
    const uint32_t bit = closed_bit(&key, by);
    return per_task->closed[bit / CHAR_BIT] >> bit % CHAR_BIT & 1;
}

/* Joins what is known of two sets of counts that are added up. */
static void add_state(struct task_state *sum, struct task_state part)
{
    if (state_adds_nothing(part.state, sum->state))
        return;
    if (state_adds_nothing(sum->state, part.state))
        sum->coverage = part.coverage;
    else if (state_has_value(sum->state) == state_has_value(part.state))
        sum->coverage = coverage_least(sum->coverage, part.coverage);
    else
        sum->coverage = NAN;
    sum->state = state_of_sum(sum->state, part.state);
    sum->gaps += part.gaps;
}

/* Adds one entry's total to another's, and leaves the first empty. */
static void move_totals(struct task_totals *per_task, size_t from, size_t to)
{
    vec_each(column, &per_task->columns) {
        struct task_counts *total = &column->total;
        total->counts[to] += total->counts[from];
        total->counts[from] = 0;
        if (total->states) {
            add_state(&total->states[to], total->states[from]);
            total->states[from] = (struct task_state){0};
        }
    }
}

static void note_births(struct task_totals *per_task, const struct task_entry *entry)
{
    if (entry->birth)
        index_add(&per_task->births, (uint64_t)entry->tid, entry->birth);
    if (entry->process_birth)
        index_add(&per_task->births, (uint64_t)entry->pid, entry->process_birth);
}

/* Among very many tasks the source forgets a birth. The id's latest holder has it still. */
static uint32_t known_birth(const struct task_totals *per_task, pid_t id, uint32_t given)
{
    size_t birth = given;
    if (!given)
        index_find(&per_task->births, (uint64_t)id, &birth);
    return (uint32_t)birth;
}

static void enter_entry(struct task_totals *per_task, size_t number)
{
    const struct frame_task task = key_of(&per_task->entries.items[number]);
    uint64_t key = 0;
    find_entry(per_task, &task, &key);
    index_add(&per_task->by_task, key, number);
    note_births(per_task, &per_task->entries.items[number]);
}

static void move_entry(struct task_totals *per_task, size_t from, size_t to)
{
    per_task->entries.items[to] = per_task->entries.items[from];
    enter_entry(per_task, to);
    if (from != to)
        move_totals(per_task, from, to);
}

static void close_entry(struct task_totals *per_task, size_t number)
{
    const struct frame_task key = key_of(&per_task->entries.items[number]);
    note_closed(per_task, &key);
    free(per_task->entries.items[number].cgroup);
    move_totals(per_task, number, UNATTRIBUTED);
}

/* Closes the entries last seen no later than the mean, which makes room for a good while. */
static void close_quiet_entries(struct task_totals *per_task)
{
    uint64_t mean = 0;
    for (size_t i = 1; i < per_task->entries.count; i++)
        mean += per_task->entries.items[i].last_frame;
    mean /= per_task->entries.count - 1;

    index_clear(&per_task->by_task);
    index_clear(&per_task->births);
    size_t kept = 1;
    for (size_t i = 1; i < per_task->entries.count; i++) {
        const struct task_entry *entry = &per_task->entries.items[i];
        if (entry->kind == TASK_THREAD && entry->last_frame <= mean)
            close_entry(per_task, i);
        else
            move_entry(per_task, i, kept++);
    }
    per_task->entries.count = kept;
}

static size_t entry_of(struct task_totals *per_task, const struct frame_task *task)
{
    if (task->kind == TASK_UNATTRIBUTED)
        return UNATTRIBUTED;
    uint64_t key = 0;
    size_t number = find_entry(per_task, task, &key);
    if (!number && per_task->entries.count < TASK_ENTRY_LIMIT) {
        number = per_task->entries.count;
        index_add(&per_task->by_task, key, number);
        *vec_add(&per_task->entries) = (struct task_entry){
            .kind = task->kind,
            .pid = task->pid,
            .tid = task->tid,
            .cgroup = mem_strdup(task->cgroup),
            .birth = task->birth,
            .process_birth = task->process_birth,
        };
    }
    if (number) {
        memcpy(per_task->entries.items[number].comm, task->comm, COMM_SIZE);
        memcpy(per_task->entries.items[number].process_comm, task->process_comm, COMM_SIZE);
    } else {
        note_closed(per_task, task);
        per_task->overflowed = true;
    }
    return number;
}

static struct task_column *find(const struct task_totals *per_task, uint32_t counter)
{
    return vec_find(column, &per_task->columns, column->counter == counter);
}

const struct task_column *task_totals_find(const struct task_totals *per_task, uint32_t counter)
{
    return find(per_task, counter);
}

static void free_column(struct task_column *column)
{
    free(column->unattributed_reason);
    free(column->latest.counts);
    free(column->latest.states);
    free(column->total.counts);
    free(column->total.states);
}

static bool takes_aggr(const struct task_totals *per_task, size_t aggr)
{
    return vec_any(taken, &per_task->aggr_ids, *taken == aggr) || !per_task->aggr_ids.count;
}

static struct task_state state_at(const struct task_totals *per_task, const struct column *column,
                                  size_t aggr)
{
    struct scaled_count scaled = scale_reading(&column->readings[aggr]);
    if (!column->task_counts)
        scaled = (struct scaled_count){.state = STATE_NOT_COUNTED};
    const bool has_gap = scaled.state == STATE_PARTIAL || scaled.state > STATE_OFFLINE;
    return (struct task_state){scaled.state, scaled.coverage,
                               has_gap ? hash_step(hash_step(0, per_task->frame_count), aggr) : 0};
}

static void sum_up(const struct task_totals *per_task, const struct frame *frame,
                   const struct column *given, struct task_counts *latest)
{
    struct sum sum = {0};
    uint32_t gaps = 0;
    latest->lost_attribution = false;
    for (size_t aggr = 0; aggr < frame->aggr_count; aggr++) {
        if (!takes_aggr(per_task, aggr))
            continue;
        const struct task_state part = state_at(per_task, given, aggr);
        sum_add(&sum, (struct scaled_count){0, part.coverage, part.state});
        gaps += part.gaps;
        latest->lost_attribution |= given->readings[aggr].lost_attribution;
    }
    const struct scaled_count whole = sum_result(&sum);
    latest->whole = (struct task_state){whole.state, whole.coverage, gaps};
    latest->span_ns = given->span_ns;
}

static struct task_counts new_counts(bool with_states)
{
    return (struct task_counts){
        .counts = mem_array(TASK_ENTRY_LIMIT, sizeof(uint64_t)),
        .states = with_states ? mem_array(TASK_ENTRY_LIMIT, sizeof(struct task_state)) : NULL,
    };
}

static void open_column(struct task_totals *per_task, const struct frame *frame,
                        const struct column *given)
{
    struct task_column *column = find(per_task, given->counter);
    if (!column) {
        column = vec_add(&per_task->columns);
        column->counter = given->counter;
        column->latest = new_counts(frame->aggr_ids[0].kind == AGGR_PROCESS);
        column->total = new_counts(frame->aggr_ids[0].kind == AGGR_PROCESS);
    }
    struct task_counts *latest = &column->latest, *total = &column->total;
    memset(latest->counts, 0, per_task->entries.count * sizeof(*latest->counts));
    if (latest->states)
        memset(latest->states, 0, per_task->entries.count * sizeof(*latest->states));
    column->last_frame = per_task->frame_count;
    if (!text_equal(column->unattributed_reason, given->unattributed_reason)) {
        free(column->unattributed_reason);
        column->unattributed_reason = mem_strdup(given->unattributed_reason);
    }
    sum_up(per_task, frame, given, latest);
    add_state(&total->whole, latest->whole);
    total->lost_attribution |= latest->lost_attribution;
    if (state_has_value(latest->whole.state)) {
        total->lacks_span |= !frame->duration_ns;
        total->span_ns = total->lacks_span ? 0 : total->span_ns + latest->span_ns;
    }
}

static void match_columns(struct task_totals *per_task, const struct frame *frame)
{
    for (size_t i = 0; i < frame->column_count; i++)
        open_column(per_task, frame, &frame->columns[i]);
    for (size_t i = per_task->columns.count; i-- > 0;) {
        if (per_task->columns.items[i].last_frame != per_task->frame_count) {
            free_column(&per_task->columns.items[i]);
            vec_remove(&per_task->columns, i);
        }
    }
}

static void book(struct task_totals *per_task, const struct frame *frame, size_t task)
{
    struct frame_task known = frame->tasks[task];
    known.process_birth = known_birth(per_task, known.pid, known.process_birth);
    known.birth = known.tid == known.pid ? known.process_birth
                                         : known_birth(per_task, known.tid, known.birth);
    const size_t entry = entry_of(per_task, &known);
    per_task->entries.items[entry].last_frame = per_task->frame_count;
    for (size_t i = 0; i < frame->column_count; i++) {
        const struct column *given = &frame->columns[i];
        struct task_column *column = find(per_task, given->counter);
        if (given->task_counts && column) {
            column->latest.counts[entry] += given->task_counts[task];
            column->total.counts[entry] += given->task_counts[task];
        }
        if (column && column->latest.states) {
            const struct task_state state = state_at(per_task, given, frame->tasks[task].aggr);
            add_state(&column->latest.states[entry], state);
            add_state(&column->total.states[entry], state);
        }
    }
}

void task_totals_add(struct task_totals *per_task, const struct frame *frame)
{
    if (!frame->has_tasks && !per_task->entries.count)
        return;
    if (!per_task->entries.count)
        vec_add(&per_task->entries)->kind = TASK_UNATTRIBUTED;
    per_task->frame_count++;
    per_task->has_tasks = frame->has_tasks;
    per_task->overflowed = false;
    per_task->rows.count = 0;
    match_columns(per_task, frame);
    if (per_task->entries.count > 1 &&
        per_task->entries.count + frame->task_count > TASK_ENTRY_LIMIT &&
        per_task->entries.count > TASK_ENTRY_LIMIT / 2)
        close_quiet_entries(per_task);
    const size_t first_new = per_task->entries.count;
    for (size_t i = 0; i < frame->task_count; i++) {
        if (takes_aggr(per_task, frame->tasks[i].aggr))
            book(per_task, frame, i);
    }
    /* Only now, since the frame may also hold the last counts of an id's earlier holder. */
    for (size_t i = first_new; i < per_task->entries.count; i++)
        note_births(per_task, &per_task->entries.items[i]);
}

void task_totals_restart(struct task_totals *per_task, const size_t *aggr_ids, size_t aggr_count)
{
    size_t *kept = mem_duplicate(aggr_ids, aggr_count, sizeof(*kept)); /* they may be its own */
    task_totals_free(per_task);
    per_task->aggr_ids.items = kept;
    per_task->aggr_ids.count = per_task->aggr_ids.capacity = aggr_count;
}

static struct task_counts copy_counts(const struct task_counts *counts, size_t used)
{
    const struct task_counts room = new_counts(counts->states);
    struct task_counts copy = *counts;
    copy.counts = memcpy(room.counts, counts->counts, used * sizeof(*room.counts));
    if (room.states)
        copy.states = memcpy(room.states, counts->states, used * sizeof(*room.states));
    return copy;
}

void task_totals_copy(struct task_totals *copy, const struct task_totals *per_task)
{
    task_totals_restart(copy, per_task->aggr_ids.items, per_task->aggr_ids.count);
    if (!per_task->entries.count)
        return;
    copy->frame_count = per_task->frame_count;
    copy->has_tasks = per_task->has_tasks;
    copy->overflowed = per_task->overflowed;
    copy->closed = mem_duplicate(per_task->closed, CLOSED_BITS / CHAR_BIT, 1);
    for (size_t i = 0; i < per_task->entries.count; i++) {
        vec_push(&copy->entries, per_task->entries.items[i]);
        copy->entries.items[i].cgroup = mem_strdup(per_task->entries.items[i].cgroup);
        if (i != UNATTRIBUTED)
            enter_entry(copy, i);
    }
    vec_each(column, &per_task->columns) {
        struct task_column *twin = vec_add(&copy->columns);
        *twin = *column;
        twin->unattributed_reason = mem_strdup(column->unattributed_reason);
        twin->latest = copy_counts(&column->latest, per_task->entries.count);
        twin->total = copy_counts(&column->total, per_task->entries.count);
    }
}

struct gathering {
    const struct task_totals *per_task;
    enum tasks_by by;
};

static int compare_ids(pid_t a, uint32_t a_birth, pid_t b, uint32_t b_birth)
{
    return a != b ? (a > b) - (a < b) : (a_birth > b_birth) - (a_birth < b_birth);
}

static int compare_processes(const struct task_entry *a, const struct task_entry *b)
{
    return compare_ids(a->pid, a->process_birth, b->pid, b->process_birth);
}

static int compare_entries(const void *left, const void *right, void *context)
{
    const struct gathering *gathering = context;
    const struct task_entry *a = &gathering->per_task->entries.items[*(const uint32_t *)left];
    const struct task_entry *b = &gathering->per_task->entries.items[*(const uint32_t *)right];
    if (a->kind != b->kind || a->kind != TASK_THREAD)
        return (int)a->kind - (int)b->kind;
    if (gathering->by == TASKS_BY_CGROUP)
        return strcmp(a->cgroup ? a->cgroup : "", b->cgroup ? b->cgroup : "");
    if (gathering->by == TASKS_BY_NAME)
        return strcmp(a->process_comm, b->process_comm);
    const int order = compare_processes(a, b);
    return order || gathering->by == TASKS_BY_PROCESS
               ? order
               : compare_ids(a->tid, a->birth, b->tid, b->birth);
}

/* Within a row, a process's entries stand together. */
static int compare_entries_then_pids(const void *left, const void *right, void *context)
{
    const struct task_totals *per_task = ((const struct gathering *)context)->per_task;
    const int order = compare_entries(left, right, context);
    return order ? order
                 : compare_processes(&per_task->entries.items[*(const uint32_t *)left],
                                     &per_task->entries.items[*(const uint32_t *)right]);
}

void task_totals_gather(struct task_totals *per_task, enum tasks_by by, bool only_latest)
{
    per_task->order.count = per_task->rows.count = 0;
    for (uint32_t i = 0; i < per_task->entries.count; i++) {
        const uint64_t seen = per_task->entries.items[i].last_frame;
        if (!only_latest || seen == per_task->frame_count || i == UNATTRIBUTED)
            *vec_add(&per_task->order) = i;
    }
    if (!per_task->order.count)
        return;
    struct gathering gathering = {per_task, by};
    qsort_r(per_task->order.items, per_task->order.count, sizeof(uint32_t),
            compare_entries_then_pids, &gathering);

    struct task_row *row = NULL;
    vec_each(number, &per_task->order) {
        const struct task_entry *entry = &per_task->entries.items[*number];
        if (!row || compare_entries(row->members, number, &gathering)) {
            row = vec_add(&per_task->rows);
            *row = (struct task_row){
                .entry = entry, .members = number, .lost_entries = was_closed(per_task, entry, by)};
        }
        row->process_count +=
            entry->kind == TASK_THREAD &&
            (!row->member_count || compare_processes(&per_task->entries.items[number[-1]], entry));
        row->member_count++;
        if (entry->last_frame >= row->entry->last_frame)
            row->entry = entry;
    }
}

/* A process that has its own counters is not touched by another's trouble. One that was not there
 * counted nothing. */
static struct task_state own_state(const struct task_counts *counts, const struct task_row *row)
{
    struct task_state sum = {0};
    for (size_t i = 0; i < row->member_count; i++)
        add_state(&sum, counts->states[row->members[i]]);
    return sum.state == STATE_ABSENT ? (struct task_state){STATE_EXACT, 1, 0} : sum;
}

struct scaled_count task_totals_share(const struct task_totals *per_task,
                                      const struct task_column *column, const struct task_row *row,
                                      bool total, uint32_t *gaps)
{
    const struct task_counts *counts = total ? &column->total : &column->latest;
    const bool has_own = counts->states && row->entry && state_has_value(counts->whole.state);
    const struct task_state known = has_own ? own_state(counts, row) : counts->whole;
    *gaps = known.gaps;
    if (!state_has_value(known.state))
        return (struct scaled_count){.state = known.state};

    struct scaled_count scaled = {0, known.coverage, known.state};
    for (size_t i = 0; i < row->member_count; i++)
        scaled.value += (double)counts->counts[row->members[i]];
    if (!row->entry)
        return scaled;

    /* A gap on some CPU may hold all of a task's counts, or none. */
    const bool may_lack = row->entry->kind != TASK_UNATTRIBUTED &&
                          (counts->lost_attribution || (known.gaps && !has_own) ||
                           (row->lost_entries && (total || per_task->overflowed)));
    if (may_lack) {
        scaled.state = state_weakest(scaled.state, STATE_PARTIAL);
        scaled.coverage = NAN;
    }
    return scaled;
}

void task_totals_free(struct task_totals *per_task)
{
    vec_each(entry, &per_task->entries)
        free(entry->cgroup);
    vec_each(column, &per_task->columns)
        free_column(column);
    vec_free(&per_task->entries);
    vec_free(&per_task->columns);
    vec_free(&per_task->aggr_ids);
    vec_free(&per_task->order);
    vec_free(&per_task->rows);
    index_free(&per_task->by_task);
    index_free(&per_task->births);
    free(per_task->closed);
    memset(per_task, 0, sizeof(*per_task));
}
