/* Decodes an image's pixels to colours, with colour keying and multisample resolve. */
#include "resource/image_storage.h"

#include <assert.h>

static bool is_decoded_by_block(const struct image_storage *storage)
{
    return storage->block.width > 1 || storage->format->kind == HAL_FORMAT_AYUV;
}

/* Writes as many rows of `matches` as the format's block has. */
static void find_key_matches(const struct image_storage *storage, const struct decode_params *decoding,
                             struct span span, uint32_t matches[][SPAN_PIXELS])
{
    uint8_t buffer[SPAN_PIXELS * MAX_PIXEL_BYTES];
    const uint8_t *bytes = storage_load_span(storage, span, buffer);
    if (storage->block.width == 1) {
        match_color_key(storage->format, decoding->key, bytes, span.count, matches[0]);
        return;
    }
    const struct hal_format *key_format = format_get_key_format(storage->format);
    uint32_t argb[MAX_BLOCK_HEIGHT][SPAN_PIXELS];
    unpack_blocks(storage->format, false, bytes, div_round_up(span.count, storage->block.width), argb);
    for (uint32_t y = 0; y < storage->block.height; y++)
        match_color_key(key_format, decoding->key, (const uint8_t *)argb[y], span.count, matches[y]);
}

/* Writes as many rows of `argb` as the format's block has. */
static void decode_argb_span(const struct image_storage *storage, const struct decode_params *decoding,
                             struct span span, uint32_t argb[MAX_BLOCK_HEIGHT][SPAN_PIXELS])
{
    if (decoding->key_mode == HAL_KEY_MASK) {
        find_key_matches(storage, decoding, span, argb);
        return;
    }
    uint8_t buffer[SPAN_PIXELS * MAX_PIXEL_BYTES];
    if (storage->tiles.data && storage->format->kind == HAL_FORMAT_RGB)
        tiles_load_span(storage, span, 0, argb[0]);
    else if (!is_decoded_by_block(storage))
        unpack_argb(storage->format, decoding->palette, storage_load_span(storage, span, buffer), span.count, argb[0]);
    else
        unpack_blocks(storage->format, decoding->degamma_luma, storage_load_span(storage, span, buffer),
                      div_round_up(span.count, storage->block.width), argb);

    if (decoding->key_mode == HAL_KEY_TRANSPARENT) {
        uint32_t matches[MAX_BLOCK_HEIGHT][SPAN_PIXELS];
        find_key_matches(storage, decoding, span, matches);
        for (uint32_t y = 0; y < storage->block.height; y++)
            for (int i = 0; i < SPAN_PIXELS; i++)
                argb[y][i] &= ~matches[y][i];
    }
}

static void decode_depth(const struct image_storage *storage, struct span span, float rgba[4][SPAN_PIXELS])
{
    uint32_t depth[SPAN_PIXELS];
    storage_load_depth(storage, span, depth, NULL);
    if (storage->format->flags & HAL_FORMAT_FLOAT_DEPTH) {
        memcpy(rgba[0], depth, sizeof depth);
    } else {
        double scale = 1.0 / max_u32(make_low_mask(storage->format->channel[0].bits), 1);
        for (int i = 0; i < SPAN_PIXELS; i++)
            rgba[0][i] = (float)(((int32_t)(depth[i] ^ 0x80000000) + 0x1p31) * scale);
    }
    for (int c = 1; c < 4; c++)
        memcpy(rgba[c], rgba[0], sizeof *rgba);
}

static void decode_float_span(const struct image_storage *storage, const struct decode_params *decoding,
                              struct span span, float rgba[4][SPAN_PIXELS])
{
    uint8_t buffer[SPAN_PIXELS * MAX_PIXEL_BYTES];
    uint32_t words[SPAN_PIXELS];
    if (storage->format->kind == HAL_FORMAT_DEPTH) {
        decode_depth(storage, span, rgba);
    } else if (storage->tiles.data && storage->format->kind != HAL_FORMAT_LUMINANCE) {
        for (unsigned c = 0; c < 4; c++) {
            tiles_load_span(storage, span, c, words);
            memcpy(rgba[c], words, sizeof words);
        }
    } else {
        unpack_floats(storage->format, storage_load_span(storage, span, buffer), span.count, rgba);
    }

    if (decoding->key_mode != HAL_KEY_NONE) {
        match_color_key(storage->format, decoding->key, storage_load_span(storage, span, buffer), span.count, words);
        for (int c = 0; c < 4; c++)
            for (int i = 0; i < SPAN_PIXELS; i++)
                rgba[c][i] = decoding->key_mode == HAL_KEY_MASK ? (float)(words[i] & 1) : words[i] ? 0 : rgba[c][i];
    }
}

static unsigned get_resolve_sample_count(const struct image_storage *storage, int slice)
{
    bool averages_samples = storage->multisampled && storage->format->kind != HAL_FORMAT_DEPTH;
    return slice == HAL_RESOLVED && averages_samples ? storage->slice_count : 1;
}

