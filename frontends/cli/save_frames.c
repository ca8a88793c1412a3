#include "save_frames.h"

#include "atomic_file.h"
#include "input_set.h"
#include "messages.h"
#include "png_queue.h"
#include "shared_options.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Queued images, and snapshots, may each use the memory limit divided by this. */
enum { MEMORY_LIMIT_DIVISOR = 32 };

struct frame_writer {
    struct playback *playback;
    const struct save_options *options;
    struct png_queue *queue;
};

static bool start_queue(struct frame_writer *writer, struct driver *driver)
{
    writer->queue = png_queue_create(hal_device_get_thread_count(driver_get_device(driver)),
                                     shared.budget.limit_bytes / MEMORY_LIMIT_DIVISOR);
    if (!writer->queue)
        playback_report_error(writer->playback, MEMORY_MESSAGE);
    return writer->queue != NULL;
}

struct frame_path {
    char text[PATH_MAX + sizeof "/frame-4294967295.png"];
};

static struct frame_path format_frame_path(const struct save_options *save_options, uint32_t frame)
{
    struct frame_path path;
    snprintf(path.text, sizeof path.text, "%s/frame-%04u.png", save_options->output_directory, frame);
    return path;
}

/* Fails if the file of a requested frame is the capture, or a PNG that it reads. */
static bool check_frame_paths(struct playback *playback, const struct save_options *save_options)
{
    static const char prefix[] = "frame-";
    struct input_set inputs = {0};
    bool is_safe = true;
    DIR *directory = opendir(save_options->output_directory);
    for (const struct dirent *entry; is_safe && directory && (entry = readdir(directory));) {
        if (strncmp(entry->d_name, prefix, strlen(prefix)) != 0)
            continue;
        uint32_t frame = (uint32_t)strtoul(entry->d_name + strlen(prefix), NULL, 10);
        struct frame_path path = format_frame_path(save_options, frame);
        if (inputs.file_ids.size == 0 && !input_set_add_capture(&inputs, playback->path)) {
            playback_report_error(playback, MEMORY_MESSAGE);
            is_safe = false;
        } else if (frame_list_contains(&save_options->frames, frame) && input_set_contains(&inputs, path.text)) {
            playback_report_error(playback,
                                  "%s is the capture itself or a PNG that it reads: give --output another directory",
                                  path.text);
            is_safe = false;
        }
    }
    if (directory)
        closedir(directory);
    input_set_free(&inputs);
    return is_safe;
}

static bool queue_frame(const struct frame_writer *writer, uint32_t frame, struct image *image)
{
    print_progress("frame %u, %.0f%%", frame, 100 * capture_get_progress(writer->playback->reader));
    return png_queue_add(writer->queue, image, format_frame_path(writer->options, frame).text);
}

static bool save_presented_image(const struct frame_writer *writer, struct driver *driver, uint32_t frame)
{
    const struct driver_surface *presented = driver_get_presented_surface(driver);
    if (!presented || !presented->image.surface) {
        print_message_once("a frame has no image",
                           "%s: frame %u has no image: its presented surface is missing or has no pixels",
                           writer->playback->path, frame);
        playback_raise_status(writer->playback, STATUS_FAILED_CHECK);
        return true;
    }
    uint32_t width, height;
    driver_get_image_size(presented, &width, &height);
    struct image image = {0};
    bool read = image_resize(&image, width, height) && driver_read_presented_argb(driver, presented, image.pixels);
    if (!read)
        playback_report_error(writer->playback, "frame %u, of %ux%u pixels: " MEMORY_MESSAGE, frame, width, height);
    bool saved = read && queue_frame(writer, frame, &image);
    image_free(&image);
    return saved;
}

static void check_missing_frames(const struct frame_writer *writer, uint32_t frame_count)
{
    uint32_t missing;
    if (frame_list_find_missing(&writer->options->frames, frame_count, &missing))
        playback_report_error(writer->playback, "there is no frame %u: the capture has %u, counted from 0", missing,
                              frame_count);
    else if (frame_count == 0)
        print_message("%s: warning: the capture has no frames", writer->playback->path);
}

static void save_presented_frames(struct frame_writer *writer, struct player *player)
{
    uint32_t selected_frame;
    for (uint32_t frame = 0; frame_list_find_next(&writer->options->frames, frame, &selected_frame); frame++) {
        enum player_status status = player_play_frame(player);
        if (status == PLAYER_END)
            check_missing_frames(writer, frame);
        if (status != PLAYER_REACHED ||
            (frame == selected_frame && !save_presented_image(writer, player_get_driver(player), frame)))
            break;
        if (frame != selected_frame)
            print_progress("frame %u, on the way to %u", frame, selected_frame);
    }
}

/* Without --frames, skips the frames that lack the draw or the buffer. */
static void save_inspected_frames(struct frame_writer *writer, struct inspector *inspector)
{
    const struct save_options *save_options = writer->options;
    struct player_seek_target target = {save_options->at_draw ? PLAYER_DRAW : PLAYER_FRAME_END,
                                        .draw = save_options->draw};
    struct view_image view_image = {0};
    struct dp2_error not_found = {DP2_STATUS_END, .message = "the capture has no frames"};
    bool any_saved = false, keep_going = true;
    for (; keep_going && frame_list_find_next(&save_options->frames, target.frame, &target.frame); target.frame++) {
        if (inspect_render_view(inspector, &target, &save_options->view, &view_image)) {
            keep_going = any_saved = queue_frame(writer, target.frame, &view_image.image);
            continue;
        }
        const struct dp2_error *error = inspector_get_error(inspector);
        keep_going = !save_options->frames.count && error->status == DP2_STATUS_UNAVAILABLE;
        if (keep_going)
            not_found = *error;
        else if (save_options->frames.count || error->status != DP2_STATUS_END)
            playback_report_failure(writer->playback, error);
        else if (!any_saved)
            playback_report_failure(writer->playback, &not_found);
    }
    view_image_free(&view_image);
}

void save_frames(struct playback *playback, const struct save_options *save_options)
{
    struct dp2_error error;
    if (!create_directories(save_options->output_directory, &error)) {
        playback_raise_status(playback, print_error("cannot create the directory %s", error.message));
        return;
    }
    if (!check_frame_paths(playback, save_options))
        return;
    struct frame_writer writer = {playback, save_options};
    if (save_options->at_draw || save_options->view.buffer != BUFFER_COLOR ||
        save_options->view.overlay != OVERLAY_NONE) {
        playback->options.max_snapshot_bytes = shared.budget.limit_bytes / MEMORY_LIMIT_DIVISOR;
        struct inspector *inspector = playback_create_inspector(playback);
        if (inspector && start_queue(&writer, inspector_get_driver(inspector)))
            save_inspected_frames(&writer, inspector);
        inspector_destroy(inspector);
    } else {
        struct player *player = playback_create_player(playback);
        if (player && start_queue(&writer, player_get_driver(player)))
            save_presented_frames(&writer, player);
        player_destroy(player);
    }
    if (writer.queue && !png_queue_finish(writer.queue, &error))
        playback_raise_status(playback, print_error("cannot write %s", error.message));
}
