#include "save_frames.h"

static struct save_options save_options;
static uint32_t buffer, overlay;

static enum exit_status run_command(char *const *operands)
{
    struct playback playback;
    if (!playback_open(&playback, operands[0]))
        return STATUS_ERROR;
    save_options.view = (struct view_params){.buffer = buffer, .overlay = overlay};
    save_frames(&playback, &save_options);
    return playback_close(&playback);
}

static const struct command_option options[] = {
    {"output", "DIR", "the output directory, which is created if necessary", .letter = 'o', .required = true,
     .output = &save_options.output_directory},
    {"frames", "LIST", "only these frames, like 0,5,9-12 (default all)", .frames = &save_options.frames},
    {"draw", "N", "the render target just after this draw of each frame", .is_present = &save_options.at_draw,
     .number = &save_options.draw},
    {"buffer", NULL, "the buffer to write (default color)", .number = &buffer, .choices = buffer_names},
    {"overlay", NULL, "the overlay to draw on it (default none)", .number = &overlay, .choices = overlay_names},
    {0},
};

const struct command render_command = {
    .name = "render",
    .operands = "CAP",
    .summary = "write frames as PNG files, with no display",
    .description = "Plays a capture and writes its frames as DIR/frame-NNNN.png. Without --frames, a frame that lacks "
                   "the draw or the buffer is skipped.",
    .example = "dp2 render game.dp2 -o frames --frames 0,5,9-12\n"
               "dp2 render game.dp2 -o stencil --frames 5 --draw 20 --buffer stencil",
    .kind = COMMAND_RENDERS,
    .options = options,
    .run = run_command,
};
