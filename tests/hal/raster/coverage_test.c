/* Compares primitive coverage with Direct3D's rasterization rules, evaluated in exact arithmetic. */
#include "hal/fixture.h"

#include <math.h>
#include <stdlib.h>

enum { WIDTH = 150, HEIGHT = 83 };

#define WHITE 0xffffffff

static struct fixture_vertex make_vertex(float x, float y)
{
    return (struct fixture_vertex){x, y, 0.5f, 1, WHITE};
}

static bool is_inside_triangle(int64_t vertices[3][2], int64_t x, int64_t y)
{
    int64_t area = (vertices[1][0] - vertices[0][0]) * (vertices[2][1] - vertices[0][1]) -
                   (vertices[2][0] - vertices[0][0]) * (vertices[1][1] - vertices[0][1]);
    for (int k = 0; k < 3; k++) {
        const int64_t *from = vertices[area > 0 ? k : (k + 1) % 3], *to = vertices[area > 0 ? (k + 1) % 3 : k];
        int64_t dx = to[0] - from[0], dy = to[1] - from[1], edge_value = dx * (y - from[1]) - dy * (x - from[0]);
        if (edge_value < 0 || (edge_value == 0 && !(dy < 0 || (dy == 0 && dx > 0))))
            return false;
    }
    return area != 0;
}

START_TEST(triangles_follow_the_top_left_rule_at_any_size)
{
    struct fixture fixture;
    fixture_init(&fixture, (struct fixture_params){WIDTH, HEIGHT, .isa = get_test_isa(_i)});
    uint64_t seed = 1;
    int mismatch_count = 0, covered = 0;
    for (int iteration = 0; iteration < 400; iteration++) {
        static const uint32_t SPANS[] = {100, 3000, 60000, 1000000}; /* in subpixels */
        int64_t vertices[3][2], grid = iteration % 3 ? 1 : 16;
        struct fixture_vertex v[3];
        for (int k = 0; k < 3; k++) {
            uint32_t span = SPANS[k ? iteration % 4 : iteration % 2];
            for (int axis = 0; axis < 2; axis++)
                vertices[k][axis] = (1000 + (int64_t)(generate_random(&seed) % span) - span / 2) / grid * grid;
            v[k] = make_vertex((float)vertices[k][0] / 16, (float)vertices[k][1] / 16);
        }
        struct hal_rect scissor =
            iteration % 5 ? (struct hal_rect){0, 0, WIDTH, HEIGHT} : (struct hal_rect){61, 3, 131, 66};
        fixture.pipeline.raster.scissor = scissor;
        fixture_clear(&fixture, 0, 1);
        fixture_draw(&fixture, HAL_TRIANGLES, 1, v, 3);
        covered += fixture_count_pixels(&fixture);
        for (int32_t i = 0; i < WIDTH * HEIGHT; i++) {
            int32_t x = i % WIDTH, y = i / WIDTH;
            bool allowed = x >= scissor.left && x < scissor.right && y >= scissor.top && y < scissor.bottom;
            mismatch_count +=
                (fixture.pixels[i] != 0) != (allowed && is_inside_triangle(vertices, INT64_C(16) * x, INT64_C(16) * y));
        }
    }
    ck_assert_int_eq(mismatch_count, 0);
    ck_assert_int_gt(covered, 100000);
    fixture_destroy(&fixture);
}
END_TEST

/* A fan from a point in view out to a ring that passes behind the eye and far beyond the guard band. */
START_TEST(a_clipped_mesh_has_no_gaps_or_overlaps)
{
    struct fixture fixture;
    fixture_init(&fixture, (struct fixture_params){WIDTH, HEIGHT, .isa = get_test_isa(_i)});
    fixture.pipeline.layout.screen_space = false;
    fixture.pipeline.raster.clip_depth = true;
    fixture.pipeline.output.blend = true;
    fixture.pipeline.output.color = fixture.pipeline.output.alpha =
        (struct hal_blend_equation){HAL_BLEND_ONE, HAL_BLEND_ONE};

    enum { SIDES = 37 };
    struct fixture_vertex fan[SIDES + 2] = {{0.1f, 0.2f, 0.5f, 1, 1}};
    for (int i = 0; i <= SIDES; i++) {
        float angle = 6.2831853f * (float)(i % SIDES) / SIDES, x = 9000 * cosf(angle), y = 9000 * sinf(angle);
        fan[i + 1] = (struct fixture_vertex){x, y, 0.5f + y / 8000, 1 + y / 7000, 1};
    }
    fixture_draw(&fixture, HAL_TRIANGLE_FAN, SIDES, fan, SIDES + 2);
    fixture_read_targets(&fixture);
    for (int32_t i = 0; i < WIDTH * HEIGHT; i++)
        ck_assert_uint_eq(fixture.pixels[i], 1);
    fixture_destroy(&fixture);
}
END_TEST

