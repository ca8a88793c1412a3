/* The test of one capture: capture_test.c plays it, golden_update.c reads and updates its golden, golden_compare.c and
 * external_compare.c compare its frames, and failure_report.c builds the failures. */
#ifndef TOOLS_CORPUS_CAPTURE_TEST_H
#define TOOLS_CORPUS_CAPTURE_TEST_H

#include "corpus.h"
#include "corpus/golden_file.h"
#include "corpus/settings.h"
#include "diff/covering_draw.h"
#include "diff/recorded_results.h"
#include "os/directory_tree.h"
#include "text_form.h"

#define IMAGE_STORE_NAME "golden-pictures"

#define OUT_OF_MEMORY_KEY "out_of_memory"

/* Tests `capture` with `options` in a job's process. Returns its result, which the caller releases, or NULL if out of
 * memory. The result has the member OUT_OF_MEMORY_KEY if a larger budget might change it. */
json_t *test_run_capture(const struct corpus_options *options, const struct tree_file *capture);

/* Failures and frames beyond these limits are only counted, which bounds the size of a report. */
enum { MAX_FAILURES = 20, MAX_REPORTED_FRAMES = 3, MAX_WARNINGS = 5 };
/* Each search for a draw may replay the capture. */
enum { MAX_ATTRIBUTIONS = 9 };

/* Formats ascending frame numbers as ranges, like 0,5,9-12. Starts zeroed. */
struct frame_range_list {
    struct string_buffer completed_text;
    uint32_t first, last; /* of the last range, which `completed_text` omits */
    uint32_t count;       /* of all frames */
};

/* Appends `frame` to `ranges`. */
void frame_ranges_add(struct frame_range_list *ranges, uint32_t frame);
/* Returns the non-empty `ranges` as text like "frame 3" or "frames 0,5", or as a count if the list is long. */
struct string_buffer frame_ranges_format(const struct frame_range_list *ranges);

struct capture_test {
    const struct corpus_options *options;
    const struct tree_file *capture;
    struct test_settings settings;
    json_t *result;
    size_t failure_count;
    bool has_hard_failure; /* a failure that `expect-failure` does not cover */

    struct source_map lines;
    struct player *player;
    struct driver *driver;
    struct plane_image planes[2]; /* expected and actual */

    struct string_buffer warnings[MAX_WARNINGS]; /* the latest distinct unreported warnings, oldest first */
    unsigned warning_count;
    struct pixel_request {
        json_t *failure;
        struct pixel_query query;
    } pixel_requests[MAX_ATTRIBUTIONS];
    unsigned pixel_request_count;

    struct golden_state {
        char *path, *store;
        bool exists;
        uint64_t gamma_hash;
        struct golden stored, current;
        struct write_tracker tracker;
        unsigned reported_frame_count;
        struct frame_range_list unreported_failures; /* failed frames after the reported ones */
        struct frame_range_list unverified;          /* passed frames that a format 1 golden cannot check in full */
        struct attribution {
            json_t *failure;
            struct change_query query;
            bool is_presented; /* the pixels are those that the debugger shows at the frame's end */
        } attributions[MAX_ATTRIBUTIONS];
        unsigned attribution_count;
    } goldens;
};

/* Fails `test` with the message `text`. Returns the failure, which the result owns, or NULL if it was only counted.
 * Every function with a `failure` parameter accepts that NULL. */
json_t *test_add_failure(struct capture_test *test, const char *text);
/* Calls test_add_failure with `text`, and makes `test` fail even under `expect-failure`. */
json_t *test_add_hard_failure(struct capture_test *test, const char *text);
/* Fails `test` and counts an allocation failure, so that the job reports only "out of memory". */
void test_report_out_of_memory(struct capture_test *test);
/* Fails `test` with `text` and marks its result "unwritten", which makes the whole run exit with status 2. */
void test_report_write_error(struct capture_test *test, const char *text);
/* Sets the debugger command of `failure` to open the capture of `test` at `target`, and at `pixel` unless NULL. */
void test_set_command(struct capture_test *test, json_t *failure, const struct player_seek_target *target,
                      const struct pixel *pixel);
/* Returns true if `image` is the presented image or the bound depth buffer of `test`, and `pixel` is inside the
 * presented image. */
bool test_is_pixel_presented(const struct capture_test *test, struct image_id image, struct pixel pixel);
/* Sets the command of `failure` to the frame of `query`, and queues a search for the draw that covers its pixel. */
void test_set_pixel_command(struct capture_test *test, json_t *failure, const struct pixel_query *query);
/* Replays frames of `test` for the searches that test_set_pixel_command queued, and updates their commands. */
void test_find_covering_draws(struct capture_test *test);

/* Compares `test->planes` and sets `difference`. Returns true if they are within the tolerance for `plane`. */
bool test_compare_planes(const struct capture_test *test, enum plane plane, struct plane_difference *difference);
/* Adds a failure, with images, for the `difference` of `plane` in `test->planes`. Its text starts with `label`. Returns
 * the failure, or NULL if it was only counted. */
json_t *test_report_planes(struct capture_test *test, const char *label, enum plane plane,
                           const struct plane_difference *difference);
/* Writes the two `images` of `plane` (expected, actual) and their difference to the report, if `test` has one, and
 * names them in `failure`. A write error fails `test`. */
void test_attach_images(struct capture_test *test, json_t *failure, enum plane plane, const struct plane_image *images);

#define WARNING_LABEL ": warning: "

/* Queues `text` in `test`, since it may explain a later failure. `text` is a location, WARNING_LABEL and a message. */
void test_queue_warning(struct capture_test *test, const struct string_buffer *text);
/* Moves the queued warnings of `test` to its result. They do not count as failures. */
void test_flush_warnings(struct capture_test *test);

/* Fails `test` if its presented image differs from the external PNG of `frame`, for --against. */
void external_compare_frame(struct capture_test *test, uint32_t frame);
/* Fails `test` if there is an external PNG of a selected frame numbered `frame_count` or higher. */
void external_find_extra_frames(struct capture_test *test, uint32_t frame_count);

/* Reads the golden of `test`, if it exists. An unreadable golden is a hard failure. */
void goldens_open(struct capture_test *test);
/* Includes the GAMM record `ramp` in the hashes of the following frames of `test`. */
void goldens_set_gamma(struct capture_test *test, const struct capture_record *ramp);
/* Starts to track the images that `test->driver` writes, if there is a golden to compare or to update. */
void goldens_start_tracking(struct capture_test *test);
/* Compares the selected `frame` of `test` with its golden when the frame ends, or stores its images for an update. */
void goldens_end_frame(struct capture_test *test, uint32_t frame);
/* Compares the finished frame of `test`, whose hash is `frame_hash`, with `golden`, and adds failures. */
void goldens_compare_frame(struct capture_test *test, const struct golden_frame *golden, uint64_t frame_hash);
/* Replays frames of `test` to add the responsible draw to each failure from goldens_compare_frame. */
void goldens_attribute_failures(struct capture_test *test);
/* Completes the failures of `test` after its last frame, with added and removed frames. May replay frames. */
void goldens_report_differences(struct capture_test *test);
/* Replays each selected frame of `test` for its draw hashes, and writes the golden if it changed. Returns true if the
 * golden was written. An error is a hard failure. */
bool goldens_update(struct capture_test *test);
/* Frees `test->goldens`, which may be zeroed. */
void goldens_close(struct capture_test *test);

#endif
