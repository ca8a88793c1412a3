/* Compares triangle coverage with 64-bit edge functions, on targets of the maximum size and with vertices up to and
 * beyond the guard band. Coordinates are in subpixels unless a name says otherwise. */
#include "hal/fixture.h"

#include <math.h>
#include <stdlib.h>

enum {
    SUBPIXELS = 256,
    MAX_COORDINATE = 32000 * SUBPIXELS - 1, /* the largest that is not clipped */
    LONG_SIDE = 16384,                      /* of the target, in pixels */
    WINDOW_SIZE = 72, /* of the region that is compared, in pixels; also the target's short side */
};

enum shape { SHAPE_SMALL, SHAPE_HUGE, SHAPE_SLIVER, SHAPE_THROUGH_CENTER, SHAPE_DISTANT, SHAPE_COUNT };

struct triangle {
    int64_t vertices[3][2];
};

struct comparison_totals {
    int mismatch_count, partial_window_count;
};

static int64_t generate_in_range(uint64_t *seed, int64_t low, int64_t high)
{
    return low + (int64_t)(generate_random(seed) % (uint64_t)(high - low + 1));
}

static int64_t clamp_coordinate(int64_t value, int64_t limit)
{
    return value < -limit ? -limit : value > limit ? limit : value;
}

/* Half of the results are -limit or limit, which maximize the edge coefficients. */
static int64_t generate_coordinate(uint64_t *seed, int64_t limit)
{
    return clamp_coordinate(generate_in_range(seed, -2 * limit, 2 * limit), limit);
}

/* Returns a triangle with coordinates of at most `limit`. Unless `shape` is SHAPE_DISTANT, an edge is near `point`. */
static struct triangle generate_triangle(uint64_t *seed, enum shape shape, const int64_t point[2], int64_t limit)
{
    struct triangle triangle;
    int64_t(*v)[2] = triangle.vertices, radius = INT64_C(1) << generate_in_range(seed, 8, 18);
    double extension = INFINITY; /* of the ray from vertex 0 beyond `point`, up to the limit */
    for (int axis = 0; axis < 2; axis++) {
        for (int k = 0; k < 3; k++)
            v[k][axis] = shape == SHAPE_SMALL ? point[axis] + generate_in_range(seed, -radius, radius)
                                              : generate_coordinate(seed, limit);
        double direction = (double)(point[axis] - v[0][axis]);
        extension = fmin(extension, (copysign((double)limit, direction) - (double)point[axis]) / direction);
    }
    for (int axis = 0; axis < 2; axis++) {
        if (shape == SHAPE_HUGE || shape == SHAPE_SLIVER)
            v[1][axis] = point[axis] + (int64_t)(extension * (double)(point[axis] - v[0][axis]));
        if (shape == SHAPE_SLIVER)
            v[2][axis] = v[1][axis] + generate_in_range(seed, -radius, radius) / 128;
        if (shape == SHAPE_THROUGH_CENTER) {
            int64_t offset = generate_coordinate(seed, limit - point[axis]) * generate_in_range(seed, -1, 1);
            v[0][axis] = point[axis] + offset;
            v[1][axis] = point[axis] - offset;
        }
        /* Beyond the guard band, a float does not represent every subpixel. */
        for (int k = 0; k < 3; k++)
            v[k][axis] = (int64_t)(float)clamp_coordinate(v[k][axis], limit);
    }
    return triangle;
}

/* Applies the top-left rule at (`x`, `y`), with each edge moved outwards by `margin` subpixels on both axes. */
static bool is_inside_triangle(const struct triangle *triangle, int64_t x, int64_t y, int64_t margin)
{
    const int64_t(*v)[2] = triangle->vertices;
    int64_t area = (v[1][0] - v[0][0]) * (v[2][1] - v[0][1]) - (v[2][0] - v[0][0]) * (v[1][1] - v[0][1]);
    for (int k = 0; k < 3; k++) {
        const int64_t *from = v[area > 0 ? k : (k + 1) % 3], *to = v[area > 0 ? (k + 1) % 3 : k];
        int64_t dx = to[0] - from[0], dy = to[1] - from[1];
        int64_t edge_value = dx * (y - from[1]) - dy * (x - from[0]) + margin * (llabs(dx) + llabs(dy));
        if (edge_value < 0 || (edge_value == 0 && !(dy < 0 || (dy == 0 && dx > 0))))
            return false;
    }
    return area != 0 || margin > 0;
}