/* Returns true if the segment intersects the open diamond of pixel (`x`, `y`), a square in x + y and x - y. */
static bool intersects_diamond(const double from[2], const double to[2], int x, int y)
{
    double enter = 0, leave = 1;
    for (int sign = -1; sign <= 1; sign += 2) {
        double start = from[0] - x + sign * (from[1] - y), change = to[0] - from[0] + sign * (to[1] - from[1]);
        if (change == 0 && fabs(start) >= 0.5)
            return false;
        if (change != 0) {
            enter = fmax(enter, fmin((-0.5 - start) / change, (0.5 - start) / change));
            leave = fmin(leave, fmax((-0.5 - start) / change, (0.5 - start) / change));
        }
    }
    return enter < leave;
}

START_TEST(lines_follow_the_diamond_exit_rule)
{
    struct fixture fixture;
    fixture_init(&fixture, (struct fixture_params){WIDTH, HEIGHT, .isa = get_test_isa(_i)});
    uint64_t seed = 2;
    int mismatch_count = 0, covered = 0;
    for (int iteration = 0; iteration < 200; iteration++) {
        double ends[2][2];
        struct fixture_vertex v[2];
        for (int k = 0; k < 2; k++) {
            uint32_t span = iteration % 2 ? 80 : 2000, grid = iteration % 5 < 2 ? 16 : 256;
            v[k] = make_vertex((float)(generate_random(&seed) % (span * grid / 16)) / (float)grid + 1,
                               (float)(generate_random(&seed) % (span * grid / 16)) / (float)grid + 1);
        }
        /* Extends some lines in both directions, almost to the guard band. */
        float dx = v[1].x - v[0].x, dy = v[1].y - v[0].y;
        float extension = iteration % 7 < 2 ? floorf(31800 / fmaxf(1, fmaxf(fabsf(dx), fabsf(dy)))) : 0;
        for (int k = 0; k < 2; k++) {
            v[k].x += (k ? dx : -dx) * extension;
            v[k].y += (k ? dy : -dy) * extension;
            /* A diamond includes its bottom and right corners, which is equivalent to shifting the line up and left. */
            ends[k][0] = v[k].x - 1e-9;
            ends[k][1] = v[k].y - 1e-9;
        }
        bool on_diamond_edge = false, diagonal = fabsf(v[1].x - v[0].x) == fabsf(v[1].y - v[0].y);
        for (int k = 0; k < 2; k++)
            on_diamond_edge |= fabsf(v[k].x - roundf(v[k].x)) + fabsf(v[k].y - roundf(v[k].y)) == 0.5f;
        if (on_diamond_edge || diagonal)
            continue;
        fixture.pipeline.raster.last_pixel = iteration % 4 < 2;
        fixture_clear(&fixture, 0, 1);
        fixture_draw(&fixture, HAL_LINES, 1, v, 2);
        covered += fixture_count_pixels(&fixture);
        for (int32_t i = 0; i < WIDTH * HEIGHT; i++) {
            int x = i % WIDTH, y = i / WIDTH;
            bool contains_endpoint = fabs(ends[1][0] - x) + fabs(ends[1][1] - y) < 0.5;
            bool x_major = fabs(ends[1][0] - ends[0][0]) > fabs(ends[1][1] - ends[0][1]);
            double from[2] = {ends[0][0] + (x_major ? 1e-9 : 0), ends[0][1] + (x_major ? 0 : 1e-9)};
            double to[2] = {ends[1][0] + (x_major ? 1e-9 : 0), ends[1][1] + (x_major ? 0 : 1e-9)};
            mismatch_count += (fixture.pixels[i] != 0) != (contains_endpoint ? fixture.pipeline.raster.last_pixel
                                                                             : intersects_diamond(from, to, x, y));
        }
    }
    ck_assert_int_eq(mismatch_count, 0);
    ck_assert_int_gt(covered, 2000);
    fixture_destroy(&fixture);
}
END_TEST

/* The reference coverage of pixel (`x`, `y`) by the antialiased line from `v[0]` to `v[1]`. */
static double compute_line_coverage(const struct fixture_vertex v[2], int x, int y)
{
    double dx = (double)v[1].x - v[0].x, dy = (double)v[1].y - v[0].y, angle = atan2(dy, dx);
    double distance = fabs((y - (double)v[0].y) * cos(angle) - (x - (double)v[0].x) * sin(angle));
    bool y_major = fabs(dy) > fabs(dx);
    double start = y_major ? (double)v[0].y - y : (double)v[0].x - x, end = start + (y_major ? dy : dx);
    return fmax(0, 1 - distance) * fabs(fmin(fmax(end, -0.5), 0.5) - fmin(fmax(start, -0.5), 0.5));
}

