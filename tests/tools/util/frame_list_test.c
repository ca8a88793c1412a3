#include "frame_list.h"
#include "suite.h"

static const struct {
    const char *text;
    uint32_t selected_mask; /* a bit for each of the first 32 frames */
} frame_lists[] = {
    {"0", 0x1},        {"0,5,9-12", 0x1E21}, {"12,3,3,2-4", 0x101C},        {"1-9,2-3", 0x3FE},
    {" 1 , 2-3", 0xE}, {"010", 0x400},       {"30-4294967295", 0xC0000000},
};

START_TEST(frame_list_selects_the_listed_frames)
{
    struct frame_list list = {0};
    ck_assert(frame_list_parse(&list, frame_lists[_i].text));
    for (uint32_t frame = 0; frame < 32; frame++)
        ck_assert_int_eq(frame_list_contains(&list, frame), frame_lists[_i].selected_mask >> frame & 1);
    frame_list_free(&list);
}
END_TEST

static const char *const bad_frame_lists[] = {"",      ",", "1,",  "-1", "3-",        "5-2",
                                              "1-2-3", "a", "1 2", "+1", "4294967296"};

START_TEST(frame_list_refuses_malformed_text)
{
    struct frame_list list = {0};
    ck_assert(!frame_list_parse(&list, bad_frame_lists[_i]));
    ck_assert_uint_eq(list.count, 0);
}
END_TEST

START_TEST(frame_list_finds_missing_frames)
{
    struct frame_list list = {0};
    uint32_t frame;
    ck_assert(frame_list_contains(&list, 99) && !frame_list_find_missing(&list, 0, &frame));
    ck_assert(frame_list_parse(&list, "2") && frame_list_parse(&list, "7-9"));
    ck_assert(frame_list_find_missing(&list, 4, &frame) && frame == 7);
    ck_assert(frame_list_find_missing(&list, 9, &frame) && frame == 9);
    ck_assert(!frame_list_find_missing(&list, 10, &frame));
    frame_list_free(&list);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, frame_list_selects_the_listed_frames, frame_lists);
    add_table_test(tests, frame_list_refuses_malformed_text, bad_frame_lists);
    tcase_add_test(tests, frame_list_finds_missing_frames);
}
