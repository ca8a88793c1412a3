#include "dispatch/token_handlers.h"
#include "dispatch/work_limit.h"

#include <utlist.h>

static bool is_root(const struct surface *surface)
{
    return drv_get_root(surface) == surface;
}

static void free_contents(struct surface *surface)
{
    if (!is_root(surface))
        return;
    hal_surface_destroy(surface->info.image.surface);
    if (surface->info.buffer)
        hal_buffer_destroy(surface->info.buffer);
}

void drv_free_resources(struct resources *resources)
{
    HASH_MAP_FOR_EACH(struct surface, surface, &resources->surfaces)
        free_contents(surface);
    hash_map_clear(&resources->surfaces);
    hash_map_clear(&resources->palettes);
    hash_map_clear(&resources->attached_palettes);
}

static void attach_view(struct surface *view, struct surface *root)
{
    assert(is_root(root));
    view->info.root = &root->info;
    view->info.image.surface = root->info.image.surface;
    DL_APPEND(root->views, view);
}

/* A root precedes its views, so `resources` already has the root of a view. */
static bool copy_surface(struct resources *resources, const struct surface *source)
{
    struct hash_map *dest = &resources->surfaces;
    struct surface *copy = hash_map_find_or_add(dest, hash_map_get_key(source), sizeof *copy);
    if (!copy)
        return false;
    *copy = *source;
    resources->surface_cache[source->info.handle % SURFACE_CACHE_SIZE] = copy;
    if (!is_root(source)) {
        attach_view(copy, hash_map_find(dest, hash_map_get_key(drv_get_root(source))));
        return true;
    }
    copy->info.root = &copy->info;
    copy->views = NULL;
    if (source->info.buffer)
        return (copy->info.buffer = hal_buffer_clone(source->info.buffer));
    return !source->info.image.surface || (copy->info.image.surface = hal_surface_clone(source->info.image.surface));
}

bool drv_copy_resources(struct resources *dest, const struct resources *source)
{
    dest->last_serial = source->last_serial;
    HASH_MAP_FOR_EACH(const struct surface, surface, &source->surfaces)
        if (!copy_surface(dest, surface))
            return false;
    return hash_map_copy(&dest->palettes, &source->palettes) &&
           hash_map_copy(&dest->attached_palettes, &source->attached_palettes);
}

struct surface *drv_find_surface(const struct driver *driver, uint32_t space, uint32_t handle)
{
    const struct resources *resources = &driver->global.resources;
    struct surface *cached = resources->surface_cache[handle % SURFACE_CACHE_SIZE];
    if (cached && cached->info.handle == handle && cached->info.space == space)
        return cached;
    return handle ? hash_map_find(&resources->surfaces, hash_map_make_key(space, handle)) : NULL;
}

const struct driver_surface *driver_find_surface(const struct driver *driver, uint32_t space, uint32_t handle)
{
    return (const struct driver_surface *)drv_find_surface(driver, space, handle);
}

const struct driver_surface *driver_get_next_surface(const struct driver *driver, const struct driver_surface *surface)
{
    return hash_map_get_next(&driver->global.resources.surfaces, surface);
}

bool drv_surface_supports_usage(const struct surface *surface, enum surface_usage usage)
{
    if (usage == USAGE_ANY || usage == USAGE_BUFFER)
        return usage == USAGE_ANY || surface->info.buffer;
    if (!surface->info.image.surface)
        return false;
    return usage == USAGE_IMAGE || (usage == USAGE_DEPTH) == (drv_get_format(surface)->kind == HAL_FORMAT_DEPTH);
}

struct surface *drv_require_surface(struct driver *driver, uint32_t handle, enum surface_usage usage, const char *role)
{
    struct surface *surface = drv_find_surface(driver, drv_get_space(driver), handle);
    if (surface && drv_surface_supports_usage(surface, usage))
        return surface;
    if (!surface)
        drv_report(driver, DRIVER_DEAD_HANDLE, "the %s, handle %u, does not exist", role, handle);
    else if (surface->info.buffer)
        drv_report(driver, DRIVER_WRONG_SURFACE, "the %s, handle %u, is a vertex or index buffer", role, handle);
    else
        drv_report(driver, DRIVER_WRONG_SURFACE, "the %s, handle %u, is a surface of %s format", role, handle,
                   surface->info.image.surface ? drv_get_format(surface)->name : "unsupported");
    return NULL;
}

uint32_t drv_validate_binding(struct driver *driver, uint32_t handle, enum surface_usage usage, const char *role)
{
    return handle && drv_require_surface(driver, handle, usage, role) ? handle : 0;
}

void drv_update_mipmaps(struct driver *driver, struct surface *root)
{
    assert(is_root(root));
    if (!root->has_dirty_mipmaps || driver->options.dry_run)
        return;
    root->has_dirty_mipmaps = false;
    for (struct hal_image top = root->info.image; hal_image_exists(top); top.face++)
        if (!drv_check_surface_result(driver, hal_image_generate_mipmaps(top, !root->uses_point_mip_filter), root,
                                      NULL))
            return;
}

