/* Tests the effect of each descriptor field, through the public interface. */
#include "dp2/texture.h"
#include "fixture.h"

#include <math.h>
#include <stdio.h>

enum test_texture { STEP, COLUMN, SLICES, LEVELS, STRIPES, CUBE };

enum { L8 = 50, STRIPES_WIDTH = 64, STRIPE = 32 };

/* All are L8. STEP, COLUMN and SLICES hold 0 and 255 along x, y and z. Each of LEVELS' levels is 60 times its number.
 * STRIPES has two levels: one white texel on black, then grey 100. CUBE's +X face is white, and the others black. */
static struct dp2_texture *create_test_texture(enum test_texture texture_id)
{
    static const struct dp2_texture_params params[] = {
        [STEP] = {DP2_TEXTURE_2D, L8, 2, 1},
        [COLUMN] = {DP2_TEXTURE_2D, L8, 1, 2},
        [SLICES] = {DP2_TEXTURE_VOLUME, L8, 1, 1, 2},
        [LEVELS] = {DP2_TEXTURE_2D, L8, 8, 8, 1, 4},
        [STRIPES] = {DP2_TEXTURE_2D, L8, STRIPES_WIDTH, 1, 1, 2},
        [CUBE] = {DP2_TEXTURE_CUBE, L8, 1, 1},
    };
    struct dp2_texture *texture = dp2_texture_create(&params[texture_id], NULL);
    uint8_t bytes[64] = {[STRIPE] = 255};
    if (texture_id == LEVELS) {
        for (uint32_t level = 0; level < 4; level++)
            ck_assert_ptr_null(
                dp2_texture_write(texture, 0, level, memset(bytes, 60 * (int)level, 64), 64 >> 2 * level));
    } else if (texture_id == STRIPES) {
        ck_assert_ptr_null(dp2_texture_write(texture, 0, 0, bytes, STRIPES_WIDTH));
        ck_assert_ptr_null(dp2_texture_write(texture, 0, 1, memset(bytes, 100, 64), STRIPES_WIDTH / 2));
    } else {
        ck_assert_ptr_null(
            dp2_texture_write(texture, 0, 0, texture_id == CUBE ? "\xff" : "\0\xff", texture_id == CUBE ? 1 : 2));
    }
    return texture;
}

/* Clamped and trilinear, with a border colour of 51. */
static struct dp2_sampler make_default_sampler(void)
{
    struct dp2_sampler_states states = {
        .address_u = 3, .address_v = 3, .address_w = 3, .mag_filter = 2, .min_filter = 2, .mip_filter = 2};
    return (struct dp2_sampler){dp2_sampler_derive(&states), {0.2F}, DP2_DEFAULT_PERF_MOD};
}

/* Returns red in 255ths. Fetches a whole quad, as a draw does; the level is `fetch.lod` unless `fetch` has
 * derivatives. */
static double sample_red(enum test_texture texture_id, const struct dp2_sampler *sampler, struct dp2_fetch fetch)
{
    struct dp2_texture *texture = create_test_texture(texture_id);
    struct dp2_fetch quad[4] = {fetch, fetch, fetch, fetch};
    for (int i = 0; i < 3; i++) {
        quad[1].coord[i] += fetch.ddx[i];
        quad[2].coord[i] += fetch.ddy[i];
    }
    float rgba[4][4];
    ck_assert_ptr_null(
        dp2_texture_sample(texture, sampler, fetch.ddx[0] ? DP2_LOD_QUADS : DP2_LOD_GIVEN, quad, 4, rgba));
    dp2_texture_destroy(texture);
    return rgba[0][0] * 255.0;
}

#define assert_red(actual, expected) ck_assert_double_eq_tol(actual, expected, 0.02)

static void set_fields(struct dp2_sampler *sampler, const char *settings)
{
    char name[32], value[32];
    for (int parsed_length; settings && sscanf(settings, " %31[^=]=%31s%n", name, value, &parsed_length) == 2;
         settings += parsed_length) {
        enum dp2_sampler_field field = dp2_sampler_field_named(name);
        uint32_t raw;
        ck_assert(field != DP2_SAMPLER_FIELDS && dp2_sampler_value_parse(field, value, &raw));
        dp2_sampler_set(&sampler->desc, field, raw);
    }
}

