#include "dispatch/driver_private.h"

struct driver_snapshot {
    struct global_state global;
    uint64_t bytes;
};

void drv_init_global_state(struct global_state *global, const struct allocator *allocator)
{
    const struct hash_map empty = {allocator};
    *global = (struct global_state){.resources = {empty, empty, empty}, .contexts = empty};
}

void drv_free_global_state(struct global_state *global)
{
    HASH_MAP_FOR_EACH(struct driver_context, context, &global->contexts)
        drv_free_context(context);
    hash_map_clear(&global->contexts);
    drv_free_resources(&global->resources);
}

static bool copy_contexts(struct hash_map *dest, const struct hash_map *source)
{
    HASH_MAP_FOR_EACH(const struct driver_context, context, source) {
        struct driver_context *copy = hash_map_find_or_add(dest, hash_map_get_key(context), sizeof *copy);
        if (!copy || !drv_copy_context(copy, context))
            return false;
    }
    return true;
}

static bool copy_global_state(struct global_state *dest, const struct global_state *source)
{
    drv_init_global_state(dest, source->contexts.allocator);
    dest->values = source->values;
    if (drv_copy_resources(&dest->resources, &source->resources) && copy_contexts(&dest->contexts, &source->contexts))
        return true;
    drv_free_global_state(dest);
    return false;
}

/* A surface that changed since the last snapshot is likely to change again, and this snapshot then keeps its old pixels
 * allocated. */
static uint64_t estimate_bytes(struct global_state *global)
{
    uint64_t bytes = sizeof *global + hash_map_get_count(&global->contexts) * sizeof(struct driver_context);
    HASH_MAP_FOR_EACH(const struct driver_context, context, &global->contexts)
        for (unsigned type = 0; type < DRIVER_CONSTANT_TYPES; type++)
            bytes += context->heap.software_constants[type].size;
    HASH_MAP_FOR_EACH(struct surface, surface, &global->resources.surfaces) {
        struct hal_image image = surface->info.image;
        bytes += 2 * sizeof *surface;
        if (surface->changed)
            bytes += image.surface ? hal_image_get_pitches(image, hal_image_get_box(image)).total_bytes
                                   : surface->info.width;
        surface->changed = false;
    }
    return bytes;
}

struct driver_snapshot *driver_snapshot_create(struct driver *driver)
{
    assert(!driver_is_busy(driver));
    struct driver_snapshot *snapshot = hal_alloc(driver->device, sizeof *snapshot);
    if (!snapshot)
        return NULL;
    uint64_t float_mode = hal_float_mode_enter();
    drv_count_samples(driver, NULL, 0);
    hal_complete_work_count(driver->device);
    driver->global.values.work.snapshot_count = hal_get_work_count(driver->work);
    snapshot->bytes = estimate_bytes(&driver->global);
    driver->pipeline.has_unprepared_targets = true;
    if (!copy_global_state(&snapshot->global, &driver->global)) {
        hal_free(snapshot);
        snapshot = NULL;
    }
    hal_float_mode_leave(float_mode);
    return snapshot;
}

uint64_t drv_get_snapshot_bytes(const struct driver_snapshot *snapshot)
{
    return snapshot->bytes;
}

static void replace_global_state(struct driver *driver, const struct global_state *global)
{
    drv_count_samples(driver, NULL, 0);
    hal_reset_work_count(driver->device, global->values.work.snapshot_count);
    drv_free_global_state(&driver->global);
    driver->global = *global;
    driver->record = NULL;
    driver->context = NULL;
    driver->responses.size = 0;
    driver->fatal = false;
    drv_invalidate_pipeline(driver);
    hal_check_lost_work(driver->device);
    drv_reapply_forced_states(driver);
}

bool driver_restore_snapshot(struct driver *driver, const struct driver_snapshot *snapshot)
{
    uint64_t float_mode = hal_float_mode_enter();
    struct global_state global;
    drv_init_global_state(&global, &driver->allocator);
    bool copied = !snapshot || copy_global_state(&global, &snapshot->global);
    if (copied)
        replace_global_state(driver, &global);
    hal_float_mode_leave(float_mode);
    return copied;
}

void driver_snapshot_destroy(struct driver_snapshot *snapshot)
{
    if (!snapshot)
        return;
    uint64_t float_mode = hal_float_mode_enter();
    drv_free_global_state(&snapshot->global);
    hal_free(snapshot);
    hal_float_mode_leave(float_mode);
}
