/* Compares planes by value, and shows how they differ. */
#include "image/planes.h"

#include <assert.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>

enum { MAX_PACKED_DEPTH = 0xFFFFFF, MAX_CHANNELS = 3, GREY = 0x010101 };

/* What decoding 10- and 16-bit channels to floats can add to a distance. */
static const double rounding_error = 1e-4;

/* The channels of one pixel. */
struct sample {
    uint32_t words[MAX_CHANNELS]; /* as stored */
    double values[MAX_CHANNELS];  /* in the tolerance's unit */
};

static unsigned get_channel_count(enum plane plane)
{
    return plane == PLANE_COLOR ? MAX_CHANNELS : 1;
}

static struct pixel get_plane_size(const struct plane_image *side)
{
    uint32_t scale = side->encoding == ENCODING_PACKED ? 1 : 2;
    return (struct pixel){side->image.width / scale, side->image.height / scale};
}

static bool have_same_size(const struct plane_image sides[2])
{
    struct pixel a = get_plane_size(&sides[0]), b = get_plane_size(&sides[1]);
    return a.x == b.x && a.y == b.y;
}

static struct sample load_sample(enum plane plane, const struct plane_image *side, uint32_t x, uint32_t y)
{
    const struct image *image = &side->image;
    struct sample sample = {0};
    for (unsigned channel = 0; channel < get_channel_count(plane); channel++) {
        unsigned shift = 16 - 8 * channel;
        uint32_t word = 0;
        if (side->encoding == ENCODING_PACKED) {
            uint32_t pixel = image->pixels[(size_t)y * image->width + x];
            word = plane == PLANE_DEPTH ? pixel & MAX_PACKED_DEPTH : pixel >> shift & 0xFF;
            sample.values[channel] = word;
        } else {
            for (unsigned quadrant = 0; quadrant < 4; quadrant++)
                word = word << 8 | (image->pixels[get_quadrant_index(image, x, y, quadrant)] >> shift & 0xFF);
            double scale = plane == PLANE_DEPTH ? MAX_PACKED_DEPTH : 255;
            sample.values[channel] = side->encoding == ENCODING_FLOAT ? dp2_bits_to_float(word) * scale : word / 256.0;
        }
        sample.words[channel] = word;
    }
    return sample;
}

/* A NaN is infinitely far from any number. Different bits of equal value, as in two NaNs or zeros, are DBL_MIN apart.
 */
static double measure_distance(enum plane plane, const struct plane_image sides[2], uint32_t x, uint32_t y)
{
    bool same_encoding = sides[0].encoding == sides[1].encoding;
    size_t index = (size_t)y * sides[0].image.width + x;
    if (same_encoding && sides[0].encoding == ENCODING_PACKED &&
        sides[0].image.pixels[index] == sides[1].image.pixels[index])
        return 0;
    struct sample a = load_sample(plane, &sides[0], x, y), b = load_sample(plane, &sides[1], x, y);
    double max_distance = 0;
    for (unsigned channel = 0; channel < get_channel_count(plane); channel++) {
        if (same_encoding && a.words[channel] == b.words[channel])
            continue;
        double distance = fabs(a.values[channel] - b.values[channel]);
        if (!isnan(a.values[channel]) != !isnan(b.values[channel]))
            distance = INFINITY;
        else if (same_encoding && !(distance > 0))
            distance = DBL_MIN;
        else if (!same_encoding && !(distance > rounding_error))
            distance = 0;
        max_distance = distance > max_distance ? distance : max_distance;
    }
    return max_distance;
}

static bool exceeds_tolerance(double distance, uint32_t tolerance)
{
    return distance > (tolerance ? tolerance + rounding_error : 0);
}

struct plane_difference plane_compare(enum plane plane, const struct plane_image sides[2], uint32_t tolerance)
{
    if (!have_same_size(sides))
        return (struct plane_difference){.pixel_count = UINT64_MAX};
    struct plane_difference difference = {0};
    struct pixel size = get_plane_size(&sides[0]);
    for (uint32_t y = 0; y < size.y; y++)
        for (uint32_t x = 0; x < size.x; x++) {
            double distance = measure_distance(plane, sides, x, y);
            if (!exceeds_tolerance(distance, tolerance))
                continue;
            if (difference.pixel_count++ == 0)
                difference.first = (struct pixel){x, y};
            if (distance > difference.max_distance) {
                difference.max_distance = distance;
                difference.max_position = (struct pixel){x, y};
            }
        }
    return difference;
}

bool plane_build_mask(enum plane plane, const struct plane_image sides[2], uint32_t tolerance, struct image *mask)
{
    assert(have_same_size(sides));
    struct pixel size = get_plane_size(&sides[0]);
    if (!image_resize(mask, size.x, size.y))
        return false;
    for (uint32_t y = 0; y < size.y; y++)
        for (uint32_t x = 0; x < size.x; x++)
            mask->pixels[(size_t)y * size.x + x] = exceeds_tolerance(measure_distance(plane, sides, x, y), tolerance);
    return true;
}

