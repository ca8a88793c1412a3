/* The tests that follow shading: stipple, alpha, alpha to coverage, depth bounds, and late stencil and depth. */
#include "fragment/pixel_batch.h"
#include "raster/depth_stencil.h"

/* A program outputs `floats` if `colors` is NULL. */
struct alpha_source {
    const struct color *colors;
    const vf *floats;
};

INLINE struct alpha_source get_alpha_source(const struct batch *batch)
{
    return (struct alpha_source){get_color_output(batch, 0), get_float_output(batch, 0, 3)};
}

/* Returns the alpha of block `k`, from 0 to 255. */
INLINE vi load_alpha(struct alpha_source alphas, size_t k)
{
    return alphas.colors ? (vi)((vu)h_narrow(alphas.colors[k].ga) >> 16) : f_round(f_saturate(alphas.floats[k]) * 255);
}

/* Removes the empty blocks from the batch, if a single array of colours is its only output. */
static void compact_discarded_blocks(struct pixel_batch *pixels)
{
    struct color *colors = get_color_output(&pixels->batch, 0);
    if (!colors || pixels->test_results || is_multisampled(pixels->tile) || pixels->state->target_mask > 1 ||
        get_program_output(&pixels->batch, HAL_SLOT_DEPTH, 0, NULL))
        return;
    struct fragment_block *blocks = pixels->blocks;
    size_t output_index = 0;
    for (size_t k = 0, block_count = pixels->batch.block_count; k < block_count; k++) {
        struct fragment_block block = blocks[k];
        colors[output_index] = colors[k];
        blocks[output_index] = block;
        output_index += block.mask != 0;
    }
    pixels->batch.block_count = (unsigned)output_index;
}

static void test_stipple(struct pixel_batch *pixels)
{
    _Static_assert(TILE_SIZE % HAL_STIPPLE_SIZE == 0, "the pattern is indexed by coordinates within the tile");
    const struct hal_output_state *output = &pixels->state->output;
    const struct alpha_source alphas = get_alpha_source(&pixels->batch);
    for (size_t k = 0; k < pixels->batch.block_count; k++) {
        struct fragment_block *block = &pixels->blocks[k];
        const vi coords = get_packed_coords(pixels->tile, &block->position);
        const vi x = coords & (HAL_STIPPLE_SIZE - 1), y = coords >> 16 & (HAL_STIPPLE_SIZE - 1);
        unsigned failed = 0;
        if (output->stippled_alpha) {
            vi thresholds =
                get_dither_thresholds(block->position.row / TABLE_STEP, block->position.column / TABLE_STEP);
            failed = mask_bits(i_less(load_alpha(alphas, k), thresholds));
        }
        for (int lane = 0; output->stipple_pattern && lane < LANES; lane++)
            failed |= (~output->stipple_pattern[y[lane]] >> x[lane] & 1) << lane;
        if (pixels->test_results)
            pixels->test_results[k].failed_stipple = block->mask & failed;
        block->mask &= ~failed;
    }
}

static void test_alpha(struct pixel_batch *pixels)
{
    const struct pixel_state *state = pixels->state;
    const struct tile *tile = pixels->tile;
    const int32_t coverage_threshold =
        state->output.alpha_to_coverage ? (int32_t)((256 * pixels->sample->index + 128) / tile->targets->samples) : 0;
    const struct comparison comparison = state->alpha_comparison;
    const int32_t reference = state->output.alpha_reference;
    const struct alpha_source alphas = get_alpha_source(&pixels->batch);
    struct test_results *test_results = pixels->test_results;
    struct fragment_block *blocks = pixels->blocks;
    for (size_t k = 0, block_count = pixels->batch.block_count; k < block_count; k++) {
        vi alpha = load_alpha(alphas, k);
        unsigned passed =
            mask_bits(test_comparison(comparison, alpha - reference) & i_less(i_splat(coverage_threshold - 1), alpha));
        if (test_results)
            test_results[k].failed_alpha = blocks[k].mask & ~passed;
        blocks[k].mask &= passed;
    }
}

/* Converts `depth` to the format of `buffer`, with the same rounding as a clear. */
static vi quantize_depth(const struct tiled_image *buffer, vf depth)
{
    depth = f_saturate(depth);
    if (buffer->is_float)
        return (vi)depth;
    vu words;
    double max = (double)(UINT32_MAX >> (32 - buffer->bits[0]));
    for (int lane = 0; lane < LANES; lane++)
        words[lane] = (uint32_t)(depth[lane] * max + 0.5);
    return (vi)words;
}

/* Returns the program's depth output, or the interpolated depths for a format of more than 24 bits. Otherwise NULL. */
static const vf *get_float_depths(struct pixel_batch *pixels, vf storage[BATCH_BLOCKS])
{
    const struct pixel_state *state = pixels->state;
    const vf *written = get_program_output(&pixels->batch, HAL_SLOT_DEPTH, 0, NULL);
    if (written || !state->depth_tests || pixels->tile->targets->depth_scale > 1)
        return written;
    for (size_t k = 0; k < pixels->batch.block_count; k++)
        storage[k] = get_test_depth(pixels->tile, state, pixels->sample, &pixels->blocks[k].position,
                                    pixels->blocks[k].triangle);
    return storage;
}

