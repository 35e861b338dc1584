#include "term/app/keys.h"

#include <stdio.h>

enum {
    LIVE = 1U << VIEW_LIVE,
    CATALOG = 1U << VIEW_CATALOG,
    TOPDOWN = 1U << VIEW_TOPDOWN,
    PROCESSES = 1U << VIEW_PROCESSES,
    MACHINE = 1U << VIEW_MACHINE,
    SETS = 1U << VIEW_SETS,
    FUNCTIONS = 1U << VIEW_FUNCTIONS,
    ZOOM = 1U << VIEW_ZOOM,
    PAGE = 1U << VIEW_PAGE,
    ALL = (1U << VIEW_COUNT) - 1,
    NUMBERS = LIVE | ZOOM | TOPDOWN | PROCESSES,
};

/* The first row that matches wins, and the key bar takes its rows in this order. */
/* clang-format off */
const struct binding bindings[] = {
    {"Live", {' '}, DO_TOGGLE, LIVE | ZOOM, "Stop watching the pane's event", "remove", LIVE, 0},
    {NULL, {K_ENTER}, DO_OPEN, LIVE, "Zoom into the pane", "zoom", LIVE, 0},
    {NULL, {K_ENTER}, DO_OPEN, ZOOM, "In a zoomed pane: the processes on that CPU", "processes", ZOOM, 0},
    {NULL, {'/'}, DO_SEARCH, ALL & ~(CATALOG | PROCESSES | FUNCTIONS), "Search the catalog for more", "add", LIVE, 0},
    {NULL, {'a'}, DO_GROUP, LIVE | ZOOM, "Rows by CPU, core, cache, socket, node or uncore unit", "group", LIVE | ZOOM, 0},
    {NULL, {'v'}, DO_STYLE, LIVE, "Panes, heat maps or a table", "style", LIVE, 0},
    {NULL, {'>'}, DO_SORT_ON, LIVE | ZOOM, "Sort by number, highest or lowest", "sort", ZOOM, 0},
    {NULL, {'<'}, DO_SORT_BACK, LIVE | ZOOM, "The same, the other way round", NULL, 0, 0},
    {NULL, {'K'}, DO_MOVE_BACK, LIVE, "Move the pane towards the start", NULL, 0, 0},
    {NULL, {'J'}, DO_MOVE_ON, LIVE, "Move the pane towards the end", NULL, 0, 0},

    {"Catalog", {' '}, DO_TOGGLE, CATALOG, "Watch, or stop watching", "watch", CATALOG, 0},
    {NULL, {K_ENTER}, DO_OPEN, CATALOG, "All that is known about it; unfold a topic", "details", CATALOG, 0},
    {NULL, {'/'}, DO_SEARCH, CATALOG, "Search; arrows move, Enter keeps the query, Esc clears it", "search", CATALOG, 0},
    {NULL, {'f'}, DO_FILTER, CATALOG, "Only what can count, metrics, the watched; deprecated too", "filter", CATALOG, 0},

    {"Top-down", {K_ENTER}, DO_OPEN, TOPDOWN, "Open or close a node; on a leaf, sample its event", "open", TOPDOWN, 0},
    {NULL, {'d'}, DO_DRILL, TOPDOWN, "Drill: keep the path to the bottleneck open, and only that", "drill", TOPDOWN, 0},
    {NULL, {'a'}, DO_GROUP, TOPDOWN, "Split the node by socket or by CPU", "split", TOPDOWN, 0},
    {NULL, {' '}, DO_TOGGLE, TOPDOWN, "Watch the node in Live too", "watch", TOPDOWN, 0},

    {"Processes", {K_ENTER}, DO_OPEN, PROCESSES, "Its functions, for the sorted column's event", "functions", PROCESSES, 0},
    {NULL, {'F'}, DO_FOLLOW, PROCESSES, "Count only this row's processes; Esc in Live undoes it", "follow", PROCESSES, 0},
    {NULL, {'a'}, DO_GROUP, PROCESSES, "Rows by process, name, thread or cgroup", "group", PROCESSES, 0},
    {NULL, {'>'}, DO_SORT_ON, PROCESSES, "Sort by the next column", "sort", PROCESSES, 0},
    {NULL, {'<'}, DO_SORT_BACK, PROCESSES, "Sort by the column before", NULL, 0, 0},
    {NULL, {'f', '/'}, DO_FILTER, PROCESSES, "Filter by pid, name, user, command line or cgroup", "filter", PROCESSES, 0},

    {"Machine", {K_ENTER}, DO_OPEN, MACHINE, "Show the counter set or event in the catalog", "show in catalog", MACHINE, 0},

    {"Sets", {K_ENTER, ' '}, DO_OPEN, SETS, "Load the set", "load", SETS, 0},
    {NULL, {'R'}, DO_RENAME, SETS, "Rename it", "rename", SETS, 0},
    {NULL, {'d', K_DELETE}, DO_DELETE, SETS, "Delete it", "delete", SETS, 0},
    {NULL, {'P'}, DO_PERF_COMMAND, SETS, "Show it as a perf stat command", "perf", SETS, 0},
    {NULL, {'*'}, DO_START_WITH, SETS, "Start with it from now on", "start with", SETS, 0},

    {"Functions", {K_ENTER}, DO_OPEN, FUNCTIONS, "The function's lines, callers and callees; go to one of them", "lines", FUNCTIONS, 0},
    {NULL, {'v'}, DO_STYLE, FUNCTIONS, "A list, a call tree or a flame graph", "style", FUNCTIONS, 0},
    {NULL, {' '}, DO_TOGGLE, FUNCTIONS, "Fold a branch of the tree; widen a frame of the flame graph", NULL, 0, 0},
    {NULL, {'>'}, DO_SORT_ON, FUNCTIONS, "Sample the next event", "event", FUNCTIONS, USE_LIVE},
    {NULL, {'<'}, DO_SORT_BACK, FUNCTIONS, "Sample the event before", NULL, 0, USE_LIVE},
    {NULL, {'w'}, DO_OFF_CPU, FUNCTIONS, "Where threads wait, or the event again", "waits", FUNCTIONS, USE_LIVE},
    {NULL, {'/', 'f'}, DO_FILTER, FUNCTIONS, "Filter by function or module", "filter", FUNCTIONS, 0},
    {NULL, {'x'}, DO_EXPORT, FUNCTIONS, "Export as folded stacks or for pprof", "export", FUNCTIONS, 0},

    {"Time", {'p', 'Z'}, DO_FREEZE, ALL, "Freeze the picture; counting goes on", "pause", NUMBERS | FUNCTIONS, USE_LIVE},
    {NULL, {'p', 'Z'}, DO_PLAY, ALL, "In a replay: play or pause", "play", NUMBERS, USE_REPLAY},
    {NULL, {'['}, DO_STEP_BACK, ALL, "One interval back", "earlier", ZOOM, 0},
    {NULL, {']'}, DO_STEP_ON, ALL, "One interval on", "later", ZOOM, 0},
    {NULL, {'{'}, DO_LEAP_BACK, ALL, "A tenth of the history or recording back", NULL, 0, 0},
    {NULL, {'}'}, DO_LEAP_ON, ALL, "A tenth on", NULL, 0, 0},
    {NULL, {'m'}, DO_PEAK, ALL, "Go to the chosen pane's peak", NULL, 0, 0},
    {NULL, {'n'}, DO_NEXT_SPIKE, ALL, "The next firing of the trigger, or else the next spike", NULL, 0, 0},
    {NULL, {'N'}, DO_PREVIOUS_SPIKE, ALL, "The one before", NULL, 0, 0},
    {NULL, {','}, DO_MORE_TIME, ALL, "Graphs show more time", NULL, 0, 0},
    {NULL, {'.'}, DO_LESS_TIME, ALL, "Graphs show less time", NULL, 0, 0},
    {NULL, {'w'}, DO_TRIGGER, ALL & ~FUNCTIONS, "Set a trigger: mark when a formula holds", NULL, 0, 0},
    {NULL, {'+', '='}, DO_LONGER, ALL, "A longer interval; in a replay, play slower", NULL, 0, 0},
    {NULL, {'-'}, DO_SHORTER, ALL, "A shorter interval; in a replay, play faster", NULL, 0, 0},
    {NULL, {'t'}, DO_TOTALS, ALL, "Rates, or running totals", "totals", PROCESSES | TOPDOWN, 0},
    {NULL, {'z'}, DO_ZERO, ALL, "Zero the totals, or the profile", "zero", FUNCTIONS, USE_LIVE},
    {NULL, {'r'}, DO_RECORD, ALL, "Start or stop recording", NULL, 0, USE_LIVE},

    {"Everywhere", {K_ESCAPE}, DO_BACK, ALL, "Back out of one level", "back", ZOOM | PAGE | CATALOG | FUNCTIONS, 0},
    {NULL, {'W'}, DO_SAVE_SET, ALL, "Save the selection as a set", "save", LIVE | CATALOG | SETS, 0},
    {NULL, {'e'}, DO_TYPE_EVENT, ALL, "Type an event, or a NAME=FORMULA", "type event", LIVE | CATALOG, 0},
    {NULL, {'1', '2', '3', '4', '5', '6', '7'}, DO_VIEW, ALL, "Go to that view", NULL, 0, 0},
    {NULL, {K_TAB}, DO_NEXT_VIEW, ALL, "The next view", NULL, 0, 0},
    {NULL, {K_BACK_TAB}, DO_PREVIOUS_VIEW, ALL, "The view before", NULL, 0, 0},
    {NULL, {'o'}, DO_OUTPUT, ALL, "The COMMAND's output", NULL, 0, USE_LIVE},
    {NULL, {'T'}, DO_THEME, ALL, "Colours: any background, dark, light, none", NULL, 0, 0},
    {NULL, {'S'}, DO_SAVE_SETTINGS, ALL, "Keep the interval, colours and pane style as settings", NULL, 0, 0},
    {NULL, {CONTROL('l')}, DO_REDRAW, ALL, "Redraw", NULL, 0, 0},
    {NULL, {'q', K_F10, CONTROL('c')}, DO_QUIT, ALL, "Quit", "quit", ALL, 0},
    {NULL, {'?', 'h', K_F1}, DO_HELP, ALL, "Help", "help", ALL, 0},

    {"Moving", {K_UP, 'k', K_WHEEL_UP}, DO_UP, ALL, "Up", NULL, 0, 0},
    {NULL, {K_DOWN, 'j', K_WHEEL_DOWN}, DO_DOWN, ALL, "Down", NULL, 0, 0},
    {NULL, {K_LEFT}, DO_LEFT, ALL, "Left; fold", NULL, 0, 0},
    {NULL, {K_RIGHT}, DO_RIGHT, ALL, "Right; unfold", NULL, 0, 0},
    {NULL, {K_PAGE_UP}, DO_PAGE_UP, ALL, "A page up", NULL, 0, 0},
    {NULL, {K_PAGE_DOWN}, DO_PAGE_DOWN, ALL, "A page down", NULL, 0, 0},
    {NULL, {K_HOME, 'g'}, DO_FIRST, ALL, "To the start", NULL, 0, 0},
    {NULL, {K_END, 'G'}, DO_LAST, ALL, "To the end", NULL, 0, 0},
};
/* clang-format on */

