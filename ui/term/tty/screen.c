#include "term/tty/screen.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <errno.h>
#include <langinfo.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <term.h>
#include <unistd.h>

#include "base/text.h"
#include "term/tty/keyboard.h"
#include "term/tty/rescue.h"
#include "term/tty/tty.h"

enum {
    MOST_COLUMNS = 2000,
    MOST_LINES = 1000,
    SUSPEND_PATIENCE_MS = 500
};

static const char paste_on[] = "\033[?2004h", paste_off[] = "\033[?2004l";
static const char mouse_on[] = "\033[?1006;1000h", mouse_off[] = "\033[?1006;1000l";

static SCREEN *screen;

/* What curses was last given. It sends only differences by itself, but giving it every cell doubles
 * the cost of a redraw, and leaves no room under the target of a third of htop's. */
static struct canvas shown;

static attr_t attributes[ROLE_COUNT];
static bool wants_mouse;

/* Curses cannot reach the terminal to change its modes once its output is diverted. */
static struct termios shell_modes, own_modes;
static bool has_own_modes;

static bool is_modern(void)
{
    const char *name = getenv("TERM");
    return name && !text_starts_with(name, "vt") && !text_equal(name, "linux") &&
           !text_equal(name, "ansi");
}

bool screen_has_unicode(void)
{
    return text_equal(nl_langinfo(CODESET), "UTF-8") && is_modern();
}

bool screen_check(struct error *err)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return error_set(err, "the monitor needs a terminal, and standard %s is not one",
                         isatty(STDOUT_FILENO) ? "input" : "output");
    const char *name = getenv("TERM");
    if (text_is_empty(name) || text_equal(name, "dumb"))
        return error_set(err, "TERM is %s, so the terminal cannot be drawn on; try TERM=xterm",
                         text_is_empty(name) ? "not set" : "dumb");
    return true;
}

static void set_reports(bool on)
{
    const bool can_report = is_modern();
    tty_send(!can_report ? "" : on ? paste_on : paste_off);
    if (can_report && wants_mouse)
        tty_send(on ? mouse_on : mouse_off);
}

static void prepare_rescue(void)
{
    const char *const undo[] = {exit_attribute_mode, cursor_normal, keypad_local, exit_ca_mode};
    AUTO_FREE(strbuf) sequence = {0};
    if (is_modern())
        strbuf_addf(&sequence, "%s%s", paste_off, mouse_off);
    for (size_t i = 0; i < COUNT_OF(undo); i++) {
        /* What follows "$<" is a delay, which only curses understands. */
        if (undo[i])
            strbuf_add_bytes(&sequence, undo[i], strcspn(undo[i], "$"));
    }
    rescue_set_sequence(strbuf_text(&sequence));
}

/* Ahead of newterm(), which already changes the terminal, and leaks when it fails. False for a
 * terminal that is unknown or cannot move its cursor. */
static bool study_terminal(void)
{
    int status = 0;
    if (setupterm(NULL, STDOUT_FILENO, &status) != OK)
        return false;
    prepare_rescue();
    const bool can_move = cursor_address != NULL;
    del_curterm(cur_term);
    return can_move;
}

/* curses goes on without what it could not allocate, such as some of the keys, and without what its
 * file in memory could not take. */
static void check_memory(void)
{
    if (errno == ENOMEM || errno == ENOSPC)
        mem_exhausted();
}

static void set_up_input(bool with_mouse)
{
    cbreak();
    noecho();
    nonl();
    check_memory();
    tcgetattr(STDIN_FILENO, &own_modes);
    has_own_modes = true;
    tty_divert();
    errno = 0;
    keypad(stdscr, TRUE);
    check_memory();
    keyboard_prepare();
    check_memory();
    wants_mouse = with_mouse;
}

/* If curses finds SIGTSTP at its default, it takes the signal over and ignores it during each
 * refresh. That would discard a Ctrl-Z which came while the picture was being drawn. */
static SCREEN *start_curses(FILE *stream)
{
    signal(SIGTSTP, SIG_IGN);
    SCREEN *started = newterm(NULL, stream, stdin);
    signal(SIGTSTP, SIG_DFL);
    return started;
}

