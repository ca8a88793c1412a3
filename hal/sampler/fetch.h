/* Texture fetches: the entry points, and the code that the fixed-point and floating-point samplers share. */
#ifndef HAL_SAMPLER_FETCH_H
#define HAL_SAMPLER_FETCH_H

#include "hal_program.h"
#include "sampler/bound_sampler.h"
#include "simd/color_unorm16.h"
#include "simd/gather.h"
#include "simd/simd_math.h"
#include "texture_cache/decoded_texture.h"

/* One fetch for each lane of `block_count` vectors, at most BATCH_BLOCKS. The coordinate arrays are never NULL, and
 * must be readable up to a multiple of four blocks. */
struct fetch {
    const struct bound_sampler *sampler;
    unsigned block_count;
    enum hal_lod lod_kind;
    const vf *coord[3];
    const vf *lod;    /* a level or a bias, in levels; NULL for no bias */
    bool uniform_lod; /* `lod` is known to be equal in all lanes */
    bool observed;    /* disables the fast paths, for the debugger */
    const vf *ddx[3], *ddy[3];
};

/* Executes `fetch`, with any sampler state, and writes one 16-bit colour vector per block to `out`. */
void SIMD_NAME(sample_color)(const struct fetch *fetch, struct color *out);
/* Executes `fetch`, with any sampler state, and writes channel c of each block to `rgba[c][block]`. */
void SIMD_NAME(sample_float)(const struct fetch *fetch, vf *const rgba[4]);

/* Writes to `out` the level that each block of `fetch` reads, in 256ths. Derivatives come from the quad, even if
 * `fetch` has explicit gradients. */
void SIMD_NAME(compute_block_lods)(const struct fetch *fetch, vi out[BATCH_BLOCKS]);

/* Executes `fetch` with the floating-point sampler, which supports every descriptor and format, into `rgba`. If `trace`
 * is not NULL, fills it in for `lane` of block 0. */
void SIMD_NAME(sample_floating_point)(const struct fetch *fetch, vf *const rgba[4], struct hal_fetch_trace *trace,
                                      unsigned lane);

/* A bit for each block of a batch, so that loops skip the blocks that need no work. */
typedef uint64_t block_mask;

#define FOR_EACH_BLOCK(k, set) \
    for (uint64_t left_ = (set), k; left_ && ((k) = (uint64_t)__builtin_ctzll(left_), true); left_ &= left_ - 1)

