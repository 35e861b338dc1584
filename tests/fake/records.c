/* The results of reads, and the records in rings. A record that does not fit is lost. */
#include <unistd.h>

#include "fake/model.h"

struct record {
    uint64_t words[2100];
    size_t count;
};

size_t records_fill_read(const struct fake_event *leader, uint64_t *words)
{
    const uint64_t format = leader->attr.read_format;
    const bool grouped = format & PERF_FORMAT_GROUP;
    size_t count = 1;
    if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
        words[count++] = leader->enabled_ns;
    if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
        words[count++] = leader->running_ns;
    words[0] = leader->members.count;
    for (size_t i = 0; i < (grouped ? leader->members.count : 1); i++) {
        const struct fake_event *member = leader->members.items[i];
        words[grouped ? count++ : 0] = member->rule.is_level ? (uint64_t)(int64_t)member->rule.rate
                                                             : (uint64_t)(member->count + 1e-3L);
        if (format & PERF_FORMAT_ID)
            words[count++] = member->id;
    }
    return count;
}

static void add_pair(struct record *record, pid_t first, pid_t second)
{
    const uint32_t pair[] = {(uint32_t)first, (uint32_t)second};
    memcpy(&record->words[record->count++], pair, sizeof pair);
}

static void add_identity(struct record *record, const struct fake_event *leader, pid_t pid)
{
    add_pair(record, pid, pid);
    record->words[record->count++] = leader->updated_ns;
}

static void write_ring(struct fake_event *leader, const uint64_t *words, size_t count)
{
    const size_t size = count * sizeof words[0];
    const uint64_t head = leader->ring->data_head;
    if (head + size - __atomic_load_n(&leader->ring->data_tail, __ATOMIC_ACQUIRE) >=
        leader->ring_size)
        return;
    uint64_t *data = (uint64_t *)((char *)leader->ring + sysconf(_SC_PAGESIZE));
    for (size_t i = 0; i < count; i++)
        data[(head / sizeof *data + i) % (leader->ring_size / sizeof *data)] = words[i];
    __atomic_store_n(&leader->ring->data_head, head + size, __ATOMIC_RELEASE);
}

static void emit(struct fake_event *leader, uint32_t type, uint16_t misc, struct record *record)
{
    const struct perf_event_header header = {type, misc,
                                             (uint16_t)(record->count * sizeof record->words[0])};
    memcpy(record->words, &header, sizeof header);
    write_ring(leader, record->words, record->count);
}

static void emit_switch(struct fake_event *leader, pid_t from, pid_t to)
{
    struct record record;
    leader->count++;
    record.count = 1;
    add_identity(&record, leader, from);
    record.count += records_fill_read(leader, &record.words[record.count]);
    if (leader->attr.sample_type & PERF_SAMPLE_CGROUP)
        record.words[record.count++] = 1; /* the root's */
    if (from != fake.silent_task || !fake.has_silent_task)
        emit(leader, PERF_RECORD_SAMPLE, 0, &record);
    for (int leg = 0; leg < 2 && leader->attr.context_switch; leg++) {
        if (fake.has_silent_task && (leg ? to : from) == fake.silent_task)
            continue;
        record.count = 1;
        add_pair(&record, leg ? from : to, leg ? from : to);
        add_identity(&record, leader, leg ? to : from);
        emit(leader, PERF_RECORD_SWITCH_CPU_WIDE, leg ? 0 : PERF_RECORD_MISC_SWITCH_OUT, &record);
    }
}

static volatile int sampled_code;

static __attribute__((noinline)) void sampled_cause(void)
{
    sampled_code = 1;
}

static __attribute__((noinline)) void sampled_skid(void)
{
    sampled_code = 2;
}

/* Of this process, with the fields in the order of perf_output_sample(). Its chain and its stack
 * are empty, and its registers 0. */