void drv_prepare_read(struct driver *driver, struct surface *surface)
{
    struct surface *root = drv_get_root(surface);
    if (root->has_uncounted_mipmaps)
        drv_count_mipmap_work(driver, root);
    root->has_uncounted_mipmaps = false;
    drv_update_mipmaps(driver, root);
    if (driver->hooks.surface_used)
        driver->hooks.surface_used(driver->hooks.user, &surface->info, false);
}

void drv_prepare_write(struct driver *driver, struct surface *surface)
{
    struct surface *root = drv_get_root(surface);
    if (driver->hooks.surface_used)
        driver->hooks.surface_used(driver->hooks.user, &surface->info, true);
    if (!root->info.written)
        drv_count_surface_work(driver, root, WORK_TO_ALLOCATE);
    root->info.written = root->changed = true;
    root->has_dirty_mipmaps = root->has_uncounted_mipmaps = root->info.auto_mipmaps;
}

bool drv_check_surface_result(struct driver *driver, enum hal_result result, const struct surface *dest,
                              const struct surface *source)
{
    uint32_t handle = dest->info.handle;
    switch (result) {
    case HAL_OK: return true;
    case HAL_OUT_OF_MEMORY: return drv_report_out_of_memory(driver, "a surface's pixels");
    case HAL_OUT_OF_BOUNDS:
        return drv_report(driver, DRIVER_OUTSIDE_SURFACE, "the face, level or area is outside surface %u", handle);
    case HAL_BUFFER_TOO_SMALL:
        return drv_report(driver, DRIVER_BAD_RECORD, "the data size or a pitch for surface %u is too small for the box",
                          handle);
    default: break;
    }
    if (source)
        return drv_report(driver, DRIVER_UNSUPPORTED_FORMAT,
                          "this copy from surface %u (%s) to surface %u (%s) is not supported", source->info.handle,
                          drv_get_format(source)->name, handle, drv_get_format(dest)->name);
    return drv_report(driver, DRIVER_UNSUPPORTED_FORMAT,
                      "the format of surface %u (%s) does not support this operation", handle,
                      drv_get_format(dest)->name);
}

static void remove_surface(struct driver *driver, struct surface *surface)
{
    struct resources *resources = &driver->global.resources;
    if (is_root(surface)) {
        while (surface->views)
            remove_surface(driver, surface->views);
    } else {
        DL_DELETE(drv_get_root(surface)->views, surface);
    }
    hash_map_remove(&resources->attached_palettes,
                    hash_map_find(&resources->attached_palettes, hash_map_get_key(surface)));
    if (resources->surface_cache[surface->info.handle % SURFACE_CACHE_SIZE] == surface)
        resources->surface_cache[surface->info.handle % SURFACE_CACHE_SIZE] = NULL;
    free_contents(surface);
    hash_map_remove(&resources->surfaces, surface);
    drv_invalidate_pipeline(driver);
}

static struct surface *replace_surface(struct driver *driver, uint32_t handle)
{
    struct resources *resources = &driver->global.resources;
    uint32_t space = drv_get_space(driver);
    if (!handle) {
        drv_report(driver, DRIVER_BAD_RECORD, "surface handle is 0; expected a nonzero handle");
        return NULL;
    }
    struct surface *surface = drv_find_surface(driver, space, handle);
    if (surface)
        remove_surface(driver, surface);
    surface = hash_map_find_or_add(&resources->surfaces, hash_map_make_key(space, handle), sizeof *surface);
    if (!surface) {
        drv_report_out_of_memory(driver, "a surface");
        return NULL;
    }
    surface->info = (struct driver_surface){
        .space = space, .handle = handle, .serial = ++resources->last_serial, .root = &surface->info};
    resources->surface_cache[handle % SURFACE_CACHE_SIZE] = surface;
    drv_invalidate_pipeline(driver);
    return surface;
}

static void create_image(struct driver *driver, struct driver_surface *surface)
{
    struct hal_surface_params params = {.kind = surface->kind - CAPTURE_PLAIN,
                                        .width = surface->width,
                                        .height = surface->height,
                                        .depth = surface->depth,
                                        .levels = surface->levels,
                                        .samples = surface->samples};
    const struct capture_pixel_format *pixel_format = &surface->format;
    if (!driver_decode_pixel_format(pixel_format, &params.format)) {
        drv_report(driver, DRIVER_UNSUPPORTED_FORMAT,
                   "surface %u has an unknown format: flags %s, FOURCC %s, %u bits, masks %x %x %x %x", surface->handle,
                   dp2_format_value(DP2_TYPE_PIXEL_FORMAT_FLAGS, pixel_format->flags).text,
                   dp2_format_value(DP2_TYPE_FORMAT, pixel_format->fourcc).text, pixel_format->bits,
                   pixel_format->masks[0], pixel_format->masks[1], pixel_format->masks[2], pixel_format->masks[3]);
        return;
    }
    char message[192];
    enum hal_result result = hal_surface_validate_params(&params, message, sizeof message);
    if (result != HAL_OK)
        drv_report(driver, result == HAL_LIMIT_EXCEEDED ? DRIVER_LIMIT : DRIVER_BAD_RECORD, "surface %u: %s",
                   surface->handle, message);
    else if (!(surface->image.surface = hal_surface_create(driver->device, &params)))
        drv_report_out_of_memory(driver, "a surface");
}

