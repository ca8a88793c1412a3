/* Surfaces, buffers and palettes, by handle. */
#ifndef DRIVER_RESOURCE_SURFACES_H
#define DRIVER_RESOURCE_SURFACES_H

#include "driver_state.h"
#include "hash_map.h"

enum { SURFACE_CACHE_SIZE = 1024 };

struct surface {
    struct driver_surface info;
    struct surface *views;       /* a root's list of views */
    struct surface *prev, *next; /* among its root's views */
    bool has_dirty_mipmaps, uses_point_mip_filter;
    bool has_uncounted_mipmaps; /* like has_dirty_mipmaps, but a readback does not clear it */
    bool changed;               /* since the last snapshot */
};

/* The maps are keyed by space and handle. */
struct resources {
    struct hash_map surfaces;
    struct hash_map palettes;
    struct hash_map attached_palettes; /* from PALT, by the surface's handle */
    uint64_t last_serial;
    /* A runtime's handles are small, so this cache finds most surfaces without the hash map's four dependent loads. */
    struct surface *surface_cache[SURFACE_CACHE_SIZE]; /* the latest created with these low handle bits, or NULL */
};

/* Returns the surface that `surface` is a view of, or `surface` itself. */
static inline struct surface *drv_get_root(const struct surface *surface)
{
    return (struct surface *)surface->info.root;
}

/* Returns the pixel format of `surface`, which must have an image. */
static inline const struct hal_format *drv_get_format(const struct surface *surface)
{
    return &hal_surface_get_params(surface->info.image.surface)->format;
}

/* Copies `source` to the empty `dest`, sharing contents copy-on-write. Returns false if out of memory; `dest` must be
 * freed in either case. */
bool drv_copy_resources(struct resources *dest, const struct resources *source);
/* Frees the surfaces and palettes in `resources`. */
void drv_free_resources(struct resources *resources);

/* Returns the surface that `handle` names in `space`, or NULL if the handle is invalid. */
struct surface *drv_find_surface(const struct driver *driver, uint32_t space, uint32_t handle);

enum surface_usage { USAGE_ANY, USAGE_IMAGE, USAGE_COLOR, USAGE_DEPTH, USAGE_BUFFER };

/* Returns true if `surface` is of a kind and format that `usage` accepts. */
bool drv_surface_supports_usage(const struct surface *surface, enum surface_usage usage);
/* Returns the surface `handle` in the current space. Returns NULL, after a warning that names `role`, if the handle is
 * invalid or the surface does not support `usage`. */
struct surface *drv_require_surface(struct driver *driver, uint32_t handle, enum surface_usage usage, const char *role);
/* Returns `handle` if drv_require_surface accepts it, and otherwise 0. A `handle` of 0 causes no warning. */
uint32_t drv_validate_binding(struct driver *driver, uint32_t handle, enum surface_usage usage, const char *role);

/* Call before reading `surface`: updates generated mipmaps, counts that work, and calls the `surface_used` hook. */
void drv_prepare_read(struct driver *driver, struct surface *surface);
/* Call before writing `surface`: calls the `surface_used` hook, counts the allocation, and invalidates generated
 * mipmaps. */
void drv_prepare_write(struct driver *driver, struct surface *surface);
/* Regenerates the mipmaps of `root` if they are dirty. Reports failure as a diagnostic. */
void drv_update_mipmaps(struct driver *driver, struct surface *root);

/* Sets `image` to `face` and `level`, counted from the image that `surface` names. Returns false if there is no such
 * image. */
bool drv_get_subimage(const struct surface *surface, uint32_t face, uint32_t level, struct hal_image *image);
/* Returns true if `result` is HAL_OK. Otherwise reports a diagnostic about `dest` and `source`, which may be NULL, and
 * returns false. */
bool drv_check_surface_result(struct driver *driver, enum hal_result result, const struct surface *dest,
                              const struct surface *source);

/* Executes the PALT `record`. Reports failure as a diagnostic. */
void drv_set_attached_palette(struct driver *driver, const struct capture_record *record);
/* Returns the palette of `surface`. Its `entries` is NULL if there is none. */
struct hal_palette drv_get_palette(const struct driver *driver, const struct surface *surface);

/* Executes the SURF `record`, replacing any surface with its handle. Reports failure as a diagnostic. */
void drv_create_surface(struct driver *driver, const struct capture_surface *record);
/* Executes the VIEW `record`, replacing any surface with its handle. Reports failure as a diagnostic. */
void drv_create_view(struct driver *driver, const struct capture_view *record);
/* Destroys the surface `handle` and its views. An invalid `handle` is ignored. */
void drv_destroy_surface(struct driver *driver, uint32_t handle);
/* Executes the PROP `record`. Reports failure as a diagnostic. */
void drv_set_property(struct driver *driver, const struct capture_property *record);

#endif
