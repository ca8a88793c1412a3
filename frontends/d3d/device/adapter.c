#include "device/adapter.h"

#include "device/device.h"
#include "resource/format.h"

struct adapter {
    IDirect3D iface;
    LONG ref_count;
};

static const D3DFORMAT display_formats[] = {D3DFMT_X8R8G8B8, D3DFMT_R5G6B5};

bool adapter_has_display_format(D3DFORMAT format)
{
    return format == display_formats[0] || format == display_formats[1];
}

D3DDISPLAYMODE adapter_get_current_mode(void)
{
    struct display_mode mode = display_get_current_mode();
    return (D3DDISPLAYMODE){mode.width, mode.height, DISPLAY_REFRESH_HZ, D3DFMT_X8R8G8B8};
}

/* Returns the number of modes with `format`, or with any format for D3DFMT_UNKNOWN. Stores mode `index` in `out`,
 * unless `out` is NULL or `index` is out of range. */
static UINT enumerate_modes(D3DFORMAT format, UINT index, D3DDISPLAYMODE *out)
{
    struct display_mode modes[DISPLAY_MAX_MODES];
    UINT modes_per_format = display_list_modes(modes);
    UINT format_count = format == D3DFMT_UNKNOWN ? ARRAYSIZE(display_formats) : adapter_has_display_format(format);
    if (out && index < format_count * modes_per_format) {
        struct display_mode mode = modes[index % modes_per_format];
        *out = (D3DDISPLAYMODE){mode.width, mode.height, DISPLAY_REFRESH_HZ,
                                format == D3DFMT_UNKNOWN ? display_formats[index / modes_per_format] : format};
    }
    return format_count * modes_per_format;
}

static HRESULT WINAPI query_interface(IDirect3D *self, REFIID iid, void **out)
{
    return query_single_interface(self, &VERSIONED(IID_IDirect3D), iid, out);
}

static ULONG WINAPI add_ref(IDirect3D *self)
{
    return InterlockedIncrement(&((struct adapter *)self)->ref_count);
}

static ULONG WINAPI release(IDirect3D *self)
{
    LONG ref_count = InterlockedDecrement(&((struct adapter *)self)->ref_count);
    if (!ref_count)
        free(self);
    return ref_count;
}

static HRESULT WINAPI register_software_device(IDirect3D *self, void *initialize)
{
    return D3DERR_NOTAVAILABLE;
}

static UINT WINAPI get_adapter_count(IDirect3D *self)
{
    return 1;
}

static HRESULT WINAPI get_adapter_identifier(IDirect3D *self, UINT adapter, DWORD flags, D3DADAPTER_IDENTIFIER *out)
{
    if (adapter || !out)
        return D3DERR_INVALIDCALL;
    /* The vendor ID is 0, so that programs enable no vendor-specific workarounds. */
    *out = (D3DADAPTER_IDENTIFIER){
        .Driver = DLL_NAME,
        .Description = "dp2emu",
        .DeviceIdentifier = {0x64703265, 0x6d75, 0x4001, {0x80, 0, 0, 0, 0, 0, 0, 1}},
    };
    out->DriverVersion.HighPart = MAKELONG(14, 6);
#if DX_VERSION == 9
    strcpy(out->DeviceName, "\\\\.\\DISPLAY1");
#endif
    return D3D_OK;
}

static HRESULT WINAPI get_adapter_display_mode(IDirect3D *self, UINT adapter, D3DDISPLAYMODE *mode)
{
    if (adapter || !mode)
        return D3DERR_INVALIDCALL;
    *mode = adapter_get_current_mode();
    return D3D_OK;
}

static HMONITOR WINAPI get_adapter_monitor(IDirect3D *self, UINT adapter)
{
    return adapter ? NULL : MonitorFromPoint((POINT){0, 0}, MONITOR_DEFAULTTOPRIMARY);
}

static HRESULT validate_device_type(UINT adapter, D3DDEVTYPE type)
{
    /* Direct3D 9 adds D3DDEVTYPE_NULLREF. */
    if (adapter || type < D3DDEVTYPE_HAL || type > D3DDEVTYPE_SW + (DX_VERSION == 9))
        return D3DERR_INVALIDCALL;
    return type == D3DDEVTYPE_SW ? D3DERR_NOTAVAILABLE : D3D_OK;
}

