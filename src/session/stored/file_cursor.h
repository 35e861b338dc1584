/* A source that moves through a file. Several can share the file's one reader, which a log of
 * perf's needs: its counters get their ids as they are met. The history numbers each frame as the
 * file does. */
#ifndef PMTOP_SESSION_STORED_FILE_CURSOR_H
#define PMTOP_SESSION_STORED_FILE_CURSOR_H

#include "record/reader.h"
#include "session/stored/replay_source.h"
#include "session/stored/time_range.h"

struct shared_file {
    struct frame_reader *reader;
    struct time_range range; /* frames outside it are passed over, and have no number */
    struct file_cursor *holder;
};

/* A point between two frames. A zeroed one is empty. */
struct file_position {
    uint64_t frame; /* the next one to be read */
    uint64_t start; /* the first since the last gap or change of target */
    struct frame_reader_mark mark;
};

struct file_cursor {
    struct replay_source base;
    struct shared_file *file;
    struct file_position position; /* its mark is true only while another holds the reader */
};

/* For a zeroed one, at the point where the reader is. What the arguments point to must outlive it.
 */
bool file_cursor_init(struct file_cursor *cursor, struct shared_file *file,
                      const struct source_ops *ops, struct catalogs *catalogs, size_t most_frames,
                      struct error *err);
void file_cursor_free(struct file_cursor *cursor);

/* Call it before the two below, if another may have had the reader. */
bool file_cursor_hold(struct file_cursor *cursor, struct error *err);

/* Reads one frame, which the caller adds to the results. `*frame` is NULL for one that lies before
 * the range. */
enum source_step file_cursor_next(struct file_cursor *cursor, const struct frame **frame,
                                  struct error *err);

/* Replaces what `position` holds. */
void file_cursor_tell(const struct file_cursor *cursor, struct file_position *position);

/* The results then have no totals. The history keeps what it has of the frames just before. */
bool file_cursor_go_to(struct file_cursor *cursor, const struct file_position *position,
                       struct error *err);

/* For reading without a cursor. */
void shared_file_release(struct shared_file *file);

#endif
