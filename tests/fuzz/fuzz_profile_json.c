/* A recorded profile either is refused or adds up, whole and for one process. */
#include "profile/narrow.h"
#include "profile/profile_json.h"
#include "profile/summary.h"

static void add_up(const struct profile *profile)
{
    struct summary summary = {0};
    struct portions portions = {0};
    struct strlist notes = {0};
    summary_build(&summary, profile);
    summary_notes(&summary, &notes);
    vec_each(row, &summary.rows) {
        summary_callers(&summary, row->function, &portions);
        summary_callees(&summary, row->function, &portions);
        summary_lines(&summary, row->function, &portions);
    }
    strlist_free(&notes);
    vec_free(&portions);
    summary_free(&summary);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_t *json = json_load_bounded((const char *)data, size, 0, NULL);
    struct profile profile = {0};
    struct error err;
    if (profile_from_json(&profile, json, &err)) {
        add_up(&profile);
        profile_narrow(&profile, "hot");
        add_up(&profile);
        json_decref(profile_to_json(&profile));
    }
    profile_free(&profile);
    json_decref(json);
    return 0;
}
