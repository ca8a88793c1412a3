/* A compiled program: instructions over a register file, in which each register holds a value for a whole batch. */
#ifndef HAL_SHADER_PROGRAM_H
#define HAL_SHADER_PROGRAM_H

#include "hal_program.h"
#include "hal_vertex.h"

/* Internal operations. Each comment starts with the contents of `constant`. */
enum {
    OP_CONSTANT = HAL_PUBLIC_OPS, /* the float's bits */
    OP_UNIFORM,                   /* word */
    OP_COLOR_CONSTANT,            /* 0xAARRGGBB */
    OP_COLOR_UNIFORM,             /* word */
    OP_INDEXED,                   /* word, first, end */
    OP_INPUT,                     /* slot, channel; after compilation, also the varying index */
    OP_COLOR_INPUT,               /* slot, 0, varying index. Multiplied by operand 0, if there is one */
    OP_COLOR_PACK,
    OP_COLOR_CHANNEL, /* channel */
    OP_TEXEL_CHANNEL, /* channel. An alias for a register of its operand, never executed */
    OP_BROADCAST,     /* none. Copies a uniform float to every block of the batch */
    OP_COLOR_BROADCAST,
    OP_SAMPLE_COLOR, /* sampler, hal_lod; after compilation, also the 1-based fetch number */
    OP_SAMPLE_FLOAT, /* sampler, hal_lod; after compilation, also the 1-based fetch number */
    OP_KILL,         /* reason */
    OP_SKIP,         /* the first node after the region; after compilation, the region's instruction count */
    OP_VARIABLE,     /* its OP_ASSIGN node, or 0. Copies the initial value of a loop variable */
    OP_ASSIGN,       /* none. Copies operand 1 to operand 0, an OP_VARIABLE */
    /* Its OP_END_LOOP node (after compilation, the body's instruction count), iteration count. The result counts the
     * remaining iterations. Jumps to the OP_END_LOOP. */
    OP_LOOP,
    /* After compilation: the body's instruction count, and the work and fetch count of an iteration without nested
     * loops. The operands are the OP_LOOP and the mask of active lanes. Jumps to the body or leaves the loop. */
    OP_END_LOOP,
    OP_TRACEPOINT,    /* label, value_kind; after compilation, also the operand's fetch number, or 0 */
    OP_MUL_ADD_MUL,   /* none. Computes a * b + c * d */
    OP_INPUT_PAIR,    /* slot, channel, varying index. Also writes the next channel to operand 0 */
    OP_TEXCOORD_PAIR, /* an OP_INPUT_PAIR used only as the coordinates of the next OP_SAMPLE_COLOR */
};

/* The value of each kind of result is its register count. VALUE_TRACED_MASK occurs only in tracepoints. */
enum value_kind { VALUE_NONE, VALUE_FLOAT, VALUE_COLOR, VALUE_TRACED_MASK, VALUE_TEXEL };

/* A flag in a fetch's hal_lod constant: the level or bias is uniform. */
enum { UNIFORM_LOD = 0x100 };

/* The optional operand of a colour operation that supplies the result's alpha. */
enum { MERGED_ALPHA = 3 };

/* A fetch's operands. */
enum { FETCH_COORD = 0, FETCH_LOD = 3, FETCH_DDX = 4, FETCH_DDY = 7, MAX_OPERANDS = 10 };

/* The bytes of a register that the interpreter processes per iteration, and so the size of a uniform register. */
enum { STRIDE_BYTES = 128 };

/* The batch size of a program with loops. It is small because a batch iterates until its last lane is done. */
enum { LOOP_BATCH_LANES = 64 };

/* An operation in the graph. A hal_value is an index into the nodes. */
struct node {
    uint32_t op;
    uint32_t constant[3];
    hal_value operands[MAX_OPERANDS];
};

/* `result` and `operands` are byte offsets into the register file; 0 means none. */
struct instruction {
    uint16_t op;
    uint16_t varying; /* a bit for each operand with one vector per block; the others are uniform */
    uint32_t result;
    uint32_t constant[3];
    uint32_t operands[MAX_OPERANDS];
};

/* If `possible`, the colour output's alpha is exactly 1 when alpha is 1 in all of `samplers` and `slots` (bitmasks). */
struct opacity {
    bool possible;
    uint16_t samplers, slots;
};

struct hal_program {
    uint32_t prologue_length, length; /* the prologue computes the uniform values */
    uint32_t batch_blocks;            /* limited so that the registers fit in the L1 cache */
    uint32_t register_bytes;
    uint32_t uniform_words, tracepoint_count, fetch_count;
    /* Per pixel or vertex: quarter units of work (hal_work.h), and quarter fetches from each sampler. */
    uint32_t work_quarters, fetch_quarters[HAL_MAX_SAMPLERS];
    uint16_t sampler_mask;
    bool has_kill, has_loops;
    struct opacity opacity;
    uint8_t inputs[HAL_MAX_ATTRIBUTES]; /* a bit for each channel that is read */
    /* The inputs of a pixel program as 4 * slot + channel, in the order in which a vertex stores them. */
    uint8_t varying_count, color_varying_count, varyings[4 * HAL_VARYING_SLOTS];
    uint32_t color_output, outputs[HAL_OUTPUT_SLOTS][4];
    struct instruction code[];
};

/* The input of program_compile. Node 0 is unused. */
struct graph {
    struct node *nodes;
    struct node_info *info; /* one for each node, during program_compile */
    uint32_t count;
    hal_value color_output, outputs[HAL_OUTPUT_SLOTS][4];
};

/* Returns the kind of value that `op`, a hal_op or an internal operation, produces. */
enum value_kind op_get_result_kind(unsigned op);
/* Returns true if `op` must run for every block, even if all its operands are uniform. */
bool op_is_varying(unsigned op);
/* Optimizes `graph` in place, allocates registers and emits the instructions. Returns a program with one reference, or
 * NULL if `device` is out of memory. */
struct hal_program *program_compile(struct hal_device *device, struct graph *graph);

#endif
