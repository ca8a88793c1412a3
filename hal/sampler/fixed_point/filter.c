/* The last stage of the fixed-point sampler: reads texels and filters them. */
#include "sampler/fetch.h"

/* A level with this many texels is rarely resident in the L2 cache. */
enum { UNCACHED_TEXELS = 1 << 16 };

INLINE struct color filter_horizontal(vi left, vi right, vh weight)
{
    vh inverse_weight = 256 - weight;
    return (struct color){((vh)left & 0xff) * inverse_weight + ((vh)right & 0xff) * weight,
                          ((vh)left >> 8) * inverse_weight + ((vh)right >> 8) * weight};
}

/* Converts from 8.8 fixed point, where 255.0 represents 1. */
INLINE struct color convert_to_unorm16(struct color color)
{
    return (struct color){color.br + (color.br >> 8), color.ga + (color.ga >> 8)};
}

void SIMD_NAME(filter_texels)(const struct bound_sampler *sampler, int32_t level, const struct texel_address *addresses,
                              block_mask blocks, bool paired, struct color *out)
{
    const uint32_t *upper = sampler->texels->data, *lower = upper + sampler->texels->pitch;
    const bool point = !sampler->linear[0] && !sampler->linear[1];
    if (point && paired) {
        FOR_EACH_BLOCK(k, blocks)
            out[k] = color_from_argb((vi)gather_pairs(upper, spill_lanes(&addresses[k].index), 0, 2));
        return;
    }
    /* The filter loop is too long for out-of-order execution to load more than one or two blocks ahead, so prefetch. */
    FOR_EACH_BLOCK(k, sampler->texels->width[level] * sampler->texels->height[level] >= UNCACHED_TEXELS ? blocks : 0) {
        const uint32_t *index = spill_lanes(&addresses[k].index);
        __builtin_prefetch(upper + index[0]);
        __builtin_prefetch(upper + index[LANES - 1]);
        __builtin_prefetch(lower + index[LANES - 1]);
    }
    if (point) {
        FOR_EACH_BLOCK(k, blocks)
            out[k] = color_from_argb(i_gather(upper, spill_lanes(&addresses[k].index)));
        return;
    }
    FOR_EACH_BLOCK(k, blocks) {
        vi t[4];
        i_gather_2x2(upper, lower, spill_lanes(&addresses[k].index), t);
        vh weight_x = h_dup_low_byte(addresses[k].weights), weight_y = h_dup_third_byte(addresses[k].weights);
        out[k] = convert_to_unorm16(
            color_lerp(filter_horizontal(t[0], t[1], weight_x), filter_horizontal(t[2], t[3], weight_x), weight_y));
    }
}
