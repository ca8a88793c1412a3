#include "primitive/scalar_primitive.h"

#include "device/work_count.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { HALF_PIXEL = SUBPIXELS / 2, PATTERN_BITS = 16 };

/* State shared by the binned primitives generated from one input primitive. */
struct scalar_primitive {
    struct draw_segment *segment;
    uint32_t index, flags;
};

static int32_t get_x(const struct vertex *v)
{
    return v->x >> OUTCODE_BITS;
}

static int32_t get_y(const struct vertex *v)
{
    return v->y >> OUTCODE_BITS;
}

static int32_t ceil_to_pixel(int32_t subpixels)
{
    return (subpixels + SUBPIXELS - 1) >> SUBPIXEL_BITS;
}

static inline void append_primitive(const struct scalar_primitive *primitive, uint32_t flags,
                                    const struct vertex *const v[3], struct hal_rect box)
{
    struct binner *binner = primitive->segment->binner;
    const struct draw *draw = primitive->segment->draw;
    if (!hal_rect_is_empty(box) && binner_reserve(binner, 1))
        *binner->next++ =
            make_primitive(box, primitive->flags | flags, draw->first_primitive + primitive->index, v, draw);
}

static inline bool is_clipped_inside_block(struct hal_rect original, struct hal_rect clipped)
{
    int32_t clipped_edges =
        (clipped.left != original.left) * clipped.left | (clipped.top != original.top) * clipped.top |
        (clipped.right != original.right) * clipped.right | (clipped.bottom != original.bottom) * clipped.bottom;
    return clipped_edges & (MAX_BLOCK_DIMENSION - 1);
}

static int64_t get_doubled_area(const struct vertex *a, const struct vertex *b, const struct vertex *c)
{
    return (int64_t)(get_x(b) - get_x(a)) * (get_y(c) - get_y(a)) -
           (int64_t)(get_x(c) - get_x(a)) * (get_y(b) - get_y(a));
}

static int64_t estimate_pixel_count(enum primitive_kind kind, const struct vertex *const v[3], struct hal_rect bounds)
{
    int64_t width = bounds.right - bounds.left, height = bounds.bottom - bounds.top, bounds_area = width * height;
    int64_t covered = kind == PRIMITIVE_RECT
                          ? bounds_area
                          : llabs(get_doubled_area(v[0], v[1], v[2])) / (2LL * SUBPIXELS * SUBPIXELS);
    return ESTIMATE_PIXELS(covered < bounds_area ? covered : bounds_area, width, height, bounds_area);
}

static inline void add_primitive(const struct scalar_primitive *primitive, enum primitive_kind kind,
                                 const struct vertex *const v[3], struct hal_rect box)
{
    const struct draw *draw = primitive->segment->draw;
    const struct hal_observer *observer = &draw->state.pixel->observer;
    bool culled = primitive->flags & PRIMITIVE_CULLED;
    struct hal_rect clipped = hal_rect_intersect(box, draw->bounds);
    bool needs_bbox_test = kind != PRIMITIVE_TRIANGLE || is_clipped_inside_block(box, clipped);
    if (!culled && !hal_rect_is_empty(clipped))
        primitive->segment->pixel_count += (uint64_t)estimate_pixel_count(kind, v, clipped);
    if (!culled)
        append_primitive(primitive, kind | (needs_bbox_test ? PRIMITIVE_NEEDS_BBOX_TEST : 0), v, clipped);
    if (is_single_pixel_observer(observer) &&
        (culled || hal_rect_is_empty(hal_rect_intersect(observer->area, draw->bounds))))
        append_primitive(primitive, kind | PRIMITIVE_NEEDS_BBOX_TEST | (culled ? 0 : PRIMITIVE_SCISSORED), v,
                         hal_rect_intersect(hal_rect_intersect(box, observer->area), primitive->segment->target));
}

