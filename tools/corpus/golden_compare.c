/* Compares a frame with its golden, and later finds the draw responsible for each difference. */
#include "corpus/capture_test.h"
#include "corpus/image_store.h"
#include "corpus/store_location.h"
#include "corpus/test_result.h"
#include "image/image_hash.h"

#include <assert.h>
#include <stdlib.h>

/* Further images of a frame are only counted. */
enum { MAX_REPORTED_IMAGES = 4 };

struct frame_comparison {
    struct capture_test *test;
    const struct golden_frame *golden;
    bool is_reported;                    /* its differences are added as failures, and not only counted */
    uint64_t actual_hashes[PLANE_COUNT]; /* of the frame's own planes */
    unsigned failed_image_count;         /* excluding the frame's own planes */
    bool has_failed;
};

/* One plane of one slice. Its actual pixels are in `test->planes[1]`. */
struct plane_comparison {
    struct string_buffer label;
    const struct written_image *image; /* NULL if the frame has none */
    enum plane plane;
    uint64_t expected_hash;
    enum plane_encoding expected_encoding;
};

static bool is_plane_exact(const struct test_settings *settings, enum plane plane)
{
    return !settings->ignored[plane] && !settings->tolerance.pixels &&
           !get_plane_tolerance(&settings->tolerance, plane);
}

/* Returns true if no setting relaxes the comparison of a surface of `format`, or of any surface if that is NULL. */
static bool requires_exact_match(const struct test_settings *settings, const struct hal_format *format)
{
    bool exact = true;
    for (enum plane plane = 0; plane < PLANE_COUNT; plane++)
        exact &= (format && !format_has_plane(format, plane)) || is_plane_exact(settings, plane);
    return exact;
}

static bool should_report_failure(const struct frame_comparison *comparison)
{
    return comparison->is_reported && comparison->failed_image_count < MAX_REPORTED_IMAGES;
}

/* Returns the failure, or NULL if it is not reported. */
static json_t *add_failure(struct frame_comparison *comparison, const char *text)
{
    comparison->has_failed = true;
    return should_report_failure(comparison) ? test_add_failure(comparison->test, text) : NULL;
}

/* Queues the search for the draw that changed `image`, once for each image of a frame. `difference` is NULL if no
 * pixel is known to differ. */
static void request_attribution(struct frame_comparison *comparison, json_t *failure, const struct written_image *image,
                                enum plane plane, const struct plane_difference *difference)
{
    struct capture_test *test = comparison->test;
    struct golden_state *goldens = &test->goldens;
    uint32_t frame = comparison->golden->number;
    if (!failure)
        return;
    for (unsigned i = 0; image && i < goldens->attribution_count; i++) {
        const struct change_query *earlier = &goldens->attributions[i].query;
        if (earlier->frame == frame && memcmp(&earlier->image, &image->id, sizeof image->id) == 0)
            return;
    }
    bool has_pixel = image && difference && difference->pixel_count != UINT64_MAX;
    bool is_presented = has_pixel && test_is_pixel_presented(test, image->id, difference->first);
    test_set_command(test, failure, &(struct player_seek_target){.frame = frame},
                     is_presented ? &difference->first : NULL);
    if (!image || goldens->attribution_count == MAX_ATTRIBUTIONS)
        return;
    struct attribution *attribution = &goldens->attributions[goldens->attribution_count++];
    *attribution = (struct attribution){
        failure, {frame, image->id, plane, .is_exact = requires_exact_match(&test->settings, NULL)}, is_presented};
    if (has_pixel && !plane_build_mask(plane, test->planes, get_plane_tolerance(&test->settings.tolerance, plane),
                                       &attribution->query.mask))
        test_report_out_of_memory(test);
}

