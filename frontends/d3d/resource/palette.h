/* Palettes. The API has one current palette, whereas the driver binds a palette to each texture. */
#ifndef D3D_RESOURCE_PALETTE_H
#define D3D_RESOURCE_PALETTE_H

#include "device/com_object.h"

/* Binds the current palette of `device`, if any, to the paletted `texture`. Call it before a draw samples `texture`. */
void palette_bind_current(struct device *device, struct texture *texture);
/* Frees the palettes of `device`, and makes their driver handles available for reuse. */
void palette_release_all(struct device *device);

/* Implements SetPaletteEntries from 256 `entries`. Returns D3DERR_INVALIDCALL unless `number` is below NO_PALETTE. */
HRESULT WINAPI device_set_palette_entries(IDevice *iface, UINT number, const PALETTEENTRY *entries);
/* Implements GetPaletteEntries. Returns D3DERR_INVALIDCALL if palette `number` was never set. */
HRESULT WINAPI device_get_palette_entries(IDevice *iface, UINT number, PALETTEENTRY *entries);
/* Implements SetCurrentTexturePalette. Returns D3DERR_INVALIDCALL if palette `number` was never set. */
HRESULT WINAPI device_set_current_texture_palette(IDevice *iface, UINT number);
/* Implements GetCurrentTexturePalette. Stores NO_PALETTE in `number` if no palette is current. */
HRESULT WINAPI device_get_current_texture_palette(IDevice *iface, UINT *number);

#define PALETTE_METHODS                                                                               \
    .SetPaletteEntries = device_set_palette_entries, .GetPaletteEntries = device_get_palette_entries, \
    .SetCurrentTexturePalette = device_set_current_texture_palette,                                   \
    .GetCurrentTexturePalette = device_get_current_texture_palette

#endif
