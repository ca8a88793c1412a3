/* The device methods that are specific to Direct3D 9, and the exports of d3d9.dll. */
#include "d3d9/query.h"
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

/* A device has one implicit swap chain, with index 0. */

static UINT WINAPI get_number_of_swap_chains(IDevice *iface)
{
    return 1;
}

static HRESULT WINAPI get_swap_chain(IDevice *iface, UINT swap_chain_index, ISwapChain **out)
{
    if (out)
        *out = swap_chain_index ? NULL : object_get_public_ref(get_device_impl(iface)->swap_chain);
    return out && *out ? D3D_OK : D3DERR_INVALIDCALL;
}

static HRESULT WINAPI get_back_buffer(IDevice *iface, UINT swap_chain_index, UINT index, D3DBACKBUFFER_TYPE type,
                                      ISurface **out)
{
    if (out)
        *out = NULL;
    return swap_chain_index ? D3DERR_INVALIDCALL
                            : swap_chain_get_back_buffer(get_device_impl(iface)->swap_chain, index, type, out);
}

static HRESULT WINAPI get_front_buffer_data(IDevice *iface, UINT swap_chain_index, ISurface *dest)
{
    return swap_chain_index ? D3DERR_INVALIDCALL
                            : swap_chain_get_front_buffer_data(get_device_impl(iface)->swap_chain, dest);
}

static HRESULT WINAPI get_display_mode(IDevice *iface, UINT swap_chain_index, D3DDISPLAYMODE *mode)
{
    return swap_chain_index ? D3DERR_INVALIDCALL
                            : swap_chain_get_display_mode(get_device_impl(iface)->swap_chain, mode);
}

static HRESULT WINAPI get_raster_status(IDevice *iface, UINT swap_chain_index, D3DRASTER_STATUS *status)
{
    return swap_chain_index ? D3DERR_INVALIDCALL
                            : swap_chain_get_raster_status(get_device_impl(iface)->swap_chain, status);
}

static void WINAPI set_gamma_ramp(IDevice *iface, UINT swap_chain_index, DWORD flags, const D3DGAMMARAMP *ramp)
{
    device_set_gamma_ramp(iface, flags, swap_chain_index ? NULL : ramp);
}

static void WINAPI get_gamma_ramp(IDevice *iface, UINT swap_chain_index, D3DGAMMARAMP *ramp)
{
    device_get_gamma_ramp(iface, swap_chain_index ? NULL : ramp);
}

static void WINAPI set_cursor_position(IDevice *iface, int x, int y, DWORD flags)
{
    display_move_cursor(x, y);
}

/* Frames are presented through GDI, so dialog boxes always work. */
static HRESULT WINAPI set_dialog_box_mode(IDevice *iface, BOOL enable)
{
    return D3D_OK;
}

/* Resources. Only Direct3D 9Ex can share them. */

static HRESULT WINAPI create_texture(IDevice *iface, UINT width, UINT height, UINT level_count, DWORD usage,
                                     D3DFORMAT format, D3DPOOL pool, ITexture **out, HANDLE *shared_handle)
{
    return shared_handle ? E_NOTIMPL
                         : device_create_texture(iface, width, height, level_count, usage, format, pool, out);
}

static HRESULT WINAPI create_volume_texture(IDevice *iface, UINT width, UINT height, UINT depth, UINT level_count,
                                            DWORD usage, D3DFORMAT format, D3DPOOL pool, IVolumeTexture **out,
                                            HANDLE *shared_handle)
{
    return shared_handle
               ? E_NOTIMPL
               : device_create_volume_texture(iface, width, height, depth, level_count, usage, format, pool, out);
}

static HRESULT WINAPI create_cube_texture(IDevice *iface, UINT edge_length, UINT level_count, DWORD usage,
                                          D3DFORMAT format, D3DPOOL pool, ICubeTexture **out, HANDLE *shared_handle)
{
    return shared_handle ? E_NOTIMPL
                         : device_create_cube_texture(iface, edge_length, level_count, usage, format, pool, out);
}

static HRESULT WINAPI create_vertex_buffer(IDevice *iface, UINT bytes, DWORD usage, DWORD fvf, D3DPOOL pool,
                                           IVertexBuffer **out, HANDLE *shared_handle)
{
    return shared_handle ? E_NOTIMPL : device_create_vertex_buffer(iface, bytes, usage, fvf, pool, out);
}

static HRESULT WINAPI create_index_buffer(IDevice *iface, UINT bytes, DWORD usage, D3DFORMAT format, D3DPOOL pool,
                                          IIndexBuffer **out, HANDLE *shared_handle)
{
    return shared_handle ? E_NOTIMPL : device_create_index_buffer(iface, bytes, usage, format, pool, out);
}

