/* The limits of a hash_map whose keys come from a capture. */
#ifndef TOOLS_STREAM_HANDLE_MAP_H
#define TOOLS_STREAM_HANDLE_MAP_H

#include "hash_map.h"
#include "memory_limit.h"

enum { MAX_HANDLE_COUNT = 1 << 20 };

/* Returns the value of `key` in `map`, after adding a zeroed one of `value_bytes` if there is none. `map` starts
 * zeroed; its entries are charged to the memory budget. Returns NULL if out of memory or at MAX_HANDLE_COUNT. */
static inline void *handle_map_add(struct hash_map *map, uint64_t key, size_t value_bytes, struct dp2_error *error)
{
    map->allocator = &memory_allocator;
    map->max_count = MAX_HANDLE_COUNT;
    void *value = hash_map_find_or_add(map, key, value_bytes);
    if (!value && hash_map_is_full(map))
        dp2_fail(error, DP2_STATUS_TOO_LARGE, "the number of surfaces, shaders or contexts exceeds the limit of %d",
                 MAX_HANDLE_COUNT);
    else if (!value)
        dp2_fail_out_of_memory(error);
    return value;
}

#endif
