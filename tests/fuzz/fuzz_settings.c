/* Whatever the text, the settings stay within their ranges. */
#include <assert.h>

#include "base/clock.h"
#include "config/settings.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = mem_strndup((const char *)data, size);
    struct settings settings = {.interval_ms = INTERVAL_DEFAULT_MS};
    struct error err;
    json_decref(settings_overlay(&settings, text, "input", &err));
    assert(settings.interval_ms >= INTERVAL_MIN_MS && settings.interval_ms <= INTERVAL_MAX_MS);
    assert(settings.theme <= THEME_MONO && settings.pane_style <= STYLE_TABLE);
    settings_free(&settings);
    free(text);
    return 0;
}
