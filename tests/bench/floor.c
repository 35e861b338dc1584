/* The least that a tick can cost: a sleep, a group read for each CPU, and one write of a line for
 * each tracepoint and CPU, as perf lays it out. Runs until it is killed.
 *
 *     floor INTERVAL_MS OUTPUT ID=NAME... */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"

enum {
    MOST_EVENTS = 64,
    LINE_SIZE = 256
};

struct group {
    int fd;
    struct {
        uint64_t count, enabled_ns, running_ns, values[MOST_EVENTS];
    } last;
};

static int open_group(int cpu, char **events)
{
    int leader = -1;
    for (; *events; events++) {
        struct perf_event_attr attr = {
            .type = PERF_TYPE_TRACEPOINT,
            .size = sizeof(attr),
            .config = strtoull(*events, NULL, 10),
            .read_format =
                PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        };
        const int fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, leader, 0);
        if (fd < 0)
            err(EXIT_FAILURE, "tracepoint %s on CPU %d", *events, cpu);
        leader = leader < 0 ? fd : leader;
    }
    return leader;
}

static char *add_lines(char *out, struct group *group, int cpu, char **events)
{
    const struct group before = *group;
    if (read(group->fd, &group->last, sizeof(group->last)) < 0)
        err(EXIT_FAILURE, "read");
    char start[LINE_SIZE], end[LINE_SIZE];
    snprintf(start, sizeof(start), "%6" PRIu64 ".%09" PRIu64 ",CPU%d,",
             group->last.enabled_ns / NS_PER_SECOND, group->last.enabled_ns % NS_PER_SECOND, cpu);
    snprintf(end, sizeof(end), ",%" PRIu64 ",100.00,,\n",
             group->last.running_ns - before.last.running_ns);
    for (size_t i = 0; i < group->last.count; i++) {
        out = stpcpy(out, start);
        out += snprintf(out, LINE_SIZE, "%" PRIu64 ",,",
                        group->last.values[i] - before.last.values[i]);
        out = stpcpy(stpcpy(out, strchr(events[i], '=') + 1), end);
    }
    return out;
}

int main(int argc, char **argv)
{
    if (argc < 4 || argc > 3 + MOST_EVENTS)
        errx(EXIT_FAILURE, "usage: floor INTERVAL_MS OUTPUT ID=NAME...");
    const long interval_ms = strtol(argv[1], NULL, 10);
    const struct timespec interval = {interval_ms / 1000, interval_ms % 1000 * (long)NS_PER_MS};
    const int output = open(argv[2], O_WRONLY | O_CREAT | O_TRUNC, 0600);
    const int cpus = (int)sysconf(_SC_NPROCESSORS_ONLN);
    struct group *groups = mem_array((size_t)cpus, sizeof(*groups));
    char *text = mem_array((size_t)cpus * MOST_EVENTS, LINE_SIZE);
    for (int cpu = 0; cpu < cpus; cpu++)
        groups[cpu].fd = open_group(cpu, argv + 3);
    for (;;) {
        char *end = text;
        for (int cpu = 0; cpu < cpus; cpu++)
            end = add_lines(end, &groups[cpu], cpu, argv + 3);
        if (write(output, text, (size_t)(end - text)) < 0)
            err(EXIT_FAILURE, "%s", argv[2]);
        nanosleep(&interval, NULL);
    }
}
