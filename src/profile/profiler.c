/* Reading a library's symbols takes longer than a ring takes to fill. So one thread, the reader,
 * only copies records out of the rings, and another, the analyser, makes stacks of them. */
#include "profile/profiler.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files/file.h"
#include "profile/analysis.h"

enum {
    READ_PAUSE_MS = 40, /* short, so that a process is looked at while it lives */
    FIRST_REPORT_MS = 60,
    KEPT_ROOM = 2 * MIB,      /* of a batch, for the next one */
    BACKLOG_LIMIT = 32 * MIB, /* past it the rings fill, and the kernel counts what is lost */
};

struct queued_record {
    uint64_t time_ns;
    size_t word; /* where it starts in the batch */
};

struct batch {
    VEC(uint64_t) words;
    VEC(struct queued_record) records;
    uint64_t report_ns; /* when a profile is due, the time of `counts`; else 0 */
    struct sampler_counts counts;
    bool is_last;
};

struct profiler {
    struct sampler sampler;
    struct analysis analysis;
    uint64_t interval_ns;
    int stop_fd, wake_fd;
    pthread_t reader, analyser;
    bool has_analysis, has_reader, has_analyser;
    uint64_t scratch[RECORD_WORDS];

    pthread_mutex_t lock; /* over the next four */
    pthread_cond_t filled;
    struct batch backlog;
    struct profile waiting;
    bool has_waiting;

    struct line_reader lines; /* of the object that was last asked about */
    uint32_t lines_object;
    uint64_t lines_limit;
    enum lines_outcome lines_outcome;
};

/* What causes a record was written before it, on whichever CPU. So once every ring has been read up
 * to one time, sorting puts each mapping ahead of its samples. Later records stay in the ring. */
static void drain(struct profiler *profiler, struct ring *ring, uint64_t until_ns)
{
    struct batch *batch = &profiler->backlog;
    const uint64_t head = ring_head(ring);
    for (const struct perf_event_header *record;
         (record = ring_record(ring, ring->position, head, profiler->scratch));
         ring->position += record->size) {
        struct record_trailer origin;
        if (!sample_decode_origin(record, &origin))
            continue;
        if (origin.time_ns > until_ns)
            break;
        vec_push(&batch->records, (struct queued_record){origin.time_ns, batch->words.count});
        vec_reserve(&batch->words, batch->words.count + record->size / sizeof(uint64_t));
        sample_copy_record(batch->words.items + batch->words.count, record,
                           profiler->sampler.fields);
        batch->words.count += record->size / sizeof(uint64_t);
    }
    ring_release(ring, 0);
}

/* False if the analyser is too far behind. */
static bool read_rings(struct profiler *profiler, bool reports, bool is_last)
{
    const struct sampler_counts counts =
        reports ? sampler_read(&profiler->sampler) : (struct sampler_counts){0};
    const uint64_t now_ns = profiler->sampler.kernel->now_ns();
    struct batch *batch = &profiler->backlog;
    pthread_mutex_lock(&profiler->lock);
    const bool has_room = is_last || batch->words.count * sizeof(uint64_t) < BACKLOG_LIMIT;
    if (has_room) {
        vec_each(cpu, &profiler->sampler.cpus)
            drain(profiler, &cpu->ring, now_ns);
        if (reports) {
            batch->report_ns = now_ns;
            batch->counts = counts;
        }
        batch->is_last = is_last;
        pthread_cond_signal(&profiler->filled);
    }
    pthread_mutex_unlock(&profiler->lock);
    return has_room;
}

static void *read_until_stopped(void *data)
{
    struct profiler *profiler = data;
    VEC(struct pollfd) waited = {0};
    vec_push(&waited, (struct pollfd){profiler->stop_fd, POLLIN, 0});
    vec_each(cpu, &profiler->sampler.cpus)
        vec_push(&waited, (struct pollfd){cpu->fd, POLLIN, 0});
    uint64_t pause_ns = FIRST_REPORT_MS * NS_PER_MS, due_ns = clock_now_ns() + pause_ns;
    for (bool has_room = true; !waited.items[0].revents;) {
        poll(waited.items, has_room ? waited.count : 1, has_room ? READ_PAUSE_MS : 1);
        vec_each(entry, &waited)
            entry->fd = entry->revents & ~POLLIN ? -1 : entry->fd;
        const bool reports = clock_now_ns() >= due_ns;
        has_room = read_rings(profiler, reports, false);
        if (reports && has_room) {
            pause_ns = 2 * pause_ns < profiler->interval_ns ? 2 * pause_ns : profiler->interval_ns;
            due_ns = clock_now_ns() + pause_ns;
        }
    }
    vec_free(&waited);
    return NULL;
}

