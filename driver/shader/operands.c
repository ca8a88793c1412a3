/* Reading and writing operands, with their modifiers. */
#include "shader/lowering.h"

#include <string.h>

/* The index in `struct registers` at which each writable register file starts. */
enum {
    FIRST_ADDRESS = SHADER_TEMPS,
    FIRST_RASTER_OUT = FIRST_ADDRESS + 4,
    FIRST_COLOR_OUT = FIRST_RASTER_OUT + 3,
    FIRST_OUTPUT = FIRST_COLOR_OUT + 2,
    FIRST_TARGET = FIRST_OUTPUT + SHADER_OUTPUTS,
    FIRST_DEPTH = FIRST_TARGET + HAL_MAX_TARGETS,
    FIRST_PREDICATE = FIRST_DEPTH + 1,
};
_Static_assert(FIRST_PREDICATE + 1 == WRITABLE_REGISTERS, "every writable register has an index");

struct vector *shader_get_register(struct registers *registers, enum shader_file file, unsigned index)
{
    static const uint8_t first_indices[SHADER_FILE_COUNT] = {
        [SHADER_FILE_ADDRESS] = FIRST_ADDRESS,     [SHADER_FILE_RASTER_OUT] = FIRST_RASTER_OUT,
        [SHADER_FILE_COLOR_OUT] = FIRST_COLOR_OUT, [SHADER_FILE_OUTPUT] = FIRST_OUTPUT,
        [SHADER_FILE_TARGET] = FIRST_TARGET,       [SHADER_FILE_DEPTH] = FIRST_DEPTH,
        [SHADER_FILE_PREDICATE] = FIRST_PREDICATE,
    };
    assert(first_indices[file] + index < WRITABLE_REGISTERS);
    return &registers->all[first_indices[file] + index];
}

void shader_emit_tracepoint(struct lowering *l, struct shader_tracepoint tracepoint, hal_value value)
{
    if (!l->key->traced)
        return;
    tracepoint.instruction = get_instruction_index(l);
    if (tracepoint.kind == SHADER_TRACEPOINT_STEP || tracepoint.file == SHADER_FILE_PREDICATE)
        value = emit_select(l, value, l->one, l->zero);
    hal_emit_tracepoint(l->builder, shader_encode_tracepoint(tracepoint), value);
}

hal_value shader_read_texcoord(struct lowering *l, unsigned set, unsigned channel)
{
    return hal_emit_input(l->builder, HAL_SLOT_TEXCOORD0 + set, channel);
}

/* Returns the number of float registers that the uniforms hold. Higher registers read 0. */
static unsigned get_float_count(const struct lowering *l)
{
    unsigned count = shader_get_register_count(l->model, SHADER_FILE_FLOAT);
    return count < SHADER_FLOATS ? count : SHADER_FLOATS + (unsigned)l->key->software_float_count;
}

static hal_value read_float(struct lowering *l, unsigned index, unsigned channel)
{
    hal_value value;
    if (index < l->shader->info.float_count && l->shader->info.floats[index]) {
        float defined;
        memcpy(&defined, &l->shader->info.floats[index][channel], sizeof defined);
        value = emit_constant(l, defined);
    } else {
        value = index < get_float_count(l) ? hal_emit_uniform(l->builder, 4 * index + channel) : l->zero;
    }
    return shader_is_ps_1(l->model) ? emit_symmetric_clamp(l, value, 1) : value;
}

static hal_value read_misc(struct lowering *l, unsigned index, unsigned channel)
{
    if (index == SHADER_MISC_FACE)
        return hal_emit_system_value(l->builder, HAL_OP_PIXEL_FACE);
    return channel > Y ? l->zero : hal_emit_system_value(l->builder, channel == X ? HAL_OP_PIXEL_X : HAL_OP_PIXEL_Y);
}

