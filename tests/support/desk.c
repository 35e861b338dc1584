#include "support/desk.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "term/app/chrome.h"
#include "term/app/dispatch.h"
#include "term/app/timeline.h"
#include "term/views/views.h"

struct app desk;

static const struct catalog_options catalog_options;
static struct settings settings;
static struct catalogs *catalogs;
static struct monitor *monitor;
static char *folder;
static int first_folder;

static void move_in(void)
{
    static const char *const homes[] = {"HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_DATA_DIRS",
                                        "XDG_CACHE_HOME"};
    folder = mem_printf("%s/pmtop-desk-XXXXXX", P_tmpdir);
    assert_non_null(mkdtemp(folder));
    for (size_t i = 0; i < COUNT_OF(homes); i++)
        setenv(homes[i], folder, true);
    first_folder = open(".", O_RDONLY | O_CLOEXEC);
    assert_int_equal(chdir(folder), 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *aggr)
{
    return remove(path);
}

static void move_out(void)
{
    assert_int_equal(fchdir(first_folder), 0);
    close(first_folder);
    assert_int_equal(nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    free(folder);
}

static void show(struct monitor *shown)
{
    app_init(&desk, shown, all_views);
    desk.settings = &settings;
    desk.canvas.glyphs = &unicode_glyphs;
    canvas_resize(&desk.canvas, 80, 24);
    chrome_draw(&desk);
}

void desk_open(const char *script, enum target_kind target, const char *events)
{
    struct error err;
    move_in();
    bench_open(script);
    assert_true(settings_load(&settings, &err));
    catalogs = catalogs_open(bench.machine, &catalog_options, &err);
    assert_non_null(catalogs);
    monitor = monitor_create(bench.machine, catalogs);
    monitor_set_interval(monitor, INTERVAL_MIN_MS);
    assert_true(
        monitor_set_target(monitor, &(struct target){.kind = target}, HISTORY_MOST_FRAMES, &err));
    assert_true(selection_add_events(&monitor->selection, events, &err));
    assert_true(monitor_start(monitor, COUNT_IN_BACKGROUND, &err));
    show(monitor);
}

void desk_replay(int frames)
{
    struct error err;
    desk_type("4r\025run\n");
    for (int frame = 0; frame < frames; frame++)
        desk_tick();
    desk_type("r1");
    app_free(&desk);
    struct replay *replay =
        replay_open("run", &(struct replay_options){NULL, &catalog_options, true}, &err);
    assert_non_null(replay);
    assert_true(replay_load(replay, NULL, NULL, &err));
    show(replay_monitor(replay));
    desk.replay = replay;
}

int desk_close(void **state)
{
    struct error err;
    assert_true(recording_stop(desk.recording, &err));
    app_free(&desk);
    if (desk.replay)
        replay_close(desk.replay);
    monitor_destroy(monitor);
    catalogs_close(catalogs);
    settings_free(&settings);
    move_out();
    return bench_close(state);
}

void desk_type(const char *keys)
{
    for (; *keys; keys++) {
        dispatch_input(&desk, &(struct input){.key = *keys});
        chrome_draw(&desk);
    }
}

void desk_tick(void)
{
    if (monitor->interval_ms != INTERVAL_MIN_MS)
        monitor_set_interval(monitor, INTERVAL_MIN_MS);
    fake_advance(INTERVAL_MIN_MS * NS_PER_MS);
    timeline_feed(&desk, count_wait(monitor->counting, -1));
}
