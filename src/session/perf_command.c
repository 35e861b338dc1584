#include "session/perf_command.h"

#include "base/text.h"
#include "session/selection_state.h"

/* Rights are left to perf, as the command may well be run through sudo. */
static bool perf_can_take(const struct watch *watch)
{
    if (watch->state != STATE_AVAILABLE && watch->state != STATE_NO_PERMISSION)
        return false;
    for (size_t i = 0; i < watch->value_input_count; i++) {
        if (!watch->inputs.items[i].perf)
            return false;
    }
    return watch->value_input_count > 0;
}

static void add_once(struct strlist *specs, const char *spec)
{
    if (!strlist_has(specs, spec))
        strlist_add(specs, spec);
}

static bool is_slots(const struct event *event)
{
    return text_equal_any_case(event->canonical, "slots") ||
           text_equal_any_case(event->canonical, "topdown.slots");
}

/* Moves the members into `specs`: in braces, followed by `modifiers`, if there are several. */
static void close_group(struct strlist *specs, struct strlist *members, const char *modifiers)
{
    char *joined = strlist_join(members, ",");
    char *group = mem_printf("{%s}%s", joined, modifiers);
    if (members->count)
        add_once(specs, members->count > 1 ? group : joined);
    free(group);
    free(joined);
    strlist_free(members);
}

/* The core's events go in one group, weak so that perf splits one that does not fit, and led by
 * `slots`, as the kernel demands for Intel's top-down events. */
static void add_metric(struct strlist *specs, const struct watch *watch)
{
    struct strlist members = {0};
    const struct event *inputs = watch->inputs.items, *end = inputs + watch->value_input_count;
    for (const struct event *input = inputs; input < end; input++) {
        if (input->class != PMU_CORE || watch->ungrouped)
            add_once(specs, input->perf);
        else if (is_slots(input))
            strlist_add(&members, input->perf);
    }
    for (const struct event *input = inputs; input < end; input++) {
        if (input->class == PMU_CORE && !watch->ungrouped && !is_slots(input))
            strlist_add(&members, input->perf);
    }
    close_group(specs, &members, ":W");
}

/* perf's --filter is for all events of the -e before it. */
static void add_filtered(struct strbuf *out, const struct watch *watch)
{
    strbuf_add(out, " -e ");
    text_add_shell_word(out, watch->inputs.items[0].perf);
    strbuf_add(out, " --filter ");
    text_add_shell_word(out, watch_filter(watch));
}

bool perf_command_write(struct strbuf *out, const struct selection *selection, uint32_t interval_ms,
                        struct strlist *left_out)
{
    struct strlist specs = {0}, members = {0};
    AUTO_FREE(strbuf) filtered = {0};
    const struct watch *previous = NULL;
    vec_each(item, &selection->watches) {
        const struct watch *watch = *item;
        if (!perf_can_take(watch)) {
            add_once(left_out, watch->name);
            continue;
        }
        if (watch_filter(watch)) {
            add_filtered(&filtered, watch);
            continue;
        }
        if (!previous || !watch_in_same_braces(previous, watch))
            close_group(&specs, &members, "");
        if (watch->kind == KIND_METRIC)
            add_metric(&specs, watch);
        else
            strlist_add(&members, watch->inputs.items[0].perf);
        previous = watch;
    }
    close_group(&specs, &members, "");

    const bool any = specs.count > 0 || filtered.length > 0;
    if (any)
        strbuf_add(out, "perf stat -a");
    if (any && interval_ms)
        strbuf_addf(out, " -I %u", interval_ms);
    if (specs.count) {
        char *list = strlist_join(&specs, ",");
        strbuf_add(out, " -e ");
        text_add_shell_word(out, list);
        free(list);
    }
    strbuf_add(out, strbuf_text(&filtered));
    strlist_free(&specs);
    return any;
}
