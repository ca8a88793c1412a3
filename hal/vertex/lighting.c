/* Direct3D's fixed-function lighting, in camera space. */
#include "simd/simd_math.h"
#include "vertex/vertex_stage.h"

/* The sum over all lights, for the diffuse, ambient and specular material components. */
struct accumulated_light {
    vf rgb[HAL_EMISSIVE][3][BATCH_BLOCKS];
};

static vf compute_spot_factor(const struct hal_light *light, vf cosine, vf inner, vf outer)
{
    vf falloff = (cosine - outer) / (inner - outer);
    if (light->falloff != 1)
        falloff = f_exp2(f_log2_of_power(falloff, f_splat(light->falloff)));
    return f_select(f_less(inner, cosine), f_splat(1), f_select(f_less(outer, cosine), falloff, f_splat(0)));
}

INLINE void accumulate_light(struct accumulated_light *sum, enum hal_material_component component, unsigned b,
                             const float color[3], vf amount)
{
    FOR_UNROLLED(c, 3)
        sum->rgb[component][c][b] += amount * color[c];
}

/* The per-vertex terms of one light. */
struct light_terms {
    vf to_light[3][BATCH_BLOCKS], attenuation[BATCH_BLOCKS], n_dot_l[BATCH_BLOCKS];
};

static void compute_light_terms(const struct vertex_stage *stage, const struct hal_light *light,
                                struct light_terms *restrict terms)
{
    struct vec3 reverse_direction = vec3_scale(vec3_normalize(vec3_splat(light->direction)), f_splat(-1));
    vf zero = f_splat(0), inner = zero, outer = zero;
    if (light->type == HAL_LIGHT_SPOT) {
        inner = f_sine(f_splat(light->theta / 2), 1);
        outer = f_sine(f_splat(light->phi / 2), 1);
    }

    for (unsigned b = 0; b < stage->batch.block_count; b++) {
        struct vec3 eye = vec3_load(stage->eye, b), to_light = reverse_direction;
        vf attenuation = f_splat(1);
        if (light->type != HAL_LIGHT_DIRECTIONAL) {
            to_light = vec3_sub(vec3_splat(light->position), eye);
            vf squared = f_max(vec3_dot(to_light, to_light), f_splat(0x1p-120f)), distance = f_sqrt(squared);
            const float *coefficients = light->attenuation;
            to_light = vec3_scale(to_light, 1 / distance);
            attenuation =
                f_min(1 / (coefficients[0] + coefficients[1] * distance + coefficients[2] * squared), f_splat(0x1p64f));
            attenuation = f_select(f_less_equal(distance, f_splat(light->range)), attenuation, zero);
        }
        if (light->type == HAL_LIGHT_SPOT)
            attenuation *= compute_spot_factor(light, vec3_dot(to_light, reverse_direction), inner, outer);
        terms->to_light[0][b] = to_light.x, terms->to_light[1][b] = to_light.y, terms->to_light[2][b] = to_light.z;
        terms->attenuation[b] = attenuation;
    }
}

static void add_diffuse(const struct vertex_stage *stage, const struct hal_light *light, struct light_terms *terms,
                        struct accumulated_light *restrict sum)
{
    for (unsigned b = 0; b < stage->batch.block_count; b++) {
        terms->n_dot_l[b] = vec3_dot(vec3_load(stage->normal, b), vec3_load(terms->to_light, b));
        accumulate_light(sum, HAL_AMBIENT, b, light->ambient, terms->attenuation[b]);
        accumulate_light(sum, HAL_DIFFUSE, b, light->diffuse, terms->attenuation[b] * f_saturate(terms->n_dot_l[b]));
    }
}

