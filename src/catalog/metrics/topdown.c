#include "catalog/metrics/topdown.h"

#include <strings.h>

#include "base/containers/strlist.h"
#include "base/text.h"
#include "catalog/metrics/metric_group.h"

enum {
    DEPTH_LIMIT = 16,
    SOURCE_COUNT = SOURCE_USER + 1
};

/* A metric that claims a place in the tree. */
struct candidate {
    const struct entry *entry;
    struct strlist groups;
    unsigned level; /* from 1; 0 where its groups do not tell */
    bool placed;
};

struct candidates {
    VEC_OF(struct candidate);
};

/* What the first level's names contain, in the order of the pipeline. */
static const char *const first_level[] = {"frontend", "speculation", "backend", "retir",
                                          "smt_contention"};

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

/* "DRAM bound" for tma_dram_bound. A start that only repeats the name of `parent`, which may be
 * NULL, is left out. The caller frees the result. */
static char *title_of(const char *name, const char *parent)
{
    const char *own = name;
    if (parent && text_starts_with(name, parent) && name[strlen(parent)] == '_')
        own += strlen(parent);
    else if (text_starts_with(name, "tma_"))
        own += strlen("tma_");
    AUTO_FREE(strlist) words = {0};
    strlist_split(&words, own, "_");
    struct strbuf title = {0};
    vec_each(word, &words)
        add_word(&title, *word);
    if (words.count == 0)
        strbuf_add(&title, name);
    return strbuf_take(&title);
}

static unsigned level_of(const struct strlist *groups)
{
    static const char *const prefixes[] = {"TopdownL", "Topdown_L", "PipelineL"};
    vec_each(group, groups)
        for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
            const size_t length = strlen(prefixes[i]);
            if (strncasecmp(*group, prefixes[i], length) != 0)
                continue;
            const char *digit = *group + length;
            if (digit[0] >= '1' && digit[0] <= '9' && digit[1] == '\0')
                return (unsigned)(digit[0] - '0');
        }
    return 0;
}

static size_t first_level_rank(const char *name)
{
    size_t rank = 0;
    while (rank < COUNT_OF(first_level) && !strcasestr(name, first_level[rank]))
        rank++;
    return rank;
}

static bool is_child(const struct candidate *child, const char *parent)
{
    const char *stated = child->entry->definition.metric.parent;
    if (!text_is_empty(stated))
        return text_equal_any_case(stated, parent);
    const size_t length = strlen(parent);
    if (child->level > 1)
        vec_each(group, &child->groups)
            if (strncasecmp(*group, parent, length) == 0 &&
                text_equal_any_case(*group + length, "_group"))
                return true;
    return false;
}

/* Older catalogs also file IPC and SLOTS under the first level, but those are no shares. */
static bool is_root(const struct candidates *candidates, const struct candidate *candidate)
{
    const struct definition *definition = &candidate->entry->definition;
    if (candidate->level > 1 || !text_is_empty(definition->metric.parent) ||
        text_ends_with(definition->name, "_SMT"))
        return false;
    if (candidate->level == 1 && first_level_rank(definition->name) < COUNT_OF(first_level))
        return true;
    return vec_any(other, candidates, is_child(other, definition->name));
}

static void grow(struct topdown_tree *tree, struct candidates *candidates, struct candidate *node,
                 const char *parent, unsigned depth)
{
    const char *name = node->entry->definition.name;
    const size_t index = tree->nodes.count;
    node->placed = true;
    *vec_add(&tree->nodes) = (struct topdown_node){
        .entry = node->entry, .title = title_of(name, parent), .depth = depth};
    if (depth + 1 < DEPTH_LIMIT)
        vec_each(child, candidates)
            if (!child->placed && is_child(child, name))
                grow(tree, candidates, child, name, depth + 1);
    tree->nodes.items[index].has_children = tree->nodes.count > index + 1;
}

static bool is_in_tree(const struct entry *entry, const char *core_type, enum source source)
{
    return entry->definition.source == source && !entry->definition.other_cpu &&
           text_equal(entry->core_type, core_type);
}

/* Two catalogs of one format can both have the node. The first has precedence. */
static bool has_namesake(const struct candidates *candidates, const char *name)
{
    return vec_any(candidate, candidates,
                   text_equal_any_case(candidate->entry->definition.name, name));
}

