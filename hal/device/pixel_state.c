#include "device/pixel_state.h"

#include "device/render_pass.h"
#include "device/work_count.h"
#include "texture_cache/decoded_texture.h"

#include <assert.h>
#include <string.h>

/* The passing differences are `count` integers from `first`, modulo 2^32. No difference exceeds 2^30 in magnitude. */
static struct comparison compile_comparison(enum hal_compare compare)
{
    enum { MAX_DIFFERENCE = 1 << 30 };
    static const struct {
        int32_t first;
        uint32_t count;
    } passing[] = {
        [HAL_NEVER] = {0, 0},
        [HAL_LESS] = {-MAX_DIFFERENCE, MAX_DIFFERENCE},
        [HAL_EQUAL] = {0, 1},
        [HAL_LESS_EQUAL] = {-MAX_DIFFERENCE, MAX_DIFFERENCE + 1},
        [HAL_GREATER] = {1, MAX_DIFFERENCE},
        [HAL_NOT_EQUAL] = {1, UINT32_MAX},
        [HAL_GREATER_EQUAL] = {0, MAX_DIFFERENCE},
        [HAL_ALWAYS] = {-MAX_DIFFERENCE, 2u * MAX_DIFFERENCE},
    };
    assert(compare <= HAL_ALWAYS);
    return (struct comparison){(int32_t)(0x80000000 - (uint32_t)passing[compare].first),
                               (int32_t)(0x80000000 + passing[compare].count)};
}

static struct stencil_formula compile_stencil_op(enum hal_stencil_op op, int32_t reference, int32_t max)
{
    bool reads_old_value = op != HAL_STENCIL_ZERO && op != HAL_STENCIL_REPLACE;
    bool saturates = op == HAL_STENCIL_INCR_SAT || op == HAL_STENCIL_DECR_SAT;
    int32_t xor_mask = op == HAL_STENCIL_REPLACE ? reference : op == HAL_STENCIL_INVERT ? max : 0;
    int32_t add =
        (op == HAL_STENCIL_INCR_SAT || op == HAL_STENCIL_INCR) - (op == HAL_STENCIL_DECR_SAT || op == HAL_STENCIL_DECR);
    /* Without saturation the write mask does the wrapping. */
    return (struct stencil_formula){reads_old_value ? max : 0, xor_mask, add, saturates ? 0 : -1,
                                    saturates ? max : max + 1};
}

static struct stencil_state compile_stencil_state(const struct hal_depth_state *depth, const struct tiled_image *buffer)
{
    int32_t max = depth->stencil && buffer->data ? (1 << buffer->bits[1]) - 1 : 0;
    if (!max)
        return (struct stencil_state){0};
    struct stencil_state stencil = {.reference = depth->reference & depth->read_mask & max,
                                    .read_mask = depth->read_mask,
                                    .write_mask = depth->write_mask & max};
    for (int face_index = 0; face_index < 2; face_index++) {
        const struct hal_stencil_face *face = &depth->face[face_index];
        const enum hal_stencil_op ops[STENCIL_OUTCOMES] = {face->compare == HAL_ALWAYS ? HAL_STENCIL_KEEP : face->fail,
                                                           face->depth_fail, face->pass};
        stencil.tests |= face->compare != HAL_ALWAYS;
        stencil.face[face_index].comparison = compile_comparison(face->compare);
        for (int outcome = 0; outcome < STENCIL_OUTCOMES; outcome++) {
            stencil.face[face_index].formulas[outcome] = compile_stencil_op(ops[outcome], depth->reference & max, max);
            if (ops[outcome] != HAL_STENCIL_KEEP && stencil.write_mask)
                stencil.writes |= 1u << outcome;
        }
    }
    stencil.two_sided = memcmp(&stencil.face[0], &stencil.face[1], sizeof stencil.face[0]) != 0;
    return stencil;
}

static bool is_additive_equation(const struct hal_blend_equation *equation, enum hal_blend_factor source,
                                 enum hal_blend_factor dest)
{
    return equation->op == HAL_BLEND_ADD && equation->source == source && equation->dest == dest;
}

