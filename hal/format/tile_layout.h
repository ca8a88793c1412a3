/* The tiled storage of a render target: the interface between surfaces and the rasterizer.
 *
 * Tiles of 64x64 pixels are in row-major order, with a full set for each sample. A tile holds consecutive planes of
 * 4,096 values. A plane consists of blocks, a block is one SIMD vector (4x4, 4x2 or 2x2 pixels) of 2x2 quads, and a
 * quad is four pixels; each level is in row-major order. */
#ifndef HAL_FORMAT_TILE_LAYOUT_H
#define HAL_FORMAT_TILE_LAYOUT_H

#include "hal_surface.h"
#include "util/minmax.h"

enum { TILE_SHIFT = 6, TILE_SIZE = 1 << TILE_SHIFT, TILE_PIXELS = TILE_SIZE * TILE_SIZE, MAX_SAMPLES = 8 };
enum { MAX_BLOCK_DIMENSION = 4 }; /* in pixels */

enum tile_format {
    /* One plane of 0xAARRGGBB, for formats of at most 8 bits a channel. A narrower channel is widened to
     * round(c * 255 / max), an absent alpha is 255 and an absent colour 0. */
    TILES_COLOR8,
    /* Four planes of floats (red, green, blue, alpha), each a value that the format can hold. Absent channels are 1. */
    TILES_COLOR_WIDE,
    /* A plane of 32-bit depth values (right-aligned integers, or float bits), then a plane of 8-bit stencil values. */
    TILES_DEPTH,
};

/* Indexed by a channel's width in bits: (c * factor + round) >> 8 equals round(c * 255 / max). */
static const struct unorm8_expansion {
    uint16_t factor, round;
} unorm8_expansions[9] = {{0}, {255 << 8}, {85 << 8}, {9344, 64}, {17 << 8}, {2108, 92}, {1036, 132}, {516}, {256}};

struct tiled_image {
    uint8_t *data; /* aligned to 64 bytes */
    enum tile_format kind;
    uint32_t width, height, samples;
    uint32_t tile_count_x, tile_count_y, tile_bytes;
    uint8_t bits[4]; /* red, green, blue, alpha; or depth, stencil. 0 if absent */
    bool is_float;   /* channels of 16 or 32 bits are floats */
    bool srgb_capable;
};

/* Returns the address of the tile in column `x` and row `y` of `tiles`, for `sample`. */
static inline uint8_t *get_tile_data(const struct tiled_image *tiles, uint32_t x, uint32_t y, uint32_t sample)
{
    return tiles->data + (((size_t)sample * tiles->tile_count_y + y) * tiles->tile_count_x + x) * tiles->tile_bytes;
}

/* Returns true if `surface` has a depth or stencil format. */
static inline bool surface_is_depth(const struct hal_surface *surface)
{
    return hal_surface_get_params(surface)->format.kind == HAL_FORMAT_DEPTH;
}

/* Returns true if sRGB write conversion applies to a target of `format`. */
static inline bool format_supports_srgb_write(const struct hal_format *format)
{
    return format->kind == HAL_FORMAT_RGB && format->channel[0].bits == 8;
}

/* Implemented in resource/. */

/* Returns true if the kind and format of `surface` allow it to be a render target or depth buffer. */
bool surface_is_renderable(const struct hal_surface *surface);
/* Converts `image`, which must be renderable, to unshared tiled storage, describes that in `out`, and invalidates the
 * image's decoded texels. Waits for queued work only to copy or convert. Returns false if out of memory. */
bool surface_begin_drawing(struct hal_image image, struct tiled_image *out);
/* Converts `argb` to the plane values of the renderable colour `surface`, in `words`: one word, or four floats'
 * bits. */
void surface_pack_clear_color(const struct hal_surface *surface, uint32_t argb, uint32_t words[4]);
/* Returns `depth` as a value of the depth plane of `surface`. An integer format clamps it to 0 to 1. */
uint32_t surface_pack_depth(const struct hal_surface *surface, float depth);

/* Implemented in device/. */

/* Returns the number of pixels in a block on `device`: 16, 8 or 4. */
unsigned device_get_lane_count(const struct hal_device *device);
/* Waits until no queued work draws to `surface`. Call it before reading, writing, cloning or freeing the contents. */
void device_wait_for_surface(struct hal_device *device, const struct hal_surface *surface);
/* Makes the next draw on `device` rebind its textures. Call it when decoded texels are invalidated or reallocated. */
void device_invalidate_textures(struct hal_device *device);
/* Finishes queued work and unbinds `texels`, so that `device` holds no reference to them. */
void device_release_texels(struct hal_device *device, const void *texels);
/* Calls `task(context, i)` for each i below `count` on the threads of `device`, and waits for completion. */
void device_parallel_for(struct hal_device *device, unsigned count, void (*task)(void *context, unsigned i),
                         void *context);

#endif
