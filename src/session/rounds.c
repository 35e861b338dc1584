#include "session/rounds.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "session/selection_state.h"

#define NO_PASS SIZE_MAX

/* A watch of the selection, by its index there and in the comparison. */
struct item {
    size_t pass;         /* NO_PASS if it cannot count */
    bool needs_counter;  /* of a PMU that has only so many */
    bool joins_previous; /* in one pair of braces, or the same name for another core type */
    struct value value;  /* in the latest run of its pass */
};

struct rounds {
    struct rounds_settings settings;
    const struct machine *machine;
    struct catalogs *catalogs;
    const struct set *set;
    VEC(struct item) items;
    size_t pass_count;
    bool has_standby;
    size_t *order;
    unsigned short seed[3];
    struct strlist reasons, warnings;
};

static void add_item(struct rounds *rounds, const struct watch *watch, const struct watch *previous)
{
    struct comparison *comparison = rounds->settings.comparison;
    struct compared *measure =
        comparison_add(comparison, watch->name, watch->unit, watch->core_type, watch_filter(watch));
    measure->is_count = watch_is_count(watch);
    struct item *item = vec_add(&rounds->items);
    item->pass = watch->state == STATE_AVAILABLE ? 0 : NO_PASS;
    for (size_t i = 0; item->pass == NO_PASS && i < comparison->command_count; i++)
        measure->by_command[i].state = watch->state;
    vec_each(input, &watch->inputs)
        item->needs_counter |= input->class == PMU_CORE;
    item->joins_previous = previous && (watch_in_same_braces(previous, watch) ||
                                        text_equal(previous->name, watch->name));
}

struct rounds *rounds_create(const struct session *model, const struct set *set,
                             const struct rounds_settings *settings)
{
    const struct selection *selection = session_selection(model);
    const uint64_t now_ns = clock_now_ns();
    struct rounds *rounds = mem_alloc(sizeof(*rounds));
    *rounds = (struct rounds){
        .settings = *settings,
        .machine = session_machine(model),
        .catalogs = selection->catalogs,
        .set = set,
        .pass_count = 1,
        .order = mem_array(settings->comparison->command_count, sizeof(*rounds->order)),
        .seed = {(uint16_t)getpid(), (uint16_t)(now_ns >> 16), (uint16_t)now_ns},
    };
    for (size_t i = 0; i < selection->watches.count; i++)
        add_item(rounds, selection->watches.items[i], i ? selection->watches.items[i - 1] : NULL);
    return rounds;
}

void rounds_destroy(struct rounds *rounds)
{
    if (!rounds)
        return;
    vec_free(&rounds->items);
    strlist_free(&rounds->reasons);
    strlist_free(&rounds->warnings);
    free(rounds->order);
    free(rounds);
}

static bool start_session(const struct rounds *rounds, struct session *session, size_t pass,
                          size_t command, struct error *err)
{
    const struct session_settings settings = {
        .machine = rounds->machine,
        .catalogs = rounds->catalogs,
        .target = &(struct target){.kind = TARGET_COMMAND, .no_standby = !rounds->has_standby},
        .command = rounds->settings.words[command].items,
        .command_stdio = rounds->settings.command_stdio,
    };
    if (!session_open_live(session, &settings, err))
        return false;
    struct selection *selection = session_selection(session);
    if (!selection_add_set(selection, rounds->set, err))
        return false;
    if (selection->watches.count != rounds->items.count)
        return error_set(err, "the machine's events have changed since the first run; start again");
    for (size_t i = rounds->items.count; i--;) {
        if (rounds->items.items[i].pass != pass)
            session_remove(session, i);
    }
    session_set_interval(session, 0);
    return session_start(session, COUNT_IN_CALLER, err);
}

static void read_values(struct rounds *rounds, const struct session *session, size_t pass)
{
    const struct results *results = session_results(session);
    struct watch *const *watch = session_selection(session)->watches.items;
    for (size_t i = 0; i < rounds->items.count; i++) {
        struct item *item = &rounds->items.items[i];
        if (item->pass != pass)
            continue;
        struct evaluator evaluator;
        results_bind(results, &evaluator, *watch++);
        item->value =
            evaluator_read(&evaluator, results_all(results), results_shown_frame(results));
        if (!item->value.reason)
            item->value.reason = evaluator_reason(&evaluator);
        rounds->settings.comparison->measures.items[i].mode = evaluator_mode(&evaluator);
    }
}

