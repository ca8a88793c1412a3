/* Stopping the inspector from another thread. A draw that ignores the stop runs into the test's timeout. */
#include "driver_work.h"
#include "fixture.h"

#include <pthread.h>
#include <unistd.h>

#define GREEN 0xff00c000u

/* Frame 0 is green. In frame 1, each instance of draw 0 adds 1 to the blue of a black target, unless `state` selects
 * other shaders. */
static void open_instanced_capture(unsigned size, unsigned instance_count, const char *state, unsigned thread_count)
{
    enter_temporary_directory();
    FILE *file = fopen("instanced.dp2s", "w");
    fprintf(file,
            "dp2s 1; surface 1 %u %u; buffer 6 { u16 0 1 2 }\n"
            "buffer 5 { fvf=XYZRHW|DIFFUSE; -1 -1 0.5 1 1; 3000 -1 0.5 1 1; -1 3000 0.5 1 1 }\n"
            "context 1 version=9 target=1; CLEAR color=0x%x; flip\n"
            "CLEAR color=0; RENDERSTATE ALPHABLENDENABLE=TRUE SRCBLEND=ONE DESTBLEND=ONE\n"
            "SETVERTEXSHADERDECL XYZRHW|DIFFUSE; SETSTREAMSOURCE 0 5 20; SETINDICES 6\n"
            "SETSTREAMSOURCEFREQ 0 0x%x\n%s\n"
            "DRAWINDEXEDPRIMITIVE TRIANGLELIST 0 0 3 0 1; flip; CLEAR color=0 rect=0,0,1,1; flip\n",
            size, size, GREEN, 0x40000000 | instance_count, state);
    fclose(file);
    struct dp2_error error;
    reader = capture_open("instanced.dp2s", NULL, &error);
    ck_assert_msg(reader, "%s", error.message);
    inspector = inspector_create(
        reader, &(struct player_options){.driver.device.threads = thread_count, .max_snapshot_bytes = 32 << 20});
    ck_assert_ptr_nonnull(inspector);
    driver_set_max_work(inspector_get_driver(inspector), 0);
}

static void *stop_after_delay(void *delay_us)
{
    usleep(*(const unsigned *)delay_us);
    inspector_set_stopped(inspector, true);
    return NULL;
}

/* Requests an image while another thread stops the inspector, then withdraws the stop. */
static void request_and_stop(const struct player_seek_target *seek_target, enum overlay overlay, unsigned delay_us)
{
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, stop_after_delay, &delay_us), 0);
    if (!inspect_render_view(inspector, seek_target, &(struct view_params){.overlay = overlay}, &view_image))
        ck_assert_int_eq(inspector_get_error(inspector)->status, DP2_STATUS_INTERRUPTED);
    pthread_join(thread, NULL);
    inspector_set_stopped(inspector, false);
}

static void assert_frame_color(uint32_t frame, uint32_t expected_argb)
{
    assert_succeeded(inspect_render_view(inspector, END_OF(frame), &(struct view_params){0}, &view_image));
    size_t matching_count = 0;
    for (size_t i = 1; i < image_get_pixel_count(&view_image.image); i++) /* frame 2 clears pixel 0 */
        matching_count += view_image.image.pixels[i] == expected_argb;
    ck_assert_uint_eq(matching_count, image_get_pixel_count(&view_image.image) - 1);
}

#define LONG_LOOP "defi i0, 255, 0, 0, 0\n rep i0\n rep i0\n rep i0\n mad r0, r0, r0, c0\n endrep\n endrep\n endrep\n"

static const char *const slow_states[] = {
    "",
    "CREATEPIXELSHADER 1 {\n ps_3_0\n dcl vPos.xy\n mov r0, vPos.xyxy\n" LONG_LOOP "mov oC0, r0\n}\n SETPIXELSHADER 1",
    "CREATEVERTEXSHADERFUNC 1 {\n vs_3_0\n dcl_position v0\n dcl_position o0\n mov r0, v0\n" LONG_LOOP "mov o0, r0\n}\n"
    "SETVERTEXSHADERFUNC 1; SETVERTEXSHADERDECL XYZ",
};

START_TEST(a_long_draw_stops)
{
    open_instanced_capture(512, 1 << 24, slow_states[_i / 2], _i % 2 ? 3 : 1);
    assert_frame_color(0, GREEN);
    request_and_stop(END_OF(1), OVERLAY_NONE, 200000);
    ck_assert_int_eq(inspector_get_error(inspector)->status, DP2_STATUS_INTERRUPTED);
    assert_frame_color(0, GREEN);
    close_capture();
}
END_TEST

/* Whenever the stop occurs, neither the driver nor a snapshot keeps a partial draw. */
START_TEST(a_stop_leaves_no_partial_draw)
{
    enum { INSTANCE_COUNT = 200 };
    static const enum overlay overlays[] = {OVERLAY_NONE, OVERLAY_OVERDRAW, OVERLAY_DEPTH_TEST};
    for (unsigned delay_us = 50; delay_us < 20000; delay_us *= 3) {
        open_instanced_capture(128, INSTANCE_COUNT, "", _i % 2 ? 3 : 1);
        request_and_stop(_i / 2 ? DRAW(1, 0) : END_OF(2), overlays[_i / 2], delay_us);
        assert_frame_color(2, OPAQUE | INSTANCE_COUNT);
        assert_frame_color(1, OPAQUE | INSTANCE_COUNT);
        close_capture();
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_long_draw_stops, 0, 6);
    tcase_add_loop_test(tests, a_stop_leaves_no_partial_draw, 0, 6);
}
