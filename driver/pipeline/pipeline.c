#include "dispatch/driver_private.h"

uint32_t drv_get_valid_state(const struct driver_state *values, enum dp2_render_state state, uint32_t first,
                             uint32_t last)
{
    uint32_t value = values->render[state];
    return value >= first && value <= last ? value : dp2_get_render_state_default(state, values->version, false);
}

uint32_t drv_get_enum_render_state(struct driver *driver, enum dp2_render_state state, uint32_t first, uint32_t last)
{
    const struct driver_state *values = &driver->context->state;
    uint32_t value = values->render[state];
    if (value < first || value > last)
        drv_report(driver, DRIVER_BAD_VALUE, "%s is %u; expected %u to %u, so the default is used",
                   dp2_get_render_state_info(state)->name, value, first, last);
    return drv_get_valid_state(values, state, first, last);
}

static void invalidate_for_draw(struct pipeline *pipeline, struct driver_context *context, struct vertex_source source,
                                bool traced)
{
    if (pipeline->context != context) {
        context->dirty = DIRTY_ALL;
        context->dirty_float_count[DRIVER_VERTEX] = context->dirty_float_count[DRIVER_PIXEL] = DRIVER_FLOAT_CONSTANTS;
        pipeline->context = context;
        pipeline->auto_mipmaps = false;
    }
    if (source.kind != pipeline->source.kind || source.fvf != pipeline->source.fvf ||
        (pipeline->tessellator.draws_n_patches && source.is_triangles != pipeline->source.is_triangles))
        context->dirty |= DIRTY_LAYOUT;
    if (traced != pipeline->traced)
        context->dirty |= DIRTY_VERTEX_PROGRAM | DIRTY_PIXEL_PROGRAM;
    pipeline->source = source;
    pipeline->traced = traced;
}

static bool build_material(struct driver *driver)
{
    driver->pipeline.hal.material = driver->context->state.material;
    return true;
}

/* In execution order: a builder may invalidate the parts after its own. */
static const struct builder {
    bool (*build)(struct driver *driver);
    unsigned dirty, hal_changed_flags;
} builders[] = {
    {drv_build_layout, DIRTY_LAYOUT, HAL_CHANGED_LAYOUT},
    {drv_build_streams, DIRTY_STREAMS, 0},
    {drv_build_targets, DIRTY_TARGETS, HAL_CHANGED_TARGETS},
    {drv_build_world, DIRTY_WORLD, HAL_CHANGED_WORLD},
    {drv_build_camera, DIRTY_CAMERA, HAL_CHANGED_CAMERA},
    {build_material, DIRTY_MATERIAL, HAL_CHANGED_MATERIAL},
    {drv_build_lighting, DIRTY_LIGHTING, HAL_CHANGED_LIGHTING},
    {drv_build_texgen, DIRTY_TEXGEN, HAL_CHANGED_TEXGEN},
    {drv_bind_textures, DIRTY_TEXTURES | DIRTY_SOME_TEXTURES, HAL_CHANGED_PIXEL},
    {drv_build_vertex_program, DIRTY_VERTEX_PROGRAM, HAL_CHANGED_VERTEX_SHADER},
    {drv_build_vertex_uniforms, DIRTY_VERTEX_UNIFORMS, HAL_CHANGED_VERTEX_SHADER},
    {drv_build_pixel_program, DIRTY_PIXEL_PROGRAM, HAL_CHANGED_PIXEL},
    {drv_build_pixel_uniforms, DIRTY_PIXEL_UNIFORMS, HAL_CHANGED_PIXEL},
    {drv_build_output, DIRTY_OUTPUT, HAL_CHANGED_PIXEL},
    {drv_build_raster, DIRTY_RASTER, HAL_CHANGED_RASTER},
};

bool drv_update_pipeline(struct driver *driver, struct vertex_source source, bool traced)
{
    struct pipeline *pipeline = &driver->pipeline;
    struct driver_context *context = driver->context;
    invalidate_for_draw(pipeline, context, source, traced);
    for (const struct builder *builder = builders; context->dirty; builder++) {
        assert(builder < builders + sizeof builders / sizeof *builders);
        if (!(context->dirty & builder->dirty))
            continue;
        /* A part that fails stays dirty, so that the next draw is dropped too. */
        if (!builder->build(driver))
            return false;
        context->dirty &= ~builder->dirty;
        pipeline->changed |= builder->hal_changed_flags;
    }
    if (pipeline->color_key_mask && pipeline->changed & HAL_CHANGED_PIXEL)
        drv_bind_key_masks(pipeline);
    return true;
}
