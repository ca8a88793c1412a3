#include "playback.h"

static struct {
    uint32_t frame, draw;
    bool has_draw, json;
} args;

static enum exit_status run_command(char *const *operands)
{
    struct playback playback;
    if (!playback_open(&playback, operands[0]))
        return STATUS_ERROR;
    struct inspector *inspector = playback_create_inspector(&playback);
    struct player_seek_target target = {args.has_draw ? PLAYER_DRAW : PLAYER_FRAME_END, args.frame, args.draw};
    struct property_tree state = {0};
    if (inspector && !inspect_get_state(inspector, &target, &state))
        playback_report_failure(&playback, inspector_get_error(inspector));
    else if (inspector && !print_property_tree(&state, args.json))
        playback_report_error(&playback, MEMORY_MESSAGE);
    tree_free(&state);
    inspector_destroy(inspector);
    return playback_close(&playback);
}

static const struct command_option options[] = {
    {"frame", "F", "the frame (default 0)", .number = &args.frame},
    {"draw", "N", "the draw within it (default the frame's end)", .is_present = &args.has_draw, .number = &args.draw},
    {"json", NULL, "one JSON object, of groups and names", .flag = &args.json},
    {0},
};

const struct command state_command = {
    .name = "state",
    .operands = "CAP",
    .summary = "list the whole state at a draw",
    .description = "Lists every state by name, with the texture stages as formulas, each sampler's descriptor, and the "
                   "shaders with their constants. A * marks what is not the default, and (changed) what differs from "
                   "the draw before.",
    .example = "dp2 state game.dp2 --frame 5 --draw 20",
    .kind = COMMAND_RENDERS,
    .options = options,
    .run = run_command,
};
