/* The intermediate representation of vertex and pixel programs: SSA form with structured loops. The caller converts
 * branches to selects. The builder eliminates common subexpressions and dead code, and hoists uniform computations into
 * a prologue. */
#ifndef HAL_PROGRAM_H
#define HAL_PROGRAM_H

#include "hal_device.h"

/* A float, a mask, a colour (four channels of 0 to 1 in 16 bits each) or a texel (four floats). 0 is no value. */
typedef uint32_t hal_value;

enum { HAL_MAX_OPERATIONS = 1 << 18, HAL_MAX_LOOP_DEPTH = 32, HAL_MAX_TARGETS = 4, HAL_MAX_SAMPLERS = 16 };

/* Varying slots of four floats. Flat shading applies to the first two slots. A slot that the vertex stage does not
 * write reads as (0, 0, 0, 0). The slots from HAL_VARYING_SLOTS on are outputs only. */
enum hal_slot {
    HAL_SLOT_DIFFUSE,
    HAL_SLOT_SPECULAR,
    HAL_SLOT_TEXCOORD0,
    HAL_SLOT_FOG = HAL_SLOT_TEXCOORD0 + 8, /* channel 0 */
    HAL_SLOT_GENERIC0,
    HAL_VARYING_SLOTS = 16,
    HAL_SLOT_POSITION = HAL_VARYING_SLOTS,
    HAL_SLOT_POINT_SIZE, /* channel 0 */
    HAL_OUTPUT_SLOTS,

    HAL_SLOT_TARGET0 = 0, /* outputs of a pixel program */
    HAL_SLOT_DEPTH = HAL_MAX_TARGETS,
};

enum hal_op {
    /* Floats from floats. */
    HAL_OP_ADD,
    HAL_OP_SUB,
    HAL_OP_MUL, /* 0 if either operand is 0, even if the other is infinite or NaN */
    HAL_OP_MAD, /* HAL_OP_MUL of a and b, plus c: rounded twice */
    HAL_OP_DIV,
    HAL_OP_MIN, /* a < b ? a : b */
    HAL_OP_MAX, /* a > b ? a : b */
    HAL_OP_NEG,
    HAL_OP_ABS,
    HAL_OP_SATURATE, /* NaN gives 0 */
    HAL_OP_FLOOR,
    HAL_OP_SQRT,
    HAL_OP_EXP2,
    HAL_OP_LOG2, /* of the absolute value; 0 gives minus infinity */
    HAL_OP_SIN,
    HAL_OP_COS,
    HAL_OP_DDX,
    HAL_OP_DDY,
    /* Masks from floats. All are false for NaN. */
    HAL_OP_LESS,
    HAL_OP_LESS_EQUAL,
    HAL_OP_EQUAL,
    /* Masks from masks. A constant 0 is the false mask. */
    HAL_OP_AND,
    HAL_OP_OR,
    HAL_OP_NOT,
    HAL_OP_SELECT, /* mask a ? b : c, of floats or masks */
    /* System values of a pixel program: floats with no operands. */
    HAL_OP_PIXEL_X,
    HAL_OP_PIXEL_Y,
    HAL_OP_PIXEL_Z,    /* including the bias; not clamped */
    HAL_OP_PIXEL_W,    /* 1 / the interpolated rhw */
    HAL_OP_PIXEL_FACE, /* 1 if clockwise, else -1 */
    /* Colours from colours; all saturate. */
    HAL_OP_COLOR_MUL,
    HAL_OP_COLOR_ADD,
    HAL_OP_COLOR_SUB,
    HAL_OP_COLOR_ADD_SIGNED, /* a + b - 0.5 */
    HAL_OP_COLOR_LERP,       /* a * c + b * (1 - c) */
    HAL_OP_COLOR_INVERT,
    HAL_OP_COLOR_ALPHA, /* a's alpha in every channel */
    HAL_OP_COLOR_MERGE, /* a's red, green and blue with b's alpha */
    HAL_OP_COLOR_GRAY,  /* (a, a, a, 1) from the float a; the LERP weight for fog */
    HAL_PUBLIC_OPS
};

enum hal_lod {
    HAL_LOD_IMPLICIT, /* from the quad's derivatives; `lod` is an optional bias */
    HAL_LOD_EXPLICIT, /* `lod` is the level: the only kind for vertices */
    HAL_LOD_GRADIENT,
};

struct hal_fetch {
    unsigned sampler;
    hal_value coord[3]; /* after any projection; a missing one is 0. [2] is also the depth comparison's reference */
    enum hal_lod lod_kind;
    hal_value lod, ddx[3], ddy[3];
    bool as_color; /* the result is a colour, not a texel */
};

struct hal_builder;
struct hal_program;

/* Creates a builder whose memory is charged to `device`. Only a `traced` program keeps its tracepoints; its outputs are
 * the same. Returns NULL if out of memory. Errors are sticky: every function accepts a NULL or failed builder,
 * hal_emit_* then return 0, and hal_builder_finish reports the failure. */
struct hal_builder *hal_builder_create(struct hal_device *device, bool traced);
/* Compiles the program, frees `builder`, and returns the program with one reference. Returns NULL if out of memory or
 * if the program exceeds HAL_MAX_OPERATIONS. */
