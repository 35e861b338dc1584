#include "frame/ledger.h"

#include "base/text.h"
#include "frame/sample.h"

enum {
    TABLE_SIZE = 2 * LEDGER_ACCOUNT_LIMIT,
    UNATTRIBUTED = 0
};

static bool same_owner(const struct account *account, const struct owner *owner)
{
    return account->kind == owner->kind && account->pid == owner->pid &&
           account->tid == owner->tid && text_equal(account->cgroup, owner->cgroup);
}

/* The table holds account numbers; 0 marks a free cell, as that account is never sought. */
static uint32_t *table_cell(const struct ledger *ledger, const struct owner *owner)
{
    size_t at = ((uint32_t)owner->tid * 2654435761U >> 8) % TABLE_SIZE;
    while (ledger->table[at] && !same_owner(&ledger->accounts.items[ledger->table[at]], owner))
        at = (at + 1) % TABLE_SIZE;
    return &ledger->table[at];
}

static void move_account(struct ledger *ledger, size_t from, size_t to)
{
    const struct account *account = &ledger->accounts.items[from];
    const struct owner key = {
        .kind = account->kind, .pid = account->pid, .tid = account->tid, .cgroup = account->cgroup};
    ledger->accounts.items[to] = *account;
    *table_cell(ledger, &key) = (uint32_t)to;
    vec_each(column, &ledger->columns) {
        const uint64_t total = column->total[from];
        column->total[from] = 0;
        column->total[to] = total;
    }
}

static void close_account(struct ledger *ledger, size_t number)
{
    free(ledger->accounts.items[number].cgroup);
    vec_each(column, &ledger->columns) {
        column->total[UNATTRIBUTED] += column->total[number];
        column->total[number] = 0;
    }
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
        if (account->kind == OWNER_TASK && account->last_frame <= mean)
            close_account(ledger, i);
        else
            move_account(ledger, i, kept++);
    }
    ledger->accounts.count = kept;
}

static size_t account_of(struct ledger *ledger, const struct owner *owner)
{
    if (owner->kind == OWNER_UNATTRIBUTED)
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
    free(column->unowned_reason);
    free(column->latest);
    free(column->total);
}

static bool takes_place(const struct ledger *ledger, size_t place)
{
    vec_each(taken, &ledger->places) {
        if (*taken == place)
            return true;
    }
    return !ledger->places.count;
}

static struct sample sum_of(const struct ledger *ledger, const struct frame *frame,
                            const struct column *column)
{
    struct sum sum = {0};
    for (size_t place = 0; place < frame->place_count; place++) {
        if (takes_place(ledger, place))
            sum_add(&sum, sample_from_reading(&column->readings[place]));
    }
    return sum_result(&sum);
}

static void open_column(struct ledger *ledger, const struct frame *frame,
                        const struct column *given)
{
    struct ledger_column *column = find(ledger, given->counter);
    if (!column) {
        column = vec_add(&ledger->columns);
        column->counter = given->counter;
        column->latest = mem_array(LEDGER_ACCOUNT_LIMIT, sizeof(*column->latest));
        column->total = mem_array(LEDGER_ACCOUNT_LIMIT, sizeof(*column->total));
    }
    memset(column->latest, 0, ledger->accounts.count * sizeof(*column->latest));
    column->last_frame = ledger->frame_count;
    if (!text_equal(column->unowned_reason, given->unowned_reason)) {
        free(column->unowned_reason);
        column->unowned_reason = mem_strdup(given->unowned_reason);
    }
    column->span_ns = given->span_ns;
    const struct sample sum = sum_of(ledger, frame, given);
    column->state = given->owner_counts ? sum.state : STATE_NOT_COUNTED;
    column->coverage = sum.coverage;
    if (!state_has_value(column->state)) {
        column->total_state = column->first_frame ? STATE_PARTIAL : column->state;
        return;
    }
    if (!column->first_frame) {
        column->first_frame = ledger->frame_count;
        column->total_state = column->state;
    }
    column->total_state = state_weakest(column->total_state, column->state);
    column->total_ns += given->span_ns;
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
    const size_t account = account_of(ledger, &frame->owners[owner]);
    ledger->accounts.items[account].last_frame = ledger->frame_count;
    for (size_t i = 0; i < frame->column_count; i++) {
        const struct column *given = &frame->columns[i];
        struct ledger_column *column = find(ledger, given->counter);
        if (given->owner_counts && column) {
            column->latest[account] += given->owner_counts[owner];
            column->total[account] += given->owner_counts[owner];
        }
    }
}

