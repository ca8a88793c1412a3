/* The control vertices of DRAWRECTPATCH and DRAWTRIPATCH, and the cache of patches by handle. */
#ifndef DRIVER_TESSELLATION_PATCH_OBJECT_H
#define DRIVER_TESSELLATION_PATCH_OBJECT_H

#include "dp2_items.h"
#include "hal_draw.h"

struct driver;
struct driver_context;
struct token_item;

/* A private flag of the two tokens: the item caches its patch and draws nothing. Only saved state contains it. */
enum { PATCH_CACHE_ONLY = 1 << 30 };

/* A patch with a copy of its control vertices. It is immutable, so snapshots share it. */
struct patch_object {
    unsigned reference_count;
    unsigned edge_count; /* 3 or 4 */
    bool has_segments;
    float segments[4];
    uint32_t basis, degree;
    uint32_t width, height; /* of a rectangle; 0 for a triangle */
    uint32_t vertex_count, vertex_bytes;
    /* The part of each vertex that comes from each stream. A size is 0 for a stream that was unbound or undeclared. */
    uint32_t stream_offsets[HAL_MAX_STREAMS], stream_bytes[HAL_MAX_STREAMS];
    uint8_t vertices[];
};

/* What one item of DRAWRECTPATCH or DRAWTRIPATCH draws. */
struct patch_draw {
    struct patch_object *object; /* a reference, which the caller releases; NULL if the item is ignored */
    bool is_cache_only, has_segments;
    float segments[4];
};

/* Decodes `item` of driver->token. Creates its patch from the current streams and caches it, or finds it in the cache.
 * The result has no object, after a diagnostic, if the item is invalid or memory is exhausted. */
struct patch_draw drv_resolve_patch(struct driver *driver, const struct token_item *item);
/* Removes the patch `handle` from the cache of `context`. An unknown `handle` is ignored. */
void drv_delete_patch(struct driver_context *context, uint32_t handle);
/* Releases one reference to `object`, which may be NULL, and frees it after the last. */
void drv_release_patch_object(struct patch_object *object);

#endif
