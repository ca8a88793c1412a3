/* Hidden surface removal, early tests, batching, threads and vector width must not change any pixel. Each random scene
 * is rendered with those optimizations, and again with an observer, which disables the fast paths. */
#include "hal/fixture.h"

#include <string.h>

enum { WIDTH = 135, HEIGHT = 70, DRAWS = 40, MAX_TRIANGLES = 700, TEXTURE_SIZE = 32 };

struct sample_counter {
    const struct hal_pipeline *pipeline;
    uint64_t written;
};

static void count_written_samples(void *user, const struct hal_fragment *fragment)
{
    struct sample_counter *counter = user;
    counter->written += fragment->status == HAL_WRITTEN && counter->pipeline->output.count_samples;
}

/* A `mostly_constant` texture has one colour, except for about one texel in 128. */
static struct hal_surface *create_noise_texture(struct fixture *fixture, const char *format, bool mostly_constant,
                                                uint64_t *seed)
{
    struct hal_surface_params params = {
        HAL_SURFACE_2D, *hal_format_find_by_name(format), TEXTURE_SIZE, TEXTURE_SIZE - 5, 1, 5, 1};
    struct hal_surface *surface = hal_surface_create(fixture->device, &params);
    for (unsigned level = 0; level < params.levels; level++) {
        uint32_t texels[TEXTURE_SIZE * TEXTURE_SIZE];
        for (int i = 0; i < TEXTURE_SIZE * TEXTURE_SIZE; i++)
            texels[i] = mostly_constant && generate_random(seed) % 128 ? 0xc0804020 : generate_random(seed);
        struct hal_image image = {surface, 0, level};
        ck_assert(!hal_image_write(image, hal_image_get_box(image), texels,
                                   hal_image_get_pitches(image, hal_image_get_box(image))));
    }
    return surface;
}

static void set_textured_program(struct fixture *fixture)
{
    struct hal_builder *b = hal_builder_create(fixture->device, false);
    hal_value u = hal_emit_input(b, HAL_SLOT_TEXCOORD0, 0), v = hal_emit_input(b, HAL_SLOT_TEXCOORD0, 1);
    hal_value texel = hal_emit_sample(b, &(struct hal_fetch){0, {u, v}, .as_color = true});
    hal_set_color_output(b, hal_emit_op2(b, HAL_OP_COLOR_MUL, texel, hal_emit_color_input(b, HAL_SLOT_DIFFUSE)));
    fixture_set_program(fixture, b);
}

static void randomize_late_tests(struct hal_pipeline *p, uint64_t seed)
{
    static uint32_t pattern[HAL_STIPPLE_SIZE];
    for (int row = 0; row < HAL_STIPPLE_SIZE; row++)
        pattern[row] = generate_random(&seed);
    p->output.stipple_pattern = generate_random(&seed) % 12 ? NULL : pattern;
    p->output.stippled_alpha = generate_random(&seed) % 12 == 0;
    p->depth.bounds_test = generate_random(&seed) % 12 == 0;
    p->depth.min_bound = generate_random_float(&seed, 0, 0.5f);
    p->depth.max_bound = generate_random_float(&seed, 0.5f, 1.2f);
    p->pixel_shader.centroid_slots = (uint16_t)generate_random(&seed);
}

