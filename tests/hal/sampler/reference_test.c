/* Compares the sampler with the reference implementation, on random descriptors, textures and coordinates. */
#include "fixture.h"
#include "reference.h"

#include <float.h>
#include <math.h>

enum { CASE_COUNT = 1500, FETCH_COUNT = 20, LAYER_TEXELS = REFERENCE_MAX_SIZE * REFERENCE_MAX_SIZE };

enum { ARGB, LUMINANCE, TEN_BITS, BUMP, FOUR_FLOATS, ONE_FLOAT, DEPTH, RED_DEPTH, FORMAT_COUNT };

static const struct reference_format formats[FORMAT_COUNT] = {
    [ARGB] = {"A8B8G8R8", 0, true, true},
    [LUMINANCE] = {"L8", 0, true, true},
    [TEN_BITS] = {"A2B10G10R10", 0, true},
    [BUMP] = {"V8U8", -1},
    [FOUR_FLOATS] = {"A32B32G32R32F", -INFINITY},
    [ONE_FLOAT] = {"R32F", -INFINITY},
    [DEPTH] = {"D16"},
    [RED_DEPTH] = {"DF16"},
};

struct test_case {
    struct reference_texture reference;
    struct hal_texture texture;
    enum dp2_lod_source source;
    struct dp2_fetch fetches[FETCH_COUNT];
};

/* A multiple of 2^-fraction_bits from -limit to limit, so that products with a texture's size are exact. */
static float generate_dyadic(float limit, int fraction_bits)
{
    int32_t steps = (int32_t)ldexpf(limit, fraction_bits);
    return ldexpf((float)((int32_t)get_random_below(2 * steps + 1) - steps), -fraction_bits);
}

/* Returns the number of bytes written. */
static size_t generate_texel(int format, uint8_t *bytes, double rgba[4])
{
    uint32_t word = get_random_below(UINT32_MAX);
    float floats[4];
    for (int c = 0; c < 4; c++) {
        floats[c] = generate_dyadic(1, 10);
        const double values[FORMAT_COUNT] = {
            [ARGB] = (word >> 8 * c & 255) / 255.0,
            [LUMINANCE] = c < 3 ? (word & 255) / 255.0 : 1,
            [TEN_BITS] = (word >> 10 * c & 1023) / (c < 3 ? 1023.0 : 3),
            [BUMP] = c < 2 ? fmax((int8_t)(word >> 8 * c) / 127.0, -1) : 1,
            [FOUR_FLOATS] = floats[c],
            [ONE_FLOAT] = c ? 1 : floats[c],
            [DEPTH] = (word & 65535) / 65535.0,
            [RED_DEPTH] = c ? c == 3 : (word & 65535) / 65535.0,
        };
        rgba[c] = values[format];
    }
    size_t size = hal_format_find_by_name(formats[format].name)->bits / 8;
    memcpy(bytes, isinf(formats[format].min_value) ? (void *)floats : &word, size);
    return size;
}

static struct hal_surface *generate_texture(struct reference_texture *reference, int format)
{
    reference->format = &formats[format];
    reference->kind = get_random_below(2) * get_random_below(3);
    bool cube = reference->kind == HAL_SURFACE_CUBE, volume = reference->kind == HAL_SURFACE_VOLUME,
         power_of_two = get_random_below(2);
    for (int i = 0; i < 2; i++)
        reference->size[i] = cube && i      ? reference->size[0]
                             : power_of_two ? 1 << get_random_below(5)
                                            : 1 + (int)get_random_below(REFERENCE_MAX_SIZE);
    reference->size[2] = volume ? 1 + (int)get_random_below(REFERENCE_MAX_LAYERS) : 1;
    reference->levels = 1 + (int)get_random_below(REFERENCE_MAX_LEVELS);
    struct hal_image image = make_surface(
        formats[format].name,
        (struct hal_surface_params){
            reference->kind, {0}, reference->size[0], reference->size[1], reference->size[2], reference->levels});

    for (image.level = 0; hal_image_exists(image); image.level++, image.face = 0)
        for (; hal_image_exists(image); image.face++) {
            static uint8_t bytes[REFERENCE_MAX_LAYERS * LAYER_TEXELS * 16];
            uint8_t *next = bytes;
            struct hal_box box = hal_image_get_box(image);
            for (uint32_t z = 0; z < box.depth; z++)
                for (uint32_t i = 0; i < box.width * box.height; i++)
                    next += generate_texel(
                        format, next, reference->texels[image.level][image.face + z][i / box.width][i % box.width]);
            write_image(image, bytes);
        }
    return image.surface;
}

