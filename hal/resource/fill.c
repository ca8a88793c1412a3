/* Fills, and the conversion of clear colours and depths to each format. */
#include "resource/surface.h"

#include <assert.h>

/* The bytes of one block. */
struct pattern {
    uint8_t bytes[MAX_PIXEL_BYTES];
};

static struct pattern make_raw_pattern(const struct hal_format *format, uint32_t value)
{
    struct pattern pattern = {0};
    if (format->kind == HAL_FORMAT_PLANAR) {
        memset(pattern.bytes, (uint8_t)(value >> 16), PLANAR_U);
        pattern.bytes[PLANAR_U] = (uint8_t)(value >> 8);
        pattern.bytes[PLANAR_V] = (uint8_t)value;
    } else {
        if (hal_format_get_block(format).width == 1 && format->bits < 8)
            value &= make_low_mask(format->bits);
        memcpy(pattern.bytes, &value, sizeof value);
    }
    return pattern;
}

static uint32_t truncate_color(const struct hal_format *format, uint32_t argb)
{
    uint32_t pixel = 0;
    for (unsigned c = 0; c < 4; c++)
        pixel |= (argb >> get_argb_shift(c) & 0xff) << format->channel[c].bits >> 8 << format->channel[c].shift;
    return pixel;
}

static struct pattern scale_color(const struct hal_format *format, uint32_t argb)
{
    struct pattern pattern = {0};
    float rgba[4][SPAN_PIXELS];
    argb_to_floats((uint32_t[SPAN_PIXELS]){argb}, rgba);
    pack_floats(format, rgba, 1, pattern.bytes);
    return pattern;
}

/* Returns a compressed block in which every pixel selects the first endpoint. */
static struct pattern compress_color(const struct hal_format *format, uint32_t argb)
{
    uint32_t color = truncate_color(hal_format_find_by_name("R5G6B5"), argb);
    uint8_t alpha = (uint8_t)(argb >> 24), red = (uint8_t)(argb >> 16), green = (uint8_t)(argb >> 8);
    struct pattern pattern = {{alpha, [8] = (uint8_t)color, (uint8_t)(color >> 8)}};
    switch (format->kind) {
    case HAL_FORMAT_DXT1: return make_raw_pattern(format, color);
    case HAL_FORMAT_ATI1: return (struct pattern){{red}};
    case HAL_FORMAT_ATI2: return (struct pattern){{green, [8] = red}};
    case HAL_FORMAT_DXT3: memset(pattern.bytes, (alpha >> 4) * 0x11, 8); return pattern;
    default: return pattern;
    }
}

static struct pattern make_color_pattern(const struct hal_format *format, uint32_t argb)
{
    uint32_t red = argb >> 16 & 0xff, green = argb >> 8 & 0xff, blue = argb & 0xff;
    bool scaled = format->kind == HAL_FORMAT_FLOAT;
    for (int c = 0; c < 4; c++)
        scaled |= format->kind == HAL_FORMAT_RGB && format->channel[c].bits > 10;

    if (scaled)
        return scale_color(format, argb);
    if (format->kind == HAL_FORMAT_RGB)
        return make_raw_pattern(format, truncate_color(format, argb));
    if (hal_format_get_block(format).width == 4)
        return compress_color(format, argb);
    if (format->kind != HAL_FORMAT_YUV_PAIRS && format->kind != HAL_FORMAT_RGB_PAIRS)
        return make_raw_pattern(format, argb);
    /* Direct3D fills R8G8_B8G8 as UYVY and G8R8_G8B8 as YUY2, although their green lies where those have chroma. */
    bool has_uyvy_order = (format->channel[0].shift == 8) == (format->kind == HAL_FORMAT_YUV_PAIRS);
    return make_raw_pattern(format, has_uyvy_order ? red << 24 | green << 16 | red << 8 | blue
                                                   : green << 24 | red << 16 | blue << 8 | red);
}

void surface_pack_clear_color(const struct hal_surface *surface, uint32_t argb, uint32_t words[4])
{
    assert(surface_is_renderable(surface) && !surface_is_depth(surface));
    const struct hal_format *format = &surface->params.format;
    struct pattern pattern = make_color_pattern(format, argb);
    if (format_is_wide(format)) {
        float rgba[4][SPAN_PIXELS];
        unpack_floats(format, pattern.bytes, 1, rgba);
        for (int c = 0; c < 4; c++)
            memcpy(&words[c], rgba[c], sizeof *words);
    } else {
        uint32_t pixels[SPAN_PIXELS];
        unpack_argb(format, (struct hal_palette){0}, pattern.bytes, 1, pixels);
        words[0] = pixels[0];
    }
}

