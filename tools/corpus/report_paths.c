#include "corpus/report_paths.h"

#include "atomic_file.h"
#include "corpus/capture_test.h"
#include "corpus/test_result.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

/* Reads at most `capacity - 1` bytes of a regular file as a string; any other path gives an empty string. */
static void read_prefix(const char *path, char *prefix, size_t capacity)
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    prefix[file ? fread(prefix, 1, capacity - 1, file) : 0] = '\0';
    if (file)
        fclose(file);
}

/* Returns the kind of file that the name of `path` is reserved for, or NULL. */
static const char *classify_name(const struct corpus_options *options, const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    if (is_capture_name(name))
        return "a capture";
    if (has_suffix(name, GOLDEN_SUFFIX))
        return "a golden file";
    if (has_suffix(name, SETTINGS_SUFFIX))
        return "a settings file";
    if (has_suffix(name, ".png"))
        return "an image";
    if (strcmp(name, IMAGE_STORE_NAME) == 0)
        return "an image store";
    bool is_report_name = strcmp(name, PAGE_FILE) == 0 || strcmp(name, RESULTS_FILE) == 0;
    return options->report_directory && is_report_name ? "a file of --report" : NULL;
}

/* Checks each name in a chain of symbolic links. realpath would fail on a golden that this run has yet to write. */
static const char *classify_junit_path(const struct corpus_options *options)
{
    static const char png_signature[] = "\x89PNG";
    char path[2 * PATH_MAX], target[PATH_MAX];
    snprintf(path, sizeof path, "%s", options->junit_path);
    for (int depth = 0; depth <= MAXSYMLINKS; depth++) {
        const char *kind = classify_name(options, path), *slash = strrchr(path, '/');
        if (kind)
            return kind;
        ssize_t length = readlink(path, target, sizeof target);
        if (length <= 0)
            break;
        size_t offset = slash && target[0] != '/' ? (size_t)(slash + 1 - path) : 0;
        snprintf(path + offset, sizeof path - offset, "%.*s", (int)length, target);
    }
    char prefix[sizeof png_signature];
    read_prefix(options->junit_path, prefix, sizeof prefix);
    return strcmp(prefix, png_signature) == 0 ? "an image" : NULL;
}

bool is_results_object(const json_t *run)
{
    json_int_t format, shard, shard_count;
    json_t *captures, *warnings;
    double seconds;
    return json_unpack((json_t *)run, "{sI sI sI sF so so}", "format", &format, "shard", &shard, "shards", &shard_count,
                       "seconds", &seconds, "captures", &captures, "warnings", &warnings) == 0 &&
           format == RESULTS_FORMAT && json_is_array(captures) && json_is_array(warnings) && shard >= 0 &&
           shard <= shard_count;
}

static bool is_results_file(const char *path)
{
    json_t *run = json_load_file(path, 0, NULL);
    bool valid = is_results_object(run);
    json_decref(run);
    return valid;
}

static bool is_page_file(const char *path)
{
    char prefix[16 << 10]; /* several times the size of page_head */
    read_prefix(path, prefix, sizeof prefix);
    return strstr(prefix, "\n" PAGE_TITLE_PREFIX) && strstr(prefix, "\n<h1 class=");
}

static bool check_file_replaceable(const char *directory, const char *name, bool (*is_report_file)(const char *path),
                                   struct dp2_error *error)
{
    struct stat status;
    char *path = string_format_alloc("%s/%s", directory, name);
    bool replaceable = path && (lstat(path, &status) != 0 ||
                                (stat(path, &status) == 0 && S_ISREG(status.st_mode) && is_report_file(path)));
    if (!replaceable && !memory_get_failure_count())
        dp2_fail(error, DP2_STATUS_INVALID,
                 "--report: %s is not from 'dp2 test'; expected a new directory or an earlier report", path);
    free(path);
    return replaceable;
}

bool check_report_paths(const struct corpus_options *options, struct dp2_error *error)
{
    const char *kind = options->junit_path ? classify_junit_path(options) : NULL;
    if (kind) {
        dp2_fail(error, DP2_STATUS_INVALID, "--junit %s names %s; expected a path such as junit.xml",
                 options->junit_path, kind);
        return false;
    }
    return !options->report_directory ||
           (check_file_replaceable(options->report_directory, PAGE_FILE, is_page_file, error) &&
            check_file_replaceable(options->report_directory, RESULTS_FILE, is_results_file, error));
}

static bool is_in_report(const char *directory, const char *name, const char *input)
{
    char *path = string_format_alloc("%s/%s", directory, name);
    bool same = !path || is_same_file(path, input);
    free(path);
    return same;
}

bool check_input_overwrite(const struct corpus_options *options, const char *input, struct dp2_error *error)
{
    const char *report = options->report_directory;
    if (options->junit_path && is_same_file(options->junit_path, input))
        dp2_fail(error, DP2_STATUS_INVALID, "--junit would overwrite the input %s; expected another path", input);
    else if (report && (is_in_report(report, RESULTS_FILE, input) || is_in_report(report, PAGE_FILE, input)))
        dp2_fail(error, DP2_STATUS_INVALID, "--report would overwrite the input %s; expected another directory", input);
    else
        return true;
    return false;
}
