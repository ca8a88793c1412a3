/* Samples a texture without a capture, through the same code that draws use. Only one thread at a time may use a
 * texture. Error messages are static strings. */
#ifndef DP2_TEXTURE_H
#define DP2_TEXTURE_H

#include "sampler.h"

#ifdef __cplusplus
extern "C" {
#endif

enum dp2_texture_shape { DP2_TEXTURE_2D, DP2_TEXTURE_CUBE, DP2_TEXTURE_VOLUME };

struct dp2_texture_params {
    enum dp2_texture_shape shape;
    uint32_t format; /* a D3DFORMAT number or a FOURCC */
    uint32_t width, height;
    uint32_t depth, levels; /* 0 is treated as 1 */
};

struct dp2_texture;

/* Creates a zero-filled texture from `params`. Returns NULL if `params` is invalid or memory is exhausted. If `error`
 * is not NULL, sets `*error` to the error message, or to NULL on success. */
DP2_API struct dp2_texture *dp2_texture_create(const struct dp2_texture_params *params, const char **error);
/* Frees `texture`, which may be NULL. */
DP2_API void dp2_texture_destroy(struct dp2_texture *texture);

/* Replaces mip `level` of `face` (0 to 5 for a cube, otherwise 0) with a copy of `bytes`, which are tightly packed in
 * the texture's format. `size` must equal the level's size in bytes. Returns NULL, or an error message. */
DP2_API const char *dp2_texture_write(struct dp2_texture *texture, uint32_t face, uint32_t level, const void *bytes,
                                      size_t size);

/* The sampling state: every input of a fetch except the texels and coordinates. */
struct dp2_sampler {
    struct dp2_sampler_desc desc;
    float border[4];         /* red, green, blue and alpha, for BorderColorType REGISTER */
    uint32_t perf_mod;       /* 0 disables the performance fields; captures default to DP2_DEFAULT_PERF_MOD */
    uint32_t base_level;     /* the most detailed level that may be read */
    bool compare;            /* compare with the third coordinate; always enabled for a shadow map */
    const uint32_t *palette; /* 256 entries of 0xAARRGGBB, for a paletted format */
};

enum dp2_lod_source {
    DP2_LOD_GIVEN,     /* `lod` is the level */
    DP2_LOD_GRADIENTS, /* `ddx` and `ddy` are the derivatives, and `lod` is a bias */
    DP2_LOD_QUADS      /* each group of four fetches is a row-major 2x2 quad, and `lod` is a bias */
};

struct dp2_fetch {
    float coord[3]; /* a direction, for a cube texture */
    float lod;
    float ddx[3], ddy[3];
};

/* Samples `texture` with `sampler` for each of the `count` `fetches`, and writes red, green, blue and alpha to `rgba`.
 * If `source` is DP2_LOD_QUADS, `count` must be a multiple of 4. Returns NULL, or an error message. */
DP2_API const char *dp2_texture_sample(struct dp2_texture *texture, const struct dp2_sampler *sampler,
                                       enum dp2_lod_source source, const struct dp2_fetch *fetches, size_t count,
                                       float (*rgba)[4]);

#ifdef __cplusplus
}
#endif

#endif
