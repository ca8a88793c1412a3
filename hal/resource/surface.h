/* The private structure of a surface, and the functions that open its images for reading and writing. */
#ifndef HAL_RESOURCE_SURFACE_H
#define HAL_RESOURCE_SURFACE_H

#include "resource/image_storage.h"
#include "texture_cache/decoded_texture.h"

/* The blobs that struct image_storage describes. Either may be NULL. */
struct image_memory {
    uint8_t *rows, *tiles;
};

struct texel_cache {
    struct decoded_texture *texels;
    uint16_t valid_levels[HAL_CUBE_FACES]; /* a bit for each image whose texels are up to date */
    /* A bit for each image whose decoding has been added to the work count. A clone always inherits these. */
    uint16_t counted_levels[HAL_CUBE_FACES];
    /* The parameters that `texels` was decoded with. */
    uint32_t *palette_entries; /* a blob */
    bool palette_has_alpha, degamma_luma;
    struct hal_color_key key;
};

enum { KEY_MODE_COUNT = HAL_KEY_MASK + 1 };

struct hal_surface {
    struct hal_device *device;
    struct hal_surface_params params;
    struct texel_cache caches[KEY_MODE_COUNT]; /* a draw may sample with two key modes */
    struct image_memory images[];
};

/* Returns the first rule that `params` violates, as a string literal, or NULL if they are valid. */
const char *surface_find_violated_rule(const struct hal_surface_params *params);

/* Returns the number of faces of `surface`: 6 for a cube, otherwise 1. */
static inline unsigned surface_get_face_count(const struct hal_surface *surface)
{
    return surface->params.kind == HAL_SURFACE_CUBE ? HAL_CUBE_FACES : 1;
}

/* Returns the x and y extent of `box`. */
static inline struct hal_rect box_to_rect(struct hal_box box)
{
    return (struct hal_rect){(int32_t)box.x, (int32_t)box.y, (int32_t)(box.x + box.width),
                             (int32_t)(box.y + box.height)};
}

/* Returns the box that covers `rect` in the first `slices` slices. */
static inline struct hal_box rect_to_box(struct hal_rect rect, uint32_t slices)
{
    return (struct hal_box){rect.left, rect.top, 0, rect.right - rect.left, rect.bottom - rect.top, slices};
}

/* Waits for draws to `image`, and returns its storage, which is valid until the image is next opened for writing. */
struct image_storage image_open_for_reading(struct hal_image image);
/* Waits for draws to `image`, allocates or unshares its storage, and describes that in `out`. The caller must then call
 * texture_cache_invalidate or texture_cache_update. Returns false if out of memory. */
bool image_open_for_writing(struct hal_image image, struct image_storage *out);

/* The source and destination of a copy, which may be the same image. */
struct image_transfer {
    struct image_storage source, dest;
    struct image_memory retained_source; /* the original pixels, if the rectangles overlap */
};

/* Opens `source` for reading `source_rect` and `dest` for writing `dest_rect`, in `transfer`. Returns false if out of
 * memory; otherwise the caller must call transfer_end. */
bool transfer_begin(struct image_transfer *transfer, struct hal_image dest, struct hal_rect dest_rect,
                    struct hal_image source, struct hal_rect source_rect);
/* Releases the memory that `transfer` retained. */
void transfer_end(struct image_transfer *transfer);
/* Makes `dest` share the memory of `source`, copy-on-write. Both must have the same size and layout. */
void image_share_memory(struct hal_image dest, struct hal_image source);

/* Calls `task` with `context` for each band, one tile high, of each slice of `box`. Large boxes run in parallel. */
void for_each_band(struct hal_device *device, struct hal_box box,
                   void (*task)(void *context, struct hal_rect band, uint32_t z), void *context);

/* Marks the decoded texels of `image` as dirty, so that they are decoded again when next sampled. */
void texture_cache_invalidate(struct hal_image image);
/* Invalidates the decoded texels of `image` after a write to `box`, and decodes eagerly if a draw is likely to sample
 * it. */
void texture_cache_update(struct hal_image image, struct hal_box box);

#endif
