#include "stats/thresholds/bottleneck.h"

#include "base/text.h"

bool bottleneck_consider(struct bottleneck *bottleneck, const struct topdown_node *node,
                         struct value share)
{
    const size_t depth = node->depth;
    bottleneck->lacks_values |= !depth && !state_has_value(share.state);
    if (bottleneck->shared < depth)
        return false;
    bottleneck->shared = depth;
    const double largest =
        depth < bottleneck->path.count ? bottleneck->path.items[depth].percent : 0;
    /* Retiring is work done, so it is no bottleneck. */
    const bool is_worse =
        share.over_threshold && share.number > largest && !strcasestr(node->title, "retiring");
    if (!is_worse)
        return false;
    bottleneck->path.count = bottleneck->shared++;
    vec_push(&bottleneck->path, (struct bottleneck_step){node, share.number});
    return true;
}

void bottleneck_restart(struct bottleneck *bottleneck)
{
    bottleneck->path.count = bottleneck->shared = 0;
    bottleneck->lacks_values = false;
}

void bottleneck_spell(const struct bottleneck *bottleneck, struct strbuf *out)
{
    vec_each(step, &bottleneck->path) {
        strbuf_add(out, step == bottleneck->path.items ? "" : ", then ");
        text_add_printable(out, step->node->title);
        strbuf_addf(out, " %.0f%%", step->percent);
    }
}
