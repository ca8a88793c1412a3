/* Compares interpolation, blending and shader arithmetic with double-precision references. */
#include "hal/fixture.h"

#include <math.h>

static double get_channel(uint32_t argb, int c)
{
    return (argb >> (c == 3 ? 24 : 16 - 8 * c) & 255) / 255.0;
}

static double get_blend_factor(enum hal_blend_factor factor, int c, uint32_t source, uint32_t dest, uint32_t constant)
{
    double saturated = c == 3 ? 1 : fmin(get_channel(source, 3), 1 - get_channel(dest, 3));
    double even[] = {0,
                     get_channel(source, c),
                     get_channel(source, 3),
                     get_channel(dest, 3),
                     get_channel(dest, c),
                     get_channel(constant, c),
                     saturated};
    return factor % 2 ? 1 - even[factor / 2] : even[factor / 2];
}

static double compute_expected_blend(const struct hal_output_state *output, int c, uint32_t source, uint32_t dest)
{
    const struct hal_blend_equation *e = c == 3 ? &output->alpha : &output->color;
    double s = get_channel(source, c), d = get_channel(dest, c);
    double weighted_s = s * get_blend_factor(e->source, c, source, dest, output->constant_argb);
    double weighted_d = d * get_blend_factor(e->dest, c, source, dest, output->constant_argb);
    double results[] = {weighted_s + weighted_d, weighted_s - weighted_d, weighted_d - weighted_s, fmin(s, d),
                        fmax(s, d)};
    return fmax(0, fmin(1, results[e->op]));
}

static void read_first_pixel(struct fixture *fixture, float rgba[4])
{
    ck_assert(!hal_image_read_floats(fixture->pipeline.targets.color[0], (struct hal_rect){0, 0, 1, 1}, 0,
                                     (struct hal_palette){0}, (float(*)[4])rgba, 1));
}

START_TEST(every_blend_gives_the_nearest_value)
{
    bool wide = _i >= ISA_COUNT;
    struct fixture fixture;
    fixture_init(&fixture, (struct fixture_params){2, 2, wide ? "A16B16G16R16" : NULL, .isa = get_test_isa(_i)});
    struct hal_output_state *output = &fixture.pipeline.output;
    uint64_t seed = 3;
    enum { FACTORS = HAL_BLEND_SRC_ALPHA_SAT + 1, EQUATIONS = FACTORS * FACTORS * 5 };
    for (unsigned n = 0; n < 2 * EQUATIONS; n++) {
        unsigned alpha_equation = n < EQUATIONS ? n : generate_random(&seed);
        uint32_t source = generate_random(&seed), dest = generate_random(&seed);
        output->blend = true;
        output->constant_argb = generate_random(&seed);
        output->color = (struct hal_blend_equation){n % FACTORS, n / FACTORS % FACTORS, n / FACTORS / FACTORS % 5};
        output->alpha = (struct hal_blend_equation){alpha_equation % FACTORS, alpha_equation / FACTORS % FACTORS,
                                                    alpha_equation / FACTORS / FACTORS % 5};
        fixture_clear(&fixture, dest, 1);
        fixture_fill(&fixture, 0, source);
        float rgba[4];
        read_first_pixel(&fixture, rgba);
        for (int c = 0; c < 4; c++)
            ck_assert_double_eq_tol(rgba[c], compute_expected_blend(output, c, source, dest),
                                    wide ? 1.0 / 65535 : 0.52 / 255);
    }
    fixture_destroy(&fixture);
}
END_TEST

START_TEST(a_16_bit_target_rounds_and_dithering_preserves_the_mean)
{
    struct fixture fixture;
    fixture_init(&fixture, (struct fixture_params){4, 4, "R5G6B5", .isa = get_test_isa(_i)});
    for (uint32_t level = 0; level < 256; level++) {
        fixture.pipeline.output.dither = false;
        fixture_fill(&fixture, 0, level * 0x010101);
        fixture_read_targets(&fixture);
        ck_assert_int_eq(fixture.pixels[0] & 255, lround(round(level * 31 / 255.0) * 255 / 31));
        ck_assert_int_eq(fixture.pixels[0] >> 8 & 255, lround(round(level * 63 / 255.0) * 255 / 63));

        fixture.pipeline.output.dither = true;
        fixture_fill(&fixture, 0, level * 0x010101);
        fixture_read_targets(&fixture);
        double sum = 0;
        for (int i = 0; i < 16; i++)
            sum += fixture.pixels[i] & 255;
        ck_assert_double_eq_tol(sum / 16, level, 0.8);
    }
    fixture_destroy(&fixture);
}
END_TEST

