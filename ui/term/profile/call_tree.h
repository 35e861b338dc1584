/* A profile's stacks as a tree that folds, callers above callees. A zeroed one is empty. */
#ifndef PMTOP_TERM_PROFILE_CALL_TREE_H
#define PMTOP_TERM_PROFILE_CALL_TREE_H

#include "term/profile/scene.h"
#include "term/widgets/list.h"

struct call_tree {
    VEC(struct call_row) rows;
    struct index folds; /* by stack, whether it is open, where the user has said so */
    struct list list;
};

/* After the scene has changed. A filter leaves the paths to its functions, and their callees. */
void call_tree_build(struct call_tree *tree, struct scene *scene);

void call_tree_draw(struct call_tree *tree, const struct scene *scene, struct canvas *canvas,
                    struct rect box);
bool call_tree_act(struct call_tree *tree, struct scene *scene, enum action action);
void call_tree_click(struct call_tree *tree, struct scene *scene, int item);
void call_tree_free(struct call_tree *tree);

#endif
