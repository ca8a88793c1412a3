#include "shader/texture_stages.h"

#include "driver_hooks.h"

#include <assert.h>

#define UNIFORM(member) ((unsigned)(offsetof(struct stage_uniforms, member) / 4))

/* The coordinate offsets and luminance that a bump stage passes to the next stage. A value is 0 if absent. */
struct perturbation {
    hal_value offset[2], luminance;
};

struct cascade {
    struct hal_builder *builder;
    unsigned stage;
    hal_value diffuse, current, temp;
    hal_value texel;       /* the diffuse colour if the stage has no texture */
    hal_value blend_texel; /* for an operation that reads the texel's alpha; opaque if the stage has no texture */
    struct perturbation bump;
};

bool drv_reads_argument(enum dp2_texture_op op, unsigned argument)
{
    switch (op) {
    case DP2_TOP_DISABLE:
    case DP2_TOP_BUMPENVMAP:
    case DP2_TOP_BUMPENVMAPLUMINANCE: return false;
    case DP2_TOP_SELECTARG1:
    case DP2_TOP_PREMODULATE: return argument == 1;
    case DP2_TOP_SELECTARG2: return argument == 2;
    case DP2_TOP_MULTIPLYADD:
    case DP2_TOP_LERP: return true;
    default: return argument != 0;
    }
}

static hal_value emit_mul(struct hal_builder *builder, hal_value a, hal_value b)
{
    return hal_emit_op2(builder, HAL_OP_COLOR_MUL, a, b);
}

static hal_value emit_add(struct hal_builder *builder, hal_value a, hal_value b)
{
    return hal_emit_op2(builder, HAL_OP_COLOR_ADD, a, b);
}

static hal_value emit_double(struct hal_builder *builder, hal_value color)
{
    return emit_add(builder, color, color);
}

static hal_value emit_invert(struct hal_builder *builder, hal_value color)
{
    return hal_emit_op1(builder, HAL_OP_COLOR_INVERT, color);
}

static hal_value replicate_alpha(struct hal_builder *builder, hal_value color)
{
    return hal_emit_op1(builder, HAL_OP_COLOR_ALPHA, color);
}

static hal_value emit_lerp(struct hal_builder *builder, hal_value a, hal_value b, hal_value weight_of_a)
{
    return hal_emit_op3(builder, HAL_OP_COLOR_LERP, a, b, weight_of_a);
}

static hal_value splat_color(struct hal_builder *builder, hal_value value)
{
    return hal_emit_color_pack(builder, (hal_value[4]){value, value, value, value});
}

static hal_value emit_dot3(struct hal_builder *builder, hal_value a, hal_value b)
{
    hal_value two = hal_emit_constant(builder, 2), minus_one = hal_emit_constant(builder, -1), sum = 0;
    for (unsigned i = 0; i < 3; i++) {
        hal_value x = hal_emit_op3(builder, HAL_OP_MAD, hal_emit_channel(builder, a, i), two, minus_one);
        hal_value y = hal_emit_op3(builder, HAL_OP_MAD, hal_emit_channel(builder, b, i), two, minus_one);
        sum = sum ? hal_emit_op3(builder, HAL_OP_MAD, x, y, sum) : hal_emit_op2(builder, HAL_OP_MUL, x, y);
    }
    return splat_color(builder, sum);
}

static hal_value read_argument(const struct cascade *cascade, unsigned selector, bool premodulated)
{
    struct hal_builder *builder = cascade->builder;
    hal_value value;
    switch (selector & DP2_TA_SELECTMASK) {
    case DP2_TA_DIFFUSE: value = cascade->diffuse; break;
    case DP2_TA_CURRENT:
        value = premodulated ? emit_mul(builder, cascade->current, cascade->texel) : cascade->current;
        break;
    case DP2_TA_TEXTURE: value = cascade->texel; break;
    case DP2_TA_TFACTOR: value = hal_emit_color_uniform(builder, UNIFORM(factor)); break;
    case DP2_TA_SPECULAR: value = hal_emit_color_input(builder, HAL_SLOT_SPECULAR); break;
    case DP2_TA_TEMP: value = cascade->temp; break;
    default: value = hal_emit_color_uniform(builder, UNIFORM(constants) + cascade->stage);
    }
    if (selector & DP2_TA_ALPHAREPLICATE)
        value = replicate_alpha(builder, value);
    return selector & DP2_TA_COMPLEMENT ? emit_invert(builder, value) : value;
}

