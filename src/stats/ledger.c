#include "stats/ledger.h"

#include <limits.h>

#include "base/text.h"

enum {
    TABLE_SIZE = 2 * LEDGER_ACCOUNT_LIMIT,
    UNATTRIBUTED = 0,
    CLOSED_BITS = 1 << 21
};

static bool same_owner(const struct account *account, const struct frame_task *owner)
{
    return account->kind == owner->kind && account->pid == owner->pid &&
           account->tid == owner->tid && text_equal(account->cgroup, owner->cgroup);
}

/* The table holds account numbers; 0 marks a free cell, as that account is never sought. */
static uint32_t *table_cell(const struct ledger *ledger, const struct frame_task *owner)
{
    size_t at = ((uint32_t)owner->tid * 2654435761U >> 8) % TABLE_SIZE;
    while (ledger->table[at] && !same_owner(&ledger->accounts.items[ledger->table[at]], owner))
        at = (at + 1) % TABLE_SIZE;
    return &ledger->table[at];
}

static struct frame_task key_of(const struct account *account)
{
    return (struct frame_task){
        .kind = account->kind, .pid = account->pid, .tid = account->tid, .cgroup = account->cgroup};
}

static uint32_t hash_step(uint32_t hash, uint64_t number)
{
    return (uint32_t)((hash + number + 1) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

/* Rows may share a bit, which at worst marks a whole total as partial. */
static uint32_t closed_bit(const struct frame_task *owner, enum ledger_by by)
{
    uint32_t hash = hash_step(0, by);
    if (by != LEDGER_BY_CGROUP)
        hash = hash_step(hash, (uint32_t)(by == LEDGER_BY_THREAD ? owner->tid : owner->pid));
    for (const char *at = owner->cgroup; by == LEDGER_BY_CGROUP && at && *at; at++)
        hash = hash_step(hash, (uint8_t)*at);
    return hash % CLOSED_BITS;
}

static void note_closed(struct ledger *ledger, const struct frame_task *owner)
{
    if (!ledger->closed)
        ledger->closed = mem_alloc(CLOSED_BITS / CHAR_BIT);
    for (enum ledger_by by = 0; by < LEDGER_BY_COUNT; by++) {
        const uint32_t bit = closed_bit(owner, by);
        ledger->closed[bit / CHAR_BIT] |= (uint8_t)(1U << bit % CHAR_BIT);
    }
}

static bool was_closed(const struct ledger *ledger, const struct account *account,
                       enum ledger_by by)
{
    if (!ledger->closed || account->kind == TASK_UNATTRIBUTED)
        return false;
    const struct frame_task key = key_of(account);
    const uint32_t bit = closed_bit(&key, by);
    return ledger->closed[bit / CHAR_BIT] >> bit % CHAR_BIT & 1;
}

/* Joins what is known of two sets of counts that are added up. */
static void add_state(struct ledger_state *sum, struct ledger_state part)
{
    if (part.state == STATE_ABSENT || (part.state == STATE_OFFLINE && sum->state != STATE_ABSENT))
        return;
    const uint32_t gaps = sum->gaps + part.gaps;
    if (sum->state == STATE_ABSENT || sum->state == STATE_OFFLINE) {
        *sum = part;
    } else if (state_has_value(sum->state) == state_has_value(part.state)) {
        sum->state = state_weakest(sum->state, part.state);
        sum->coverage = coverage_least(sum->coverage, part.coverage);
    } else {
        const enum state known = state_has_value(part.state) ? part.state : sum->state;
        sum->state = state_weakest(known, STATE_PARTIAL);
        sum->coverage = NAN;
    }
    sum->gaps = gaps;
}

/* Adds one account's total to another's, and leaves the first empty. */
static void move_totals(struct ledger *ledger, size_t from, size_t to)
{
    vec_each(column, &ledger->columns) {
        struct ledger_counts *total = &column->total;
        total->counts[to] += total->counts[from];
        total->counts[from] = 0;
        if (total->states) {
            add_state(&total->states[to], total->states[from]);
            total->states[from] = (struct ledger_state){0};
        }
    }
}

static void enter_account(struct ledger *ledger, size_t number)
{
    const struct frame_task key = key_of(&ledger->accounts.items[number]);
    *table_cell(ledger, &key) = (uint32_t)number;
}

static void move_account(struct ledger *ledger, size_t from, size_t to)
{
    ledger->accounts.items[to] = ledger->accounts.items[from];
    enter_account(ledger, to);
    if (from != to)
        move_totals(ledger, from, to);
}

static void close_account(struct ledger *ledger, size_t number)
{
    const struct frame_task key = key_of(&ledger->accounts.items[number]);
    note_closed(ledger, &key);
    free(ledger->accounts.items[number].cgroup);
    move_totals(ledger, number, UNATTRIBUTED);
}

/* Closes the accounts last seen no later than the mean, which makes room for a good while. */
static void close_quiet_accounts(struct ledger *ledger)
{
    uint64_t mean = 0;
    for (size_t i = 1; i < ledger->accounts.count; i++)
        mean += ledger->accounts.items[i].last_frame;
    mean /= ledger->accounts.count - 1;

    memset(ledger->table, 0, TABLE_SIZE * sizeof(*ledger->table));
    size_t kept = 1;
    for (size_t i = 1; i < ledger->accounts.count; i++) {
        const struct account *account = &ledger->accounts.items[i];
        if (account->kind == TASK_THREAD && account->last_frame <= mean)
            close_account(ledger, i);
        else
            move_account(ledger, i, kept++);
    }
    ledger->accounts.count = kept;
}

static size_t account_of(struct ledger *ledger, const struct frame_task *owner)
{
    if (owner->kind == TASK_UNATTRIBUTED)
        return UNATTRIBUTED;
    uint32_t *cell = table_cell(ledger, owner);
    if (!*cell && ledger->accounts.count < LEDGER_ACCOUNT_LIMIT) {
        *cell = (uint32_t)ledger->accounts.count;
        *vec_add(&ledger->accounts) = (struct account){
            .kind = owner->kind,
            .pid = owner->pid,
            .tid = owner->tid,
            .cgroup = mem_strdup(owner->cgroup),
        };
    }
    if (*cell) {
        memcpy(ledger->accounts.items[*cell].comm, owner->comm, COMM_SIZE);
        memcpy(ledger->accounts.items[*cell].process_comm, owner->process_comm, COMM_SIZE);
    } else {
        note_closed(ledger, owner);
        ledger->overflowed = true;
    }
    return *cell;
}

static struct ledger_column *find(const struct ledger *ledger, uint32_t counter)
{
    vec_each(column, &ledger->columns) {
        if (column->counter == counter)
            return column;
    }
    return NULL;
}

const struct ledger_column *ledger_find(const struct ledger *ledger, uint32_t counter)
{
    return find(ledger, counter);
}

static void free_column(struct ledger_column *column)
{
    free(column->unattributed_reason);
    free(column->latest.counts);
    free(column->latest.states);
    free(column->total.counts);
    free(column->total.states);
}

static bool takes_place(const struct ledger *ledger, size_t aggr)
{
    vec_each(taken, &ledger->aggr_ids) {
        if (*taken == aggr)
            return true;
    }
    return !ledger->aggr_ids.count;
}

static struct ledger_state state_at(const struct ledger *ledger, const struct column *column,
                                    size_t aggr)
{
    struct sample sample = sample_from_reading(&column->readings[aggr]);
    if (!column->task_counts)
        sample = (struct sample){.state = STATE_NOT_COUNTED};
    const bool has_gap = sample.state == STATE_PARTIAL || sample.state > STATE_OFFLINE;
    return (struct ledger_state){sample.state, sample.coverage,
                                 has_gap ? hash_step(hash_step(0, ledger->frame_count), aggr) : 0};
}

static void sum_up(const struct ledger *ledger, const struct frame *frame,
                   const struct column *given, struct ledger_counts *latest)
{
    struct sum sum = {0};
    uint32_t gaps = 0;
    latest->lost_attribution = false;
    for (size_t aggr = 0; aggr < frame->aggr_count; aggr++) {
        if (!takes_place(ledger, aggr))
            continue;
        const struct ledger_state part = state_at(ledger, given, aggr);
        sum_add(&sum, (struct sample){0, part.coverage, part.state});
        gaps += part.gaps;
        latest->lost_attribution |= given->readings[aggr].lost_attribution;
    }
    const struct sample whole = sum_result(&sum);
    latest->whole = (struct ledger_state){whole.state, whole.coverage, gaps};
    latest->span_ns = given->span_ns;
}

static struct ledger_counts new_counts(bool with_states)
{
    return (struct ledger_counts){
        .counts = mem_array(LEDGER_ACCOUNT_LIMIT, sizeof(uint64_t)),
        .states = with_states ? mem_array(LEDGER_ACCOUNT_LIMIT, sizeof(struct ledger_state)) : NULL,
    };
}

static void open_column(struct ledger *ledger, const struct frame *frame,
                        const struct column *given)
{
    struct ledger_column *column = find(ledger, given->counter);
    if (!column) {
        column = vec_add(&ledger->columns);
        column->counter = given->counter;
        column->latest = new_counts(frame->aggr_ids[0].kind == AGGR_PROCESS);
        column->total = new_counts(frame->aggr_ids[0].kind == AGGR_PROCESS);
    }
    struct ledger_counts *latest = &column->latest, *total = &column->total;
    memset(latest->counts, 0, ledger->accounts.count * sizeof(*latest->counts));
    if (latest->states)
        memset(latest->states, 0, ledger->accounts.count * sizeof(*latest->states));
    column->last_frame = ledger->frame_count;
    if (!text_equal(column->unattributed_reason, given->unattributed_reason)) {
        free(column->unattributed_reason);
        column->unattributed_reason = mem_strdup(given->unattributed_reason);
    }
    sum_up(ledger, frame, given, latest);
    add_state(&total->whole, latest->whole);
    total->lost_attribution |= latest->lost_attribution;
    if (state_has_value(latest->whole.state)) {
        total->lacks_span |= !frame->duration_ns;
        total->span_ns = total->lacks_span ? 0 : total->span_ns + latest->span_ns;
    }
}

static void match_columns(struct ledger *ledger, const struct frame *frame)
{
    for (size_t i = 0; i < frame->column_count; i++)
        open_column(ledger, frame, &frame->columns[i]);
    for (size_t i = ledger->columns.count; i-- > 0;) {
        if (ledger->columns.items[i].last_frame != ledger->frame_count) {
            free_column(&ledger->columns.items[i]);
            vec_remove(&ledger->columns, i);
        }
    }
}

static void book(struct ledger *ledger, const struct frame *frame, size_t owner)
{
    const size_t account = account_of(ledger, &frame->tasks[owner]);
    ledger->accounts.items[account].last_frame = ledger->frame_count;
    for (size_t i = 0; i < frame->column_count; i++) {
        const struct column *given = &frame->columns[i];
        struct ledger_column *column = find(ledger, given->counter);
        if (given->task_counts && column) {
            column->latest.counts[account] += given->task_counts[owner];
            column->total.counts[account] += given->task_counts[owner];
        }
        if (column && column->latest.states) {
            const struct ledger_state state = state_at(ledger, given, frame->tasks[owner].aggr);
            add_state(&column->latest.states[account], state);
            add_state(&column->total.states[account], state);
        }
    }
}

void ledger_add(struct ledger *ledger, const struct frame *frame)
{
    if (!frame->has_tasks && !ledger->table)
        return;
    if (!ledger->table) {
        ledger->table = mem_array(TABLE_SIZE, sizeof(*ledger->table));
        vec_add(&ledger->accounts)->kind = TASK_UNATTRIBUTED;
    }
    ledger->frame_count++;
    ledger->has_tasks = frame->has_tasks;
    ledger->overflowed = false;
    ledger->rows.count = 0;
    match_columns(ledger, frame);
    if (ledger->accounts.count > 1 &&
        ledger->accounts.count + frame->task_count > LEDGER_ACCOUNT_LIMIT &&
        ledger->accounts.count > LEDGER_ACCOUNT_LIMIT / 2)
        close_quiet_accounts(ledger);
    for (size_t i = 0; i < frame->task_count; i++) {
        if (takes_place(ledger, frame->tasks[i].aggr))
            book(ledger, frame, i);
    }
}

void ledger_restart(struct ledger *ledger, const size_t *aggr_ids, size_t aggr_count)
{
    /* `places` may be the ledger's own. */
    size_t *kept = mem_array(aggr_count, sizeof(*kept));
    for (size_t i = 0; i < aggr_count; i++)
        kept[i] = aggr_ids[i];
    ledger_free(ledger);
    ledger->aggr_ids.items = kept;
    ledger->aggr_ids.count = ledger->aggr_ids.capacity = aggr_count;
}

static struct ledger_counts copy_counts(const struct ledger_counts *counts, size_t used)
{
    const struct ledger_counts room = new_counts(counts->states);
    struct ledger_counts copy = *counts;
    copy.counts = memcpy(room.counts, counts->counts, used * sizeof(*room.counts));
    if (room.states)
        copy.states = memcpy(room.states, counts->states, used * sizeof(*room.states));
    return copy;
}

void ledger_copy(struct ledger *copy, const struct ledger *ledger)
{
    ledger_restart(copy, ledger->aggr_ids.items, ledger->aggr_ids.count);
    if (!ledger->table)
        return;
    copy->frame_count = ledger->frame_count;
    copy->has_tasks = ledger->has_tasks;
    copy->overflowed = ledger->overflowed;
    if (ledger->closed)
        copy->closed =
            memcpy(mem_alloc(CLOSED_BITS / CHAR_BIT), ledger->closed, CLOSED_BITS / CHAR_BIT);
    copy->table = mem_array(TABLE_SIZE, sizeof(*copy->table));
    for (size_t i = 0; i < ledger->accounts.count; i++) {
        vec_push(&copy->accounts, ledger->accounts.items[i]);
        copy->accounts.items[i].cgroup = mem_strdup(ledger->accounts.items[i].cgroup);
        if (i != UNATTRIBUTED)
            enter_account(copy, i);
    }
    vec_each(column, &ledger->columns) {
        struct ledger_column *twin = vec_add(&copy->columns);
        *twin = *column;
        twin->unattributed_reason = mem_strdup(column->unattributed_reason);
        twin->latest = copy_counts(&column->latest, ledger->accounts.count);
        twin->total = copy_counts(&column->total, ledger->accounts.count);
    }
}

struct gathering {
    const struct ledger *ledger;
    enum ledger_by by;
};

static int compare_accounts(const void *left, const void *right, void *context)
{
    const struct gathering *gathering = context;
    const struct account *a = &gathering->ledger->accounts.items[*(const uint32_t *)left];
    const struct account *b = &gathering->ledger->accounts.items[*(const uint32_t *)right];
    if (a->kind != b->kind || a->kind != TASK_THREAD)
        return (int)a->kind - (int)b->kind;
    if (gathering->by == LEDGER_BY_CGROUP)
        return strcmp(a->cgroup ? a->cgroup : "", b->cgroup ? b->cgroup : "");
    if (a->pid != b->pid || gathering->by == LEDGER_BY_PROCESS)
        return (a->pid > b->pid) - (a->pid < b->pid);
    return (a->tid > b->tid) - (a->tid < b->tid);
}

void ledger_gather(struct ledger *ledger, enum ledger_by by, bool only_latest)
{
    ledger->order.count = ledger->rows.count = 0;
    for (uint32_t i = 0; i < ledger->accounts.count; i++) {
        const uint64_t seen = ledger->accounts.items[i].last_frame;
        if (!only_latest || seen == ledger->frame_count || i == UNATTRIBUTED)
            *vec_add(&ledger->order) = i;
    }
    if (!ledger->order.count)
        return;
    struct gathering gathering = {ledger, by};
    qsort_r(ledger->order.items, ledger->order.count, sizeof(uint32_t), compare_accounts,
            &gathering);

    struct ledger_row *row = NULL;
    vec_each(number, &ledger->order) {
        const struct account *account = &ledger->accounts.items[*number];
        if (!row || compare_accounts(row->members, number, &gathering)) {
            row = vec_add(&ledger->rows);
            *row = (struct ledger_row){account, number, 0, was_closed(ledger, account, by)};
        }
        row->member_count++;
        if (account->last_frame >= row->account->last_frame)
            row->account = account;
    }
}

/* A process that has its own counters is not touched by another's trouble. One that was not there
 * counted nothing. */
static struct ledger_state own_state(const struct ledger_counts *counts,
                                     const struct ledger_row *row)
{
    struct ledger_state sum = {0};
    for (size_t i = 0; i < row->member_count; i++)
        add_state(&sum, counts->states[row->members[i]]);
    return sum.state == STATE_ABSENT ? (struct ledger_state){STATE_EXACT, 1, 0} : sum;
}

struct sample ledger_share(const struct ledger *ledger, const struct ledger_column *column,
                           const struct ledger_row *row, bool total, uint32_t *gaps)
{
    const struct ledger_counts *counts = total ? &column->total : &column->latest;
    const bool has_own = counts->states && row->account && state_has_value(counts->whole.state);
    const struct ledger_state known = has_own ? own_state(counts, row) : counts->whole;
    *gaps = known.gaps;
    if (!state_has_value(known.state))
        return (struct sample){.state = known.state};

    struct sample sample = {0, known.coverage, known.state};
    for (size_t i = 0; i < row->member_count; i++)
        sample.value += (double)counts->counts[row->members[i]];
    if (!row->account)
        return sample;

    /* A gap on some CPU may hold all of a task's counts, or none. */
    const bool may_lack = row->account->kind != TASK_UNATTRIBUTED &&
                          (counts->lost_attribution || (known.gaps && !has_own) ||
                           (row->lost_accounts && (total || ledger->overflowed)));
    if (may_lack) {
        sample.state = state_weakest(sample.state, STATE_PARTIAL);
        sample.coverage = NAN;
    }
    return sample;
}

void ledger_free(struct ledger *ledger)
{
    vec_each(account, &ledger->accounts)
        free(account->cgroup);
    vec_each(column, &ledger->columns)
        free_column(column);
    vec_free(&ledger->accounts);
    vec_free(&ledger->columns);
    vec_free(&ledger->aggr_ids);
    vec_free(&ledger->order);
    vec_free(&ledger->rows);
    free(ledger->table);
    free(ledger->closed);
    memset(ledger, 0, sizeof(*ledger));
}
