#include "dispatch/token_handlers.h"

struct hal_palette drv_get_palette(const struct driver *driver, const struct surface *surface)
{
    const struct resources *resources = &driver->global.resources;
    const struct driver_surface *root = surface->info.root;
    if (!root->palette)
        return (struct hal_palette){hash_map_find(&resources->attached_palettes, hash_map_get_key(root)), false};
    return (struct hal_palette){hash_map_find(&resources->palettes, hash_map_make_key(root->space, root->palette)),
                                root->palette_flags & DP2_PALETTE_ALPHA};
}

bool driver_get_surface_palette(const struct driver *driver, const struct driver_surface *surface,
                                uint32_t argb[HAL_PALETTE_ENTRIES])
{
    struct hal_palette palette = drv_get_palette(driver, (const struct surface *)surface);
    for (unsigned i = 0; i < HAL_PALETTE_ENTRIES; i++)
        argb[i] = (palette.entries ? palette.entries[i] : 0) | (palette.has_alpha ? 0 : 0xFF000000);
    return palette.entries || surface->root->palette;
}

static void write_entries(struct driver *driver, struct hash_map *palettes, uint64_t key, uint32_t first,
                          uint32_t count, const uint8_t *colors)
{
    uint32_t *entries = hash_map_find_or_add(palettes, key, HAL_PALETTE_BYTES);
    if (!entries) {
        drv_report_out_of_memory(driver, "a palette");
        return;
    }
    uint32_t available_count = first < HAL_PALETTE_ENTRIES ? HAL_PALETTE_ENTRIES - first : 0;
    if (count > available_count) {
        drv_report(driver, DRIVER_BAD_INDEX, "%u entries from index %u exceed the palette size of %d", count, first,
                   HAL_PALETTE_ENTRIES);
        count = available_count;
    }
    if (count)
        memcpy(entries + first, colors, count * sizeof *entries);
    drv_invalidate_textures(driver);
}

void drv_update_palette(struct driver *driver, const struct token_item *item)
{
    const struct dp2_update_palette *update = &item->update_palette;
    write_entries(driver, &driver->global.resources.palettes, hash_map_make_key(drv_get_space(driver), update->palette),
                  update->first, update->count, item->trailing_data);
}

void drv_set_palette(struct driver *driver, const struct token_item *item)
{
    struct surface *surface = drv_require_surface(driver, item->set_palette.surface, USAGE_IMAGE, "texture");
    if (!surface)
        return;
    drv_get_root(surface)->info.palette = item->set_palette.palette;
    drv_get_root(surface)->info.palette_flags = item->set_palette.flags;
    drv_invalidate_textures(driver);
}

void drv_set_attached_palette(struct driver *driver, const struct capture_record *record)
{
    const struct capture_palette *palette = &record->as.palette;
    struct surface *surface = drv_require_surface(driver, palette->surface, USAGE_IMAGE, "surface");
    if (!surface)
        return;
    drv_get_root(surface)->info.palette = 0;
    write_entries(driver, &driver->global.resources.attached_palettes, hash_map_get_key(drv_get_root(surface)),
                  palette->first, palette->count, record->data);
}
