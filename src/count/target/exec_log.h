/* Noticing that the kernel has taken one thread's events away, as it does when the thread runs a
 * setuid program. The evidence lasts after the thread has ended. Only for the running kernel. */
#ifndef PMTOP_COUNT_TARGET_EXEC_LOG_H
#define PMTOP_COUNT_TARGET_EXEC_LOG_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <sys/types.h>

/* A zeroed one is not open, and notices nothing. */
struct exec_log {
    int fd; /* hangs up when the events go, also at the thread's exit */
    struct perf_event_mmap_page *page;
};

/* False if there is no locked memory left for it. An event that the kernel refuses leaves it
 * closed: the counters are refused too, and say why. */
bool exec_log_open(struct exec_log *log, pid_t tid);
void exec_log_close(struct exec_log *log);

bool exec_log_is_detached(const struct exec_log *log);

#endif
