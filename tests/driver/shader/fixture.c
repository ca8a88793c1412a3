#include "fixture.h"

#include <math.h>
#include <stdlib.h>

enum { A32B32G32R32F = 116, D32F = 82 };

struct fixture *fixture_create(enum hal_isa isa)
{
    struct fixture *fixture = calloc(1, sizeof *fixture);
    fixture->device = hal_device_create(&(struct hal_device_params){.isa = isa, .threads = 1});
    ck_assert_ptr_nonnull(fixture->device);
    fixture->environment.flow = &fixture->flow;
    return fixture;
}

void fixture_destroy(struct fixture *fixture)
{
    for (unsigned i = 0; i < SHADER_SAMPLERS; i++)
        hal_surface_destroy(fixture->textures[i].surface);
    hal_device_destroy(fixture->device);
    free(fixture);
}

static struct hal_surface *create_surface(struct fixture *fixture, uint32_t format, uint32_t dimension, bool volume,
                                          uint32_t level_count)
{
    struct hal_surface_params params = {volume ? HAL_SURFACE_VOLUME : HAL_SURFACE_2D,
                                        *hal_format_find(format),
                                        dimension,
                                        dimension,
                                        volume ? dimension : 1,
                                        level_count,
                                        1};
    struct hal_surface *surface = hal_surface_create(fixture->device, &params);
    ck_assert_ptr_nonnull(surface);
    return surface;
}

void fixture_bind_texture(struct fixture *fixture, unsigned sampler, enum shader_texture kind)
{
    bool volume = kind == SHADER_THREE_COORDS;
    unsigned level_count = volume ? 1 : 4;
    struct hal_surface *surface = create_surface(fixture, A32B32G32R32F, FIXTURE_TEXTURE_SIZE, volume, level_count);
    for (unsigned level = 0; level < level_count; level++) {
        struct hal_image image = {surface, 0, level};
        struct hal_box box = hal_image_get_box(image);
        float texels[FIXTURE_TEXTURE_SIZE * FIXTURE_TEXTURE_SIZE * FIXTURE_TEXTURE_SIZE][4];
        for (unsigned i = 0; i < box.width * box.height * box.depth; i++) {
            unsigned x = i % box.width, y = i / box.width % box.height, z = i / box.width / box.height;
            memcpy(texels[i], (float[]){x, y, volume ? z : sampler, level + 1}, sizeof texels[i]);
        }
        ck_assert_int_eq(hal_image_write(image, box, texels, hal_image_get_pitches(image, box)), HAL_OK);
    }
    hal_surface_destroy(fixture->textures[sampler].surface);
    struct dp2_sampler_states states = {.directx_version = 9, .mag_filter = 1, .min_filter = 1, .mip_filter = 1};
    fixture->textures[sampler] = (struct hal_texture){.surface = surface, .desc = dp2_sampler_derive(&states)};
    fixture->environment.textures[sampler] = kind;
}

struct shader *fixture_try_create_shader(struct fixture *fixture, const char *source, struct dp2_error *error)
{
    size_t count;
    uint32_t *words = shader_assemble(source, strlen(source), &count, error);
    ck_assert_msg(words, "line %u: %s, in:\n%.1500s", error->line, error->message, source);
    struct shader *shader =
        shader_create(fixture->device, source[0] == 'v' ? SHADER_VERTEX : SHADER_PIXEL, words, 4 * count, error);
    free(words);
    return shader;
}

struct shader *fixture_create_shader(struct fixture *fixture, const char *source)
{
    struct dp2_error error;
    struct shader *shader = fixture_try_create_shader(fixture, source, &error);
    ck_assert_msg(shader, "%s, in:\n%.1500s", error.message, source);
    return shader;
}

static struct hal_layout make_float4_layout(unsigned count)
{
    struct hal_layout layout = {0};
    for (unsigned i = 0; i < count; i++)
        layout.attributes[i] = (struct hal_attribute){.type = HAL_FLOAT4, .offset = 16 * i};
    return layout;
}

static void run_vertex_shader(struct fixture *fixture, struct hal_shader shader)
{
    struct hal_pipeline pipeline = {.layout = make_float4_layout(SHADER_INPUTS), .vertex_shader = shader};
    struct hal_stream stream = {.memory = fixture->attributes,
                                .memory_bytes = sizeof fixture->attributes,
                                .stride = sizeof fixture->attributes[0]};
    ck_assert(hal_process_vertices(fixture->device, &pipeline, &stream, 0, FIXTURE_VERTEX_COUNT, fixture->vertices,
                                   fixture->trace_callback, fixture->user));
}

