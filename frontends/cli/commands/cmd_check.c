#include "capture_check.h"
#include "capture_file.h"
#include "escape.h"
#include "shared_options.h"
#include "tolerance_options.h"

#include <inttypes.h>

enum { MAX_PRINTED_PER_ID = 10 };

static struct {
    bool json, all, strict;
} args;

struct check_report {
    const char *path;
    struct source_map lines;
    uint64_t count_by_severity[DRIVER_SEVERITY_COUNT];
    uint64_t count_by_id[DRIVER_DIAGNOSTIC_COUNT];
    bool failed;
};

static void print_line(const char *path, uint32_t line, const char *text)
{
    write_terminal_text(stdout, path, strlen(path));
    fputs(line ? FORMAT_STRING(":%u: ", line) : ": ", stdout);
    write_terminal_text(stdout, text, strlen(text));
    putchar('\n');
}

static void print_check_result(void *user, const struct check_result *result)
{
    struct check_report *report = user;
    enum driver_diagnostic_id id;
    report->count_by_severity[result->severity]++;
    if (find_diagnostic(result->identifier, &id) && ++report->count_by_id[id] > MAX_PRINTED_PER_ID && !args.all &&
        !args.json)
        return;
    clear_progress();
    struct string_buffer text = format_location(&result->location);
    string_append(&text, ": %s: %s", driver_get_severity_name(result->severity), result->message);
    if (result->explanation)
        string_append(&text, "; %s", result->explanation);
    string_append(&text, " [%s]", result->identifier);

    uint32_t line = get_source_line(&report->lines, &result->location);
    if (result->severity == DRIVER_FATAL)
        report->failed = print_error("%s: %s", report->path, text.text);
    if (args.json && !write_json_line(check_result_to_json(result, line), stdout))
        report->failed = print_error(MEMORY_MESSAGE);
    if (!args.json && result->severity != DRIVER_FATAL)
        print_line(report->path, line, text.text);
}

static void print_totals(const struct check_report *report)
{
    for (enum driver_diagnostic_id id = 0; id < DRIVER_DIAGNOSTIC_COUNT && !args.all; id++)
        if (report->count_by_id[id] > MAX_PRINTED_PER_ID)
            print_line(report->path, 0,
                       FORMAT_STRING("%" PRIu64 " more [%s]; --all lists them",
                                     report->count_by_id[id] - MAX_PRINTED_PER_ID, driver_get_diagnostic_name(id)));
    const uint64_t *counts = report->count_by_severity;
    print_line(report->path, 0,
               FORMAT_STRING("%s, %s, %" PRIu64 " suspicious", format_count(counts[DRIVER_ERROR], "error").text,
                             format_count(counts[DRIVER_WARNING], "warning").text, counts[DRIVER_SUSPICIOUS]));
}

static enum exit_status run_check(struct check_report *report, struct capture_reader *reader)
{
    struct driver_options options = get_driver_options();
    if (check_capture(reader, &options, print_frame_progress, print_check_result, report) == PLAYER_UNREADABLE)
        return print_error("%s: %s", report->path, capture_get_error(reader)->message);
    clear_progress();
    if (report->failed)
        return STATUS_ERROR;
    if (!args.json)
        print_totals(report);
    const uint64_t *counts = report->count_by_severity;
    return counts[DRIVER_ERROR] || (args.strict && (counts[DRIVER_WARNING] || counts[DRIVER_SUSPICIOUS]))
               ? STATUS_FAILED_CHECK
               : STATUS_SUCCESS;
}

static enum exit_status run_command(char *const *operands)
{
    struct check_report report = {operands[0]};
    struct capture_reader_options options = get_reader_options();
    struct dp2_error error;
    struct capture_reader *reader = capture_open_with_source_map(report.path, &options, &report.lines, &error);
    enum exit_status status = reader ? run_check(&report, reader) : print_error("%s: %s", report.path, error.message);
    capture_close(reader);
    byte_buffer_free(&report.lines.entries);
    return status;
}

const struct command check_command = {
    .name = "check",
    .operands = "CAP",
    .summary = "list what is wrong or suspicious in a capture",
    .description =
        "Follows the capture's state without drawing, and lists each diagnostic with its location and identifier. An "
        "error is a call that fails or needs what is not implemented, a warning is a fault that a driver "
        "survives, and what is suspicious is legal but probably not meant.\nThe status is 1 if there is an "
        "error.",
    .example = "dp2 check game.dp2\ndp2 check game.dp2 --json",
    .kind = COMMAND_READS,
    .run = run_command,
    .options = (const struct command_option[]){
        {"json", NULL, "print every diagnostic as JSON Lines", .flag = &args.json},
        {"all", NULL, "list every diagnostic, not only the first 10 of each identifier", .flag = &args.all},
        {"strict", NULL, "make the status 1 for any diagnostic", .flag = &args.strict},
        MAX_WORK_OPTION,
        {0}}};