void drv_create_surface(struct driver *driver, const struct capture_surface *record)
{
    if (record->kind < CAPTURE_PLAIN || record->kind > CAPTURE_BUFFER) {
        drv_report(driver, DRIVER_BAD_RECORD, "surface %u has kind %u; expected 1 to 4", record->handle, record->kind);
        return;
    }
    struct surface *created = replace_surface(driver, record->handle);
    if (!created)
        return;
    struct driver_surface *surface = &created->info;
    surface->kind = record->kind;
    surface->width = record->width;
    surface->height = record->height;
    surface->depth = record->depth ? record->depth : 1;
    surface->levels = record->levels ? record->levels : 1;
    surface->samples = record->samples ? record->samples : 1;
    surface->format = record->format;
    surface->perf_mod = DP2_DEFAULT_PERF_MOD;
    if (record->kind != CAPTURE_BUFFER)
        create_image(driver, surface);
    else if (!(surface->buffer = hal_buffer_create(driver->device, record->width)))
        drv_report_out_of_memory(driver, "a buffer");
}

void drv_create_view(struct driver *driver, const struct capture_view *record)
{
    struct surface *parent = drv_require_surface(driver, record->parent, USAGE_IMAGE, "view's parent");
    if (!parent)
        return;
    struct surface *root = drv_get_root(parent);
    struct hal_image image;
    if (!drv_get_subimage(parent, record->face, record->level, &image)) {
        drv_check_surface_result(driver, HAL_OUT_OF_BOUNDS, parent, NULL);
    } else if (record->handle == root->info.handle) {
        drv_report(driver, DRIVER_BAD_RECORD, "surface %u cannot become a view of itself", record->handle);
    } else {
        struct surface *view = replace_surface(driver, record->handle);
        if (view) {
            view->info.image = image;
            attach_view(view, root);
        }
    }
}

bool drv_get_subimage(const struct surface *surface, uint32_t face, uint32_t level, struct hal_image *image)
{
    *image = surface->info.image;
    image->face += face;
    image->level += level;
    return face < HAL_CUBE_FACES && level < HAL_MAX_LEVELS && hal_image_exists(*image);
}

void drv_destroy_surface(struct driver *driver, uint32_t handle)
{
    /* A view is destroyed with its parent, and its FREE may come later, so an invalid handle is not an error. */
    struct surface *surface = drv_find_surface(driver, drv_get_space(driver), handle);
    if (surface)
        remove_surface(driver, surface);
}

void drv_set_property(struct driver *driver, const struct capture_property *record)
{
    struct surface *surface = drv_require_surface(driver, record->handle, USAGE_IMAGE, "surface");
    if (!surface)
        return;
    struct surface *root = drv_get_root(surface);
    struct driver_color_key *key = record->key < CAPTURE_DEST_KEY ? &root->info.source_key : &root->info.dest_key;
    uint32_t value = record->value;
    switch (record->key) {
    case CAPTURE_SOURCE_KEY:
    case CAPTURE_DEST_KEY: *key = (struct driver_color_key){true, value, value}; break;
    case CAPTURE_SOURCE_KEY_HIGH:
    case CAPTURE_DEST_KEY_HIGH: key->high = value; break;
    case CAPTURE_SOURCE_KEY_OFF:
    case CAPTURE_DEST_KEY_OFF: key->enabled = false; break;
    case CAPTURE_PERF_MOD: root->info.perf_mod = value < DP2_DEFAULT_PERF_MOD ? value : DP2_DEFAULT_PERF_MOD; break;
    case CAPTURE_AUTO_MIPMAPS:
        if (root->info.auto_mipmaps && !value)
            drv_prepare_read(driver, root); /* generates the pending levels */
        root->info.auto_mipmaps = value;
        root->has_dirty_mipmaps = root->has_uncounted_mipmaps = value && root->info.written;
        break;
    default: drv_report(driver, DRIVER_UNKNOWN_STATE, "surface %u: unknown property %u", record->handle, record->key);
    }
    drv_invalidate_pipeline(driver);
}

void drv_set_texture_lod(struct driver *driver, const struct token_item *item)
{
    struct surface *surface = drv_require_surface(driver, item->lod.surface, USAGE_IMAGE, "texture");
    if (surface) {
        drv_get_root(surface)->info.finest_level = item->lod.level;
        drv_invalidate_pipeline(driver);
    }
}
