/* Compares the tessellator's vertices with the closed forms of each basis. */
#include "driver/script.h"
#include "tessellation/domain.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_VERTICES = 8192, POSITION = HAL_IN_POSITION, NORMAL = HAL_IN_NORMAL, TEXCOORD = HAL_IN_TEXCOORD0 };
static const double TOLERANCE = 1e-4;

/* The inputs of the vertex stage, for each corner of each generated triangle. */
static struct {
    float attributes[MAX_VERTICES][HAL_MAX_ATTRIBUTES][4];
    uint32_t vertex_count, triangle_count;
} generated;

static bool collect_vertices(void *user, const struct driver_event *event, uint32_t first_primitive,
                             struct hal_pipeline *pipeline, struct hal_geometry *geometry)
{
    (void)user, (void)event, (void)first_primitive;
    const uint16_t *indices = geometry->indices;
    const struct hal_stream *stream = geometry->streams;
    generated.triangle_count += geometry->primitive_count;
    for (uint32_t i = 0; indices && i < 3 * geometry->primitive_count && generated.vertex_count < MAX_VERTICES; i++) {
        const uint8_t *vertex = (const uint8_t *)stream->memory + (size_t)indices[i] * stream->stride;
        for (unsigned k = 0; k < HAL_MAX_ATTRIBUTES; k++)
            memcpy(generated.attributes[generated.vertex_count][k], vertex + pipeline->layout.attributes[k].offset,
                   pipeline->layout.attributes[k].type * sizeof(float));
        generated.vertex_count++;
    }
    return false;
}

static struct script create_script(void)
{
    struct script script = {0};
    script_add(&script, "surface 1 8 8; context 1 version=9 target=1");
    return script;
}

static void play_and_collect(struct script *script, const char *expected_diagnostics)
{
    generated.vertex_count = generated.triangle_count = 0;
    script_start(script);
    driver_set_hooks(script->driver, &(struct driver_hooks){.submit = collect_vertices});
    ck_assert_int_eq(script_play(script), PLAYER_END);
    ck_assert_str_eq(script->identifiers, expected_diagnostics);
}

static uint32_t generate_random(uint32_t *seed)
{
    *seed = *seed * 1664525 + 1013904223;
    return *seed >> 16;
}

/* Fills `values` with multiples of 1/64 from -1 to 1, and writes them to buffer 2. */
static void add_random_buffer(struct script *script, uint32_t seed, double *values, size_t count)
{
    script_add(script, "buffer 2 { f32");
    for (size_t i = 0; i < count; i++) {
        values[i] = (double)(generate_random(&seed) % 129) / 64 - 1;
        script_add(script, "%f", values[i]);
    }
    script_add(script, "}");
}

static double compute_factorial(int n)
{
    return tgamma(n + 1);
}

static double compute_binomial(int n, int k)
{
    return compute_factorial(n) / compute_factorial(k) / compute_factorial(n - k);
}

START_TEST(triangles_tile_the_domain)
{
    uint32_t seed = _i;
    bool continuous = _i & 1, is_triangle = _i & 2, is_uniform = _i & 4;
    struct domain domain = {0};
    for (int trial = 0; trial < 100; trial++) {
        struct domain_params params = {is_triangle ? 3 : 4};
        for (unsigned edge = 0; edge < params.edge_count; edge++)
            params.levels[edge] =
                is_uniform && edge ? params.levels[0] : drv_clamp_level(generate_random(&seed) % 40 / 4.0, continuous);
        ck_assert(drv_build_domain(&domain, &params, continuous));
        double total_area = 0, min_area = 1;
        for (uint32_t i = 0; i < domain.triangle_count; i++) {
            const double *a = domain.points[domain.triangles[i][0]].coords,
                         *b = domain.points[domain.triangles[i][1]].coords,
                         *c = domain.points[domain.triangles[i][2]].coords;
            double area = ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2;
            min_area = fmin(min_area, area);
            total_area += area;
        }
        ck_assert_double_gt(min_area, 0);
        ck_assert_double_eq_tol(total_area, is_triangle ? 0.5 : 1, 1e-9);
    }
    byte_buffer_free(&domain.storage);
}
END_TEST

/* The truncated power form of the weight of control point `k` in a span of a uniform B-spline. */
static double compute_spline_weight(int degree, int k, double t)
{
    double sum = 0;
    for (int j = 0; j <= degree - k; j++)
        sum += (j % 2 ? -1 : 1) * compute_binomial(degree + 1, j) * pow(t + degree - k - j, degree);
    return sum / compute_factorial(degree);
}

