/* on_cue N: start a thread and say "ready". At the first line of input, take N page faults in each
 * of the main thread, that thread, a new thread and a child, and say "done". End with the input. */
#include "workload.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>

static uint64_t faults;
static pthread_barrier_t cue;

static void *work(void *waits)
{
    if (waits)
        pthread_barrier_wait(&cue);
    take_faults(faults);
    return NULL;
}

static void say_and_wait(const char *word)
{
    char line[16];
    puts(word);
    fflush(stdout);
    if (!fgets(line, sizeof line, stdin))
        exit(0);
}

int main(int argc, char **argv)
{
    faults = count_argument(argc, argv);
    pthread_t threads[2];
    pthread_barrier_init(&cue, NULL, 2);
    pthread_create(&threads[0], NULL, work, &cue);
    say_and_wait("ready");
    work(&cue);
    pthread_create(&threads[1], NULL, work, NULL);
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    if (fork() == 0) {
        work(NULL);
        _exit(0);
    }
    wait(NULL);
    say_and_wait("done");
    return 0;
}
