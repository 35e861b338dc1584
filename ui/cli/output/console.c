#include "cli/output/console.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files/save.h"
#include "base/text.h"
#include "cli/signals.h"

static struct spool *messages; /* NULL while they are written directly */

void console_start_spooling(void)
{
    messages = spool_open(STDERR_FILENO);
}

void console_stop_spooling(void)
{
    signals_drain(messages);
    spool_close(messages);
    messages = NULL;
}

struct spool *console_spool_for(int fd)
{
    struct stat given, own;
    const bool shared = fstat(fd, &given) == 0 && fstat(STDERR_FILENO, &own) == 0 &&
                        !S_ISREG(own.st_mode) && given.st_dev == own.st_dev &&
                        given.st_ino == own.st_ino &&
                        (fcntl(STDERR_FILENO, F_GETFL) & O_ACCMODE) != O_RDONLY;
    return shared ? messages : NULL;
}

void console_say(const char *format, ...)
{
    char *text = mem_print_arguments(format);

    AUTO_FREE(strbuf) message = {0};
    strbuf_add(&message, "pmtop: ");
    char *rest = text;
    for (const char *line; (line = text_next_line(&rest));) {
        text_add_printable(&message, line);
        strbuf_add_char(&message, '\n');
    }
    if (messages)
        spool_write(messages, message.text, message.length);
    else
        save_write_all(STDERR_FILENO, message.text, message.length);
    free(text);
}

int console_fail(const struct error *err)
{
    console_say("%s", err->text);
    return err->kind == ERROR_USAGE ? EXIT_USAGE : EXIT_FAILURE;
}

int console_print(struct strbuf *text)
{
    const int failure = save_write_all(STDOUT_FILENO, text->text, text->length);
    strbuf_free(text);
    if (!failure || failure == EPIPE)
        return EXIT_SUCCESS;
    console_say("cannot write to standard output: %s%s", strerror(failure), save_advice(failure));
    return EXIT_FAILURE;
}

int console_print_json(json_t *value)
{
    struct strbuf text = {0};
    json_add_pretty(&text, value);
    json_decref(value);
    return console_print(&text);
}

size_t console_width(void)
{
    struct winsize size;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

void console_add_wrapped(struct strbuf *out, const char *text, size_t indent, size_t width)
{
    enum {
        NARROWEST = 20
    };
    size_t room = width > indent + NARROWEST ? width - indent : NARROWEST;
    if (!width)
        room = SIZE_MAX;
    do {
        const char *start = text;
        char *line = mem_strndup(start, text_wrap(start, room, &text));
        text_add_printable(out, line);
        free(line);
        strbuf_add_char(out, '\n');
        strbuf_repeat(out, ' ', *text ? indent : 0);
    } while (*text);
}

void console_warn(struct strlist *warnings)
{
    vec_each(warning, warnings)
        console_say("warning: %s", *warning);
    strlist_free(warnings);
}
