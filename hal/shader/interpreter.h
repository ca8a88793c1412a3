/* Runs a program over a batch of vertices or pixels, one operation at a time. */
#ifndef HAL_SHADER_INTERPRETER_H
#define HAL_SHADER_INTERPRETER_H

#include "device/device.h"
#include "simd/color_unorm16.h"

/* The tracepoint values of one lane. */
struct trace {
    unsigned lane;
    struct hal_trace_value *values;
    size_t value_count, sample_count; /* the latter counts the values that have a `fetch` */
    struct hal_fetch_trace *fetches;  /* the latest execution of each fetch instruction */
    const struct instruction
        *inactive_loop; /* the outermost loop that `lane` has left and the batch has not, or NULL */
};

/* The state of a program with loops. Work is counted for each quad, so that it does not depend on the batches. */
struct loop_state {
    vi live[LOOP_BATCH_LANES / LANES]; /* set by the stage before each run: the lanes whose results it needs */
    vi recent_work[LOOP_BATCH_LANES / LANES];
    uint32_t max_recent_work;
    uint64_t counted_work[LOOP_BATCH_LANES / 4]; /* by quad: moved from `recent_work` to the device's count */
    uint32_t fetch_work;                         /* of the program's most expensive sampler */
    bool aborted;                                /* by cancellation or the work limit; the results are undefined */
};

struct batch {
    const struct bound_shader *shader;
    struct worker *worker;
    uint8_t *registers;
    unsigned block_count;
    /* Runs a stage-specific `instruction`: an input, a system value or a kill. Returns true if it also ran the next
     * instruction. */
    bool (*run_stage_op)(struct batch *batch, const struct instruction *instruction, void *result);
    bool traced;
    struct trace trace;
    vi *first_lod; /* unless NULL, receives each block's level of detail in the program's first fetch */
    struct loop_state loops;
};

/* Constant registers for a whole batch. */
extern const vf SIMD_NAME(zeros)[BATCH_BLOCKS], SIMD_NAME(ones)[BATCH_BLOCKS];

/* Prepares `batch` to run `shader` in the scratch registers of `worker`, and runs the prologue. Returns false if out of
 * memory. */
bool SIMD_NAME(program_begin)(struct batch *batch, struct worker *worker, const struct bound_shader *shader);
/* Runs the program body on `batch->block_count` blocks, 1 to the program's `batch_blocks`. */
void SIMD_NAME(program_run)(struct batch *batch);

/* loop.c */
/* Resets the loop state of `batch` before a run. */
void SIMD_NAME(begin_loop_work)(struct batch *batch);
/* Executes the OP_END_LOOP `code`. Returns true, and counts the work, if another iteration is to run. */
bool SIMD_NAME(begin_iteration)(struct batch *batch, const struct instruction *code);
/* Adds the recent loop work of `batch` to the device's count. Aborts its loops if the device is cancelled or the count
 * exceeds the limit. */
void SIMD_NAME(flush_loop_work)(struct batch *batch);

/* trace.c */
/* Executes the OP_TRACEPOINT `code` of a traced `batch`. If out of memory, ends the tracing and records lost work. */
void SIMD_NAME(record_tracepoint)(struct batch *batch, const struct instruction *code);
/* Sets the pointers in the trace of `batch` after a run. They are valid until the worker's next run. */
void SIMD_NAME(finish_trace)(struct batch *batch);

/* Returns `mask` with all four lanes of a quad set if any of them is. */
INLINE vi expand_to_quads(vi mask)
{
    mask |= QUAD_SHUFFLE(mask, mask, 1, 0, 3, 2);
    return mask | QUAD_SHUFFLE(mask, mask, 2, 3, 0, 1);
}

/* Returns the register of operand `k` of `code`, or `fallback` if there is no such operand. */
INLINE const void *get_operand(const struct batch *batch, const struct instruction *code, int k, const void *fallback)
{
    return code->operands[k] ? batch->registers + code->operands[k] : fallback;
}

/* Returns the register of `channel` of output `slot`, or `fallback` if the program does not write it. */
INLINE const vf *get_program_output(const struct batch *batch, unsigned slot, unsigned channel, const vf *fallback)
{
    uint32_t offset = batch->shader->program->outputs[slot][channel];
    return offset ? (const vf *)(batch->registers + offset) : fallback;
}

#endif
