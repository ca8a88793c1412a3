#include "image/planes.h"

#include "memory_limit.h"

#include <stdlib.h>
#include <strings.h>
#include <xxhash.h>

enum { PACKED_DEPTH_BITS = 24, PACKED_DEPTH_MAX = (1 << PACKED_DEPTH_BITS) - 1, GREY = 0x010101 };

const char *const plane_names[PLANE_COUNT] = {"color", "alpha", "depth", "stencil"};
const char *const encoding_names[ENCODING_COUNT] = {"packed", "float", "uint32"};

enum plane find_plane(const char *name)
{
    enum plane plane = 0;
    while (plane < PLANE_COUNT && strcasecmp(name, plane_names[plane]) != 0)
        plane++;
    return plane;
}

uint32_t get_plane_tolerance(const struct tolerance *tolerance, enum plane plane)
{
    return plane == PLANE_STENCIL ? 0 : plane == PLANE_DEPTH ? tolerance->depth : tolerance->color;
}

static const struct hal_format *get_image_format(struct hal_image image)
{
    return &hal_surface_get_params(image.surface)->format;
}

bool format_has_plane(const struct hal_format *format, enum plane plane)
{
    if (format->kind == HAL_FORMAT_DEPTH)
        return plane >= PLANE_DEPTH && format->channel[plane - PLANE_DEPTH].bits > 0;
    return plane == PLANE_COLOR || (plane == PLANE_ALPHA && hal_format_has_alpha(format));
}

bool are_planes_ignored(const bool *ignored, const struct hal_format *format)
{
    bool all_ignored = true;
    for (enum plane plane = 0; plane < PLANE_COUNT; plane++)
        all_ignored &= ignored[plane] || !format_has_plane(format, plane);
    return all_ignored;
}

const struct driver_surface *get_bound_depth(const struct driver *driver)
{
    const struct driver_context *context = driver_get_current_context(driver);
    return context ? driver_get_depth_buffer(driver, context) : NULL;
}

/* NULL if the frame lacks the plane. */
static const struct driver_surface *get_plane_surface(const struct driver *driver, enum plane plane)
{
    const struct driver_surface *surface =
        plane < PLANE_DEPTH ? driver_get_presented_surface(driver) : get_bound_depth(driver);
    return surface && surface->image.surface && format_has_plane(get_image_format(surface->image), plane) ? surface
                                                                                                          : NULL;
}

static uint32_t pack_depth(const struct hal_format *format, uint32_t depth)
{
    if (format->flags & HAL_FORMAT_FLOAT_DEPTH) {
        float value = dp2_bits_to_float(depth);
        return value >= 1 ? PACKED_DEPTH_MAX : value > 0 ? (uint32_t)((double)value * PACKED_DEPTH_MAX + 0.5) : 0;
    }
    unsigned bits = format->channel[0].bits;
    return bits > PACKED_DEPTH_BITS ? depth >> (bits - PACKED_DEPTH_BITS) : depth;
}

static bool resize_to_rect(struct image *image, struct hal_rect rect)
{
    return image_resize(image, (uint32_t)(rect.right - rect.left), (uint32_t)(rect.bottom - rect.top));
}

bool plane_read_argb(struct hal_image source, struct hal_rect rect, int slice, struct hal_palette palette,
                     struct image *image)
{
    return resize_to_rect(image, rect) &&
           hal_image_read_argb(source, rect, slice, palette, image->pixels, image->width) == HAL_OK;
}

bool plane_read_depth_stencil(struct hal_image source, struct hal_rect rect, int slice, struct image *depth,
                              struct image *stencil)
{
    if ((depth && !resize_to_rect(depth, rect)) || (stencil && !resize_to_rect(stencil, rect)))
        return false;
    uint8_t *bytes = stencil ? (uint8_t *)stencil->pixels : NULL;
    if (hal_image_read_depth(source, rect, slice, depth ? depth->pixels : NULL, bytes,
                             (size_t)(rect.right - rect.left)) != HAL_OK)
        return false;
    /* Backwards, since stencil values are widened in place. */
    for (size_t i = stencil ? image_get_pixel_count(stencil) : 0; i-- > 0;)
        stencil->pixels[i] = bytes[i];
    return true;
}

static bool read_slice(struct hal_image source, struct hal_rect rect, int slice, struct hal_palette palette,
                       enum plane plane, struct image *image)
{
    uint64_t float_mode = hal_float_mode_enter();
    bool succeeded = plane == PLANE_STENCIL ? plane_read_depth_stencil(source, rect, slice, NULL, image)
                     : plane == PLANE_DEPTH ? plane_read_depth_stencil(source, rect, slice, image, NULL)
                                            : plane_read_argb(source, rect, slice, palette, image);
    hal_float_mode_leave(float_mode);
    const struct hal_format *format = get_image_format(source);
    uint32_t *pixels = image->pixels;
    for (size_t i = succeeded ? image_get_pixel_count(image) : 0; i-- > 0;)
        pixels[i] = OPAQUE | (plane == PLANE_STENCIL ? pixels[i] * GREY
                              : plane == PLANE_DEPTH ? pack_depth(format, pixels[i])
                              : plane == PLANE_ALPHA ? (pixels[i] >> 24) * GREY
                                                     : pixels[i]);
    return succeeded;
}

