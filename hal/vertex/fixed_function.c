/* Direct3D's fixed-function vertex processing, apart from lighting. */
#include "simd/simd_math.h"
#include "vertex/vertex_format.h"
#include "vertex/vertex_stage.h"

#include <assert.h>

#define attribute SIMD_NAME(get_vertex_attribute)

/* Returns component `column` of the row vector `v` times `matrix`. */
INLINE vf transform_component(const struct planes *v, unsigned block, const struct hal_matrix *matrix, unsigned column)
{
    const float(*m)[4] = matrix->m;
    return v->c[0][block] * m[0][column] + v->c[1][block] * m[1][column] + v->c[2][block] * m[2][column] +
           v->c[3][block] * m[3][column];
}

static void transform_planes(const struct planes *v, unsigned block_count, const struct hal_matrix *matrix,
                             unsigned columns, vf out[][BATCH_BLOCKS])
{
    struct hal_matrix m = *matrix; /* local copies, which the stores cannot alias */
    struct planes source = *v;
    for (unsigned column = 0; column < columns; column++)
        for (unsigned block = 0; block < block_count; block++)
            out[column][block] = transform_component(&source, block, &m, column);
}

static struct hal_matrix transpose_matrix(struct hal_matrix matrix)
{
    struct hal_matrix result;
    for (int i = 0; i < 16; i++)
        result.m[i / 4][i % 4] = matrix.m[i % 4][i / 4];
    return result;
}

void SIMD_NAME(fixed_function_begin)(struct vertex_stage *stage)
{
    const struct draw_state *state = &stage->draw->state;
    const struct hal_camera *camera = state->camera;
    if (state->layout->layout.screen_space)
        return;

    assert(state->world->count > 0 && state->lighting->light_count <= HAL_MAX_LIGHTS);
    bool lit = state->lighting->enabled &&
               (stage->requested_mask[HAL_SLOT_DIFFUSE] || stage->requested_mask[HAL_SLOT_SPECULAR]);
    stage->needs_normal = lit && state->lighting->light_count;
    stage->needs_eye = stage->needs_normal || camera->clip_plane_count || state->world->blend_count ||
                       (stage->requested_mask[HAL_SLOT_FOG] && camera->fog != HAL_FOG_FROM_VERTEX) ||
                       (stage->requested_mask[HAL_SLOT_POINT_SIZE] && camera->scale_points);
    for (int i = 0; i < 8; i++) {
        bool generated = stage->requested_mask[HAL_SLOT_TEXCOORD0 + i] && state->texgen[i].source != HAL_GEN_COPY;
        stage->needs_eye |= generated;
        stage->needs_normal |= generated && state->texgen[i].source != HAL_GEN_POSITION;
    }
    for (unsigned i = 0; i < state->world->count; i++) {
        stage->to_eye[i] = hal_matrix_multiply(&state->world->matrices[i], &camera->view);
        if (stage->needs_normal)
            stage->normal_to_eye[i] = transpose_matrix(hal_matrix_invert(&stage->to_eye[i]));
    }
    stage->to_clip = hal_matrix_multiply(&stage->to_eye[0], &camera->projection);
}

/* Returns the model-space position or normal in attribute `index`, after any tweening. A stored w is ignored. */
static struct planes get_model_vector(struct vertex_stage *stage, unsigned index, unsigned second_index)
{
    const struct hal_world *world = stage->draw->state.world;
    struct planes v = *attribute(stage, index);
    v.c[3] = index == HAL_IN_NORMAL ? SIMD_NAME(zeros) : SIMD_NAME(ones);
    if (!world->tween || !has_attribute(stage, second_index))
        return v;
    const struct planes *second = attribute(stage, second_index);
    for (int c = 0; c < 3; c++) {
        vf *tweened = stage->out_storage[HAL_SLOT_GENERIC0 + (index == HAL_IN_NORMAL)][c]; /* otherwise unused slots */
        for (unsigned b = 0; b < stage->batch.block_count; b++)
            tweened[b] = v.c[c][b] * (1 - world->tween_factor) + second->c[c][b] * world->tween_factor;
        v.c[c] = tweened;
    }
    return v;
}

