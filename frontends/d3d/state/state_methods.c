#include "state/state_methods.h"

#include "device/device.h"
#include "resource/texture.h"

/* Returns false for the states of older versions, and for those that exist only in the driver interface. */
static bool is_render_state(DWORD state)
{
    const struct dp2_state_info *info = dp2_get_render_state_info(state);
    return info && !(info->flags & (DP2_STATE_EVENT | DP2_STATE_ALIAS)) && state != DP2_RS_COLORKEYENABLE &&
           state != DP2_RS_TEXTUREPERSPECTIVE &&
           (DX_VERSION == 9 ? state != DP2_RS_ZBIAS : state <= DP2_RS_NORMALDEGREE);
}

HRESULT WINAPI device_set_render_state(IDevice *iface, D3DRENDERSTATETYPE state, DWORD value)
{
    enum { RESZ_POINT_SIZE = 0x7fa05000 };
    SCOPED_LOCK;
    struct device *device = get_device_impl(iface);
    if (state == D3DRS_POINTSIZE && value == RESZ_POINT_SIZE && !device->recording_block) {
        /* The driver copies the depth buffer each time that it receives this value, so it is never redundant. */
        struct texture *texture = device->state.textures[0].bound.texture;
        if (texture && texture->format->kind == HAL_FORMAT_DEPTH)
            image_mark_written(texture->images);
        device->state.render[state] = value;
        EMIT_ITEM(device, RENDERSTATE, dp2_state_item, state, value);
        return D3D_OK;
    }
    return is_render_state(state) ? state_set(device, STATE_RENDER, state, 1, &value) : D3D_OK;
}

HRESULT WINAPI device_get_render_state(IDevice *iface, D3DRENDERSTATETYPE state, DWORD *value)
{
    return state_get(get_device_impl(iface), STATE_RENDER, state, 1, value);
}

static bool is_stage_state(DWORD stage, DWORD state)
{
    bool is_sampler_state = (state >= DP2_TSS_ADDRESSU && state <= DP2_TSS_MAXANISOTROPY) ||
                            state == DP2_TSS_ADDRESSW || (state >= DP2_TSS_SRGBTEXTURE && state <= DP2_TSS_DMAPOFFSET);
    if (stage >= MAX_BLEND_STAGES || state == DP2_TSS_TEXTUREMAP || state == DP2_TSS_ADDRESS)
        return false;
    return DX_VERSION == 9 ? state < DP2_TSS_COUNT && !is_sampler_state : state <= DP2_TSS_RESULTARG;
}

HRESULT WINAPI device_set_texture_stage_state(IDevice *iface, DWORD stage, D3DTEXTURESTAGESTATETYPE state, DWORD value)
{
    if (!is_stage_state(stage, state))
        return D3D_OK;
    return state_set(get_device_impl(iface), STATE_STAGE, state_get_stage_index(stage, (DWORD)state), 1, &value);
}

HRESULT WINAPI device_get_texture_stage_state(IDevice *iface, DWORD stage, D3DTEXTURESTAGESTATETYPE state, DWORD *value)
{
    if (!is_stage_state(stage, state))
        return D3DERR_INVALIDCALL;
    return state_get(get_device_impl(iface), STATE_STAGE, state_get_stage_index(stage, (DWORD)state), 1, value);
}

HRESULT WINAPI device_set_texture(IDevice *iface, DWORD sampler, IBaseTexture *texture)
{
    struct binding binding = {.bound.base_texture_iface = texture};
    if (texture && binding.bound.object->device != get_device_impl(iface))
        return D3DERR_INVALIDCALL;
    UINT index = state_get_sampler_index(sampler);
    return index < SAMPLER_COUNT ? state_set(get_device_impl(iface), STATE_TEXTURE, index, 1, &binding) : D3D_OK;
}

HRESULT WINAPI device_get_texture(IDevice *iface, DWORD sampler, IBaseTexture **texture)
{
    if (!texture)
        return D3DERR_INVALIDCALL;
    *texture = state_get_bound_interface(get_device_impl(iface), STATE_TEXTURE, state_get_sampler_index(sampler));
    return D3D_OK;
}

HRESULT WINAPI device_set_transform(IDevice *iface, D3DTRANSFORMSTATETYPE type, const D3DMATRIX *matrix)
{
    return state_is_transform(type) ? state_set(get_device_impl(iface), STATE_TRANSFORM, type, 1, matrix) : D3D_OK;
}

HRESULT WINAPI device_get_transform(IDevice *iface, D3DTRANSFORMSTATETYPE type, D3DMATRIX *matrix)
{
    return state_get(get_device_impl(iface), STATE_TRANSFORM, type, 1, matrix);
}

HRESULT WINAPI device_multiply_transform(IDevice *iface, D3DTRANSFORMSTATETYPE type, const D3DMATRIX *matrix)
{
    SCOPED_LOCK;
    struct hal_matrix multiplier;
    struct hal_matrix current;
    if (!matrix || !state_is_transform(type))
        return D3DERR_INVALIDCALL;
    memcpy(&multiplier, matrix, sizeof multiplier);
    state_get(get_device_impl(iface), STATE_TRANSFORM, type, 1, &current);
    uint64_t mode = hal_float_mode_enter();
    current = hal_matrix_multiply(&multiplier, &current);
    hal_float_mode_leave(mode);
    /* State blocks do not record MultiplyTransform. */
    return state_apply(get_device_impl(iface), STATE_TRANSFORM, type, &current);
}

