/* The device methods that are specific to Direct3D 8, and the exports of d3d8.dll. */
#include "device/adapter.h"
#include "device/device.h"
#include "device/draw.h"
#include "device/process_vertices.h"
#include "device/swap_chain.h"
#include "resource/buffer.h"
#include "resource/copy.h"
#include "resource/palette.h"
#include "resource/texture_methods.h"
#include "state/shader.h"
#include "state/state_block.h"
#include "state/state_methods.h"

const char dll_name[] = DLL_NAME;

static HRESULT WINAPI resource_manager_discard_bytes(IDevice *iface, DWORD bytes)
{
    return device_evict_managed_resources(iface);
}

static HRESULT WINAPI get_back_buffer(IDevice *iface, UINT index, D3DBACKBUFFER_TYPE type, ISurface **out)
{
    if (out)
        *out = NULL;
    return swap_chain_get_back_buffer(get_device_impl(iface)->swap_chain, index, type, out);
}

static HRESULT WINAPI get_front_buffer(IDevice *iface, ISurface *dest)
{
    return swap_chain_get_front_buffer_data(get_device_impl(iface)->swap_chain, dest);
}

static HRESULT WINAPI get_display_mode(IDevice *iface, D3DDISPLAYMODE *mode)
{
    return swap_chain_get_display_mode(get_device_impl(iface)->swap_chain, mode);
}

static HRESULT WINAPI get_raster_status(IDevice *iface, D3DRASTER_STATUS *status)
{
    return swap_chain_get_raster_status(get_device_impl(iface)->swap_chain, status);
}

static void WINAPI set_cursor_position(IDevice *iface, UINT x, UINT y, DWORD flags)
{
    display_move_cursor((int)x, (int)y);
}

/* S_FALSE means that the driver does not provide the information. */
static HRESULT WINAPI get_info(IDevice *iface, DWORD id, void *info, DWORD bytes)
{
    return S_FALSE;
}

/* Surfaces and targets. */

static HRESULT WINAPI create_render_target(IDevice *iface, UINT width, UINT height, D3DFORMAT format,
                                           D3DMULTISAMPLE_TYPE multisample, BOOL lockable, ISurface **out)
{
    struct texture_params params =
        make_surface_params(width, height, format, D3DUSAGE_RENDERTARGET, multisample, 0, lockable);
    return texture_create_public(iface, &params, (void **)out);
}

static HRESULT WINAPI create_depth_stencil_surface(IDevice *iface, UINT width, UINT height, D3DFORMAT format,
                                                   D3DMULTISAMPLE_TYPE multisample, ISurface **out)
{
    struct texture_params params =
        make_surface_params(width, height, format, D3DUSAGE_DEPTHSTENCIL, multisample, 0, false);
    return texture_create_public(iface, &params, (void **)out);
}

static HRESULT WINAPI create_image_surface(IDevice *iface, UINT width, UINT height, D3DFORMAT format, ISurface **out)
{
    struct texture_params params = {D3DRTYPE_SURFACE, width, height, 1, 1, 0, format, D3DPOOL_SYSTEMMEM};
    return texture_create_public(iface, &params, (void **)out);
}

static bool is_depth_compatible(const struct image *depth, const struct image *target)
{
    return depth->size.width >= target->size.width && depth->size.height >= target->size.height &&
           depth->texture->sample_count == target->texture->sample_count;
}

/* A NULL `target_iface` keeps the current render target. */
static HRESULT WINAPI set_render_target(IDevice *iface, ISurface *target_iface, ISurface *depth_iface)
{
    SCOPED_LOCK;
    struct device *device = get_device_impl(iface);
    struct image *target = target_iface ? (struct image *)target_iface : device->targets[0];
    struct image *depth = (struct image *)depth_iface;
    if (!target || !draw_can_bind(device, target, D3DUSAGE_RENDERTARGET) ||
        (depth && (!draw_can_bind(device, depth, D3DUSAGE_DEPTHSTENCIL) || !is_depth_compatible(depth, target))))
        return D3DERR_INVALIDCALL;
    draw_set_depth(device, depth);
    if (target_iface)
        draw_set_target(device, 0, target);
    return D3D_OK;
}

static HRESULT WINAPI get_render_target(IDevice *iface, ISurface **out)
{
    SCOPED_LOCK;
    if (!out)
        return D3DERR_INVALIDCALL;
    *out = object_get_public_ref(get_device_impl(iface)->targets[0]);
    return *out ? D3D_OK : D3DERR_NOTFOUND;
}

/* Streams. The base vertex is part of the index buffer's binding. */

static HRESULT WINAPI set_stream_source(IDevice *iface, UINT stream, IVertexBuffer *buffer, UINT stride)
{
    return device_set_stream_source(iface, stream, buffer, 0, stride);
}

