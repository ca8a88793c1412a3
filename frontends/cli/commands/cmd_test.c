#include "atomic_file.h"
#include "corpus.h"
#include "shared_options.h"
#include "tolerance_options.h"

static struct {
    struct corpus_options corpus;
    bool merge;
} args = {.corpus = {.shard = 1, .shard_count = 1, .timeout_seconds = CORPUS_DEFAULT_TIMEOUT_SECONDS}};

static const char *parse_shard(const char *text)
{
    uint32_t numbers[2];
    if (!parse_numbers(text, '/', numbers, 2) || numbers[0] < 1 || numbers[0] > numbers[1])
        return "I/N with I from 1 to N, like 2/8";
    args.corpus.shard = numbers[0];
    args.corpus.shard_count = numbers[1];
    return NULL;
}

static void print_capture_result(void *user, const json_t *capture, size_t done, size_t total)
{
    size_t *failed = user;
    *failed += result_get_status(capture) == TEST_FAILED;
    if (result_get_status(capture) != TEST_PASSED || json_array_size(json_object_get(capture, "notes"))) {
        clear_progress();
        result_print(capture, stdout);
        fflush(stdout);
    }
    print_progress("%zu of %zu captures, %zu failed", done, total, *failed);
}

static json_t *test_or_merge(const char *root, struct dp2_error *error)
{
    size_t failed = 0;
    struct corpus_options options = args.corpus;
    options.root = root;
    options.driver = get_driver_options();
    options.forced_states = shared.forced_state_texts;
    options.result_callback = print_capture_result;
    options.user = &failed;
    return args.merge ? corpus_merge(&options, error) : corpus_run(&options, error);
}

static enum exit_status prune_images(const char *root)
{
    size_t removed_count;
    struct dp2_error error = {0};
    if (!corpus_prune(root, &removed_count, &error))
        return print_error("--prune: %s", error.message);
    print_message("removed %s that no golden names", format_count(removed_count, "image").text);
    return STATUS_SUCCESS;
}

static enum exit_status report_results(const json_t *run, const char *root)
{
    const json_t *warnings = json_object_get(run, "warnings"), *captures = json_object_get(run, "captures");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        if (json_is_string(json_array_get(warnings, i)))
            print_message("%s", json_string_value(json_array_get(warnings, i)));
    size_t counts[TEST_STATUS_COUNT];
    struct string_buffer summary = {0};
    struct dp2_error error;
    corpus_count_results(run, counts, &summary);
    puts(summary.text);

    if (!corpus_write_reports(run, &args.corpus, &error))
        return print_error("%s", error.message);
    for (size_t i = 0; i < json_array_size(captures); i++)
        if (json_object_get(json_array_get(captures, i), "unwritten"))
            return print_error("some goldens or images could not be written");
    if (args.corpus.prune && prune_images(root) != STATUS_SUCCESS)
        return STATUS_ERROR;
    return counts[TEST_FAILED] ? STATUS_FAILED_CHECK : STATUS_SUCCESS;
}

static enum exit_status run_command(char *const *operands)
{
    const struct corpus_options *options = &args.corpus;
    if (options->update + options->recorded + (options->external_directory != NULL) + args.merge > 1)
        return print_error("only one of --update, --recorded, --against and --merge can be given");
    if (args.merge && options->shard_count > 1)
        return print_error("--merge joins all shards, and takes no --shard");
    if (options->prune && (options->recorded || options->external_directory || args.merge || options->shard_count > 1))
        return print_error("--prune cannot be combined with --recorded, --against, --merge or --shard");
    struct dp2_error error = {0};
    if (options->report_directory && !create_directories(options->report_directory, &error))
        return print_error("%s", error.message);

    json_t *results = test_or_merge(operands[0], &error);
    clear_progress();
    enum exit_status status = results ? report_results(results, operands[0]) : print_error("%s", error.message);
    json_decref(results);
    return status;
}

const struct command test_command = {
    .name = "test",
    .operands = "DIR",
    .summary = "test a corpus against its golden frames",
    .description = "Plays every .dp2, .dp2s and .dp2.gz below DIR, or the one capture named, each in a process of its "
                   "own. Checks its expect lines, and compares the colour, alpha, depth and stencil of its frames with "
                   "CAPTURE.golden. CAPTURE.settings can give it its own frames, tolerance, timeout or expected "
                   "failure.\nThe status is 1 if any capture fails, or if there is none.",
    .example = "dp2 test corpus --update\ndp2 test corpus --junit junit.xml --report report",
    .kind = COMMAND_RENDERS,
    .run = run_command,
    .options = (const struct command_option[]){
        {"update", NULL, "write the goldens that are missing or differ", .flag = &args.corpus.update},
        {"prune", NULL, "afterwards, delete the stored images below DIR that no golden below DIR names",
         .flag = &args.corpus.prune},
        {"junit", "FILE", "write the results as JUnit XML", .output = &args.corpus.junit_path},
        {"report", "DIR", "write DIR/index.html, with images of the differences",
         .text = &args.corpus.report_directory},
        {"shard", "I/N", "test only part I of N, counted from 1", .parse = parse_shard},
        {"merge", NULL, "play nothing, and join the shards' reports that are below DIR", .flag = &args.merge},
        {"jobs", "N", "parallel jobs (default one per core); unless --threads is given, they divide the cores", 'j',
         .number = &args.corpus.job_count, .min = 1, .max = 512},
        TOLERANCE_OPTIONS(args.corpus.tolerance),
        {"timeout", "SECONDS", "fail a capture that takes longer; 0 for no limit (default 120)",
         .number = &args.corpus.timeout_seconds},
        {"recorded", NULL, "check the frames, surfaces and results recorded in each capture",
         .flag = &args.corpus.recorded},
        {"against", "DIR", "check the images DIR/NAME/frame-NNNN.png of each capture NAME.dp2",
         .text = &args.corpus.external_directory},
        {0}}};
