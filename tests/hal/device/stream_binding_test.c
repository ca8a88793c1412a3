/* Draws read a vertex buffer as it was when they were queued, and writes between draws use bounded memory. */
#include "device/device.h"
#include "hal/fixture.h"

enum { SIZE = 128, TRIANGLE_COUNT = 10000, VERTEX_COUNT = 3 * TRIANGLE_COUNT, MAX_DRAW_TRIANGLES = 5000 };

enum write_pattern { WRITE_NEVER, WRITE_ONCE, WRITE_USED_TRIANGLE, WRITE_APPEND, WRITE_WHOLE_BUFFER };

static const struct scenario {
    enum write_pattern pattern;
    uint32_t draw_count, triangles_per_draw, stride;
    bool user_memory, cloned;
} scenarios[] = {
    {WRITE_ONCE, 2000, 12, 28},
    {WRITE_USED_TRIANGLE, 4000, 12, 28},
    {WRITE_USED_TRIANGLE, 1000, 12, 28, .cloned = true},
    {WRITE_USED_TRIANGLE, 12, MAX_DRAW_TRIANGLES, 28},
    {WRITE_APPEND, 2000, 1, 28},
    {WRITE_APPEND, 500, 40, 256},
    {WRITE_WHOLE_BUFFER, 30, 12, 28},
    {WRITE_USED_TRIANGLE, 2000, 12, 28, .user_memory = true},
};

static void write_triangles(struct hal_buffer *buffer, size_t stride, uint32_t first, uint32_t count, uint64_t *seed)
{
    uint8_t *vertices = hal_buffer_map_for_write(buffer);
    ck_assert_ptr_nonnull(vertices);
    for (size_t triangle = first; triangle < first + count; triangle++) {
        float x = generate_random_float(seed, 0, SIZE - 4), y = generate_random_float(seed, 0, SIZE - 4);
        uint32_t argb = generate_random(seed);
        for (size_t i = 0; i < 3; i++) {
            struct fixture_vertex vertex = {i == 1 ? x + 4 : x, i == 2 ? y + 4 : y, 0.5f, 1, argb};
            memcpy(vertices + (3 * triangle + i) % VERTEX_COUNT * stride, &vertex, sizeof vertex);
        }
    }
}

/* Draws `scenario` to `fixture`, and its vertices without indices to `reference`. Returns the peak bytes of
 * `fixture`. */
static uint64_t draw_scenario(struct fixture *fixture, struct fixture *reference, struct scenario scenario)
{
    static uint16_t indices[3 * MAX_DRAW_TRIANGLES];
    static struct fixture_vertex expanded[3 * MAX_DRAW_TRIANGLES];
    uint64_t seed = 1, index_seed = 2, peak_bytes = 0;
    uint32_t count = scenario.triangles_per_draw, stride = scenario.stride;
    struct hal_buffer *buffer = hal_buffer_create(fixture->device, (size_t)VERTEX_COUNT * stride), *clone = NULL;
    write_triangles(buffer, stride, 0, TRIANGLE_COUNT, &seed);
    for (uint32_t draw = 0; draw < scenario.draw_count; draw++) {
        if (scenario.cloned && draw % 100 == 0) {
            hal_buffer_destroy(clone);
            clone = hal_buffer_clone(buffer);
        }
        if (scenario.pattern == WRITE_APPEND)
            write_triangles(buffer, stride, draw * count, count, &seed);
        else if (scenario.pattern == WRITE_WHOLE_BUFFER)
            write_triangles(buffer, stride, 0, TRIANGLE_COUNT, &seed);
        else if (draw > 0 && (scenario.pattern == WRITE_USED_TRIANGLE || (scenario.pattern == WRITE_ONCE && draw == 1)))
            write_triangles(buffer, stride, indices[0] / 3, 1, &seed);

        for (uint32_t i = 0; i < 3 * count; i++) {
            uint32_t triangle = scenario.pattern == WRITE_APPEND ? draw * count + i / 3 : generate_random(&index_seed);
            indices[i] = (uint16_t)(i % 3 ? indices[i - 1] + 1u : triangle % TRIANGLE_COUNT * 3);
            memcpy(&expanded[i], hal_buffer_map_for_read(buffer) + (size_t)indices[i] * stride, sizeof *expanded);
        }
        struct hal_stream stream = {scenario.user_memory ? NULL : buffer, hal_buffer_map_for_read(buffer),
                                    hal_buffer_get_size(buffer), 0, stride};
        struct hal_geometry geometry = {HAL_TRIANGLES, count, &stream, indices, sizeof *indices};
        ck_assert(hal_draw(fixture->device, &fixture->pipeline, draw ? 0 : HAL_CHANGED_ALL, &geometry) == HAL_OK);
        if (reference)
            fixture_draw(reference, HAL_TRIANGLES, count, expanded, 3 * (size_t)count);
        if (draw + 1 == scenario.draw_count)
            hal_finish(fixture->device); /* so that the memory of the last geometry job is counted */
        uint64_t used_bytes = fixture->device->budget->used_bytes;
        peak_bytes = used_bytes > peak_bytes ? used_bytes : peak_bytes;
    }
    hal_buffer_destroy(clone);
    hal_buffer_destroy(buffer);
    return peak_bytes;
}