static struct hal_program *build_passthrough_program(struct fixture *fixture)
{
    struct hal_builder *builder = hal_builder_create(fixture->device, false);
    for (unsigned channel = 0; channel < 4; channel++) {
        hal_set_output(builder, HAL_SLOT_POSITION, channel, hal_emit_input(builder, 0, channel));
        for (unsigned slot = 0; slot < HAL_VARYING_SLOTS; slot++)
            hal_set_output(builder, slot, channel, hal_emit_constant(builder, fixture->varyings[slot][channel]));
    }
    return hal_builder_finish(builder);
}

static void run_pixel_shader(struct fixture *fixture, struct hal_shader shader, unsigned target_mask)
{
    struct hal_rect area = {0, 0, FIXTURE_TARGET_SIZE, FIXTURE_TARGET_SIZE};
    struct hal_pipeline pipeline = {
        .targets.depth.surface = create_surface(fixture, D32F, FIXTURE_TARGET_SIZE, false, 1),
        .layout = make_float4_layout(1),
        .vertex_shader = {build_passthrough_program(fixture), shader.uniforms, shader.textures},
        .raster = {.viewport = area, .scissor = area, .max_z = 1},
        .pixel_shader = shader,
        .depth = {.test = true, .write = true, .compare = HAL_ALWAYS},
        .output = {.alpha_compare = HAL_ALWAYS, .write_mask = {15, 15, 15, 15}, .sample_mask = 15},
        .observer = fixture->observer};
    for (unsigned i = 0; target_mask >> i; i++)
        pipeline.targets.color[i].surface = create_surface(fixture, A32B32G32R32F, FIXTURE_TARGET_SIZE, false, 1);
    const float clockwise[3][4] = {{-2, 2, 0.125f, 1}, {6, 2, 0.125f, 1}, {-2, -6, 0.125f, 1}};
    struct hal_stream stream = {.memory = clockwise, .memory_bytes = sizeof clockwise, .stride = sizeof clockwise[0]};
    struct hal_geometry triangle = {.topology = HAL_TRIANGLES, .primitive_count = 1, .streams = &stream};
    ck_assert_int_eq(hal_draw(fixture->device, &pipeline, HAL_CHANGED_ALL, &triangle), HAL_OK);

    for (unsigned i = 0; target_mask >> i; i++) {
        hal_image_read_floats(pipeline.targets.color[i], area, 0, (struct hal_palette){0},
                              (float(*)[4])fixture->pixels[i], FIXTURE_TARGET_SIZE);
        hal_surface_destroy(pipeline.targets.color[i].surface);
    }
    uint32_t depth;
    hal_image_read_depth(pipeline.targets.depth, (struct hal_rect){0, 0, 1, 1}, 0, &depth, NULL, 1);
    memcpy(&fixture->depth, &depth, sizeof depth);
    hal_surface_destroy(pipeline.targets.depth.surface);
    hal_program_release(pipeline.vertex_shader.program);
}

void fixture_run_shader(struct fixture *fixture, struct shader *shader)
{
    uint64_t mode = hal_float_mode_enter();
    struct dp2_error error;
    struct shader_uniforms scratch;
    struct hal_shader bound = {shader_get_program(shader, &fixture->environment, &error),
                               (const uint32_t *)shader_resolve_uniforms(shader, &fixture->uniforms, &scratch),
                               fixture->textures};
    ck_assert_msg(bound.program, "%s", error.message);
    if (shader_get_info(shader)->code.stage == SHADER_VERTEX)
        run_vertex_shader(fixture, bound);
    else
        run_pixel_shader(fixture, bound, shader_get_info(shader)->target_mask);
    hal_float_mode_leave(mode);
}

void fixture_run_source(struct fixture *fixture, const char *source)
{
    struct shader *shader = fixture_create_shader(fixture, source);
    fixture_run_shader(fixture, shader);
    shader_destroy(shader);
}

void assert_vector(const float actual[4], const float expected[4], const char *context)
{
    for (unsigned i = 0; i < 4; i++)
        ck_assert_msg(actual[i] == expected[i] ||
                          fabsf(actual[i] - expected[i]) <= 1e-5f * fmaxf(fabsf(expected[i]), 1),
                      "(%g, %g, %g, %g), expected (%g, %g, %g, %g), from: %.1500s", actual[0], actual[1], actual[2],
                      actual[3], expected[0], expected[1], expected[2], expected[3], context);
}
