#include "playback.h"

static struct {
    uint32_t frame;
    struct pixel pixel;
    bool json, trace;
} args;

static bool print_json(const struct pixel_history *history)
{
    for (size_t i = 0; i < history->count; i++)
        if (!write_json_line(history_entry_to_json(history, i), stdout))
            return false;
    return true;
}

static enum exit_status run_command(char *const *operands)
{
    struct playback playback;
    if (!playback_open(&playback, operands[0]))
        return STATUS_ERROR;
    struct inspector *inspector = playback_create_inspector(&playback);
    struct pixel_history history = {0};
    if (inspector && !inspect_get_pixel_history(inspector, &(struct player_seek_target){PLAYER_FRAME_END, args.frame},
                                                args.pixel, args.trace, &history))
        playback_report_failure(&playback, inspector_get_error(inspector));
    else if (inspector && !(args.json ? print_json(&history) : history_print(&history, stdout)))
        playback_report_error(&playback, MEMORY_MESSAGE);
    history_free(&history);
    inspector_destroy(inspector);
    return playback_close(&playback);
}

static const struct command_option options[] = {
    {"frame", "F", "the frame (default 0)", .number = &args.frame},
    {"at", "X,Y", "the pixel, counted from the top left", .required = true, .pixel = &args.pixel},
    {"trace", NULL, "also each instruction that a pixel shader ran, with what it wrote", .flag = &args.trace},
    {"json", NULL, "JSON Lines: an object for each entry", .flag = &args.json},
    {0},
};

const struct command pixel_command = {
    .name = "pixel",
    .operands = "CAP",
    .summary = "list the history of one pixel",
    .description = "Lists each clear, copy and fragment that reached a pixel of a frame, in order, and the draws that "
                   "were dropped. A fragment shows its texels, each stage's result, and the numbers that each test "
                   "compared. \"Draw 7.2\" is primitive 2 of draw 7.",
    .example = "dp2 pixel game.dp2 --frame 5 --at 320,240",
    .kind = COMMAND_RENDERS,
    .options = options,
    .run = run_command,
};
