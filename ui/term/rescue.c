#include "term/rescue.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/text.h"

static struct termios saved_modes;
static char saved_sequence[256];
static atomic_bool armed;
static exhaustion_handler *next_handler;

static void restore(void)
{
    if (!atomic_exchange(&armed, false))
        return;
    (void)!write(STDOUT_FILENO, saved_sequence, strlen(saved_sequence));
    tcsetattr(STDIN_FILENO, TCSANOW, &saved_modes);
}

static void on_fatal_signal(int number)
{
    restore();
    raise(number);
}

static void on_exhaustion(void)
{
    restore();
    if (next_handler)
        next_handler();
}

void rescue_arm(const struct termios *modes, const char *sequence)
{
    static const int fatal[] = {SIGSEGV, SIGBUS,  SIGILL,  SIGFPE, SIGABRT,
                                SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};
    saved_modes = *modes;
    text_copy(saved_sequence, sizeof(saved_sequence), sequence);
    armed = true;
    next_handler = mem_on_exhaustion(on_exhaustion);
    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        struct sigaction action;
        if (sigaction(fatal[i], NULL, &action) != 0 || action.sa_handler != SIG_DFL)
            continue;
        action.sa_handler = on_fatal_signal;
        action.sa_flags = (int)SA_RESETHAND;
        sigaction(fatal[i], &action, NULL);
    }
}

void rescue_disarm(void)
{
    if (atomic_exchange(&armed, false))
        mem_on_exhaustion(next_handler);
}
