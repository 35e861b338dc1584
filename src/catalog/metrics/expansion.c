#include "catalog/metrics/expansion.h"

/* More rights do not help a metric that also lacks an event. */
static int severity(enum state state)
{
    return state == STATE_NO_PERMISSION ? 0 : (int)state;
}

void expansion_meet(struct expansion *expansion, struct obstacle obstacle)
{
    if (obstacle.reason && (!expansion->obstacle.reason ||
                            severity(obstacle.state) > severity(expansion->obstacle.state)))
        expansion->obstacle = obstacle;
}

void expansion_block(struct expansion *expansion, enum state state, const char *format, ...)
{
    char *reason = mem_print_arguments(format);
    expansion_meet(expansion, (struct obstacle){state, arena_strdup(&expansion->arena, reason)});
    free(reason);
}
