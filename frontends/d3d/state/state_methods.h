/* The state methods that Direct3D 8 and 9 share. Each function implements the IDirect3DDevice method of its name, with
 * Direct3D's parameters, and returns D3DERR_INVALIDCALL if a required pointer is NULL. */
#ifndef D3D_STATE_STATE_METHODS_H
#define D3D_STATE_STATE_METHODS_H

#include "device/version.h"

/* Ignores a `state` that this Direct3D version does not define. */
HRESULT WINAPI device_set_render_state(IDevice *iface, D3DRENDERSTATETYPE state, DWORD value);
HRESULT WINAPI device_get_render_state(IDevice *iface, D3DRENDERSTATETYPE state, DWORD *value);
/* Ignores an invalid `stage` or `state`. */
HRESULT WINAPI device_set_texture_stage_state(IDevice *iface, DWORD stage, D3DTEXTURESTAGESTATETYPE state, DWORD value);
/* Returns D3DERR_INVALIDCALL for an invalid `stage` or `state`. */
HRESULT WINAPI device_get_texture_stage_state(IDevice *iface, DWORD stage, D3DTEXTURESTAGESTATETYPE state,
                                              DWORD *value);
/* Ignores an invalid `sampler`. Returns D3DERR_INVALIDCALL if `texture` belongs to another device. */
HRESULT WINAPI device_set_texture(IDevice *iface, DWORD sampler, IBaseTexture *texture);
HRESULT WINAPI device_get_texture(IDevice *iface, DWORD sampler, IBaseTexture **texture);
/* Ignores an invalid `type`. */
HRESULT WINAPI device_set_transform(IDevice *iface, D3DTRANSFORMSTATETYPE type, const D3DMATRIX *matrix);
HRESULT WINAPI device_get_transform(IDevice *iface, D3DTRANSFORMSTATETYPE type, D3DMATRIX *matrix);
/* Sets transform `type` to `matrix` times its value. Returns D3DERR_INVALIDCALL for an invalid `type`. */
HRESULT WINAPI device_multiply_transform(IDevice *iface, D3DTRANSFORMSTATETYPE type, const D3DMATRIX *matrix);
/* In Direct3D 8, returns D3DERR_INVALIDCALL if `viewport` exceeds the render target. */
HRESULT WINAPI device_set_viewport(IDevice *iface, const D3DVIEWPORT *viewport);
HRESULT WINAPI device_get_viewport(IDevice *iface, D3DVIEWPORT *viewport);
HRESULT WINAPI device_set_material(IDevice *iface, const D3DMATERIAL *material);
HRESULT WINAPI device_get_material(IDevice *iface, D3DMATERIAL *material);
/* Returns D3DERR_INVALIDCALL if `light` has an invalid type, or is positional with a negative attenuation. */
HRESULT WINAPI device_set_light(IDevice *iface, DWORD index, const D3DLIGHT *light);
/* Returns D3DERR_INVALIDCALL if light `index` does not exist. */
HRESULT WINAPI device_get_light(IDevice *iface, DWORD index, D3DLIGHT *light);
/* Creates light `index` with default values if it does not exist. */
HRESULT WINAPI device_light_enable(IDevice *iface, DWORD index, BOOL enable);
HRESULT WINAPI device_get_light_enable(IDevice *iface, DWORD index, BOOL *enable);
/* Clamps `index` to the last clip plane. */
HRESULT WINAPI device_set_clip_plane(IDevice *iface, DWORD index, const float *plane);
HRESULT WINAPI device_get_clip_plane(IDevice *iface, DWORD index, float *plane);
HRESULT WINAPI device_set_clip_status(IDevice *iface, const D3DCLIPSTATUS *status);
HRESULT WINAPI device_get_clip_status(IDevice *iface, D3DCLIPSTATUS *status);
/* Stores 1 in `pass_count`. Returns D3DERR_UNSUPPORTEDTEXTUREFILTER if a stage's min or mag filter is NONE. */
HRESULT WINAPI device_validate_device(IDevice *iface, DWORD *pass_count);
/* Takes `offset` and `stride` in bytes; Direct3D 8 passes an `offset` of 0. Returns D3DERR_INVALIDCALL if `stream` is
 * out of range or `buffer` belongs to another device. */
HRESULT WINAPI device_set_stream_source(IDevice *iface, UINT stream, IVertexBuffer *buffer, UINT offset, UINT stride);
HRESULT WINAPI device_get_stream_source(IDevice *iface, UINT stream, IVertexBuffer **buffer, UINT *offset,
                                        UINT *stride);

#define STATE_METHODS                                                                                               \
    .SetRenderState = device_set_render_state, .GetRenderState = device_get_render_state,                           \
    .SetTextureStageState = device_set_texture_stage_state, .GetTextureStageState = device_get_texture_stage_state, \
    .SetTexture = device_set_texture, .GetTexture = device_get_texture, .SetTransform = device_set_transform,       \
    .GetTransform = device_get_transform, .MultiplyTransform = device_multiply_transform,                           \
    .SetViewport = device_set_viewport, .GetViewport = device_get_viewport, .SetMaterial = device_set_material,     \
    .GetMaterial = device_get_material, .SetLight = device_set_light, .GetLight = device_get_light,                 \
    .LightEnable = device_light_enable, .GetLightEnable = device_get_light_enable,                                  \
    .SetClipPlane = device_set_clip_plane, .GetClipPlane = device_get_clip_plane,                                   \
    .SetClipStatus = device_set_clip_status, .GetClipStatus = device_get_clip_status,                               \
    .ValidateDevice = device_validate_device

#endif
