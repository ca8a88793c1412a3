#include "dp2_states.h"
#include "suite.h"

#include <stdlib.h>

struct value_case {
    enum dp2_type type;
    const char *text;
    uint32_t value;
};

START_TEST(values_have_canonical_format)
{
    static const struct value_case cases[] = {
        {DP2_TYPE_COMPARE, "LESSEQUAL", 4},
        {DP2_TYPE_COMPARE, "9", 9},
        {DP2_TYPE_BOOL, "2", 2},
        {DP2_TYPE_CLEAR_FLAGS, "TARGET|STENCIL|16", 21},
        {DP2_TYPE_CLEAR_FLAGS, "0", 0},
        {DP2_TYPE_TEXTURE_ARGUMENT, "DIFFUSE|COMPLEMENT", 0x10},
        {DP2_TYPE_TEXCOORD_INDEX, "CAMERASPACEPOSITION|1", 0x20001},
        {DP2_TYPE_FVF, "XYZB1|TEX2|TEXCOORDSIZE1_1", 0xC0206},
        {DP2_TYPE_FVF_OR_HANDLE, "3", 3},
        {DP2_TYPE_FORMAT, "D24S8", 75},
        {DP2_TYPE_FORMAT, "DXT1", 0x31545844},
        {DP2_TYPE_TRANSFORM, "TEXTURE1|IDENTITY", 0x80000011},
        {DP2_TYPE_RESULT, "COMMAND_UNPARSED", 0x88760BB8},
        {DP2_TYPE_SIGNED, "-2147483648", 0x80000000},
        {DP2_TYPE_FLOAT, "0.1", 0x3DCCCCCD},
        {DP2_TYPE_FLOAT, "-0", 0x80000000},
        {DP2_TYPE_FLOAT, "640", 0x44200000},
        {DP2_TYPE_FLOAT, "1e-45", 1},
        {DP2_TYPE_FLOAT, "3.4028235e+38", 0x7F7FFFFF},
        {DP2_TYPE_FLOAT, "-inf", 0xFF800000},
        {DP2_TYPE_FLOAT, "0x7f800001", 0x7F800001},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct dp2_value_string string = dp2_format_value(cases[i].type, cases[i].value);
        ck_assert_str_eq(string.text, cases[i].text);
    }
}
END_TEST

START_TEST(alternative_syntax_is_parsed)
{
    static const struct value_case cases[] = {
        {DP2_TYPE_COMPARE, "d3dcmp_less", 2},
        {DP2_TYPE_CLEAR_FLAGS, "target | 0X2", 3},
        {DP2_TYPE_UNSIGNED, "010", 10},
        {DP2_TYPE_UNSIGNED, "-1", 0xFFFFFFFF},
        {DP2_TYPE_FORMAT, "D3DFMT_dxt5", 0x35545844},
        {DP2_TYPE_FORMAT, "a8l8", 51},
        {DP2_TYPE_FLOAT, "1", 0x3F800000},
        {DP2_TYPE_FLOAT, ".5f", 0x3F000000},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        uint32_t value;
        ck_assert_msg(dp2_parse_value(cases[i].type, cases[i].text, &value) && value == cases[i].value, "%s",
                      cases[i].text);
    }
}
END_TEST

