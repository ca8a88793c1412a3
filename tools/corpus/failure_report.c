/* Builds the failures of a capture's test: their text, images, warnings and debugger commands. */
#include "corpus/capture_test.h"
#include "corpus/image_store.h"
#include "corpus/test_result.h"

#include <assert.h>
#include <stdlib.h>

json_t *test_add_failure(struct capture_test *test, const char *text)
{
    return test->failure_count++ < MAX_FAILURES ? result_add_failure(test->result, text) : NULL;
}

json_t *test_add_hard_failure(struct capture_test *test, const char *text)
{
    test->has_hard_failure = true;
    return test_add_failure(test, text);
}

void test_report_out_of_memory(struct capture_test *test)
{
    test->has_hard_failure = true;
    memory_count_failure();
}

void test_report_write_error(struct capture_test *test, const char *text)
{
    json_object_set_new(test->result, "unwritten", json_true());
    test_add_hard_failure(test, text);
}

void test_set_command(struct capture_test *test, json_t *failure, const struct player_seek_target *target,
                      const struct pixel *pixel)
{
    char *command = format_play_command(test->capture->path, target, pixel ? (uint32_t[]){pixel->x, pixel->y} : NULL,
                                        test->options->forced_states);
    json_object_set_new(failure, "command", json_string(command));
    free(command);
}

bool test_is_pixel_presented(const struct capture_test *test, struct image_id image, struct pixel pixel)
{
    const struct driver_surface *presented = driver_get_presented_surface(test->driver);
    if (!presented || !(surface_has_id(presented, image) || surface_has_id(get_bound_depth(test->driver), image)))
        return false;
    struct hal_box box = hal_image_get_box(presented->image);
    return pixel.x < box.width && pixel.y < box.height;
}

void test_set_pixel_command(struct capture_test *test, json_t *failure, const struct pixel_query *query)
{
    test_set_command(test, failure, &(struct player_seek_target){.frame = query->frame},
                     test_is_pixel_presented(test, query->image, query->pixel) ? &query->pixel : NULL);
    if (failure && query->image.serial && test->pixel_request_count < MAX_ATTRIBUTIONS)
        test->pixel_requests[test->pixel_request_count++] = (struct pixel_request){failure, *query};
}

void test_find_covering_draws(struct capture_test *test)
{
    for (unsigned i = 0; i < test->pixel_request_count; i++) {
        const struct pixel_request *request = &test->pixel_requests[i];
        struct player_seek_target goal = {PLAYER_DRAW, request->query.frame};
        if (find_covering_draw(test->player, &request->query, &goal.draw))
            test_set_command(test, request->failure, &goal, &request->query.pixel);
    }
}

void test_attach_images(struct capture_test *test, json_t *failure, enum plane plane, const struct plane_image *images)
{
    if (!failure || !test->options->report_directory || (!images[0].image.width && !images[1].image.width))
        return;
    struct image views[3] = {{0}};
    struct image_name names[3];
    struct dp2_error error = {0};
    char *directory = string_format_alloc("%s/" REPORT_IMAGE_DIRECTORY, test->options->report_directory);
    bool stored =
        directory && plane_render_views(plane, images, get_plane_tolerance(&test->settings.tolerance, plane), views);
    for (int i = 0; i < 3; i++) {
        stored = stored && store_image(directory, &views[i], &names[i], &error);
        image_free(&views[i]);
    }
    free(directory);
    if (stored)
        json_object_set_new(failure, "pictures", json_pack("[sss]", names[0].text, names[1].text, names[2].text));
    else
        test_report_write_error(test, error.message);
}

bool test_compare_planes(const struct capture_test *test, enum plane plane, struct plane_difference *difference)
{
    const struct tolerance *tolerance = &test->settings.tolerance;
    *difference = plane_compare(plane, test->planes, get_plane_tolerance(tolerance, plane));
    return difference->pixel_count <= tolerance->pixels;
}

json_t *test_report_planes(struct capture_test *test, const char *label, enum plane plane,
                           const struct plane_difference *difference)
{
    struct string_buffer text = string_format("%s, %s: ", label, plane_names[plane]);
    plane_describe(plane, test->planes, (const char *const[]){"expected", "actual"}, difference, &text);
    json_t *failure = test_add_failure(test, text.text);
    test_attach_images(test, failure, plane, test->planes);
    return failure;
}

void test_queue_warning(struct capture_test *test, const struct string_buffer *text)
{
    assert(test->warning_count <= MAX_WARNINGS);
    /* A repeated message replaces its earlier occurrence; otherwise a full queue drops its oldest. */
    const char *message = strstr(text->text, WARNING_LABEL);
    unsigned index = 0;
    while (index < test->warning_count && !(message && strstr(test->warnings[index].text, message)))
        index++;
    index %= MAX_WARNINGS;
    if (index < test->warning_count)
        memmove(&test->warnings[index], &test->warnings[index + 1], (--test->warning_count - index) * sizeof *text);
    test->warnings[test->warning_count++] = *text;
}

void test_flush_warnings(struct capture_test *test)
{
    for (unsigned i = 0; i < test->warning_count && test->failure_count <= MAX_FAILURES; i++)
        result_add_failure(test->result, test->warnings[i].text);
    test->warning_count = 0;
}
