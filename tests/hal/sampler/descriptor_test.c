/* The descriptor's bits, its conversions and its derivation. */
#include "fixture.h"

#include <float.h>
#include <math.h>

static void assert_descriptor(struct dp2_sampler_desc desc, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    const uint32_t expected[4] = {a, b, c, d};
    for (int i = 0; i < 4; i++)
        assert_hex(desc.dword[i], expected[i]);
}

START_TEST(fields_fill_the_dwords_in_order)
{
    static const unsigned widths[DP2_SAMPLER_FIELDS] = {3,  3, 3, 3,  3, 1, 3, 1, 1, 6, 1, 1, 3,  12,
                                                        12, 4, 4, 14, 6, 2, 2, 2, 2, 1, 1, 2, 30, 2};
    unsigned position = 0;
    for (int field = 0; field < DP2_SAMPLER_FIELDS; position += widths[field++]) {
        struct dp2_sampler_desc desc = {0}, expected = {0};
        uint32_t ones = (1U << widths[field]) - 1;
        expected.dword[position / 32] = ones << position % 32;
        ck_assert(dp2_sampler_set(&desc, field, ones));
        ck_assert(!dp2_sampler_set(&desc, field, 2 * ones + 1));
        ck_assert_mem_eq(&desc, &expected, sizeof desc);
        bool is_signed = field == DP2_SAMPLER_LOD_BIAS || field == DP2_SAMPLER_LOD_BIAS_SECONDARY;
        ck_assert_int_eq(dp2_sampler_get(&desc, field), is_signed ? -1 : (int32_t)ones);
    }
    ck_assert_uint_eq(position, 128);
}
END_TEST