HRESULT WINAPI device_set_viewport(IDevice *iface, const D3DVIEWPORT *viewport)
{
    SCOPED_LOCK;
    const struct image *target = get_device_impl(iface)->targets[0];
    bool outside = viewport && target &&
                   ((uint64_t)viewport->X + viewport->Width > target->size.width ||
                    (uint64_t)viewport->Y + viewport->Height > target->size.height);
    if (outside && DX_VERSION == 8)
        return D3DERR_INVALIDCALL;
    return state_set(get_device_impl(iface), STATE_VIEWPORT, 0, 1, viewport);
}

HRESULT WINAPI device_get_viewport(IDevice *iface, D3DVIEWPORT *viewport)
{
    return state_get(get_device_impl(iface), STATE_VIEWPORT, 0, 1, viewport);
}

HRESULT WINAPI device_set_material(IDevice *iface, const D3DMATERIAL *material)
{
    return state_set(get_device_impl(iface), STATE_MATERIAL, 0, 1, material);
}

HRESULT WINAPI device_get_material(IDevice *iface, D3DMATERIAL *material)
{
    return state_get(get_device_impl(iface), STATE_MATERIAL, 0, 1, material);
}

HRESULT WINAPI device_set_light(IDevice *iface, DWORD index, const D3DLIGHT *light)
{
    if (!light || light->Type < D3DLIGHT_POINT || light->Type > D3DLIGHT_DIRECTIONAL)
        return D3DERR_INVALIDCALL;
    if (light->Type != D3DLIGHT_DIRECTIONAL &&
        (light->Attenuation0 < 0 || light->Attenuation1 < 0 || light->Attenuation2 < 0))
        return D3DERR_INVALIDCALL;
    return state_set(get_device_impl(iface), STATE_LIGHT, index, 1, light);
}

HRESULT WINAPI device_get_light(IDevice *iface, DWORD index, D3DLIGHT *light)
{
    return state_get(get_device_impl(iface), STATE_LIGHT, index, 1, light);
}

HRESULT WINAPI device_light_enable(IDevice *iface, DWORD index, BOOL enable)
{
    /* GetLightEnable returns this value on Windows. */
    enum { ENABLED = 128 };
    return state_set(get_device_impl(iface), STATE_LIGHT_ENABLE, index, 1, &(BOOL){enable ? ENABLED : FALSE});
}

HRESULT WINAPI device_get_light_enable(IDevice *iface, DWORD index, BOOL *enable)
{
    return state_get(get_device_impl(iface), STATE_LIGHT_ENABLE, index, 1, enable);
}

/* An out-of-range `index` selects the last plane. */
HRESULT WINAPI device_set_clip_plane(IDevice *iface, DWORD index, const float *plane)
{
    return state_set(get_device_impl(iface), STATE_CLIP_PLANE, min(index, MAX_CLIP_PLANES - 1), 1, plane);
}

HRESULT WINAPI device_get_clip_plane(IDevice *iface, DWORD index, float *plane)
{
    return state_get(get_device_impl(iface), STATE_CLIP_PLANE, min(index, MAX_CLIP_PLANES - 1), 1, plane);
}

/* As with hardware vertex processing, no draw updates the status. */
HRESULT WINAPI device_set_clip_status(IDevice *iface, const D3DCLIPSTATUS *status)
{
    if (!status)
        return D3DERR_INVALIDCALL;
    get_device_impl(iface)->clip_status = *status;
    return D3D_OK;
}

HRESULT WINAPI device_get_clip_status(IDevice *iface, D3DCLIPSTATUS *status)
{
    if (!status)
        return D3DERR_INVALIDCALL;
    *status = get_device_impl(iface)->clip_status;
    return D3D_OK;
}

HRESULT WINAPI device_validate_device(IDevice *iface, DWORD *pass_count)
{
    SCOPED_LOCK;
    const DWORD *stages = get_device_impl(iface)->state.stages;
    if (!pass_count)
        return D3DERR_INVALIDCALL;
    for (UINT i = 0; i < MAX_BLEND_STAGES; i++)
        if (!stages[state_get_stage_index(i, DP2_TSS_MAGFILTER)] ||
            !stages[state_get_stage_index(i, DP2_TSS_MINFILTER)])
            return D3DERR_UNSUPPORTEDTEXTUREFILTER;
    *pass_count = 1;
    return D3D_OK;
}

HRESULT WINAPI device_set_stream_source(IDevice *iface, UINT stream, IVertexBuffer *buffer, UINT offset, UINT stride)
{
    SCOPED_LOCK;
    struct binding binding = {{.vertex_buffer_iface = buffer}, offset, stride};
    if (stream >= MAX_STREAMS || (buffer && binding.bound.object->device != get_device_impl(iface)))
        return D3DERR_INVALIDCALL;
    if (!buffer) {
        binding = get_device_impl(iface)->state.streams[stream];
        binding.bound.object = NULL;
    }
    return state_set(get_device_impl(iface), STATE_STREAM, stream, 1, &binding);
}

HRESULT WINAPI device_get_stream_source(IDevice *iface, UINT stream, IVertexBuffer **buffer, UINT *offset, UINT *stride)
{
    SCOPED_LOCK;
    struct binding binding;
    if (!buffer || FAILED(state_get(get_device_impl(iface), STATE_STREAM, stream, 1, &binding)))
        return D3DERR_INVALIDCALL;
    *buffer = object_get_public_ref(binding.bound);
    if (offset)
        *offset = binding.offset;
    if (stride)
        *stride = binding.stride;
    return D3D_OK;
}
