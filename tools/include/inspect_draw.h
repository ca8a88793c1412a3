/* Queries about a draw's resources, vertices and shader execution. inspect.h gives the conventions for errors and
 * results. */
#ifndef TOOLS_INSPECT_DRAW_H
#define TOOLS_INSPECT_DRAW_H

#include "inspect.h"
#include "shader_code.h"

/* Replaces `tree` with every surface and buffer at `position`, with its unwritten levels, its palette and the
 * frame's events that use it. */
bool inspect_list_resources(struct inspector *inspector, const struct player_seek_target *position,
                            struct property_tree *tree);

enum { THUMBNAIL_SIZE = 128 };

/* The textures bound to the active texture stages, or to any sampler if there is a pixel shader. */
struct thumbnails {
    unsigned count;
    struct thumbnail {
        unsigned stage;
        struct surface_id surface;
        char size[24], format[24];
        bool has_unwritten_levels;
        struct image image; /* at most THUMBNAIL_SIZE square; over a checkerboard if its alpha varies */
    } items[HAL_MAX_SAMPLERS];
};

/* Replaces `thumbnails` with the textures that are bound at `position`. */
bool inspect_get_thumbnails(struct inspector *inspector, const struct player_seek_target *position,
                            struct thumbnails *thumbnails);
/* Frees the images of `thumbnails` and zeroes it. */
void thumbnails_free(struct thumbnails *thumbnails);

enum { VERTEX_PAGE_SIZE = 192 };
enum vertex_table_kind { VERTEX_INPUT, VERTEX_OUTPUT, VERTEX_TABLE_KIND_COUNT };

/* Up to VERTEX_PAGE_SIZE vertices of a draw, in primitive order. Only the first instance is listed. */
struct vertex_table {
    uint32_t first, count, total;
    enum hal_topology topology;
    bool has_shader;
    struct property_tree rows[VERTEX_TABLE_KIND_COUNT];     /* each row's value is a line of columns */
    struct string_buffer headings[VERTEX_TABLE_KIND_COUNT]; /* of those columns */
    struct screen_point {
        float x, y;
        bool in_front; /* the vertex is in front of the eye, so `x` and `y` are valid */
    } screen[VERTEX_PAGE_SIZE];
};

/* Replaces `table` with the page that contains vertex number `vertex` of the draw at `position`, or with the last
 * page if `vertex` is too large. The table is empty if `position` is not a draw. */
bool inspect_get_vertices(struct inspector *inspector, const struct player_seek_target *position, uint32_t vertex,
                          struct vertex_table *table);
/* Sets `vertex_indices` to the vertices of the first `topology` primitive that contains `vertex`. Returns their
 * count, 1 to 3. */
unsigned get_primitive_vertices(enum hal_topology topology, uint32_t vertex, uint32_t vertex_indices[3]);
/* Returns the number of the last vertex of `primitive` in `topology`. */
uint32_t get_last_vertex(enum hal_topology topology, uint32_t primitive);
/* Frees the rows of `table` and zeroes it. */
void vertex_table_free(struct vertex_table *table);

/* One invocation of a shader. */
struct shader_trace {
    char title[96];
    struct property_tree steps; /* a row per executed instruction, with its samples and writes */
    struct shader_code code;
    float (*floats)[4]; /* the float constants, up to the highest that the context has */
    size_t float_count, float_capacity;
    struct hal_trace_value *trace_values;
    size_t trace_value_count, trace_value_capacity;
};

/* Replaces `trace` with the pixel shader invocation at `pixel` for the last primitive of the draw, up to `position`,
 * that shaded the pixel. Fails with DP2_STATUS_UNAVAILABLE if no shader ran. */
bool inspect_trace_pixel(struct inspector *inspector, const struct player_seek_target *position, struct pixel pixel,
                         struct shader_trace *trace);
/* Replaces `trace` with the vertex shader invocation for vertex number `vertex` of the draw at `position`. Fails
 * with DP2_STATUS_UNAVAILABLE if no shader ran. */
bool inspect_trace_vertex(struct inspector *inspector, const struct player_seek_target *position, uint32_t vertex,
                          struct shader_trace *trace);
/* Appends to `tree` every register that is defined after `step` instructions of `trace`, and the constants that the
 * last of those instructions reads. Step 0 lists the inputs. */
void trace_list_registers(const struct shader_trace *trace, uint32_t step, struct property_tree *tree);
/* Frees the contents of `trace` and zeroes it. */
void trace_free(struct shader_trace *trace);

#endif