/* Returns all four channels, of which the caller uses the color or the alpha. */
static hal_value lower_combiner(const struct cascade *cascade, struct driver_combiner combiner, bool premodulated)
{
    struct hal_builder *b = cascade->builder;
    hal_value args[3] = {0};
    for (unsigned i = 0; i < 3; i++)
        if (drv_reads_argument(combiner.op, i))
            args[i] = read_argument(cascade, combiner.args[i], premodulated);
    hal_value x = args[1], y = args[2];
    switch (combiner.op) {
    case DP2_TOP_SELECTARG1:
    case DP2_TOP_PREMODULATE: return x;
    case DP2_TOP_SELECTARG2: return y;
    case DP2_TOP_MODULATE: return emit_mul(b, x, y);
    case DP2_TOP_MODULATE2X: return emit_double(b, emit_mul(b, x, y));
    case DP2_TOP_MODULATE4X: return emit_double(b, emit_double(b, emit_mul(b, x, y)));
    case DP2_TOP_ADD: return emit_add(b, x, y);
    case DP2_TOP_ADDSIGNED: return hal_emit_op2(b, HAL_OP_COLOR_ADD_SIGNED, x, y);
    case DP2_TOP_ADDSIGNED2X: return emit_double(b, hal_emit_op2(b, HAL_OP_COLOR_ADD_SIGNED, x, y));
    case DP2_TOP_SUBTRACT: return hal_emit_op2(b, HAL_OP_COLOR_SUB, x, y);
    case DP2_TOP_ADDSMOOTH: return emit_add(b, x, emit_mul(b, y, emit_invert(b, x)));
    case DP2_TOP_BLENDDIFFUSEALPHA: return emit_lerp(b, x, y, replicate_alpha(b, cascade->diffuse));
    case DP2_TOP_BLENDTEXTUREALPHA: return emit_lerp(b, x, y, replicate_alpha(b, cascade->blend_texel));
    case DP2_TOP_BLENDFACTORALPHA:
        return emit_lerp(b, x, y, replicate_alpha(b, hal_emit_color_uniform(b, UNIFORM(factor))));
    case DP2_TOP_BLENDTEXTUREALPHAPM:
        return emit_add(b, x, emit_mul(b, y, emit_invert(b, replicate_alpha(b, cascade->blend_texel))));
    case DP2_TOP_BLENDCURRENTALPHA: return emit_lerp(b, x, y, replicate_alpha(b, cascade->current));
    case DP2_TOP_MODULATEALPHA_ADDCOLOR: return emit_add(b, x, emit_mul(b, replicate_alpha(b, x), y));
    case DP2_TOP_MODULATECOLOR_ADDALPHA: {
        hal_value product = emit_mul(b, x, y);
        return emit_add(b, product, replicate_alpha(b, x));
    }
    case DP2_TOP_MODULATEINVALPHA_ADDCOLOR:
        return emit_add(b, x, emit_mul(b, emit_invert(b, replicate_alpha(b, x)), y));
    case DP2_TOP_MODULATEINVCOLOR_ADDALPHA: {
        hal_value product = emit_mul(b, emit_invert(b, x), y);
        return emit_add(b, product, replicate_alpha(b, x));
    }
    case DP2_TOP_DOTPRODUCT3: return emit_dot3(b, x, y);
    case DP2_TOP_MULTIPLYADD: return emit_add(b, args[0], emit_mul(b, x, y));
    case DP2_TOP_LERP: return emit_lerp(b, x, y, args[0]);
    default: return cascade->current;
    }
}

