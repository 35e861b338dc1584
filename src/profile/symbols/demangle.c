/* A short name can refer to its own parts so that its text, or just the work on it, grows without
 * end. libiberty has no way to be told to stop, so it is jumped out of: by the callback when the
 * text is full, and by a timer on the thread's CPU time. */
#include "profile/symbols/demangle.h"

#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define HAVE_DECL_BASENAME 1
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#include "base/clock.h"

/* glibc has had this name only since 2.41. */
#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

enum {
    PATIENCE_MS = 20, /* a real name takes microseconds */
};

enum ending {
    ENDING_RETURNED,
    ENDING_FULL,
    ENDING_LATE,
};

struct output {
    char *text;
    size_t length;
};

static _Thread_local sigjmp_buf way_out;
static _Thread_local volatile sig_atomic_t is_demangling;

static void take_piece(const char *piece, size_t length, void *data)
{
    struct output *output = data;
    const size_t room = DEMANGLED_SIZE - 1 - output->length, taken = length < room ? length : room;
    memcpy(output->text + output->length, piece, taken);
    output->length += taken;
    output->text[output->length] = '\0';
    if (taken < length)
        siglongjmp(way_out, ENDING_FULL);
}

static void give_up(__attribute__((unused)) int number)
{
    if (is_demangling)
        siglongjmp(way_out, ENDING_LATE);
}

static bool try_demanglers(char out[static DEMANGLED_SIZE], const char *name)
{
    switch (sigsetjmp(way_out, 0)) {
    case ENDING_FULL:
        return true;
    case ENDING_LATE:
        return false;
    default:
        is_demangling = true;
        /* Rust's older names are valid C++ names too, so Rust goes first. */
        return rust_demangle_callback(name, DMGL_NO_OPTS, take_piece, &(struct output){out, 0}) ||
               cplus_demangle_v3_callback(name, DMGL_NO_OPTS, take_piece, &(struct output){out, 0});
    }
}

const char *demangle(char out[static DEMANGLED_SIZE], const char *name)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGVTALRM};
    event.sigev_notify_thread_id = gettid();
    timer_t timer;
    if (name[0] != '_' || !name[1] || !strchr("ZRG", name[1]) ||
        timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0)
        return name;
    sigset_t alarm, before;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGVTALRM);
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = give_up}, NULL);
    pthread_sigmask(SIG_UNBLOCK, &alarm, &before);
    const struct timespec patience = {.tv_nsec = PATIENCE_MS * NS_PER_MS};
    timer_settime(timer, 0, &(struct itimerspec){patience, patience}, NULL);
    out[0] = '\0';
    const bool demangled = try_demanglers(out, name);
    is_demangling = false;
    timer_delete(timer);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return demangled && out[0] ? out : name;
}
