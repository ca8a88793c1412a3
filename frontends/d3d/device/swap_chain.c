#include "device/swap_chain.h"

#include "device/adapter.h"
#include "device/device.h"
#include "device/draw.h"
#include "resource/texture_methods.h"

#if DX_VERSION == 9
#define INTERVAL(parameters) ((parameters)->PresentationInterval)
#define QUALITY(parameters) ((parameters)->MultiSampleQuality)
#define LAST_SWAP_EFFECT D3DSWAPEFFECT_COPY
#else
#define INTERVAL(parameters) ((parameters)->FullScreen_PresentationInterval)
#define QUALITY(parameters) 0
#define LAST_SWAP_EFFECT D3DSWAPEFFECT_COPY_VSYNC
#endif

static HWND get_device_window(HWND focus_window, const D3DPRESENT_PARAMETERS *parameters)
{
    return parameters->hDeviceWindow ? parameters->hDeviceWindow : focus_window;
}

static bool are_present_parameters_valid(const D3DPRESENT_PARAMETERS *parameters)
{
    UINT interval = INTERVAL(parameters);
    return parameters->SwapEffect >= D3DSWAPEFFECT_DISCARD && parameters->SwapEffect <= LAST_SWAP_EFFECT &&
           parameters->BackBufferCount <= (parameters->SwapEffect >= D3DSWAPEFFECT_COPY ? 1 : MAX_BACK_BUFFERS) &&
           (interval == D3DPRESENT_INTERVAL_IMMEDIATE ||
            (interval <= D3DPRESENT_INTERVAL_FOUR && !(interval & (interval - 1)))) &&
           (!parameters->MultiSampleType || parameters->SwapEffect == D3DSWAPEFFECT_DISCARD) &&
           (parameters->Windowed || display_has_size(parameters->BackBufferWidth, parameters->BackBufferHeight));
}

HRESULT swap_chain_normalize_parameters(HWND focus_window, D3DPRESENT_PARAMETERS *parameters)
{
    if (!parameters || !are_present_parameters_valid(parameters))
        return D3DERR_INVALIDCALL;
    if (parameters->Windowed) {
        RECT client = {0};
        GetClientRect(get_device_window(focus_window, parameters), &client);
        if (!parameters->BackBufferWidth)
            parameters->BackBufferWidth = max(client.right, 1);
        if (!parameters->BackBufferHeight)
            parameters->BackBufferHeight = max(client.bottom, 1);
        if (parameters->BackBufferFormat == D3DFMT_UNKNOWN)
            parameters->BackBufferFormat = adapter_get_current_mode().Format;
    }
    parameters->BackBufferCount = max(parameters->BackBufferCount, 1);
    return format_is_back_buffer(parameters->BackBufferFormat) ? D3D_OK : D3DERR_INVALIDCALL;
}

static void release_buffers(struct object *object)
{
    struct swap_chain *swap_chain = (struct swap_chain *)object;
    while (swap_chain->buffer_count) {
        struct texture *buffer = swap_chain->buffers[--swap_chain->buffer_count];
        buffer->container = NULL;
        object_release_private(buffer);
    }
    free(swap_chain->presented_image.pixels);
    swap_chain->presented_image.pixels = NULL;
}

HRESULT swap_chain_configure(struct swap_chain *swap_chain, const D3DPRESENT_PARAMETERS *parameters)
{
    assert(parameters->BackBufferCount >= 1 && parameters->BackBufferCount <= MAX_BACK_BUFFERS);
    struct device *device = swap_chain->object.device;
    release_buffers(&swap_chain->object);
    swap_chain->parameters = *parameters;
    swap_chain->parameters.hDeviceWindow = get_device_window(device->creation.hFocusWindow, parameters);
    struct texture_params params = make_surface_params(
        parameters->BackBufferWidth, parameters->BackBufferHeight, parameters->BackBufferFormat, D3DUSAGE_RENDERTARGET,
        parameters->MultiSampleType, QUALITY(parameters), parameters->Flags & D3DPRESENTFLAG_LOCKABLE_BACKBUFFER);
    HRESULT result = D3D_OK;
    while (SUCCEEDED(result) &&
           swap_chain->buffer_count < parameters->BackBufferCount + (parameters->SwapEffect == D3DSWAPEFFECT_FLIP)) {
        result = texture_create(device, &params, &swap_chain->buffers[swap_chain->buffer_count]);
        if (SUCCEEDED(result))
            swap_chain->buffers[swap_chain->buffer_count++]->container = &swap_chain->object;
    }
    if (SUCCEEDED(result)) {
        swap_chain->presented_image = (struct framebuffer){
            calloc((size_t)params.width * params.height, sizeof(uint32_t)), (LONG)params.width, (LONG)params.height};
        result = swap_chain->presented_image.pixels ? D3D_OK : E_OUTOFMEMORY;
    }
    if (FAILED(result))
        release_buffers(&swap_chain->object);
    return result;
}

