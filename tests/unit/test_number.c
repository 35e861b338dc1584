/* Numbers and CPU lists, to and from text. */
#include "base/containers/cpuset.h"
#include "base/number.h"
#include "support/unit.h"

static void whole_numbers_are_decimal_or_hex(void **state)
{
    static const char *const refused[] = {"",
                                          "0x",
                                          "-1",
                                          "+1",
                                          "1 2",
                                          "1.0",
                                          "1a",
                                          "0x1g",
                                          "18446744073709551616",
                                          "0x10000000000000000"};
    uint64_t value = 0;
    assert_true(number_parse(" 010\n", &value) && value == 10);
    assert_true(number_parse("0XfF", &value) && value == 255);
    assert_true(number_parse_hex("10", &value) && value == 16);
    assert_true(number_parse("18446744073709551615", &value) && value == UINT64_MAX);
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(number_parse(refused[i], &value));
}

static void reals_are_finite(void **state)
{
    double value = 0;
    assert_true(number_parse_real(" 2.5e-1 ", &value) && value == 0.25);
    assert_false(number_parse_real("nan", &value) || number_parse_real("1e999", &value) ||
                 number_parse_real("1,5", &value));
}

static void a_scale_comes_before_its_unit(void **state)
{
    const char *unit = NULL;
    assert_near(number_parse_scale("1e-6msec", &unit), 1e-6);
    assert_string_equal(unit, "msec");
    assert_near(number_parse_scale("nanoseconds", &unit), 1);
    assert_string_equal(unit, "nanoseconds");
    assert_near(number_parse_scale(NULL, &unit), 1);
}

static void assert_shown(void (*add)(struct strbuf *, double, int), double value, int decimals,
                         const char *wanted)
{
    struct strbuf out = {0};
    add(&out, value, decimals);
    assert_string_equal(out.text, wanted);
    strbuf_free(&out);
}

static void fixed_places_round_and_never_show_minus_zero(void **state)
{
    assert_shown(number_add_fixed, 0.996, 2, "1.00");
    assert_shown(number_add_fixed, -0.05, 3, "-0.050");
    assert_shown(number_add_fixed, -0.001, 2, "0.00");
    assert_shown(number_add_fixed, 0x1p63, 0, "9223372036854775808");
    assert_shown(number_add_grouped, -1234567.891, 2, "-1,234,567.89");
    assert_shown(number_add_grouped, 999.9, 0, "1,000");
    assert_shown(number_add_grouped, -0.001, 2, "0.00");
}

static double any_size(uint64_t *seed)
{
    const double digits = 1 + random_below(seed, 900000000) / 1e8;
    return (random_below(seed, 2) ? -digits : digits) * pow(10, (int)random_below(seed, 60) - 30);
}

static void a_plain_number_reads_back_to_nine_digits(void **state)
{
    struct strbuf out = {0};
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        const double value = any_size(&seed);
        strbuf_truncate(&out, 0);
        number_add_plain(&out, value);
        double again = 0;
        assert_true(number_parse_real(out.text, &again) && fabs(again / value - 1) < 1e-8);
    }
    strbuf_truncate(&out, 0);
    number_add_plain(&out, 0);
    number_add_plain(&out, 9007199254740991.0);
    number_add_plain(&out, -1500);
    assert_string_equal(out.text, "09007199254740991-1500");
    strbuf_free(&out);
}

static void a_short_number_fits_seven_columns_and_is_never_a_false_zero(void **state)
{
    char out[NUMBER_SHORT_SIZE];
    assert_string_equal(number_short(out, -0.0), "0");
    assert_string_equal(number_short(out, 7), "7");
    assert_string_equal(number_short(out, 0.25), "0.25");
    assert_string_equal(number_short(out, 999.6), "1.00 k");
    assert_string_equal(number_short(out, 18.44e9), "18.4 G");
    assert_string_equal(number_short(out, nextafter(999.5e18, 0)), "999 E");
    uint64_t seed = 2;
    for (int i = 0; i < 20000; i++) {
        assert_in_range(strlen(number_short(out, any_size(&seed))), 1, 7);
        assert_true(strtod(out, NULL) != 0);
    }
}

static void a_wrong_cpu_list_gets_its_cause(void **state)
{
    static const char *const cases[][2] = {
        {"0-4000000000", "limit"}, {"8192", "limit"},  {"3-1", "write 1-3"}, {"0,,1", "column 3"},
        {"-1", "column 1"},        {"1-", "column 3"}, {"0 1", "column 3"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct cpuset set;
        struct error err;
        assert_false(cpuset_parse(&set, cases[i][0], &err));
        assert_holds(err.text, cases[i][1]);
    }
}

static void a_cpu_list_survives_writing_and_reading(void **state)
{
    uint64_t seed = 3;
    for (int round = 0; round < 200; round++) {
        struct cpuset set = {0}, again;
        for (int ranges = round % 8; ranges > 0; ranges--) {
            const int first = (int)random_below(&seed, CPU_LIMIT + 100) - 100;
            for (int cpu = first + (int)random_below(&seed, round * 4 + 1); cpu >= first; cpu--)
                cpuset_add(&set, cpu);
        }
        struct strbuf text = {0};
        struct error err;
        cpuset_format(&set, &text);
        assert_true(cpuset_parse(&again, strbuf_text(&text), &err) && cpuset_equal(&set, &again));
        size_t count = 0;
        cpuset_each(cpu, &set)
            count++;
        assert_int_equal(count, cpuset_count(&set));
        strbuf_free(&text);
    }
}

static void sets_combine(void **state)
{
    struct cpuset set, other;
    struct strbuf text = {0};
    struct error err;
    assert_true(cpuset_parse(&set, " 0 - 127 , 8191\n", &err) &&
                cpuset_parse(&other, "1,63-64", &err));
    cpuset_subtract(&set, &other);
    cpuset_format(&set, &text);
    assert_string_equal(text.text, "0,2-62,65-127,8191");
    cpuset_unite(&set, &other);
    cpuset_intersect(&set, &other);
    assert_true(cpuset_equal(&set, &other));
    strbuf_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_numbers_are_decimal_or_hex),
        cmocka_unit_test(reals_are_finite),
        cmocka_unit_test(a_scale_comes_before_its_unit),
        cmocka_unit_test(fixed_places_round_and_never_show_minus_zero),
        cmocka_unit_test(a_plain_number_reads_back_to_nine_digits),
        cmocka_unit_test(a_short_number_fits_seven_columns_and_is_never_a_false_zero),
        cmocka_unit_test(a_wrong_cpu_list_gets_its_cause),
        cmocka_unit_test(a_cpu_list_survives_writing_and_reading),
        cmocka_unit_test(sets_combine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
