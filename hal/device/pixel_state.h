/* The compiled state that a tile needs to render a draw. */
#ifndef HAL_DEVICE_PIXEL_STATE_H
#define HAL_DEVICE_PIXEL_STATE_H

#include "format/tile_layout.h"
#include "hal_observer.h"
#include "sampler/bound_sampler.h"
#include "shader/program.h"

struct bound_shader {
    const struct hal_program *program;
    const uint32_t *uniforms;
    const struct bound_sampler *samplers[HAL_MAX_SAMPLERS];
};

/* A comparison function in canonical form: passes if incoming - stored + bias, modulo 2^32, is less than limit. */
struct comparison {
    int32_t bias, limit;
};

/* A stencil operation in canonical form: min(max(((stencil & and_mask) ^ xor_mask) + add, low), high). */
struct stencil_formula {
    int32_t and_mask, xor_mask, add, low, high;
};

enum stencil_outcome { STENCIL_FAILED, DEPTH_FAILED, BOTH_PASSED, STENCIL_OUTCOMES };

struct stencil_state {
    bool tests, two_sided;
    unsigned writes; /* a bit for each outcome that may change a value */
    int32_t reference, read_mask, write_mask;
    struct {
        struct comparison comparison;
        struct stencil_formula formulas[STENCIL_OUTCOMES];
    } face[2];
};

static inline bool uses_stencil(const struct stencil_state *state)
{
    return state->tests || state->writes;
}

/* The specialized raster loops, which keep the cost of rare features out of the common cases. */
enum raster_path {
    RASTER_COVERAGE,      /* the coverage test only */
    RASTER_DEPTH,         /* the depth test, and any write */
    RASTER_STENCIL_TEST,  /* a one-sided stencil test that writes nothing, and any depth test and write */
    RASTER_SHADOW_VOLUME, /* the depth test selects the pixels for a single stencil operation */
    RASTER_GENERAL,
};

/* The members that the raster loops read come first, in one cache line. */
struct pixel_state {
    struct comparison depth_comparison, alpha_comparison;
    bool depth_tests, depth_writes, w_buffer;
    float w_near, w_far;
    bool flat, alpha_tests, stipples;
    uint8_t target_mask; /* a bit for each colour target that is written */

    /* Depth and stencil are tested and written after shading, which can discard a pixel or change its depth. */
    bool late_z;
    bool early_z_reject; /* with `late_z`, an early depth test rejects only pixels that would fail the late test */
    bool opaque;         /* overwrites every channel of every colour target */
    bool hiz_reject;     /* a primitive behind the tile's maximum depth has no effect */
    bool hiz_accept;     /* a primitive in front of the tile's minimum depth needs no depth test */
    uint8_t sample_mask;
    enum raster_path raster_path;

    uint32_t work_per_pixel; /* in the units of hal_work.h; equal in `opaque_variant` */
    struct hal_output_state output;
    struct bound_shader shader;
    struct stencil_state stencil;
    uint16_t centroid_slots; /* 0 without multisampling */
    bool depth_bounds_tests; /* implies `late_z` */
    float min_depth_bound, max_depth_bound;

    /* A faster, equivalent state for draws whose vertex alpha is 1 in the program's opacity slots, or NULL. */
    const struct pixel_state *opaque_variant;

    struct hal_observer observer; /* `callback` is NULL if the draw is not observed */
};

struct pass_targets;

/* Compiles `pipeline` into `state` for `targets`, with `output` replacing `pipeline->output`. `state->shader` must be
 * set. */
void pixel_state_compile(struct pixel_state *state, const struct hal_pipeline *pipeline,
                         const struct hal_output_state *output, const struct pass_targets *targets);

/* Disables the blending and alpha test in `output` that have no effect when alpha is 1. Returns false, with `output`
 * unchanged, if there are none or if the program or textures of `shader` can produce another alpha. */
bool simplify_for_opaque(const struct bound_shader *shader, struct hal_output_state *output);

static inline bool is_single_pixel_observer(const struct hal_observer *observer)
{
    struct hal_rect area = observer->area;
    return observer->callback && (int64_t)area.right - area.left == 1 && (int64_t)area.bottom - area.top == 1;
}

#endif
