/* Records the frames that the DP2_CAPTURE environment variables select. */
#ifndef D3D_COMMON_RECORDING_H
#define D3D_COMMON_RECORDING_H

#include "common/dll.h"
#include "driver.h"

/* Reads the environment, and starts recording `driver` if frame 0 is selected. An invalid setting is logged and
 * disables recording. */
void recording_configure(struct driver *driver);
/* Returns true while a recording file is open. */
bool recording_is_active(void);
/* Writes `record` to the active recording, if any, and flushes the file. A write error is logged and stops the
 * recording. */
void recording_write_record(const struct capture_record *record);
/* Ends a frame that presented the `width` x `height` X8R8G8B8 `pixels`: writes the screenshot if requested, then starts
 * or stops recording `driver` according to the frame range and the capture key. */
void recording_end_frame(struct driver *driver, const uint32_t *pixels, uint32_t width, uint32_t height);

#endif
