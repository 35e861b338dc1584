#include "catalog/load/oprofile/lines.h"

#include "base/text.h"

#define BLANKS " \t"
#define INCLUDE "include:"

/* A file being read, and the one that included it. */
struct included_file {
    const char *path;
    char *identity;
    const struct included_file *includer;
    size_t *include_count;
};

char *oprofile_next_word(char **cursor)
{
    char *word = *cursor + strspn(*cursor, BLANKS);
    char *end = word + strcspn(word, BLANKS);
    *cursor = end + strspn(end, BLANKS);
    *end = '\0';
    return word;
}

char *oprofile_read_tags(char *line, const char *const *tags, char **values, size_t count,
                         struct error *err)
{
    while (*line && *line != ':') {
        char *word = oprofile_next_word(&line);
        char *colon = strchr(word, ':');
        if (colon)
            *colon = '\0';
        size_t tag = 0;
        while (tag < count && !text_equal_any_case(tags[tag], word))
            tag++;
        if (!colon || tag == count || values[tag]) {
            error_set(err, "\"%.40s\" is %s", word,
                      colon && tag < count ? "given twice" : "not a known tag:value");
            return NULL;
        }
        values[tag] = colon + 1;
    }
    return text_trim(line + (*line == ':'));
}

static char *identity_of(const char *path)
{
    char *real = file_real_path(path);
    return real ? real : mem_strdup(path);
}

static bool is_being_read(const struct included_file *file)
{
    for (const struct included_file *outer = file->includer; outer; outer = outer->includer) {
        if (text_equal(outer->identity, file->identity))
            return true;
    }
    return false;
}

/* Text copied from a web page has these in place of blanks. */
static void replace_fixed_spaces(char *text)
{
    char *out = text;
    for (const char *at = text; *at; at++) {
        bool fixed = text_starts_with(at, "\xc2\xa0");
        at += fixed;
        *out++ = (char)(fixed ? ' ' : *at);
    }
    *out = '\0';
}

/* NOLINTBEGIN(misc-no-recursion): bounded by OPROFILE_INCLUDE_LIMIT */
static void read_file(const struct oprofile_reading *reading, const struct included_file *file,
                      const char *given);

static void include(const struct oprofile_reading *reading, const struct included_file *includer,
                    const char *name, struct place place)
{
    const char *path = PATH_OF("%s/%s/%s", reading->root, name, reading->kind);
    struct included_file file = {path, identity_of(path), includer, includer->include_count};
    if (strstr(name, ".."))
        sink_warn(reading->sink, place, "include:%.100s leads out of the catalog and is skipped",
                  name);
    else if (is_being_read(&file))
        sink_fail(reading->sink, place,
                  "include cycle: %.100s is being read already; remove this line", name);
    else if (++*file.include_count > OPROFILE_INCLUDE_LIMIT)
        sink_fail(reading->sink, place, "more than %d includes", OPROFILE_INCLUDE_LIMIT);
    else if (!file_exists(path))
        sink_warn(reading->sink, place, "include:%.100s is skipped: there is no %s", name, path);
    else
        read_file(reading, &file, NULL);
    free(file.identity);
}

static void read_file(const struct oprofile_reading *reading, const struct included_file *file,
                      const char *given)
{
    char *text = given ? mem_strdup(given) : sink_read(reading->sink, file->path);
    if (!text)
        return;
    replace_fixed_spaces(text);
    struct place place = {file->path, 0};
    bool started = false;
    char *cursor = text;
    for (char *line = NULL; (line = text_next_line(&cursor));) {
        place.line++;
        line = text_trim(line);
        bool includes = text_starts_with(line, INCLUDE);
        if (!*line || *line == '#' || !(started || includes || strcasestr(line, reading->mark)))
            continue;
        started = true;
        struct error err;
        if (strlen(line) > OPROFILE_LINE_LIMIT)
            sink_warn(reading->sink, place, "a line of more than %d bytes is skipped",
                      OPROFILE_LINE_LIMIT);
        else if (includes)
            include(reading, file, text_trim(line + strlen(INCLUDE)), place);
        else if (!reading->take(reading->context, line, place, &err))
            sink_warn(reading->sink, place, "%s; the line is skipped", err.text);
    }
    free(text);
}
/* NOLINTEND(misc-no-recursion) */

void oprofile_read_lines(const struct oprofile_reading *reading, const char *path, const char *text)
{
    size_t include_count = 0;
    struct included_file file = {path, identity_of(path), NULL, &include_count};
    read_file(reading, &file, text);
    free(file.identity);
}
