/* A frame comes back from its line in a recording as it went in. */
#include "record/frame_parse.h"
#include "record/frame_write.h"
#include "support/unit.h"

static void gaps_survive_to_the_last_bit(void **state)
{
    struct reading readings[] = {
        {.count = 1, .state = STATE_PARTIAL, .counted_share = 1.0F / 3},
        {.count = 2, .state = STATE_EXACT, .lost_attribution = true},
        {.count = 3, .state = STATE_PARTIAL, .lost_attribution = true},
        {.count = 4, .state = STATE_PARTIAL, .counted_share = 1.2345678e-7F},
    };
    struct column column = {.counter = 1, .readings = readings};
    struct record_header header = {.target = json_object()};
    for (size_t i = 0; i < COUNT_OF(readings); i++)
        vec_add(&header.aggr_ids);
    struct strbuf line = {0};
    frame_write(
        &line,
        &(struct frame){.aggr_count = COUNT_OF(readings), .columns = &column, .column_count = 1},
        NULL, false);
    strbuf_truncate(&line, line.length - 1);

    struct frame_store room = {0};
    struct error err;
    bool is_frame = false;
    assert_true(frame_parse(line.text, &header, &room, &is_frame, &err));
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        const struct reading *back = &room.frame.columns[0].readings[i];
        assert_int_equal(back->state, readings[i].state);
        assert_int_equal(back->lost_attribution, readings[i].lost_attribution);
        assert_true(back->counted_share == readings[i].counted_share);
    }
    frame_store_free(&room);
    record_header_free(&header);
    strbuf_free(&line);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(gaps_survive_to_the_last_bit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
