/* Surfaces: textures and render targets, with their transfers, fills and blits. Every call is ordered with respect to
 * queued draws. Contents are initially zero, and use no memory until written.
 *
 * A function that takes an image and returns enum hal_result returns HAL_OUT_OF_BOUNDS if the image does not exist. A
 * function that writes an image can also return HAL_OUT_OF_MEMORY. */
#ifndef HAL_SURFACE_H
#define HAL_SURFACE_H

#include "hal_device.h"
#include "hal_format.h"

enum { HAL_MAX_DIMENSION = 16384, HAL_MAX_VOLUME_DIMENSION = 2048, HAL_MAX_LEVELS = 15, HAL_CUBE_FACES = 6 };

enum hal_surface_kind { HAL_SURFACE_2D, HAL_SURFACE_CUBE, HAL_SURFACE_VOLUME };

struct hal_surface_params {
    enum hal_surface_kind kind;
    struct hal_format format;
    uint32_t width, height, depth; /* in pixels; `depth` is 1 except in a volume */
    uint32_t levels;               /* 1 to HAL_MAX_LEVELS */
    uint32_t samples;              /* 1, 2, 4 or 8 */
};

struct hal_surface;

struct hal_image {
    struct hal_surface *surface;
    unsigned face, level;
};

/* In pixels. In a multisampled image, `z` and `depth` count samples. */
struct hal_box {
    uint32_t x, y, z, width, height, depth;
};

enum { HAL_PALETTE_ENTRIES = 256, HAL_PALETTE_BYTES = HAL_PALETTE_ENTRIES * sizeof(uint32_t) };

struct hal_palette {
    const uint32_t *entries; /* HAL_PALETTE_ENTRIES of 0xAARRGGBB; NULL reads as zeros */
    bool has_alpha;          /* if false, every entry is opaque */
};

/* Matches pixels whose palette index, or else stored value with alpha but without unused bits, is from `low` to `high`
 * inclusive. */
struct hal_color_key {
    uint32_t low, high;
};

/* Checks that a surface with `params` can exist. Returns HAL_OK, HAL_LIMIT_EXCEEDED if a dimension is too large, or
 * HAL_INVALID_PARAMETER. On failure, writes the violated rule and the parameters' values to `message`. */
enum hal_result hal_surface_validate_params(const struct hal_surface_params *params, char *message,
                                            size_t message_bytes);
/* Creates a surface on `device`. Returns NULL if `params` is invalid or memory is exhausted. */
struct hal_surface *hal_surface_create(struct hal_device *device, const struct hal_surface_params *params);
/* Creates a copy-on-write clone of `surface`. Returns NULL if out of memory. */
struct hal_surface *hal_surface_clone(const struct hal_surface *surface);
/* Frees `surface`, which may be NULL or still in use by queued draws. */
void hal_surface_destroy(struct hal_surface *surface);
/* Returns the creation parameters of `surface`, which owns them. */
const struct hal_surface_params *hal_surface_get_params(const struct hal_surface *surface);

/* Returns the width, height or depth at mip `level`, which may be any number, given `base_size` at level 0. */
static inline uint32_t hal_get_mip_size(uint32_t base_size, uint32_t level)
{
    return level < 32 && base_size >> level ? base_size >> level : 1;
}

/* Returns true if the surface of `image` is not NULL and has its face and level. */
bool hal_image_exists(struct hal_image image);
/* Returns the box that covers `image`, which must exist. */
struct hal_box hal_image_get_box(struct hal_image image);
/* Returns the rectangle that covers `image`, which must exist. */
struct hal_rect hal_image_get_rect(struct hal_image image);
/* Returns true if `image`, which must exist, has no storage because it was never written or drawn to. */
bool hal_image_is_unwritten(struct hal_image image);

/* The layout of host memory that holds a box in the surface's format. The last row need not be padded. The box is
 * expanded to whole blocks, pixel pairs or bytes. A planar format's chroma follows the box's rows of Y: at the same
 * pitch if U and V share a plane, otherwise at half the pitch. */
struct hal_pitches {
    size_t row_bytes, slice_bytes, total_bytes;
};

/* Returns the minimum pitches for `box` of `image`. */
struct hal_pitches hal_image_get_pitches(struct hal_image image, struct hal_box box);
/* Copies `bytes`, laid out by `pitches`, to `box` of `image`. Returns HAL_OUT_OF_BOUNDS if `box` is outside the image,
 * or HAL_BUFFER_TOO_SMALL if `pitches` cannot hold it. */
enum hal_result hal_image_write(struct hal_image image, struct hal_box box, const void *bytes,
                                struct hal_pitches pitches);
/* Validates `image`, `box` and `pitches` as hal_image_write does, without writing. */
enum hal_result hal_image_check_write(struct hal_image image, struct hal_box box, struct hal_pitches pitches);
/* Copies `box` of `image` to `bytes`, laid out by `pitches`. Returns HAL_OUT_OF_BOUNDS if `box` is outside the image,
 * or HAL_BUFFER_TOO_SMALL if `pitches` cannot hold it. */
