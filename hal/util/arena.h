/* A linear allocator whose memory lasts for one render pass. Chunks are reused by the next pass. */
#ifndef HAL_UTIL_ARENA_H
#define HAL_UTIL_ARENA_H

#include "hal_device.h"

#include <assert.h>

struct arena_chunk;

struct arena {
    struct arena_chunk *used_chunks, *free_chunks;
    uint8_t *next;
    size_t available_bytes;
};

/* Starts a new chunk of `arena` with more than `bytes` available, charged to `device`. Returns false if out of
 * memory. */
bool arena_grow(struct arena *arena, struct hal_device *device, size_t bytes);
/* Invalidates every allocation from `arena`, and keeps its standard-size chunks for reuse. */
void arena_reset(struct arena *arena);
/* Frees every chunk of `arena`. */
void arena_destroy(struct arena *arena);

/* Returns space for `bytes` in `arena`, aligned to 16, or NULL if out of memory. The space is not consumed until
 * arena_commit. */
static inline void *arena_reserve(struct arena *arena, struct hal_device *device, size_t bytes)
{
    return bytes < arena->available_bytes || arena_grow(arena, device, bytes) ? arena->next : NULL;
}

/* Consumes `bytes` of `arena`, at most the size of the latest arena_reserve. */
static inline void arena_commit(struct arena *arena, size_t bytes)
{
    bytes = (bytes + 15) & ~(size_t)15;
    assert(bytes <= arena->available_bytes);
    arena->next += bytes;
    arena->available_bytes -= bytes;
}

/* Allocates `bytes` of uninitialized memory from `arena`, aligned to 16. Returns NULL if out of memory. */
static inline void *arena_alloc(struct arena *arena, struct hal_device *device, size_t bytes)
{
    void *memory = arena_reserve(arena, device, bytes);
    if (memory)
        arena_commit(arena, bytes);
    return memory;
}

#endif