/* Returns a copy of `v` at (`x`, `y`) in subpixels, or NULL if out of memory. */
static struct vertex *copy_vertex_to(const struct scalar_primitive *primitive, const struct vertex *v, int32_t x,
                                     int32_t y)
{
    struct vertex *copy = binner_alloc_vertices(primitive->segment->binner, primitive->segment->vertex_bytes);
    if (copy) {
        memcpy(copy, v, primitive->segment->vertex_bytes);
        copy->x = x * (1 << OUTCODE_BITS);
        copy->y = y * (1 << OUTCODE_BITS);
    }
    return copy;
}

static void emit_point(const struct scalar_primitive *primitive, const struct vertex *v, uint32_t source)
{
    static const float MAX_POINT_SIZE = 1024; /* so that the square stays near the guard band */
    const struct draw_state *state = &primitive->segment->draw->state;
    const struct hal_raster_state *raster = state->raster;
    float size = primitive->segment->has_point_sizes ? primitive->segment->point_size[source] : raster->point_size;
    size = size > raster->point_size_min ? size : raster->point_size_min;
    size = size < raster->point_size_max ? size : raster->point_size_max;
    if (!(size > 0))
        return;
    int32_t half_size = (int32_t)((size < MAX_POINT_SIZE ? size : MAX_POINT_SIZE) * HALF_PIXEL + 0.5f);
    int32_t left = get_x(v) - half_size, top = get_y(v) - half_size, right = get_x(v) + half_size,
            bottom = get_y(v) + half_size;
    struct hal_rect box = {ceil_to_pixel(left), ceil_to_pixel(top), ceil_to_pixel(right), ceil_to_pixel(bottom)};
    if (!raster->sprite_slots) {
        add_primitive(primitive, PRIMITIVE_RECT, (const struct vertex *[]){v, v, v}, box);
        return;
    }

    struct vertex *vertices[3] = {copy_vertex_to(primitive, v, left, top), copy_vertex_to(primitive, v, right, top),
                                  copy_vertex_to(primitive, v, left, bottom)};
    const struct hal_program *program = state->pixel->shader.program;
    if (primitive->segment->binner->failed)
        return;
    for (unsigned i = 0; i < program->varying_count; i++) {
        unsigned channel = program->varyings[i] % 4;
        for (unsigned k = 0; k < 3 && raster->sprite_slots >> program->varyings[i] / 4 & 1; k++)
            vertices[k]->varyings[i] = (float)(channel == 3 || (channel < 2 && k == channel + 1));
    }
    add_primitive(primitive, PRIMITIVE_RECT, (const struct vertex *const *)vertices, box);
}

/* Writes the pixel nearest to `v` to `pixel`, and returns true if `v` is in that pixel's diamond. A diamond includes
 * its bottom corner, and its left corner if `owns_left`, otherwise its right corner. */
static inline bool is_in_diamond(const struct vertex *v, bool owns_left, int32_t pixel[2])
{
    pixel[0] = (get_x(v) + HALF_PIXEL - !owns_left) >> SUBPIXEL_BITS;
    pixel[1] = (get_y(v) + HALF_PIXEL - 1) >> SUBPIXEL_BITS;
    int32_t dx = abs(get_x(v) - pixel[0] * SUBPIXELS), dy = abs(get_y(v) - pixel[1] * SUBPIXELS);
    return dx + dy < HALF_PIXEL + (dx * dy == 0);
}

/* Emits the line's pixels from `first` to `last`, inclusive, along the `major` axis. */
static void emit_dash(const struct scalar_primitive *primitive, const struct vertex *const v[3], int major,
                      int32_t first, int32_t last)
{
    int32_t a = major ? get_x(v[0]) : get_y(v[0]), b = major ? get_x(v[1]) : get_y(v[1]);
    int32_t low = (min_i32(a, b) >> SUBPIXEL_BITS) - 1, high = ceil_to_pixel(max_i32(a, b)) + 2;
    int32_t from = min_i32(first, last), to = max_i32(first, last) + 1;
    add_primitive(primitive, PRIMITIVE_LINE, v,
                  major ? (struct hal_rect){low, from, high, to} : (struct hal_rect){from, low, to, high});
}

