/* The vertex state of the pipeline: layout, streams, transforms, lights and texture coordinates. */
#include "dispatch/driver_private.h"

_Static_assert((int)DP2_INPUT_NONE == (int)HAL_MAX_ATTRIBUTES && DP2_DECL_UNUSED + 1 == HAL_ATTRIBUTE_TYPES,
               "inputs and element types are numbered as the HAL numbers them");

const struct dp2_vertex_layout *drv_get_declared_layout(struct driver *driver, struct vertex_source source,
                                                        struct dp2_vertex_layout *scratch)
{
    uint32_t layout = source.kind == FROM_CALL ? source.fvf : driver->context->state.layout;
    if (source.kind != FROM_CALL && layout & 1) {
        const struct shader_object *object = drv_get_layout_object(driver->context);
        if (!object)
            drv_report(driver, DRIVER_DEAD_HANDLE, "the vertex layout, handle %u, does not exist", layout);
        return object ? &object->layout : NULL;
    }
    struct dp2_error error;
    if (layout && dp2_decode_fvf(scratch, layout, &error))
        return scratch;
    if (layout)
        drv_report(driver, DRIVER_NO_LAYOUT, "FVF 0x%x is invalid: %s", layout, error.message);
    else
        drv_report(driver, DRIVER_NO_LAYOUT, "no FVF or vertex declaration is set");
    return NULL;
}

static void read_element(struct pipeline *pipeline, unsigned attribute, const struct dp2_element *element)
{
    if (attribute >= HAL_MAX_ATTRIBUTES)
        return;
    pipeline->tessellator.inputs[attribute] = *element;
    pipeline->tessellator.attribute_mask |= 1u << attribute;
    if (element->type == DP2_DECL_UNUSED)
        return;
    pipeline->hal.layout.attributes[attribute] =
        (struct hal_attribute){HAL_FLOAT1 + element->type, element->stream, element->offset};
    pipeline->stream_mask |= 1u << element->stream;
    if ((element->usage == DP2_USAGE_POSITION || element->usage == DP2_USAGE_POSITIONT) && !element->usage_index)
        pipeline->position_stream_mask |= 1u << element->stream;
}

static const struct dp2_element *find_element(const struct dp2_vertex_layout *layout, struct shader_semantic input)
{
    for (const struct dp2_element *element = layout->elements; element < layout->elements + layout->count; element++)
        if (element->usage == input.usage && element->usage_index == input.usage_index)
            return element;
    return NULL;
}

/* Transformed vertices pass ps_3_0 its inputs, of any usage, through the texture coordinate sets. */
static void route_to_pixel_shader(struct pipeline *pipeline, const struct dp2_vertex_layout *layout)
{
    const struct shader_semantics *inputs = &shader_get_info(pipeline->pixel_shader)->inputs;
    for (const struct shader_semantic *input = inputs->items; input < inputs->items + inputs->count; input++) {
        unsigned set = input->slot - HAL_SLOT_TEXCOORD0;
        const struct dp2_element *element = find_element(layout, *input);
        if (set >= DP2_BLEND_STAGES)
            continue;
        pipeline->hal.layout.attributes[HAL_IN_TEXCOORD0 + set] = (struct hal_attribute){0};
        pipeline->tessellator.attribute_mask &= ~(1u << (HAL_IN_TEXCOORD0 + set));
        if (element)
            read_element(pipeline, HAL_IN_TEXCOORD0 + set, element);
    }
}

static void route_elements(struct driver *driver, const struct dp2_vertex_layout *layout)
{
    struct pipeline *pipeline = &driver->pipeline;
    const struct driver_state *state = &driver->context->state;
    const struct shader *shader = pipeline->vertex_shader;
    const struct shader_semantics *inputs = shader ? &shader_get_info(shader)->inputs : NULL;
    if (inputs && inputs->count && (state->vertex_function || !state->layout_is_shader)) {
        for (const struct shader_semantic *input = inputs->items; input < inputs->items + inputs->count; input++) {
            const struct dp2_element *element = find_element(layout, *input);
            if (element)
                read_element(pipeline, input->slot, element);
        }
        return;
    }
    /* Before DirectX 8, the point size element was a reserved word. */
    for (unsigned i = 0; i < layout->count; i++)
        if (layout->inputs[i] != DP2_INPUT_PSIZE || state->version >= 8 || shader)
            read_element(pipeline, layout->inputs[i], &layout->elements[i]);
    if (!shader && drv_is_ps3(pipeline->pixel_shader))
        route_to_pixel_shader(pipeline, layout);
}

