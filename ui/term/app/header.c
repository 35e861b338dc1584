#include "term/app/header.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/files/file.h"
#include "base/text.h"
#include "base/time_of_day.h"
#include "session/facts/facts.h"
#include "term/widgets/window.h"

enum {
    PART_SIZE = 160,
    GAP = 3,
    SHORTEST_PART = 12
};

enum part {
    PART_MACHINE,
    PART_TARGET,
    PART_VITALS,
    PART_PACE,
    PART_SET,
    PART_COUNT
};

/* A brand string without its legal marks and its clock: "Intel Core i7-6700K". */
static const char *shorten_brand(char out[static PART_SIZE], const char *brand)
{
    static const char *const noise[] = {"(R)", "(TM)", " CPU", " Processor"};
    text_copy(out, PART_SIZE, brand);
    out[strcspn(out, "@")] = '\0';
    for (size_t i = 0; i < COUNT_OF(noise); i++) {
        const size_t length = strlen(noise[i]);
        for (char *at; (at = strstr(out, noise[i]));)
            memmove(at, at + length, strlen(at + length) + 1);
    }
    return text_trim(out);
}

static void name_machine(const struct app *app, char out[static PART_SIZE])
{
    const struct catalog *catalog = catalogs_at_hand(selection_catalogs(app->selection));
    const struct model *model = catalog_model(catalog);
    const char *model_name = model->name ? model->name : model->id;
    const size_t cpus = cpuset_count(&app->machine->topology.online);
    char brand[PART_SIZE];
    if (model->foreign)
        snprintf(out, PART_SIZE, "catalog of %s", model->title ? model->title : model_name);
    else if (app->replay && replay_status(app->replay).is_perf_log)
        snprintf(out, PART_SIZE, "log of perf stat");
    else if (cpus)
        snprintf(out, PART_SIZE, "%.100s, %zu CPU%s", shorten_brand(brand, facts_cpu_name(catalog)),
                 cpus, cpus == 1 ? "" : "s");
    else
        text_copy(out, PART_SIZE, shorten_brand(brand, facts_cpu_name(catalog)));
}

static void name_cpus(const struct cpuset *cpus, char out[static PART_SIZE])
{
    const size_t count = cpuset_count(cpus);
    if (!count) {
        snprintf(out, PART_SIZE, "all CPUs");
        return;
    }
    const int first = cpuset_next(cpus, -1);
    int last = first;
    while (cpuset_has(cpus, last + 1))
        last++;
    if (count == 1)
        snprintf(out, PART_SIZE, "CPU %d", first);
    else if (count == (size_t)(last - first) + 1)
        snprintf(out, PART_SIZE, "CPUs %d-%d", first, last);
    else
        snprintf(out, PART_SIZE, "%zu chosen CPUs", count);
}

static void name_target(const struct app *app, char out[static PART_SIZE])
{
    const struct target *target = session_target(app->session);
    const char *program = app->replay ? replay_status(app->replay).program : "";
    if (app->replay)
        snprintf(out, PART_SIZE, "replay of %s%s%s%s",
                 file_base_name(replay_status(app->replay).path), *program ? " (" : "", program,
                 *program ? ")" : "");
    else if (!session_is_counting(app->session))
        snprintf(out, PART_SIZE, "%s",
                 app->machine->kernel ? "counting not allowed" : "described machine, not counting");
    else if (app->followed)
        snprintf(out, PART_SIZE, "only %s", app->followed);
    else if (target->kind == TARGET_CPUS)
        name_cpus(&target->cpus, out);
    else if (target->kind == TARGET_CGROUP)
        snprintf(out, PART_SIZE, "cgroup %s", target->cgroup);
    else if (target->kind == TARGET_CGROUPS)
        snprintf(out, PART_SIZE, "%zu cgroup%s", target->cgroups->count,
                 target->cgroups->count > 1 ? "s" : "");
    else if (target->kind == TARGET_COMMAND)
        snprintf(out, PART_SIZE, "command %s", file_base_name(app->child->name));
    else if (target->kind == TARGET_USER)
        snprintf(out, PART_SIZE, "your processes");
    else if (target->pids.count == 1)
        snprintf(out, PART_SIZE, "%s %d", target->kind == TARGET_THREADS ? "thread" : "process",
                 (int)target->pids.items[0]);
    else
        snprintf(out, PART_SIZE, "%zu %s", target->pids.count,
                 target->kind == TARGET_THREADS ? "threads" : "processes");
}

