#include "count/target/exec_log.h"

#include <sys/mman.h>
#include <unistd.h>

#include "perf/kernel.h"

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* A ring that is mapped read-only overwrites its oldest records, so it needs no emptying. Written
 * backward, it has the newest at its head. */
bool exec_log_open(struct exec_log *log, pid_t tid)
{
    union perf_attr attr;
    encoding_to_attr(&encoding_dummy, &attr);
    attr.fields.comm = attr.fields.mmap = attr.fields.task = attr.fields.write_backward = 1;
    const int fd = kernel_linux.open(&attr, tid, -1, -1, 0);
    if (fd < 0)
        return true;
    void *page = mmap(NULL, 2 * page_size(), PROT_READ, MAP_SHARED, fd, 0);
    if (page == MAP_FAILED) {
        close(fd);
        return false;
    }
    *log = (struct exec_log){fd, page};
    return true;
}

void exec_log_close(struct exec_log *log)
{
    if (!log->page)
        return;
    munmap(log->page, 2 * page_size());
    close(log->fd);
}

/* Records are aligned to the size of a header, which so never wraps around. */
static const struct perf_event_header *header_at(const struct exec_log *log, uint64_t position)
{
    return (const void *)((const char *)log->page + page_size() + position % page_size());
}

/* The kernel writes an exit when it takes the events away. After an exec that keeps them, the
 * program's mappings come first. */
bool exec_log_is_detached(const struct exec_log *log)
{
    if (!log->page)
        return false;
    const uint64_t head = __atomic_load_n(&log->page->data_head, __ATOMIC_ACQUIRE);
    const struct perf_event_header *last = header_at(log, head);
    if (last->type != PERF_RECORD_EXIT)
        return false;
    const struct perf_event_header *before = header_at(log, head + last->size);
    return before->type == PERF_RECORD_COMM && (before->misc & PERF_RECORD_MISC_COMM_EXEC);
}
