#include "session/stored/waypoint.h"

enum {
    FIRST_STRIDE = 16 * KIB,
    MOST = 8192,
    HEADER_BUDGET = 2 * MIB
};

struct waypoint {
    uint64_t frame, start, time_ns;
    struct line_mark line;
    struct record_header *header; /* neighbours share an equal one */
};

static size_t size_of(const struct record_header *header)
{
    return sizeof(*header) + header->aggr_ids.count * sizeof(struct aggr_id);
}

static void release(struct waypoints *waypoints, struct record_header *header)
{
    waypoints->header_bytes -= size_of(header);
    record_header_free(header);
    free(header);
}

static void thin_out(struct waypoints *waypoints)
{
    struct waypoint *items = waypoints->items;
    for (size_t i = 1; i < waypoints->count; i += 2) {
        if (items[i].header != items[i - 1].header &&
            (i + 1 == waypoints->count || items[i].header != items[i + 1].header))
            release(waypoints, items[i].header);
    }
    waypoints->count = (waypoints->count + 1) / 2;
    for (size_t i = 0; i < waypoints->count; i++)
        items[i] = items[2 * i];
    waypoints->stride *= 2;
}

void waypoints_offer(struct waypoints *waypoints, const struct file_cursor *cursor)
{
    const struct open_file *file = &cursor->file->reader->file;
    const struct waypoint *last = waypoints->count ? &waypoints->items[waypoints->count - 1] : NULL;
    if (!last)
        waypoints->stride = FIRST_STRIDE;
    else if (file->header.spelled.starts.count ||
             file->lines.mark.offset < last->line.offset + waypoints->stride)
        return;
    struct file_position here = {0};
    file_cursor_tell(cursor, &here);
    struct record_header *header = last ? last->header : NULL;
    if (header && record_header_equal(header, &here.mark.header)) {
        record_header_free(&here.mark.header);
    } else {
        header = mem_alloc(sizeof(*header));
        *header = here.mark.header;
        waypoints->header_bytes += size_of(header);
    }
    vec_push(waypoints,
             (struct waypoint){here.frame, here.start, here.mark.time_ns, here.mark.line, header});
    if (waypoints->count > MOST ||
        (waypoints->count > 2 && waypoints->header_bytes > HEADER_BUDGET))
        thin_out(waypoints);
}

struct file_position waypoints_before(const struct waypoints *waypoints, uint64_t frame)
{
    size_t index = waypoints->count - 1;
    while (index && waypoints->items[index].frame > frame)
        index--;
    const struct waypoint *found = &waypoints->items[index];
    return (struct file_position){
        found->frame, found->start, {found->line, *found->header, found->time_ns}};
}

void waypoints_free(struct waypoints *waypoints)
{
    for (size_t i = 0; i < waypoints->count; i++) {
        if (i + 1 == waypoints->count ||
            waypoints->items[i].header != waypoints->items[i + 1].header)
            release(waypoints, waypoints->items[i].header);
    }
    vec_free(waypoints);
}
