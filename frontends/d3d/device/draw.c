#include "device/draw.h"

#include "device/device.h"
#include "resource/buffer.h"
#include "resource/palette.h"
#include "resource/texture.h"
#include "state/shader.h"

static uint32_t get_optional_handle(struct image *image)
{
    return image ? image_ensure_handle(image) : 0;
}

static void send_target(struct device *device, UINT index)
{
    uint32_t target = get_optional_handle(device->targets[index]);
    if (DX_VERSION == 9) {
        EMIT_ITEM(device, SETRENDERTARGET2, dp2_target, index, target);
    } else {
        uint32_t depth = get_optional_handle(device->depth);
        EMIT_ITEM(device, SETRENDERTARGET, dp2_targets, target, depth);
    }
}

void draw_resend_targets(struct device *device)
{
    for (UINT i = 0; i < MAX_TARGETS; i++)
        if (device->targets[i])
            send_target(device, i);
}

void draw_set_target(struct device *device, UINT index, struct image *target)
{
    assert(index < MAX_TARGETS);
    assert(!target || draw_can_bind(device, target, D3DUSAGE_RENDERTARGET));
    struct image *old = device->targets[index];
    object_add_ref_private(target);
    device->targets[index] = target;
    if (target != old)
        send_target(device, index);
    object_release_private(old);
    if (index || !target)
        return;
    struct dp2_rect full_rect = convert_box_to_rect(target->size);
    state_apply(device, STATE_VIEWPORT, 0, &(D3DVIEWPORT){0, 0, full_rect.right, full_rect.bottom, 0, 1});
    state_apply(device, STATE_SCISSOR, 0, &full_rect);
}

void draw_set_depth(struct device *device, struct image *depth)
{
    assert(!depth || draw_can_bind(device, depth, D3DUSAGE_DEPTHSTENCIL));
    struct image *old = device->depth;
    if (depth == old)
        return;
    object_add_ref_private(depth);
    device->depth = depth;
    if (DX_VERSION == 9) {
        uint32_t handle = get_optional_handle(depth);
        dp2_emit_handle(stream_get_builder(device->context), DP2_OP_SETDEPTHSTENCIL, handle);
    } else {
        send_target(device, 0);
    }
    object_release_private(old);
}

bool draw_can_bind(const struct device *device, const struct image *image, DWORD usage)
{
    return image->object.device == device && image->texture->resource.usage & usage;
}

HRESULT WINAPI device_get_depth_stencil_surface(IDevice *iface, ISurface **out)
{
    SCOPED_LOCK;
    if (!out)
        return D3DERR_INVALIDCALL;
    *out = object_get_public_ref(get_device_impl(iface)->depth);
    return *out ? D3D_OK : D3DERR_NOTFOUND;
}

static HRESULT set_in_scene(struct device *device, bool in_scene)
{
    SCOPED_LOCK;
    if (device->in_scene == in_scene)
        return D3DERR_INVALIDCALL;
    device->in_scene = in_scene;
    EMIT_ITEM(device, RENDERSTATE, dp2_state_item, DP2_RS_SCENECAPTURE, in_scene);
    return D3D_OK;
}

HRESULT WINAPI device_begin_scene(IDevice *iface)
{
    return set_in_scene(get_device_impl(iface), true);
}

HRESULT WINAPI device_end_scene(IDevice *iface)
{
    return set_in_scene(get_device_impl(iface), false);
}

static void mark_targets_written(struct device *device)
{
    for (UINT i = 0; i < MAX_TARGETS; i++)
        image_mark_written(device->targets[i]);
    image_mark_written(device->depth);
}

HRESULT WINAPI device_clear(IDevice *iface, DWORD rect_count, const D3DRECT *rects, DWORD flags, D3DCOLOR color,
                            float depth, DWORD stencil)
{
    SCOPED_LOCK;
    struct device *device = get_device_impl(iface);
    flags &= D3DCLEAR_TARGET | D3DCLEAR_ZBUFFER | D3DCLEAR_STENCIL;
    if (flags & (D3DCLEAR_ZBUFFER | D3DCLEAR_STENCIL) && !device->depth)
        return D3DERR_INVALIDCALL;
    if (flags & D3DCLEAR_STENCIL && !format_has_stencil(device->depth->texture->format))
        return D3DERR_INVALIDCALL;
    if (rects && !rect_count)
        return D3D_OK;
    struct dp2_clear clear = {flags | DP2_CLEAR_COMPUTERECTS, color, depth, stencil};
    if (!rects)
        dp2_emit_clear(stream_get_builder(device->context), &clear, NULL, 0);
    for (DWORD first_rect = 0; rects && first_rect < rect_count;
         first_rect += min(rect_count - first_rect, DP2_MAX_COUNT))
        dp2_emit_clear(stream_get_builder(device->context), &clear, (const struct dp2_rect *)rects + first_rect,
                       min(rect_count - first_rect, DP2_MAX_COUNT));
    mark_targets_written(device);
    return D3D_OK;
}

