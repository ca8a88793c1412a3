/* The corpus's expectations hold across serialization, snapshots and allocation failures. */
#include "capture_writer.h"
#include "driver/script.h"

#include <glob.h>

static glob_t corpus;

static void start_corpus_file(struct script *script, int file_index)
{
    script_add_file(script, corpus.gl_pathv[file_index]);
    script_start(script);
}

/* Serializes the state of `source`, and replays it into `dest`. */
static void transfer_state(struct driver *source, struct driver *dest)
{
    struct byte_buffer saved = {0};
    struct dp2_error error;
    struct capture_writer *writer = capture_writer_open_memory(&saved, &error);
    ck_assert(driver_save_state(source, capture_writer_get_encoder(writer), NULL, NULL));
    ck_assert(capture_writer_finish(writer, &error));

    struct capture_reader *reader = capture_open_memory(saved.bytes, saved.size, NULL, &error);
    struct capture_raw_record raw;
    struct capture_record record;
    driver_restore_snapshot(dest, NULL);
    uint64_t diagnostic_count =
        driver_get_diagnostic_count(dest, DRIVER_WARNING) + driver_get_diagnostic_count(dest, DRIVER_ERROR);
    while (capture_read(reader, &raw, &record) == DP2_STATUS_OK)
        driver_execute_record(dest, &record);
    ck_assert_uint_eq(driver_get_diagnostic_count(dest, DRIVER_WARNING) +
                          driver_get_diagnostic_count(dest, DRIVER_ERROR),
                      diagnostic_count);
    ck_assert(!driver_is_frame_pending(dest));
    capture_close(reader);
    byte_buffer_free(&saved);
}

START_TEST(playback_continues_from_saved_state)
{
    struct script script = {0};
    start_corpus_file(&script, _i);
    struct driver *drivers[] = {script.driver, driver_create(&script.options.driver)};
    struct capture_raw_record raw;
    struct capture_record record;
    for (int current = 0; capture_read(script.reader, &raw, &record) == DP2_STATUS_OK;) {
        if (record.tag != CAPTURE_XPCT) {
            transfer_state(drivers[current], drivers[!current]);
            current = !current;
        }
        driver_execute_record(drivers[current], &record);
        assert_expectation(drivers[current], &record, corpus.gl_pathv[_i]);
    }
    driver_destroy(drivers[1]);
    script_free(&script);
}
END_TEST

START_TEST(address_spaces_have_separate_palettes_and_surfaces)
{
    struct script script = {0};
    /* These handles differ only in their high bits, and the address spaces alternate. */
    for (uint32_t i = 0; i < 4; i++)
        script_add(&script, "space %u; surface %u 1 1 P8; context 1 7; UPDATEPALETTE %u 0 { %u }; SETPALETTE %u 0 %u",
                   i % 2, 1 + (i / 2 << 16), 1 + i / 2, 10 + i, 1 + i / 2, 1 + (i / 2 << 16));
    script_start(&script);
    script_play(&script);
    struct driver *copy = driver_create(&script.options.driver);
    transfer_state(script.driver, copy);
    for (uint32_t i = 0, argb[256]; i < 4; i++) {
        ck_assert(driver_get_surface_palette(copy, driver_find_surface(copy, i % 2, 1 + (i / 2 << 16)), argb));
        ck_assert_uint_eq(argb[0], 0xFF000000 + 10 + i);
    }
    driver_destroy(copy);
    script_free(&script);
}
END_TEST

START_TEST(restoring_snapshot_reverts_record)
{
    struct script script = {0};
    start_corpus_file(&script, _i);
    struct capture_raw_record raw;
    struct capture_record record;
    while (capture_read(script.reader, &raw, &record) == DP2_STATUS_OK) {
        struct driver_snapshot *snapshot = driver_snapshot_create(script.driver);
        driver_execute_record(script.driver, &record);
        ck_assert(driver_restore_snapshot(script.driver, snapshot));
        driver_snapshot_destroy(snapshot);
        driver_execute_record(script.driver, &record);
        assert_expectation(script.driver, &record, corpus.gl_pathv[_i]);
    }
    script_free(&script);
}
END_TEST

START_TEST(out_of_memory_is_reported_without_leaks)
{
    struct hal_budget budget = {0};
    struct script script = {.options.driver.device.budget = &budget};
    script_add_file(&script, corpus.gl_pathv[_i]);
    enum player_status status = PLAYER_FATAL;
    for (; status != PLAYER_END; budget.limit_bytes += budget.limit_bytes / 8 + 1024) {
        script_start(&script);
        while (script.player && (status = player_play_frame(script.player)) == PLAYER_REACHED)
            continue;
        if (script.player && status != PLAYER_END)
            ck_assert_ptr_nonnull(strstr(script.identifiers, "out-of-memory"));
        player_destroy(script.player);
        script.player = NULL;
        ck_assert_uint_eq(budget.used_bytes, 0);
    }
    script_free(&script);
}
END_TEST

void add_tests(TCase *tests)
{
    glob(ROOT "/tests/corpus/{clear,draw,pixel,resource,state,stencil,vertex}/*.dp2s", GLOB_BRACE, NULL, &corpus);
    int file_count = corpus.gl_pathc ? (int)corpus.gl_pathc : 1;
    tcase_add_loop_test(tests, playback_continues_from_saved_state, 0, file_count);
    tcase_add_test(tests, address_spaces_have_separate_palettes_and_surfaces);
    tcase_add_loop_test(tests, restoring_snapshot_reverts_record, 0, file_count);
    tcase_add_loop_test(tests, out_of_memory_is_reported_without_leaks, 0, file_count);
}
