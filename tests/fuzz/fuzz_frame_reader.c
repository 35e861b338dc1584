/* Any file either is refused or replays, forwards and after a seek, as a recording or a log. */
#include <sys/mman.h>
#include <unistd.h>

#include "base/files/save.h"
#include "record/reader.h"
#include "session/stored/replay_source.h"

static void read_watches(const struct frame_source *source)
{
    vec_each(watch, &source->selection.watches) {
        struct evaluator evaluator;
        evaluator_bind(&evaluator, results_history(source->results), *watch);
        vec_each(group, results_rows(source->results, *watch, BY_CORE)) {
            evaluator_read(&evaluator, group, results_shown_frame(source->results));
            evaluator_total(&evaluator, group, results_shown_frame(source->results));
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

static void play(struct frame_reader *reader)
{
    struct error err;
    struct replay_source replay = {0};
    struct frame_source *source = &replay.source;
    source_init(source, NULL, NULL, bare_catalogs(), 2);
    replay_source_init(&replay, reader->log != NULL);
    while (frame_reader_next(reader, &err) == READ_FRAME &&
           replay_source_follow(&replay, &reader->file.header, false, &err)) {
        results_add(source->results, &reader->file.store.frame);
        read_watches(source);
    }
    replay_source_free(&replay);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const int fd = memfd_create("tape", 0);
    if (fd < 0 || save_write_all(fd, (const char *)data, size) || lseek(fd, 0, SEEK_SET))
        abort();
    struct error err;
    struct frame_reader *reader = frame_reader_from_fd(fd, "tape", NULL, &err);
    if (!reader)
        return 0;
    struct frame_reader_mark start = {0};
    frame_reader_mark(reader, &start);
    play(reader);
    vec_each(mark, &reader->profiles)
        json_decref(frame_reader_profile(reader, mark, &err));
    if (frame_reader_return(reader, &start, &err))
        play(reader);
    record_header_free(&start.header);
    frame_reader_close(reader);
    return 0;
}
