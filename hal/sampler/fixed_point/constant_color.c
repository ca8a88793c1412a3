/* Detects batches whose texels all have the same colour, which need no filtering. This is common in skies, the
 * transparent margins of sprites and foliage, and areas beyond a clamped edge. */
#include "sampler/fixed_point/fetch_batch.h"

/* Reading more vectors than this per block would cost as much as filtering. */
enum { MAX_VECTORS_PER_BLOCK = 8 };

/* For fewer blocks, filtering is as fast as the check. */
enum { MIN_CONSTANT_BLOCKS = 8 };

/* The minimum coordinate is in lane 0, and the maximum in lane 1. */
struct coord_bounds {
    vf u, v;
};

INLINE vf reduce_min_max(vf min, vf max)
{
    vf min_max = QUAD_SHUFFLE(-min, max, 0, 4, 1, 5);
    min_max = f_max_of_quads(f_max(min_max, QUAD_SHUFFLE(-min, max, 2, 6, 3, 7)));
    return f_max(min_max, QUAD_SHUFFLE(min_max, min_max, 2, 3, 2, 3)) * QUAD_REPEAT(vf, -1, 1, 1, 1);
}

/* Returns true if the texel index increases monotonically with the coordinate over the range `min_max`. */
INLINE bool is_monotonic(vf min_max, enum dp2_tex_clamp address)
{
    vf periods = f_floor(min_max);
    return address == DP2_TEX_CLAMP_LAST_TEXEL || (address == DP2_TEX_WRAP && periods[1] - periods[0] == 0);
}

static bool find_coord_bounds(const struct bound_sampler *sampler, const vf *u, const vf *v, size_t block_count,
                              struct coord_bounds *bounds)
{
    vf min_u = *u, max_u = *u, min_v = *v, max_v = *v;
    vmask not_nan = mask_from_bits(ALL_LANES);
    for (size_t k = 0; k < block_count; k++) {
        min_u = f_min(min_u, u[k]), max_u = f_max(max_u, u[k]);
        min_v = f_min(min_v, v[k]), max_v = f_max(max_v, v[k]);
        not_nan &= f_equal(u[k] + v[k], u[k] + v[k]);
    }
    *bounds = (struct coord_bounds){reduce_min_max(min_u, max_u), reduce_min_max(min_v, max_v)};
    return mask_bits(not_nan) == ALL_LANES && is_monotonic(bounds->u, sampler->address_mode[0]) &&
           is_monotonic(bounds->v, sampler->address_mode[1]);
}

/* Returns the texels of `level` that a point or linear filter can read within `bounds`. */
INLINE struct hal_rect get_texel_rect(const struct bound_sampler *sampler, int32_t level, struct coord_bounds bounds)
{
    const struct decoded_texture *texels = sampler->texels;
    vi x = compute_texel_position(bounds.u, splat_size_256ths(texels->width[level]), i_splat(128),
                                  sampler->address_mode[0]);
    vi y = compute_texel_position(bounds.v, splat_size_256ths(texels->height[level]), i_splat(128),
                                  sampler->address_mode[1]);
    return (struct hal_rect){(int16_t)(x[0] >> 8), (int16_t)(y[0] >> 8), (int16_t)((x[1] + 255u) >> 8) + 1,
                             (int16_t)((y[1] + 255u) >> 8) + 1};
}

INLINE const uint32_t *get_rect_origin(const struct decoded_texture *texels, int32_t level, struct hal_rect rect)
{
    return texels->data + texels->origin[level] + (ptrdiff_t)rect.top * texels->pitch + rect.left;
}

static bool is_rect_constant(const struct decoded_texture *texels, int32_t level, struct hal_rect rect, uint32_t argb,
                             size_t block_count)
{
    const int32_t width = rect.right - rect.left, last_vector_x = (width - 1) / LANES * LANES;
    if ((size_t)(last_vector_x / LANES + 1) * (size_t)(rect.bottom - rect.top) > MAX_VECTORS_PER_BLOCK * block_count)
        return false;
    const vi color = i_splat((int32_t)argb), tail = mask_lanes(i_less(LANE_INDEX, i_splat(width - last_vector_x)));
    const uint32_t *row = get_rect_origin(texels, level, rect);
    for (int32_t y = rect.top; y < rect.bottom; y++, row += texels->pitch) {
        vi differences = (i_load(row + last_vector_x) ^ color) & tail;
        for (int32_t x = 0; x < last_vector_x; x += LANES)
            differences |= i_load(row + x) ^ color;
        if (mask_bits(i_equal(differences, i_splat(0))) != ALL_LANES)
            return false;
    }
    return true;
}

/* Returns true if the 2x2 texels at the first pixel are equal. Stores the first texel in `argb`. */
static bool probe_constant_color(const struct bound_sampler *sampler, vf u, vf v, int32_t level, uint32_t *argb)
{
    const struct decoded_texture *texels = sampler->texels;
    const uint32_t *texel = get_rect_origin(texels, level, get_texel_rect(sampler, level, (struct coord_bounds){u, v}));
    *argb = *texel;
    return ((texel[1] ^ *texel) | (texel[texels->pitch] ^ *texel) | (texel[texels->pitch + 1] ^ *texel)) == 0;
}

static bool is_batch_constant(const struct bound_sampler *sampler, const vf *u, const vf *v, size_t block_count,
                              int32_t first_level, int32_t last_level, uint32_t argb)
{
    struct coord_bounds bounds;
    if (!find_coord_bounds(sampler, u, v, block_count, &bounds))
        return false;
    for (int32_t level = first_level; level <= last_level; level++)
        if (!is_rect_constant(sampler->texels, level, get_texel_rect(sampler, level, bounds), argb, block_count))
            return false;
    return true;
}

bool SIMD_NAME(try_fill_constant_color)(const struct fixed_point_batch *batch, size_t block_count, struct color *out)
{
    const struct bound_sampler *sampler = batch->sampler;
    int32_t first = batch->level[0][0], last = first;
    uint32_t argb;
    if (!sampler->texels->has_constant_areas || block_count < MIN_CONSTANT_BLOCKS || sampler->max_ratio_log2 ||
        !probe_constant_color(sampler, *batch->u, *batch->v, first, &argb))
        return false;
    if (!batch->single_level) {
        vi levels = i_splat(0);
        for (size_t k = 0; k < block_count; k += 4)
            levels |= (vi)(i_splat(1) << batch->level[k / 4]);
        unsigned used_levels = 0;
        FOR_UNROLLED(lane, LANES)
            used_levels |= (unsigned)levels[lane];
        first = __builtin_ctz(used_levels);
        last = 31 - __builtin_clz(used_levels) + (batch->second_level_blocks != 0);
    }
    if (!is_batch_constant(sampler, batch->u, batch->v, block_count, first, last, argb))
        return false;
    for (size_t k = 0; k < block_count; k++)
        out[k] = color_from_argb(i_splat((int32_t)argb));
    return true;
}
