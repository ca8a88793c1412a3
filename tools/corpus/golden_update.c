#include "corpus/capture_test.h"

#include "atomic_file.h"
#include "corpus/image_store.h"
#include "corpus/store_location.h"
#include "corpus/test_result.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <xxhash.h>

void goldens_open(struct capture_test *test)
{
    struct golden_state *goldens = &test->goldens;
    goldens->current.version = GOLDEN_FORMAT_VERSION;
    goldens->current.revision = HAL_RENDERER_REVISION;
    goldens->path = string_format_alloc("%s" GOLDEN_SUFFIX, test->capture->path);
    goldens->store = store_select(test->capture, test->options->active_stores);
    if (!goldens->path || !goldens->store) {
        test_report_out_of_memory(test);
        return;
    }
    if (is_same_file(goldens->path, test->capture->path)) {
        test_add_hard_failure(test,
                              FORMAT_STRING("%s is a link to the capture; expected a golden file", goldens->path));
        return;
    }
    struct dp2_error error = {0};
    enum key_value_status status = golden_read(&goldens->stored, goldens->path, &error);
    goldens->exists = status == KEY_VALUE_OK;
    if (status == KEY_VALUE_FAILED)
        test_add_hard_failure(test, error.message);
    if (status == KEY_VALUE_FAILED && test->options->update)
        result_add_note(test->result, "--update replaces only a golden that it can read; restore or delete this one");
}

void goldens_close(struct capture_test *test)
{
    free(test->goldens.path);
    free(test->goldens.store);
    golden_free(&test->goldens.stored);
    golden_free(&test->goldens.current);
    for (unsigned i = 0; i < test->goldens.attribution_count; i++)
        image_free(&test->goldens.attributions[i].query.mask);
}

/* Stores `image`, unless it is empty, and returns its hash. */
static uint64_t store_plane(struct capture_test *test, const struct image *image)
{
    struct dp2_error error = {0};
    if (image->width && !store_image(test->goldens.store, image, NULL, &error))
        test_report_write_error(test, error.message);
    return image_compute_hash(image);
}

static void store_slice(struct capture_test *test, struct golden_frame *frame, const struct written_image *image,
                        uint32_t slice)
{
    struct golden_surface surface = {image->key, slice, .content_hash = image->content_hash};
    struct plane_image *output = &test->planes[1];
    if (!image->is_upload)
        surface.encoding = get_format_encoding(&image->params.format);
    for (enum plane plane = 0; plane < PLANE_COUNT && !image->is_upload && !test->has_hard_failure; plane++) {
        if (!plane_read_slice(image->image, slice, plane, output))
            test_report_out_of_memory(test);
        else if (output->image.width && image_compute_hash(&output->image) == frame->image_hashes[plane])
            surface.image_hashes[plane] = frame->image_hashes[plane];
        else
            surface.image_hashes[plane] = store_plane(test, &output->image);
    }
    if (!golden_add_surface(frame, &surface))
        test_report_out_of_memory(test);
}

/* Stores the images of `frame` even if it is unchanged, so that an update restores missing images. */
static void store_frame(struct capture_test *test, struct golden_frame *frame)
{
    for (enum plane plane = 0; plane < PLANE_COUNT && !test->has_hard_failure; plane++) {
        if (plane_read(test->driver, plane, &test->planes[1].image))
            frame->image_hashes[plane] = store_plane(test, &test->planes[1].image);
        else
            test_report_out_of_memory(test);
    }
    for (size_t i = 0; i < test->goldens.tracker.image_count; i++) {
        const struct written_image *image = &test->goldens.tracker.images[i];
        for (uint32_t slice = 0; slice < (image->is_upload ? 1 : get_slice_count(image)); slice++)
            store_slice(test, frame, image, slice);
    }
}

void goldens_start_tracking(struct capture_test *test)
{
    if (test->goldens.exists || test->options->update)
        tracker_attach(&test->goldens.tracker, test->driver);
}

