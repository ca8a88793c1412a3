/* The format table, and formats defined by bit masks. */
#include "format/pixel_convert.h"

#include <strings.h>

enum { SIGNED_WQ = HAL_FORMAT_SIGNED_BLUE | HAL_FORMAT_SIGNED_ALPHA };

/* Channels are {shift, bits}. If two entries have the same layout, a search by masks returns the first. */
static const struct hal_format formats[] = {
    {"R8G8B8", 20, HAL_FORMAT_RGB, 24, {{16, 8}, {8, 8}, {0, 8}}},
    {"A8R8G8B8", 21, HAL_FORMAT_RGB, 32, {{16, 8}, {8, 8}, {0, 8}, {24, 8}}},
    {"X8R8G8B8", 22, HAL_FORMAT_RGB, 32, {{16, 8}, {8, 8}, {0, 8}}},
    {"R5G6B5", 23, HAL_FORMAT_RGB, 16, {{11, 5}, {5, 6}, {0, 5}}},
    {"X1R5G5B5", 24, HAL_FORMAT_RGB, 16, {{10, 5}, {5, 5}, {0, 5}}},
    {"A1R5G5B5", 25, HAL_FORMAT_RGB, 16, {{10, 5}, {5, 5}, {0, 5}, {15, 1}}},
    {"A4R4G4B4", 26, HAL_FORMAT_RGB, 16, {{8, 4}, {4, 4}, {0, 4}, {12, 4}}},
    {"R3G3B2", 27, HAL_FORMAT_RGB, 8, {{5, 3}, {2, 3}, {0, 2}}},
    {"A8", 28, HAL_FORMAT_RGB, 8, {[3] = {0, 8}}},
    {"A8R3G3B2", 29, HAL_FORMAT_RGB, 16, {{5, 3}, {2, 3}, {0, 2}, {8, 8}}},
    {"X4R4G4B4", 30, HAL_FORMAT_RGB, 16, {{8, 4}, {4, 4}, {0, 4}}},
    {"A2B10G10R10", 31, HAL_FORMAT_RGB, 32, {{0, 10}, {10, 10}, {20, 10}, {30, 2}}},
    {"A8B8G8R8", 32, HAL_FORMAT_RGB, 32, {{0, 8}, {8, 8}, {16, 8}, {24, 8}}},
    {"X8B8G8R8", 33, HAL_FORMAT_RGB, 32, {{0, 8}, {8, 8}, {16, 8}}},
    {"G16R16", 34, HAL_FORMAT_RGB, 32, {{0, 16}, {16, 16}}},
    {"A2R10G10B10", 35, HAL_FORMAT_RGB, 32, {{20, 10}, {10, 10}, {0, 10}, {30, 2}}},
    {"A16B16G16R16", 36, HAL_FORMAT_RGB, 64, {{0, 16}, {16, 16}, {32, 16}, {48, 16}}},
    {"A1", 118, HAL_FORMAT_RGB, 1, {[3] = {0, 1}}},
    {"NULL", HAL_FOURCC('N', 'U', 'L', 'L'), HAL_FORMAT_RGB, 32},

    {"R16F", 111, HAL_FORMAT_FLOAT, 16, {{0, 16}}},
    {"G16R16F", 112, HAL_FORMAT_FLOAT, 32, {{0, 16}, {16, 16}}},
    {"A16B16G16R16F", 113, HAL_FORMAT_FLOAT, 64, {{0, 16}, {16, 16}, {32, 16}, {48, 16}}},
    {"R32F", 114, HAL_FORMAT_FLOAT, 32, {{0, 32}}},
    {"G32R32F", 115, HAL_FORMAT_FLOAT, 64, {{0, 32}, {32, 32}}},
    {"A32B32G32R32F", 116, HAL_FORMAT_FLOAT, 128, {{0, 32}, {32, 32}, {64, 32}, {96, 32}}},

    {"L8", 50, HAL_FORMAT_LUMINANCE, 8, {{0, 8}}},
    {"A8L8", 51, HAL_FORMAT_LUMINANCE, 16, {{0, 8}, [3] = {8, 8}}},
    {"A4L4", 52, HAL_FORMAT_LUMINANCE, 8, {{0, 4}, [3] = {4, 4}}},
    {"L16", 81, HAL_FORMAT_LUMINANCE, 16, {{0, 16}}},

    {"P1", 0, HAL_FORMAT_PALETTED, 1, {{0, 1}}},
    {"P2", 0, HAL_FORMAT_PALETTED, 2, {{0, 2}}},
    {"P4", 0, HAL_FORMAT_PALETTED, 4, {{0, 4}}},
    {"P8", 41, HAL_FORMAT_PALETTED, 8, {{0, 8}}},
    {"A8P8", 40, HAL_FORMAT_PALETTED, 16, {{0, 8}, [3] = {8, 8}}},

    {"V8U8", 60, HAL_FORMAT_BUMP, 16, {{0, 8}, {8, 8}}},
    {"L6V5U5", 61, HAL_FORMAT_BUMP, 16, {{0, 5}, {5, 5}, {10, 6}}},
    {"X8L8V8U8", 62, HAL_FORMAT_BUMP, 32, {{0, 8}, {8, 8}, {16, 8}}},
    {"Q8W8V8U8", 63, HAL_FORMAT_BUMP, 32, {{0, 8}, {8, 8}, {16, 8}, {24, 8}}, SIGNED_WQ},
    {"V16U16", 64, HAL_FORMAT_BUMP, 32, {{0, 16}, {16, 16}}},
    {"W11V11U10", 65, HAL_FORMAT_BUMP, 32, {{0, 10}, {10, 11}, {21, 11}}, HAL_FORMAT_SIGNED_BLUE},
    {"A2W10V10U10", 67, HAL_FORMAT_BUMP, 32, {{0, 10}, {10, 10}, {20, 10}, {30, 2}}, HAL_FORMAT_SIGNED_BLUE},
    {"Q16W16V16U16", 110, HAL_FORMAT_BUMP, 64, {{0, 16}, {16, 16}, {32, 16}, {48, 16}}, SIGNED_WQ},
    {"CxV8U8", 117, HAL_FORMAT_BUMP, 16, {{0, 8}, {8, 8}}, HAL_FORMAT_DERIVED_BLUE},

    {"D16", 80, HAL_FORMAT_DEPTH, 16, {{0, 16}}},
    {"D16_LOCKABLE", 70, HAL_FORMAT_DEPTH, 16, {{0, 16}}},
    {"D32", 71, HAL_FORMAT_DEPTH, 32, {{0, 32}}},
    {"D32_LOCKABLE", 84, HAL_FORMAT_DEPTH, 32, {{0, 32}}},
    {"S1D15", 72, HAL_FORMAT_DEPTH, 16, {{0, 15}, {15, 1}}},
    {"D15S1", 73, HAL_FORMAT_DEPTH, 16, {{1, 15}, {0, 1}}},
    {"S8D24", 74, HAL_FORMAT_DEPTH, 32, {{0, 24}, {24, 8}}},
    {"D24S8", 75, HAL_FORMAT_DEPTH, 32, {{8, 24}, {0, 8}}},
    {"X8D24", 76, HAL_FORMAT_DEPTH, 32, {{0, 24}}},
    {"D24X8", 77, HAL_FORMAT_DEPTH, 32, {{8, 24}}},
    {"X4S4D24", 78, HAL_FORMAT_DEPTH, 32, {{0, 24}, {24, 4}}},
    {"D24X4S4", 79, HAL_FORMAT_DEPTH, 32, {{8, 24}, {0, 4}}},
    {"D32F_LOCKABLE", 82, HAL_FORMAT_DEPTH, 32, {{0, 32}}, HAL_FORMAT_FLOAT_DEPTH},
    {"D24FS8", 83, HAL_FORMAT_DEPTH, 32, {{8, 24}, {0, 8}}},
    {"S8_LOCKABLE", 85, HAL_FORMAT_DEPTH, 8, {[1] = {0, 8}}},
    {"INTZ", HAL_FOURCC('I', 'N', 'T', 'Z'), HAL_FORMAT_DEPTH, 32, {{8, 24}, {0, 8}}, HAL_FORMAT_RAW_DEPTH},
    {"DF16", HAL_FOURCC('D', 'F', '1', '6'), HAL_FORMAT_DEPTH, 16, {{0, 16}}, HAL_FORMAT_RAW_DEPTH},
    {"DF24", HAL_FOURCC('D', 'F', '2', '4'), HAL_FORMAT_DEPTH, 32, {{8, 24}}, HAL_FORMAT_RAW_DEPTH},

    {"AYUV", HAL_FOURCC('A', 'Y', 'U', 'V'), HAL_FORMAT_AYUV, 32, {{16, 8}, {8, 8}, {0, 8}, {24, 8}}},
    {"UYVY", HAL_FOURCC('U', 'Y', 'V', 'Y'), HAL_FORMAT_YUV_PAIRS, 16, {{8, 8}, {0, 8}, {16, 8}, {24, 8}}},
    {"YUY2", HAL_FOURCC('Y', 'U', 'Y', '2'), HAL_FORMAT_YUV_PAIRS, 16, {{0, 8}, {8, 8}, {24, 8}, {16, 8}}},
    {"R8G8_B8G8", HAL_FOURCC('R', 'G', 'B', 'G'), HAL_FORMAT_RGB_PAIRS, 16, {{0, 8}, {8, 8}, {24, 8}, {16, 8}}},
    {"G8R8_G8B8", HAL_FOURCC('G', 'R', 'G', 'B'), HAL_FORMAT_RGB_PAIRS, 16, {{8, 8}, {0, 8}, {16, 8}, {24, 8}}},
    {"NV12", HAL_FOURCC('N', 'V', '1', '2'), HAL_FORMAT_PLANAR, 12, .flags = HAL_FORMAT_INTERLEAVED},
    {"NV21", HAL_FOURCC('N', 'V', '2', '1'), HAL_FORMAT_PLANAR, 12,
     .flags = HAL_FORMAT_INTERLEAVED | HAL_FORMAT_V_FIRST},
    {"YV12", HAL_FOURCC('Y', 'V', '1', '2'), HAL_FORMAT_PLANAR, 12, .flags = HAL_FORMAT_V_FIRST},
    {"I420", HAL_FOURCC('I', '4', '2', '0'), HAL_FORMAT_PLANAR, 12},
    {"IYUV", HAL_FOURCC('I', 'Y', 'U', 'V'), HAL_FORMAT_PLANAR, 12},

    {"DXT1", HAL_FOURCC('D', 'X', 'T', '1'), HAL_FORMAT_DXT1, 4},
    {"DXT2", HAL_FOURCC('D', 'X', 'T', '2'), HAL_FORMAT_DXT3, 8},
    {"DXT3", HAL_FOURCC('D', 'X', 'T', '3'), HAL_FORMAT_DXT3, 8},
    {"DXT4", HAL_FOURCC('D', 'X', 'T', '4'), HAL_FORMAT_DXT5, 8},
    {"DXT5", HAL_FOURCC('D', 'X', 'T', '5'), HAL_FORMAT_DXT5, 8},
    {"ATI1", HAL_FOURCC('A', 'T', 'I', '1'), HAL_FORMAT_ATI1, 4},
    {"ATI2", HAL_FOURCC('A', 'T', 'I', '2'), HAL_FORMAT_ATI2, 8},
};