/* "busy 71%  3.4 GHz  212 W", as far as they are known in the frame on show. */
static void name_vitals(const struct app *app, char out[static PART_SIZE])
{
    static const struct {
        const char *metric, *before, *after;
        int decimals;
    } vitals[] = {
        {CPU_BUSY_METRIC, "busy ", "%", 0},
        {BUSY_FREQUENCY_METRIC, "", " GHz", 1},
        {POWER_METRIC, "", " W", 0},
    };
    for (size_t i = 0; i < COUNT_OF(vitals); i++) {
        const struct watch *watch = selection_find(app->selection, vitals[i].metric);
        if (!watch)
            continue;
        struct evaluator evaluator;
        results_bind(app->results, &evaluator, watch);
        const struct value value = evaluator_read(&evaluator, results_all(app->results),
                                                  results_shown_frame(app->results));
        const size_t used = strlen(out);
        if (value.state == STATE_EXACT || value.state == STATE_ESTIMATED)
            snprintf(out + used, PART_SIZE - used, "%s%s%s%.*f%s", used ? "  " : "",
                     vitals[i].before, value.state == STATE_EXACT ? "" : "~", vitals[i].decimals,
                     value.number, vitals[i].after);
    }
}

static int total_width(const int widths[static PART_COUNT])
{
    int total = 0;
    for (size_t i = 0; i < PART_COUNT; i++)
        total += widths[i] ? widths[i] + GAP : 0;
    return total;
}

/* The machine's name is cut first, and what is counted never goes. */
static void fit_parts(int widths[static PART_COUNT], int room)
{
    static const enum part expendable[] = {PART_SET, PART_VITALS};
    const int machine = widths[PART_MACHINE];
    widths[PART_MACHINE] = 0;
    for (size_t i = 0; i < COUNT_OF(expendable) && total_width(widths) > room; i++)
        widths[expendable[i]] = 0;
    const int cut = min_int(machine, room - total_width(widths) - GAP);
    widths[PART_MACHINE] = cut >= min_int(SHORTEST_PART, machine) ? cut : 0;
}

/* A file may hold one total, and a log may not tell how long an interval was. */
static bool has_pace(const struct app *app)
{
    const struct history *history = results_shown_history(app->results);
    if (!app_has_numbers(app) || !session_interval_ms(app->session))
        return false;
    return !app->replay || (replay_status(app->replay).has_intervals && history->frame_count &&
                            history_moment(history, history->frame_count - 1)->duration_ns);
}

/* The time of day of the frame on show. A replay has its date too, where there is room. */
static void draw_clock(struct app *app, struct rect *line)
{
    enum {
        ROOM_FOR_TIME = 60,
        ROOM_FOR_DATE = 100
    };
    const struct history *history = results_shown_history(app->results);
    const uint64_t frame = results_shown_frame(app->results);
    if (frame >= history->frame_count || frame < history_oldest(history) ||
        line->width < ROOM_FOR_TIME)
        return;
    char time[TIME_OF_DAY_SIZE];
    time_of_day_text(time, history_moment(history, frame)->wall_ns,
                     app->replay && line->width >= ROOM_FOR_DATE ? TIME_FULL : TIME_CLOCK);
    rect_take_right(line, time[0] != '\0');
    canvas_write_right(&app->canvas, line, time, ROLE_PLAIN);
    rect_take_right(line, time[0] ? GAP - 1 : 0);
}