/* Loads the image with `hash` from the nearest store that has it. On failure `error` holds the cause. */
static void load_golden_image(const struct capture_test *test, uint64_t hash, struct image *image,
                              struct dp2_error *error)
{
    struct image_name name = format_image_name(hash);
    char *nearest = store_find_nearest(test->capture, name.text);
    const char *store = nearest ? nearest : test->goldens.store;
    if (load_image(store, name.text, image, error) && image_compute_hash(image) != hash)
        dp2_fail(error, DP2_STATUS_INVALID, "%s/%s is corrupt: the hash of its pixels does not match its name", store,
                 name.text);
    free(nearest);
}

/* Returns true if `subject`, whose hashes differ, is within the tolerance. */
static bool compare_plane(struct frame_comparison *comparison, const struct plane_comparison *subject)
{
    struct capture_test *test = comparison->test;
    struct dp2_error error = {0};
    test->planes[0].encoding = subject->plane == PLANE_STENCIL ? ENCODING_PACKED : subject->expected_encoding;
    if (subject->expected_hash)
        load_golden_image(test, subject->expected_hash, &test->planes[0].image, &error);
    else
        image_free(&test->planes[0].image);

    struct plane_difference difference = {0};
    if (!error.status && test_compare_planes(test, subject->plane, &difference))
        return true;
    comparison->has_failed = true;
    if (!should_report_failure(comparison))
        return false;
    json_t *failure = error.status ? test_add_failure(test, FORMAT_STRING("%s, %s differs: %s", subject->label.text,
                                                                          plane_names[subject->plane], error.message))
                                   : test_report_planes(test, subject->label.text, subject->plane, &difference);
    request_attribution(comparison, failure, subject->image, subject->plane, error.status ? NULL : &difference);
    return false;
}

/* Compares the colour and alpha as presented, and the bound depth buffer. */
static void compare_frame_planes(struct frame_comparison *comparison)
{
    struct capture_test *test = comparison->test;
    for (enum plane plane = 0; plane < PLANE_COUNT; plane++) {
        test->planes[1].encoding = ENCODING_PACKED;
        if (!plane_read(test->driver, plane, &test->planes[1].image)) {
            test_report_out_of_memory(test);
            return;
        }
        comparison->actual_hashes[plane] = image_compute_hash(&test->planes[1].image);
        struct plane_comparison subject = {
            string_format("frame %u", comparison->golden->number),
            tracker_find_role(&test->goldens.tracker, plane < PLANE_DEPTH ? ROLE_PRESENTED : ROLE_BOUND_DEPTH), plane,
            comparison->golden->image_hashes[plane]};
        if (!test->settings.ignored[plane] && comparison->actual_hashes[plane] != subject.expected_hash)
            compare_plane(comparison, &subject);
    }
}

/* Returns true if the slice passes. Sets `has_changed_plane` if one of its planes has another hash. */
static bool compare_slice(struct frame_comparison *comparison, const struct written_image *image,
                          const struct golden_surface *expected, bool *has_changed_plane)
{
    struct capture_test *test = comparison->test;
    const struct golden_frame *golden = comparison->golden;
    struct plane_comparison subject = {
        string_format("frame %u, %s", golden->number, format_image_slice(image, expected->slice).text), image,
        .expected_encoding = expected->encoding};
    bool passes = true;
    for (enum plane plane = 0; plane < PLANE_COUNT; plane++) {
        if (!plane_read_slice(image->image, expected->slice, plane, &test->planes[1])) {
            test_report_out_of_memory(test);
            return false;
        }
        uint64_t actual_hash = image_compute_hash(&test->planes[1].image);
        subject.plane = plane;
        subject.expected_hash = expected->image_hashes[plane];
        *has_changed_plane |= actual_hash != subject.expected_hash;
        bool repeats_frame_plane = image->role != ROLE_OFFSCREEN && actual_hash == comparison->actual_hashes[plane] &&
                                   subject.expected_hash == golden->image_hashes[plane];
        if (actual_hash != subject.expected_hash && !test->settings.ignored[plane] && !repeats_frame_plane)
            passes &= compare_plane(comparison, &subject);
    }
    return passes;
}