static struct hal_fetch make_stage_fetch(const struct cascade *cascade, const struct stage_key *key)
{
    struct hal_builder *builder = cascade->builder;
    struct hal_fetch fetch = {.sampler = cascade->stage, .as_color = true};
    unsigned slot = HAL_SLOT_TEXCOORD0 + cascade->stage, count = key->flags & STAGE_THREE_COORDS ? 3 : 2;
    for (unsigned i = 0; i < count; i++) {
        hal_value coord =
            key->divisor && i >= key->divisor ? hal_emit_constant(builder, 0) : hal_emit_input(builder, slot, i);
        if (i < key->divisor)
            coord = hal_emit_op2(builder, HAL_OP_DIV, coord, hal_emit_input(builder, slot, key->divisor));
        if (i < 2 && cascade->bump.offset[i])
            coord = hal_emit_op2(builder, HAL_OP_ADD, coord, cascade->bump.offset[i]);
        fetch.coord[i] = coord;
    }
    return fetch;
}

static struct perturbation read_bump_map(const struct cascade *cascade, struct hal_fetch fetch, bool has_luminance)
{
    struct hal_builder *builder = cascade->builder;
    unsigned words = UNIFORM(bump) + cascade->stage * (unsigned)(sizeof(struct shader_bump) / 4);
    fetch.as_color = false;
    hal_value texel = hal_emit_sample(builder, &fetch);
    hal_emit_tracepoint(builder, DRIVER_TRACEPOINT_LABEL(DRIVER_TRACEPOINT_TEXEL, cascade->stage), texel);

    struct perturbation bump = {0};
    hal_value du = hal_emit_channel(builder, texel, 0), dv = hal_emit_channel(builder, texel, 1);
    for (unsigned i = 0; i < 2; i++) {
        hal_value by_dv = hal_emit_op2(builder, HAL_OP_MUL, dv, hal_emit_uniform(builder, words + 2 + i));
        bump.offset[i] = hal_emit_op3(builder, HAL_OP_MAD, du, hal_emit_uniform(builder, words + i), by_dv);
    }
    if (has_luminance) {
        hal_value scale = hal_emit_uniform(builder, words + offsetof(struct shader_bump, luminance_scale) / 4);
        hal_value offset = hal_emit_uniform(builder, words + offsetof(struct shader_bump, luminance_offset) / 4);
        bump.luminance =
            splat_color(builder, hal_emit_op3(builder, HAL_OP_MAD, hal_emit_channel(builder, texel, 2), scale, offset));
    }
    return bump;
}

/* Sets the texel of `cascade`, and returns the perturbation for the next stage. */
static struct perturbation sample_stage(struct cascade *cascade, const struct stage_key *key)
{
    struct hal_builder *builder = cascade->builder;
    struct hal_fetch fetch = make_stage_fetch(cascade, key);
    if (key->flags & STAGE_KEYED) {
        struct hal_fetch key_fetch = fetch;
        key_fetch.sampler += KEY_SAMPLER0;
        hal_value matches = hal_emit_channel(builder, hal_emit_sample(builder, &key_fetch), 3);
        hal_emit_kill(builder, hal_emit_op2(builder, HAL_OP_LESS, hal_emit_constant(builder, 0.5f), matches),
                      cascade->stage);
    }
    if (drv_is_bump(key->color.op))
        return read_bump_map(cascade, fetch, key->color.op == DP2_TOP_BUMPENVMAPLUMINANCE);

    cascade->texel = hal_emit_sample(builder, &fetch);
    hal_emit_tracepoint(builder, DRIVER_TRACEPOINT_LABEL(DRIVER_TRACEPOINT_TEXEL, cascade->stage), cascade->texel);
    if (cascade->bump.luminance)
        cascade->texel = emit_mul(builder, cascade->texel, cascade->bump.luminance);
    return (struct perturbation){0};
}

