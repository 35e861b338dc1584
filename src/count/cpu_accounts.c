#include "count/cpu_accounts.h"

#include <unistd.h>

#include "base/clock.h"

/* In a shorter interval one step is more than about a point of a percentage. */
enum {
    EXACT_FROM_MS = 900
};

static const char *const coarse =
    "the kernel keeps CPU time in steps of 10 ms, so one CPU's share can be off by 10 ms over the "
    "interval: 10 points at 100 ms; an interval of 1 s makes that 1 point";
static const char *const unreadable =
    "the kernel's accounts of CPU time cannot be read; mount /proc, without subset=pid";
static const char *const of_the_cpu = "the kernel keeps this for each CPU, and not for tasks";

void cpu_accounts_init(struct cpu_accounts *accounts, const struct scope *scope)
{
    accounts->reader = scope->machine->reader;
    accounts->fd = -1;
    accounts->follow_processes = scope->aggr_ids.items[0].kind == AGGR_PROCESS;
    if (scope->whole_cpus || accounts->follow_processes)
        scope_list_cpu_ids(scope, &accounts->cpus);
    accounts->by_cpu = mem_array(accounts->cpus.count, sizeof(*accounts->by_cpu));
}

void cpu_accounts_free(struct cpu_accounts *accounts)
{
    if (accounts->reader && accounts->fd >= 0)
        close(accounts->fd);
    vec_free(&accounts->cpus);
    free(accounts->by_cpu);
    strbuf_free(&accounts->text);
}

uint32_t cpu_accounts_add(struct cpu_accounts *accounts, enum cpu_account_kind kind,
                          uint32_t *last_id)
{
    if (!accounts->users[kind]++)
        accounts->ids[kind] = ++*last_id;
    return accounts->ids[kind];
}

void cpu_accounts_remove(struct cpu_accounts *accounts, uint32_t id)
{
    for (enum cpu_account_kind kind = 0; kind < CPU_ACCOUNT_COUNT; kind++) {
        if (id && accounts->ids[kind] == id && !--accounts->users[kind])
            accounts->ids[kind] = 0;
    }
}

static bool is_wanted(const struct cpu_accounts *accounts)
{
    for (enum cpu_account_kind kind = 0; kind < CPU_ACCOUNT_COUNT; kind++) {
        if (accounts->ids[kind])
            return true;
    }
    return false;
}

/* The file's lines and `cpus` both rise by CPU. */
static bool read_times(struct cpu_accounts *accounts)
{
    const bool readable =
        reader_reread(accounts->reader, CPU_TIMES_FILE, &accounts->fd, &accounts->text);
    const char *text = readable ? strbuf_text(&accounts->text) : "";
    struct cpu_times times = {0};
    bool has_line = cpu_times_next(&text, &times);
    const bool has_any = has_line;
    for (size_t i = 0; i < accounts->cpus.count; i++) {
        const int cpu = accounts->cpus.items[i].id;
        while (has_line && times.cpu < cpu)
            has_line = cpu_times_next(&text, &times);
        struct cpu_account *account = &accounts->by_cpu[i];
        *account = (struct cpu_account){.before = account->now,
                                        .now = times,
                                        .was_online = account->is_online,
                                        .is_online = has_line && times.cpu == cpu};
    }
    return has_any;
}

void cpu_accounts_start(struct cpu_accounts *accounts)
{
    accounts->has_read = is_wanted(accounts);
    if (accounts->has_read)
        read_times(accounts);
}

static uint64_t rise(uint64_t before, uint64_t now)
{
    return now > before ? now - before : 0;
}

static struct reading reading_of(const struct cpu_account *account, enum cpu_account_kind kind,
                                 uint64_t span_ns)
{
    if (!account->was_online || !account->is_online)
        return (struct reading){
            .state = account->is_online || account->was_online ? STATE_NOT_COUNTED : STATE_OFFLINE};
    const uint64_t busy = rise(account->before.busy, account->now.busy);
    const uint64_t steal = rise(account->before.steal, account->now.steal);
    const uint64_t steps[CPU_ACCOUNT_COUNT] = {
        [CPU_ACCOUNT_BUSY] = busy,
        [CPU_ACCOUNT_STEAL] = steal,
        [CPU_ACCOUNT_TOTAL] = busy + steal + rise(account->before.idle, account->now.idle),
    };
    return (struct reading){
        .count = steps[kind] * CPU_TIMES_STEP_NS,
        .enabled_ns = span_ns,
        .running_ns = span_ns,
        .state = span_ns < EXACT_FROM_MS * NS_PER_MS ? STATE_ESTIMATED : STATE_EXACT,
    };
}

/* Makes room for the accounts' columns, and for the CPUs' aggregation ids in every column. */
static void widen(const struct cpu_accounts *accounts, struct frame_store *store)
{
    const size_t before = store->aggr_ids.count;
    for (size_t i = 0; accounts->follow_processes && i < accounts->cpus.count; i++)
        vec_push(&store->aggr_ids, accounts->cpus.items[i]);
    const size_t width = store->aggr_ids.count;
    vec_reserve(&store->readings, (store->columns.count + CPU_ACCOUNT_COUNT) * width);
    for (size_t i = store->columns.count; i-- > 0;) {
        struct reading *readings = &store->readings.items[i * width];
        if (width > before) {
            memmove(readings, &store->readings.items[i * before], before * sizeof(*readings));
            memset(readings + before, 0, (width - before) * sizeof(*readings));
        }
        store->columns.items[i].readings = readings;
    }
}

static void add_column(const struct cpu_accounts *accounts, enum cpu_account_kind kind, uint32_t id,
                       bool readable, struct frame_store *store)
{
    const size_t width = store->aggr_ids.count, first = width - accounts->cpus.count;
    const uint64_t span_ns = store->frame.duration_ns;
    struct reading *readings = &store->readings.items[store->columns.count * width];
    memset(readings, 0, first * sizeof(*readings));
    for (size_t i = 0; i < accounts->cpus.count; i++)
        readings[first + i] = readable ? reading_of(&accounts->by_cpu[i], kind, span_ns)
                                       : (struct reading){.state = STATE_NOT_COUNTED};
    *vec_add(&store->columns) = (struct column){
        .counter = id,
        .span_ns = span_ns,
        .reason = !readable                             ? unreadable
                  : span_ns < EXACT_FROM_MS * NS_PER_MS ? coarse
                                                        : NULL,
        .readings = readings,
        .unattributed_reason = of_the_cpu,
    };
}

void cpu_accounts_finish_frame(struct cpu_accounts *accounts, struct frame_store *store)
{
    const bool is_whole = accounts->has_read;
    accounts->has_read = is_wanted(accounts);
    const bool readable = accounts->has_read && read_times(accounts);
    widen(accounts, store);
    for (enum cpu_account_kind kind = 0; kind < CPU_ACCOUNT_COUNT; kind++) {
        const uint32_t id = accounts->ids[kind];
        if (id && is_whole && accounts->has_read)
            add_column(accounts, kind, id, readable, store);
    }
    store->frame.aggr_ids = store->aggr_ids.items;
    store->frame.aggr_count = store->aggr_ids.count;
    store->frame.columns = store->columns.items;
    store->frame.column_count = store->columns.count;
}