static vi get_matrix_indices(struct vertex_stage *stage, unsigned k, unsigned block)
{
    const struct hal_world *world = stage->draw->state.world;
    vi matrix_index = i_splat((int32_t)k);
    if (world->indexed && has_attribute(stage, HAL_IN_BLEND_INDICES)) {
        /* A D3DCOLOR stores the matrix indices in byte order. */
        bool color = stage->draw->state.layout->layout.attributes[HAL_IN_BLEND_INDICES].type == HAL_ARGB;
        vf index = attribute(stage, HAL_IN_BLEND_INDICES)->c[color && k < 3 ? 2 - k : k][block];
        matrix_index = f_round(color ? index * 255 : index);
    }
    return i_clamp(matrix_index, i_splat(0), i_splat((int32_t)world->count - 1));
}

static void blend_vertices(struct vertex_stage *stage, const struct planes *v, const struct hal_matrix *matrices,
                           unsigned columns, vf out[][BATCH_BLOCKS])
{
    unsigned blend_count = stage->draw->state.world->blend_count;
    const struct planes *weights = attribute(stage, HAL_IN_BLEND_WEIGHTS);
    for (unsigned b = 0; b < stage->batch.block_count; b++) {
        vf sum[4] = {0}, remaining_weight = f_splat(1);
        for (unsigned k = 0; k < blend_count; k++) {
            vf weight = k + 1 < blend_count ? weights->c[k][b] : remaining_weight;
            vi matrix_indices = get_matrix_indices(stage, k, b);
            remaining_weight -= weight;
            for (int row = 0; row < 4; row++) {
                vi m[4];
                GATHER_FOUR(m, lane, matrices[matrix_indices[lane]].m[row]);
                FOR_UNROLLED(c, 4)
                    sum[c] += v->c[row][b] * weight * (vf)m[c];
            }
        }
        for (unsigned c = 0; c < columns; c++)
            out[c][b] = sum[c];
    }
}

static void transform_to_eye_space(struct vertex_stage *stage, const struct planes *v,
                                   const struct hal_matrix *matrices, unsigned columns, vf out[][BATCH_BLOCKS])
{
    if (stage->draw->state.world->blend_count)
        blend_vertices(stage, v, matrices, columns, out);
    else
        transform_planes(v, stage->batch.block_count, matrices, columns, out);
}

static void transform_vertices(struct vertex_stage *stage)
{
    const struct draw_state *state = &stage->draw->state;
    struct planes position = get_model_vector(stage, HAL_IN_POSITION, HAL_IN_POSITION2);
    if (stage->needs_eye)
        transform_to_eye_space(stage, &position, stage->to_eye, 4, stage->eye);
    if (state->world->blend_count)
        position = (struct planes){{stage->eye[0], stage->eye[1], stage->eye[2], stage->eye[3]}};
    for (unsigned c = 0; c < 4; c++)
        bind_output_plane(stage, HAL_SLOT_POSITION, c);
    transform_planes(&position, stage->batch.block_count,
                     state->world->blend_count ? &state->camera->projection : &stage->to_clip, 4,
                     stage->out_storage[HAL_SLOT_POSITION]);

    if (!stage->needs_normal)
        return;
    struct planes normal = get_model_vector(stage, HAL_IN_NORMAL, HAL_IN_NORMAL2);
    transform_to_eye_space(stage, &normal, stage->normal_to_eye, 3, stage->normal);
    for (unsigned b = 0; state->camera->normalize_normals && b < stage->batch.block_count; b++) {
        struct vec3 unit = vec3_normalize(vec3_load(stage->normal, b));
        stage->normal[0][b] = unit.x, stage->normal[1][b] = unit.y, stage->normal[2][b] = unit.z;
    }
}

