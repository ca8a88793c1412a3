#include "capture_check.h"
#include "capture_output.h"
#include "capture_reduce.h"
#include "capture_trim.h"
#include "playback.h"
#include "shared_options.h"
#include "shell_command.h"
#include "tolerance_options.h"

#include <inttypes.h>
#include <signal.h>

static struct {
    const char *output, *command;
    uint32_t frame;
    bool has_frame, has_pixel, has_diagnostic;
    struct pixel pixel;
    enum driver_diagnostic_id diagnostic;
} args;

static volatile sig_atomic_t received_signal; /* the number of the signal */

/* The failure that each candidate must reproduce. */
struct reduce_context {
    const char *path;
    struct driver_options options;
    struct failure_signature signature; /* of the smallest capture so far */
    bool runs_out_of_memory;            /* when that capture is played */
    struct shell_command command;
    int command_status;
    uint64_t attempt_count, out_of_memory_count;
};

static const char *parse_diagnostic(const char *text)
{
    static struct string_buffer expected;
    if (find_diagnostic(text, &args.diagnostic))
        return NULL;
    struct name_suggestion suggestion = {.input = text};
    for (enum driver_diagnostic_id id = 0; id < DRIVER_DIAGNOSTIC_COUNT; id++)
        name_suggestion_add_candidate(&suggestion, driver_get_diagnostic_name(id));
    expected = string_format("an identifier that 'dp2 check' gives, like dead-handle%s", suggestion.hint);
    return expected.text;
}

static bool test_candidate(void *user, const struct byte_buffer *candidate)
{
    struct reduce_context *context = user;
    context->attempt_count++;
    if (args.command)
        return shell_command_run(&context->command, candidate) == context->command_status && !received_signal;

    const struct failure_signature *before = &context->signature;
    struct failure_signature current;
    struct dp2_error error;
    bool is_playable =
        compute_failure_signature(candidate, &context->options, args.has_pixel ? &args.pixel : NULL, &current, &error);
    bool out_of_memory = !is_playable && error.status == DP2_STATUS_OUT_OF_MEMORY;
    context->out_of_memory_count += out_of_memory;
    bool is_reproduced = args.has_pixel ? is_playable && current.has_pixel && current.rgb == before->rgb
                                        : current.diagnostic_counts[args.diagnostic] > 0 &&
                                              current.first_locations[args.diagnostic].opcode ==
                                                  before->first_locations[args.diagnostic].opcode;
    if (!is_reproduced || !has_no_new_faults(before, &current))
        return false;
    context->signature = current;
    context->runs_out_of_memory = out_of_memory;
    return true;
}

static bool should_continue(void *user, size_t bytes)
{
    const struct reduce_context *context = user;
    print_progress("%zu bytes after %" PRIu64 " tries", bytes, context->attempt_count);
    return !received_signal && !context->command.error.status;
}

static void handle_termination_signal(int signal_number)
{
    received_signal = signal_number;
    signal(SIGPIPE, SIG_IGN); /* the same signal may have ended the reader of the output */
}

/* From here on, a request to terminate ends the search, and its best result is saved. */
static void catch_termination_signals(void)
{
    static const int signal_numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGXCPU};
    for (size_t i = 0; i < sizeof signal_numbers / sizeof *signal_numbers; i++)
        if (signal(signal_numbers[i], handle_termination_signal) == SIG_IGN)
            signal(signal_numbers[i], SIG_IGN);
}