/* Adds a failure with `reason` and the actual pixels for `image`, which has no stored pixels to compare. */
static void fail_image(struct frame_comparison *comparison, const struct written_image *image, const char *reason)
{
    struct capture_test *test = comparison->test;
    json_t *failure = add_failure(comparison, FORMAT_STRING("frame %u, %s %s", comparison->golden->number,
                                                            format_image_key(&image->key).text, reason));
    comparison->failed_image_count++;
    if (!failure)
        return;
    test_set_command(test, failure, &(struct player_seek_target){.frame = comparison->golden->number}, NULL);
    enum plane plane = format_has_plane(&image->params.format, PLANE_COLOR) ? PLANE_COLOR : PLANE_DEPTH;
    image_free(&test->planes[0].image);
    if (plane_read_slice(image->image, 0, plane, &test->planes[1]))
        test_attach_images(test, failure, plane, test->planes);
    else
        test_report_out_of_memory(test);
}

static bool has_stored_images(const struct golden_surface *surface)
{
    return memcmp(surface->image_hashes, (uint64_t[PLANE_COUNT]){0}, sizeof surface->image_hashes) != 0;
}

static void compare_image(struct frame_comparison *comparison, const struct written_image *image)
{
    const struct test_settings *settings = &comparison->test->settings;
    const struct golden_surface *first = golden_find_surface(comparison->golden, &image->key, 0);
    if ((first && first->content_hash == image->content_hash) ||
        are_planes_ignored(settings->ignored, &image->params.format))
        return;
    if (!first || !has_stored_images(first) || !image->image.surface) {
        fail_image(comparison, image,
                   first ? "differs; it holds uploaded data, of which a golden keeps only the hash"
                         : "is written, and the golden does not have it");
        return;
    }
    uint32_t slice_count = get_slice_count(image);
    if (!golden_find_surface(comparison->golden, &image->key, slice_count - 1) ||
        golden_find_surface(comparison->golden, &image->key, slice_count)) {
        fail_image(comparison, image,
                   FORMAT_STRING("has %u slices or samples, which differs from the count in the golden", slice_count));
        return;
    }
    bool has_changed_plane = false;
    for (uint32_t slice = 0; slice < slice_count; slice++) {
        const struct golden_surface *expected = golden_find_surface(comparison->golden, &image->key, slice);
        if (expected && !compare_slice(comparison, image, expected, &has_changed_plane)) {
            comparison->failed_image_count++;
            return;
        }
    }
    if (!has_changed_plane && requires_exact_match(settings, &image->params.format))
        fail_image(comparison, image, "differs only in its format, or in bits that belong to no channel");
}

static void find_missing_images(struct frame_comparison *comparison)
{
    struct capture_test *test = comparison->test;
    const struct golden_frame *golden = comparison->golden;
    for (size_t i = 0; i < golden->surface_count; i++) {
        const struct golden_surface *surface = &golden->surfaces[i];
        bool is_ignored = has_stored_images(surface);
        for (enum plane plane = 0; plane < PLANE_COUNT; plane++)
            is_ignored &= test->settings.ignored[plane] || !surface->image_hashes[plane];
        if (surface->slice > 0 || is_ignored || tracker_find_image(&test->goldens.tracker, &surface->key))
            continue;
        add_failure(comparison, FORMAT_STRING("frame %u, %s is no longer written", golden->number,
                                              format_image_key(&surface->key).text));
        comparison->failed_image_count++;
    }
}

/* Format 1 has one hash for the presented surface and the depth buffer together. Returns true if `image` may have
 * changed, in bits that the frame's planes do not hold, by more than the settings allow. */