static HRESULT WINAPI create_render_target(IDevice *iface, UINT width, UINT height, D3DFORMAT format,
                                           D3DMULTISAMPLE_TYPE multisample, DWORD quality, BOOL lockable,
                                           ISurface **out, HANDLE *shared_handle)
{
    struct texture_params params =
        make_surface_params(width, height, format, D3DUSAGE_RENDERTARGET, multisample, quality, lockable);
    return shared_handle ? E_NOTIMPL : texture_create_public(iface, &params, (void **)out);
}

static HRESULT WINAPI create_depth_stencil_surface(IDevice *iface, UINT width, UINT height, D3DFORMAT format,
                                                   D3DMULTISAMPLE_TYPE multisample, DWORD quality, BOOL discard,
                                                   ISurface **out, HANDLE *shared_handle)
{
    struct texture_params params =
        make_surface_params(width, height, format, D3DUSAGE_DEPTHSTENCIL, multisample, quality, false);
    return shared_handle ? E_NOTIMPL : texture_create_public(iface, &params, (void **)out);
}

static HRESULT WINAPI create_offscreen_plain_surface(IDevice *iface, UINT width, UINT height, D3DFORMAT format,
                                                     D3DPOOL pool, ISurface **out, HANDLE *shared_handle)
{
    struct texture_params params = {D3DRTYPE_SURFACE, width, height, 1, 1, 0, format, pool, .lockable = true};
    return shared_handle ? E_NOTIMPL : texture_create_public(iface, &params, (void **)out);
}

/* Targets. */

static HRESULT WINAPI set_render_target(IDevice *iface, DWORD index, ISurface *surface)
{
    SCOPED_LOCK;
    struct image *target = (struct image *)surface;
    if (index >= MAX_TARGETS ||
        (target ? !draw_can_bind(get_device_impl(iface), target, D3DUSAGE_RENDERTARGET) : !index))
        return D3DERR_INVALIDCALL;
    draw_set_target(get_device_impl(iface), index, target);
    return D3D_OK;
}

static HRESULT WINAPI get_render_target(IDevice *iface, DWORD index, ISurface **out)
{
    SCOPED_LOCK;
    if (!out || index >= MAX_TARGETS)
        return D3DERR_INVALIDCALL;
    *out = object_get_public_ref(get_device_impl(iface)->targets[index]);
    return *out ? D3D_OK : D3DERR_NOTFOUND;
}

static HRESULT WINAPI set_depth_stencil_surface(IDevice *iface, ISurface *surface)
{
    SCOPED_LOCK;
    struct image *depth = (struct image *)surface;
    if (depth && !draw_can_bind(get_device_impl(iface), depth, D3DUSAGE_DEPTHSTENCIL))
        return D3DERR_INVALIDCALL;
    draw_set_depth(get_device_impl(iface), depth);
    return D3D_OK;
}

/* State. */

/* Returns the STATE_STAGE index of a sampler state, or UINT32_MAX if `sampler` or `type` is invalid. */
static UINT get_sampler_state_index(DWORD sampler, D3DSAMPLERSTATETYPE type)
{
    static const enum dp2_stage_state stage_states[] = {
        [D3DSAMP_ADDRESSU] = DP2_TSS_ADDRESSU,       [D3DSAMP_ADDRESSV] = DP2_TSS_ADDRESSV,
        [D3DSAMP_ADDRESSW] = DP2_TSS_ADDRESSW,       [D3DSAMP_BORDERCOLOR] = DP2_TSS_BORDERCOLOR,
        [D3DSAMP_MAGFILTER] = DP2_TSS_MAGFILTER,     [D3DSAMP_MINFILTER] = DP2_TSS_MINFILTER,
        [D3DSAMP_MIPFILTER] = DP2_TSS_MIPFILTER,     [D3DSAMP_MIPMAPLODBIAS] = DP2_TSS_MIPMAPLODBIAS,
        [D3DSAMP_MAXMIPLEVEL] = DP2_TSS_MAXMIPLEVEL, [D3DSAMP_MAXANISOTROPY] = DP2_TSS_MAXANISOTROPY,
        [D3DSAMP_SRGBTEXTURE] = DP2_TSS_SRGBTEXTURE, [D3DSAMP_ELEMENTINDEX] = DP2_TSS_ELEMENTINDEX,
        [D3DSAMP_DMAPOFFSET] = DP2_TSS_DMAPOFFSET,
    };
    UINT index = state_get_sampler_index(sampler);
    if (index == SAMPLER_COUNT || type < D3DSAMP_ADDRESSU || type > D3DSAMP_DMAPOFFSET)
        return UINT32_MAX;
    return state_get_stage_index(index, stage_states[type]);
}

