/* An incremental hash of every bit of an image. Each tile has its own hash, so only changed tiles are read again. */
#ifndef TOOLS_IMAGE_IMAGE_HASH_H
#define TOOLS_IMAGE_IMAGE_HASH_H

#include "driver.h"

/* Starts zeroed. */
struct image_hasher {
    struct hal_image image;
    uint32_t tile_count_x, tile_count_y;
    uint64_t *tile_hashes;
    atomic_bool *valid; /* one per tile */
};

/* Mixes the pixels, size and format of `image`, which belongs to `driver`, into `hash`. An image without a surface
 * resets `hasher` instead. Returns false if out of memory. */
bool image_hasher_add_image(struct image_hasher *hasher, const struct driver *driver, struct hal_image image,
                            uint64_t *hash);
/* Marks the tile that contains pixel (`x`, `y`) of the last hashed image as dirty. Any thread may call it. */
void image_hasher_invalidate_pixel(struct image_hasher *hasher, int32_t x, int32_t y);
/* Marks every tile as dirty, and frees the memory of `hasher`. */
void image_hasher_reset(struct image_hasher *hasher);

#endif
