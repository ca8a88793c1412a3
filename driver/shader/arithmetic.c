/* The arithmetic instructions. As in Microsoft's reference, rcp, rsq and log of zero give the largest finite float. */
#include "shader/lowering.h"

#include <float.h>

static hal_value emit_reciprocal(struct lowering *l, hal_value a)
{
    return emit_select(l, emit_op2(l, HAL_OP_EQUAL, a, l->zero), emit_constant(l, FLT_MAX),
                       emit_op2(l, HAL_OP_DIV, l->one, a));
}

static hal_value emit_rsqrt(struct lowering *l, hal_value value)
{
    return emit_op2(l, HAL_OP_MIN, emit_constant(l, FLT_MAX),
                    emit_op2(l, HAL_OP_DIV, l->one, emit_op1(l, HAL_OP_SQRT, value)));
}

static hal_value emit_pow(struct lowering *l, hal_value base, hal_value exponent)
{
    return emit_op1(l, HAL_OP_EXP2, emit_op2(l, HAL_OP_MUL, emit_op1(l, HAL_OP_LOG2, base), exponent));
}

static hal_value emit_fract(struct lowering *l, hal_value a)
{
    return emit_op2(l, HAL_OP_SUB, a, emit_op1(l, HAL_OP_FLOOR, a));
}

static hal_value is_positive(struct lowering *l, hal_value a)
{
    return emit_op2(l, HAL_OP_LESS, l->zero, a);
}

hal_value shader_lower_comparison(struct lowering *l, unsigned channel)
{
    hal_value a = read_source(l, 0, channel), b = read_source(l, 1, channel);
    switch (l->instruction->control) {
    case SHADER_LESS: return emit_op2(l, HAL_OP_LESS, a, b);
    case SHADER_LESS | SHADER_EQUAL: return emit_op2(l, HAL_OP_LESS_EQUAL, a, b);
    case SHADER_GREATER: return emit_op2(l, HAL_OP_LESS, b, a);
    case SHADER_GREATER | SHADER_EQUAL: return emit_op2(l, HAL_OP_LESS_EQUAL, b, a);
    case SHADER_EQUAL: return emit_op2(l, HAL_OP_EQUAL, a, b);
    default: return emit_op1(l, HAL_OP_NOT, emit_op2(l, HAL_OP_EQUAL, a, b));
    }
}

/* Lowers one `channel` of a component-wise instruction. */
static hal_value lower_channel(struct lowering *l, unsigned channel)
{
    hal_value in[SHADER_MAX_SOURCES] = {0};
    for (unsigned i = 0; i < l->instruction->source_count; i++)
        in[i] = read_source(l, i, channel);
    hal_value a = in[0], b = in[1], c = in[2];
    switch (l->instruction->opcode) {
    case SHADER_ADD: return emit_op2(l, HAL_OP_ADD, a, b);
    case SHADER_SUB: return emit_op2(l, HAL_OP_SUB, a, b);
    case SHADER_MUL: return emit_op2(l, HAL_OP_MUL, a, b);
    case SHADER_MAD: return emit_mad(l, a, b, c);
    case SHADER_LRP: return emit_mad(l, a, emit_op2(l, HAL_OP_SUB, b, c), c);
    case SHADER_MIN: return emit_op2(l, HAL_OP_MIN, a, b);
    case SHADER_MAX: return emit_op2(l, HAL_OP_MAX, a, b);
    case SHADER_ABS: return emit_op1(l, HAL_OP_ABS, a);
    case SHADER_FRC: return emit_fract(l, a);
    case SHADER_DSX: return emit_op1(l, HAL_OP_DDX, a);
    case SHADER_DSY: return emit_op1(l, HAL_OP_DDY, a);
    case SHADER_SLT: return emit_select(l, emit_op2(l, HAL_OP_LESS, a, b), l->one, l->zero);
    case SHADER_SGE: return emit_select(l, emit_op2(l, HAL_OP_LESS_EQUAL, b, a), l->one, l->zero);
    case SHADER_CMP: return emit_select(l, emit_op2(l, HAL_OP_LESS_EQUAL, l->zero, a), b, c);
    case SHADER_CND: return emit_select(l, emit_op2(l, HAL_OP_LESS, emit_constant(l, 0.5f), a), b, c);
    case SHADER_SGN:
        return emit_select(l, emit_op2(l, HAL_OP_LESS, a, l->zero), emit_constant(l, -1),
                           emit_select(l, emit_op2(l, HAL_OP_EQUAL, a, l->zero), l->zero, l->one));
    case SHADER_SETP: return shader_lower_comparison(l, channel);
    default: return a; /* mov and mova */
    }
}

static struct vector lower_channels(struct lowering *l)
{
    struct vector result = {0};
    for (unsigned channel = 0; channel < 4; channel++)
        if (l->instruction->dest.mask >> channel & 1)
            result.c[channel] = lower_channel(l, channel);
    return result;
}

