/* Worker threads that run indexed tasks from a few queues. Only the owner, the thread that uses the device, calls these
 * functions; it also runs tasks while it waits. */
#ifndef HAL_UTIL_THREAD_POOL_H
#define HAL_UTIL_THREAD_POOL_H

#include "hal_device.h"

#include <pthread.h>

/* In order of decreasing priority. */
enum queue_id { QUEUE_PARALLEL_FOR, QUEUE_GEOMETRY, QUEUE_TILES, QUEUE_COUNT };

typedef void task_function(void *context, unsigned task_index, unsigned thread_index);

/* The counters are monotonic, so a thread that was suspended for a whole batch cannot claim a task of that batch. */
struct task_queue {
    _Alignas(64) _Atomic uint64_t added_count, claimed_count, completed_count;
    uint64_t first_task;
    task_function *run;
    void *context;
};

struct thread_pool {
    struct task_queue queues[QUEUE_COUNT];
    pthread_mutex_t lock;
    pthread_cond_t work_added, work_done;
    _Atomic unsigned sleeping_count, started_count;
    _Atomic bool owner_sleeping, stopping;
    unsigned thread_count; /* the owner is thread 0 */
    pthread_t threads[HAL_MAX_THREADS];
};

/* Initializes the zeroed `pool` with `thread_count` threads, including the caller, or as many as the system allows. */
void thread_pool_start(struct thread_pool *pool, unsigned thread_count);
/* Joins the worker threads of `pool`, and destroys its mutex and condition variables. */
void thread_pool_stop(struct thread_pool *pool);
/* Starts a batch on `queue_id`, which must be drained. Tasks are indexed from 0, and each calls `run` with
 * `context`. */
void thread_pool_open_queue(struct thread_pool *pool, enum queue_id queue_id, task_function *run, void *context);
/* Appends `task_count` tasks to the batch on `queue_id`, and wakes sleeping workers. */
void thread_pool_add_tasks(struct thread_pool *pool, enum queue_id queue_id, unsigned task_count);
/* Runs tasks on the calling thread until every task on `queue_id` has completed. */
void thread_pool_drain_queue(struct thread_pool *pool, enum queue_id queue_id);

#endif