START_TEST(antialiased_lines_scale_alpha_by_coverage)
{
    struct fixture fixture;
    fixture_init(&fixture, (struct fixture_params){WIDTH, HEIGHT, .isa = get_test_isa(_i)});
    fixture.pipeline.output.line_mode = HAL_LINES_SCALE_ALPHA;
    uint64_t seed = 4;
    int mismatch_count = 0, covered = 0;
    for (int iteration = 0; iteration < 100; iteration++) {
        static const uint32_t SPANS[] = {2 * 256, 10 * 256, 160 * 256, 20000 * 256}; /* in subpixels */
        struct fixture_vertex v[2];
        for (int k = 0; k < 2; k++) {
            uint32_t span = SPANS[k ? iteration % 3 : iteration % 4];
            float x = (float)(generate_random(&seed) % span), y = (float)(generate_random(&seed) % span);
            v[k] = make_vertex(63 + (x - (float)span / 2) / 256, 63 + (y - (float)span / 2) / 256);
        }
        fixture_clear(&fixture, 0, 1);
        fixture_draw(&fixture, HAL_LINES, 1, v, 2);
        covered += fixture_count_pixels(&fixture);
        for (int32_t i = 0; i < WIDTH * HEIGHT; i++) {
            double expected = 255 * compute_line_coverage(v, i % WIDTH, i / WIDTH);
            mismatch_count += fabs((fixture.pixels[i] >> 24) - expected) > 1 || (expected == 0 && fixture.pixels[i]);
        }
    }
    ck_assert_int_eq(mismatch_count, 0);
    ck_assert_int_gt(covered, 4000);
    fixture_destroy(&fixture);
}
END_TEST

START_TEST(a_point_is_a_square_filled_by_the_triangle_rule)
{
    struct fixture fixture;
    fixture_init(&fixture, (struct fixture_params){WIDTH, HEIGHT, .isa = get_test_isa(_i)});
    fixture_draw(&fixture, HAL_POINTS, 1, (struct fixture_vertex[]){make_vertex(10.5f, 20.5625f)}, 1);
    ck_assert_int_eq(fixture_count_pixels(&fixture), 1);
    ck_assert_uint_eq(fixture.pixels[21 * WIDTH + 10], WHITE);

    /* From (-3.5, 60.5) to (1.5, 65.5): the centre is outside, and the square crosses a tile's edge. */
    fixture.pipeline.raster.point_size = 5;
    fixture_draw(&fixture, HAL_POINTS, 1, (struct fixture_vertex[]){make_vertex(-1, 63)}, 1);
    ck_assert_int_eq(fixture_count_pixels(&fixture), 1 + 2 * 5);
    fixture_destroy(&fixture);
}
END_TEST

START_TEST(samples_lie_in_the_standard_pattern)
{
    struct fixture fixture;
    fixture_init(&fixture, (struct fixture_params){8, 8, .samples = 4, .isa = get_test_isa(_i)});
    /* The samples are 6 and 2 sixteenths to either side of the centre. */
    static const float EDGES[] = {3.5625f, 3.75f, 4, 4.25f, 4.4375f};
    for (uint32_t covered = 0; covered <= 4; covered++) {
        fixture_clear(&fixture, 0, 1);
        struct fixture_vertex vertices[] = {make_vertex(EDGES[covered], -50), make_vertex(EDGES[covered], 50),
                                            make_vertex(-50, 0)};
        fixture_draw(&fixture, HAL_TRIANGLES, 1, vertices, 3);
        fixture_read_targets(&fixture);
        ck_assert_uint_eq(fixture.pixels[4 * 8 + 4] & 255, (255 * covered + 2) / 4);
    }
    fixture_destroy(&fixture);
}
END_TEST

START_TEST(non_finite_vertices_draw_nothing)
{
    struct fixture fixture;
    fixture_init(&fixture, (struct fixture_params){WIDTH, HEIGHT, .isa = get_test_isa(_i)});
    struct fixture_vertex v[] = {make_vertex(NAN, 0), make_vertex(100, 0),      make_vertex(0, 50),
                                 make_vertex(0, 0),   make_vertex(INFINITY, 0), make_vertex(0, 50)};
    fixture_draw(&fixture, HAL_TRIANGLES, 2, v, 6);
    ck_assert_int_eq(fixture_count_pixels(&fixture), 0);
    fixture_draw(&fixture, HAL_TRIANGLES, 1,
                 (struct fixture_vertex[]){make_vertex(-1, -1), make_vertex(1e12f, -1), make_vertex(-1, 1e12f)}, 3);
    ck_assert_int_eq(fixture_count_pixels(&fixture), (intmax_t)WIDTH * HEIGHT);
    fixture_destroy(&fixture);
}
END_TEST

void add_tests(TCase *tests)
{
    add_isa_test(tests, triangles_follow_the_top_left_rule_at_any_size, 1);
    add_isa_test(tests, a_clipped_mesh_has_no_gaps_or_overlaps, 1);
    add_isa_test(tests, lines_follow_the_diamond_exit_rule, 1);
    add_isa_test(tests, antialiased_lines_scale_alpha_by_coverage, 1);
    add_isa_test(tests, a_point_is_a_square_filled_by_the_triangle_rule, 1);
    add_isa_test(tests, samples_lie_in_the_standard_pattern, 1);
    add_isa_test(tests, non_finite_vertices_draw_nothing, 1);
}
