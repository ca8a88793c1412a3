#include "util/thread_pool.h"

#include "util/cpu.h"

#include <assert.h>

/* Tens of microseconds: approximately the cost of sleeping and waking. */
enum { SPINS_BEFORE_SLEEP = 1500 };

static void broadcast_condition(struct thread_pool *pool, pthread_cond_t *condition)
{
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(condition);
    pthread_mutex_unlock(&pool->lock);
}

static bool try_run_task(struct thread_pool *pool, struct task_queue *queue, unsigned thread_index)
{
    uint64_t task_index = queue->claimed_count;
    do {
        if (task_index >= queue->added_count)
            return false;
    } while (!atomic_compare_exchange_weak(&queue->claimed_count, &task_index, task_index + 1));
    queue->run(queue->context, (unsigned)(task_index - queue->first_task), thread_index);
    if (++queue->completed_count == queue->added_count && pool->owner_sleeping)
        broadcast_condition(pool, &pool->work_done);
    return true;
}

static struct task_queue *find_pending_queue(struct thread_pool *pool)
{
    for (struct task_queue *queue = pool->queues; queue < pool->queues + QUEUE_COUNT; queue++)
        if (queue->claimed_count < queue->added_count)
            return queue;
    return NULL;
}

/* A 32-bit Windows thread starts with a stack that is not aligned for vectors. */
#ifdef __i386__
__attribute__((force_align_arg_pointer))
#endif
static void *
run_worker(void *argument)
{
    struct thread_pool *pool = argument;
    unsigned thread_index = ++pool->started_count;
    hal_float_mode_enter();
    for (unsigned spin_count = 0; !pool->stopping;) {
        struct task_queue *queue = find_pending_queue(pool);
        if (queue) {
            try_run_task(pool, queue, thread_index);
            spin_count = 0;
        } else if (spin_count++ < SPINS_BEFORE_SLEEP) {
            cpu_relax();
        } else {
            pthread_mutex_lock(&pool->lock);
            pool->sleeping_count++;
            while (!pool->stopping && !find_pending_queue(pool))
                pthread_cond_wait(&pool->work_added, &pool->lock);
            pool->sleeping_count--;
            pthread_mutex_unlock(&pool->lock);
        }
    }
    return NULL;
}

void thread_pool_start(struct thread_pool *pool, unsigned thread_count)
{
    assert(thread_count <= HAL_MAX_THREADS);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_added, NULL);
    pthread_cond_init(&pool->work_done, NULL);
    pool->thread_count = 1;
    while (pool->thread_count < thread_count &&
           !pthread_create(&pool->threads[pool->thread_count], NULL, run_worker, pool))
        pool->thread_count++;
}

void thread_pool_stop(struct thread_pool *pool)
{
    pool->stopping = true;
    broadcast_condition(pool, &pool->work_added);
    for (unsigned i = 1; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->work_done);
    pthread_cond_destroy(&pool->work_added);
    pthread_mutex_destroy(&pool->lock);
}

void thread_pool_open_queue(struct thread_pool *pool, enum queue_id queue_id, task_function *run, void *context)
{
    struct task_queue *queue = &pool->queues[queue_id];
    assert(queue->completed_count == queue->added_count);
    queue->first_task = queue->added_count;
    queue->run = run;
    queue->context = context;
}

void thread_pool_add_tasks(struct thread_pool *pool, enum queue_id queue_id, unsigned task_count)
{
    assert(!task_count || pool->queues[queue_id].run);
    pool->queues[queue_id].added_count += task_count;
    if (pool->sleeping_count)
        broadcast_condition(pool, &pool->work_added);
}

void thread_pool_drain_queue(struct thread_pool *pool, enum queue_id queue_id)
{
    struct task_queue *queue = &pool->queues[queue_id];
    if (queue->completed_count == queue->added_count)
        return;
    uint64_t mode = hal_float_mode_enter();
    for (unsigned spin_count = 0; queue->completed_count < queue->added_count && spin_count < SPINS_BEFORE_SLEEP;) {
        /* While the last geometry jobs finish, run tile tasks of the previous pass. */
        if (!try_run_task(pool, queue, 0) &&
            !(queue_id == QUEUE_GEOMETRY && try_run_task(pool, &pool->queues[QUEUE_TILES], 0))) {
            cpu_relax();
            spin_count++;
        }
    }
    hal_float_mode_leave(mode);

    pthread_mutex_lock(&pool->lock);
    pool->owner_sleeping = true;
    while (queue->completed_count < queue->added_count)
        pthread_cond_wait(&pool->work_done, &pool->lock);
    pool->owner_sleeping = false;
    pthread_mutex_unlock(&pool->lock);
}
