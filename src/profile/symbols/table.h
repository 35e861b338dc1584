/* Functions by address, and the two lists of them that come as text. A zeroed table is empty. */
#ifndef PMTOP_PROFILE_SYMBOLS_TABLE_H
#define PMTOP_PROFILE_SYMBOLS_TABLE_H

#include <stdint.h>
#include <stdio.h>

#include "base/containers/vec.h"
#include "base/strbuf.h"

struct symbol {
    uint64_t start;
    uint32_t size;     /* 0: up to the next symbol */
    uint32_t name;     /* where it starts in `names` */
    uint32_t function; /* for the table's user to note what it made of the symbol; at first 0 */
    uint32_t rank;     /* of several at one address, the lowest is kept */
};

struct symbol_table {
    VEC_OF(struct symbol);
    struct strbuf names;
};

/* The name may be "". Call symbol_table_sort() after the last. */
void symbol_table_add(struct symbol_table *table, struct symbol symbol, const char *name,
                      size_t length);
void symbol_table_sort(struct symbol_table *table);

/* NULL when none holds the address. */
struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);

static inline const char *symbol_name(const struct symbol_table *table, const struct symbol *symbol)
{
    return table->names.text + symbol->name;
}

/* These leave the table sorted, and pass over the lines that make no sense. */

/* Reads on in /proc/kallsyms until the address can be looked up, which moves the symbols. The table
 * stays empty where the kernel hides the addresses. */
void symbol_table_read_kallsyms(struct symbol_table *table, FILE *file, uint64_t address);

/* Fills an empty one from a JIT's perf-PID.map: "START SIZE name" in hex. Where code was replaced,
 * the later line holds. */
void symbol_table_read_jit(struct symbol_table *table, FILE *file, size_t size);

void symbol_table_free(struct symbol_table *table);

#endif