bool screen_open(bool with_mouse, struct error *err)
{
    FILE *stream = tty_open(err);
    if (!stream)
        return false;
    tcgetattr(STDIN_FILENO, &shell_modes);
    rescue_arm(&shell_modes);
    errno = 0;
    const bool is_usable = study_terminal();
    check_memory();
    screen = is_usable ? start_curses(stream) : NULL;
    check_memory();
    if (!screen) {
        rescue_disarm();
        tty_close();
        return error_set(err,
                         "the terminal type '%s' is unknown here, or cannot move its cursor; "
                         "try TERM=xterm-256color",
                         getenv("TERM"));
    }
    set_up_input(with_mouse);
    curs_set(0);
    leaveok(stdscr, TRUE);
    if (has_colors()) {
        start_color();
        use_default_colors();
    }
    /* Until it has come back from an endwin(), curses makes a write for each cursor move. */
    screen_resume();
    check_memory();
    return true;
}

struct spool *screen_leave(void)
{
    if (screen && !isendwin()) {
        set_reports(false);
        endwin();
        tty_flush();
    }
    return tty_spool();
}

/* Only once: a job in the background that sets the terminal's modes is stopped. */
static void restore_modes(void)
{
    if (has_own_modes)
        tcsetattr(STDIN_FILENO, TCSANOW, &shell_modes);
    has_own_modes = false;
}

void screen_close(void)
{
    if (!screen)
        return;
    restore_modes();
    rescue_disarm();
    delscreen(screen);
    tty_close();
    screen = NULL;
    canvas_free(&shown);
    shown = (struct canvas){0};
}

static void forget_shown(void)
{
    canvas_resize(&shown, shown.width, shown.height);
    clearok(stdscr, TRUE);
}

bool screen_has_colour(void)
{
    return has_colors();
}

void screen_set_theme(enum theme_choice theme)
{
    for (enum style role = ROLE_PLAIN; role < ROLE_COUNT; role++) {
        const struct look look = theme_look(theme, role, has_colors() ? COLORS : 0);
        attributes[role] =
            (look.bold ? A_BOLD : 0) | (look.dim ? A_DIM : 0) | (look.reverse ? A_REVERSE : 0);
        if (look.foreground >= 0 && init_pair((short)role, look.foreground, look.background) == OK)
            attributes[role] |= COLOR_PAIR(role);
    }
    forget_shown();
}

void screen_fit(struct canvas *canvas)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(min_int(size.ws_row, MOST_LINES), min_int(size.ws_col, MOST_COLUMNS));
    canvas_resize(canvas, COLS, LINES);
    canvas_resize(&shown, COLS, LINES);
    clearok(stdscr, TRUE);
}

static void put_cell(int x, int y, struct cell cell)
{
    const attr_t attribute = attributes[cell.style & ROLE_MASK] | (cell.style & BOLD ? A_BOLD : 0) |
                             (cell.style & UNDERLINED ? A_UNDERLINE : 0);
    const wchar_t text[] = {(wchar_t)cell.character, 0};
    cchar_t character;
    setcchar(&character, text, attribute & ~A_COLOR, (short)PAIR_NUMBER(attribute), NULL);
    mvadd_wchnstr(y, x, &character, 1);
}

void screen_show(const struct canvas *canvas)
{
    if (!tty_is_ready())
        return;
    bool changed = false;
    for (int y = 0; y < canvas->height; y++) {
        const struct cell *wanted = &canvas->cells[y * canvas->width];
        struct cell *present = &shown.cells[y * canvas->width];
        for (int x = 0; x < canvas->width; x++) {
            if (wanted[x].character == present[x].character && wanted[x].style == present[x].style)
                continue;
            present[x] = wanted[x];
            changed = true;
            if (wanted[x].character)
                put_cell(x, y, wanted[x]);
        }
    }
    errno = 0;
    if (changed)
        refresh();
    check_memory();
    tty_flush();
}

void screen_suspend(void)
{
    spool_wait(screen_leave(), SUSPEND_PATIENCE_MS);
    restore_modes();

    /* SIGTSTP, unlike SIGSTOP, does nothing where there is no shell to continue us. */
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    raise(SIGTSTP);
    pthread_sigmask(SIG_UNBLOCK, &stop, NULL);
    pthread_sigmask(SIG_BLOCK, &stop, NULL);
}

void screen_resume(void)
{
    tcsetattr(STDIN_FILENO, TCSANOW, &own_modes);
    has_own_modes = true;

    /* Leaving first makes curses send all of its modes again, which a shell may have undone. */
    if (!isendwin())
        endwin();
    refresh();
    keypad(stdscr, TRUE);
    set_reports(true);
    forget_shown();
}
