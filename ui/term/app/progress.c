#include "term/app/progress.h"

#include <signal.h>

#include "term/tty/keyboard.h"
#include "term/tty/screen.h"
#include "term/widgets/graph.h"

enum {
    BAR_WIDTH = 60
};

static bool is_told_to_end(void)
{
    sigset_t waiting;
    sigpending(&waiting);
    return sigismember(&waiting, SIGINT) || sigismember(&waiting, SIGTERM) ||
           sigismember(&waiting, SIGHUP);
}

bool progress_show(void *data, uint64_t done, uint64_t in_all)
{
    struct canvas *canvas = data;
    const double share = in_all ? (double)done / (double)in_all : 0;
    struct rect area = canvas_clear(canvas);
    rect_take_top(&area, area.height / 2 - 1);
    canvas_message(canvas, rect_take_top(&area, 1),
                   TEXT_OF("Reading, %d%% done. Esc stops here.", (int)(100 * share)));
    const struct rect bar =
        rect_inset(rect_take_top(&area, 1), max_int((area.width - BAR_WIDTH) / 2, 1), 0);
    canvas_fill(canvas, bar, canvas->glyphs->track, ROLE_BORDER);
    graph_draw_bar(canvas, bar, share, ROLE_ACCENT);
    screen_show(canvas);

    for (struct key_input input; keyboard_read(&input);) {
        if (input.key == K_ESCAPE || input.key == 'q')
            return false;
    }
    return !is_told_to_end();
}
