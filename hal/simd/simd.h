/* Vectors of LANES values. This is the only file with vector intrinsics. Every function gives identical results on all
 * instruction sets, also for NaN and overflow. Arithmetic uses C's operators on the vector types. A prefix names the
 * element type: f_ float, i_ 32-bit integer, h_ unsigned 16-bit, s_ signed 16-bit. A quad is four adjacent lanes. */
#ifndef HAL_SIMD_SIMD_H
#define HAL_SIMD_SIMD_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if defined(__AVX512F__)
#define LANES 16
#define X86(name) _mm512_##name
#define NATIVE __m512i
#elif defined(__AVX2__)
#define LANES 8
#define X86(name) _mm256_##name
#define NATIVE __m256i
#elif defined(__SSE2__)
#define LANES 4
#define X86(name) _mm_##name
#define NATIVE __m128i
#else
#define LANES 4
#endif

#ifdef X86
#include <immintrin.h>
#endif

/* Appends the instruction set to an exported name, because each SIMD file is compiled once per instruction set. */
#define SIMD_JOIN(name, isa) name##_##isa
#define SIMD_EXPAND(name, isa) SIMD_JOIN(name, isa)
#define SIMD_NAME(name) SIMD_EXPAND(name, ISA)

#define INLINE static inline __attribute__((always_inline, unused))

#define UNROLL _Pragma("GCC unroll 16")
// NOLINTNEXTLINE(bugprone-macro-parentheses): declares i
#define FOR_UNROLLED(i, count) UNROLL for (int i = 0; (i) < (count); (i)++)

enum {
    BLOCK_WIDTH = LANES == 4 ? 2 : 4,
    BLOCK_HEIGHT = LANES / BLOCK_WIDTH,
    ALL_LANES = (1 << LANES) - 1,
    BATCH_PIXELS = LANES == 4 ? 256 : 512, /* a bitmask of a batch's blocks must fit in 64 bits */
    BATCH_BLOCKS = BATCH_PIXELS / LANES,
};

typedef float vf __attribute__((vector_size(4 * LANES)));
typedef int32_t vi __attribute__((vector_size(4 * LANES)));
typedef uint32_t vu __attribute__((vector_size(4 * LANES)));
typedef uint16_t vh __attribute__((vector_size(4 * LANES))); /* two 16-bit halves per lane */
typedef int16_t vs __attribute__((vector_size(4 * LANES)));
typedef uint64_t vq __attribute__((vector_size(4 * LANES)));
typedef uint32_t quad_u __attribute__((vector_size(16)));
typedef float quad_f __attribute__((vector_size(16)));

/* One boolean per lane. Supports &, |, ^ and mask_not. */
#if LANES == 16
typedef __mmask16 vmask;
#else
typedef vi vmask;
#endif

#if LANES == 16
#define EACH_QUAD(f, ...) f(0, __VA_ARGS__), f(4, __VA_ARGS__), f(8, __VA_ARGS__), f(12, __VA_ARGS__)
#elif LANES == 8
#define EACH_QUAD(f, ...) f(0, __VA_ARGS__), f(4, __VA_ARGS__)
#else
#define EACH_QUAD(f, ...) f(0, __VA_ARGS__)
#endif
#define QUAD_LANE(q, i) ((q) + ((i)&3) + ((i) >> 2) * LANES)
#define QUAD_ORDER(q, i, j, k, l) QUAD_LANE(q, i), QUAD_LANE(q, j), QUAD_LANE(q, k), QUAD_LANE(q, l)
#define QUAD_VALUES(q, a, b, c, d) a, b, c, d
#define QUAD_X(q, _) (q) / 2 % BLOCK_WIDTH, (q) / 2 % BLOCK_WIDTH + 1, (q) / 2 % BLOCK_WIDTH, (q) / 2 % BLOCK_WIDTH + 1
#define QUAD_Y(q, _) (q) / 8 * 2, (q) / 8 * 2, (q) / 8 * 2 + 1, (q) / 8 * 2 + 1

