#include "inspect/overlay.h"

#include "inspect/fragment_report.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

const char *const overlay_names[OVERLAY_COUNT + 1] = {
    "none", "draw", "wireframe", "depth-test", "stencil-test", "overdraw", "mip-level", "viewport", "clear"};

enum { NOT_TESTED = 1, FAILED, PASSED }; /* a pixel gets the maximum over its fragments */
enum { COVERED = 1, IN_VIEWPORT = 1, IN_SCISSOR, CLEARED = 1, CLEAR_EDGE };
enum { MAX_MASK_VALUE = 10 };

#define HEAT_MAP_COLORS                                                                                         \
    0xff1b2f8a, 0xff1f77d0, 0xff1fc0c8, 0xff3dc85a, 0xffc4dc2e, 0xfffdb32a, 0xfff26a1b, 0xffdc2828, 0xffe858d8, \
        0xffffffff

/* Mask value m has colors[m - 1]. */
static const struct overlay_style {
    uint32_t colors[MAX_MASK_VALUE]; /* alpha is the opacity */
    const char *labels[MAX_MASK_VALUE];
    bool whole_frame, dims_background;
    uint8_t final_value; /* a value that no later fragment changes, or 0 */
} overlay_styles[OVERLAY_COUNT] = {
    [OVERLAY_DRAW] = {{0xa0ff30e0}, {"covered"}, .dims_background = true, .final_value = COVERED},
    [OVERLAY_WIREFRAME] = {{0xffd8ff30}, {"edges"}},
    [OVERLAY_DEPTH_TEST] = {{0xa0808890, 0xd0f03030, 0xd030d050},
                            {"rejected earlier", "failed", "passed"},
                            .dims_background = true,
                            .final_value = PASSED},
    [OVERLAY_STENCIL_TEST] = {{0xa0808890, 0xd0f03030, 0xd030d050},
                              {"rejected earlier", "failed", "passed"},
                              .dims_background = true,
                              .final_value = PASSED},
    [OVERLAY_OVERDRAW] = {{HEAT_MAP_COLORS},
                          {"1", "2", "3", "4", "5", "6", "7", "8", "9", "10 or more fragments"},
                          true,
                          true},
    [OVERLAY_MIP_LEVEL] = {{HEAT_MAP_COLORS},
                           {"level 0", "1", "2", "3", "4", "5", "6", "7", "8", "9 or more"},
                           true,
                           true},
    [OVERLAY_VIEWPORT] = {{0x90f0a020, 0x403090ff}, {"outside the scissor", "viewport"}, .dims_background = true},
    [OVERLAY_CLEAR] = {{0x5030d0e0, 0xff30d0e0}, {"cleared", "edge of a rectangle"}, .dims_background = true},
};

struct overlay_context {
    struct inspector *inspector;
    struct surface_id target;
    struct overlay_mask *mask;
    struct hal_observer observer;
    size_t final_count; /* leading mask values known to be final */
    struct hal_surface *coverage_surface;
    struct hal_program *increment_program;
    bool out_of_memory;
};

static uint8_t update_mask_value(enum overlay overlay, uint8_t value, const struct hal_fragment *fragment)
{
    uint8_t outcome = fragment->status == HAL_WRITTEN ? PASSED : NOT_TESTED;
    switch (overlay) {
    case OVERLAY_DEPTH_TEST: outcome = fragment->status == HAL_FAILED_DEPTH ? FAILED : outcome; break;
    case OVERLAY_STENCIL_TEST:
        outcome = fragment->status == HAL_FAILED_STENCIL ? FAILED
                  : fragment->status == HAL_FAILED_DEPTH ? PASSED
                                                         : outcome;
        break;
    case OVERLAY_MIP_LEVEL:
        if (fragment->status != HAL_WRITTEN || fragment->lod_256ths < 0)
            return value;
        return fragment->lod_256ths / 256 < MAX_MASK_VALUE ? (uint8_t)(fragment->lod_256ths / 256 + 1) : MAX_MASK_VALUE;
    default: return COVERED;
    }
    return outcome > value ? outcome : value;
}

static uint8_t *get_mask_pointer(const struct overlay_mask *mask, int32_t x, int32_t y)
{
    return &mask->values[(size_t)y * (size_t)mask->area.right + (size_t)x];
}

static void handle_fragment(void *user, const struct hal_fragment *fragment)
{
    const struct overlay_mask *mask = user;
    uint8_t *value = get_mask_pointer(mask, fragment->x, fragment->y);
    /* The other samples of a pixel may come from other threads. */
    if (fragment->sample == 0 && was_shaded(fragment))
        *value = update_mask_value(mask->overlay, *value, fragment);
}

