#include "perf/records.h"

#include <string.h>

bool record_task(const struct perf_event_header *record, struct task_record *out)
{
    const bool renames = record->type == PERF_RECORD_COMM;
    if (!renames && record->type != PERF_RECORD_FORK && record->type != PERF_RECORD_EXIT &&
        record->type != PERF_RECORD_MMAP)
        return false;
    struct record_trailer trailer;
    if (record->size < sizeof(struct fork_record) + sizeof trailer)
        return false;
    memcpy(&trailer, (const char *)record + record->size - sizeof trailer, sizeof trailer);
    *out = (struct task_record){.time_ns = trailer.time_ns, .type = record->type};
    if (renames) {
        const struct comm_record *comm = (const void *)record;
        out->pid = (pid_t)comm->task.pid;
        out->tid = (pid_t)comm->task.tid;
        out->is_exec = (record->misc & PERF_RECORD_MISC_COMM_EXEC) != 0;
        memcpy(out->comm, comm->comm, strnlen(comm->comm, sizeof out->comm - 1));
    } else if (record->type == PERF_RECORD_MMAP) {
        out->pid = (pid_t)trailer.task.pid;
        out->tid = (pid_t)trailer.task.tid;
    } else {
        const struct fork_record *fork = (const void *)record;
        out->pid = (pid_t)fork->pid;
        out->tid = (pid_t)fork->tid;
        out->parent_pid = (pid_t)fork->parent_pid;
        out->parent_tid = (pid_t)fork->parent_tid;
    }
    return true;
}

const struct sample_record *record_sample(const struct perf_event_header *record)
{
    const struct sample_record *sample = (const void *)record;
    const bool is_whole =
        record->size >= sizeof *sample && sample->count > 0 &&
        sample->count <= (record->size - sizeof *sample) / sizeof sample->members[0];
    return is_whole ? sample : NULL;
}

bool record_sample_cgroup(const struct sample_record *sample, uint64_t *cgroup)
{
    const size_t offset = sizeof *sample + sample->count * sizeof sample->members[0];
    if (sample->header.size < offset + sizeof *cgroup)
        return false;
    memcpy(cgroup, (const char *)sample + offset, sizeof *cgroup);
    return true;
}