/* Selects lanes i, j, k and l in every quad: 0 to 3 from a, 4 to 7 from b. */
#define QUAD_SHUFFLE(a, b, i, j, k, l) __builtin_shufflevector(a, b, EACH_QUAD(QUAD_ORDER, i, j, k, l))
#define QUAD_REPEAT(type, a, b, c, d) ((type){EACH_QUAD(QUAD_VALUES, a, b, c, d)})
#define LANE_INDEX ((vi){EACH_QUAD(QUAD_ORDER, 0, 1, 2, 3)})
#define LANE_X ((vi){EACH_QUAD(QUAD_X, 0)})
#define LANE_Y ((vi){EACH_QUAD(QUAD_Y, 0)})

/* clang-format off */
INLINE vf f_splat(float x)    { return QUAD_REPEAT(vf, x, x, x, x); }
INLINE vi i_splat(int32_t x)  { return QUAD_REPEAT(vi, x, x, x, x); }
INLINE vh h_splat(uint16_t x) { return (vh){0} + x; }
INLINE vf i_to_float(vi x)    { return __builtin_convertvector(x, vf); }
INLINE vf f_abs(vf x)         { return (vf)((vi)x & INT32_MAX); }
/* These operations wrap modulo 2^32. */
INLINE vi i_wrap_add(vi a, vi b) { return (vi)((vu)a + (vu)b); }
INLINE vi i_wrap_sub(vi a, vi b) { return (vi)((vu)a - (vu)b); }
INLINE vi i_wrap_mul(vi a, vi b) { return (vi)((vu)a * (vu)b); }
INLINE vi i_shift_left(vi a, int bits) { return (vi)((vu)a << bits); }
INLINE vi i_load(const void *source)  { vi x; memcpy(&x, source, sizeof x); return x; }
INLINE void i_store(void *dest, vi x) { memcpy(dest, &x, sizeof x); }

#if LANES == 16
INLINE vmask f_less(vf a, vf b)       { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
INLINE vmask f_less_equal(vf a, vf b) { return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ); }
INLINE vmask f_equal(vf a, vf b)      { return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ); }
INLINE vmask i_less(vi a, vi b)       { return _mm512_cmplt_epi32_mask((NATIVE)a, (NATIVE)b); }
INLINE vmask i_equal(vi a, vi b)      { return _mm512_cmpeq_epi32_mask((NATIVE)a, (NATIVE)b); }
INLINE vmask mask_not(vmask m)        { return _knot_mask16(m); }
INLINE unsigned mask_bits(vmask m)    { return m; }
INLINE vmask mask_from_bits(unsigned bits) { return (vmask)bits; }
INLINE vi mask_lanes(vmask m)         { return (vi)_mm512_movm_epi32(m); }
INLINE vi i_select(vmask m, vi a, vi b) { return (vi)_mm512_mask_blend_epi32(m, (NATIVE)b, (NATIVE)a); }
INLINE void i_store_masked(vi *dest, vmask m, vi x) { *dest = i_select(m, x, *dest); }
#else
INLINE vmask f_less(vf a, vf b)       { return a < b; }
INLINE vmask f_less_equal(vf a, vf b) { return a <= b; }
INLINE vmask f_equal(vf a, vf b)      { return a == b; }
INLINE vmask i_less(vi a, vi b)       { return a < b; }
INLINE vmask i_equal(vi a, vi b)      { return a == b; }
INLINE vmask mask_not(vmask m)        { return ~m; }
INLINE vi mask_lanes(vmask m)         { return m; }
INLINE vmask mask_from_bits(unsigned bits)
{
    vi bit = i_splat(1) << LANE_INDEX;
    return (i_splat((int32_t)bits) & bit) == bit;
}
#ifdef X86
INLINE unsigned mask_bits(vmask m) { return (unsigned)X86(movemask_ps)((vf)m); }
#else
INLINE unsigned mask_bits(vmask m) { return (m[0] & 1) | (m[1] & 2) | (m[2] & 4) | (m[3] & 8); }
#endif
#if LANES == 8
INLINE vi i_select(vmask m, vi a, vi b) { return (vi)_mm256_blendv_ps((vf)b, (vf)a, (vf)m); }
#else
INLINE vi i_select(vmask m, vi a, vi b) { return (a & m) | (b & ~m); }
#endif
INLINE void i_store_masked(vi *dest, vmask m, vi x) { *dest = i_select(m, x, *dest); }
#endif

