/* Computes the edge and plane equations of primitives for one tile, a vector at a time. */
#include "raster/tile.h"
#include "simd/gather.h"

#include <math.h>

#define INT_LANES(array) (*(vi *)&(array)[first])
#define FLOAT_LANES(array) (*(vf *)&(array)[first])

enum {
    TILE_CENTER = TILE_SIZE / 2,
    MAX_EDGE_COEFFICIENT = 2 * GUARD_BAND * SUBPIXELS,
    /* The largest change of an edge function between the tile's centre and any of its samples. */
    MAX_EDGE_CHANGE = 2 * (MAX_EDGE_COEFFICIENT / SUBPIXELS) * (TILE_CENTER * SUBPIXELS + MAX_SAMPLE_OFFSET),
    EDGE_SATURATION = 1 << 30,
    MAX_EDGE_CORRECTION = INT32_MAX / SUBPIXELS + 1,
};

_Static_assert(MAX_EDGE_CHANGE + MAX_EDGE_CORRECTION < EDGE_SATURATION,
               "a saturated edge function must keep its sign, and fit in 32 bits, over the whole tile");

struct edge {
    vi a, b, c;
    vi remainder; /* the fraction of c, in units of the sample grid, rounded down */
};

/* Returns the edge through (`x`, `y`) with the normal (`a`, `b`), plus `bias`. All are in subpixels, and the position
 * is relative to the tile's centre. The constant is divided by SUBPIXELS, so that a and b are increments per pixel.
 *
 * The value at the centre has up to 49 bits. A float estimate, whose error is below 2^26, gives its high bits, and
 * arithmetic modulo 2^32 gives the correction. If the estimate saturates, only the sign is exact. */
INLINE struct edge make_edge(vi a, vi b, vi x, vi y, vi bias)
{
    const vf limit = f_splat(EDGE_SATURATION);
    vf product = i_to_float(a) * i_to_float(x) + i_to_float(b) * i_to_float(y);
    vi estimate = f_round(f_clamp(product * (-1.f / SUBPIXELS), -limit, limit));
    vi low_bits = i_wrap_sub(bias, i_wrap_add(i_wrap_mul(a, x), i_wrap_mul(b, y)));
    vi correction = i_wrap_sub(low_bits, i_shift_left(estimate, SUBPIXEL_BITS));
    return (struct edge){a, b, estimate + (correction >> SUBPIXEL_BITS) - (a + b) * TILE_CENTER,
                         (low_bits & (SUBPIXELS - 1)) >> (SUBPIXEL_BITS - SAMPLE_GRID_BITS)};
}

INLINE struct edge edge_select(vmask mask, struct edge if_true, struct edge if_false)
{
    return (struct edge){i_select(mask, if_true.a, if_false.a), i_select(mask, if_true.b, if_false.b),
                         i_select(mask, if_true.c, if_false.c), i_select(mask, if_true.remainder, if_false.remainder)};
}

INLINE void make_edges(struct edge edges[3], const vi x[3], const vi y[3], vf area, vi kind)
{
    const int32_t center = TILE_CENTER * SUBPIXELS;
    vi zero = i_splat(0), flip = mask_lanes(f_less(area, f_splat(0)));
    FOR_UNROLLED(k, 3) {
        vi a = ((y[k] - y[(k + 1) % 3]) ^ flip) - flip, b = ((x[(k + 1) % 3] - x[k]) ^ flip) - flip;
        vmask top_or_left = i_less(zero, a + a - mask_lanes(i_less(zero, b)));
        edges[k] = make_edge(a, b, x[k] - center, y[k] - center, ~mask_lanes(top_or_left));
    }

    vmask line = i_equal(kind, i_splat(PRIMITIVE_LINE)), edgeless = i_less(i_splat(PRIMITIVE_TRIANGLE), kind);
    if (!mask_any(edgeless))
        return;
    /* A line's sides are parallel to edge 0, at half of the offset of vertex 2 in each direction. */
    vi a = edges[0].a, b = edges[0].b, half_x = (x[2] - x[0]) >> 1, half_y = (y[2] - y[0]) >> 1;
    struct edge sides[3] = {make_edge(a, b, x[0] - center - half_x, y[0] - center - half_y, zero),
                            make_edge(-a, -b, x[0] - center + half_x, y[0] - center + half_y, i_splat(-1))};
    FOR_UNROLLED(k, 3)
        edges[k] = edge_select(line, sides[k], edge_select(edgeless, (struct edge){0}, edges[k]));
}