bool drv_build_layout(struct driver *driver)
{
    struct pipeline *pipeline = &driver->pipeline;
    struct driver_context *context = driver->context;
    struct dp2_vertex_layout scratch;
    const struct dp2_vertex_layout *layout = drv_get_declared_layout(driver, pipeline->source, &scratch);
    if (!layout)
        return false;

    bool programmable = !layout->transformed && pipeline->source.kind != FROM_CALL;
    struct shader *vertex_shader = programmable ? drv_get_selected_shader(context, DRIVER_VERTEX) : NULL;
    if (vertex_shader || pipeline->vertex_shader || layout->transformed != pipeline->hal.layout.screen_space)
        context->dirty |= DIRTY_VERTEX_PROGRAM | DIRTY_CAMERA | DIRTY_RASTER;
    context->dirty |= DIRTY_STREAMS | DIRTY_TEXGEN;
    pipeline->vertex_shader = vertex_shader;
    pipeline->pixel_shader = drv_get_selected_shader(context, DRIVER_PIXEL);

    pipeline->hal.layout = (struct hal_layout){.screen_space = layout->transformed};
    pipeline->stream_mask = pipeline->position_stream_mask = 0;
    pipeline->tessellator.attribute_mask = 0;
    route_elements(driver, layout);
    drv_build_tessellator_layout(driver, layout);
    return vertex_shader || pipeline->hal.layout.attributes[HAL_IN_POSITION].type ||
           drv_report(driver, DRIVER_NO_LAYOUT, "the vertex layout has no position");
}

static struct surface *find_bound_buffer(const struct driver *driver, uint32_t handle)
{
    struct surface *surface = drv_find_surface(driver, drv_get_space(driver), handle);
    return surface && surface->info.buffer ? surface : NULL;
}

bool drv_build_streams(struct driver *driver)
{
    struct pipeline *pipeline = &driver->pipeline;
    const struct driver_state *state = &driver->context->state;
    if (pipeline->source.kind == FROM_CALL || pipeline->source.kind == FROM_PATCH)
        return true;
    pipeline->index_buffer = find_bound_buffer(driver, state->index_buffer);
    FOR_EACH_BIT(i, pipeline->stream_mask)
    {
        bool is_ignored = i > 0 && pipeline->source.kind == FROM_STREAM0;
        uint32_t handle = is_ignored ? 0 : state->streams[i].buffer;
        pipeline->buffers[i] = find_bound_buffer(driver, handle);
        if (pipeline->buffers[i] || (state->streams[i].user_memory && !is_ignored))
            continue;
        if (pipeline->position_stream_mask >> i & 1)
            return drv_report(driver, DRIVER_UNBOUND_STREAM, "stream %u holds the position, but %s", i,
                              is_ignored ? "the draw reads only stream 0" : "has no vertex buffer");
        drv_validate_binding(driver, handle, USAGE_BUFFER, "vertex buffer");
    }
    return true;
}

bool drv_build_world(struct driver *driver)
{
    const struct driver_context *context = driver->context;
    const struct driver_state *state = &context->state;
    struct hal_world world = {.matrices = &state->matrices[DRIVER_WORLD0], .count = 1};
    uint32_t blend = state->render[DP2_RS_VERTEXBLEND];
    if (blend == DP2_VBF_TWEENING) {
        world.tween = true;
        world.tween_factor = drv_get_float_render_state(state, DP2_RS_TWEENFACTOR);
    } else if (blend == DP2_VBF_0WEIGHTS ||
               drv_get_enum_render_state(driver, DP2_RS_VERTEXBLEND, 0, DP2_VBF_3WEIGHTS)) {
        world.blend_count = world.count = blend == DP2_VBF_0WEIGHTS ? 1 : blend + 1;
        world.indexed = state->render[DP2_RS_INDEXEDVERTEXBLENDENABLE];
        /* The first matrix that was never set represents all the identity matrices after it. */
        if (world.indexed && context->world_matrix_count >= world.count)
            world.count = context->world_matrix_count + (context->world_matrix_count < HAL_MAX_WORLDS);
    }
    driver->pipeline.hal.world = world;
    return true;
}

static void build_clip_planes(struct driver *driver, struct hal_camera *camera)
{
    const struct driver_state *state = &driver->context->state;
    uint32_t enabled = state->render[DP2_RS_CLIPPING] ? state->render[DP2_RS_CLIPPLANEENABLE] : 0;
    camera->clip_plane_count = 0;
    if (!enabled)
        return;
    struct hal_matrix to_world =
        driver->pipeline.vertex_shader ? drv_make_identity_matrix() : hal_matrix_invert(&camera->view);
    FOR_EACH_BIT(i, enabled)
    {
        const float *plane = state->clip_planes[i];
        if (!plane[0] && !plane[1] && !plane[2] && !plane[3])
            continue;
        if (camera->clip_plane_count == HAL_MAX_CLIP_PLANES) {
            drv_report(driver, DRIVER_BAD_INDEX, "CLIPPLANEENABLE is 0x%x; expected at most %d enabled planes", enabled,
                       HAL_MAX_CLIP_PLANES);
            return;
        }
        float *transformed = camera->clip_planes[camera->clip_plane_count++];
        for (unsigned row = 0; row < 4; row++) {
            const float *m = to_world.m[row];
            transformed[row] = m[0] * plane[0] + m[1] * plane[1] + m[2] * plane[2] + m[3] * plane[3];
        }
    }
}

