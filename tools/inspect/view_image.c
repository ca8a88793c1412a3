#include "image/planes.h"
#include "inspect/formatting.h"
#include "inspect/overlay.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

const char *const buffer_names[BUFFER_COUNT + 1] = {"color", "depth", "stencil", "red",
                                                    "green", "blue",  "alpha",   "recorded"};

void add_legend_entry(struct view_image *view_image, uint32_t argb, const char *text)
{
    if (view_image->legend_count == MAX_LEGEND_ENTRIES)
        return;
    struct legend_entry *entry = &view_image->legend[view_image->legend_count++];
    entry->argb = argb;
    snprintf(entry->text, sizeof entry->text, "%.31s", text);
}

static bool resize_to_match(struct image *image, const struct image *reference)
{
    return image_resize(image, reference->width, reference->height);
}

static uint32_t make_gray(uint32_t level)
{
    return OPAQUE | level * 0x010101;
}

static const struct hal_format *get_image_format(struct hal_image image)
{
    return &hal_surface_get_params(image.surface)->format;
}

static bool read_colors(const struct driver *driver, const struct driver_surface *surface, struct hal_image image,
                        int slice, struct image *plane)
{
    uint32_t entries[HAL_PALETTE_ENTRIES];
    return plane_read_argb(image, hal_image_get_rect(image), slice, get_surface_palette(driver, surface, entries),
                           plane);
}

static bool read_depths(struct hal_image image, int slice, struct view_image *view_image)
{
    view_image->depth_format = *get_image_format(image);
    bool has_stencil = format_has_plane(get_image_format(image), PLANE_STENCIL);
    return plane_read_depth_stencil(image, hal_image_get_rect(image), slice, &view_image->depth,
                                    has_stencil ? &view_image->stencil : NULL);
}

static void render_channel(struct view_image *view_image, enum view_buffer buffer)
{
    static const unsigned shifts[BUFFER_COUNT] = {[BUFFER_RED] = 16, [BUFFER_GREEN] = 8, [BUFFER_ALPHA] = 24};
    for (size_t i = 0, count = image_get_pixel_count(&view_image->color); i < count; i++) {
        uint32_t argb = view_image->color.pixels[i];
        view_image->image.pixels[i] = buffer == BUFFER_COLOR ? argb | OPAQUE : make_gray(argb >> shifts[buffer] & 0xff);
    }
}

