#include "clock.h"
#include "corpus/capture_test.h"
#include "corpus/orphan_files.h"
#include "corpus/report_paths.h"
#include "corpus/store_location.h"
#include "corpus/test_result.h"
#include "os/process_pool.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

struct corpus {
    const struct corpus_options *options;
    struct entry {
        const struct tree_file *file;
        /* Serialized JSON; NULL until the result is final. The text is a tenth of the size of the objects, and the cost
         * of a fork grows with the size of this process. */
        char *result;
    } * entries; /* the shard's captures */
    size_t count, reported_count;
    size_t *pending; /* the index in `entries` of each job */
    unsigned parallel_job_count;
    json_t *active_stores; /* NULL unless this is an update */
};

static json_t *run_job(void *user, size_t job)
{
    const struct corpus *corpus = user;
    struct corpus_options options = *corpus->options;
    struct hal_device_params *device = &options.driver.device;
    unsigned cores_per_job = hal_get_cpu_count() / corpus->parallel_job_count;
    if (device->threads == 0)
        device->threads = cores_per_job ? cores_per_job : 1;
    if (device->budget)
        device->budget->limit_bytes /= corpus->parallel_job_count;
    options.active_stores = corpus->active_stores;
    const struct tree_file *capture = corpus->entries[corpus->pending[job]].file;
    int lock = options.update ? store_lock_for_update(capture, options.active_stores) : -1;
    json_t *result = test_run_capture(&options, capture);
    if (lock >= 0)
        close(lock);
    return result;
}

/* Takes ownership of `result`, and passes each result to the callback once all earlier ones are known. */
static void store_result(struct corpus *corpus, struct entry *entry, json_t *result)
{
    assert(!entry->result);
    entry->result = json_dumps(result, JSON_COMPACT);
    json_decref(result);
    while (corpus->reported_count < corpus->count && corpus->entries[corpus->reported_count].result) {
        json_t *next = json_loads(corpus->entries[corpus->reported_count++].result, 0, NULL);
        if (!memory_get_failure_count())
            corpus->options->result_callback(corpus->options->user, next, corpus->reported_count, corpus->count);
        json_decref(next);
    }
}

static json_t *create_failed_result(const char *name, const char *text)
{
    json_t *result = result_create(name);
    result_add_failure(result, text);
    return result;
}

static void handle_job_end(void *user, size_t job, const struct job_result *outcome)
{
    struct corpus *corpus = user;
    struct entry *entry = &corpus->entries[corpus->pending[job]];
    json_t *result = outcome->value;
    /* A job that exceeds its memory share is rerun with the full limit, so that no status depends on --jobs. */
    if ((json_object_del(result, OUT_OF_MEMORY_KEY) == 0 || outcome->out_of_memory) && corpus->parallel_job_count > 1) {
        json_decref(result);
        return;
    }
    if (!result)
        result = create_failed_result(entry->file->name, outcome->termination_message.text);
    json_object_set_new(result, "seconds", json_real(outcome->seconds));
    store_result(corpus, entry, result);
}

/* Runs the captures that have no result yet. */
static bool run_pending_captures(struct corpus *corpus, unsigned job_count, struct dp2_error *error)
{
    assert(job_count > 0);
    size_t count = 0;
    for (size_t i = 0; i < corpus->count; i++)
        if (!corpus->entries[i].result)
            corpus->pending[count++] = i;
    corpus->parallel_job_count = count > 0 && count < job_count ? (unsigned)count : job_count;
    return process_pool_run(&(struct process_pool){count, corpus->parallel_job_count, run_job, handle_job_end, corpus},
                            error);
}

/* Selects the shard's captures round-robin, in order of name. Returns the size of the whole corpus. */
static size_t select_shard(struct corpus *corpus, const struct directory_tree *tree)
{
    size_t total = 0;
    for (size_t i = 0; i < tree->count; i++)
        if ((tree->root_is_file || is_capture_name(tree->files[i].base_name)) &&
            total++ % corpus->options->shard_count == corpus->options->shard - 1)
            corpus->entries[corpus->count++].file = &tree->files[i];
    return total;
}