static hal_value read_register(struct lowering *l, enum shader_file file, unsigned index, unsigned channel)
{
    if (index >= shader_get_register_count(l->model, file))
        return l->zero;
    switch (file) {
    case SHADER_FILE_FLOAT: return read_float(l, index, channel);
    case SHADER_FILE_MISC: return read_misc(l, index, channel);
    case SHADER_FILE_LOOP:
        return l->loop_counter.variable ? l->loop_counter.variable : emit_constant(l, (float)l->loop_counter.constant);
    case SHADER_FILE_BOOLEAN: return l->key->booleans >> index & 1 ? l->true_mask : l->zero;
    case SHADER_FILE_INPUT: {
        unsigned slot = l->shader->input_slots[index][channel];
        return slot == NO_SLOT ? l->zero : hal_emit_input(l->builder, slot, channel);
    }
    default:
        if (file == SHADER_FILE_TEXTURE && l->model >= SHADER_PS_1_4)
            return shader_read_texcoord(l, index, channel);
        return shader_get_register(l->instruction->coissued ? &l->before_coissue : &l->registers, file, index)
            ->c[channel];
    }
}

/* A negative index wraps around, and so is outside its register file. */
static unsigned get_static_index(const struct lowering *l, const struct shader_operand *operand)
{
    return operand->index + (operand->relative ? l->loop_counter.constant : 0);
}

/* Returns the run-time offset to the index of `operand`, or 0 if get_static_index gives the whole index. */
static hal_value get_dynamic_offset(struct lowering *l, const struct shader_operand *operand)
{
    if (!operand->relative)
        return 0;
    return operand->relative_file == SHADER_FILE_LOOP
               ? l->loop_counter.variable
               : read_register(l, SHADER_FILE_ADDRESS, 0, operand->relative_channel);
}

/* Returns the mask of the lanes in which `operand`, with the dynamic `offset`, addresses register `index`. */
static hal_value match_register(struct lowering *l, const struct shader_operand *operand, hal_value offset, int index)
{
    return emit_op2(l, HAL_OP_EQUAL, offset, emit_constant(l, (float)(index - operand->index)));
}

static hal_value read_relative(struct lowering *l, const struct shader_operand *operand, hal_value offset,
                               unsigned channel)
{
    if (operand->file == SHADER_FILE_FLOAT)
        return hal_emit_indexed_uniform(l->builder, 4 * operand->index + channel, offset, 0, 4 * get_float_count(l));
    hal_value value = l->zero;
    for (int i = 0; i < SHADER_INPUTS; i++)
        value =
            emit_select(l, match_register(l, operand, offset, i), read_register(l, operand->file, i, channel), value);
    return value;
}

/* The texture instructions apply _dz and _dw, which only they accept. */
static hal_value apply_source_modifier(struct lowering *l, enum shader_modifier modifier, hal_value value)
{
    switch (modifier) {
    case SHADER_MOD_NEGATE: return emit_op1(l, HAL_OP_NEG, value);
    case SHADER_MOD_BIAS: return emit_op2(l, HAL_OP_SUB, value, emit_constant(l, 0.5f));
    case SHADER_MOD_BIAS_NEGATE: return emit_op2(l, HAL_OP_SUB, emit_constant(l, 0.5f), value);
    case SHADER_MOD_BX2: return emit_mad(l, value, emit_constant(l, 2), emit_constant(l, -1));
    case SHADER_MOD_BX2_NEGATE: return emit_mad(l, value, emit_constant(l, -2), l->one);
    case SHADER_MOD_COMPLEMENT: return emit_op2(l, HAL_OP_SUB, l->one, value);
    case SHADER_MOD_X2: return emit_op2(l, HAL_OP_MUL, value, emit_constant(l, 2));
    case SHADER_MOD_X2_NEGATE: return emit_op2(l, HAL_OP_MUL, value, emit_constant(l, -2));
    case SHADER_MOD_ABS: return emit_op1(l, HAL_OP_ABS, value);
    case SHADER_MOD_ABS_NEGATE: return emit_op1(l, HAL_OP_NEG, emit_op1(l, HAL_OP_ABS, value));
    case SHADER_MOD_NOT: return emit_op1(l, HAL_OP_NOT, value);
    default: return value;
    }
}

hal_value shader_read_operand(struct lowering *l, const struct shader_operand *operand, unsigned channel)
{
    unsigned swizzled = shader_get_swizzled_channel(operand, channel);
    hal_value offset = get_dynamic_offset(l, operand);
    hal_value value = offset ? read_relative(l, operand, offset, swizzled)
                             : read_register(l, operand->file, get_static_index(l, operand), swizzled);
    return apply_source_modifier(l, operand->modifier, value);
}

