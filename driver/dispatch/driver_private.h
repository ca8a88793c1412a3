/* The driver structure, and the functions that all parts of the driver share. */
#ifndef DRIVER_DISPATCH_DRIVER_PRIVATE_H
#define DRIVER_DISPATCH_DRIVER_PRIVATE_H

#include "driver.h"
#include "hal_cancel.h"
#include "hal_work.h"
#include "pipeline/pipeline.h"

#include <assert.h>

/* The state that the work count depends on, besides the record in progress. */
struct work_state {
    uint64_t snapshot_count, previous_frame_count;
    uint64_t variant_hashes[2]; /* by driver_program_kind */
    uint64_t target_serials[HAL_MAX_TARGETS + 1];
    bool pass_is_open; /* no operation since the last draw or clear can have flushed the render pass */
};

/* The state that a snapshot saves. */
struct global_state {
    struct resources resources;
    struct hash_map contexts;

    struct global_values {
        struct driver_location location;
        uint64_t record_count, token_count;
        uint32_t draw_count; /* in this frame */
        bool frame_ended, frame_pending;
        uint32_t space;
        bool has_spaces; /* a SPCE record has been executed */
        uint32_t current_context, drawing_context;
        uint32_t presented_space, presented_handle;
        uint32_t ddrval, error_offset;
        struct work_state work;
        bool has_gamma;
        uint8_t gamma[CAPTURE_GAMMA_BYTES];
    } values;
};

/* Returns the index of the frame that the next record belongs to. */
static inline uint32_t drv_get_next_frame_index(const struct global_values *values)
{
    return values->location.frame + values->frame_ended;
}

/* Returns the index within its frame of the next draw. */
static inline uint32_t drv_get_next_draw_index(const struct global_values *values)
{
    return values->frame_ended ? 0 : values->draw_count;
}

struct driver {
    struct hal_device *device;
    struct allocator allocator;    /* hal_alloc on `device` */
    struct hal_work_counter *work; /* owned by `device` */
    struct driver_options options;
    struct byte_buffer forced_states;
    struct driver_hooks hooks;
    bool has_hooks;
    struct global_state global;

    /* The record in progress. */
    const struct capture_record *record;
    struct driver_context *context; /* of a DP2 call */
    bool started;
    struct dp2_parser parser;
    struct dp2_token token;
    const uint8_t *next_draw; /* the next item of a token with several draws; NULL between tokens */
    uint32_t primitive_limit; /* per draw; the player lowers it to stop inside a draw */

    bool fatal;
    struct dp2_error fatal_error; /* the diagnostic that set `fatal` */
    bool can_evict_checkpoints;   /* the player will evict checkpoints and retry, so out-of-memory is not reported */
    enum driver_diagnostic_id last_diagnostic;
    uint64_t diagnostic_counts[DRIVER_SEVERITY_COUNT];

    struct byte_buffer responses;
    size_t response_capacity;
    /* The context whose samples the HAL has counted since its total was `samples`. */
    struct sample_counter {
        struct driver_context *context;
        unsigned samples_per_pixel;
        uint64_t samples;
    } counter;

    struct byte_buffer indices, edges, rects; /* scratch */
    struct tessellator *tessellator;          /* NULL until the first patch */
    struct pipeline pipeline;
};

#ifdef __MINGW32__
#define DRV_PRINTF(string, first) __attribute__((format(gnu_printf, string, first)))
#else
#define DRV_PRINTF(string, first) __attribute__((format(printf, string, first)))
#endif

/* Reports diagnostic `id` at the current location with a printf-style message, unless a fatal diagnostic precedes it in
 * this record. Returns false. */
DRV_PRINTF(3, 4)
__attribute__((cold)) bool drv_report(struct driver *driver, enum driver_diagnostic_id id, const char *format, ...);
/* Reports DRIVER_OUT_OF_MEMORY for `purpose`, a noun phrase such as "a surface". Returns false. */
bool drv_report_out_of_memory(struct driver *driver, const char *purpose);

