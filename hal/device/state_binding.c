#include "device/state_binding.h"

#include "texture_cache/decoded_texture.h"
#include "vertex/vertex_format.h"

#include <assert.h>
#include <string.h>

static bool bind_samplers(struct hal_device *device, struct sampler_bindings *bindings, const struct hal_shader *shader,
                          unsigned group)
{
    unsigned required_mask = shader->program ? shader->program->sampler_mask : 0;
    if (device->dirty & group)
        bindings->valid_mask = 0;
    for (unsigned remaining = required_mask & ~bindings->valid_mask; remaining; remaining &= remaining - 1) {
        int unit = __builtin_ctz(remaining);
        struct bound_sampler *bound = &bindings->bound[unit];
        const struct hal_texture *texture = &shader->textures[unit];
        struct decoded_texture *texels = texture_cache_acquire(device, texture);
        if (!texels)
            return false;
        bool same = texels == bound->texels && sampler_matches(bound, texture);
        hal_free((void *)bound->texels);
        if (!same) {
            sampler_bind(bound, texture, texels);
            bindings->queued[unit] = NULL;
            device->dirty |= group;
        }
    }
    bindings->valid_mask = (uint16_t)required_mask;
    return true;
}

bool bind_textures(struct hal_device *device, const struct hal_pipeline *pipeline)
{
    return bind_samplers(device, &device->vertex_samplers, &pipeline->vertex_shader, HAL_CHANGED_VERTEX_SHADER) &&
           bind_samplers(device, &device->pixel_samplers, &pipeline->pixel_shader, HAL_CHANGED_PIXEL);
}

static bool bind_shader(struct hal_device *device, struct bound_shader *bound, struct sampler_bindings *bindings,
                        const struct hal_shader *shader)
{
    const struct hal_program *program = bound->program = shader->program;
    if (!program)
        return true;
    for (unsigned remaining = program->sampler_mask; remaining; remaining &= remaining - 1) {
        int unit = __builtin_ctz(remaining);
        if (!bindings->queued[unit] && pass_retain_blob(device, bindings->bound[unit].texels))
            bindings->queued[unit] = pass_copy(device, &bindings->bound[unit], sizeof(struct bound_sampler));
        bound->samplers[unit] = bindings->queued[unit];
        if (!bound->samplers[unit])
            return false;
    }
    bound->uniforms = pass_copy(device, shader->uniforms, program->uniform_words * sizeof(uint32_t));
    return bound->uniforms && pass_retain_blob(device, program);
}

static const struct bound_shader *bind_vertex_shader(struct hal_device *device, const struct hal_shader *shader)
{
    struct bound_shader *bound = pass_alloc(device, sizeof *bound);
    return bound && bind_shader(device, bound, &device->vertex_samplers, shader) ? bound : NULL;
}

/* Returns the line mode that takes effect in a draw. It is HAL_LINES_BLEND only if `output` does not blend. */
static enum hal_line_mode select_line_mode(const struct hal_device *device, const struct hal_output_state *output,
                                           bool draws_lines)
{
    if (!draws_lines || output->line_mode == HAL_LINES_ALIASED || device->open_pass->targets.samples > 1)
        return HAL_LINES_ALIASED;
    return output->blend ? HAL_LINES_SCALE_ALPHA : output->line_mode;
}

static const struct pixel_state *bind_pixel_state(struct hal_device *device, const struct hal_pipeline *pipeline,
                                                  enum hal_line_mode line_mode)
{
    struct pixel_state *state = pass_alloc(device, sizeof *state);
    if (!state || !bind_shader(device, &state->shader, &device->pixel_samplers, &pipeline->pixel_shader))
        return NULL;
    device->has_queued_pixel_loops |= state->shader.program->has_loops;
    struct hal_output_state output = pipeline->output;
    output.line_mode = line_mode;
    if (line_mode == HAL_LINES_BLEND) {
        output.blend = true;
        output.color = (struct hal_blend_equation){HAL_BLEND_SRC_ALPHA, HAL_BLEND_INV_SRC_ALPHA, HAL_BLEND_ADD};
        output.alpha = (struct hal_blend_equation){HAL_BLEND_ZERO, HAL_BLEND_ONE, HAL_BLEND_ADD};
    }
    if (output.stipple_pattern) {
        output.stipple_pattern = pass_copy(device, output.stipple_pattern, sizeof(uint32_t[HAL_STIPPLE_SIZE]));
        if (!output.stipple_pattern)
            return NULL;
    }
    pixel_state_compile(state, pipeline, &output, &device->open_pass->targets);

