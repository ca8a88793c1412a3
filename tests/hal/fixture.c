#include "fixture.h"

#include <stdlib.h>

struct hal_surface *fixture_create_surface(struct fixture *fixture, const char *format, int32_t width, int32_t height,
                                           uint32_t samples)
{
    struct hal_surface *surface = hal_surface_create(
        fixture->device, &(struct hal_surface_params){HAL_SURFACE_2D, *hal_format_find_by_name(format), (uint32_t)width,
                                                      (uint32_t)height, 1, 1, samples ? samples : 1});
    ck_assert_ptr_nonnull(surface);
    return surface;
}

void fixture_init(struct fixture *fixture, struct fixture_params params)
{
    static const struct hal_matrix IDENTITY = {{{1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}}};
    size_t count = (size_t)params.width * (size_t)params.height;
    *fixture = (struct fixture){
        hal_device_create(&(struct hal_device_params){params.isa, params.threads ? params.threads : 1}),
        hal_float_mode_enter(),
        .world = IDENTITY,
        .width = params.width,
        .height = params.height,
        .pixels = calloc(count, sizeof *fixture->pixels),
        .depths = calloc(count, sizeof *fixture->depths),
        .stencils = calloc(count, 1)};
    ck_assert_ptr_nonnull(fixture->device);

    struct hal_pipeline *p = &fixture->pipeline;
    struct hal_rect full_rect = {0, 0, params.width, params.height};
    p->targets.color[0].surface = fixture_create_surface(fixture, params.color ? params.color : "A8R8G8B8",
                                                         full_rect.right, full_rect.bottom, params.samples);
    p->targets.depth.surface = fixture_create_surface(fixture, params.depth ? params.depth : "D24S8", full_rect.right,
                                                      full_rect.bottom, params.samples);
    p->layout.screen_space = true;
    p->layout.attributes[HAL_IN_POSITION] = (struct hal_attribute){HAL_FLOAT4};
    p->layout.attributes[HAL_IN_DIFFUSE] = (struct hal_attribute){HAL_ARGB, 0, offsetof(struct fixture_vertex, argb)};
    p->layout.attributes[HAL_IN_TEXCOORD0] = (struct hal_attribute){HAL_FLOAT2, 0, offsetof(struct fixture_vertex, u)};
    p->world = (struct hal_world){&fixture->world, 1};
    p->camera.view = p->camera.projection = IDENTITY;
    p->raster = (struct hal_raster_state){full_rect, 0, 1, full_rect, .point_size = 1, .point_size_max = 64};
    p->output = (struct hal_output_state){HAL_ALWAYS, .write_mask = {15}, .sample_mask = 255};

    struct hal_builder *builder = hal_builder_create(fixture->device, false);
    hal_set_color_output(builder, hal_emit_color_input(builder, HAL_SLOT_DIFFUSE));
    fixture_set_program(fixture, builder);
    fixture_clear(fixture, 0, 1);
}

void fixture_destroy(struct fixture *fixture)
{
    hal_program_release(fixture->pipeline.pixel_shader.program);
    hal_surface_destroy(fixture->pipeline.targets.color[0].surface);
    hal_surface_destroy(fixture->pipeline.targets.depth.surface);
    hal_device_destroy(fixture->device);
    hal_float_mode_leave(fixture->float_mode);
    free(fixture->pixels);
    free(fixture->depths);
    free(fixture->stencils);
}

void fixture_set_program(struct fixture *fixture, struct hal_builder *builder)
{
    hal_program_release(fixture->pipeline.pixel_shader.program);
    fixture->pipeline.pixel_shader.program = hal_builder_finish(builder);
    ck_assert_ptr_nonnull(fixture->pipeline.pixel_shader.program);
}

void fixture_clear(struct fixture *fixture, uint32_t argb, float depth)
{
    struct hal_clear clear = {&(struct hal_rect){0, 0, fixture->width, fixture->height},
                              1,
                              true,
                              true,
                              true,
                              .argb = argb,
                              .depth_value = depth};
    ck_assert(hal_clear(fixture->device, &fixture->pipeline.targets, &clear));
}

void fixture_draw(struct fixture *fixture, enum hal_topology topology, uint32_t primitive_count,
                  const struct fixture_vertex *vertices, size_t vertex_count)
{
    struct hal_stream stream = {NULL, vertices, vertex_count * sizeof *vertices, 0, sizeof *vertices};
    struct hal_geometry geometry = {topology, primitive_count, &stream};
    ck_assert_int_eq(hal_draw(fixture->device, &fixture->pipeline, HAL_CHANGED_ALL, &geometry), HAL_OK);
}

void fixture_fill(struct fixture *fixture, float z, uint32_t argb)
{
    float right = (float)fixture->width - 0.5f, bottom = (float)fixture->height - 0.5f;
    struct fixture_vertex quad[] = {{-0.5f, -0.5f, z, 1, argb, 0, 0},
                                    {right, -0.5f, z, 1, argb, 1, 0},
                                    {-0.5f, bottom, z, 1, argb, 0, 1},
                                    {right, bottom, z, 1, argb, 1, 1}};
    fixture_draw(fixture, HAL_TRIANGLE_STRIP, 2, quad, 4);
}

void fixture_read_targets(struct fixture *fixture)
{
    const struct hal_targets *targets = &fixture->pipeline.targets;
    struct hal_rect full_rect = {0, 0, fixture->width, fixture->height};
    size_t pitch = (size_t)fixture->width;
    ck_assert(!hal_image_read_argb(targets->color[0], full_rect, HAL_RESOLVED, (struct hal_palette){0}, fixture->pixels,
                                   pitch));
    ck_assert(
        !hal_image_read_depth(targets->depth, full_rect, HAL_RESOLVED, fixture->depths, fixture->stencils, pitch));
}

int fixture_count_pixels(struct fixture *fixture)
{
    fixture_read_targets(fixture);
    int count = 0;
    for (int32_t i = 0; i < fixture->width * fixture->height; i++)
        count += fixture->pixels[i] != 0;
    return count;
}

uint32_t generate_random(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*seed >> 32);
}

float generate_random_float(uint64_t *seed, float low, float high)
{
    return low + (high - low) * (float)(generate_random(seed) >> 8) * 0x1p-24f;
}
