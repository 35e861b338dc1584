#include "record/frame_parse.h"

#include "base/clock.h"
#include "base/text.h"
#include "record/scan.h"

struct parse {
    struct scan scan;
    struct record_header *header;
    struct frame_store *store;
    const char *cause; /* of the failure, where it is not one of syntax */
    bool has_time, has_target, has_aggr_ids, keeps_spelled;
    size_t repeated_bytes; /* that the numbers of tasks stood for */

    /* Of the columns that have counts by task: how many counts the first has, or SIZE_MAX, and what
     * their `task_counts` point to until the arrays stop moving. */
    size_t share_count;
    uint64_t unlinked;
};

static const char wrong_share_count[] = "a column without one share for each owner";
static const char wrong_reading_count[] = "a column without one reading for each place";

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static void require(struct parse *parse, bool holds, const char *cause)
{
    if (!holds && !parse->scan.failed) {
        parse->scan.failed = true;
        parse->cause = cause;
    }
}

static bool is(const char *key, const char *name)
{
    return *key == *name && strcmp(key, name) == 0;
}

static size_t read_kind(struct parse *parse, const char *const *names, size_t count)
{
    const size_t kind = text_index(scan_string(&parse->scan), names, count);
    require(parse, kind < count, "an unknown kind");
    return kind < count ? kind : 0;
}

static void read_comm(struct parse *parse, char comm[static COMM_SIZE])
{
    struct scan *scan = &parse->scan;
    memset(comm, 0, COMM_SIZE);
    if (scan_peek(scan) == '"') {
        text_copy(comm, COMM_SIZE, scan_string(scan));
        return;
    }
    size_t length = 0;
    for (bool more = scan_open(scan, "[]"); more; more = scan_more(scan, "[]")) {
        const uint64_t byte = scan_unsigned(scan);
        if (length < COMM_SIZE - 1)
            comm[length++] = (char)(uint8_t)byte;
    }
}

static struct aggr_id read_aggr(struct parse *parse, uint64_t *index)
{
    struct scan *scan = &parse->scan;
    struct aggr_id aggr = {.socket = -1, .core = -1, .node = -1};
    for (bool more = scan_open(scan, "{}"); more; more = scan_more(scan, "{}")) {
        const char *key = scan_key(scan);
        if (is(key, "index"))
            *index = scan_unsigned(scan);
        else if (is(key, "kind"))
            aggr.kind =
                (enum aggr_kind)read_kind(parse, aggr_kind_names, COUNT_OF(aggr_kind_names));
        else if (is(key, "id"))
            aggr.id = scan_int(scan);
        else if (is(key, "socket"))
            aggr.socket = scan_int(scan);
        else if (is(key, "core"))
            aggr.core = scan_int(scan);
        else if (is(key, "node"))
            aggr.node = scan_int(scan);
        else if (is(key, "comm"))
            read_comm(parse, aggr.comm);
        else
            scan_skip(scan);
    }
    return aggr;
}

/* Aggregation ids are of one kind, except that CPUs may follow a user's processes. None changes its
 * kind. */
static bool kind_fits(const struct record_header *header, uint64_t index, enum aggr_kind kind)
{
    if (index < header->aggr_ids.count)
        return kind == header->aggr_ids.items[index].kind;
    const enum aggr_kind before = index ? header->aggr_ids.items[index - 1].kind : kind;
    return kind == before || (before == AGGR_PROCESS && kind == AGGR_CPU);
}

static void read_aggr_ids(struct parse *parse, bool afresh)
{
    struct scan *scan = &parse->scan;
    __auto_type aggr_ids = &parse->header->aggr_ids;
    parse->has_aggr_ids |= afresh;
    aggr_ids->count = afresh ? 0 : aggr_ids->count;
    for (bool more = scan_open(scan, "[]"); more; more = scan_more(scan, "[]")) {
        uint64_t index = aggr_ids->count;
        const struct aggr_id aggr = read_aggr(parse, &index);
        require(parse, afresh ? index == aggr_ids->count : index < aggr_ids->count,
                "a place with a wrong index");
        require(parse, index < RECORDING_AGGR_ID_LIMIT, "more places than the limit of 65536");
        require(parse, scan->failed || kind_fits(parse->header, index, aggr.kind),
                "places of different kinds");
        if (!scan->failed)
            *(afresh ? vec_add(aggr_ids) : &aggr_ids->items[index]) = aggr;
    }
    require(parse, aggr_ids->count > 0, "no places");
}

static enum state read_state(struct parse *parse, bool with_value)
{
    enum state state = STATE_ABSENT;
    const bool known = state_from_name(scan_string(&parse->scan), &state);
    require(parse, known && state != STATE_AVAILABLE && state_has_value(state) == with_value,
            "a reading with a wrong state");
    return state;
}

