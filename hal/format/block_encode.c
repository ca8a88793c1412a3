#include "format/block_encode.h"

#include <assert.h>

enum { RED, GREEN, BLUE, ALPHA };

static int32_t get_channel(uint32_t argb, unsigned channel)
{
    return (int32_t)(argb >> get_argb_shift(channel) & 0xff);
}

static int32_t compute_squared_distance(uint32_t first, uint32_t second)
{
    int32_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        int32_t difference = (int32_t)(first >> shift & 0xff) - (int32_t)(second >> shift & 0xff);
        sum += difference * difference;
    }
    return sum;
}

/* Returns the lowest index of the `count` `entries` that is nearest to `argb` in the channels of `channel_mask`. */
static uint32_t find_nearest_entry(const uint32_t *entries, uint32_t count, uint32_t argb, uint32_t channel_mask)
{
    uint32_t minimum = UINT32_MAX;
    for (uint32_t i = 0; i < count; i++)
        minimum = min_u32(minimum,
                          (uint32_t)compute_squared_distance(entries[i] & channel_mask, argb & channel_mask) << 8 | i);
    return minimum & 0xff;
}

static uint32_t scale_channel(uint32_t argb, unsigned channel, unsigned bits)
{
    return ((uint32_t)get_channel(argb, channel) * make_low_mask(bits) + 127) / 255;
}

void pack_palette_indices(const struct hal_format *format, struct hal_palette palette, const uint32_t argb[SPAN_PIXELS],
                          unsigned count, uint8_t *bytes)
{
    struct hal_bit_field index = format->channel[0], alpha = format->channel[ALPHA];
    uint32_t words[SPAN_PIXELS] = {0}, entry_count = palette.entries ? 1U << index.bits : 1;
    uint32_t channel_mask = palette.has_alpha && !alpha.bits ? UINT32_MAX : ~OPAQUE_BLACK;
    for (unsigned i = 0; i < count; i++) {
        uint32_t entry = entry_count > 1 ? find_nearest_entry(palette.entries, entry_count, argb[i], channel_mask) : 0;
        words[i] = entry << index.shift | scale_channel(argb[i], ALPHA, alpha.bits) << alpha.shift;
    }
    store_words(words, div_round_up(format->bits, 8), count, bytes);
}

static uint32_t pack_565(uint32_t argb)
{
    return scale_channel(argb, RED, 5) << 11 | scale_channel(argb, GREEN, 6) << 5 | scale_channel(argb, BLUE, 5);
}

/* The endpoints are the two most distant colours. With `has_alpha_bit`, an alpha below 128 is transparent. */
static uint64_t encode_color_block(const uint32_t argb[MAX_BLOCK_PIXELS], bool has_alpha_bit)
{
    uint32_t colors[MAX_BLOCK_PIXELS], color_count = 0, first = 0, second = 0;
    for (unsigned i = 0; i < MAX_BLOCK_PIXELS; i++)
        if (!has_alpha_bit || argb[i] >> 31)
            colors[color_count++] = argb[i] | OPAQUE_BLACK;
    int32_t max_distance = -1;
    for (uint32_t i = 0; i < color_count; i++)
        for (uint32_t j = i; j < color_count; j++) {
            int32_t distance = compute_squared_distance(colors[i], colors[j]);
            if (distance > max_distance)
                max_distance = distance, first = colors[i], second = colors[j];
        }

    /* The order of the endpoints selects the mode with three colours and transparency, or that with four colours. */
    uint32_t low = min_u32(pack_565(first), pack_565(second)), high = max_u32(pack_565(first), pack_565(second));
    bool has_three_colors = color_count < MAX_BLOCK_PIXELS || low == high;
    uint64_t block = has_three_colors ? high << 16 | low : low << 16 | high;
    /* The first four pixels of this block decode to indices 0 to 3. */
    uint64_t ramp_block = block | UINT64_C(0xe4) << 32;
    uint32_t ramp[MAX_BLOCK_PIXELS];
    decode_compressed_block(HAL_FORMAT_DXT1, (const uint8_t *)&ramp_block, ramp);
    for (unsigned i = 0; i < MAX_BLOCK_PIXELS; i++) {
        bool is_transparent = has_alpha_bit && !(argb[i] >> 31);
        uint64_t index = is_transparent ? 3 : find_nearest_entry(ramp, 4 - has_three_colors, argb[i], ~OPAQUE_BLACK);
        block |= index << (32 + 2 * i);
    }
    return block;
}

