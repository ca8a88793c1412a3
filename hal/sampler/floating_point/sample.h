/* The floating-point sampler, which implements every descriptor field. It runs short loops over a batch: sample.c
 * selects levels and taps, address.c finds each tap's 2x2 texels, and filter.c accumulates them. Each lane has its own
 * level, filter and taps, and work is skipped only where its weight is zero in every lane. */
#ifndef HAL_SAMPLER_FLOATING_POINT_SAMPLE_H
#define HAL_SAMPLER_FLOATING_POINT_SAMPLE_H

#include "sampler/fetch.h"
#include "sampler/floating_point/fetch_setup.h"

/* Along one axis, a tap reads texel `index` and the next one in memory. The border has 1 minus their total weight. */
struct axis_samples {
    vi index[BATCH_BLOCKS];
    vf weight[2][BATCH_BLOCKS];
};

struct floating_point_batch {
    struct fetch_setup setup;
    vf coord[3][BATCH_BLOCKS]; /* finite; face coordinates for a cube; [2] is a comparison's reference */
    vmask linear[BATCH_BLOCKS];
    vi tap_count[BATCH_BLOCKS];
    vf step[2][BATCH_BLOCKS];

    /* The current tap. */
    vi level[BATCH_BLOCKS], layer[BATCH_BLOCKS];
    vf tap_weight[BATCH_BLOCKS], layer_weight[BATCH_BLOCKS];
    struct axis_samples axis[3];

    vf *sum[4];
    struct hal_fetch_trace *trace;
    unsigned traced_lane;
};

/* Sets `batch->axis[axis_index]` from `coord` for each of `blocks`. For a seamless cube, an index may be outside its
 * face. */
void SIMD_NAME(compute_axis_samples)(struct floating_point_batch *batch, block_mask blocks, int axis_index,
                                     const vf *coord);

/* Initializes `block_count` blocks of `batch->sum` for the reduction mode. */
void SIMD_NAME(filter_begin)(struct floating_point_batch *batch, size_t block_count);
/* Accumulates the current tap's 2x2 texels into `batch->sum` for each of `blocks`. */
void SIMD_NAME(filter_tap)(struct floating_point_batch *batch, block_mask blocks);
/* Accumulates the current tap's border colour contribution into `batch->sum` for each of `blocks`. */
void SIMD_NAME(filter_border)(struct floating_point_batch *batch, block_mask blocks);
/* Finalizes `block_count` blocks of `batch->sum`: divides by the tap count, sets unfiltered channels and truncates. */
void SIMD_NAME(filter_end)(struct floating_point_batch *batch, size_t block_count);

/* Returns a mask with every lane set to `condition`. */
INLINE vmask mask_from_bool(bool condition)
{
    return i_less(i_splat(-(int32_t)condition), i_splat(0));
}

/* Returns `x` in the lanes of `mask`, and 0 in the others. */
INLINE vf select_or_zero(vmask mask, vf x)
{
    return (vf)((vi)x & mask_lanes(mask));
}

/* Returns `table[level]` for each lane. */
INLINE vi lookup_by_level(const int32_t table[LEVEL_TABLE_SIZE], vi level)
{
    /* i_quad_lookup requires a uniform index in each quad only when LANES is 4. */
    if (LANES > 4)
        return i_quad_lookup(table, level);
    return (vi){table[level[0]], table[level[1]], table[level[2]], table[level[3]]};
}

#endif
