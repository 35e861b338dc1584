#include "term/widgets/editor.h"

#include "base/text.h"

void editor_set(struct editor *editor, const char *text)
{
    text_copy(editor->text, sizeof(editor->text), text);
    editor->caret = strlen(editor->text);
}

void editor_suggest(struct editor *editor, const char *text)
{
    editor_set(editor, text);
    editor->suggested = true;
}

static size_t before(const struct editor *editor, size_t at)
{
    while (at && ((uint8_t)editor->text[--at] & 0xC0) == 0x80)
        continue;
    return at;
}

static size_t after(const struct editor *editor, size_t at)
{
    const char *next = editor->text + at;
    if (*next)
        text_next_char(&next);
    return (size_t)(next - editor->text);
}

static size_t word_start(const struct editor *editor)
{
    size_t at = editor->caret;
    while (at && editor->text[at - 1] == ' ')
        at--;
    while (at && editor->text[at - 1] != ' ')
        at--;
    return at;
}

static void erase(struct editor *editor, size_t from, size_t to)
{
    memmove(editor->text + from, editor->text + to, strlen(editor->text + to) + 1);
    editor->caret = from;
}

static void insert(struct editor *editor, int character)
{
    AUTO_FREE(strbuf) bytes = {0};
    text_add_char(&bytes, (uint32_t)character);
    char *at = editor->text + editor->caret;
    if (strlen(editor->text) + bytes.length < sizeof(editor->text)) {
        memmove(at + bytes.length, at, strlen(at) + 1);
        memcpy(at, bytes.text, bytes.length);
        editor->caret += bytes.length;
    }
}

static bool move(struct editor *editor, int key)
{
    if (key == K_LEFT)
        editor->caret = before(editor, editor->caret);
    else if (key == K_RIGHT)
        editor->caret = after(editor, editor->caret);
    else if (key == K_HOME || key == CONTROL('a'))
        editor->caret = 0;
    else if (key == K_END || key == CONTROL('e'))
        editor->caret = strlen(editor->text);
    else
        return false;
    return true;
}

bool editor_take(struct editor *editor, const struct key_input *input)
{
    const int key = input->key;
    const bool is_text = key >= ' ' && key != K_BACKSPACE && key < K_UP;
    if (is_text && editor->suggested)
        editor_set(editor, "");
    editor->suggested = false;

    if (is_text)
        insert(editor, key);
    else if (input->pasted && (key == K_ENTER || key == K_TAB))
        insert(editor, ' ');
    else if (input->pasted)
        return true;
    else if (key == K_BACKSPACE)
        erase(editor, before(editor, editor->caret), editor->caret);
    else if (key == K_DELETE)
        erase(editor, editor->caret, after(editor, editor->caret));
    else if (key == CONTROL('w'))
        erase(editor, word_start(editor), editor->caret);
    else if (key == CONTROL('u'))
        editor_set(editor, "");
    else
        return move(editor, key);
    return true;
}

void editor_draw(const struct editor *editor, struct canvas *canvas, struct rect line)
{
    const char *caret = editor->text + editor->caret, *start = editor->text;
    int hidden = columns_of(start) - columns_of(caret) - (line.width - 2);
    while (hidden > 0 && start < caret)
        hidden -= text_char_width(text_next_printable(&start));
    canvas_write_marked(canvas, &line, start, (size_t)(caret - start), NULL,
                        editor->suggested ? ROLE_CURSOR : BOLD);

    const struct rect under_caret = {line.x, line.y, min_int(line.width, 1), line.height};
    canvas_write(canvas, &line, caret, BOLD);
    if (*caret)
        canvas_tint(canvas, under_caret, ROLE_CURSOR);
    else
        canvas_fill(canvas, under_caret, canvas->glyphs->caret, ROLE_ACCENT);
}