START_TEST(constant_depth_rounds_like_a_clear)
{
    static const char *const FORMATS[] = {"D16", "D15S1", "D24S8", "D32"};
    static const double MAX[] = {65535, 32767, 16777215, 4294967295};
    struct fixture fixture;
    fixture_init(&fixture, (struct fixture_params){2, 2, .depth = FORMATS[_i / ISA_COUNT], .isa = get_test_isa(_i)});
    fixture.pipeline.depth = (struct hal_depth_state){true, true, HAL_ALWAYS};
    uint64_t seed = 4;
    for (int iteration = 0; iteration < 500; iteration++) {
        float z = iteration < 5 ? (float)iteration / 4
                                : generate_random_float(&seed, 0, 1) * generate_random_float(&seed, 0.5f, 1);
        fixture_fill(&fixture, z, 1);
        fixture_read_targets(&fixture);
        ck_assert_uint_eq(fixture.depths[3], (uint32_t)floor(z * MAX[_i / ISA_COUNT] + 0.5));
    }
    fixture_destroy(&fixture);
}
END_TEST

START_TEST(colours_are_interpolated_in_perspective)
{
    struct fixture fixture;
    fixture_init(&fixture, (struct fixture_params){100, 2, .isa = get_test_isa(_i)});
    struct fixture_vertex strip[] = {
        {0, 0, 0, 1, 0}, {100, 0, 0, 0.25f, 255}, {0, 2, 0, 1, 0}, {100, 2, 0, 0.25f, 255}};
    for (int affine = 0; affine < 2; affine++) {
        fixture.pipeline.raster.affine = affine;
        fixture_draw(&fixture, HAL_TRIANGLE_STRIP, 2, strip, 4);
        fixture_read_targets(&fixture);
        for (int x = 0; x < 100; x++) {
            double t = x / 100.0;
            ck_assert_double_eq_tol(fixture.pixels[100 + x], 255 * (affine ? t : t / 4 / (1 - t + t / 4)), 0.51);
        }
    }
    fixture_destroy(&fixture);
}
END_TEST

START_TEST(transcendentals_agree_with_the_c_library)
{
    static const struct {
        enum hal_op op;
        double (*expected)(double);
        float low, high;
        bool relative;
    } CASES[] = {{HAL_OP_EXP2, exp2, -120, 127.9f, true},
                 {HAL_OP_LOG2, log2, 0.001f, 300},
                 {HAL_OP_SIN, sin, -7, 7},
                 {HAL_OP_COS, cos, -7, 7},
                 {HAL_OP_SQRT, sqrt, 0, 1e9f, true},
                 {HAL_OP_FLOOR, floor, -40, 40}};
    struct fixture fixture;
    fixture_init(&fixture, (struct fixture_params){2, 2, "A32B32G32R32F", .isa = get_test_isa(_i)});
    uint64_t seed = 5;
    for (size_t n = 0; n < sizeof CASES / sizeof *CASES; n++) {
        struct hal_builder *builder = hal_builder_create(fixture.device, false);
        hal_set_output(builder, HAL_SLOT_TARGET0, 0, hal_emit_op1(builder, CASES[n].op, hal_emit_uniform(builder, 0)));
        fixture_set_program(&fixture, builder);
        for (int iteration = 0; iteration < 200; iteration++) {
            union {
                float value;
                uint32_t word;
            } x = {generate_random_float(&seed, CASES[n].low, CASES[n].high)};
            fixture.pipeline.pixel_shader.uniforms = &x.word;
            fixture_fill(&fixture, 0, 0);
            float rgba[4];
            read_first_pixel(&fixture, rgba);
            double expected = CASES[n].expected(x.value);
            ck_assert_double_eq_tol(rgba[0], expected, 1e-6 * (CASES[n].relative ? expected : 1));
        }
    }
    fixture_destroy(&fixture);
}
END_TEST

