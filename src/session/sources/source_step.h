/* What came of asking a source for its next frame. */
#ifndef PMTOP_SESSION_SOURCES_SOURCE_STEP_H
#define PMTOP_SESSION_SOURCES_SOURCE_STEP_H

enum source_step {
    SOURCE_FRAME,
    SOURCE_WAITING, /* there is no frame yet */
    SOURCE_END,
    SOURCE_FAILED
};

#endif