INLINE vf f_select(vmask m, vf a, vf b) { return (vf)i_select(m, (vi)a, (vi)b); }
INLINE bool mask_any(vmask m)           { return mask_bits(m) != 0; }

/* f_min and f_max give b if either is NaN. f_round and f_truncate give INT32_MIN for NaN and on overflow.
 * h_add and h_sub saturate. s_dot multiplies signed halves and adds each lane's two products. */
#ifdef X86
INLINE vf f_min(vf a, vf b)   { return X86(min_ps)(a, b); }
INLINE vf f_max(vf a, vf b)   { return X86(max_ps)(a, b); }
INLINE vf f_sqrt(vf x)        { return X86(sqrt_ps)(x); }
INLINE vi f_round(vf x)       { return (vi)X86(cvtps_epi32)(x); }
INLINE vi f_truncate(vf x)    { return (vi)X86(cvttps_epi32)(x); }
INLINE vh h_add(vh a, vh b)   { return (vh)X86(adds_epu16)((NATIVE)a, (NATIVE)b); }
INLINE vh h_sub(vh a, vh b)   { return (vh)X86(subs_epu16)((NATIVE)a, (NATIVE)b); }
INLINE vh h_mul_high(vh a, vh b) { return (vh)X86(mulhi_epu16)((NATIVE)a, (NATIVE)b); }
INLINE vs s_min(vs a, vs b)   { return (vs)X86(min_epi16)((NATIVE)a, (NATIVE)b); }
INLINE vs s_max(vs a, vs b)   { return (vs)X86(max_epi16)((NATIVE)a, (NATIVE)b); }
INLINE vi s_dot(vs a, vs b)   { return (vi)X86(madd_epi16)((NATIVE)a, (NATIVE)b); }
#else
INLINE vf f_min(vf a, vf b)   { return f_select(a < b, a, b); }
INLINE vf f_max(vf a, vf b)   { return f_select(a > b, a, b); }
INLINE vf f_sqrt(vf x)
{
    return (vf){__builtin_sqrtf(x[0]), __builtin_sqrtf(x[1]), __builtin_sqrtf(x[2]), __builtin_sqrtf(x[3])};
}
INLINE vi f_truncate(vf x)
{
    return __builtin_convertvector(f_select(f_abs(x) < 0x1p31f, x, f_splat(-0x1p31f)), vi);
}
INLINE vi f_round(vf x)
{
    vf big = (vf)(((vi)x & INT32_MIN) | (vi)f_splat(0x1p23f));
    return f_truncate(f_select(f_abs(x) < 0x1p23f, x + big - big, x));
}
INLINE vh h_add(vh a, vh b)   { return (a + b) | (vh)(a + b < a); }
INLINE vh h_sub(vh a, vh b)   { return (a - b) & (vh)(a > b); }
INLINE vh h_mul_high(vh a, vh b)
{
    vu low = ((vu)a & 0xffff) * ((vu)b & 0xffff), high = ((vu)a >> 16) * ((vu)b >> 16);
    return (vh)(low >> 16 | (high & 0xffff0000));
}
INLINE vs s_min(vs a, vs b)   { return (a & (a < b)) | (b & (a >= b)); }
INLINE vs s_max(vs a, vs b)   { return (a & (a > b)) | (b & (a <= b)); }
INLINE vi s_dot(vs a, vs b)
{
    vi low = (i_shift_left((vi)a, 16) >> 16) * (i_shift_left((vi)b, 16) >> 16);
    return i_wrap_add(low, ((vi)a >> 16) * ((vi)b >> 16));
}
#endif