bool drv_build_camera(struct driver *driver)
{
    const struct driver_state *state = &driver->context->state;
    const uint32_t *render = state->render;
    struct hal_camera *camera = &driver->pipeline.hal.camera;
    camera->view = state->matrices[DRIVER_VIEW];
    camera->projection = state->matrices[DRIVER_PROJECTION];
    build_clip_planes(driver, camera);
    camera->normalize_normals = render[DP2_RS_NORMALIZENORMALS];
    camera->local_viewer = render[DP2_RS_LOCALVIEWER];

    bool vertex_fog = render[DP2_RS_FOGENABLE] && !render[DP2_RS_FOGTABLEMODE];
    camera->fog =
        vertex_fog ? drv_get_enum_render_state(driver, DP2_RS_FOGVERTEXMODE, 0, DP2_FOG_LINEAR) : HAL_FOG_FROM_VERTEX;
    camera->range_fog = render[DP2_RS_RANGEFOGENABLE];
    camera->fog_start = drv_get_float_render_state(state, DP2_RS_FOGSTART);
    camera->fog_end = drv_get_float_render_state(state, DP2_RS_FOGEND);
    camera->fog_density = drv_get_float_render_state(state, DP2_RS_FOGDENSITY);

    camera->scale_points = render[DP2_RS_POINTSCALEENABLE];
    for (unsigned i = 0; i < 3; i++)
        camera->point_scale[i] = drv_get_float_render_state(state, DP2_RS_POINTSCALE_A + i);
    return true;
}

static void transform_light(struct hal_light *dest, const struct dp2_light *source, const struct hal_matrix *view)
{
    *dest = (struct hal_light){.type = source->type - DP2_LIGHT_POINT,
                               .range = source->range,
                               .falloff = source->falloff,
                               .theta = source->theta,
                               .phi = source->phi};
    const float(*m)[4] = view->m, *p = source->position, *d = source->direction;
    for (unsigned i = 0; i < 3; i++) {
        dest->diffuse[i] = source->diffuse[i];
        dest->specular[i] = source->specular[i];
        dest->ambient[i] = source->ambient[i];
        dest->attenuation[i] = source->attenuation[i];
        dest->position[i] = p[0] * m[0][i] + p[1] * m[1][i] + p[2] * m[2][i] + m[3][i];
        dest->direction[i] = d[0] * m[0][i] + d[1] * m[1][i] + d[2] * m[2][i];
    }
}

bool drv_build_lighting(struct driver *driver)
{
    static const uint8_t source_states[HAL_MATERIAL_COMPONENTS] = {[HAL_DIFFUSE] = DP2_RS_DIFFUSEMATERIALSOURCE,
                                                                   [HAL_AMBIENT] = DP2_RS_AMBIENTMATERIALSOURCE,
                                                                   [HAL_SPECULAR] = DP2_RS_SPECULARMATERIALSOURCE,
                                                                   [HAL_EMISSIVE] = DP2_RS_EMISSIVEMATERIALSOURCE};
    const struct driver_state *state = &driver->context->state;
    struct hal_lighting *lighting = &driver->pipeline.hal.lighting;
    lighting->enabled = state->render[DP2_RS_LIGHTING];
    lighting->specular = state->render[DP2_RS_SPECULARENABLE];
    lighting->light_count = 0;
    if (!lighting->enabled)
        return true;

    for (unsigned i = 0; i < HAL_MATERIAL_COMPONENTS; i++)
        lighting->sources[i] =
            state->render[DP2_RS_COLORVERTEX]
                ? drv_get_enum_render_state(driver, source_states[i], DP2_MCS_MATERIAL, DP2_MCS_COLOR2)
                : HAL_FROM_MATERIAL;
    float ambient[4];
    drv_unpack_color(state->render[DP2_RS_AMBIENT], ambient);
    memcpy(lighting->ambient, ambient, sizeof lighting->ambient);

    unsigned enabled_count = 0;
    for (const struct light *light = driver->context->heap.enabled_lights; light; light = light->next) {
        const struct dp2_light *data = &light->light.data;
        if (++enabled_count > HAL_MAX_LIGHTS) {
            drv_report(driver, DRIVER_TOO_MANY_LIGHTS,
                       "more than %d lights are enabled; light %u and those enabled later are ignored", HAL_MAX_LIGHTS,
                       light->light.index);
            break;
        }
        if (data->type >= DP2_LIGHT_POINT && data->type <= DP2_LIGHT_DIRECTIONAL)
            transform_light(&lighting->lights[lighting->light_count++], data, &state->matrices[DRIVER_VIEW]);
        else
            drv_report(driver, DRIVER_BAD_VALUE, "light %u has type %u; expected 1 to 3", light->light.index,
                       data->type);
    }
    return true;
}

