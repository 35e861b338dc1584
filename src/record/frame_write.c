#include "record/frame_write.h"

#include "base/number.h"
#include "base/text.h"

static void add_unsigned(struct strbuf *out, const char *lead, uint64_t value)
{
    strbuf_add(out, lead);
    number_add_integer(out, value);
}

static void add_int(struct strbuf *out, const char *lead, int64_t value)
{
    strbuf_add(out, lead);
    add_unsigned(out, value < 0 ? "-" : "", (uint64_t)(value < 0 ? -value : value));
}

/* Nothing for NULL. */
static void add_text(struct strbuf *out, const char *lead, const char *text)
{
    if (!text)
        return;
    strbuf_add(out, lead);
    json_add_quoted(out, text);
}

/* The kernel cuts names anywhere, and JSON has no string for half a character. */
static void add_comm(struct strbuf *out, const char *lead, const char *comm)
{
    if (!comm[text_valid_length(comm)]) {
        add_text(out, lead, comm);
        return;
    }
    strbuf_add(out, lead);
    for (const char *at = comm; *at; at++)
        add_unsigned(out, at == comm ? "[" : ",", (uint8_t)*at);
    strbuf_add_char(out, ']');
}

void frame_write_aggr(struct strbuf *out, const struct aggr_id *aggr, size_t index)
{
    add_unsigned(out, "{\"index\":", index);
    add_text(out, ",\"kind\":", aggr_kind_names[aggr->kind]);
    add_int(out, ",\"id\":", aggr->id);
    if (aggr->socket != -1)
        add_int(out, ",\"socket\":", aggr->socket);
    if (aggr->core != -1)
        add_int(out, ",\"core\":", aggr->core);
    if (aggr->node != -1)
        add_int(out, ",\"node\":", aggr->node);
    if (*aggr->comm)
        add_comm(out, ",\"comm\":", aggr->comm);
    strbuf_add_char(out, '}');
}

/* The counters of one group have the same times, which are written once. */
static void add_reading(struct strbuf *out, const struct reading *reading,
                        const struct reading *before)
{
    if (before && state_has_value(reading->state) && reading->state == before->state &&
        reading->enabled_ns == before->enabled_ns && reading->running_ns == before->running_ns) {
        number_add_integer(out, reading->count);
        return;
    }
    if (!state_has_value(reading->state)) {
        add_text(out, "", reading->state == STATE_ABSENT ? NULL : state_name(reading->state));
        strbuf_add(out, reading->state == STATE_ABSENT ? "null" : "");
        return;
    }
    add_unsigned(out, "[", reading->count);
    add_unsigned(out, ",", reading->enabled_ns);
    if (reading->running_ns != reading->enabled_ns || reading->state != STATE_EXACT)
        add_unsigned(out, ",", reading->running_ns);
    add_text(out, ",", reading->state == STATE_EXACT ? NULL : state_name(reading->state));
    strbuf_add_char(out, ']');
}

/* What only a few readings have is listed by aggregation id. */
static void add_gaps(struct strbuf *out, const struct frame *frame, const struct column *column)
{
    size_t listed = 0;
    for (size_t i = 0; i < frame->aggr_count; i++) {
        const struct reading *reading = &column->readings[i];
        if (reading->state != STATE_PARTIAL || !(reading->counted_share > 0))
            continue;
        add_unsigned(out, listed++ ? ",[" : ",\"counted\":[[", i);
        strbuf_add_char(out, ',');
        number_add_plain(out, reading->counted_share < 1 ? reading->counted_share : 0);
        strbuf_add_char(out, ']');
    }
    strbuf_add(out, listed ? "]" : "");
    listed = 0;
    for (size_t i = 0; i < frame->aggr_count; i++) {
        if (column->readings[i].lost_attribution)
            add_unsigned(out, listed++ ? "," : ",\"lost_owners\":[", i);
    }
    strbuf_add(out, listed ? "]" : "");
}

