/* Colours with 16 bits per channel, where 65535 is 1: the format of texture stages, filtering and blending. */
#ifndef HAL_SIMD_COLOR_UNORM16_H
#define HAL_SIMD_COLOR_UNORM16_H

#include "simd/simd.h"

/* A lane of `br` is blue then red, and one of `ga` green then alpha: the even and odd bytes of 0xAARRGGBB. */
struct color {
    vh br, ga;
};

INLINE struct color color_from_argb(vi argb)
{
    return (struct color){h_widen_byte((vh)argb, false), h_widen_byte((vh)argb, true)};
}

INLINE vi color_to_argb(struct color c)
{
    return (vi)(h_narrow(c.br) | h_narrow(c.ga) << 8);
}

/* Returns `a` * `b`. Exact if `b` is 1. */
INLINE vh unorm_mul(vh a, vh b)
{
    return a - h_mul_high(a, h_not(b));
}

/* Interpolates between `from` and `to`. Exact if `weight` is 0 or the endpoints are equal. */
INLINE vh unorm_lerp(vh from, vh to, vh weight)
{
    return from - h_mul_high(from, weight) + h_mul_high(to, weight);
}

INLINE struct color color_multiply(struct color a, struct color b)
{
    return (struct color){unorm_mul(a.br, b.br), unorm_mul(a.ga, b.ga)};
}

/* Returns the red, green and blue of `rgb` with the alpha of `alpha`. */
INLINE struct color color_merge_alpha(struct color rgb, struct color alpha)
{
    return (struct color){rgb.br, h_merge(rgb.ga, alpha.ga)};
}

INLINE struct color color_lerp(struct color from, struct color to, vh weight)
{
    return (struct color){unorm_lerp(from.br, to.br, weight), unorm_lerp(from.ga, to.ga, weight)};
}

INLINE vi unorm_from_float(vf x)
{
    return f_round(f_saturate(x) * 65535);
}

/* Converts `r`, `g`, `b` and `a` to a colour, clamped to [0, 1]. NaN gives 0. */
INLINE struct color color_pack(vf r, vf g, vf b, vf a)
{
    const vf one = f_splat(1);
    struct color c;
    h_pack(f_min(one, b) * 65535, f_min(one, r) * 65535, f_min(one, g) * 65535, f_min(one, a) * 65535, &c.br, &c.ga);
    return c;
}

/* Returns `channel` (0 to 3: red, green, blue, alpha) of `c`, from 0 to 65535. */
INLINE vi color_get_channel_bits(struct color c, unsigned channel)
{
    vu pair = (vu)(channel & 1 ? c.ga : c.br);
    return (vi)(channel == 0 || channel == 3 ? pair >> 16 : pair & 0xffff);
}

/* Returns `channel` (0 to 3: red, green, blue, alpha) of `c`, from 0 to 1. */
INLINE vf color_get_channel(struct color c, unsigned channel)
{
    return i_to_float(color_get_channel_bits(c, channel)) * (1.f / 65535);
}

#endif
