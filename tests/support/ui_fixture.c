#include "support/ui_fixture.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "term/app/chrome.h"
#include "term/app/dispatch.h"
#include "term/app/time/playback.h"
#include "term/views/views.h"

struct app ui;

static const struct catalog_options catalog_options;
static struct settings settings;
static struct catalogs *catalogs;
static struct session *live, *replayed;
static char *folder;
static int first_folder;

static void move_in(void)
{
    static const char *const homes[] = {"HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_DATA_DIRS",
                                        "XDG_CACHE_HOME"};
    folder = mem_printf("%s/pmtop-ui-XXXXXX", P_tmpdir);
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

static void show(struct session *shown)
{
    app_init(&ui, shown, all_views);
    ui.settings = &settings;
    ui.canvas.glyphs = &unicode_glyphs;
    canvas_resize(&ui.canvas, 80, 24);
    chrome_draw(&ui);
}

void ui_open(const char *script, enum target_kind target, const char *events)
{
    struct error err;
    move_in();
    bench_open(script);
    assert_true(settings_load(&settings, &err));
    catalogs = catalogs_open(bench.machine, &catalog_options, &err);
    assert_non_null(catalogs);
    live = session_create();
    const struct session_settings counted = {.machine = bench.machine,
                                             .catalogs = catalogs,
                                             .target = &(struct target){.kind = target},
                                             .interactive = true};
    assert_true(session_open_live(live, &counted, &err));
    session_set_interval(live, INTERVAL_MIN_MS);
    assert_true(selection_add_events(session_selection(live), events, &err));
    assert_true(session_start(live, COUNT_IN_BACKGROUND, &err));
    show(live);
}

static void show_replay(const char *path)
{
    struct error err;
    app_free(&ui);
    replayed = session_create();
    assert_true(session_open_replay(
        replayed, path, &(struct replay_options){NULL, &catalog_options, .seekable = true}, &err));
    assert_true(replay_load(session_replay(replayed), NULL, NULL, &err));
    show(replayed);
}

void ui_replay(int frames)
{
    ui_type("4r\025run\n");
    for (int frame = 0; frame < frames; frame++)
        ui_tick();
    ui_type("r1");
    show_replay("run");
}

void ui_replay_file(const char *path)
{
    static char whole[PATH_MAX]; /* the replay may keep it */
    snprintf(whole, sizeof(whole), "/proc/self/fd/%d/%s", first_folder, path);
    show_replay(whole);
}

int ui_close(void **state)
{
    struct error err;
    assert_true(session_stop_recording(live, &err));
    app_free(&ui);
    session_close(replayed);
    replayed = NULL;
    session_close(live);
    catalogs_close(catalogs);
    settings_free(&settings);
    move_out();
    return bench_close(state);
}

void ui_type(const char *keys)
{
    for (; *keys; keys++) {
        dispatch_input(&ui, &(struct key_input){.key = *keys});
        chrome_draw(&ui);
    }
}

static bool take_one(void *app)
{
    playback_notice_frame(app);
    return false;
}

void ui_await_frame(void)
{
    struct error err;
    while (session_run(live, -1, take_one, &ui, &err) == SOURCE_WAITING)
        poll(&(struct pollfd){.fd = session_wake_fd(live), .events = POLLIN}, 1, -1);
}

void ui_tick(void)
{
    if (session_interval_ms(live) != INTERVAL_MIN_MS)
        session_set_interval(live, INTERVAL_MIN_MS);
    fake_advance(INTERVAL_MIN_MS * NS_PER_MS);
    ui_await_frame();
}
