/* Opens a capture by path. Every command reads captures through these functions. */
#ifndef TOOLS_CAPTURE_FILE_H
#define TOOLS_CAPTURE_FILE_H

#include "text_form.h"

/* Opens the plain, gzip or text capture at `path`. `options` may be NULL. Text is assembled first, limited by
 * `options->max_record_bytes`; a syntax error is DP2_STATUS_INVALID, with a message that starts "line 3, column 7: ".
 * Returns a reader to close with capture_close, or NULL on failure. */
struct capture_reader *capture_open(const char *path, const struct capture_reader_options *options,
                                    struct dp2_error *error);

/* Opens `path` as capture_open does, and fills `source_map`, unless it is NULL, if the capture is text. The caller
 * frees `source_map` after a failure too. */
struct capture_reader *capture_open_with_source_map(const char *path, const struct capture_reader_options *options,
                                                    struct source_map *source_map, struct dp2_error *error);

/* Appends the file at `path` to `contents`, which the caller frees after a failure too. Returns false on an I/O error,
 * if out of memory, or if `contents` exceeds a nonzero `max_bytes`. The message omits `path`. */
bool read_file(const char *path, size_t max_bytes, struct byte_buffer *contents, struct dp2_error *error);
/* Returns whether `path` ends in .dp2s, in any letter case. */
bool is_text_capture_name(const char *path);
/* Returns whether the regular file at `path` is a text capture, by its name or its first statement. */
bool is_text_capture(const char *path);

#endif
