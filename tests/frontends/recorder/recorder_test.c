#include "capture_reader.h"
#include "dx7_driver.h"
#include "program.h"

#include <stdlib.h>

enum { FRONT = 1, BACK, DEPTH, TEXTURE, SYSTEM_COPY };
enum { FRAMES = 6 };

static void add_quad(struct dx7_vertex *out, float left, float top, float size, float z, uint32_t color)
{
    static const float unit_quad[6][2] = {{0, 0}, {1, 0}, {0, 1}, {1, 0}, {1, 1}, {0, 1}};
    for (int i = 0; i < 6; i++) {
        float x = unit_quad[i][0] * size, y = unit_quad[i][1] * size;
        out[i] =
            (struct dx7_vertex){left + x, top + y, z, 1, color, (x + 0.5F) / SURFACE_SIZE, (y + 0.5F) / SURFACE_SIZE};
    }
}

static void submit_commands(struct dx7_driver *driver, struct dp2_builder *commands, const struct dx7_vertex *vertices)
{
    dx7_draw_primitives2(driver, commands, vertices, vertices ? 6 : 0);
    dp2_builder_reset(commands);
}

static void set_up_scene(struct dx7_driver *driver, struct dp2_builder *commands)
{
    for (uint32_t handle = FRONT; handle <= SYSTEM_COPY; handle++)
        dx7_create_surface(driver, handle, handle == DEPTH ? DX7_DEPTH : DX7_COLOR);
    for (uint32_t i = 0; i < SURFACE_SIZE * SURFACE_SIZE; i++)
        driver->surfaces[SYSTEM_COPY].pixels[i / SURFACE_SIZE][i % SURFACE_SIZE] = i * 2654435761U >> 8;
    dx7_create_context(driver, BACK, DEPTH);
    dp2_emit_render_state(commands, DP2_RS_ZFUNC, DP2_CMP_LESS);
    dp2_emit_stage_state(commands, 0, DP2_TSS_TEXTUREMAP, TEXTURE);
    dp2_emit_clear(commands, &(struct dp2_clear){DP2_CLEAR_ZBUFFER | DP2_CLEAR_STENCIL, 0, 1, 5},
                   &(struct dp2_rect){0, 0, SURFACE_SIZE, SURFACE_SIZE}, 1);
    submit_commands(driver, commands, NULL);
}

/* A frame depends on earlier frames for ZFUNC, the bound texture, stencil, and the lower half of its target. */
static void render_frame(struct dx7_driver *driver, struct dp2_builder *commands, int frame)
{
    uint32_t target = frame % 2 ? FRONT : BACK;
    struct dx7_vertex quad[6];
    driver->surfaces[SYSTEM_COPY].pixels[frame][frame] = 0xFFFFFF;
    dp2_emit_item(commands, DP2_OP_SETRENDERTARGET, &(struct dp2_targets){target, DEPTH});
    dp2_emit_item(commands, DP2_OP_TEXBLT,
                  &(struct dp2_texture_blt){TEXTURE, SYSTEM_COPY, .rect = {0, 0, SURFACE_SIZE, SURFACE_SIZE}});
    dp2_emit_clear(commands, &(struct dp2_clear){DP2_CLEAR_TARGET | DP2_CLEAR_ZBUFFER, 0x203040, 1},
                   &(struct dp2_rect){0, 0, SURFACE_SIZE, SURFACE_SIZE / 2}, 1);
    submit_commands(driver, commands, NULL);

    add_quad(quad, 4.0F * (float)frame, 16, 32, 0.5F, 0xFFFFFFFF);
    dp2_emit_draw(commands, DP2_OP_TRIANGLELIST, 2, 0, NULL);
    submit_commands(driver, commands, quad);

    add_quad(quad, 24, 8.0F + 4.0F * (float)frame, 16, 0.5F, 0xFF00FF00);
    dp2_emit_stage_state(commands, 0, DP2_TSS_TEXTUREMAP, 0);
    dp2_emit_draw(commands, DP2_OP_TRIANGLELIST, 2, 0, NULL);
    dp2_emit_stage_state(commands, 0, DP2_TSS_TEXTUREMAP, TEXTURE);
    submit_commands(driver, commands, quad);
    dx7_flip(driver, target);
}

