/* A file descriptor that an option names by its number. */
#ifndef PMTOP_CLI_OPTIONS_DESCRIPTOR_H
#define PMTOP_CLI_OPTIONS_DESCRIPTOR_H

#include "base/error.h"

/* It must be one that pmtop was started with, and allow `access`: O_RDONLY or O_WRONLY. */
bool descriptor_parse(const char *text, int access, int *fd, struct error *err);

#endif