START_TEST(invalid_values_are_rejected)
{
    static const struct value_case cases[] = {
        {DP2_TYPE_UNSIGNED, ""},
        {DP2_TYPE_UNSIGNED, "4294967296"},
        {DP2_TYPE_UNSIGNED, "1.0"},
        {DP2_TYPE_UNSIGNED, "0x"},
        {DP2_TYPE_UNSIGNED, "1 2"},
        {DP2_TYPE_COMPARE, "LESS|EQUAL"},
        {DP2_TYPE_CLEAR_FLAGS, "TARGET|"},
        {DP2_TYPE_FVF, "XYZ|XYZRHW"},
        {DP2_TYPE_FLOAT, "1e39"},
        {DP2_TYPE_FLOAT, "1,5"},
        {DP2_TYPE_FLOAT, ""},
        {DP2_TYPE_FORMAT, "A8R8G8"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        ck_assert_msg(!dp2_parse_value(cases[i].type, cases[i].text, &(uint32_t){0}), "%s", cases[i].text);
}
END_TEST

START_TEST(formatted_values_round_trip)
{
    unsigned short seed[3] = {1};
    for (enum dp2_type type = 0; type < DP2_TYPE_COUNT; type++) {
        for (uint32_t i = 0; i < (type == DP2_TYPE_FLOAT ? 50000 : 1000); i++) {
            uint32_t value = i < 600 ? i : (uint32_t)jrand48(seed), parsed_value;
            struct dp2_value_string string = dp2_format_value(type, value);
            if (!dp2_parse_value(type, string.text, &parsed_value) || parsed_value != value)
                ck_abort_msg("type %d, 0x%x: %s", type, value, string.text);
        }
    }
}
END_TEST

START_TEST(states_are_found_by_name)
{
    uint32_t state;
    ck_assert(dp2_find_render_state("D3DRENDERSTATE_ZFUNC", &state) && state == 23);
    ck_assert(dp2_find_render_state("ccw_stencilfunc", &state) && state == 189);
    ck_assert(dp2_find_render_state("STIPPLEPATTERN31", &state) && state == 95);
    ck_assert(dp2_find_stage_state("D3DSAMP_MINFILTER", &state) && state == 17);
    ck_assert(dp2_find_stage_state("BorderAlpha", &state) && state == 0x1024);
    ck_assert(!dp2_find_render_state("COLOROP", &state));
    ck_assert(!dp2_get_render_state_info(42) && !dp2_get_render_state_info(UINT32_MAX) &&
              !dp2_get_stage_state_info(0x101C));
}
END_TEST

START_TEST(defaults_depend_on_version)
{
    static const unsigned versions[] = {3, 5, 6, 7, 8, 9};
    for (unsigned i = 0; i < 6; i++) {
        ck_assert_uint_eq(dp2_get_render_state_default(4, versions[i], true), "\0\0\1\1\1\1"[i]);
        ck_assert_uint_eq(dp2_get_render_state_default(29, versions[i], true), "\0\1\0\0\0\0"[i]);
        ck_assert_uint_eq(dp2_get_render_state_default(41, versions[i], true), "\1\0\0\0\0\0"[i]);
        ck_assert_uint_eq(dp2_get_stage_state_default(0, 18, versions[i]), "\1\1\1\1\0\0"[i]);
    }
    ck_assert(dp2_get_render_state_default(7, 9, true) == 1 && dp2_get_render_state_default(7, 9, false) == 0);
    ck_assert(dp2_bits_to_float(dp2_get_render_state_default(166, 9, true)) == 64);
    ck_assert(dp2_get_stage_state_default(0, 1, 7) == 4 && dp2_get_stage_state_default(1, 1, 7) == 1);
    ck_assert_uint_eq(dp2_get_stage_state_default(5, 11, 7), 5);
    ck_assert(dp2_get_state_type(dp2_get_stage_state_info(18), 7) !=
              dp2_get_state_type(dp2_get_stage_state_info(18), 8));
}
END_TEST

START_TEST(created_state_sets_include_their_states)
{
    const struct dp2_state_info *fog_start = dp2_get_render_state_info(36),
                                *depth_bias = dp2_get_render_state_info(195);
    ck_assert(dp2_is_state_in_set(fog_start, DP2_SBT_PIXELSTATE, 8) &&
              dp2_is_state_in_set(fog_start, DP2_SBT_VERTEXSTATE, 8));
    ck_assert(dp2_is_state_in_set(depth_bias, DP2_SBT_ALL, 9) && !dp2_is_state_in_set(depth_bias, DP2_SBT_ALL, 8));
    ck_assert(!dp2_is_state_in_set(depth_bias, DP2_SBT_VERTEXSTATE, 9));
    ck_assert(!dp2_is_state_in_set(dp2_get_stage_state_info(0), DP2_SBT_ALL, 9));
    ck_assert(dp2_is_state_in_set(dp2_get_stage_state_info(0x100F), DP2_SBT_PIXELSTATE, 8));
    ck_assert(!dp2_is_state_in_set(dp2_get_stage_state_info(0x1020), DP2_SBT_ALL, 9));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, values_have_canonical_format);
    tcase_add_test(tests, alternative_syntax_is_parsed);
    tcase_add_test(tests, invalid_values_are_rejected);
    tcase_add_test(tests, formatted_values_round_trip);
    tcase_add_test(tests, states_are_found_by_name);
    tcase_add_test(tests, defaults_depend_on_version);
    tcase_add_test(tests, created_state_sets_include_their_states);
}
