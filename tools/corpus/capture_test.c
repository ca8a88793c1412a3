#include "corpus/capture_test.h"

#include "capture_check.h"
#include "capture_file.h"
#include "corpus/test_result.h"
#include "os/process_pool.h"
#include "parse_error.h"
#include "stream/record_iterator.h"

#include <inttypes.h>
#include <stdlib.h>

/* The state of a capture's first playback. */
struct playback {
    struct capture_test *test;
    bool is_replaying; /* suppresses the non-fatal diagnostics of replays */
    uint32_t frame_count, expectation_count;
    struct string_buffer marker;
    struct recorded_comparator comparator;
    uint32_t selected_frame_count;
    struct frame_range_list shot_frames; /* the selected frames that have a recorded image */
    /* A call's error is deferred, since a following `expect` line may specify that result. */
    struct string_buffer error;
    struct driver_location error_location;
};

static void append_last_range(const struct frame_range_list *ranges, struct string_buffer *text)
{
    string_append(text, "%u", ranges->first);
    if (ranges->last > ranges->first)
        string_append(text, "-%u", ranges->last);
}

void frame_ranges_add(struct frame_range_list *ranges, uint32_t frame)
{
    bool continues = ranges->count > 0 && frame == ranges->last + 1;
    if (!continues && ranges->count > 0) {
        append_last_range(ranges, &ranges->completed_text);
        string_append(&ranges->completed_text, ",");
    }
    ranges->first = continues ? ranges->first : frame;
    ranges->last = frame;
    ranges->count++;
}

struct string_buffer frame_ranges_format(const struct frame_range_list *ranges)
{
    enum { MAX_LIST_LENGTH = 200 };
    struct string_buffer text = {0};
    if (ranges->completed_text.length > MAX_LIST_LENGTH) {
        string_append(&text, "%u frames", ranges->count);
    } else {
        string_append(&text, "frame%s %s", ranges->count == 1 ? "" : "s", ranges->completed_text.text);
        append_last_range(ranges, &text);
    }
    return text;
}

/* Returns "path:line" for a text capture, and the frame and record of `location` otherwise. */
static struct string_buffer format_source_location(const struct capture_test *test,
                                                   const struct driver_location *location)
{
    uint32_t line = get_source_line(&test->lines, location);
    return line ? string_format("%s:%u", test->capture->path, line) : format_location(location);
}

static void flush_error(struct playback *playback)
{
    if (playback->error.length)
        test_set_command(playback->test, test_add_failure(playback->test, playback->error.text),
                         &(struct player_seek_target){.frame = playback->error_location.frame}, NULL);
    playback->error = (struct string_buffer){0};
}

static void handle_diagnostic(void *user, const struct driver_diagnostic *diagnostic)
{
    struct playback *playback = user;
    struct capture_test *test = playback->test;
    bool fatal = diagnostic->severity == DRIVER_FATAL;
    if (!fatal && playback->is_replaying)
        return;
    if (!fatal && (diagnostic->severity < DRIVER_ERROR || test->settings.allowed[diagnostic->id])) {
        struct string_buffer text = format_source_location(test, &diagnostic->location);
        string_append(&text, WARNING_LABEL "%s [%s]", format_diagnostic_message(diagnostic).text,
                      driver_get_diagnostic_name(diagnostic->id));
        test_queue_warning(test, &text);
        return;
    }
    flush_error(playback);
    playback->error_location = diagnostic->location;
    playback->error = format_source_location(test, &diagnostic->location);
    string_append(&playback->error, ": %s [%s]", format_diagnostic_message(diagnostic).text,
                  driver_get_diagnostic_name(diagnostic->id));
    if (fatal) {
        json_object_set_new(test->result, OUT_OF_MEMORY_KEY, json_true());
        test->has_hard_failure |= diagnostic->id == DRIVER_OUT_OF_MEMORY;
        flush_error(playback);
    }
}

/* Returns the frame that a check record refers to: after a FLIP, the one that has just ended. */
static uint32_t get_checked_frame(const struct driver *driver)
{
    uint32_t frame = driver_get_location(driver).frame;
    return frame > 0 && !driver_is_frame_pending(driver) ? frame - 1 : frame;
}

