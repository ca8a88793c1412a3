/* The texture instructions, with those of ps_1_x that only compute coordinates or depth. */
#include "shader/lowering.h"

#include <stddef.h>

bool shader_is_texture_instruction(unsigned opcode)
{
    return (opcode >= SHADER_TEXCOORD && opcode <= SHADER_TEXM3X3VSPEC) ||
           (opcode >= SHADER_TEXREG2RGB && opcode <= SHADER_TEXDEPTH) || opcode == SHADER_BEM ||
           opcode == SHADER_TEXLDD || opcode == SHADER_TEXLDL;
}

/* Samples with `fetch` at `coords`. */
static struct vector emit_sample(struct lowering *l, struct hal_fetch fetch, struct vector coords)
{
    assert(fetch.sampler < SHADER_SAMPLERS);
    enum shader_texture texture = l->key->textures[fetch.sampler];
    if (texture == SHADER_NO_TEXTURE)
        return (struct vector){{l->zero, l->zero, l->zero, l->one}};
    for (unsigned i = 0; i < 3; i++)
        fetch.coord[i] = coords.c[i];
    if (texture == SHADER_TWO_COORDS)
        fetch.coord[Z] = fetch.ddx[Z] = fetch.ddy[Z] = 0;
    hal_value texel = hal_emit_sample(l->builder, &fetch);
    shader_emit_tracepoint(
        l, (struct shader_tracepoint){SHADER_TRACEPOINT_SAMPLE, 0, SHADER_FILE_SAMPLER, fetch.sampler}, texel);
    struct vector result;
    for (unsigned channel = 0; channel < 4; channel++)
        result.c[channel] = hal_emit_channel(l->builder, texel, channel);
    return result;
}

static struct vector project_coordinates(struct lowering *l, struct vector coords, unsigned divisor)
{
    for (unsigned channel = 0; channel < divisor; channel++)
        coords.c[channel] = emit_op2(l, HAL_OP_DIV, coords.c[channel], coords.c[divisor]);
    return coords;
}

/* Lowers texld, texldl and texldd, from model 2 on. */
static struct vector lower_texld(struct lowering *l)
{
    const struct shader_instruction *instruction = l->instruction;
    struct hal_fetch fetch = {.sampler = instruction->sources[1].index};
    struct vector coords = read_source_vector(l, 0, 4);
    if (instruction->opcode == SHADER_TEXLDD) {
        fetch.lod_kind = HAL_LOD_GRADIENT;
        for (unsigned i = 0; i < 3; i++) {
            fetch.ddx[i] = read_source(l, 2, i);
            fetch.ddy[i] = read_source(l, 3, i);
        }
    } else if (instruction->opcode == SHADER_TEXLDL) {
        fetch.lod_kind = HAL_LOD_EXPLICIT;
        fetch.lod = coords.c[W];
    } else if (instruction->control == SHADER_TEXLD_BIAS) {
        fetch.lod = coords.c[W];
    } else if (instruction->control == SHADER_TEXLD_PROJECT) {
        coords = project_coordinates(l, coords, W);
    }
    struct vector texel = emit_sample(l, fetch, coords), result;
    for (unsigned channel = 0; channel < 4; channel++)
        result.c[channel] = texel.c[shader_get_swizzled_channel(&instruction->sources[1], channel)];
    return result;
}

void shader_lower_kill(struct lowering *l)
{
    const struct shader_instruction *instruction = l->instruction;
    const struct shader_operand *dest = &instruction->dest;
    unsigned mask = shader_is_ps_1(l->model) ? 7 : dest->mask;
    hal_value negative = 0;
    for (unsigned channel = 0; channel < 4; channel++) {
        if (!(mask >> channel & 1))
            continue;
        struct shader_operand tested = {.file = dest->file, .index = dest->index, .swizzle = channel};
        hal_value value = dest->file == SHADER_FILE_TEXTURE ? shader_read_texcoord(l, dest->index, channel)
                                                            : shader_read_operand(l, &tested, X);
        hal_value is_negative = emit_op2(l, HAL_OP_LESS, value, l->zero);
        if (instruction->predicated)
            is_negative = emit_and(l, is_negative, shader_read_operand(l, &instruction->predicate, channel));
        negative = negative ? emit_op2(l, HAL_OP_OR, negative, is_negative) : is_negative;
    }
    struct shader_tracepoint step = {SHADER_TRACEPOINT_STEP, get_instruction_index(l)};
    hal_emit_kill(l->builder, emit_and(l, l->active_mask, negative), shader_encode_tracepoint(step));
}