static int compare_records(const void *left, const void *right)
{
    const struct queued_record *a = left, *b = right;
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns ? -1 : 1;
    return (a->word > b->word) - (a->word < b->word);
}

static void report(struct profiler *profiler, const struct batch *batch)
{
    struct profile profile;
    analysis_report(&profiler->analysis, &batch->counts, batch->report_ns, &profile);
    pthread_mutex_lock(&profiler->lock);
    profile_free(&profiler->waiting);
    profiler->waiting = profile;
    profiler->has_waiting = true;
    eventfd_write(profiler->wake_fd, 1);
    pthread_mutex_unlock(&profiler->lock);
}

static void analyse(struct profiler *profiler, struct batch *batch)
{
    vec_sort(&batch->records, compare_records);
    vec_each(record, &batch->records) {
        if (batch->report_ns && record->time_ns > batch->report_ns) {
            report(profiler, batch);
            batch->report_ns = 0;
        }
        analysis_take(&profiler->analysis, (const void *)&batch->words.items[record->word]);
    }
    if (batch->report_ns)
        report(profiler, batch);
    maps_sweep(&profiler->analysis.stacks.maps, false);
    batch->words.count = batch->records.count = batch->report_ns = 0;
    if (batch->words.capacity * sizeof(uint64_t) > KEPT_ROOM)
        vec_free(&batch->words);
}

static void *analyse_until_last(void *data)
{
    struct profiler *profiler = data;
    struct batch batch = {0};
    while (!batch.is_last) {
        pthread_mutex_lock(&profiler->lock);
        while (!profiler->backlog.records.count && !profiler->backlog.report_ns)
            pthread_cond_wait(&profiler->filled, &profiler->lock);
        const struct batch emptied = batch;
        batch = profiler->backlog;
        profiler->backlog = emptied;
        pthread_mutex_unlock(&profiler->lock);
        analyse(profiler, &batch);
    }
    vec_free(&batch.words);
    vec_free(&batch.records);
    return NULL;
}

/* Signals are the caller's business. */
static bool start_threads(struct profiler *profiler, struct error *err)
{
    profiler->stop_fd = eventfd(0, EFD_CLOEXEC);
    profiler->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    int failure = profiler->stop_fd < 0 || profiler->wake_fd < 0 ? errno : 0;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (!failure)
        failure = pthread_create(&profiler->analyser, NULL, analyse_until_last, profiler);
    profiler->has_analyser = !failure;
    if (!failure)
        failure = pthread_create(&profiler->reader, NULL, read_until_stopped, profiler);
    profiler->has_reader = !failure;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return !failure || error_set(err, "cannot start to sample: %s", strerror(failure));
}

struct profiler *profiler_start(const struct machine *machine,
                                const struct profile_request *request, uint32_t interval_ms,
                                struct error *err)
{
    if (!libdw_load(err))
        return NULL;
    struct profiler *profiler = mem_alloc(sizeof(*profiler));
    profiler->stop_fd = profiler->wake_fd = -1;
    /* Each report also forgets the tasks that are gone, so there must be some. */
    profiler->interval_ns = (interval_ms ? interval_ms : 2 * INTERVAL_DEFAULT_MS) * NS_PER_MS;
    pthread_mutex_init(&profiler->lock, NULL);
    pthread_cond_init(&profiler->filled, NULL);
    profiler->has_analysis = sampler_open(&profiler->sampler, machine, request, err);
    if (profiler->has_analysis)
        analysis_init(&profiler->analysis, &profiler->sampler, request, machine->kernel->now_ns());
    if (profiler->has_analysis && start_threads(profiler, err))
        return profiler;
    profiler_destroy(profiler);
    return NULL;
}