static void randomize_state(struct hal_pipeline *p, struct hal_texture *texture, uint64_t *seed)
{
    uint32_t bits = generate_random(seed);
    p->depth = (struct hal_depth_state){bits & 7,
                                        bits & 24,
                                        bits & 96 ? HAL_LESS_EQUAL : generate_random(seed) % 8,
                                        .stencil = !(bits & 384),
                                        .reference = 1,
                                        .read_mask = 3,
                                        .write_mask = 255};
    for (int face_index = 0; face_index < 2; face_index++)
        p->depth.face[face_index] = (struct hal_stencil_face){generate_random(seed) % 8, generate_random(seed) % 8,
                                                              generate_random(seed) % 8, generate_random(seed) % 8};
    p->depth.w_buffer = !(bits & 0x38000000);
    p->depth.w_far = 5;
    p->output.blend = !(bits & 0x600);
    p->output.color = p->output.alpha =
        (struct hal_blend_equation){generate_random(seed) % 13, generate_random(seed) % 12};
    if (bits & 0x400000) {
        p->output.blend = true;
        p->output.color = p->output.alpha = (struct hal_blend_equation){HAL_BLEND_SRC_ALPHA, HAL_BLEND_INV_SRC_ALPHA};
    }
    if (bits & 0x800000) {
        p->depth.face[0].compare = bits & 0x1000000 ? HAL_ALWAYS : p->depth.face[0].compare;
        p->depth.face[0].fail = p->depth.face[0].pass = HAL_STENCIL_KEEP;
        p->depth.face[0].depth_fail = bits & 0x1000000 ? HAL_STENCIL_INCR : HAL_STENCIL_KEEP;
        p->depth.face[1] = p->depth.face[0];
        if (bits & 0x1000000 && generate_random(seed) % 2) {
            p->depth.face[0].depth_fail = p->depth.face[1].depth_fail = HAL_STENCIL_KEEP;
            p->depth.face[0].pass = HAL_STENCIL_INCR_SAT;
            p->depth.face[1].pass = generate_random(seed) % 8;
        }
    }
    p->output.alpha_compare = bits & 0x1800 ? HAL_ALWAYS : HAL_GREATER;
    p->output.alpha_reference = 60;
    p->output.write_mask[0] = bits & 0xe000 ? 15 : generate_random(seed) % 16;
    p->output.write_mask[0] &= p->depth.stencil && !p->depth.write ? 0 : 15;
    p->output.dither = bits & 0x10000;
    p->output.count_samples = !(bits & 0x6000000);
    p->raster.fill = bits & 0xe0000 ? HAL_FILL_SOLID : HAL_FILL_WIREFRAME;
    p->output.sample_mask = generate_random(seed) % 4 ? 255 : (uint8_t)generate_random(seed);
    p->raster.scissor = p->raster.viewport;
    if (generate_random(seed) % 4 == 0) {
        p->raster.scissor.left = (int32_t)(generate_random(seed) % 16);
        p->raster.scissor.bottom -= (int32_t)(generate_random(seed) % 16);
    }
    p->raster.flat = !(bits & 0x300000);
    randomize_late_tests(p, ~*seed);
    texture->desc = dp2_sampler_derive(&(struct dp2_sampler_states){
        9, .address_u = 1 + generate_random(seed) % 4, .address_v = 1 + generate_random(seed) % 3,
        .mag_filter = 1 + generate_random(seed) % 2, .min_filter = 1 + generate_random(seed) % 3,
        .mip_filter = generate_random(seed) % 3, .max_anisotropy = 4});
}

static void generate_triangles(struct fixture_vertex *v, uint32_t triangles, uint32_t alpha, uint64_t *seed)
{
    float radius = triangles == MAX_TRIANGLES ? 4 : 300, repeats = generate_random(seed) % 2 ? 9 : 0.4f, x = 0, y = 0,
          z = 0;
    for (uint32_t i = 0; i < 3 * triangles; i++) {
        if (i % 3 == 0) {
            x = generate_random_float(seed, 0, WIDTH);
            y = generate_random_float(seed, 0, HEIGHT);
            z = generate_random_float(seed, 0, 1);
        }
        float values[6];
        for (int k = 0; k < 6; k++)
            values[k] = generate_random_float(seed, -1, 1);
        v[i] = (struct fixture_vertex){x + radius * values[0], y + radius * values[1],        z + values[2] / 4,
                                       1.2f + values[3],       generate_random(seed) | alpha, repeats * values[4],
                                       repeats * values[5]};
    }
}

