#include "perf/attr.h"

#include <errno.h>
#include <time.h>

enum {
    READ_ATTEMPTS = 5
};

void attr_read_as_group(union perf_attr *attr)
{
    attr->fields.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED |
                               PERF_FORMAT_TOTAL_TIME_RUNNING;
}

void attr_use_monotonic_clock(union perf_attr *attr)
{
    attr->fields.use_clockid = 1;
    attr->fields.clockid = CLOCK_MONOTONIC;
}

void attr_record_tasks(union perf_attr *attr, uint32_t wakeup_bytes)
{
    struct perf_event_attr *fields = &attr->fields;
    fields->task = fields->comm = fields->comm_exec = 1;
    fields->sample_type |= PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
    fields->sample_id_all = fields->watermark = 1;
    fields->wakeup_watermark = wakeup_bytes;
}

int read_group(const struct kernel *kernel, int fd, uint64_t buffer[static READ_WORDS])
{
    const struct read_format *read = (const struct read_format *)buffer;
    for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
        const ssize_t size = kernel->read(fd, buffer, READ_WORDS * sizeof buffer[0]);
        if (size == -ECHILD || size == -EINTR)
            continue;
        if (size <= 0)
            return size == 0 ? -ENODATA : (int)size;
        const bool is_whole =
            (size_t)size >= sizeof *read &&
            read->count <= ((size_t)size - sizeof *read) / sizeof read->members[0];
        return is_whole ? 0 : -EIO;
    }
    return -EAGAIN;
}
