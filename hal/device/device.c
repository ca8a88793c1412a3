#include "device/device.h"

#include "util/blob.h"
#include "util/cpu.h"

#include <stdlib.h>

static const struct kernels *get_kernels(enum hal_isa isa)
{
#if defined(__x86_64__) || defined(__i386__)
    if (isa != HAL_ISA_BASELINE)
        return isa == HAL_ISA_AVX512 ? &kernels_avx512 : &kernels_avx2;
#endif
    (void)isa;
    return &kernels_baseline;
}

struct hal_device *hal_device_create(const struct hal_device_params *params)
{
    enum hal_isa isa = params->isa == HAL_ISA_BEST ? HAL_ISA_AVX512 : params->isa;
    while (params->isa == HAL_ISA_BEST && !hal_isa_is_supported(isa))
        isa--;
    struct hal_device *device = hal_isa_is_supported(isa) ? blob_alloc_unbudgeted(sizeof *device) : NULL;
    if (!device)
        return NULL;

    device->own_budget.limit_bytes = UINT64_MAX;
    device->work.limit = UINT64_MAX;
    device->budget = params->budget ? params->budget : &device->own_budget;
    uint64_t saved_mode = hal_float_mode_enter();
    device->float_mode = cpu_get_float_mode();
    hal_float_mode_leave(saved_mode);
    device->isa = isa;
    device->kernels = get_kernels(isa);
    for (unsigned i = 0; i < 2; i++) {
        device->passes[i].device = device;
        device->passes[i].parity = i;
    }
    unsigned threads = params->threads ? params->threads : hal_get_cpu_count();
    thread_pool_start(&device->pool, threads < HAL_MAX_THREADS ? threads : HAL_MAX_THREADS);
    for (unsigned i = 0; i < device->pool.thread_count; i++)
        device->workers[i].device = device;
    return device;
}

void hal_device_destroy(struct hal_device *device)
{
    if (!device)
        return;
    hal_finish(device);
    thread_pool_stop(&device->pool);
    for (struct worker *worker = device->workers; worker < device->workers + device->pool.thread_count; worker++) {
        for (int i = 0; i < 2; i++) {
            arena_destroy(&worker->vertices[i]);
            arena_destroy(&worker->primitives[i]);
        }
        hal_free(worker->geometry.memory);
        hal_free(worker->tile.memory);
        hal_free(worker->registers.memory);
        hal_free(worker->trace_values.memory);
        hal_free(worker->trace_fetches.memory);
    }
    for (int i = 0; i < HAL_MAX_SAMPLERS; i++) {
        hal_free((void *)device->vertex_samplers.bound[i].texels);
        hal_free((void *)device->pixel_samplers.bound[i].texels);
    }
    arena_destroy(&device->vertex_copies);
    arena_destroy(&device->passes[0].arena);
    arena_destroy(&device->passes[1].arena);
    hal_free(device);
}

enum hal_isa hal_device_get_isa(const struct hal_device *device)
{
    return device->isa;
}

unsigned hal_device_get_thread_count(const struct hal_device *device)
{
    return device->pool.thread_count;
}

unsigned device_get_lane_count(const struct hal_device *device)
{
    return device->kernels->lanes;
}

bool hal_check_lost_work(struct hal_device *device)
{
    return device->lost_work && atomic_exchange(&device->lost_work, false);
}

void hal_cancel(struct hal_device *device)
{
    device->cancelled = true;
}

bool hal_is_cancelled(const struct hal_device *device)
{
    return device->cancelled;
}

void hal_resume(struct hal_device *device)
{
    hal_finish(device);
    device->cancelled = false;
}

uint64_t hal_get_samples_passed(struct hal_device *device)
{
    hal_finish(device);
    uint64_t total = 0;
    for (unsigned i = 0; i < device->pool.thread_count; i++)
        total += device->workers[i].samples_passed;
    return total;
}

void device_invalidate_textures(struct hal_device *device)
{
    device->vertex_samplers.valid_mask = device->pixel_samplers.valid_mask = 0;
}

void device_release_texels(struct hal_device *device, const void *texels)
{
    hal_finish(device);
    struct sampler_bindings *stages[] = {&device->vertex_samplers, &device->pixel_samplers};
    for (int i = 0; i < 2 * HAL_MAX_SAMPLERS; i++) {
        struct bound_sampler *bound = &stages[i / HAL_MAX_SAMPLERS]->bound[i % HAL_MAX_SAMPLERS];
        if (bound->texels == texels) {
            hal_free((void *)texels);
            bound->texels = NULL;
        }
    }
    device_invalidate_textures(device);
}

struct parallel_loop {
    void (*task)(void *context, unsigned i);
    void *context;
};

static void run_iteration(void *context, unsigned task, unsigned thread)
{
    (void)thread;
    const struct parallel_loop *loop = context;
    loop->task(loop->context, task);
}

void device_parallel_for(struct hal_device *device, unsigned count, void (*task)(void *context, unsigned i),
                         void *context)
{
    thread_pool_open_queue(&device->pool, QUEUE_PARALLEL_FOR, run_iteration, &(struct parallel_loop){task, context});
    thread_pool_add_tasks(&device->pool, QUEUE_PARALLEL_FOR, count);
    thread_pool_drain_queue(&device->pool, QUEUE_PARALLEL_FOR);
}

void *scratch_reserve(struct scratch *scratch, struct hal_device *device, size_t bytes)
{
    if (bytes > scratch->bytes) {
        hal_free(scratch->memory);
        scratch->memory = hal_alloc(device, bytes);
        scratch->bytes = scratch->memory ? bytes : 0;
    }
    return scratch->memory;
}