static bool may_hide_failure(const struct test_settings *settings, const struct written_image *image)
{
    if (!image)
        return false;
    const struct hal_format *format = &image->params.format;
    bool is_lossy = get_format_encoding(format) != ENCODING_PACKED || image->params.samples > 1;
    bool is_unbounded = format->kind == HAL_FORMAT_FLOAT;
    bool is_significant = false;
    for (enum plane plane = 0; plane < PLANE_COUNT; plane++)
        is_significant |= format_has_plane(format, plane) && (plane != PLANE_STENCIL || image->params.samples > 1) &&
                          (is_unbounded ? !settings->ignored[plane] : is_plane_exact(settings, plane));
    return is_lossy && is_significant;
}

/* Fills `output`, a surface like `depth`, from the golden's depth and stencil planes. Returns false if those do not
 * hold every bit of it. */
static bool rebuild_golden_depth(struct frame_comparison *comparison, const struct written_image *depth,
                                 struct hal_image output)
{
    const struct hal_format *format = &depth->params.format;
    struct image *values = &comparison->test->planes[0].image, *raw = &comparison->test->planes[1].image;
    struct hal_box box = hal_image_get_box(output);
    if (get_format_encoding(format) != ENCODING_PACKED || box.depth > 1 ||
        format->channel[0].bits + format->channel[1].bits != format->bits || !image_resize(raw, box.width, box.height))
        return false;
    memset(raw->pixels, 0, image_get_bytes(raw));
    for (enum plane plane = PLANE_DEPTH; plane < PLANE_COUNT; plane++) {
        struct hal_bit_field field = format->channel[plane - PLANE_DEPTH];
        struct dp2_error error = {0};
        if (!field.bits)
            continue;
        load_golden_image(comparison->test, comparison->golden->image_hashes[plane], values, &error);
        if (error.status || values->width != raw->width || values->height != raw->height)
            return false;
        for (size_t i = 0; i < image_get_pixel_count(raw); i++)
            raw->pixels[i] |= (values->pixels[i] & ((1u << field.bits) - 1)) << field.shift;
    }
    size_t pixel_bytes = format->bits / 8;
    for (size_t i = 0; i < image_get_pixel_count(raw); i++)
        memmove((char *)raw->pixels + i * pixel_bytes, &raw->pixels[i], pixel_bytes);
    uint64_t float_mode = hal_float_mode_enter();
    enum hal_result result = hal_image_write(output, box, raw->pixels, hal_image_get_pitches(output, box));
    hal_float_mode_leave(float_mode);
    return result == HAL_OK;
}

/* Computes the `frame_hash` that the frame would have with the golden's depth buffer. Returns false if that buffer
 * cannot be rebuilt. */
static bool hash_with_golden_depth(struct frame_comparison *comparison, const struct written_image *presented,
                                   const struct written_image *depth, uint64_t *frame_hash)
{
    struct driver *driver = comparison->test->driver;
    struct hal_image rebuilt = depth->image;
    rebuilt.surface = memory_check_allocation(hal_surface_create(driver_get_device(driver), &depth->params));
    struct image_hasher hasher = {0};
    *frame_hash = comparison->test->goldens.gamma_hash;
    bool is_known = rebuilt.surface && rebuild_golden_depth(comparison, depth, rebuilt) &&
                    image_hasher_add_image(&hasher, driver, presented->image, frame_hash) &&
                    image_hasher_add_image(&hasher, driver, rebuilt, frame_hash);
    image_hasher_reset(&hasher);
    hal_surface_destroy(rebuilt.surface);
    return is_known;
}

/* Returns true if a frame that passes on the planes of its format 1 golden fails on the bits that those omit. */
static bool has_hidden_failure(struct frame_comparison *comparison, const struct written_image *presented,
                               const struct written_image *depth)
{
    struct capture_test *test = comparison->test;
    const struct golden_frame *golden = comparison->golden;
    if (!may_hide_failure(&test->settings, presented) && !may_hide_failure(&test->settings, depth))
        return false;
    if (memcmp(comparison->actual_hashes, golden->image_hashes, sizeof golden->image_hashes) == 0)
        return true;
    /* An accepted change of a plane also changes the hash. A depth or stencil change can be excluded from it. */
    uint64_t frame_hash;
    if (presented && depth &&
        memcmp(comparison->actual_hashes, golden->image_hashes, PLANE_DEPTH * sizeof *golden->image_hashes) == 0 &&
        hash_with_golden_depth(comparison, presented, depth, &frame_hash))
        return frame_hash != golden->content_hash;
    frame_ranges_add(&test->goldens.unverified, golden->number);
    return false;
}