/* Records the failure of the unreduced `capture`. Prints an error and returns false if it has none. */
static bool record_initial_failure(struct reduce_context *context, const struct byte_buffer *capture)
{
    if (args.command) {
        context->command_status = shell_command_run(&context->command, capture);
        if (context->command_status == 0)
            print_error("%s: the command succeeds (status 0); --command must fail on the capture", context->path);
        else if (context->command_status == SHELL_CANNOT_EXECUTE || context->command_status == SHELL_NOT_FOUND)
            print_error("the shell cannot run the command (status %d): %s", context->command_status, args.command);
        else
            return !context->command.error.status;
        return false;
    }
    struct dp2_error error;
    bool is_playable = compute_failure_signature(capture, &context->options, args.has_pixel ? &args.pixel : NULL,
                                                 &context->signature, &error);
    context->runs_out_of_memory = !is_playable && error.status == DP2_STATUS_OUT_OF_MEMORY;
    bool shows_diagnostic = args.has_diagnostic && context->signature.diagnostic_counts[args.diagnostic] > 0;
    if ((context->runs_out_of_memory && !shows_diagnostic) || (args.has_pixel && !is_playable))
        print_error("%s: %s", context->path, error.message);
    else if (args.has_diagnostic && !shows_diagnostic)
        print_error("%s: there is no [%s]%s", context->path, driver_get_diagnostic_name(args.diagnostic),
                    args.has_frame ? " in that frame" : "");
    else if (args.has_pixel && !context->signature.has_pixel)
        print_error("%s: frame %u has no pixel %u,%u", context->path, args.frame, args.pixel.x, args.pixel.y);
    else
        return true;
    return false;
}

/* The original and a candidate are in memory together, and the driver needs memory too. */
static bool fits_in_memory(const struct byte_buffer *capture)
{
    return capture->size <= shared.budget.limit_bytes / 4;
}

/* Copies every record to `writer`, which appends to `capture`, with the forced states in place. */
static void copy_records(struct playback *playback, struct capture_writer *writer, const struct byte_buffer *capture)
{
    struct driver_options options = get_driver_options();
    options.dry_run = true;
    options.device.threads = 1;
    struct driver *driver = driver_create(&options);
    struct capture_raw_record raw;
    struct capture_record record;
    bool copied = driver;
    while (copied && fits_in_memory(capture) && capture_read(playback->reader, &raw, &record) == DP2_STATUS_OK) {
        /* No token changes which states are forced, or their values. */
        if (options.forced_state_count && record.tag != CAPTURE_DP2 && !driver_execute_record(driver, &record))
            copied = false;
        else if (!raw.was_still_drawing && driver_forced_states_affect_record(driver, &record))
            copied = driver_save_forced_record(driver, &record, capture_writer_get_encoder(writer));
        else
            capture_write_raw(writer, &raw);
    }
    if (!copied)
        playback_report_error(playback, MEMORY_MESSAGE);
    driver_destroy(driver);
}

/* Loads the frame of --frame, or all frames, into `capture`. Prints the error and returns false on failure. */
static bool load_capture(const char *path, struct byte_buffer *capture)
{
    struct playback playback;
    if (!playback_open(&playback, path))
        return false;
    playback.quiet = true;
    struct dp2_error error;
    struct capture_writer *writer = capture_writer_open_memory(capture, &error);
    struct frame_list frames = {&(struct frame_range){args.frame, args.frame}, 1};
    struct dp2_error trim_error;
    if (writer && (args.has_frame || args.has_pixel)) {
        if (!trim_capture(playback.reader, &playback.options.driver, &frames, print_frame_progress, writer,
                          &trim_error))
            playback_report_failure(&playback, &trim_error);
    } else if (writer) {
        copy_records(&playback, writer, capture);
    }
    if (!writer || !capture_writer_finish(writer, &error))
        playback_report_error(&playback, "%s", error.message);
    else if (!fits_in_memory(capture))
        playback_report_error(&playback,
                              "uncompressed capture exceeds %" PRIu64
                              " KiB, a quarter of --max-memory; increase --max-memory or select one frame with --frame",
                              shared.budget.limit_bytes / 4 >> 10);
    return playback_close(&playback) != STATUS_ERROR;
}

static bool save_capture(const struct byte_buffer *capture, struct capture_output *output)
{
    struct dp2_error error;
    struct capture_reader *reader = capture_open_memory(capture->bytes, capture->size, NULL, &error);
    for (struct capture_raw_record raw; reader && capture_read_raw(reader, &raw) == DP2_STATUS_OK;)
        capture_write_raw(output->writer, &raw);
    if (reader)
        error = *capture_get_error(reader);
    capture_close(reader);
    if (error.status == DP2_STATUS_END && capture_output_finish(output, &error))
        return true;
    print_error("%s", error.message);
    return false;
}

