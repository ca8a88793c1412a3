/* Reads a file or a memory block, and inflates it if it is gzip. */
#ifndef CMDSTREAM_CAPTURE_DECOMPRESSOR_H
#define CMDSTREAM_CAPTURE_DECOMPRESSOR_H

#include "capture_reader.h"

#define ZLIB_CONST
#include <zlib.h>

enum { DECOMPRESSOR_INPUT_BYTES = 64 << 10, INFLATE_CHECKPOINT_BYTES = 40 << 10 };

/* The state needed to resume reading; zeroed, it is the start of the input. zlib's state points back at its stream, so
 * a checkpoint must not move. */
struct inflate_checkpoint {
    uint64_t input_offset;
    bool inflating; /* inside a gzip member, with `stream` initialized */
    z_stream stream;
};

struct decompressor {
    FILE *file; /* or NULL, for memory */
    const uint8_t *memory;
    uint64_t input_bytes; /* 0 if unknown */
    bool gzip;
    struct inflate_checkpoint state;
    const uint8_t *pending; /* input that has been read but not consumed */
    size_t pending_bytes;
    uint8_t input_buffer[DECOMPRESSOR_INPUT_BYTES];
};

/* Initializes the zeroed `decompressor` to read `file`, and takes ownership of `file`. Returns false and sets `error`
 * on a read error; the caller must still close `decompressor`. */
bool decompressor_open_file(struct decompressor *decompressor, FILE *file, struct dp2_error *error);
/* Initializes the zeroed `decompressor` to read the `size` bytes at `bytes`, which must outlive it. */
void decompressor_open_memory(struct decompressor *decompressor, const void *bytes, size_t size);
/* Frees the zlib state of `decompressor`, and closes its file. */
void decompressor_close(struct decompressor *decompressor);

/* Reads up to `capacity` bytes into `out`, and returns their count. A smaller count means that the input has ended or
 * failed, and `error` says which. Not for uncompressed input in memory, which is read in place. */
size_t decompressor_read(struct decompressor *decompressor, uint8_t *out, size_t capacity, struct dp2_error *error);
/* Restores `decompressor` to `checkpoint`. Returns false and sets `error` if the seek or an allocation fails. */
bool decompressor_seek(struct decompressor *decompressor, const struct inflate_checkpoint *checkpoint,
                       struct dp2_error *error);

/* Replaces `dest` with a copy of `source`. Returns false if out of memory. */
bool inflate_checkpoint_copy(struct inflate_checkpoint *dest, const struct inflate_checkpoint *source);
/* Frees the zlib state of `checkpoint`, and keeps its input offset. */
void inflate_checkpoint_clear(struct inflate_checkpoint *checkpoint);

#endif