/* Returns an upper bound on the change of `e` between a pixel's centre and any of its samples. */
INLINE vi get_sample_margin(struct edge e, bool multisampled)
{
    vi change = (i_max(e.a, -e.a) + i_max(e.b, -e.b)) * (MAX_SAMPLE_OFFSET / SAMPLE_GRID_STEP);
    return multisampled ? (change >> SAMPLE_GRID_BITS) + 1 : i_splat(0);
}

/* Zeroes the edges that contain the whole tile, and returns the lanes whose bounding box is outside an edge. */
INLINE vmask classify_edges(struct edge edges[3], vi bbox_min, vi bbox_max, bool multisampled)
{
    vi outside = i_splat(0), zero = i_splat(0);
    FOR_UNROLLED(k, 3) {
        struct edge e = edges[k];
        vi left = e.a * (bbox_min & 0xffff), right = e.a * (bbox_max & 0xffff), top = e.b * (bbox_min >> 16),
           bottom = e.b * (bbox_max >> 16);
        outside |= e.c + get_sample_margin(e, multisampled) + i_max(left, right) + i_max(top, bottom);
        /* Tested over the whole tile, because a block may extend beyond the bounding box. */
        vi min_value =
            e.c - get_sample_margin(e, multisampled) + (i_min(e.a, zero) + i_min(e.b, zero)) * (TILE_SIZE - 1);
        edges[k] = edge_select(i_less(min_value, zero), e, (struct edge){0});
    }
    return i_less(outside, zero);
}

/* Stores `edges`, and returns the lanes with a coefficient that exceeds 16 bits. */
INLINE vmask store_edges(struct triangles *t, unsigned first, const struct edge edges[3], bool multisampled)
{
    vi zero = i_splat(0), excess = zero;
    FOR_UNROLLED(k, 3) {
        struct edge e = edges[k];
        INT_LANES(t->a[k]) = e.a;
        INT_LANES(t->b[k]) = e.b;
        INT_LANES(t->ab[k]) = (e.a & 0xffff) | i_shift_left(e.b, 16);
        /* The parts of a and b that their signed low halves omit: multiples of 2^16. */
        vi high = (vi)((vu)(e.a + 0x8000) >> 16) | ((e.b + 0x8000) & ~0xffff);
        INT_LANES(t->ab_high[k]) = (vi)((vh)high << (16 - EDGE_HIGH_SHIFT));
        INT_LANES(t->max_c[k]) = e.c + get_sample_margin(e, multisampled) + i_max(e.a, zero) * (BLOCK_WIDTH - 1) +
                                 i_max(e.b, zero) * (BLOCK_HEIGHT - 1);
        FLOAT_LANES(t->column_scale[k]) = -1.f / BLOCK_WIDTH / (i_to_float(e.a) + 0x1p-30f);
        excess |= high;
    }
    return mask_not(i_equal(excess, zero));
}

INLINE void store_samples(struct tile *tile, unsigned first, const struct edge edges[3], vi flags, bool multisampled)
{
    /* In units of the sample grid, from the centre: Direct3D's standard patterns for 1, 2, 4 and 8 samples. */
    static const int8_t OFFSETS[2 * MAX_SAMPLES - 1][2] = {{0, 0},   {4, 4},  {-4, -4}, {-2, -6}, {6, -2},
                                                           {-6, 2},  {2, 6},  {1, -3},  {-1, 3},  {5, 1},
                                                           {-3, -5}, {-5, 5}, {-7, -1}, {3, 7},   {7, -7}};
    struct triangles *t = &tile->triangles;
    const unsigned count = multisampled ? tile->targets->samples : 1;
    const vi off_center = mask_lanes(i_equal(flags & PRIMITIVE_CENTERED, i_splat(0)));
    for (unsigned i = 0; i < count; i++) {
        vi x = off_center & OFFSETS[count - 1 + i][0], y = off_center & OFFSETS[count - 1 + i][1];
        FOR_UNROLLED(k, 3) {
            struct edge e = edges[k];
            INT_LANES(t->sample_setups[i].c[k]) =
                multisampled ? e.c + ((e.remainder + e.a * x + e.b * y) >> SAMPLE_GRID_BITS) : e.c;
        }
        FLOAT_LANES(t->sample_setups[i].x0) =
            FLOAT_LANES(t->x0) - i_to_float(x) * ((float)SAMPLE_GRID_STEP / SUBPIXELS);
        FLOAT_LANES(t->sample_setups[i].y0) =
            FLOAT_LANES(t->y0) - i_to_float(y) * ((float)SAMPLE_GRID_STEP / SUBPIXELS);
    }
}

