/* The lifecycle of a pass: opening, recording jobs, rendering and retiring. */
#include "device/device.h"
#include "util/blob.h"

#include <assert.h>
#include <string.h>

enum {
    DRAW_OVERHEAD = 16, /* the fixed cost of a draw, in primitives */
    JOB_LOAD = 2000,
    PASS_LOAD = 1 << 18,
    PRIMITIVE_BYTES = 256,         /* the approximate size of a primitive and its vertices */
    PASS_GROWTH_BYTES = 128 << 20, /* of renamed textures, and of the pass's own records */
    VERTEX_COPY_BYTES_PER_THREAD = 1 << 20,
};

struct retained_blob {
    struct retained_blob *next;
    void *blob;
};

static void run_job(void *context, unsigned task, unsigned thread)
{
    struct pass *pass = context;
    const struct hal_work_counter *work = &pass->device->work;
    if (work->geometry_count > work->limit)
        return;
    if (!pass->device->kernels->run_job(&pass->device->workers[thread], pass, &pass->jobs[task]))
        pass->device->lost_work = true;
}

static void run_tile(void *context, unsigned task, unsigned thread)
{
    struct pass *pass = context;
    if (!pass->device->kernels->run_tile(&pass->device->workers[thread], pass, task))
        pass->device->lost_work = true;
}

static void close_job(struct hal_device *device)
{
    if (!device->next_draw)
        return;
    device->next_draw = NULL;
    device->job_load = 0;
    thread_pool_add_tasks(&device->pool, QUEUE_GEOMETRY, 1);
    if (device->pool.thread_count == 1)
        thread_pool_drain_queue(&device->pool, QUEUE_GEOMETRY); /* while its draws are in the cache */
}

static void release_blobs(struct retained_blob **list)
{
    for (; *list; *list = (*list)->next)
        hal_free((*list)->blob);
}

void hal_finish_geometry(struct hal_device *device)
{
    close_job(device);
    thread_pool_drain_queue(&device->pool, QUEUE_GEOMETRY);
    release_blobs(&device->retained_buffers);
    memset(device->retained_streams, 0, sizeof device->retained_streams);
    arena_reset(&device->vertex_copies);
    device->vertex_copy_bytes = 0;
}

size_t pass_get_vertex_copy_limit(const struct hal_device *device)
{
    return (size_t)device->pool.thread_count * VERTEX_COPY_BYTES_PER_THREAD;
}

static void retire_running_pass(struct hal_device *device)
{
    struct pass *pass = device->running_pass;
    if (!pass)
        return;
    thread_pool_drain_queue(&device->pool, QUEUE_TILES);
    release_blobs(&pass->retained_blobs);
    arena_reset(&pass->arena);
    for (unsigned i = 0; i < device->pool.thread_count; i++) {
        arena_reset(&device->workers[i].vertices[pass->parity]);
        arena_reset(&device->workers[i].primitives[pass->parity]);
    }
    device->running_pass = NULL;
}

void hal_flush(struct hal_device *device)
{
    struct pass *pass = device->open_pass;
    if (!pass)
        return;
    hal_finish_geometry(device);
    retire_running_pass(device);
    device->open_pass = NULL;
    device->running_pass = pass;
    thread_pool_open_queue(&device->pool, QUEUE_TILES, run_tile, pass);
    if (!hal_is_over_work_limit(&device->work) && pass->job_count)
        thread_pool_add_tasks(&device->pool, QUEUE_TILES, pass->targets.tile_count_x * pass->targets.tile_count_y);
    if (device->pool.thread_count == 1)
        retire_running_pass(device);
}

void hal_finish(struct hal_device *device)
{
    hal_flush(device);
    retire_running_pass(device);
}

static bool has_target(const struct pass *pass, const struct hal_surface *surface)
{
    bool found = pass && pass->images.depth.surface == surface;
    for (int i = 0; i < HAL_MAX_TARGETS && pass; i++)
        found |= pass->images.color[i].surface == surface;
    return found;
}

void device_wait_for_surface(struct hal_device *device, const struct hal_surface *surface)
{
    if (has_target(device->open_pass, surface))
        hal_flush(device);
    if (has_target(device->running_pass, surface))
        retire_running_pass(device);
}

static bool is_same_image(struct hal_image a, struct hal_image b)
{
    return a.surface == b.surface && (!a.surface || (a.face == b.face && a.level == b.level));
}

static bool are_same_targets(const struct hal_targets *a, const struct hal_targets *b)
{
    bool same = is_same_image(a->depth, b->depth);
    for (int i = 0; i < HAL_MAX_TARGETS; i++)
        same &= is_same_image(a->color[i], b->color[i]);
    return same;
}

static bool attach_target(struct pass_targets *targets, struct tiled_image *tiles, struct hal_image image)
{
    if (!image.surface)
        return true;
    if (!surface_begin_drawing(image, tiles))
        return false;
    struct hal_rect rect = hal_image_get_rect(image);
    targets->rect = targets->samples ? hal_rect_intersect(targets->rect, rect) : rect;
    targets->samples = tiles->samples;
    return true;
}