#define ANISO "XYMinFilter=ANISO_POINT XYMagFilter=ANISO_POINT MaxAnisotropicRatio=16X"
/* A footprint in texels of STRIPES. At most one tap reads the stripe, so the result is 255 divided by the tap count. */
#define ON_STRIPE(offset, major, minor)                                      \
    {                                                                        \
        {(STRIPE + (offset)) / STRIPES_WIDTH}, 0, {(major) / STRIPES_WIDTH}, \
        {                                                                    \
            0, minor                                                         \
        }                                                                    \
    }

static const struct {
    const char *change;
    enum test_texture texture_id;
    struct dp2_fetch fetch;
    double before, after;
    const char *setting; /* of other fields, both before and after */
} changes[] = {
    {"ClampX=WRAP", STEP, {{1.25F}}, 255, 0},
    {"ClampX=MIRROR", STEP, {{1.75F}}, 255, 0},
    {"ClampX=MIRROR_ONCE_LAST_TEXEL", STEP, {{-1.75F}}, 0, 255},
    {"ClampX=CLAMP_HALF_BORDER", STEP, {{2.5F}}, 255, 127.5},
    {"ClampX=MIRROR_ONCE_HALF_BORDER", STEP, {{-2.5F}}, 0, 127.5},
    {"ClampX=CLAMP_BORDER", STEP, {{2.5F}}, 255, 0},
    {"ClampX=MIRROR_ONCE_BORDER", STEP, {{-0.875F}}, 0, 191.25},
    {"ClampY=WRAP", COLUMN, {{0, 1.25F}}, 255, 0},
    {"ClampZ=WRAP", SLICES, {{0, 0, 1.25F}}, 255, 0},
    {"MaxAnisotropicRatio=4X", STRIPES, ON_STRIPE(0.F, 8.F, 1), 255.0 / 8, 100, ANISO},
    {"DepthCompareFunction=GREATER", STEP, {{0.375F, 0, 0.5F}}, 63.75, 191.25, "DepthCompareFunction=LESS"},
    {"ForceUnnormalized=1", STEP, {{0.75F}}, 255, 63.75},
    {"AnisotropicThreshold=2", STRIPES, ON_STRIPE(0.1F, 4.4F, 1), 255.0 / 6, 255.0 / 4, ANISO},
    {"MCCoordTrunc=1", STEP, {{0.625F}}, 191.25, 127.5},
    {"ForceDegamma=1", LEVELS, {.lod = 2}, 120, 47.894},
    {"AnisotropicBias=1", STRIPES, ON_STRIPE(-0.5F, 8.F, 1), 255.0 / 8, 255.0 / 4, ANISO},
    {"TruncateCoordinates=1", STEP, {{0.5F - 0x1p-21F}}, 255, 0, "XYMagFilter=POINT"},
    {"TruncateCoordinates=1", STEP, {{0.5F - 0x1p-19F}}, 0, 0, "XYMagFilter=POINT"},
    {"DisableCubemapWrap=0", CUBE, {{1, 0, 0.5F}}, 255, 191.25},
    {"DisableCubemapWrap=0", CUBE, {{1, 0.5F, 0.5F}}, 255, 255 * (9 + 1 / 3.0) / 16},
    {"FilterMode=MAX", STEP, {{0.375F}}, 63.75, 255},
    {"FilterMode=MAX", STEP, {{0.25F}}, 0, 0},
    {"FilterMode=MIN", LEVELS, {.lod = 1.5F}, 90, 60},
    {"MinLOD=1.5", LEVELS, {.lod = 1}, 60, 90},
    {"MaxLOD=0.25", LEVELS, {.lod = 1}, 60, 15},
    {"MaxLOD=1", LEVELS, {.lod = 3}, 180, 120, "MinLOD=2"},
    {"PerfMip=5", LEVELS, {.lod = 0.375F}, 22.5, 15},
    {"PerfZ=5", SLICES, {{0, 0, 0.4375F}}, 95.625, 63.75},
    {"LODBias=-1.5", LEVELS, {.lod = 2}, 120, 30},
    {"LODBiasSecondary=0.5", LEVELS, {.lod = 1}, 60, 90},
    {"XYMagFilter=POINT", STEP, {{0.375F}}, 63.75, 0},
    {"XYMinFilter=POINT", STEP, {{0.375F}, 1}, 63.75, 0},
    {"ZFilter=POINT", SLICES, {{0, 0, 0.375F}}, 63.75, 0},
    {"MipFilter=POINT", LEVELS, {.lod = 1.75F}, 105, 120},
    {"MipFilter=NONE", LEVELS, {.lod = 1.75F}, 105, 0},
    {"MipPointPreclamp=0", LEVELS, {.lod = 0}, 60, 120, "MipFilter=POINT MinLOD=1.5"},
    {"DisableLSBCeil=0", STEP, {{0.25F + 0x1p-11F}}, 0, 255 / 256.0},
    {"FilterPrecisionFix=0", STEP, {{0.375F}}, 63.75, 63},
    {"BorderColorType=OPAQUE_WHITE", STEP, {{-1}}, 0, 255, "ClampX=CLAMP_BORDER"},
    {"BorderColorType=REGISTER", STEP, {{-1}}, 0, 51, "ClampX=CLAMP_BORDER"},
};