void ledger_add(struct ledger *ledger, const struct frame *frame)
{
    if (!frame->has_owners)
        return;
    if (!ledger->table) {
        ledger->table = mem_array(TABLE_SIZE, sizeof(*ledger->table));
        vec_add(&ledger->accounts)->kind = OWNER_UNATTRIBUTED;
    }
    ledger->frame_count++;
    ledger->rows.count = 0;
    match_columns(ledger, frame);
    if (ledger->accounts.count > 1 &&
        ledger->accounts.count + frame->owner_count > LEDGER_ACCOUNT_LIMIT &&
        ledger->accounts.count > LEDGER_ACCOUNT_LIMIT / 2)
        close_quiet_accounts(ledger);
    for (size_t i = 0; i < frame->owner_count; i++) {
        if (takes_place(ledger, frame->owners[i].place))
            book(ledger, frame, i);
    }
}

void ledger_restart(struct ledger *ledger, const size_t *places, size_t place_count)
{
    /* `places` may be the ledger's own. */
    size_t *kept = mem_array(place_count, sizeof(*kept));
    for (size_t i = 0; i < place_count; i++)
        kept[i] = places[i];
    ledger_free(ledger);
    ledger->places.items = kept;
    ledger->places.count = ledger->places.capacity = place_count;
}

static uint64_t *copy_counts(const uint64_t *counts, size_t used)
{
    return memcpy(mem_array(LEDGER_ACCOUNT_LIMIT, sizeof(*counts)), counts, used * sizeof(*counts));
}

void ledger_copy(struct ledger *copy, const struct ledger *ledger)
{
    ledger_restart(copy, ledger->places.items, ledger->places.count);
    if (!ledger->table)
        return;
    copy->frame_count = ledger->frame_count;
    copy->table = mem_array(TABLE_SIZE, sizeof(*copy->table));
    for (size_t i = 0; i < ledger->accounts.count; i++) {
        vec_push(&copy->accounts, ledger->accounts.items[i]);
        copy->accounts.items[i].cgroup = mem_strdup(ledger->accounts.items[i].cgroup);
        if (i != UNATTRIBUTED)
            move_account(copy, i, i);
    }
    vec_each(column, &ledger->columns) {
        struct ledger_column *twin = vec_add(&copy->columns);
        *twin = *column;
        twin->unowned_reason = mem_strdup(column->unowned_reason);
        twin->latest = copy_counts(column->latest, ledger->accounts.count);
        twin->total = copy_counts(column->total, ledger->accounts.count);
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
    if (a->kind != b->kind || a->kind != OWNER_TASK)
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
            *row = (struct ledger_row){account, number, 0};
        }
        row->member_count++;
        if (account->last_frame >= row->account->last_frame)
            row->account = account;
    }
}

void ledger_free(struct ledger *ledger)
{
    vec_each(account, &ledger->accounts)
        free(account->cgroup);
    vec_each(column, &ledger->columns)
        free_column(column);
    vec_free(&ledger->accounts);
    vec_free(&ledger->columns);
    vec_free(&ledger->places);
    vec_free(&ledger->order);
    vec_free(&ledger->rows);
    free(ledger->table);
    memset(ledger, 0, sizeof(*ledger));
}
