#ifndef HAL_RESOURCE_BUFFER_H
#define HAL_RESOURCE_BUFFER_H

#include "hal_buffer.h"

struct hal_buffer {
    struct hal_device *device;
    uint8_t *bytes; /* a blob */
    /* While this is positive, draws copy their vertices and subtract the bytes copied, so that the next write need not
     * wait for them. A write to a buffer that is in use resets it; without further writes it falls to 0. */
    size_t copy_allowance_bytes;
};

#endif