/* Returns 1 if the lowest bit of the 8-bit alpha of `color` is set, otherwise 0. */
static hal_value extract_alpha_lsb(struct hal_builder *builder, hal_value color)
{
    hal_value half = hal_emit_constant(builder, 0.5f), scale = hal_emit_constant(builder, 255);
    hal_value byte = hal_emit_op1(builder, HAL_OP_FLOOR,
                                  hal_emit_op3(builder, HAL_OP_MAD, hal_emit_channel(builder, color, 3), scale, half));
    hal_value pairs = hal_emit_op1(builder, HAL_OP_FLOOR, hal_emit_op2(builder, HAL_OP_MUL, byte, half));
    return hal_emit_op3(builder, HAL_OP_MAD, pairs, hal_emit_constant(builder, -2), byte);
}

static void lower_stage(struct cascade *cascade, const struct stage_key *key, const struct stage_key *previous)
{
    struct hal_builder *builder = cascade->builder;
    bool samples = key->flags & STAGE_SAMPLES;
    cascade->texel = cascade->diffuse;
    cascade->bump = samples ? sample_stage(cascade, key) : (struct perturbation){0};
    if (drv_is_bump(key->color.op))
        return;
    cascade->blend_texel = samples ? cascade->texel : hal_emit_color_constant(builder, 0xff000000);

    hal_value color =
        lower_combiner(cascade, key->color, samples && previous && previous->color.op == DP2_TOP_PREMODULATE);
    hal_value alpha =
        lower_combiner(cascade, key->alpha, samples && previous && previous->alpha.op == DP2_TOP_PREMODULATE);
    if (key->flags & STAGE_MASKED)
        color = emit_lerp(builder, color, cascade->diffuse,
                          hal_emit_op1(builder, HAL_OP_COLOR_GRAY, extract_alpha_lsb(builder, cascade->texel)));
    hal_value result = color == alpha ? color : hal_emit_op2(builder, HAL_OP_COLOR_MERGE, color, alpha);
    hal_emit_tracepoint(builder, DRIVER_TRACEPOINT_LABEL(DRIVER_TRACEPOINT_RESULT, cascade->stage), result);
    *(key->flags & STAGE_TO_TEMP ? &cascade->temp : &cascade->current) = result;
}

/* The stage_uniforms start at word `base`. */
static hal_value compute_table_fog(struct hal_builder *builder, unsigned base, enum fog_key mode, hal_value distance)
{
    hal_value end = hal_emit_uniform(builder, base + UNIFORM(fog_end));
    if (mode == FOG_STEP) {
        hal_value one = hal_emit_constant(builder, 1), zero = hal_emit_constant(builder, 0);
        return hal_emit_op3(builder, HAL_OP_SELECT, hal_emit_op2(builder, HAL_OP_LESS, distance, end), one, zero);
    }
    if (mode == FOG_LINEAR) {
        hal_value distance_to_end = hal_emit_op2(builder, HAL_OP_SUB, end, distance);
        return hal_emit_op2(builder, HAL_OP_MUL, distance_to_end, hal_emit_uniform(builder, base + UNIFORM(fog_scale)));
    }
    hal_value optical_depth =
        hal_emit_op2(builder, HAL_OP_MUL, distance, hal_emit_uniform(builder, base + UNIFORM(fog_density)));
    if (mode == FOG_EXP2)
        optical_depth = hal_emit_op2(builder, HAL_OP_MUL, optical_depth, optical_depth);
    hal_value minus_log2_e = hal_emit_constant(builder, -1.44269504f);
    return hal_emit_op1(builder, HAL_OP_EXP2, hal_emit_op2(builder, HAL_OP_MUL, optical_depth, minus_log2_e));
}

/* Returns the unclamped fog factor. */
static hal_value compute_fog_factor(struct hal_builder *builder, unsigned base, unsigned key)
{
    hal_value factor =
        key == FOG_VERTEX
            ? hal_emit_input(builder, HAL_SLOT_FOG, 0)
            : compute_table_fog(builder, base, key & ~FOG_BY_W,
                                hal_emit_system_value(builder, key & FOG_BY_W ? HAL_OP_PIXEL_W : HAL_OP_PIXEL_Z));
    hal_emit_tracepoint(builder, DRIVER_TRACEPOINT_LABEL(DRIVER_TRACEPOINT_FOG_FACTOR, 0),
                        hal_emit_op1(builder, HAL_OP_SATURATE, factor));
    return factor;
}

