/* The part of a file that --from and --to choose: the frames that end within it. */
#ifndef PMTOP_SESSION_STORED_TIME_RANGE_H
#define PMTOP_SESSION_STORED_TIME_RANGE_H

#include "base/error.h"
#include "stats/frame.h"

struct time_bound {
    const char *text; /* NULL for none */
    bool is_time_of_day;
    uint64_t ns;
};

struct time_range {
    struct time_bound from, to;
    bool is_settled;
};

/* Each text is NULL, seconds from the start, a time of day or ISO 8601, and must outlive it. */
bool time_range_init(struct time_range *range, const char *from, const char *to, struct error *err);

/* Call it with the file's first frame, which tells on what day a time of day lies. */
bool time_range_settle(struct time_range *range, const struct frame *first, const char *path,
                       struct error *err);

bool time_range_is_before(const struct time_range *range, const struct frame *frame);
bool time_range_is_after(const struct time_range *range, const struct frame *frame);

#endif
