/* The planes of an image, encoded so that a PNG stores them without loss, and their comparison. */
#ifndef TOOLS_IMAGE_PLANES_H
#define TOOLS_IMAGE_PLANES_H

#include "image.h"
#include "property_tree.h"

enum plane { PLANE_COLOR, PLANE_ALPHA, PLANE_DEPTH, PLANE_STENCIL, PLANE_COUNT };

/* The names used in golden files and options. */
extern const char *const plane_names[PLANE_COUNT];
/* Returns the plane called `name`, ignoring case, or PLANE_COUNT. */
enum plane find_plane(const char *name);
/* Returns true if surfaces of `format` store `plane`. */
bool format_has_plane(const struct hal_format *format, enum plane plane);
/* Returns true if `ignored`, which has an entry for each plane, is set for every plane of `format`. */
bool are_planes_ignored(const bool *ignored, const struct hal_format *format);

enum plane_encoding {
    ENCODING_PACKED, /* a pixel for each value: alpha and stencil are greys, and depth fills red, green and blue */
    /* ENCODING_FLOAT and ENCODING_UINT32 are twice as wide and high. Each quadrant holds one byte of the 32-bit values,
       the highest first. */
    ENCODING_FLOAT,
    ENCODING_UINT32, /* depth, scaled to 32 bits */
    ENCODING_COUNT
};

extern const char *const encoding_names[ENCODING_COUNT];

/* Starts zeroed. A plane that is absent has no width. */
struct plane_image {
    struct image image;
    enum plane_encoding encoding;
};

/* Returns the index in `image`, which is not packed, of byte `quadrant` of the value at (x, y). */
static inline size_t get_quadrant_index(const struct image *image, uint32_t x, uint32_t y, unsigned quadrant)
{
    size_t row = y + (size_t)(quadrant / 2) * (image->height / 2);
    return row * image->width + x + (size_t)(quadrant % 2) * (image->width / 2);
}

/* Returns the encoding that holds the colour, alpha or depth of `format` without loss. Stencil is always packed. */
enum plane_encoding get_format_encoding(const struct hal_format *format);
/* Returns the depth buffer of the current context of `driver`, or NULL. */
const struct driver_surface *get_bound_depth(const struct driver *driver);
/* Reads `rect` of `slice` of `source` into `image` as ARGB. Call it after hal_float_mode_enter. Returns false if memory
 * ran out. */
bool plane_read_argb(struct hal_image source, struct hal_rect rect, int slice, struct hal_palette palette,
                     struct image *image);
/* Reads the stored values in `rect` of `slice` of `source` into `depth` and `stencil`; either may be NULL. Returns
 * false if memory ran out. */
bool plane_read_depth_stencil(struct hal_image source, struct hal_rect rect, int slice, struct image *depth,
                              struct image *stencil);
/* Reads `plane` of the presented surface or the bound depth buffer, packed: resolved, with colour through the gamma
 * ramp at 8 bits and depth cut to 24. Returns false if memory ran out. */
bool plane_read(struct driver *driver, enum plane plane, struct image *image);
/* Reads `plane` of slice `box.z` of `box` in `source` without loss. A palette index reads as a grey. Returns false if
 * memory ran out. */
bool plane_read_box(struct hal_image source, struct hal_box box, enum plane plane, struct plane_image *output);
/* Calls plane_read_box for all of `slice`. `output` is absent if `source` has no surface or lacks `plane` or `slice`.
 */
bool plane_read_slice(struct hal_image source, uint32_t slice, enum plane plane, struct plane_image *output);

/* Returns the hash that names the opaque `image` in a golden file, or 0 if `image` is empty. */
uint64_t image_compute_hash(const struct image *image);

struct plane_difference {
    uint64_t pixel_count; /* of pixels that exceed the tolerance; UINT64_MAX if the sizes differ */
    double max_distance;  /* in the tolerance's unit */
    struct pixel first, max_position;
};

/* Returns the distance that `tolerance` allows in `plane`. */
uint32_t get_plane_tolerance(const struct tolerance *tolerance, enum plane plane);
/* Compares the two `sides`, whose encodings may differ. */
struct plane_difference plane_compare(enum plane plane, const struct plane_image sides[2], uint32_t tolerance);
/* Makes `mask` 1 where `sides`, of equal size, are further apart than `tolerance`, and 0 elsewhere. Returns false if
 * memory ran out. */
bool plane_build_mask(enum plane plane, const struct plane_image sides[2], uint32_t tolerance, struct image *mask);
/* Appends text like "12 pixels differ, by up to 3; at 5,7 A 0x102030, B 0x102031; the largest difference is at 6,7". */
void plane_describe(enum plane plane, const struct plane_image sides[2], const char *const names[2],
                    const struct plane_difference *difference, struct string_buffer *description);
/* Renders `sides`, of which one may be absent, on a common scale, and then their difference: red beyond `tolerance` and
 * amber within it. Returns false if memory ran out. */
bool plane_render_views(enum plane plane, const struct plane_image sides[2], uint32_t tolerance, struct image views[3]);

#endif
