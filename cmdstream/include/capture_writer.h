/* Writes an uncompressed capture. For gzip and for atomic file output, see tools/include/capture_output.h. */
#ifndef CAPTURE_WRITER_H
#define CAPTURE_WRITER_H

#include "byte_buffer.h"
#include "capture_reader.h"

#include <stdio.h>

/* The output callbacks. Both return false and set errno on failure. */
struct capture_sink {
    bool (*write)(void *user, const void *bytes, size_t count);
    bool (*close)(void *user, bool commit); /* called once, even if opening fails; may be NULL */
    void *user;
};

struct capture_writer;

/* Creates a writer and writes the capture header to `sink`. Returns NULL and sets `error` on failure. */
struct capture_writer *capture_writer_open_sink(struct capture_sink sink, struct dp2_error *error);
/* Creates a writer and writes the capture header to `out`, which the caller closes. Returns NULL and sets `error` on
 * failure. */
struct capture_writer *capture_writer_open_stream(FILE *out, struct dp2_error *error);
/* Creates a writer that appends to `out`, which the caller frees and which is a valid capture after every record.
 * Returns NULL and sets `error` on failure. */
struct capture_writer *capture_writer_open_memory(struct byte_buffer *out, struct dp2_error *error);

/* Encodes `record` to `writer`. Returns false once any write has failed; capture_writer_finish reports the cause, so
 * checking only that call is sufficient. */
bool capture_write(struct capture_writer *writer, const struct capture_record *record);
/* Copies `raw` and its padding to `writer` unchanged. Returns false once any write has failed. */
bool capture_write_raw(struct capture_writer *writer, const struct capture_raw_record *raw);
/* Returns the encoder of `writer`, for the capture_encode functions. */
struct capture_encoder *capture_writer_get_encoder(struct capture_writer *writer);

/* Commits the output unless a write has failed, and frees `writer`. Returns false and sets `error` on failure. */
bool capture_writer_finish(struct capture_writer *writer, struct dp2_error *error);
/* Closes the sink without committing, and frees `writer`, which may be NULL. */
void capture_writer_abort(struct capture_writer *writer);

#endif