struct plane_basis {
    vf x[2], y[2]; /* the gradients of the barycentric weights of vertices 1 and 2 */
};

INLINE void store_gradient(struct gradient *gradient, unsigned first, const struct plane_basis *basis, vf d1, vf d2)
{
    FLOAT_LANES(gradient->x) = basis->x[0] * d1 + basis->x[1] * d2;
    FLOAT_LANES(gradient->y) = basis->y[0] * d1 + basis->y[1] * d2;
}

INLINE void store_depth(struct tile *tile, unsigned first, const struct plane_basis *basis, const vf z[3])
{
    struct triangles *t = &tile->triangles;
    float scale = tile->targets->depth_scale;
    vf min = f_saturate(f_min(z[0], f_min(z[1], z[2]))), max = f_saturate(f_max(z[0], f_max(z[1], z[2])));
    vf z_min = min * scale, z_max = max * scale;
    if (scale > 1) {
        /* A constant depth must round exactly like a clear value, which the product above does not guarantee. */
        vf scaled = min * (scale + 1), rounded = i_to_float(f_round(scaled));
        vf exact = rounded + i_to_float(mask_lanes(f_less(scaled - rounded + 0.5f, min)));
        z_min = f_select(f_equal(min, max), exact, z_min);
        z_max = f_select(f_equal(min, max), exact, z_max);
    }
    FLOAT_LANES(t->z0) = z[0] * scale;
    FLOAT_LANES(t->z_min) = z_min;
    FLOAT_LANES(t->z_max) = z_max;
    store_gradient(&t->z, first, basis, (z[1] - z[0]) * scale, (z[2] - z[0]) * scale);
}

/* Applies the formula of evaluate_depth_plane to two corners of the bounding box. Rounding is monotonic, so every
 * pixel's depth is within the result. */
INLINE void compute_depth_bounds(struct triangle_group *group, const struct triangles *t, vi bbox_min, vi bbox_max,
                                 float max_sample_offset)
{
    const unsigned first = group->first;
    vf left = (i_to_float(bbox_min & 0xffff) - max_sample_offset - FLOAT_LANES(t->x0)) * FLOAT_LANES(t->z.x);
    vf right = (i_to_float(bbox_max & 0xffff) + max_sample_offset - FLOAT_LANES(t->x0)) * FLOAT_LANES(t->z.x);
    vf top = (i_to_float(bbox_min >> 16) - max_sample_offset - FLOAT_LANES(t->y0)) * FLOAT_LANES(t->z.y);
    vf bottom = (i_to_float(bbox_max >> 16) + max_sample_offset - FLOAT_LANES(t->y0)) * FLOAT_LANES(t->z.y);
    vf near = f_min(left, right) + f_min(top, bottom) + FLOAT_LANES(t->z0), z_min = FLOAT_LANES(t->z_min);
    vf far = f_max(left, right) + f_max(top, bottom) + FLOAT_LANES(t->z0), z_max = FLOAT_LANES(t->z_max);
    vmask finite = f_less(far - near + left + top, f_splat(INFINITY));
    group->z_min = f_round(f_select(finite, f_clamp(near, z_min, z_max), z_min));
    group->z_max = f_round(f_select(finite, f_clamp(far, z_min, z_max), z_max));
}

INLINE void store_weights(struct triangles *t, unsigned first, const struct plane_basis *basis, const vf rhw[3],
                          vi flags)
{
    vmask perspective = i_equal(flags & PRIMITIVE_AFFINE, i_splat(0));
    vf ratio[2]; /* bounded, so that the weights stay finite */
    FOR_UNROLLED(k, 2) {
        ratio[k] = f_select(perspective, f_clamp(rhw[k + 1] / rhw[0], f_splat(0x1p-40f), f_splat(0x1p40f)), f_splat(1));
        FLOAT_LANES(t->weight[k].x) = basis->x[k] * ratio[k];
        FLOAT_LANES(t->weight[k].y) = basis->y[k] * ratio[k];
    }
    FLOAT_LANES(t->rhw0) = rhw[0];
    store_gradient(&t->rhw, first, basis, rhw[1] - rhw[0], rhw[2] - rhw[0]);
    store_gradient(&t->divisor, first, basis, ratio[0] - 1, ratio[1] - 1);
}