static HRESULT check_availability(UINT adapter, D3DDEVTYPE type, bool available)
{
    HRESULT result = validate_device_type(adapter, type);
    return SUCCEEDED(result) && !available ? D3DERR_NOTAVAILABLE : result;
}

static bool is_format_supported(D3DFORMAT code, D3DRESOURCETYPE type, DWORD usage)
{
    const struct hal_format *format = format_find(code);
    return format && format_supports_usage(format, type, usage);
}

static HRESULT WINAPI check_device_type(IDirect3D *self, UINT adapter, D3DDEVTYPE type, D3DFORMAT display,
                                        D3DFORMAT back_buffer, BOOL windowed)
{
    bool can_convert = windowed && DX_VERSION == 9;
    if (can_convert && back_buffer == D3DFMT_UNKNOWN)
        back_buffer = display;
    bool matches = back_buffer == display || (back_buffer == D3DFMT_A8R8G8B8 && display == D3DFMT_X8R8G8B8);
    return check_availability(adapter, type,
                              adapter_has_display_format(display) && format_is_back_buffer(back_buffer) &&
                                  (can_convert || matches));
}

static HRESULT WINAPI check_device_format(IDirect3D *self, UINT adapter, D3DDEVTYPE type, D3DFORMAT display,
                                          DWORD usage, D3DRESOURCETYPE resource, D3DFORMAT code)
{
    if (display == D3DFMT_UNKNOWN || resource < D3DRTYPE_SURFACE || resource > D3DRTYPE_CUBETEXTURE)
        return D3DERR_INVALIDCALL;
    /* Programs detect a vendor extension by querying a pseudo-format. */
    bool is_extension = (code == HAL_FOURCC('R', 'E', 'S', 'Z') || code == HAL_FOURCC('A', 'T', 'O', 'C') ||
                         code == HAL_FOURCC('N', 'V', 'D', 'B')) &&
                        resource == D3DRTYPE_SURFACE;
    bool known_display = adapter_has_display_format(display) || display == D3DFMT_X1R5G5B5;
    HRESULT result = check_availability(adapter, type,
                                        known_display && (is_extension || is_format_supported(code, resource, usage)));
#if DX_VERSION == 9
    if (SUCCEEDED(result) && usage & D3DUSAGE_AUTOGENMIPMAP) {
        if (resource != D3DRTYPE_TEXTURE && resource != D3DRTYPE_CUBETEXTURE)
            return D3DERR_NOTAVAILABLE;
        return format_can_generate_mipmaps(format_find(code)) ? D3D_OK : D3DOK_NOAUTOGEN;
    }
#endif
    return result;
}

static HRESULT WINAPI check_multi_sample_support(IDirect3D *self, UINT adapter, D3DDEVTYPE type, D3DFORMAT code,
                                                 BOOL windowed, D3DMULTISAMPLE_TYPE multisample)
{
    if (code == D3DFMT_UNKNOWN || (DWORD)multisample > D3DMULTISAMPLE_16_SAMPLES)
        return D3DERR_INVALIDCALL;
    bool is_renderable = is_format_supported(code, D3DRTYPE_SURFACE, D3DUSAGE_RENDERTARGET) ||
                         is_format_supported(code, D3DRTYPE_SURFACE, D3DUSAGE_DEPTHSTENCIL);
    return check_availability(adapter, type,
                              !multisample || (is_renderable && format_get_sample_count(multisample, 0)));
}

static HRESULT WINAPI check_depth_stencil_match(IDirect3D *self, UINT adapter, D3DDEVTYPE type, D3DFORMAT display,
                                                D3DFORMAT target, D3DFORMAT depth)
{
    return check_availability(adapter, type,
                              is_format_supported(target, D3DRTYPE_SURFACE, D3DUSAGE_RENDERTARGET) &&
                                  is_format_supported(depth, D3DRTYPE_SURFACE, D3DUSAGE_DEPTHSTENCIL));
}

static HRESULT WINAPI get_device_caps(IDirect3D *self, UINT adapter, D3DDEVTYPE type, D3DCAPS *caps)
{
    HRESULT result = caps ? validate_device_type(adapter, type) : D3DERR_INVALIDCALL;
    if (SUCCEEDED(result))
        *caps = adapter_get_caps(type);
    return result;
}