static bool has_blend_factors(const struct hal_output_state *output, enum hal_blend_factor source,
                              enum hal_blend_factor dest)
{
    return is_additive_equation(&output->color, source, dest) && is_additive_equation(&output->alpha, source, dest);
}

/* Sets the write masks and `target_mask` of `state`. Returns true if every channel of every target is overwritten. */
static bool select_targets(struct pixel_state *state, const struct pass_targets *targets)
{
    const struct hal_program *program = state->shader.program;
    struct hal_output_state *output = &state->output;
    output->blend &= !has_blend_factors(output, HAL_BLEND_ONE, HAL_BLEND_ZERO);
    bool preserves_dest = output->blend && has_blend_factors(output, HAL_BLEND_ZERO, HAL_BLEND_ONE),
         replaces = !output->blend;

    for (int i = 0; i < HAL_MAX_TARGETS; i++) {
        const uint32_t *floats = program->outputs[HAL_SLOT_TARGET0 + i];
        bool produced = floats[0] || floats[1] || floats[2] || floats[3] || (i == 0 && program->color_output);
        uint8_t channel_mask = 0;
        for (int channel = 0; channel < 4 && targets->color[i].data; channel++)
            channel_mask |= (uint8_t)((targets->color[i].bits[channel] != 0) << channel);
        output->write_mask[i] &= produced && !preserves_dest ? channel_mask : 0;
        replaces &= output->write_mask[i] == channel_mask;
        state->target_mask |= (uint8_t)((output->write_mask[i] != 0) << i);
    }
    return replaces;
}

static enum raster_path select_raster_path(const struct pixel_state *state)
{
    const struct stencil_state *stencil = &state->stencil;
    if (state->w_buffer)
        return RASTER_GENERAL;
    if (state->late_z)
        return state->depth_tests && state->early_z_reject ? RASTER_DEPTH : RASTER_COVERAGE;
    if (state->output.count_samples || (stencil->tests && stencil->two_sided))
        return RASTER_GENERAL;
    if (!stencil->writes)
        return stencil->tests ? RASTER_STENCIL_TEST : state->depth_tests ? RASTER_DEPTH : RASTER_COVERAGE;
    bool one_operation = !stencil->tests && !(stencil->writes & (stencil->writes - 1));
    return one_operation && state->depth_tests && !state->depth_writes && !state->target_mask ? RASTER_SHADOW_VOLUME
                                                                                              : RASTER_GENERAL;
}

static uint32_t estimate_pixel_work(const struct pixel_state *state, const struct pass_targets *targets)
{
    uint32_t per_sample = WORK_PER_TESTED_SAMPLE * (state->stipples ? 2 : 1);
    for (unsigned remaining = state->target_mask; remaining; remaining &= remaining - 1)
        per_sample += targets->color[__builtin_ctz(remaining)].kind == TILES_COLOR_WIDE ? WORK_PER_WIDE_SAMPLE
                                                                                        : WORK_PER_COLOR_SAMPLE;
    uint32_t shading = estimate_shader_work(&state->shader);
    return state->shader.program->has_kill ? (per_sample + shading) * targets->samples
                                           : per_sample * targets->samples + shading;
}