static HRESULT WINAPI set_sampler_state(IDevice *iface, DWORD sampler, D3DSAMPLERSTATETYPE type, DWORD value)
{
    UINT index = get_sampler_state_index(sampler, type);
    return index == UINT32_MAX ? D3D_OK : state_set(get_device_impl(iface), STATE_STAGE, index, 1, &value);
}

static HRESULT WINAPI get_sampler_state(IDevice *iface, DWORD sampler, D3DSAMPLERSTATETYPE type, DWORD *value)
{
    return state_get(get_device_impl(iface), STATE_STAGE, get_sampler_state_index(sampler, type), 1, value);
}

static HRESULT WINAPI set_scissor_rect(IDevice *iface, const RECT *rect)
{
    return state_set(get_device_impl(iface), STATE_SCISSOR, 0, 1, rect);
}

static HRESULT WINAPI get_scissor_rect(IDevice *iface, RECT *rect)
{
    return state_get(get_device_impl(iface), STATE_SCISSOR, 0, 1, rect);
}

/* The driver processes the vertices in both modes. */
static HRESULT WINAPI set_software_vertex_processing(IDevice *iface, BOOL software)
{
    struct device *device = get_device_impl(iface);
    if (!(device->creation.BehaviorFlags & D3DCREATE_MIXED_VERTEXPROCESSING) &&
        !software == device->software_vertex_processing)
        return D3DERR_INVALIDCALL;
    device->software_vertex_processing = software;
    return D3D_OK;
}

static BOOL WINAPI get_software_vertex_processing(IDevice *iface)
{
    return get_device_impl(iface)->software_vertex_processing;
}

static HRESULT WINAPI set_npatch_mode(IDevice *iface, float segments)
{
    return state_set(get_device_impl(iface), STATE_RENDER, DP2_RS_PATCHSEGMENTS, 1,
                     &(float){segments > 1 ? segments : 1});
}

static float WINAPI get_npatch_mode(IDevice *iface)
{
    float segments;
    state_get(get_device_impl(iface), STATE_RENDER, DP2_RS_PATCHSEGMENTS, 1, &segments);
    return segments > 1 ? segments : 0;
}

static HRESULT WINAPI set_stream_source_freq(IDevice *iface, UINT stream, UINT frequency)
{
    bool per_instance = frequency & D3DSTREAMSOURCE_INSTANCEDATA;
    if (!frequency || (per_instance && (!stream || frequency & D3DSTREAMSOURCE_INDEXEDDATA)))
        return D3DERR_INVALIDCALL;
    return state_set(get_device_impl(iface), STATE_FREQUENCY, stream, 1, &frequency);
}

static HRESULT WINAPI get_stream_source_freq(IDevice *iface, UINT stream, UINT *frequency)
{
    return state_get(get_device_impl(iface), STATE_FREQUENCY, stream, 1, frequency);
}

#define CONSTANT_METHODS(name, type, kind)                                                        \
    static HRESULT WINAPI set_##name(IDevice *iface, UINT first, const type values[], UINT count) \
    {                                                                                             \
        return state_set(get_device_impl(iface), kind, first, count, values);                     \
    }                                                                                             \
    static HRESULT WINAPI get_##name(IDevice *iface, UINT first, type values[], UINT count)       \
    {                                                                                             \
        return state_get(get_device_impl(iface), kind, first, count, values);                     \
    }

CONSTANT_METHODS(vertex_shader_constant_f, float, STATE_VERTEX_FLOATS)
CONSTANT_METHODS(vertex_shader_constant_i, int, STATE_VERTEX_INTEGERS)
CONSTANT_METHODS(vertex_shader_constant_b, BOOL, STATE_VERTEX_BOOLEANS)
CONSTANT_METHODS(pixel_shader_constant_f, float, STATE_PIXEL_FLOATS)
CONSTANT_METHODS(pixel_shader_constant_i, int, STATE_PIXEL_INTEGERS)
CONSTANT_METHODS(pixel_shader_constant_b, BOOL, STATE_PIXEL_BOOLEANS)

static HRESULT set_binding(struct device *device, enum state_kind kind, any_object bound)
{
    if (bound.object && bound.object->device != device)
        return D3DERR_INVALIDCALL;
    return state_set(device, kind, 0, 1, &(struct binding){bound});
}

