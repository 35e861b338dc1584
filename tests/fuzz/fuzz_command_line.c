/* A command either is refused, or its words, quoted again, split into the same words. */
#include <assert.h>

#include "base/text.h"
#include "proc/command_line.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *line = mem_strndup((const char *)data, size);
    struct strlist words = {0}, again = {0};
    struct strbuf quoted = {0};
    struct error err;
    if (command_line_split(line, &words, &err)) {
        for (char **word = words.items; *word; word++) {
            text_add_shell_word(&quoted, *word);
            strbuf_add_char(&quoted, ' ');
        }
        const bool is_split = command_line_split(quoted.text, &again, &err);
        assert(is_split && again.count == words.count);
        for (size_t i = 0; i < words.count; i++)
            assert(text_equal(words.items[i], again.items[i]));
    }
    strlist_free(&words);
    strlist_free(&again);
    strbuf_free(&quoted);
    free(line);
    return 0;
}