static hal_value lower_dot(struct lowering *l, unsigned channel_count)
{
    struct vector a = read_source_vector(l, 0, channel_count);
    return emit_dot(l, a, read_source_vector(l, 1, channel_count), channel_count);
}

static struct vector lower_matrix_multiply(struct lowering *l, unsigned columns)
{
    struct vector vector = read_source_vector(l, 0, columns), result = {0};
    struct shader_operand row = l->instruction->sources[1];
    for (unsigned i = 0; i < shader_count_source_rows(l->instruction, 1); i++, row.index++)
        result.c[i] = emit_dot(l, vector, read_vector(l, &row, columns), columns);
    return result;
}

static struct vector lower_cross(struct lowering *l)
{
    struct vector a = read_source_vector(l, 0, 3), b = read_source_vector(l, 1, 3), result = {0};
    for (unsigned i = 0; i < 3; i++) {
        unsigned j = (i + 1) % 3, k = (i + 2) % 3;
        result.c[i] =
            emit_op2(l, HAL_OP_SUB, emit_op2(l, HAL_OP_MUL, a.c[j], b.c[k]), emit_op2(l, HAL_OP_MUL, a.c[k], b.c[j]));
    }
    return result;
}

static struct vector lower_normalize(struct lowering *l)
{
    struct vector vector = read_source_vector(l, 0, 4);
    hal_value scale = emit_rsqrt(l, emit_dot(l, vector, vector, 3));
    for (unsigned channel = 0; channel < 4; channel++)
        vector.c[channel] = emit_op2(l, HAL_OP_MUL, vector.c[channel], scale);
    return vector;
}

static struct vector lower_lit(struct lowering *l)
{
    const float max_exponent = 127.9961f;
    struct vector a = read_source_vector(l, 0, 4);
    hal_value has_specular = emit_and(l, is_positive(l, a.c[X]), is_positive(l, a.c[Y]));
    hal_value specular =
        emit_select(l, has_specular, emit_pow(l, a.c[Y], emit_symmetric_clamp(l, a.c[W], max_exponent)), l->zero);
    return (struct vector){{l->one, emit_op2(l, HAL_OP_MAX, a.c[X], l->zero), specular, l->one}};
}

static struct vector lower_dst(struct lowering *l)
{
    struct vector a = read_source_vector(l, 0, 4), b = read_source_vector(l, 1, 4);
    return (struct vector){{l->one, emit_op2(l, HAL_OP_MUL, a.c[Y], b.c[Y]), a.c[Z], b.c[W]}};
}

static struct vector lower_expp(struct lowering *l, hal_value a)
{
    hal_value full_precision = emit_op1(l, HAL_OP_EXP2, a);
    if (l->model != SHADER_VS_1_1)
        return splat(full_precision);
    return (struct vector){
        {emit_op1(l, HAL_OP_EXP2, emit_op1(l, HAL_OP_FLOOR, a)), emit_fract(l, a), full_precision, l->one}};
}

/* Without a swizzle, a scalar instruction reads w. */
static hal_value read_scalar(struct lowering *l, unsigned index)
{
    return read_source(l, index, W);
}

struct vector shader_lower_arithmetic(struct lowering *l)
{
    switch (l->instruction->opcode) {
    case SHADER_RCP: return splat(emit_reciprocal(l, read_scalar(l, 0)));
    case SHADER_RSQ: return splat(emit_rsqrt(l, emit_op1(l, HAL_OP_ABS, read_scalar(l, 0))));
    case SHADER_EXP: return splat(emit_op1(l, HAL_OP_EXP2, read_scalar(l, 0)));
    case SHADER_EXPP: return lower_expp(l, read_scalar(l, 0));
    case SHADER_LOG:
    case SHADER_LOGP:
        return splat(emit_op2(l, HAL_OP_MAX, emit_constant(l, -FLT_MAX), emit_op1(l, HAL_OP_LOG2, read_scalar(l, 0))));
    case SHADER_POW: return splat(emit_pow(l, read_scalar(l, 0), read_scalar(l, 1)));
    case SHADER_SINCOS:
        return (struct vector){
            {emit_op1(l, HAL_OP_COS, read_scalar(l, 0)), emit_op1(l, HAL_OP_SIN, read_scalar(l, 0))}};
    case SHADER_DP2ADD: return splat(emit_op2(l, HAL_OP_ADD, lower_dot(l, 2), read_scalar(l, 2)));
    case SHADER_DP3: return splat(lower_dot(l, 3));
    case SHADER_DP4: return splat(lower_dot(l, 4));
    case SHADER_M4X4:
    case SHADER_M4X3: return lower_matrix_multiply(l, 4);
    case SHADER_M3X4:
    case SHADER_M3X3:
    case SHADER_M3X2: return lower_matrix_multiply(l, 3);
    case SHADER_CRS: return lower_cross(l);
    case SHADER_NRM: return lower_normalize(l);
    case SHADER_LIT: return lower_lit(l);
    case SHADER_DST: return lower_dst(l);
    default: return lower_channels(l);
    }
}
