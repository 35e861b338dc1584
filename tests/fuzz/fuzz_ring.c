/* The input is what a CPU's ring holds. Whatever it is, the owners add up to the readings. */
#include <errno.h>

#include "base/clock.h"
#include "count/count.h"
#include "fake/model.h"
#include "fake/script.h"

enum {
    LARGER_RINGS = 5
};

static void check_sum(const struct frame *frame)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < frame->task_count; i++)
        sum += frame->columns[0].task_counts[i];
    if (sum != frame->columns[0].readings[0].count)
        abort();
}

static uint32_t add_clock(struct counting *counting)
{
    struct event_part part = {
        .encoding = {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK}};
    const struct event clock = {.parts = {&part, 1, 1}, .is_clock = true, .state = STATE_AVAILABLE};
    uint32_t id = 0;
    count_add(counting, (const struct event *[]){&clock}, 1, false, &id);
    return id;
}

/* Once for all inputs, since starting reads the name of every task. */
static struct counting *start(void)
{
    json_t *script = json_pack("{s:{s:s}, s:i}", "machine", "arch", "riscv64", "cpus", 1);
    const struct machine *machine = machine_open(fake_run_script(script, true), &fake_kernel);
    json_decref(script);
    struct error error;
    struct counting *counting = count_create(machine, &(struct target){0}, 0, &error);
    count_set_attribution(counting, true);
    count_start(counting, COUNT_IN_CALLER, &error);
    /* Clearing a full-sized ring would take most of the time, so only the smallest is granted. */
    fake.fail_call = FAKE_MAP;
    fake.fail_at = model.census.calls[FAKE_MAP] + 1;
    fake.fail_count = LARGER_RINGS;
    fake.fail_error = EPERM;
    return counting;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct counting *counting;
    if (!counting)
        counting = start();
    model.last_id = 1; /* so that the seeds' ids are those of the leader and the clock */
    const uint32_t id = add_clock(counting);
    count_commit(counting);
    uint64_t *words = memcpy(mem_alloc(size + 1), data, size);
    for (int tick = 0; tick < 2; tick++) {
        fake_switch(0, 0, 0);
        fake_advance(NS_PER_MS);
        fake_write_ring(0, words, size / sizeof words[0]);
        check_sum(count_now(counting));
    }
    free(words);
    count_remove(counting, &id, 1);
    count_commit(counting);
    return 0;
}
