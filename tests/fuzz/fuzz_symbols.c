/* The input is a JIT's map, the kernel's list of symbols, and a mangled name. */
#include "profile/symbols/demangle.h"
#include "profile/symbols/table.h"

static void check(struct symbol_table *table)
{
    char room[DEMANGLED_SIZE];
    vec_each(symbol, table) {
        const struct symbol *found = symbol_table_find(table, symbol->start);
        if (!found || found->start > symbol->start || !demangle(room, symbol_name(table, symbol)))
            abort();
    }
    symbol_table_free(table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *file = size ? fmemopen((void *)data, size, "r") : NULL;
    if (!file)
        return 0;
    struct symbol_table table = {0};
    symbol_table_read_jit(&table, file, size);
    check(&table);
    rewind(file);
    symbol_table_read_kallsyms(&table, file, UINT64_C(0xFFFFFFFF81000100));
    symbol_table_read_kallsyms(&table, file, UINT64_MAX);
    check(&table);
    fclose(file);
    return 0;
}
