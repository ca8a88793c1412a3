/* Screen-space vertices, primitives and bins: the output of geometry jobs and the input of tiles. */
#ifndef HAL_PRIMITIVE_PRIMITIVE_H
#define HAL_PRIMITIVE_PRIMITIVE_H

#include "hal_draw.h"

enum {
    BIN_PRIMITIVES = 2048,
    SUBPIXEL_BITS = 8,
    SUBPIXELS = 1 << SUBPIXEL_BITS,
    SAMPLE_GRID_BITS = 4, /* sample positions are multiples of 1/16 pixel */
    SAMPLE_GRID_STEP = SUBPIXELS >> SAMPLE_GRID_BITS,
    MAX_SAMPLE_OFFSET = 7 * SAMPLE_GRID_STEP, /* the maximum offset of a sample from its pixel's centre, in subpixels */
    GUARD_BAND = 32000, /* in pixels from the origin; limited by the 32-bit arithmetic of triangle_setup.c */
};

/* `x` and `y` are in subpixels, shifted left by OUTCODE_BITS; their low bits hold the outcodes. */
struct vertex {
    int32_t x, y;
    float z, rhw;
    float varyings[];
};

enum {
    OUTCODE_BITS = 8,
    OUTCODE_MASK = (1 << OUTCODE_BITS) - 1,
    CLIP_NEAR = 1, /* in x: the planes that the vertex is outside of */
    CLIP_FAR = 2,
    CLIP_USER = 4,
    CLIP_GUARD_BAND = 1, /* in y: outside the guard band, behind the eye, or NaN */
};

/* Maps normalized device coordinates to subpixels and depth. */
struct viewport_transform {
    float scale[3], offset[3];
};

static inline struct viewport_transform get_viewport_transform(const struct hal_raster_state *raster)
{
    float left = (float)raster->viewport.left, half_width = ((float)raster->viewport.right - left) / 2;
    float top = (float)raster->viewport.top, half_height = ((float)raster->viewport.bottom - top) / 2;
    return (struct viewport_transform){
        {half_width * SUBPIXELS, -half_height * SUBPIXELS, raster->max_z - raster->min_z},
        {(left + half_width) * SUBPIXELS, (top + half_height) * SUBPIXELS, raster->min_z}};
}

/* Every primitive interpolates over three vertices. A line covers a band centred on the segment from its first vertex
 * to its second, and its third vertex is offset from the first by the band's width along the minor axis. A rectangle
 * covers its whole bounding box. */
enum primitive_kind { PRIMITIVE_TRIANGLE, PRIMITIVE_LINE, PRIMITIVE_RECT, PRIMITIVE_CLEAR };

enum {
    PRIMITIVE_KIND_MASK = 3,
    PRIMITIVE_CCW = 4,
    PRIMITIVE_AFFINE = 8,
    PRIMITIVE_CULLED = 16, /* culled and scissored primitives are only reported to an observer */
    PRIMITIVE_SCISSORED = 32,
    PRIMITIVE_CENTERED = 64,         /* samples are tested at the pixel's centre */
    PRIMITIVE_NEEDS_BBOX_TEST = 128, /* the edge tests do not confine coverage to the bounding box */
};

struct primitive {
    uint32_t bbox_min, bbox_max; /* inclusive, as x | y << 16 */
    uint32_t flags, index;
    const struct vertex *vertices[3];
    const void *state; /* a pixel_state, or a tile_clear */
};

/* Primitives with a bitmap for each tile column and tile row. The AND of a column and a row selects a tile's
 * primitives. */
struct bin {
    struct bin *next;
    const struct primitive *primitives;
    uint32_t left, top, columns, rows; /* in tiles */
    uint32_t word_count;               /* per bitmap */
    uint64_t bitmaps[];
};

#endif