/* Rotates the driver handles, so that the program's surfaces keep their indices while their contents advance. */
static void rotate_buffers(struct swap_chain *swap_chain)
{
    if (swap_chain->buffer_count == 1)
        return;
    uint32_t presented_handle = swap_chain->buffers[0]->resource.handle;
    for (UINT i = 0; i < swap_chain->buffer_count; i++) {
        swap_chain->buffers[i]->resource.handle =
            i + 1 < swap_chain->buffer_count ? swap_chain->buffers[i + 1]->resource.handle : presented_handle;
        image_mark_written(swap_chain->buffers[i]->images);
    }
    draw_resend_targets(swap_chain->object.device);
}

static bool waits_for_refresh(const D3DPRESENT_PARAMETERS *parameters)
{
    if (DX_VERSION == 8 && parameters->Windowed)
        return parameters->SwapEffect > D3DSWAPEFFECT_COPY;
    return INTERVAL(parameters) != D3DPRESENT_INTERVAL_IMMEDIATE;
}

static HRESULT present_back_buffer(struct swap_chain *swap_chain, const RECT *source_rect, const RECT *dest_rect,
                                   HWND window)
{
    SCOPED_LOCK;
    if (!swap_chain->buffer_count || swap_chain->object.device->needs_reset)
        return D3DERR_DEVICELOST;
    if (!stream_flip_surface(swap_chain->buffers[0]->resource.handle, swap_chain->presented_image.pixels))
        return D3DERR_DRIVERINTERNALERROR;
    rotate_buffers(swap_chain);
    display_present_framebuffer(window ? window : swap_chain->parameters.hDeviceWindow, &swap_chain->presented_image,
                                source_rect, dest_rect);
    return D3D_OK;
}

HRESULT WINAPI swap_chain_present(any_object self, const RECT *source_rect, const RECT *dest_rect, HWND window,
                                  const RGNDATA *dirty_region)
{
    HRESULT result = present_back_buffer(self.swap_chain, source_rect, dest_rect, window);
    if (waits_for_refresh(&self.swap_chain->parameters))
        display_wait_for_refresh();
    return result;
}

HRESULT WINAPI swap_chain_get_back_buffer(any_object self, UINT index, D3DBACKBUFFER_TYPE type, ISurface **out)
{
    SCOPED_LOCK;
    const struct swap_chain *swap_chain = self.swap_chain;
    if (!out || index >= min(swap_chain->parameters.BackBufferCount, swap_chain->buffer_count))
        return D3DERR_INVALIDCALL;
    *out = object_get_public_ref(swap_chain->buffers[index]->images);
    return D3D_OK;
}