INLINE void compute_block_bounds(struct triangle_group *group, vi bbox_min, vi bbox_max)
{
    vi left = (vi)(((vu)bbox_min & 0xffff) / BLOCK_WIDTH), top = (vi)(((vu)bbox_min >> 16) / BLOCK_HEIGHT);
    group->first_position = left * NEXT_COLUMN + top * NEXT_ROW;
    group->columns = (vi)(((vu)bbox_max & 0xffff) / BLOCK_WIDTH) - left + 1;
    group->rows = (vi)(((vu)bbox_max >> 16) / BLOCK_HEIGHT) - top + 1;
    group->block_counts = s_dot((vs)group->columns, (vs)group->rows);
}

INLINE void setup_triangle_group(struct tile *tile, unsigned first, struct triangle_group *group, bool multisampled)
{
    struct triangles *t = &tile->triangles;
    const struct primitive *const *primitives = t->primitive + first;
    vi header[4], x[3], y[3];
    vf z[3], rhw[3];
    GATHER_FOUR(header, lane, primitives[lane]);
    vi flags = header[2];
    FOR_UNROLLED(k, 3) {
        vi words[4];
        GATHER_FOUR(words, lane, primitives[lane]->vertices[k]);
        x[k] = (words[0] >> OUTCODE_BITS) - tile->left * SUBPIXELS;
        y[k] = (words[1] >> OUTCODE_BITS) - tile->top * SUBPIXELS;
        z[k] = (vf)words[2];
        rhw[k] = (vf)words[3];
    }

    vs origin = (vs)i_splat(tile->left | tile->top << 16);
    vi bbox_min = INT_LANES(t->bbox_min) = (vi)s_max((vs)header[0] - origin, (vs){0});
    vi bbox_max = INT_LANES(t->bbox_max) = (vi)s_min((vs)header[1] - origin, (vs)i_splat(LAST_PIXEL));
    compute_block_bounds(group, bbox_min, bbox_max);

    vi x1 = x[1] - x[0], y1 = y[1] - y[0], x2 = x[2] - x[0], y2 = y[2] - y[0];
    vf area = compute_doubled_area(x1, y1, x2, y2);
    struct edge edges[3];
    make_edges(edges, x, y, area, flags & PRIMITIVE_KIND_MASK);
    group->first = first;
    group->visible_mask = ALL_LANES;
    if (mask_any(i_less(i_splat(LANES), group->block_counts)))
        group->visible_mask = mask_bits(mask_not(classify_edges(edges, bbox_min, bbox_max, multisampled)));
    if (!group->visible_mask)
        return;
    vi any_edge = flags & PRIMITIVE_NEEDS_BBOX_TEST;
    FOR_UNROLLED(k, 3)
        any_edge |= edges[k].a | edges[k].b | edges[k].c;
    group->fully_covered = mask_bits(i_equal(any_edge, i_splat(0)));
    group->needs_general_coverage =
        mask_bits(i_less(i_splat(0), flags & PRIMITIVE_NEEDS_BBOX_TEST) | store_edges(t, first, edges, multisampled));

    vf scale = f_select(f_equal(area, f_splat(0)), f_splat(0), SUBPIXELS / area);
    struct plane_basis basis = {{i_to_float(y2) * scale, i_to_float(-y1) * scale},
                                {i_to_float(-x2) * scale, i_to_float(x1) * scale}};
    FLOAT_LANES(t->x0) = i_to_float(x[0]) * (1.f / SUBPIXELS);
    FLOAT_LANES(t->y0) = i_to_float(y[0]) * (1.f / SUBPIXELS);
    store_samples(tile, first, edges, flags, multisampled);
    store_depth(tile, first, &basis, z);
    compute_depth_bounds(group, t, bbox_min, bbox_max, multisampled ? tile->max_sample_offset : 0);
    store_weights(t, first, &basis, rhw, flags);
}

void SIMD_NAME(setup_triangles)(struct tile *tile, unsigned first, struct triangle_group *group)
{
    if (is_multisampled(tile))
        setup_triangle_group(tile, first, group, true);
    else
        setup_triangle_group(tile, first, group, false);
}