/* Blends the fog colour into `rgba` in floating point. The stage_uniforms start at word `base`. */
static void apply_float_fog(struct hal_builder *builder, unsigned base, unsigned key, hal_value rgba[4])
{
    hal_value color_weight = hal_emit_op1(builder, HAL_OP_SATURATE, compute_fog_factor(builder, base, key));
    hal_value fog_weight = hal_emit_op2(builder, HAL_OP_SUB, hal_emit_constant(builder, 1), color_weight);
    hal_value fog = hal_emit_color_uniform(builder, base + UNIFORM(fog_color));
    for (unsigned i = 0; i < 3; i++) {
        hal_value fog_term = hal_emit_op2(builder, HAL_OP_MUL, hal_emit_channel(builder, fog, i), fog_weight);
        rgba[i] =
            hal_emit_op3(builder, HAL_OP_MAD, hal_emit_op1(builder, HAL_OP_SATURATE, rgba[i]), color_weight, fog_term);
    }
}

void drv_emit_fog_epilogue(struct hal_builder *builder, uint32_t key, hal_value rgba[4])
{
    apply_float_fog(builder, SHADER_UNIFORM_WORDS, key, rgba);
}

/* Outputs `color` with the fog of `key`, at the full precision of a wide target. */
static void output_with_float_fog(struct hal_builder *builder, unsigned key, hal_value color)
{
    hal_value rgba[4];
    for (unsigned i = 0; i < 4; i++)
        rgba[i] = hal_emit_channel(builder, color, i);
    apply_float_fog(builder, 0, key, rgba);
    hal_emit_tracepoint(builder, DRIVER_TRACEPOINT_LABEL(DRIVER_TRACEPOINT_FOG, 0), hal_emit_color_pack(builder, rgba));
    for (unsigned i = 0; i < 4; i++)
        hal_set_output(builder, HAL_SLOT_TARGET0, i, rgba[i]);
}

struct hal_program *drv_lower_stages(struct hal_device *device, const struct stages_key *key)
{
    assert(key->count <= DP2_BLEND_STAGES);
    struct hal_builder *builder = hal_builder_create(device, key->traced);
    struct cascade cascade = {.builder = builder};
    cascade.current = cascade.diffuse = hal_emit_color_input(builder, HAL_SLOT_DIFFUSE);
    cascade.temp = hal_emit_color_constant(builder, 0);
    hal_emit_tracepoint(builder, DRIVER_TRACEPOINT_LABEL(DRIVER_TRACEPOINT_DIFFUSE, 0), cascade.diffuse);
    for (; cascade.stage < key->count; cascade.stage++)
        lower_stage(&cascade, &key->stages[cascade.stage], cascade.stage ? &key->stages[cascade.stage - 1] : NULL);

    hal_value color = cascade.current;
    if (key->specular) {
        color = hal_emit_op2(builder, HAL_OP_COLOR_MERGE,
                             emit_add(builder, color, hal_emit_color_input(builder, HAL_SLOT_SPECULAR)), color);
        hal_emit_tracepoint(builder, DRIVER_TRACEPOINT_LABEL(DRIVER_TRACEPOINT_SPECULAR, 0), color);
    }
    if (key->fog & FOG_IN_FLOAT) {
        output_with_float_fog(builder, key->fog & ~FOG_IN_FLOAT, color);
        return hal_builder_finish(builder);
    }
    if (key->fog) {
        hal_value weight = hal_emit_op1(builder, HAL_OP_COLOR_GRAY, compute_fog_factor(builder, 0, key->fog));
        color = emit_lerp(builder, color, hal_emit_color_uniform(builder, UNIFORM(fog_color)), weight);
        hal_emit_tracepoint(builder, DRIVER_TRACEPOINT_LABEL(DRIVER_TRACEPOINT_FOG, 0), color);
    }
    hal_set_color_output(builder, color);
    return hal_builder_finish(builder);
}