static HRESULT get_binding(struct device *device, enum state_kind kind, void **out)
{
    if (!out)
        return D3DERR_INVALIDCALL;
    *out = state_get_bound_interface(device, kind, 0);
    return D3D_OK;
}

#define BINDING_METHODS(name, type, kind)                                 \
    static HRESULT WINAPI set_##name(IDevice *iface, struct type *object) \
    {                                                                     \
        return set_binding(get_device_impl(iface), kind, object);         \
    }                                                                     \
    static HRESULT WINAPI get_##name(IDevice *iface, struct type **out)   \
    {                                                                     \
        return get_binding(get_device_impl(iface), kind, (void **)out);   \
    }

BINDING_METHODS(indices, IDirect3DIndexBuffer9, STATE_INDICES)
BINDING_METHODS(vertex_declaration, IDirect3DVertexDeclaration9, STATE_LAYOUT)
BINDING_METHODS(vertex_shader, IDirect3DVertexShader9, STATE_VERTEX_SHADER)
BINDING_METHODS(pixel_shader, IDirect3DPixelShader9, STATE_PIXEL_SHADER)

static HRESULT WINAPI set_fvf(IDevice *iface, DWORD fvf)
{
    SCOPED_LOCK;
    if (!fvf)
        return D3D_OK;
    struct shader *layout = shader_get_fvf_layout(get_device_impl(iface), fvf);
    return layout ? set_binding(get_device_impl(iface), STATE_LAYOUT, layout) : D3DERR_INVALIDCALL;
}

static HRESULT WINAPI get_fvf(IDevice *iface, DWORD *fvf)
{
    SCOPED_LOCK;
    if (!fvf)
        return D3DERR_INVALIDCALL;
    *fvf = shader_get_fvf(get_device_impl(iface)->state.layout.bound.shader);
    return D3D_OK;
}

/* Shaders and state blocks. */

static HRESULT create_shader(IDevice *iface, enum shader_stage stage, const DWORD *code, void **out)
{
    SCOPED_LOCK;
    struct shader *shader = NULL;
    if (!out)
        return D3DERR_INVALIDCALL;
    HRESULT result = shader_create_function(get_device_impl(iface), stage, code, &shader);
    *out = object_transfer_to_public_ref(shader);
    return result;
}

static HRESULT WINAPI create_vertex_shader(IDevice *iface, const DWORD *code, IDirect3DVertexShader9 **out)
{
    return create_shader(iface, SHADER_VERTEX, code, (void **)out);
}

static HRESULT WINAPI create_pixel_shader(IDevice *iface, const DWORD *code, IDirect3DPixelShader9 **out)
{
    return create_shader(iface, SHADER_PIXEL, code, (void **)out);
}

static HRESULT WINAPI create_vertex_declaration(IDevice *iface, const D3DVERTEXELEMENT9 *elements,
                                                IDirect3DVertexDeclaration9 **out)
{
    SCOPED_LOCK;
    struct shader *layout = NULL;
    if (!out)
        return D3DERR_INVALIDCALL;
    HRESULT result = shader_create_declaration(get_device_impl(iface), elements, &layout);
    *out = object_transfer_to_public_ref(layout);
    return result;
}

static HRESULT WINAPI create_state_block(IDevice *iface, D3DSTATEBLOCKTYPE type, IDirect3DStateBlock9 **out)
{
    SCOPED_LOCK;
    struct state_block *block;
    HRESULT result = out ? state_block_create(get_device_impl(iface), type, &block) : D3DERR_INVALIDCALL;
    if (SUCCEEDED(result))
        *out = object_transfer_to_public_ref(block);
    return result;
}

static HRESULT WINAPI end_state_block(IDevice *iface, IDirect3DStateBlock9 **out)
{
    SCOPED_LOCK;
    struct state_block *block;
    HRESULT result = out ? state_block_end(get_device_impl(iface), &block) : D3DERR_INVALIDCALL;
    if (SUCCEEDED(result))
        *out = object_transfer_to_public_ref(block);
    return result;
}

static HRESULT WINAPI device_process_vertices(IDevice *iface, UINT source_start, UINT dest_start, UINT count,
                                              IVertexBuffer *dest, IDirect3DVertexDeclaration9 *layout, DWORD flags)
{
    return process_vertices(get_device_impl(iface), source_start, dest_start, count, (struct buffer *)dest,
                            (struct shader *)layout);
}

