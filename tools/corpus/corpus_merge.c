#include "corpus/image_store.h"
#include "corpus/report_paths.h"
#include "corpus/test_result.h"
#include "os/directory_tree.h"

#include <stdlib.h>

struct merger {
    const struct corpus_options *options;
    json_t *captures, *warnings;
    json_t *shard_paths; /* the results.json of each shard read so far, by shard number */
    json_int_t shard_count;
    double seconds;
    struct dp2_error *error;
};

static bool copy_image(const struct merger *merger, const struct tree_file *results, const char *name)
{
    if (!merger->options->report_directory || !name || !is_image_name(name))
        return true;
    char *source_directory =
        string_format_alloc("%.*s" REPORT_IMAGE_DIRECTORY, (int)(results->base_name - results->path), results->path);
    char *dest_directory = string_format_alloc("%s/" REPORT_IMAGE_DIRECTORY, merger->options->report_directory);
    struct image image = {0};
    bool copied = source_directory && dest_directory && load_image(source_directory, name, &image, merger->error) &&
                  store_image(dest_directory, &image, NULL, merger->error);
    image_free(&image);
    free(source_directory);
    free(dest_directory);
    return copied;
}

static bool copy_images(const struct merger *merger, const struct tree_file *results, const json_t *captures)
{
    for (size_t i = 0; i < json_array_size(captures); i++) {
        const json_t *failures = json_object_get(json_array_get(captures, i), "findings");
        for (size_t k = 0; k < json_array_size(failures); k++) {
            const json_t *names = json_object_get(json_array_get(failures, k), "pictures");
            for (size_t n = 0; n < json_array_size(names); n++)
                if (!copy_image(merger, results, json_string_value(json_array_get(names, n))))
                    return false;
        }
    }
    return true;
}

static bool add_shard(struct merger *merger, const struct tree_file *results, json_t *run)
{
    if (!is_results_object(run))
        return dp2_fail(merger->error, DP2_STATUS_INVALID, "%s is not from this version of 'dp2 test --report'",
                        results->path);
    json_int_t shard = json_integer_value(json_object_get(run, "shard"));
    json_int_t shard_count = json_integer_value(json_object_get(run, "shards"));
    json_t *captures = json_object_get(run, "captures"), *warnings = json_object_get(run, "warnings");
    double seconds = json_number_value(json_object_get(run, "seconds"));
    if (shard == 0) /* the output of an earlier merge */
        return true;
    if (!check_input_overwrite(merger->options, results->path, merger->error))
        return false;
    struct string_buffer number = {0};
    const char *duplicate_path =
        json_string_value(json_object_get(merger->shard_paths, string_append(&number, "%lld", shard)));
    if (merger->shard_count && shard_count != merger->shard_count)
        return dp2_fail(merger->error, DP2_STATUS_INVALID,
                        "%s has a shard count of %lld; expected %lld, as in the other shards", results->path,
                        shard_count, merger->shard_count);
    if (duplicate_path)
        return dp2_fail(merger->error, DP2_STATUS_INVALID, "%s and %s are both shard %lld", duplicate_path,
                        results->path, shard);
    merger->shard_count = shard_count;
    merger->seconds = seconds > merger->seconds ? seconds : merger->seconds;
    return json_object_set_new(merger->shard_paths, number.text, json_text(results->path)) == 0 &&
           json_array_extend(merger->captures, captures) == 0 && json_array_extend(merger->warnings, warnings) == 0 &&
           copy_images(merger, results, captures);
}

static bool add_shards(struct merger *merger, const struct directory_tree *tree, const char *root)
{
    for (size_t i = 0; i < tree->count; i++) {
        const struct tree_file *file = &tree->files[i];
        if (strcmp(file->base_name, RESULTS_FILE) != 0)
            continue;
        json_error_t parse_error;
        json_t *run = json_load_file(file->path, 0, &parse_error);
        if (!run)
            dp2_fail(merger->error, DP2_STATUS_INVALID, "%s:%d: %s", file->path, parse_error.line, parse_error.text);
        bool added = run && add_shard(merger, file, run);
        json_decref(run);
        if (!added)
            return false;
    }
    if (merger->shard_count == 0)
        dp2_fail(merger->error, DP2_STATUS_INVALID,
                 "%s contains no " RESULTS_FILE " of a shard; 'dp2 test --report DIR' writes one", root);
    for (json_int_t shard = 1; shard <= merger->shard_count && !merger->error->status; shard++)
        if (!json_object_get(merger->shard_paths, FORMAT_STRING("%lld", shard)))
            dp2_fail(merger->error, DP2_STATUS_INVALID, "%s lacks shard %lld of %lld", root, shard,
                     merger->shard_count);
    return !merger->error->status;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(get_string_member(*(json_t *const *)a, "name"), get_string_member(*(json_t *const *)b, "name"));
}

/* Returns a new sorted array, or NULL if out of memory. */
static json_t *sort_by_name(const json_t *captures)
{
    size_t count = json_array_size(captures);
    json_t **order = (json_t **)calloc(count + 1, sizeof(json_t *));
    json_t *sorted = order ? json_array() : NULL;
    for (size_t i = 0; sorted && i < count; i++)
        order[i] = json_array_get(captures, i);
    if (sorted)
        qsort((void *)order, count, sizeof(json_t *), compare_names);
    for (size_t i = 0; sorted && i < count; i++)
        if (json_array_append(sorted, order[i]) != 0) {
            json_decref(sorted);
            sorted = NULL;
        }
    free((void *)order);
    return sorted;
}

json_t *corpus_merge(const struct corpus_options *options, struct dp2_error *error)
{
    const char *root = options->root;
    struct merger merger = {options, json_array(), json_array(), json_object(), .error = error};
    struct directory_tree tree = {0};
    json_t *run = NULL;
    if (check_report_paths(options, error) && directory_tree_read(&tree, root, error) &&
        add_shards(&merger, &tree, root))
        run = json_pack("{si si sI so sO sf}", "format", RESULTS_FORMAT, "shard", 0, "shards", merger.shard_count,
                        "captures", sort_by_name(merger.captures), "warnings", merger.warnings, "seconds",
                        merger.seconds);
    directory_tree_free(&tree);
    json_decref(merger.captures);
    json_decref(merger.warnings);
    json_decref(merger.shard_paths);
    run = check_run_complete(run, error);
    const json_t *captures = json_object_get(run, "captures");
    for (size_t i = 0; i < json_array_size(captures); i++)
        options->result_callback(options->user, json_array_get(captures, i), i + 1, json_array_size(captures));
    return run;
}