static bool attach_targets(struct pass_targets *targets, const struct hal_targets *images)
{
    *targets = (struct pass_targets){0};
    for (int i = 0; i < HAL_MAX_TARGETS; i++)
        if (!attach_target(targets, &targets->color[i], images->color[i]))
            return false;
    if (!attach_target(targets, &targets->depth, images->depth))
        return false;
    targets->tile_count_x = ((uint32_t)targets->rect.right + TILE_SIZE - 1) / TILE_SIZE;
    targets->tile_count_y = ((uint32_t)targets->rect.bottom + TILE_SIZE - 1) / TILE_SIZE;
    unsigned bits = targets->depth.bits[0];
    targets->depth_scale = bits && bits <= 24 ? (float)((1 << bits) - 1) : 1; /* a float holds no more than 24 bits */
    return true;
}

/* A small budget shortens passes, so that two passes leave most of the budget for surfaces. */
static bool is_pass_full(const struct hal_device *device)
{
    uint64_t budget_share = device->budget->limit_bytes / 16;
    uint64_t load = budget_share / PRIMITIVE_BYTES < PASS_LOAD ? budget_share / PRIMITIVE_BYTES : PASS_LOAD;
    uint64_t growth = budget_share < PASS_GROWTH_BYTES ? budget_share : PASS_GROWTH_BYTES;
    return device->pass_load > load || device->open_pass->job_count == MAX_PASS_JOBS ||
           device->budget->used_bytes > device->bytes_at_open + growth;
}

bool pass_open(struct hal_device *device, const struct hal_targets *images)
{
    if (device->vertex_copy_bytes > pass_get_vertex_copy_limit(device))
        hal_finish_geometry(device);
    if (device->open_pass && !is_pass_full(device) && are_same_targets(&device->open_pass->images, images))
        return true;
    hal_flush(device);

    assert(!device->next_draw && !device->retained_buffers);
    struct pass *pass = &device->passes[device->running_pass == &device->passes[0]];
    if (!attach_targets(&pass->targets, images))
        return false;
    pass->images = *images;
    pass->job_count = 0;
    thread_pool_open_queue(&device->pool, QUEUE_GEOMETRY, run_job, pass);

    device->open_pass = pass;
    device->bytes_at_open = device->budget->used_bytes;
    device->pass_load = 0;
    device->dirty = HAL_CHANGED_ALL;
    memset(device->vertex_samplers.queued, 0, sizeof device->vertex_samplers.queued);
    memset(device->pixel_samplers.queued, 0, sizeof device->pixel_samplers.queued);
    return true;
}

void *pass_alloc(struct hal_device *device, size_t bytes)
{
    return arena_alloc(&device->open_pass->arena, device, bytes);
}

void *pass_copy(struct hal_device *device, const void *memory, size_t bytes)
{
    void *copy = pass_alloc(device, bytes);
    return copy && bytes ? memcpy(copy, memory, bytes) : copy;
}

uint8_t *pass_alloc_vertices(struct hal_device *device, size_t bytes)
{
    /* An attribute is loaded as four words. The padding keeps that load from racing with later writes by this
     * thread. */
    bytes += 4 * sizeof(uint32_t);
    device->vertex_copy_bytes += bytes;
    return arena_alloc(&device->vertex_copies, device, bytes);
}

static bool retain_blob(struct hal_device *device, struct retained_blob **list, const void *blob)
{
    struct retained_blob *entry = pass_alloc(device, sizeof *entry);
    if (entry) {
        *entry = (struct retained_blob){*list, blob_retain((void *)blob)};
        *list = entry;
    }
    return entry;
}

bool pass_retain_blob(struct hal_device *device, const void *blob)
{
    return retain_blob(device, &device->open_pass->retained_blobs, blob);
}

bool pass_retain_vertex_buffer(struct hal_device *device, unsigned stream_index, const void *blob)
{
    if (device->retained_streams[stream_index] != blob && !retain_blob(device, &device->retained_buffers, blob))
        return false;
    device->retained_streams[stream_index] = blob;
    return true;
}

void pass_add_draw(struct hal_device *device, struct draw *draw)
{
    assert(device->open_pass && draw->primitive_count <= SEGMENT_PRIMITIVES);
    if (!device->next_draw) {
        assert(device->open_pass->job_count < MAX_PASS_JOBS);
        struct job *job = &device->open_pass->jobs[device->open_pass->job_count++];
        *job = (struct job){0};
        device->next_draw = &job->draws;
    }
    *device->next_draw = draw;
    device->next_draw = &draw->next;
    device->pass_load += draw->primitive_count + 1;
    device->job_load += draw->primitive_count + DRAW_OVERHEAD;
    if (device->job_load >= JOB_LOAD)
        close_job(device);
}
