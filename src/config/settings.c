#include "config/settings.h"

#include "base/files/embedded.h"
#include "base/files/places.h"
#include "base/text.h"
#include "config/stored.h"

#define DEFAULTS "config/settings.json"
#define SETTINGS_FILE "config.json"

struct choice {
    const char *key;
    const char *names[5]; /* by value, ending in NULL */
};

static const struct choice themes = {"theme", {"auto", "dark", "light", "mono"}};
static const struct choice styles = {"pane_style", {"panes", "heat", "table"}};

/* Leaves `*chosen` alone when the key is absent. */
static bool get_choice(const json_t *root, const struct choice *choice, unsigned *chosen,
                       struct error *err)
{
    const json_t *value = json_member(root, choice->key);
    if (!value || json_is_null(value))
        return true;
    char written[32];
    text_copy(written, sizeof(written), json_is_string(value) ? json_string_value(value) : "");
    for (unsigned i = 0; choice->names[i]; i++) {
        if (text_equal_any_case(text_trim(written), choice->names[i])) {
            *chosen = i;
            return true;
        }
    }
    AUTO_FREE(strbuf) known = {0};
    for (size_t i = 0; choice->names[i]; i++)
        strbuf_addf(&known, "%s\"%s\"", i ? ", " : "", choice->names[i]);
    error_set(err, "\"%s\" must be one of %s", choice->key, strbuf_text(&known));
    return false;
}

static bool get_start_set(const json_t *root, char **start_set, struct error *err)
{
    const json_t *value = json_member(root, "start_set");
    if (!value || json_is_null(value))
        return true;
    if (!json_is_string(value))
        return error_set(err, "\"start_set\" must be a set's name in quotes, such as \"overview\"");
    char *copy = mem_strdup(json_string_value(value));
    const char *name = text_trim(copy);
    if (*name) {
        free(*start_set);
        *start_set = mem_strdup(name);
    }
    free(copy);
    return true;
}

static void note_wrong(struct settings *settings, enum setting which, const char *name,
                       struct error *cause, struct error *err)
{
    error_prefix(cause, "%s", name);
    struct error all = *cause;
    if (settings->wrong)
        error_set(&all, "%s\n%s", err->text, cause->text);
    *err = all;
    settings->wrong |= which;
}

json_t *settings_overlay(struct settings *settings, const char *text, const char *name,
                         struct error *err)
{
    json_t *root = stored_parse(text, name, err);
    if (!root)
        return NULL;
    unsigned theme = settings->theme, style = settings->pane_style;
    struct error cause;
    if (!stored_get_interval(root, &settings->interval_ms, &cause))
        note_wrong(settings, SETTING_INTERVAL, name, &cause, err);
    if (!get_choice(root, &themes, &theme, &cause))
        note_wrong(settings, SETTING_THEME, name, &cause, err);
    if (!get_choice(root, &styles, &style, &cause))
        note_wrong(settings, SETTING_PANE_STYLE, name, &cause, err);
    if (!get_start_set(root, &settings->start_set, &cause))
        note_wrong(settings, SETTING_START_SET, name, &cause, err);
    settings->theme = (enum theme_choice)theme;
    settings->pane_style = (enum pane_style)style;
    return root;
}

static json_t *overlay_file(struct settings *settings, const char *path, struct error *err)
{
    if (stored_is_absent(path))
        return json_pack("{s:i}", "version", STORED_VERSION);
    char *text = file_read_text(path, STORED_SIZE_LIMIT, err);
    json_t *root = text ? settings_overlay(settings, text, path, err) : NULL;
    free(text);
    return root;
}

static struct settings defaults(void)
{
    struct settings settings = {0};
    struct error unused;
    json_decref(settings_overlay(&settings, embedded_text(DEFAULTS), DEFAULTS, &unused));
    return settings;
}

bool settings_load(struct settings *settings, struct error *err)
{
    *settings = defaults();

    struct error homeless;
    char *path = places_config(SETTINGS_FILE, &homeless);
    json_t *root = path ? overlay_file(settings, path, err) : NULL;
    settings->unread = path && !root;
    json_decref(root);
    free(path);
    return !settings->unread && !settings->wrong;
}

/* Of enum setting. */
static unsigned at_default(const struct settings *settings)
{
    struct settings plain = defaults();
    const unsigned same =
        (settings->interval_ms == plain.interval_ms ? SETTING_INTERVAL : 0) |
        (settings->theme == plain.theme ? SETTING_THEME : 0) |
        (settings->pane_style == plain.pane_style ? SETTING_PANE_STYLE : 0) |
        (text_equal(settings->start_set, plain.start_set) ? SETTING_START_SET : 0);
    settings_free(&plain);
    return same;
}

static bool rewrite(struct settings *settings, const char *path, struct error *err)
{
    struct settings old = {0};
    json_t *root = overlay_file(&old, path, err);
    settings_free(&old);
    if (!root)
        return error_prefix(err, "the settings were not saved, as their file cannot be read");
    if (settings->unread) {
        json_decref(root);
        return error_set(
            err,
            "the settings were not saved, as %s could not be read at the start; start pmtop again",
            path);
    }

    /* What was wrong at the start may have been mended since, and that stays too. */
    const unsigned kept = (settings->wrong | old.wrong) & at_default(settings);
    stored_put(root, "version", json_integer(STORED_VERSION));
    if (!(kept & SETTING_INTERVAL))
        stored_put(root, "interval_ms", json_integer(settings->interval_ms));
    if (!(kept & SETTING_THEME))
        stored_put(root, themes.key, json_string(themes.names[settings->theme]));
    if (!(kept & SETTING_PANE_STYLE))
        stored_put(root, styles.key, json_string(styles.names[settings->pane_style]));
    if (!(kept & SETTING_START_SET))
        stored_put(root, "start_set", settings->start_set ? json_text(settings->start_set) : NULL);
    bool ok = stored_write(path, root, SAVE_REPLACE, err);
    if (ok)
        settings->wrong = kept;
    json_decref(root);
    return ok;
}

bool settings_save(struct settings *settings, struct error *err)
{
    char *path = places_config(SETTINGS_FILE, err);
    int lock = -1;
    bool ok = path && stored_lock(path, &lock, err) && rewrite(settings, path, err);
    stored_unlock(lock);
    free(path);
    return ok;
}

void settings_free(struct settings *settings)
{
    free(settings->start_set);
    settings->start_set = NULL;
}