static HRESULT WINAPI get_stream_source(IDevice *iface, UINT stream, IVertexBuffer **buffer, UINT *stride)
{
    return device_get_stream_source(iface, stream, buffer, NULL, stride);
}

static HRESULT WINAPI set_indices(IDevice *iface, IIndexBuffer *buffer, UINT base_vertex)
{
    struct binding binding = {{.index_buffer_iface = buffer}, base_vertex};
    if (buffer && binding.bound.object->device != get_device_impl(iface))
        return D3DERR_INVALIDCALL;
    return state_set(get_device_impl(iface), STATE_INDICES, 0, 1, &binding);
}

static HRESULT WINAPI get_indices(IDevice *iface, IIndexBuffer **buffer, UINT *base_vertex)
{
    if (!buffer)
        return D3DERR_INVALIDCALL;
    *buffer = state_get_bound_interface(get_device_impl(iface), STATE_INDICES, 0);
    if (base_vertex)
        *base_vertex = get_device_impl(iface)->state.indices.offset;
    return D3D_OK;
}

static HRESULT WINAPI draw_indexed_primitive(IDevice *iface, D3DPRIMITIVETYPE type, UINT min_index, UINT vertex_count,
                                             UINT start_index, UINT primitive_count)
{
    INT base_vertex = (INT)get_device_impl(iface)->state.indices.offset;
    return device_draw_indexed_primitive(iface, type, base_vertex, min_index, vertex_count, start_index,
                                         primitive_count);
}

static HRESULT WINAPI device_process_vertices(IDevice *iface, UINT source_start, UINT dest_start, UINT count,
                                              IVertexBuffer *dest, DWORD flags)
{
    return process_vertices(get_device_impl(iface), source_start, dest_start, count, (struct buffer *)dest, NULL);
}

/* Shaders and state blocks, which Direct3D 8 identifies by handle. */

/* Transfers the caller's private reference to `map`. */
static HRESULT register_handle(struct hash_map *map, uint32_t handle, any_object object, DWORD *out)
{
    if (!object_map_add(map, handle, object)) {
        object_release_private(object);
        return E_OUTOFMEMORY;
    }
    *out = handle;
    return D3D_OK;
}

static HRESULT delete_shader(struct device *device, struct hash_map *map, enum state_kind kind, DWORD handle)
{
    SCOPED_LOCK;
    struct shader *shader = object_map_remove(map, handle);
    struct binding binding;
    if (!shader)
        return D3DERR_INVALIDCALL;
    state_get(device, kind, 0, 1, &binding);
    if (binding.bound.shader == shader)
        state_apply(device, kind, 0, &(struct binding){0});
    object_release_private(shader);
    return D3D_OK;
}

/* `shader` is the object that `handle` identifies, or NULL if there is none. */
static HRESULT set_shader(struct device *device, enum state_kind kind, DWORD handle, struct shader *shader)
{
    return handle && !shader ? D3DERR_INVALIDCALL
                             : state_set(device, kind, 0, 1, &(struct binding){.bound.shader = shader});
}

static HRESULT get_shader(const struct binding *binding, DWORD *handle)
{
    SCOPED_LOCK;
    if (!handle)
        return D3DERR_INVALIDCALL;
    *handle = binding->bound.shader ? binding->bound.shader->handle : 0;
    return D3D_OK;
}

static HRESULT WINAPI create_vertex_shader(IDevice *iface, const DWORD *declaration, const DWORD *code, DWORD *handle,
                                           DWORD usage)
{
    SCOPED_LOCK;
    struct shader *shader;
    if (!handle)
        return D3DERR_INVALIDCALL;
    *handle = 0;
    HRESULT result = shader_create_with_declaration(get_device_impl(iface), declaration, code, &shader);
    return FAILED(result) ? result
                          : register_handle(&get_device_impl(iface)->vertex_shaders, shader->handle, shader, handle);
}

static HRESULT WINAPI set_vertex_shader(IDevice *iface, DWORD handle)
{
    SCOPED_LOCK;
    struct device *device = get_device_impl(iface);
    bool is_fvf = handle && !(handle & D3DFVF_RESERVED0);
    return set_shader(device, STATE_LAYOUT, handle,
                      is_fvf ? shader_get_fvf_layout(device, handle)
                             : object_map_find(&device->vertex_shaders, handle));
}

static HRESULT WINAPI get_vertex_shader(IDevice *iface, DWORD *handle)
{
    return get_shader(&get_device_impl(iface)->state.layout, handle);
}

static HRESULT WINAPI delete_vertex_shader(IDevice *iface, DWORD handle)
{
    return delete_shader(get_device_impl(iface), &get_device_impl(iface)->vertex_shaders, STATE_LAYOUT, handle);
}

