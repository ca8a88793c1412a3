/* Each mesh consists of patches: grids that sample a function of (u, v) in the unit square. */
#include "sample/assets.h"

#define POOL_RADIUS 4.6f

struct patch {
    struct vector (*evaluate)(const struct patch *patch, float u, float v);
    unsigned columns, rows;
    float u_repeats, v_repeats; /* texture repeats; `u_repeats` 0 selects planar mapping, `v_repeats` per unit */
    const struct profile_point {
        float radius, y;
    } * profile; /* for evaluate_revolution, in order with the outside on the right */
    unsigned segments;
};

static struct vector evaluate_revolution(const struct patch *patch, float u, float v)
{
    const struct profile_point *a = patch->profile, *b = a + 1;
    return get_circle_point(a->radius + (b->radius - a->radius) * v, u, a->y + (b->y - a->y) * v);
}

static struct vector evaluate_sphere(const struct patch *patch, float u, float v)
{
    (void)patch;
    return get_circle_point(sinf(v * TAU / 2), u, -cosf(v * TAU / 2));
}

/* Seen from inside, from the zenith to just under the horizon. */
static struct vector evaluate_dome(const struct patch *patch, float u, float v)
{
    return evaluate_sphere(patch, u, 1 - v * 0.52f);
}

static struct vector evaluate_quad(const struct patch *patch, float u, float v)
{
    (void)patch;
    return (struct vector){2 * u - 1, 2 * v - 1, 0};
}

static struct vector evaluate_trefoil(float turns)
{
    struct vector flat =
        get_circle_point(1.2f + 0.58f * cosf(3 * turns * TAU), 2 * turns, 0.45f * sinf(3 * turns * TAU));
    return (struct vector){flat.x, flat.z, flat.y};
}

static struct vector evaluate_knot(const struct patch *patch, float u, float v)
{
    (void)patch;
    struct vector center = evaluate_trefoil(u),
                  tangent = normalize(add_scaled(evaluate_trefoil(u + 0.01f), evaluate_trefoil(u - 0.01f), -1));
    struct vector binormal = normalize(cross(tangent, center)), up = cross(binormal, tangent),
                  offset = get_circle_point(0.25f, v, 0);
    return add_scaled(add_scaled(center, binormal, offset.x), up, offset.z);
}

#define PROFILE(...)                                        \
    .profile = (const struct profile_point[]){__VA_ARGS__}, \
    .segments = sizeof(struct profile_point[]){__VA_ARGS__} / sizeof(struct profile_point) - 1

static const struct patch mesh_patches[MESH_COUNT] = {
    [MESH_SKY] = {evaluate_dome, 48, 26, 1, 1, .segments = 1},
    [MESH_FLOOR] = {evaluate_revolution, 64, 5, 0, 0.3f, PROFILE({400, 0}, {40, 0}, {12, 0}, {POOL_RADIUS, 0})},
    [MESH_POOL] = {evaluate_revolution, 64, 1, 0, 1, PROFILE({POOL_RADIUS, 0}, {0, 0})},
    [MESH_RIM] = {evaluate_revolution, 96, 1, 12, 0.15f,
                  PROFILE({5.05f, 0}, {5.05f, 0.12f}, {4.98f, 0.18f}, {4.62f, 0.18f}, {4.55f, 0.12f}, {4.55f, 0})},
    [MESH_COLUMN] = {evaluate_revolution, 20, 2, 1, 0.6f,
                     PROFILE({0.58f, 0}, {0.58f, 0.2f}, {0.48f, 0.26f}, {0.48f, 0.36f}, {0.38f, 0.46f}, {0.37f, 1.7f},
                             {0.345f, 3}, {0.31f, 4.2f}, {0.38f, 4.26f}, {0.36f, 4.34f}, {0.52f, 4.55f},
                             {0.52f, 4.7f})},
    [MESH_BEAM] = {evaluate_revolution, 72, 1, 16, 0.2f,
                   PROFILE({7.15f, 4.7f}, {8.05f, 4.7f}, {8.05f, 5.15f}, {8.25f, 5.3f}, {8.25f, 5.42f}, {6.95f, 5.42f},
                           {6.95f, 5.3f}, {7.15f, 5.15f}, {7.15f, 4.7f})},
    [MESH_KNOT] = {evaluate_knot, 160, 18, 1, 1, .segments = 1},
    [MESH_SPHERE] = {evaluate_sphere, 20, 12, 1, 1, .segments = 1},
    [MESH_QUAD] = {evaluate_quad, 1, 1, 1, 1, .segments = 1},
};