/* A Catmull-Rom spline blends Lagrange polynomials with a B-spline. */
static double compute_catmull_rom_weight(int degree, int k, double t)
{
    int half = degree / 2;
    double sum = 0;
    for (int first = 0; first <= half; first++) {
        double weight = k >= first && k <= first + half + 1;
        for (int j = first; j <= first + half + 1; j++)
            weight *= j == k ? 1 : (t + half - j) / (k - j);
        sum += weight * compute_spline_weight(half, first, t);
    }
    return sum;
}

static const struct rect_case {
    int basis, degree, width, height;
} rect_cases[] = {{0, 1, 2, 2}, {0, 2, 3, 3}, {0, 3, 4, 4}, {0, 3, 7, 5}, {0, 5, 6, 6}, {1, 1, 3, 2}, {1, 2, 4, 3},
                  {1, 3, 4, 4}, {1, 3, 6, 5}, {1, 5, 7, 6}, {2, 1, 3, 3}, {2, 3, 5, 6}, {2, 5, 6, 7}};

/* Returns the weight of control point `index` of `count`, on the span that contains `parameter`, at `parameter` +
 * `offset`. */
static double compute_curve_weight(const struct rect_case *rect, int count, int index, double parameter, double offset)
{
    int degree = rect->degree, span_count = rect->basis ? count - degree : (count - 1) / degree;
    int span = (int)fmin(parameter * span_count, span_count - 1), k = index - span * (rect->basis ? 1 : degree);
    double t = (parameter + offset) * span_count - span;
    if (k < 0 || k > degree)
        return 0;
    if (rect->basis == DP2_BASIS_BEZIER)
        return compute_binomial(degree, k) * pow(t, k) * pow(1 - t, degree - k);
    return (rect->basis == DP2_BASIS_BSPLINE ? compute_spline_weight : compute_catmull_rom_weight)(degree, k, t);
}

#define METHODS_DECLARATION                                                                        \
    "CREATEVERTEXSHADERDECL 1 { 0 0 FLOAT3 DEFAULT POSITION; 0 0 FLOAT3 CROSSUV NORMAL\n"          \
    "0 0 UNUSED UV TEXCOORD 0; 0 0 FLOAT3 PARTIALU TEXCOORD 1; 0 0 FLOAT3 PARTIALV TEXCOORD 2 }\n" \
    "SETVERTEXSHADERDECL 1; SETSTREAMSOURCE 0 2 12\n"

/* `samples` holds the position at (u, v), then STEP further in u, and STEP further in v. */
static const double STEP = 1e-7;
static void assert_surface_point(float attributes[][4], double samples[3][3])
{
    double du[3], dv[3], normal[3];
    for (int c = 0; c < 3; c++) {
        du[c] = (samples[1][c] - samples[0][c]) / STEP;
        dv[c] = (samples[2][c] - samples[0][c]) / STEP;
    }
    for (int c = 0; c < 3; c++)
        normal[c] = du[(c + 1) % 3] * dv[(c + 2) % 3] - du[(c + 2) % 3] * dv[(c + 1) % 3];
    for (int c = 0; c < 3; c++) {
        ck_assert_double_eq_tol(attributes[POSITION][c], samples[0][c], TOLERANCE);
        ck_assert_double_eq_tol(attributes[TEXCOORD + 1][c], du[c], TOLERANCE);
        ck_assert_double_eq_tol(attributes[TEXCOORD + 2][c], dv[c], TOLERANCE);
        ck_assert_double_eq_tol(attributes[NORMAL][c], normal[c] / hypot(hypot(normal[0], normal[1]), normal[2]), 1e-3);
    }
}