enum { FORMAT_COUNT = sizeof formats / sizeof *formats };

const struct hal_format *hal_format_get_by_index(size_t index)
{
    return index < FORMAT_COUNT ? &formats[index] : NULL;
}

const struct hal_format *hal_format_find(uint32_t code)
{
    for (size_t i = 0; code && i < FORMAT_COUNT; i++)
        if (formats[i].code == code)
            return &formats[i];
    return NULL;
}

const struct hal_format *hal_format_find_by_name(const char *name)
{
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        if (!strcasecmp(formats[i].name, name))
            return &formats[i];
    return NULL;
}

static bool is_whole_bytes(unsigned bits)
{
    return bits == 8 || bits == 16 || bits == 24 || bits == 32;
}

static unsigned get_max_channel_bits(enum hal_format_kind kind, unsigned channel)
{
    if (kind == HAL_FORMAT_DEPTH)
        return channel == 0 ? 32 : 8;
    return kind == HAL_FORMAT_PALETTED ? 8 : 16;
}

bool hal_format_init_from_masks(enum hal_format_kind kind, unsigned bits, const uint32_t masks[4],
                                struct hal_format *out)
{
    if (!is_whole_bytes(bits) && !(kind == HAL_FORMAT_PALETTED && (bits == 1 || bits == 2 || bits == 4)))
        return false;

