/* Locks a surface for GDI: GetDC, ReleaseDC and the cursor. */
#ifndef D3D_RESOURCE_SURFACE_GDI_H
#define D3D_RESOURCE_SURFACE_GDI_H

#include "resource/texture.h"

/* Implements GetDC, which locks the surface until ReleaseDC. Returns D3DERR_INVALIDCALL if GDI lacks the format, or the
 * texture is not lockable or already locked. */
HRESULT WINAPI surface_get_dc(any_object self, HDC *out);
/* Implements ReleaseDC. Returns D3DERR_INVALIDCALL unless `dc` came from GetDC on `self`. */
HRESULT WINAPI surface_release_dc(any_object self, HDC dc);
/* Calls gdi_create_cursor on an A8R8G8B8 `image`. Returns NULL if that fails or `image` cannot be locked. */
HCURSOR surface_create_cursor(struct image *image, UINT hot_x, UINT hot_y);

#endif
