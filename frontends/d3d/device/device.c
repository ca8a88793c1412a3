#include "device/device.h"

#include "device/adapter.h"
#include "device/draw.h"
#include "device/swap_chain.h"
#include "resource/buffer.h"
#include "resource/palette.h"
#include "resource/surface_gdi.h"
#include "resource/texture_methods.h"

/* Old programs store the size in a signed integer, and a 32-bit program shares its address space with the driver. */
#define VIDEO_MEMORY_BYTES ((size_t)(sizeof(void *) == 4 ? 1024 : 2047) << 20)

static D3DGAMMARAMP make_linear_gamma_ramp(void)
{
    D3DGAMMARAMP ramp;
    for (size_t i = 0; i < ARRAYSIZE(ramp.red); i++)
        ramp.red[i] = ramp.green[i] = ramp.blue[i] = i * 0x101;
    return ramp;
}

static void send_gamma(const D3DGAMMARAMP *ramp)
{
    stream_execute_record(
        &(struct capture_record){CAPTURE_GAMM, .data = (const uint8_t *)ramp, .data_bytes = sizeof *ramp});
}

/* The gamma ramp applies only in full screen. */
static void leave_full_screen(struct device *device)
{
    D3DGAMMARAMP linear = make_linear_gamma_ramp();
    if (device->full_screen.window)
        send_gamma(&linear);
    display_leave_full_screen(&device->full_screen);
}

static void reset_state_and_targets(struct device *device)
{
    object_release_private(device->recording_block);
    device->recording_block = NULL;
    device->in_scene = false;
    state_reset(device);
    for (UINT i = 0; i < MAX_TARGETS; i++)
        draw_set_target(device, i, NULL);
    draw_set_depth(device, NULL);
}

/* The common last step of device creation and Reset. `parameters` must be normalized. */
static HRESULT configure_device(struct device *device, const D3DPRESENT_PARAMETERS *parameters)
{
    object_release_private(device->auto_depth_stencil);
    device->auto_depth_stencil = NULL;
    HRESULT result = swap_chain_configure(device->swap_chain, parameters);
    if (FAILED(result))
        return result;
    struct texture *back_buffer = device->swap_chain->buffers[0];
    if (parameters->EnableAutoDepthStencil) {
        struct texture_params depth = make_surface_params(parameters->BackBufferWidth, parameters->BackBufferHeight,
                                                          parameters->AutoDepthStencilFormat, D3DUSAGE_DEPTHSTENCIL,
                                                          parameters->MultiSampleType, back_buffer->quality, false);
        result = texture_create(device, &depth, &device->auto_depth_stencil);
        if (FAILED(result))
            return result;
        draw_set_depth(device, device->auto_depth_stencil->images);
    }
    draw_set_target(device, 0, back_buffer->images);
    state_apply(device, STATE_RENDER, D3DRS_ZENABLE,
                &(DWORD){parameters->EnableAutoDepthStencil ? D3DZB_TRUE : D3DZB_FALSE});
    state_apply(device, STATE_RENDER, D3DRS_POINTSIZE_MAX, &(float){MAX_POINT_SIZE});
    if (parameters->Windowed)
        leave_full_screen(device);
    else
        display_enter_full_screen(&device->full_screen, device->swap_chain->parameters.hDeviceWindow,
                                  parameters->BackBufferWidth, parameters->BackBufferHeight);
    return D3D_OK;
}

static void destroy_device(struct device *device)
{
    if (device->targets[0])
        stream_end_pending_frame(image_ensure_handle(device->targets[0]));
    /* Leaving full screen calls the window procedure, whose AddRef and Release must not destroy the device again. */
    device->ref_count = 1;
    leave_full_screen(device);
    reset_state_and_targets(device);
    object_map_release_all(&device->state_blocks);
    object_map_release_all(&device->vertex_shaders);
    object_map_release_all(&device->pixel_shaders);
    object_map_release_all(&device->fvf_layouts);
    palette_release_all(device);
    object_release_private(device->auto_depth_stencil);
    object_release_private(device->swap_chain);
    stream_destroy_handle(CAPTURE_FREE, device->user_index_capacity ? device->user_index_buffer : 0);
    stream_destroy_handle(CAPTURE_CTXD, device->context);
    if (device->cursor)
        DestroyCursor(device->cursor);
    device->adapter->lpVtbl->Release(device->adapter);
    free(device);
}

