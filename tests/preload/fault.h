/* What the libraries that fail the Nth call share. FAULT_AT is N; with 0 nothing fails. The file
 * FAULT_LOG gets a line for the call that failed, and at a normal end the number of calls and of
 * descriptors left open. */
#ifndef PMTOP_PRELOAD_FAULT_H
#define PMTOP_PRELOAD_FAULT_H

#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    FAULT_DESCRIPTORS_SEEN = 256
};

static atomic_long fault_calls;
static long fault_at;
static const char *fault_log;
static int fault_inherited;

/* Straight to the kernel, as the C library's functions may be the ones that fail. */
static void fault_note(const char *key, const char *value)
{
    char line[512];
    snprintf(line, sizeof(line), "%s %.400s\n", key, value);
    const long fd = syscall(SYS_openat, AT_FDCWD, fault_log, O_WRONLY | O_APPEND | O_CREAT, 0666);
    syscall(SYS_write, fd, line, strlen(line));
    syscall(SYS_close, fd);
}

static int fault_open_descriptors(void)
{
    int count = 0;
    for (int fd = 0; fd < FAULT_DESCRIPTORS_SEEN; fd++)
        count += fcntl(fd, F_GETFD) >= 0;
    return count;
}

/* Counts a call, and tells whether it is the one to fail. */
static bool fault_is_due(const char *call, const char *subject)
{
    if (!fault_log || ++fault_calls != fault_at)
        return false;
    fault_note("call", call);
    fault_note("subject", subject);
    return true;
}

__attribute__((constructor)) static void fault_begin(void)
{
    unsetenv("LD_PRELOAD"); /* the programs that pmtop starts are not on trial */
    const char *at = getenv("FAULT_AT");
    fault_at = at ? strtol(at, NULL, 10) : 0;
    fault_inherited = fault_open_descriptors();
    fault_log = getenv("FAULT_LOG");
}

__attribute__((destructor)) static void fault_end(void)
{
    char number[32];
    snprintf(number, sizeof(number), "%ld", (long)fault_calls);
    fault_note("calls", number);
    snprintf(number, sizeof(number), "%d", fault_open_descriptors() - fault_inherited);
    fault_note("leaked", number);
    fault_log = NULL;
}

#endif