/* `dest` represents the whole screen, so a windowed image is copied to the window's screen position. */
HRESULT WINAPI swap_chain_get_front_buffer_data(any_object self, ISurface *dest)
{
    SCOPED_LOCK;
    const struct swap_chain *swap_chain = self.swap_chain;
    struct image *image = (struct image *)dest;
    void *bits;
    if (!image || !swap_chain->presented_image.pixels || image->texture->resource.format != D3DFMT_A8R8G8B8 ||
        image->texture->resource.pool < D3DPOOL_SYSTEMMEM || FAILED(image_lock(image, NULL, 0, &bits)))
        return D3DERR_INVALIDCALL;
    POINT origin = {0, 0};
    if (swap_chain->parameters.Windowed)
        ClientToScreen(swap_chain->parameters.hDeviceWindow, &origin);
    RECT area = {origin.x, origin.y, origin.x + swap_chain->presented_image.width,
                 origin.y + swap_chain->presented_image.height};
    IntersectRect(&area, &area, &(RECT){0, 0, (LONG)image->size.width, (LONG)image->size.height});
    for (ptrdiff_t y = area.top; y < area.bottom; y++)
        memcpy((uint32_t *)bits + y * image->size.width + area.left,
               swap_chain->presented_image.pixels + (y - origin.y) * swap_chain->presented_image.width +
                   (area.left - origin.x),
               (area.right - area.left) * sizeof(uint32_t));
    return image_unlock(image);
}

HRESULT WINAPI swap_chain_get_display_mode(any_object self, D3DDISPLAYMODE *mode)
{
    const D3DPRESENT_PARAMETERS *parameters = &self.swap_chain->parameters;
    if (!mode)
        return D3DERR_INVALIDCALL;
    *mode = adapter_get_current_mode();
    if (!parameters->Windowed) {
        mode->Width = parameters->BackBufferWidth;
        mode->Height = parameters->BackBufferHeight;
        if (adapter_has_display_format(parameters->BackBufferFormat))
            mode->Format = parameters->BackBufferFormat;
    }
    return D3D_OK;
}

HRESULT WINAPI swap_chain_get_raster_status(any_object self, D3DRASTER_STATUS *status)
{
    if (!status)
        return D3DERR_INVALIDCALL;
    int line = display_get_scan_line();
    *status = (D3DRASTER_STATUS){.InVBlank = line < 0, .ScanLine = max(line, 0)};
    return D3D_OK;
}

#if DX_VERSION == 9
static HRESULT WINAPI present_with_flags(any_object self, const RECT *source_rect, const RECT *dest_rect, HWND window,
                                         const RGNDATA *dirty_region, DWORD flags)
{
    return swap_chain_present(self, source_rect, dest_rect, window, dirty_region);
}

static HRESULT WINAPI get_present_parameters(any_object self, D3DPRESENT_PARAMETERS *parameters)
{
    if (!parameters)
        return D3DERR_INVALIDCALL;
    *parameters = self.swap_chain->parameters;
    return D3D_OK;
}

static const IDirect3DSwapChain9Vtbl vtable = {
    CHILD_METHODS,
    .Present = present_with_flags,
    .GetBackBuffer = swap_chain_get_back_buffer,
    .GetFrontBufferData = swap_chain_get_front_buffer_data,
    .GetRasterStatus = swap_chain_get_raster_status,
    .GetDisplayMode = swap_chain_get_display_mode,
    .GetPresentParameters = get_present_parameters,
};
#else
static const IDirect3DSwapChain8Vtbl vtable = {UNKNOWN_METHODS, .Present = swap_chain_present,
                                               .GetBackBuffer = swap_chain_get_back_buffer};
#endif

struct swap_chain *swap_chain_create(struct device *device)
{
    static const struct object_class class = {&vtable, {&VERSIONED(IID_IDirect3DSwapChain)}, release_buffers};
    return object_create(device, &class, sizeof(struct swap_chain));
}

HRESULT WINAPI device_create_additional_swap_chain(IDevice *iface, D3DPRESENT_PARAMETERS *parameters, ISwapChain **out)
{
    SCOPED_LOCK;
    struct device *device = get_device_impl(iface);
    if (!out || FAILED(swap_chain_normalize_parameters(device->creation.hFocusWindow, parameters)) ||
        !parameters->Windowed || !device->swap_chain->parameters.Windowed)
        return D3DERR_INVALIDCALL;
    struct swap_chain *swap_chain = swap_chain_create(device);
    HRESULT result = swap_chain ? swap_chain_configure(swap_chain, parameters) : E_OUTOFMEMORY;
    *out = SUCCEEDED(result) ? object_get_public_ref(swap_chain) : NULL;
    object_release_private(swap_chain);
    return result;
}
