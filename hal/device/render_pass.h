/* A pass is the queued work for one set of targets. The caller's thread records draws, geometry jobs convert them to
 * binned primitives, and each tile then renders the primitives that overlap it, in order. */
#ifndef HAL_DEVICE_RENDER_PASS_H
#define HAL_DEVICE_RENDER_PASS_H

#include "device/pixel_state.h"
#include "primitive/primitive.h"
#include "util/arena.h"

enum {
    SEGMENT_PRIMITIVES = 2048, /* a larger draw is split into segments */
    SEGMENT_VERTICES = 3 * SEGMENT_PRIMITIVES,
    MAX_PASS_JOBS = 1024,
};

/* Vertex v starts at base[offset + v / divider * stride]. */
struct bound_stream {
    const uint8_t *base;
    int64_t offset;
    uint32_t stride, divider;
    bool gathered; /* a copy in index order: the k-th index reads vertex `first_vertex + k` */
};

struct bound_layout {
    struct hal_layout layout; /* with the streams renumbered from 0 */
    unsigned stream_count;
    uint8_t source_index[HAL_MAX_STREAMS];  /* each stream's index in hal_geometry.streams */
    uint32_t vertex_bytes[HAL_MAX_STREAMS]; /* the end offset of the last attribute in each stream */
};

/* Unchanged groups are shared by consecutive draws. */
struct draw_state {
    const struct bound_layout *layout;
    const struct hal_world *world;
    const struct hal_camera *camera;
    const struct hal_material *material;
    const struct hal_lighting *lighting;
    const struct hal_texgen *texgen;
    const struct bound_shader *vertex_shader;
    const struct hal_raster_state *raster;
    const struct pixel_state *pixel;
};

struct tile_clear {
    bool color, depth, stencil;
    uint8_t stencil_value;
    uint32_t depth_word, color_words[HAL_MAX_TARGETS][4];
};

/* A segment of a draw, or one rectangle of a clear. */
struct draw {
    struct draw *next; /* in its job */
    const struct tile_clear *clear;
    struct hal_rect bounds; /* the scissor or clear rectangle, clipped to the targets */
    struct draw_state state;
    enum hal_topology topology;
    uint32_t first_primitive, primitive_count;
    /* The segment's vertex range starts at `first_vertex`. Its k-th index is indices[k], or `first_index` + k. */
    uint32_t first_vertex, vertex_count, first_index, fan_center_index;
    const void *indices;
    unsigned index_bytes;
    bool has_out_of_bounds_indices;
    const uint8_t *edge_flags;
    struct bound_stream streams[];
};

/* Returns true if the vertex range of `draw` exceeds `index_count`, so that one vertex is processed per index. */
static inline bool draw_is_sparse(const struct draw *draw, uint32_t index_count)
{
    return draw->vertex_count > index_count;
}

struct job {
    struct draw *draws;
    struct bin *bins;
};

struct pass_targets {
    struct tiled_image color[HAL_MAX_TARGETS], depth; /* `data` is NULL for an unbound target */
    struct hal_rect rect;
    uint32_t tile_count_x, tile_count_y, samples;
    float depth_scale; /* the value that a depth of 1 has in triangle setup */
};

struct retained_blob;

struct pass {
    struct hal_device *device;
    unsigned parity; /* 0 or 1: the index of the worker arenas that the pass uses */
    struct hal_targets images;
    struct pass_targets targets;
    struct arena arena;
    struct retained_blob *retained_blobs;
    unsigned job_count;
    struct job jobs[MAX_PASS_JOBS];
};

#endif
