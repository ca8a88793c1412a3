#include "util/arena.h"

#include "util/blob.h"

enum { CHUNK_BYTES = 1 << 20, CHUNK_HEADER_BYTES = 64 };

struct arena_chunk {
    struct arena_chunk *next;
};

bool arena_grow(struct arena *arena, struct hal_device *device, size_t bytes)
{
    size_t required_bytes = (bytes + CHUNK_HEADER_BYTES + 16) & ~(size_t)15;
    struct arena_chunk *chunk = arena->free_chunks;
    if (chunk && required_bytes <= CHUNK_BYTES)
        arena->free_chunks = chunk->next;
    else
        chunk = blob_alloc(device, required_bytes > CHUNK_BYTES ? required_bytes : CHUNK_BYTES);
    if (!chunk)
        return false;
    chunk->next = arena->used_chunks;
    arena->used_chunks = chunk;
    arena->next = (uint8_t *)chunk + CHUNK_HEADER_BYTES;
    arena->available_bytes = blob_get_size(chunk) - CHUNK_HEADER_BYTES;
    return true;
}

void arena_reset(struct arena *arena)
{
    while (arena->used_chunks) {
        struct arena_chunk *chunk = arena->used_chunks;
        arena->used_chunks = chunk->next;
        if (blob_get_size(chunk) == CHUNK_BYTES) {
            chunk->next = arena->free_chunks;
            arena->free_chunks = chunk;
        } else {
            hal_free(chunk);
        }
    }
    arena->available_bytes = 0;
}

void arena_destroy(struct arena *arena)
{
    arena_reset(arena);
    while (arena->free_chunks) {
        struct arena_chunk *chunk = arena->free_chunks;
        arena->free_chunks = chunk->next;
        hal_free(chunk);
    }
}