bool draw_upload_resources(struct device *device)
{
    const struct state *state = &device->state;
    if (!state->layout.bound.shader)
        return false;
    for (UINT i = 0; i < SAMPLER_COUNT; i++) {
        struct texture *texture = state->textures[i].bound.texture;
        if (!texture)
            continue;
        texture_upload(texture);
        if (texture->format->kind == HAL_FORMAT_PALETTED)
            palette_bind_current(device, texture);
    }
    for (UINT i = 0; i < MAX_STREAMS; i++)
        buffer_upload(state->streams[i].bound.buffer);
    return true;
}

static bool begin_draw(struct device *device, D3DPRIMITIVETYPE type, UINT primitive_count)
{
    if (type < D3DPT_POINTLIST || type > D3DPT_TRIANGLEFAN || primitive_count >= MAX_PRIMITIVES ||
        !state_select_vertex_shader(device) || !draw_upload_resources(device))
        return false;
    mark_targets_written(device);
    return true;
}

HRESULT WINAPI device_draw_primitive(IDevice *iface, D3DPRIMITIVETYPE type, UINT start_vertex, UINT primitive_count)
{
    SCOPED_LOCK;
    struct device *device = get_device_impl(iface);
    if (!begin_draw(device, type, primitive_count))
        return D3DERR_INVALIDCALL;
    EMIT_ITEM(device, DRAWPRIMITIVE, dp2_draw, type, start_vertex, primitive_count);
    return D3D_OK;
}

HRESULT WINAPI device_draw_indexed_primitive(IDevice *iface, D3DPRIMITIVETYPE type, INT base_vertex, UINT min_index,
                                             UINT vertex_count, UINT start_index, UINT primitive_count)
{
    SCOPED_LOCK;
    struct device *device = get_device_impl(iface);
    if (!device->state.indices.bound.buffer || !begin_draw(device, type, primitive_count))
        return D3DERR_INVALIDCALL;
    buffer_upload(device->state.indices.bound.buffer);
    EMIT_ITEM(device, DRAWINDEXEDPRIMITIVE, dp2_draw_indexed, type, base_vertex, min_index, vertex_count, start_index,
              primitive_count);
    return D3D_OK;
}

/* Stream 0 stays unbound after the draw, as the API specifies. */
static void bind_user_vertices(struct device *device, UINT stride)
{
    state_apply(device, STATE_STREAM, 0, &(struct binding){0});
    EMIT_ITEM(device, SETSTREAMSOURCEUM, dp2_stream_source_um, 0, stride);
}

static bool fits_in_record(uint64_t count, UINT element_bytes)
{
    return count * element_bytes <= CAPTURE_MAX_RECORD_BYTES / 2;
}

HRESULT WINAPI device_draw_primitive_up(IDevice *iface, D3DPRIMITIVETYPE type, UINT primitive_count,
                                        const void *vertices, UINT stride)
{
    SCOPED_LOCK;
    struct device *device = get_device_impl(iface);
    uint64_t vertex_count = dp2_count_vertices(type, primitive_count);
    if (!vertices || !stride || !begin_draw(device, type, primitive_count) || !fits_in_record(vertex_count, stride))
        return D3DERR_INVALIDCALL;
    if (!primitive_count)
        return D3D_OK;
    bind_user_vertices(device, stride);
    EMIT_ITEM(device, DRAWPRIMITIVE, dp2_draw, type, 0, primitive_count);
    return stream_flush_with_vertices(vertices, stride, vertex_count) ? D3D_OK : D3DERR_DRIVERINTERNALERROR;
}

