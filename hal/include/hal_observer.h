/* Pipeline tracing. An observed draw runs the same code with early rejection disabled, writes the same pixels, and is
 * complete when hal_draw returns. */
#ifndef HAL_OBSERVER_H
#define HAL_OBSERVER_H

#include "hal_draw.h"

enum hal_fragment_status {
    HAL_WRITTEN,
    HAL_CULLED,    /* by winding */
    HAL_SCISSORED, /* outside the viewport or the scissor rectangle */
    HAL_KILLED,    /* by the program */
    HAL_FAILED_STIPPLE,
    HAL_FAILED_ALPHA,
    HAL_FAILED_DEPTH_BOUNDS,
    HAL_FAILED_STENCIL,
    HAL_FAILED_DEPTH
};

/* The value at a tracepoint. A float or a mask (0 or 1) is in value[0]. */
struct hal_trace_value {
    uint32_t label;
    float value[4];
    const struct hal_fetch_trace *fetch; /* the level, texels and weights of a texture sample, or NULL */
};

struct hal_fragment {
    int32_t x, y;
    unsigned sample;
    uint32_t primitive; /* within the draw */
    bool counter_clockwise;
    enum hal_fragment_status status; /* the members below are undefined for HAL_CULLED and HAL_SCISSORED */
    unsigned kill_reason;
    uint32_t depth, depth_before; /* in the depth buffer's format, shifted to bit 0 */
    uint8_t stencil_before, stencil_after;
    uint8_t alpha;       /* the input of the alpha test */
    int32_t lod_256ths;  /* of the program's first texture fetch, after clamping; -1 if there is none */
    bool antialiased;    /* the fragment is of an antialiased line */
    float line_coverage; /* 0 to 1, if `antialiased` */
    /* Set only if the observer's `area` is one pixel: */
    float source[4], dest_before[4], dest_after[4]; /* red, green, blue and alpha of target 0 */
    const struct hal_trace_value *trace_values;     /* in program order; valid during the callback */
    size_t trace_value_count;
};

struct hal_observer {
    struct hal_rect area;
    /* Receives each sample's fragments in draw order. May be called concurrently for different samples. Culled and
     * scissored triangles are reported only if `area` is one pixel. */
    void (*callback)(void *user, const struct hal_fragment *fragment);
    void *user;
    bool written_only; /* fragments that fail the depth test may go unreported, which is faster */
};

struct hal_processed_vertex {
    float attributes[HAL_MAX_ATTRIBUTES][4];
    float outputs[HAL_OUTPUT_SLOTS][4]; /* the position is in clip space, unless the layout is in screen space */
    float screen[4];                    /* x, y, z, rhw, unclipped and unsnapped */
};

/* Runs `count` vertices of `streams`, from index `first`, through the vertex stage of `pipeline` synchronously, and
 * writes them to `out`. Unless NULL, `trace_callback` receives `user` and each tracepoint's value for vertex `first`.
 * Returns false if a vertex is outside its stream, or if out of memory. */
bool hal_process_vertices(struct hal_device *device, const struct hal_pipeline *pipeline,
                          const struct hal_stream *streams, uint32_t first, uint32_t count,
                          struct hal_processed_vertex *out,
                          void (*trace_callback)(void *user, const struct hal_trace_value *value), void *user);

#endif
