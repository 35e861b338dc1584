#include "term/tty/rescue.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/text.h"

enum {
    HANDOVER_SECONDS = 2,
    TERMINAL_PATIENCE_MS = 500
};

static struct termios saved_modes;
static char saved_sequence[256];
static atomic_bool armed;
static exhaustion_handler *next_handler;
static pthread_t drawing_thread;
static atomic_bool exhausted;

static void restore(void)
{
    if (!armed)
        return;
    /* A terminal that has stopped reading must not keep us from ending. */
    if (poll(&(struct pollfd){STDOUT_FILENO, POLLOUT, 0}, 1, TERMINAL_PATIENCE_MS) != 0)
        (void)!write(STDOUT_FILENO, saved_sequence, strlen(saved_sequence));
    tcsetattr(STDIN_FILENO, TCSANOW, &saved_modes);
    armed = false;
}

static void end_exhausted(void)
{
    restore();
    if (next_handler)
        next_handler();
}

/* The thread that draws has to do it, or it would go on drawing on the restored terminal. */
static void on_exhaustion(void)
{
    if (!pthread_equal(pthread_self(), drawing_thread)) {
        if (!atomic_exchange(&exhausted, true))
            pthread_kill(drawing_thread, SIGABRT);
        sleep(HANDOVER_SECONDS);
    }
    end_exhausted();
}

static void on_fatal_signal(int number)
{
    if (exhausted)
        end_exhausted();
    restore();
    raise(number);
}

void rescue_set_sequence(const char *sequence)
{
    text_copy(saved_sequence, sizeof(saved_sequence), sequence);
}

void rescue_arm(const struct termios *modes)
{
    static const int fatal[] = {SIGSEGV, SIGBUS,  SIGILL,  SIGFPE, SIGABRT,
                                SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};
    saved_modes = *modes;
    drawing_thread = pthread_self();
    armed = true;
    atexit(restore); /* curses calls exit() when some of its allocations fail */
    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        struct sigaction action;
        if (sigaction(fatal[i], NULL, &action) != 0 || action.sa_handler != SIG_DFL)
            continue;
        action.sa_handler = on_fatal_signal;
        action.sa_flags = (int)SA_RESETHAND;
        sigaction(fatal[i], &action, NULL);
    }
    next_handler = mem_on_exhaustion(on_exhaustion);
}

void rescue_disarm(void)
{
    if (atomic_exchange(&armed, false))
        mem_on_exhaustion(next_handler);
}