static void record_scene(const char *path, enum dx7_injected_bug injected_bug, int first_frame)
{
    enter_temporary_directory();
    struct dx7_driver *driver = calloc(1, sizeof *driver);
    struct dp2_builder commands = {0};
    FILE *file = fopen(path, "wb");
    ck_assert(driver && file);
    driver->injected_bug = injected_bug;
    for (int frame = 0; frame < FRAMES; frame++) {
        if (frame == first_frame)
            dx7_start_recording(driver, file);
        if (frame == 0)
            set_up_scene(driver, &commands);
        render_frame(driver, &commands, frame);
    }
    if (injected_bug == DX7_ACCEPTS_ANY_OPCODE) {
        dp2_emit_token(&commands, 200, 0, NULL, 0);
        submit_commands(driver, &commands, NULL);
    }
    ck_assert(recorder_stop(&driver->recorder));
    ck_assert_int_eq(fclose(file), 0);
    byte_buffer_free(&commands.commands);
    free(driver);
}

START_TEST(full_and_late_start_recordings_replay_exactly)
{
    record_scene("all.dp2", DX7_NO_BUG, 0);
    record_scene("late.dp2", DX7_NO_BUG, 3);
    /* Each of a frame's three calls has a result and two readbacks, and each frame has a screenshot. */
    struct shell_result result = run_shell("dp2 diff --recorded all.dp2 && dp2 diff --recorded late.dp2");
    assert_status(result, 0);
    assert_contains(result.out, "63 recorded");
    assert_contains(result.out, "30 recorded");
    result = run_shell("dp2 check --strict late.dp2 && dp2 trim all.dp2 --frames 3-5 -o end.dp2 && "
                       "dp2 diff --pictures end.dp2 late.dp2 && dp2 test . --recorded");
    assert_status(result, 0);
    assert_contains(result.out, "3 passed");
}

START_TEST(injected_bug_is_detected)
{
    static const struct {
        enum dx7_injected_bug injected_bug;
        const char *expected_location, *expected_mismatch;
    } cases[] = {
        {DX7_DEPTH_CLEAR_OVERWRITES_STENCIL, "frame 0, the call in record 11:",
         "stencil of surface 3: 2048 pixels differ, by up to 5; at 0,0 ours 5, recorded 0"},
        {DX7_NO_FILL_RULE, "(draw 0)", "color of surface 2: 65 pixels differ"},
        {DX7_ACCEPTS_ANY_OPCODE, "frame 6", "result: ours COMMAND_UNPARSED, recorded OK"},
    };
    record_scene("faulty.dp2", cases[_i].injected_bug, 0);
    struct shell_result result = run_shell("dp2 diff --recorded faulty.dp2");
    assert_status(result, 1);
    assert_contains(result.out, cases[_i].expected_location);
    assert_contains(result.out, cases[_i].expected_mismatch);
    result = run_shell("dp2 test . --recorded");
    assert_status(result, 1);
    assert_contains(result.out, cases[_i].expected_mismatch);
}

START_TEST(truncated_recording_replays)
{
    record_scene("all.dp2", DX7_NO_BUG, 0);
    struct shell_result result = run_shell("head -c -1001 all.dp2 > cut.dp2 && dp2 diff --recorded cut.dp2");
    assert_status(result, 0);
    assert_contains(result.out, "62 recorded");
}

struct memory_recording {
    struct recorder recorder;
    struct byte_buffer bytes;
    size_t capacity;
};

static int write_memory(void *user, const void *bytes, capture_u32 count)
{
    struct memory_recording *recording = user;
    if (recording->capacity && recording->bytes.size + count > recording->capacity)
        return 0;
    byte_buffer_append(&recording->bytes, bytes, count);
    return 1;
}

