/* What `info` and the Machine view tell about a machine. */
#ifndef PMTOP_SESSION_FACTS_FACTS_H
#define PMTOP_SESSION_FACTS_FACTS_H

#include "catalog/catalog.h"
#include "session/facts/panel.h"

/* Adds the panels for the catalog's machine and model, the most telling first. None is empty. */
void facts_collect(const struct catalog *catalog, struct facts *facts);

/* The best name of the machine's own CPU. */
const char *facts_cpu_name(const struct catalog *catalog);

#endif
