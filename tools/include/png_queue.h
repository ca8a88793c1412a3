/* Compresses and writes images on worker threads while the caller renders more. */
#ifndef TOOLS_PNG_QUEUE_H
#define TOOLS_PNG_QUEUE_H

#include "image.h"

struct png_queue;

/* Creates a queue with `threads` threads, including the caller's, which writes images when the queue is full. Pending
 * images use at most `max_bytes` between calls. Returns NULL if out of memory. */
struct png_queue *png_queue_create(unsigned threads, uint64_t max_bytes);
/* Queues `image` for writing to `path`, takes ownership of its pixels and zeroes it. Returns false once any image has
 * failed. */
bool png_queue_add(struct png_queue *queue, struct image *image, const char *path);
/* Waits for all images and frees `queue`. Returns false, with the first failure in `error`, unless all were written. */
bool png_queue_finish(struct png_queue *queue, struct dp2_error *error);

#endif