static void emit_sample(const struct fake_event *event, uint64_t period)
{
    const struct perf_event_attr *attr = &event->attr;
    const bool is_exact = event->is_ibs || (attr->precise_ip && model.machine->arch == ARCH_X86);
    struct record record = {.count = 1};
    record.words[record.count++] = (uintptr_t)(is_exact ? sampled_cause : sampled_skid);
    add_identity(&record, event, getpid());
    if (attr->sample_type & PERF_SAMPLE_PERIOD)
        record.words[record.count++] = period;
    record.count += (attr->sample_type & PERF_SAMPLE_CALLCHAIN) != 0;
    if (attr->sample_type & PERF_SAMPLE_REGS_USER) {
        record.words[record.count++] = PERF_SAMPLE_REGS_ABI_64;
        record.count += (size_t)__builtin_popcountll(attr->sample_regs_user);
    }
    if (attr->sample_type & PERF_SAMPLE_STACK_USER) {
        record.words[record.count++] = attr->sample_stack_user;
        record.count += attr->sample_stack_user / sizeof record.words[0] + 1;
    }
    emit(event->output, PERF_RECORD_SAMPLE,
         PERF_RECORD_MISC_USER | (is_exact ? PERF_RECORD_MISC_EXACT_IP : 0), &record);
}

void records_write_samples(struct fake_event *event)
{
    if (!event->output)
        return;
    uint64_t period = event->attr.freq
                          ? (uint64_t)(event->rule.rate / (double)event->attr.sample_freq)
                          : event->attr.sample_period;
    period &= event->is_ibs ? ~UINT64_C(15) : UINT64_MAX; /* as perf_ibs_init() does */
    for (; period && event->sampled + period <= (uint64_t)event->count; event->sampled += period)
        emit_sample(event, period);
}

static void emit_name(struct fake_event *leader, pid_t pid, const char *comm)
{
    struct record record = {.count = 1};
    add_pair(&record, pid, pid);
    const size_t length = strnlen(comm, 15);
    memcpy(&record.words[record.count], comm, length);
    record.count += length / sizeof record.words[0] + 1;
    add_identity(&record, leader, pid);
    emit(leader, PERF_RECORD_COMM, 0, &record);
}

static void emit_task(struct fake_event *leader, uint32_t type, pid_t pid, pid_t parent)
{
    struct record record;
    record.count = 1;
    add_pair(&record, pid, parent);
    add_pair(&record, pid, parent);
    record.words[record.count++] = leader->updated_ns;
    add_identity(&record, leader, type == PERF_RECORD_FORK ? parent : pid);
    emit(leader, type, 0, &record);
}

/* What the tasks leave is idle time. */
void records_play_tasks(struct fake_event *leader)
{
    if (!leader->ring || !leader->enabled || leader->dead || fake.tasks.count == 0)
        return;
    const double passed_ns = (double)(model.now_ns - leader->updated_ns);
    pid_t running = 0;
    vec_each(task, &fake.tasks) {
        if (task->cpu != FAKE_ANY && task->cpu != leader->cpu)
            continue;
        if (!leader->has_named_tasks)
            emit_name(leader, task->pid, task->comm);
        emit_switch(leader, running, task->pid);
        running = task->pid;
        const uint64_t until_ns = leader->updated_ns + (uint64_t)(passed_ns * task->share);
        schedule_run(leader, until_ns < model.now_ns ? until_ns : model.now_ns);
    }
    leader->has_named_tasks = true;
    emit_switch(leader, running, 0);
}

static void emit_on(int cpu, uint32_t type, pid_t pid, pid_t other, const char *comm)
{
    model_enter();
    vec_each(entry, &model.leaders[cpu]) {
        struct fake_event *leader = *entry;
        if (!leader->ring || !leader->enabled || leader->dead || leader->in_error)
            continue;
        schedule_run(leader, model.now_ns);
        if (type == PERF_RECORD_SAMPLE)
            emit_switch(leader, pid, other);
        else if (type == PERF_RECORD_COMM)
            emit_name(leader, pid, comm);
        else
            emit_task(leader, type, pid, other);
    }
    model_leave();
}

void fake_switch(int cpu, pid_t from, pid_t to)
{
    emit_on(cpu, PERF_RECORD_SAMPLE, from, to, "");
}

void fake_fork(int cpu, pid_t parent, pid_t child)
{
    emit_on(cpu, PERF_RECORD_FORK, child, parent, "");
}

void fake_rename(int cpu, pid_t pid, const char *comm)
{
    emit_on(cpu, PERF_RECORD_COMM, pid, 0, comm);
}

void fake_exit(int cpu, pid_t pid)
{
    emit_on(cpu, PERF_RECORD_EXIT, pid, 1, "");
}

void fake_write_ring(int cpu, const uint64_t *words, size_t count)
{
    model_enter();
    vec_each(leader, &model.leaders[cpu]) {
        if ((*leader)->ring)
            write_ring(*leader, words, count);
    }
    model_leave();
}
