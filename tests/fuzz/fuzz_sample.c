/* The input is the body of a sample, and of a mapping's record. What is decoded lies inside it. */
#include "profile/sample.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size = size < UINT16_MAX - 16 ? size / 8 * 8 : 0;
    struct perf_event_header *record = mem_alloc(sizeof(*record) + size);
    *record = (struct perf_event_header){PERF_RECORD_SAMPLE, size ? (uint16_t)(data[0] << 8) : 0,
                                         (uint16_t)(sizeof(*record) + size)};
    memcpy(record + 1, data, size);
    const unsigned char *end = (const unsigned char *)record + record->size;
    struct sample sample;
    if (sample_decode(record, SAMPLE_FIELDS | PERF_SAMPLE_REGS_USER, &sample) &&
        ((const unsigned char *)(sample.chain + sample.chain_length) > end ||
         sample.user.stack + sample.user.stack_size > end))
        abort();
    uint64_t *copy = mem_alloc(record->size);
    sample_copy_record(copy, record, SAMPLE_FIELDS | PERF_SAMPLE_REGS_USER);
    free(copy);
    struct mmap_record mmap;
    if (sample_decode_mmap(record, &mmap) &&
        (const unsigned char *)mmap.path + strlen(mmap.path) >= end)
        abort();
    free(record);
    return 0;
}
