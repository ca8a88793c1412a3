/* Transcendental functions built from basic IEEE operations, so that every CPU gives identical results. Each is
 * accurate to a few ULP unless stated otherwise. Polynomials use Estrin's scheme, whose dependency chain is shorter
 * than that of Horner's rule. */
#ifndef HAL_SIMD_SIMD_MATH_H
#define HAL_SIMD_SIMD_MATH_H

#include "simd/simd.h"

#include <math.h>

/* Returns log2(|`x`|). */
INLINE vf f_log2(vf x)
{
    x = f_abs(x);
    vi exponent = ((vi)x - 0x3f3504f3) >> 23; /* leaves a mantissa between sqrt(1/2) and sqrt(2) */
    vf mantissa = (vf)i_wrap_sub((vi)x, i_shift_left(exponent, 23));
    vf t = (mantissa - 1) / (mantissa + 1), tt = t * t;
    /* The series of atanh, times 2 / ln 2. */
    vf high_terms = (0.577078016f + tt * 0.412198583f) + tt * tt * 0.3205989f;
    vf series = t * ((2.88539008f + tt * 0.961796694f) + tt * tt * high_terms);
    vf result = f_select(f_less(x, f_splat(INFINITY)), i_to_float(exponent) + series, x);
    return f_select(f_equal(x, f_splat(0)), f_splat(-INFINITY), result);
}

INLINE vf f_exp2(vf x)
{
    vf clamped = f_clamp(x, f_splat(-127), f_splat(128));
    vi integer = f_round(clamped);
    vf f = clamped - i_to_float(integer), ff = f * f;
    vf low_terms = f * 0.693147181f + ff * (0.240226507f + f * 0.0555041087f);
    vf high_terms = (0.00961812911f + f * 0.00133335581f) + ff * (0.000154035304f + f * 0.0000152527338f);
    vf series = 1 + (low_terms + ff * ff * high_terms);
    /* In two steps, since neither 2^-127 nor 2^128 is a normal float. */
    vi half = integer >> 1;
    vf result = series * (vf)((half + 127) << 23) * (vf)((integer - half + 127) << 23);
    return f_select(f_equal(x, x), result, x);
}

/* Returns log2(|`x`| ^ `power`), which is 0 for any `x` if `power` is 0. */
INLINE vf f_log2_of_power(vf x, vf power)
{
    return f_select(f_equal(power, f_splat(0)), f_splat(0), f_log2(x) * power);
}

/* Converts the IEEE 754 binary16 value in the low 16 bits of each lane of `half`, exactly. */
INLINE vf f_from_half(vi half)
{
    vi magnitude = half & 0x7fff, exponent = magnitude >> 10;
    vi bits = (magnitude << 13) + i_select(i_equal(exponent, i_splat(31)), i_splat(224 << 23), i_splat(112 << 23));
    vf value = f_select(i_equal(exponent, i_splat(0)), i_to_float(magnitude) * 0x1p-24f, (vf)bits);
    return (vf)((vi)value | i_shift_left(half & 0x8000, 16));
}

#define SRGB_TOE_END 0.04045f
#define SRGB_TOE_SLOPE (1 / 12.92f)

/* Converts `x` from sRGB to linear. The curve is ((x + 0.055) / 1.055) ^ 2.4 to within 0.00001, and exactly 1 at 1. */
INLINE vf f_srgb_decode(vf x)
{
    vf high_terms = 0.716287255f + x * (-0.432187319f + x * (0.223865986f + x * -0.0534930862f));
    vf curve = 0.000911915733f + x * (0.0331695043f + x * (0.511445761f + x * high_terms));
    return f_select(f_less_equal(x, f_splat(SRGB_TOE_END)), x * SRGB_TOE_SLOPE, curve);
}

/* Converts the linear `x` in [0, 1] to sRGB. Approximates 1.055 * x ^ (1 / 2.4) - 0.055 to within 0.0002. */
INLINE vf f_srgb_encode(vf x)
{
    vf t = f_sqrt(f_sqrt(x));
    vf curve = -0.0652833635f + t * (0.200506657f + t * (1.11204771f + t * (-0.324827885f + t * 0.0775568846f)));
    return f_select(f_less_equal(x, f_splat(SRGB_TOE_END * SRGB_TOE_SLOPE)), x * (1 / SRGB_TOE_SLOPE), curve);
}

/* Returns sin(`x` + `quarter_turns` * pi / 2). */
INLINE vf f_sine(vf x, int quarter_turns)
{
    vf turns = f_floor(x * 0.636619772f + 0.5f);
    vf r = x - turns * 1.5703125f - turns * 0.000483826794897f, rr = r * r;
    vf sine = r + r * rr * (-1.f / 6 + rr * (1.f / 120 + rr * (-1.f / 5040 + rr * (1.f / 362880))));
    vf cosine = 1 + rr * (-0.5f + rr * (1.f / 24 + rr * (-1.f / 720 + rr * (1.f / 40320))));
    vi quadrant = (f_round(turns) & 3) + quarter_turns;
    vf result = f_select(i_equal(quadrant & 1, i_splat(0)), sine, cosine);
    return (vf)((vi)result ^ i_shift_left(quadrant & 2, 30));
}

#endif