static hal_value apply_result_modifiers(struct lowering *l, const struct shader_operand *dest, hal_value value)
{
    if (dest->file == SHADER_FILE_PREDICATE)
        return value;
    if (dest->shift)
        value = emit_op2(l, HAL_OP_MUL, value, emit_constant(l, (float)(1 << (dest->shift + 3)) / 8));
    if (dest->result & SHADER_RESULT_SATURATE)
        value = emit_op1(l, HAL_OP_SATURATE, value);
    if (dest->file != SHADER_FILE_ADDRESS || l->model > SHADER_VS_3_0)
        return value;
    /* The reference has vs_1_1 round to nearest as mova does, but drivers round down. */
    return emit_op1(l, HAL_OP_FLOOR,
                    l->model == SHADER_VS_1_1 ? value : emit_op2(l, HAL_OP_ADD, value, emit_constant(l, 0.5f)));
}

/* Writes `result` to register `index` of the destination's file, in the lanes where `is_addressed` is true. */
static void write_register(struct lowering *l, unsigned index, hal_value is_addressed, struct vector result)
{
    const struct shader_instruction *instruction = l->instruction;
    const struct shader_operand *dest = &instruction->dest;
    if (index >= shader_get_register_count(l->model, dest->file))
        return;
    struct vector *target = shader_get_register(&l->registers, dest->file, index);
    struct vector written = *target;
    bool needs_clamp = shader_is_ps_1(l->model) && shader_track_ps_1_range(l);
    for (unsigned channel = 0; channel < 4; channel++) {
        if (!(dest->mask >> channel & 1) || !result.c[channel])
            continue;
        hal_value enabled =
            instruction->predicated ? shader_read_operand(l, &instruction->predicate, channel) : l->true_mask;
        hal_value value = apply_result_modifiers(l, dest, result.c[channel]);
        value = needs_clamp ? emit_symmetric_clamp(l, value, SHADER_PS_1_MAX_VALUE) : value;
        written.c[channel] = emit_select(l, emit_and(l, enabled, is_addressed), value, target->c[channel]);
        shader_emit_tracepoint(l, (struct shader_tracepoint){SHADER_TRACEPOINT_WRITE, 0, dest->file, index, channel},
                               written.c[channel]);
    }
    *target = written;
}

void shader_write_dest(struct lowering *l, struct vector result)
{
    const struct shader_operand *dest = &l->instruction->dest;
    hal_value offset = get_dynamic_offset(l, dest);
    if (!offset)
        write_register(l, get_static_index(l, dest), l->true_mask, result);
    for (int index = 0; offset && index < SHADER_OUTPUTS; index++)
        write_register(l, index, match_register(l, dest, offset, index), result);
}

static void trace_inputs(struct lowering *l, enum shader_file file)
{
    for (uint32_t remaining_mask = l->shader->used_registers[file]; remaining_mask;
         remaining_mask &= remaining_mask - 1) {
        unsigned index = __builtin_ctz(remaining_mask);
        for (unsigned channel = 0; channel < 4; channel++)
            shader_emit_tracepoint(l, (struct shader_tracepoint){SHADER_TRACEPOINT_INPUT, 0, file, index, channel},
                                   file == SHADER_FILE_TEXTURE ? shader_read_texcoord(l, index, channel)
                                                               : read_register(l, file, index, channel));
    }
}

void shader_init_registers(struct lowering *l)
{
    for (unsigned i = 0; i < WRITABLE_REGISTERS; i++)
        l->registers.all[i] = splat(l->zero);
    if (l->model < SHADER_VS_3_0) {
        *shader_get_register(&l->registers, SHADER_FILE_COLOR_OUT, 0) = splat(l->one);
        for (unsigned i = 0; i < SHADER_OUTPUTS; i++)
            shader_get_register(&l->registers, SHADER_FILE_OUTPUT, i)->c[W] = l->one;
    }
    if (!l->key->traced)
        return;
    trace_inputs(l, SHADER_FILE_INPUT);
    trace_inputs(l, SHADER_FILE_MISC);
    if (l->shader->info.code.stage == SHADER_PIXEL)
        trace_inputs(l, SHADER_FILE_TEXTURE);
}
