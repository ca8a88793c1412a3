/* Builds the JSON result of one capture, which corpus.h describes. Text arguments may contain any bytes. */
#ifndef TOOLS_CORPUS_TEST_RESULT_H
#define TOOLS_CORPUS_TEST_RESULT_H

#include "corpus.h"
#include "escape.h"

enum { RESULTS_FORMAT = 1 };

#define PAGE_FILE "index.html"
#define PAGE_TITLE_PREFIX "<title>dp2 test: "
#define RESULTS_FILE "results.json"
#define REPORT_IMAGE_DIRECTORY "pictures"

/* Returns a new result for the capture `name`, with the status TEST_FAILED. Returns NULL if out of memory; every
 * function with a `result` parameter accepts NULL. */
json_t *result_create(const char *name);
/* Sets the "verdict" of `result` to `test_status`. */
void result_set_status(json_t *result, enum test_status test_status);
/* Appends a failure with `text` to `result`, which owns it. Returns the failure, or NULL if out of memory. */
json_t *result_add_failure(json_t *result, const char *text);
/* Appends `text` to the notes of `result`. */
void result_add_note(json_t *result, const char *text);

/* Returns `run`, unless it is NULL or any allocation has failed. In that case, releases `run` and returns NULL, with
 * `error` set to "out of memory" if an allocation failed or `error` had no cause. */
json_t *check_run_complete(json_t *run, struct dp2_error *error);

/* Returns the string member `key` of `object`, or "" if there is none. */
const char *get_string_member(const json_t *object, const char *key);

/* Returns the shell command that opens the capture `path` at `target`, with `pixel` (x, y) and the NULL-terminated
 * `forced_states`; both may be NULL. The caller frees it. Returns NULL if out of memory. */
char *format_play_command(const char *path, const struct player_seek_target *target, const uint32_t pixel[2],
                          const char *const *forced_states);

#endif
