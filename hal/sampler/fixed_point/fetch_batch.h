/* The intermediate state of a batch of fetches in the fixed-point sampler. */
#ifndef HAL_SAMPLER_FIXED_POINT_FETCH_BATCH_H
#define HAL_SAMPLER_FIXED_POINT_FETCH_BATCH_H

#include "sampler/fetch.h"

/* Per-quad values are computed for a group of four blocks at once: block j uses lane j of every quad. */
enum { BLOCK_GROUP_COUNT = BATCH_BLOCKS / 4 };

struct fixed_point_batch {
    const struct bound_sampler *sampler;
    const vf *u, *v;
    vi level[BLOCK_GROUP_COUNT];
    bool single_level;              /* every quad reads level[0] first, and the rest of `level` is unset */
    block_mask second_level_blocks; /* a bit for each block whose second level has weight */
    vi level_weight[BATCH_BLOCKS];
    vi linear[BATCH_BLOCKS]; /* lane mask; set only if the two filters differ */
    vi layer[BATCH_BLOCKS];  /* the texel offset of the cube face */
    vi tap_count[BATCH_BLOCKS], step_u[BATCH_BLOCKS], step_v[BATCH_BLOCKS];
};

/* Broadcasts lane j of each quad of `x` to that whole quad of `out[j]`. */
INLINE void broadcast_block_group(vi x, vi out[4])
{
    out[0] = QUAD_SHUFFLE(x, x, 0, 0, 0, 0);
    out[1] = QUAD_SHUFFLE(x, x, 1, 1, 1, 1);
    out[2] = QUAD_SHUFFLE(x, x, 2, 2, 2, 2);
    out[3] = QUAD_SHUFFLE(x, x, 3, 3, 3, 3);
}

/* Sets the levels, level weights, filters and taps of `batch` for `fetch`. */
void SIMD_NAME(select_batch_levels)(struct fixed_point_batch *batch, const struct fetch *fetch);
/* Writes to `out` the unbiased level of detail, in 256ths, of each block of coordinates `u` and `v`. The capacity of
 * `out` must be `block_count` rounded up to a multiple of 4. */
void SIMD_NAME(compute_unbiased_lods)(const struct bound_sampler *sampler, const vf *u, const vf *v, size_t block_count,
                                      vi *out);
/* Fills `block_count` blocks of `out` and returns true if it detects that every texel that `batch` can read has the
 * same colour. Otherwise returns false, with `out` unchanged. */
bool SIMD_NAME(try_fill_constant_color)(const struct fixed_point_batch *batch, size_t block_count, struct color *out);

#endif
