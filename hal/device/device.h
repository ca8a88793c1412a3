#ifndef HAL_DEVICE_DEVICE_H
#define HAL_DEVICE_DEVICE_H

#include "device/render_pass.h"
#include "hal_cancel.h"
#include "hal_work.h"
#include "util/thread_pool.h"

struct scratch {
    void *memory;
    size_t bytes;
};

/* Per-thread state. */
struct worker {
    _Alignas(64) struct hal_device *device;
    struct arena vertices[2], primitives[2]; /* by the pass's parity */
    struct scratch geometry, tile, registers, trace_values, trace_fetches;
    uint64_t samples_passed;
};

/* The output parameters of hal_process_vertices. */
struct vertex_request {
    struct hal_processed_vertex *out;
    void (*trace_callback)(void *user, const struct hal_trace_value *value);
    void *user;
};

struct index_range {
    uint32_t min, max;
};

/* The entry points of the SIMD code for one instruction set; see kernel_table.h. */
struct kernels {
    unsigned lanes, batch_pixels;
    struct index_range (*find_index_range)(const void *indices, unsigned index_bytes, uint32_t count);
    bool (*run_job)(struct worker *worker, const struct pass *pass, struct job *job);
    bool (*run_tile)(struct worker *worker, const struct pass *pass, unsigned task);
    bool (*process_vertices)(struct worker *worker, const struct draw *draw, const struct vertex_request *request);
};

extern const struct kernels kernels_baseline, kernels_avx2, kernels_avx512;

/* The samplers of the last draw, each with a reference to its decoded texture, and their copies in the open pass. */
struct sampler_bindings {
    struct bound_sampler bound[HAL_MAX_SAMPLERS];
    const struct bound_sampler *queued[HAL_MAX_SAMPLERS];
    uint16_t valid_mask; /* a bit for each sampler whose decoded texture is up to date */
};

struct hal_device {
    struct hal_budget *budget, own_budget;
    enum hal_isa isa;
    uint64_t float_mode; /* that hal_float_mode_enter sets, as read back: an emulator may ignore some bits */
    const struct kernels *kernels;
    struct thread_pool pool;
    _Alignas(64) atomic_bool cancelled; /* every thread polls it, so it has its own cache line */
    struct worker workers[HAL_MAX_THREADS];
    struct hal_work_counter work;
    bool has_queued_pixel_loops; /* since the last hal_complete_work_count */
    _Atomic bool lost_work;

    /* `open_pass` is recorded while the tiles of `running_pass` are rendered. Either may be NULL. */
    struct pass passes[2], *open_pass, *running_pass;
    uint64_t bytes_at_open;
    uint32_t pass_load, job_load; /* in primitives */
    struct draw **next_draw;      /* where the open job's next draw is linked; NULL if no job is open */

    struct draw_state state; /* of the last draw, in the open pass */
    unsigned dirty;          /* the HAL_CHANGED_* groups that the next draw must copy */
    struct sampler_bindings vertex_samplers, pixel_samplers;

    /* The input of the open pass's geometry jobs, which hal_finish_geometry releases. */
    struct retained_blob *retained_buffers;
    const void *retained_streams[HAL_MAX_STREAMS]; /* the last of `retained_buffers` for each stream */
    struct arena vertex_copies;
    size_t vertex_copy_bytes;
};

/* Returns true if `device` is cancelled. An inline, relaxed version of hal_is_cancelled for loops over batches. */
static inline bool device_is_cancelled(const struct hal_device *device)
{
    return atomic_load_explicit(&device->cancelled, memory_order_relaxed);
}

/* Returns at least `bytes` of `scratch`. Growing replaces the contents with zeros. Returns NULL if out of memory. */
void *scratch_reserve(struct scratch *scratch, struct hal_device *device, size_t bytes);

/* Ensures that `device` has an open pass with spare capacity for `images`, which must be renderable. May flush the open
 * pass. Returns false if out of memory. */
bool pass_open(struct hal_device *device, const struct hal_targets *images);
/* Allocates `bytes`, uninitialized and valid until the open pass is retired. Returns NULL if out of memory. */
void *pass_alloc(struct hal_device *device, size_t bytes);
/* Returns a copy of `bytes` of `memory`, valid until the open pass is retired, or NULL if out of memory. */
void *pass_copy(struct hal_device *device, const void *memory, size_t bytes);
/* Retains `blob` until the open pass is retired. Returns false if out of memory. */
bool pass_retain_blob(struct hal_device *device, const void *blob);
/* Retains the vertex buffer `blob` of stream `stream_index` until hal_finish_geometry. False if out of memory. */
bool pass_retain_vertex_buffer(struct hal_device *device, unsigned stream_index, const void *blob);
/* Allocates `bytes` for copied vertices, valid until hal_finish_geometry. NULL if out of memory. */
uint8_t *pass_alloc_vertices(struct hal_device *device, size_t bytes);
/* Returns how many bytes of copied vertices may be queued before pass_open calls hal_finish_geometry. */
size_t pass_get_vertex_copy_limit(const struct hal_device *device);
/* Appends `draw`, allocated by pass_alloc, to the open pass, and submits the geometry job if the job is full. */
void pass_add_draw(struct hal_device *device, struct draw *draw);

#endif
