#include "atomic_file.h"
#include "capture_input.h"
#include "messages.h"
#include "text_form.h"

static const char *output;

static enum exit_status write_text(struct capture_reader *reader, const char *path)
{
    struct atomic_file file = {.stream = stdout};
    struct dp2_error stop, error;
    if (output && !atomic_file_open(&file, output, &error))
        return print_error("%s", error.message);
    text_disassemble(reader, file.stream, &stop);
    enum exit_status status = ferror(file.stream) ? STATUS_SUCCESS : report_reader_status(path, &stop);
    if (output && status == STATUS_ERROR)
        atomic_file_discard(&file);
    else if (output && !atomic_file_commit(&file, &error))
        return print_error("%s", error.message);
    return status;
}

static enum exit_status run_command(char *const *operands)
{
    struct capture_reader *reader = open_capture_input(operands[0]);
    enum exit_status status = reader ? write_text(reader, operands[0]) : STATUS_ERROR;
    capture_close(reader);
    return status;
}

const struct command disasm_command = {
    .name = "disasm",
    .operands = "CAP",
    .summary = "write a capture in the text form",
    .description = "The text can be edited, and played like any capture. Assembling it gives the same records byte for "
                   "byte, corrupt ones included.",
    .example = "dp2 disasm game.dp2 -o game.dp2s",
    .kind = COMMAND_READS,
    .options =
        (const struct command_option[]){
            {"output", "TEXT", "the file to write (default: standard output)", .letter = 'o', .output = &output},
            {0},
        },
    .run = run_command,
};
