/* A queue of chunks of a decompressor's output, which a background thread can fill ahead of the reader. */
#ifndef CMDSTREAM_CAPTURE_READ_AHEAD_H
#define CMDSTREAM_CAPTURE_READ_AHEAD_H

#include "capture/decompressor.h"

#include <pthread.h>

enum { CHUNK_BYTES = 256 << 10, QUEUED_CHUNKS = 16 };

struct chunk {
    struct inflate_checkpoint start; /* the decompressor state before the first byte */
    uint64_t input_end;              /* the input offset after this chunk, in bytes */
    uint8_t *bytes;
    size_t size;
    struct dp2_error end_reason; /* DP2_STATUS_OK unless this is the last chunk */
};

/* Initialize by zeroing the queue and opening `decompressor`. */
struct chunk_queue {
    struct decompressor decompressor;
    bool read_ahead;

    struct chunk chunks[QUEUED_CHUNKS];
    uint64_t filled_count, consumed_count; /* in chunks; the caller holds the last one consumed */
    bool threaded, stopping;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
};

/* Releases the previous chunk and returns the next one in `queue`. Do not call it after a chunk whose
 * `end_reason.status` is not DP2_STATUS_OK. */
const struct chunk *chunk_queue_pop(struct chunk_queue *queue);
/* Returns the chunk that chunk_queue_pop will return next. The current chunk of `queue` stays valid. */
const struct chunk *chunk_queue_peek(struct chunk_queue *queue);
/* Discards the chunks of `queue`, so that the next one starts at `checkpoint`. Returns false and sets `error` on
 * failure. */
bool chunk_queue_seek(struct chunk_queue *queue, const struct inflate_checkpoint *checkpoint, struct dp2_error *error);
/* Stops the thread of `queue`, frees its chunks and closes its decompressor. */
void chunk_queue_close(struct chunk_queue *queue);

#endif