/* Checks a frame whose content hash differs and that has no other failure. */
static void check_hidden_bits(struct frame_comparison *comparison)
{
    struct capture_test *test = comparison->test;
    const struct golden_frame *golden = comparison->golden;
    const struct written_image *presented = tracker_find_role(&test->goldens.tracker, ROLE_PRESENTED);
    const struct written_image *depth = tracker_find_role(&test->goldens.tracker, ROLE_BOUND_DEPTH);
    bool fails = requires_exact_match(&test->settings, NULL) ||
                 (test->goldens.stored.version == 1 && has_hidden_failure(comparison, presented, depth));
    if (!fails)
        return;
    json_t *failure =
        add_failure(comparison, FORMAT_STRING("frame %u differs only in bits that its stored images do not contain",
                                              golden->number));
    request_attribution(comparison, failure, presented ? presented : depth, PLANE_COLOR, NULL);
}

void goldens_compare_frame(struct capture_test *test, const struct golden_frame *golden, uint64_t frame_hash)
{
    assert(test->goldens.exists && !test->options->update);
    struct golden_state *goldens = &test->goldens;
    struct frame_comparison comparison = {test, golden, goldens->reported_frame_count < MAX_REPORTED_FRAMES};
    if (frame_hash != golden->content_hash && !comparison.is_reported && requires_exact_match(&test->settings, NULL))
        comparison.has_failed = true;
    else if (frame_hash != golden->content_hash)
        compare_frame_planes(&comparison);
    if (goldens->stored.version > 1) {
        for (size_t i = 0; i < goldens->tracker.image_count && (comparison.is_reported || !comparison.has_failed); i++)
            compare_image(&comparison, &goldens->tracker.images[i]);
        find_missing_images(&comparison);
    }
    if (frame_hash != golden->content_hash && !comparison.has_failed)
        check_hidden_bits(&comparison);

    if (comparison.is_reported && comparison.failed_image_count > MAX_REPORTED_IMAGES)
        test_add_failure(
            test, FORMAT_STRING("frame %u differs in %s", golden->number,
                                format_count(comparison.failed_image_count - MAX_REPORTED_IMAGES, "more image").text));
    if (comparison.has_failed && comparison.is_reported)
        goldens->reported_frame_count++;
    else if (comparison.has_failed)
        frame_ranges_add(&goldens->unreported_failures, golden->number);
}

void goldens_attribute_failures(struct capture_test *test)
{
    for (unsigned i = 0; i < test->goldens.attribution_count; i++) {
        const struct attribution *attribution = &test->goldens.attributions[i];
        const struct change_query *query = &attribution->query;
        struct first_change change;
        if (draw_hashes_find_change(test->player, query,
                                    &golden_find_frame(&test->goldens.stored, query->frame)->draw_hashes,
                                    &change) != PLAYER_REACHED)
            continue;
        struct string_buffer text = string_format("%s; ", get_string_member(attribution->failure, "text"));
        describe_change(&change, &text);
        json_object_set_new(attribution->failure, "text", json_text(text.text));
        if (change.kind != CHANGE_ENTRY)
            continue;
        if (change.entry.kind == DRAW_HASH_DRAW)
            test_set_command(test, attribution->failure,
                             &(struct player_seek_target){PLAYER_DRAW, query->frame, change.entry.location.draw},
                             query->mask.width ? &change.pixel : NULL);
        else if (attribution->is_presented)
            test_set_command(test, attribution->failure, &(struct player_seek_target){.frame = query->frame},
                             &change.pixel);
    }
}
