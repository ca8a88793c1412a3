/* The HAL's weights in the work count, in the units of hal_work.h. */
#ifndef HAL_DEVICE_WORK_COUNT_H
#define HAL_DEVICE_WORK_COUNT_H

#include "device/pixel_state.h"
#include "hal_work.h"

enum {
    WORK_PER_VERTEX = 256,
    WORK_PER_LIGHT = 64,              /* for each vertex */
    WORK_PER_VERTEX_IN_RANGE = 16,    /* from a draw's minimum to its maximum index, since the range may be copied */
    WORK_PER_SCALAR_PRIMITIVE = 4096, /* a point, a line, a dash or a clipped triangle */
    WORK_PER_TESTED_SAMPLE = 16,      /* coverage, depth and stencil */
    WORK_PER_COLOR_SAMPLE = 32,       /* for each target */
    WORK_PER_WIDE_SAMPLE = 128,       /* for each target with more than 8 bits per channel */
    WORK_PER_DECODED_WORD = 64,
    WORK_PER_ITERATION = 8, /* of a loop, besides its body */
    MIN_PROGRAM_LANES = 64, /* a run of a program costs at least this many pixels or vertices */
};

/* Estimates a primitive's cost in pixels: its covered pixels, the partial blocks along its edges, and its setup in each
 * tile of its bounding box. A macro, because it is used with both scalars and vectors. */
#define ESTIMATE_PIXELS(covered, width, height, bounds_area) \
    ((covered) + 2 * ((width) + (height)) + ((bounds_area) >> 8))

/* Sets `work_quarters` and `fetch_quarters` of `program` from its instructions. */
void program_estimate_work(struct hal_program *program);
/* Returns the work of one texture fetch through `sampler`. */
uint32_t estimate_fetch_work(const struct bound_sampler *sampler);

/* Returns the work of running `shader`, which must have a program, for one pixel or vertex. */
static inline uint32_t estimate_shader_work(const struct bound_shader *shader)
{
    const struct hal_program *program = shader->program;
    uint32_t quarters = program->work_quarters;
    for (unsigned remaining = program->sampler_mask; remaining; remaining &= remaining - 1)
        quarters +=
            program->fetch_quarters[__builtin_ctz(remaining)] * shader->samplers[__builtin_ctz(remaining)]->fetch_work;
    return quarters / 4;
}

/* Returns the work counted for a quad whose loops have done `lane_work` per lane. One quad can keep a whole batch
 * iterating, so work beyond a threshold that no real shader reaches has a large weight. */
static inline uint64_t estimate_quad_loop_work(uint64_t lane_work)
{
    enum { THRESHOLD = 1 << 28, EXCESS_WEIGHT = 4096 };
    return 4 * lane_work + (lane_work > THRESHOLD ? (lane_work - THRESHOLD) * EXCESS_WEIGHT : 0);
}

/* Returns `count` * `weight`, or HAL_MAX_WORK if that is less. */
static inline uint64_t multiply_work(uint64_t count, uint32_t weight)
{
    uint64_t work;
    return __builtin_mul_overflow(count, weight, &work) || work > HAL_MAX_WORK ? HAL_MAX_WORK : work;
}

#endif
