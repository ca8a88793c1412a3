/* The device's copy and fill methods. Each returns D3DERR_INVALIDCALL if its arguments violate Direct3D's rules. */
#ifndef D3D_RESOURCE_COPY_H
#define D3D_RESOURCE_COPY_H

#include "device/com_object.h"

/* Implements UpdateTexture: copies the dirty region of the system-memory `source` to the default-pool `dest`. */
HRESULT WINAPI device_update_texture(IDevice *iface, IBaseTexture *source, IBaseTexture *dest);

#if DX_VERSION == 9
/* Implements UpdateSurface: copies `rect` (NULL for all) of the system-memory `source` to `point` (NULL for the origin)
 * of the default-pool `dest`. */
HRESULT WINAPI device_update_surface(IDevice *iface, ISurface *source, const RECT *rect, ISurface *dest,
                                     const POINT *point);
/* Implements GetRenderTargetData: copies the default-pool `source` to a system-memory `dest` of its size and format. */
HRESULT WINAPI device_get_render_target_data(IDevice *iface, ISurface *source, ISurface *dest);
/* Implements StretchRect between two default-pool surfaces. A NULL rectangle is the whole surface. */
HRESULT WINAPI device_stretch_rect(IDevice *iface, ISurface *source, const RECT *source_rect, ISurface *dest,
                                   const RECT *dest_rect, D3DTEXTUREFILTERTYPE filter);
/* Implements ColorFill on `rect` (NULL for all) of a render target or a default-pool offscreen plain `surface`. */
HRESULT WINAPI device_color_fill(IDevice *iface, ISurface *surface, const RECT *rect, D3DCOLOR color);
#else
/* Implements CopyRects: copies `rect_count` `rects` of `source` (NULL for all) to `points` of `dest` (NULL for the same
 * positions). */
HRESULT WINAPI device_copy_rects(IDevice *iface, ISurface *source, const RECT *rects, UINT rect_count, ISurface *dest,
                                 const POINT *points);
#endif

#endif
