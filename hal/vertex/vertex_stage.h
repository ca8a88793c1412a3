/* Transforms batches of vertices from a draw's streams to clip space, by a program or by fixed function. */
#ifndef HAL_VERTEX_VERTEX_STAGE_H
#define HAL_VERTEX_VERTEX_STAGE_H

#include "shader/interpreter.h"
#include "simd/gather.h"

/* A value of up to four components, each with a vector for each block of the batch. */
struct planes {
    const vf *c[4];
};

struct vertex_stage {
    struct batch batch;
    const struct draw *draw;
    unsigned batch_vertices;
    uint8_t requested_mask[HAL_OUTPUT_SLOTS]; /* a bit for each output channel that must be computed */

    /* The results. */
    struct planes out[HAL_OUTPUT_SLOTS];
    vf clip_distance[HAL_MAX_CLIP_PLANES][BATCH_BLOCKS];

    /* Attributes are fetched on first use. */
    uint32_t fetched_mask;
    struct planes in[HAL_MAX_ATTRIBUTES];
    vu offsets[HAL_MAX_STREAMS][BATCH_BLOCKS];
    vf in_storage[HAL_MAX_ATTRIBUTES][4][BATCH_BLOCKS];

    /* Fixed-function state. */
    bool needs_eye, needs_normal;
    struct hal_matrix to_clip, to_eye[HAL_MAX_WORLDS], normal_to_eye[HAL_MAX_WORLDS];
    vf eye[4][BATCH_BLOCKS], normal[3][BATCH_BLOCKS];
    vf out_storage[HAL_OUTPUT_SLOTS][4][BATCH_BLOCKS];
};

/* Prepares `stage` for `draw`. `stage->requested_mask` must be set. Returns false if out of memory. */
bool SIMD_NAME(vertex_stage_begin)(struct vertex_stage *stage, struct worker *worker, const struct draw *draw);
/* Processes `count` vertices, 1 to `stage->batch_vertices`: those in `indices` from position `first`, or consecutive
 * vertices from `first` if `indices` is NULL. Indices are relative to the draw's `first_vertex`, and must be padded to
 * a whole vector. */
void SIMD_NAME(vertex_stage_run)(struct vertex_stage *stage, const uint32_t *indices, uint32_t first, uint32_t count);
/* Returns attribute `index` of the current batch, with default values in the missing components. */
const struct planes *SIMD_NAME(get_vertex_attribute)(struct vertex_stage *stage, unsigned index);
/* Runs the vertex range of `draw` through the vertex stage for `request`. Returns false if out of memory. */
bool SIMD_NAME(process_vertices)(struct worker *worker, const struct draw *draw, const struct vertex_request *request);

/* Computes the matrices of `stage` for its draw. */
void SIMD_NAME(fixed_function_begin)(struct vertex_stage *stage);
/* Computes the requested outputs of `stage` for the current batch. */
void SIMD_NAME(fixed_function_run)(struct vertex_stage *stage);
/* Computes the diffuse and specular outputs of `stage` from the eye-space positions and normals. */
void SIMD_NAME(light_vertices)(struct vertex_stage *stage);

INLINE bool has_attribute(const struct vertex_stage *stage, unsigned index)
{
    return stage->draw->state.layout->layout.attributes[index].type != HAL_ABSENT;
}

/* Points `channel` of output `slot` at its storage in `stage`, and returns the storage. */
INLINE vf *bind_output_plane(struct vertex_stage *stage, unsigned slot, unsigned channel)
{
    stage->out[slot].c[channel] = stage->out_storage[slot][channel];
    return stage->out_storage[slot][channel];
}

struct vec3 {
    vf x, y, z;
};

INLINE struct vec3 vec3_load(const vf planes[][BATCH_BLOCKS], unsigned block)
{
    return (struct vec3){planes[0][block], planes[1][block], planes[2][block]};
}

INLINE struct vec3 vec3_splat(const float v[3])
{
    return (struct vec3){f_splat(v[0]), f_splat(v[1]), f_splat(v[2])};
}

INLINE struct vec3 vec3_sub(struct vec3 a, struct vec3 b)
{
    return (struct vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

INLINE struct vec3 vec3_scale(struct vec3 a, vf scale)
{
    return (struct vec3){a.x * scale, a.y * scale, a.z * scale};
}

INLINE vf vec3_dot(struct vec3 a, struct vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* Returns `a` scaled to unit length. A zero vector stays zero. */
INLINE struct vec3 vec3_normalize(struct vec3 a)
{
    return vec3_scale(a, 1 / f_sqrt(f_max(vec3_dot(a, a), f_splat(0x1p-120f))));
}

#endif
