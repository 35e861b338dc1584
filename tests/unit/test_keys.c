/* The table of keys: no key has two meanings, and the promised keys keep theirs. */
#include "support/counting.h"
#include "term/app/keys.h"

static void assert_wins(const struct binding *binding, enum view_id view, bool replaying)
{
    if (!(binding->views & 1U << view) || !binding_applies(binding, replaying))
        return;
    for (size_t i = 0; i < BINDING_KEYS && binding->keys[i]; i++) {
        if (binding_find(binding->keys[i], view, replaying) != binding)
            fail_msg("in view %d, a key of '%s' is bound twice", view, binding->help);
    }
}

static void no_key_is_bound_twice_in_a_view(void **state)
{
    for (size_t i = 0; i < binding_count; i++) {
        for (enum view_id view = VIEW_LIVE; view < VIEW_COUNT; view++) {
            assert_wins(&bindings[i], view, false);
            assert_wins(&bindings[i], view, true);
        }
    }
}

static void every_action_has_a_key_and_the_bar_offers_only_what_acts(void **state)
{
    bool bound[ACTION_COUNT] = {0};
    for (const struct binding *binding = bindings; binding < bindings + binding_count; binding++) {
        bound[binding->action] = true;
        assert_int_equal(binding->bars & ~binding->views, 0);
        assert_true(binding->label || !binding->bars);
        assert_non_null(binding->help);
    }
    for (size_t action = 0; action < ACTION_COUNT; action++)
        assert_true(bound[action]);
}

struct promise {
    enum action action;
    int keys[BINDING_KEYS + 1];
};

static void assert_kept(const struct promise *promises, size_t count, enum view_id view)
{
    for (const struct promise *promise = promises; promise < promises + count; promise++) {
        for (const int *key = promise->keys; *key; key++) {
            char name[KEY_NAME_SIZE];
            const struct binding *binding = binding_find(*key, view, false);
            if (!binding || binding->action != promise->action)
                fail_msg("in view %d, %s has lost its meaning", view, key_name(name, *key));
        }
    }
}

static void the_promised_keys_are_bound(void **state)
{
    /* clang-format off */
    static const struct promise everywhere[] = {
        {DO_QUIT, {'q', K_F10, CONTROL('c')}}, {DO_HELP, {'?', 'h', K_F1}},
        {DO_VIEW, {'1', '2', '3', '4', '5', '6'}},
        {DO_NEXT_VIEW, {K_TAB}}, {DO_PREVIOUS_VIEW, {K_BACK_TAB}},
        {DO_UP, {K_UP, 'k', K_WHEEL_UP}}, {DO_DOWN, {K_DOWN, 'j', K_WHEEL_DOWN}},
        {DO_LEFT, {K_LEFT}}, {DO_RIGHT, {K_RIGHT}},
        {DO_PAGE_UP, {K_PAGE_UP}}, {DO_PAGE_DOWN, {K_PAGE_DOWN}},
        {DO_FIRST, {K_HOME, 'g'}}, {DO_LAST, {K_END, 'G'}}, {DO_BACK, {K_ESCAPE}},
        {DO_TYPE_EVENT, {'e'}}, {DO_SAVE_SET, {'W'}}, {DO_FREEZE, {'p', 'Z'}},
        {DO_STEP_BACK, {'['}}, {DO_STEP_ON, {']'}}, {DO_LONGER, {'+'}}, {DO_SHORTER, {'-'}},
        {DO_TOTALS, {'t'}}, {DO_ZERO, {'z'}}, {DO_RECORD, {'r'}},
    };
    static const struct promise choosing[] = {
        {DO_SEARCH, {'/'}}, {DO_TOGGLE, {' '}}, {DO_OPEN, {K_ENTER}},
    };
    static const struct promise rows[] = {
        {DO_GROUP, {'a'}}, {DO_SORT_BACK, {'<'}}, {DO_SORT_ON, {'>'}}, {DO_OPEN, {K_ENTER}},
    };
    /* clang-format on */
    for (enum view_id view = VIEW_LIVE; view < VIEW_COUNT; view++)
        assert_kept(everywhere, COUNT_OF(everywhere), view);
    for (enum view_id view = VIEW_LIVE; view <= VIEW_TOPDOWN; view++)
        assert_kept(choosing, COUNT_OF(choosing), view);
    assert_kept(rows, COUNT_OF(rows), VIEW_LIVE);
    assert_kept(rows, COUNT_OF(rows), VIEW_PROCESSES);
    assert_kept(&(struct promise){DO_STYLE, {'v'}}, 1, VIEW_LIVE);
    assert_kept(&(struct promise){DO_FILTER, {'f'}}, 1, VIEW_CATALOG);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_key_is_bound_twice_in_a_view),
        cmocka_unit_test(every_action_has_a_key_and_the_bar_offers_only_what_acts),
        cmocka_unit_test(the_promised_keys_are_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