void goldens_set_gamma(struct capture_test *test, const struct capture_record *ramp)
{
    assert(ramp->tag == CAPTURE_GAMM);
    test->goldens.gamma_hash = XXH3_64bits(ramp->data, CAPTURE_GAMMA_BYTES);
}

void goldens_end_frame(struct capture_test *test, uint32_t frame)
{
    struct golden_state *goldens = &test->goldens;
    if (!goldens->exists && !test->options->update)
        return;
    struct golden_frame *current = golden_add_frame(&goldens->current, frame);
    const struct golden_frame *stored = golden_find_frame(&goldens->stored, frame);
    if (current)
        current->content_hash = goldens->gamma_hash;
    if (!current || !tracker_finish_frame(&goldens->tracker, &current->content_hash))
        test_report_out_of_memory(test);
    else if (!test->options->update && stored)
        goldens_compare_frame(test, stored, current->content_hash);
    else if (test->options->update && test->failure_count == 0 && !test->settings.expect_failure)
        store_frame(test, current);
}

/* Returns the `selected` frames of `from` that `other` lacks. */
static struct frame_range_list subtract_frames(const struct golden *from, const struct golden *other,
                                               const struct frame_list *selected)
{
    struct frame_range_list ranges = {0};
    for (size_t i = 0; i < from->count; i++)
        if (frame_list_contains(selected, from->frames[i].number) && !golden_find_frame(other, from->frames[i].number))
            frame_ranges_add(&ranges, from->frames[i].number);
    return ranges;
}

void goldens_report_differences(struct capture_test *test)
{
    struct golden_state *goldens = &test->goldens;
    if (!goldens->exists)
        return;
    goldens_attribute_failures(test);
    if (goldens->unverified.count)
        result_add_note(test->result, FORMAT_STRING("a golden of format 1 cannot check %s at full precision under a "
                                                    "tolerance; 'dp2 test --update' converts it",
                                                    frame_ranges_format(&goldens->unverified).text));
    if (goldens->unreported_failures.count)
        test_add_failure(test,
                         FORMAT_STRING("also different: %s", frame_ranges_format(&goldens->unreported_failures).text));

    struct frame_range_list removed = subtract_frames(&goldens->stored, &goldens->current, &test->settings.frames);
    struct frame_range_list added = subtract_frames(&goldens->current, &goldens->stored, &test->settings.frames);
    if (removed.count)
        test_add_failure(test, FORMAT_STRING("the capture no longer has %s", frame_ranges_format(&removed).text));
    if (added.count)
        test_add_failure(test, FORMAT_STRING("there is no golden for %s", frame_ranges_format(&added).text));
    if (goldens->reported_frame_count && goldens->stored.revision != goldens->current.revision)
        result_add_note(
            test->result,
            FORMAT_STRING("the goldens are from renderer revision %u and this is revision %u, which may be the "
                          "whole cause; inspect the images, then run 'dp2 test --update'",
                          goldens->stored.revision, goldens->current.revision));
}

static void add_frames_note(struct capture_test *test, const char *prefix, const struct frame_range_list *ranges)
{
    if (ranges->count)
        result_add_note(test->result, FORMAT_STRING("%s %s", prefix, frame_ranges_format(ranges).text));
}

/* The kinds of change that an update reports after those of the planes. */
enum { CHANGED_SURFACES = PLANE_COUNT, CHANGED_BITS, CHANGED_DRAW_HASHES, CHANGE_KIND_COUNT };

static bool have_same_surfaces(const struct golden_frame *a, const struct golden_frame *b)
{
    bool same = a->surface_count == b->surface_count;
    for (size_t i = 0; same && i < a->surface_count; i++) {
        const struct golden_surface *left = &a->surfaces[i], *right = &b->surfaces[i];
        same = compare_image_keys(&left->key, &right->key) == 0 && left->slice == right->slice &&
               left->encoding == right->encoding && left->content_hash == right->content_hash &&
               memcmp(left->image_hashes, right->image_hashes, sizeof left->image_hashes) == 0;
    }
    return same;
}

