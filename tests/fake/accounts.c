/* The fake machine's /proc/stat. docs/development/testing.md says how busy its CPUs are. */
#include "base/clock.h"
#include "fake/model.h"
#include "machine/cpu_times.h"

/* Of a CPU with the load 1. */
static const double usual_busy = 0.5;

static double share_of(int cpu, int64_t config, double otherwise)
{
    vec_each(rule, &fake.rules) {
        if (rule->type == PERF_TYPE_SOFTWARE && rule->config == config &&
            (rule->cpu == FAKE_ANY || rule->cpu == cpu))
            otherwise = rule->rate / (double)NS_PER_SECOND;
    }
    return otherwise;
}

bool accounts_reread(const char *path, struct strbuf *text)
{
    enum {
        BUSY_CONFIG = 0x20000,
        STEAL_CONFIG
    };
    (void)path;
    model_enter();
    const double steps = (double)model.now_ns / CPU_TIMES_STEP_NS;
    strbuf_add(text, "cpu  0 0 0 0 0 0 0 0 0 0\n");
    cpuset_each(cpu, &model.online) {
        const double busy = share_of(cpu, BUSY_CONFIG, usual_busy * rates_steady_load(cpu, cpu));
        const double steal = share_of(cpu, STEAL_CONFIG, 0);
        strbuf_addf(text, "cpu%d %.0f 0 0 %.0f 0 0 0 %.0f 0 0\n", cpu, steps * busy,
                    busy + steal < 1 ? steps * (1 - busy - steal) : 0, steps * steal);
    }
    model_leave();
    return true;
}