/* Returns the mask of the first `count` blocks. */
INLINE block_mask make_block_mask(unsigned count)
{
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

/* A texel index and its bilinear weights. It has the size of struct color, so that one offset addresses both arrays. */
struct texel_address {
    vu index;
    vh weights; /* x and y, in the low byte of each 16-bit half */
};

/* Reads and filters the texels at `addresses` for each of `blocks`, into `out`. `level`, one of the levels read,
 * decides whether to prefetch. If `paired` is set, each quad's right texels follow its left texels in memory. */
void SIMD_NAME(filter_texels)(const struct bound_sampler *sampler, int32_t level, const struct texel_address *addresses,
                              block_mask blocks, bool paired, struct color *out);

/* Returns round(256 * log2(sqrt(`x`))), to within 1, and at least -8192. NaN is treated as 0. */
INLINE vi compute_lod_from_squared(vf x)
{
    x = f_clamp(x, f_splat(0x1p-64f), f_splat(0x1p64f));
    vf m = (vf)(((vi)x & 0x7fffff) | 0x3f800000) - 1;
    return (((vi)x >> 23) - 127) * 128 + f_round(m * (181.87f + m * (-73.91f + m * 20.04f)));
}

/* Two derivative vectors map the pixel's unit circle to an ellipse. Lengths are in texels of level 0. */
struct ellipse {
    vf major_squared; /* of the major half-axis: the larger eigenvalue of the derivatives' Gram matrix */
    vmask x_longer;
    vf slope; /* -1 to 1; the major axis is parallel to the longer derivative plus `slope` times the shorter one */
};

/* Computes the ellipse of the derivatives along the screen's x and y. With `perpendicular` set, as for a cube, ignores
 * the angle between them. `major_squared` is never less than the longer derivative's squared length. */
INLINE struct ellipse compute_ellipse(vf dudx, vf dvdx, vf dudy, vf dvdy, bool perpendicular)
{
    vf length_squared_x = dudx * dudx + dvdx * dvdx, length_squared_y = dudy * dudy + dvdy * dvdy;
    struct ellipse ellipse = {f_max(length_squared_x, length_squared_y),
                              f_less_equal(length_squared_y, length_squared_x)};
    if (perpendicular)
        return ellipse;
    vf dot = dudx * dudy + dvdx * dvdy, half_difference = f_abs(length_squared_x - length_squared_y) * 0.5f;
    vf radius = f_sqrt(half_difference * half_difference + dot * dot);
    /* f_max and f_clamp also replace the NaN that results from an overflow, or from a circle. */
    ellipse.major_squared += f_max(radius - half_difference, f_splat(0));
    ellipse.slope = f_clamp(dot / (radius + half_difference), f_splat(-1), f_splat(1));
    return ellipse;
}

struct footprint {
    vi lod, tap_count;
    vf step_u, step_v; /* from one tap to the next, in texels of level 0 */
};

/* Computes the anisotropic footprint of two derivative vectors, which are in texels of level 0. */
INLINE struct footprint compute_footprint(const struct bound_sampler *sampler, vf dudx, vf dvdx, vf dudy, vf dvdy)
{
    struct ellipse ellipse = compute_ellipse(dudx, dvdx, dudy, dvdy, false);
    vf area = dudx * dvdy - dvdx * dudy;
    vi major = compute_lod_from_squared(ellipse.major_squared),
       minor = compute_lod_from_squared(area * area / ellipse.major_squared);
    vi zero = i_splat(0), lod = i_max(minor, major - 256 * sampler->max_ratio_log2);
    vi ratio_log = major - i_max(lod, zero) - i_max(minor + sampler->ratio_bias - lod, zero);
    vf ratio = f_exp2(i_to_float(ratio_log) * (1.f / 256));
    vf even_tap_count = -2 * f_floor((sampler->ratio_threshold - ratio) * 0.5f);
    vf taps = f_clamp(even_tap_count, f_splat(1), f_splat((float)(1 << sampler->max_ratio_log2)));
    taps = f_select(i_less(zero, ratio_log), taps, f_splat(1));
    vf spacing = 1 / (f_max(ratio, taps) * f_sqrt(1 + ellipse.slope * ellipse.slope));
    vf weight_x = f_select(ellipse.x_longer, spacing, ellipse.slope * spacing);
    vf weight_y = f_select(ellipse.x_longer, ellipse.slope * spacing, spacing);
    return (struct footprint){lod, f_round(taps), dudx * weight_x + dudy * weight_y, dvdx * weight_x + dvdy * weight_y};
}

/* Maps `weight` (0 to 255) through a line with a slope of `gain` 16ths through the midpoint, clamped to 0 to 256. */
INLINE vi apply_weight_gain(vi weight, int32_t gain)
{
    return i_clamp(2048 + s_dot((vs)(weight - 128), (vs)i_splat(gain)), i_splat(0), i_splat(4096)) >> 4;
}

struct level_selection {
    vi first;
    vi weight; /* of the level after `first`, 0 to 255 */
    vmask minify;
};

/* Selects the mip levels of `sampler` for `lod`, which is in 256ths and includes the shader's bias but not the
 * sampler's. */
INLINE struct level_selection select_levels(const struct bound_sampler *sampler, vi lod)
{
    vi zero = i_splat(0);
    if (sampler->mip_filter == MIP_NONE)
        return (struct level_selection){i_splat(sampler->base_level), zero, i_less(zero, lod)};

    lod += sampler->lod_bias;
    vi low = i_splat(sampler->min_lod), high = i_splat(sampler->max_lod), clamped_lod = i_clamp(lod, low, high),
       selected_lod = clamped_lod;
    if (sampler->mip_filter == MIP_POINT)
        selected_lod = (sampler->preclamp ? i_clamp(lod + 128, low, high) : clamped_lod + 128) & ~255;
    else if (sampler->mip_gain != 16)
        selected_lod = (clamped_lod & ~255) + apply_weight_gain(clamped_lod & 255, sampler->mip_gain);
    selected_lod = i_min(selected_lod, i_splat(256 * sampler->last_level));
    return (struct level_selection){selected_lod >> 8, selected_lod & 255, i_less(zero, clamped_lod)};
}

/* Converts `levels`, a shader's level or bias, to 256ths, clamped to 64 levels either way. NaN gives 0. */
INLINE vi lod_from_float(vf levels)
{
    levels = f_select(f_equal(levels, levels), levels, f_splat(0));
    return f_round(f_clamp(levels, f_splat(-64), f_splat(64)) * 256);
}

/* Returns what to subtract from the position of coordinate `x` before rounding it to nearest, in a level of `size`
 * 256ths of a texel. For a linear filter that is `texel_center`, 128. For a point filter `texel_center` is 0, and the
 * result makes the position round down, with a tolerance for interpolation error, which grows with `x`. */
INLINE vf get_rounding_offset(vf x, vf size, vi texel_center)
{
    if (!mask_any(i_equal(texel_center, i_splat(0))))
        return i_to_float(texel_center);
    return f_max(0.5f - size * 0x1p-20f * f_max(f_abs(x), f_splat(1)), i_to_float(texel_center));
}

/* Converts coordinate `x` to 256ths of a texel, in a level of `size` 256ths. `texel_center` is 128 for a linear filter
 * and 0 for a point filter. A wrapped position may address the level's padding. NaN gives a value whose middle two
 * bytes address texel 0. */
INLINE vi compute_texel_position(vf x, vf size, vi texel_center, enum dp2_tex_clamp address)
{
    const vf offset = get_rounding_offset(x, size, texel_center);
    if (address == DP2_TEX_WRAP)
        return f_round((x - f_floor(x)) * size - offset);
    if (address == DP2_TEX_MIRROR)
        x = f_abs(x - 2 * f_floor(x * 0.5f + 0.5f));
    return f_round(f_clamp(x * size - offset, f_splat(0), size - 256));
}

/* Returns the size `texels` in 256ths of a texel, in every lane. */
INLINE vf splat_size_256ths(int32_t texels)
{
    return f_splat((float)(texels << 8));
}

/* Returns the address of position (`x`, `y`), in 256ths of a texel, in the level at index `origin` with `pitch`. */
INLINE struct texel_address make_texel_address(int32_t pitch, vi origin, vi x, vi y)
{
    vs texel_xy = (vs)h_merge((vh)(x >> 8), (vh)i_shift_left(y, 8));
    return (struct texel_address){(vu)i_wrap_add(origin, s_dot(texel_xy, (vs)i_splat(1 | pitch << 16))),
                                  h_merge((vh)x, (vh)i_shift_left(y, 16))};
}

/* Returns the face of direction (`x`, `y`, `z`): 0 to 5 for +X, -X, +Y, -Y, +Z, -Z. Ties select Z, then Y. */
INLINE vi select_cube_face(vf x, vf y, vf z)
{
    vmask is_z = f_less_equal(f_max(f_abs(x), f_abs(y)), f_abs(z)), is_y = f_less_equal(f_abs(x), f_abs(y));
    vf major = f_select(is_z, z, f_select(is_y, y, x));
    return i_select(is_z, i_splat(4), mask_lanes(is_y) & 2) - mask_lanes(f_less(major, f_splat(0)));
}

/* Projects direction (`x`, `y`, `z`) onto the plane of `face`, which spans 0 to 1 in `u` and `v`. */
INLINE void project_to_cube_face(vi face, vf x, vf y, vf z, vf *u, vf *v)
{
    vmask is_x = i_less(face, i_splat(2)), is_z = i_less(i_splat(3), face), is_y = mask_not(is_x | is_z);
    vf sign = i_to_float(1 - 2 * (face & 1));
    vf scale = 0.5f / f_max(sign * f_select(is_x, x, f_select(is_z, z, y)), f_splat(0x1p-100f));
    *u = f_select(is_x, -z * sign, f_select(is_z, x * sign, x)) * scale + 0.5f;
    *v = f_select(is_y, z * sign, -y) * scale + 0.5f;
}

#endif
