/* Shades a tile's fragment blocks in batches: runs the program, the late tests and blending. */
#include "fragment/pixel_batch.h"

#include <assert.h>

enum { CACHE_LINE = 64 };

static bool run_fragment_op(struct batch *batch, const struct instruction *code, void *result)
{
    struct pixel_batch *pixels = (struct pixel_batch *)batch;
    if (code->op != OP_KILL)
        return SIMD_NAME(run_interpolation_op)(pixels, code, result);
    const vi *masks = (const vi *)(batch->registers + code->operands[0]);
    for (size_t k = 0; k < batch->block_count; k++) {
        unsigned killed = pixels->blocks[k].mask & mask_bits(i_less(masks[code->varying & 1 ? k : 0], i_splat(0)));
        pixels->blocks[k].mask ^= killed;
        if (pixels->test_results) {
            pixels->test_results[k].killed |= killed;
            i_store_masked(&pixels->test_results[k].kill_reason, mask_from_bits(killed),
                           i_splat((int32_t)code->constant[0]));
        }
    }
    return false;
}

/* Marks the quads that cover any sample, or the traced pixel, as live. */
static void set_live_quads(struct pixel_batch *pixels)
{
    size_t first = (size_t)(pixels->blocks - pixels->sample->blocks);
    for (size_t k = 0; k < pixels->batch.block_count; k++) {
        unsigned mask = pixels->batch.traced ? 1u << pixels->batch.trace.lane : 0;
        FOR_EACH_SAMPLE(sample, pixels->tile)
            mask |= sample->blocks[first + k].mask;
        pixels->batch.loops.live[k] = expand_to_quads(mask_lanes(mask_from_bits(mask)));
    }
}

static void shade_sample(struct pixel_batch *pixels)
{
    const struct pixel_state *state = pixels->state;
    if (pixels->test_results)
        SIMD_NAME(begin_observation)(pixels);
    /* All samples reuse the first sample's results, unless the program kills pixels or the batch is observed. */
    if (pixels->sample->index == 0 || pixels->test_results || state->shader.program->has_kill) {
        pixels->triangle_count = 0;
        pixels->has_offsets = pixels->has_centroid_offsets = false;
        if (state->shader.program->has_loops)
            set_live_quads(pixels);
        SIMD_NAME(program_run)(&pixels->batch);
    }
    if (state->stipples || state->alpha_tests || state->late_z)
        SIMD_NAME(run_late_tests)(pixels);
    SIMD_NAME(write_targets)(pixels);
    if (pixels->test_results)
        SIMD_NAME(report_fragments)(pixels);
}

static void shade_run(struct pixel_batch *pixels, const struct state_run *run)
{
    const struct pixel_state *state = pixels->state = run->state;
    struct tile *tile = pixels->tile;
    const struct hal_device *device = tile->worker->device;
    if (device_is_cancelled(device))
        return;
    if (!SIMD_NAME(program_begin)(&pixels->batch, tile->worker, &state->shader)) {
        tile->failed = true;
        return;
    }
    pixels->column_cache.code = NULL;
    struct test_results test_results[BATCH_BLOCKS];
    pixels->test_results = state->observer.callback ? test_results : NULL;
    uint32_t batch_size = is_single_pixel_observer(&state->observer) ? 1 : state->shader.program->batch_blocks;
    for (uint32_t first = run->first; first < run->end && !device_is_cancelled(device); first += batch_size) {
        pixels->batch.block_count = run->end - first < batch_size ? run->end - first : batch_size;
        FOR_EACH_SAMPLE(sample, tile) {
            pixels->sample = sample;
            pixels->blocks = sample->blocks + first;
            shade_sample(pixels);
        }
    }
    pixels->test_results = NULL;
}

void SIMD_NAME(shade_blocks)(struct tile *tile)
{
    if (!tile->run_count)
        return;
    assert(tile->tested_count == tile->block_count);
    if (!tile->color_cached && tile->samples->color[0] && tile->block_count >= TILE_BLOCKS / 2) {
        /* Sequential prefetching loads the tile much faster than the cache misses of blending would. */
        for (size_t offset = 0; offset < sizeof(uint32_t[TILE_PIXELS]); offset += CACHE_LINE)
            __builtin_prefetch(tile->samples->color[0] + offset, 1, 2);
        tile->color_cached = true;
    }
    SIMD_NAME(remove_hidden_surfaces)(tile);
    struct pixel_batch pixels;
    pixels.tile = tile;
    pixels.batch.run_stage_op = run_fragment_op;
    for (const struct state_run *run = tile->runs; run < tile->runs + tile->run_count; run++)
        if (run->first < run->end)
            shade_run(&pixels, run);
    tile->tested_count = tile->block_count = tile->run_count = 0;
}