/* The rest is ps_1_x, where the destination's number is also that of a texture stage. */
static unsigned get_stage(const struct lowering *l)
{
    return l->instruction->dest.index;
}

static struct vector sample_stage(struct lowering *l, struct vector coords)
{
    return emit_sample(l, (struct hal_fetch){.sampler = get_stage(l)}, coords);
}

static struct vector read_stage_coordinates(struct lowering *l)
{
    struct vector coords;
    for (unsigned channel = 0; channel < 4; channel++)
        coords.c[channel] = shader_read_texcoord(l, get_stage(l), channel);
    return coords;
}

static struct vector read_projected_coordinates(struct lowering *l)
{
    return project_coordinates(l, read_stage_coordinates(l), l->key->divisors[get_stage(l)]);
}

static struct vector lower_texcoord(struct lowering *l)
{
    struct vector color = read_stage_coordinates(l);
    for (unsigned channel = 0; channel < 4; channel++)
        color.c[channel] = channel == W ? l->one : emit_op1(l, HAL_OP_SATURATE, color.c[channel]);
    return color;
}

static hal_value divide_or_one(struct lowering *l, hal_value a, hal_value b)
{
    return emit_select(l, emit_op2(l, HAL_OP_EQUAL, b, l->zero), l->one, emit_op2(l, HAL_OP_DIV, a, b));
}

/* The source of ps_1_4's texld and texcrd. */
static struct vector read_divided_source(struct lowering *l)
{
    struct vector coords = read_source_vector(l, 0, 4);
    unsigned modifier = l->instruction->sources[0].modifier;
    if (modifier == SHADER_MOD_DZ || modifier == SHADER_MOD_DW)
        for (unsigned channel = X; channel <= Y; channel++)
            coords.c[channel] = divide_or_one(l, coords.c[channel], coords.c[modifier == SHADER_MOD_DZ ? Z : W]);
    return coords;
}

static hal_value read_bump_uniform(struct lowering *l, size_t member_offset)
{
    size_t offset = offsetof(struct shader_uniforms, bump) + get_stage(l) * sizeof(struct shader_bump) + member_offset;
    return hal_emit_uniform(l->builder, (unsigned)(offset / 4));
}

static struct vector perturb_coordinates(struct lowering *l, struct vector coords, struct vector delta)
{
    for (unsigned row = 0; row < 2; row++)
        for (unsigned channel = X; channel <= Y; channel++) {
            size_t offset = offsetof(struct shader_bump, matrix) + (2 * row + channel) * sizeof(float);
            coords.c[channel] = emit_mad(l, read_bump_uniform(l, offset), delta.c[row], coords.c[channel]);
        }
    return coords;
}

static struct vector lower_texbem(struct lowering *l)
{
    struct vector bump = read_source_vector(l, 0, 3);
    struct vector texel = sample_stage(l, perturb_coordinates(l, read_projected_coordinates(l), bump));
    if (l->instruction->opcode == SHADER_TEXBEM)
        return texel;
    hal_value scale = read_bump_uniform(l, offsetof(struct shader_bump, luminance_scale));
    hal_value offset = read_bump_uniform(l, offsetof(struct shader_bump, luminance_offset));
    hal_value luminance = emit_op1(l, HAL_OP_SATURATE, emit_mad(l, bump.c[Z], scale, offset));
    for (unsigned channel = 0; channel < 4; channel++)
        texel.c[channel] = emit_op2(l, HAL_OP_MUL, texel.c[channel], luminance);
    return texel;
}

/* Returns the dot products of the source with the coordinates of this stage and of the `rows` - 1 pad instructions
 * before it. */
