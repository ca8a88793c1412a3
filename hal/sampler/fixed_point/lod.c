/* The first stage of the fixed-point sampler: selects mip levels from each quad's derivatives. */
#include "sampler/fixed_point/fetch_batch.h"

/* Returns a bit for each block of a group in which `mask` is set for any quad. */
INLINE block_mask get_active_blocks(vmask mask)
{
    unsigned bits = mask_bits(mask);
    bits |= bits >> 8;
    return (bits | bits >> 4) & 15;
}

/* Computes the derivatives of `coord`, in texels, for the block group that starts at block `first`. */
INLINE void compute_derivatives(const vf *coord, size_t first, float size, vf *ddx, vf *ddy)
{
    vi lanes[4];
    FOR_UNROLLED(j, 4)
        lanes[j] = (vi)coord[first + (size_t)j];
    i_transpose(lanes);
    *ddx = ((vf)lanes[1] - (vf)lanes[0]) * size;
    *ddy = ((vf)lanes[2] - (vf)lanes[0]) * size;
}

/* Returns the squared length of the footprint's major half-axis. */
INLINE vf compute_major_squared(const struct bound_sampler *sampler, const vf *u, const vf *v, size_t first)
{
    vf dudx, dudy, dvdx, dvdy;
    compute_derivatives(u, first, sampler->width, &dudx, &dudy);
    compute_derivatives(v, first, sampler->height, &dvdx, &dvdy);
    return compute_ellipse(dudx, dvdx, dudy, dvdy, sampler->cube).major_squared;
}

INLINE struct footprint compute_group_footprint(const struct bound_sampler *sampler, const vf *u, const vf *v,
                                                size_t first)
{
    if (!sampler->max_ratio_log2)
        return (struct footprint){compute_lod_from_squared(compute_major_squared(sampler, u, v, first))};
    vf dudx, dudy, dvdx, dvdy;
    compute_derivatives(u, first, sampler->width, &dudx, &dudy);
    compute_derivatives(v, first, sampler->height, &dvdx, &dvdy);
    return compute_footprint(sampler, dudx, dvdx, dudy, dvdy);
}

/* Returns true, and stores the level, if every level of detail from `min` to `max` reads the same single level. This
 * holds for most batches. */
INLINE bool try_select_single_level(struct fixed_point_batch *batch, vi min, vi max)
{
    const struct bound_sampler *sampler = batch->sampler;
    struct level_selection low = select_levels(sampler, min), high = select_levels(sampler, max);
    vi level = i_splat(low.first[0]);
    if (sampler->linear[0] != sampler->linear[1] ||
        mask_bits(i_equal((low.first ^ level) | (high.first ^ level) | high.weight, i_splat(0))) != ALL_LANES)
        return false;
    batch->level[0] = level;
    return true;
}

/* Returns true if all quads read a single level. Otherwise stores each quad's level of detail in `batch->level`. */
static bool compute_isotropic_lods(struct fixed_point_batch *batch, size_t block_count, vi bias)
{
    vf squares[BLOCK_GROUP_COUNT], min = f_splat(INFINITY), max = f_splat(0);
    for (size_t k = 0; k < block_count; k += 4) {
        vf square = squares[k / 4] = compute_major_squared(batch->sampler, batch->u, batch->v, k);
        min = f_min(f_max(square, f_splat(0)), min);
        max = f_max(square, max);
    }
    /* The logarithm is monotonic only to within its rounding error. */
    if (try_select_single_level(batch, compute_lod_from_squared(min) + bias - 1,
                                compute_lod_from_squared(max) + bias + 1))
        return true;
    for (size_t k = 0; k < block_count; k += 4)
        batch->level[k / 4] = compute_lod_from_squared(squares[k / 4]) + bias;
    return false;
}

static void compute_footprints(struct fixed_point_batch *batch, const struct fetch *fetch, vi bias)
{
    const struct bound_sampler *sampler = batch->sampler;
    for (size_t k = 0, block_count = fetch->block_count; k < block_count; k += 4) {
        struct footprint footprint = {.tap_count = i_splat(1)};
        if (fetch->lod_kind == HAL_LOD_IMPLICIT)
            footprint = compute_group_footprint(sampler, batch->u, batch->v, k);
        batch->level[k / 4] = footprint.lod + bias;
        broadcast_block_group(footprint.tap_count, batch->tap_count + k);
        broadcast_block_group((vi)(footprint.step_u / sampler->width), batch->step_u + k);
        broadcast_block_group((vi)(footprint.step_v / sampler->height), batch->step_v + k);
    }
}

void SIMD_NAME(select_batch_levels)(struct fixed_point_batch *batch, const struct fetch *fetch)
{
    const struct bound_sampler *sampler = batch->sampler;
    const size_t block_count = fetch->block_count;
    batch->second_level_blocks = 0;
    batch->single_level = !sampler->needs_lod;
    if (!sampler->needs_lod) {
        batch->level[0] = select_levels(sampler, i_splat(0)).first;
        return;
    }
    const vi shader_lod = fetch->lod ? lod_from_float(fetch->lod[0]) : i_splat(0);
    if (fetch->lod_kind == HAL_LOD_IMPLICIT && !sampler->max_ratio_log2 && !fetch->observed)
        batch->single_level = compute_isotropic_lods(batch, block_count, shader_lod);
    else
        compute_footprints(batch, fetch, shader_lod);
    for (size_t k = 0; k < block_count && !batch->single_level; k += 4) {
        struct level_selection levels = select_levels(sampler, batch->level[k / 4]);
        batch->level[k / 4] = levels.first;
        if (sampler->mip_filter == MIP_LINEAR) {
            batch->second_level_blocks |= get_active_blocks(i_less(i_splat(0), levels.weight)) << k;
            broadcast_block_group((vi)h_dup_low((vh)(levels.weight << 8)), batch->level_weight + k);
        }
        if (sampler->linear[0] != sampler->linear[1])
            broadcast_block_group(mask_lanes(sampler->linear[1] ? levels.minify : mask_not(levels.minify)),
                                  batch->linear + k);
    }
}

void SIMD_NAME(compute_unbiased_lods)(const struct bound_sampler *sampler, const vf *u, const vf *v, size_t block_count,
                                      vi *out)
{
    for (size_t k = 0; k < block_count; k += 4)
        broadcast_block_group(compute_group_footprint(sampler, u, v, k).lod, out + k);
}