static HRESULT WINAPI get_vertex_shader_declaration(IDevice *iface, DWORD handle, void *data, DWORD *bytes)
{
    SCOPED_LOCK;
    const struct shader *shader = object_map_find(&get_device_impl(iface)->vertex_shaders, handle);
    return shader ? shader_copy_bytes(&shader->declaration, data, bytes) : D3DERR_INVALIDCALL;
}

static HRESULT WINAPI get_vertex_shader_function(IDevice *iface, DWORD handle, void *data, DWORD *bytes)
{
    SCOPED_LOCK;
    const struct shader *shader = object_map_find(&get_device_impl(iface)->vertex_shaders, handle);
    return shader ? shader_copy_bytes(&shader->code, data, bytes) : D3DERR_INVALIDCALL;
}

static HRESULT WINAPI create_pixel_shader(IDevice *iface, const DWORD *code, DWORD *handle)
{
    SCOPED_LOCK;
    struct shader *shader;
    if (!handle)
        return D3DERR_INVALIDCALL;
    *handle = 0;
    HRESULT result = shader_create_function(get_device_impl(iface), SHADER_PIXEL, code, &shader);
    return FAILED(result) ? result
                          : register_handle(&get_device_impl(iface)->pixel_shaders, shader->handle, shader, handle);
}

static HRESULT WINAPI set_pixel_shader(IDevice *iface, DWORD handle)
{
    SCOPED_LOCK;
    return set_shader(get_device_impl(iface), STATE_PIXEL_SHADER, handle,
                      object_map_find(&get_device_impl(iface)->pixel_shaders, handle));
}

static HRESULT WINAPI get_pixel_shader(IDevice *iface, DWORD *handle)
{
    return get_shader(&get_device_impl(iface)->state.pixel_shader, handle);
}

static HRESULT WINAPI delete_pixel_shader(IDevice *iface, DWORD handle)
{
    return delete_shader(get_device_impl(iface), &get_device_impl(iface)->pixel_shaders, STATE_PIXEL_SHADER, handle);
}

static HRESULT WINAPI get_pixel_shader_function(IDevice *iface, DWORD handle, void *data, DWORD *bytes)
{
    SCOPED_LOCK;
    const struct shader *shader = object_map_find(&get_device_impl(iface)->pixel_shaders, handle);
    return shader ? shader_copy_bytes(&shader->code, data, bytes) : D3DERR_INVALIDCALL;
}

static HRESULT WINAPI set_vertex_shader_constant(IDevice *iface, DWORD first, const void *values, DWORD count)
{
    return state_set(get_device_impl(iface), STATE_VERTEX_FLOATS, first, count, values);
}

static HRESULT WINAPI get_vertex_shader_constant(IDevice *iface, DWORD first, void *values, DWORD count)
{
    return state_get(get_device_impl(iface), STATE_VERTEX_FLOATS, first, count, values);
}

static HRESULT WINAPI set_pixel_shader_constant(IDevice *iface, DWORD first, const void *values, DWORD count)
{
    return state_set(get_device_impl(iface), STATE_PIXEL_FLOATS, first, count, values);
}

static HRESULT WINAPI get_pixel_shader_constant(IDevice *iface, DWORD first, void *values, DWORD count)
{
    return state_get(get_device_impl(iface), STATE_PIXEL_FLOATS, first, count, values);
}

static HRESULT WINAPI create_state_block(IDevice *iface, D3DSTATEBLOCKTYPE type, DWORD *handle)
{
    SCOPED_LOCK;
    struct state_block *block;
    HRESULT result = handle ? state_block_create(get_device_impl(iface), type, &block) : D3DERR_INVALIDCALL;
    return FAILED(result)
               ? result
               : register_handle(&get_device_impl(iface)->state_blocks, stream_allocate_handle(), block, handle);
}

static HRESULT WINAPI end_state_block(IDevice *iface, DWORD *handle)
{
    SCOPED_LOCK;
    struct state_block *block;
    HRESULT result = handle ? state_block_end(get_device_impl(iface), &block) : D3DERR_INVALIDCALL;
    return FAILED(result)
               ? result
               : register_handle(&get_device_impl(iface)->state_blocks, stream_allocate_handle(), block, handle);
}

static HRESULT WINAPI apply_state_block(IDevice *iface, DWORD handle)
{
    SCOPED_LOCK;
    struct state_block *block = object_map_find(&get_device_impl(iface)->state_blocks, handle);
    if (!handle)
        return D3D_OK;
    return block ? state_block_apply(block) : D3DERR_INVALIDCALL;
}