static double decode_srgb(double c)
{
    return c <= 0.04045 ? c / 12.92 : pow((c + 0.055) / 1.055, 2.4);
}

static double encode_srgb(double c)
{
    return c <= 0.0031308 ? c * 12.92 : 1.055 * pow(c, 1 / 2.4) - 0.055;
}

START_TEST(srgb_writes_blend_in_linear_space)
{
    struct fixture fixture;
    fixture_init(&fixture, (struct fixture_params){2, 2, .isa = get_test_isa(_i)});
    struct hal_output_state *output = &fixture.pipeline.output;
    output->srgb = true;
    output->color = output->alpha = (struct hal_blend_equation){HAL_BLEND_SRC_ALPHA, HAL_BLEND_INV_SRC_ALPHA};
    uint64_t seed = 5;
    for (uint32_t n = 0; n < 3 * 256; n++) {
        /* No blending, then an alpha of 0, which must keep every value, then any alpha. */
        uint32_t source = n < 512 ? n % 256 * 0x010101 : generate_random(&seed), dest = n % 256 * 0x01010101;
        output->blend = n >= 256;
        fixture_clear(&fixture, dest, 1);
        fixture_fill(&fixture, 0, source);
        fixture_read_targets(&fixture);
        double alpha = output->blend ? get_channel(source, 3) : 1;
        for (int c = 0; c < 3; c++) {
            double expected =
                encode_srgb(get_channel(source, c) * alpha + decode_srgb(get_channel(dest, c)) * (1 - alpha));
            ck_assert_double_eq_tol(get_channel(fixture.pixels[0], c), expected, 0.6 / 255);
        }
    }
    fixture_destroy(&fixture);
}
END_TEST

START_TEST(a_draw_keeps_the_texels_that_it_was_queued_with)
{
    enum { DRAWS = 8 };
    const int32_t size = _i ? 512 : 16; /* 16 is copied on write; 512 is updated in place */
    struct fixture fixture;
    fixture_init(&fixture, (struct fixture_params){DRAWS, 1, .threads = 2});
    struct hal_texture texture = {fixture_create_surface(&fixture, "A8R8G8B8", size, size, 1),
                                  dp2_sampler_derive(&(struct dp2_sampler_states){9, 1, 1, 1})};
    fixture.pipeline.pixel_shader.textures = &texture;
    struct hal_builder *b = hal_builder_create(fixture.device, false);
    hal_set_color_output(b, hal_emit_sample(b, &(struct hal_fetch){0,
                                                                   {hal_emit_constant(b, 0.5f / (float)size),
                                                                    hal_emit_constant(b, 0.5f / (float)size)},
                                                                   .as_color = true}));
    fixture_set_program(&fixture, b);

    struct hal_image image = {texture.surface};
    struct hal_box corner = {0, 0, 0, 1, 1, 1};
    for (int32_t x = 0; x < DRAWS; x++) {
        ck_assert(!hal_image_write(image, corner, &(int32_t){100 + x}, hal_image_get_pitches(image, corner)));
        fixture.pipeline.raster.scissor = (struct hal_rect){x, 0, x + 1, 1};
        fixture_fill(&fixture, 0, 0);
    }
    fixture_read_targets(&fixture);
    for (int32_t x = 0; x < DRAWS; x++)
        ck_assert_uint_eq(fixture.pixels[x], 100 + x);
    hal_surface_destroy(texture.surface);
    fixture_destroy(&fixture);
}
END_TEST

void add_tests(TCase *tests)
{
    add_isa_test(tests, every_blend_gives_the_nearest_value, 2);
    add_isa_test(tests, a_16_bit_target_rounds_and_dithering_preserves_the_mean, 1);
    add_isa_test(tests, constant_depth_rounds_like_a_clear, 4);
    add_isa_test(tests, colours_are_interpolated_in_perspective, 1);
    add_isa_test(tests, srgb_writes_blend_in_linear_space, 1);
    tcase_add_loop_test(tests, a_draw_keeps_the_texels_that_it_was_queued_with, 0, 2);
    add_isa_test(tests, transcendentals_agree_with_the_c_library, 1);
}
