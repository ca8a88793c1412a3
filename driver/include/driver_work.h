/* The limit on one frame's work, in the units of hal_work.h. Each FLIP resets the count. */
#ifndef DRIVER_WORK_PUBLIC_H
#define DRIVER_WORK_PUBLIC_H

#include "driver.h"

/* The limit for a capture, unless the user sets another. */
#define DRIVER_DEFAULT_MAX_WORK (UINT64_C(1) << 40)

/* Sets the limit of `driver` to `max_work`, including for the frame in progress. 0, or HAL_MAX_WORK and above, is no
 * limit. */
void driver_set_max_work(struct driver *driver, uint64_t max_work);
/* Returns the work count of the frame in progress in `driver` or, after a FLIP, of the frame just ended. */
uint64_t driver_get_frame_work(struct driver *driver);

#endif
