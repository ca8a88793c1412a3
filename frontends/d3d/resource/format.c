#include "resource/format.h"

const struct hal_format *format_find(D3DFORMAT code)
{
    static const char *const driver_only[] = {"S1D15", "S8D24", "X8D24",       "X4S4D24",
                                              "AYUV",  "A1",    "S8_LOCKABLE", "D32_LOCKABLE"};
    const struct hal_format *format = code ? hal_format_find(code) : NULL;
    for (size_t i = 0; format && i < ARRAYSIZE(driver_only); i++)
        if (!strcmp(format->name, driver_only[i]))
            return NULL;
    return format;
}

bool format_is_vendor_compressed(const struct hal_format *format)
{
    return format->kind == HAL_FORMAT_ATI1 || format->kind == HAL_FORMAT_ATI2;
}

SIZE format_get_block_size(const struct hal_format *format)
{
    /* Direct3D locks and copies a planar format's luma plane by pixel. */
    struct hal_format_block block = hal_format_get_block(format);
    return format->kind == HAL_FORMAT_PLANAR ? (SIZE){1, 1} : (SIZE){(LONG)block.width, (LONG)block.height};
}

bool format_is_lockable_depth(const struct hal_format *format)
{
    return strstr(format->name, "_LOCKABLE");
}

bool format_has_stencil(const struct hal_format *format)
{
    return format->kind == HAL_FORMAT_DEPTH && format->channel[1].bits;
}

bool format_is_back_buffer(D3DFORMAT code)
{
    return code == D3DFMT_A8R8G8B8 || code == D3DFMT_X8R8G8B8 || code == D3DFMT_R5G6B5 || code == D3DFMT_X1R5G5B5 ||
           code == D3DFMT_A1R5G5B5;
}

static bool is_renderable(const struct hal_format *format)
{
    return format->kind == HAL_FORMAT_FLOAT || format->kind == HAL_FORMAT_LUMINANCE ||
           (format->kind == HAL_FORMAT_RGB && format->bits != 24);
}

bool format_can_generate_mipmaps(const struct hal_format *format)
{
    return is_renderable(format) && format->code != FORMAT_NULL;
}

bool format_can_convert(const struct hal_format *source, const struct hal_format *dest)
{
    return source == dest ||
           (is_renderable(dest) && source->kind != HAL_FORMAT_DEPTH && source->kind != HAL_FORMAT_PALETTED);
}

#if DX_VERSION == 9
static bool supports_query_flags(const struct hal_format *format, DWORD usage)
{
    bool is_rgb8 = format->kind == HAL_FORMAT_RGB && format->channel[0].bits == 8;
    if (usage & D3DUSAGE_QUERY_SRGBREAD && !hal_format_supports_degamma(format))
        return false;
    if (usage & D3DUSAGE_QUERY_SRGBWRITE && !is_rgb8)
        return false;
    if (usage & D3DUSAGE_QUERY_POSTPIXELSHADER_BLENDING && !is_renderable(format))
        return false;
    return !(usage & D3DUSAGE_QUERY_LEGACYBUMPMAP) || format->kind == HAL_FORMAT_BUMP;
}
#endif

bool format_supports_usage(const struct hal_format *format, D3DRESOURCETYPE type, DWORD usage)
{
    bool volume = type == D3DRTYPE_VOLUME || type == D3DRTYPE_VOLUMETEXTURE;
    bool depth = format->kind == HAL_FORMAT_DEPTH;
    if (depth != !!(usage & D3DUSAGE_DEPTHSTENCIL) || (depth && type != D3DRTYPE_SURFACE && type != D3DRTYPE_TEXTURE))
        return false;
    if (usage & D3DUSAGE_RENDERTARGET && (volume || !is_renderable(format)))
        return false;
    if (format->code == FORMAT_NULL && !(usage & D3DUSAGE_RENDERTARGET))
        return false;
    if (type == D3DRTYPE_SURFACE ? format_is_vendor_compressed(format) : format->kind == HAL_FORMAT_PLANAR)
        return false;
#if DX_VERSION == 9
    if (usage & D3DUSAGE_DMAP && (type != D3DRTYPE_TEXTURE || depth))
        return false;
    return supports_query_flags(format, usage);
#else
    return true;
#endif
}

unsigned format_get_sample_count(D3DMULTISAMPLE_TYPE type, DWORD quality)
{
    enum { NONMASKABLE = 1 };
    if (type == D3DMULTISAMPLE_NONE)
        return 1;
    if (DX_VERSION == 9 && (int)type == NONMASKABLE)
        return quality < 3 ? 2 << quality : 0;
    return !quality && (type == D3DMULTISAMPLE_2_SAMPLES || type == D3DMULTISAMPLE_4_SAMPLES ||
                        type == D3DMULTISAMPLE_8_SAMPLES)
               ? type
               : 0;
}
