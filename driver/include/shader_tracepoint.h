/* The tracepoints of a traced shader. Each executed instruction, once per loop iteration, emits a STEP tracepoint and
 * then those of its results. The driver's labels for texture stages and fog have bit 31 clear. */
#ifndef DRIVER_SHADER_TRACEPOINT_H
#define DRIVER_SHADER_TRACEPOINT_H

#include "shader_code.h"

enum shader_tracepoint_kind {
    /* Before the first step: a channel of an input register that the shader reads. */
    SHADER_TRACEPOINT_INPUT,
    /* 1 if the instruction executes for this pixel or vertex. 0 if a branch skips it: ignore tracepoints up to the next
     * step. */
    SHADER_TRACEPOINT_STEP,
    /* A texel (four floats, and the fetch's trace) from sampler `index`. */
    SHADER_TRACEPOINT_SAMPLE,
    /* A register's channel after the instruction. A predicate is 0 or 1. */
    SHADER_TRACEPOINT_WRITE,
};

struct shader_tracepoint {
    enum shader_tracepoint_kind kind;
    uint32_t instruction;  /* an index into shader_code.instructions */
    enum shader_file file; /* with `index`, identifies the register */
    unsigned index, channel;
};

/* Returns true if `label` encodes a shader_tracepoint. The kill reason of a texkill is the label of its STEP. */
static inline bool shader_is_label(uint32_t label)
{
    return label >> 31;
}

/* Returns the HAL label that encodes `tracepoint`. */
static inline uint32_t shader_encode_tracepoint(struct shader_tracepoint tracepoint)
{
    return 1u << 31 | tracepoint.instruction << 14 | (uint32_t)tracepoint.kind << 12 | (uint32_t)tracepoint.file << 7 |
           tracepoint.index << 2 | tracepoint.channel;
}

/* Returns the tracepoint that `label` encodes. Requires shader_is_label. */
static inline struct shader_tracepoint shader_decode_tracepoint(uint32_t label)
{
    return (struct shader_tracepoint){.instruction = label >> 14 & 0x1FFFF,
                                      .kind = label >> 12 & 3,
                                      .file = label >> 7 & 31,
                                      .index = label >> 2 & 31,
                                      .channel = label & 3};
}

#endif