/* Applies the DATA records added since the last call to `replica`, and returns their total data size. */
static size_t apply_data_records(struct memory_recording *recording, uint8_t *replica, size_t replica_pitch,
                                 uint32_t row_height)
{
    struct dp2_error error;
    struct capture_reader *reader = capture_open_memory(recording->bytes.bytes, recording->bytes.size, NULL, &error);
    struct capture_record record;
    size_t total = 0;
    while (capture_read(reader, &(struct capture_raw_record){0}, &record) == DP2_STATUS_OK) {
        const struct capture_box *box = &record.as.box;
        for (size_t row = 0; record.tag == CAPTURE_DATA && row * row_height < box->height; row++)
            memcpy(replica + (box->y / row_height + row) * replica_pitch + box->x, record.data + row * box->row_pitch,
                   box->row_pitch);
        total += record.data_bytes;
    }
    ck_assert_int_eq(capture_get_error(reader)->status, DP2_STATUS_END);
    capture_close(reader);
    recording->bytes.size = CAPTURE_HEADER_BYTES;
    return total;
}

START_TEST(only_changed_rows_are_written)
{
    enum { ROWS = 25, ROW_BYTES = 1024, PITCH = 1100 }; /* 512 x 98 of DXT1, so four rows per block */
    static uint8_t texture[ROWS][PITCH], replica[ROWS][PITCH];
    static uint32_t memory[1024];
    struct memory_recording recording = {0};
    struct recorder *recorder = &recording.recorder;
    const struct recorder_image image = {7, 0, 0, 512, 98, 1, ROW_BYTES, 4, PITCH, 0, texture};
    recorder_start(recorder, write_memory, &recording, memory, sizeof memory);

    recorder_write_image(recorder, &image);
    ck_assert_uint_eq(apply_data_records(&recording, *replica, PITCH, 4), (size_t)ROWS * ROW_BYTES);
    recorder_write_image(recorder, &image);
    ck_assert_uint_eq(apply_data_records(&recording, *replica, PITCH, 4), 0);
    texture[5][1023] = texture[24][0] = 1;
    recorder_write_image(recorder, &image);
    ck_assert_uint_eq(apply_data_records(&recording, *replica, PITCH, 4), (size_t)(4 + 1) * ROW_BYTES);
    ck_assert_mem_eq(texture, replica, sizeof texture);

    const struct capture_record invalidating_records[] = {{CAPTURE_BLIT, .as.blit.dest = 7},
                                                          {CAPTURE_SURF, .as.surface.handle = 7},
                                                          {CAPTURE_DATA, .as.box.handle = 7},
                                                          {CAPTURE_SPCE, .as.space = 1}};
    for (size_t i = 0; i < sizeof invalidating_records / sizeof *invalidating_records; i++) {
        recorder_put(recorder, &invalidating_records[i]);
        recorder_write_image(recorder, &image);
        ck_assert_uint_eq(apply_data_records(&recording, *replica, PITCH, 4), (size_t)ROWS * ROW_BYTES);
    }
    byte_buffer_free(&recording.bytes);
}

/* Few values and small ranges, so that old contents recur and writes overlap. */
START_TEST(buffer_is_reproduced_with_any_cache_size)
{
    enum { BYTES = 50001 };
    static const uint32_t memory_bytes[] = {0, 48, 100, 4096};
    static uint8_t buffer[BYTES], replica[BYTES];
    static uint32_t memory[1024];
    struct memory_recording recording = {0};
    memset(buffer, 0, BYTES);
    memset(replica, 0, BYTES);
    recorder_start(&recording.recorder, write_memory, &recording, memory, memory_bytes[_i]);
    unsigned seed = 1;
    for (int iteration = 0; iteration < 1000; iteration++) {
        uint32_t first = (uint32_t)rand_r(&seed) % 25 * 2000, count = (uint32_t)rand_r(&seed) % 4 * 2000 + 2001;
        memset(buffer + first, rand_r(&seed) % 2, first + count < BYTES ? count : BYTES - first);
        if (iteration % 50 == 49) { /* a GPU copy, which the next CPU write reverts */
            replica[first] ^= 0xFF;
            recorder_surface_changed(&recording.recorder, 3);
        }
        recorder_write_buffer(&recording.recorder, 3, buffer, BYTES, first, count);
        apply_data_records(&recording, replica, 0, 1);
        ck_assert(memcmp(buffer, replica, BYTES) == 0);
    }
    byte_buffer_free(&recording.bytes);
}

