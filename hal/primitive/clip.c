#include "primitive/scalar_primitive.h"

#include <math.h>
#include <string.h>

enum {
    X,
    Y,
    Z,
    W,
    PLANE_NEAR = 0,
    PLANE_FAR,
    PLANE_USER,
    PLANE_GUARD = PLANE_USER + HAL_MAX_CLIP_PLANES,
};

static const double GUARD = GUARD_BAND * SUBPIXELS;

struct clip_vertex {
    double position[4]; /* homogeneous, with x and y in subpixels */
    double weight[3];   /* barycentric, over the original vertices */
    int8_t source_vertex;
    bool edge;
};

struct clipper {
    struct draw_segment *segment;
    const uint32_t *indices;
    unsigned source_count, count;
    struct clip_vertex vertices[MAX_POLYGON];
    float varyings[3][4 * HAL_VARYING_SLOTS];
};

/* Loads the homogeneous `position` of vertex `index`. Returns false if the position is not finite. */
static bool load_position(const struct draw_segment *segment, uint32_t index, double position[4])
{
    for (int c = 0; c < 4; c++)
        position[c] = segment->position[c][index];
    if (segment->draw->state.layout->layout.screen_space) {
        double w = position[W] = 1.0 / segment_get_vertex(segment, index)->rhw;
        position[X] *= SUBPIXELS * w;
        position[Y] *= SUBPIXELS * w;
        position[Z] =
            (segment->draw->state.raster->clip_depth ? position[Z] : segment_get_vertex(segment, index)->z) * w;
    } else {
        struct viewport_transform map = get_viewport_transform(segment->draw->state.raster);
        for (int c = X; c <= Y; c++)
            position[c] = position[c] * map.scale[c] + position[W] * map.offset[c];
    }
    return isfinite(position[X] + position[Y] + position[Z] + position[W]);
}

static double get_plane_distance(const struct clipper *clipper, const struct clip_vertex *v, int plane)
{
    const double *p = v->position;
    if (plane < PLANE_USER)
        return plane == PLANE_NEAR ? p[Z] : p[W] - p[Z];
    if (plane >= PLANE_GUARD)
        return GUARD * p[W] + (plane & 1 ? 1 : -1) * p[(plane - PLANE_GUARD) / 2];
    double distance = 0;
    for (unsigned k = 0; k < clipper->source_count; k++)
        distance += v->weight[k] * clipper->segment->clip_distance[plane - PLANE_USER][clipper->indices[k]];
    return distance;
}

/* Always interpolates from `inside` to `outside`, so that adjacent triangles clip a shared edge at the same point. */
static struct clip_vertex intersect_edge(const struct clip_vertex *inside, const struct clip_vertex *outside, double t)
{
    struct clip_vertex v = {.source_vertex = -1};
    for (int c = 0; c < 4; c++)
        v.position[c] = inside->position[c] + t * (outside->position[c] - inside->position[c]);
    for (int k = 0; k < 3; k++)
        v.weight[k] = inside->weight[k] + t * (outside->weight[k] - inside->weight[k]);
    return v;
}

static void clip_to_plane(struct clipper *clipper, int plane)
{
    double distance[MAX_POLYGON];
    bool any_outside = false;
    for (unsigned i = 0; i < clipper->count; i++) {
        distance[i] = get_plane_distance(clipper, &clipper->vertices[i], plane);
        any_outside |= !(distance[i] >= 0);
    }
    if (!any_outside)
        return;

    struct clip_vertex output[2 * MAX_POLYGON];
    unsigned count = 0;
    for (unsigned i = 0; i < clipper->count; i++) {
        unsigned j = i + 1 < clipper->count ? i + 1 : 0;
        bool inside = distance[i] >= 0, closes_line = clipper->source_count == 2 && j == 0;
        if (inside)
            output[count++] = clipper->vertices[i];
        if (inside != (distance[j] >= 0) && !closes_line) {
            unsigned in = inside ? i : j, out = inside ? j : i;
            output[count] = intersect_edge(&clipper->vertices[in], &clipper->vertices[out],
                                           distance[in] / (distance[in] - distance[out]));
            output[count++].edge = !inside && clipper->vertices[i].edge;
        }
    }
    clipper->count = count <= MAX_POLYGON ? count : 0; /* only rounding errors can cause an overflow */
    memcpy(clipper->vertices, output, clipper->count * sizeof *output);
}

static void load_varyings(struct clipper *clipper)
{
    const struct draw_state *state = &clipper->segment->draw->state;
    const struct hal_program *program = state->pixel->shader.program;
    for (unsigned k = 0; k < clipper->source_count; k++) {
        const float *source = segment_get_vertex(clipper->segment, clipper->indices[k])->varyings;
        for (unsigned i = 0; i < program->varying_count; i++) {
            float value = source[i], first = k ? clipper->varyings[0][i] : value;
            if (state->raster->wrap >> program->varyings[i] & 1 && fabsf(value - first) > 0.5f)
                value -= floorf(value - first + 0.5f);
            clipper->varyings[k][i] = state->raster->flat && i < program->color_varying_count ? first : value;
        }
    }
}