/* Aligns the triangles with the screen and texture axes, like the halves of a sprite. */
static void make_axis_aligned(struct fixture_vertex *v, uint32_t triangles, bool unscaled)
{
    for (const struct fixture_vertex *end = v + (size_t)3 * triangles; v < end; v += 3) {
        v[1].y = v[0].y, v[1].v = v[0].v;
        v[2].x = v[0].x, v[2].u = v[0].u;
        v[1].rhw = v[2].rhw = v[0].rhw;
        if (unscaled)
            v[1].u = v[0].u + (v[1].x - v[0].x) / TEXTURE_SIZE;
    }
}

/* Returns the result of hal_get_samples_passed. */
static uint64_t draw_scene(struct fixture *fixture, uint64_t seed)
{
    const char *format = seed % 5 < 2 ? "X8R8G8B8" : "A8R8G8B8";
    struct hal_texture texture = {create_noise_texture(fixture, format, seed % 7 < 3, &seed), .perf_mod = 7};
    fixture->pipeline.pixel_shader.textures = &texture;
    set_textured_program(fixture);
    for (int draw = 0; draw < DRAWS; draw++) {
        static struct fixture_vertex v[3 * MAX_TRIANGLES];
        randomize_state(&fixture->pipeline, &texture, &seed);
        uint32_t triangles = draw % 10 == 9 ? MAX_TRIANGLES : 1 + generate_random(&seed) % 4;
        generate_triangles(v, triangles, draw % 2 ? 0xff000000 : 0, &seed);
        if (draw % 3 == 1) {
            make_axis_aligned(v, triangles, draw % 2);
            uint32_t filter = 1 + generate_random(&seed) % 2, address = 1 + generate_random(&seed) % 3;
            texture.desc = dp2_sampler_derive(&(struct dp2_sampler_states){
                9, .address_u = address, .address_v = address, .mag_filter = filter, .min_filter = filter});
        }
        fixture_draw(fixture, HAL_TRIANGLES, triangles, v, (size_t)3 * triangles);
        if (draw % 8 == 7) {
            struct hal_rect rect = {draw % 16 == 7 ? 0 : 30, 0, WIDTH, HEIGHT};
            struct hal_clear clear = {&rect, 1, .depth = true, .depth_value = generate_random_float(&seed, 0.3f, 1)};
            ck_assert(hal_clear(fixture->device, &fixture->pipeline.targets, &clear));
        }
    }
    hal_surface_destroy(texture.surface);
    fixture->pipeline.pixel_shader.textures = NULL;
    fixture_read_targets(fixture);
    return hal_get_samples_passed(fixture->device);
}

START_TEST(fast_paths_match_the_general_path)
{
    int seed = _i / ISA_COUNT;
    struct fixture_params params = {WIDTH, HEIGHT, seed % 2 ? "A1R5G5B5" : NULL, seed % 3 ? NULL : "D15S1",
                                    seed % 4 < 3 ? 1 : 2u << seed / 4 % 3};
    struct fixture observed;
    struct sample_counter counter = {&observed.pipeline};
    fixture_init(&observed, params);
    struct hal_observer observer = {{0, 0, WIDTH, HEIGHT}, count_written_samples, &counter};
    observed.pipeline.observer = &observer;
    uint64_t counted = draw_scene(&observed, (uint64_t)seed);
    ck_assert_uint_eq(counted, counter.written);
    ck_assert_uint_gt(counter.written, 0);

    struct fixture fixture;
    params.isa = get_test_isa(_i);
    params.threads = 1 + (unsigned)_i % ISA_COUNT;
    fixture_init(&fixture, params);
    ck_assert_uint_eq(draw_scene(&fixture, (uint64_t)seed), counter.written);
    size_t count = (size_t)WIDTH * HEIGHT;
    ck_assert(memcmp(fixture.pixels, observed.pixels, count * sizeof *fixture.pixels) == 0);
    ck_assert(memcmp(fixture.depths, observed.depths, count * sizeof *fixture.depths) == 0);
    ck_assert(memcmp(fixture.stencils, observed.stencils, count) == 0);
    fixture_destroy(&fixture);
    fixture_destroy(&observed);
}
END_TEST

void add_tests(TCase *tests)
{
    add_isa_test(tests, fast_paths_match_the_general_path, 48);
}
