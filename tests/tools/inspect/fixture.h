/* An inspector on a capture, for the length of one test. */
#ifndef TESTS_TOOLS_INSPECT_FIXTURE_H
#define TESTS_TOOLS_INSPECT_FIXTURE_H

#include "capture_file.h"
#include "inspect_draw.h"
#include "inspect_events.h"
#include "program.h"

#define END_OF(frame) (&(struct player_seek_target){PLAYER_FRAME_END, frame})
#define DRAW(frame, draw) (&(struct player_seek_target){PLAYER_DRAW, frame, draw})
#define assert_succeeded(call) ck_assert_msg(call, "%s", inspector_get_error(inspector)->message)

static struct capture_reader *reader;
static struct inspector *inspector;
static struct view_image view_image;
static unsigned diagnostic_count;

static inline void count_diagnostic(void *user, const struct driver_diagnostic *diagnostic)
{
    (void)user, (void)diagnostic;
    diagnostic_count++;
}

static inline void close_capture(void)
{
    view_image_free(&view_image);
    inspector_destroy(inspector);
    capture_close(reader);
    inspector = NULL;
    reader = NULL;
}

static inline void open_capture(const char *path)
{
    close_capture();
    struct dp2_error error;
    reader = capture_open(path, NULL, &error);
    ck_assert_msg(reader, "%s", error.message);
    inspector = inspector_create(
        reader, &(struct player_options){{.diagnostic_callback = count_diagnostic}, .max_snapshot_bytes = 32 << 20});
    ck_assert_ptr_nonnull(inspector);
}

static inline uint32_t get_view_pixel(uint32_t x, uint32_t y)
{
    return view_image.image.pixels[y * view_image.image.width + x];
}

#endif