/* Programs rely on Direct3D setting the x87 to single precision. The driver sets its own floating-point mode. */
static void set_x87_single_precision(void)
{
#ifdef __i386__
    const uint16_t single_nearest_masked = 0x007f;
    __asm__ volatile("fldcw %0" : : "m"(single_nearest_masked));
#endif
}

HRESULT device_create(IDirect3D *adapter, const D3DDEVICE_CREATION_PARAMETERS *creation,
                      D3DPRESENT_PARAMETERS *parameters, IDevice **out)
{
    SCOPED_LOCK;
    HRESULT result = swap_chain_normalize_parameters(creation->hFocusWindow, parameters);
    if (FAILED(result))
        return result;
    struct device *device = stream_init() ? calloc(1, sizeof *device) : NULL;
    if (!device)
        return E_OUTOFMEMORY;
    device->iface.lpVtbl = &device_vtable;
    device->ref_count = 1;
    device->adapter = adapter;
    adapter->lpVtbl->AddRef(adapter);
    device->creation = *creation;
    device->software_vertex_processing = creation->BehaviorFlags & D3DCREATE_SOFTWARE_VERTEXPROCESSING;
    device->gamma = make_linear_gamma_ramp();
    device->clip_status.ClipIntersection = UINT32_MAX;
    device->free_video_bytes = VIDEO_MEMORY_BYTES;
    device->user_index_buffer = stream_allocate_handle();
    device->context = stream_allocate_handle();
    state_init(&device->state);
    device->swap_chain = swap_chain_create(device);
    bool created =
        stream_execute_record(&(struct capture_record){CAPTURE_CTXN, .as.context = {device->context, DX_VERSION}});
    result = created && device->swap_chain ? configure_device(device, parameters) : E_OUTOFMEMORY;
    if (FAILED(result)) {
        destroy_device(device);
        return result;
    }
    if (!(creation->BehaviorFlags & D3DCREATE_FPU_PRESERVE))
        set_x87_single_precision();
    *out = &device->iface;
    return D3D_OK;
}

/* Reset fails while the program references any default-pool resource, including the device's own surfaces. */
static bool has_default_pool_references(const struct device *device)
{
    for (const struct resource *resource = device->resources; resource; resource = resource->next) {
        const struct object *container =
            resource_is_buffer(resource) ? NULL : ((const struct texture *)resource)->container;
        bool in_other_chain = container && container != &device->swap_chain->object;
        if (resource->pool == D3DPOOL_DEFAULT && (resource->object.ref_count || in_other_chain))
            return true;
    }
    return false;
}

HRESULT WINAPI device_reset(IDevice *iface, D3DPRESENT_PARAMETERS *parameters)
{
    SCOPED_LOCK;
    struct device *device = get_device_impl(iface);
    HRESULT result = swap_chain_normalize_parameters(device->creation.hFocusWindow, parameters);
    if (SUCCEEDED(result) && has_default_pool_references(device))
        result = DX_VERSION == 9 ? D3DERR_INVALIDCALL : D3DERR_DEVICELOST;
    if (SUCCEEDED(result)) {
        reset_state_and_targets(device);
        device_evict_managed_resources(iface);
        result = configure_device(device, parameters);
    }
    device->needs_reset = FAILED(result);
    return result;
}

HRESULT WINAPI device_query_interface(IDevice *iface, REFIID iid, void **out)
{
    return query_single_interface(iface, &VERSIONED(IID_IDirect3DDevice), iid, out);
}

ULONG WINAPI device_add_ref(IDevice *iface)
{
    SCOPED_LOCK;
    return ++get_device_impl(iface)->ref_count;
}

