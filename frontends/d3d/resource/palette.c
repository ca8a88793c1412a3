#include "resource/palette.h"

#include "device/device.h"
#include "resource/texture.h"

struct palette {
    uint32_t handle;
    PALETTEENTRY entries[HAL_PALETTE_ENTRIES];
};

/* No token deletes a palette from the driver, so the handles of a released device are reused. A stack of uint32_t. */
static struct byte_buffer free_handles;

void palette_release_all(struct device *device)
{
    HASH_MAP_FOR_EACH(struct palette, palette, &device->palettes)
        byte_buffer_append(&free_handles, &palette->handle, sizeof palette->handle);
    hash_map_clear(&device->palettes);
}

static uint32_t allocate_palette_handle(void)
{
    if (!free_handles.size)
        return stream_allocate_handle();
    free_handles.size -= sizeof(uint32_t);
    return dp2_load32(free_handles.bytes + free_handles.size);
}

void palette_bind_current(struct device *device, struct texture *texture)
{
    assert(texture->format->kind == HAL_FORMAT_PALETTED);
    const struct palette *palette = hash_map_find(&device->palettes, device->state.palette);
    if (!palette || !texture->resource.handle || texture->palette_handle == palette->handle)
        return;
    texture->palette_handle = palette->handle;
    EMIT_ITEM(device, SETPALETTE, dp2_set_palette, palette->handle, DP2_PALETTE_ALPHA, texture->resource.handle);
}

HRESULT WINAPI device_set_palette_entries(IDevice *iface, UINT number, const PALETTEENTRY *entries)
{
    SCOPED_LOCK;
    struct device *device = get_device_impl(iface);
    if (!entries || number >= NO_PALETTE)
        return D3DERR_INVALIDCALL;
    struct palette *palette = hash_map_find_or_add(&device->palettes, number, sizeof *palette);
    if (!palette)
        return E_OUTOFMEMORY;
    if (!palette->handle)
        palette->handle = allocate_palette_handle();
    memcpy(palette->entries, entries, sizeof palette->entries);
    D3DCOLOR colors[HAL_PALETTE_ENTRIES];
    for (size_t i = 0; i < HAL_PALETTE_ENTRIES; i++)
        colors[i] =
            (D3DCOLOR)entries[i].peFlags << 24 | entries[i].peRed << 16 | entries[i].peGreen << 8 | entries[i].peBlue;
    dp2_emit_token(stream_get_builder(device->context), DP2_OP_UPDATEPALETTE, 1,
                   &(struct dp2_update_palette){palette->handle, 0, HAL_PALETTE_ENTRIES},
                   sizeof(struct dp2_update_palette));
    stream_append_bytes(colors, sizeof colors);
    return D3D_OK;
}

HRESULT WINAPI device_get_palette_entries(IDevice *iface, UINT number, PALETTEENTRY *entries)
{
    SCOPED_LOCK;
    const struct palette *palette = hash_map_find(&get_device_impl(iface)->palettes, number);
    if (!palette || !entries)
        return D3DERR_INVALIDCALL;
    memcpy(entries, palette->entries, sizeof palette->entries);
    return D3D_OK;
}

HRESULT WINAPI device_set_current_texture_palette(IDevice *iface, UINT number)
{
    SCOPED_LOCK;
    if (!hash_map_find(&get_device_impl(iface)->palettes, number))
        return D3DERR_INVALIDCALL;
    return state_set(get_device_impl(iface), STATE_PALETTE, 0, 1, &number);
}

HRESULT WINAPI device_get_current_texture_palette(IDevice *iface, UINT *number)
{
    return state_get(get_device_impl(iface), STATE_PALETTE, 0, 1, number);
}
