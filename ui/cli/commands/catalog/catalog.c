#include "cli/commands/catalog/catalog.h"

#include "base/files/file.h"
#include "base/text.h"
#include "catalog/import/check.h"
#include "catalog/import/store.h"
#include "catalog/load/models.h"
#include "cli/commands/catalog/catalog_import.h"
#include "cli/output/console.h"

enum {
    COLUMN_COUNT = 5
};

/* The same objects as --json prints, some of their keys as columns. */
static int print_table(json_t *rows, const char *const keys[static COLUMN_COUNT])
{
    AUTO_FREE(strlist) cells = {0};
    for (size_t column = 0; column < COLUMN_COUNT; column++) {
        strlist_add(&cells, keys[column]);
        for (char *letter = cells.items[column]; *letter; letter++)
            *letter = (char)(*letter - 'a' + 'A');
    }
    for (size_t i = 0; i < json_array_size(rows) * COLUMN_COUNT; i++) {
        const json_t *value =
            json_object_get(json_array_get(rows, i / COLUMN_COUNT), keys[i % COLUMN_COUNT]);
        if (json_is_integer(value))
            strlist_addf(&cells, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
        else
            strlist_add(&cells, json_is_string(value) ? json_string_value(value) : "-");
    }
    size_t widths[COLUMN_COUNT] = {0};
    for (size_t i = 0; i < cells.count; i++) {
        const size_t width = text_width(cells.items[i]) + 2, column = i % COLUMN_COUNT;
        widths[column] = width > widths[column] ? width : widths[column];
    }
    struct strbuf out = {0};
    for (size_t i = 0; i < cells.count; i++) {
        const bool is_last = i % COLUMN_COUNT == COLUMN_COUNT - 1;
        text_add_padded(&out, cells.items[i], is_last ? 0 : widths[i % COLUMN_COUNT]);
        strbuf_add(&out, is_last ? "\n" : "");
    }
    json_decref(rows);
    return console_print(&out);
}

static int list_catalogs(const struct options *options)
{
    static const char *const keys[] = {"name", "format", "models", "events", "origin"};
    AUTO_FREE(strlist) paths = {0};
    json_t *rows = json_array();
    store_list(&paths);
    vec_each(path, &paths)
        json_array_append_new(rows, catalog_describe_stored(*path));
    if (options->json)
        return console_print_json(rows);
    if (json_array_size(rows))
        return print_table(rows, keys);
    json_decref(rows);
    console_say("no catalog is imported; get one with: pmtop catalog update");
    return EXIT_SUCCESS;
}

static int list_models(const struct options *options)
{
    static const char *const keys[] = {"name", "arch", "source", "id", "title"};
    vec_each(path, &options->catalog.paths) {
        if (!file_exists(*path)) {
            console_say("%s: No such file or directory", *path);
            return EXIT_FAILURE;
        }
    }
    struct known_models models = {0};
    json_t *rows = json_array();
    models_list(&models, &options->catalog.paths);
    vec_each(known, &models) {
        const struct model *model = &known->model;
        json_array_append_new(
            rows, json_pack("{s:o, s:o, s:s, s:o, s:s}", "name", json_text(model->name), "title",
                            json_text(model->title), "arch", arch_name(model->arch), "id",
                            json_text(model->id), "source", source_name(known->source)));
    }
    models_free(&models);
    return options->json ? console_print_json(rows) : print_table(rows, keys);
}

static int remove_catalog(const struct options *options)
{
    struct error err;
    const char *name = options->words[1];
    if (!store_remove(name, &err))
        return console_fail(&err);
    if (options->json)
        return console_print_json(json_pack("{s:s}", "removed", name));
    struct strbuf out = {0};
    strbuf_addf(&out, "Removed %s.\n", name);
    return console_print(&out);
}

static void add_lines(struct strbuf *out, const char *lead, const struct strlist *lines)
{
    vec_each(line, lines) {
        strbuf_add(out, lead);
        text_add_printable(out, *line);
        strbuf_add_char(out, '\n');
    }
}

static int print_report(const struct check_report *report)
{
    struct strbuf out = {0};
    add_lines(&out, "", &report->faults);
    add_lines(&out, "note: ", &report->notes);
    catalog_add_totals(&out, report);
    if (report->fault_count)
        strbuf_addf(&out, "; %zu %s.\n", report->fault_count,
                    report->fault_count == 1 ? "fault" : "faults");
    else
        strbuf_add(&out, "; no faults.\n");
    return console_print(&out);
}

static int check_path(const struct options *options)
{
    struct error err;
    AUTO_FREE(check_report) report = {0};
    int status = EXIT_FAILURE;
    if (!check_catalog(options->words[1], &report, &err)) {
        status = console_fail(&err);
    } else if (options->json) {
        char *formats = strlist_join(&report.formats, ",");
        status = console_print_json(json_pack(
            "{s:o, s:o, s:I, s:I, s:I, s:o, s:o}", "path", json_text(options->words[1]), "format",
            json_text(*formats ? formats : NULL), "models", (json_int_t)report.model_count,
            "events", (json_int_t)report.event_count, "metrics", (json_int_t)report.metric_count,
            "faults", json_texts(&report.faults), "notes", json_texts(&report.notes)));
        free(formats);
    } else {
        status = print_report(&report);
    }
    if (report.fault_count)
        status = EXIT_FAILURE;
    return status;
}

static const struct action {
    const char *word, *argument; /* the argument is in brackets when it may be left out */
    int (*run)(const struct options *options);
    bool imports;
} actions[] = {
    {"list", "", list_catalogs, false},          {"models", "", list_models, false},
    {"import", " [PATH]", catalog_import, true}, {"update", " [GIT-URL]", catalog_update, true},
    {"remove", " NAME", remove_catalog, false},  {"check", " PATH", check_path, false},
};

static bool is_called_rightly(const struct action *action, const struct options *options,
                              struct error *err)
{
    size_t most = *action->argument ? 2 : 1;
    size_t least = strchr(action->argument, '[') ? 1 : most;
    if ((options->name || options->force) && !action->imports)
        return error_usage(err, "%s is for catalog import and catalog update",
                           options->name ? "--name" : "--force");
    if (options->word_count > most || (options->word_count < least && most > 1))
        return error_usage(err, "usage: pmtop catalog %s%s", action->word, action->argument);
    return true;
}

int command_catalog(const struct invocation *call)
{
    const struct options *options = &call->options;
    const char *word = options->word_count ? options->words[0] : "list";
    struct error err;
    error_usage(&err,
                "unknown action \"%.100s\"; catalog takes list, models, import, update, "
                "remove or check",
                word);
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        if (text_equal(actions[i].word, word) && is_called_rightly(&actions[i], options, &err))
            return actions[i].run(options);
    }
    return console_fail(&err);
}