/* Draws the pixels from `first` to `last`, inclusive, of the line from `from` to `to`. They are coordinates on the
 * `major` axis, multiplied by the line's direction `step`. `width` is measured along the minor axis, in subpixels, and
 * is even. */
static void emit_band(const struct scalar_primitive *primitive, const struct vertex *from, const struct vertex *to,
                      int major, int step, int32_t first, int32_t last, int32_t width)
{
    const struct draw *draw = primitive->segment->draw;
    const struct vertex *v[3] = {
        from, to, copy_vertex_to(primitive, from, get_x(from) + major * width, get_y(from) + !major * width)};
    uint32_t pattern = draw->state.raster->line_pattern;
    int32_t repeat = draw->state.raster->line_repeat;
    primitive->segment->scalar_primitive_count += repeat ? (uint32_t)((last - first) / repeat) : 0;
    if (!v[2])
        return;
    if (!repeat)
        emit_dash(primitive, v, major, step * first, step * last);
    for (int32_t bit = 0, position = first; repeat && position <= last; bit++, position += repeat)
        if (pattern >> bit % PATTERN_BITS & 1)
            emit_dash(primitive, v, major, step * position, step * min_i32(position + repeat - 1, last));
}

static void emit_line(const struct scalar_primitive *primitive, const struct vertex *from, const struct vertex *to,
                      bool last_pixel)
{
    int32_t start[2] = {get_x(from), get_y(from)}, end[2] = {get_x(to), get_y(to)}, pixel[2];
    int32_t dx = end[0] - start[0], dy = end[1] - start[1];
    int major = abs(dy) > abs(dx), step = end[major] < start[major] ? -1 : 1;
    if (primitive->segment->draw->state.pixel->output.line_mode != HAL_LINES_ALIASED) {
        if (!dx && !dy)
            return;
        /* The pixels for which compute_line_coverage is not 0. */
        double slope = major ? (double)dx / dy : (double)dy / dx;
        int32_t half_width = (int32_t)ceil(SUBPIXELS * sqrt(1 + slope * slope)) - 1;
        emit_band(primitive, from, to, major, step, (step * start[major] + HALF_PIXEL) >> SUBPIXEL_BITS,
                  ceil_to_pixel(step * end[major] - HALF_PIXEL), 2 * half_width);
        return;
    }

    bool owns_left = dx == dy && dx;

    /* Coordinates increase in the line's direction. Outside a diamond, the line starts at the next pixel centre and
     * ends at the previous one. */
    int32_t from_next = ceil_to_pixel(step * start[major]), to_previous = step * end[major] >> SUBPIXEL_BITS;
    int32_t first = is_in_diamond(from, owns_left, pixel) ? step * pixel[major] : from_next;
    int32_t last = is_in_diamond(to, owns_left, pixel) ? step * pixel[major] - !last_pixel : to_previous;
    if (last < first)
        return;
    if (dx || dy)
        emit_band(primitive, from, to, major, step, first, last, SUBPIXELS);
    else
        add_primitive(primitive, PRIMITIVE_RECT, (const struct vertex *[]){to, to, to},
                      (struct hal_rect){pixel[0], pixel[1], pixel[0] + 1, pixel[1] + 1});
}

static void emit_triangle(const struct scalar_primitive *primitive, const struct vertex *const v[3])
{
    struct hal_rect box = {INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN};
    for (int k = 0; k < 3; k++) {
        box = (struct hal_rect){min_i32(box.left, get_x(v[k])), min_i32(box.top, get_y(v[k])),
                                max_i32(box.right, get_x(v[k])), max_i32(box.bottom, get_y(v[k]))};
    }
    int32_t sample_offset = primitive->segment->max_sample_offset;
    add_primitive(primitive, PRIMITIVE_TRIANGLE, v,
                  (struct hal_rect){ceil_to_pixel(box.left - sample_offset), ceil_to_pixel(box.top - sample_offset),
                                    ceil_to_pixel(box.right + sample_offset),
                                    ceil_to_pixel(box.bottom + sample_offset)});
}

