#include "term/tty/glyphs.h"

/* clang-format off */
const struct glyphs unicode_glyphs = {
    .across = U'─', .down = U'│', .tick = U'┤',
    .top_left = U'╭', .top_right = U'╮', .bottom_left = U'╰', .bottom_right = U'╯',
    .rising = {U'▁', U'▂', U'▃', U'▄', U'▅', U'▆', U'▇', U'█'},
    .growing = {U'▏', U'▎', U'▍', U'▌', U'▋', U'▊', U'▉', U'█'},
    .heat = {U'·', U'░', U'▒', U'▓', U'█'},
    .tiles = {U'·', U'▪', U'■', U'■', U'■'},
    .dotted = {U'⣀', U'⣀', U'⣤', U'⣤', U'⣶', U'⣶', U'⣿', U'⣿'},
    .track = U'·', .offline = U'×', .cut = U'…', .caret = U'▏', .thumb = U'┃',
    .yes = "✓", .no = "✗", .folded = "▸", .unfolded = "▾", .pointer = "›", .flag = "◆",
    .dot = "·", .at_least = "≥", .waiting = "…", .up = "↑", .down_arrow = "↓", .recording = "●",
    .plus_minus = "±", .frame_edge = "▏", .times = "×",
};

const struct glyphs ascii_glyphs = {
    .across = '-', .down = '|', .tick = '|',
    .top_left = '+', .top_right = '+', .bottom_left = '+', .bottom_right = '+',
    .rising = {'_', '.', '-', '-', '=', '=', '#', '#'},
    .growing = {'-', '-', '-', '=', '=', '=', '#', '#'},
    .heat = {'.', '-', '+', '*', '#'},
    .tiles = {'.', '-', '+', '*', '#'},
    .dotted = {'_', '.', '.', '.', ':', ':', ':', ':'},
    .track = '.', .offline = 'x', .cut = '>', .caret = '_', .thumb = '#',
    .yes = "+", .no = "x", .folded = "+", .unfolded = "-", .pointer = ">", .flag = "!",
    .dot = "-", .at_least = ">", .waiting = "...", .up = "^", .down_arrow = "v", .recording = "*",
    .plus_minus = "+-", .frame_edge = "|", .times = "x",
};
/* clang-format on */