static struct reading read_reading(struct parse *parse)
{
    struct scan *scan = &parse->scan;
    if (scan_peek(scan) == 'n') {
        scan_skip(scan);
        return (struct reading){.state = STATE_ABSENT};
    }
    if (!scan_take(scan, '['))
        return (struct reading){.state = read_state(parse, false)};
    struct reading reading = {.count = scan_unsigned(scan)};
    scan_expect(scan, ',');
    reading.enabled_ns = scan_unsigned(scan);
    reading.running_ns = scan_take(scan, ',') ? scan_unsigned(scan) : reading.enabled_ns;
    reading.state = scan_take(scan, ',') ? read_state(parse, true) : STATE_EXACT;
    scan_expect(scan, ']');
    return reading;
}

/* Most of a large recording is runs of bare counts, so they have a loop of their own. Returns how
 * many it read, and stops after the last of them. */
static size_t read_bare_counts(struct scan *scan, struct reading *readings,
                               const struct reading *before, size_t room)
{
    size_t count = 0;
    for (; count < room; count++) {
        readings[count] = (struct reading){scan_unsigned(scan), before[count].enabled_ns,
                                           before[count].running_ns, .state = before[count].state};
        scan->failed |= !state_has_value(before[count].state);
        if (scan->failed || count + 1 == room || scan->at[0] != ',' || !is_digit(scan->at[1]))
            return count + 1;
        scan->at++;
    }
    return count;
}

static void read_readings(struct parse *parse)
{
    struct scan *scan = &parse->scan;
    __auto_type readings = &parse->store->readings;
    const size_t width = parse->header->aggr_ids.count, end = readings->count + width;
    require(parse, end <= RECORDING_READING_LIMIT, "more readings than the limit of 2097152");
    if (!scan->failed)
        vec_reserve(readings, end);
    for (bool more = scan_open(scan, "[]"); more; more = scan_more(scan, "[]")) {
        const bool is_bare = is_digit(scan_peek(scan));
        require(parse, readings->count < end, wrong_reading_count);
        require(parse, !is_bare || readings->count >= width, "a count without its times");
        if (scan->failed)
            return;
        struct reading *next = &readings->items[readings->count];
        if (is_bare) {
            readings->count += read_bare_counts(scan, next, next - width, end - readings->count);
        } else {
            *next = read_reading(parse);
            readings->count++;
        }
    }
}

static void read_shares(struct parse *parse, struct column *column)
{
    struct scan *scan = &parse->scan;
    size_t count = 0;
    for (bool more = scan_open(scan, "[]"); more; more = scan_more(scan, "[]"), count++)
        vec_push(&parse->store->task_counts, scan_unsigned(scan));
    if (parse->share_count == SIZE_MAX)
        parse->share_count = count;
    require(parse, count == parse->share_count, wrong_share_count);
    column->task_counts = &parse->unlinked;
}

static void read_each(struct parse *parse, void (*read_item)(struct parse *))
{
    for (bool more = scan_open(&parse->scan, "[]"); more; more = scan_more(&parse->scan, "[]"))
        read_item(parse);
}

/* The latest column's reading at the aggregation id whose index comes next; NULL on failure. */
static struct reading *read_aggr_index(struct parse *parse)
{
    const uint64_t index = scan_unsigned(&parse->scan);
    const size_t count = parse->header->aggr_ids.count;
    require(parse, index < count, "a reading at no known place");
    __auto_type readings = &parse->store->readings;
    return parse->scan.failed ? NULL : &readings->items[readings->count - count + index];
}

static void read_counted_share(struct parse *parse)
{
    scan_expect(&parse->scan, '[');
    struct reading *reading = read_aggr_index(parse);
    scan_expect(&parse->scan, ',');
    const double share = scan_real(&parse->scan);
    scan_expect(&parse->scan, ']');
    require(parse, share <= 1, "a counted share above 1");
    if (reading && !parse->scan.failed)
        reading->counted_share = (float)share;
}

static void read_lost_attribution(struct parse *parse)
{
    struct reading *reading = read_aggr_index(parse);
    if (reading)
        reading->lost_attribution = true;
}

/* Keys come in any order, so a list that refers to the readings is skipped, and read after them. */
static char *put_off(struct scan *scan)
{
    char *list = scan->at;
    scan_skip(scan);
    return list;
}

static void read_put_off(struct parse *parse, char *list, void (*read_item)(struct parse *))
{
    if (!list || parse->scan.failed)
        return;
    char *end = parse->scan.at;
    parse->scan.at = list;
    read_each(parse, read_item);
    if (!parse->scan.failed)
        parse->scan.at = end;
}