struct hal_program *hal_builder_finish(struct hal_builder *builder);
/* Returns true if `builder` has failed, so that the caller can stop emitting operations. */
bool hal_builder_has_failed(const struct hal_builder *builder);
/* Returns true if `builder` failed with its capacity at HAL_MAX_OPERATIONS. */
bool hal_builder_is_full(const struct hal_builder *builder);
/* Releases a reference to `program`, which may be NULL. Queued draws hold their own references. */
void hal_program_release(struct hal_program *program);
/* Adds a reference to `program`, and returns `program`. */
struct hal_program *hal_program_retain(struct hal_program *program);

/* Returns the float constant `value`. */
hal_value hal_emit_constant(struct hal_builder *builder, float value);
/* Returns element `word` of hal_shader.uniforms, as a float or a mask. */
hal_value hal_emit_uniform(struct hal_builder *builder, unsigned word);
/* Returns uniform word `word + 4 * index`, or 0 if that is outside [`first`, `end`). `index` is an integral float. */
hal_value hal_emit_indexed_uniform(struct hal_builder *builder, unsigned word, hal_value index, unsigned first,
                                   unsigned end);
/* Returns `channel` (0 to 3) of input `slot`: a vertex program's attribute or a pixel program's varying. */
hal_value hal_emit_input(struct hal_builder *builder, unsigned slot, unsigned channel);
/* Returns the result of the unary operation `op` on `a`. */
hal_value hal_emit_op1(struct hal_builder *builder, enum hal_op op, hal_value a);
/* Returns the result of the binary operation `op` on `a` and `b`. */
hal_value hal_emit_op2(struct hal_builder *builder, enum hal_op op, hal_value a, hal_value b);
/* Returns the result of the ternary operation `op` on `a`, `b` and `c`. */
hal_value hal_emit_op3(struct hal_builder *builder, enum hal_op op, hal_value a, hal_value b, hal_value c);
/* Returns the system value `op`, HAL_OP_PIXEL_X to HAL_OP_PIXEL_FACE. For pixel programs only. */
hal_value hal_emit_system_value(struct hal_builder *builder, enum hal_op op);

/* Returns the colour constant `argb` (0xAARRGGBB). */
hal_value hal_emit_color_constant(struct hal_builder *builder, uint32_t argb);
/* Returns element `word` of hal_shader.uniforms (0xAARRGGBB) as a colour. */
hal_value hal_emit_color_uniform(struct hal_builder *builder, unsigned word);
/* Returns the varying `slot`, below HAL_VARYING_SLOTS, as a colour. For pixel programs only. */
hal_value hal_emit_color_input(struct hal_builder *builder, unsigned slot);
/* Returns the colour of the four floats in `rgba`, each clamped to [0, 1]. */
hal_value hal_emit_color_pack(struct hal_builder *builder, const hal_value rgba[4]);
/* Returns the result of the texture fetch `fetch`: a colour if `fetch->as_color` is set, otherwise a texel. */
hal_value hal_emit_sample(struct hal_builder *builder, const struct hal_fetch *fetch);
/* Returns `channel` (0 to 3: red, green, blue, alpha) of the colour or texel `value`, as a float. */
hal_value hal_emit_channel(struct hal_builder *builder, hal_value value, unsigned channel);

/* Begins a region that a batch may skip if `mask` is false in every lane. After the region, its values may only be
 * selected in lanes where `mask` is true. Regions nest. */
void hal_begin_conditional(struct hal_builder *builder, hal_value mask);
/* Ends the innermost open region of `builder`. */
void hal_end_conditional(struct hal_builder *builder);

/* Begins a loop of at most `iteration_count` iterations. Replaces each of the `variable_count` initial values in
 * `variables`, floats or masks, with a loop variable (a phi). `variables[0]` is the mask of active lanes: a batch
 * leaves the loop once that is false in every lane. Until then inactive lanes iterate too, so the caller must select
 * their results. Loops nest with regions, and with each other up to HAL_MAX_LOOP_DEPTH. */
void hal_begin_loop(struct hal_builder *builder, uint32_t iteration_count, hal_value *variables, size_t variable_count);
/* Ends the innermost open loop. Each iteration ends by assigning `next_values` to the loop's `variables`, in parallel.
 * After the loop, `variables` hold their final values, and the values emitted inside it must not be used. */
void hal_end_loop(struct hal_builder *builder, const hal_value *variables, const hal_value *next_values,
                  size_t variable_count);

/* Discards the pixels where `mask` is true. An observer receives `reason` as hal_fragment.kill_reason. */
void hal_emit_kill(struct hal_builder *builder, hal_value mask, unsigned reason);
/* Sets `channel` (0 to 3) of output `slot`, below HAL_OUTPUT_SLOTS, to the float `value`. */
void hal_set_output(struct hal_builder *builder, unsigned slot, unsigned channel, hal_value value);
/* Sets all channels of target 0 to the colour `color`. */
void hal_set_color_output(struct hal_builder *builder, hal_value color);
/* Emits a tracepoint that reports `value` to the observer with the caller-defined `label`. Does nothing unless
 * `builder` is traced. */
void hal_emit_tracepoint(struct hal_builder *builder, uint32_t label, hal_value value);

#endif
