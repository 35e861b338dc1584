/* Any file either is refused or replays, forwards and after a seek, as a recording or a log. */
#include <sys/mman.h>
#include <unistd.h>

#include "base/save.h"
#include "record/tape.h"
#include "session/stored/binding.h"

static void read_watches(const struct monitor *monitor)
{
    vec_each(watch, &monitor->selection.watches) {
        struct gauge gauge;
        gauge_bind(&gauge, &monitor->history, *watch);
        vec_each(group, monitor_rows(monitor, *watch, BY_CORE)) {
            gauge_read(&gauge, group, monitor_shown_frame(monitor));
            gauge_total(&gauge, group, monitor_shown_frame(monitor));
        }
    }
}

/* Once for all inputs. */
static struct catalogs *bare_catalogs(void)
{
    static const struct catalog_options options;
    static struct catalogs *catalogs;
    if (!catalogs) {
        struct error err;
        json_t *description = json_pack("{s:s}", "arch", "riscv64");
        struct reader *reader = reader_from_json(description, "description", &err);
        json_decref(description);
        catalogs = catalogs_open(machine_open(reader, NULL), &options, &err);
    }
    return catalogs;
}

static void play(struct tape *tape)
{
    struct error err;
    struct monitor *monitor = monitor_create(NULL, bare_catalogs());
    struct binding binding = {0};
    binding_init(&binding, monitor, tape->log != NULL, 2);
    while (tape_next(tape, &err) == TAPE_FRAME &&
           binding_follow(&binding, &tape->setup, false, &err)) {
        monitor_feed(monitor, &tape->store.frame);
        read_watches(monitor);
    }
    monitor_destroy(monitor);
    binding_free(&binding);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const int fd = memfd_create("tape", 0);
    if (fd < 0 || save_write_all(fd, (const char *)data, size) || lseek(fd, 0, SEEK_SET))
        abort();
    struct error err;
    struct tape *tape = tape_from_fd(fd, "tape", NULL, &err);
    if (!tape)
        return 0;
    struct tape_mark start = {0};
    tape_mark(tape, &start);
    play(tape);
    if (tape_return(tape, &start, &err))
        play(tape);
    setup_free(&start.setup);
    tape_close(tape);
    return 0;
}
