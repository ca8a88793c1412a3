/* Images in memory, and PNG files. */
#ifndef TOOLS_IMAGE_H
#define TOOLS_IMAGE_H

#include "dp2_error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define OPAQUE 0xFF000000u

struct image {
    uint32_t width, height;
    uint32_t *pixels; /* 0xAARRGGBB, row after row with no padding */
};

struct pixel {
    uint32_t x, y;
};

/* The difference that a comparison of two images accepts. */
struct tolerance {
    uint32_t color;  /* per channel, alpha included, in units of 1/255 */
    uint32_t depth;  /* in units of the depth buffer, or of 24 bits if it has more */
    uint32_t pixels; /* the number of pixels of a plane that may exceed `color` or `depth` */
};

/* Resizes `image`, which may be zeroed, to `width` x `height` undefined pixels. Returns false and leaves it zeroed if
 * the memory limit or the system refuses. */
bool image_resize(struct image *image, uint32_t width, uint32_t height);
/* Frees the pixels that image_resize allocated, and zeroes `image`. */
void image_free(struct image *image);

/* Returns the width of `image` times its height. */
static inline size_t image_get_pixel_count(const struct image *image)
{
    return (size_t)image->width * image->height;
}

/* Returns the size of the pixels of `image`. */
static inline size_t image_get_bytes(const struct image *image)
{
    return image_get_pixel_count(image) * sizeof *image->pixels;
}

/* Returns the opaque ARGB colour of `foreground` blended over `background` by the alpha of `foreground`. */
static inline uint32_t blend_over(uint32_t background, uint32_t foreground)
{
    uint32_t weight = (foreground >> 24) + 1, inverse_weight = 256 - weight;
    uint32_t red_blue = ((foreground & 0xff00ff) * weight + (background & 0xff00ff) * inverse_weight) >> 8 & 0xff00ff;
    uint32_t green = ((foreground & 0xff00) * weight + (background & 0xff00) * inverse_weight) >> 8 & 0xff00;
    return OPAQUE | red_blue | green;
}

/* Writes `image` atomically to `path` as 8-bit RGB, with the same bytes on every CPU. Returns false on failure. */
bool image_write_png(const struct image *image, const char *path, struct dp2_error *error);
/* Writes `image` atomically to `path` as 8-bit RGBA, not premultiplied. Returns false on failure. */
bool image_write_png_rgba(const struct image *image, const char *path, struct dp2_error *error);
/* Resizes `image` and reads the stored samples of the PNG at `path`, rounded to 8 bits. Fails as png_samples_read
 * does. */
bool image_read_png(struct image *image, const char *path, struct dp2_error *error);

#endif
