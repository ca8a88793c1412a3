/* The coverage of antialiased lines. */
#ifndef HAL_FRAGMENT_LINE_COVERAGE_H
#define HAL_FRAGMENT_LINE_COVERAGE_H

#include "raster/tile.h"

#include <math.h>

/* Returns the coverage, 0 to 1, of each pixel of `block`, whose primitive must be a PRIMITIVE_LINE. It is 1 minus the
 * distance from the line in pixels, times the fraction of the pixel between the endpoints along the major axis. */
INLINE vf compute_line_coverage(const struct tile *tile, const struct fragment_block *block)
{
    const struct vertex *const *v = tile->triangles.primitive[block->triangle]->vertices;
    float dx = (float)((v[1]->x >> OUTCODE_BITS) - (v[0]->x >> OUTCODE_BITS)) / SUBPIXELS;
    float dy = (float)((v[1]->y >> OUTCODE_BITS) - (v[0]->y >> OUTCODE_BITS)) / SUBPIXELS;
    struct pixel_offset offset = get_pixel_offset(tile, NULL, &block->position, block->triangle);
    vf distance = f_abs(offset.x * dy - offset.y * dx) / f_sqrt(f_splat(dx * dx + dy * dy));

    bool y_major = fabsf(dy) > fabsf(dx);
    vf position = y_major ? offset.y : offset.x, end = f_splat(y_major ? dy : dx), zero = f_splat(0);
    vf overlap = f_min(position + 0.5f, f_max(end, zero)) - f_max(position - 0.5f, f_min(end, zero));
    return f_saturate(1 - distance) * f_saturate(overlap);
}

#endif
