#include "profile/sample.h"

#include <sys/sysmacros.h>

struct words {
    const uint64_t *next;
    size_t left;
    bool overrun;
};

static const uint64_t *take_words(struct words *words, uint64_t count)
{
    const uint64_t *taken = words->next;
    words->overrun |= count > words->left;
    if (words->overrun)
        return NULL;
    words->next += count;
    words->left -= (size_t)count;
    return taken;
}

static uint64_t take_word(struct words *words)
{
    const uint64_t *word = take_words(words, 1);
    return word ? *word : 0;
}

static void take_user_state(struct words *words, struct sample *sample)
{
    const uint64_t abi = take_word(words);
    sample->has_user_side = abi != PERF_SAMPLE_REGS_ABI_NONE;
    const uint64_t *registers = take_words(
        words, sample->has_user_side ? (uint64_t)__builtin_popcountll(UNWIND_REGISTER_MASK) : 0);
    sample->user.registers = abi == PERF_SAMPLE_REGS_ABI_64 ? registers : NULL;
    const uint64_t room = take_word(words);
    sample->user.stack = (const unsigned char *)take_words(words, room / sizeof(uint64_t));
    const uint64_t filled = room ? take_word(words) : 0;
    words->overrun |= filled > room || room % sizeof(uint64_t);
    sample->user.stack_size = (size_t)filled;
}

bool sample_decode(const struct perf_event_header *record, uint64_t fields, struct sample *sample)
{
    struct record_trailer origin;
    if (!sample_decode_origin(record, &origin))
        return false;
    const unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    *sample = (struct sample){
        .time_ns = origin.time_ns,
        .pid = (pid_t)origin.task.pid,
        .tid = (pid_t)origin.task.tid,
        .in_kernel = mode == PERF_RECORD_MISC_KERNEL,
        .in_guest = mode != PERF_RECORD_MISC_KERNEL && mode != PERF_RECORD_MISC_USER,
        .is_exact = record->misc & PERF_RECORD_MISC_EXACT_IP,
    };
    struct words words = {(const uint64_t *)(const void *)(record + 1),
                          record->size / sizeof(uint64_t) - 1, false};
    sample->ip = take_word(&words);
    take_words(&words, sizeof(origin) / sizeof(uint64_t));
    sample->period = fields & PERF_SAMPLE_PERIOD ? take_word(&words) : 0;
    const uint64_t length = take_word(&words);
    sample->chain = take_words(&words, length);
    sample->chain_length = (size_t)length;
    if (fields & PERF_SAMPLE_REGS_USER)
        take_user_state(&words, sample);
    return !words.overrun;
}

/* The room for the stack is followed by one word, which tells how much of it is filled. */
void sample_copy_record(uint64_t *copy, const struct perf_event_header *record, uint64_t fields)
{
    const size_t last = record->size / sizeof(uint64_t) - 1;
    const unsigned char *start = (const void *)record, *end = start + last * sizeof(uint64_t);
    struct sample sample;
    copy[last] = ((const uint64_t *)(const void *)record)[last];
    if (record->type == PERF_RECORD_SAMPLE && sample_decode(record, fields, &sample) &&
        sample.user.stack_size)
        end = sample.user.stack + sample.user.stack_size;
    memcpy(copy, start, (size_t)(end - start));
}

struct mmap2_layout {
    struct perf_event_header header;
    struct task_id task;
    uint64_t start, length, offset;
    union {
        struct {
            uint32_t major, minor;
            uint64_t inode, generation;
        } file;
        struct {
            uint8_t size, unused[3], bytes[BUILD_ID_LIMIT];
        } build_id;
    };
    uint32_t protection, flags;
    char path[];
};

bool sample_decode_mmap(const struct perf_event_header *record, struct mmap_record *mmap)
{
    const struct mmap2_layout *layout = (const void *)record;
    if (record->size <= sizeof(*layout) ||
        !memchr(layout->path, '\0', record->size - sizeof(*layout)))
        return false;
    *mmap = (struct mmap_record){
        .pid = (pid_t)layout->task.pid,
        .range = {layout->start, layout->start + layout->length, layout->offset, NULL},
        .path = layout->path};
    if (!(record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)) {
        mmap->file_id.device = makedev(layout->file.major, layout->file.minor);
        mmap->file_id.inode = layout->file.inode;
    } else if (layout->build_id.size <= BUILD_ID_LIMIT) {
        mmap->file_id.build_id.size = layout->build_id.size;
        memcpy(mmap->file_id.build_id.bytes, layout->build_id.bytes, layout->build_id.size);
    }
    return true;
}

bool sample_decode_origin(const struct perf_event_header *record, struct record_trailer *origin)
{
    const size_t first = sizeof(*record) + sizeof(uint64_t); /* in a sample, after the address */
    const bool is_sample = record->type == PERF_RECORD_SAMPLE;
    if (record->size < (is_sample ? first : sizeof(*record)) + sizeof(*origin))
        return false;
    memcpy(origin, (const char *)record + (is_sample ? first : record->size - sizeof(*origin)),
           sizeof(*origin));
    return true;
}
