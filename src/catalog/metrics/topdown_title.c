#include "catalog/metrics/topdown_title.h"

#include "base/containers/strlist.h"
#include "base/text.h"

/* Words that keep their capitals. */
static const char *const acronyms[] = {
    "4K",  "1G",  "2M",  "4M",   "ALU", "AMX",  "AVX",  "C01", "C02",  "CISC",
    "CPU", "CXL", "DIV", "DRAM", "DSB", "DTLB", "FB",   "FP",  "HBM",  "ITLB",
    "JMP", "L1",  "L2",  "L3",   "LCP", "LLC",  "LSD",  "MBA", "MITE", "MS",
    "NOP", "NT",  "PMM", "SMC",  "SMT", "SQ",   "STLB", "TK",  "TLB",  "FPDIV",
};

static void add_word(struct strbuf *title, char *word)
{
    const bool is_first = title->length == 0;
    if (!is_first)
        strbuf_add_char(title, ' ');
    for (size_t i = 0; i < COUNT_OF(acronyms); i++)
        if (text_equal_any_case(word, acronyms[i])) {
            strbuf_add(title, acronyms[i]);
            return;
        }
    text_lower(word);
    if (is_first && word[0] >= 'a' && word[0] <= 'z')
        word[0] = (char)(word[0] - 'a' + 'A');
    strbuf_add(title, word);
}

char *topdown_title(const char *name, const char *parent)
{
    const char *own = name;
    if (parent && text_starts_with(name, parent) && name[strlen(parent)] == '_')
        own += strlen(parent);
    else if (text_starts_with(name, "tma_"))
        own += strlen("tma_");
    struct strlist words = {0};
    strlist_split(&words, own, "_");
    struct strbuf title = {0};
    vec_each(word, &words)
        add_word(&title, *word);
    if (words.count == 0)
        strbuf_add(&title, name);
    strlist_free(&words);
    return strbuf_take(&title);
}