const size_t binding_count = COUNT_OF(bindings);

const char prompt_keys_help[] =
    "In every prompt, Ctrl-U clears the text, Ctrl-W deletes a word, and Esc cancels.";

bool binding_applies(const struct binding *binding, bool replaying)
{
    return binding->use != (replaying ? USE_LIVE : USE_REPLAY);
}

const struct binding *binding_find(int key, enum view_id view, bool replaying)
{
    for (const struct binding *binding = bindings; binding < bindings + binding_count; binding++) {
        if (!(binding->views & 1U << view) || !binding_applies(binding, replaying))
            continue;
        for (size_t i = 0; i < BINDING_KEYS && binding->keys[i]; i++) {
            if (binding->keys[i] == key)
                return binding;
        }
    }
    return NULL;
}

const char *key_name(char out[static KEY_NAME_SIZE], int key)
{
    static const struct {
        int key;
        const char *name;
    } names[] = {
        {' ', "Space"},      {K_ENTER, "Enter"},        {K_ESCAPE, "Esc"},
        {K_TAB, "Tab"},      {K_BACK_TAB, "Shift-Tab"}, {K_UP, "Up"},
        {K_DOWN, "Down"},    {K_LEFT, "Left"},          {K_RIGHT, "Right"},
        {K_PAGE_UP, "PgUp"}, {K_PAGE_DOWN, "PgDn"},     {K_HOME, "Home"},
        {K_END, "End"},      {K_DELETE, "Del"},         {K_F1, "F1"},
        {K_F10, "F10"},      {K_WHEEL_UP, "wheel"},     {K_WHEEL_DOWN, "wheel"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i].key == key)
            return names[i].name;
    }
    snprintf(out, KEY_NAME_SIZE, key < ' ' ? "Ctrl-%c" : "%c", key < ' ' ? key + 'A' - 1 : key);
    return out;
}

void binding_name_keys(const struct binding *binding, struct strbuf *out)
{
    for (size_t i = 0; i < BINDING_KEYS && binding->keys[i]; i++) {
        char name[KEY_NAME_SIZE];
        strbuf_addf(out, "%s%s", i ? ", " : "", key_name(name, binding->keys[i]));
    }
}
