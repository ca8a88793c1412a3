/* Storage of textures and surfaces. The driver and the runtime can each have a copy. In the default pool the driver's
 * copy is authoritative, and a lock reads and writes it. In other pools the runtime's copy is, and a draw uploads the
 * changed region. A standalone surface is the only image of an internal texture. */
#ifndef D3D_RESOURCE_TEXTURE_H
#define D3D_RESOURCE_TEXTURE_H

#include "dp2_items.h"
#include "hal_surface.h"
#include "resource/format.h"
#include "resource/resource.h"
#include "wsi/gdi.h"

/* One level of one face: a surface or a volume. */
struct image {
    struct object object;
    struct texture *texture;
    UINT face, level;
    struct hal_box size;
    size_t offset; /* in bytes, within the runtime's copy */
    struct hal_pitches pitches;
    uint32_t view_handle; /* the driver's handle for this image; 0 until a token needs it */
    bool locked;
    struct hal_box lock_box; /* the region to upload after the unlock */
};

struct texture {
    struct resource resource;
    const struct hal_format *format;
    UINT face_count, level_count, sample_count;
    D3DMULTISAMPLE_TYPE multisample;
    DWORD quality;
    bool lockable;
    bool written_by_driver; /* the runtime's copy may be out of date */
    bool generates_mipmaps, mipmaps_dirty;
    D3DTEXTUREFILTERTYPE mipmap_filter;
    DWORD lod;
    uint32_t palette_handle;  /* the palette that is bound to it in the driver */
    struct object *container; /* a back buffer's swap chain, without a reference */
    struct image *dc_image;
    struct gdi_dc dc;
    /* Per face, in pixels of the top level: the region to upload, and the region that UpdateTexture would copy. */
    struct hal_box upload_boxes[HAL_CUBE_FACES], dirty_boxes[HAL_CUBE_FACES];
    bool needs_upload;
    struct image images[];
};

struct texture_params {
    D3DRESOURCETYPE type;
    UINT width, height, depth, level_count;
    DWORD usage;
    D3DFORMAT format;
    D3DPOOL pool;
    D3DMULTISAMPLE_TYPE multisample;
    DWORD quality;
    bool lockable; /* lockable regardless of pool and usage */
};

/* Creates a texture on `device`, and stores it in `out` with one private reference that the caller owns. A
 * `params->level_count` of 0 means a full mip chain. Returns D3DERR_INVALIDCALL for invalid `params`, or an
 * out-of-memory code. */
HRESULT texture_create(struct device *device, const struct texture_params *params, struct texture **out);
/* Frees what the texture `object` owns. This is the `destroy` callback of the texture classes. */
void texture_destroy(struct object *object);
/* Returns the image of `texture` at `face` and `level`, or NULL if either is out of range. */
struct image *texture_get_image(struct texture *texture, UINT face, UINT level);

/* Returns the driver's handle for `texture`, creating the driver's copy if needed. Returns 0 for the scratch pool, or
 * if the driver rejects the surface. */
uint32_t texture_ensure_handle(struct texture *texture);
/* Returns the driver's handle for `image`: its texture's for level 0 of face 0, otherwise a view created on first
 * use. */
uint32_t image_ensure_handle(struct image *image);

/* Updates the driver's copy of `texture`, and regenerates its automatic mipmaps if they are dirty. */
void texture_upload(struct texture *texture);
/* Marks all of `texture` for upload. Does nothing in the default pool. */
void texture_evict(struct texture *texture);
/* Marks `box`, in pixels of `image`, for upload and for UpdateTexture. Does nothing in the default pool. */
void image_mark_dirty(struct image *image, struct hal_box box);
/* Records that a token has drawn, cleared or copied to `image`, which may be NULL. */
void image_mark_written(struct image *image);

/* Returns true if `box` is not empty and lies inside `image`. */
bool image_contains_box(const struct image *image, struct hal_box box);
/* Returns true if each edge of `box` lies on a block boundary or on an edge of `image`. */
bool image_is_box_aligned(const struct image *image, struct hal_box box);
/* Converts `box` to `image`, which is `level_count` mip levels smaller: rounds outward to whole blocks and clamps to
 * `image`. For a planar format, returns the whole image. */
struct hal_box image_minify_box(const struct image *image, struct hal_box box, UINT level_count);

/* Locks `box` of `image` (NULL for all) with the D3DLOCK `flags`, and stores the address of its first pixel in `bits`.
 * Returns D3DERR_INVALIDCALL if `image` is locked, its texture has a DC or `box` is invalid, or E_OUTOFMEMORY. */
HRESULT image_lock(struct image *image, const struct hal_box *box, DWORD flags, void **bits);
/* Unlocks `image`, and uploads the locked region or marks it for upload. Returns D3DERR_INVALIDCALL if `image` is not
 * locked, or E_OUTOFMEMORY. */
HRESULT image_unlock(struct image *image);
/* Copies `box` of `source` to pixel (`x`, `y`, `z`) of `dest`, between their authoritative copies. The formats must
 * have one block layout, and both regions must be in bounds. Returns E_OUTOFMEMORY if the transfer fails. */
HRESULT image_copy(struct image *dest, UINT x, UINT y, UINT z, struct image *source, struct hal_box box);
/* Emits a BLT that stretches, converts or resolves `source_box` of `source` to `dest_box` of `dest` with `filter`. Both
 * images must be in the default pool. */
void image_blit(struct image *dest, struct hal_box dest_box, struct image *source, struct hal_box source_box,
                D3DTEXTUREFILTERTYPE filter);

/* Returns the x and y extent of `box` as a rectangle. */
static inline struct dp2_rect convert_box_to_rect(struct hal_box box)
{
    return (struct dp2_rect){(int32_t)box.x, (int32_t)box.y, (int32_t)(box.x + box.width),
                             (int32_t)(box.y + box.height)};
}

/* Returns `rect` as a box of depth 1. An inverted `rect` produces a box that no image contains. */
static inline struct hal_box convert_rect_to_box(const RECT *rect)
{
    return (struct hal_box){
        rect->left, rect->top, 0, (uint32_t)rect->right - rect->left, (uint32_t)rect->bottom - rect->top, 1};
}

/* Returns `rect` as a box, or all of `image` if `rect` is NULL. */
static inline struct hal_box image_get_region(const struct image *image, const RECT *rect)
{
    return rect ? convert_rect_to_box(rect) : image->size;
}

#endif
