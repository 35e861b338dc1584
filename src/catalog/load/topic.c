#include "catalog/load/topic.h"

#include <string.h>

#include "base/mem.h"

enum {
    CLUE_LIMIT = 14
};

const char *topic_from_name(const char *name)
{
    static const struct {
        const char *topic;
        const char *clues[CLUE_LIMIT];
    } topics[] = {
        {"virtual memory", {"TLB", "PAGE_WALK", "EPT.", "ERAT"}},
        {"frontend", {"FRONTEND", "ICACHE", "IDQ", "DSB", "BACLEAR", "DECODE", "FETCH_STALL"}},
        {"floating point", {"FP_", "FPU", "FLOP", "SSE_", "SIMD", "X87", "MMX", "FLOAT"}},
        {"memory", {"L3_MISS", "DRAM", "HLE_", "RTM_", "TX_", "MEM_TRANS", "MISALIGN", "BUS_"}},
        {"cache",
         {"CACHE", "L1D", "L1I", "L1_", "L2", "L3", "LLC", "OFFCORE", "OCR.", "MEM_", "PREFETCH",
          "SNOOP"}},
    };
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        for (size_t clue = 0; clue < CLUE_LIMIT && topics[i].clues[clue]; clue++) {
            if (strcasestr(name, topics[i].clues[clue]))
                return topics[i].topic;
        }
    }
    return "pipeline";
}
