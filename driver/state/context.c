#include "capture_reader.h"
#include "dispatch/driver_private.h"
#include "tessellation/patch_object.h"

#include <utlist.h>

int driver_get_stage_index(uint32_t stage)
{
    if (stage < DP2_PIXEL_SAMPLERS)
        return (int)stage;
    uint32_t beyond = stage - DP2_DMAP_SAMPLER;
    return beyond <= DP2_VERTEX_SAMPLERS ? (int)(DP2_PIXEL_SAMPLERS + beyond) : -1;
}

uint32_t driver_get_stage_number(unsigned index)
{
    return index < DP2_PIXEL_SAMPLERS ? index : index - DP2_PIXEL_SAMPLERS + DP2_DMAP_SAMPLER;
}

int driver_get_stage_state_index(uint32_t state)
{
    if (state < DP2_TSS_COUNT)
        return (int)state;
    uint32_t field = state - DP2_TSS_FIRST_OVERRIDE;
    return field < DP2_SAMPLER_FIELDS ? (int)(DRIVER_FIRST_OVERRIDE + field) : -1;
}

uint32_t driver_get_stage_state_number(unsigned index)
{
    return index < DRIVER_FIRST_OVERRIDE ? index : index - DRIVER_FIRST_OVERRIDE + DP2_TSS_FIRST_OVERRIDE;
}

void driver_init_default_state(struct driver_state *state, uint32_t version, bool has_depth)
{
    memset(state, 0, sizeof *state);
    state->version = version;
    for (unsigned i = 0; i < DP2_RS_COUNT; i++)
        state->render[i] = dp2_get_render_state_default(i, version, has_depth);
    for (unsigned stage = 0; stage < DRIVER_STAGES; stage++) {
        for (unsigned i = 0; i < DRIVER_FIRST_OVERRIDE; i++)
            state->stages[stage][i] = dp2_get_stage_state_default(driver_get_stage_number(stage), i, version);
        for (unsigned i = DRIVER_FIRST_OVERRIDE; i < DRIVER_STAGE_STATES; i++)
            state->stages[stage][i] = DP2_NO_OVERRIDE;
    }
    state->legacy_alpha = version <= 5;
    state->z_range[1] = 1;
    for (unsigned i = 0; i < DRIVER_MATRICES; i++)
        state->matrices[i] = drv_make_identity_matrix();
    for (unsigned i = 0; i < HAL_MAX_STREAMS; i++)
        state->streams[i].frequency = 1;
}

static void init_heap(struct context_heap *heap, const struct allocator *allocator)
{
    const struct hash_map empty = {allocator};
    *heap = (struct context_heap){.lights = empty,
                                  .objects = empty,
                                  .state_sets = empty,
                                  .queries = empty,
                                  .patches = empty,
                                  .border_colors = empty};
}

void drv_free_context(struct driver_context *context)
{
    struct context_heap *heap = &context->heap;
    HASH_MAP_FOR_EACH(struct shader_object *, object, &heap->objects)
        drv_release_shader_object(*object);
    HASH_MAP_FOR_EACH(struct byte_buffer, set, &heap->state_sets)
        byte_buffer_free(set);
    HASH_MAP_FOR_EACH(struct patch_object *, object, &heap->patches)
        drv_release_patch_object(*object);
    hash_map_clear(&heap->patches);
    hash_map_clear(&heap->lights);
    hash_map_clear(&heap->objects);
    hash_map_clear(&heap->state_sets);
    hash_map_clear(&heap->queries);
    hash_map_clear(&heap->border_colors);
    for (unsigned type = 0; type < DRIVER_CONSTANT_TYPES; type++)
        byte_buffer_free(&heap->software_constants[type]);
    byte_buffer_free(&heap->responses);
}

static bool copy_buffer(struct byte_buffer *dest, const struct byte_buffer *source)
{
    dest->allocator = source->allocator;
    return !source->size || byte_buffer_append(dest, source->bytes, source->size);
}

static bool copy_sets(struct hash_map *dest, const struct hash_map *source)
{
    HASH_MAP_FOR_EACH(const struct byte_buffer, set, source) {
        struct byte_buffer *copy = hash_map_find_or_add(dest, hash_map_get_key(set), sizeof *copy);
        if (!copy || !copy_buffer(copy, set))
            return false;
    }
    return true;
}

