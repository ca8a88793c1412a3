#include "capture_file.h"
#include "capture_input.h"
#include "capture_output.h"
#include "messages.h"

static const char *output;
static bool plain;

static enum exit_status copy_records(struct capture_reader *reader, const char *path)
{
    struct dp2_error error;
    struct capture_raw_record raw;
    struct capture_output file;
    if (!capture_output_open(&file, output, plain ? CAPTURE_UNCOMPRESSED : CAPTURE_GZIP, &error))
        return print_error("%s", error.message);
    while (capture_read_raw(reader, &raw) == DP2_STATUS_OK && capture_write_raw(file.writer, &raw))
        continue;
    if (report_reader_status(path, capture_get_error(reader)) == STATUS_ERROR) {
        capture_output_discard(&file);
        return STATUS_ERROR;
    }
    return capture_output_finish(&file, &error) ? STATUS_SUCCESS : print_error("%s", error.message);
}

static enum exit_status run_command(char *const *operands)
{
    if (is_text_capture_name(output))
        return print_error("%s: --output ends in .dp2s, but asm writes a binary capture; use disasm to write text",
                           output);
    struct capture_reader *reader = open_capture_input(operands[0]);
    enum exit_status status = reader ? copy_records(reader, operands[0]) : STATUS_ERROR;
    capture_close(reader);
    return status;
}

const struct command asm_command = {
    .name = "asm",
    .operands = "TEXT",
    .summary = "turn the text form into a binary capture",
    .description = "Every command reads the text form directly, so this is for other programs and for saving space. "
                   "Given a binary capture, it compresses or decompresses it.",
    .example = "dp2 disasm game.dp2 -o game.dp2s\ndp2 asm game.dp2s -o edited.dp2",
    .kind = COMMAND_READS,
    .options =
        (const struct command_option[]){
            {"output", "CAP", "the capture to write", .letter = 'o', .required = true, .output = &output},
            {"plain", NULL, "do not compress it", .flag = &plain},
            {0},
        },
    .run = run_command,
};
