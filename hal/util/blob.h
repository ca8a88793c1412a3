/* Reference-counted allocations (blobs), which queued draws and snapshots share copy-on-write. A blob from hal_alloc
 * starts with one reference, and hal_free releases one. Reference counts are not atomic: only the thread that uses the
 * device may share a blob. */
#ifndef HAL_UTIL_BLOB_H
#define HAL_UTIL_BLOB_H

#include "hal_device.h"

/* A vector load may read this far past the end of a blob. */
enum { BLOB_PADDING_BYTES = 64 };

/* Adds a reference to `memory`, which may be NULL, and returns it. */
void *blob_retain(void *memory);
/* Returns true if `memory` has more than one reference. */
bool blob_is_shared(const void *memory);
/* Returns the requested size of `memory` in bytes. */
size_t blob_get_size(const void *memory);
/* Returns an unshared copy of `memory`, charged to `device`, or NULL if out of memory. */
void *blob_copy(struct hal_device *device, const void *memory);
/* Allocates an uninitialized blob of `bytes`, charged to `device`. Returns NULL if out of memory. */
void *blob_alloc(struct hal_device *device, size_t bytes);
/* Allocates a zeroed blob of `bytes` outside any budget, for the device itself. Returns NULL if out of memory. */
void *blob_alloc_unbudgeted(size_t bytes);

#endif