static unsigned get_component_count(struct hal_attribute attribute)
{
    static const uint8_t counts[HAL_ATTRIBUTE_TYPES] = {
        [HAL_FLOAT1] = 1,   [HAL_FLOAT2] = 2, [HAL_FLOAT3] = 3, [HAL_SHORT2] = 2, [HAL_SHORT2N] = 2,
        [HAL_USHORT2N] = 2, [HAL_UDEC3] = 3,  [HAL_DEC3N] = 3,  [HAL_HALF2] = 2};
    return !attribute.type ? 0 : counts[attribute.type] ? counts[attribute.type] : 4;
}

static enum hal_texgen_source get_texgen_source(struct driver *driver, unsigned stage)
{
    uint32_t index = driver->context->state.stages[stage][DP2_TSS_TEXCOORDINDEX];
    if (index >> 16 <= HAL_GEN_SPHERE_MAP)
        return index >> 16;
    drv_report(driver, DRIVER_BAD_VALUE, "stage %u's TEXCOORDINDEX is 0x%x; expected a generation mode of at most %d",
               stage, index, HAL_GEN_SPHERE_MAP);
    return HAL_GEN_COPY;
}

/* Returns true if the states of `stage` determine its coordinate slot. ps_3_0 may use the slot for another usage. */
static bool is_stage_slot(const struct pipeline *pipeline, unsigned stage)
{
    if (!drv_is_ps3(pipeline->pixel_shader))
        return true;
    const struct shader_semantics *inputs = &shader_get_info(pipeline->pixel_shader)->inputs;
    for (const struct shader_semantic *input = inputs->items; input < inputs->items + inputs->count; input++)
        if (input->usage == DP2_USAGE_TEXCOORD && input->usage_index == stage)
            return !pipeline->hal.layout.screen_space;
    return false;
}

/* Returns the channel that the stage divides by, or 0. */
static unsigned build_stage_texgen(struct driver *driver, unsigned stage, struct hal_texgen *texgen)
{
    enum { W_CHANNEL = 3 };
    const struct pipeline *pipeline = &driver->pipeline;
    const struct driver_state *state = &driver->context->state;
    uint32_t flags = state->stages[stage][DP2_TSS_TEXTURETRANSFORMFLAGS], count = flags & ~DP2_TTFF_PROJECTED;
    bool projected = flags & DP2_TTFF_PROJECTED;
    /* On Windows, COUNT1 and invalid counts act as DISABLE. */
    if (count < DP2_TTFF_COUNT2 || count > DP2_TTFF_COUNT4)
        count = 0;

    texgen->source = HAL_GEN_COPY;
    texgen->set = stage;
    texgen->transform = texgen->projected = false;
    texgen->output_count = 4;
    if (pipeline->vertex_shader || !is_stage_slot(pipeline, stage))
        return projected ? W_CHANNEL : 0;

    texgen->set = state->stages[stage][DP2_TSS_TEXCOORDINDEX] % DP2_BLEND_STAGES;
    unsigned size = get_component_count(pipeline->hal.layout.attributes[HAL_IN_TEXCOORD0 + texgen->set]);
    /* Transformed vertices skip vertex processing, so their divisor is not copied to w. */
    if (pipeline->hal.layout.screen_space)
        return !projected ? 0 : count && count <= size ? count - 1 : size > 2 ? size - 1 : 0;

    texgen->source = get_texgen_source(driver, stage);
    texgen->transform = count;
    texgen->output_count = count ? count : texgen->source != HAL_GEN_COPY ? 3 : size ? size : 4;
    texgen->projected = projected;
    if (texgen->transform)
        texgen->matrix = state->matrices[DRIVER_TEXTURE_MATRIX0 + stage];
    return projected ? W_CHANNEL : 0;
}

bool drv_build_texgen(struct driver *driver)
{
    struct pipeline *pipeline = &driver->pipeline;
    for (unsigned stage = 0; stage < DP2_BLEND_STAGES; stage++) {
        unsigned divisor = build_stage_texgen(driver, stage, &pipeline->hal.texgen[stage]);
        if (divisor != pipeline->divisors[stage])
            driver->context->dirty |= DIRTY_PIXEL_PROGRAM;
        pipeline->divisors[stage] = divisor;
    }
    return true;
}