static HRESULT WINAPI capture_state_block(IDevice *iface, DWORD handle)
{
    SCOPED_LOCK;
    struct state_block *block = object_map_find(&get_device_impl(iface)->state_blocks, handle);
    return block ? state_block_capture(block) : D3DERR_INVALIDCALL;
}

static HRESULT WINAPI delete_state_block(IDevice *iface, DWORD handle)
{
    SCOPED_LOCK;
    struct state_block *block = object_map_remove(&get_device_impl(iface)->state_blocks, handle);
    HRESULT result = block ? D3D_OK : D3DERR_INVALIDCALL;
    object_release_private(block);
    return result;
}

const IDirect3DDevice8Vtbl device_vtable = {
    DEVICE_METHODS,
    STATE_METHODS,
    PALETTE_METHODS,
    DRAW_METHODS,
    .ResourceManagerDiscardBytes = resource_manager_discard_bytes,
    .CreateAdditionalSwapChain = device_create_additional_swap_chain,
    .GetBackBuffer = get_back_buffer,
    .GetFrontBuffer = get_front_buffer,
    .GetDisplayMode = get_display_mode,
    .GetRasterStatus = get_raster_status,
    .SetGammaRamp = device_set_gamma_ramp,
    .GetGammaRamp = device_get_gamma_ramp,
    .SetCursorPosition = set_cursor_position,
    .GetInfo = get_info,
    .CreateTexture = device_create_texture,
    .CreateVolumeTexture = device_create_volume_texture,
    .CreateCubeTexture = device_create_cube_texture,
    .CreateVertexBuffer = device_create_vertex_buffer,
    .CreateIndexBuffer = device_create_index_buffer,
    .CreateRenderTarget = create_render_target,
    .CreateDepthStencilSurface = create_depth_stencil_surface,
    .CreateImageSurface = create_image_surface,
    .CopyRects = device_copy_rects,
    .UpdateTexture = device_update_texture,
    .SetRenderTarget = set_render_target,
    .GetRenderTarget = get_render_target,
    .SetStreamSource = set_stream_source,
    .GetStreamSource = get_stream_source,
    .SetIndices = set_indices,
    .GetIndices = get_indices,
    .DrawIndexedPrimitive = draw_indexed_primitive,
    .ProcessVertices = device_process_vertices,
    .CreateVertexShader = create_vertex_shader,
    .SetVertexShader = set_vertex_shader,
    .GetVertexShader = get_vertex_shader,
    .DeleteVertexShader = delete_vertex_shader,
    .GetVertexShaderDeclaration = get_vertex_shader_declaration,
    .GetVertexShaderFunction = get_vertex_shader_function,
    .CreatePixelShader = create_pixel_shader,
    .SetPixelShader = set_pixel_shader,
    .GetPixelShader = get_pixel_shader,
    .DeletePixelShader = delete_pixel_shader,
    .GetPixelShaderFunction = get_pixel_shader_function,
    .SetVertexShaderConstant = set_vertex_shader_constant,
    .GetVertexShaderConstant = get_vertex_shader_constant,
    .SetPixelShaderConstant = set_pixel_shader_constant,
    .GetPixelShaderConstant = get_pixel_shader_constant,
    .CreateStateBlock = create_state_block,
    .BeginStateBlock = device_begin_state_block,
    .EndStateBlock = end_state_block,
    .ApplyStateBlock = apply_state_block,
    .CaptureStateBlock = capture_state_block,
    .DeleteStateBlock = delete_state_block,
};

IDirect3D8 *WINAPI Direct3DCreate8(UINT SDKVersion)
{
    return adapter_create();
}

/* The D3DX 8 assembler calls these validators, which no header declares. Errors go to the DLL's log, so `error_text`,
 * which the caller frees, is always empty. */
HRESULT WINAPI ValidatePixelShader(const DWORD *code, const D3DCAPS8 *caps, BOOL return_error, char **error_text);
HRESULT WINAPI ValidateVertexShader(const DWORD *code, const DWORD *declaration, const D3DCAPS8 *caps,
                                    BOOL return_error, char **error_text);

static HRESULT validate_shader(enum shader_stage stage, const DWORD *code, char **error_text)
{
    if (error_text)
        *error_text = HeapAlloc(GetProcessHeap(), HEAP_ZERO_MEMORY, 1);
    return shader_is_valid(stage, code) ? S_OK : E_FAIL;
}

HRESULT WINAPI ValidatePixelShader(const DWORD *code, const D3DCAPS8 *caps, BOOL return_error, char **error_text)
{
    return validate_shader(SHADER_PIXEL, code, error_text);
}

HRESULT WINAPI ValidateVertexShader(const DWORD *code, const DWORD *declaration, const D3DCAPS8 *caps,
                                    BOOL return_error, char **error_text)
{
    return validate_shader(SHADER_VERTEX, code, error_text);
}