uint32_t surface_pack_depth(const struct hal_surface *surface, float depth)
{
    assert(surface_is_depth(surface));
    const struct hal_format *format = &surface->params.format;
    uint32_t word = 0;
    if (format->flags & HAL_FORMAT_FLOAT_DEPTH)
        memcpy(&word, &depth, sizeof word);
    else if (depth > 0)
        word = (uint32_t)((depth < 1 ? (double)depth : 1) * make_low_mask(format->channel[0].bits) + 0.5);
    return word;
}

struct fill_job {
    struct image_storage storage;
    uint8_t row[SPAN_PIXELS * MAX_PIXEL_BYTES];
    uint32_t preserved_mask; /* the bits of each pixel to leave unchanged */
};

static void fill_band(void *context, struct hal_rect band, uint32_t z)
{
    const struct fill_job *job = context;
    struct hal_format_block block = job->storage.block;
    FOR_EACH_SPAN(span, band, z, block.height) {
        uint8_t buffer[SPAN_PIXELS * MAX_PIXEL_BYTES];
        if (job->preserved_mask) {
            uint32_t old[SPAN_PIXELS], words[SPAN_PIXELS];
            load_words(storage_load_span(&job->storage, span, buffer), block.bytes, span.count, old);
            load_words(job->row, block.bytes, span.count, words);
            for (int i = 0; i < SPAN_PIXELS; i++)
                words[i] |= old[i] & job->preserved_mask;
            store_words(words, block.bytes, span.count, buffer);
        }
        storage_store_span(&job->storage, span, job->preserved_mask ? buffer : job->row);
    }
}

static enum hal_result fill_rect(struct hal_image image, struct hal_rect rect, struct pattern pattern,
                                 uint32_t preserved_mask)
{
    rect = hal_rect_intersect(rect, hal_image_get_rect(image));
    if (hal_rect_is_empty(rect))
        return HAL_OK;
    struct fill_job job = {.preserved_mask = preserved_mask};
    if (!image_open_for_writing(image, &job.storage))
        return HAL_OUT_OF_MEMORY;

    struct hal_format_block block = job.storage.block;
    for (size_t i = 0; i < SPAN_PIXELS; i++)
        memcpy(job.row + i * block.bytes, pattern.bytes, block.bytes);
    rect.left -= rect.left % (int32_t)block.width;
    rect.top -= rect.top % (int32_t)block.height;
    for_each_band(image.surface->device, rect_to_box(rect, job.storage.slice_count), fill_band, &job);
    texture_cache_invalidate(image);
    return HAL_OK;
}

enum hal_result hal_image_fill(struct hal_image image, struct hal_rect rect, uint32_t argb)
{
    if (!hal_image_exists(image))
        return HAL_OUT_OF_BOUNDS;
    return fill_rect(image, rect, make_color_pattern(&image.surface->params.format, argb), 0);
}

enum hal_result hal_image_fill_raw(struct hal_image image, struct hal_rect rect, uint32_t pixel)
{
    if (!hal_image_exists(image))
        return HAL_OUT_OF_BOUNDS;
    return fill_rect(image, rect, make_raw_pattern(&image.surface->params.format, pixel), 0);
}

enum hal_result hal_image_fill_depth(struct hal_image image, struct hal_rect rect, const float *depth,
                                     const uint32_t *stencil)
{
    if (!hal_image_exists(image))
        return HAL_OUT_OF_BOUNDS;
    const struct hal_format *format = &image.surface->params.format;
    if (format->kind != HAL_FORMAT_DEPTH)
        return HAL_UNSUPPORTED;

    uint32_t value = 0, written_mask = 0;
    if (depth) {
        written_mask |= get_field_mask(format->channel[0]);
        value |= surface_pack_depth(image.surface, *depth) << format->channel[0].shift;
    }
    if (stencil) {
        written_mask |= get_field_mask(format->channel[1]);
        value |= *stencil << format->channel[1].shift & get_field_mask(format->channel[1]);
    }
    return fill_rect(image, rect, make_raw_pattern(format, value), ~written_mask & make_low_mask(format->bits));
}
