#include "capture_input.h"
#include "dp2_values.h"
#include "messages.h"

#include <inttypes.h>

static struct dump_options options;
static bool raw, has_frames;

static enum exit_status dump_raw_call(const char *path)
{
    struct raw_call call = {0};
    struct listing_result outcome;
    if (has_frames)
        return print_error("--frames cannot be combined with --raw: a raw command buffer has no frames");
    bool done = read_raw_call(&call, path);
    if (done && !options.json)
        printf("%" PRIu32 " bytes, read as DirectX %u with fvf=%s phase=%" PRIu32 "\n", call.record.data_bytes,
               call.version, dp2_format_value(DP2_TYPE_FVF, call.record.as.call.fvf).text, call.record.as.call.phase);
    if (done)
        print_call_dump(&call.record, call.version, &options, stdout, &outcome);
    raw_call_free(&call);
    return done ? report_listing_result(path, &outcome) : STATUS_ERROR;
}

static enum exit_status run_command(char *const *operands)
{
    static char buffer[64 << 10];
    const char *path = operands[0];
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    if (raw)
        return dump_raw_call(path);
    if (raw_call_hints.fvf || raw_call_hints.has_phase || raw_call_hints.version || raw_call_hints.execute_buffer ||
        raw_call_hints.order)
        return print_error("--fvf, --phase, --directx, --execute-buffer and --groups require --raw");
    struct capture_reader *reader = open_capture_input(path);
    if (!reader)
        return STATUS_ERROR;
    struct listing_result outcome;
    print_dump(reader, &options, stdout, &outcome);
    capture_close(reader);

    enum exit_status status = report_listing_result(path, &outcome);
    uint32_t frame;
    if (status != STATUS_ERROR && !ferror(stdout) &&
        frame_list_find_missing(&options.frames, outcome.frame_count, &frame))
        return print_error("%s: there is no frame %" PRIu32 "; the capture has %" PRIu32, path, frame,
                           outcome.frame_count);
    return status;
}

const struct command dump_command = {
    .name = "dump",
    .operands = "CAP",
    .summary = "decode every record and token",
    .description = "Prints each record with its number and byte, and each token with its offset from the call's first "
                   "command.\nWith --raw, the file is one command buffer: its bytes, or a hex dump of them.",
    .example = "dp2 dump game.dp2 --frames 3\ndp2 dump game.dp2 --frames 0 --json",
    .kind = COMMAND_READS,
    .options =
        (const struct command_option[]){
            {"frames", "LIST", "only these frames, like 0,5,9-12", .frames = &options.frames,
             .is_present = &has_frames},
            {"json", NULL, "print JSON Lines", .flag = &options.json},
            {"vertices", NULL, "list each call's vertices too", .flag = &options.vertices},
            {"raw", NULL, "read a raw command buffer, which the next five options describe", .flag = &raw},
            RAW_CALL_OPTIONS,
            {0},
        },
    .run = run_command,
};
