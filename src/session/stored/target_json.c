#include "session/stored/target_json.h"

#include "base/text.h"

static const char *const kind_names[] = {
    [TARGET_CPUS] = "cpus",       [TARGET_CGROUP] = "cgroup", [TARGET_PROCESSES] = "processes",
    [TARGET_COMMAND] = "command", [TARGET_USER] = "user",     [TARGET_THREADS] = "threads",
    [TARGET_CGROUPS] = "cgroups",
};

json_t *target_to_json(const struct frame_source *source)
{
    const struct target *target = &source->target;
    json_t *pids = json_array();
    vec_each(pid, &target->pids)
        json_array_append_new(pids, json_integer(*pid));
    json_t *json = json_pack("{s:s, s:b, s:o, s:o}", "kind", kind_names[target->kind], "core_wide",
                             source->selection.context.core_wide, "pids", pids, "cgroup",
                             json_text(target->cgroup));
    if (target->kind == TARGET_CGROUPS)
        json_object_set_new(json, "cgroups", json_texts(target->cgroups));
    if (source->program[0])
        json_object_set_new(json, "program", json_text(source->program));
    return json;
}

void target_from_json(struct frame_source *source, const json_t *json)
{
    struct target *target = &source->target;
    const size_t kind =
        text_index(json_member_text(json, "kind"), kind_names, COUNT_OF(kind_names));
    target->kind = kind < COUNT_OF(kind_names) ? (enum target_kind)kind : TARGET_CPUS;
    const char *cgroup = json_member_text(json, "cgroup");
    target->cgroup = cgroup || target->kind != TARGET_CGROUP ? cgroup : "?";
    target->by_cpu = results_history(source->results)->aggr_ids[0].kind == AGGR_CPU;
    const char *program = json_member_text(json, "program");
    text_copy(source->program, sizeof(source->program), program ? program : "");
    target->pids.count = 0;
    const json_t *pids = json_object_get(json, "pids");
    for (size_t i = 0; i < json_array_size(pids); i++)
        vec_push(&target->pids, (pid_t)json_integer_value(json_array_get(pids, i)));
    strlist_free(&source->cgroups);
    const json_t *cgroups = json_object_get(json, "cgroups");
    for (size_t i = 0; i < json_array_size(cgroups); i++) {
        const char *path = json_string_value(json_array_get(cgroups, i));
        strlist_add(&source->cgroups, path ? path : "unknown");
    }
    target->cgroups = &source->cgroups;

    struct metric_context *context = &source->selection.context;
    context->counts_cpus = target->kind == TARGET_CPUS;
    context->core_wide = json_is_true(json_object_get(json, "core_wide"));
}
