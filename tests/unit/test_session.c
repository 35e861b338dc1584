/* Many sessions in one process, on the real kernel. */
#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

#include "base/files/file.h"
#include "session/selection_state.h"
#include "session/session.h"
#include "support/counting.h"

enum {
    RUNS = 20
};

static struct machine *machine;
static struct catalogs *catalogs;

static size_t count_descriptors(void)
{
    struct strlist names = {0};
    file_list("/proc/self/fd", &names);
    const size_t count = names.count;
    strlist_free(&names);
    return count;
}

/* A bit for each classic signal that is blocked, and another for each that is not at its default.
 */
static uint64_t signal_state(void)
{
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    uint64_t state = 0;
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        state =
            state << 2 | (sigismember(&blocked, number) ? 2U : 0U) | (action.sa_handler != SIG_DFL);
    }
    return state;
}

static struct session *start(char *const command[])
{
    struct error err;
    struct session *session = session_create();
    const struct session_settings settings = {
        .machine = machine,
        .catalogs = catalogs,
        .target = &(struct target){.kind = TARGET_COMMAND},
        .command = command,
        .command_stdio = (const int[]){-1, -1, -1},
    };
    assert_true(session_open_live(session, &settings, &err));
    assert_true(selection_add(session_selection(session), "faults", NULL, &err));
    session_set_interval(session, 0);
    assert_true(session_start(session, COUNT_IN_CALLER, &err));
    return session;
}

static void run_to_the_end(void)
{
    struct error err;
    struct session *session = start((char *[]){(char[]){"false"}, NULL});
    assert_true(session_release_command(session, &err));
    assert_int_equal(session_run(session, -1, NULL, NULL, &err), SOURCE_END);
    assert_false(session_signal_command(session, SIGTERM));
    assert_int_equal(session_command(session)->status, 1);

    const struct results *results = session_results(session);
    struct evaluator faults;
    results_bind(results, &faults, session_selection(session)->watches.items[0]);
    assert_true(
        evaluator_total(&faults, results_all(results), results_shown_frame(results)).number > 0);
    session_close(session);
}

static void fail_and_give_up(void)
{
    struct error err;
    struct session *session = start((char *[]){(char[]){"/no/such/command"}, NULL});
    assert_false(session_release_command(session, &err));
    session_close(session);
    session_close(start((char *[]){(char[]){"true"}, NULL}));
}

static void sessions_leave_no_descriptor_signal_state_or_zombie(void **state)
{
    if (!machine->permission.own_tasks)
        skip();
    const size_t descriptors = count_descriptors();
    const uint64_t signals = signal_state();
    for (int run = 0; run < RUNS; run++) {
        run_to_the_end();
        fail_and_give_up();
    }
    assert_int_equal(count_descriptors(), descriptors);
    assert_int_equal(signal_state(), signals);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    assert_int_equal(errno, ECHILD);
}

static int open_host(void **state)
{
    static const struct catalog_options options;
    struct error err;
    machine = machine_open(reader_live(), &kernel_linux);
    catalogs = catalogs_open(machine, &options, &err);
    return catalogs ? 0 : -1;
}

static int close_host(void **state)
{
    catalogs_close(catalogs);
    machine_close(machine);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sessions_leave_no_descriptor_signal_state_or_zombie),
    };
    return cmocka_run_group_tests(tests, open_host, close_host);
}
