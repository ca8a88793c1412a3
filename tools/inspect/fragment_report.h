/* Describes how the pipeline processed one fragment. */
#ifndef TOOLS_INSPECT_FRAGMENT_REPORT_H
#define TOOLS_INSPECT_FRAGMENT_REPORT_H

#include "inspect_draw.h"

/* State shared by all fragments of a draw. */
struct draw_info {
    const struct driver *driver;
    const struct driver_context *context;
    struct hal_pipeline pipeline;
    struct driver_texture_stages cascade;
    struct shader_code shader; /* has no instructions for fixed function */
    const char *patch_kind;    /* what the tessellator generated the triangles from, or NULL */
    bool with_trace;
};

/* Returns true if `fragment` reached the shading stage. */
static inline bool was_shaded(const struct hal_fragment *fragment)
{
    return fragment->status != HAL_CULLED && fragment->status != HAL_SCISSORED;
}

/* Returns true if `rect` contains pixel (`x`, `y`). */
static inline bool rect_contains_point(struct hal_rect rect, int32_t x, int32_t y)
{
    return x >= rect.left && x < rect.right && y >= rect.top && y < rect.bottom;
}

/* Returns an image of `targets` that is too small to contain pixel (`x`, `y`), or NULL. */
const struct hal_image *find_image_without_pixel(const struct hal_targets *targets, int32_t x, int32_t y);
/* Returns the name of the test that rejected `fragment` of `draw`, or NULL if the fragment was written. */
const char *get_failed_test_name(const struct draw_info *draw, const struct hal_fragment *fragment);
/* Formats how `fragment` of `draw` was written or rejected, like "stencil: (ref 2 & ff) EQUAL (1 & ff) failed,
 * KEEP". */
struct string_buffer format_fragment_result(const struct draw_info *draw, const struct hal_fragment *fragment);
/* Formats a probable fault in a written `fragment` of `draw`, like ", but mip level 2 is empty". The result may be
 * empty. */
struct string_buffer format_fragment_warning(const struct draw_info *draw, const struct hal_fragment *fragment);
/* Adds rows to `tree` for the shading, tests and blending of `fragment` of `draw`. */
void add_fragment_rows(struct property_tree *tree, const struct draw_info *draw, const struct hal_fragment *fragment);

#endif