static struct vertex evaluate_vertex(const struct patch *patch, float u, float v)
{
    const float step = 0.002f;
    float inner_v = fminf(fmaxf(v, step), 1 - step); /* the u tangent is undefined at a pole */
    struct vector tangent_u =
        add_scaled(patch->evaluate(patch, u + step, inner_v), patch->evaluate(patch, u - step, inner_v), -1);
    struct vector tangent_v = add_scaled(patch->evaluate(patch, u, v + step), patch->evaluate(patch, u, v - step), -1);
    struct vector position = patch->evaluate(patch, u, v), normal = normalize(cross(tangent_v, tangent_u));
    if (patch->u_repeats == 0)
        return (struct vertex){position, normal, position.x * patch->v_repeats, position.z * patch->v_repeats};
    return (struct vertex){position, normal, u * patch->u_repeats, v * patch->v_repeats};
}

static void add_patch(const struct patch *patch, struct byte_buffer *vertices, struct byte_buffer *indices)
{
    for (unsigned row = 0; row <= patch->rows; row++) {
        for (unsigned column = 0; column <= patch->columns; column++) {
            uint16_t index = vertices->size / sizeof(struct vertex), next_row_index = index + patch->columns + 1;
            const uint16_t cell[] = {index, next_row_index, index + 1, index + 1, next_row_index, next_row_index + 1};
            if (row < patch->rows && column < patch->columns)
                byte_buffer_append(indices, cell, sizeof cell);
            struct vertex vertex = evaluate_vertex(patch, (float)column / patch->columns, (float)row / patch->rows);
            byte_buffer_append(vertices, &vertex, sizeof vertex);
        }
    }
}

/* Writes and frees `bytes`. Returns false if an allocation for `bytes` had failed. */
static bool write_buffer(struct capture_writer *writer, enum handle handle, struct byte_buffer *bytes)
{
    uint32_t size = bytes->size;
    bool ok = !bytes->failed;
    capture_write(writer,
                  &(struct capture_record){CAPTURE_SURF, .as.surface = {handle, CAPTURE_BUFFER, size, 1, 1, 1, 1}});
    capture_write(writer, &(struct capture_record){CAPTURE_DATA, .as.box = {handle, .width = size, 1, 1, size, size},
                                                   bytes->bytes, size});
    byte_buffer_free(bytes);
    return ok;
}

bool write_meshes(struct capture_writer *writer, struct dp2_draw_indexed draws[MESH_COUNT])
{
    struct byte_buffer vertices = {0}, indices = {0};
    for (int mesh = 0; mesh < MESH_COUNT; mesh++) {
        struct dp2_draw_indexed *draw = &draws[mesh];
        *draw = (struct dp2_draw_indexed){DP2_PT_TRIANGLELIST, .min_index = vertices.size / sizeof(struct vertex),
                                          .start = indices.size / sizeof(uint16_t)};
        for (unsigned segment = 0; segment < mesh_patches[mesh].segments; segment++) {
            struct patch patch = mesh_patches[mesh];
            if (patch.profile)
                patch.profile += segment;
            add_patch(&patch, &vertices, &indices);
        }
        draw->vertices = vertices.size / sizeof(struct vertex) - draw->min_index;
        draw->primitives = (indices.size / sizeof(uint16_t) - draw->start) / 3;
    }
    bool ok = write_buffer(writer, VERTEX_BUFFER, &vertices);
    return write_buffer(writer, INDEX_BUFFER, &indices) && ok;
}
