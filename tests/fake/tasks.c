/* Where each thread runs, and which groups it has inherited. Threads do not queue for a CPU: each
 * runs as if it had its CPU to itself. */
#include <sched.h>

#include "fake/model.h"

static struct fake_seat *find_seat(pid_t tid)
{
    vec_each(seat, &model.seats) {
        if (seat->tid == tid)
            return seat;
    }
    return NULL;
}

/* The caller is on the first CPU that its real affinity allows. */
static int cpu_of_caller(void)
{
    cpu_set_t allowed;
    CPU_ZERO(&allowed);
    sched_getaffinity(0, sizeof allowed, &allowed);
    cpuset_each(cpu, &model.online) {
        if (CPU_ISSET((size_t)cpu, &allowed))
            return cpu;
    }
    return cpuset_next(&model.online, -1);
}

struct fake_seat tasks_seat(pid_t tid)
{
    const struct fake_seat *seat = find_seat(tid);
    return seat ? *seat : (struct fake_seat){tid, tid == 0 ? cpu_of_caller() : model.task_cpu};
}

bool tasks_counts(const struct fake_event *leader, pid_t tid)
{
    vec_each(heir, &leader->heirs) {
        if (heir->tid == tid)
            return true;
    }
    return leader->pid == tid;
}

bool tasks_copies_differ(const struct fake_event *leader)
{
    vec_each(heir, &leader->heirs) {
        if (leader->members.items[leader->members.count - 1]->id > heir->last_id)
            return true;
    }
    return false;
}

static void begin_change(void)
{
    model_enter();
    schedule_run_context(&model.leaders[CPU_LIMIT]);
    model.version++;
}

static void place(pid_t tid, int cpu)
{
    struct fake_seat *seat = find_seat(tid);
    *(seat ? seat : vec_add(&model.seats)) = (struct fake_seat){tid, cpu};
}

void fake_move_tasks(int cpu)
{
    begin_change();
    model.seats.count = 0;
    model.task_cpu = cpu;
    model_leave();
}

void fake_move_task(pid_t tid, int cpu)
{
    begin_change();
    place(tid, cpu);
    model_leave();
}

void fake_start_task(pid_t parent, pid_t child, int cpu)
{
    begin_change();
    place(child, cpu);
    vec_each(leader, &model.leaders[CPU_LIMIT]) {
        if ((*leader)->attr.inherit && tasks_counts(*leader, parent))
            vec_push(&(*leader)->heirs, (struct fake_heir){child, model.last_id});
    }
    model_leave();
}

void fake_end_task(pid_t tid)
{
    begin_change();
    place(tid, FAKE_ANY);
    vec_each(leader, &model.leaders[CPU_LIMIT]) {
        for (size_t i = (*leader)->heirs.count; i-- > 0;) {
            if ((*leader)->heirs.items[i].tid == tid)
                vec_remove(&(*leader)->heirs, i);
        }
    }
    model_leave();
}
