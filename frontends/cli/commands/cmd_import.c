#include "atomic_file.h"
#include "capture_input.h"
#include "dp2_tokens.h"
#include "hal_surface.h"
#include "messages.h"

#include <inttypes.h>
#include <string.h>

static const char *output;

static const char *parse_size(const char *text)
{
    uint32_t size[2];
    if (!parse_numbers(text, 'x', size, 2) || size[0] - 1 >= HAL_MAX_DIMENSION || size[1] - 1 >= HAL_MAX_DIMENSION)
        return "a size like 640x480, with a width and height from 1 to 16384";
    raw_call_hints.width = size[0];
    raw_call_hints.height = size[1];
    return NULL;
}

static enum exit_status write_capture(const struct raw_call *call, const char *path)
{
    struct atomic_file file;
    struct dp2_error error;
    if (!atomic_file_open(&file, output, &error))
        return print_error("%s", error.message);
    if (!print_imported_call(file.stream, call, &raw_call_hints, &error)) {
        atomic_file_discard(&file);
        return print_error("%s: %s", path, error.message);
    }
    if (!atomic_file_commit(&file, &error))
        return print_error("%s", error.message);

    struct dp2_parser parser = dp2_make_call_parser(&call->record);
    if (!dp2_parse_remaining_tokens(&parser))
        print_message("%s: warning: offset %" PRIu32 ": %s; the rest is kept as bytes", path, parser.error_offset,
                      dp2_describe_stop(&parser).text);
    return STATUS_SUCCESS;
}

static enum exit_status run_command(char *const *operands)
{
    const char *inputs[] = {raw_call_hints.vertices_path, raw_call_hints.indices_path};
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++)
        if (inputs[i] && is_same_file(inputs[i], output))
            return print_error("%s: --output would replace the file of --vertices or --indices", output);
    struct raw_call call = {0};
    enum exit_status status = read_raw_call(&call, operands[0]) ? write_capture(&call, operands[0]) : STATUS_ERROR;
    raw_call_free(&call);
    return status;
}

const struct command import_command = {
    .name = "import",
    .operands = "FILE",
    .summary = "make a playable text capture of a raw command buffer",
    .description =
        "Each input holds bytes, or a hex dump from xxd, hexdump, gdb, WinDbg or a log. Anything else that the "
        "commands need is generated: a context, cleared targets, checkerboards and vertices. A comment marks "
        "each assumption.",
    .example = "echo '12 00 01 00 00 00' > commands.txt\ndp2 import commands.txt --size 320x240 -o bug.dp2s",
    .kind = COMMAND_READS,
    .options =
        (const struct command_option[]){
            {"output", "TEXT", "the text capture to write", .letter = 'o', .required = true, .output = &output},
            {"vertices", "FILE", "the call's vertices, or those of stream 0", .text = &raw_call_hints.vertices_path},
            {"vertex-size", "N", "their stride in bytes (default: the FVF's size)",
             .number = &raw_call_hints.vertex_size, .min = 1, .max = 256},
            {"indices", "FILE", "the index buffer's contents", .text = &raw_call_hints.indices_path},
            {"size", "WxH", "the target's size (default: what the commands cover)", .parse = parse_size},
            RAW_CALL_OPTIONS,
            {0},
        },
    .run = run_command,
};