static int compare_uint32(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

enum { DEPTH_SPANS = 4, DEPTH_SAMPLES = 1024 };

/* Depth values cluster near 1, and a weapon or a HUD may be far in front, so a linear ramp would have no contrast.
 * Each span between `knots` has about the same number of pixels and of grey levels. Returns the number of spans. */
static unsigned choose_knots(const struct image *depth, uint32_t knots[DEPTH_SPANS + 1])
{
    size_t count = image_get_pixel_count(depth), sample_count = 0;
    uint32_t samples[DEPTH_SAMPLES + 1], min_depth = UINT32_MAX, max_depth = 0;
    for (size_t i = 0; i < count; i++) {
        min_depth = depth->pixels[i] < min_depth ? depth->pixels[i] : min_depth;
        max_depth = depth->pixels[i] > max_depth ? depth->pixels[i] : max_depth;
    }
    for (size_t i = 0; count && i < DEPTH_SAMPLES; i++) {
        uint32_t value = depth->pixels[i * 2654435761u % count];
        if (value > min_depth && value < max_depth)
            samples[sample_count++] = value;
    }
    qsort(samples, sample_count, sizeof *samples, compare_uint32);
    unsigned span_count = 0;
    knots[0] = min_depth;
    for (unsigned i = 1; sample_count && i < DEPTH_SPANS; i++) {
        /* The last inner knot is the scene's maximum depth, excluding the clear value. */
        uint32_t knot = samples[(sample_count - 1) * i / (DEPTH_SPANS - 1)];
        if (knot > knots[span_count])
            knots[++span_count] = knot;
    }
    if (max_depth > knots[span_count])
        knots[++span_count] = max_depth;
    return span_count;
}

static void render_depth(struct view_image *view_image)
{
    uint32_t knots[DEPTH_SPANS + 1];
    unsigned span_count = choose_knots(&view_image->depth, knots);
    uint32_t constant_level = normalize_depth(&view_image->depth_format, knots[0]) < 0.5 ? 0 : 255;
    for (size_t i = 0, count = image_get_pixel_count(&view_image->depth); i < count; i++) {
        uint32_t value = view_image->depth.pixels[i];
        unsigned span = 0;
        while (span + 1 < span_count && value > knots[span + 1])
            span++;
        uint64_t span_level = span_count ? (uint64_t)(value - knots[span]) * 255 / (knots[span + 1] - knots[span]) : 0;
        view_image->image.pixels[i] =
            make_gray(span_count ? (span * 255 + (uint32_t)span_level) / span_count : constant_level);
    }
    for (unsigned i = 0; i <= span_count; i++)
        add_legend_entry(view_image, make_gray(span_count ? i * 255 / span_count : constant_level),
                         FORMAT_STRING("%.6g", normalize_depth(&view_image->depth_format, knots[i])));
}

/* Small values and 255, which increments and decrements produce, get contrasting colours. Every value has a distinct
 * colour. */
static uint32_t get_stencil_color(uint32_t value)
{
    static const uint32_t first[] = {0x000000, 0xe6394a, 0x3cb44b, 0x4373e8, 0xffe119, 0xb04ad8, 0x42d4f4, 0xf58231};
    if (value < sizeof first / sizeof *first)
        return OPAQUE | first[value];
    return OPAQUE | (value * 97 & 0xff) << 16 | value << 8 | (255 - (value * 53 & 0x7f));
}

static void render_stencil(struct view_image *view_image)
{
    bool present[256] = {0};
    for (size_t i = 0, count = image_get_pixel_count(&view_image->stencil); i < count; i++) {
        present[view_image->stencil.pixels[i]] = true;
        view_image->image.pixels[i] = get_stencil_color(view_image->stencil.pixels[i]);
    }
    for (uint32_t value = 0; value < 256; value++)
        if (present[value])
            add_legend_entry(view_image, get_stencil_color(value), FORMAT_STRING("%u", value));
}

/* Applies the gamma ramp. */
static bool read_presented_image(struct inspector *inspector, const struct driver_surface *surface, struct image *image)
{
    uint32_t width, height;
    driver_get_image_size(surface, &width, &height);
    return image_resize(image, width, height) && driver_read_presented_argb(inspector->driver, surface, image->pixels);
}

static uint32_t amplify_difference(uint32_t a, uint32_t b)
{
    enum { GAIN = 8 };
    uint32_t result = OPAQUE;
    for (int shift = 0; shift < 24; shift += 8) {
        uint32_t delta = GAIN * (uint32_t)abs((int)(a >> shift & 0xff) - (int)(b >> shift & 0xff));
        result |= (delta < 255 ? delta : 255) << shift;
    }
    return result;
}

/* The recording driver's frame is in a record that follows the FLIP. */
static const struct capture_record *find_screenshot(struct inspector *inspector, uint32_t frame)
{
    const struct capture_record *record = NULL;
    if (!inspector_seek(inspector, (struct player_seek_target){PLAYER_FRAME_END, frame}))
        return NULL;
    while (inspector_play_step(inspector) && (record = player_get_record(inspector->player))) {
        if (record->tag == CAPTURE_SHOT)
            return record;
        if (!(record->tag & ('a' ^ 'A')))
            break;
    }
    if (!inspector->stop)
        dp2_fail(&inspector->error, DP2_STATUS_UNAVAILABLE, "frame %u has no recorded screenshot (shot record)", frame);
    return NULL;
}

static bool render_recorded_comparison(struct inspector *inspector, uint32_t frame, struct view_image *view_image)
{
    const struct capture_record *screenshot = find_screenshot(inspector, frame);
    if (!screenshot)
        return false;
    struct image replayed = view_image->image, combined = {0};
    if (screenshot->as.shot.width != replayed.width || screenshot->as.shot.height != replayed.height)
        return dp2_fail(&inspector->error, DP2_STATUS_UNAVAILABLE,
                        "the recorded screenshot is %ux%u; expected the replayed size, %ux%u",
                        screenshot->as.shot.width, screenshot->as.shot.height, replayed.width, replayed.height);
    if (!image_resize(&combined, 3 * replayed.width, replayed.height))
        return inspector_fail_out_of_memory(inspector);
    size_t mismatch_count = 0;
    for (size_t i = 0; i < image_get_pixel_count(&replayed); i++) {
        uint32_t recorded, *out = combined.pixels + i + i / replayed.width * 2 * replayed.width;
        memcpy(&recorded, screenshot->data + 4 * i, sizeof recorded);
        out[0] = replayed.pixels[i];
        out[replayed.width] = recorded | OPAQUE;
        out[(size_t)2 * replayed.width] = amplify_difference(replayed.pixels[i], recorded);
        mismatch_count += replayed.pixels[i] != (recorded | OPAQUE);
    }
    image_free(&replayed);
    view_image->image = combined;
    snprintf(view_image->caption, sizeof view_image->caption,
             "Replayed | recorded | difference x 8 (%zu pixels differ)", mismatch_count);
    return true;
}

struct view_source {
    const struct driver_surface *surface;
    struct hal_image color, depth;
    int slice;
};

static struct view_source select_view_source(const struct inspector *inspector, const struct view_params *view,
                                             const struct event *event)
{
    struct view_source source = {
        inspector_find_surface(inspector, view->surface.handle ? view->surface : event->target), .slice = HAL_RESOLVED};
    if (source.surface)
        source.color = source.surface->image;
    if (!view->surface.handle) {
        source.depth = inspector_find_image(inspector, event->depth);
    } else if (source.color.surface && source.surface == source.surface->root) {
        struct hal_image chosen = {source.color.surface, view->face, view->level};
        source.color = hal_image_exists(chosen) ? chosen : source.color;
        uint32_t slices = hal_image_get_box(source.color).depth;
        source.slice = (int)(view->slice < slices ? view->slice : slices - 1);
    }
    if (source.color.surface && get_image_format(source.color)->kind == HAL_FORMAT_DEPTH) {
        source.depth = source.color;
        source.color = (struct hal_image){0};
    }
    return source;
}

static void write_caption(const struct view_params *view, const struct view_source *source,
                          struct view_image *view_image)
{
    const struct driver_surface *surface = source->surface;
    struct hal_image image = source->color.surface ? source->color : source->depth;
    bool is_root_surface = view->surface.handle && surface && surface == surface->root;
    view_image->face_count = is_root_surface && surface->kind == CAPTURE_CUBE ? HAL_CUBE_FACES : 1;
    view_image->level_count = is_root_surface ? surface->levels : 1;
    view_image->slice_count = is_root_surface ? hal_image_get_box(image).depth : 1;
    snprintf(view_image->caption, sizeof view_image->caption, "%s %u: %.50s",
             view->surface.handle ? "Surface" : "Target", surface ? surface->handle : 0,
             surface ? format_surface(surface).text : "none");
    if (is_root_surface && hal_image_is_unwritten(image))
        add_legend_entry(view_image, 0, "this level was never written");
}

static bool render_buffer(struct inspector *inspector, const struct view_params *view, const struct event *event,
                          struct view_image *view_image)
{
    /* Reading a large surface is slow, so first check whether its draws were cancelled. */
    hal_finish(driver_get_device(inspector->driver));
    if (inspector->stop)
        return dp2_fail(&inspector->error, DP2_STATUS_INTERRUPTED, "stopped");
    struct view_source source = select_view_source(inspector, view, event);
    enum view_buffer buffer = view->buffer;
    if (!source.color.surface && !source.depth.surface)
        return dp2_fail(&inspector->error, DP2_STATUS_UNAVAILABLE, "frame %u has no %s at this position",
                        event->location.frame,
                        view->surface.handle ? FORMAT_STRING("surface %u", view->surface.handle) : "render target");
    if (!source.color.surface && buffer != BUFFER_STENCIL)
        buffer = BUFFER_DEPTH;
    write_caption(view, &source, view_image);

    bool is_depth_stencil = buffer == BUFFER_DEPTH || buffer == BUFFER_STENCIL;
    bool is_presented = !view->surface.handle && (buffer == BUFFER_COLOR || buffer == BUFFER_RECORDED);
    if ((source.depth.surface && (is_depth_stencil || view->with_values) &&
         !read_depths(source.depth, source.slice, view_image)) ||
        (source.color.surface && ((!is_depth_stencil && !is_presented) || view->with_values) &&
         !read_colors(inspector->driver, source.surface, source.color, source.slice, &view_image->color)))
        return inspector_fail_out_of_memory(inspector);
    if (is_presented)
        return read_presented_image(inspector, source.surface, &view_image->image) ||
               inspector_fail_out_of_memory(inspector);

    const struct image *plane = buffer == BUFFER_DEPTH ? &view_image->depth
                                : is_depth_stencil     ? &view_image->stencil
                                                       : &view_image->color;
    if (!plane->width)
        return dp2_fail(&inspector->error, DP2_STATUS_UNAVAILABLE, "frame %u has no %s buffer at this position",
                        event->location.frame, buffer_names[buffer]);
    if (!resize_to_match(&view_image->image, plane))
        return inspector_fail_out_of_memory(inspector);
    if (buffer == BUFFER_DEPTH)
        render_depth(view_image);
    else if (buffer == BUFFER_STENCIL)
        render_stencil(view_image);
    else
        render_channel(view_image, buffer == BUFFER_RECORDED ? BUFFER_COLOR : buffer);
    return true;
}

static bool has_translucent_pixel(const struct image *image)
{
    for (size_t i = 0, count = image_get_pixel_count(image); i < count; i++)
        if (image->pixels[i] < OPAQUE)
            return true;
    return false;
}

/* The path for playback, which needs no frame index. */
static bool render_frame_end(struct inspector *inspector, const struct player_seek_target *position,
                             const struct view_params *view, struct view_image *view_image)
{
    if (!inspector_seek(inspector, *position))
        return false;
    const struct driver_context *context = driver_get_current_context(inspector->driver);
    struct event end = {.location.frame = position->frame,
                        .target = get_surface_id(driver_get_presented_surface(inspector->driver)),
                        .depth = get_surface_id(context ? driver_get_depth_buffer(inspector->driver, context) : NULL)};
    return render_buffer(inspector, view, &end, view_image);
}

/* Sets `is_offscreen` if the render target at `at` is not the surface that the frame presents. */
static bool render_position(struct inspector *inspector, const struct player_seek_target *position,
                            const struct view_params *view, struct view_image *view_image, bool *is_offscreen)
{
    struct event_position event_pos;
    if (!locate_event(inspector, position, &event_pos))
        return false;
    struct overlay_mask mask = {view->surface.handle ? OVERLAY_NONE : view->overlay};
    struct event_position image_pos =
        view->at_frame_end ? (struct event_position){inspector->index.event_count - 1} : event_pos;
    bool succeeded = (!mask.overlay || compute_overlay_mask(inspector, event_pos, &mask)) &&
                     inspector_seek(inspector, get_seek_target(&inspector->index, image_pos)) &&
                     render_buffer(inspector, view, &inspector->index.events[event_pos.event], view_image);
    const struct event *events = inspector->index.events;
    *is_offscreen =
        !is_same_surface_id(events[event_pos.event].target_root, events[inspector->index.event_count - 1].target_root);
    if (succeeded && mask.overlay)
        paint_overlay(&mask, view_image);
    free(mask.values);
    return succeeded;
}

bool inspect_render_view(struct inspector *inspector, const struct player_seek_target *position,
                         const struct view_params *view, struct view_image *view_image)
{
    assert(view->buffer < BUFFER_COUNT && view->overlay < OVERLAY_COUNT);
    view_image->legend_count = 0;
    image_free(&view_image->color);
    image_free(&view_image->depth);
    image_free(&view_image->stencil);
    uint64_t float_mode = hal_float_mode_enter();
    bool is_offscreen = false;
    bool succeeded = position->kind == PLAYER_FRAME_END && !view->overlay
                         ? render_frame_end(inspector, position, view, view_image)
                         : render_position(inspector, position, view, view_image, &is_offscreen);
    view_image->has_alpha = succeeded && view->buffer == BUFFER_COLOR &&
                            (view->surface.handle || (is_offscreen && !view->overlay)) &&
                            has_translucent_pixel(&view_image->color);
    if (succeeded && view->buffer == BUFFER_RECORDED && !view->surface.handle)
        succeeded = render_recorded_comparison(inspector, position->frame, view_image);
    hal_float_mode_leave(float_mode);
    return succeeded;
}

static const uint32_t *get_plane_value(const struct image *plane, uint32_t x, uint32_t y)
{
    return x < plane->width && y < plane->height ? &plane->pixels[(size_t)y * plane->width + x] : NULL;
}

void view_image_describe_pixel(const struct view_image *view_image, uint32_t x, uint32_t y,
                               struct string_buffer *buffer)
{
    const uint32_t *argb = get_plane_value(&view_image->color, x, y),
                   *depth = get_plane_value(&view_image->depth, x, y),
                   *stencil = get_plane_value(&view_image->stencil, x, y);
    if (argb)
        string_append(buffer, "color %08x  ", *argb);
    if (depth)
        string_append(buffer, "depth %s  ", format_depth(&view_image->depth_format, *depth).text);
    if (stencil)
        string_append(buffer, "stencil %u", *stencil);
}

void view_image_free(struct view_image *view_image)
{
    image_free(&view_image->image);
    image_free(&view_image->color);
    image_free(&view_image->depth);
    image_free(&view_image->stencil);
    *view_image = (struct view_image){0};
}
