/* A batch of up to BATCH_PIXELS pixels with one state, from shading to blending. */
#ifndef HAL_FRAGMENT_PIXEL_BATCH_H
#define HAL_FRAGMENT_PIXEL_BATCH_H

#include "raster/tile.h"
#include "sampler/fetch.h"

/* A block's per-lane test results, for an observer. */
struct test_results {
    unsigned covered, killed, failed_stipple, failed_alpha, failed_depth_bounds, failed_stencil, failed_depth;
    vi kill_reason, alpha, depth, depth_before, stencil_before, stencil_after;
};

/* The column addresses of an axis-aligned fetch on one triangle, cached across batches. */
struct column_address_cache {
    const struct instruction *code; /* NULL if the cache is empty */
    size_t triangle;
    bool paired; /* each quad reads adjacent texels from left to right */
    struct texel_address addresses[TILE_COLUMNS];
};

struct pixel_batch {
    struct batch batch;
    struct tile *tile;
    const struct pixel_state *state;
    const struct tile_sample *sample;
    struct fragment_block *blocks; /* of `sample` */

    /* Computed on first use. */
    unsigned triangle_count;
    uint8_t triangle_starts[BATCH_BLOCKS + 1]; /* each triangle's first block, then the block count */
    quad_u varying_deltas[HAL_VARYING_SLOTS];  /* 0 for a varying that is constant on every triangle */
    bool affine;                               /* no triangle has perspective */
    bool has_offsets, has_centroid_offsets;
    struct pixel_offset offsets[BATCH_BLOCKS], centroid_offsets[BATCH_BLOCKS];
    struct column_address_cache column_cache;

    struct test_results *test_results; /* one for each block, or NULL if not observed */
    vi lod[BATCH_BLOCKS];
    vf dest_before[4]; /* target 0, if one pixel is observed; a batch is then one block */
};

/* A varying's plane: [0] is its value at the first vertex, and [DDX_OFFSET] and [DDY_OFFSET] are its gradient. */
enum { DDX_OFFSET = 4, DDY_OFFSET = 8 };

/* Returns the strided array of the planes of varying `varying_index`, for get_varying_plane. */
INLINE const float *get_varying_planes(const struct pixel_batch *pixels, unsigned varying_index)
{
    return (const float *)pixels->tile->varyings[varying_index / 4] + varying_index % 4;
}

/* Returns the plane of `triangle` in `planes`, a result of get_varying_planes. */
INLINE const float *get_varying_plane(const float *planes, size_t triangle)
{
    return planes + triangle * (sizeof(struct varyings) / sizeof *planes);
}

/* Returns the program's colours for `target`, or NULL if it outputs floats or nothing for `target`. */
INLINE struct color *get_color_output(const struct batch *batch, unsigned target)
{
    uint32_t offset = target == 0 ? batch->shader->program->color_output : 0;
    return offset ? (struct color *)(batch->registers + offset) : NULL;
}

/* Returns channel `c` of the program's floats for `target`. Unwritten channels default to (0, 0, 0, 1). */
INLINE const vf *get_float_output(const struct batch *batch, unsigned target, unsigned c)
{
    return get_program_output(batch, HAL_SLOT_TARGET0 + target, c, c == 3 ? SIMD_NAME(ones) : SIMD_NAME(zeros));
}

/* Returns the 4x4 Bayer matrix at the block in `row` and `column`, in 256ths. */
INLINE vi get_dither_thresholds(int32_t row, int32_t column)
{
    vi y = LANE_Y + row * BLOCK_HEIGHT, mixed = (LANE_X + column * BLOCK_WIDTH) ^ y;
    return (mixed & 1) << 7 | (y & 1) << 6 | (mixed & 2) << 4 | (y & 2) << 3 | 8;
}

/* Runs `code`, an input or a system value, into the register `result`. Returns true if it also ran the next
 * instruction. */
bool SIMD_NAME(run_interpolation_op)(struct pixel_batch *pixels, const struct instruction *code, void *result);
/* Runs `pair`, an OP_TEXCOORD_PAIR, and the following fetch for the affine batch `pixels`. Returns false, with no
 * effect, unless the mapping is axis-aligned and the sampler supports this fast path. */
bool SIMD_NAME(sample_axis_aligned)(struct pixel_batch *pixels, const struct instruction *pair);

/* Clears the pixels of the queued blocks of `tile` that a later opaque block overwrites. */
void SIMD_NAME(remove_hidden_surfaces)(struct tile *tile);
/* Runs the stipple and alpha tests, and then any late depth bounds, stencil and depth tests, on the shaded `pixels`,
 * and updates their masks. */
void SIMD_NAME(run_late_tests)(struct pixel_batch *pixels);

/* Blends the program's outputs for `pixels` into every written target. */
void SIMD_NAME(write_targets)(const struct pixel_batch *pixels);
/* Blends the planes `rgba` into `target`, which must be a TILES_COLOR_WIDE target. */
void SIMD_NAME(write_wide_target)(const struct pixel_batch *pixels, unsigned target, const vf *const rgba[4]);

/* Initializes the test results and tracing of the observed batch `pixels`, before shading. */
void SIMD_NAME(begin_observation)(struct pixel_batch *pixels);
/* Reports each fragment of `pixels` in the observer's area, after blending. */
void SIMD_NAME(report_fragments)(const struct pixel_batch *pixels);

#endif
