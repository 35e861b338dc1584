#include "count/target/used_time.h"

#include <unistd.h>

#include "base/clock.h"
#include "machine/cpu_times.h"

enum {
    /* The files tell hundredths of a second, which is too coarse for a shorter interval. */
    EXACT_FROM_MS = 500,
};

static const char *const process_gone =
    "a process was gone before its last times could be read; task-clock counts to the end";

static const char *const not_read =
    "the kernel's accounts in /proc could not be read at both ends of the interval";

static void add_account(struct used_time *times, int id)
{
    vec_each(account, &times->accounts) {
        if (account->id == id)
            return;
    }
    vec_push(&times->accounts, (struct time_account){.id = id, .fd = -1});
}

void used_time_init(struct used_time *times, const struct scope *scope, const struct target *target)
{
    *times = (struct used_time){.scope = scope, .kind = target->kind, .stat_fd = -1};
    if (target->kind == TARGET_COMMAND)
        times->earlier_children = proc_own_children_time();
    vec_each(pid, &target->pids)
        add_account(times, target->kind == TARGET_PROCESSES ? proc_process_of(*pid) : *pid);
    for (size_t i = 0; scope->whole_cpus && i < scope->aggr_ids.count; i++)
        vec_push(&times->accounts,
                 (struct time_account){.id = scope->aggr_ids.items[i].id, .fd = -1});
}

void used_time_free(struct used_time *times)
{
    vec_each(account, &times->accounts) {
        if (account->fd >= 0)
            close(account->fd);
    }
    if (times->scope && times->stat_fd >= 0)
        close(times->stat_fd);
    vec_free(&times->accounts);
    strbuf_free(&times->text);
}

static uint64_t growth(uint64_t before, uint64_t now)
{
    return now > before ? now - before : 0;
}

static void advance(struct time_account *account, struct mode_times now)
{
    account->grown = (struct mode_times){growth(account->total.user_ns, now.user_ns),
                                         growth(account->total.system_ns, now.system_ns)};
    account->state = account->known ? STATE_EXACT : STATE_NOT_COUNTED;
    account->total = now;
}

/* After a read that failed, the next has nothing to be set against. */
static void miss_read(struct time_account *account)
{
    account->state = STATE_NOT_COUNTED;
    account->known = false;
}

/* A CPU that is offline has no line. */
static void read_cpus(struct used_time *times)
{
    const bool readable =
        reader_reread(times->scope->machine->reader, CPU_TIMES_FILE, &times->stat_fd, &times->text);
    vec_each(account, &times->accounts) {
        if (readable)
            account->state = STATE_OFFLINE;
        else
            miss_read(account);
    }
    struct cpu_times cpu;
    for (const char *at = strbuf_text(&times->text); readable && cpu_times_next(&at, &cpu);) {
        size_t aggr = 0;
        if (!scope_aggr_of_cpu(times->scope, cpu.cpu, &aggr))
            continue;
        advance(&times->accounts.items[aggr],
                (struct mode_times){cpu.user * CPU_TIMES_STEP_NS, cpu.system * CPU_TIMES_STEP_NS});
        times->accounts.items[aggr].known = true;
    }
}

/* Its parent may have waited for it at any time since the last read. */
static void read_process(struct time_account *account, bool with_children)
{
    struct proc_stat stat;
    if (account->fd < 0 && !account->has_ended)
        account->fd = proc_open(account->id, "stat");
    if (!proc_read_stat(account->fd, &stat)) {
        uint64_t cpu_ns = 0;
        if (!account->has_ended && proc_cpu_time(account->id, &cpu_ns)) {
            miss_read(account); /* it is still there */
            return;
        }
        account->grown = (struct mode_times){0};
        account->state = account->has_ended ? STATE_EXACT : STATE_NOT_COUNTED;
        account->has_ended = true;
        return;
    }
    struct mode_times now = {stat.user_ns, stat.system_ns};
    if (with_children) {
        now.user_ns += stat.children_user_ns;
        now.system_ns += stat.children_cpu_ns - stat.children_user_ns;
    }
    advance(account, now);
    account->known = true;
}

/* Once the session has waited for it, its times are among those of pmtop's children. */
static void read_command(const struct used_time *times, struct time_account *account,
                         bool has_ended)
{
    struct mode_times now;
    if (!has_ended) {
        read_process(account, true);
        if (!account->has_ended)
            return;
    }
    if (!proc_ended_child_time(account->id, &now)) {
        now = proc_own_children_time();
        now.user_ns -= times->earlier_children.user_ns;
        now.system_ns -= times->earlier_children.system_ns;
    }
    advance(account, now);
    account->has_ended = true;
}

void used_time_read(struct used_time *times, bool wanted, bool target_has_ended)
{
    times->reads = wanted ? times->reads + 1 : 0;
    if (wanted && times->kind == TARGET_CPUS)
        read_cpus(times);
    for (size_t i = 0; wanted && times->kind != TARGET_CPUS && i < times->accounts.count; i++) {
        if (times->kind == TARGET_COMMAND)
            read_command(times, &times->accounts.items[i], target_has_ended);
        else
            read_process(&times->accounts.items[i], false);
    }
}

void used_time_fill(const struct used_time *times, enum tool_event tool, struct column *column)
{
    const bool is_whole_command =
        times->kind == TARGET_COMMAND && times->reads == 2 && times->accounts.items[0].has_ended;
    const enum state best = is_whole_command || column->span_ns >= EXACT_FROM_MS * NS_PER_MS
                                ? STATE_EXACT
                                : STATE_ESTIMATED;
    for (size_t i = 0; i < times->accounts.count; i++) {
        const struct time_account *account = &times->accounts.items[i];
        struct reading *reading = &column->readings[times->kind == TARGET_CPUS ? i : 0];
        const enum state state = account->state == STATE_EXACT ? best : account->state;
        reading->state =
            reading->state == STATE_ABSENT || reading->state == state ? state : STATE_PARTIAL;
        reading->enabled_ns = reading->running_ns = column->span_ns;
        if (state_has_value(state))
            reading->count +=
                tool == TOOL_USER_TIME ? account->grown.user_ns : account->grown.system_ns;
        else if (state == STATE_NOT_COUNTED)
            column->reason = account->has_ended ? process_gone : not_read;
    }
}