#if LANES > 4
INLINE vi i_min(vi a, vi b) { return (vi)X86(min_epi32)((NATIVE)a, (NATIVE)b); }
INLINE vi i_max(vi a, vi b) { return (vi)X86(max_epi32)((NATIVE)a, (NATIVE)b); }
#else
INLINE vi i_min(vi a, vi b) { return i_select(a < b, a, b); }
INLINE vi i_max(vi a, vi b) { return i_select(a > b, a, b); }
#endif

#if LANES == 16
INLINE vf f_floor(vf x) { return _mm512_floor_ps(x); }
#elif LANES == 8
INLINE vf f_floor(vf x) { return _mm256_floor_ps(x); }
#else
INLINE vf f_floor(vf x)
{
    vf truncated = (vf)((vi)i_to_float(f_truncate(x)) | ((vi)x & INT32_MIN));
    return f_select(f_abs(x) < 0x1p23f, truncated - (vf)((truncated > x) & (vi)f_splat(1)), x);
}
#endif

/* Clamps `x` to [`low`, `high`]. NaN gives `low`. */
INLINE vf f_clamp(vf x, vf low, vf high) { return f_min(f_max(x, low), high); }
INLINE vf f_saturate(vf x)               { return f_clamp(x, f_splat(0), f_splat(1)); }
INLINE vi i_clamp(vi x, vi low, vi high) { return i_min(i_max(x, low), high); }

/* Return the coarse derivatives of `x`: one value for all four lanes of a quad. */
INLINE vf f_ddx(vf x) { return QUAD_SHUFFLE(x, x, 1, 1, 1, 1) - QUAD_SHUFFLE(x, x, 0, 0, 0, 0); }
INLINE vf f_ddy(vf x) { return QUAD_SHUFFLE(x, x, 2, 2, 2, 2) - QUAD_SHUFFLE(x, x, 0, 0, 0, 0); }
/* clang-format on */

/* Returns ~`x`. For AVX-512, GCC before 14 emits a false dependency on the destination register, which serializes loop
 * iterations. Hiding the constant from the compiler prevents that. */
INLINE vh h_not(vh x)
{
    vh ones = h_splat(UINT16_MAX);
#ifdef __AVX512F__
    __asm__("" : "+v"(ones));
#endif
    return x ^ ones;
}

/* Shuffle indices that duplicate each lane's low (0) or high (1) half. */
#define HALF_PAIR(i, half) 2 * (i) + (half), 2 * (i) + (half)
#define HALF_ORDER(q, half) \
    HALF_PAIR(q, half), HALF_PAIR((q) + 1, half), HALF_PAIR((q) + 2, half), HALF_PAIR((q) + 3, half)

INLINE vh h_dup_low(vh x)
{
    return __builtin_shufflevector(x, x, EACH_QUAD(HALF_ORDER, 0));
}

INLINE vh h_dup_high(vh x)
{
    return __builtin_shufflevector(x, x, EACH_QUAD(HALF_ORDER, 1));
}

/* Combines each lane's low half from `low` with its high half from `high`. */
INLINE vh h_merge(vh low, vh high)
{
#if LANES == 8
    return (vh)_mm256_blend_epi16((NATIVE)low, (NATIVE)high, 0xaa);
#else
    return (vh)(((vu)low & 0xffff) | ((vu)high & 0xffff0000));
#endif
}

#if LANES > 4
/* Permutes the bytes within each lane of `x`. Byte i of `order` is the source of byte i, or 0x80 for zero. */
INLINE vh shuffle_bytes(vi x, uint32_t order)
{
    return (vh)X86(shuffle_epi8)((NATIVE)x, (NATIVE)(QUAD_REPEAT(vu, 0, 0x04040404, 0x08080808, 0x0c0c0c0c) + order));
}
#endif

/* Returns byte 0 of each lane of `x` in the low byte of both halves. */
INLINE vh h_dup_low_byte(vh x)
{
#if LANES > 4
    return shuffle_bytes((vi)x, 0x80008000);
#else
    return h_dup_low(x) & 0xff;
#endif
}