static void consider(struct candidates *candidates, const struct entry *entry)
{
    struct candidate candidate = {.entry = entry};
    strlist_split(&candidate.groups, entry->definition.metric.groups, ";");
    candidate.level = level_of(&candidate.groups);
    if ((candidate.level > 0 || !text_is_empty(entry->definition.metric.parent)) &&
        !has_namesake(candidates, entry->definition.name))
        vec_push(candidates, candidate);
    else
        strlist_free(&candidate.groups);
}

static struct topdown_tree build_from_source(const struct entry_list *metrics,
                                             const char *core_type, enum source source)
{
    struct candidates candidates = {0};
    vec_each(item, metrics)
        if (is_in_tree(*item, core_type, source))
            consider(&candidates, *item);
    struct topdown_tree tree = {.core_type = core_type};
    for (size_t rank = 0; rank <= COUNT_OF(first_level); rank++)
        vec_each(candidate, &candidates)
            if (!candidate->placed && first_level_rank(candidate->entry->definition.name) == rank &&
                is_root(&candidates, candidate))
                grow(&tree, &candidates, candidate, NULL, 0);
    vec_each(candidate, &candidates)
        strlist_free(&candidate->groups);
    vec_free(&candidates);
    return tree;
}

static void free_tree(struct topdown_tree *tree)
{
    vec_each(node, &tree->nodes)
        free(node->title);
    vec_free(&tree->nodes);
}

/* Shares add up only within one source's definitions, so the fullest source gives the whole tree.
 */
static struct topdown_tree build_tree(const struct entry_list *metrics, const char *core_type)
{
    struct topdown_tree best = {0};
    for (int source = 0; source < SOURCE_COUNT; source++) {
        if (source == SOURCE_BUILTIN)
            continue;
        struct topdown_tree tree = build_from_source(metrics, core_type, (enum source)source);
        if (tree.nodes.count > best.nodes.count) {
            free_tree(&best);
            best = tree;
        } else {
            free_tree(&tree);
        }
    }
    return best.nodes.count > 0 ? best : build_from_source(metrics, core_type, SOURCE_BUILTIN);
}

static bool is_first_of_core_type(const struct entry_list *metrics, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (text_equal(metrics->items[i]->core_type, metrics->items[index]->core_type))
            return false;
    return true;
}

void topdown_build(const struct catalog *catalog, struct topdown_forest *forest)
{
    *forest = (struct topdown_forest){0};
    struct entry_list metrics = {0};
    metric_collect_all(catalog, &metrics);
    for (size_t i = 0; i < metrics.count; i++) {
        if (!is_first_of_core_type(&metrics, i))
            continue;
        const struct topdown_tree tree = build_tree(&metrics, metrics.items[i]->core_type);
        if (tree.nodes.count > 0)
            vec_push(forest, tree);
    }
    vec_free(&metrics);
}

static bool has_event(const struct catalog *catalog, const char *name, const char *core_type)
{
    struct entry_list found = {0};
    catalog_find(catalog, name, &found);
    bool has = false;
    vec_each(item, &found)
        has = has ||
              ((*item)->definition.kind == KIND_EVENT && text_equal((*item)->core_type, core_type));
    vec_free(&found);
    return has;
}

char *topdown_event_to_sample(const struct catalog *catalog, const struct topdown_node *node)
{
    const char *core_type = node->entry->core_type;
    AUTO_FREE(strlist) names = {0};
    strlist_split(&names, node->entry->definition.metric.locate_with, ";");
    char *event = NULL;
    vec_each(name, &names) {
        /* Intel's mark for an event that can be sampled precisely is no part of its name. */
        if (text_ends_with(*name, "_PS"))
            *strrchr(*name, '_') = '\0';
        if (!event && has_event(catalog, *name, core_type))
            event = core_type ? mem_printf("%s/%s/", core_type, *name) : mem_strdup(*name);
    }
    return event;
}

bool topdown_refuse(const struct catalog *catalog, const char *asked, struct error *err)
{
    const char *hint = catalog_hint(catalog);
    return error_usage(err, "%s: no top-down metrics are known for this CPU%s%s", asked,
                       hint ? ". " : "", hint ? hint : "");
}

void topdown_free(struct topdown_forest *forest)
{
    vec_each(tree, forest)
        free_tree(tree);
    vec_free(forest);
}
