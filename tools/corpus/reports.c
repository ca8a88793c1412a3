#include "corpus/reports.h"

#include "atomic_file.h"
#include "corpus/image_store.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

void write_escaped(FILE *out, const char *prefix, const char *text, const char *suffix)
{
    if (!text || !*text)
        return;
    fputs(prefix, out);
    write_markup_text(out, text, strlen(text));
    fputs(suffix, out);
}

void write_escaped_array(FILE *out, const char *prefix, const json_t *texts, const char *suffix)
{
    for (size_t i = 0; i < json_array_size(texts); i++)
        write_escaped(out, prefix, json_string_value(json_array_get(texts, i)), suffix);
}

double get_seconds(const json_t *object)
{
    return json_number_value(json_object_get(object, "seconds"));
}

static bool write_file(const json_t *run, const char *path, void (*write_contents)(const json_t *run, FILE *out),
                       struct dp2_error *error)
{
    struct atomic_file file;
    if (!atomic_file_open(&file, path, error))
        return false;
    write_contents(run, file.stream);
    bool written = memory_get_failure_count() ? dp2_fail_out_of_memory(error) : atomic_file_commit(&file, error);
    atomic_file_discard(&file);
    return written;
}

static void write_results(const json_t *run, FILE *out)
{
    json_dumpf(run, out, JSON_INDENT(1) | JSON_REAL_PRECISION(4));
    fputc('\n', out);
}

/* Returns an object whose keys are the names of the images that `run` shows. */
static json_t *list_images(const json_t *run)
{
    const json_t *captures = json_object_get(run, "captures");
    json_t *images = json_object();
    for (size_t i = 0; i < json_array_size(captures); i++) {
        const json_t *failures = json_object_get(json_array_get(captures, i), "findings");
        for (size_t k = 0; k < json_array_size(failures); k++) {
            const json_t *names = json_object_get(json_array_get(failures, k), "pictures");
            for (size_t n = 0; n < json_array_size(names); n++) {
                const char *name = json_string_value(json_array_get(names, n));
                if (name && is_image_name(name))
                    json_object_set_new(images, name, json_true());
            }
        }
    }
    return images;
}

/* Deletes the images that `previous_run` showed and `run` does not. A linked `directory` may have other users. */
static void remove_previous_images(const json_t *previous_run, const json_t *run, const char *directory)
{
    if (readlink(directory, &(char){0}, 1) >= 0)
        return;
    json_t *previous = list_images(previous_run), *current = list_images(run);
    for (void *entry = json_object_iter(previous); entry; entry = json_object_iter_next(previous, entry)) {
        const char *name = json_object_iter_key(entry);
        char *path = string_format_alloc("%s/%s", directory, name);
        if (path && !memory_get_failure_count() && !json_object_get(current, name))
            unlink(path);
        free(path);
    }
    json_decref(previous);
    json_decref(current);
}

static bool write_report(const json_t *run, const char *directory, struct dp2_error *error)
{
    char *page_path = string_format_alloc("%s/" PAGE_FILE, directory);
    char *results_path = string_format_alloc("%s/" RESULTS_FILE, directory);
    char *image_directory = string_format_alloc("%s/" REPORT_IMAGE_DIRECTORY, directory);
    bool has_paths = page_path && results_path && image_directory;
    if (!has_paths)
        dp2_fail_out_of_memory(error);
    bool ready = has_paths && create_directories(directory, error);
    json_t *previous_run = ready ? json_load_file(results_path, 0, NULL) : NULL;
    bool written = ready && write_file(run, results_path, write_results, error) &&
                   write_file(run, page_path, write_html_report, error);
    if (written)
        remove_previous_images(previous_run, run, image_directory);
    json_decref(previous_run);
    free(page_path);
    free(results_path);
    free(image_directory);
    return written;
}

bool corpus_write_reports(const json_t *run, const struct corpus_options *options, struct dp2_error *error)
{
    return (!options->junit_path || write_file(run, options->junit_path, write_junit_report, error)) &&
           (!options->report_directory || write_report(run, options->report_directory, error));
}