ULONG WINAPI device_release(IDevice *iface)
{
    SCOPED_LOCK;
    ULONG ref_count = --get_device_impl(iface)->ref_count;
    if (!ref_count)
        destroy_device(get_device_impl(iface));
    return ref_count;
}

/* Video memory is not shared with other programs, so only a failed Reset loses the device. */
HRESULT WINAPI device_test_cooperative_level(IDevice *iface)
{
    return get_device_impl(iface)->needs_reset ? D3DERR_DEVICENOTRESET : D3D_OK;
}

UINT WINAPI device_get_available_texture_mem(IDevice *iface)
{
    return get_device_impl(iface)->free_video_bytes >> 20 << 20;
}

HRESULT WINAPI device_evict_managed_resources(IDevice *iface)
{
    SCOPED_LOCK;
    for (struct resource *resource = get_device_impl(iface)->resources; resource; resource = resource->next)
        if (!resource_is_buffer(resource))
            texture_evict((struct texture *)resource);
    return D3D_OK;
}

HRESULT WINAPI device_get_direct3d(IDevice *iface, IDirect3D **out)
{
    if (!out)
        return D3DERR_INVALIDCALL;
    *out = get_device_impl(iface)->adapter;
    (*out)->lpVtbl->AddRef(*out);
    return D3D_OK;
}

HRESULT WINAPI device_get_device_caps(IDevice *iface, D3DCAPS *caps)
{
    if (!caps)
        return D3DERR_INVALIDCALL;
    *caps = adapter_get_caps(get_device_impl(iface)->creation.DeviceType);
    return D3D_OK;
}

HRESULT WINAPI device_get_creation_parameters(IDevice *iface, D3DDEVICE_CREATION_PARAMETERS *parameters)
{
    if (!parameters)
        return D3DERR_INVALIDCALL;
    *parameters = get_device_impl(iface)->creation;
    return D3D_OK;
}

HRESULT WINAPI device_present(IDevice *iface, const RECT *source_rect, const RECT *dest_rect, HWND window,
                              const RGNDATA *dirty_region)
{
    return swap_chain_present(get_device_impl(iface)->swap_chain, source_rect, dest_rect, window, dirty_region);
}

static bool is_valid_cursor_dimension(UINT dimension, UINT screen_dimension)
{
    return !(dimension & (dimension - 1)) && dimension <= screen_dimension;
}

HRESULT WINAPI device_set_cursor_properties(IDevice *iface, UINT hot_x, UINT hot_y, ISurface *surface)
{
    SCOPED_LOCK;
    struct device *device = get_device_impl(iface);
    struct image *image = (struct image *)surface;
    struct display_mode mode = display_get_current_mode();
    if (!image || image->texture->resource.format != D3DFMT_A8R8G8B8 ||
        !is_valid_cursor_dimension(image->size.width, mode.width) ||
        !is_valid_cursor_dimension(image->size.height, mode.height))
        return D3DERR_INVALIDCALL;
    HCURSOR cursor = surface_create_cursor(image, hot_x, hot_y);
    if (!cursor)
        return D3DERR_INVALIDCALL;
    if (device->cursor_visible)
        SetCursor(cursor);
    if (device->cursor)
        DestroyCursor(device->cursor);
    device->cursor = cursor;
    return D3D_OK;
}

BOOL WINAPI device_show_cursor(IDevice *iface, BOOL show)
{
    SCOPED_LOCK;
    struct device *device = get_device_impl(iface);
    bool was_visible = device->cursor_visible;
    if (device->cursor) {
        device->cursor_visible = show;
        SetCursor(show ? device->cursor : NULL);
    }
    return was_visible;
}

void WINAPI device_set_gamma_ramp(IDevice *iface, DWORD flags, const D3DGAMMARAMP *ramp)
{
    SCOPED_LOCK;
    if (!ramp)
        return;
    get_device_impl(iface)->gamma = *ramp;
    if (get_device_impl(iface)->full_screen.window)
        send_gamma(ramp);
}

void WINAPI device_get_gamma_ramp(IDevice *iface, D3DGAMMARAMP *ramp)
{
    if (ramp)
        *ramp = get_device_impl(iface)->gamma;
}
