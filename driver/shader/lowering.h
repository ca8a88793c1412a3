/* Lowering executes a shader symbolically, with IR values in its registers. Static branches are resolved, and calls
 * are inlined. Both sides of a dynamic branch are lowered, and the registers are merged after it. In every function,
 * `l` is the lowering in progress, and an allocation failure is recorded in its builder. */
#ifndef DRIVER_SHADER_LOWERING_H
#define DRIVER_SHADER_LOWERING_H

#include "shader/shader_private.h"
#include "shader_tracepoint.h"

enum { X, Y, Z, W };

/* In a result, a channel of 0 is not written. */
struct vector {
    hal_value c[4];
};

enum { WRITABLE_REGISTERS = 59 };

struct registers {
    struct vector all[WRITABLE_REGISTERS];
};

struct lowering {
    const struct shader *shader;
    const struct variant_key *key;
    enum shader_model model;
    struct hal_builder *builder;
    struct dp2_error *error;
    hal_value zero, one, true_mask; /* `zero` is also the false mask */

    const struct shader_instruction *instruction;
    uint32_t executed_count;
    hal_value active_mask; /* the lanes that execute the instruction */
    struct loop_counter {
        int constant;       /* aL, in an unrolled loop; otherwise 0 */
        hal_value variable; /* aL, in any other loop; otherwise 0 */
    } loop_counter;
    uint32_t break_count; /* lowered so far in the innermost loop */

    struct registers registers;
    struct registers at_break;       /* the values when each lane left the innermost loop */
    struct registers before_coissue; /* the values that a co-issued instruction reads */
    hal_value matrix_rows[SHADER_STAGES];
    float bounds[WRITABLE_REGISTERS]; /* in ps_1_x, an upper bound on the magnitudes in each of `registers` */
    bool writes_depth;
};

/* operands.c */
/* Sets the registers to their initial values, and emits the input tracepoints. */
void shader_init_registers(struct lowering *l);
/* Returns register `index` of the writable `file` in `registers`. */
struct vector *shader_get_register(struct registers *registers, enum shader_file file, unsigned index);
/* Returns `channel` of the interpolated texture coordinate `set`. */
hal_value shader_read_texcoord(struct lowering *l, unsigned set, unsigned channel);
/* Returns `channel` of the source `operand`, after its swizzle and modifier. */
hal_value shader_read_operand(struct lowering *l, const struct shader_operand *operand, unsigned channel);
/* Writes `result` to the current instruction's destination, applying its modifiers, predicate and write mask. */
void shader_write_dest(struct lowering *l, struct vector result);
/* Emits `tracepoint` with `value` at the current instruction, if the variant is traced. */
void shader_emit_tracepoint(struct lowering *l, struct shader_tracepoint tracepoint, hal_value value);

/* Returns the result of the current arithmetic instruction. */
struct vector shader_lower_arithmetic(struct lowering *l);
/* Updates `bounds` for the current ps_1_x instruction. Returns true if its result must be clamped to
 * SHADER_PS_1_MAX_VALUE. */
bool shader_track_ps_1_range(struct lowering *l);
/* Returns true if `opcode` is a texture instruction. */
bool shader_is_texture_instruction(unsigned opcode);
/* Returns the result of the current texture instruction. */
struct vector shader_lower_texture(struct lowering *l);
/* Lowers the current texkill instruction. */
void shader_lower_kill(struct lowering *l);
/* Returns the mask for which the current instruction's comparison of its first two sources holds in `channel`. */
hal_value shader_lower_comparison(struct lowering *l, unsigned channel);

/* Copies the values of `source` to `dest` where `mask` is true. */
void shader_merge_registers(struct lowering *l, struct registers *dest, hal_value mask, const struct registers *source);
/* Lowers from instruction `first` to the end of its block or routine. Returns false if a limit is exceeded or the
 * builder fails. */
bool shader_lower_block(struct lowering *l, uint32_t first);
/* Lowers the loop that starts at the current instruction. Fails as shader_lower_block does. */
bool shader_lower_loop(struct lowering *l);

