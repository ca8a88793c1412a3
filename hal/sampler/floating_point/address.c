/* Converts a coordinate to texel indices and weights along one axis, for every clamp mode. */
#include "sampler/floating_point/sample.h"

#include <assert.h>

/* Returns the exact remainder, with the sign of `x`. */
INLINE vf compute_remainder(vf x, float period)
{
    vf multiple = f_floor(f_abs(x) * (1 / period)) * period;
    return x - (vf)((vi)multiple | ((vi)x & INT32_MIN));
}

INLINE vi mirror_index(vi index)
{
    return index ^ index >> 31;
}

/* Returns the position in 256ths of a texel. For a repeating mode, it is within one period of 0. */
INLINE vi compute_position(const struct fetch_setup *setup, enum dp2_tex_clamp mode, vf coord, vi size, vmask linear)
{
    vf texels = i_to_float(size), coord_limit = f_splat(2 * HAL_MAX_DIMENSION);
    vf point_offset = get_rounding_offset(coord, setup->unnormalized ? f_splat(256) : texels * 256, i_splat(0));
    if (mode <= DP2_TEX_MIRROR)
        coord = compute_remainder(coord, mode == DP2_TEX_WRAP ? 1 : 2);
    if (!setup->unnormalized)
        coord *= texels;
    if (mode == DP2_TEX_CLAMP_HALF_BORDER)
        coord = f_clamp(coord, f_splat(0), texels);
    else if (mode == DP2_TEX_MIRROR_ONCE_HALF_BORDER)
        coord = f_clamp(coord, -texels, texels);
    else if (mode > DP2_TEX_MIRROR)
        coord = f_clamp(coord, -coord_limit, coord_limit);

    vf exact = coord * 256;
    if (setup->round_down)
        exact = f_floor(exact);
    else
        exact = f_select(linear, setup->round_up ? -f_floor(-exact) : exact, exact - point_offset);
    return f_round(exact) - (mask_lanes(linear) & 128);
}

INLINE vi wrap_index(vi index, vi size)
{
    index += size & index >> 31;
    index += size & index >> 31;
    return index - (size & ~mask_lanes(i_less(index, size)));
}

/* Returns `index` after applying `mode`, which is not WRAP. Zeroes `weight` for a border texel. */
INLINE vi apply_address_mode(enum dp2_tex_clamp mode, vi index, vi size, vmask linear, vf *weight)
{
    if (mode & 1)
        index = mirror_index(index);
    if (mode == DP2_TEX_MIRROR)
        index = mirror_index(i_min(index, size + size - 1 - index));
    vi clamped_index = i_clamp(index, i_splat(0), size - 1);
    if (mode >= DP2_TEX_CLAMP_BORDER)
        *weight = select_or_zero(i_equal(index, clamped_index), *weight);
    else if (mode >= DP2_TEX_CLAMP_HALF_BORDER)
        *weight = select_or_zero(i_equal(index, clamped_index) | mask_not(linear), *weight);
    return clamped_index;
}

INLINE void compute_axis_samples_for_mode(struct floating_point_batch *batch, block_mask blocks, int axis_index,
                                          const vf *coord, enum dp2_tex_clamp mode)
{
    const struct fetch_setup setup = batch->setup;
    const int32_t *sizes = axis_index == 0   ? setup.texels->width
                           : axis_index == 1 ? setup.texels->height
                                             : setup.texels->depth;
    struct axis_samples *axis = &batch->axis[axis_index];
    int32_t fraction_bits = setup.half_texel_weights && axis_index < 2 ? 128 : 255;
    FOR_EACH_BLOCK(k, blocks) {
        vmask linear = batch->linear[k];
        if (axis_index == 2 && setup.z_filter != DP2_TEX_NONE)
            linear = mask_from_bool(setup.z_filter != DP2_TEX_POINT);
        vi size = lookup_by_level(sizes, batch->level[k]),
           position = compute_position(&setup, mode, coord[k], size, linear);
        if (mode == DP2_TEX_CLAMP_LAST_TEXEL) {
            vi edge_margin = mask_lanes(linear & mask_from_bool(setup.seamless)) & 128;
            position = i_clamp(position, -edge_margin, ((size - 1) << 8) + edge_margin);
        }

        vi index = position >> 8, fraction = position & fraction_bits & mask_lanes(linear);
        if (axis_index == 2)
            fraction = apply_weight_gain(fraction, setup.sampler->z_gain);
        vf second = i_to_float(fraction) * (1.F / 256), first = 1 - second;
        if (mode == DP2_TEX_WRAP) {
            index = wrap_index(index, size);
        } else if (mode != DP2_TEX_CLAMP_LAST_TEXEL) {
            /* The two texels are adjacent in either order, or identical. */
            vi a = apply_address_mode(mode, index, size, linear, &first);
            vi b = apply_address_mode(mode, index + (mask_lanes(linear) & 1), size, linear, &second);
            vf upper_weight = select_or_zero(i_less(b, a), first) + select_or_zero(i_less(a, b), second);
            index = i_min(a, b);
            first = first + second - upper_weight;
            second = upper_weight;
        }
        axis->index[k] = index;
        axis->weight[0][k] = first;
        axis->weight[1][k] = second;
    }
}

void SIMD_NAME(compute_axis_samples)(struct floating_point_batch *batch, block_mask blocks, int axis_index,
                                     const vf *coord)
{
    assert(axis_index >= 0 && axis_index < 2 + batch->setup.volume);
    enum dp2_tex_clamp mode = batch->setup.clamp[axis_index];
    /* The common modes have specialized loops. */
    if (mode == DP2_TEX_WRAP)
        compute_axis_samples_for_mode(batch, blocks, axis_index, coord, DP2_TEX_WRAP);
    else if (mode == DP2_TEX_CLAMP_LAST_TEXEL)
        compute_axis_samples_for_mode(batch, blocks, axis_index, coord, DP2_TEX_CLAMP_LAST_TEXEL);
    else if (mode == DP2_TEX_CLAMP_BORDER)
        compute_axis_samples_for_mode(batch, blocks, axis_index, coord, DP2_TEX_CLAMP_BORDER);
    else
        compute_axis_samples_for_mode(batch, blocks, axis_index, coord, mode);
}