/* Returns byte 2 of each lane of `x` in the high byte of both halves. */
INLINE vh h_dup_third_byte(vh x)
{
#if LANES > 4
    return shuffle_bytes((vi)x, 0x02800280);
#else
    return h_dup_high(x) << 8;
#endif
}

/* Converts the low or `high` byte of each half of `x` from unorm8 to unorm16. */
INLINE vh h_widen_byte(vh x, bool high)
{
#if LANES > 4
    return shuffle_bytes((vi)x, high ? 0x03030101 : 0x02020000);
#else
    return high ? x >> 8 | (x & 0xff00) : x << 8 | (x & 0xff);
#endif
}

/* Converts each half of `x` from unorm16 to unorm8: x / 2 * 255 / 32768, rounded. */
INLINE vh h_narrow(vh x)
{
#if LANES > 4
    return (vh)X86(mulhrs_epi16)((NATIVE)(x >> 1), (NATIVE)h_splat(255));
#else
    return (h_mul_high(x >> 1, h_splat(1020)) + 1) >> 1;
#endif
}

INLINE vmask i_negative(vi x)
{
#if LANES == 16
    return i_less(x, i_splat(0));
#else
    return x >> 31;
#endif
}

/* Returns `a` in the lanes set in `bits` and the bytes set in `bytes`, and `b` elsewhere. */
INLINE vi i_select_by_bits(uint32_t bits, vi bytes, vi a, vi b)
{
#if LANES == 8
    vi lanes = (vi)((vu)i_splat((int32_t)bits) << (31 - (vu)LANE_INDEX)) >> 31;
    return (vi)_mm256_blendv_epi8((NATIVE)b, (NATIVE)a, (NATIVE)(lanes & bytes));
#else
    return b ^ ((a ^ b) & i_select(mask_from_bits(bits), bytes, i_splat(0)));
#endif
}

/* Rounds `a` to `d`, each at most 65535, into the halves of `ab` and `cd`. NaN and negative values give 0. */
INLINE void h_pack(vf a, vf b, vf c, vf d, vh *ab, vh *cd)
{
#if LANES > 4
    NATIVE lows = X86(packus_epi32)((NATIVE)f_round(a), (NATIVE)f_round(c));
    NATIVE highs = X86(packus_epi32)((NATIVE)f_round(b), (NATIVE)f_round(d));
    *ab = (vh)X86(unpacklo_epi16)(lows, highs);
    *cd = (vh)X86(unpackhi_epi16)(lows, highs);
#else
    vf zero = f_splat(0);
    *ab = (vh)(f_round(f_max(a, zero)) | i_shift_left(f_round(f_max(b, zero)), 16));
    *cd = (vh)(f_round(f_max(c, zero)) | i_shift_left(f_round(f_max(d, zero)), 16));
#endif
}

/* Loads LANES bytes from `source`, and zero-extends each to a lane. */
INLINE vi i_load_bytes(const uint8_t *source)
{
#if LANES == 16
    return (vi)_mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)source));
#elif LANES == 8
    return (vi)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)source));
#elif defined(X86)
    int32_t bytes;
    memcpy(&bytes, source, 4);
    return (vi)_mm_unpacklo_epi16(_mm_unpacklo_epi8(_mm_cvtsi32_si128(bytes), _mm_setzero_si128()),
                                  _mm_setzero_si128());
#else
    return (vi){source[0], source[1], source[2], source[3]};
#endif
}

/* Stores each lane of `x`, which must be 0 to 255, as one byte at `dest`. */
INLINE void i_store_bytes(uint8_t *dest, vi x)
{
#if LANES == 16
    _mm_storeu_si128((void *)dest, _mm512_cvtepi32_epi8((NATIVE)x));
#elif LANES == 8
    __m128i halves = _mm_packs_epi32(_mm256_castsi256_si128((NATIVE)x), _mm256_extracti128_si256((NATIVE)x, 1));
    _mm_storel_epi64((void *)dest, _mm_packus_epi16(halves, halves));
#elif defined(X86)
    __m128i halves = _mm_packs_epi32((NATIVE)x, (NATIVE)x);
    int32_t bytes = _mm_cvtsi128_si32(_mm_packus_epi16(halves, halves));
    memcpy(dest, &bytes, 4);
#else
    for (int i = 0; i < LANES; i++)
        dest[i] = (uint8_t)x[i];
#endif
}