/* The depth bounds in the buffer's format, with the sign bit inverted so that signed comparisons order them. */
struct depth_bounds {
    vi min, max;
};

static struct depth_bounds quantize_depth_bounds(const struct tiled_image *buffer, const struct pixel_state *state)
{
    return (struct depth_bounds){quantize_depth(buffer, f_splat(state->min_depth_bound)) ^ INT32_MIN,
                                 quantize_depth(buffer, f_splat(state->max_depth_bound)) ^ INT32_MIN};
}

INLINE void test_depth_bounds(struct pixel_batch *pixels, size_t k, struct depth_bounds bounds)
{
    struct fragment_block *block = &pixels->blocks[k];
    vi stored = *get_block_address(pixels->sample->depth, &block->position) ^ INT32_MIN;
    unsigned failed = block->mask & mask_bits(i_less(stored, bounds.min) | i_less(bounds.max, stored));
    if (pixels->test_results)
        pixels->test_results[k].failed_depth_bounds = failed;
    block->mask ^= failed;
}

/* `depth_only` is a compile-time constant: interpolated depth, no depth bounds, no stencil and no observer. */
INLINE void test_depth_stencil_template(struct pixel_batch *pixels, const vf *float_depths, bool depth_only)
{
    const struct pixel_state *state = pixels->state;
    const struct tile *tile = pixels->tile;
    const struct tile_sample sample = *pixels->sample;
    const struct comparison comparison = state->depth_comparison;
    const bool tests_depth = depth_only || state->depth_tests, writes_depth = state->depth_writes;
    const bool tests_bounds = !depth_only && state->depth_bounds_tests;
    const struct depth_bounds bounds =
        tests_bounds ? quantize_depth_bounds(&tile->targets->depth, state) : (struct depth_bounds){0};
    struct test_results *test_results = depth_only ? NULL : pixels->test_results;
    struct fragment_block *blocks = pixels->blocks;
    for (size_t k = 0, block_count = pixels->batch.block_count; k < block_count; k++) {
        struct fragment_block *block = &blocks[k];
        /* In this loop, because an earlier block of the batch may write the same pixels. */
        if (tests_bounds)
            test_depth_bounds(pixels, k, bounds);
        vmask covered = mask_from_bits(block->mask), depth_passed = covered, stencil_passed = covered;
        uint8_t *stencil = !depth_only && sample.stencil ? get_stencil_address(sample.stencil, &block->position) : NULL;
        if (test_results && stencil) {
            test_results[k].depth_before = *get_block_address(sample.depth, &block->position);
            test_results[k].stencil_before = i_load_bytes(stencil);
        }
        vi z = i_splat(0);
        if (float_depths && tests_depth) {
            z = quantize_depth(&tile->targets->depth, float_depths[k]);
            /* The difference of two 32-bit depths can overflow. */
            vi incoming = z ^ INT32_MIN, stored = *get_block_address(sample.depth, &block->position) ^ INT32_MIN;
            depth_passed &= test_comparison(comparison, mask_lanes(i_less(incoming, stored)) -
                                                            mask_lanes(i_less(stored, incoming)));
        } else if (tests_depth) {
            z = f_round(get_test_depth(tile, state, &sample, &block->position, block->triangle));
            depth_passed &= test_comparison(comparison, z - *get_block_address(sample.depth, &block->position));
        }
        if (stencil && uses_stencil(&state->stencil))
            stencil_passed =
                test_stencil(&state->stencil, tile->triangles.primitive[block->triangle]->flags & PRIMITIVE_CCW,
                             stencil, covered, depth_passed);
        if (writes_depth)
            i_store_masked(get_block_address(sample.depth, &block->position), depth_passed & stencil_passed, z);
        if (test_results) {
            test_results[k].depth = z;
            test_results[k].stencil_after = stencil ? i_load_bytes(stencil) : i_splat(0);
            test_results[k].failed_stencil = block->mask & ~mask_bits(stencil_passed);
            test_results[k].failed_depth = block->mask & ~mask_bits(depth_passed);
        }
        block->mask = (uint16_t)mask_bits(depth_passed & stencil_passed);
    }
}

static void test_depth_stencil(struct pixel_batch *pixels)
{
    const struct pixel_state *state = pixels->state;
    vf storage[BATCH_BLOCKS];
    const vf *float_depths = get_float_depths(pixels, storage);
    if (!float_depths && state->depth_tests && !state->depth_bounds_tests && !uses_stencil(&state->stencil) &&
        !pixels->test_results)
        test_depth_stencil_template(pixels, NULL, true);
    else
        test_depth_stencil_template(pixels, float_depths, false);
    for (size_t k = 0; state->output.count_samples && k < pixels->batch.block_count; k++)
        pixels->tile->worker->samples_passed += count_lane_bits(pixels->blocks[k].mask);
}

void SIMD_NAME(run_late_tests)(struct pixel_batch *pixels)
{
    for (size_t k = 0; pixels->test_results && k < pixels->batch.block_count; k++)
        pixels->test_results[k].alpha = load_alpha(get_alpha_source(&pixels->batch), k);
    if (pixels->state->stipples)
        test_stipple(pixels);
    if (pixels->state->alpha_tests)
        test_alpha(pixels);
    if (pixels->state->late_z) {
        compact_discarded_blocks(pixels);
        test_depth_stencil(pixels);
    }
}
