#include "profile/symbols/table.h"

#include <ctype.h>

#include "base/files/file.h"
#include "base/text.h"

enum {
    NAME_LIMIT = 1024,       /* libiberty demangles nothing longer */
    NAMES_LIMIT = 256 * MIB, /* many symbols of a damaged file may share one long name */
    SYMBOL_LIMIT = 4000000,  /* these are sorted in a second */
    NESTING_LIMIT = 8,
    LINE_SIZE = 2048,
};

void symbol_table_add(struct symbol_table *table, struct symbol symbol, const char *name,
                      size_t length)
{
    if (table->names.length > NAMES_LIMIT || table->count >= SYMBOL_LIMIT)
        return;
    symbol.name = (uint32_t)table->names.length;
    strbuf_add_bytes(&table->names, name, length < NAME_LIMIT ? length : NAME_LIMIT);
    strbuf_add_char(&table->names, '\0');
    vec_push(table, symbol);
}

static int compare_symbols(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

void symbol_table_sort(struct symbol_table *table)
{
    vec_sort(table, compare_symbols);
    size_t kept = 0;
    vec_each(symbol, table) {
        if (!kept || table->items[kept - 1].start != symbol->start)
            table->items[kept++] = *symbol;
    }
    table->count = kept;
}

struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
    size_t after = 0;
    for (size_t end = table->count; after < end;) {
        const size_t middle = after + (end - after) / 2;
        if (table->items[middle].start <= address)
            after = middle + 1;
        else
            end = middle;
    }
    /* One symbol may lie inside another, as newer code of a JIT lies over older. */
    struct symbol *best = NULL;
    for (size_t back = 1; back <= after && back <= NESTING_LIMIT; back++) {
        struct symbol *symbol = &table->items[after - back];
        const bool holds = symbol->size ? address - symbol->start < symbol->size : back == 1;
        if (holds && (!best || symbol->rank < best->rank))
            best = symbol;
    }
    return best;
}

/* On the kernel's long list, strtoull() takes as long as all the rest of the parsing. */
static const char *take_address(const char *text, uint64_t *address)
{
    uint64_t value = 0;
    for (unsigned char digit; isxdigit(digit = (unsigned char)*text); text++)
        value = value << 4 | ((digit & 0xFU) + (digit > '9' ? 9U : 0U));
    *address = value;
    return text;
}

static uint64_t last_start(const struct symbol_table *table)
{
    return table->count ? table->items[table->count - 1].start : 0;
}

/* The kernel takes half a microsecond to print each line. Its own code comes first, by rising
 * address, and can be half of the list. Modules and BPF programs follow in no order, each line
 * ending in a tab and "[name]", so from the first of those all the rest is read. */
void symbol_table_read_kallsyms(struct symbol_table *table, FILE *file, uint64_t address)
{
    char line[LINE_SIZE];
    bool is_sorted = true;
    while (!(is_sorted && address < last_start(table) && address >= table->items[0].start) &&
           fgets_unlocked(line, sizeof(line), file)) {
        uint64_t start = 0;
        const char *rest = take_address(line, &start);
        if (!start || start == last_start(table) || rest[0] != ' ' ||
            ((rest[1] | 0x20) != 't' && (rest[1] | 0x20) != 'w') || rest[2] != ' ')
            continue;
        /* The padding before each function has a symbol of its own, and never runs. */
        const char *name = rest + 3;
        if (name[0] == '_' && text_starts_with(name, "__pfx_"))
            continue;
        const size_t length = strcspn(name, "\t\n");
        is_sorted &= start > last_start(table) && name[length] != '\t';
        symbol_table_add(table, (struct symbol){.start = start}, name, length);
    }
    if (!is_sorted)
        symbol_table_sort(table);
}

void symbol_table_read_jit(struct symbol_table *table, FILE *file, size_t size)
{
    char *text = mem_alloc(size + 1);
    const char *end = text + fread(text, 1, size, file);
    uint32_t rank = UINT32_MAX;
    for (char *line = text, *next; (next = memchr(line, '\n', (size_t)(end - line)));
         line = next + 1) {
        *next = '\0';
        char *rest = NULL;
        const uint64_t start = strtoull(line, &rest, 16), length = strtoull(rest, &rest, 16);
        if (length && length <= UINT32_MAX && rest[0] == ' ' && rest[1])
            symbol_table_add(
                table, (struct symbol){.start = start, .size = (uint32_t)length, .rank = rank--},
                rest + 1, strcspn(rest + 1, "\r"));
    }
    free(text);
    symbol_table_sort(table);
}

void symbol_table_free(struct symbol_table *table)
{
    vec_free(table);
    strbuf_free(&table->names);
}
