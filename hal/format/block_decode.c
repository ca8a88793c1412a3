/* Decodes compressed, pixel-pair and YUV formats, block by block. */
#include "format/pixel_convert.h"
#include "simd/simd_math.h"

static uint64_t load_u64(const uint8_t *bytes)
{
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

typedef uint8_t u8x8 __attribute__((vector_size(8)));

/* Returns 8-bit blue, green, red and alpha of `a`, then of `b`. */
static u16x8 expand_565_pair(uint16_t a, uint16_t b)
{
    const struct unorm8_expansion five = unorm8_expansions[5], six = unorm8_expansions[6];
    u16x8 fields = {a, a, a, 0, b, b, b, 0};
    fields = fields * (u16x8){2048, 32, 1, 0, 2048, 32, 1, 0} >> 10 & (u16x8){62, 63, 62, 0, 62, 63, 62, 0};
    u16x8 factors = {five.factor / 2, six.factor, five.factor / 2, 0, five.factor / 2, six.factor, five.factor / 2, 0};
    u16x8 round_terms = {five.round, six.round, five.round, 255 << 8, five.round, six.round, five.round, 255 << 8};
    return (fields * factors + round_terms) >> 8;
}

/* Only DXT1 has the mode with three colours and transparency. */
static void decode_color_block(uint64_t block, bool may_be_transparent, uint32_t out[16])
{
    uint16_t first = (uint16_t)block, second = (uint16_t)(block >> 16);
    bool transparent = may_be_transparent && first <= second;
    u16x8 endpoints = expand_565_pair(first, second),
          swapped = __builtin_shufflevector(endpoints, endpoints, 4, 5, 6, 7, 0, 1, 2, 3);
    u16x8 interpolated =
        transparent ? (endpoints + swapped + 1) / 2 & (u16x8){255, 255, 255, 255} : (2 * endpoints + swapped + 1) / 3;
    u8x8 pairs[2] = {__builtin_convertvector(endpoints, u8x8), __builtin_convertvector(interpolated, u8x8)};
    uint32_t colors[4];
    memcpy(colors, pairs, sizeof colors);
#pragma GCC unroll 16
    for (int i = 0; i < 16; i++)
        out[i] = colors[block >> (32 + 2 * i) & 3];
}

/* Replaces the byte at bit `shift` of each pixel with a value interpolated between the block's two endpoints. */
static inline void decode_bc4_block(uint64_t block, unsigned shift, uint32_t out[16])
{
    uint32_t first = block & 0xff, second = block >> 8 & 0xff;
    uint32_t ramp[8] = {first, second, [7] = 255};
    if (first > second)
        for (uint32_t i = 1; i < 7; i++)
            ramp[i + 1] = ((7 - i) * first + i * second + 3) / 7;
    else
        for (uint32_t i = 1; i < 5; i++)
            ramp[i + 1] = ((5 - i) * first + i * second + 2) / 5;
#pragma GCC unroll 16
    for (int i = 0; i < 16; i++)
        out[i] = (out[i] & ~(0xffU << shift)) | ramp[block >> (16 + 3 * i) & 7] << shift;
}

void decode_compressed_block(enum hal_format_kind kind, const uint8_t *bytes, uint32_t out[16])
{
    uint64_t first = load_u64(bytes);
    switch (kind) {
    case HAL_FORMAT_DXT1: decode_color_block(first, true, out); break;
    case HAL_FORMAT_DXT3:
        decode_color_block(load_u64(bytes + 8), false, out);
        for (int i = 0; i < 16; i++)
            out[i] = (out[i] & ~OPAQUE_BLACK) | (uint32_t)(first >> 4 * i & 15) * 0x11000000;
        break;
    case HAL_FORMAT_DXT5:
        decode_color_block(load_u64(bytes + 8), false, out);
        decode_bc4_block(first, 24, out);
        break;
    default:
        /* ATI1 reads (red, 0, 0, 1). ATI2 stores green first, and reads (red, green, 1, 1). */
        for (int i = 0; i < 16; i++)
            out[i] = kind == HAL_FORMAT_ATI1 ? OPAQUE_BLACK : UINT32_MAX;
        decode_bc4_block(first, kind == HAL_FORMAT_ATI1 ? 16 : 8, out);
        if (kind == HAL_FORMAT_ATI2)
            decode_bc4_block(load_u64(bytes + 8), 16, out);
    }
}

/* Writes 0xAARRGGBB, or 0xAAYYUUVV for a YUV format. */
static void unpack_block(const struct hal_format *format, const uint8_t *bytes, uint32_t out[16])
{
    uint32_t values[4];
    switch (format->kind) {
    case HAL_FORMAT_AYUV: memcpy(out, bytes, sizeof *out); break;
    case HAL_FORMAT_PLANAR:
        for (int i = 0; i < 4; i++)
            out[i] = OPAQUE_BLACK | (uint32_t)(bytes[i] << 16 | bytes[PLANAR_U] << 8 | bytes[PLANAR_V]);
        break;
    case HAL_FORMAT_YUV_PAIRS:
    case HAL_FORMAT_RGB_PAIRS:
        for (int i = 0; i < 4; i++)
            values[i] = bytes[format->channel[i].shift / 8];
        for (int i = 0; i < 2; i++) {
            uint32_t pixel_component = values[i ? 3 : 0];
            out[i] = OPAQUE_BLACK |
                     (format->kind == HAL_FORMAT_YUV_PAIRS ? pixel_component << 16 | values[1] << 8 | values[2]
                                                           : values[2] << 16 | pixel_component << 8 | values[1]);
        }
        break;
    default: decode_compressed_block(format->kind, bytes, out);
    }
}

static inline uint32_t clamp_byte(int32_t value)
{
    value = value < 0 ? 0 : value;
    return (uint32_t)(value > 255 ? 255 : value);
}

/* BT.601, with Y from 16 to 235. */
static void yuv_to_rgb(uint32_t pixels[SPAN_PIXELS])
{
    for (int i = 0; i < SPAN_PIXELS; i++) {
        int32_t y = 298 * ((int32_t)(pixels[i] >> 16 & 0xff) - 16) + 128;
        int32_t u = (int32_t)(pixels[i] >> 8 & 0xff) - 128, v = (int32_t)(pixels[i] & 0xff) - 128;
        pixels[i] = (pixels[i] & OPAQUE_BLACK) | clamp_byte((y + 409 * v) >> 8) << 16 |
                    clamp_byte((y - 100 * u - 208 * v) >> 8) << 8 | clamp_byte((y + 516 * u) >> 8);
    }
}

static void linearize_luma(uint32_t pixels[SPAN_PIXELS])
{
    for (int i = 0; i < SPAN_PIXELS; i += LANES) {
        vi ayuv = i_load(pixels + i);
        vf y = f_srgb_decode(i_to_float(ayuv >> 16 & 0xff) / 255);
        i_store(pixels + i, (ayuv & ~0xff0000) | f_truncate(y * 255 + 0.5F) << 16);
    }
}

void unpack_blocks(const struct hal_format *format, bool degamma_luma, const uint8_t *bytes, unsigned block_count,
                   uint32_t argb[MAX_BLOCK_HEIGHT][SPAN_PIXELS])
{
    struct hal_format_block block = hal_format_get_block(format);
    memset(argb, 0, block.height * sizeof *argb);
    for (size_t i = 0; i < block_count; i++) {
        uint32_t pixels[16];
        unpack_block(format, bytes + i * block.bytes, pixels);
        for (size_t y = 0; y < block.height; y++)
            if (block.width == 4)
                memcpy(&argb[y][4 * i], &pixels[4 * y], 4 * sizeof *pixels);
            else if (block.width == 2)
                memcpy(&argb[y][2 * i], &pixels[2 * y], 2 * sizeof *pixels);
            else
                argb[y][i] = pixels[0];
    }
    if (block.width == 4 || format->kind == HAL_FORMAT_RGB_PAIRS)
        return;
    for (size_t y = 0; y < block.height; y++) {
        if (degamma_luma)
            linearize_luma(argb[y]);
        yuv_to_rgb(argb[y]);
    }
}