START_TEST(draws_see_the_vertices_at_the_time_of_the_call)
{
    for (unsigned threads = 1; threads <= 2; threads++) {
        struct fixture fixture, reference;
        fixture_init(&reference, (struct fixture_params){SIZE, SIZE});
        fixture_init(&fixture, (struct fixture_params){SIZE, SIZE, .threads = threads});
        draw_scenario(&fixture, &reference, scenarios[_i]);
        fixture_read_targets(&fixture);
        ck_assert_int_gt(fixture_count_pixels(&reference), SIZE * SIZE / 10);
        ck_assert(memcmp(fixture.pixels, reference.pixels, sizeof *fixture.pixels * SIZE * SIZE) == 0);
        fixture_destroy(&fixture);
        fixture_destroy(&reference);
    }
}
END_TEST

static uint64_t measure_peak_bytes(struct scenario scenario)
{
    struct fixture fixture;
    fixture_init(&fixture, (struct fixture_params){SIZE, SIZE});
    uint64_t peak_bytes = draw_scenario(&fixture, NULL, scenario);
    fixture_destroy(&fixture);
    return peak_bytes;
}

/* Vertex copies take at most two chunks of 1 MiB, and a clone takes less than one more. */
START_TEST(writes_between_draws_add_a_constant_amount_of_memory)
{
    struct scenario unwritten = scenarios[_i];
    unwritten.pattern = WRITE_NEVER;
    unwritten.user_memory = false;
    ck_assert_uint_le(measure_peak_bytes(scenarios[_i]), measure_peak_bytes(unwritten) + (3 << 20));
}
END_TEST

START_TEST(a_buffer_that_is_no_longer_written_is_no_longer_copied)
{
    struct fixture fixture;
    fixture_init(&fixture, (struct fixture_params){SIZE, SIZE});
    struct hal_buffer *buffer = hal_buffer_create(fixture.device, VERTEX_COUNT * sizeof(struct fixture_vertex));
    struct hal_stream stream = {buffer, .stride = sizeof(struct fixture_vertex)};
    struct hal_geometry geometry = {HAL_TRIANGLES, TRIANGLE_COUNT, &stream};
    for (int draw = 0; draw < 4; draw++) {
        if (draw == 1)
            ck_assert_ptr_nonnull(hal_buffer_map_for_write(buffer));
        else if (draw == 3)
            hal_finish(fixture.device);
        ck_assert_int_eq(hal_draw(fixture.device, &fixture.pipeline, HAL_CHANGED_ALL, &geometry), HAL_OK);
        ck_assert(draw != 1 || fixture.device->vertex_copy_bytes > 0);
    }
    ck_assert_uint_eq(fixture.device->vertex_copy_bytes, 0);
    hal_buffer_destroy(buffer);
    fixture_destroy(&fixture);
}
END_TEST

/* The second segment of the fan spans more vertices than it has. Bit 0 of `_i` adds indices, of which one is out of
 * bounds, and bit 1 adds a stream divider. */
START_TEST(gathered_fans_match_fans_from_a_static_buffer)
{
    enum { FAN_TRIANGLES = 2100 };
    static uint32_t indices[FAN_TRIANGLES + 2];
    struct fixture fixtures[2];
    for (int copied = 0; copied < 2; copied++) {
        struct fixture *fixture = &fixtures[copied];
        uint64_t seed = 3;
        fixture_init(fixture, (struct fixture_params){SIZE, SIZE});
        struct hal_buffer *buffer = hal_buffer_create(fixture->device, VERTEX_COUNT * sizeof(struct fixture_vertex));
        write_triangles(buffer, sizeof(struct fixture_vertex), 0, TRIANGLE_COUNT, &seed);
        for (int i = 0; i < FAN_TRIANGLES + 2; i++)
            indices[i] = i == FAN_TRIANGLES - 5 ? UINT32_MAX : generate_random(&seed) % VERTEX_COUNT;
        struct hal_stream stream = {copied ? NULL : buffer, hal_buffer_map_for_read(buffer),
                                    hal_buffer_get_size(buffer), .stride = sizeof(struct fixture_vertex),
                                    .divider = _i / 2 ? 2 : 1};
        struct hal_geometry geometry = {HAL_TRIANGLE_FAN, FAN_TRIANGLES, &stream, _i % 2 ? indices : NULL, 4};
        ck_assert_int_eq(hal_draw(fixture->device, &fixture->pipeline, HAL_CHANGED_ALL, &geometry),
                         _i % 2 ? HAL_PARTIALLY_DRAWN : HAL_OK);
        ck_assert_int_gt(fixture_count_pixels(fixture), SIZE * SIZE / 10);
        hal_buffer_destroy(buffer);
    }
    ck_assert(memcmp(fixtures[0].pixels, fixtures[1].pixels, sizeof *fixtures[0].pixels * SIZE * SIZE) == 0);
    fixture_destroy(&fixtures[1]);
    fixture_destroy(&fixtures[0]);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, draws_see_the_vertices_at_the_time_of_the_call, scenarios);
    add_table_test(tests, writes_between_draws_add_a_constant_amount_of_memory, scenarios);
    tcase_add_test(tests, a_buffer_that_is_no_longer_written_is_no_longer_copied);
    tcase_add_loop_test(tests, gathered_fans_match_fans_from_a_static_buffer, 0, 4);
}