/* Draws `triangle` into `window`, and compares each sample that is more than `tolerance` away from its edges. */
static void compare_window(struct fixture *fixture, const struct triangle *triangle, struct hal_rect window,
                           uint32_t sample_count, int64_t tolerance, struct comparison_totals *totals)
{
    static const int64_t OFFSETS_4X[4][2] = {{-32, -96}, {96, -32}, {-96, 32}, {32, 96}};
    struct fixture_vertex vertices[3];
    for (int k = 0; k < 3; k++)
        vertices[k] = (struct fixture_vertex){(float)triangle->vertices[k][0] / SUBPIXELS,
                                              (float)triangle->vertices[k][1] / SUBPIXELS, 0.5f, 1, 0xffffffff};
    fixture->pipeline.raster.scissor = window;
    ck_assert(hal_clear(fixture->device, &fixture->pipeline.targets, &(struct hal_clear){&window, 1, .color = true}));
    fixture_draw(fixture, HAL_TRIANGLES, 1, vertices, 3);

    bool any_covered = false, any_uncovered = false;
    for (uint32_t sample = 0; sample < sample_count; sample++) {
        uint32_t pixels[WINDOW_SIZE][WINDOW_SIZE];
        ck_assert(!hal_image_read_argb(fixture->pipeline.targets.color[0], window, (int)sample, (struct hal_palette){0},
                                       pixels[0], WINDOW_SIZE));
        for (int64_t row = window.top; row < window.bottom; row++) {
            for (int64_t column = window.left; column < window.right; column++) {
                int64_t x = column * SUBPIXELS + (sample_count > 1 ? OFFSETS_4X[sample][0] : 0);
                int64_t y = row * SUBPIXELS + (sample_count > 1 ? OFFSETS_4X[sample][1] : 0);
                bool covered = pixels[row - window.top][column - window.left];
                totals->mismatch_count +=
                    covered != is_inside_triangle(triangle, x, y, covered ? tolerance : -tolerance);
                any_covered |= covered;
                any_uncovered |= !covered;
            }
        }
    }
    totals->partial_window_count += any_covered && any_uncovered;
}

/* Checks `triangle_count` random triangles on a wide target, and as many on a tall one. */
static void check_random_triangles(enum hal_isa isa, uint32_t sample_count, int triangle_count, int64_t limit,
                                   int64_t tolerance)
{
    uint64_t seed = 3;
    for (int long_axis = 0; long_axis < 2; long_axis++) {
        struct fixture fixture;
        fixture_init(&fixture,
                     (struct fixture_params){long_axis ? WINDOW_SIZE : LONG_SIDE, long_axis ? LONG_SIDE : WINDOW_SIZE,
                                             .samples = sample_count, .isa = isa});
        struct comparison_totals totals = {0};
        for (int i = 0; i < triangle_count; i++) {
            int32_t origin[2] = {0, 0}, radius = (LONG_SIDE - WINDOW_SIZE) / 2;
            /* A window that is not aligned to blocks also needs the bounding box test. */
            origin[long_axis] = (radius + (int32_t)generate_coordinate(&seed, radius)) & (i % 3 ? ~3 : ~0);
            int64_t point[2];
            for (int axis = 0; axis < 2; axis++)
                point[axis] = (origin[axis] + generate_in_range(&seed, 0, WINDOW_SIZE - 1)) * SUBPIXELS +
                              (sample_count > 1 ? (axis ? 96 : 32) : 0);
            struct triangle triangle = generate_triangle(&seed, i % SHAPE_COUNT, point, limit);
            compare_window(&fixture, &triangle,
                           (struct hal_rect){origin[0], origin[1], origin[0] + WINDOW_SIZE, origin[1] + WINDOW_SIZE},
                           sample_count, tolerance, &totals);
            ck_assert_msg(!totals.mismatch_count, "triangle %d on long axis %d has %d wrong samples; expected 0", i,
                          long_axis, totals.mismatch_count);
        }
        ck_assert_int_gt(totals.partial_window_count, triangle_count / 2);
        fixture_destroy(&fixture);
    }
}

START_TEST(coverage_is_exact_within_the_guard_band)
{
    check_random_triangles(get_test_isa(_i), 1, 500, MAX_COORDINATE, 0);
}
END_TEST

START_TEST(multisample_coverage_is_exact_within_the_guard_band)
{
    check_random_triangles(get_test_isa(_i), 4, 100, MAX_COORDINATE, 0);
}
END_TEST

/* The vertices that clipping creates are snapped too, which moves an edge by less than one subpixel. */
START_TEST(clipping_at_the_guard_band_moves_edges_by_less_than_a_subpixel)
{
    check_random_triangles(get_test_isa(_i), 1, 200, INT64_C(1) << 29, 1);
}
END_TEST

START_TEST(vertices_snap_to_the_nearest_subpixel)
{
    struct fixture fixture;
    fixture_init(&fixture, (struct fixture_params){8, 8, .isa = get_test_isa(_i)});
    static const float OFFSETS[] = {-0.6f, -0.4f, 0.4f, 0.6f};
    for (int i = 0; i < 4; i++) {
        /* The right and bottom edges cover column and row 4 only if they snap beyond it. */
        float edge = 4 + OFFSETS[i] / SUBPIXELS;
        struct fixture_vertex vertices[] = {
            {edge, edge, 0, 1, 0xffffffff}, {-20, edge, 0, 1, 0xffffffff}, {edge, -20, 0, 1, 0xffffffff}};
        fixture_clear(&fixture, 0, 1);
        fixture_draw(&fixture, HAL_TRIANGLES, 1, vertices, 3);
        ck_assert_int_eq(fixture_count_pixels(&fixture), OFFSETS[i] > 0.5f ? 25 : 16);
    }
    fixture_destroy(&fixture);
}
END_TEST

void add_tests(TCase *tests)
{
    add_isa_test(tests, coverage_is_exact_within_the_guard_band, 1);
    add_isa_test(tests, multisample_coverage_is_exact_within_the_guard_band, 1);
    add_isa_test(tests, clipping_at_the_guard_band_moves_edges_by_less_than_a_subpixel, 1);
    add_isa_test(tests, vertices_snap_to_the_nearest_subpixel, 1);
}