START_TEST(floats_convert_to_fixed_point)
{
    const int64_t cases[][2] = {
        {dp2_float_to_unsigned_1_5(1), 0x20},        {dp2_float_to_unsigned_1_5(0.51F), 0x10},
        {dp2_float_to_unsigned_1_5(2), 0x3f},        {dp2_float_to_unsigned_1_5(-1), 0},
        {dp2_float_to_unsigned_4_8(1.5F), 0x180},    {dp2_float_to_unsigned_4_8(0.999F), 0xff},
        {dp2_float_to_unsigned_4_8(FLT_MAX), 0xfff}, {dp2_float_to_unsigned_4_8(NAN), 0},
        {dp2_float_to_signed_5_8(2), 0x200},         {dp2_float_to_signed_5_8(-0.5F), -128},
        {dp2_float_to_signed_5_8(-0.001F), 0},       {dp2_float_to_signed_5_8(100), 0x1fff},
        {dp2_float_to_signed_5_8(-100), -0x2000},    {dp2_float_to_signed_1_4(0.5F), 8},
        {dp2_float_to_signed_1_4(-0.3F), -4},        {dp2_float_to_signed_1_4(5), 0x1f},
        {dp2_float_to_signed_1_4(-5), -0x20},        {dp2_float_to_signed_1_4(NAN), 0},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        ck_assert_int_eq(cases[i][0], cases[i][1]);
}
END_TEST

START_TEST(states_derive_a_descriptor)
{
    assert_descriptor(dp2_sampler_derive(&(struct dp2_sampler_states){0}), 0x10000000, 0xfff000, 0x70000000, 0xfe0);
    struct dp2_sampler_states states = {.directx_version = 9,
                                        .stage = 1,
                                        .address_u = 3,
                                        .address_v = 4,
                                        .border_color = 0xff102030,
                                        .min_filter = 3,
                                        .mag_filter = 2,
                                        .mip_filter = 2,
                                        .max_anisotropy = 8,
                                        .mipmap_lod_bias = -0.5F,
                                        .max_mip_level = 1};
    assert_descriptor(dp2_sampler_derive(&states), 0x10000632, 0xfff100, 0x78f03f80, 0xc0000fe1);
}
END_TEST

static const struct {
    struct dp2_sampler_states states;
    enum dp2_sampler_field field;
    int32_t value;
} derivations[] = {
    {{7, .mip_filter = 1}, DP2_SAMPLER_MIP_FILTER, DP2_TEX_NONE},
    {{7, .mip_filter = 2}, DP2_SAMPLER_MIP_FILTER, DP2_TEX_POINT},
    {{8, .mip_filter = 1}, DP2_SAMPLER_MIP_FILTER, DP2_TEX_POINT},
    {{8, .mip_filter = 9}, DP2_SAMPLER_MIP_FILTER, DP2_TEX_LINEAR},
    {{7, .mag_filter = 3, .max_anisotropy = 4}, DP2_SAMPLER_XY_MAG_FILTER, DP2_TEX_XY_BILINEAR},
    {{7, .mag_filter = 5, .max_anisotropy = 4}, DP2_SAMPLER_XY_MIN_FILTER, DP2_TEX_XY_ANISO_POINT},
    {{8, .mag_filter = 5, .max_anisotropy = 4}, DP2_SAMPLER_MAX_ANISOTROPIC_RATIO, 0},
    {{8, .mag_filter = 3, .max_anisotropy = 7}, DP2_SAMPLER_MAX_ANISOTROPIC_RATIO, 2},
    {{8, .min_filter = 3, .max_anisotropy = 999}, DP2_SAMPLER_MAX_ANISOTROPIC_RATIO, 4},
    {{8, .min_filter = 3}, DP2_SAMPLER_XY_MIN_FILTER, DP2_TEX_XY_BILINEAR},
    {{.address_w = 5}, DP2_SAMPLER_CLAMP_Z, DP2_TEX_MIRROR_ONCE_LAST_TEXEL},
    {{.address_u = 6}, DP2_SAMPLER_CLAMP_X, DP2_TEX_WRAP},
    {{.address_v = 2, .cube = true}, DP2_SAMPLER_CLAMP_Y, DP2_TEX_CLAMP_LAST_TEXEL},
    {{.shadow_map = true}, DP2_SAMPLER_DEPTH_COMPARE_FUNCTION, DP2_TEX_LESSEQUAL},
    {{.srgb_texture = 2}, DP2_SAMPLER_FORCE_DEGAMMA, 0},
    {{.srgb_texture = 3}, DP2_SAMPLER_FORCE_DEGAMMA, 1},
    {{.max_mip_level = UINT32_MAX}, DP2_SAMPLER_MIN_LOD, 15 * 256},
    {{.border_color = 0xff000000}, DP2_SAMPLER_BORDER_COLOR_TYPE, DP2_TEX_OPAQUE_BLACK},
    {{.border_color = 0xffffffff}, DP2_SAMPLER_BORDER_COLOR_TYPE, DP2_TEX_OPAQUE_WHITE},
    {{.stage = 260}, DP2_SAMPLER_BORDER_COLOR_INDEX, 4084},
};

START_TEST(each_state_sets_its_field)
{
    struct dp2_sampler_desc desc = dp2_sampler_derive(&derivations[_i].states);
    ck_assert_int_eq(dp2_sampler_get(&desc, derivations[_i].field), derivations[_i].value);
}
END_TEST

START_TEST(values_round_trip_through_text)
{
    char text[DP2_SAMPLER_TEXT_BYTES];
    ck_assert_str_eq(dp2_sampler_value_text(DP2_SAMPLER_LOD_BIAS, 0x3f80, text), "-0.5");
    ck_assert_str_eq(dp2_sampler_value_text(DP2_SAMPLER_MAX_LOD, 0xfff, text), "15.99609375");
    ck_assert_str_eq(dp2_sampler_value_text(DP2_SAMPLER_CLAMP_Y, 1, text), "MIRROR");
    ck_assert_str_eq(dp2_sampler_value_text(DP2_SAMPLER_MIP_FILTER, 3, text), "3");
    ck_assert_int_eq(dp2_sampler_field_named("perfmip"), DP2_SAMPLER_PERF_MIP);
    ck_assert_int_eq(dp2_sampler_field_named("Perf"), DP2_SAMPLER_FIELDS);

    int mismatch_count = 0;
    for (int field = 0; field < DP2_SAMPLER_FIELDS; field++)
        for (uint32_t raw = 0, parsed; raw < 1U << 14 && !(raw >> dp2_sampler_field_info(field)->width); raw++)
            mismatch_count +=
                !dp2_sampler_value_parse(field, dp2_sampler_value_text(field, raw, text), &parsed) || parsed != raw;
    ck_assert_int_eq(mismatch_count, 0);

    uint32_t raw;
    ck_assert(dp2_sampler_value_parse(DP2_SAMPLER_LOD_BIAS, "0x3F80", &raw) && raw == 0x3f80);
    ck_assert(dp2_sampler_value_parse(DP2_SAMPLER_MAX_ANISOTROPIC_RATIO, "16x", &raw) && raw == 4);
    static const char *const invalid_values[] = {"", "16", "-1", "1.5", "0x10", "0x", "1e1", "WRAP", "."};
    for (size_t i = 0; i < COUNT(invalid_values); i++)
        ck_assert_msg(!dp2_sampler_value_parse(DP2_SAMPLER_PERF_MIP, invalid_values[i], &raw),
                      "invalid PerfMip \"%s\" was accepted", invalid_values[i]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, fields_fill_the_dwords_in_order);
    tcase_add_test(tests, floats_convert_to_fixed_point);
    tcase_add_test(tests, states_derive_a_descriptor);
    tcase_add_loop_test(tests, each_state_sets_its_field, 0, COUNT(derivations));
    tcase_add_test(tests, values_round_trip_through_text);
}
