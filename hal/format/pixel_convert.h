/* Converts between a format's bytes and colours, one span of `count` pixels at a time. The arrays have a fixed length
 * so that loops over them vectorize. `count` is at most SPAN_PIXELS, and output entries past it are unspecified. */
#ifndef HAL_FORMAT_PIXEL_CONVERT_H
#define HAL_FORMAT_PIXEL_CONVERT_H

#include "format/tile_layout.h"
#include "hal_texture.h"

#include <string.h>

typedef uint16_t u16x8 __attribute__((vector_size(16)));

enum { SPAN_PIXELS = 64, MAX_PIXEL_BYTES = 16, MAX_BLOCK_HEIGHT = 4 };

#define OPAQUE_BLACK 0xff000000U

/* A planar format is also stored in blocks: four Y values in row-major order, then U and V. */
enum { PLANAR_U = 4, PLANAR_V, PLANAR_BLOCK_BYTES };

/* Returns the block of `format` in host memory, where pixels of less than 8 bits share a byte. */
struct hal_format_block format_get_transfer_block(const struct hal_format *format);
/* Returns true if 0xAARRGGBB cannot represent the values of `format`. */
bool format_is_wide(const struct hal_format *format);
/* Returns true if `channel` (0 to 3) of `format` is a signed integer. */
bool format_is_signed(const struct hal_format *format, unsigned channel);

/* The inputs of decoding, other than the format and the bytes. */
struct decode_params {
    struct hal_palette palette;
    enum hal_key_mode key_mode;
    struct hal_color_key key;
    bool degamma_luma;
};

/* Loads into `words` the low 32 bits of `count` pixels that are `stride` bytes apart in `bytes`. */
void load_words(const uint8_t *bytes, unsigned stride, unsigned count, uint32_t words[SPAN_PIXELS]);
/* Stores `count` `words` to pixels that are `stride` bytes apart in `bytes`, writing at most 4 bytes of each. */
void store_words(const uint32_t words[SPAN_PIXELS], unsigned stride, unsigned count, uint8_t *bytes);

/* Decodes `count` pixels from `bytes` to `argb`, with `palette`. `format` must have 1x1 blocks and not be wide. */
void unpack_argb(const struct hal_format *format, struct hal_palette palette, const uint8_t *bytes, unsigned count,
                 uint32_t argb[SPAN_PIXELS]);
/* Encodes `count` pixels from `argb` to `bytes`. `format` must be an RGB or luminance format that is not wide. */
void pack_argb(const struct hal_format *format, const uint32_t argb[SPAN_PIXELS], unsigned count, uint8_t *bytes);

/* Decodes `count` pixels from `bytes` to the planes of `rgba`. `format` must be RGB, float, luminance or bump. */
void unpack_floats(const struct hal_format *format, const uint8_t *bytes, unsigned count, float rgba[4][SPAN_PIXELS]);
/* Encodes `count` pixels from the planes of `rgba` to `bytes`. `format` must be RGB, float, luminance or bump. */
void pack_floats(const struct hal_format *format, float rgba[4][SPAN_PIXELS], unsigned count, uint8_t *bytes);

/* Writes to `mean` the rounded average of `count` (2 or 4) `sources`, each read from index `start`. */
void average_argb(const uint32_t *const sources[], unsigned count, size_t start, uint32_t mean[SPAN_PIXELS]);
/* Converts `argb` to the planes of `rgba`, in the range 0 to 1. */
void argb_to_floats(const uint32_t argb[SPAN_PIXELS], float rgba[4][SPAN_PIXELS]);
/* Converts the planes of `rgba` to `argb`, with clamping and rounding. NaN gives 0. */
void floats_to_argb(float rgba[4][SPAN_PIXELS], uint32_t argb[SPAN_PIXELS]);

/* Sets each of `count` `matches` to all ones if its pixel in `bytes` matches `key`, and to 0 otherwise. */
void match_color_key(const struct hal_format *format, struct hal_color_key key, const uint8_t *bytes, unsigned count,
                     uint32_t matches[SPAN_PIXELS]);

/* Returns the format of the values that a colour key on `format` is compared with: X8R8G8B8 if its pixels share blocks,
 * and otherwise `format` itself. */
static inline const struct hal_format *format_get_key_format(const struct hal_format *format)
{
    return hal_format_get_block(format).width > 1 ? hal_format_find_by_name("X8R8G8B8") : format;
}

/* Decodes the compressed block `bytes` of `kind` to row-major 0xAARRGGBB in `out`. */
void decode_compressed_block(enum hal_format_kind kind, const uint8_t *bytes, uint32_t out[16]);
/* Decodes a row of `block_count` blocks of a compressed, pixel-pair or YUV `format` from `bytes` to `argb`. If
 * `degamma_luma` is set, converts Y from sRGB first. */
void unpack_blocks(const struct hal_format *format, bool degamma_luma, const uint8_t *bytes, unsigned block_count,
                   uint32_t argb[MAX_BLOCK_HEIGHT][SPAN_PIXELS]);

/* Returns a mask of the low `count` (0 to 32) bits. */
static inline uint32_t make_low_mask(unsigned count)
{
    return (uint32_t)((UINT64_C(1) << count) - 1);
}

/* Returns the mask of `field` within its 32-bit word. */
static inline uint32_t get_field_mask(struct hal_bit_field field)
{
    return make_low_mask(field.bits) << field.shift % 32;
}

/* Returns the bit offset of `channel` (0 to 3: red, green, blue, alpha) in 0xAARRGGBB. */
static inline unsigned get_argb_shift(unsigned channel)
{
    return channel == 3 ? 24 : 16 - 8 * channel;
}

/* Returns `value` / `divisor`, rounded up, without overflow. */
static inline uint32_t div_round_up(uint32_t value, uint32_t divisor)
{
    return value / divisor + (value % divisor != 0);
}

#endif
