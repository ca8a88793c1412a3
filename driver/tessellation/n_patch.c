/* N-patches: the curved PN triangles of Vlachos, Peters, Boyd and Mitchell (2001). */
#include "dispatch/work_limit.h"
#include "tessellation/tessellator.h"

#include <math.h>

enum { LINEAR = 1, QUADRATIC, CUBIC };

struct n_patch {
    struct patch patch;
    unsigned position_degree, normal_degree;
    struct vertex_data vertices[3];
    struct vector4 linear_points[HAL_MAX_ATTRIBUTES][3], position_points[10], normal_points[6];
};

/* Projects the point a third of the way from `start` to `end` onto the tangent plane at `start`. */
static struct vector4 compute_tangent_point(struct vector4 start, struct vector4 end, struct vector4 unit_normal)
{
    double height = drv_compute_dot3(drv_add_scaled(end, start, -1), unit_normal);
    return drv_add_scaled(drv_combine_vectors(start, 2.0 / 3, end, 1.0 / 3), unit_normal, -height / 3);
}

static void build_cubic_positions(struct vector4 points[10], const struct vector4 positions[3],
                                  const struct vector4 unit_normals[3])
{
    /* By the nearest corner, then the corner at the edge's other end. */
    static const uint8_t point_indices[3][3] = {{0, 2, 1}, {5, 9, 8}, {3, 7, 6}};
    enum { CENTER = 4 };
    points[CENTER] = (struct vector4){{0}};
    for (unsigned start = 0; start < 3; start++) {
        for (unsigned end = 0; end < 3; end++) {
            struct vector4 *point = &points[point_indices[start][end]];
            *point = start == end ? positions[start]
                                  : compute_tangent_point(positions[start], positions[end], unit_normals[start]);
            /* 3/2 of the mean of the tangent points, minus 1/2 of the mean of the corners. */
            points[CENTER] = drv_add_scaled(points[CENTER], *point, start == end ? -1.0 / 6 : 1.0 / 4);
        }
    }
}

/* An edge's normal is the sum of its corners' normals, reflected in the plane perpendicular to the edge. */
static void build_quadratic_normals(struct vector4 points[6], const struct vector4 positions[3],
                                    const struct vector4 unit_normals[3])
{
    static const uint8_t corner_indices[3] = {0, 5, 3}, edge_indices[3] = {2, 4, 1};
    for (unsigned start = 0; start < 3; start++) {
        unsigned end = (start + 1) % 3;
        struct vector4 direction = drv_scale_to_length(drv_add_scaled(positions[end], positions[start], -1), 1);
        struct vector4 sum = drv_add_scaled(unit_normals[start], unit_normals[end], 1);
        points[corner_indices[start]] = unit_normals[start];
        points[edge_indices[start]] =
            drv_scale_to_length(drv_add_scaled(sum, direction, -2 * drv_compute_dot3(direction, sum)), 1);
    }
}

static bool is_same_data(const struct dp2_element *a, const struct dp2_element *b)
{
    return a->stream == b->stream && a->offset == b->offset && a->type == b->type;
}

static void build_control_nets(const struct tessellator_layout *layout, struct n_patch *n_patch)
{
    struct patch *patch = &n_patch->patch;
    struct vector4 positions[3], unit_normals[3];
    for (unsigned corner = 0; corner < 3; corner++) {
        const struct vertex_data *vertex = &n_patch->vertices[corner];
        struct vector4 normal = drv_decode_element(&layout->normal, vertex);
        normal.c[3] = 0;
        positions[corner] = drv_decode_element(&layout->position, vertex);
        unit_normals[corner] = drv_scale_to_length(normal, 1);
        patch->normal_lengths[corner] = sqrt(drv_compute_dot3(normal, normal));
    }
    build_cubic_positions(n_patch->position_points, positions, unit_normals);
    build_quadratic_normals(n_patch->normal_points, positions, unit_normals);

    FOR_EACH_BIT(attribute, layout->attribute_mask)
    {
        static const uint8_t linear_indices[3] = {0, 2, 1};
        const struct dp2_element *element = &layout->inputs[attribute];
        bool is_derivative = element->method >= DP2_METHOD_PARTIALU && element->method <= DP2_METHOD_CROSSUV;
        bool reads_position = is_derivative ? is_same_data(element, &layout->position)
                                            : drv_is_plain_element(element, DP2_USAGE_POSITION);
        if (reads_position && n_patch->position_degree == CUBIC) {
            patch->nets[attribute] = (struct control_net){n_patch->position_points, CUBIC};
        } else if (drv_is_plain_element(element, DP2_USAGE_NORMAL) && n_patch->normal_degree == QUADRATIC) {
            patch->nets[attribute] = (struct control_net){n_patch->normal_points, QUADRATIC};
        } else {
            patch->nets[attribute] = (struct control_net){n_patch->linear_points[attribute], LINEAR};
            for (unsigned corner = 0; corner < 3; corner++)
                n_patch->linear_points[attribute][linear_indices[corner]] =
                    drv_decode_element(element, &n_patch->vertices[corner]);
        }
    }
}