START_TEST(each_field_changes_the_result)
{
    struct dp2_sampler sampler = make_default_sampler();
    sampler.compare = strstr(changes[_i].change, "Compare") != NULL;
    set_fields(&sampler, changes[_i].setting);
    assert_red(sample_red(changes[_i].texture_id, &sampler, changes[_i].fetch), changes[_i].before);
    set_fields(&sampler, changes[_i].change);
    assert_red(sample_red(changes[_i].texture_id, &sampler, changes[_i].fetch), changes[_i].after);
}
END_TEST

START_TEST(perf_mip_scales_level_weight)
{
    static const int fractions[] = {32, 64, 96, 120, 128, 160, 224};
    static const struct {
        uint32_t perf_mip, perf_mod;
        int weights[COUNT(fractions)];
    } rows[] = {
        {0, 7, {32, 64, 96, 120, 128, 160, 224}}, {15, 0, {32, 64, 96, 120, 128, 160, 224}},
        {5, 7, {0, 0, 64, 112, 128, 192, 256}},   {10, 7, {0, 0, 0, 96, 128, 256, 256}},
        {10, 4, {0, 0, 64, 112, 128, 192, 256}},  {15, 7, {0, 0, 0, 32, 128, 256, 256}},
    };
    struct dp2_sampler sampler = make_default_sampler();
    for (size_t row = 0; row < COUNT(rows); row++) {
        dp2_sampler_set(&sampler.desc, DP2_SAMPLER_PERF_MIP, rows[row].perf_mip);
        sampler.perf_mod = rows[row].perf_mod;
        for (size_t i = 0; i < COUNT(fractions); i++)
            assert_red(sample_red(LEVELS, &sampler, (struct dp2_fetch){.lod = (float)fractions[i] / 256}),
                       60 * rows[row].weights[i] / 256.0);
    }
}
END_TEST

START_TEST(perf_mod_scales_the_secondary_bias)
{
    struct dp2_sampler sampler = make_default_sampler();
    sampler.perf_mod = 4;
    set_fields(&sampler, "LODBiasSecondary=0x08");
    assert_red(sample_red(LEVELS, &sampler, (struct dp2_fetch){.lod = 1}), 60 * (256 + 64) / 256.0);
    set_fields(&sampler, "LODBiasSecondary=0x38");
    assert_red(sample_red(LEVELS, &sampler, (struct dp2_fetch){.lod = 1}), 60 * (256 - 80) / 256.0);
}
END_TEST

static const struct {
    float major, minor;
    const char *fields;
    uint32_t perf_mod, taps;
    int lod_256ths;
} footprints[] = {
    {4, 4, "", 7, 1, 512},
    {8, 1, "", 7, 8, 0},
    {8, 1, "MaxAnisotropicRatio=2", 7, 4, 256},
    {4.4F, 1, "", 7, 6, 0},
    {4.4F, 1, "AnisotropicThreshold=2", 7, 4, 0},
    {4.4F, 1, "AnisotropicThreshold=2", 4, 6, 0},
    {8, 1, "AnisotropicBias=0x20", 7, 4, 0},
    {8, 1, "AnisotropicBias=0x20", 0, 8, 0},
    {2, 0.25F, "", 7, 2, -512},
};

