/* Decodes the three forms of a DDPIXELFORMAT: bit masks, a FOURCC, or a D3DFORMAT. */
#include "driver.h"

static uint32_t make_low_mask(uint32_t count)
{
    return count < 32 ? (1u << count) - 1 : UINT32_MAX;
}

static unsigned get_index_bits(uint32_t flags)
{
    return flags & DP2_PF_PALETTEINDEXED8   ? 8
           : flags & DP2_PF_PALETTEINDEXED4 ? 4
           : flags & DP2_PF_PALETTEINDEXED2 ? 2
           : flags & DP2_PF_PALETTEINDEXED1 ? 1
                                            : 0;
}

static bool decode_depth_format(const struct capture_pixel_format *pixel_format, struct hal_format *format)
{
    uint32_t stencil_bits = pixel_format->masks[0], depth = pixel_format->masks[1], stencil = pixel_format->masks[2];
    if (!stencil && pixel_format->flags & DP2_PF_STENCILBUFFER) {
        /* A driver-private layout: the stencil takes the lowest bits that depth does not use. */
        unsigned shift = ~depth ? __builtin_ctz(~depth) : 0;
        stencil = make_low_mask(stencil_bits) << shift;
    }
    return hal_format_init_from_masks(HAL_FORMAT_DEPTH, pixel_format->bits, (uint32_t[4]){depth, stencil}, format);
}

bool driver_decode_pixel_format(const struct capture_pixel_format *pixel_format, struct hal_format *format)
{
    uint32_t flags = pixel_format->flags, bits = pixel_format->bits;
    const uint32_t *masks = pixel_format->masks;
    uint32_t alpha = flags & DP2_PF_ALPHAPIXELS ? masks[3] : 0;

    if (flags & (DP2_PF_FOURCC | DP2_PF_D3DFORMAT)) {
        const struct hal_format *row = hal_format_find(pixel_format->fourcc);
        if (row)
            *format = *row;
        return row || hal_format_init_unknown(pixel_format->fourcc, bits, format);
    }
    if (get_index_bits(flags))
        return hal_format_init_from_masks(HAL_FORMAT_PALETTED, alpha ? bits : get_index_bits(flags),
                                          (uint32_t[4]){[3] = alpha}, format);
    if (flags & (DP2_PF_ZBUFFER | DP2_PF_STENCILBUFFER))
        return decode_depth_format(pixel_format, format);
    if (flags & DP2_PF_BUMPDUDV) {
        uint32_t luminance = flags & DP2_PF_BUMPLUMINANCE ? masks[2] : 0;
        return hal_format_init_from_masks(HAL_FORMAT_BUMP, bits, (uint32_t[4]){masks[0], masks[1], luminance, alpha},
                                          format);
    }
    if (flags & DP2_PF_LUMINANCE)
        return hal_format_init_from_masks(HAL_FORMAT_LUMINANCE, bits, (uint32_t[4]){masks[0], 0, 0, alpha}, format);
    if (flags & DP2_PF_RGB)
        return hal_format_init_from_masks(HAL_FORMAT_RGB, bits, (uint32_t[4]){masks[0], masks[1], masks[2], alpha},
                                          format);
    return flags & DP2_PF_ALPHA &&
           hal_format_init_from_masks(HAL_FORMAT_RGB, bits, (uint32_t[4]){[3] = make_low_mask(bits)}, format);
}
