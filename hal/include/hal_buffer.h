/* Vertex and index buffers. Their storage is copy-on-write, shared with queued draws and with clones. */
#ifndef HAL_BUFFER_H
#define HAL_BUFFER_H

#include "hal_device.h"

struct hal_buffer;

/* Creates a zero-filled buffer of `bytes` on `device`. Returns NULL if out of memory. */
struct hal_buffer *hal_buffer_create(struct hal_device *device, size_t bytes);
/* Creates a copy-on-write clone of `buffer`. Returns NULL if out of memory. */
struct hal_buffer *hal_buffer_clone(const struct hal_buffer *buffer);
/* Frees `buffer`, which may be NULL or still in use by queued draws. */
void hal_buffer_destroy(struct hal_buffer *buffer);
/* Returns the size of `buffer` in bytes. */
size_t hal_buffer_get_size(const struct hal_buffer *buffer);
/* Returns the contents of `buffer`. The pointer is valid until `buffer` is next mapped for writing or destroyed. */
const uint8_t *hal_buffer_map_for_read(const struct hal_buffer *buffer);
/* Returns the contents of `buffer` for writing, or NULL if out of memory. Earlier draws and clones do not see the
 * writes. The pointer is valid until the next call that uses `buffer`. */
uint8_t *hal_buffer_map_for_write(struct hal_buffer *buffer);

#endif
