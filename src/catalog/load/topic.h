/* Topics for the formats that have none. */
#ifndef PMTOP_CATALOG_LOAD_TOPIC_H
#define PMTOP_CATALOG_LOAD_TOPIC_H

/* One of the topics that Linux's tables use, judged by the words in a core event's name. */
const char *topic_from_name(const char *name);

#endif
