#include "capture/read_ahead.h"

#include <assert.h>
#include <stdlib.h>

/* Returns false if `chunk` is the last. */
static bool fill_chunk(struct decompressor *decompressor, struct chunk *chunk)
{
    assert(decompressor->file || decompressor->gzip);
    if (!chunk->bytes)
        chunk->bytes = malloc(CHUNK_BYTES);
    chunk->size = 0;
    if (chunk->bytes && inflate_checkpoint_copy(&chunk->start, &decompressor->state))
        chunk->size = decompressor_read(decompressor, chunk->bytes, CHUNK_BYTES, &chunk->end_reason);
    else
        dp2_fail_out_of_memory(&chunk->end_reason);
    chunk->input_end = decompressor->state.input_offset;
    return chunk->end_reason.status == DP2_STATUS_OK;
}

static struct chunk *get_chunk(struct chunk_queue *queue, uint64_t sequence_number)
{
    return &queue->chunks[sequence_number % (queue->read_ahead ? QUEUED_CHUNKS : 2)];
}

static void *run_read_ahead_thread(void *argument)
{
    struct chunk_queue *queue = argument;
    pthread_mutex_lock(&queue->lock);
    for (bool has_more_input = true; has_more_input && !queue->stopping;) {
        if (queue->filled_count - queue->consumed_count == QUEUED_CHUNKS - 1) {
            pthread_cond_wait(&queue->changed, &queue->lock);
            continue;
        }
        struct chunk *chunk = get_chunk(queue, queue->filled_count);
        pthread_mutex_unlock(&queue->lock);
        has_more_input = fill_chunk(&queue->decompressor, chunk);
        pthread_mutex_lock(&queue->lock);
        queue->filled_count++;
        pthread_cond_signal(&queue->changed);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

static void destroy_lock(struct chunk_queue *queue)
{
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
}

/* If thread creation fails, the caller continues to fill chunks synchronously. */
static void start_thread(struct chunk_queue *queue)
{
    assert(!queue->threaded);
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->changed, NULL);
    queue->stopping = false;
    queue->threaded = pthread_create(&queue->thread, NULL, run_read_ahead_thread, queue) == 0;
    if (!queue->threaded)
        destroy_lock(queue);
}

static void stop_thread(struct chunk_queue *queue)
{
    if (!queue->threaded)
        return;
    pthread_mutex_lock(&queue->lock);
    queue->stopping = true;
    pthread_cond_signal(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    pthread_join(queue->thread, NULL);
    destroy_lock(queue);
    queue->threaded = false;
}

static const struct chunk *wait_for_chunk(struct chunk_queue *queue, bool consume)
{
    struct chunk *chunk = get_chunk(queue, queue->consumed_count);
    if (queue->threaded) {
        pthread_mutex_lock(&queue->lock);
        while (queue->filled_count == queue->consumed_count)
            pthread_cond_wait(&queue->changed, &queue->lock);
        queue->consumed_count += consume;
        pthread_cond_signal(&queue->changed);
        pthread_mutex_unlock(&queue->lock);
        return chunk;
    }
    bool already_filled = queue->filled_count > queue->consumed_count;
    queue->filled_count += !already_filled;
    queue->consumed_count += consume;
    if (!already_filled && fill_chunk(&queue->decompressor, chunk) && queue->read_ahead)
        start_thread(queue);
    return chunk;
}

const struct chunk *chunk_queue_pop(struct chunk_queue *queue)
{
    return wait_for_chunk(queue, true);
}

const struct chunk *chunk_queue_peek(struct chunk_queue *queue)
{
    return wait_for_chunk(queue, false);
}

bool chunk_queue_seek(struct chunk_queue *queue, const struct inflate_checkpoint *checkpoint, struct dp2_error *error)
{
    stop_thread(queue);
    queue->filled_count = queue->consumed_count = 0;
    return decompressor_seek(&queue->decompressor, checkpoint, error);
}

void chunk_queue_close(struct chunk_queue *queue)
{
    stop_thread(queue);
    for (unsigned i = 0; i < QUEUED_CHUNKS; i++) {
        inflate_checkpoint_clear(&queue->chunks[i].start);
        free(queue->chunks[i].bytes);
    }
    decompressor_close(&queue->decompressor);
}