static void check_expectation(struct playback *playback, const struct capture_record *record)
{
    struct capture_test *test = playback->test;
    const struct capture_expectation *expectation = &record->as.expectation;
    bool checks_result = expectation->what == CAPTURE_EXPECT_RESULT;
    struct dp2_error error;
    uint32_t actual;
    playback->expectation_count++;
    if (driver_check_expectation(test->driver, record, &actual, &error)) {
        if (checks_result && actual != DP2_OK &&
            playback->error_location.record == playback->comparator.call_location.record)
            playback->error = (struct string_buffer){0};
        return;
    }
    struct driver_location location = driver_get_location(test->driver);
    struct string_buffer text = format_source_location(test, &location);
    if (playback->marker.length)
        string_append(&text, ", after the marker \"%s\"", playback->marker.text);
    string_append(&text, ": %s", error.message);

    json_t *failure = test_add_failure(test, text.text);
    uint32_t frame = get_checked_frame(test->driver);
    if (checks_result) {
        test_set_command(
            test, failure,
            &(struct player_seek_target){location.draw ? PLAYER_DRAW : PLAYER_FRAME_END, frame, location.draw - 1},
            NULL);
    } else {
        enum plane plane = expectation->what == CAPTURE_EXPECT_COLOR     ? PLANE_COLOR
                           : expectation->what == CAPTURE_EXPECT_STENCIL ? PLANE_STENCIL
                                                                         : PLANE_DEPTH;
        struct image_id image =
            get_image_id(driver_find_surface(test->driver, driver_get_space(test->driver), expectation->handle));
        test_set_pixel_command(
            test, failure,
            &(struct pixel_query){frame, location.record, image, plane, {expectation->x, expectation->y}});
    }
}

static void check_recorded(struct playback *playback, const struct capture_record *record)
{
    struct capture_test *test = playback->test;
    uint32_t frame =
        record->tag == CAPTURE_SHOT ? playback->comparator.flipped_frame : driver_get_location(test->driver).frame;
    bool is_compared = test->options->recorded && frame_list_contains(&test->settings.frames, frame);
    if (!is_compared && record->tag != CAPTURE_DP2 && record->tag != CAPTURE_FLIP)
        return;
    if (record->tag == CAPTURE_SHOT && (playback->shot_frames.count == 0 || playback->shot_frames.last != frame))
        frame_ranges_add(&playback->shot_frames, frame);
    enum recorded_status status = recorded_compare_record(&playback->comparator, test->driver, record);
    const struct recorded_mismatch *mismatch = &playback->comparator.mismatch;
    if (status == RECORDED_OUT_OF_MEMORY)
        test_report_out_of_memory(test);
    if (status != RECORDED_MISMATCH)
        return;
    json_t *failure = test_add_failure(test, mismatch->text.text);
    if (!mismatch->has_images) {
        test_set_command(test, failure, &mismatch->target, NULL);
        return;
    }
    test_set_pixel_command(test, failure,
                           &(struct pixel_query){mismatch->target.frame, driver_get_location(test->driver).record,
                                                 mismatch->image, mismatch->plane, mismatch->pixel});
    if (test->failure_count <= MAX_REPORTED_FRAMES)
        test_attach_images(test, failure, mismatch->plane, mismatch->images);
}

static bool uses_goldens(const struct corpus_options *options)
{
    return !options->recorded && !options->external_directory;
}

static void end_frame(struct playback *playback)
{
    struct capture_test *test = playback->test;
    uint32_t frame = playback->frame_count++;
    playback->marker = (struct string_buffer){0};
    bool is_selected = frame_list_contains(&test->settings.frames, frame);
    playback->selected_frame_count += is_selected;
    if (is_selected && test->options->external_directory)
        external_compare_frame(test, frame);
    else if (is_selected && uses_goldens(test->options))
        goldens_end_frame(test, frame);
    tracker_reset_frame(&test->goldens.tracker);
}

/* Stops after the last selected frame and the check records that follow its FLIP. */
static enum player_status play_capture(struct playback *playback)
{
    struct capture_test *test = playback->test;
    enum player_status status;
    struct record_iterator walk = {test->player};
    while ((status = record_iterator_step(&walk)) == PLAYER_REACHED) {
        const struct capture_record *record = walk.completed_record;
        size_t initial_failure_count = test->failure_count;
        if (record) {
            if (record->tag == CAPTURE_XPCT)
                check_expectation(playback, record);
            if (record->tag == CAPTURE_GAMM)
                goldens_set_gamma(test, record);
            update_marker(&playback->marker, record);
            check_recorded(playback, record);
        }
        if (!(record && is_check_record(record)) &&
            !frame_list_find_next(&test->settings.frames, playback->frame_count, &(uint32_t){0}))
            break;
        if (player_is_at_frame_end(test->player))
            end_frame(playback);
        if (test->failure_count > initial_failure_count)
            test_flush_warnings(test);
    }
    flush_error(playback);
    playback->is_replaying = true;
    return status;
}

/* Fails a test that compared nothing, or whose settings select a missing frame. */
static void require_comparison(const struct playback *playback)
{
    struct capture_test *test = playback->test;
    const struct corpus_options *options = test->options;
    uint32_t missing_frame;
    if (frame_list_find_missing(&test->settings.frames, playback->frame_count, &missing_frame))
        test_add_hard_failure(test, FORMAT_STRING("the settings file selects frame %u, but the capture has %u frames",
                                                  missing_frame, playback->frame_count));
    else if (options->recorded && playback->comparator.compared_count == 0)
        test_add_hard_failure(test, "the capture has no recorded frames, surfaces or results to compare with");
    else if (playback->frame_count == 0 &&
             (options->external_directory || (uses_goldens(options) && playback->expectation_count == 0)))
        test_add_hard_failure(test, options->external_directory ? "the capture has no frames"
                                                                : "the capture has neither frames nor expect lines");
    else if (uses_goldens(options) && !options->update && !test->goldens.exists && playback->expectation_count == 0)
        test_add_hard_failure(test,
                              "the capture has neither goldens nor expect lines; 'dp2 test --update' writes goldens");
}