/* No token has inline indices for stream draws, so they are uploaded to an internal buffer. */
static bool bind_user_indices(struct device *device, const void *indices, size_t count, UINT index_bytes)
{
    size_t bytes = count * index_bytes;
    state_apply(device, STATE_INDICES, 0, &(struct binding){0});
    if (bytes > device->user_index_capacity) {
        device->user_index_capacity = buffer_create_in_driver(device->user_index_buffer, 2 * bytes) ? 2 * bytes : 0;
        if (!device->user_index_capacity)
            return false;
    }
    /* No flush is needed: every earlier draw from this buffer has flushed. */
    if (!buffer_send_bytes(device->user_index_buffer, 0, indices, bytes, false))
        return false;
    EMIT_ITEM(device, SETINDICES, dp2_set_indices, device->user_index_buffer, index_bytes);
    return true;
}

HRESULT WINAPI device_draw_indexed_primitive_up(IDevice *iface, D3DPRIMITIVETYPE type, UINT min_index,
                                                UINT vertex_count, UINT primitive_count, const void *indices,
                                                D3DFORMAT index_format, const void *vertices, UINT stride)
{
    SCOPED_LOCK;
    struct device *device = get_device_impl(iface);
    uint64_t index_count = dp2_count_vertices(type, primitive_count);
    UINT index_bytes = buffer_get_index_size(index_format);
    if ((primitive_count && (!vertices || !indices)) || !stride ||
        (index_format != D3DFMT_INDEX16 && index_format != D3DFMT_INDEX32) ||
        !begin_draw(device, type, primitive_count))
        return D3DERR_INVALIDCALL;
    if (!primitive_count)
        return D3D_OK;
    /* Programs pass wrong index ranges, and memory outside the actual range may be unmapped. */
    UINT min_used_index = UINT32_MAX;
    UINT max_used_index = 0;
    for (size_t i = 0; i < index_count; i++) {
        UINT index = 0;
        memcpy(&index, (const uint8_t *)indices + i * index_bytes, index_bytes == 2 ? 2 : 4);
        min_used_index = min(min_used_index, index);
        max_used_index = max(max_used_index, index);
    }
    if (!fits_in_record(max_used_index + UINT64_C(1), stride))
        return D3DERR_INVALIDCALL;
    if (!bind_user_indices(device, indices, index_count, index_bytes))
        return E_OUTOFMEMORY;
    UINT used_vertex_count = max_used_index - min_used_index + 1;
    bind_user_vertices(device, stride);
    EMIT_ITEM(device, DRAWINDEXEDPRIMITIVE, dp2_draw_indexed, type, -(int32_t)min_used_index, min_used_index,
              used_vertex_count, 0, primitive_count);
    const uint8_t *first_vertex = (const uint8_t *)vertices + (size_t)min_used_index * stride;
    return stream_flush_with_vertices(first_vertex, stride, used_vertex_count) ? D3D_OK : D3DERR_DRIVERINTERNALERROR;
}

static HRESULT draw_patch(struct device *device, enum dp2_opcode opcode, UINT handle, const float *segments,
                          size_t edge_count, const void *info, size_t info_bytes)
{
    SCOPED_LOCK;
    if ((!handle && !info) || !begin_draw(device, D3DPT_TRIANGLELIST, 0))
        return D3DERR_INVALIDCALL;
    struct dp2_draw_patch patch = {handle, (segments ? DP2_PATCH_HASSEGS : 0) | (info ? DP2_PATCH_HASINFO : 0)};
    dp2_emit_item(stream_get_builder(device->context), opcode, &patch);
    stream_append_bytes(segments, segments ? edge_count * sizeof *segments : 0);
    stream_append_bytes(info, info ? info_bytes : 0);
    return D3D_OK;
}

HRESULT WINAPI device_draw_rect_patch(IDevice *iface, UINT handle, const float *segments, const D3DRECTPATCH_INFO *info)
{
    return draw_patch(get_device_impl(iface), DP2_OP_DRAWRECTPATCH, handle, segments, 4, info, sizeof *info);
}

HRESULT WINAPI device_draw_tri_patch(IDevice *iface, UINT handle, const float *segments, const D3DTRIPATCH_INFO *info)
{
    return draw_patch(get_device_impl(iface), DP2_OP_DRAWTRIPATCH, handle, segments, 3, info, sizeof *info);
}

HRESULT WINAPI device_delete_patch(IDevice *iface, UINT handle)
{
    SCOPED_LOCK;
    if (!handle)
        return D3DERR_INVALIDCALL;
    EMIT_ITEM(get_device_impl(iface), RENDERSTATE, dp2_state_item, DP2_RS_DELETERTPATCH, handle);
    return D3D_OK;
}
