/* The functions of a profile, largest first. A zeroed list is empty. */
#ifndef PMTOP_TERM_PROFILE_FUNCTION_LIST_H
#define PMTOP_TERM_PROFILE_FUNCTION_LIST_H

#include "term/profile/scene.h"
#include "term/widgets/list.h"

struct function_list {
    VEC(struct function_sum) rows; /* those that pass the filter */
    bool by_total;
    struct list list;
};

/* After the scene has changed. Chooses the top function if the cursor has not moved, or its
 * function is not listed and `must_be_listed`. */
void function_list_build(struct function_list *functions, struct scene *scene, bool must_be_listed);

void function_list_draw(struct function_list *functions, const struct scene *scene,
                        struct canvas *canvas, struct rect box);
bool function_list_act(struct function_list *functions, struct scene *scene, enum action action);
void function_list_click(struct function_list *functions, struct scene *scene, int item);

#endif
