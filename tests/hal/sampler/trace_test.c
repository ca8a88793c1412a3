/* Tests fetch traces. Compiled with the options of the baseline SIMD code. */
#include "fixture.h"

#include "sampler/fetch.h"
#include "texture_cache/decoded_texture.h"

static struct hal_fetch_trace trace;

/* Traces the last lane of a quad, which is at (u, v). Checks that the entries add up to its result. */
static void trace_fetch(const struct hal_texture *texture, float u, float v, const float ddx[2], const float ddy[2])
{
    struct decoded_texture *texels = texture_cache_acquire(device, texture);
    struct bound_sampler sampler;
    sampler_bind(&sampler, texture, texels);
    vf x = i_to_float(LANE_X - 1), y = i_to_float(LANE_Y - 1);
    vf coord[3] = {x * ddx[0] + y * ddy[0] + u, x * ddx[1] + y * ddy[1] + v, f_splat(0)}, rgba[4];
    struct fetch fetch = {&sampler, 1, HAL_LOD_IMPLICIT, {coord, coord + 1, coord + 2}};
    SIMD_NAME(sample_floating_point)(&fetch, (vf *[]){rgba, rgba + 1, rgba + 2, rgba + 3}, &trace, 3);
    hal_free(texels);

    double total = 0, red = 0;
    for (unsigned i = 0; i < trace.texel_count; i++) {
        total += trace.texels[i].weight;
        red += trace.texels[i].weight * trace.texels[i].rgba[0];
    }
    ck_assert_double_eq_tol(total, 1, 1e-5);
    ck_assert_double_eq_tol(red, rgba[0][3], 1e-5);
}

static struct hal_texture make_random_texture(struct dp2_sampler_states states)
{
    uint8_t bytes[64 * 64];
    struct hal_image image = make_surface("L8", (struct hal_surface_params){.width = 64, .height = 64, .levels = 3});
    for (; hal_image_exists(image); image.level++) {
        fill_random_bytes(bytes, sizeof bytes);
        write_image(image, bytes);
    }
    return (struct hal_texture){image.surface, dp2_sampler_derive(&states)};
}

START_TEST(trace_lists_wrapped_and_border_texels)
{
    struct hal_texture texture =
        make_random_texture((struct dp2_sampler_states){.address_v = 4, .border_color = 0xffffffff, .mag_filter = 2});
    trace_fetch(&texture, 0.25F / 64, 0, (float[2]){0}, (float[2]){0});
    ck_assert(trace.magnified && trace.tap_count == 1 && trace.texel_count == 3);
    const struct hal_traced_texel *texel = trace.texels;
    ck_assert(texel[0].x == 63 && texel[0].y == 0 && texel[0].weight == 0.125F && !texel[0].border);
    ck_assert(texel[1].x == 0 && texel[1].y == 0 && texel[1].weight == 0.375F && !texel[1].border);
    ck_assert(texel[2].border && texel[2].weight == 0.5F && texel[2].rgba[0] == 1);
}
END_TEST

START_TEST(trace_holds_max_texel_count)
{
    struct hal_texture texture = make_random_texture(
        (struct dp2_sampler_states){.min_filter = 3, .mip_filter = 2, .max_anisotropy = 16, .mipmap_lod_bias = 0.25F});
    trace_fetch(&texture, 0.301F, 0.301F, (float[]){32.F / 64, 0}, (float[]){0, 2.F / 64});
    ck_assert(!trace.magnified && trace.tap_count == 16);
    ck_assert_int_eq(trace.lod_256ths, 256 + 64);
    ck_assert_uint_eq(trace.texel_count, HAL_MAX_TRACED_TEXELS);
    ck_assert(trace.texels[0].level == 1 && trace.texels[HAL_MAX_TRACED_TEXELS - 1].level == 2);
}
END_TEST

/* Derivatives (5, 3) and (3, 5) give half-axes of 8 along (1, 1) and 2 along (1, -1). */
START_TEST(lod_and_taps_follow_ellipse_axes)
{
    const float ddx[] = {5.F / 64, 3.F / 64}, ddy[] = {3.F / 64, 5.F / 64};
    struct hal_texture texture = make_random_texture((struct dp2_sampler_states){.mip_filter = 1});
    trace_fetch(&texture, 0.5F, 0.5F, ddx, ddy);
    ck_assert_int_eq(trace.lod_256ths, 768);

    dp2_sampler_set(&texture.desc, DP2_SAMPLER_XY_MIN_FILTER, DP2_TEX_XY_ANISO_POINT);
    dp2_sampler_set(&texture.desc, DP2_SAMPLER_MAX_ANISOTROPIC_RATIO, 4);
    trace_fetch(&texture, 0.5F, 0.5F, ddx, ddy);
    ck_assert_int_eq(trace.lod_256ths, 256);
    ck_assert_uint_eq(trace.texel_count, 4);
    /* On level 1 the taps are centred on (16, 16), sqrt(1/2) texels apart on each axis. */
    for (int tap = 0; tap < 4; tap++)
        ck_assert(trace.texels[tap].x == 14 + tap && trace.texels[tap].y == 14 + tap);
}
END_TEST

void add_tests(TCase *tests)
{
    add_fixture(tests);
    tcase_add_test(tests, trace_lists_wrapped_and_border_texels);
    tcase_add_test(tests, trace_holds_max_texel_count);
    tcase_add_test(tests, lod_and_taps_follow_ellipse_axes);
}
