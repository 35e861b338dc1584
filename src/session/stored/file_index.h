/* Reads a file from start to end, a piece at a time, for its timeline and for the points from which
 * a replay can go on. It has results of its own, so the replay moves freely meanwhile. */
#ifndef PMTOP_SESSION_STORED_FILE_INDEX_H
#define PMTOP_SESSION_STORED_FILE_INDEX_H

#include "session/past/timeline.h"
#include "session/recording/trigger.h"
#include "session/stored/checkpoint.h"
#include "session/stored/waypoint.h"

/* What is known of the frames stays when it starts again. */
struct file_index {
    struct file_cursor cursor;
    struct waypoints waypoints;
    struct checkpoints checkpoints;
    struct timeline *timeline;
    struct trigger trigger; /* with a formula, it stands in for the recorded firings */
    uint64_t frame_count, bytes_read;
    bool is_whole;
    struct error damage; /* why it ended early; else its text is empty */
};

/* For a zeroed one, before any frame has been read. Free it after a failure too. */
bool file_index_init(struct file_index *index, struct shared_file *file, struct catalogs *catalogs,
                     struct error *err);
void file_index_free(struct file_index *index);

/* Starts again, for the watches of `like` if the user chose them, and else for the file's. */
bool file_index_restart(struct file_index *index, const struct replay_source *like,
                        struct error *err);

/* Takes over the formula's watches. Start again afterwards. */
void file_index_set_trigger(struct file_index *index, const char *formula, struct trigger_rows rows,
                            struct watch_list *watches);

/* Reads about that many bytes more, unless it is whole. */
void file_index_read(struct file_index *index, uint64_t bytes);

#endif