/* Adds the frame to `changed` for each plane that changed, or else for the first other kind that applies. */
static void classify_changes(const struct golden_frame *stored, const struct golden_frame *current,
                             bool stored_has_surfaces, struct frame_range_list changed[CHANGE_KIND_COUNT])
{
    for (enum plane plane = 0; plane < PLANE_COUNT; plane++)
        if (stored->image_hashes[plane] != current->image_hashes[plane])
            frame_ranges_add(&changed[plane], current->number);
    if (memcmp(stored->image_hashes, current->image_hashes, sizeof stored->image_hashes) != 0)
        return;
    if (stored_has_surfaces && !have_same_surfaces(stored, current))
        frame_ranges_add(&changed[CHANGED_SURFACES], current->number);
    else if (stored->content_hash != current->content_hash)
        frame_ranges_add(&changed[CHANGED_BITS], current->number);
    else if (!draw_hashes_are_equal(&stored->draw_hashes, &current->draw_hashes))
        frame_ranges_add(&changed[CHANGED_DRAW_HASHES], current->number);
}

/* Returns true if the golden has changed. */
static bool add_change_notes(struct capture_test *test, const struct frame_range_list changed[CHANGE_KIND_COUNT])
{
    struct golden_state *goldens = &test->goldens;
    const struct frame_list every_frame = {0};
    size_t initial_note_count = json_array_size(json_object_get(test->result, "notes"));
    struct frame_range_list added = subtract_frames(&goldens->current, &goldens->stored, &every_frame);
    struct frame_range_list removed = subtract_frames(&goldens->stored, &goldens->current, &every_frame);
    add_frames_note(test, "added", &added);
    add_frames_note(test, "removed", &removed);
    for (enum plane plane = 0; plane < PLANE_COUNT; plane++)
        add_frames_note(test, FORMAT_STRING("%s changed in", plane_names[plane]), &changed[plane]);
    add_frames_note(test, "surfaces changed in", &changed[CHANGED_SURFACES]);
    add_frames_note(test, "bits outside the stored images changed in", &changed[CHANGED_BITS]);
    add_frames_note(test, "draw hashes changed in", &changed[CHANGED_DRAW_HASHES]);
    if (goldens->exists && goldens->stored.version != goldens->current.version)
        result_add_note(test->result,
                        FORMAT_STRING("golden format %u is now %u", goldens->stored.version, goldens->current.version));
    if (goldens->exists && goldens->stored.revision != goldens->current.revision)
        result_add_note(test->result, FORMAT_STRING("renderer revision %u is now %u", goldens->stored.revision,
                                                    goldens->current.revision));
    return json_array_size(json_object_get(test->result, "notes")) > initial_note_count;
}

bool goldens_update(struct capture_test *test)
{
    assert(test->options->update && test->failure_count == 0);
    struct golden_state *goldens = &test->goldens;
    struct frame_range_list changed[CHANGE_KIND_COUNT] = {0};
    for (size_t i = 0; i < goldens->current.count; i++) {
        struct golden_frame *current = &goldens->current.frames[i],
                            *stored = golden_find_frame(&goldens->stored, current->number);
        if (draw_hashes_collect(test->player, current->number, &current->draw_hashes) != PLAYER_REACHED) {
            test_add_hard_failure(test, FORMAT_STRING("cannot replay frame %u to hash its draws", current->number));
            return false;
        }
        if (stored)
            classify_changes(stored, current, goldens->stored.version > 1, changed);
    }
    if (!add_change_notes(test, changed) || memory_get_failure_count())
        return false;
    struct dp2_error error;
    if (golden_write(&goldens->current, goldens->path, &error))
        return true;
    json_array_clear(json_object_get(test->result, "notes"));
    test_report_write_error(test, error.message);
    return false;
}
