/* A surface decoded for sampling.
 *
 * A layer is a cube face or a volume slice, and holds every level: level 0 at the top, and the smaller levels side by
 * side below it. All levels have the same pitch. Each level has one texel of padding, copied from its opposite edge, so
 * texels -1 to width and -1 to height can be read. */
#ifndef HAL_TEXTURE_CACHE_DECODED_TEXTURE_H
#define HAL_TEXTURE_CACHE_DECODED_TEXTURE_H

#include "hal_texture.h"

enum texel_format {
    TEXELS_ARGB,  /* 0xAARRGGBB: unsigned formats of at most 8 bits a channel, compressed, paletted and YUV ones too */
    TEXELS_FLOAT, /* one float: depth, and formats with only red */
    TEXELS_FLOAT4 /* red, green, blue, alpha */
};

enum { LEVEL_TABLE_SIZE = 16 };

struct decoded_texture {
    /* Entries past the last level repeat it. Positions and strides count texels, and every index is below 2^31. */
    int32_t width[LEVEL_TABLE_SIZE], height[LEVEL_TABLE_SIZE], depth[LEVEL_TABLE_SIZE];
    int32_t origin[LEVEL_TABLE_SIZE]; /* the index of texel (0, 0) in layer 0 */
    int32_t pitch, layer_stride;
    int32_t level_count;
    bool has_constant_areas; /* heuristic: much of level 0 consists of constant-colour areas */
    enum texel_format kind;
    enum hal_surface_kind surface_kind;
    struct hal_format format; /* the surface's format */
    _Alignas(64) uint32_t data[];
};

/* Returns the decoded texels of `texture` as an immutable blob, which the caller releases with hal_free, or NULL if out
 * of memory. If the surface, palette or colour key has changed, decodes again, and may wait for queued draws to the
 * surface. A NULL surface gives one opaque black texel. */
struct decoded_texture *texture_cache_acquire(struct hal_device *device, const struct hal_texture *texture);

#endif
