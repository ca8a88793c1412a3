/* CLEAR: selects the rectangles and buffers. The HAL converts the values and preserves the other plane's bits. */
#include "dispatch/token_handlers.h"
#include "dispatch/work_limit.h"

static struct hal_rect extend_to_surface(struct hal_rect rect, const struct surface *surface)
{
    struct hal_rect other = surface ? hal_image_get_rect(surface->info.image) : rect;
    return (struct hal_rect){0, 0, other.right > rect.right ? other.right : rect.right,
                             other.bottom > rect.bottom ? other.bottom : rect.bottom};
}

/* Returns the bounding rectangle of the cleared surfaces. */
static struct hal_rect get_clear_extent(const struct bound_targets *bound, const struct hal_clear *clear)
{
    struct hal_rect rect =
        extend_to_surface((struct hal_rect){0}, clear->depth || clear->stencil ? bound->depth : NULL);
    for (unsigned i = 0; clear->color && i < HAL_MAX_TARGETS; i++)
        rect = extend_to_surface(rect, bound->color[i]);
    return rect;
}

/* With no rectangles, the RECT that the token still holds is never read. */
static bool collect_clear_rects(struct driver *driver, bool compute_rects, struct hal_rect limit,
                                struct hal_clear *clear)
{
    const struct dp2_token *token = &driver->token;
    if (compute_rects)
        limit = hal_rect_intersect(limit, drv_get_drawable_rect(&driver->context->state));
    size_t count = token->count ? token->count : compute_rects;
    driver->rects.size = 0;
    struct hal_rect *rects = (struct hal_rect *)drv_extend_buffer(driver, &driver->rects, count * sizeof *rects);
    if (!rects)
        return drv_report_out_of_memory(driver, "a clear");
    clear->rects = rects;
    for (size_t i = 0; i < count; i++) {
        struct hal_rect rect = limit;
        if (token->count)
            memcpy(&rect, token->items + i * sizeof rect, sizeof rect);
        rect = hal_rect_intersect(rect, limit);
        if (!hal_rect_is_empty(rect))
            rects[clear->rect_count++] = rect;
    }
    return true;
}

static void lint_clear(struct driver *driver, uint32_t flags, const struct hal_clear *clear, unsigned stencil_bits)
{
    if (clear->depth && !(clear->depth_value >= 0 && clear->depth_value <= 1))
        drv_report(driver, DRIVER_CLEAR_DEPTH_RANGE, "the clear depth is %g; expected 0 to 1", clear->depth_value);
    if (clear->stencil && clear->stencil_value >> stencil_bits)
        drv_report(driver, DRIVER_CLEAR_STENCIL_RANGE, "the stencil value %u does not fit %u bits",
                   clear->stencil_value, stencil_bits);
    if (clear->rect_count)
        return;
    const char *cause = "its rectangles are empty, or outside the viewport or the buffers";
    if (!clear->color && !clear->depth && !clear->stencil)
        cause = "its flags name no buffer that is bound";
    else if (!driver->token.count && !(flags & DP2_CLEAR_COMPUTERECTS))
        cause = "it has neither rectangles nor COMPUTERECTS";
    drv_report(driver, DRIVER_CLEAR_NOTHING, "the clear has no effect: %s", cause);
}

static bool count_clear_work(struct driver *driver, const struct bound_targets *bound, const struct hal_clear *clear)
{
    for (unsigned i = 0; i <= HAL_MAX_TARGETS; i++) {
        const struct surface *target = i < HAL_MAX_TARGETS ? bound->color[i] : bound->depth;
        bool cleared = target && (i < HAL_MAX_TARGETS ? clear->color : clear->depth || clear->stencil);
        for (size_t k = 0; cleared && k < clear->rect_count; k++)
            drv_count_rect_work(driver, target->info.image, clear->rects[k], UINT32_MAX, WORK_TO_CLEAR);
    }
    return drv_count_pass_work(driver, bound) &&
           drv_count_work(driver, (uint64_t)clear->rect_count * WORK_PER_CLEAR_RECT);
}

void drv_clear_targets(struct driver *driver, const struct token_item *item)
{
    struct bound_targets bound;
    struct hal_targets targets = drv_find_targets(driver, &bound);
    const struct hal_bit_field *planes =
        bound.depth ? drv_get_format(bound.depth)->channel : (struct hal_bit_field[2]){0};
    uint32_t flags = item->clear.flags;
    struct hal_clear clear = {
        .color = flags & DP2_CLEAR_TARGET && (bound.color[0] || bound.color[1] || bound.color[2] || bound.color[3]),
        .depth = flags & DP2_CLEAR_ZBUFFER && planes[0].bits,
        .stencil = flags & DP2_CLEAR_STENCIL && planes[1].bits,
        .srgb = driver->context->state.render[DP2_RS_SRGBWRITEENABLE],
        .argb = item->clear.color,
        .stencil_value = item->clear.stencil,
        .depth_value = item->clear.depth,
    };
    drv_set_frame_pending(driver);
    if (!collect_clear_rects(driver, flags & DP2_CLEAR_COMPUTERECTS, get_clear_extent(&bound, &clear), &clear))
        return;
    lint_clear(driver, flags, &clear, planes[1].bits);

    struct driver_event event = {.kind = DRIVER_CLEAR, .clear = {&targets, &clear}};
    if (drv_begin_event(driver, &event) && clear.rect_count) {
        drv_prepare_target_writes(driver, &bound, clear.color, clear.depth || clear.stencil);
        driver->pipeline.changed |= HAL_CHANGED_TARGETS;
        if (!driver->options.dry_run && count_clear_work(driver, &bound, &clear) &&
            !hal_clear(driver->device, &targets, &clear))
            drv_report_out_of_memory(driver, "a clear");
    }
    drv_end_event(driver, &event);
}