enum hal_result hal_image_read(struct hal_image image, struct hal_box box, void *bytes, struct hal_pitches pitches);

enum { HAL_MAX_REGION_DIMENSION = 64 };

/* Reads `count` `regions` of `image` in parallel. Each must be block-aligned, inside the image, and at most
 * HAL_MAX_REGION_DIMENSION pixels wide and high. `callback` runs on any thread, receives `user` and each region's
 * slices in order, tightly packed, and must not call the HAL. */
void hal_image_read_regions(struct hal_image image, const struct hal_rect *regions, unsigned count,
                            void (*callback)(void *user, unsigned region_index, const void *bytes, size_t size),
                            void *user);

/* A slice index that selects the mean of all samples (the first sample, for depth), or a volume's first slice. */
enum { HAL_RESOLVED = -1 };

/* Decodes `rect` of `slice` (a slice, a sample or HAL_RESOLVED) of `image` to 0xAARRGGBB, into rows of `argb` that are
 * `pitch` pixels apart. Colours are those that a fetch with `palette` returns, clamped to 0 to 1. Returns
 * HAL_OUT_OF_BOUNDS if `rect` or `slice` is outside the image. */
enum hal_result hal_image_read_argb(struct hal_image image, struct hal_rect rect, int slice, struct hal_palette palette,
                                    uint32_t *argb, size_t pitch);
/* Decodes `rect` of `slice` of `image`, with `palette`, to unclamped floats, into rows of `rgba` that are `pitch`
 * pixels apart. Returns HAL_OUT_OF_BOUNDS if `rect` or `slice` is outside the image. */
enum hal_result hal_image_read_floats(struct hal_image image, struct hal_rect rect, int slice,
                                      struct hal_palette palette, float (*rgba)[4], size_t pitch);
/* Reads `rect` of `slice` of `image` into rows of `depth` and `stencil`, either of which may be NULL, that are `pitch`
 * pixels apart. A depth value is a right-aligned integer, or a float's bits. Returns HAL_OUT_OF_BOUNDS if `rect` or
 * `slice` is outside the image, or HAL_UNSUPPORTED for a colour format. */
enum hal_result hal_image_read_depth(struct hal_image image, struct hal_rect rect, int slice, uint32_t *depth,
                                     uint8_t *stencil, size_t pitch);

/* The fill functions clip `rect` to the image, and write every slice and sample. */

/* Fills `rect` of `image` with `argb`, converted as CLEAR and COLORFILL do. */
enum hal_result hal_image_fill(struct hal_image image, struct hal_rect rect, uint32_t argb);
/* Fills `rect` of `image` with `pixel`, a value in the surface's format, as DirectDraw's colour and depth fills do. */
enum hal_result hal_image_fill_raw(struct hal_image image, struct hal_rect rect, uint32_t pixel);
/* Fills `rect` of `image` with `*depth` and `*stencil`. A NULL pointer preserves that plane. Returns HAL_UNSUPPORTED
 * for a colour format. */
enum hal_result hal_image_fill_depth(struct hal_image image, struct hal_rect rect, const float *depth,
                                     const uint32_t *stencil);

/* Copies `box` of `source` to (`x`, `y`, `z`) of `dest` without conversion, clipped to both images and expanded to
 * whole blocks. The regions may overlap. Returns HAL_UNSUPPORTED if the formats' block sizes differ. */
enum hal_result hal_image_copy(struct hal_image dest, int32_t x, int32_t y, int32_t z, struct hal_image source,
                               struct hal_box box);

struct hal_blit {
    struct hal_image dest, source;
    struct hal_rect dest_rect, source_rect; /* pixels outside either image are skipped */
    bool linear;                            /* keys, and a depth or paletted destination, force point sampling */
    bool transpose;                         /* swaps the source's x and y, before mirroring */
    bool mirror_x, mirror_y;
    const struct hal_color_key *source_key; /* matching source pixels are not copied */
    const struct hal_color_key *dest_key;   /* only matching destination pixels are replaced */
    bool use_rop;                           /* apply `rop` instead of copying */
    uint8_t rop;                            /* a ROP3's index: bit 4 * pattern + 2 * source + dest is the result */
    struct hal_image pattern; /* repeats from the destination's origin; without a surface, every bit is 0 */
    struct hal_palette palette, dest_palette, pattern_palette; /* for format conversion; `palette` is the source's */
};

/* Executes `blit`, which may stretch, convert and resolve, between rectangles that may overlap. Keys and raster
 * operations use the decoded 0xAARRGGBB of a compressed, pixel-pair or YUV format. Returns HAL_UNSUPPORTED for a
 * conversion from or to an unknown format, for a key or raster operation on pixels of over 32 bits, and for anything
 * but a plain copy of a volume. */
enum hal_result hal_blit(const struct hal_blit *blit);

/* Regenerates the smaller levels of the face of `base_image`, with a `linear` or point filter. Depth and palette
 * indices are always point-sampled. */
enum hal_result hal_image_generate_mipmaps(struct hal_image base_image, bool linear);

#endif
