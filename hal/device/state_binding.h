/* Copies a pipeline's state into the open pass. */
#ifndef HAL_DEVICE_STATE_BINDING_H
#define HAL_DEVICE_STATE_BINDING_H

#include "device/device.h"

/* Decodes and binds the textures that the programs of `pipeline` sample. May finish the open pass, so call it before
 * pass_open. Returns false if out of memory. */
bool bind_textures(struct hal_device *device, const struct hal_pipeline *pipeline);
/* Copies the groups in `device->dirty` from `pipeline` to `device->state`. Returns false if out of memory.
 * `draws_lines` is true for line topologies and wireframe triangles. */
bool bind_state(struct hal_device *device, const struct hal_pipeline *pipeline, bool draws_lines);

#endif
