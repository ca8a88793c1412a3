#include "hash_map.h"

#include <assert.h>
#include <string.h>

static unsigned hash_key(const void *key, uint64_t salt)
{
    uint64_t bits;
    memcpy(&bits, key, sizeof bits);
    bits = (bits ^ salt) * 0x9E3779B97F4A7C15u;
    return (unsigned)(((bits ^ bits >> 32) * 0x9E3779B97F4A7C15u) >> 32);
}

#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, length, hash) ((hash) = hash_key(key, map->salt))
#define uthash_malloc(bytes) allocator_allocate(map->allocator, bytes)
#define uthash_free(memory, bytes) allocator_release(map->allocator, memory)
#include <uthash.h>

/* uthash lets chains grow to ten before it adds buckets. Starting with more keeps a game's textures one per bucket. */
#undef HASH_INITIAL_NUM_BUCKETS
#undef HASH_INITIAL_NUM_BUCKETS_LOG2
#define HASH_INITIAL_NUM_BUCKETS_LOG2 9U
#define HASH_INITIAL_NUM_BUCKETS (1U << HASH_INITIAL_NUM_BUCKETS_LOG2)

struct hash_map_node {
    uint64_t key;
    size_t value_bytes;
    UT_hash_handle hh;
    _Alignas(2 * sizeof(void *)) uint8_t value[]; /* as malloc aligns; max_align_t exceeds that on 32-bit Windows */
};

static struct hash_map_node *get_node(const void *value)
{
    return (struct hash_map_node *)((const uint8_t *)value - offsetof(struct hash_map_node, value));
}

void *hash_map_find(const struct hash_map *map, uint64_t key)
{
    struct hash_map_node *node;
    HASH_FIND(hh, map->head, &key, sizeof key, node);
    return node ? node->value : NULL;
}

static void *add_value(struct hash_map *map, uint64_t key, size_t value_bytes)
{
    struct hash_map_node *node =
        hash_map_is_full(map) ? NULL : allocator_allocate(map->allocator, sizeof *node + value_bytes);
    if (!node)
        return NULL;
    /* A capture cannot predict an address, so it cannot choose handles that all share a bucket. */
    if (!map->head)
        map->salt = (uintptr_t)node;
    node->key = key;
    node->value_bytes = value_bytes;
    HASH_ADD(hh, map->head, key, sizeof key, node);
    if (!node->hh.tbl) {
        allocator_release(map->allocator, node);
        return NULL;
    }
    return node->value;
}

void *hash_map_find_or_add(struct hash_map *map, uint64_t key, size_t value_bytes)
{
    void *value = hash_map_find(map, key);
    return value ? value : add_value(map, key, value_bytes);
}

void hash_map_remove(struct hash_map *map, void *value)
{
    if (!value)
        return;
    struct hash_map_node *node = get_node(value);
    assert(map->head && node->hh.tbl == map->head->hh.tbl);
    HASH_DELETE(hh, map->head, node);
    allocator_release(map->allocator, node);
}

void *hash_map_get_next(const struct hash_map *map, const void *value)
{
    struct hash_map_node *node = value ? get_node(value)->hh.next : map->head;
    return node ? node->value : NULL;
}

uint64_t hash_map_get_key(const void *value)
{
    return get_node(value)->key;
}

size_t hash_map_get_count(const struct hash_map *map)
{
    return HASH_COUNT(map->head);
}

bool hash_map_is_full(const struct hash_map *map)
{
    return map->max_count && hash_map_get_count(map) == map->max_count;
}

bool hash_map_copy(struct hash_map *dest, const struct hash_map *source)
{
    assert(!dest->head);
    for (const struct hash_map_node *node = source->head; node; node = node->hh.next) {
        void *copy = add_value(dest, node->key, node->value_bytes);
        if (!copy)
            return false;
        memcpy(copy, node->value, node->value_bytes);
    }
    return true;
}

void hash_map_clear(struct hash_map *map)
{
    struct hash_map_node *node = map->head;
    HASH_CLEAR(hh, map->head);
    for (struct hash_map_node *next; node; node = next) {
        next = node->hh.next;
        allocator_release(map->allocator, node);
    }
}