static struct planes compute_reflections(struct vertex_stage *stage, bool sphere_map)
{
    vf(*out)[BATCH_BLOCKS] = stage->out_storage[HAL_SLOT_GENERIC0 + 2];
    for (unsigned b = 0; b < stage->batch.block_count; b++) {
        struct vec3 normal = vec3_load(stage->normal, b), view_direction = vec3_splat((float[]){0, 0, 1});
        if (stage->draw->state.camera->local_viewer)
            view_direction = vec3_normalize(vec3_load(stage->eye, b));
        struct vec3 r = vec3_sub(view_direction, vec3_scale(normal, 2 * vec3_dot(view_direction, normal)));
        if (sphere_map) {
            r.z -= 1;
            r = vec3_scale(vec3_normalize(r), f_splat(0.5f));
            r = (struct vec3){r.x + 0.5f, r.y + 0.5f};
        }
        out[0][b] = r.x, out[1][b] = r.y, out[2][b] = r.z;
    }
    return (struct planes){{out[0], out[1], out[2], SIMD_NAME(ones)}};
}

/* Returns the texture coordinates that `texgen` selects or generates, as the input of its matrix. */
static struct planes get_texgen_input(struct vertex_stage *stage, const struct hal_texgen *texgen)
{
    if (texgen->source == HAL_GEN_REFLECTION || texgen->source == HAL_GEN_SPHERE_MAP)
        return compute_reflections(stage, texgen->source == HAL_GEN_SPHERE_MAP);
    if (texgen->source != HAL_GEN_COPY) {
        vf(*source)[BATCH_BLOCKS] = texgen->source == HAL_GEN_NORMAL ? stage->normal : stage->eye;
        return (struct planes){{source[0], source[1], source[2], SIMD_NAME(ones)}};
    }
    unsigned index = HAL_IN_TEXCOORD0 + texgen->set;
    unsigned component_count = attribute_types[stage->draw->state.layout->layout.attributes[index].type].components;
    struct planes v = *attribute(stage, index);
    for (unsigned c = component_count; component_count && c < 4; c++)
        v.c[c] = c == component_count ? SIMD_NAME(ones) : SIMD_NAME(zeros);
    return v;
}

static void generate_texcoords(struct vertex_stage *stage, unsigned slot, const struct hal_texgen *texgen)
{
    static const struct hal_matrix IDENTITY = {{{1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}}};
    assert(texgen->output_count <= 4);
    struct planes *out = &stage->out[slot];
    unsigned output_count = texgen->output_count ? texgen->output_count : 4;
    if (stage->draw->state.layout->layout.screen_space) {
        *out = *attribute(stage, HAL_IN_TEXCOORD0 + texgen->set);
        return;
    }
    if (texgen->source == HAL_GEN_COPY && !texgen->transform) {
        *out = *attribute(stage, HAL_IN_TEXCOORD0 + texgen->set);
    } else {
        struct planes input = get_texgen_input(stage, texgen);
        unsigned requested_count = 32 - (unsigned)__builtin_clz(stage->requested_mask[slot] & 15);
        unsigned columns = requested_count < output_count ? requested_count : output_count;
        transform_planes(&input, stage->batch.block_count, texgen->transform ? &texgen->matrix : &IDENTITY, columns,
                         stage->out_storage[slot]);
        for (unsigned c = 0; c < output_count; c++)
            bind_output_plane(stage, slot, c);
    }
    for (unsigned c = output_count; c < 4; c++)
        out->c[c] = c == 3 && texgen->projected ? out->c[output_count - 1] : SIMD_NAME(zeros);
}

static vf compute_fog_factor(const struct hal_camera *camera, vf distance)
{
    static const float LOG2_E = 1.44269504f;
    vf optical_depth = distance * camera->fog_density;
    if (camera->fog != HAL_FOG_LINEAR)
        return f_exp2((camera->fog == HAL_FOG_EXP ? optical_depth : optical_depth * optical_depth) * -LOG2_E);
    if (camera->fog_start == camera->fog_end)
        return f_splat(0); /* unlike table fog, which is a step at that distance */
    return (camera->fog_end - distance) / (camera->fog_end - camera->fog_start);
}