START_TEST(rect_patch_matches_basis_functions)
{
    enum { STRIDE = 9, X = 1, Y = 2 };
    const struct rect_case *rect = &rect_cases[_i];
    double points[STRIDE][STRIDE][3];
    struct script script = create_script();
    add_random_buffer(&script, _i, (double *)points, sizeof points / sizeof(double));
    script_add(&script,
               METHODS_DECLARATION "DRAWRECTPATCH segments=4,2,4,2 x=%d y=%d width=%d height=%d stride=%d "
                                   "basis=%d degree=%d",
               X, Y, rect->width, rect->height, STRIDE, rect->basis, rect->degree);
    play_and_collect(&script, "");
    ck_assert_uint_eq(generated.triangle_count, 16);
    for (uint32_t i = 0; i < generated.vertex_count; i++) {
        const float *uv = generated.attributes[i][TEXCOORD];
        double samples[3][3] = {{0}};
        for (int s = 0; s < 3; s++) {
            for (int k = 0; k < rect->width * rect->height; k++) {
                int column = k % rect->width, row = k / rect->width;
                double weight = compute_curve_weight(rect, rect->width, column, uv[0], s == 1 ? STEP : 0) *
                                compute_curve_weight(rect, rect->height, row, uv[1], s == 2 ? STEP : 0);
                for (int c = 0; c < 3; c++)
                    samples[s][c] += weight * points[Y + row][X + column][c];
            }
        }
        assert_surface_point(generated.attributes[i], samples);
    }
    script_free(&script);
}
END_TEST

START_TEST(tri_patch_matches_bernstein_polynomials)
{
    int degree = (int[]){1, 2, 3, 5}[_i];
    double points[23][3];
    struct script script = create_script();
    add_random_buffer(&script, _i, (double *)points, sizeof points / sizeof(double));
    script_add(&script, METHODS_DECLARATION "DRAWTRIPATCH segments=4,4,4 start=2 vertices=%d degree=%d",
               (degree + 1) * (degree + 2) / 2, degree);
    play_and_collect(&script, "");
    ck_assert_uint_eq(generated.triangle_count, 16);
    for (uint32_t i = 0; i < generated.vertex_count; i++) {
        const float *uv = generated.attributes[i][TEXCOORD];
        double samples[3][3] = {{0}};
        for (int s = 0; s < 3; s++) {
            double u = uv[0] + (s == 1 ? STEP : 0), v = uv[1] + (s == 2 ? STEP : 0);
            for (int row = 0, k = 2; row <= degree; row++)
                for (int column = 0; column <= row; column++, k++)
                    for (int c = 0; c < 3; c++)
                        samples[s][c] += points[k][c] * compute_binomial(degree, row) * compute_binomial(row, column) *
                                         pow(1 - v, degree - row) * pow(u, column) * pow(v - u, row - column);
        }
        assert_surface_point(generated.attributes[i], samples);
    }
    script_free(&script);
}
END_TEST

/* One octant of the unit sphere. The corners are the axes, and the texture coordinates are the barycentric weights. */
#define OCTANT                                                                           \
    "buffer 2 { f32 1 0 0  1 0 0  1 0 0;  0 1 0  0 1 0  0 1 0;  0 0 1  0 0 1  0 0 1 }\n" \
    "SETVERTEXSHADERDECL XYZ|NORMAL|TEX1|TEXCOORDSIZE3_0; SETSTREAMSOURCE 0 2 36\n"

START_TEST(n_patch_matches_pn_triangle)
{
    bool is_cubic = _i & 1, is_quadratic = _i & 2;
    struct script script = create_script();
    script_add(&script, OCTANT "RENDERSTATE PATCHSEGMENTS=5.0 POSITIONDEGREE=%d NORMALDEGREE=%d", is_cubic ? 3 : 1,
               is_quadratic ? 2 : 1);
    script_add(&script, "DRAWPRIMITIVE TRIANGLELIST 0 1");
    play_and_collect(&script, "");
    ck_assert_uint_eq(generated.triangle_count, 25);
    for (uint32_t i = 0; i < generated.vertex_count; i++) {
        const float *weights = generated.attributes[i][TEXCOORD];
        double normal[3];
        for (int c = 0; c < 3; c++) {
            /* b210 = (1, 1/3, 0) and b111 = (1/2, 1/2, 1/2); n110 = (1, 1, 0) / sqrt(2). */
            double a = weights[c], b = weights[(c + 1) % 3], d = weights[(c + 2) % 3];
            double cubic = a * a * a + 3 * a * a * (b + d) + a * (b * b + d * d) + 3 * a * b * d;
            ck_assert_double_eq_tol(generated.attributes[i][POSITION][c], is_cubic ? cubic : a, TOLERANCE);
            normal[c] = is_quadratic ? a * a + 2 * a * (b + d) / sqrt(2) : a;
        }
        for (int c = 0; c < 3; c++)
            ck_assert_double_eq_tol(generated.attributes[i][NORMAL][c],
                                    normal[c] / hypot(hypot(normal[0], normal[1]), normal[2]), TOLERANCE);
    }
    script_free(&script);
}
END_TEST

