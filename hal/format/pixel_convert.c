/* Packs and unpacks formats whose block is one pixel. */
#include "format/pixel_convert.h"

#include "simd/simd_math.h"

static float float_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint32_t float_to_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Branchless, because a branch would prevent loop vectorization. */
static uint32_t select_u32(bool condition, uint32_t if_true, uint32_t if_false)
{
    return if_false ^ ((if_true ^ if_false) & -(uint32_t)condition);
}

/* Rounds to nearest, with ties to even. */
static inline uint32_t float_bits_to_half(uint32_t bits)
{
    uint32_t magnitude = bits & 0x7fffffff;
    uint32_t normal = (magnitude - (112U << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    uint32_t subnormal = float_to_bits(float_from_bits(magnitude) + 0.5F) - float_to_bits(0.5F);
    uint32_t inf_or_nan = select_u32(magnitude > 0x7f800000, 0x7e00, 0x7c00);
    return (bits >> 16 & 0x8000) |
           select_u32(magnitude >= 143U << 23, inf_or_nan, select_u32(magnitude < 113U << 23, subnormal, normal));
}

/* Clamps `value` to `low` to 1, multiplies by `scale` and rounds to nearest. NaN gives 0. */
static inline int32_t quantize_float(float value, float low, float scale)
{
    value = float_from_bits(select_u32(isnan(value), 0, float_to_bits(value)));
    value = float_from_bits(
        select_u32(value < low, float_to_bits(low), select_u32(value > 1, float_to_bits(1), float_to_bits(value))));
    return (int32_t)(value * scale + copysignf(0.5F, value));
}

void load_words(const uint8_t *bytes, unsigned stride, unsigned count, uint32_t words[SPAN_PIXELS])
{
    if (stride == 2) {
        uint16_t copy[SPAN_PIXELS] = {0};
        memcpy(copy, bytes, count * sizeof *copy);
        for (int i = 0; i < SPAN_PIXELS; i++)
            words[i] = copy[i];
    } else if (stride == 1) {
        uint8_t copy[SPAN_PIXELS] = {0};
        memcpy(copy, bytes, count);
        for (int i = 0; i < SPAN_PIXELS; i++)
            words[i] = copy[i];
    } else if (stride == 4 && count == SPAN_PIXELS) {
        memcpy(words, bytes, SPAN_PIXELS * sizeof *words);
    } else {
        memset(words, 0, SPAN_PIXELS * sizeof *words);
        for (unsigned i = 0; i < count; i++, bytes += stride)
            if (stride == 3)
                memcpy(&words[i], bytes, 3);
            else
                memcpy(&words[i], bytes, 4);
    }
}

void store_words(const uint32_t words[SPAN_PIXELS], unsigned stride, unsigned count, uint8_t *bytes)
{
    if (stride == 4) {
        memcpy(bytes, words, count * sizeof *words);
    } else if (stride == 2) {
        uint16_t copy[SPAN_PIXELS];
        for (int i = 0; i < SPAN_PIXELS; i++)
            copy[i] = (uint16_t)words[i];
        memcpy(bytes, copy, count * sizeof *copy);
    } else {
        for (unsigned i = 0; i < count; i++, bytes += stride)
            if (stride == 1)
                *bytes = (uint8_t)words[i];
            else if (stride == 3)
                memcpy(bytes, &words[i], 3);
            else
                memcpy(bytes, &words[i], 4);
    }
}

/* Converts a channel of at most 8 bits from field `source` to field `dest`, rounding to nearest. */
static void convert_channel(const uint32_t *restrict from, struct hal_bit_field source, uint32_t *restrict to,
                            struct hal_bit_field dest)
{
    uint32_t mask = make_low_mask(source.bits);
    if (source.bits == dest.bits) {
        for (int i = 0; i < SPAN_PIXELS; i++)
            to[i] |= (from[i] >> source.shift & mask) << dest.shift;
    } else if (source.bits && dest.bits) {
        float scale = (float)make_low_mask(dest.bits) / (float)mask;
        for (int i = 0; i < SPAN_PIXELS; i++)
            to[i] |= (uint32_t)(int32_t)((float)(int32_t)(from[i] >> source.shift & mask) * scale + 0.5F) << dest.shift;
    }
}

static struct hal_bit_field get_argb_field(unsigned channel)
{
    return (struct hal_bit_field){(uint8_t)get_argb_shift(channel), 8};
}

/* Expands every channel of 16-bit pixels to 8 bits. 16-bit lanes process twice as many pixels as convert_channel. */
static void unpack_argb_16bpp(const struct hal_format *format, const uint8_t *bytes, unsigned count,
                              uint32_t argb[SPAN_PIXELS])
{
    enum { VECTORS = SPAN_PIXELS * sizeof(uint16_t) / sizeof(u16x8) };
    u16x8 pixels[VECTORS] = {0}, channels[4][VECTORS];
    memcpy(pixels, bytes, count * sizeof(uint16_t));
    for (int c = 0; c < 4; c++) {
        struct hal_bit_field field = format->channel[c];
        uint16_t mask = (uint16_t)make_low_mask(field.bits), factor = unorm8_expansions[field.bits].factor;
        uint16_t round = c == 3 && !field.bits ? 255 << 8 : unorm8_expansions[field.bits].round;
        for (int i = 0; i < VECTORS; i++)
            channels[c][i] = (pixels[i] >> field.shift % 16 & mask) * factor + round;
    }
    for (size_t i = 0; i < VECTORS; i++) {
        u16x8 low = channels[2][i] >> 8 | (channels[1][i] & 0xff00),
              high = channels[0][i] >> 8 | (channels[3][i] & 0xff00);
        u16x8 words[2] = {__builtin_shufflevector(low, high, 0, 8, 1, 9, 2, 10, 3, 11),
                          __builtin_shufflevector(low, high, 4, 12, 5, 13, 6, 14, 7, 15)};
        memcpy(argb + 8 * i, words, sizeof words);
    }
}

static bool has_argb_order(const struct hal_format *format)
{
    static const struct hal_bit_field order[3] = {{16, 8}, {8, 8}, {0, 8}};
    return format->kind == HAL_FORMAT_RGB && !memcmp(format->channel, order, sizeof order) &&
           format->channel[3].bits % 8 == 0;
}

static void apply_palette(const struct hal_format *format, struct hal_palette palette,
                          const uint32_t words[SPAN_PIXELS], uint32_t argb[SPAN_PIXELS])
{
    struct hal_bit_field index = format->channel[0];
    uint32_t preserved_mask = palette.has_alpha && !format->channel[3].bits ? UINT32_MAX : ~OPAQUE_BLACK;
    for (int i = 0; i < SPAN_PIXELS; i++)
        argb[i] =
            (argb[i] & ~preserved_mask) |
            (palette.entries ? palette.entries[words[i] >> index.shift & make_low_mask(index.bits)] & preserved_mask
                             : 0);
}

void unpack_argb(const struct hal_format *format, struct hal_palette palette, const uint8_t *bytes, unsigned count,
                 uint32_t argb[SPAN_PIXELS])
{
    if (format->kind == HAL_FORMAT_RGB && format->bits == 16) {
        unpack_argb_16bpp(format, bytes, count, argb);
        return;
    }
    uint32_t words[SPAN_PIXELS], alpha = format->channel[3].bits ? 0 : OPAQUE_BLACK;
    load_words(bytes, div_round_up(format->bits, 8), count, words);
    if (has_argb_order(format)) {
        for (int i = 0; i < SPAN_PIXELS; i++)
            argb[i] = words[i] | alpha;
        return;
    }

    for (int i = 0; i < SPAN_PIXELS; i++)
        argb[i] = alpha;
    convert_channel(words, format->channel[3], argb, get_argb_field(3));
    if (format->kind == HAL_FORMAT_PALETTED)
        apply_palette(format, palette, words, argb);
    else if (format->kind != HAL_FORMAT_UNKNOWN)
        for (unsigned c = 0; c < 3; c++)
            convert_channel(words, format->channel[format->kind == HAL_FORMAT_LUMINANCE ? 0 : c], argb,
                            get_argb_field(c));
}

void pack_argb(const struct hal_format *format, const uint32_t argb[SPAN_PIXELS], unsigned count, uint8_t *bytes)
{
    uint32_t words[SPAN_PIXELS];
    uint32_t preserved_mask = has_argb_order(format) ? ~OPAQUE_BLACK | get_field_mask(format->channel[3]) : 0;
    for (int i = 0; i < SPAN_PIXELS; i++)
        words[i] = argb[i] & preserved_mask;
    for (unsigned c = 0; !preserved_mask && c < 4; c++)
        convert_channel(argb, get_argb_field(c), words, format->channel[c]);
    store_words(words, div_round_up(format->bits, 8), count, bytes);
}

/* Returns the stored value that represents 1. */
static float get_channel_scale(const struct hal_format *format, unsigned channel)
{
    return (float)max_u32(make_low_mask(format->channel[channel].bits) >> format_is_signed(format, channel), 1);
}

static void unpack_channel(const struct hal_format *format, unsigned channel, const uint32_t *restrict words,
                           float *restrict out)
{
    unsigned bits = format->channel[channel].bits, shift = format->channel[channel].shift % 32;
    if (bits == 32) {
        memcpy(out, words, SPAN_PIXELS * sizeof *out);
    } else if (format->kind == HAL_FORMAT_FLOAT) {
        for (int i = 0; i < SPAN_PIXELS; i += LANES)
            i_store(out + i, (vi)f_from_half(i_load(words + i) >> shift));
    } else {
        float scale = get_channel_scale(format, channel);
        int32_t sign = format_is_signed(format, channel) ? 1 << (bits - 1) : 0, min_value = -(int32_t)scale;
        for (int i = 0; i < SPAN_PIXELS; i++) {
            int32_t value = ((int32_t)(words[i] >> shift & make_low_mask(bits)) ^ sign) - sign;
            out[i] = (float)(value < min_value ? min_value : value) / scale;
        }
    }
}

void unpack_floats(const struct hal_format *format, const uint8_t *bytes, unsigned count, float rgba[4][SPAN_PIXELS])
{
    for (unsigned c = 0; c < 4; c++) {
        unsigned source = format->kind == HAL_FORMAT_LUMINANCE && c < 3 ? 0 : c;
        uint32_t words[SPAN_PIXELS];
        if (format->channel[source].bits) {
            load_words(bytes + format->channel[source].shift / 32 * sizeof *words, format->bits / 8U, count, words);
            unpack_channel(format, source, words, rgba[c]);
        } else {
            for (int i = 0; i < SPAN_PIXELS; i++)
                rgba[c][i] = 1;
        }
    }
    if (format->flags & HAL_FORMAT_DERIVED_BLUE)
        for (unsigned i = 0; i < count; i++) {
            float blue_squared = 1 - rgba[0][i] * rgba[0][i] - rgba[1][i] * rgba[1][i];
            rgba[2][i] = blue_squared > 0 ? sqrtf(blue_squared) : 0;
        }
}

static void pack_channel(const struct hal_format *format, unsigned channel, const float *restrict values,
                         uint32_t *restrict words)
{
    unsigned bits = format->channel[channel].bits, shift = format->channel[channel].shift % 32;
    if (bits == 32) {
        memcpy(words, values, SPAN_PIXELS * sizeof *words);
    } else if (format->kind == HAL_FORMAT_FLOAT) {
        for (int i = 0; i < SPAN_PIXELS; i++)
            words[i] |= float_bits_to_half(float_to_bits(values[i])) << shift;
    } else {
        float scale = get_channel_scale(format, channel), low = format_is_signed(format, channel) ? -1 : 0;
        for (int i = 0; i < SPAN_PIXELS; i++)
            words[i] |= ((uint32_t)quantize_float(values[i], low, scale) & make_low_mask(bits)) << shift;
    }
}

void pack_floats(const struct hal_format *format, float rgba[4][SPAN_PIXELS], unsigned count, uint8_t *bytes)
{
    for (unsigned word = 0; word < div_round_up(format->bits, 32); word++) {
        uint32_t words[SPAN_PIXELS] = {0};
        for (unsigned c = 0; c < 4; c++)
            if (format->channel[c].bits && format->channel[c].shift / 32U == word)
                pack_channel(format, c, rgba[c], words);
        store_words(words, div_round_up(format->bits, 8), count, bytes + word * sizeof *words);
    }
}

/* `log2_count` is a compile-time constant. */
static inline void average_argb_template(const uint32_t *const sources[], unsigned log2_count, size_t start,
                                         uint32_t mean[restrict SPAN_PIXELS])
{
    const uint32_t channel_mask = 0x00ff00ff, count = 1u << log2_count, rounding = count / 2 * 0x00010001;
    for (size_t i = 0; i < SPAN_PIXELS; i++) {
        uint32_t even = rounding, odd = rounding;
#pragma GCC unroll 8
        for (uint32_t sample = 0; sample < count; sample++) {
            even += sources[sample][start + i] & channel_mask;
            odd += sources[sample][start + i] >> 8 & channel_mask;
        }
        mean[i] = (even >> log2_count & channel_mask) | (odd << (8 - log2_count) & ~channel_mask);
    }
}

void average_argb(const uint32_t *const sources[], unsigned count, size_t start, uint32_t mean[restrict SPAN_PIXELS])
{
    switch (count) {
    case 2: average_argb_template(sources, 1, start, mean); break;
    case 4: average_argb_template(sources, 2, start, mean); break;
    default: average_argb_template(sources, 3, start, mean); break;
    }
}

void argb_to_floats(const uint32_t argb[SPAN_PIXELS], float rgba[4][SPAN_PIXELS])
{
    for (unsigned c = 0; c < 4; c++)
        for (int i = 0; i < SPAN_PIXELS; i++)
            rgba[c][i] = (float)(int32_t)(argb[i] >> get_argb_shift(c) & 0xff) / 255;
}

void floats_to_argb(float rgba[4][SPAN_PIXELS], uint32_t argb[SPAN_PIXELS])
{
    memset(argb, 0, SPAN_PIXELS * sizeof *argb);
    for (unsigned c = 0; c < 4; c++)
        for (int i = 0; i < SPAN_PIXELS; i++)
            argb[i] |= (uint32_t)quantize_float(rgba[c][i], 0, 255) << get_argb_shift(c);
}

void match_color_key(const struct hal_format *format, struct hal_color_key key, const uint8_t *bytes, unsigned count,
                     uint32_t matches[SPAN_PIXELS])
{
    uint32_t mask =
        get_field_mask(format->channel[0]) | get_field_mask(format->channel[1]) | get_field_mask(format->channel[2]);
    if (format->kind != HAL_FORMAT_PALETTED)
        mask |= get_field_mask(format->channel[3]);
    uint32_t low = key.low & mask, high = key.high & mask;
    load_words(bytes, div_round_up(format->bits, 8), count, matches);
    for (int i = 0; i < SPAN_PIXELS; i++)
        matches[i] = -(uint32_t)(((matches[i] & mask) >= low) & ((matches[i] & mask) <= high));
}
