/* Compares the PNGs of another renderer with dp2emu's frames, for --against. */
#include "corpus/capture_test.h"
#include "corpus/image_store.h"

#include <assert.h>
#include <stdlib.h>
#include <strings.h>

/* Returns DIR/NAME for --against DIR, where NAME is the capture's name without its extension. The caller frees it. */
static char *build_frame_directory(const struct capture_test *test)
{
    const char *name = test->capture->name, *extension = strrchr(name, '.');
    if (has_suffix(name, ".dp2.gz"))
        extension -= strlen(".dp2");
    int stem_length = (int)(extension > test->capture->base_name ? (size_t)(extension - name) : strlen(name));
    return string_format_alloc("%s/%.*s", test->options->external_directory, stem_length, name);
}

void external_compare_frame(struct capture_test *test, uint32_t frame)
{
    assert(test->options->external_directory);
    char *directory = build_frame_directory(test);
    struct dp2_error error = {0};
    struct plane_difference difference;
    if (!directory || !plane_read(test->driver, PLANE_COLOR, &test->planes[0].image)) {
        test_report_out_of_memory(test);
    } else if (!load_image(directory, FORMAT_STRING("frame-%04u.png", frame), &test->planes[1].image, &error)) {
        test_add_failure(test, error.message);
    } else if (!test_compare_planes(test, PLANE_COLOR, &difference)) {
        json_t *failure = test->failure_count < MAX_REPORTED_FRAMES
                              ? test_report_planes(test, FORMAT_STRING("frame %u", frame), PLANE_COLOR, &difference)
                              : test_add_failure(test, FORMAT_STRING("frame %u differs too", frame));
        test_set_command(test, failure, &(struct player_seek_target){.frame = frame},
                         difference.pixel_count == UINT64_MAX ? NULL : &difference.first);
    }
    free(directory);
}

/* Parses a `name` like "frame-0012.png", in any letter case. */
static bool parse_frame_name(const char *name, uint32_t *frame)
{
    static const char prefix[] = "frame-", suffix[] = ".png";
    if (strncasecmp(name, prefix, strlen(prefix)) != 0 || !has_suffix(name, suffix))
        return false;
    int digit_count = (int)(strlen(name) - strlen(prefix) - strlen(suffix));
    return parse_count(FORMAT_STRING("%.*s", digit_count, name + strlen(prefix)), frame);
}

void external_find_extra_frames(struct capture_test *test, uint32_t frame_count)
{
    char *directory = build_frame_directory(test);
    struct directory_tree tree = {0};
    struct dp2_error error = {0};
    if (!directory)
        test_report_out_of_memory(test);
    else if (!directory_tree_read(&tree, directory, &error) && test->failure_count == 0)
        test_add_failure(test, error.message);
    struct frame_range_list extra = {0};
    for (size_t i = 0; i < tree.count; i++) {
        uint32_t frame;
        if (parse_frame_name(tree.files[i].name, &frame) && frame >= frame_count &&
            frame_list_contains(&test->settings.frames, frame))
            frame_ranges_add(&extra, frame);
    }
    if (extra.count)
        test_add_failure(test,
                         FORMAT_STRING("%s has extra %s; the capture has %s", directory,
                                       frame_ranges_format(&extra).text, format_count(frame_count, "frame").text));
    directory_tree_free(&tree);
    free(directory);
}