/* Split into short loops, because each step is a long dependency chain. */
static void add_specular(const struct vertex_stage *stage, const struct hal_light *light,
                         const struct light_terms *terms, const struct vec3 *view_directions,
                         struct accumulated_light *restrict sum)
{
    const vf zero = f_splat(0), power = f_splat(stage->draw->state.material->power);
    const unsigned block_count = stage->batch.block_count;
    vf n_dot_h[BATCH_BLOCKS], exponent[BATCH_BLOCKS];
    for (unsigned b = 0; b < block_count; b++) {
        struct vec3 half_vector = vec3_normalize(vec3_sub(vec3_load(terms->to_light, b), view_directions[b]));
        n_dot_h[b] =
            f_select(f_less(zero, terms->n_dot_l[b]), vec3_dot(vec3_load(stage->normal, b), half_vector), zero);
    }
    for (unsigned b = 0; b < block_count; b++)
        exponent[b] = mask_any(f_less(zero, n_dot_h[b])) ? f_log2_of_power(n_dot_h[b], power) : zero;
    for (unsigned b = 0; b < block_count; b++) {
        vmask lit = f_less(zero, n_dot_h[b]);
        accumulate_light(sum, HAL_SPECULAR, b, light->specular,
                         mask_any(lit) ? f_select(lit, terms->attenuation[b] * f_exp2(exponent[b]), zero) : zero);
    }
}

/* Returns the vertex colour that replaces the material's `component`, or NULL. */
static const struct planes *get_vertex_color(struct vertex_stage *stage, enum hal_material_component component)
{
    enum hal_color_source source = stage->draw->state.lighting->sources[component];
    unsigned index = source == HAL_FROM_DIFFUSE ? HAL_IN_DIFFUSE : HAL_IN_SPECULAR;
    return source != HAL_FROM_MATERIAL && has_attribute(stage, index) ? SIMD_NAME(get_vertex_attribute)(stage, index)
                                                                      : NULL;
}

void SIMD_NAME(light_vertices)(struct vertex_stage *stage)
{
    const struct hal_lighting *lighting = stage->draw->state.lighting;
    const struct hal_material *material = stage->draw->state.material;
    bool specular = lighting->specular && stage->requested_mask[HAL_SLOT_SPECULAR];
    unsigned block_count = stage->batch.block_count;

    struct accumulated_light sum;
    for (unsigned b = 0; b < block_count; b++) {
        FOR_UNROLLED(c, 3) {
            sum.rgb[HAL_DIFFUSE][c][b] = sum.rgb[HAL_SPECULAR][c][b] = f_splat(0);
            sum.rgb[HAL_AMBIENT][c][b] = f_splat(lighting->ambient[c]);
        }
    }
    struct vec3 view_directions[BATCH_BLOCKS];
    for (unsigned b = 0; b < block_count && specular; b++)
        view_directions[b] = stage->draw->state.camera->local_viewer ? vec3_normalize(vec3_load(stage->eye, b))
                                                                     : vec3_splat((float[]){0, 0, 1});
    for (const struct hal_light *light = lighting->lights; light < lighting->lights + lighting->light_count; light++) {
        struct light_terms terms;
        compute_light_terms(stage, light, &terms);
        add_diffuse(stage, light, &terms, &sum);
        if (specular && (light->specular[0] != 0 || light->specular[1] != 0 || light->specular[2] != 0))
            add_specular(stage, light, &terms, view_directions, &sum);
    }

    const struct planes *colors[HAL_MATERIAL_COMPONENTS];
    for (int component = 0; component < HAL_MATERIAL_COMPONENTS; component++)
        colors[component] = get_vertex_color(stage, component);
#define MATERIAL_COLOR(part) (colors[part] ? colors[part]->c[c][b] : f_splat(material->rgba[part][c]))
#define REFLECTED(part) (MATERIAL_COLOR(part) * sum.rgb[part][c][b])
    for (unsigned c = 0; c < 4; c++) {
        vf *out = bind_output_plane(stage, HAL_SLOT_DIFFUSE, c);
        for (unsigned b = 0; b < block_count; b++)
            out[b] =
                f_saturate(c == 3 ? MATERIAL_COLOR(HAL_DIFFUSE)
                                  : REFLECTED(HAL_DIFFUSE) + REFLECTED(HAL_AMBIENT) + MATERIAL_COLOR(HAL_EMISSIVE));
    }
    for (unsigned c = 0; c < 3 && specular; c++) {
        vf *out = bind_output_plane(stage, HAL_SLOT_SPECULAR, c);
        for (unsigned b = 0; b < block_count; b++)
            out[b] = f_saturate(REFLECTED(HAL_SPECULAR));
    }
}