static bool is_same_position(uint32_t a, uint32_t b)
{
    const float *p = generated.attributes[a][POSITION], *q = generated.attributes[b][POSITION];
    return p[0] == q[0] && p[1] == q[1] && p[2] == q[2];
}

/* In a closed mesh without cracks, each edge of a triangle has an exact opposite. */
START_TEST(tessellated_tetrahedron_is_watertight)
{
    double values[4 * 6];
    struct script script = create_script();
    add_random_buffer(&script, _i, values, COUNT(values));
    script_add(&script,
               "buffer 3 { u16 0 1 2 3 0 1 }; SETINDICES 3; SETVERTEXSHADERDECL XYZ|NORMAL; SETSTREAMSOURCE 0 2 24\n"
               "RENDERSTATE PATCHSEGMENTS=5.3 PATCHEDGESTYLE=%d ENABLEADAPTIVETESSELLATION=%d ADAPTIVETESS_W=1.4,\n"
               "MAXTESSELLATIONLEVEL=8.0; DRAWINDEXEDPRIMITIVE TRIANGLESTRIP 0 0 4 0 4",
               _i & 1, _i >= 2);
    play_and_collect(&script, "");
    ck_assert_uint_gt(generated.triangle_count, 4);
    for (uint32_t a = 0; a < generated.vertex_count; a++) {
        uint32_t opposite_count = 0;
        for (uint32_t b = 0; b < generated.vertex_count; b++)
            opposite_count +=
                is_same_position(a, b - b % 3 + (b + 1) % 3) && is_same_position(b, a - a % 3 + (a + 1) % 3);
        ck_assert_uint_eq(opposite_count, 1);
    }
    script_free(&script);
}
END_TEST

#define ADAPTIVE "ENABLEADAPTIVETESSELLATION=1 PATCHSEGMENTS=12.0 MAXTESSELLATIONLEVEL=20.0 "
/* For a triangle at y = 1 and z = 4, with a TESSFACTOR of 2. */
static const struct {
    const char *states;
    uint32_t segment_count;
} level_cases[] = {
    {"PATCHSEGMENTS=3.9", 3},
    {"PATCHSEGMENTS=3.9 PATCHEDGESTYLE=1", 5},
    {"PATCHSEGMENTS=3.0 PATCHEDGESTYLE=1", 3},
    {"PATCHSEGMENTS=nan", 1},
    {"PATCHSEGMENTS=-4.0", 1},
    {"PATCHSEGMENTS=inf", 256},
    {"PATCHSEGMENTS=1e30 PATCHEDGESTYLE=1", 257},
    {ADAPTIVE, 12 * 2 / 4},
    {ADAPTIVE "ADAPTIVETESS_Y=1.0 ADAPTIVETESS_W=3.0", 12 * 2 / (1 + 4 + 3)},
    {ADAPTIVE "MINTESSELLATIONLEVEL=7.0", 7},
    {ADAPTIVE "ADAPTIVETESS_Z=0.125", 20},
    {ADAPTIVE "ADAPTIVETESS_Z=-1.0", 20},
    {ADAPTIVE "ADAPTIVETESS_Z=0.0", 20},
    {ADAPTIVE "ADAPTIVETESS_Z=nan", 20},
    {ADAPTIVE "MAXTESSELLATIONLEVEL=nan", 1},
    {ADAPTIVE "ADAPTIVETESS_Y=0x434f5441", 6},                    /* ATOC */
    {ADAPTIVE "ADAPTIVETESS_X=0x4244564e ADAPTIVETESS_Z=0.5", 6}, /* NVDB */
};

START_TEST(states_determine_segment_count)
{
    struct script script = create_script();
    script_add(&script,
               "buffer 2 { f32 0 1 4 2;  1 1 4 2;  2 1 4 2 }; SETSTREAMSOURCE 0 2 16\n"
               "CREATEVERTEXSHADERDECL 1 { 0 0 FLOAT3 DEFAULT POSITION; 0 12 FLOAT1 DEFAULT TESSFACTOR }\n"
               "SETVERTEXSHADERDECL 1; RENDERSTATE %s; DRAWPRIMITIVE TRIANGLELIST 0 1",
               level_cases[_i].states);
    play_and_collect(&script, "");
    ck_assert_uint_eq(generated.triangle_count,
                      (uint64_t)level_cases[_i].segment_count * level_cases[_i].segment_count);
    script_free(&script);
}
END_TEST

