/* 120,000 seeded keys, clicks, pastes and sizes, with frames arriving. Most of its worth is under
 * the sanitizers. PMTOP_SEED picks another run. */
#include <locale.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/text.h"
#include "support/ui_fixture.h"
#include "term/app/chrome.h"
#include "term/app/dispatch.h"
#include "term/app/time/playback.h"

enum {
    INPUTS_PER_TEST = 20000,
    INPUTS_PER_FRAME = 400,
    UNUSED_USER = 59999
};

static unsigned short seed[3];
static int inputs;
static unsigned views_seen;

static int below(int limit)
{
    return (int)(nrand48(seed) % limit);
}

static void draw_and_check(void)
{
    const struct canvas *canvas = &ui.canvas;
    chrome_draw(&ui);
    views_seen |= 1U << ui.view;
    const int y = below(canvas->height);
    for (int x = 0; x < canvas->width; x++) {
        const struct cell *cell = &canvas->cells[y * canvas->width + x];
        if (cell->character)
            assert_true(cell->character >= ' ' && cell->character != K_BACKSPACE);
        else
            assert_true(x > 0 && text_char_width(cell[-1].character) == 2);
    }
}

/* Mostly small, which is quick to draw and has the most corners. */
static void resize(void)
{
    const bool large = below(12) == 0;
    canvas_resize(&ui.canvas, large ? 1 + below(300) : 28 + below(56),
                  large ? 1 + below(100) : 6 + below(16));
}

static void send(struct key_input input)
{
    /* Recordings and exports stay in the working folder. */
    if (input.key == '/' && ui.prompt.accept &&
        (text_starts_with(ui.prompt.label, "Record") ||
         text_starts_with(ui.prompt.label, "Export")))
        return;
    dispatch_input(&ui, &input);
    inputs++;
    if (!ui.canvas.width)
        resize();
}

static void send_word(void)
{
    static const char *const words[] = {
        "cs",      "faults", "ipc",    "l2 miss",   "TopdownL1", "cycles:u",      "x=cs / faults",
        "ra",      "y=y",    "power/", "漢字 \t\n", "\033[2J",   "{cs,branches}", "energy",
        "cs > 30", "hot"};
    const bool pasted = !ui.prompt.accept || below(2);
    for (const char *at = words[below((int)COUNT_OF(words))]; *at;)
        send((struct key_input){.key = (int)text_next_char(&at), .pasted = pasted});
}

static int any_key(void)
{
    static const int common[] = {K_ENTER, K_ENTER, K_ESCAPE, K_DOWN,       K_DOWN,      ' ',
                                 K_LEFT,  K_RIGHT, 'y',      CONTROL('w'), K_BACKSPACE, 0x6F22};
    if (below(5) < 2 || (ui.prompt.accept && below(2)))
        return common[below((int)COUNT_OF(common))];
    const struct binding *binding = &bindings[below((int)binding_count)];
    const int key = binding->keys[below(BINDING_KEYS)];
    /* These wait for the disk. */
    const bool is_slow = binding->action == DO_SAVE_SETTINGS || binding->action == DO_START_WITH ||
                         binding->action == DO_RECORD || binding->action == DO_SAVE_SET;
    return is_slow && below(4) ? 1 + below(127) : key ? key : binding->keys[0];
}

static void act(void)
{
    const int dice = below(100);
    if (dice < 2)
        resize();
    else if (dice < (ui.prompt.accept ? 50 : 12))
        send_word();
    else if (dice >= 97) /* the timeline's strip lies just above the key bar */
        send((struct key_input){K_CLICK, below(ui.canvas.width + 1),
                                ui.canvas.height - 1 - below(4), false});
    else if (dice >= 90)
        send((struct key_input){K_CLICK, below(ui.canvas.width + 1), below(ui.canvas.height + 1),
                                false});
    else
        send((struct key_input){.key = any_key()});
}

static void let_time_pass(void)
{
    if (ui.replay) {
        playback_play_on(&ui);
        return;
    }
    fake_set_online(1 + below(3), below(3));
    ui_tick();
}

static void run(unsigned short number)
{
    const char *chosen = getenv("PMTOP_SEED");
    seed[0] = seed[1] = number;
    seed[2] = chosen ? (unsigned short)strtoul(chosen, NULL, 10) : 0;
    inputs = 0;
    views_seen = 0;
    for (int next_frame = 0; inputs < INPUTS_PER_TEST;) {
        if (inputs >= next_frame) {
            let_time_pass();
            next_frame += INPUTS_PER_FRAME;
        } else {
            act();
        }
        draw_and_check();
    }
    assert_int_equal(views_seen, (1U << VIEW_COUNT) - 1);
}

/* One of the tasks exists, so that it can be followed. */
static void open_with_tasks(const char *machine, enum target_kind target)
{
    char *script = mem_printf("%s, 'varied': true, 'tasks': [{'comm': 'self', 'share': 0.4, 'pid': "
                              "%d}, {'comm': '\\u001b[2J', 'share': 0.2, 'pid': 4194399}]",
                              machine, (int)getpid());
    ui_open(script, target, "faults,ipc,cs");
    free(script);
}

static void on_two_sockets(void **state)
{
    open_with_tasks("'machine': 'skylake', 'cpus': 24, 'sockets': 2", TARGET_CPUS);
    run(1);
}

static void on_a_hybrid(void **state)
{
    open_with_tasks(HYBRID, TARGET_CPUS);
    run(2);
}

static void on_a_mainframe(void **state)
{
    open_with_tasks("'machine': 'z15'", TARGET_CPUS);
    run(3);
}

/* A changed user id takes the process's files in /proc away from it, unless it asks again. */
static void become(uid_t user)
{
    if (getuid() == 0 && seteuid(user) == 0)
        prctl(PR_SET_DUMPABLE, 1);
}

/* Root's threads are most of a machine's, and the fake kernel is slow to sample so many. */
static void as_an_ordinary_user(void **state)
{
    become(UNUSED_USER);
    open_with_tasks(ZEN ", 'allow': 'user'", TARGET_USER);
    run(4);
}

static int close_as_before(void **state)
{
    become(0);
    return ui_close(state);
}

static void in_a_replay(void **state)
{
    open_with_tasks(ZEN, TARGET_CPUS);
    ui_replay(12);
    run(5);
}

static void in_a_flight_recording_with_a_profile(void **state)
{
    open_with_tasks(ZEN, TARGET_CPUS);
    ui_replay_file("tests/fixtures/version2/recording.jsonl");
    run(6);
}

int main(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    const struct CMUnitTest tests[] = {
        ui_test(on_two_sockets), ui_test(on_a_hybrid),
        ui_test(on_a_mainframe), cmocka_unit_test_teardown(as_an_ordinary_user, close_as_before),
        ui_test(in_a_replay),    ui_test(in_a_flight_recording_with_a_profile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
