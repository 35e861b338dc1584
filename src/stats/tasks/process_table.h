/* Who the processes are: each one's user and command line, from /proc or from a recording. */
#ifndef PMTOP_STATS_TASKS_PROCESS_TABLE_H
#define PMTOP_STATS_TASKS_PROCESS_TABLE_H

#include "base/containers/index.h"
#include "stats/frame.h"

enum {
    PROCESS_TABLE_LIMIT = 16384, /* past it, those that have been quiet longest are forgotten */
    COMMAND_LINE_SIZE = 1024     /* a longer one is cut */
};

struct process {
    pid_t pid;
    uint32_t birth;
    char *user, *command; /* outside text; NULL when not known */

    uint64_t last_frame;
    unsigned frames_seen; /* under this name, while those are few */
    uint64_t read_ns;     /* the time of the frame for which /proc was last asked */
    char comm[COMM_SIZE]; /* its name then */
};

struct user_name {
    uid_t uid;
    char *name;
};

/* A zeroed one is empty. */
struct process_table {
    VEC(struct process) known;
    struct index by_id;
    struct index latest_births; /* by pid, of the frame being read */
    uint64_t frame_count;
    VEC(struct user_name) users;
    VEC(struct frame_process) listed;
};

/* For a frame that has just been counted: asks /proc about its processes that are new or have run
 * another program, and every few seconds about the rest, since some rewrite their arguments. */
void process_table_read(struct process_table *table, const struct frame *frame);

/* Gives the frame that was read last the list of its processes, which lasts until the table
 * changes. */
void process_table_list(struct process_table *table, struct frame *frame, bool with_commands);

/* Takes in a recorded frame's list. */
void process_table_add(struct process_table *table, const struct frame *frame);

/* NULL for one that is not known. It lasts until the table changes. */
const struct process *process_table_find(const struct process_table *table, pid_t pid,
                                         uint32_t birth);

/* Leaves it empty. */
void process_table_free(struct process_table *table);

#endif
