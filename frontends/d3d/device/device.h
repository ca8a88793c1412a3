/* IDirect3DDevice: one driver context, with the state and the resources that the program created in it. */
#ifndef D3D_DEVICE_DEVICE_H
#define D3D_DEVICE_DEVICE_H

#include "common/command_stream.h"
#include "state/state.h"
#include "wsi/display.h"

/* Owns a reference to every object that it points to, except `resources`. */
struct device {
    IDevice iface;
    ULONG ref_count;
    IDirect3D *adapter;
    D3DDEVICE_CREATION_PARAMETERS creation;
    uint32_t context;
    bool in_scene, needs_reset, software_vertex_processing;

    struct swap_chain *swap_chain;
    struct texture *auto_depth_stencil; /* created for EnableAutoDepthStencil, or NULL */
    struct full_screen_state full_screen;
    D3DGAMMARAMP gamma;
    HCURSOR cursor;
    bool cursor_visible;

    struct state state;
    struct state_block *recording_block;
    struct image *targets[MAX_TARGETS], *depth;
    D3DCLIPSTATUS clip_status;
    struct hash_map palettes, fvf_layouts;
    struct hash_map vertex_shaders, pixel_shaders, state_blocks; /* objects by Direct3D 8 handle */

    struct resource *resources; /* list of all resources, without references */
    size_t free_video_bytes;
    uint32_t user_index_buffer; /* handle of the buffer for DrawIndexedPrimitiveUP */
    size_t user_index_capacity;
};

/* Defined in d3d8.c or d3d9.c. */
extern const VTABLE(IDirect3DDevice) device_vtable;

/* Returns the device that implements `iface`. */
static inline struct device *get_device_impl(IDevice *iface)
{
    return (struct device *)iface;
}

/* Creates a device on `adapter` with the `creation` settings, normalizes `parameters` in place, and stores one
 * reference in `out`. Returns D3DERR_INVALIDCALL for invalid `parameters`, or an out-of-memory code. */
HRESULT device_create(IDirect3D *adapter, const D3DDEVICE_CREATION_PARAMETERS *creation,
                      D3DPRESENT_PARAMETERS *parameters, IDevice **out);

/* Each function below implements the IDirect3DDevice method of its name, with Direct3D's parameters. A NULL output
 * pointer returns D3DERR_INVALIDCALL (E_POINTER for QueryInterface). */
HRESULT WINAPI device_query_interface(IDevice *iface, REFIID iid, void **out);
ULONG WINAPI device_add_ref(IDevice *iface);
ULONG WINAPI device_release(IDevice *iface);
/* Returns D3DERR_DEVICENOTRESET after a failed Reset, and otherwise D3D_OK. */
HRESULT WINAPI device_test_cooperative_level(IDevice *iface);
/* Returns the free video memory in bytes, rounded down to whole MiB. */
UINT WINAPI device_get_available_texture_mem(IDevice *iface);
HRESULT WINAPI device_evict_managed_resources(IDevice *iface);
HRESULT WINAPI device_get_direct3d(IDevice *iface, IDirect3D **out);
HRESULT WINAPI device_get_device_caps(IDevice *iface, D3DCAPS *caps);
HRESULT WINAPI device_get_creation_parameters(IDevice *iface, D3DDEVICE_CREATION_PARAMETERS *parameters);
/* Restores the default state and recreates the swap chain's buffers. Fails if `parameters` is invalid or the program
 * references a default-pool resource; the device is then lost until a Reset succeeds. */
HRESULT WINAPI device_reset(IDevice *iface, D3DPRESENT_PARAMETERS *parameters);
/* Calls swap_chain_present on the implicit swap chain. */
HRESULT WINAPI device_present(IDevice *iface, const RECT *source_rect, const RECT *dest_rect, HWND window,
                              const RGNDATA *dirty_region);
/* Fails with D3DERR_INVALIDCALL unless `surface` is A8R8G8B8, with power-of-two dimensions that fit the display. */
HRESULT WINAPI device_set_cursor_properties(IDevice *iface, UINT hot_x, UINT hot_y, ISurface *surface);
BOOL WINAPI device_show_cursor(IDevice *iface, BOOL show);
/* Stores `ramp`, and applies it if the device is in full screen. Ignores a NULL `ramp`. */
void WINAPI device_set_gamma_ramp(IDevice *iface, DWORD flags, const D3DGAMMARAMP *ramp);
void WINAPI device_get_gamma_ramp(IDevice *iface, D3DGAMMARAMP *ramp);

#define DEVICE_METHODS                                                                                                 \
    .QueryInterface = device_query_interface, .AddRef = device_add_ref, .Release = device_release,                     \
    .TestCooperativeLevel = device_test_cooperative_level, .GetAvailableTextureMem = device_get_available_texture_mem, \
    .GetDirect3D = device_get_direct3d, .GetDeviceCaps = device_get_device_caps,                                       \
    .GetCreationParameters = device_get_creation_parameters, .Reset = device_reset, .Present = device_present,         \
    .SetCursorProperties = device_set_cursor_properties, .ShowCursor = device_show_cursor

#endif