static HRESULT WINAPI create_device(IDirect3D *self, UINT adapter, D3DDEVTYPE type, HWND focus, DWORD behavior,
                                    D3DPRESENT_PARAMETERS *parameters, IDevice **out)
{
    DWORD processing = behavior & (D3DCREATE_SOFTWARE_VERTEXPROCESSING | D3DCREATE_HARDWARE_VERTEXPROCESSING |
                                   D3DCREATE_MIXED_VERTEXPROCESSING);
    if (!out)
        return D3DERR_INVALIDCALL;
    *out = NULL;
    if (!parameters || __builtin_popcountl(processing) != 1)
        return D3DERR_INVALIDCALL;
    HRESULT result = validate_device_type(adapter, type);
    if (FAILED(result))
        return result;
    return device_create(self, &(D3DDEVICE_CREATION_PARAMETERS){adapter, type, focus, behavior}, parameters, out);
}

#if DX_VERSION == 9
static UINT WINAPI get_adapter_mode_count(IDirect3D *self, UINT adapter, D3DFORMAT format)
{
    return adapter || format == D3DFMT_UNKNOWN ? 0 : enumerate_modes(format, 0, NULL);
}

static HRESULT WINAPI enum_adapter_modes(IDirect3D *self, UINT adapter, D3DFORMAT format, UINT index,
                                         D3DDISPLAYMODE *mode)
{
    return !adapter && format && mode && index < enumerate_modes(format, index, mode) ? D3D_OK : D3DERR_INVALIDCALL;
}

static HRESULT WINAPI check_device_multi_sample_type(IDirect3D *self, UINT adapter, D3DDEVTYPE type, D3DFORMAT code,
                                                     BOOL windowed, D3DMULTISAMPLE_TYPE multisample,
                                                     DWORD *quality_levels)
{
    HRESULT result = check_multi_sample_support(self, adapter, type, code, windowed, multisample);
    if (quality_levels && result != D3DERR_INVALIDCALL) {
        *quality_levels = 1;
        while (multisample && format_get_sample_count(multisample, *quality_levels))
            ++*quality_levels;
    }
    return result;
}

static HRESULT WINAPI check_device_format_conversion(IDirect3D *self, UINT adapter, D3DDEVTYPE type, D3DFORMAT source,
                                                     D3DFORMAT target)
{
    const struct hal_format *source_format = format_find(source);
    const struct hal_format *target_format = format_find(target);
    /* Direct3D's conversion targets all have red, green and blue. Any format converts to itself, even an invalid one.
     */
    bool has_rgb_target = target_format && target_format->channel[2].bits;
    return check_availability(
        adapter, type,
        source == target || (source_format && has_rgb_target && format_can_convert(source_format, target_format)));
}
#else
static UINT WINAPI get_adapter_mode_count(IDirect3D *self, UINT adapter)
{
    return adapter ? 0 : enumerate_modes(D3DFMT_UNKNOWN, 0, NULL);
}

static HRESULT WINAPI enum_adapter_modes(IDirect3D *self, UINT adapter, UINT index, D3DDISPLAYMODE *mode)
{
    return !adapter && mode && index < enumerate_modes(D3DFMT_UNKNOWN, index, mode) ? D3D_OK : D3DERR_INVALIDCALL;
}
#endif

static const VTABLE(IDirect3D) vtable = {
    .QueryInterface = query_interface,
    .AddRef = add_ref,
    .Release = release,
    .RegisterSoftwareDevice = register_software_device,
    .GetAdapterCount = get_adapter_count,
    .GetAdapterIdentifier = get_adapter_identifier,
    .GetAdapterModeCount = get_adapter_mode_count,
    .EnumAdapterModes = enum_adapter_modes,
    .GetAdapterDisplayMode = get_adapter_display_mode,
    .GetAdapterMonitor = get_adapter_monitor,
    .CheckDeviceType = check_device_type,
    .CheckDeviceFormat = check_device_format,
    .CheckDepthStencilMatch = check_depth_stencil_match,
    .GetDeviceCaps = get_device_caps,
    .CreateDevice = create_device,
#if DX_VERSION == 9
    .CheckDeviceMultiSampleType = check_device_multi_sample_type,
    .CheckDeviceFormatConversion = check_device_format_conversion,
#else
    .CheckDeviceMultiSampleType = check_multi_sample_support,
#endif
};

IDirect3D *adapter_create(void)
{
    struct adapter *adapter = malloc(sizeof *adapter);
    if (adapter)
        *adapter = (struct adapter){.iface = {&vtable}, .ref_count = 1};
    return (IDirect3D *)adapter;
}