/* Returns true if `opcode` declares or defines a register. */
static inline bool is_declaration(unsigned opcode)
{
    return opcode == SHADER_DCL || opcode == SHADER_DEF || opcode == SHADER_DEFI || opcode == SHADER_DEFB;
}

/* Returns instruction `index` of the shader. */
static inline const struct shader_instruction *get_instruction(const struct lowering *l, uint32_t index)
{
    return &l->shader->info.code.instructions[index];
}

/* Returns the index of the current instruction. */
static inline uint32_t get_instruction_index(const struct lowering *l)
{
    return (uint32_t)(l->instruction - l->shader->info.code.instructions);
}

/* Returns `channel` of source operand `index` of the current instruction. */
static inline hal_value read_source(struct lowering *l, unsigned index, unsigned channel)
{
    return shader_read_operand(l, &l->instruction->sources[index], channel);
}

/* Returns a vector with `value` in every channel. */
static inline struct vector splat(hal_value value)
{
    return (struct vector){{value, value, value, value}};
}

/* Returns the constant `value`. */
static inline hal_value emit_constant(struct lowering *l, float value)
{
    return hal_emit_constant(l->builder, value);
}

/* Returns the unary `op` of `a`. */
static inline hal_value emit_op1(struct lowering *l, enum hal_op op, hal_value a)
{
    return hal_emit_op1(l->builder, op, a);
}

/* Returns the binary `op` of `a` and `b`. */
static inline hal_value emit_op2(struct lowering *l, enum hal_op op, hal_value a, hal_value b)
{
    return hal_emit_op2(l->builder, op, a, b);
}

/* Returns `a` * `b` + `c`. */
static inline hal_value emit_mad(struct lowering *l, hal_value a, hal_value b, hal_value c)
{
    return hal_emit_op3(l->builder, HAL_OP_MAD, a, b, c);
}

/* Returns `a` where `mask` is true and `b` elsewhere. Folds a constant `mask`. */
static inline hal_value emit_select(struct lowering *l, hal_value mask, hal_value a, hal_value b)
{
    if (a == b || mask == l->true_mask)
        return a;
    return mask == l->zero ? b : hal_emit_op3(l->builder, HAL_OP_SELECT, mask, a, b);
}

/* Returns the conjunction of `mask` and `other`. Folds constant masks. */
static inline hal_value emit_and(struct lowering *l, hal_value mask, hal_value other)
{
    if (mask == l->true_mask || other == l->zero)
        return other;
    return other == l->true_mask || mask == l->zero ? mask : emit_op2(l, HAL_OP_AND, mask, other);
}

/* Returns `value` clamped to the range from -`bound` to `bound`. */
static inline hal_value emit_symmetric_clamp(struct lowering *l, hal_value value, float bound)
{
    return emit_op2(l, HAL_OP_MIN, emit_op2(l, HAL_OP_MAX, value, emit_constant(l, -bound)), emit_constant(l, bound));
}

/* Returns the dot product of the first `channel_count` channels of `a` and `b`. */
static inline hal_value emit_dot(struct lowering *l, struct vector a, struct vector b, unsigned channel_count)
{
    hal_value sum = emit_op2(l, HAL_OP_MUL, a.c[X], b.c[X]);
    for (unsigned channel = Y; channel < channel_count; channel++)
        sum = emit_mad(l, a.c[channel], b.c[channel], sum);
    return sum;
}

/* Returns the first `channel_count` channels of `operand`. */
static inline struct vector read_vector(struct lowering *l, const struct shader_operand *operand,
                                        unsigned channel_count)
{
    struct vector vector = {0};
    for (unsigned channel = 0; channel < channel_count; channel++)
        vector.c[channel] = shader_read_operand(l, operand, channel);
    return vector;
}

/* Returns the first `channel_count` channels of source operand `index` of the current instruction. */
static inline struct vector read_source_vector(struct lowering *l, unsigned index, unsigned channel_count)
{
    return read_vector(l, &l->instruction->sources[index], channel_count);
}

#endif