int profiler_wake_fd(const struct profiler *profiler)
{
    return profiler->wake_fd;
}

bool profiler_take(struct profiler *profiler, struct profile *profile)
{
    pthread_mutex_lock(&profiler->lock);
    const bool any = profiler->has_waiting;
    if (any) {
        eventfd_t count;
        eventfd_read(profiler->wake_fd, &count);
        profile_free(profile);
        *profile = profiler->waiting;
        profiler->waiting = (struct profile){0};
        profiler->has_waiting = false;
    }
    pthread_mutex_unlock(&profiler->lock);
    return any;
}

void profiler_stop(struct profiler *profiler)
{
    if (!profiler->has_analyser)
        return;
    sampler_stop(&profiler->sampler);
    if (profiler->has_reader) {
        eventfd_write(profiler->stop_fd, 1);
        pthread_join(profiler->reader, NULL);
    }
    read_rings(profiler, true, true);
    pthread_join(profiler->analyser, NULL);
    profiler->has_analyser = profiler->has_reader = false;
    sampler_close(&profiler->sampler);
    vec_free(&profiler->backlog.words);
    vec_free(&profiler->backlog.records);
}

unsigned profiler_counters(const struct profiler *profiler)
{
    const struct sampler *sampler = &profiler->sampler;
    vec_each(site, &sampler->opened) {
        if (sampler->is_hardware && !site->only_listens)
            return site->check_fd >= 0 ? 2 : 1;
    }
    return 0;
}

static enum lines_outcome open_lines(struct profiler *profiler, uint32_t object, uint64_t limit)
{
    if (profiler->lines_object == object &&
        (profiler->lines_outcome != LINES_TOO_LARGE || limit <= profiler->lines_limit))
        return profiler->lines_outcome;
    line_reader_close(&profiler->lines);
    const int fd = objects_open_debug_info(&profiler->analysis.stacks.maps.objects, object);
    profiler->lines_object = object;
    profiler->lines_limit = limit;
    profiler->lines_outcome = fd < 0 ? LINES_NONE : line_reader_open(&profiler->lines, fd, limit);
    return profiler->lines_outcome;
}

enum lines_outcome profiler_find_lines(struct profiler *profiler, struct profile *profile,
                                       uint32_t function, uint64_t limit)
{
    bool found = false, too_large = false;
    vec_each(spot, &profile->spots) {
        if (spot->function != function)
            continue;
        const enum lines_outcome outcome =
            spot->object ? open_lines(profiler, spot->object, limit) : LINES_NONE;
        struct source_line line;
        if (outcome == LINES_FOUND && line_reader_find(&profiler->lines, spot->address, &line)) {
            spot->file = arena_strdup(&profile->texts, line.file);
            spot->text = arena_strdup(&profile->texts, line.text);
            spot->line = line.number;
        }
        spot->object = outcome == LINES_TOO_LARGE ? spot->object : 0;
        too_large |= outcome == LINES_TOO_LARGE;
        found |= spot->file != NULL;
    }
    return too_large ? LINES_TOO_LARGE : found ? LINES_FOUND : LINES_NONE;
}

const char *profiler_lines_advice(enum lines_outcome outcome)
{
    return outcome == LINES_TOO_LARGE
               ? "Its debug information is past the limit of 1 GiB."
               : "For source lines, build with -g, or install its debug symbols.";
}

void profiler_destroy(struct profiler *profiler)
{
    if (!profiler)
        return;
    profiler_stop(profiler);
    sampler_close(&profiler->sampler);
    line_reader_close(&profiler->lines);
    if (profiler->has_analysis)
        analysis_free(&profiler->analysis);
    profile_free(&profiler->waiting);
    if (profiler->stop_fd >= 0)
        close(profiler->stop_fd);
    if (profiler->wake_fd >= 0)
        close(profiler->wake_fd);
    pthread_cond_destroy(&profiler->filled);
    pthread_mutex_destroy(&profiler->lock);
    free(profiler);
}
