#include "capture_input.h"

static enum exit_status run_command(char *const *operands)
{
    struct capture_reader *reader = open_capture_input(operands[0]);
    if (!reader)
        return STATUS_ERROR;
    struct listing_result outcome;
    print_summary(reader, stdout, &outcome);
    capture_close(reader);
    return report_listing_result(operands[0], &outcome);
}

const struct command info_command = {
    .name = "info",
    .operands = "CAP",
    .summary = "summarise a capture",
    .description = "Counts the frames, draws, surfaces, records and tokens of a capture, without playing it.",
    .example = "dp2 info game.dp2",
    .kind = COMMAND_READS,
    .run = run_command,
};
