/* Callbacks that observe and modify execution. A hook may read state and pixels, but must not execute a record or
 * restore a snapshot. */
#ifndef DRIVER_HOOKS_H
#define DRIVER_HOOKS_H

#include "driver_state.h"
#include "hal_observer.h"

/* A state whose value the command stream cannot change. */
struct driver_forced_state {
    bool is_stage_state; /* otherwise it is a render state */
    uint32_t stage;      /* the stage number as in tokens, or DRIVER_ALL_STAGES */
    uint32_t state;      /* the state number as in tokens; a sampler descriptor field is 0x1000 + its index */
    uint32_t value;
    bool is_dx8_filter; /* `value` is a DirectX 8 filter, which is converted for an older context */
};

#define DRIVER_ALL_STAGES 0xFFFFFFFFu

enum driver_event_kind {
    DRIVER_RECORD, /* encloses the record's tokens or copy */
    DRIVER_TOKEN,  /* encloses the token's draws, clear or copies */
    DRIVER_DRAW,   /* including dropped draws */
    DRIVER_CLEAR,
    DRIVER_COPY, /* any other write to a surface or buffer: DATA, BLIT, copy and fill tokens, mipmap generation */
};

struct driver_event {
    enum driver_event_kind kind;
    struct driver_location location;
    const struct capture_record *record;
    const struct dp2_token *token;        /* NULL outside a token */
    const struct driver_context *context; /* NULL outside a DP2 call */

    /* `before` may set this for any event but a record. The event is then not executed, but `after` is still called. */
    bool skip;

    struct {
        enum hal_topology topology;
        uint32_t primitive_count; /* over all instances. For `after`, a patch counts as the triangles drawn for it */
        /* `before` may set these four: */
        uint32_t primitive_limit;                        /* draws at most this many */
        const struct driver_forced_state *forced_states; /* for this draw only; applied until `after` returns */
        size_t forced_state_count;
        bool traced; /* programs include tracepoints, for an observer */
        /* For `submit` and `after`: */
        bool tessellated; /* the primitives are triangles generated from patches */
        /* For `after`: */
        bool dropped;
        enum driver_diagnostic_id drop_reason;
    } draw;

    struct {
        const struct hal_targets *targets;
        const struct hal_clear *clear; /* its rectangles are already clipped */
    } clear;

    struct {
        const struct driver_surface *dest, *source; /* `source` may be NULL */
        struct hal_image image;                     /* the first image written; zeroed for a buffer */
        struct hal_rect rect;                       /* in `image`, in pixels; for a buffer, the byte range */
        bool has_more_images;                       /* further levels or faces are written too */
    } copy;
};

/* Any member may be NULL. */
struct driver_hooks {
    void (*before)(void *user, struct driver_event *event);
    void (*after)(void *user, const struct driver_event *event);
    /* Called between a draw's `before` and `after`, ahead of each hal_draw (an instanced draw has several), and in a
     * dry run too. `pipeline` and `geometry` are copies that the hook may modify, for example to set an observer.
     * `first_primitive` is the index within the draw of the first primitive in `geometry`. The hook may call hal_draw,
     * with HAL_CHANGED_ALL, and hal_process_vertices. Returning false skips this hal_draw. */
    bool (*submit)(void *user, const struct driver_event *event, uint32_t first_primitive,
                   struct hal_pipeline *pipeline, struct hal_geometry *geometry);
    /* Called before a draw, clear, copy or FLIP reads or writes `surface`, and in a dry run too. A render target counts
     * as written. */
    void (*surface_used)(void *user, const struct driver_surface *surface, bool written);
    void *user;
};

/* Writes the name of the tracepoint `label`, such as "stage 1 texture" or "fog", to the `buffer_size` bytes at
 * `text`. */
void driver_describe_tracepoint(uint32_t label, char *text, size_t buffer_size);
/* Writes a description of a hal_fragment's kill `reason`, such as "stage 0 colour key", to the `buffer_size` bytes at
 * `text`. */
void driver_describe_kill(unsigned reason, char *text, size_t buffer_size);

/* A tracepoint in a fixed-function pixel program has the label DRIVER_TRACEPOINT_LABEL(kind, stage). Labels with bit 31
 * set belong to shaders. */
enum driver_tracepoint_kind {
    DRIVER_TRACEPOINT_DIFFUSE,
    DRIVER_TRACEPOINT_TEXEL,
    DRIVER_TRACEPOINT_RESULT,
    DRIVER_TRACEPOINT_SPECULAR, /* the color after specular is added */
    DRIVER_TRACEPOINT_FOG_FACTOR,
    DRIVER_TRACEPOINT_FOG, /* the color after fog */
    DRIVER_TRACEPOINT_KIND_COUNT
};

#define DRIVER_TRACEPOINT_LABEL(kind, stage) ((uint32_t)(kind) << 8 | (uint32_t)(stage))

#endif
