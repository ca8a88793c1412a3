/* Writes a capture file atomically: plain, gzip or text. */
#ifndef TOOLS_CAPTURE_OUTPUT_H
#define TOOLS_CAPTURE_OUTPUT_H

#include "atomic_file.h"
#include "capture_writer.h"

enum capture_compression { CAPTURE_UNCOMPRESSED, CAPTURE_GZIP };

/* Must not be moved while it is open. */
struct capture_output {
    struct capture_writer *writer; /* receives the records */
    struct atomic_file file;
    bool is_text;
    struct libdeflate_compressor *compressor; /* NULL unless the output is gzip */
    struct byte_buffer uncompressed;          /* the current gzip member, or the entire capture if `is_text` */
    struct byte_buffer compressed;
};

/* Opens `output` for `path`, which must outlive it. A `path` that ends in .dp2s selects the text form, and
 * `compression` is then ignored. Returns false, with `output` closed, on an I/O error or if out of memory. */
bool capture_output_open(struct capture_output *output, const char *path, enum capture_compression compression,
                         struct dp2_error *error);
/* Commits the file and closes `output`. Returns false if any write failed; an existing file is then unchanged. */
bool capture_output_finish(struct capture_output *output, struct dp2_error *error);
/* Closes `output` without committing the file. Does nothing if `output` is zeroed or already closed. */
void capture_output_discard(struct capture_output *output);

#endif