const IDirect3DDevice9Vtbl device_vtable = {
    DEVICE_METHODS,
    STATE_METHODS,
    PALETTE_METHODS,
    DRAW_METHODS,
    .EvictManagedResources = device_evict_managed_resources,
    .CreateAdditionalSwapChain = device_create_additional_swap_chain,
    .GetNumberOfSwapChains = get_number_of_swap_chains,
    .GetSwapChain = get_swap_chain,
    .GetBackBuffer = get_back_buffer,
    .GetFrontBufferData = get_front_buffer_data,
    .GetDisplayMode = get_display_mode,
    .GetRasterStatus = get_raster_status,
    .SetGammaRamp = set_gamma_ramp,
    .GetGammaRamp = get_gamma_ramp,
    .SetCursorPosition = set_cursor_position,
    .SetDialogBoxMode = set_dialog_box_mode,
    .CreateTexture = create_texture,
    .CreateVolumeTexture = create_volume_texture,
    .CreateCubeTexture = create_cube_texture,
    .CreateVertexBuffer = create_vertex_buffer,
    .CreateIndexBuffer = create_index_buffer,
    .CreateRenderTarget = create_render_target,
    .CreateDepthStencilSurface = create_depth_stencil_surface,
    .CreateOffscreenPlainSurface = create_offscreen_plain_surface,
    .UpdateSurface = device_update_surface,
    .UpdateTexture = device_update_texture,
    .GetRenderTargetData = device_get_render_target_data,
    .StretchRect = device_stretch_rect,
    .ColorFill = device_color_fill,
    .SetRenderTarget = set_render_target,
    .GetRenderTarget = get_render_target,
    .SetDepthStencilSurface = set_depth_stencil_surface,
    .SetSamplerState = set_sampler_state,
    .GetSamplerState = get_sampler_state,
    .SetScissorRect = set_scissor_rect,
    .GetScissorRect = get_scissor_rect,
    .SetSoftwareVertexProcessing = set_software_vertex_processing,
    .GetSoftwareVertexProcessing = get_software_vertex_processing,
    .SetNPatchMode = set_npatch_mode,
    .GetNPatchMode = get_npatch_mode,
    .SetStreamSource = device_set_stream_source,
    .GetStreamSource = device_get_stream_source,
    .SetStreamSourceFreq = set_stream_source_freq,
    .GetStreamSourceFreq = get_stream_source_freq,
    .SetVertexShaderConstantF = set_vertex_shader_constant_f,
    .GetVertexShaderConstantF = get_vertex_shader_constant_f,
    .SetVertexShaderConstantI = set_vertex_shader_constant_i,
    .GetVertexShaderConstantI = get_vertex_shader_constant_i,
    .SetVertexShaderConstantB = set_vertex_shader_constant_b,
    .GetVertexShaderConstantB = get_vertex_shader_constant_b,
    .SetPixelShaderConstantF = set_pixel_shader_constant_f,
    .GetPixelShaderConstantF = get_pixel_shader_constant_f,
    .SetPixelShaderConstantI = set_pixel_shader_constant_i,
    .GetPixelShaderConstantI = get_pixel_shader_constant_i,
    .SetPixelShaderConstantB = set_pixel_shader_constant_b,
    .GetPixelShaderConstantB = get_pixel_shader_constant_b,
    .SetIndices = set_indices,
    .GetIndices = get_indices,
    .SetVertexDeclaration = set_vertex_declaration,
    .GetVertexDeclaration = get_vertex_declaration,
    .SetVertexShader = set_vertex_shader,
    .GetVertexShader = get_vertex_shader,
    .SetPixelShader = set_pixel_shader,
    .GetPixelShader = get_pixel_shader,
    .SetFVF = set_fvf,
    .GetFVF = get_fvf,
    .CreateVertexShader = create_vertex_shader,
    .CreatePixelShader = create_pixel_shader,
    .CreateVertexDeclaration = create_vertex_declaration,
    .CreateStateBlock = create_state_block,
    .BeginStateBlock = device_begin_state_block,
    .EndStateBlock = end_state_block,
    .DrawIndexedPrimitive = device_draw_indexed_primitive,
    .ProcessVertices = device_process_vertices,
    .CreateQuery = device_create_query,
};

IDirect3D9 *WINAPI Direct3DCreate9(UINT sdk_version)
{
    return adapter_create();
}

/* Fails as on a system without a WDDM driver, so that programs fall back to Direct3DCreate9. */
HRESULT WINAPI Direct3DCreate9Ex(UINT sdk_version, IDirect3D9Ex **d3d9ex)
{
    if (d3d9ex)
        *d3d9ex = NULL;
    return D3DERR_NOTAVAILABLE;
}
