/* Scalar primitive setup: points, lines, and triangles that need clipping or other special handling. */
#ifndef HAL_PRIMITIVE_SCALAR_PRIMITIVE_H
#define HAL_PRIMITIVE_SCALAR_PRIMITIVE_H

#include "primitive/binner.h"

/* The processed vertices of one draw segment. */
struct draw_segment {
    struct binner *binner;
    const struct draw *draw;
    struct hal_rect target;
    uint32_t flags;            /* common to all primitives */
    int32_t max_sample_offset; /* in subpixels; 0 if samples are at the pixel's centre */
    float depth_bias;
    unsigned plane_count;
    size_t vertex_bytes;
    uint8_t *vertices;
    bool has_point_sizes;
    uint64_t pixel_count, scalar_primitive_count; /* for the work count */
    _Alignas(64) float position[4][SEGMENT_VERTICES];
    float clip_distance[HAL_MAX_CLIP_PLANES][SEGMENT_VERTICES], point_size[SEGMENT_VERTICES];
};

static inline const struct vertex *segment_get_vertex(const struct draw_segment *segment, uint32_t index)
{
    return (const struct vertex *)(segment->vertices + index * segment->vertex_bytes);
}

/* Clips, culls and bins primitive `index` of `segment`, whose `count` (1 to 3) vertices are in `indices`. Sets the
 * binner's `failed` if out of memory. */
void emit_scalar_primitive(struct draw_segment *segment, uint32_t index, const uint32_t indices[3], unsigned count);

enum { MAX_POLYGON = 3 + 6 + HAL_MAX_CLIP_PLANES };

struct polygon {
    unsigned count;
    struct vertex *vertices[MAX_POLYGON];
    int8_t source_vertex[MAX_POLYGON]; /* 0 to 2, or -1 for a vertex created by clipping */
    bool edge[MAX_POLYGON];            /* the edge to the next vertex is drawn in wireframe */
};

/* Clips the line or triangle with the `count` (2 or 3) vertices in `indices` to the clip planes and the guard band, and
 * applies flat shading and wrapping. Bit k of `edge_flags` enables edge k. `out->count` is 0 if the primitive is
 * clipped away, or if out of memory. */
void clip_primitive(struct draw_segment *segment, const uint32_t indices[3], unsigned count, unsigned edge_flags,
                    struct polygon *out);

#endif
