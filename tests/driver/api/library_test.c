/* libdp2's public interface, used as an emulator would use it. */
#include "dp2/dp2.h"
#include "suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { A8R8G8B8 = 21, R5G6B5 = 23, TARGET = 1, TEXTURE = 2, CONTEXT = 7, FVF_XYZRHW = 4 };

static void store_message(void *user, const struct dp2emu_message *message)
{
    snprintf(user, 128, "%d %s %s@%u", message->severity, message->identifier, message->token ? message->token : "",
             message->offset);
}

START_TEST(live_calls_draw_and_return_query_results)
{
    char last_message[128] = "";
    struct dp2emu *emu = dp2emu_create(&(struct dp2emu_options){.message = store_message, .user = last_message});
    const uint32_t texel = 0xFF00FFFF;
    ck_assert(
        dp2emu_create_surface(emu, &(struct dp2emu_surface){TARGET, .width = 4, .height = 2, .d3dformat = R5G6B5}));
    ck_assert(dp2emu_create_surface(emu, &(struct dp2emu_surface){TEXTURE, .width = 1, .d3dformat = A8R8G8B8}));
    ck_assert(dp2emu_write_surface(
        emu, &(struct dp2emu_write){TEXTURE, .width = 1, .row_pitch = 4, .bytes = &texel, .byte_count = 4}));
    ck_assert(dp2emu_create_context(emu, CONTEXT, 9, TARGET, 0));

    /* CREATEQUERY, ISSUEQUERY, TEXTURESTAGESTATE, POINTS, ISSUEQUERY. The query response overwrites them. */
    uint32_t commands[] = {0x10054, 5, 9, 0x1005B, 5, 2, 0x10019, 0, TEXTURE, 0x10001, 2, 0x1005B, 5, 1};
    const float vertices[] = {1, 0, 0, 1, 2, 1, 0, 1};
    struct dp2emu_call call = {CONTEXT,  .commands = commands,  sizeof commands, FVF_XYZRHW, .vertex_count = 2,
                               vertices, .responses = commands, sizeof commands};
    ck_assert(dp2emu_draw_primitives2(emu, &call));
    ck_assert(call.ddrval == 0 && call.error_offset == 20);
    ck_assert(memcmp(commands, (uint32_t[]){0x10058, 20, 5, 4, 2}, 20) == 0);

    uint16_t stored[2][4];
    ck_assert(!dp2emu_read_surface(emu, TARGET, stored, sizeof *stored, sizeof stored - 1));
    ck_assert(dp2emu_read_surface(emu, TARGET, stored, sizeof *stored, sizeof stored));
    ck_assert(stored[0][0] == 0 && stored[0][1] == 0x07FF && stored[1][2] == 0x07FF);

    uint16_t ramp[3][256] = {[1][255] = 0x8000};
    struct dp2emu_picture image;
    ck_assert(dp2emu_record(emu, "GAMM", ramp, sizeof ramp) && dp2emu_flip(emu, TARGET));
    ck_assert(dp2emu_frame(emu, &image) && image.width == 4 && image.argb[1] == 0xFF008000);
    ck_assert(dp2emu_picture(emu, TARGET, &image) && image.argb[1] == texel);
    ck_assert_str_eq(last_message, "");

    ck_assert(!dp2emu_draw_primitives2(emu, &call));
    ck_assert_str_eq(last_message, "2 unparsed-command RESPONSEQUERY@0");
    ck_assert(!dp2emu_record(emu, "GAMM", ramp, 4));
    ck_assert(dp2emu_destroy_surface(emu, TARGET) && dp2emu_destroy_context(emu, CONTEXT) &&
              !dp2emu_frame(emu, &image));
    dp2emu_destroy(emu);
}
END_TEST

START_TEST(truncated_capture_plays_complete_frames)
{
    const uint32_t words[] = {0x32504489, 0x0A1A0A0D, 1,      0,        0x46525553, 60, TARGET, 1, 3, 2, 1,
                              1,          1,          32,     0x200000, A8R8G8B8,   0,  0,      0, 0, 0, /* SURF */
                              0x50494C46, 4,          TARGET,                                            /* FLIP */
                              0x50494C46, 4};
    char path[] = "/tmp/dp2-library-XXXXXX", last_message[128] = "";
    int file = mkstemp(path);
    ck_assert(write(file, words, sizeof words) == sizeof words && close(file) == 0);
    const struct dp2emu_options options = {.message = store_message, .user = last_message};
    struct dp2emu *emu = dp2emu_open(path, &options);
    unlink(path);
    struct dp2emu_picture image;
    ck_assert(dp2emu_next_frame(emu) && dp2emu_frame(emu, &image) && image.width == 3 && image.height == 2);
    ck_assert(!dp2emu_next_frame(emu));
    ck_assert_str_eq(last_message, "1 bad-record @0");
    dp2emu_destroy(emu);

    ck_assert_ptr_null(dp2emu_open(path, &options));
    ck_assert_str_eq(last_message, "3 bad-record @0");
}
END_TEST

START_TEST(memory_limit_applies_to_records)
{
    const uint32_t words[] = {0x32504489, 0x0A1A0A0D, 1, 0, 0x65746F6E, 65 << 20}; /* a `note` record */
    char path[] = "/tmp/dp2-library-XXXXXX", last_message[128] = "";
    int file = mkstemp(path);
    ck_assert(write(file, words, sizeof words) == sizeof words && close(file) == 0);
    struct dp2emu *emu = dp2emu_open(path, &(struct dp2emu_options){1, 64 << 20, store_message, last_message});
    ck_assert(!dp2emu_next_frame(emu));
    ck_assert_str_eq(last_message, "3 limit @0");
    dp2emu_destroy(emu);
    unlink(path);
}
END_TEST

START_TEST(a_live_instance_has_a_work_limit_only_if_one_is_set)
{
    char last_message[128] = "";
    struct dp2emu *emu = dp2emu_create(&(struct dp2emu_options){1, 0, store_message, last_message});
    ck_assert(dp2emu_create_surface(emu, &(struct dp2emu_surface){.handle = 1, .width = 1, .d3dformat = 21}));
    ck_assert(dp2emu_create_context(emu, 1, 9, 1, 0));
    ck_assert_str_eq(last_message, "");

    dp2emu_set_max_work(emu, 100000);
    ck_assert(!dp2emu_flip(emu, 1));
    ck_assert_str_eq(last_message, "3 limit @0");
    ck_assert(dp2emu_flip(emu, 1));
    dp2emu_destroy(emu);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, live_calls_draw_and_return_query_results);
    tcase_add_test(tests, truncated_capture_plays_complete_frames);
    tcase_add_test(tests, memory_limit_applies_to_records);
    tcase_add_test(tests, a_live_instance_has_a_work_limit_only_if_one_is_set);
}