/* Returns whether goldens were updated. */
static bool run_checks(struct capture_test *test, struct capture_reader *reader)
{
    struct playback playback = {test, .comparator.tolerance = test->settings.tolerance};
    memcpy(playback.comparator.ignored, test->settings.ignored, sizeof playback.comparator.ignored);
    struct player_options options = {.driver = test->options->driver};
    options.driver.diagnostic_callback = handle_diagnostic;
    options.driver.user = &playback;
    test->player = player_create(reader, &options);
    if (!test->player) {
        test_report_out_of_memory(test);
        return false;
    }
    test->driver = player_get_driver(test->player);

    goldens_start_tracking(test);
    enum player_status status = play_capture(&playback);
    tracker_detach(&test->goldens.tracker);
    const struct dp2_error *error = capture_get_error(reader);
    bool updated = false;
    if (error->status != DP2_STATUS_OK && error->status != DP2_STATUS_END) {
        test_add_failure(test, error->message);
    } else if (status != PLAYER_FATAL) {
        require_comparison(&playback);
        test_find_covering_draws(test);
        if (playback.shot_frames.count > 0 && playback.shot_frames.count < playback.selected_frame_count)
            result_add_note(test->result, FORMAT_STRING("of %u frames, the capture has a recorded image only for %s",
                                                        playback.selected_frame_count,
                                                        frame_ranges_format(&playback.shot_frames).text));
        if (test->options->external_directory)
            external_find_extra_frames(test, playback.frame_count);
        if (uses_goldens(test->options) && !test->options->update)
            goldens_report_differences(test);
        else if (uses_goldens(test->options) && test->failure_count == 0 && !test->settings.expect_failure)
            updated = goldens_update(test);
    }
    recorded_comparator_free(&playback.comparator);
    player_destroy(test->player);
    return updated;
}

static bool open_and_check_capture(struct capture_test *test)
{
    const struct hal_budget *budget = test->options->driver.device.budget;
    struct capture_reader_options options = {.inflate_ahead = test->options->driver.device.threads != 1,
                                             .max_record_bytes = budget ? budget->limit_bytes : 0};
    struct dp2_error error;
    struct capture_reader *reader = capture_open_with_source_map(test->capture->path, &options, &test->lines, &error);
    bool updated = reader && run_checks(test, reader);
    if (reader)
        error = *capture_get_error(reader);
    if (error.status == DP2_STATUS_TOO_LARGE || error.status == DP2_STATUS_OUT_OF_MEMORY)
        json_object_set_new(test->result, OUT_OF_MEMORY_KEY, json_true());
    if (!reader) {
        is_lfs_pointer(test->capture->path, &error);
        test_add_hard_failure(test, error.message);
    }
    capture_close(reader);
    byte_buffer_free(&test->lines.entries);
    return updated;
}

static enum test_status determine_status(struct capture_test *test, bool updated)
{
    const struct test_settings *settings = &test->settings;
    if (test->failure_count > MAX_FAILURES)
        result_add_note(test->result, FORMAT_STRING("and %zu more", test->failure_count - MAX_FAILURES));
    if (!settings->expect_failure || test->has_hard_failure)
        return test->failure_count ? TEST_FAILED : updated ? TEST_UPDATED : TEST_PASSED;
    if (test->failure_count == 0 && !test->options->update) {
        test_add_failure(test, "the capture passed, but its settings file has expect-failure");
        return TEST_FAILED;
    }
    if (settings->failure_reason.length)
        result_add_note(test->result, settings->failure_reason.text);
    return TEST_EXPECTED_FAILURE;
}

json_t *test_run_capture(const struct corpus_options *options, const struct tree_file *capture)
{
    struct capture_test test = {
        options, capture, .result = result_create(capture->name),
        .settings = {.tolerance = options->tolerance, .timeout_seconds = options->timeout_seconds}};
    job_set_timeout(options->timeout_seconds);
    char *settings_path = string_format_alloc("%s" SETTINGS_SUFFIX, capture->path);
    struct dp2_error error;
    if (!settings_path)
        test_report_out_of_memory(&test);
    else if (!settings_read(&test.settings, settings_path, &error))
        test_add_hard_failure(&test, error.message);
    free(settings_path);
    job_set_timeout(test.settings.timeout_seconds);

    if (uses_goldens(options))
        goldens_open(&test);
    bool updated = !test.has_hard_failure && open_and_check_capture(&test);
    result_set_status(test.result, determine_status(&test, updated));

    goldens_close(&test);
    image_free(&test.planes[0].image);
    image_free(&test.planes[1].image);
    frame_list_free(&test.settings.frames);
    return test.result;
}