START_TEST(call_record_has_phase_and_vertices)
{
    _Alignas(4) static const uint8_t memory[] = {0, 0, 1, 2, 3, 4, 5, 6};
    struct memory_recording recording = {0};
    recorder_start(&recording.recorder, write_memory, &recording, NULL, 0);
    recorder_call(&recording.recorder, &(struct capture_call){9, 1, 4, 2, 3, .vertex_offset = 40}, memory + 2, 2,
                  memory + 2);
    static const uint32_t expected[] = {CAPTURE_DP2, 46, 9, 1, 4, 2, 3, 0, 0, 2, 2, 0x0201, 0x04030201, 0x0605};
    ck_assert_uint_eq(recording.bytes.size, CAPTURE_HEADER_BYTES + sizeof expected);
    ck_assert_mem_eq(recording.bytes.bytes + CAPTURE_HEADER_BYTES, expected, sizeof expected);
    byte_buffer_free(&recording.bytes);
}

START_TEST(failure_stops_recording_and_is_reported)
{
    struct memory_recording recording = {.capacity = CAPTURE_HEADER_BYTES + 12};
    struct recorder *recorder = &recording.recorder;
    recorder_flip(recorder, 1);
    ck_assert(!recorder_is_recording(recorder) && recording.bytes.size == 0);

    recorder_start(recorder, write_memory, &recording, NULL, 0);
    recorder_flip(recorder, 1);
    ck_assert(recorder_is_recording(recorder));
    recorder_flip(recorder, 1);
    ck_assert(!recorder_is_recording(recorder) && !recorder_stop(recorder));

    recording.capacity = 0;
    recorder_start(recorder, write_memory, &recording, NULL, 0);
    recorder_state(recorder, 1, DP2_OP_CREATEPIXELSHADER, "", RECORDER_MAX_STATE_BYTES + 1);
    ck_assert(!recorder_stop(recorder));
    recorder_start(recorder, write_memory, &recording, NULL, 0);
    recorder_write_image(recorder, &(struct recorder_image){.handle = 1});
    ck_assert(!recorder_stop(recorder));
    byte_buffer_free(&recording.bytes);
}

#if defined(__x86_64__) || defined(__i386__)
#define TARGET_FLAGS "-m32 -mgeneral-regs-only"
#else
#define TARGET_FLAGS ""
#endif

START_TEST(recorder_is_freestanding_c89)
{
    struct shell_result result = run_shell(
        "cp \"$SOURCE\"/frontends/recorder/{recorder.c,include/recorder.h} "
        "\"$SOURCE\"/cmdstream/{capture/capture_encoder.c,include/capture_encoder.h} . && for level in 0 2 s; do "
        "cc " TARGET_FLAGS " -std=c89 -pedantic -Wall -Wextra -Werror -O$level -ffreestanding -nostdinc -nostdlib "
        "-fno-pic -fno-stack-protector -r *.c -o all.o && nm all.o > symbols && grep -q recorder_start symbols && "
        "! grep ' [UBbDd] ' symbols || exit 1; done");
    ck_assert_str_eq(result.out, "");
    assert_status(result, 0);
}

START_TEST(live_example_draws_triangle)
{
    struct shell_result result = run_shell("\"$BUILD\"/tests/frontends/recorder/live");
    assert_status(result, 0);
    ck_assert_str_eq(result.out, "................\n"
                                 "..############..\n"
                                 "..##########....\n"
                                 "..########......\n"
                                 "..######........\n"
                                 "..####..........\n"
                                 "..##............\n"
                                 "................\n");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, full_and_late_start_recordings_replay_exactly);
    tcase_add_loop_test(tests, injected_bug_is_detected, 0, 3);
    tcase_add_test(tests, truncated_recording_replays);
    tcase_add_test(tests, only_changed_rows_are_written);
    tcase_add_loop_test(tests, buffer_is_reproduced_with_any_cache_size, 0, 4);
    tcase_add_test(tests, call_record_has_phase_and_vertices);
    tcase_add_test(tests, failure_stops_recording_and_is_reported);
    tcase_add_test(tests, recorder_is_freestanding_c89);
    tcase_add_test(tests, live_example_draws_triangle);
}