static struct vector lower_matrix_rows(struct lowering *l, unsigned rows)
{
    assert(get_stage(l) < SHADER_STAGES && get_stage(l) + 1 >= rows);
    struct vector coords = read_stage_coordinates(l), product = {{l->zero, l->zero, l->zero, l->one}};
    l->matrix_rows[get_stage(l)] = emit_dot(l, coords, read_source_vector(l, 0, 3), 3);
    for (unsigned row = 0; row < rows; row++)
        product.c[row] = l->matrix_rows[get_stage(l) + 1 - rows + row];
    return product;
}

static struct vector compute_reflection(struct lowering *l)
{
    struct vector normal = lower_matrix_rows(l, 3), eye = {0};
    for (unsigned i = 0; i < 3; i++)
        eye.c[i] = l->instruction->opcode == SHADER_TEXM3X3SPEC ? read_source(l, 1, i)
                                                                : shader_read_texcoord(l, get_stage(l) - 2 + i, W);
    hal_value normal_dot_eye = emit_dot(l, normal, eye, 3);
    hal_value scale = emit_op2(l, HAL_OP_DIV, emit_op2(l, HAL_OP_ADD, normal_dot_eye, normal_dot_eye),
                               emit_dot(l, normal, normal, 3));
    for (unsigned i = 0; i < 3; i++)
        normal.c[i] = emit_op2(l, HAL_OP_SUB, emit_op2(l, HAL_OP_MUL, normal.c[i], scale), eye.c[i]);
    return normal;
}

static struct vector replace_depth(struct lowering *l, struct vector z_and_w)
{
    hal_value depth = divide_or_one(l, z_and_w.c[X], z_and_w.c[Y]);
    shader_get_register(&l->registers, SHADER_FILE_DEPTH, 0)->c[X] = depth;
    shader_emit_tracepoint(l, (struct shader_tracepoint){SHADER_TRACEPOINT_WRITE, 0, SHADER_FILE_DEPTH}, depth);
    l->writes_depth = true;
    return (struct vector){0};
}

struct vector shader_lower_texture(struct lowering *l)
{
    switch (l->instruction->opcode) {
    case SHADER_TEXCOORD: return l->model == SHADER_PS_1_4 ? read_divided_source(l) : lower_texcoord(l);
    case SHADER_TEXBEM:
    case SHADER_TEXBEML: return lower_texbem(l);
    case SHADER_BEM: return perturb_coordinates(l, read_source_vector(l, 0, 2), read_source_vector(l, 1, 2));
    case SHADER_TEXREG2AR: return sample_stage(l, (struct vector){{read_source(l, 0, W), read_source(l, 0, X)}});
    case SHADER_TEXREG2GB: return sample_stage(l, (struct vector){{read_source(l, 0, Y), read_source(l, 0, Z)}});
    case SHADER_TEXREG2RGB: return sample_stage(l, read_source_vector(l, 0, 3));
    case SHADER_TEXM3X2PAD:
    case SHADER_TEXM3X3PAD:
    case SHADER_TEXDP3: return splat(lower_matrix_rows(l, 1).c[X]);
    case SHADER_TEXDP3TEX: return sample_stage(l, lower_matrix_rows(l, 1));
    case SHADER_TEXM3X2TEX: return sample_stage(l, lower_matrix_rows(l, 2));
    case SHADER_TEXM3X3TEX: return sample_stage(l, lower_matrix_rows(l, 3));
    case SHADER_TEXM3X3: return lower_matrix_rows(l, 3);
    case SHADER_TEXM3X3SPEC:
    case SHADER_TEXM3X3VSPEC: return sample_stage(l, compute_reflection(l));
    case SHADER_TEXM3X2DEPTH: return replace_depth(l, lower_matrix_rows(l, 2));
    case SHADER_TEXDEPTH: return replace_depth(l, *shader_get_register(&l->registers, SHADER_FILE_TEMP, get_stage(l)));
    default:
        if (!shader_is_ps_1(l->model))
            return lower_texld(l);
        return sample_stage(l, l->model == SHADER_PS_1_4 ? read_divided_source(l) : read_projected_coordinates(l));
    }
}