/* Random bits rarely form a typical descriptor, so half the cases derive one and change only a few fields. */
static struct dp2_sampler_desc generate_descriptor(bool typical, bool cube)
{
    struct dp2_sampler_states states = {.cube = cube};
    uint32_t *const choices[] = {&states.address_u,  &states.address_v,  &states.address_w,
                                 &states.mag_filter, &states.min_filter, &states.mip_filter};
    for (size_t i = 0; i < COUNT(choices); i++)
        *choices[i] = get_random_below(4);
    states.max_anisotropy = get_random_below(20);
    struct dp2_sampler_desc desc = dp2_sampler_derive(&states);

    for (int field = 0; field < DP2_SAMPLER_FIELDS; field++) {
        uint32_t raw = get_random_below(UINT32_MAX);
        if (field == DP2_SAMPLER_MIN_LOD || field == DP2_SAMPLER_MAX_LOD)
            raw %= field == DP2_SAMPLER_MIN_LOD ? 1 + 400 * get_random_below(2) : 1500;
        if (field == DP2_SAMPLER_LOD_BIAS)
            raw = raw % 1024 - 512;
        if (get_random_below(100) < (typical ? 8 : 60))
            dp2_sampler_set(&desc, field, raw);
    }
    return desc;
}

static void generate_quad(const struct test_case *test_case, struct dp2_fetch quad[4])
{
    bool cube = test_case->reference.kind == HAL_SURFACE_CUBE;
    int gradient_shift = cube ? 9 : 5 + (int)get_random_below(6);
    for (int lane = 0; lane < 4; lane++) {
        struct dp2_fetch *fetch = &quad[lane];
        if (lane && test_case->source == DP2_LOD_QUADS) {
            *fetch = quad[0];
            for (int i = 0; i < 3; i++)
                fetch->coord[i] += (float)(lane & 1) * fetch->ddx[i] + (float)(lane >> 1) * fetch->ddy[i];
            continue;
        }
        fetch->lod = generate_dyadic(test_case->source == DP2_LOD_GIVEN ? 4 : 1, 8);
        for (int i = 0; i < 3; i++) {
            fetch->coord[i] = generate_dyadic(cube ? 1 : 2.5F, get_random_below(4) ? 13 : 3);
            fetch->ddx[i] = ldexpf(generate_dyadic(64, 0), -gradient_shift);
            fetch->ddy[i] = ldexpf(generate_dyadic(64, 0), -gradient_shift - (cube ? 0 : 3));
        }
        if (cube)
            fetch->coord[get_random_below(3)] = get_random_below(2) ? 1 : -1;
    }
}

static void generate_test_case(struct test_case *test_case, int case_index)
{
    bool typical = case_index % 2;
    test_case->texture = (struct hal_texture){
        generate_texture(&test_case->reference, (int)get_random_below(typical ? 2 : FORMAT_COUNT))};
    test_case->texture.desc = generate_descriptor(typical, test_case->reference.kind == HAL_SURFACE_CUBE);
    test_case->texture.perf_mod = (uint8_t)get_random_below(8);
    test_case->texture.base_level = get_random_below(5) ? 0 : (uint8_t)get_random_below(REFERENCE_MAX_LEVELS);
    test_case->texture.compare = !typical && !get_random_below(4);
    for (int c = 0; c < 4; c++)
        test_case->texture.border[c] = get_random_below(10) ? generate_dyadic(2, 4) : NAN;
    test_case->source = get_random_below(2) ? DP2_LOD_QUADS : get_random_below(2);
    for (int i = 0; i < FETCH_COUNT; i += 4)
        generate_quad(test_case, &test_case->fetches[i]);
}

/* Returns the rounding tolerance with which `rgba` matches the reference, or infinity if it does not match. */
static double get_matching_tolerance(const struct test_case *test_case, int index, const float rgba[4])
{
    /* The fixed-point sampler's 16-bit arithmetic is the least precise. */
    const double tolerance = 0.0003;
    const struct dp2_fetch *input = &test_case->fetches[index];
    struct reference_fetch fetch = {.lod = input->lod, .explicit_lod = test_case->source == DP2_LOD_GIVEN};
    for (int i = 0; i < 3; i++) {
        fetch.coord[i] = input->coord[i];
        fetch.ddx[i] = input->ddx[i];
        fetch.ddy[i] = input->ddy[i];
        fetch.quad_corner[i] = test_case->fetches[test_case->source == DP2_LOD_QUADS ? index & ~3 : index].coord[i];
    }
    for (int attempt = 0; attempt < 9; attempt++) {
        fetch.log2_error[0] = (attempt + 1) % 3 - 1;
        fetch.log2_error[1] = (attempt / 3 + 1) % 3 - 1;
        struct reference_result expected = compute_reference_sample(&test_case->reference, &test_case->texture, &fetch);
        bool agrees = true;
        for (int c = 0; c < 4; c++)
            agrees &= fabs(rgba[c] - expected.rgba[c]) <= tolerance + expected.rounding_tolerance;
        if (agrees)
            return expected.rounding_tolerance;
    }
    return INFINITY;
}

