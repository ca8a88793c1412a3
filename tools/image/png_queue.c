#include "png_queue.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

struct job {
    struct job *next;
    struct image image;
    char path[];
};

struct png_queue {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct job *pending;
    unsigned pending_count;
    uint64_t pending_bytes, max_bytes;
    bool finishing;
    struct dp2_error error; /* the first failure */
    unsigned worker_count;
    pthread_t workers[];
};

/* Writes the oldest pending image, or waits for a change if there is none. The lock is held before and after. */
static void write_next_or_wait(struct png_queue *queue)
{
    struct job *job = queue->pending;
    if (!job) {
        pthread_cond_wait(&queue->changed, &queue->lock);
        return;
    }
    queue->pending = job->next;
    queue->pending_count--;
    pthread_mutex_unlock(&queue->lock);
    struct dp2_error error;
    bool written = image_write_png(&job->image, job->path, &error);
    pthread_mutex_lock(&queue->lock);

    if (!written && queue->error.status == DP2_STATUS_OK)
        queue->error = error;
    queue->pending_bytes -= image_get_bytes(&job->image);
    image_free(&job->image);
    free(job);
    pthread_cond_broadcast(&queue->changed);
}

static void *run_worker(void *argument)
{
    struct png_queue *queue = argument;
    pthread_mutex_lock(&queue->lock);
    while (queue->pending || !queue->finishing)
        write_next_or_wait(queue);
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

struct png_queue *png_queue_create(unsigned threads, uint64_t max_bytes)
{
    struct png_queue *queue = malloc(sizeof *queue + threads * sizeof *queue->workers);
    if (!queue)
        return NULL;
    *queue = (struct png_queue){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .max_bytes = max_bytes};
    while (queue->worker_count + 1 < threads &&
           pthread_create(&queue->workers[queue->worker_count], NULL, run_worker, queue) == 0)
        queue->worker_count++;
    return queue;
}

bool png_queue_add(struct png_queue *queue, struct image *image, const char *path)
{
    size_t path_bytes = strlen(path) + 1;
    struct job *job = malloc(sizeof *job + path_bytes);
    pthread_mutex_lock(&queue->lock);
    if (job) {
        *job = (struct job){.image = *image};
        memcpy(job->path, path, path_bytes);
        LL_APPEND(queue->pending, job);
        queue->pending_count++;
        queue->pending_bytes += image_get_bytes(image);
        *image = (struct image){0};
        pthread_cond_broadcast(&queue->changed);
    } else {
        if (queue->error.status == DP2_STATUS_OK)
            dp2_fail(&queue->error, DP2_STATUS_OUT_OF_MEMORY, "%s: out of memory", path);
        image_free(image);
    }
    /* Two images stay queued per worker, so that none is idle while the caller writes one and renders the next. */
    while (queue->pending_count > 2 * queue->worker_count || queue->pending_bytes > queue->max_bytes)
        write_next_or_wait(queue);
    bool written = queue->error.status == DP2_STATUS_OK;
    pthread_mutex_unlock(&queue->lock);
    return written;
}

bool png_queue_finish(struct png_queue *queue, struct dp2_error *error)
{
    pthread_mutex_lock(&queue->lock);
    queue->finishing = true;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    run_worker(queue);
    for (unsigned i = 0; i < queue->worker_count; i++)
        pthread_join(queue->workers[i], NULL);
    *error = queue->error;
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
    free(queue);
    return error->status == DP2_STATUS_OK;
}