/* The endpoints are the maximum and minimum of `channel`, with six values between them. */
static uint64_t encode_bc4_block(const uint32_t argb[MAX_BLOCK_PIXELS], unsigned channel)
{
    static const uint8_t indices_by_step[8] = {1, 7, 6, 5, 4, 3, 2, 0};
    uint32_t low = 255, high = 0;
    for (unsigned i = 0; i < MAX_BLOCK_PIXELS; i++) {
        low = min_u32(low, (uint32_t)get_channel(argb[i], channel));
        high = max_u32(high, (uint32_t)get_channel(argb[i], channel));
    }
    uint64_t block = low << 8 | high;
    for (unsigned i = 0; high > low && i < MAX_BLOCK_PIXELS; i++) {
        uint32_t step = (7 * ((uint32_t)get_channel(argb[i], channel) - low) + (high - low) / 2) / (high - low);
        block |= (uint64_t)indices_by_step[step] << (16 + 3 * i);
    }
    return block;
}

static uint64_t encode_explicit_alpha(const uint32_t argb[MAX_BLOCK_PIXELS])
{
    uint64_t block = 0;
    for (unsigned i = 0; i < MAX_BLOCK_PIXELS; i++)
        block |= (uint64_t)scale_channel(argb[i], ALPHA, 4) << 4 * i;
    return block;
}

static void encode_compressed_block(const struct hal_format *format, const uint32_t argb[MAX_BLOCK_PIXELS],
                                    uint8_t *bytes)
{
    uint64_t halves[2] = {0};
    switch (format->kind) {
    case HAL_FORMAT_DXT1: halves[0] = encode_color_block(argb, true); break;
    case HAL_FORMAT_DXT3:
    case HAL_FORMAT_DXT5:
        halves[0] = format->kind == HAL_FORMAT_DXT3 ? encode_explicit_alpha(argb) : encode_bc4_block(argb, ALPHA);
        halves[1] = encode_color_block(argb, false);
        break;
    case HAL_FORMAT_ATI1: halves[0] = encode_bc4_block(argb, RED); break;
    default:
        assert(format->kind == HAL_FORMAT_ATI2);
        halves[0] = encode_bc4_block(argb, GREEN);
        halves[1] = encode_bc4_block(argb, RED);
    }
    memcpy(bytes, halves, hal_format_get_block(format).bytes);
}

/* A component of a pixel-pair or YUV format: the weights of red, green and blue in 256ths, then an offset. */
struct component {
    int32_t weights[3], offset;
};

/* Y, U and V of BT.601, with Y from 16 to 235. */
static const struct component yuv_components[3] = {{{66, 129, 25}, 16}, {{-38, -74, 112}, 128}, {{112, -94, -18}, 128}};
static const struct component gbr_components[3] = {{{0, 256, 0}}, {{0, 0, 256}}, {{256, 0, 0}}};

static uint8_t compute_mean_component(struct component component, const uint32_t *argb, int32_t count)
{
    int32_t sum = count * (256 * component.offset + 128);
    for (int32_t i = 0; i < count; i++)
        for (unsigned c = RED; c <= BLUE; c++)
            sum += component.weights[c] * get_channel(argb[i], c);
    return (uint8_t)(sum / (256 * count));
}

void pack_block(const struct hal_format *format, const uint32_t argb[MAX_BLOCK_PIXELS], uint8_t *bytes)
{
    const struct component *components = format->kind == HAL_FORMAT_RGB_PAIRS ? gbr_components : yuv_components;
    const struct hal_bit_field *fields = format->channel;
    switch (format->kind) {
    case HAL_FORMAT_AYUV:
        for (unsigned c = 0; c < 3; c++)
            bytes[fields[c].shift / 8] = compute_mean_component(components[c], argb, 1);
        bytes[fields[ALPHA].shift / 8] = (uint8_t)get_channel(argb[0], ALPHA);
        break;
    case HAL_FORMAT_YUV_PAIRS:
    case HAL_FORMAT_RGB_PAIRS:
        for (unsigned c = 0; c < 3; c++)
            bytes[fields[c].shift / 8] = compute_mean_component(components[c], argb, c ? 2 : 1);
        bytes[fields[3].shift / 8] = compute_mean_component(components[0], argb + 1, 1);
        break;
    case HAL_FORMAT_PLANAR:
        for (unsigned i = 0; i < 4; i++)
            bytes[i] = compute_mean_component(components[0], argb + i, 1);
        bytes[PLANAR_U] = compute_mean_component(components[1], argb, 4);
        bytes[PLANAR_V] = compute_mean_component(components[2], argb, 4);
        break;
    default: encode_compressed_block(format, argb, bytes);
    }
}
