/* Gathers and scatters. They use scalar loads, which are faster than the hardware gather instructions. */
#ifndef HAL_SIMD_GATHER_H
#define HAL_SIMD_GATHER_H

#include "simd/simd.h"

/* Returns `lanes` as an array in memory, so that the compiler loads each lane instead of extracting it. */
INLINE const uint32_t *spill_lanes(const vu *lanes)
{
    __asm__("" : "+r"(lanes) : "m"(*lanes));
    return (const uint32_t *)lanes;
}

/* Sets words[0] to words[3] to the four words at `address`, an expression in `lane`. */
#define GATHER_FOUR(words, lane, address)           \
    do {                                            \
        FOR_UNROLLED(row_, 4) {                     \
            quad_u quads_[LANES / 4];               \
            FOR_UNROLLED(quad_, LANES / 4) {        \
                const int(lane) = 4 * quad_ + row_; \
                quads_[quad_] = quad_load(address); \
            }                                       \
            (words)[row_] = i_from_quads(quads_);   \
        }                                           \
        i_transpose(words);                         \
    } while (0)

/* Stores lane i of `a`, `b`, `c` and `d` as four consecutive words at `dest + i * stride` (bytes). */
INLINE void i_scatter_four(uint8_t *dest, size_t stride, vi a, vi b, vi c, vi d)
{
    vi rows[4] = {a, b, c, d};
    i_transpose(rows);
    FOR_UNROLLED(lane, LANES)
        memcpy(dest + lane * stride, (const quad_u *)&rows[lane % 4] + lane / 4, sizeof(quad_u));
}

/* Returns `base[index[lane]]` in each lane. */
INLINE vi i_gather(const uint32_t *base, const uint32_t index[LANES])
{
    quad_u quads[LANES / 4];
    FOR_UNROLLED(q, LANES / 4) {
        const int i = 4 * q;
        quads[q] = (quad_u){base[index[i]], base[index[i + 1]], base[index[i + 2]], base[index[i + 3]]};
    }
    return i_from_quads(quads);
}

INLINE double load_pair(const uint32_t *words)
{
    double pair;
    memcpy(&pair, words, sizeof pair);
    return pair;
}

/* Loads the two words at `base + index[lane]` for lanes `first` and `second` of every quad. */
INLINE vf gather_pairs(const uint32_t *base, const uint32_t *index, int first, int second)
{
#define PAIR(quad, lane) load_pair(base + index[4 * (quad) + (lane)])
    typedef double double_pair __attribute__((vector_size(16)));
    quad_u quads[LANES / 4];
    FOR_UNROLLED(q, LANES / 4)
        quads[q] = (quad_u)(double_pair){PAIR(q, first), PAIR(q, second)};
    return (vf)i_from_quads(quads);
#undef PAIR
}

INLINE void deinterleave_pairs(vf front, vf back, vi *left, vi *right)
{
    *left = (vi)QUAD_SHUFFLE(front, back, 0, 2, 4, 6);
    *right = (vi)QUAD_SHUFFLE(front, back, 1, 3, 5, 7);
}

/* Loads `base[index]` into `left` and `base[index + 1]` into `right`. */
INLINE void i_gather_pairs(const uint32_t *base, const uint32_t index[LANES], vi *left, vi *right)
{
    deinterleave_pairs(gather_pairs(base, index, 0, 1), gather_pairs(base, index, 2, 3), left, right);
}

/* Loads the word pairs at `index` in the rows `upper` and `lower` into `corners`, in row-major order. Processes half of
 * the lanes at a time, because 16 indices do not fit in registers. */
INLINE void i_gather_2x2(const uint32_t *upper, const uint32_t *lower, const uint32_t index[LANES], vi corners[4])
{
    vf upper_front = gather_pairs(upper, index, 0, 1), lower_front = gather_pairs(lower, index, 0, 1);
    vf upper_back = gather_pairs(upper, index, 2, 3), lower_back = gather_pairs(lower, index, 2, 3);
    deinterleave_pairs(upper_front, upper_back, &corners[0], &corners[1]);
    deinterleave_pairs(lower_front, lower_back, &corners[2], &corners[3]);
}

#endif