static void compute_levels(const struct driver *driver, struct n_patch *n_patch)
{
    float segments = drv_get_float_render_state(&driver->context->state, DP2_RS_PATCHSEGMENTS);
    double scales[3];
    for (unsigned corner = 0; corner < 3; corner++) {
        scales[corner] = drv_compute_level_scale(driver, &n_patch->vertices[corner]);
        n_patch->patch.corner_levels[corner] = drv_clamp_adaptive_level(driver, segments * scales[corner]);
    }
    n_patch->patch.domain = drv_compute_edge_levels(driver, 3, (float[]){segments, segments, segments}, scales);
}

/* Returns the vertex index of `corner` of `triangle`, with the corners in the order that the HAL assembles them. */
static uint32_t get_corner_index(const struct hal_geometry *geometry, uint32_t triangle, unsigned corner)
{
    size_t position = geometry->topology == HAL_TRIANGLES      ? 3 * triangle + corner
                      : geometry->topology == HAL_TRIANGLE_FAN ? (corner < 2 ? triangle + 1 + corner : 0)
                                                               : triangle + (triangle % 2 ? (3 - corner) % 3 : corner);
    return geometry->indices
               ? dp2_load((const uint8_t *)geometry->indices + position * geometry->index_bytes, geometry->index_bytes)
               : (uint32_t)position;
}

/* Sets `vertex` to the data of vertex `index` in each stream that is read. Returns false if the position is outside
 * its stream. */
static bool find_vertex(const struct pipeline *pipeline, const struct hal_stream *streams, uint32_t index,
                        struct vertex_data *vertex)
{
    FOR_EACH_BIT(i, pipeline->stream_mask)
    {
        const struct hal_stream *stream = &streams[i];
        uint64_t element = stream->divider ? index / stream->divider : index;
        uint64_t offset = element * stream->stride + stream->offset;
        bool in_bounds = offset < stream->memory_bytes;
        if (!in_bounds && pipeline->position_stream_mask >> i & 1)
            return false;
        vertex->bytes[i] = in_bounds ? (const uint8_t *)stream->memory + offset : NULL;
        vertex->sizes[i] = in_bounds ? stream->memory_bytes - offset : 0;
    }
    return true;
}

/* Copies the streams that are read from `sources` to `streams`, with each buffer replaced by its memory. */
static bool map_streams(struct driver *driver, const struct hal_stream *sources, struct hal_stream *streams)
{
    FOR_EACH_BIT(i, driver->pipeline.stream_mask)
    {
        streams[i] = sources[i];
        if (!sources[i].buffer)
            continue;
        streams[i].memory_bytes = hal_buffer_get_size(sources[i].buffer);
        if (!(streams[i].memory = hal_buffer_map_for_read(sources[i].buffer)))
            return drv_report_out_of_memory(driver, "a buffer");
    }
    return true;
}

bool drv_tessellate_n_patches(struct driver *driver, const struct hal_geometry *geometry, bool *has_dropped_triangles)
{
    assert(geometry->topology >= HAL_TRIANGLES);
    const struct pipeline *pipeline = &driver->pipeline;
    const uint32_t *render = driver->context->state.render;
    struct hal_stream streams[HAL_MAX_STREAMS];
    if (!map_streams(driver, geometry->streams, streams))
        return false;
    struct n_patch n_patch = {.patch.normalizes_normal = true,
                              .position_degree = render[DP2_RS_POSITIONDEGREE] == LINEAR ? LINEAR : CUBIC,
                              .normal_degree = render[DP2_RS_NORMALDEGREE] == QUADRATIC ? QUADRATIC : LINEAR};
    for (uint32_t triangle = 0; triangle < geometry->primitive_count; triangle++) {
        if (!drv_count_work(driver, WORK_PER_N_PATCH))
            return false;
        bool in_bounds = true;
        for (unsigned corner = 0; corner < 3 && in_bounds; corner++)
            in_bounds =
                find_vertex(pipeline, streams, get_corner_index(geometry, triangle, corner), &n_patch.vertices[corner]);
        *has_dropped_triangles |= !in_bounds;
        if (!in_bounds)
            continue;
        build_control_nets(&pipeline->tessellator, &n_patch);
        compute_levels(driver, &n_patch);
        if (!drv_tessellate_patch(driver, &n_patch.patch))
            return false;
    }
    return true;
}