static bool took_turns(const struct item *item)
{
    return item->needs_counter &&
           (item->value.state == STATE_ESTIMATED || item->value.state == STATE_NOT_COUNTED);
}

/* A short run ends before the first turn does, so what was left out moves. Where all took turns,
 * half of them do. False if nothing can be gained. */
static bool split_pass(struct rounds *rounds, size_t pass)
{
    struct item *items = rounds->items.items;
    struct unit {
        size_t start, end;
    };
    VEC(struct unit) short_of_counters = {0};
    bool some_fitted = false;
    for (size_t start = 0, end = 0; start < rounds->items.count; start = end) {
        bool is_short = false, is_here = false;
        for (end = start; end < rounds->items.count && (end == start || items[end].joins_previous);
             end++) {
            is_here |= items[end].pass == pass && items[end].needs_counter;
            is_short |= items[end].pass == pass && took_turns(&items[end]);
        }
        if (is_short)
            vec_push(&short_of_counters, (struct unit){start, end});
        some_fitted |= is_here && !is_short;
    }
    const size_t count = short_of_counters.count, staying = some_fitted ? 0 : (count + 1) / 2;
    for (size_t unit = staying; unit < count; unit++) {
        for (size_t i = short_of_counters.items[unit].start; i < short_of_counters.items[unit].end;
             i++)
            items[i].pass = items[i].pass == pass ? rounds->pass_count : items[i].pass;
    }
    vec_free(&short_of_counters);
    rounds->pass_count += staying < count;
    return staying < count;
}

/* Reading the context switches slows a command by how often it switches, so runs do without until
 * one has lost a setuid program. Then all commands pay alike. */
static bool start_standby(struct rounds *rounds, size_t pass)
{
    vec_each(item, &rounds->items) {
        if (item->pass == pass && item->value.state == STATE_PARTIAL && !rounds->has_standby &&
            rounds->machine->permission.cpu_wide)
            return rounds->has_standby = true;
    }
    return false;
}

static void keep_values(struct rounds *rounds, size_t pass, size_t command)
{
    enum {
        MOST_REASONS = 100
    };
    struct comparison *comparison = rounds->settings.comparison;
    for (size_t i = 0; i < rounds->items.count; i++) {
        const struct value *value = &rounds->items.items[i].value;
        if (rounds->items.items[i].pass != pass)
            continue;
        comparison_put(comparison, i, command, value->number, value->state);
        if (!value->reason || rounds->reasons.count == MOST_REASONS ||
            strlist_has(&rounds->reasons, value->reason))
            continue;
        strlist_add(&rounds->reasons, value->reason);
        strlist_addf(&rounds->warnings, "%s: %s", comparison->measures.items[i].name,
                     value->reason);
    }
}

enum pass_result {
    PASS_DONE,
    PASS_AGAIN,
    PASS_FAILED
};

static enum pass_result run_pass(struct rounds *rounds, size_t pass, bool is_warmup,
                                 struct error *err)
{
    const struct rounds_settings *settings = &rounds->settings;
    runs_shuffle(rounds->order, settings->comparison->command_count, rounds->seed);
    enum pass_result result = PASS_DONE;
    for (size_t i = 0; result == PASS_DONE && i < settings->comparison->command_count; i++) {
        const size_t command = rounds->order[i];
        struct session *session = session_create();
        if (start_session(rounds, session, pass, command, err) &&
            settings->run(settings->data, session, command, err)) {
            read_values(rounds, session, pass);
            if (split_pass(rounds, pass) || start_standby(rounds, pass))
                result = PASS_AGAIN;
            else if (!is_warmup)
                keep_values(rounds, pass, command);
        } else {
            result = PASS_FAILED;
        }
        session_close(session);
    }
    return result;
}

bool rounds_run(struct rounds *rounds, bool is_warmup, struct error *err)
{
    for (size_t pass = 0; pass < rounds->pass_count;) {
        const enum pass_result result = run_pass(rounds, pass, is_warmup, err);
        if (result == PASS_FAILED)
            return false;
        pass += result == PASS_DONE;
    }
    rounds->settings.comparison->rounds += !is_warmup;
    return true;
}

struct strlist *rounds_warnings(struct rounds *rounds)
{
    return &rounds->warnings;
}