static void add_column(struct strbuf *out, const struct frame *frame, const struct column *column)
{
    add_unsigned(out, "{\"counter\":", column->counter);
    if (column->span_ns != frame->duration_ns)
        add_unsigned(out, ",\"span_ns\":", column->span_ns);
    add_text(out, ",\"mode\":", column->mode == MODE_ALL ? NULL : mode_name(column->mode));
    add_text(out, ",\"reason\":", column->reason);
    strbuf_add(out, ",\"readings\":[");
    for (size_t i = 0; i < frame->aggr_count; i++) {
        strbuf_add(out, i ? "," : "");
        add_reading(out, &column->readings[i],
                    column == frame->columns ? NULL : &column[-1].readings[i]);
    }
    strbuf_add_char(out, ']');
    add_gaps(out, frame, column);
    if (frame->has_tasks && column->task_counts) {
        strbuf_add(out, ",\"shares\":[");
        for (size_t i = 0; i < frame->task_count; i++)
            add_unsigned(out, i ? "," : "", column->task_counts[i]);
        strbuf_add_char(out, ']');
    }
    add_text(out, ",\"unowned\":", frame->has_tasks ? column->unattributed_reason : NULL);
    strbuf_add_char(out, '}');
}

static void add_task(struct strbuf *out, const struct frame_task *task)
{
    add_text(out, "[", task_kind_names[task->kind]);
    add_unsigned(out, ",", task->aggr);
    add_int(out, ",", task->pid);
    add_int(out, ",", task->tid);
    add_comm(out, ",", task->process_comm);
    add_comm(out, ",", task->comm);
    add_text(out, ",", task->cgroup);
    if (task->process_birth || task->birth) {
        add_unsigned(out, ",", task->process_birth);
        add_unsigned(out, ",", task->birth);
    }
    strbuf_add_char(out, ']');
}

static void add_process(struct strbuf *out, const struct frame_process *process)
{
    add_int(out, "{\"pid\":", process->pid);
    if (process->birth)
        add_unsigned(out, ",\"birth\":", process->birth);
    add_text(out, ",\"user\":", process->user);
    add_text(out, ",\"command\":", process->command);
    strbuf_add_char(out, '}');
}

/* For the item that `out` has from `start` on. */
static void shorten(struct strbuf *out, size_t start, struct spelled *spelled)
{
    size_t number = 0;
    if (!spelled || !spelled_find_or_add(spelled, out->text + start, &number))
        return;
    strbuf_truncate(out, start);
    number_add_integer(out, number);
}

void frame_write(struct strbuf *out, const struct frame *frame, struct spelled *spelled, bool keeps)
{
    add_unsigned(out, "{\"time_ns\":", frame->time_ns);
    add_unsigned(out, ",\"duration_ns\":", frame->duration_ns);
    if (frame->wall_ns)
        add_unsigned(out, ",\"wall_ns\":", frame->wall_ns);
    strbuf_add(out, frame->is_firing ? ",\"firing\":true" : "");
    strbuf_add(out, keeps ? ",\"keep\":true" : "");
    strbuf_add(out, ",\"columns\":[");
    for (size_t i = 0; i < frame->column_count; i++) {
        strbuf_add(out, i ? "," : "");
        add_column(out, frame, &frame->columns[i]);
    }
    if (frame->has_tasks) {
        strbuf_add(out, "],\"owners\":[");
        for (size_t i = 0; i < frame->task_count; i++) {
            strbuf_add(out, i ? "," : "");
            const size_t start = out->length;
            add_task(out, &frame->tasks[i]);
            shorten(out, start, spelled);
        }
    }
    for (size_t i = 0; i < frame->process_count; i++) {
        strbuf_add(out, i ? "," : "],\"processes\":[");
        const size_t start = out->length;
        add_process(out, &frame->processes[i]);
        shorten(out, start, spelled);
    }
    strbuf_add(out, frame->is_last ? "],\"last\":true}\n" : "]}\n");
    if (spelled && !keeps)
        spelled_clear(spelled);
}
