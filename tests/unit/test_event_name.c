
#include "base/mem.h"
#include "event/name.h"
#include "support/unit.h"

static void modifiers_leave_the_name_and_give_the_mode(void **state)
{
    static const struct {
        const char *text, *name, *core_type;
        enum mode mode;
    } cases[] = {
        {"cycles", "cycles", "", MODE_ALL},
        {"cycles:upp", "cycles", "", MODE_USER},
        {"cycles:u:k", "cycles", "", MODE_ALL},
        {"cycles:h", "cycles", "", MODE_KERNEL},
        {"cpu_atom/cycles/k", "cycles", "cpu_atom", MODE_KERNEL},
        {"cpu_core/cycles:u/", "cycles", "cpu_core", MODE_USER},
        {"msr@tsc@", "msr/tsc/", "", MODE_ALL},
        {"sched:sched_switch", "sched:sched_switch", "", MODE_ALL},
        {"MEM_INST_RETIRED.ANY:R", "MEM_INST_RETIRED.ANY:R", "", MODE_ALL},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct event_name parts;
        event_name_parse(&parts, cases[i].text);
        assert_string_equal(parts.name, cases[i].name);
        assert_string_equal(parts.core_type, cases[i].core_type);
        assert_int_equal(parts.mode, cases[i].mode);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(modifiers_leave_the_name_and_give_the_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
