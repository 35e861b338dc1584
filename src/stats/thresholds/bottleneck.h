/* Top-down's verdict: from the first level down, the largest node that is over its threshold. */
#ifndef PMTOP_STATS_THRESHOLDS_BOTTLENECK_H
#define PMTOP_STATS_THRESHOLDS_BOTTLENECK_H

#include "base/strbuf.h"
#include "catalog/metrics/topdown.h"
#include "stats/evaluator.h"

struct bottleneck_step {
    const struct topdown_node *node;
    double percent;
};

/* A zeroed one has seen no node. */
struct bottleneck {
    VEC(struct bottleneck_step) path; /* by depth; to be freed with vec_free() */
    bool lacks_values; /* some node of the first level has none, so an empty path proves nothing */
    size_t shared;     /* how many steps of the path lead to the latest node, or are it */
};

/* Takes the counted nodes of one tree, each before its children, with their shares in percent.
 * Returns whether the path now ends at this one. */
bool bottleneck_consider(struct bottleneck *bottleneck, const struct topdown_node *node,
                         struct value share);

/* Forgets the nodes, and keeps its memory. */
void bottleneck_restart(struct bottleneck *bottleneck);

/* Adds the path: "Backend bound 30%, then Memory bound 25%". */
void bottleneck_spell(const struct bottleneck *bottleneck, struct strbuf *out);

#endif