static void fill_mask_rect(const struct overlay_mask *mask, struct hal_rect rect, uint8_t value)
{
    rect = hal_rect_intersect(rect, mask->area);
    for (int32_t y = rect.top; y < rect.bottom && rect.left < rect.right; y++)
        memset(get_mask_pointer(mask, rect.left, y), value, (size_t)(rect.right - rect.left));
}

/* Returns true if `targets` has the viewed render target, and its mask could be allocated. */
static bool prepare_mask(struct overlay_context *context, const struct hal_targets *targets)
{
    struct overlay_mask *mask = context->mask;
    struct hal_image image = inspector_find_image(context->inspector, context->target);
    if (!is_same_image(image, targets->color[0]))
        return false;
    struct hal_rect area = hal_image_get_rect(image);
    if (!mask->values || memcmp(&area, &mask->area, sizeof area) != 0) {
        free(mask->values);
        mask->area = area;
        mask->values = calloc((size_t)area.right, (size_t)area.bottom);
        context->out_of_memory |= !mask->values;
        context->final_count = 0;
        context->observer = (struct hal_observer){area, handle_fragment, mask, mask->overlay == OVERLAY_MIP_LEVEL};
    }
    return mask->values;
}

/* A game usually covers the whole target early, and the rest of the frame can then be drawn without the observer. */
static bool is_mask_final(struct overlay_context *context)
{
    const struct overlay_mask *mask = context->mask;
    uint8_t final_value = overlay_styles[mask->overlay].final_value;
    size_t count = (size_t)mask->area.right * (size_t)mask->area.bottom;
    while (final_value && context->final_count < count && mask->values[context->final_count] == final_value)
        context->final_count++;
    return context->final_count == count;
}

/* Wireframe and overdraw need only coverage. Accumulating it in a surface is much faster than a callback per
 * fragment. */
static bool uses_coverage_surface(enum overlay overlay)
{
    return overlay == OVERLAY_WIREFRAME || overlay == OVERLAY_OVERDRAW;
}

/* Changes `pipeline` so that each fragment adds 1 to the coverage surface. */
static bool redirect_to_coverage_surface(struct overlay_context *context, struct hal_pipeline *pipeline)
{
    struct hal_device *device = driver_get_device(context->inspector->driver);
    struct hal_rect area = context->mask->area;
    if (!context->coverage_surface && !context->out_of_memory) {
        struct hal_builder *builder = hal_builder_create(device, false);
        hal_set_color_output(builder, hal_emit_color_constant(builder, 1));
        context->increment_program = hal_builder_finish(builder);
        context->coverage_surface = hal_surface_create(
            device, &(struct hal_surface_params){HAL_SURFACE_2D, *hal_format_find_by_name("A8R8G8B8"),
                                                 (uint32_t)area.right, (uint32_t)area.bottom, 1, 1, 1});
        context->out_of_memory = !context->increment_program || !context->coverage_surface;
    }
    if (context->mask->overlay == OVERLAY_WIREFRAME) {
        pipeline->raster.fill = HAL_FILL_WIREFRAME;
        pipeline->raster.cull = HAL_CULL_NONE;
    }
    struct hal_blend_equation add = {HAL_BLEND_ONE, HAL_BLEND_ONE, HAL_BLEND_ADD};
    pipeline->targets = (struct hal_targets){{{context->coverage_surface}}};
    pipeline->pixel_shader.program = context->increment_program;
    pipeline->depth = (struct hal_depth_state){0};
    pipeline->output = (struct hal_output_state){.alpha_compare = HAL_ALWAYS,
                                                 .blend = true,
                                                 .color = add,
                                                 .alpha = add,
                                                 .write_mask = {0xf},
                                                 .sample_mask = 0xff};
    return !context->out_of_memory;
}

static bool read_coverage_surface(const struct overlay_context *context)
{
    const struct overlay_mask *mask = context->mask;
    struct hal_image image = {context->coverage_surface};
    struct hal_rect area = hal_rect_intersect(mask->area, hal_image_get_rect(image));
    struct image counts = {0};
    bool succeeded =
        image_resize(&counts, (uint32_t)area.right, (uint32_t)area.bottom) &&
        hal_image_read_argb(image, area, 0, (struct hal_palette){0}, counts.pixels, counts.width) == HAL_OK;
    succeeded = succeeded && !hal_check_lost_work(driver_get_device(context->inspector->driver));
    uint32_t max_value = mask->overlay == OVERLAY_OVERDRAW ? MAX_MASK_VALUE : 1;
    const uint32_t *count = counts.pixels;
    for (int32_t y = 0; succeeded && y < area.bottom; y++)
        for (int32_t x = 0; x < area.right; x++, count++)
            *get_mask_pointer(mask, x, y) = (uint8_t)(*count < max_value ? *count : max_value);
    image_free(&counts);
    return succeeded;
}