    if (!pipeline->observer && line_mode == HAL_LINES_ALIASED && simplify_for_opaque(&state->shader, &output)) {
        struct pixel_state *variant = pass_copy(device, state, sizeof *state);
        if (variant) {
            pixel_state_compile(variant, pipeline, &output, &device->open_pass->targets);
            variant->work_per_pixel = state->work_per_pixel;
        }
        state->opaque_variant = variant;
    }
    return state;
}

static const struct bound_layout *bind_layout(struct hal_device *device, const struct hal_layout *layout)
{
    struct bound_layout *bound = pass_alloc(device, sizeof *bound);
    if (!bound)
        return NULL;
    *bound = (struct bound_layout){*layout};
    for (int i = 0; i < HAL_MAX_ATTRIBUTES; i++) {
        struct hal_attribute *attribute = &bound->layout.attributes[i];
        if (attribute->type == HAL_ABSENT)
            continue;
        assert(attribute->type < HAL_ATTRIBUTE_TYPES && attribute->stream < HAL_MAX_STREAMS);
        uint8_t stream = 0;
        while (stream < bound->stream_count && bound->source_index[stream] != attribute->stream)
            stream++;
        bound->stream_count += stream == bound->stream_count;
        bound->source_index[stream] = attribute->stream;
        attribute->stream = stream;
        uint32_t end = attribute->offset + attribute_types[attribute->type].bytes;
        if (end > bound->vertex_bytes[stream])
            bound->vertex_bytes[stream] = end;
    }
    return bound;
}

static const struct hal_world *bind_world(struct hal_device *device, const struct hal_world *world)
{
    assert(world->blend_count <= 4);
    unsigned used = world->indexed && world->blend_count ? HAL_MAX_WORLDS : world->blend_count ? world->blend_count : 1;
    struct hal_world *copy = pass_copy(device, world, sizeof *world);
    if (!copy)
        return NULL;
    copy->count = world->count < used ? world->count : used;
    copy->matrices = pass_copy(device, world->matrices, copy->count * sizeof *world->matrices);
    return copy->matrices ? copy : NULL;
}

bool bind_state(struct hal_device *device, const struct hal_pipeline *pipeline, bool draws_lines)
{
    struct draw_state *state = &device->state;
    unsigned dirty = device->dirty;
    if (dirty & HAL_CHANGED_LAYOUT)
        state->layout = bind_layout(device, &pipeline->layout);
    if (dirty & HAL_CHANGED_WORLD)
        state->world = bind_world(device, &pipeline->world);
    if (dirty & HAL_CHANGED_CAMERA)
        state->camera = pass_copy(device, &pipeline->camera, sizeof pipeline->camera);
    if (dirty & HAL_CHANGED_MATERIAL)
        state->material = pass_copy(device, &pipeline->material, sizeof pipeline->material);
    if (dirty & HAL_CHANGED_LIGHTING)
        state->lighting = pass_copy(device, &pipeline->lighting, sizeof pipeline->lighting);
    if (dirty & HAL_CHANGED_TEXGEN)
        state->texgen = pass_copy(device, pipeline->texgen, sizeof pipeline->texgen);
    if (dirty & HAL_CHANGED_VERTEX_SHADER)
        state->vertex_shader = bind_vertex_shader(device, &pipeline->vertex_shader);
    if (dirty & HAL_CHANGED_RASTER)
        state->raster = pass_copy(device, &pipeline->raster, sizeof pipeline->raster);
    const enum hal_line_mode line_mode = select_line_mode(device, &pipeline->output, draws_lines);
    if (pipeline->pixel_shader.program &&
        (dirty & HAL_CHANGED_PIXEL || !state->pixel || state->pixel->flat != pipeline->raster.flat ||
         state->pixel->output.line_mode != line_mode))
        state->pixel = bind_pixel_state(device, pipeline, line_mode);

    bool bound = state->layout && state->world && state->camera && state->material && state->lighting &&
                 state->texgen && state->vertex_shader && state->raster &&
                 (state->pixel || !pipeline->pixel_shader.program);
    if (bound)
        device->dirty = 0;
    return bound;
}
