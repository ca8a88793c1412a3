/* A surface bound to a sampler, and the trace of a fetch. */
#ifndef HAL_TEXTURE_H
#define HAL_TEXTURE_H

#include "dp2/texture.h"
#include "hal_surface.h"

enum hal_key_mode {
    HAL_KEY_NONE,
    HAL_KEY_TRANSPARENT, /* matching texels are (0, 0, 0, 0) */
    HAL_KEY_MASK         /* matching texels are (1, 1, 1, 1), and all others (0, 0, 0, 0) */
};

enum { HAL_MAX_KERNEL_SIZE = 7 };

/* A separable filter: the weighted sum of a grid of bilinear samples, one texel apart and centred on the coordinate. */
struct hal_convolution {
    uint8_t size[2];                       /* along x and y: 1 to HAL_MAX_KERNEL_SIZE, or both 0 for no convolution */
    float weights[2][HAL_MAX_KERNEL_SIZE]; /* those of each axis are nonnegative, and sum to 1 */
};

struct hal_texture {
    struct hal_surface *surface; /* NULL reads (0, 0, 0, 1) */
    struct dp2_sampler_desc desc;
    float border[4];    /* the descriptor's border table entry: red, green, blue, alpha */
    uint8_t perf_mod;   /* 0 to 7 */
    uint8_t base_level; /* the most detailed level that may be read */
    bool compare;       /* enables depth comparison; ignored for cubes and volumes */
    bool fetch4;        /* returns 2x2 texels unfiltered; ignored unless 2D, with one channel and no comparison */
    struct hal_convolution convolution; /* replaces the filters and Fetch4; only for a 2D texture */
    /* The texture cache compares the palette by contents, not by address. */
    struct hal_palette palette;
    enum hal_key_mode key_mode;
    struct hal_color_key key;
};

/* 16 taps of four texels on two levels. */
enum { HAL_MAX_TRACED_TEXELS = 128 };

struct hal_traced_texel {
    uint8_t level, face;
    bool border; /* if true, the position is undefined */
    int32_t x, y, z;
    float weight;
    float rgba[4]; /* after degamma or comparison */
};

/* The level of detail, taps and texels that produced one fetch's result. */
struct hal_fetch_trace {
    int32_t lod_256ths; /* biased and clamped */
    bool magnified;
    bool fetch4; /* the four texels supply red, green, blue and alpha, in that order */
    unsigned tap_count;
    unsigned texel_count; /* texels with nonzero weight */
    struct hal_traced_texel texels[HAL_MAX_TRACED_TEXELS];
};

/* Samples `texture` on `device` synchronously for each of the `count` `fetches`, whose levels of detail come from
 * `source`, and writes the results to `rgba`. Returns false if out of memory. */
bool hal_texture_sample(struct hal_device *device, const struct hal_texture *texture, enum dp2_lod_source source,
                        const struct dp2_fetch *fetches, size_t count, float (*rgba)[4]);

#endif
