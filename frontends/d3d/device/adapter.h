/* IDirect3D: the single adapter's capabilities and display modes, and device creation. */
#ifndef D3D_DEVICE_ADAPTER_H
#define D3D_DEVICE_ADAPTER_H

#include "device/version.h"

/* Creates an IDirect3D with one reference, which the caller owns. Returns NULL if out of memory. */
IDirect3D *adapter_create(void);
/* Returns the device capabilities, with `type` as their DeviceType. */
D3DCAPS adapter_get_caps(D3DDEVTYPE type);
/* Returns the monitor's current mode, whose format is always X8R8G8B8. */
D3DDISPLAYMODE adapter_get_current_mode(void);
/* Returns true if the adapter has display modes with `format`. */
bool adapter_has_display_format(D3DFORMAT format);

#endif