static void read_column(struct parse *parse)
{
    struct scan *scan = &parse->scan;
    struct frame_store *store = parse->store;
    struct column column = {.span_ns = UINT64_MAX};
    char *counted = NULL, *lost_attribution = NULL;
    for (bool more = scan_open(scan, "{}"); more; more = scan_more(scan, "{}")) {
        const char *key = scan_key(scan);
        if (is(key, "counter"))
            column.counter = (uint32_t)scan_unsigned(scan);
        else if (is(key, "readings"))
            read_readings(parse);
        else if (is(key, "span_ns"))
            column.span_ns = scan_unsigned(scan);
        else if (is(key, "mode"))
            require(parse, mode_from_name(scan_string(scan), &column.mode), "an unknown mode");
        else if (is(key, "reason"))
            column.reason = scan_string(scan);
        else if (is(key, "shares") && !column.task_counts)
            read_shares(parse, &column);
        else if (is(key, "counted"))
            counted = put_off(scan);
        else if (is(key, "lost_owners"))
            lost_attribution = put_off(scan);
        else if (is(key, "unowned"))
            column.unattributed_reason = scan_string(scan);
        else
            scan_skip(scan);
    }
    vec_push(&store->columns, column);
    require(parse, column.counter > 0, "a column without a counter");
    require(parse, store->columns.count <= RECORDING_COUNTER_LIMIT,
            "more columns than the limit of 16384");
    require(parse, store->readings.count == store->columns.count * parse->header->aggr_ids.count,
            wrong_reading_count);
    read_put_off(parse, counted, read_counted_share);
    read_put_off(parse, lost_attribution, read_lost_attribution);
}

static uint32_t read_birth(struct parse *parse)
{
    const uint64_t birth = scan_unsigned(&parse->scan);
    require(parse, birth <= UINT32_MAX, "a birth number of more than 32 bits");
    return (uint32_t)birth;
}

static void read_process(struct parse *parse)
{
    struct scan *scan = &parse->scan;
    struct frame_process *process = vec_add(&parse->store->processes);
    for (bool more = scan_open(scan, "{}"); more; more = scan_more(scan, "{}")) {
        const char *key = scan_key(scan);
        if (is(key, "pid"))
            process->pid = scan_int(scan);
        else if (is(key, "birth"))
            process->birth = read_birth(parse);
        else if (is(key, "user"))
            process->user = scan_string(scan);
        else if (is(key, "command"))
            process->command = scan_string(scan);
        else
            scan_skip(scan);
    }
}

static void read_task(struct parse *parse)
{
    struct scan *scan = &parse->scan;
    struct frame_task *task = vec_add(&parse->store->tasks);
    scan_expect(scan, '[');
    task->kind = (enum task_kind)read_kind(parse, task_kind_names, COUNT_OF(task_kind_names));
    scan_expect(scan, ',');
    task->aggr = (size_t)scan_unsigned(scan);
    scan_expect(scan, ',');
    task->pid = scan_int(scan);
    scan_expect(scan, ',');
    task->tid = scan_int(scan);
    scan_expect(scan, ',');
    read_comm(parse, task->process_comm);
    scan_expect(scan, ',');
    read_comm(parse, task->comm);
    bool more = scan_take(scan, ',');
    if (more && scan_peek(scan) == '"') {
        task->cgroup = scan_string(scan);
        more = scan_take(scan, ',');
    }
    if (more) {
        task->process_birth = read_birth(parse);
        scan_expect(scan, ',');
        task->birth = read_birth(parse);
    }
    scan_expect(scan, ']');
    require(parse, task->aggr < parse->header->aggr_ids.count, "an owner at no known place");
}

/* A number stands for an item that was spelt out before. Reading changes the text, so that is read
 * from a copy. */
static void read_spelled(struct parse *parse, void (*read_item)(struct parse *))
{
    struct scan *scan = &parse->scan;
    struct spelled *spelled = &parse->header->spelled;
    if (!is_digit(scan_peek(scan))) {
        char *start = put_off(scan);
        require(parse, spelled->text.length < RECORDING_LINE_LIMIT, "too many owners to keep");
        if (scan->failed)
            return;
        spelled_add(spelled, start, (size_t)(scan->at - start));
        scan->at = start;
        read_item(parse);
        return;
    }
    const char *text = spelled_text(spelled, scan_unsigned(scan));
    require(parse, text != NULL, "the number of an owner that no line has named");
    parse->repeated_bytes += text ? strlen(text) : 0;
    require(parse, parse->repeated_bytes < RECORDING_LINE_LIMIT, "more owners than fit in a line");
    if (scan->failed)
        return;
    char *rest = scan->at;
    scan->at = arena_strdup(&parse->store->texts, text);
    read_item(parse);
    scan->at = rest;
}

