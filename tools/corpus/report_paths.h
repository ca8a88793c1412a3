/* Keeps --junit and --report from replacing files that are not earlier reports. */
#ifndef TOOLS_CORPUS_REPORT_PATHS_H
#define TOOLS_CORPUS_REPORT_PATHS_H

#include "corpus.h"

/* Returns false and sets `error` if `options->junit_path` is an image or has a name that a corpus reserves, or if
 * `options->report_directory` holds an index.html or a results.json that 'dp2 test' did not write. */
bool check_report_paths(const struct corpus_options *options, struct dp2_error *error);
/* Returns false and sets `error` if a report that `options` requests would overwrite the file `input`. */
bool check_input_overwrite(const struct corpus_options *options, const char *input, struct dp2_error *error);

/* Returns whether `run` has the members of a results.json in the current format. `run` may be NULL. */
bool is_results_object(const json_t *run);

#endif