/* The edges, clockwise from the first row, have 2, 3, 4 and 6 segments: given, or from the corners' depths. */
START_TEST(each_rect_edge_has_its_own_segment_count)
{
    static const uint32_t expected_counts[2][4] = {{2, 3, 4, 6},
                                                   {(8 + 4) / 2, (4 + 2) / 2, (2 + 16) / 2, (16 + 8) / 2}};
    struct script script = create_script();
    script_add(&script,
               "buffer 2 { f32 0 0 1;  1 0 2;  0 1 0.5;  1 1 4 }\n" METHODS_DECLARATION
               "RENDERSTATE ENABLEADAPTIVETESSELLATION=%d MAXTESSELLATIONLEVEL=20.0\n"
               "DRAWRECTPATCH segments=%s width=2 height=2 stride=2 degree=1",
               _i, _i ? "8,8,8,8" : "2,3,4,6");
    play_and_collect(&script, "");
    for (unsigned edge = 0; edge < 4; edge++) {
        uint32_t count = 0, axis = !(edge % 2);
        float boundary = edge == 1 || edge == 2;
        for (uint32_t a = 0; a < generated.vertex_count; a++)
            count += generated.attributes[a][TEXCOORD][axis] == boundary &&
                     generated.attributes[a - a % 3 + (a + 1) % 3][TEXCOORD][axis] == boundary;
        ck_assert_uint_eq(count, expected_counts[_i][edge]);
    }
    script_free(&script);
}
END_TEST

START_TEST(element_types_decode_as_in_the_vertex_stage)
{
    struct script script = create_script();
    script_add(&script,
               "buffer 2 { u32 0x80017bff 0xc2003e40 0x3f000000 0x40400000 }; SETSTREAMSOURCE 0 2 0\n"
               "CREATEVERTEXSHADERDECL 1 { 0 0 %d DEFAULT POSITION }; SETVERTEXSHADERDECL 1\n"
               "RENDERSTATE PATCHSEGMENTS=1.5; DRAWPRIMITIVE TRIANGLELIST 0 1",
               _i);
    memset(&generated, 0, sizeof generated);
    generated.attributes[0][POSITION][3] = 1;
    play_and_collect(&script, "");
    struct hal_processed_vertex expected;
    ck_assert(driver_process_vertices(script.driver, 1, 0, 1, &expected));
    for (int c = 0; c < 4; c++)
        ck_assert_double_eq_tol(generated.attributes[0][POSITION][c], expected.attributes[POSITION][c], 1e-6);
    script_free(&script);
}
END_TEST

START_TEST(presampled_map_is_read_in_vertex_order)
{
    struct script script = create_script();
    script_add(&script,
               OCTANT "surface 3 4 2 R32F { 0.0 1.0 2.0 3.0 4.0 5.0 6.0 7.0 }\n"
                      "CREATEVERTEXSHADERDECL 1 { 0 0 FLOAT3 DEFAULT POSITION; 0 0 UNUSED LOOKUPPRESAMPLED TEXCOORD }\n"
                      "SETVERTEXSHADERDECL 1; TEXTURESTAGESTATE 256 TEXTUREMAP=3 DMAPOFFSET=1 MAGFILTER=LINEAR\n"
                      "RENDERSTATE PATCHSEGMENTS=2.0; DRAWPRIMITIVE TRIANGLELIST 0 1; DRAWPRIMITIVE TRIANGLELIST 0 1");
    play_and_collect(&script, "");
    ck_assert_uint_eq(generated.triangle_count, 8);
    for (uint32_t i = 0; i < generated.vertex_count; i++) {
        const float *position = generated.attributes[i][POSITION];
        int row = (int)lround(2 - 2.0 * position[0]), column = (int)lround(2.0 * position[1]);
        int expected_texel = 1 + row * (row + 1) / 2 + column;
        ck_assert_float_eq(generated.attributes[i][TEXCOORD][0], (float)expected_texel);
    }
    script_free(&script);
}
END_TEST