/* Returns the population count of `lane_bits`, a result of mask_bits. */
INLINE unsigned count_lane_bits(unsigned lane_bits)
{
#if LANES == 4
    return 0x4332322132212110 >> 4 * lane_bits & 15; /* SSE2 has no instruction for it */
#else
    return (unsigned)__builtin_popcount(lane_bits);
#endif
}

/* Returns `table[index]` for each lane. `index` must be 0 to 15. */
INLINE vi i_lookup(const int32_t table[16], vi index)
{
#if LANES == 16
    return (vi)_mm512_permutexvar_epi32((NATIVE)index, (NATIVE)i_load(table));
#elif LANES == 8
    vi low = (vi)_mm256_permutevar8x32_epi32((NATIVE)i_load(table), (NATIVE)index);
    vi high = (vi)_mm256_permutevar8x32_epi32((NATIVE)i_load(table + 8), (NATIVE)index);
    return i_select(index << 28, high, low);
#else
    return (vi){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
#endif
}

/* Returns `table[index]` for an `index` of 0 to 15 that is constant within each quad. */
INLINE vi i_quad_lookup(const int32_t table[16], vi index)
{
    return LANES == 4 ? i_splat(table[index[0]]) : i_lookup(table, index);
}

INLINE quad_u quad_load(const void *source)
{
    quad_u x;
    memcpy(&x, source, sizeof x);
    return x;
}

INLINE vi i_from_quads(const quad_u quads[LANES / 4])
{
#if LANES == 16
    __m256i low = _mm256_set_m128i((__m128i)quads[1], (__m128i)quads[0]);
    __m256i high = _mm256_set_m128i((__m128i)quads[3], (__m128i)quads[2]);
    return (vi)_mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
#elif LANES == 8
    return (vi)_mm256_set_m128i((__m128i)quads[1], (__m128i)quads[0]);
#else
    return (vi)quads[0];
#endif
}

/* Reduces x to the lane-wise maximum of its quads, broadcast to every quad. */
#define QUAD_AT(q) (q) % LANES, (q) % LANES + 1, (q) % LANES + 2, (q) % LANES + 3
#define OTHER_QUAD(q, bit) QUAD_AT((q) ^ (bit))
#define MAX_OF_QUADS(max, x)                                               \
    (x) = max(x, __builtin_shufflevector(x, x, EACH_QUAD(OTHER_QUAD, 4))), \
    (x) = max(x, __builtin_shufflevector(x, x, EACH_QUAD(OTHER_QUAD, 8)))

INLINE vi i_max_of_quads(vi x)
{
    return MAX_OF_QUADS(i_max, x);
}

INLINE vf f_max_of_quads(vf x)
{
    return MAX_OF_QUADS(f_max, x);
}

/* Transposes the 4x4 matrix formed by each quad of the four vectors `x`. */
INLINE void i_transpose(vi x[4])
{
    vi a = QUAD_SHUFFLE(x[0], x[1], 0, 4, 1, 5), b = QUAD_SHUFFLE(x[0], x[1], 2, 6, 3, 7);
    vi c = QUAD_SHUFFLE(x[2], x[3], 0, 4, 1, 5), d = QUAD_SHUFFLE(x[2], x[3], 2, 6, 3, 7);
    x[0] = QUAD_SHUFFLE(a, c, 0, 1, 4, 5);
    x[1] = QUAD_SHUFFLE(a, c, 2, 3, 6, 7);
    x[2] = QUAD_SHUFFLE(b, d, 0, 1, 4, 5);
    x[3] = QUAD_SHUFFLE(b, d, 2, 3, 6, 7);
}

#endif
