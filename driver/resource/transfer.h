/* RESZ: the copy that a render state triggers. */
#ifndef DRIVER_RESOURCE_TRANSFER_H
#define DRIVER_RESOURCE_TRANSFER_H

#include "driver_state.h"

/* Returns true if setting the render state `state` to `value` is the RESZ command, which changes no state. */
static inline bool drv_is_depth_resolve(uint32_t state, uint32_t value)
{
    return state == DP2_RS_POINTSIZE && value == 0x7fa05000;
}

/* Copies the first sample of the current context's depth buffer to the texture of sampler 0. Does nothing unless both
 * are bound, and are different surfaces with depth formats. Reports failure as a diagnostic. */
void drv_resolve_depth(struct driver *driver);

#endif
