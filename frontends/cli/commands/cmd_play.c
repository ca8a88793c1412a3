#include "messages.h"
#include "playback.h"
#include "shared_options.h"

static struct {
    uint32_t frame, draw, rate;
    struct pixel pixel;
    bool has_frame, has_draw, has_pixel, loop;
} args = {.rate = 30};

#ifdef HAVE_VIEWER
#include "viewer.h"

static enum exit_status run_command(char *const *operands)
{
    struct playback playback;
    if (!playback_open(&playback, operands[0]))
        return STATUS_ERROR;
    struct viewer_options options = {
        .path = operands[0],
        .reader = playback.reader,
        .player = playback.options,
        .reader_options = get_reader_options(),
        .frames_per_second = args.rate,
        .loop = args.loop,
        .debug = args.has_frame || args.has_draw || args.has_pixel,
        .start = {args.has_draw ? PLAYER_DRAW : PLAYER_FRAME_END, args.frame, args.draw},
        .has_pixel = args.has_pixel,
        .pixel = args.pixel,
    };
    /* Under a small limit, snapshots must leave enough memory for the window's images. */
    uint64_t limit = shared.budget.limit_bytes;
    options.player.max_snapshot_bytes = limit / (limit < UINT64_C(1) << 30 ? 8 : 2);
    struct dp2_error read_error;
    const char *failure = viewer_run(&options, &read_error);
    bool reported_on_close = capture_get_error(playback.reader)->status > DP2_STATUS_END;
    if (read_error.status > DP2_STATUS_TRUNCATED && !reported_on_close)
        playback_report_error(&playback, "%s", read_error.message);
    if (memory_get_failure_count())
        playback_report_error(&playback, MEMORY_MESSAGE);
    else if (failure)
        playback_raise_status(&playback,
                              print_error("cannot open a window: %s (dp2 render needs no display)", failure));
    return playback_close(&playback);
}
#else
static enum exit_status run_command(char *const *operands)
{
    (void)operands;
    return print_error("this dp2 was built without SDL2, so it has no window (dp2 render needs no display)");
}
#endif

static const struct command_option options[] = {
    {"frame", "F", "start in the debugger, at this frame", .is_present = &args.has_frame, .number = &args.frame},
    {"draw", "N", "start in the debugger, just after this draw", .is_present = &args.has_draw, .number = &args.draw},
    {"at", "X,Y", "start in the debugger, with this pixel's history", .is_present = &args.has_pixel,
     .pixel = &args.pixel},
    {"rate", "N", "play at most N frames per second, or 0 for no limit (default 30)", .number = &args.rate},
    {"loop", NULL, "start again at the end", .flag = &args.loop},
    {0},
};

const struct command play_command = {
    .name = "play",
    .operands = "CAP",
    .summary = "play a capture in a window, and debug it",
    .description =
        "Plays a capture and leaves its last frame on screen. Space pauses, the arrows step, Tab switches to "
        "the debugger, ? lists the keys and Q quits.",
    .example = "dp2 play game.dp2\n"
               "dp2 play game.dp2 --frame 5 --draw 20 --at 320,240",
    .kind = COMMAND_RENDERS,
    .options = options,
    .run = run_command,
};
