/* The user's settings, over the defaults of config/settings.json. */
#ifndef PMTOP_CONFIG_SETTINGS_H
#define PMTOP_CONFIG_SETTINGS_H

#include <stdint.h>

#include "base/error.h"
#include "base/json.h"

enum theme_choice {
    THEME_AUTO,
    THEME_DARK,
    THEME_LIGHT,
    THEME_MONO
};
enum pane_style {
    STYLE_PANES,
    STYLE_HEAT,
    STYLE_TABLE
};

enum setting {
    SETTING_INTERVAL = 1,
    SETTING_THEME = 2,
    SETTING_PANE_STYLE = 4,
    SETTING_START_SET = 8
};

struct settings {
    uint32_t interval_ms;
    enum theme_choice theme;
    enum pane_style pane_style;
    char *start_set;
    bool unread; /* the defaults stand in for a file that did not load, and must not replace it */
    unsigned wrong; /* of enum setting: where a default stands in for a wrong value */
};

/* A missing file is no failure. On failure the defaults stand in for what was wrong, and the
 * settings are freed too. */
bool settings_load(struct settings *settings, struct error *err);

/* Lays the values of a file's decoded text over `settings`. Those that are wrong are noted in
 * `wrong`, with a line each in `err`. Returns the text's JSON, for the caller to release, or NULL.
 */
json_t *settings_overlay(struct settings *settings, const char *text, const char *name,
                         struct error *err);

/* Keeps the keys that it does not know, and a wrong value until the user has chosen another than
 * the default. Never replaces a file that it cannot read. */
bool settings_save(struct settings *settings, struct error *err);

void settings_free(struct settings *settings);

#endif