    uint32_t channel_masks[4] = {masks[0], masks[1], masks[2], masks[3]}, unused = make_low_mask(bits);
    if (!channel_masks[0] && (kind == HAL_FORMAT_PALETTED || kind == HAL_FORMAT_DEPTH))
        channel_masks[0] = unused & ~(channel_masks[1] | channel_masks[3]);
    if (kind == HAL_FORMAT_DEPTH && bits == 24) {
        bits = 32;
        unused = make_low_mask(bits);
    }

    struct hal_format format = {"custom", 0, kind, (uint8_t)bits};
    for (unsigned i = 0; i < 4; i++) {
        if (!channel_masks[i])
            continue;
        struct hal_bit_field field = {(uint8_t)__builtin_ctz(channel_masks[i]),
                                      (uint8_t)__builtin_popcount(channel_masks[i])};
        if (get_field_mask(field) != channel_masks[i] || channel_masks[i] & ~unused ||
            field.bits > get_max_channel_bits(kind, i))
            return false;
        unused &= ~channel_masks[i];
        format.channel[i] = field;
    }
    if (unused == make_low_mask(bits))
        return false;

    *out = format;
    for (size_t i = FORMAT_COUNT; i--;)
        if (hal_format_has_same_layout(&formats[i], &format))
            *out = formats[i];
    return true;
}