/* Each texel holds its level. The level of detail is log2(MAXTESSELLATIONLEVEL / (PATCHSEGMENTS / z)). */
START_TEST(displacement_level_of_detail_follows_depth)
{
    struct script script = create_script();
    script_add(&script,
               "surface 3 4 4 R32F levels=3 { 0.0*16 }; data 3 level=1 { 1.0*4 }; data 3 level=2 { 2.0 }\n"
               "buffer 2 { f32 0 0 %d }; SETSTREAMSOURCE 0 2 0\n"
               "CREATEVERTEXSHADERDECL 1 { 0 0 FLOAT3 DEFAULT POSITION; 0 0 FLOAT2 LOOKUP TEXCOORD }\n"
               "SETVERTEXSHADERDECL 1; TEXTURESTAGESTATE 256 TEXTUREMAP=3 MIPFILTER=POINT\n"
               "RENDERSTATE PATCHSEGMENTS=4.0 MAXTESSELLATIONLEVEL=4.0; DRAWPRIMITIVE TRIANGLELIST 0 1",
               1 << _i);
    play_and_collect(&script, "");
    ck_assert_uint_eq(generated.triangle_count, 16);
    for (uint32_t i = 0; i < generated.vertex_count; i++)
        ck_assert_float_eq(generated.attributes[i][TEXCOORD][0], (float)_i);
    script_free(&script);
}
END_TEST

static const struct {
    const char *tokens, *diagnostics;
} invalid_cases[] = {
    {"DRAWRECTPATCH 7", "dead-handle "},
    {"DRAWRECTPATCH width=2 height=2 degree=4", "bad-value "},
    {"DRAWRECTPATCH width=3 height=3 basis=2 degree=2", "bad-value "},
    {"DRAWRECTPATCH width=2 height=2 basis=3 degree=1", "bad-value "},
    {"DRAWRECTPATCH width=3 height=4 degree=3", "bad-value "},
    {"DRAWRECTPATCH width=0x10000 height=0x10000 degree=1", "bad-value "},
    {"DRAWRECTPATCH x=0xffffffff y=0xffffffff width=2 height=2 stride=0xffffffff degree=1", "vertex-range "},
    {"DRAWTRIPATCH vertices=3 basis=1 degree=1", "bad-value "},
    {"DRAWTRIPATCH vertices=9 degree=3", "bad-value "},
    {"DRAWTRIPATCH 7 start=1 vertices=3 degree=1; DRAWTRIPATCH 7", "vertex-range dead-handle "},
    {"SETSTREAMSOURCE 0 0 0; DRAWTRIPATCH vertices=3 degree=1", "unbound-stream "},
    {"RENDERSTATE PATCHSEGMENTS=2.0; DRAWPRIMITIVE TRIANGLELIST 1 1", "vertex-range "},
};

START_TEST(invalid_patch_is_dropped_with_a_warning)
{
    struct script script = create_script();
    script_add(&script, OCTANT "%s", invalid_cases[_i].tokens);
    play_and_collect(&script, invalid_cases[_i].diagnostics);
    ck_assert_uint_eq(generated.triangle_count, 0);
    script_free(&script);
}
END_TEST

START_TEST(tessellation_counts_toward_the_work_limit)
{
    struct script script = create_script();
    script.options.driver.dry_run = _i;
    script.options.driver.max_work = 1 << 24;
    script_add(&script, OCTANT "RENDERSTATE PATCHSEGMENTS=inf; DRAWPRIMITIVE TRIANGLELIST 0 1");
    script_start(&script);
    ck_assert_int_eq(script_play(&script), PLAYER_FATAL);
    ck_assert_str_eq(script.identifiers, "limit ");
    script_free(&script);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, triangles_tile_the_domain, 0, 8);
    tcase_add_loop_test(tests, rect_patch_matches_basis_functions, 0, COUNT(rect_cases));
    tcase_add_loop_test(tests, tri_patch_matches_bernstein_polynomials, 0, 4);
    tcase_add_loop_test(tests, n_patch_matches_pn_triangle, 0, 4);
    tcase_add_loop_test(tests, tessellated_tetrahedron_is_watertight, 0, 8);
    tcase_add_loop_test(tests, states_determine_segment_count, 0, COUNT(level_cases));
    tcase_add_loop_test(tests, each_rect_edge_has_its_own_segment_count, 0, 2);
    tcase_add_loop_test(tests, element_types_decode_as_in_the_vertex_stage, 0, DP2_DECL_UNUSED);
    tcase_add_test(tests, presampled_map_is_read_in_vertex_order);
    tcase_add_loop_test(tests, displacement_level_of_detail_follows_depth, 0, 3);
    tcase_add_loop_test(tests, invalid_patch_is_dropped_with_a_warning, 0, COUNT(invalid_cases));
    tcase_add_loop_test(tests, tessellation_counts_toward_the_work_limit, 0, 2);
}