void header_draw(struct app *app, struct rect line)
{
    char parts[PART_COUNT][PART_SIZE] = {{0}}, pace[FIGURE_SIZE];
    name_machine(app, parts[PART_MACHINE]);
    name_target(app, parts[PART_TARGET]);
    name_vitals(app, parts[PART_VITALS]);
    if (has_pace(app))
        snprintf(parts[PART_PACE], PART_SIZE, "every %s",
                 figure_duration(pace, session_interval_ms(app->session) * NS_PER_MS));
    if (app->set.name)
        snprintf(parts[PART_SET], PART_SIZE, "set: %.24s%s", app->set.name,
                 app->set_changed ? "*" : "");

    canvas_write(&app->canvas, &line, " pmtop ", ROLE_BADGE | BOLD);
    rect_take_left(&line, 1);
    draw_clock(app, &line);
    int widths[PART_COUNT];
    for (size_t i = 0; i < PART_COUNT; i++)
        widths[i] = columns_of(parts[i]);
    fit_parts(widths, line.width + GAP);
    if (widths[PART_MACHINE] && widths[PART_MACHINE] < columns_of(parts[PART_MACHINE])) {
        parts[PART_MACHINE][strcspn(parts[PART_MACHINE], ",")] = '\0';
        widths[PART_MACHINE] = min_int(widths[PART_MACHINE], columns_of(parts[PART_MACHINE]));
    }

    const enum style styles[PART_COUNT] = {BOLD,
                                           app_has_numbers(app) ? ROLE_PLAIN : ROLE_WARN | BOLD,
                                           ROLE_ACCENT, ROLE_MUTED, ROLE_MUTED};
    for (size_t i = 0; i < PART_COUNT; i++) {
        canvas_text(&app->canvas, rect_take_left(&line, widths[i]), parts[i], styles[i]);
        rect_take_left(&line, widths[i] ? GAP : 0);
    }
}

static void draw_position(struct app *app, struct rect *line)
{
    char time[FIGURE_SIZE], text[PART_SIZE] = "";
    if (app->replay) {
        const struct replay_status status = replay_status(app->replay);
        snprintf(text, sizeof(text), " %s%s%s%llu/%llu ", app->playing ? "playing " : "",
                 status.time_ns ? figure_duration(time, status.time_ns) : "",
                 status.time_ns ? " " : "", (unsigned long long)status.frame + 1,
                 (unsigned long long)status.frame_count);
    } else if (results_show_the_past(app->results)) {
        const struct history *paused = results_shown_history(app->results);
        const uint64_t back_ns = history_moment(paused, paused->frame_count - 1)->time_ns -
                                 history_moment(paused, results_shown_frame(app->results))->time_ns;
        snprintf(text, sizeof(text), " paused -%s ", figure_duration(time, back_ns));
    } else if (results_are_frozen(app->results)) {
        snprintf(text, sizeof(text), " paused ");
    }
    canvas_write_right(&app->canvas, line, text, ROLE_ALERT);
}

void header_draw_modes(struct app *app, struct rect *line)
{
    struct canvas *canvas = &app->canvas;
    const struct recording *recording = session_recording(app->session);
    draw_position(app, line);
    if (recording)
        canvas_write_right(canvas, line,
                           TEXT_OF(" %s rec%s ", canvas->glyphs->recording,
                                   recording_status(recording).is_flight_recorder ? " when" : ""),
                           ROLE_BAD | BOLD);
    if (app->order != ORDER_NUMBER && app->tab == VIEW_LIVE)
        canvas_write_right(canvas, line, app->order == ORDER_HIGHEST ? " highest " : " lowest ",
                           ROLE_ACCENT);
    if (app->time.shift && app_has_numbers(app))
        canvas_write_right(
            canvas, line,
            TEXT_OF(" time %s%llu ", canvas->glyphs->times, 1ULL << window_shift(app)),
            ROLE_ACCENT);
    if (app->figures == AS_TOTAL)
        canvas_write_right(canvas, line, " totals ", ROLE_BADGE);
}
