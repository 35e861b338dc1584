#include "catalog/import/import.h"

#include <errno.h>
#include <glob.h>
#include <time.h>

#include "base/files/save.h"
#include "base/text.h"
#include "catalog/import/copy.h"
#include "catalog/import/fetch.h"
#include "catalog/import/losses.h"
#include "catalog/import/store.h"
#include "catalog/load/tree.h"

enum {
    NAMED_LOSS_LIMIT = 3
};

enum origin_kind {
    FROM_FOLDER,
    FROM_ARCHIVE,
    FROM_REPOSITORY
};

struct import_origin {
    enum origin_kind kind;
    const char *place;
    const char *shown; /* without a password */
};

static bool gather(const struct import_job *job, const struct import_origin *origin,
                   const char *scratch, const char *copy, struct import_result *result,
                   struct error *err)
{
    const char *raw = PATH_OF("%s/raw", scratch);
    bool ok = true;
    if (origin->kind == FROM_ARCHIVE)
        ok = import_unpack(job, origin->place, raw, err);
    if (origin->kind == FROM_REPOSITORY)
        ok = import_clone(job, origin->place, raw, err);
    size_t tree_count = 0;
    ok = ok && import_copy(job, origin->kind == FROM_FOLDER ? origin->place : raw, copy,
                           &result->skipped, &tree_count, err);
    if (ok && tree_count == 0)
        return error_set(err, "no catalog in it: pmtop looks for Linux's or FreeBSD's pmu-events "
                              "and Intel's perfmon, each with its mapfile.csv, and for OProfile's "
                              "events");
    return ok;
}

/* The scratch folder will be gone by the time that the faults are read. */
static void shorten_places(struct strlist *lines, const char *folder)
{
    size_t length = strlen(folder) + 1;
    vec_each(line, lines) {
        for (char *at = *line; (at = strstr(at, folder)) && at[length - 1] == '/';)
            memmove(at, at + length, strlen(at + length) + 1);
    }
}

/* A part of a tree keeps the whole mapfile, so it is checked as that part. */
static bool check_copy(const struct import_job *job, const struct import_origin *origin,
                       const char *copy, struct check_report *report, struct error *err)
{
    job->progress(job->context, "Checking", "");
    AUTO_FREE(trees) around = {0};
    char *path = NULL;
    if (origin->kind == FROM_FOLDER && trees_find_around(&around, origin->place))
        path = mem_printf("%s/%s/%s", copy, import_folder_name(around.items), around.items[0].part);
    struct error ignored;
    check_catalog(path ? path : copy, report, &ignored);
    shorten_places(&report->faults, copy);
    free(path);
    if (report->event_count + report->metric_count == 0)
        return error_set(err, "no event or metric could be read from it");
    return true;
}

static bool refuse_loss(const char *old, const struct strlist *lost, struct error *err)
{
    AUTO_FREE(strbuf) names = {0};
    for (size_t i = 0; i < lost->count && i < NAMED_LOSS_LIMIT; i++)
        strbuf_addf(&names, "%s%.60s", i ? ", " : "", lost->items[i]);
    if (lost->count > NAMED_LOSS_LIMIT)
        strbuf_addf(&names, " and %zu more", lost->count - NAMED_LOSS_LIMIT);
    error_set(err,
              "the catalog \"%s\" would lose its tables for %s, so it is kept; add --name NAME to "
              "have both, or --force to replace it",
              file_base_name(old), strbuf_text(&names));
    return false;
}

/* An older pmtop never replaces a catalog. Nor, unasked, does a copy that has less. */
static bool may_replace(const struct import_job *job, const struct import_origin *origin,
                        const char *old, const char *copy, const struct check_report *report,
                        struct error *err)
{
    json_t *record = store_read_record(old, err);
    if (!record)
        return false;
    uint64_t lost_before = 0;
    json_to_number(json_member(record, "lost_files"), &lost_before);
    const bool same_origin = text_equal(json_member_text(record, "origin"), origin->shown);
    json_decref(record);
    if (job->force)
        return true;
    if (report->lost_file_count > lost_before)
        return error_set(err,
                         "it is not whole, so \"%s\" is kept; mend its files, or import it "
                         "under another --name",
                         file_base_name(old));
    AUTO_FREE(strlist) lost = {0};
    losses_find(old, copy, same_origin, &lost);
    return lost.count == 0 || refuse_loss(old, &lost, err);
}

static bool write_record(const char *copy, const struct import_origin *origin,
                         const struct check_report *report, struct error *err)
{
    char date[sizeof "2000-01-01T00:00:00Z"] = "";
    struct tm parts;
    time_t now = time(NULL);
    if (gmtime_r(&now, &parts))
        (void)strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", &parts);
    char *formats = strlist_join(&report->formats, ",");
    json_t *record = json_pack(
        "{s:i, s:s, s:o, s:s, s:I, s:I, s:I, s:I}", "version", STORE_VERSION, "format", formats,
        "origin", json_text(origin->shown), "imported", date, "models",
        (json_int_t)report->model_count, "events", (json_int_t)report->event_count, "metrics",
        (json_int_t)report->metric_count, "lost_files", (json_int_t)report->lost_file_count);
    json_object_set_new(record, "encoding", json_string("UTF-8"));
    AUTO_FREE(strbuf) text = {0};
    json_add_pretty(&text, record);
    bool ok =
        save_file(PATH_OF("%s/" STORE_RECORD, copy), text.text, text.length, SAVE_REFRESH, err);
    json_decref(record);
    free(formats);
    return ok;
}

