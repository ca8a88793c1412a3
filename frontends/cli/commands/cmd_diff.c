#include "capture_diff.h"
#include "playback.h"
#include "shared_options.h"
#include "state_text.h"
#include "tolerance_options.h"

#include <inttypes.h>

static struct {
    struct tolerance tolerance;
    bool recorded, images_only, json;
    struct side_overrides {
        struct driver_forced_state forced_states[2 * MAX_FORCED_STATES]; /* with capacity for the shared ones */
        size_t count;
    } sides[2];
} args;

static const char *parse_side_state(struct side_overrides *side, const char *text)
{
    static struct dp2_error error;
    if (side->count == MAX_FORCED_STATES)
        return "at most 64 forced states";
    return state_parse_assignment(text, &side->forced_states[side->count++], &error) ? NULL : error.message;
}

static const char *parse_state_a(const char *text)
{
    return parse_side_state(&args.sides[0], text);
}

static const char *parse_state_b(const char *text)
{
    return parse_side_state(&args.sides[1], text);
}

/* A side's own forced states come last, so they override the shared ones. */
static bool open_side(struct playback *playback, const char *path, struct side_overrides *side)
{
    if (!playback_open(playback, path))
        return false;
    memmove(side->forced_states + shared.forced_state_count, side->forced_states,
            side->count * sizeof *side->forced_states);
    memcpy(side->forced_states, shared.forced_states, shared.forced_state_count * sizeof *side->forced_states);
    playback->options.driver.forced_states = side->forced_states;
    playback->options.driver.forced_state_count = side->count + shared.forced_state_count;
    return true;
}

/* Prints `tree`, and combines `result` with the playback `status` into the exit status. */
static enum exit_status print_diff_result(enum diff_status result, enum exit_status status, struct property_tree *tree,
                                          const struct dp2_error *error)
{
    clear_progress();
    if (status != STATUS_ERROR && result == DIFF_FAILED)
        status = print_error("%s", error->message);
    else if (status != STATUS_ERROR && (tree->out_of_memory || !print_property_tree(tree, args.json)))
        status = print_error(MEMORY_MESSAGE);
    tree_free(tree);
    return status == STATUS_SUCCESS && result == DIFF_DIFFERENT ? STATUS_FAILED_CHECK : status;
}

static enum exit_status compare_with_recording(const char *path)
{
    struct playback playback;
    if (!playback_open(&playback, path))
        return STATUS_ERROR;
    struct property_tree tree = {0};
    struct dp2_error error = {0};
    struct player *player = playback_create_player(&playback);
    uint64_t compared = 0;
    enum diff_status result =
        player ? diff_recorded(player, &args.tolerance, print_frame_progress, &compared, &tree, &error) : DIFF_FAILED;
    player_destroy(player);
    if (result == DIFF_SAME && compared == 0)
        playback_report_error(&playback,
                              "--recorded: the capture has no recorded frames, surfaces or results to compare with");
    else if (result == DIFF_SAME)
        tree_add_row(&tree, "same", "%" PRIu64 " recorded frames, surfaces and results", compared);
    return print_diff_result(result, playback_close(&playback), &tree, &error);
}

static void suppress_diagnostics(void *user)
{
    struct playback *sides = user;
    sides[0].quiet = sides[1].quiet = true;
}

static enum diff_status compare_captures(struct playback sides[2], struct property_tree *tree, struct dp2_error *error)
{
    struct capture_reader *const readers[] = {sides[0].reader, sides[1].reader};
    enum diff_status streams = args.images_only ? DIFF_SAME : diff_streams(readers, &shared.budget, tree, error);
    if (streams == DIFF_FAILED || (!args.images_only && (capture_seek(readers[0], NULL) != DP2_STATUS_OK ||
                                                         capture_seek(readers[1], NULL) != DP2_STATUS_OK)))
        return DIFF_FAILED;
    struct player *const players[] = {playback_create_player(&sides[0]), playback_create_player(&sides[1])};
    enum diff_status frames = players[0] && players[1] ? diff_frames(players, &args.tolerance, print_frame_progress,
                                                                     suppress_diagnostics, sides, tree, error)
                                                       : DIFF_FAILED;
    player_destroy(players[0]);
    player_destroy(players[1]);
    if (frames == DIFF_SAME)
        tree_add_row(tree, "same", "%severy frame",
                     streams == DIFF_SAME && !args.images_only ? "every token and " : "");
    return frames == DIFF_SAME ? streams : frames;
}

static enum exit_status run_command(char *const *operands)
{
    bool has_side_states = args.sides[0].count || args.sides[1].count;
    if (args.recorded)
        return operands[1] || has_side_states || args.images_only
                   ? print_error("--recorded takes one capture, and none of --set-a, --set-b and --pictures")
                   : compare_with_recording(operands[0]);
    if (!operands[1] && !has_side_states)
        return print_error("diff of one capture requires --set-a, --set-b or --recorded");
    args.images_only |= !operands[1];

    struct playback sides[2];
    if (!open_side(&sides[0], operands[0], &args.sides[0]))
        return STATUS_ERROR;
    struct property_tree tree = {0};
    struct dp2_error error = {0};
    enum diff_status result = DIFF_FAILED;
    enum exit_status status = STATUS_ERROR;
    if (open_side(&sides[1], operands[1] ? operands[1] : operands[0], &args.sides[1])) {
        result = compare_captures(sides, &tree, &error);
        status = playback_close(&sides[1]);
    }
    playback_raise_status(&sides[0], status);
    return print_diff_result(result, playback_close(&sides[0]), &tree, &error);
}

const struct command diff_command = {
    .name = "diff",
    .operands = "A [B]",
    .summary = "find where two captures first differ",
    .description = "Shows the first token that differs, the first frame, that frame's first draw, its first pixel, and "
                   "the states that differ there. With one capture, compares it with itself under --set-a and --set-b, "
                   "or with what the driver that recorded it returned and rendered.\nThe status is 1 if they differ.",
    .example = "dp2 diff a.dp2 b.dp2\ndp2 diff game.dp2 --set-b ZFUNC=LESS",
    .kind = COMMAND_RENDERS,
    .run = run_command,
    .options = (const struct command_option[]){
        {"set-a", "NAME=VALUE", "as --set, for A only", .parse = parse_state_a},
        {"set-b", "NAME=VALUE", "as --set, for B only", .parse = parse_state_b},
        {"recorded", NULL, "compare with the frames, surfaces and results recorded in A", .flag = &args.recorded},
        {"pictures", NULL, "compare only the frames, and not the tokens", .flag = &args.images_only},
        TOLERANCE_OPTIONS(args.tolerance),
        {"json", NULL, "print one JSON object", .flag = &args.json},
        {0}}};