bool drv_copy_context(struct driver_context *dest, const struct driver_context *source)
{
    *dest = *source;
    init_heap(&dest->heap, source->heap.lights.allocator);
    struct context_heap *dest_heap = &dest->heap;
    const struct context_heap *source_heap = &source->heap;

    bool copied = hash_map_copy(&dest_heap->objects, &source_heap->objects);
    HASH_MAP_FOR_EACH(struct shader_object *, object, &dest_heap->objects)
        (*object)->reference_count++;
    copied &= hash_map_copy(&dest_heap->patches, &source_heap->patches);
    HASH_MAP_FOR_EACH(struct patch_object *, object, &dest_heap->patches)
        (*object)->reference_count++;
    if (!copied || !hash_map_copy(&dest_heap->lights, &source_heap->lights))
        return false;
    for (const struct light *light = source_heap->enabled_lights; light; light = light->next) {
        struct light *copy = hash_map_find(&dest_heap->lights, light->light.index);
        DL_APPEND(dest_heap->enabled_lights, copy);
    }
    for (unsigned type = 0; type < DRIVER_CONSTANT_TYPES; type++)
        if (!copy_buffer(&dest_heap->software_constants[type], &source_heap->software_constants[type]))
            return false;
    return copy_sets(&dest_heap->state_sets, &source_heap->state_sets) &&
           hash_map_copy(&dest_heap->queries, &source_heap->queries) &&
           hash_map_copy(&dest_heap->border_colors, &source_heap->border_colors) &&
           copy_buffer(&dest_heap->responses, &source_heap->responses);
}

static void remove_context(struct driver *driver, struct driver_context *context)
{
    drv_count_samples(driver, NULL, 0);
    drv_invalidate_pipeline(driver);
    drv_free_context(context);
    hash_map_remove(&driver->global.contexts, context);
}

void drv_create_context(struct driver *driver, const struct capture_context *record)
{
    if (!capture_is_valid_version(record->version)) {
        drv_report(driver, DRIVER_BAD_RECORD, "context %u has DirectX version %u; expected 3 or 5 to 9", record->handle,
                   record->version);
        return;
    }
    struct driver_context *context = hash_map_find(&driver->global.contexts, record->handle);
    if (context)
        remove_context(driver, context);
    context = hash_map_find_or_add(&driver->global.contexts, record->handle, sizeof *context);
    if (!context) {
        drv_report_out_of_memory(driver, "a context");
        return;
    }

    init_heap(&context->heap, &driver->allocator);
    struct driver_state *state = &context->state;
    driver_init_default_state(state, record->version, record->depth != 0);
    state->context = record->handle;
    state->space = drv_get_space(driver);
    state->targets[0] = drv_validate_binding(driver, record->target, USAGE_COLOR, "target");
    state->depth = drv_validate_binding(driver, record->depth, USAGE_DEPTH, "depth buffer");
    const struct driver_surface *target = driver_get_render_target(driver, context, 0);
    if (target) {
        driver_get_image_size(target, &state->viewport.width, &state->viewport.height);
        state->scissor = hal_image_get_rect(target->image);
    }
    drv_apply_forced_states(driver, context, (const struct driver_forced_state *)driver->forced_states.bytes,
                            driver->forced_states.size / sizeof(struct driver_forced_state));
    driver->global.values.current_context = record->handle;
}

void drv_destroy_context(struct driver *driver, uint32_t handle)
{
    struct driver_context *context = hash_map_find(&driver->global.contexts, handle);
    if (context)
        remove_context(driver, context);
    else
        drv_report(driver, DRIVER_DEAD_HANDLE, "context %u does not exist", handle);
}

const struct driver_context *driver_find_context(const struct driver *driver, uint32_t handle)
{
    return hash_map_find(&driver->global.contexts, handle);
}

const struct driver_context *driver_get_next_context(const struct driver *driver, const struct driver_context *context)
{
    return hash_map_get_next(&driver->global.contexts, context);
}

const struct driver_context *driver_get_current_context(const struct driver *driver)
{
    return driver->context ? driver->context : driver_find_context(driver, driver->global.values.current_context);
}

const struct driver_state *driver_get_state(const struct driver_context *context)
{
    return &context->state;
}

const struct driver_light *driver_get_next_light(const struct driver_context *context, const struct driver_light *light)
{
    return hash_map_get_next(&context->heap.lights, light);
}

const struct driver_surface *driver_get_render_target(const struct driver *driver, const struct driver_context *context,
                                                      unsigned index)
{
    assert(index < HAL_MAX_TARGETS);
    return driver_find_surface(driver, context->state.space, context->state.targets[index]);
}

const struct driver_surface *driver_get_depth_buffer(const struct driver *driver, const struct driver_context *context)
{
    return driver_find_surface(driver, context->state.space, context->state.depth);
}

const struct driver_surface *driver_get_texture(const struct driver *driver, const struct driver_context *context,
                                                unsigned stage_index)
{
    assert(stage_index < DRIVER_STAGES);
    return driver_find_surface(driver, context->state.space, context->state.stages[stage_index][DP2_TSS_TEXTUREMAP]);
}
