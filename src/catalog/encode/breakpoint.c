#include "catalog/encode/breakpoint.h"

#include <linux/hw_breakpoint.h>

#include "base/number.h"
#include "base/text.h"

#define PREFIX "mem:"

bool breakpoint_is_spec(const char *spec)
{
    return text_starts_with(spec, PREFIX);
}

/* Steps over the letters, if there are any. Without them, reads and writes both count. */
static uint32_t take_access(const char **text)
{
    const size_t length = strspn(*text, "rwx");
    const uint32_t access = (memchr(*text, 'r', length) ? HW_BREAKPOINT_R : 0) |
                            (memchr(*text, 'w', length) ? HW_BREAKPOINT_W : 0) |
                            (memchr(*text, 'x', length) ? HW_BREAKPOINT_X : 0);
    *text += length;
    return access ? access : HW_BREAKPOINT_RW;
}

/* x86 wants the size of a pointer for an instruction, whatever its length. */
static uint64_t usual_length(const struct machine *machine, uint32_t access)
{
    return access == HW_BREAKPOINT_X && machine->arch == ARCH_X86 ? sizeof(long)
                                                                  : HW_BREAKPOINT_LEN_4;
}

static bool parse(struct event_request *request, char *text, struct encoding *encoding)
{
    char *length = strsep(&text, ":");
    const char *address = strsep(&length, "/");
    const char *rest = text ? text : "";
    encoding->bp_type = take_access(&rest);
    encoding->config2 = usual_length(request->catalog->machine, encoding->bp_type);
    if (!number_parse(address, &encoding->config1) ||
        (length && (!number_parse(length, &encoding->config2) || !encoding->config2)))
        return error_usage(request->err, "write a breakpoint as mem:ADDRESS[/LENGTH][:ACCESS], "
                                         "such as mem:0x601040/8:w");
    if (encoding->bp_type & HW_BREAKPOINT_X && encoding->bp_type != HW_BREAKPOINT_X)
        return error_usage(request->err, "a breakpoint is on code (x) or on data (r, w), not both");
    return modifiers_parse(&request->modifiers, rest, request->err);
}

/* The kernel schedules breakpoints as it does software events, and the same rights apply. */
enum resolution breakpoint_resolve(struct event_request *request, const char *spec)
{
    static const struct unit unit = {.name = "breakpoint", .class = PMU_SOFTWARE};
    const struct record record = {
        .entry.definition = {.source = SOURCE_KERNEL,
                             .name = spec,
                             .description = "Accesses to one address, seen by a debug register"},
        .origin = ORIGIN_GENERIC,
        .type = PERF_TYPE_BREAKPOINT,
    };
    struct encoding parsed = {0};
    char *text = mem_strdup(spec + strlen(PREFIX));
    const bool is_valid = parse(request, text, &parsed);
    free(text);
    if (!is_valid)
        return RESOLVE_FAILED;

    const enum resolution result = request_add(request, &unit, &record, NULL);
    if (result != RESOLVE_DONE)
        return result;
    struct event *event = &request->events->items[request->events->count - 1];
    struct encoding *encoding = &event->parts.items[0].encoding;
    encoding->bp_type = parsed.bp_type;
    encoding->config1 = parsed.config1;
    encoding->config2 = parsed.config2;
    free(event->perf);
    event->perf = mem_strdup(spec);
    return RESOLVE_DONE;
}
