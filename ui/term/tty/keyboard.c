#include "term/tty/keyboard.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <stdlib.h>

#include "base/text.h"

enum {
    ESCAPE_DELAY_MS = 25,
    PASTE_START = KEY_MAX + 1,
    PASTE_END,
    LONGEST_SEQUENCE = 32
};

static bool pasting;

void keyboard_prepare(void)
{
    nodelay(stdscr, TRUE);
    typeahead(-1);
    if (!getenv("ESCDELAY"))
        set_escdelay(ESCAPE_DELAY_MS);
    /* Curses loses a press that arrives with its release, and then waits for more input even in
     * nodelay mode. So the mouse's reports are read here. */
    keyok(KEY_MOUSE, FALSE);
    /* Under TERM=xterm, PuTTY and tmux send Home and End in forms that its terminfo lacks. */
    define_key("\033[1~", KEY_HOME);
    define_key("\033[H", KEY_HOME);
    define_key("\033[4~", KEY_END);
    define_key("\033[F", KEY_END);
    define_key("\033[200~", PASTE_START);
    define_key("\033[201~", PASTE_END);
}

static int translate_code(int code)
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
    return K_OTHER;
}

/* xterm's numbers: the button with its modifiers, then the column and the line from 1. */
static int translate_press(const long numbers[static 3], struct key_input *input)
{
    enum {
        MODIFIERS = 4 | 8 | 16,
        LEFT = 0,
        WHEEL_UP = 64,
        WHEEL_DOWN = 65
    };
    const long button = numbers[0] & ~(long)MODIFIERS;
    input->x = (int)numbers[1] - 1;
    input->y = (int)numbers[2] - 1;
    if (button == WHEEL_UP || button == WHEEL_DOWN)
        return button == WHEEL_UP ? K_WHEEL_UP : K_WHEEL_DOWN;
    return button == LEFT ? K_CLICK : K_OTHER;
}

/* "<0;12;3M"; a release ends in 'm'. */
static int translate_mouse_report(char *sequence, struct key_input *input)
{
    long numbers[3] = {0};
    for (size_t i = 0; i < COUNT_OF(numbers) && *sequence; i++)
        numbers[i] = strtol(sequence + 1, &sequence, 10) & INT16_MAX;
    return *sequence == 'M' ? translate_press(numbers, input) : K_OTHER;
}

/* A terminal without that form sends each number as a byte, from the blank up. */
static int read_old_mouse_report(struct key_input *input)
{
    long numbers[3] = {0};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        numbers[i] = getch() - ' ';
    return translate_press(numbers, input);
}

/* Reads the whole of a control sequence, whose letters would otherwise act as keys. */
static int read_after_escape(struct key_input *input)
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
    if (text_equal(sequence, "M"))
        return read_old_mouse_report(input);
    return sequence[0] == '<' ? translate_mouse_report(sequence, input) : K_OTHER;
}

bool keyboard_read(struct key_input *input)
{
    wint_t code = 0;
    const int kind = get_wch(&code);
    if (kind == ERR)
        return false;
    *input = (struct key_input){.key = (int)code};
    if (kind == KEY_CODE_YES)
        input->key = translate_code((int)code);
    else if (code == K_ESCAPE)
        input->key = read_after_escape(input);
    else if (code == '\r')
        input->key = K_ENTER;
    else if (code == '\b')
        input->key = K_BACKSPACE;
    input->pasted = pasting;
    return true;
}
