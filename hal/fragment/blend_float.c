/* Floating-point blending, for targets with more than 8 bits per channel. */
#include "fragment/pixel_batch.h"

#include <assert.h>
#include <math.h>

INLINE vf get_blend_factor(enum hal_blend_factor factor, unsigned c, const vf source[4], const vf dest[4],
                           const vf constant[4])
{
    vf weight;
    switch (factor & ~1u) {
    case HAL_BLEND_ZERO: weight = f_splat(0); break;
    case HAL_BLEND_SRC_COLOR: weight = source[c]; break;
    case HAL_BLEND_DST_COLOR: weight = dest[c]; break;
    case HAL_BLEND_CONSTANT: weight = constant[c]; break;
    case HAL_BLEND_SRC_ALPHA: weight = source[3]; break;
    case HAL_BLEND_DST_ALPHA: weight = dest[3]; break;
    default: weight = c == 3 ? f_splat(1) : f_min(source[3], 1 - dest[3]); break;
    }
    return factor & 1 ? 1 - weight : weight;
}

INLINE vf blend_floats(const struct hal_output_state *output, unsigned c, const vf source[4], const vf dest[4],
                       const vf constant[4])
{
    const struct hal_blend_equation *equation = c == 3 ? &output->alpha : &output->color;
    if (equation->op == HAL_BLEND_MIN || equation->op == HAL_BLEND_MAX)
        return equation->op == HAL_BLEND_MIN ? f_min(source[c], dest[c]) : f_max(source[c], dest[c]);
    vf s = source[c] * get_blend_factor(equation->source, c, source, dest, constant);
    vf d = dest[c] * get_blend_factor(equation->dest, c, source, dest, constant);
    return equation->op == HAL_BLEND_ADD ? s + d : equation->op == HAL_BLEND_SUBTRACT ? s - d : d - s;
}

/* Rounds `x` to the precision of channel `c`. NaN is canonicalized, because its bits differ between CPUs. */
INLINE vf quantize_channel(const struct tiled_image *tiles, unsigned c, vf x)
{
    if (!tiles->is_float) {
        float max = (float)((1 << tiles->bits[c]) - 1);
        return i_to_float(f_round(f_saturate(x) * max)) / max;
    }
    if (tiles->bits[c] == 16) {
        /* Adding and subtracting 2^(exponent + 13) rounds to the 10 mantissa bits of a half. */
        vf magnitude = f_abs(x), power = f_clamp((vf)((vi)x & 0x7f800000), f_splat(0x1p-14f), f_splat(0x1p15f));
        magnitude = magnitude + power * 0x1p13f - power * 0x1p13f;
        magnitude = f_select(f_less(f_splat(65504), magnitude), f_splat(INFINITY), magnitude);
        x = (vf)((vi)magnitude | ((vi)x & INT32_MIN));
    }
    return f_select(f_equal(x, x), x, f_splat(NAN));
}

void SIMD_NAME(write_wide_target)(const struct pixel_batch *pixels, unsigned target, const vf *const rgba[4])
{
    const struct hal_output_state output = pixels->state->output;
    const struct tiled_image tiles = pixels->tile->targets->color[target];
    assert(tiles.kind == TILES_COLOR_WIDE);
    vf constant[4];
    FOR_UNROLLED(c, 4)
        constant[c] = color_get_channel(color_from_argb(i_splat((int32_t)output.constant_argb)), c);

    for (size_t k = 0, block_count = pixels->batch.block_count; k < block_count; k++) {
        const struct fragment_block *block = &pixels->blocks[k];
        const vmask mask = mask_from_bits(block->mask);
        vi *planes = get_block_address(pixels->sample->color[target], &block->position);
        vf source[4], dest[4];
        FOR_UNROLLED(c, 4) {
            source[c] = tiles.is_float ? rgba[c][k] : f_saturate(rgba[c][k]);
            dest[c] = (vf)planes[(size_t)c * TILE_BLOCKS];
        }
        FOR_UNROLLED(c, 4) {
            vf result = output.blend ? blend_floats(&output, c, source, dest, constant) : source[c];
            if (output.write_mask[target] >> c & 1)
                i_store_masked(planes + (size_t)c * TILE_BLOCKS, mask, (vi)quantize_channel(&tiles, c, result));
        }
    }
}
