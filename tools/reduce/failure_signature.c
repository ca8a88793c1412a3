#include "capture_reduce.h"
#include "image/planes.h"
#include "stream/record_iterator.h"

static void handle_diagnostic(void *user, const struct driver_diagnostic *diagnostic)
{
    struct failure_signature *signature = user;
    if (signature->diagnostic_counts[diagnostic->id]++ == 0)
        signature->first_locations[diagnostic->id] = diagnostic->location;
    signature->is_fault[diagnostic->id] = diagnostic->severity > DRIVER_SUSPICIOUS;
}

static void count_draw(void *user, const struct driver_event *event)
{
    ((struct failure_signature *)user)->draw_count += event->kind == DRIVER_DRAW;
}

/* Returns false if out of memory. */
static bool read_pixel(struct driver *driver, struct pixel pixel, struct image *frame,
                       struct failure_signature *signature)
{
    if (!plane_read(driver, PLANE_COLOR, frame))
        return false;
    signature->has_pixel = pixel.x < frame->width && pixel.y < frame->height;
    if (signature->has_pixel)
        signature->rgb = frame->pixels[(size_t)pixel.y * frame->width + pixel.x] & 0xFFFFFF;
    return true;
}

bool compute_failure_signature(const struct byte_buffer *capture, const struct driver_options *options,
                               const struct pixel *pixel, struct failure_signature *signature, struct dp2_error *error)
{
    *signature = (struct failure_signature){0};
    struct player_options player_options = {.driver = *options};
    player_options.driver.dry_run = !pixel;
    player_options.driver.device.threads = pixel ? options->device.threads : 1;
    player_options.driver.lint = true;
    player_options.driver.diagnostic_callback = handle_diagnostic;
    player_options.driver.user = signature;

    struct capture_reader *reader = capture_open_memory(capture->bytes, capture->size, NULL, error);
    if (!reader)
        return false;
    struct player *player = player_create(reader, &player_options);
    enum player_status status = PLAYER_FATAL;
    if (player) {
        struct image frame = {0};
        driver_set_hooks(player_get_driver(player), &(struct driver_hooks){.after = count_draw, .user = signature});
        while ((status = player_play_frame(player)) == PLAYER_REACHED)
            if (pixel && !read_pixel(player_get_driver(player), *pixel, &frame, signature))
                break;
        image_free(&frame);
    }
    bool is_complete = player ? status == PLAYER_END || fail_playback(player, error) : dp2_fail_out_of_memory(error);
    player_destroy(player);
    capture_close(reader);
    return is_complete;
}

bool has_no_new_faults(const struct failure_signature *before, const struct failure_signature *after)
{
    for (enum driver_diagnostic_id id = 0; id < DRIVER_DIAGNOSTIC_COUNT; id++)
        if (after->is_fault[id] && after->diagnostic_counts[id] > before->diagnostic_counts[id])
            return false;
    return true;
}