static void describe_sample(enum plane plane, const struct plane_image *side, struct pixel position,
                            struct string_buffer *description)
{
    struct sample sample = load_sample(plane, side, position.x, position.y);
    const uint32_t *words = sample.words;
    if (side->encoding == ENCODING_FLOAT && plane == PLANE_COLOR)
        string_append(description, "(%.9g, %.9g, %.9g)", (double)dp2_bits_to_float(words[0]),
                      (double)dp2_bits_to_float(words[1]), (double)dp2_bits_to_float(words[2]));
    else if (side->encoding == ENCODING_FLOAT)
        string_append(description, "%.9g", (double)dp2_bits_to_float(words[0]));
    else if (plane == PLANE_COLOR)
        string_append(description, "0x%02x%02x%02x", words[0], words[1], words[2]);
    else if (plane == PLANE_DEPTH)
        string_append(description, "0x%0*x", side->encoding == ENCODING_UINT32 ? 8 : 6, words[0]);
    else
        string_append(description, "%u", words[0]);
}

void plane_describe(enum plane plane, const struct plane_image sides[2], const char *const names[2],
                    const struct plane_difference *difference, struct string_buffer *description)
{
    bool comparable = have_same_size(sides);
    double max_distance = difference->max_distance > DBL_MIN ? difference->max_distance : 0;
    if (comparable)
        string_append(description, "%" PRIu64 " %s, by up to %.*g; at %u,%u ", difference->pixel_count,
                      difference->pixel_count == 1 ? "pixel differs" : "pixels differ", max_distance < 1 ? 3 : 8,
                      max_distance, difference->first.x, difference->first.y);
    else
        string_append(description, "the sizes differ: ");
    for (int i = 0; i < 2; i++) {
        struct pixel size = get_plane_size(&sides[i]);
        string_append(description, "%s%s ", i ? ", " : "", names[i]);
        if (comparable)
            describe_sample(plane, &sides[i], difference->first, description);
        else if (size.x)
            string_append(description, "%ux%u", size.x, size.y);
        else
            string_append(description, "none");
    }
    if (comparable && difference->pixel_count > 1)
        string_append(description, "; the largest difference is at %u,%u", difference->max_position.x,
                      difference->max_position.y);
}

/* The values that are shown as black and as white. */
struct value_range {
    double min, max;
};

static void extend_range(enum plane plane, const struct plane_image *side, struct value_range *range)
{
    struct pixel size = get_plane_size(side);
    for (uint32_t y = 0; y < size.y; y++)
        for (uint32_t x = 0; x < size.x; x++) {
            struct sample sample = load_sample(plane, side, x, y);
            for (unsigned channel = 0; channel < get_channel_count(plane); channel++) {
                double value = sample.values[channel];
                range->min = isfinite(value) && value < range->min ? value : range->min;
                range->max = isfinite(value) && value > range->max ? value : range->max;
            }
        }
}

static uint32_t render_sample(enum plane plane, struct sample sample, struct value_range range)
{
    const uint32_t magenta = 0xFF00FF;
    uint32_t rgb = 0;
    for (unsigned channel = 0; channel < MAX_CHANNELS; channel++) {
        double value = sample.values[channel % get_channel_count(plane)];
        if (isnan(value))
            return magenta;
        rgb = rgb << 8 | (value <= range.min   ? 0
                          : value >= range.max ? 255
                                               : (uint32_t)((value - range.min) * 255 / (range.max - range.min) + 0.5));
    }
    return rgb;
}

/* An absent `side` is shown as diagonal stripes. */
static void render_side(enum plane plane, const struct plane_image *side, struct value_range range, struct image *view)
{
    for (uint32_t y = 0; y < view->height; y++)
        for (uint32_t x = 0; x < view->width; x++)
            view->pixels[(size_t)y * view->width + x] =
                OPAQUE | (side->image.width ? render_sample(plane, load_sample(plane, side, x, y), range)
                                            : ((x + y) & 4 ? 0x70 : 0x90) * GREY);
}

bool plane_render_views(enum plane plane, const struct plane_image sides[2], uint32_t tolerance, struct image views[3])
{
    for (int i = 0; i < 3; i++) {
        struct pixel size = get_plane_size(&sides[sides[i > 0].image.width ? i > 0 : i == 0]);
        if (!image_resize(&views[i], size.x, size.y))
            return false;
    }
    struct value_range range = plane < PLANE_DEPTH ? (struct value_range){0, 255} : (struct value_range){DBL_MAX, 0};
    for (int i = 0; i < 2; i++)
        extend_range(plane, &sides[i], &range);
    for (int i = 0; i < 2; i++)
        render_side(plane, &sides[i], range, &views[i]);

    const uint32_t red = 0xFF2020, amber = 0xC09020;
    bool comparable = have_same_size(sides);
    for (uint32_t y = 0; y < views[2].height; y++)
        for (uint32_t x = 0; x < views[2].width; x++) {
            size_t index = (size_t)y * views[2].width + x;
            double distance = comparable ? measure_distance(plane, sides, x, y) : (double)INFINITY;
            uint32_t dimmed = (views[1].pixels[index] >> 10 & 0x3F) * GREY;
            views[2].pixels[index] = OPAQUE | (exceeds_tolerance(distance, tolerance) ? red
                                               : distance > 0                         ? amber
                                                                                      : dimmed);
        }
    return true;
}