void pixel_state_compile(struct pixel_state *state, const struct hal_pipeline *pipeline,
                         const struct hal_output_state *output, const struct pass_targets *targets)
{
    const struct hal_depth_state *depth = &pipeline->depth;
    const struct hal_program *program = state->shader.program;
    struct bound_shader shader = state->shader;
    bool depth_tests = depth->test && targets->depth.data && targets->depth.bits[0];
    *state = (struct pixel_state){
        .shader = shader,
        .output = *output,
        .stencil = compile_stencil_state(depth, &targets->depth),
        .alpha_comparison = compile_comparison(output->alpha_compare),
        .depth_tests = depth_tests,
        .depth_writes = depth_tests && depth->write && depth->compare != HAL_EQUAL,
        .w_buffer = depth_tests && depth->w_buffer && depth->w_near != depth->w_far,
        .w_near = depth->w_near,
        .w_far = depth->w_far,
        .flat = pipeline->raster.flat,
        .stipples = output->stipple_pattern || output->stippled_alpha,
        .centroid_slots = targets->samples > 1 ? pipeline->pixel_shader.centroid_slots : 0,
        .depth_bounds_tests = depth->bounds_test && targets->depth.data && targets->depth.bits[0],
        .min_depth_bound = depth->min_bound,
        .max_depth_bound = depth->max_bound,
    };
    if (pipeline->observer)
        state->observer = *pipeline->observer;
    state->output.alpha_to_coverage &= targets->samples > 1;
    state->alpha_tests = state->output.alpha_compare != HAL_ALWAYS || state->output.alpha_to_coverage;

    bool discards = program->has_kill || state->alpha_tests || state->stipples, observed = state->observer.callback;
    bool needs_late_depth = depth_tests && (program->outputs[HAL_SLOT_DEPTH][0] || targets->depth_scale == 1);
    bool has_side_effects = state->depth_writes || state->stencil.writes || state->output.count_samples;
    bool monotonic = !state->depth_writes || depth->compare != HAL_NOT_EQUAL;
    bool passes_greater = depth->compare & HAL_GREATER;

    state->late_z = observed || needs_late_depth || state->depth_bounds_tests || (discards && has_side_effects);
    bool reports_failures = observed && !state->observer.written_only;
    state->early_z_reject = !reports_failures && !needs_late_depth && !state->stencil.writes && monotonic;
    state->opaque = select_targets(state, targets) && !discards && !state->late_z;
    state->hiz_reject = depth_tests && !passes_greater && !reports_failures && !state->w_buffer && !needs_late_depth &&
                        !(state->stencil.writes & ~(1u << BOTH_PASSED));
    state->sample_mask = targets->samples > 1 ? output->sample_mask & ((1 << targets->samples) - 1) : 1;
    state->raster_path = select_raster_path(state);
    state->work_per_pixel = estimate_pixel_work(state, targets);

    bool counts_failures = state->raster_path == RASTER_SHADOW_VOLUME && state->stencil.writes == 1 << DEPTH_FAILED;
    enum hal_compare effective_compare = counts_failures ? depth->compare ^ HAL_ALWAYS : depth->compare;
    state->depth_comparison = compile_comparison(effective_compare);
    state->hiz_accept = effective_compare & HAL_LESS && state->raster_path != RASTER_GENERAL && !state->depth_writes;
}

bool simplify_for_opaque(const struct bound_shader *shader, struct hal_output_state *output)
{
    const struct opacity *opacity = &shader->program->opacity;
    bool blends = output->blend && (has_blend_factors(output, HAL_BLEND_SRC_ALPHA, HAL_BLEND_INV_SRC_ALPHA) ||
                                    has_blend_factors(output, HAL_BLEND_ONE, HAL_BLEND_INV_SRC_ALPHA));
    bool tests = output->alpha_compare != HAL_ALWAYS &&
                 output->alpha_compare & (output->alpha_reference == 255 ? HAL_EQUAL : HAL_GREATER);
    if (!opacity->possible || !(blends || tests) || output->srgb)
        return false;
    for (unsigned remaining = opacity->samplers; remaining; remaining &= remaining - 1) {
        const struct bound_sampler *sampler = shader->samplers[__builtin_ctz(remaining)];
        const struct hal_format *format = &sampler->texels->format;
        bool is_color_format = format->kind == HAL_FORMAT_RGB || format->kind == HAL_FORMAT_LUMINANCE;
        if (!is_color_format || format->channel[3].bits || !sampler->supports_fixed_point ||
            sampler->texture.key_mode != HAL_KEY_NONE)
            return false;
    }
    output->blend &= !blends;
    output->alpha_compare = tests ? HAL_ALWAYS : output->alpha_compare;
    return true;
}
