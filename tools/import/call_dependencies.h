/* The objects and state that a raw command buffer depends on, which a capture must set up before it. */
#ifndef TOOLS_IMPORT_CALL_DEPENDENCIES_H
#define TOOLS_IMPORT_CALL_DEPENDENCIES_H

#include "dp2_tokens.h"
#include "stream/handle_map.h"

/* A handle with several usages gets the last one in this order. */
enum inferred_usage {
    INFERRED_TEXTURE,
    INFERRED_BLIT,
    INFERRED_TARGET,
    INFERRED_DEPTH,
    INFERRED_VOLUME,
    INFERRED_VERTICES,
    INFERRED_INDICES
};

struct required_surface {
    uint32_t handle;
    enum inferred_usage usage;
    uint32_t index_bytes;
};

/* Starts zeroed; free `surfaces` with hash_map_clear. */
struct call_dependencies {
    struct hash_map surfaces;           /* handle to struct required_surface */
    uint32_t first_stream_buffer;       /* the first buffer bound to stream 0 */
    uint32_t width, height;             /* of the viewports, scissors and clears; 0 if there are none */
    uint32_t vertex_count, index_count; /* the ranges that the draws read */
    uint32_t stream_fvf, stream_stride; /* as the buffer sets them, or 0 */
    bool sets_layout, sets_stream, sets_indices, sets_lights, sets_projection;
    bool needs_layout, needs_stream, needs_indices; /* for a draw that comes before the buffer sets one */
    bool draws_call_vertices;
    uint32_t missing_shader_count; /* bindings of shaders that the buffer did not create */
    struct capture_context bound;  /* the targets that the buffer leaves set, or 0 */
    struct dp2_error error;        /* sticky, while the call is scanned */
};

/* Scans the tokens of `call`, up to any parse error, into `deps`, which the caller frees after a failure too. Returns
 * false if out of memory or at MAX_HANDLE_COUNT. */
bool find_call_dependencies(struct call_dependencies *deps, const struct capture_record *call, struct dp2_error *error);

#endif