static void read_each_spelled(struct parse *parse, void (*read_item)(struct parse *))
{
    for (bool more = scan_open(&parse->scan, "[]"); more; more = scan_more(&parse->scan, "[]"))
        read_spelled(parse, read_item);
}

static bool read_flag(struct scan *scan)
{
    const bool flag = scan_peek(scan) == 't';
    scan_skip(scan);
    return flag;
}

static bool read_frame_member(struct parse *parse, const char *key)
{
    struct scan *scan = &parse->scan;
    struct frame *frame = &parse->store->frame;
    if (is(key, "time_ns")) {
        frame->time_ns = scan_unsigned(scan);
        parse->has_time = true;
    } else if (is(key, "duration_ns")) {
        frame->duration_ns = scan_unsigned(scan);
    } else if (is(key, "wall_ns")) {
        frame->wall_ns = scan_unsigned(scan);
    } else if (is(key, "firing")) {
        frame->is_firing = read_flag(scan);
    } else if (is(key, "keep")) {
        parse->keeps_spelled = read_flag(scan);
    } else if (is(key, "columns")) {
        read_each(parse, read_column);
    } else if (is(key, "owners")) {
        read_each_spelled(parse, read_task);
        frame->has_tasks = true;
    } else if (is(key, "processes")) {
        read_each_spelled(parse, read_process);
    } else if (is(key, "last")) {
        frame->is_last = read_flag(scan);
    } else {
        return false;
    }
    return true;
}

static void read_header_member(struct parse *parse, const char *key)
{
    struct scan *scan = &parse->scan;
    struct record_header *header = parse->header;
    if (is(key, "target")) {
        record_header_replace(&header->target, scan_json(scan));
        require(parse, json_is_object(header->target), "a target that is no object");
        parse->has_target = true;
    } else if (is(key, "places") || is(key, "moved")) {
        read_aggr_ids(parse, is(key, "places"));
    } else if (is(key, "selection") || is(key, "guests")) {
        record_header_replace(is(key, "guests") ? &header->view_watches : &header->selection,
                              scan_json(scan));
    } else if (is(key, "interval_ms")) {
        const uint64_t interval_ms = scan_unsigned(scan);
        require(parse, interval_ms <= INTERVAL_MAX_MS, "an interval of more than a day");
        header->interval_ms = (uint32_t)interval_ms;
    } else {
        scan_skip(scan);
    }
}

/* Only now have the arrays stopped moving. */
static void link_frame(struct parse *parse)
{
    struct frame_store *store = parse->store;
    struct frame *frame = &store->frame;
    frame->aggr_ids = parse->header->aggr_ids.items;
    frame->aggr_count = parse->header->aggr_ids.count;
    frame->columns = store->columns.items;
    frame->column_count = store->columns.count;
    frame->tasks = store->tasks.items;
    frame->task_count = store->tasks.count;
    frame->processes = store->processes.items;
    frame->process_count = store->processes.count;
    vec_reserve(&store->task_counts, 1);
    for (size_t i = 0, share = 0; i < frame->column_count && !parse->scan.failed; i++) {
        struct column *column = &frame->columns[i];
        column->readings = &store->readings.items[i * frame->aggr_count];
        column->span_ns = column->span_ns == UINT64_MAX ? frame->duration_ns : column->span_ns;
        if (!column->task_counts)
            continue;
        require(parse, parse->share_count == frame->task_count, wrong_share_count);
        column->task_counts = &store->task_counts.items[share];
        share += parse->share_count;
    }
}

bool frame_parse(char *line, struct record_header *header, struct frame_store *store,
                 bool *is_frame, struct error *err)
{
    struct parse parse = {.header = header, .store = store, .share_count = SIZE_MAX};
    struct scan *scan = &parse.scan;
    scan->at = line;
    const bool is_header = !header->target;
    frame_store_clear(store);
    for (bool more = scan_open(scan, "{}"); more; more = scan_more(scan, "{}")) {
        const char *key = scan_key(scan);
        require(&parse, is_header || !is(key, "version"),
                "a second header; replay one recording at a time");
        if (!read_frame_member(&parse, key))
            read_header_member(&parse, key);
    }
    require(&parse, !scan_peek(scan), "text after its end");
    require(&parse, parse.has_target == parse.has_aggr_ids && (parse.has_target || !is_header),
            "no target with its places");
    require(&parse, parse.has_time ? !parse.has_aggr_ids : !store->columns.count,
            "readings that belong to no frame");
    link_frame(&parse);
    if (parse.has_time && !parse.keeps_spelled)
        spelled_clear(&header->spelled);
    *is_frame = parse.has_time;
    if (parse.cause)
        return error_set(err, "the recording is damaged: this line has %s", parse.cause);
    return !scan->failed ||
           error_set(err, "the recording is damaged at column %td", scan->at - line + 1);
}
