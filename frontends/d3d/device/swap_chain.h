/* IDirect3DSwapChain: back buffers and their presentation to a window. */
#ifndef D3D_DEVICE_SWAP_CHAIN_H
#define D3D_DEVICE_SWAP_CHAIN_H

#include "device/com_object.h"
#include "wsi/display.h"

struct swap_chain {
    struct object object;
    D3DPRESENT_PARAMETERS parameters; /* normalized */
    /* The back buffers, and after them the front buffer if the swap effect is FLIP. */
    struct texture *buffers[MAX_BACK_BUFFERS + 1];
    UINT buffer_count;
    struct framebuffer presented_image;
};

/* Validates `parameters` and replaces its default values, using `focus_window` if it has no device window. Returns
 * D3DERR_INVALIDCALL if `parameters` is NULL or invalid. */
HRESULT swap_chain_normalize_parameters(HWND focus_window, D3DPRESENT_PARAMETERS *parameters);
/* Creates a swap chain on `device` with no buffers. The caller owns one private reference. Returns NULL if out of
 * memory. */
struct swap_chain *swap_chain_create(struct device *device);
/* Recreates the buffers of `swap_chain` for the normalized `parameters`. On failure it has no buffers, and the result
 * is that of texture_create or E_OUTOFMEMORY. */
HRESULT swap_chain_configure(struct swap_chain *swap_chain, const D3DPRESENT_PARAMETERS *parameters);

/* Implements Present, ignoring `dirty_region`. Returns D3DERR_DEVICELOST after a failed Reset, or
 * D3DERR_DRIVERINTERNALERROR if the flip fails. */
HRESULT WINAPI swap_chain_present(any_object self, const RECT *source_rect, const RECT *dest_rect, HWND window,
                                  const RGNDATA *dirty_region);
/* Implements GetBackBuffer. Returns D3DERR_INVALIDCALL if `index` is out of range or `out` is NULL. */
HRESULT WINAPI swap_chain_get_back_buffer(any_object self, UINT index, D3DBACKBUFFER_TYPE type, ISurface **out);
/* Implements GetFrontBufferData. Returns D3DERR_INVALIDCALL unless `dest` is an unlocked A8R8G8B8 surface in the
 * system-memory or scratch pool. */
HRESULT WINAPI swap_chain_get_front_buffer_data(any_object self, ISurface *dest);
/* Implements GetDisplayMode. Returns D3DERR_INVALIDCALL if `mode` is NULL. */
HRESULT WINAPI swap_chain_get_display_mode(any_object self, D3DDISPLAYMODE *mode);
/* Implements GetRasterStatus. Returns D3DERR_INVALIDCALL if `status` is NULL. */
HRESULT WINAPI swap_chain_get_raster_status(any_object self, D3DRASTER_STATUS *status);
/* Implements CreateAdditionalSwapChain. Returns D3DERR_INVALIDCALL unless `parameters` is valid, and both it and the
 * device are windowed. */
HRESULT WINAPI device_create_additional_swap_chain(IDevice *iface, D3DPRESENT_PARAMETERS *parameters, ISwapChain **out);

#endif