/* Sums the gradient over the polygon's triangles, so that a sliver triangle cannot dominate the slope. */
static void apply_slope_bias(const struct polygon *polygon, int64_t area, float bias)
{
    struct vertex *const *v = polygon->vertices;
    double gradient_x = 0, gradient_y = 0;
    for (unsigned i = 2; i < polygon->count; i++) {
        double dz1 = (double)v[i - 1]->z - v[0]->z, dz2 = (double)v[i]->z - v[0]->z;
        gradient_x += dz1 * (get_y(v[i]) - get_y(v[0])) - dz2 * (get_y(v[i - 1]) - get_y(v[0]));
        gradient_y += dz2 * (get_x(v[i - 1]) - get_x(v[0])) - dz1 * (get_x(v[i]) - get_x(v[0]));
    }
    double max_gradient = fabs(gradient_x) > fabs(gradient_y) ? gradient_x : gradient_y;
    for (unsigned i = 0; i < polygon->count; i++)
        v[i]->z += (float)(bias * SUBPIXELS * fabs(max_gradient / (double)area));
}

static void emit_polygon(struct scalar_primitive *primitive, const struct polygon *polygon, const uint32_t indices[3])
{
    const struct hal_raster_state *raster = primitive->segment->draw->state.raster;
    struct vertex *const *v = polygon->vertices;
    int64_t area = 0;
    for (unsigned i = 2; i < polygon->count; i++)
        area += get_doubled_area(v[0], v[i - 1], v[i]);
    if (!area && (raster->fill == HAL_FILL_SOLID || raster->cull != HAL_CULL_NONE))
        return;
    primitive->flags |= (area < 0 ? PRIMITIVE_CCW : 0) |
                        (raster->cull == (area < 0 ? HAL_CULL_CCW : HAL_CULL_CW) ? PRIMITIVE_CULLED : 0);
    if (raster->slope_bias != 0 && area)
        apply_slope_bias(polygon, area, raster->slope_bias);

    for (unsigned i = 0; i < polygon->count; i++) {
        if (raster->fill == HAL_FILL_WIREFRAME && polygon->edge[i]) {
            emit_line(primitive, v[i], v[i + 1 < polygon->count ? i + 1 : 0], raster->last_pixel);
        } else if (raster->fill == HAL_FILL_POINT && polygon->source_vertex[i] >= 0) {
            emit_point(primitive, v[i], indices[polygon->source_vertex[i]]);
        } else if (raster->fill == HAL_FILL_SOLID && i >= 2) {
            int64_t triangle_area = get_doubled_area(v[0], v[i - 1], v[i]);
            if (triangle_area && (triangle_area < 0) == (area < 0))
                emit_triangle(primitive, (const struct vertex *[]){v[0], v[i - 1], v[i]});
        }
    }
}

void emit_scalar_primitive(struct draw_segment *segment, uint32_t index, const uint32_t indices[3], unsigned count)
{
    struct scalar_primitive primitive = {segment, index, segment->flags};
    segment->scalar_primitive_count++;
    if (count == 1) {
        const struct vertex *v = segment_get_vertex(segment, indices[0]);
        if (!((v->x | v->y) & OUTCODE_MASK))
            emit_point(&primitive, v, indices[0]);
        return;
    }
    struct polygon polygon;
    clip_primitive(segment, indices, count, segment->draw->edge_flags ? segment->draw->edge_flags[index] : 7, &polygon);
    if (polygon.count && count == 2)
        emit_line(&primitive, polygon.vertices[0], polygon.vertices[1], segment->draw->state.raster->last_pixel);
    else if (polygon.count)
        emit_polygon(&primitive, &polygon, indices);
}
