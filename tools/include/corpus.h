/* Tests a directory of captures, and writes reports (docs/testing.md).
 *
 * Results are JSON, so that job processes, shards and reports share one representation:
 *   run      {"format", "shard", "shards", "seconds", "captures": [result], "warnings": [text]}
 *   result   {"name", "verdict", "seconds", "findings": [failure], "notes": [text], "unwritten"?: true}
 *   failure  {"text", "command"?, "pictures"?: [expected, actual, difference]}
 * A function that returns false or NULL sets `error`, which must start zeroed. */
#ifndef TOOLS_CORPUS_H
#define TOOLS_CORPUS_H

#include "image.h"
#include "property_tree.h"

enum { CORPUS_DEFAULT_TIMEOUT_SECONDS = 120 };

struct corpus_options {
    const char *root;                          /* a directory, or one capture */
    bool update;                               /* writes goldens */
    bool prune;                                /* omits the unused-image warnings, since corpus_prune follows */
    bool recorded;                             /* tests the driver that recorded the captures */
    const char *external_directory;            /* the PNGs to test, for --against, or NULL */
    const char *report_directory, *junit_path; /* outputs; either may be NULL */
    uint32_t shard, shard_count;               /* `shard` is from 1 to `shard_count` */
    uint32_t job_count;                        /* 0 for one job per core */
    struct tolerance tolerance;                /* a capture's settings file overrides it */
    uint32_t timeout_seconds;                  /* per capture, unless its settings file has one; 0 for no limit */
    struct driver_options driver;              /* jobs divide its budget, and the cores if its thread count is 0 */
    const char *const *forced_states;          /* the --set arguments, NULL-terminated, for debugger commands */
    const json_t *active_stores;               /* set by corpus_run for the jobs of an update; see store_list_active */

    /* Receives the `result` of each capture, in order of name. `result` is valid only during the call. */
    void (*result_callback)(void *user, const json_t *result, size_t done_count, size_t total_count);
    void *user;
};

/* Tests the captures that `options` selects, and returns the run, which the caller releases. Returns NULL if the corpus
 * is unreadable, a report path is rejected, or memory or processes run out. It forks, so call it before starting any
 * thread. */
json_t *corpus_run(const struct corpus_options *options, struct dp2_error *error);
/* Merges the shard reports below `options->root`, and returns the run, which the caller releases. Returns NULL if a
 * shard is missing, duplicated or unreadable, or if a report path is rejected or unwritable. */
json_t *corpus_merge(const struct corpus_options *options, struct dp2_error *error);
/* Writes the JUnit file and the report that `options` names for `run`, except the images, which corpus_run and
 * corpus_merge write. Returns false on a write error. */
bool corpus_write_reports(const json_t *run, const struct corpus_options *options, struct dp2_error *error);
/* Deletes the stored images below `root` that no golden below `root` names, and counts them in `removed_count`.
 * Deletes nothing and fails if a golden is unreadable, a symbolic link is dangling, or an update is running. */
bool corpus_prune(const char *root, size_t *removed_count, struct dp2_error *error);

enum test_status { TEST_FAILED, TEST_UPDATED, TEST_EXPECTED_FAILURE, TEST_PASSED, TEST_STATUS_COUNT };

extern const char *const test_status_names[TEST_STATUS_COUNT];

/* Returns the status of `result`, or TEST_FAILED if its "verdict" is missing or unknown. */
enum test_status result_get_status(const json_t *result);
/* Sets `counts` to the number of results in `run` with each status, and appends text like "12 passed, 1 failed" to
 * `summary`. */
void corpus_count_results(const json_t *run, size_t counts[TEST_STATUS_COUNT], struct string_buffer *summary);
/* Prints the status, name, failures and notes of `result` to `out`, escaped for a terminal. */
void result_print(const json_t *result, FILE *out);

#endif
