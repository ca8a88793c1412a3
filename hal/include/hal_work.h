/* A device's work count and its limit. One unit is roughly 0.05 ns of one core. The count is an estimate that depends
 * only on the submitted commands, never on the instruction set, thread count, memory limit or cache state. */
#ifndef HAL_WORK_H
#define HAL_WORK_H

#include "hal_device.h"

/* A limit other than UINT64_MAX must be below this, the value at which one term of the count saturates. */
#define HAL_MAX_WORK (UINT64_C(1) << 52)

/* Once the sum of the two counts exceeds `limit`, draws and clears that have not reached the tiles are discarded. */
struct hal_work_counter {
    uint64_t limit;        /* UINT64_MAX for none */
    uint64_t caller_count; /* added by the thread that uses the device */
    /* Vertices and pixels, added by geometry jobs before any of those pixels is drawn; and loop iterations, added
     * as they run. */
    _Alignas(64) _Atomic uint64_t geometry_count;
};

/* Returns the counter of `device`, which starts at 0 with no limit. Set the limit before the first draw. */
struct hal_work_counter *hal_get_work_counter(struct hal_device *device);
/* Waits for all queued geometry jobs of `device`, so that the count includes them. Does not wait for tiles. */
void hal_finish_geometry(struct hal_device *device);
/* Waits until the count of `device` includes all queued draws: for their geometry jobs, and for their pixels if a pixel
 * program has loops. */
void hal_complete_work_count(struct hal_device *device);
/* Flushes the queued draws of `device` under the old count, then replaces the count with `count`. */
void hal_reset_work_count(struct hal_device *device, uint64_t count);

/* Returns the total of `counter`: a lower bound, unless hal_complete_work_count was called after the last draw. */
static inline uint64_t hal_get_work_count(const struct hal_work_counter *counter)
{
    return counter->caller_count + atomic_load_explicit(&counter->geometry_count, memory_order_relaxed);
}

static inline bool hal_is_over_work_limit(const struct hal_work_counter *counter)
{
    return hal_get_work_count(counter) > counter->limit;
}

#endif
