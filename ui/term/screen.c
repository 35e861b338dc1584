#include "term/screen.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <errno.h>
#include <langinfo.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <term.h>
#include <unistd.h>

#include "base/text.h"
#include "term/rescue.h"

enum {
    ESCAPE_DELAY_MS = 25,
    PASTE_START = KEY_MAX + 1,
    PASTE_END,
    LONGEST_SEQUENCE = 32,
    MOST_COLUMNS = 2000,
    MOST_LINES = 1000
};

static const char paste_on[] = "\033[?2004h", paste_off[] = "\033[?2004l";
static const char mouse_off[] = "\033[?1006;1000l";

static SCREEN *screen;
static struct canvas shown;
static attr_t attributes[INK_COUNT];
static bool pasting;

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

static void send_mode(const char *sequence)
{
    if (is_modern()) {
        fputs(sequence, stdout);
        fflush(stdout);
    }
}

static void prepare_rescue(void)
{
    const char *const undo[] = {exit_attribute_mode, cursor_normal, keypad_local, exit_ca_mode};
    struct strbuf sequence = {0};
    if (is_modern())
        strbuf_addf(&sequence, "%s%s", paste_off, mouse_off);
    for (size_t i = 0; i < COUNT_OF(undo); i++) {
        /* What follows "$<" is a delay, which only curses understands. */
        if (undo[i])
            strbuf_add_bytes(&sequence, undo[i], strcspn(undo[i], "$"));
    }
    rescue_set_sequence(strbuf_text(&sequence));
    strbuf_free(&sequence);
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

/* curses goes on without what it could not allocate, such as some of the keys. */
static void check_memory(void)
{
    if (errno == ENOMEM)
        mem_exhausted();
}

static void set_up_input(bool with_mouse)
{
    cbreak();
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    check_memory();
    nodelay(stdscr, TRUE);
    typeahead(-1);
    if (!getenv("ESCDELAY"))
        set_escdelay(ESCAPE_DELAY_MS);
    if (with_mouse) {
        mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
        mouseinterval(0);
    }
    define_key("\033[200~", PASTE_START);
    define_key("\033[201~", PASTE_END);
    check_memory();
    send_mode(paste_on);
}

bool screen_open(bool with_mouse, struct error *err)
{
    struct termios modes = {0};
    tcgetattr(STDIN_FILENO, &modes);
    rescue_arm(&modes);
    errno = 0;
    const bool is_usable = study_terminal();
    check_memory();
    screen = is_usable ? newterm(NULL, stdout, stdin) : NULL;
    check_memory();
    if (!screen) {
        rescue_disarm();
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
    return true;
}

/* Only once: a job in the background that sets the terminal's modes is stopped. */
static void give_back(void)
{
    if (isendwin())
        return;
    send_mode(paste_off);
    endwin();
}

void screen_close(void)
{
    if (!screen)
        return;
    give_back();
    rescue_disarm();
    delscreen(screen);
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
    for (enum style role = INK_PLAIN; role < INK_COUNT; role++) {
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
    const attr_t attribute = attributes[cell.style & INK_MASK] | (cell.style & BOLD ? A_BOLD : 0) |
                             (cell.style & UNDERLINED ? A_UNDERLINE : 0);
    const wchar_t text[] = {(wchar_t)cell.character, 0};
    cchar_t character;
    setcchar(&character, text, attribute & ~A_COLOR, (short)PAIR_NUMBER(attribute), NULL);
    mvadd_wchnstr(y, x, &character, 1);
}

void screen_show(const struct canvas *canvas)
{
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
    if (changed)
        refresh();
}

static int translate_mouse(struct input *input)
{
    MEVENT event;
    if (getmouse(&event) != OK)
        return K_OTHER;
    input->x = event.x;
    input->y = event.y;
    if (event.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
        return event.bstate & BUTTON4_PRESSED ? K_WHEEL_UP : K_WHEEL_DOWN;
    return event.bstate & BUTTON1_PRESSED ? K_CLICK : K_OTHER;
}

static int translate_code(int code, struct input *input)
{
    static const struct {
        int code, key;
    } keys[] = {
        {KEY_UP, K_UP},         {KEY_DOWN, K_DOWN},
        {KEY_LEFT, K_LEFT},     {KEY_RIGHT, K_RIGHT},
        {KEY_PPAGE, K_PAGE_UP}, {KEY_NPAGE, K_PAGE_DOWN},
        {KEY_HOME, K_HOME},     {KEY_END, K_END},
        {KEY_DC, K_DELETE},     {KEY_BTAB, K_BACK_TAB},
        {KEY_F(1), K_F1},       {KEY_F(10), K_F10},
        {KEY_ENTER, K_ENTER},   {KEY_BACKSPACE, K_BACKSPACE},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i].code == code)
            return keys[i].key;
    }
    if (code == PASTE_START || code == PASTE_END)
        pasting = code == PASTE_START;
    return code == KEY_MOUSE ? translate_mouse(input) : K_OTHER;
}

/* For the sequences that TERM does not list, as when it names another terminal than the real one.
 */
static int translate_sequence(const char *sequence)
{
    static const struct {
        const char *ending;
        int key;
    } keys[] = {{"A", K_UP},   {"B", K_DOWN},  {"C", K_RIGHT}, {"D", K_LEFT},
                {"H", K_HOME}, {"1~", K_HOME}, {"7~", K_HOME}, {"F", K_END},
                {"4~", K_END}, {"8~", K_END},  {"P", K_F1},    {"11~", K_F1}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (text_equal(keys[i].ending, sequence))
            return keys[i].key;
    }
    return K_OTHER;
}

/* Reads the whole of a control sequence, whose letters would otherwise act as keys. */
static int read_after_escape(void)
{
    wint_t code = 0;
    const int kind = get_wch(&code);
    if (kind == ERR) {
        /* Esc alone frees the keyboard from a paste whose end was lost. */
        pasting = false;
        return K_ESCAPE;
    }
    if (kind == KEY_CODE_YES || (code != '[' && code != 'O')) {
        if (kind == KEY_CODE_YES)
            ungetch((int)code);
        else
            unget_wch((wchar_t)code);
        return K_ESCAPE;
    }
    char sequence[LONGEST_SEQUENCE + 1] = {0};
    for (size_t length = 0; length < LONGEST_SEQUENCE && get_wch(&code) == OK;) {
        sequence[length++] = (char)code;
        if (code < ' ' || code >= '@')
            break;
    }
    return translate_sequence(sequence);
}

bool screen_read(struct input *input)
{
    wint_t code = 0;
    const int kind = get_wch(&code);
    if (kind == ERR)
        return false;
    *input = (struct input){.key = (int)code};
    if (kind == KEY_CODE_YES)
        input->key = translate_code((int)code, input);
    else if (code == K_ESCAPE)
        input->key = read_after_escape();
    else if (code == '\r')
        input->key = K_ENTER;
    else if (code == '\b')
        input->key = K_BACKSPACE;
    input->pasted = pasting;
    return true;
}

void screen_suspend(void)
{
    give_back();

    /* SIGTSTP, unlike SIGSTOP, does nothing where there is no shell to continue us. */
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    signal(SIGTSTP, SIG_DFL);
    raise(SIGTSTP);
    pthread_sigmask(SIG_UNBLOCK, &stop, NULL);
    pthread_sigmask(SIG_BLOCK, &stop, NULL);
}

void screen_resume(void)
{
    /* Leaving first makes curses send all of its modes again, which a shell may have undone. */
    if (!isendwin())
        endwin();
    refresh();
    send_mode(paste_on);
    forget_shown();
}
