#include "catalog/model.h"

void model_free(struct model *model)
{
    free(model->id);
    free(model->name);
    free(model->title);
    free(model->asked);
    *model = (struct model){0};
}