static void print_result(const struct reduce_context *context, size_t bytes, size_t bytes_before, uint64_t draws_before)
{
    printf("%zu bytes from %zu", bytes, bytes_before);
    if (!args.command)
        printf(", %" PRIu64 " of %" PRIu64 " draws", context->signature.draw_count, draws_before);
    printf(", after %" PRIu64 " tries\n", context->attempt_count);
    if (args.has_pixel)
        printf("pixel %u,%u of frame 0 is 0x%06x\n", args.pixel.x, args.pixel.y, context->signature.rgb);
    if (context->out_of_memory_count && !context->runs_out_of_memory)
        print_message("warning: %" PRIu64 " of the tries ran out of memory, so a smaller capture may exist",
                      context->out_of_memory_count);
    if (received_signal)
        print_message("interrupted; %s holds the smallest capture so far", args.output);
}

static enum exit_status run_reduction(struct reduce_context *context, struct byte_buffer *capture,
                                      struct capture_output *output)
{
    size_t bytes_before = capture->size;
    if (!memory_charge(2 * bytes_before))
        return print_error("%s: " MEMORY_MESSAGE, context->path);
    if (!record_initial_failure(context, capture))
        return STATUS_ERROR;
    uint64_t draws_before = context->signature.draw_count;
    catch_termination_signals();
    struct dp2_error error;
    bool finished =
        reduce_capture(capture, &(struct reduction_callbacks){test_candidate, should_continue, context}, &error);
    clear_progress();
    if (!finished)
        return print_error("%s: %s", context->path, error.message);
    if (context->command.error.status || !save_capture(capture, output))
        return STATUS_ERROR;
    print_result(context, capture->size, bytes_before, draws_before);
    return STATUS_SUCCESS;
}

static enum exit_status run_command(char *const *operands)
{
    if (args.has_pixel + args.has_diagnostic + (args.command != NULL) != 1)
        return print_error("give one of --at, --diagnostic and --command, to select what reduce preserves");
    struct capture_output output;
    struct dp2_error error;
    if (!capture_output_open(&output, args.output, CAPTURE_GZIP, &error))
        return print_error("%s", error.message);
    struct byte_buffer capture = {0};
    struct reduce_context context = {operands[0], get_driver_options(), .command = {args.command, &received_signal}};
    context.options.forced_state_count = 0; /* load_capture writes the forced states into the capture */
    enum exit_status status =
        load_capture(operands[0], &capture) ? run_reduction(&context, &capture, &output) : STATUS_ERROR;
    if (context.command.error.status)
        print_error("%s", context.command.error.message);
    shell_command_free(&context.command);
    byte_buffer_free(&capture);
    capture_output_discard(&output);
    if (received_signal) {
        fflush(stdout);
        signal(received_signal, SIG_DFL);
        raise(received_signal);
    }
    return status;
}

const struct command reduce_command = {
    .name = "reduce",
    .operands = "CAP",
    .summary = "shrink a capture while it still reproduces a failure",
    .description = "Removes draws, states, surfaces, primitives, vertices and texels for as long as a pixel keeps its "
                   "colour, a diagnostic still appears, or a command still fails with the same status. Ctrl-C, "
                   "SIGTERM or SIGHUP stops early and keeps the smallest capture so far.",
    .example = "dp2 reduce game.dp2 --frame 5 --at 400,300 -o bug.dp2s",
    .kind = COMMAND_RENDERS,
    .run = run_command,
    .options = (const struct command_option[]){
        {"frame", "F", "first trim to this frame (default 0 with --at, otherwise all stay)", .number = &args.frame,
         .is_present = &args.has_frame},
        {"at", "X,Y", "keep this pixel's colour", .pixel = &args.pixel, .is_present = &args.has_pixel},
        {"diagnostic", "ID", "keep a diagnostic that 'dp2 check' calls ID", .parse = parse_diagnostic,
         .is_present = &args.has_diagnostic},
        {"command", "CMD", "keep this shell command failing; {} is the capture, or else it is added last",
         .text = &args.command},
        {"output", "OUT", "the capture to write; text if its name ends in .dp2s", 'o', .required = true,
         .output = &args.output},
        {0}}};
