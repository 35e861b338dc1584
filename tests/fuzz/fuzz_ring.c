/* The input is what a CPU's ring holds. Whatever it is, the owners add up to the readings. */
#include "base/clock.h"
#include "count/count.h"
#include "fake/script.h"

static void check_sum(const struct frame *frame)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < frame->owner_count; i++)
        sum += frame->columns[0].owner_counts[i];
    if (sum != frame->columns[0].readings[0].count)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_t *script = json_pack("{s:{s:s}, s:i}", "machine", "arch", "riscv64", "cpus", 1);
    struct machine *machine = machine_open(fake_run_script(script, true), &fake_kernel);
    struct error error;
    struct counting *counting = count_create(machine, &(struct target){0}, 0, &error);
    struct event_part part = {.encoding = {.type = PERF_TYPE_SOFTWARE}};
    const struct event clock = {.parts = {&part, 1, 1}, .is_clock = true, .state = STATE_AVAILABLE};
    uint32_t id = 0;
    count_add(counting, (const struct event *[]){&clock}, 1, false, &id);
    count_set_attribution(counting, true);
    count_start(counting, COUNT_IN_CALLER, &error);

    uint64_t *words = memcpy(mem_alloc(size + 1), data, size);
    for (int tick = 0; tick < 2; tick++) {
        for (int change = 0; change < 8; change++)
            fake_switch(0, 0, 0);
        fake_advance(NS_PER_MS);
        fake_write_ring(0, words, size / sizeof words[0]);
        check_sum(count_now(counting));
    }
    free(words);
    count_destroy(counting);
    machine_close(machine);
    fake_stop();
    json_decref(script);
    return 0;
}
