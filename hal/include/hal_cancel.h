/* Cancellation of a device's draws and clears. Only hal_cancel and hal_is_cancelled may be called from any thread. */
#ifndef HAL_CANCEL_H
#define HAL_CANCEL_H

#include "hal_device.h"

/* Makes `device` discard its queued, running and future draws and clears, until hal_resume. The contents of their
 * targets and of copies of those targets, and the result of hal_get_samples_passed, become undefined. */
void hal_cancel(struct hal_device *device);
/* Returns true if hal_cancel was called for `device` since the last hal_resume. A result that was read from a surface
 * is complete if this returns false afterwards. */
bool hal_is_cancelled(const struct hal_device *device);
/* Waits until the cancelled `device` has discarded its queued work, then clears the cancellation flag. */
void hal_resume(struct hal_device *device);

#endif
