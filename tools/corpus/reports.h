/* Writes a run as JUnit XML and as HTML. A merged run comes from files, so its contents are untrusted. */
#ifndef TOOLS_CORPUS_REPORTS_H
#define TOOLS_CORPUS_REPORTS_H

#include "corpus/test_result.h"

/* Writes `run` to `out` as JUnit XML. */
void write_junit_report(const json_t *run, FILE *out);
/* Writes `run` to `out` as the report's index.html. */
void write_html_report(const json_t *run, FILE *out);

/* Writes `prefix`, `text` escaped for markup, and `suffix` to `out`. Writes nothing if `text` is NULL or empty. */
void write_escaped(FILE *out, const char *prefix, const char *text, const char *suffix);
/* Calls write_escaped with `out`, `prefix` and `suffix` for each string in the array `texts`. */
void write_escaped_array(FILE *out, const char *prefix, const json_t *texts, const char *suffix);
/* Returns the "seconds" member of `object`, or 0. */
double get_seconds(const json_t *object);

#endif
