#include "term/tty/theme.h"

#include <stdlib.h>
#include <string.h>

enum {
    BLACK,
    RED,
    GREEN,
    YELLOW,
    BLUE,
    MAGENTA,
    CYAN,
    WHITE,
    OWN = -1
};

/* `either` has the mid tones that read on black and on white, for a background that we cannot
 * know. `basic` is for terminals with eight colours. */
static const struct {
    short either, dark, light, basic;
} palette[ROLE_COUNT] = {
    [ROLE_PLAIN] = {OWN, OWN, OWN, OWN},
    [ROLE_MUTED] = {244, 246, 242, OWN},
    [ROLE_BORDER] = {242, 239, 249, OWN},
    [ROLE_ACCENT] = {32, 75, 25, CYAN},
    [ROLE_GOOD] = {35, 78, 28, GREEN},
    [ROLE_WARN] = {166, 215, 130, YELLOW},
    [ROLE_BAD] = {167, 203, 160, RED},
    [ROLE_MATCH] = {134, 221, 91, MAGENTA},

    /* Red, orange and yellow mean "look here", so ramps and graphs do without them. */
    [ROLE_HEAT] = {60, 60, 146, BLUE},
    [ROLE_HEAT + 1] = {67, 67, 110, BLUE},
    [ROLE_HEAT + 2] = {32, 74, 32, CYAN},
    [ROLE_HEAT + 3] = {39, 117, 19, CYAN},
    [ROLE_SERIES] = {32, 75, 26, BLUE},
    [ROLE_SERIES + 1] = {35, 78, 29, GREEN},
    [ROLE_SERIES + 2] = {98, 141, 97, MAGENTA},
    [ROLE_SERIES + 3] = {37, 80, 30, CYAN},
    [ROLE_SERIES + 4] = {69, 111, 61, BLUE},
    [ROLE_SERIES + 5] = {72, 115, 65, GREEN},

    /* These are backgrounds, under black text. */
    [ROLE_FLAME_USER] = {209, 209, 216, YELLOW},
    [ROLE_FLAME_USER + 1] = {215, 215, 222, YELLOW},
    [ROLE_FLAME_USER + 2] = {221, 221, 223, YELLOW},
    [ROLE_FLAME_USER + 3] = {216, 216, 217, YELLOW},
    [ROLE_FLAME_LIBC] = {116, 116, 152, GREEN},
    [ROLE_FLAME_LIBC + 1] = {115, 115, 151, GREEN},
    [ROLE_FLAME_KERNEL] = {183, 183, 183, MAGENTA},
    [ROLE_FLAME_KERNEL + 1] = {147, 147, 189, MAGENTA},
    [ROLE_FLAME_PLAIN] = {248, 246, 252, WHITE},
};

/* Some terminals tell their background in COLORFGBG, as its last number. */
static enum theme_choice detect(void)
{
    const char *setting = getenv("COLORFGBG");
    const char *background = setting ? strrchr(setting, ';') : NULL;
    if (!background || background[1] < '0' || background[1] > '9')
        return THEME_AUTO;
    return strcmp(background, ";7") == 0 || strcmp(background, ";15") == 0 ? THEME_LIGHT
                                                                           : THEME_DARK;
}

static bool is_filled(enum style role)
{
    return role == ROLE_CURSOR || role == ROLE_BADGE || role == ROLE_ALERT;
}

static struct look mono_look(enum style role)
{
    return (struct look){
        .foreground = OWN,
        .background = OWN,
        .bold = role == ROLE_ACCENT || role == ROLE_MATCH || role == ROLE_BAD || role == ROLE_ALERT,
        .dim = role == ROLE_BORDER,
        .reverse = is_filled(role),
    };
}

static struct look filled_look(enum theme_choice theme, enum style role, bool basic)
{
    if (role == ROLE_ALERT)
        return (struct look){.foreground = basic ? BLACK : 16, .background = basic ? YELLOW : 214};
    if (basic)
        return (struct look){.foreground = BLACK, .background = CYAN};
    if (role == ROLE_CURSOR && theme == THEME_LIGHT)
        return (struct look){.foreground = 16, .background = 153};
    return (struct look){.foreground = 231, .background = role == ROLE_CURSOR ? 24 : 25};
}

struct look theme_look(enum theme_choice theme, enum style role, int colours)
{
    if (theme == THEME_MONO || colours < 8)
        return mono_look(role);
    if (theme == THEME_AUTO)
        theme = detect();
    if (is_filled(role))
        return filled_look(theme, role, colours < 256);

    struct look look = {.foreground = palette[role].either, .background = OWN};
    if (colours < 256) {
        look.foreground = palette[role].basic;
        look.dim = role == ROLE_MUTED || role == ROLE_BORDER;
    } else if (theme == THEME_DARK) {
        look.foreground = palette[role].dark;
    } else if (theme == THEME_LIGHT) {
        look.foreground = palette[role].light;
    }
    if (role >= ROLE_FLAME_USER)
        return (struct look){.foreground = colours < 256 ? BLACK : 16,
                             .background = look.foreground};
    return look;
}

const char *theme_title(enum theme_choice theme)
{
    static const char *const titles[] = {
        [THEME_AUTO] = "for any background",
        [THEME_DARK] = "for a dark background",
        [THEME_LIGHT] = "for a light background",
        [THEME_MONO] = "without colour",
    };
    return titles[theme];
}
