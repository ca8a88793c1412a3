#include "capture_output.h"
#include "capture_trim.h"
#include "playback.h"
#include "tolerance_options.h"

static struct {
    const char *output;
    struct frame_list frames;
} args;

static enum exit_status run_command(char *const *operands)
{
    struct playback playback;
    if (!playback_open(&playback, operands[0]))
        return STATUS_ERROR;
    struct capture_output output;
    struct dp2_error error;
    struct dp2_error trim_error;
    bool writable = capture_output_open(&output, args.output, CAPTURE_GZIP, &error);
    if (writable && trim_capture(playback.reader, &playback.options.driver, &args.frames, print_frame_progress,
                                 output.writer, &trim_error)) {
        writable = capture_output_finish(&output, &error);
    } else if (writable) {
        playback_report_failure(&playback, &trim_error);
        capture_output_discard(&output);
    }
    if (!writable)
        playback_raise_status(&playback, print_error("%s", error.message));
    return playback_close(&playback);
}

const struct command trim_command = {
    .name = "trim",
    .operands = "CAP",
    .summary = "make a capture of some frames",
    .description = "Writes the frames, renumbered from 0, as a capture that renders the same bits. It starts from the "
                   "state that they had, and holds only the surfaces that they use, with whatever earlier frames drew "
                   "into those. States forced with --set become part of it.",
    .example = "dp2 trim game.dp2 --frames 5,9-11 -o part.dp2",
    .kind = COMMAND_RENDERS,
    .run = run_command,
    .options = (const struct command_option[]){
        {"frames", "LIST", "the frames to keep, like 0,5,9-12", .required = true, .frames = &args.frames},
        {"output", "OUT", "the capture to write; text if its name ends in .dp2s", 'o', .required = true,
         .output = &args.output},
        {0}}};