enum plane_encoding get_format_encoding(const struct hal_format *format)
{
    if (format->kind == HAL_FORMAT_DEPTH)
        return format->flags & HAL_FORMAT_FLOAT_DEPTH        ? ENCODING_FLOAT
               : format->channel[0].bits > PACKED_DEPTH_BITS ? ENCODING_UINT32
                                                             : ENCODING_PACKED;
    bool is_wide = format->kind == HAL_FORMAT_BUMP; /* its negative values would be clamped */
    for (int channel = 0; channel < 4; channel++)
        is_wide |= format->channel[channel].bits > 8;
    return is_wide ? ENCODING_FLOAT : ENCODING_PACKED;
}

/* Spreads the bytes of the red, green and blue `words` of pixel (x, y) over the quadrants of `image`. */
static void store_wide_pixel(struct image *image, uint32_t x, uint32_t y, const uint32_t words[3])
{
    for (unsigned quadrant = 0; quadrant < 4; quadrant++) {
        unsigned shift = 24 - 8 * quadrant;
        image->pixels[get_quadrant_index(image, x, y, quadrant)] =
            OPAQUE | (words[0] >> shift & 0xFF) << 16 | (words[1] >> shift & 0xFF) << 8 | (words[2] >> shift & 0xFF);
    }
}

/* `row` is a buffer for one row of `rect`. */
static bool read_wide_row(struct hal_image source, struct hal_rect rect, int slice, enum plane plane, uint32_t y,
                          void *row, struct image *image)
{
    uint32_t width = image->width / 2;
    rect.top += (int32_t)y;
    rect.bottom = rect.top + 1;
    if ((plane == PLANE_DEPTH
             ? hal_image_read_depth(source, rect, slice, row, NULL, width)
             : hal_image_read_floats(source, rect, slice, (struct hal_palette){0}, row, width)) != HAL_OK)
        return false;
    for (uint32_t x = 0; x < width; x++) {
        uint32_t words[4];
        if (plane == PLANE_DEPTH)
            words[3] = ((const uint32_t *)row)[x] << (32 - get_image_format(source)->channel[0].bits);
        else
            memcpy(words, (const char *)row + x * sizeof words, sizeof words);
        if (plane != PLANE_COLOR)
            words[0] = words[1] = words[2] = words[3];
        store_wide_pixel(image, x, y, words);
    }
    return true;
}

static bool read_wide_slice(struct hal_image source, struct hal_rect rect, int slice, enum plane plane,
                            struct image *image)
{
    uint32_t width = (uint32_t)(rect.right - rect.left), height = (uint32_t)(rect.bottom - rect.top);
    void *row = memory_check_allocation(calloc(width + 1, sizeof(float[4])));
    bool done = row && image_resize(image, 2 * width, 2 * height);
    uint64_t float_mode = hal_float_mode_enter();
    for (uint32_t y = 0; done && y < height; y++)
        done = read_wide_row(source, rect, slice, plane, y, row, image);
    hal_float_mode_leave(float_mode);
    free(row);
    return done;
}

bool plane_read_box(struct hal_image source, struct hal_box box, enum plane plane, struct plane_image *output)
{
    struct hal_rect rect = {(int32_t)box.x, (int32_t)box.y, (int32_t)(box.x + box.width),
                            (int32_t)(box.y + box.height)};
    output->encoding = plane == PLANE_STENCIL ? ENCODING_PACKED : get_format_encoding(get_image_format(source));
    if (output->encoding != ENCODING_PACKED)
        return read_wide_slice(source, rect, (int)box.z, plane, &output->image);
    uint32_t greys[HAL_PALETTE_ENTRIES];
    for (uint32_t i = 0; i < HAL_PALETTE_ENTRIES; i++)
        greys[i] = i * GREY;
    return read_slice(source, rect, (int)box.z, (struct hal_palette){greys}, plane, &output->image);
}

bool plane_read_slice(struct hal_image source, uint32_t slice, enum plane plane, struct plane_image *output)
{
    if (!source.surface || !format_has_plane(get_image_format(source), plane) ||
        slice >= hal_image_get_box(source).depth) {
        image_free(&output->image);
        return true;
    }
    struct hal_box box = hal_image_get_box(source);
    box.z = slice;
    return plane_read_box(source, box, plane, output);
}

bool plane_read(struct driver *driver, enum plane plane, struct image *image)
{
    const struct driver_surface *surface = get_plane_surface(driver, plane);
    if (!surface) {
        image_free(image);
        return true;
    }
    struct hal_rect rect = hal_image_get_rect(surface->image);
    if (plane != PLANE_COLOR)
        return read_slice(surface->image, rect, HAL_RESOLVED, (struct hal_palette){0}, plane, image);
    return image_resize(image, (uint32_t)rect.right, (uint32_t)rect.bottom) &&
           driver_read_presented_argb(driver, surface, image->pixels);
}

uint64_t image_compute_hash(const struct image *image)
{
    if (image_get_pixel_count(image) == 0)
        return 0;
    return XXH3_64bits_withSeed(image->pixels, image_get_bytes(image), image->width);
}
