/* Targets, clears and draws. */
#ifndef D3D_DEVICE_DRAW_H
#define D3D_DEVICE_DRAW_H

#include "device/com_object.h"

/* Binds `target` (NULL for none) as render target `index`, below MAX_TARGETS. Binding target 0 also sets the viewport
 * and the scissor rectangle to its full size. */
void draw_set_target(struct device *device, UINT index, struct image *target);
/* Binds `depth` (NULL for none) as the depth-stencil surface of `device`. */
void draw_set_depth(struct device *device, struct image *depth);
/* Sends the render targets of `device` to the driver again, after a flip has rotated their handles. */
void draw_resend_targets(struct device *device);
/* Returns true if `image` belongs to `device` and was created with the D3DUSAGE flag `usage`. */
bool draw_can_bind(const struct device *device, const struct image *image, DWORD usage);

/* Uploads the dirty parts of the textures and vertex buffers bound to `device`. Returns false if no vertex layout is
 * set. */
bool draw_upload_resources(struct device *device);

/* Implements GetDepthStencilSurface. Returns D3DERR_NOTFOUND if none is bound. */
HRESULT WINAPI device_get_depth_stencil_surface(IDevice *iface, ISurface **out);
/* Implements BeginScene. Returns D3DERR_INVALIDCALL inside a scene. */
HRESULT WINAPI device_begin_scene(IDevice *iface);
/* Implements EndScene. Returns D3DERR_INVALIDCALL outside a scene. */
HRESULT WINAPI device_end_scene(IDevice *iface);
/* Implements Clear. Returns D3DERR_INVALIDCALL if `flags` names a depth or stencil buffer that is not bound. */
HRESULT WINAPI device_clear(IDevice *iface, DWORD rect_count, const D3DRECT *rects, DWORD flags, D3DCOLOR color,
                            float depth, DWORD stencil);
/* Implements DrawPrimitive. Every draw method returns D3DERR_INVALIDCALL if no vertex layout is set, `type` is invalid,
 * or `primitive_count` is not below MAX_PRIMITIVES. */
HRESULT WINAPI device_draw_primitive(IDevice *iface, D3DPRIMITIVETYPE type, UINT start_vertex, UINT primitive_count);
/* Implements DrawIndexedPrimitive. Returns D3DERR_INVALIDCALL if no index buffer is bound. */
HRESULT WINAPI device_draw_indexed_primitive(IDevice *iface, D3DPRIMITIVETYPE type, INT base_vertex, UINT min_index,
                                             UINT vertex_count, UINT start_index, UINT primitive_count);
/* Implements DrawPrimitiveUP, which unbinds stream 0 and flushes. Returns D3DERR_INVALIDCALL if `vertices` is NULL,
 * `stride` is 0, or the data exceeds half of CAPTURE_MAX_RECORD_BYTES. */
HRESULT WINAPI device_draw_primitive_up(IDevice *iface, D3DPRIMITIVETYPE type, UINT primitive_count,
                                        const void *vertices, UINT stride);
/* Implements DrawIndexedPrimitiveUP, which unbinds stream 0 and the indices, and flushes. The vertex range comes from
 * `indices`: `min_index` and `vertex_count` are ignored. Returns D3DERR_INVALIDCALL for an invalid argument. */
HRESULT WINAPI device_draw_indexed_primitive_up(IDevice *iface, D3DPRIMITIVETYPE type, UINT min_index,
                                                UINT vertex_count, UINT primitive_count, const void *indices,
                                                D3DFORMAT index_format, const void *vertices, UINT stride);
/* Implements DrawRectPatch. Returns D3DERR_INVALIDCALL if `handle` is 0 and `info` is NULL. */
HRESULT WINAPI device_draw_rect_patch(IDevice *iface, UINT handle, const float *segments,
                                      const D3DRECTPATCH_INFO *info);
/* Implements DrawTriPatch. Returns D3DERR_INVALIDCALL if `handle` is 0 and `info` is NULL. */
HRESULT WINAPI device_draw_tri_patch(IDevice *iface, UINT handle, const float *segments, const D3DTRIPATCH_INFO *info);
/* Implements DeletePatch. Returns D3DERR_INVALIDCALL if `handle` is 0. */
HRESULT WINAPI device_delete_patch(IDevice *iface, UINT handle);

#define DRAW_METHODS                                                                                         \
    .GetDepthStencilSurface = device_get_depth_stencil_surface, .BeginScene = device_begin_scene,            \
    .EndScene = device_end_scene, .Clear = device_clear, .DrawPrimitive = device_draw_primitive,             \
    .DrawPrimitiveUP = device_draw_primitive_up, .DrawIndexedPrimitiveUP = device_draw_indexed_primitive_up, \
    .DrawRectPatch = device_draw_rect_patch, .DrawTriPatch = device_draw_tri_patch, .DeletePatch = device_delete_patch

#endif