static struct test_case test_case;

START_TEST(sampler_matches_reference)
{
    int imprecise_count = 0;
    use_isa(HAL_ISA_BASELINE);
    for (int case_index = 0; case_index < CASE_COUNT; case_index++) {
        float rgba[FETCH_COUNT][4];
        generate_test_case(&test_case, case_index);
        ck_assert(
            hal_texture_sample(device, &test_case.texture, test_case.source, test_case.fetches, FETCH_COUNT, rgba));
        for (int i = 0; i < FETCH_COUNT; i++) {
            double rounding_tolerance = get_matching_tolerance(&test_case, i, rgba[i]);
            const uint32_t *desc = test_case.texture.desc.dword;
            imprecise_count += rounding_tolerance > 0.02;
            if (isinf(rounding_tolerance))
                ck_abort_msg("case %d, fetch %d: %s of kind %d, source %d, descriptor %08x %08x %08x %08x", case_index,
                             i, test_case.reference.format->name, test_case.reference.kind, test_case.source, desc[0],
                             desc[1], desc[2], desc[3]);
        }
    }
    ck_assert_int_lt(imprecise_count, CASE_COUNT * FETCH_COUNT / 50);
}
END_TEST

START_TEST(every_isa_matches_baseline)
{
    static float results[2][CASE_COUNT][FETCH_COUNT][4];
    for (int pass = 0; pass < 2; pass++) {
        use_isa(pass ? get_test_isa(_i) : HAL_ISA_BASELINE);
        for (int case_index = 0; case_index < CASE_COUNT; case_index++) {
            generate_test_case(&test_case, case_index);
            ck_assert(hal_texture_sample(device, &test_case.texture, test_case.source, test_case.fetches, FETCH_COUNT,
                                         results[pass][case_index]));
        }
    }
    for (int case_index = 0; case_index < CASE_COUNT; case_index++)
        ck_assert_mem_eq(results[1][case_index], results[0][case_index], sizeof results[0][case_index]);
}
END_TEST

/* Under a sanitizer this also shows that no read leaves the texture. */
START_TEST(special_coordinates_give_identical_finite_results)
{
    static const float special_values[] = {NAN,    INFINITY, -INFINITY, FLT_MAX, -FLT_MAX, 1e9F, -1e9F,
                                           1e-30F, -1e-30F,  0,         1,       -1,       2};
    static float results[CASE_COUNT][FETCH_COUNT][4];
    for (int pass = 0; pass < 2; pass++) {
        use_isa(pass ? get_test_isa(_i) : HAL_ISA_BASELINE);
        for (int case_index = 0; case_index < CASE_COUNT / 3; case_index++) {
            float rgba[FETCH_COUNT][4], values[FETCH_COUNT * sizeof(struct dp2_fetch) / sizeof(float)];
            generate_test_case(&test_case, case_index);
            for (size_t i = 0; i < COUNT(values); i++)
                values[i] = special_values[get_random_below(COUNT(special_values))];
            memcpy(test_case.fetches, values, sizeof values);
            ck_assert(
                hal_texture_sample(device, &test_case.texture, test_case.source, test_case.fetches, FETCH_COUNT, rgba));
            if (pass == 0)
                memcpy(results[case_index], rgba, sizeof rgba);
            bool bounded = true;
            for (int i = 0; i < 4 * FETCH_COUNT; i++)
                bounded &= fabsf(rgba[i / 4][i % 4]) < 2.001F;
            ck_assert_msg(bounded, "case %d: a result is NaN or outside -2 to 2", case_index);
            ck_assert_mem_eq(rgba, results[case_index], sizeof rgba);
        }
    }
}
END_TEST

void add_tests(TCase *tests)
{
    add_fixture(tests);
    tcase_add_test(tests, sampler_matches_reference);
    for (int i = 1; i < ISA_COUNT; i++)
        add_case_for_isa(tests, every_isa_matches_baseline, i, get_test_isa(i));
    add_isa_test(tests, special_coordinates_give_identical_finite_results, 1);
}