static bool handle_submit(void *user, const struct driver_event *event, uint32_t first_primitive,
                          struct hal_pipeline *pipeline, struct hal_geometry *geometry)
{
    (void)event, (void)first_primitive, (void)geometry;
    struct overlay_context *context = user;
    const struct overlay_mask *mask = context->mask;
    if (!prepare_mask(context, &pipeline->targets))
        return true;
    if (uses_coverage_surface(mask->overlay))
        return redirect_to_coverage_surface(context, pipeline);
    if (mask->overlay == OVERLAY_VIEWPORT) {
        fill_mask_rect(mask, pipeline->raster.viewport, IN_VIEWPORT);
        fill_mask_rect(mask, pipeline->raster.scissor, IN_SCISSOR);
    } else if (!is_mask_final(context)) {
        pipeline->observer = &context->observer;
    }
    return true;
}

static void handle_clear(void *user, struct driver_event *event)
{
    struct overlay_context *context = user;
    if (event->kind != DRIVER_CLEAR || !prepare_mask(context, event->clear.targets))
        return;
    const struct overlay_mask *mask = context->mask;
    for (size_t i = 0; i < event->clear.clear->rect_count; i++) {
        struct hal_rect r = hal_rect_intersect(event->clear.clear->rects[i], mask->area);
        if (hal_rect_is_empty(r))
            continue;
        if (mask->overlay == OVERLAY_CLEAR) {
            fill_mask_rect(mask, r, CLEAR_EDGE);
            r = (struct hal_rect){r.left + 1, r.top + 1, r.right - 1, r.bottom - 1};
        }
        fill_mask_rect(mask, r, CLEARED);
    }
}

static bool overlay_uses_event(enum overlay overlay, const struct event *event)
{
    if (event->kind == EVENT_CLEAR)
        return overlay == OVERLAY_CLEAR || overlay == OVERLAY_DRAW;
    return event->kind == EVENT_DRAW && overlay != OVERLAY_CLEAR;
}

bool compute_overlay_mask(struct inspector *inspector, struct event_position event_pos, struct overlay_mask *mask)
{
    assert(mask->overlay != OVERLAY_NONE && !mask->values);
    const struct frame_index *index = &inspector->index;
    const struct event *event = &index->events[event_pos.event];
    bool whole_frame = overlay_styles[mask->overlay].whole_frame || event->kind == EVENT_FRAME_END;
    size_t first = whole_frame ? find_first_write(index, event) : event_pos.event;
    while (!whole_frame && first > 0 && !overlay_uses_event(mask->overlay, &index->events[first]))
        first--;

    struct overlay_context context = {inspector, event->target, mask};
    bool includes_clears = mask->overlay == OVERLAY_CLEAR || (mask->overlay == OVERLAY_DRAW && !whole_frame);
    struct replay_callbacks callbacks = {{.before = includes_clears ? handle_clear : NULL,
                                          .submit = mask->overlay == OVERLAY_CLEAR ? NULL : handle_submit,
                                          .user = &context}};
    bool succeeded = inspector_replay(inspector, first, event_pos, &callbacks);
    if (context.coverage_surface) {
        context.out_of_memory |= succeeded && (!mask->values || !read_coverage_surface(&context));
        succeeded = inspector_rewind(inspector, first) && succeeded;
    }
    hal_surface_destroy(context.coverage_surface);
    hal_program_release(context.increment_program);
    return succeeded && (!context.out_of_memory || inspector_fail_out_of_memory(inspector));
}

void paint_overlay(const struct overlay_mask *mask, struct view_image *view_image)
{
    const struct overlay_style *style = &overlay_styles[mask->overlay];
    const struct image *image = &view_image->image;
    struct hal_rect mask_area = mask->values ? mask->area : (struct hal_rect){0};
    bool is_present[MAX_MASK_VALUE + 1] = {0};
    for (int32_t y = 0; y < (int32_t)image->height; y++) {
        uint32_t *pixel = image->pixels + (size_t)y * image->width;
        for (int32_t x = 0; x < (int32_t)image->width; x++, pixel++) {
            uint8_t value = x < mask_area.right && y < mask_area.bottom ? *get_mask_pointer(mask, x, y) : 0;
            is_present[value] = true;
            if (value || style->dims_background)
                *pixel = blend_over(*pixel, value ? style->colors[value - 1] : 0x90000000);
        }
    }
    view_image->legend_count = 0;
    for (unsigned i = 0; i < MAX_MASK_VALUE && style->labels[i]; i++)
        if (is_present[i + 1] || style->whole_frame)
            add_legend_entry(view_image, style->colors[i], style->labels[i]);
    if (!view_image->legend_count)
        add_legend_entry(view_image, 0, "no pixel is affected");
}