START_TEST(footprint_sets_tap_count_and_lod)
{
    float major = footprints[_i].major, minor = footprints[_i].minor;
    struct dp2_sampler sampler = make_default_sampler();
    sampler.perf_mod = footprints[_i].perf_mod;
    set_fields(&sampler, ANISO);
    set_fields(&sampler, footprints[_i].fields);

    /* The bias brings the expected level to 1.5. */
    float bias = 1.5F - (float)footprints[_i].lod_256ths / 256;
    assert_red(sample_red(LEVELS, &sampler, (struct dp2_fetch){{0}, bias, {major / 8}, {0, minor / 8}}), 90);

    /* As the footprint moves across the stripe, the minimum nonzero result is the weight of one tap. */
    double min_red = 255;
    set_fields(&sampler, "MaxLOD=0");
    for (int eighths = 0; eighths < 48; eighths++) {
        double value = sample_red(STRIPES, &sampler, (struct dp2_fetch)ON_STRIPE((float)eighths / 8, major, minor));
        min_red = value > 1 ? fmin(min_red, value) : min_red;
    }
    assert_red(min_red, 255.0 / footprints[_i].taps);
}
END_TEST

START_TEST(invalid_arguments_return_messages)
{
    const char *error;
    ck_assert_ptr_null(dp2_texture_create(&(struct dp2_texture_params){DP2_TEXTURE_2D, 1234, 1, 1}, &error));
    ck_assert_str_eq(error, "params->format is unknown; expected a supported D3DFORMAT number or FOURCC");
    ck_assert_ptr_null(dp2_texture_create(&(struct dp2_texture_params){DP2_TEXTURE_2D, L8, 20000, 1}, &error));
    ck_assert_ptr_nonnull(strstr(error, "16,384"));

    struct dp2_texture *texture = create_test_texture(STEP);
    struct dp2_sampler sampler = make_default_sampler();
    ck_assert_ptr_nonnull(strstr(dp2_texture_write(texture, 0, 0, "", 1), "size"));
    ck_assert_ptr_nonnull(strstr(dp2_texture_write(texture, 1, 0, "a", 2), "no such face"));
    ck_assert_ptr_nonnull(
        strstr(dp2_texture_sample(texture, &sampler, DP2_LOD_QUADS, NULL, 3, NULL), "multiple of four"));
    dp2_texture_destroy(texture);
}
END_TEST

START_TEST(degamma_depends_on_format)
{
    static const struct {
        uint32_t format, pixel;
        double red, alpha;
    } cases[] = {
        {21, 0x78780000, 47.894, 120},                         /* A8R8G8B8 */
        {51, 0x7878, 47.894, 120},                             /* A8L8 */
        {26, 0x7700, 119, 119},                                /* A4R4G4B4 is not converted */
        {HAL_FOURCC('Y', 'U', 'Y', '2'), 0x80788078, 37, 255}, /* Y becomes 48 before it is converted */
    };
    struct dp2_sampler sampler = make_default_sampler();
    set_fields(&sampler, "ForceDegamma=1");
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct dp2_texture *texture = dp2_texture_create(&(struct dp2_texture_params){0, cases[i].format, 1, 1}, NULL);
        float rgba[1][4];
        ck_assert_ptr_null(dp2_texture_write(texture, 0, 0, &cases[i].pixel, cases[i].pixel >> 16 ? 4 : 2));
        ck_assert_ptr_null(dp2_texture_sample(texture, &sampler, DP2_LOD_GIVEN, &(struct dp2_fetch){0}, 1, rgba));
        assert_red(rgba[0][0] * 255.0, cases[i].red);
        assert_red(rgba[0][3] * 255.0, cases[i].alpha);
        dp2_texture_destroy(texture);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_field_changes_the_result, 0, COUNT(changes));
    tcase_add_test(tests, perf_mip_scales_level_weight);
    tcase_add_test(tests, perf_mod_scales_the_secondary_bias);
    tcase_add_loop_test(tests, footprint_sets_tap_count_and_lod, 0, COUNT(footprints));
    tcase_add_test(tests, degamma_depends_on_format);
    tcase_add_test(tests, invalid_arguments_return_messages);
}