static void compute_vertex_fog(struct vertex_stage *stage)
{
    const struct hal_camera *camera = stage->draw->state.camera;
    if (camera->fog == HAL_FOG_FROM_VERTEX || stage->draw->state.layout->layout.screen_space) {
        stage->out[HAL_SLOT_FOG].c[0] = has_attribute(stage, HAL_IN_FOG) ? attribute(stage, HAL_IN_FOG)->c[0]
                                                                         : attribute(stage, HAL_IN_SPECULAR)->c[3];
        return;
    }
    vf *out = bind_output_plane(stage, HAL_SLOT_FOG, 0);
    for (unsigned b = 0; b < stage->batch.block_count; b++) {
        struct vec3 eye = vec3_load(stage->eye, b);
        out[b] = f_saturate(compute_fog_factor(camera, camera->range_fog ? f_sqrt(vec3_dot(eye, eye)) : f_abs(eye.z)));
    }
}

static void compute_point_sizes(struct vertex_stage *stage)
{
    const struct draw_state *state = &stage->draw->state;
    const vf *input_sizes = has_attribute(stage, HAL_IN_POINT_SIZE) ? attribute(stage, HAL_IN_POINT_SIZE)->c[0] : NULL;
    stage->out[HAL_SLOT_POINT_SIZE].c[0] = input_sizes;
    if (!state->camera->scale_points || state->layout->layout.screen_space)
        return;
    const float *terms = state->camera->point_scale;
    float height = (float)state->raster->viewport.bottom - (float)state->raster->viewport.top;
    vf *out = bind_output_plane(stage, HAL_SLOT_POINT_SIZE, 0);
    for (unsigned b = 0; b < stage->batch.block_count; b++) {
        vf squared = vec3_dot(vec3_load(stage->eye, b), vec3_load(stage->eye, b));
        vf size = input_sizes ? input_sizes[b] : f_splat(state->raster->point_size);
        out[b] = size * height / f_sqrt(terms[0] + terms[1] * f_sqrt(squared) + terms[2] * squared);
    }
}

void SIMD_NAME(fixed_function_run)(struct vertex_stage *stage)
{
    const struct draw_state *state = &stage->draw->state;
    const uint8_t *requested_mask = stage->requested_mask;
    bool screen_space = state->layout->layout.screen_space;
    if (screen_space)
        stage->out[HAL_SLOT_POSITION] = *attribute(stage, HAL_IN_POSITION);
    else
        transform_vertices(stage);

    for (unsigned slot = HAL_SLOT_FOG; slot < HAL_OUTPUT_SLOTS; slot++)
        if (requested_mask[slot] && slot != HAL_SLOT_POSITION)
            stage->out[slot] =
                (struct planes){{SIMD_NAME(zeros), SIMD_NAME(zeros), SIMD_NAME(zeros), SIMD_NAME(zeros)}};
    for (unsigned i = 0; i < 2; i++)
        if (requested_mask[HAL_SLOT_DIFFUSE + i])
            stage->out[HAL_SLOT_DIFFUSE + i] = *attribute(stage, HAL_IN_DIFFUSE + i);
    if (!screen_space && state->lighting->enabled &&
        (requested_mask[HAL_SLOT_DIFFUSE] || requested_mask[HAL_SLOT_SPECULAR]))
        SIMD_NAME(light_vertices)(stage);
    for (unsigned i = 0; i < 8; i++)
        if (requested_mask[HAL_SLOT_TEXCOORD0 + i])
            generate_texcoords(stage, HAL_SLOT_TEXCOORD0 + i, &state->texgen[i]);
    if (requested_mask[HAL_SLOT_FOG])
        compute_vertex_fog(stage);
    if (requested_mask[HAL_SLOT_POINT_SIZE])
        compute_point_sizes(stage);
}
