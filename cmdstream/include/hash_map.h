/* A hash map from 64-bit keys to values of any size. Iteration follows insertion order, and a value never moves. */
#ifndef HASH_MAP_H
#define HASH_MAP_H

#include "allocator.h"

#include <stdbool.h>
#include <stdint.h>

/* A zeroed map is empty, has no entry limit, and uses malloc. */
struct hash_map {
    const struct allocator *allocator; /* may be NULL; must outlive the entries */
    size_t max_count;                  /* the entry limit, or 0 for none */
    struct hash_map_node *head;
    uint64_t salt;
};

/* Returns the key for a pair of numbers, such as an address space (`high`) and a handle (`low`). */
static inline uint64_t hash_map_make_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* Returns the value of `key` in `map`, or NULL if there is none. */
void *hash_map_find(const struct hash_map *map, uint64_t key);
/* Returns the value of `key` in `map`, after adding a zeroed one of `value_bytes` if there is none. Returns NULL if
 * out of memory or if hash_map_is_full. */
void *hash_map_find_or_add(struct hash_map *map, uint64_t key, size_t value_bytes);
/* Removes and frees `value`, which is a value in `map` or NULL. */
void hash_map_remove(struct hash_map *map, void *value);
/* Returns the value added to `map` after `value`, or the first if `value` is NULL. Returns NULL after the last. */
void *hash_map_get_next(const struct hash_map *map, const void *value);
/* Returns the key of `value`, which is a value in some map. */
uint64_t hash_map_get_key(const void *value);
/* Returns the number of entries in `map`. */
size_t hash_map_get_count(const struct hash_map *map);
/* Returns true if `map` has reached its `max_count`. */
bool hash_map_is_full(const struct hash_map *map);
/* Adds a bytewise copy of each value in `source` to the empty map `dest`. Returns false if out of memory, and `dest`
 * then keeps the values copied so far. */
bool hash_map_copy(struct hash_map *dest, const struct hash_map *source);
/* Frees every entry of `map`, which keeps its allocator and limit and can be reused. */
void hash_map_clear(struct hash_map *map);

/* Declares `type *value` and iterates over `map`. The loop body must not remove `value`. */
#define HASH_MAP_FOR_EACH(type, value, map) \
    for (type *value = hash_map_get_next(map, NULL); value; value = hash_map_get_next(map, value)) /* NOLINT */

#endif