static int32_t snap_coordinate(double subpixels)
{
    subpixels = subpixels > -GUARD ? (subpixels < GUARD ? subpixels : GUARD) : -GUARD;
    return (int32_t)floor(subpixels + 0.5) * (1 << OUTCODE_BITS);
}

/* Projects `v` to `out`. Returns false if its w is not positive or too small. */
static bool store_vertex(const struct clipper *clipper, const struct clip_vertex *v, struct vertex *out)
{
    const struct draw_segment *segment = clipper->segment;
    const struct draw_state *state = &segment->draw->state;
    unsigned varyings = state->pixel->shader.program->varying_count;
    const struct vertex *original =
        v->source_vertex < 0 ? NULL : segment_get_vertex(segment, clipper->indices[v->source_vertex]);
    if (original && !(original->y & CLIP_GUARD_BAND)) {
        *out = *original;
        memcpy(out->varyings, clipper->varyings[v->source_vertex], varyings * sizeof(float));
        return true;
    }
    if (!(v->position[W] > 0x1p-100))
        return false;

    double rhw = 1 / v->position[W], z = v->position[Z] * rhw;
    if (!state->layout->layout.screen_space)
        z = state->raster->min_z + z * (state->raster->max_z - state->raster->min_z) + segment->depth_bias;
    else if (state->raster->clip_depth)
        z += segment->depth_bias;
    *out = (struct vertex){snap_coordinate(v->position[X] * rhw), snap_coordinate(v->position[Y] * rhw), (float)z,
                           (float)rhw};
    for (unsigned i = 0; i < varyings; i++) {
        double value = clipper->varyings[0][i];
        for (unsigned k = 1; k < clipper->source_count; k++)
            value += v->weight[k] * ((double)clipper->varyings[k][i] - clipper->varyings[0][i]);
        out->varyings[i] = (float)value;
    }
    return true;
}

/* Outputs a primitive that needs no clipping, wrapping or flat shading. Copies the vertices only if slope-scaled depth
 * bias will modify them. */
static void emit_unclipped(struct draw_segment *segment, const uint32_t indices[3], unsigned count, unsigned edge_flags,
                           struct polygon *out)
{
    const size_t bytes = segment->vertex_bytes;
    bool copied = segment->draw->state.raster->slope_bias != 0;
    uint8_t *copies = copied ? binner_alloc_vertices(segment->binner, count * bytes) : NULL;
    out->count = copied && !copies ? 0 : count;
    for (unsigned k = 0; k < out->count; k++) {
        void *original = segment->vertices + indices[k] * bytes;
        out->vertices[k] = copied ? memcpy(copies + k * bytes, original, bytes) : original;
        out->source_vertex[k] = (int8_t)k;
        out->edge[k] = edge_flags >> k & 1;
    }
}

void clip_primitive(struct draw_segment *segment, const uint32_t indices[3], unsigned count, unsigned edge_flags,
                    struct polygon *out)
{
    unsigned planes = 0;
    for (unsigned k = 0; k < count; k++) {
        const struct vertex *vertex = segment_get_vertex(segment, indices[k]);
        planes |= (vertex->x & OUTCODE_MASK) | (vertex->y & CLIP_GUARD_BAND ? 15 << PLANE_GUARD : 0);
    }
    if (!planes && !segment->draw->state.raster->wrap && !segment->draw->state.raster->flat) {
        emit_unclipped(segment, indices, count, edge_flags, out);
        return;
    }

    struct clipper clipper;
    clipper.segment = segment;
    clipper.indices = indices;
    clipper.source_count = clipper.count = count;
    out->count = 0;

    for (unsigned k = 0; k < count; k++) {
        clipper.vertices[k] = (struct clip_vertex){.source_vertex = (int8_t)k, .edge = edge_flags >> k & 1};
        clipper.vertices[k].weight[k] = 1;
    }
    if (planes) {
        for (unsigned k = 0; k < count; k++)
            if (!load_position(segment, indices[k], clipper.vertices[k].position))
                return;
        planes |= 15 << PLANE_GUARD; /* near-plane clipping can create a vertex outside the guard band */
    }
    for (; planes && clipper.count >= count; planes &= planes - 1)
        clip_to_plane(&clipper, __builtin_ctz(planes));
    uint8_t *memory =
        clipper.count >= count ? binner_alloc_vertices(segment->binner, clipper.count * segment->vertex_bytes) : NULL;
    if (!memory)
        return;

    load_varyings(&clipper);
    for (unsigned i = 0; i < clipper.count; i++) {
        out->vertices[i] = (struct vertex *)(memory + i * segment->vertex_bytes);
        out->source_vertex[i] = clipper.vertices[i].source_vertex;
        out->edge[i] = clipper.vertices[i].edge;
        if (!store_vertex(&clipper, &clipper.vertices[i], out->vertices[i]))
            return;
    }
    out->count = clipper.count;
}
