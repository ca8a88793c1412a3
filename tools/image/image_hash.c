#include "image/image_hash.h"

#include <stdlib.h>
#include <xxhash.h>

/* TILE_SIZE is part of the golden format. */
enum { TILE_SIZE = 64, BATCH_SIZE = 512 };

_Static_assert((int)TILE_SIZE <= (int)HAL_MAX_REGION_DIMENSION, "the HAL reads a tile at once");

void image_hasher_reset(struct image_hasher *hasher)
{
    free(hasher->tile_hashes);
    free(hasher->valid);
    memset(hasher, 0, sizeof *hasher);
}

void image_hasher_invalidate_pixel(struct image_hasher *hasher, int32_t x, int32_t y)
{
    uint32_t column = (uint32_t)x / TILE_SIZE, row = (uint32_t)y / TILE_SIZE;
    atomic_bool *valid = column < hasher->tile_count_x && row < hasher->tile_count_y
                             ? &hasher->valid[row * hasher->tile_count_x + column]
                             : NULL;
    if (valid && atomic_load_explicit(valid, memory_order_relaxed))
        atomic_store_explicit(valid, false, memory_order_relaxed);
}

static bool select_image(struct image_hasher *hasher, struct hal_image image)
{
    if (hasher->image.surface == image.surface && hasher->image.face == image.face &&
        hasher->image.level == image.level)
        return true;
    image_hasher_reset(hasher);
    struct hal_box box = hal_image_get_box(image);
    uint32_t tile_count_x = (box.width + TILE_SIZE - 1) / TILE_SIZE,
             tile_count_y = (box.height + TILE_SIZE - 1) / TILE_SIZE;
    *hasher = (struct image_hasher){image, tile_count_x, tile_count_y,
                                    calloc((size_t)tile_count_x * tile_count_y, sizeof *hasher->tile_hashes),
                                    calloc((size_t)tile_count_x * tile_count_y, sizeof *hasher->valid)};
    if (!hasher->tile_hashes || !hasher->valid)
        image_hasher_reset(hasher);
    return hasher->tile_hashes;
}

/* Tiles that are read in parallel. */
struct batch {
    unsigned count;
    struct hal_rect rects[BATCH_SIZE];
    uint64_t *hashes[BATCH_SIZE];
};

static void hash_slice(void *user, unsigned tile_index, const void *bytes, size_t size)
{
    uint64_t *hash = ((struct batch *)user)->hashes[tile_index];
    *hash = XXH3_64bits_withSeed(bytes, size, *hash);
}

static void update_tile_hashes(const struct image_hasher *hasher)
{
    const struct hal_rect image_rect = hal_image_get_rect(hasher->image);
    struct batch batch;
    uint64_t float_mode = hal_float_mode_enter();
    for (uint32_t i = 0, count = hasher->tile_count_x * hasher->tile_count_y; i < count;) {
        for (batch.count = 0; i < count && batch.count < BATCH_SIZE; i++) {
            if (hasher->valid[i])
                continue;
            int32_t x = (int32_t)(i % hasher->tile_count_x * TILE_SIZE),
                    y = (int32_t)(i / hasher->tile_count_x * TILE_SIZE);
            batch.rects[batch.count] =
                hal_rect_intersect((struct hal_rect){x, y, x + TILE_SIZE, y + TILE_SIZE}, image_rect);
            batch.hashes[batch.count++] = &hasher->tile_hashes[i];
            hasher->tile_hashes[i] = 0;
            hasher->valid[i] = true;
        }
        hal_image_read_regions(hasher->image, batch.rects, batch.count, hash_slice, &batch);
    }
    hal_float_mode_leave(float_mode);
}

bool image_hasher_add_image(struct image_hasher *hasher, const struct driver *driver, struct hal_image image,
                            uint64_t *hash)
{
    if (!image.surface) {
        image_hasher_reset(hasher);
        return true;
    }
    if (!select_image(hasher, image))
        return false;
    update_tile_hashes(hasher);
    size_t count = (size_t)hasher->tile_count_x * hasher->tile_count_y;
    uint64_t layout_key =
        (uint64_t)hal_surface_get_params(image.surface)->format.code << 32 | hal_image_get_box(image).width;
    *hash = XXH3_64bits_withSeed(hasher->tile_hashes, count * sizeof *hasher->tile_hashes, *hash ^ layout_key);
    return !hal_check_lost_work(driver_get_device(driver));
}
