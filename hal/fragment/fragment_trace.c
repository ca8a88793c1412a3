/* Reports the status and values of each fragment to an observer. */
#include "fragment/line_coverage.h"
#include "fragment/pixel_batch.h"

static const struct primitive *get_block_primitive(const struct pixel_batch *pixels, size_t k)
{
    return pixels->tile->triangles.primitive[pixels->blocks[k].triangle];
}

static unsigned get_observed_lanes(const struct pixel_batch *pixels, size_t k)
{
    const struct tile *tile = pixels->tile;
    struct hal_rect area = pixels->state->observer.area;
    vi coords = get_packed_coords(tile, &pixels->blocks[k].position), x = (coords & 0xffff) + tile->left,
       y = (coords >> 16) + tile->top;
    vmask above_or_left = i_less(x, i_splat(area.left)) | i_less(y, i_splat(area.top));
    return mask_bits(mask_not(above_or_left) & i_less(x, i_splat(area.right)) & i_less(y, i_splat(area.bottom)));
}

/* Loads target 0 at the batch's first block into `rgba`, or zeros if target 0 is unbound. */
static void load_target(const struct pixel_batch *pixels, vf rgba[4])
{
    memset(rgba, 0, 4 * sizeof *rgba);
    if (!pixels->sample->color[0])
        return;
    const vi *planes = get_block_address(pixels->sample->color[0], &pixels->blocks->position);
    for (unsigned c = 0; c < 4; c++)
        rgba[c] = pixels->tile->targets->color[0].kind == TILES_COLOR_WIDE
                      ? (vf)planes[(size_t)c * TILE_BLOCKS]
                      : color_get_channel(color_from_argb(*planes), c);
}

void SIMD_NAME(begin_observation)(struct pixel_batch *pixels)
{
    for (size_t k = 0; k < pixels->batch.block_count; k++) {
        pixels->test_results[k] = (struct test_results){pixels->blocks[k].mask & get_observed_lanes(pixels, k)};
        pixels->lod[k] = i_splat(-1);
        if (get_block_primitive(pixels, k)->flags & (PRIMITIVE_CULLED | PRIMITIVE_SCISSORED))
            pixels->blocks[k].mask = 0;
    }
    pixels->batch.first_lod = pixels->lod;
    pixels->batch.traced = is_single_pixel_observer(&pixels->state->observer) && pixels->test_results->covered;
    if (!pixels->batch.traced)
        return;
    pixels->batch.trace.lane = (unsigned)__builtin_ctz(pixels->test_results->covered);
    load_target(pixels, pixels->dest_before);
}

static enum hal_fragment_status get_fragment_status(const struct test_results *test_results, uint32_t flags,
                                                    unsigned lane_bit)
{
    if (flags & (PRIMITIVE_CULLED | PRIMITIVE_SCISSORED))
        return flags & PRIMITIVE_CULLED ? HAL_CULLED : HAL_SCISSORED;
    if ((test_results->killed | test_results->failed_stipple) & lane_bit)
        return test_results->killed & lane_bit ? HAL_KILLED : HAL_FAILED_STIPPLE;
    if ((test_results->failed_alpha | test_results->failed_depth_bounds) & lane_bit)
        return test_results->failed_alpha & lane_bit ? HAL_FAILED_ALPHA : HAL_FAILED_DEPTH_BOUNDS;
    if ((test_results->failed_stencil | test_results->failed_depth) & lane_bit)
        return test_results->failed_stencil & lane_bit ? HAL_FAILED_STENCIL : HAL_FAILED_DEPTH;
    return HAL_WRITTEN;
}

static void add_pixel_details(const struct pixel_batch *pixels, int lane, struct hal_fragment *fragment)
{
    const struct color *color = get_color_output(&pixels->batch, 0);
    vf after[4];
    load_target(pixels, after);
    for (unsigned c = 0; c < 4; c++) {
        fragment->source[c] = (color ? color_get_channel(*color, c) : *get_float_output(&pixels->batch, 0, c))[lane];
        fragment->dest_before[c] = pixels->dest_before[c][lane];
        fragment->dest_after[c] = after[c][lane];
    }
    fragment->trace_values = pixels->batch.trace.values;
    fragment->trace_value_count = pixels->batch.trace.value_count;
}

static void report_block(const struct pixel_batch *pixels, size_t k)
{
    const struct tile *tile = pixels->tile;
    const struct hal_observer *observer = &pixels->state->observer;
    const struct test_results *test_results = &pixels->test_results[k];
    const struct primitive *primitive = get_block_primitive(pixels, k);
    vi coords = get_packed_coords(tile, &pixels->blocks[k].position);
    bool one_pixel = is_single_pixel_observer(observer);
    struct hal_fragment fragment = {.sample = pixels->sample->index,
                                    .primitive = primitive->index,
                                    .counter_clockwise = primitive->flags & PRIMITIVE_CCW};
    fragment.antialiased = pixels->state->output.line_mode != HAL_LINES_ALIASED;
    vf line_coverage = fragment.antialiased ? compute_line_coverage(tile, &pixels->blocks[k]) : f_splat(1);
    for (unsigned remaining = test_results->covered; remaining; remaining &= remaining - 1) {
        int lane = __builtin_ctz(remaining);
        fragment.x = tile->left + (coords[lane] & 0xffff);
        fragment.y = tile->top + (coords[lane] >> 16);
        fragment.status = get_fragment_status(test_results, primitive->flags, 1u << lane);
        fragment.kill_reason = (unsigned)test_results->kill_reason[lane];
        fragment.depth = (uint32_t)test_results->depth[lane];
        fragment.depth_before = (uint32_t)test_results->depth_before[lane];
        fragment.stencil_before = (uint8_t)test_results->stencil_before[lane];
        fragment.stencil_after = (uint8_t)test_results->stencil_after[lane];
        fragment.alpha = (uint8_t)test_results->alpha[lane];
        fragment.line_coverage = line_coverage[lane];
        fragment.lod_256ths = pixels->lod[k][lane];
        if (one_pixel)
            add_pixel_details(pixels, lane, &fragment);
        observer->callback(observer->user, &fragment);
    }
}

void SIMD_NAME(report_fragments)(const struct pixel_batch *pixels)
{
    for (size_t k = 0; k < pixels->batch.block_count; k++)
        report_block(pixels, k);
}