bool hal_format_init_unknown(uint32_t fourcc, unsigned bits, struct hal_format *out)
{
    if (!is_whole_bytes(bits))
        return false;
    *out = (struct hal_format){"unknown", fourcc, HAL_FORMAT_UNKNOWN, (uint8_t)bits, {{0, (uint8_t)bits}}};
    return true;
}

bool hal_format_has_same_layout(const struct hal_format *a, const struct hal_format *b)
{
    return a->kind == b->kind && a->bits == b->bits && !memcmp(a->channel, b->channel, sizeof a->channel) &&
           !((a->flags ^ b->flags) & ~HAL_FORMAT_RAW_DEPTH) && (a->kind != HAL_FORMAT_UNKNOWN || a->code == b->code);
}

bool hal_format_has_alpha(const struct hal_format *format)
{
    return hal_format_is_dxt(format) || (hal_format_get_block(format).width == 1 && format->channel[3].bits);
}

bool hal_format_is_shadow_map(const struct hal_format *format)
{
    return format->kind == HAL_FORMAT_DEPTH && !(format->flags & HAL_FORMAT_RAW_DEPTH);
}

bool hal_format_supports_degamma(const struct hal_format *format)
{
    unsigned red = format->channel[0].bits, green = format->channel[1].bits, blue = format->channel[2].bits;
    switch (format->kind) {
    case HAL_FORMAT_RGB:
        return (red == 5 || red == 8 || red == 10) && blue == red && (green == red || (red == 5 && green == 6));
    case HAL_FORMAT_LUMINANCE:
    case HAL_FORMAT_PALETTED: return red == 8;
    default: return format->kind == HAL_FORMAT_RGB_PAIRS || hal_format_is_dxt(format);
    }
}

size_t hal_format_get_row_bytes(const struct hal_format *format, uint32_t width)
{
    if (format->kind == HAL_FORMAT_PLANAR)
        return (size_t)div_round_up(width, 2) * 2;
    struct hal_format_block unit = format_get_transfer_block(format);
    return (size_t)div_round_up(width, unit.width) * unit.bytes;
}

uint32_t hal_format_get_row_count(const struct hal_format *format, uint32_t height)
{
    return div_round_up(height, hal_format_get_block(format).height) * (format->kind == HAL_FORMAT_PLANAR ? 3 : 1);
}

struct hal_format_block hal_format_get_block(const struct hal_format *format)
{
    switch (format->kind) {
    case HAL_FORMAT_YUV_PAIRS:
    case HAL_FORMAT_RGB_PAIRS: return (struct hal_format_block){2, 1, 4};
    case HAL_FORMAT_PLANAR: return (struct hal_format_block){2, 2, PLANAR_BLOCK_BYTES};
    case HAL_FORMAT_DXT1:
    case HAL_FORMAT_DXT3:
    case HAL_FORMAT_DXT5:
    case HAL_FORMAT_ATI1:
    case HAL_FORMAT_ATI2: return (struct hal_format_block){4, 4, 2U * format->bits};
    default: return (struct hal_format_block){1, 1, div_round_up(format->bits, 8)};
    }
}

struct hal_format_block format_get_transfer_block(const struct hal_format *format)
{
    struct hal_format_block block = hal_format_get_block(format);
    if (block.width == 1 && format->bits < 8)
        block.width = 8U / format->bits;
    return block;
}

bool format_is_wide(const struct hal_format *format)
{
    if (format->kind == HAL_FORMAT_BUMP || format->kind == HAL_FORMAT_DEPTH)
        return true;
    for (int i = 0; i < 4; i++)
        if (format->channel[i].bits > 8)
            return format->kind != HAL_FORMAT_UNKNOWN;
    return false;
}

bool hal_format_is_dxt(const struct hal_format *format)
{
    return format->kind == HAL_FORMAT_DXT1 || format->kind == HAL_FORMAT_DXT3 || format->kind == HAL_FORMAT_DXT5;
}

bool format_is_signed(const struct hal_format *format, unsigned channel)
{
    static const uint8_t flags[4] = {0, 0, HAL_FORMAT_SIGNED_BLUE, HAL_FORMAT_SIGNED_ALPHA};
    return format->kind == HAL_FORMAT_BUMP && (channel < 2 || format->flags & flags[channel]);
}
