#include "session/instances.h"

#include <stdio.h>

#include "base/text.h"
#include "formula/program_json.h"
#include "session/selection_state.h"

/* 0 for a watch that stays whole. */
static size_t instance_count(const struct watch *watch)
{
    if (watch->state != STATE_AVAILABLE || watch->counts_units || !watch->inputs.count)
        return 0;
    const struct event *first = watch->inputs.items;
    vec_each(input, &watch->inputs) {
        if (input->class != PMU_UNCORE || input->parts.count != first->parts.count)
            return 0;
        for (size_t i = 0; i < first->parts.count; i++) {
            if (!input->parts.items[i].pmu ||
                input->parts.items[i].pmu != first->parts.items[i].pmu)
                return 0;
        }
    }
    return first->parts.count > 1 ? first->parts.count : 0;
}

static struct program *copy_program(const struct program *program, size_t input_count)
{
    struct error cannot_fail;
    json_t *json = program ? program_to_json(program) : NULL;
    struct program *copy = json ? program_from_json(json, input_count, &cannot_fail) : NULL;
    json_decref(json);
    return copy;
}

static struct watch *watch_of_instance(const struct watch *whole, size_t index)
{
    struct watch *watch = mem_alloc(sizeof(*watch));
    *watch = (struct watch){
        .kind = whole->kind,
        .name = mem_strdup(whole->name),
        .instance = mem_strdup(whole->inputs.items[0].parts.items[index].pmu->name),
        .description = mem_strdup(whole->description),
        .unit = mem_strdup(whole->unit),
        .scale = whole->scale,
        .state = STATE_AVAILABLE,
        .value_input_count = whole->value_input_count,
        .formula = mem_strdup(whole->formula),
        .program = copy_program(whole->program, whole->inputs.count),
        .threshold = copy_program(whole->threshold, whole->inputs.count),
        .ungrouped = whole->ungrouped,
        .choice = whole->choice,
        .is_users = whole->is_users,
    };
    vec_each(input, &whole->inputs) {
        struct event *own = vec_add(&watch->inputs);
        event_copy(own, input);
        own->parts.items[0] = own->parts.items[index];
        own->parts.count = 1;
    }
    return watch;
}

bool instances_replace_watches(struct selection *selection, struct error *err)
{
    struct watch_list split = {0};
    vec_each(watch, &selection->watches) {
        const size_t count = instance_count(*watch);
        for (size_t i = 0; i < count; i++)
            vec_push(&split, watch_of_instance(*watch, i));
        if (count)
            watch_free(*watch);
        else
            vec_push(&split, *watch);
    }
    selection->watches.count = 0;
    vec_each(watch, &split)
        vec_push(&selection->watches, *watch);
    vec_free(&split);
    return selection->watches.count <= SELECTION_LIMIT ||
           error_usage(err, "with --no-merge there would be more than %d rows; choose fewer events",
                       SELECTION_LIMIT);
}

/* The row of "uncore_imc_3" is "imc_3", and "s1 imc_3" if several sockets have one of that name. */
static void label_row(struct aggr_group *row, const struct pmu *pmu)
{
    const char *name = pmu->name;
    if (text_starts_with(name, "uncore_") || text_starts_with(name, "amd_"))
        name = strchr(name, '_') + 1;
    if (cpuset_count(&pmu->cpus) > 1)
        snprintf(row->label, sizeof(row->label), "s%d %.24s", row->aggr.socket, name);
    else
        text_copy(row->label, sizeof(row->label), name);
}

static bool is_in_socket(const struct pmu *pmu, const struct topology *topology, int socket)
{
    cpuset_each(cpu, &pmu->cpus) {
        const struct cpu_place *place = topology_find(topology, cpu);
        if (place && (place->socket == socket || place->socket < 0))
            return true;
    }
    return false;
}

void instances_add_rows(struct watch *watch, const struct grouping *sockets,
                        const struct topology *topology, struct watch_list *counted)
{
    const size_t count = sockets->count ? instance_count(watch) : 0, first = counted->count;
    if (!count)
        return;
    for (size_t i = 0; i < count; i++)
        vec_push(counted, watch_of_instance(watch, i));

    /* The sockets' own lists are built anew when a CPU comes online. */
    struct grouping *rows = &watch->instance_rows;
    size_t member_count = 0;
    vec_each(socket, sockets)
        member_count += socket->member_count;
    size_t *members = rows->members = mem_array(member_count, sizeof(*members));
    vec_each(socket, sockets) {
        memcpy(members, socket->members, socket->member_count * sizeof(*members));
        for (size_t i = 0; i < count; i++) {
            const struct pmu *pmu = watch->inputs.items[0].parts.items[i].pmu;
            if (!is_in_socket(pmu, topology, socket->aggr.socket))
                continue;
            struct aggr_group *row = vec_add(rows);
            *row = *socket;
            row->members = members;
            row->instance = counted->items[first + i];
            label_row(row, pmu);
        }
        members += socket->member_count;
    }
}

bool instances_have_row(const struct selection *selection, const struct watch *instance)
{
    vec_each(watch, &selection->watches) {
        vec_each(row, &(*watch)->instance_rows) {
            if (row->instance == instance)
                return true;
        }
    }
    return false;
}