static void resolve_argb_span(const struct image_storage *storage, const struct decode_params *decoding,
                              struct span span, unsigned samples, uint32_t argb[SPAN_PIXELS])
{
    uint32_t rows[MAX_SAMPLES][MAX_BLOCK_HEIGHT][SPAN_PIXELS];
    const uint32_t *sources[MAX_SAMPLES];
    for (span.z = 0; span.z < samples; span.z++) {
        decode_argb_span(storage, decoding, span, rows[span.z]);
        sources[span.z] = rows[span.z][0];
    }
    average_argb(sources, samples, 0, argb);
}

static void resolve_float_span(const struct image_storage *storage, const struct decode_params *decoding,
                               struct span span, unsigned samples, float rgba[restrict 4][SPAN_PIXELS])
{
    decode_float_span(storage, decoding, span, rgba);
    for (span.z = 1; span.z < samples; span.z++) {
        float sample[4][SPAN_PIXELS], scale = span.z + 1 == samples ? 1 / (float)samples : 1;
        decode_float_span(storage, decoding, span, sample);
        for (int c = 0; c < 4; c++)
            for (int i = 0; i < SPAN_PIXELS; i++)
                rgba[c][i] = (rgba[c][i] + sample[c][i]) * scale;
    }
}

static bool can_read_tiles_directly(const struct image_storage *storage, const struct decode_params *decoding,
                                    enum hal_format_kind kind)
{
    return storage->tiles.data && storage->format->kind == kind && decoding->key_mode == HAL_KEY_NONE;
}

void storage_read_argb(const struct image_storage *storage, const struct decode_params *decoding, struct hal_rect rect,
                       int slice, uint32_t *argb, size_t pitch)
{
    assert(slice >= HAL_RESOLVED && slice < (int)storage->slice_count);
    unsigned samples = get_resolve_sample_count(storage, slice);
    uint32_t z = slice == HAL_RESOLVED ? 0 : (uint32_t)slice;
    bool wide = format_is_wide(storage->format);
    if (can_read_tiles_directly(storage, decoding, HAL_FORMAT_RGB) && !wide) {
        tiles_load_rect(storage, rect, z, samples, argb, pitch);
        return;
    }

    struct hal_rect blocks = rect;
    blocks.left -= rect.left % (int32_t)storage->block.width;
    blocks.top -= rect.top % (int32_t)storage->block.height;
    FOR_EACH_SPAN(span, blocks, z, storage->block.height) {
        uint32_t rows[MAX_BLOCK_HEIGHT][SPAN_PIXELS];
        if (wide) {
            float rgba[4][SPAN_PIXELS];
            resolve_float_span(storage, decoding, span, samples, rgba);
            floats_to_argb(rgba, rows[0]);
        } else if (samples > 1) {
            resolve_argb_span(storage, decoding, span, samples, rows[0]);
        } else {
            decode_argb_span(storage, decoding, span, rows);
        }
        uint32_t x = max_u32(span.x, rect.left), bottom = min_u32(span.y + storage->block.height, rect.bottom);
        for (uint32_t y = max_u32(span.y, rect.top); y < bottom; y++)
            memcpy(argb + (y - rect.top) * pitch + (x - rect.left), &rows[y - span.y][x - span.x],
                   (span.x + span.count - x) * sizeof *argb);
    }
}

void storage_read_floats(const struct image_storage *storage, const struct decode_params *decoding,
                         struct hal_rect rect, int slice, unsigned channels, float *values, size_t pitch)
{
    assert(channels == 1 || channels == 4);
    bool wide = format_is_wide(storage->format);
    if (can_read_tiles_directly(storage, decoding, HAL_FORMAT_FLOAT) && channels == 1 && !storage->multisampled) {
        tiles_load_rect(storage, rect, 0, 1, (uint32_t *)values, pitch);
        return;
    }
    FOR_EACH_SPAN(span, rect, slice == HAL_RESOLVED ? 0 : (uint32_t)slice, 1) {
        float rgba[4][SPAN_PIXELS], interleaved[SPAN_PIXELS][4];
        if (wide) {
            resolve_float_span(storage, decoding, span, get_resolve_sample_count(storage, slice), rgba);
        } else {
            uint32_t argb[SPAN_PIXELS] = {0};
            storage_read_argb(storage, decoding, span_to_rect(span), slice, argb, SPAN_PIXELS);
            argb_to_floats(argb, rgba);
        }
        for (int i = 0; channels == 4 && i < SPAN_PIXELS; i++) {
            interleaved[i][0] = rgba[0][i];
            interleaved[i][1] = rgba[1][i];
            interleaved[i][2] = rgba[2][i];
            interleaved[i][3] = rgba[3][i];
        }
        memcpy(values + ((span.y - rect.top) * pitch + (span.x - rect.left)) * channels,
               channels == 4 ? (void *)interleaved : rgba, sizeof *values * channels * span.count);
    }
}