/* Only shard 1 reports orphan files. The tree is read again, since an update changes it. */
static json_t *collect_warnings(const struct corpus_options *options)
{
    json_t *warnings = json_array();
    struct directory_tree tree = {0};
    struct dp2_error error = {0};
    if (options->shard == 1 && !options->recorded && !options->external_directory &&
        directory_tree_read(&tree, options->root, &error))
        find_orphan_files(&tree, !options->prune, warnings);
    if (error.status)
        json_array_append_new(warnings, json_text(error.message));
    directory_tree_free(&tree);
    return warnings;
}

static json_t *collect_results(const struct corpus *corpus, double start_ms)
{
    json_t *captures = json_array();
    for (size_t i = 0; i < corpus->count; i++)
        json_array_append_new(captures, json_loads(corpus->entries[i].result, 0, NULL));
    const struct corpus_options *options = corpus->options;
    return json_pack("{si sI sI so so sf}", "format", RESULTS_FORMAT, "shard", (json_int_t)options->shard, "shards",
                     (json_int_t)options->shard_count, "captures", captures, "warnings", collect_warnings(options),
                     "seconds", (get_time_ms(CLOCK_MONOTONIC) - start_ms) / 1000);
}

static json_t *run_tree(const struct corpus_options *options, const struct directory_tree *tree,
                        struct dp2_error *error)
{
    double start_ms = get_time_ms(CLOCK_MONOTONIC);
    struct corpus corpus = {options, calloc(tree->count + 1, sizeof *corpus.entries),
                            .pending = calloc(tree->count + 1, sizeof *corpus.pending),
                            .active_stores = options->update ? store_list_active(tree) : NULL};
    json_t *run = NULL;
    if (corpus.entries && corpus.pending) {
        if (select_shard(&corpus, tree) == 0)
            store_result(&corpus, &corpus.entries[corpus.count++],
                         create_failed_result(options->root,
                                              "the corpus is empty: expected a .dp2, .dp2s or .dp2.gz file below it"));
        if (memory_get_failure_count())
            dp2_fail_out_of_memory(error);
        else if (run_pending_captures(&corpus, options->job_count ? options->job_count : hal_get_cpu_count(), error) &&
                 run_pending_captures(&corpus, 1, error))
            run = collect_results(&corpus, start_ms);
    }
    for (size_t i = 0; i < corpus.count; i++)
        memory_free(corpus.entries[i].result);
    free(corpus.entries);
    free(corpus.pending);
    json_decref(corpus.active_stores);
    return run;
}

/* Golden and settings paths are derived from the capture's path, since a tree whose root is one capture does not list
 * them. */
static bool check_inputs(const struct corpus_options *options, const struct directory_tree *tree,
                         struct dp2_error *error)
{
    static const char *const suffixes[] = {"", GOLDEN_SUFFIX, SETTINGS_SUFFIX};
    bool valid = true;
    for (size_t i = 0; i < tree->count && (options->junit_path || options->report_directory); i++) {
        if (!tree->root_is_file && !is_capture_name(tree->files[i].base_name))
            continue;
        for (size_t k = 0; valid && k < sizeof suffixes / sizeof *suffixes; k++) {
            char *path = string_format_alloc("%s%s", tree->files[i].path, suffixes[k]);
            valid = path && check_input_overwrite(options, path, error);
            free(path);
        }
    }
    return valid;
}

json_t *corpus_run(const struct corpus_options *options, struct dp2_error *error)
{
    assert(options->shard >= 1 && options->shard <= options->shard_count);
    struct directory_tree tree = {0};
    bool ready = directory_tree_read(&tree, options->root, error) && check_inputs(options, &tree, error) &&
                 check_report_paths(options, error);
    json_t *run = ready ? run_tree(options, &tree, error) : NULL;
    directory_tree_free(&tree);
    return check_run_complete(run, error);
}