/* Fills in the location of `event` and calls the `before` hook. Returns false if the hook skips the event. */
bool drv_begin_event(struct driver *driver, struct driver_event *event);
/* Calls the `after` hook, if there is one, with `event` at the current location. */
void drv_end_event(struct driver *driver, struct driver_event *event);

/* Returns the handle space of the record in progress. A context stays in the space in which it was created. */
static inline uint32_t drv_get_space(const struct driver *driver)
{
    return driver->context ? driver->context->state.space : driver->global.values.space;
}

/* Makes the next draw rebuild the whole pipeline. Call it after freeing or changing anything that the pipeline points
 * to. */
static inline void drv_invalidate_pipeline(struct driver *driver)
{
    driver->pipeline.context = NULL;
}

/* Makes the next draw rebind the textures of all stages. */
static inline void drv_invalidate_textures(struct driver *driver)
{
    if (driver->pipeline.context)
        driver->pipeline.context->dirty |= DIRTY_TEXTURES;
}

/* Acts as byte_buffer_extend, but charges the budget of `driver`, and retries after an earlier failure. */
static inline uint8_t *drv_extend_buffer(struct driver *driver, struct byte_buffer *buffer, size_t count)
{
    buffer->allocator = &driver->allocator;
    buffer->failed = false;
    return byte_buffer_extend(buffer, count);
}

/* Appends `count` bytes from `bytes` to `buffer` through drv_extend_buffer. Returns false if out of memory. */
bool drv_append_buffer(struct driver *driver, struct byte_buffer *buffer, const void *bytes, size_t count);

/* Steps until the record in progress is complete or the device is cancelled. Returns false after a fatal diagnostic. */
bool drv_finish_record(struct driver *driver);

/* token_dispatch.c */
/* Starts the DP2 call in `driver->record`. Reports an error, and sets `driver->context` to NULL, if the call's context
 * does not exist. */
void drv_begin_call(struct driver *driver);
/* Executes one step of the call in progress. Returns false once the call has ended. */
bool drv_step_call(struct driver *driver);
/* Ends the call in progress at the current token, with the failure code `ddrval`. */
void drv_fail_call(struct driver *driver, uint32_t ddrval);

/* draw.c */
/* Sets `stream` to the vertices of the call in progress, with `stride`. Returns false, after a diagnostic, if there are
 * none. */
bool drv_find_call_vertices(struct driver *driver, uint32_t stride, struct hal_stream *stream);

/* transfer.c */
/* Executes the DATA `record`. Reports failure as a diagnostic. */
void drv_write_data(struct driver *driver, const struct capture_record *record);
/* Executes the BLIT `record`. Reports failure as a diagnostic. */
void drv_execute_ddraw_blit(struct driver *driver, const struct capture_blit *record);

/* readback.c */
/* Reads `rect` of the image of `surface` into the unpadded rows of `argb`. Returns false if the format has no colors,
 * or after a fatal diagnostic. */
bool drv_read_rect(struct driver *driver, const struct surface *surface, struct hal_rect rect, uint32_t *argb);

/* query.c */
/* Adds the samples that have passed to the previous context's count, and starts counting for `context`, which may be
 * NULL, at `samples_per_pixel`. */
void drv_count_samples(struct driver *driver, struct driver_context *context, unsigned samples_per_pixel);
/* Moves the current context's pending query results to `driver->responses`, up to the response capacity. */
void drv_flush_responses(struct driver *driver);

/* snapshot.c */
/* Initializes `global` as empty. Its maps use `allocator`. */
void drv_init_global_state(struct global_state *global, const struct allocator *allocator);
/* Frees the resources and contexts of `global`. */
void drv_free_global_state(struct global_state *global);
/* Returns an estimate of the memory that `snapshot` will keep allocated. */
uint64_t drv_get_snapshot_bytes(const struct driver_snapshot *snapshot);

#endif
