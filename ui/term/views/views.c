#include "term/views/views.h"

#include "term/views/catalog.h"
#include "term/views/functions.h"
#include "term/views/live.h"
#include "term/views/machine.h"
#include "term/views/page.h"
#include "term/views/processes.h"
#include "term/views/sets.h"
#include "term/views/topdown.h"
#include "term/views/zoom.h"

const struct view *const all_views[VIEW_COUNT] = {
    [VIEW_LIVE] = &live_view,           [VIEW_CATALOG] = &catalog_view,
    [VIEW_TOPDOWN] = &topdown_view,     [VIEW_PROCESSES] = &processes_view,
    [VIEW_MACHINE] = &machine_view,     [VIEW_SETS] = &sets_view,
    [VIEW_ZOOM] = &zoom_view,           [VIEW_PAGE] = &page_view,
    [VIEW_FUNCTIONS] = &functions_view,
};