static bool install(const struct import_job *job, const struct import_origin *origin,
                    struct store_change *change, const char *copy, struct import_result *result,
                    struct error *err)
{
    const char *name = job->name ? job->name : result->report.formats.items[0];
    result->path = mem_printf("%s/%s", change->home, name);
    result->replaced = file_exists(result->path);
    /* One of the system's is not replaced, but the new one hides it. */
    char *old = result->replaced ? mem_strdup(result->path) : store_find(name);
    const bool allowed = !old || may_replace(job, origin, old, copy, &result->report, err);
    free(old);
    return allowed && file_check_trouble(err) && write_record(copy, origin, &result->report, err) &&
           import_goes_on(job, err) && store_install(change, copy, name, err);
}

static bool import_from(const struct import_job *job, const struct import_origin *origin,
                        struct import_result *result, struct error *err)
{
    struct store_change change;
    file_forget_trouble();
    bool ok = store_begin(&change, job, err);
    if (ok) {
        const char *copy = PATH_OF("%s/new", change.scratch);
        ok = (gather(job, origin, change.scratch, copy, result, err) &&
              check_copy(job, origin, copy, &result->report, err) &&
              install(job, origin, &change, copy, result, err)) ||
             error_prefix(err, "cannot import %s", origin->shown);
    }
    store_end(&change);
    return ok;
}

static bool holds_catalog(const char *path)
{
    AUTO_FREE(trees) trees = {0};
    trees_find(&trees, path);
    return trees.count > 0;
}

/* The newest sources at the first place that has any; for the caller to free. */
static char *find_kernel_sources(void)
{
    static const char *const places[] = {
        "/usr/src/linux*/tools/perf/pmu-events/arch",
        "/usr/src/kernels/*/tools/perf/pmu-events/arch",
        "/lib/modules/*/source/tools/perf/pmu-events/arch",
        "/usr/src/linux*.tar*",
        "/usr/src/linux-source-*/linux*.tar*",
        "~/linux*/tools/perf/pmu-events/arch",
        "~/src/linux*/tools/perf/pmu-events/arch",
    };
    char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(places) && !found; i++) {
        glob_t matches = {0};
        AUTO_FREE(strlist) paths = {0};
        if (glob(places[i], GLOB_TILDE, NULL, &matches) == 0) {
            for (size_t match = 0; match < matches.gl_pathc; match++)
                strlist_add(&paths, matches.gl_pathv[match]);
        }
        strlist_sort(&paths);
        for (size_t at = paths.count; at-- > 0 && !found;) {
            const char *path = paths.items[at];
            if (file_is_folder(path) ? holds_catalog(path) : !text_ends_with(path, ".sign"))
                found = mem_strdup(path);
        }
        globfree(&matches);
    }
    return found;
}

bool import_path(const struct import_job *job, const char *path, struct import_result *result,
                 struct error *err)
{
    if (job->name && !store_check_name(job->name, err))
        return false;
    char *real = path ? file_real_path(path) : find_kernel_sources();
    if (!real && path)
        return error_set(err, "%s: %s", path, strerror(errno));
    if (!real)
        return error_set(err, "found no kernel sources in /usr/src, /lib/modules or your home "
                              "folder; install your distribution's linux-source package, name a "
                              "folder or an archive, or run: pmtop catalog update");
    char *place = file_real_path(real);
    if (place && text_equal(file_base_name(place), "mapfile.csv"))
        *strrchr(place, '/') = '\0';
    struct import_origin origin = {FROM_ARCHIVE, place ? place : real, real};
    if (file_is_folder(origin.place))
        origin.kind = FROM_FOLDER;
    bool ok = import_from(job, &origin, result, err);
    free(place);
    free(real);
    return ok;
}

static char *without_password(const char *url)
{
    const char *host = strstr(url, "://");
    if (!host)
        return mem_strdup(url);
    host += strlen("://");
    const char *at = memrchr(host, '@', strcspn(host, "/"));
    return mem_printf("%.*s%s", (int)(host - url), url, at ? at + 1 : host);
}

bool import_repository(const struct import_job *job, const char *url, struct import_result *result,
                       struct error *err)
{
    if (job->name && !store_check_name(job->name, err))
        return false;
    char *shown = without_password(url);
    bool ok = import_from(job, &(struct import_origin){FROM_REPOSITORY, url, shown}, result, err);
    free(shown);
    return ok;
}

void import_result_free(struct import_result *result)
{
    free(result->path);
    strlist_free(&result->skipped);
    check_report_free(&result->report);
}
