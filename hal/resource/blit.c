/* Blits that stretch, rotate, convert, resolve, or apply colour keys or raster operations; mipmap generation. */
#include "resource/surface.h"

#include "format/block_encode.h"
#include "util/blob.h"

#include <assert.h>
#include <math.h>

/* The representation of pixels between the source and the destination. */
enum intermediate_format { INTERMEDIATE_RAW, INTERMEDIATE_ARGB, INTERMEDIATE_FLOAT };

enum { ROP_COPY = 0xc };

/* The two source positions that a destination row or column reads, relative to the source rectangle. */
struct tap {
    int32_t first, second;
    uint32_t weight; /* of `second`, in 256ths */
};

struct axis_mapping {
    int32_t dest_start, dest_end; /* the range that is written */
    int32_t source_start, source_end;
    struct tap *taps;
};

struct blitter {
    const struct hal_blit *blit;
    struct image_transfer transfer;
    enum intermediate_format intermediate;
    /* The destination's format, or A8R8G8B8 if its pixels share blocks, which are encoded afterwards. */
    const struct hal_format *output_format;
    const struct hal_format *source_key_format, *dest_key_format;
    bool linear, unscaled_rows; /* unscaled_rows: no stretching or horizontal mirroring */
    bool is_volume, merges_stencil;
    struct axis_mapping x, y, z; /* in the transposed source, if the blit transposes; `z` is only for a volume */
    uint32_t *pattern;           /* row-major pixels in `output_format`, or NULL */
    uint32_t pattern_width, pattern_height;
    atomic_bool out_of_memory;
};

/* A cache of STRIP_ROWS full rows of the source rectangle, which are faster to read together. */
struct strip {
    uint8_t *pixels;
    int32_t strip_index; /* -1 if empty */
};

/* Reads the source rectangle for one band. */
struct row_reader {
    enum intermediate_format intermediate;
    struct tap slices;
    struct strip strips[2]; /* the latest even and odd strips */
    uint8_t *scratch;       /* of the size of a strip */
};

typedef float f32x4 __attribute__((vector_size(16), aligned(4), may_alias));

struct extent {
    int32_t start, end;
    uint32_t image_size;
};

static int32_t clamp_to_int(double value, int32_t low, int32_t high)
{
    return value < low ? low : value > high ? high : (int32_t)value;
}

static bool map_axis(struct hal_device *device, struct axis_mapping *axis, struct extent dest, struct extent source,
                     bool mirror, bool linear)
{
    assert(dest.start < dest.end && source.start < source.end);
    int32_t start = clamp_to_int(dest.start, 0, (int32_t)dest.image_size),
            end = clamp_to_int(dest.end, 0, (int32_t)dest.image_size);
    *axis = (struct axis_mapping){start, start, clamp_to_int(source.start, 0, (int32_t)source.image_size),
                                  clamp_to_int(source.end, 0, (int32_t)source.image_size),
                                  hal_alloc(device, (size_t)(end - start + 1) * sizeof *axis->taps)};
    if (!axis->taps)
        return false;

    int32_t length = axis->source_end - axis->source_start;
    for (int32_t i = start; i < end; i++) {
        double dest_offset = mirror ? (double)dest.end - i - 0.5 : i - (double)dest.start + 0.5;
        double position = dest_offset * ((double)source.end - source.start) / ((double)dest.end - dest.start) +
                          ((double)source.start - axis->source_start);
        if (position < 0 || position >= length)
            continue;
        if (axis->dest_start == axis->dest_end)
            axis->dest_start = i;
        axis->dest_end = i + 1;
        int32_t position_256ths =
            linear ? clamp_to_int(floor(position * 256 - 127.5), 0, 256 * (length - 1)) : 256 * (int32_t)position;
        axis->taps[i - axis->dest_start] =
            (struct tap){position_256ths / 256, (position_256ths + 255) / 256, (uint32_t)position_256ths % 256};
    }
    return true;
}

static size_t get_pixel_bytes(const struct blitter *blitter, enum intermediate_format intermediate)
{
    return intermediate == INTERMEDIATE_RAW    ? blitter->transfer.source.block.bytes
           : intermediate == INTERMEDIATE_ARGB ? sizeof(uint32_t)
                                               : sizeof(float[4]);
}

/* Interpolates by `weight` 256ths. An infinity or NaN with zero weight does not affect the result. */
static f32x4 lerp_color(f32x4 from, f32x4 to, uint32_t weight)
{
    if (!weight)
        return from;
    return from * ((float)(256 - weight) / 256) + to * ((float)weight / 256);
}

static struct hal_rect transpose_rect(struct hal_rect rect)
{
    return (struct hal_rect){rect.top, rect.left, rect.bottom, rect.right};
}

static void read_source_rect(const struct blitter *blitter, enum intermediate_format intermediate, struct hal_rect rect,
                             int slice, uint8_t *pixels)
{
    const struct image_storage *from = &blitter->transfer.source;
    size_t width = (size_t)(rect.right - rect.left);
    uint8_t buffer[SPAN_PIXELS * MAX_PIXEL_BYTES];
    struct decode_params decoding = {blitter->blit->palette};
    if (intermediate == INTERMEDIATE_ARGB)
        storage_read_argb(from, &decoding, rect, slice, (uint32_t *)pixels, width);
    else if (intermediate == INTERMEDIATE_FLOAT)
        storage_read_floats(from, &decoding, rect, slice, 4, (float *)pixels, width);
    else
        FOR_EACH_SPAN(span, rect, slice == HAL_RESOLVED ? 0 : (uint32_t)slice, 1)
            memcpy(pixels + ((span.y - rect.top) * width + (span.x - rect.left)) * from->block.bytes,
                   storage_load_span(from, span, buffer), get_span_bytes(from, span));
}

static void read_strip(const struct blitter *blitter, const struct row_reader *reader, struct hal_rect rect,
                       uint8_t *pixels)
{
    size_t width = (size_t)(rect.right - rect.left), height = (size_t)(rect.bottom - rect.top);
    if (blitter->blit->transpose) {
        size_t size = get_pixel_bytes(blitter, reader->intermediate);
        read_source_rect(blitter, reader->intermediate, transpose_rect(rect), reader->slices.first, reader->scratch);
        for (size_t y = 0; y < height; y++)
            for (size_t x = 0; x < width; x++)
                memcpy(pixels + (y * width + x) * size, reader->scratch + (x * height + y) * size, size);
        return;
    }
    read_source_rect(blitter, reader->intermediate, rect, reader->slices.first, pixels);
    if (!reader->slices.weight)
        return;
    assert(reader->intermediate == INTERMEDIATE_FLOAT);
    read_source_rect(blitter, INTERMEDIATE_FLOAT, rect, reader->slices.second, reader->scratch);
    f32x4 *first = (f32x4 *)pixels, *second = (f32x4 *)reader->scratch;
    for (size_t i = 0; i < width * height; i++)
        first[i] = lerp_color(first[i], second[i], reader->slices.weight);
}

/* Returns `row` of the source rectangle. */
static const void *read_row(const struct blitter *blitter, struct row_reader *reader, int32_t row)
{
    int32_t y = blitter->y.source_start + row, strip_index = y / STRIP_ROWS, top = strip_index * STRIP_ROWS;
    struct hal_rect rect = {blitter->x.source_start, blitter->y.source_start, blitter->x.source_end,
                            blitter->y.source_end};
    rect = hal_rect_intersect(rect, (struct hal_rect){0, top, INT32_MAX, top + STRIP_ROWS});
    struct strip *strip = &reader->strips[strip_index % 2];
    if (strip->strip_index != strip_index) {
        strip->strip_index = strip_index;
        read_strip(blitter, reader, rect, strip->pixels);
    }
    size_t row_bytes = (size_t)(rect.right - rect.left) * get_pixel_bytes(blitter, reader->intermediate);
    return strip->pixels + (size_t)(y - rect.top) * row_bytes;
}

static void gather_pixels(const struct blitter *blitter, enum intermediate_format intermediate, const uint8_t *row,
                          const struct tap *taps, unsigned count, uint8_t *out)
{
    size_t size = get_pixel_bytes(blitter, intermediate);
    if (blitter->unscaled_rows) {
        memcpy(out, row + size * (size_t)taps[0].first, size * count);
        return;
    }
    for (size_t i = 0; i < count; i++)
        if (size == 4)
            memcpy(out + 4 * i, row + 4 * (size_t)taps[i].first, 4);
        else if (size == 2)
            memcpy(out + 2 * i, row + 2 * (size_t)taps[i].first, 2);
        else
            memcpy(out + size * i, row + size * (size_t)taps[i].first, size);
}

static void filter_argb(const void *const rows[2], uint32_t weight_y, const struct tap *taps, unsigned count,
                        uint32_t argb[SPAN_PIXELS])
{
    uint32_t corners[4][SPAN_PIXELS] = {0}, out[SPAN_PIXELS];
    uint16_t weights_x[4 * SPAN_PIXELS] = {0};
    for (unsigned i = 0; i < count; i++) {
        for (size_t row = 0; row < 2; row++) {
            corners[2 * row][i] = ((const uint32_t *)rows[row])[taps[i].first];
            corners[2 * row + 1][i] = ((const uint32_t *)rows[row])[taps[i].second];
        }
        for (int c = 0; c < 4; c++)
            weights_x[4 * i + c] = (uint16_t)taps[i].weight;
    }
    const uint8_t(*bytes)[4 * SPAN_PIXELS] = (const uint8_t(*)[4 * SPAN_PIXELS]) corners;
    for (int i = 0; i < 4 * SPAN_PIXELS; i++) {
        uint16_t upper = (uint16_t)(bytes[0][i] * (256 - weights_x[i]) + bytes[1][i] * weights_x[i]);
        uint16_t lower = (uint16_t)(bytes[2][i] * (256 - weights_x[i]) + bytes[3][i] * weights_x[i]);
        ((uint8_t *)out)[i] =
            (uint8_t)(((uint32_t)upper * (uint16_t)(256 - weight_y) + (uint32_t)lower * (uint16_t)weight_y + 0x8000) >>
                      16);
    }
    memcpy(argb, out, sizeof out);
}

static void filter_floats(const void *const rows[2], uint32_t weight_y, const struct tap *taps, unsigned count,
                          float rgba[4][SPAN_PIXELS])
{
    const f32x4 *upper = rows[0], *lower = rows[1];
    memset(rgba, 0, 4 * sizeof *rgba);
    for (unsigned i = 0; i < count; i++) {
        f32x4 filtered = lerp_color(lerp_color(upper[taps[i].first], upper[taps[i].second], taps[i].weight),
                                    lerp_color(lower[taps[i].first], lower[taps[i].second], taps[i].weight), weight_y);
        rgba[0][i] = filtered[0];
        rgba[1][i] = filtered[1];
        rgba[2][i] = filtered[2];
        rgba[3][i] = filtered[3];
    }
}

static bool can_pack_floats(const struct hal_format *format)
{
    return format->kind == HAL_FORMAT_RGB || format->kind == HAL_FORMAT_FLOAT || format->kind == HAL_FORMAT_LUMINANCE ||
           format->kind == HAL_FORMAT_BUMP;
}

static void pack_output_argb(const struct blitter *blitter, const uint32_t argb[SPAN_PIXELS], unsigned count,
                             uint8_t *bytes)
{
    const struct hal_format *format = blitter->output_format;
    if (format->kind == HAL_FORMAT_PALETTED)
        pack_palette_indices(format, blitter->blit->dest_palette, argb, count, bytes);
    else if (format->kind == HAL_FORMAT_AYUV)
        for (size_t i = 0; i < count; i++)
            pack_block(format, (uint32_t[MAX_BLOCK_PIXELS]){argb[i]}, bytes + i * sizeof *argb);
    else
        pack_argb(format, argb, count, bytes);
}

static void pack_output_floats(const struct blitter *blitter, float rgba[4][SPAN_PIXELS], unsigned count,
                               uint8_t *bytes)
{
    const struct hal_format *format = blitter->output_format;
    if (can_pack_floats(format)) {
        pack_floats(format, rgba, count, bytes);
        return;
    }
    uint32_t words[SPAN_PIXELS] = {0};
    if (format->kind == HAL_FORMAT_DEPTH) {
        for (unsigned i = 0; i < count; i++)
            words[i] = surface_pack_depth(blitter->blit->dest.surface, rgba[0][i]) << format->channel[0].shift;
        store_words(words, format->bits / 8U, count, bytes);
    } else {
        floats_to_argb(rgba, words);
        pack_output_argb(blitter, words, count, bytes);
    }
}

/* Writes `count` resampled pixels to `bytes`, in the output format. */
static void resample_span(const struct blitter *blitter, const void *const rows[2], uint32_t weight_y,
                          const struct tap *taps, unsigned count, uint8_t *bytes)
{
    if (blitter->intermediate == INTERMEDIATE_RAW) {
        gather_pixels(blitter, INTERMEDIATE_RAW, rows[0], taps, count, bytes);
    } else if (blitter->intermediate == INTERMEDIATE_ARGB) {
        uint32_t argb[SPAN_PIXELS] = {0};
        if (blitter->linear)
            filter_argb(rows, weight_y, taps, count, argb);
        else
            gather_pixels(blitter, INTERMEDIATE_ARGB, rows[0], taps, count, (uint8_t *)argb);
        pack_output_argb(blitter, argb, count, bytes);
    } else {
        float rgba[4][SPAN_PIXELS];
        filter_floats(rows, weight_y, taps, count, rgba);
        pack_output_floats(blitter, rgba, count, bytes);
    }
}

/* One span of the destination. */
struct span_operands {
    struct span span;
    /* The source's pixels in its key format, if a source key or the stencil needs them. */
    uint8_t source[SPAN_PIXELS * MAX_PIXEL_BYTES];
    const uint8_t *dest; /* in the output format */
};

/* Adds the source's stencil to the converted depth in `bytes`, or the destination's if the source has none. */
static void merge_stencil(const struct blitter *blitter, const struct span_operands *operands, uint8_t *bytes)
{
    const struct hal_format *to = blitter->output_format, *from = blitter->transfer.source.format;
    bool source_has_stencil = from->kind == HAL_FORMAT_DEPTH && from->channel[1].bits;
    const struct hal_format *stencil_format = source_has_stencil ? from : to;
    struct hal_bit_field field = stencil_format->channel[1];
    uint32_t words[SPAN_PIXELS], stencil[SPAN_PIXELS], count = operands->span.count;
    load_words(source_has_stencil ? operands->source : operands->dest, stencil_format->bits / 8U, count, stencil);
    load_words(bytes, to->bits / 8U, count, words);
    for (int i = 0; i < SPAN_PIXELS; i++)
        words[i] |= (stencil[i] >> field.shift & make_low_mask(min_u32(field.bits, to->channel[1].bits)))
                    << to->channel[1].shift;
    store_words(words, to->bits / 8U, count, bytes);
}

/* Bit 2 * source + dest of `truth_table` is each bit of the result. */
static inline uint32_t apply_binary_rop(uint32_t truth_table, uint32_t source, uint32_t dest)
{
    uint32_t if_source = (dest & -(truth_table >> 3 & 1)) | (~dest & -(truth_table >> 2 & 1));
    uint32_t if_not_source = (dest & -(truth_table >> 1 & 1)) | (~dest & -(truth_table & 1));
    return (source & if_source) | (~source & if_not_source);
}

/* Applies the raster operation and colour keys to `bytes`. */
static void apply_rop_and_keys(const struct blitter *blitter, const struct span_operands *operands, uint8_t *bytes)
{
    const struct hal_blit *blit = blitter->blit;
    struct span span = operands->span;
    uint32_t transparent[SPAN_PIXELS] = {0}, writable[SPAN_PIXELS], pattern[SPAN_PIXELS] = {0};
    if (blit->source_key)
        match_color_key(blitter->source_key_format, *blit->source_key, operands->source, span.count, transparent);
    memset(writable, 0xff, sizeof writable);
    if (blit->dest_key)
        match_color_key(blitter->dest_key_format, *blit->dest_key, operands->dest, span.count, writable);
    for (uint32_t i = 0; blitter->pattern && i < span.count; i++)
        pattern[i] = blitter->pattern[span.y % blitter->pattern_height * blitter->pattern_width +
                                      (span.x + i) % blitter->pattern_width];

    uint32_t rop = blit->use_rop ? blit->rop : ROP_COPY, pixel_bytes = div_round_up(blitter->output_format->bits, 8);
    uint32_t old[SPAN_PIXELS], words[SPAN_PIXELS];
    load_words(operands->dest, pixel_bytes, span.count, old);
    load_words(bytes, pixel_bytes, span.count, words);
    for (int i = 0; i < SPAN_PIXELS; i++) {
        uint32_t result = (pattern[i] & apply_binary_rop(rop >> 4, words[i], old[i])) |
                          (~pattern[i] & apply_binary_rop(rop, words[i], old[i]));
        words[i] = old[i] ^ ((old[i] ^ result) & writable[i] & ~transparent[i]);
    }
    store_words(words, pixel_bytes, span.count, bytes);
}

static bool has_rop_or_key(const struct hal_blit *blit)
{
    return blit->source_key || blit->dest_key || blit->use_rop;
}

struct band_readers {
    struct row_reader color, key;
};

/* Blits the rows of `rect` in slice `z`. Pixel (`output_x`, `output_y`) of the destination is the origin of
 * `output`. */
static void blit_rows(const struct blitter *blitter, struct band_readers *readers, struct hal_rect rect, uint32_t z,
                      const struct image_storage *output, uint32_t output_x, uint32_t output_y)
{
    const struct hal_blit *blit = blitter->blit;
    for (int32_t y = rect.top; y < rect.bottom; y++) {
        struct tap tap_y = blitter->y.taps[y - blitter->y.dest_start];
        const void *rows[2] = {read_row(blitter, &readers->color, tap_y.first),
                               read_row(blitter, &readers->color, tap_y.second)};
        const void *key_row = NULL;
        if (blit->source_key || blitter->merges_stencil)
            key_row = readers->key.intermediate == blitter->intermediate
                          ? rows[0]
                          : read_row(blitter, &readers->key, tap_y.first);
        struct hal_rect row_rect = {rect.left, y, rect.right, y + 1};
        FOR_EACH_SPAN(span, row_rect, z, 1) {
            const struct tap *taps = &blitter->x.taps[(int32_t)span.x - blitter->x.dest_start];
            struct span output_span = {span.x - output_x, span.y - output_y, z, span.count};
            uint8_t bytes[SPAN_PIXELS * MAX_PIXEL_BYTES], buffer[SPAN_PIXELS * MAX_PIXEL_BYTES];
            resample_span(blitter, rows, tap_y.weight, taps, span.count, bytes);
            if (has_rop_or_key(blit) || blitter->merges_stencil) {
                struct span_operands operands;
                operands.span = span;
                operands.dest = storage_load_span(output, output_span, buffer);
                if (key_row)
                    gather_pixels(blitter, readers->key.intermediate, key_row, taps, span.count, operands.source);
                if (blitter->merges_stencil)
                    merge_stencil(blitter, &operands, bytes);
                if (has_rop_or_key(blit))
                    apply_rop_and_keys(blitter, &operands, bytes);
            }
            storage_store_span(output, output_span, bytes);
        }
    }
}

/* Expands `rect` to whole blocks of the destination, clipped to it. */
static struct hal_rect expand_to_blocks(const struct hal_blit *blit, struct hal_rect rect)
{
    struct hal_format_block block = hal_format_get_block(&blit->dest.surface->params.format);
    int32_t x_mask = (int32_t)block.width - 1, y_mask = (int32_t)block.height - 1;
    rect = (struct hal_rect){rect.left & ~x_mask, rect.top & ~y_mask, (rect.right + x_mask) & ~x_mask,
                             (rect.bottom + y_mask) & ~y_mask};
    return hal_rect_intersect(rect, hal_image_get_rect(blit->dest));
}

/* Encodes `argb` to `rect`, which is one row of blocks. A block that extends past the image repeats its edge. A block
 * whose pixels equal `original_argb`, unless that is NULL, keeps its bytes. */
static void encode_block_row(const struct image_storage *to, struct hal_rect rect, uint32_t z, const uint32_t *argb,
                             const uint32_t *original_argb)
{
    uint32_t width = (uint32_t)(rect.right - rect.left), height = (uint32_t)(rect.bottom - rect.top);
    for (uint32_t x = 0; x < width; x += to->block.width) {
        uint32_t pixels[MAX_BLOCK_PIXELS];
        bool changed = !original_argb;
        for (uint32_t row = 0; row < to->block.height; row++)
            for (uint32_t column = 0; column < to->block.width; column++) {
                uint32_t index = min_u32(row, height - 1) * width + min_u32(x + column, width - 1);
                pixels[row * to->block.width + column] = argb[index];
                changed = changed || argb[index] != original_argb[index];
            }
        if (!changed)
            continue;
        uint8_t bytes[MAX_PIXEL_BYTES];
        pack_block(to->format, pixels, bytes);
        storage_store_span(to, (struct span){(uint32_t)rect.left + x, (uint32_t)rect.top, z, to->block.width}, bytes);
    }
}

/* Decodes each row of blocks in `band`, blits to the decoded pixels, and encodes them. False if out of memory. */
static bool blit_block_rows(const struct blitter *blitter, struct band_readers *readers, struct hal_rect band,
                            uint32_t z)
{
    const struct image_storage *to = &blitter->transfer.dest;
    struct hal_rect blocks = expand_to_blocks(blitter->blit, band);
    size_t width = (size_t)(blocks.right - blocks.left), pixel_count = width * to->block.height;
    uint32_t *argb = blob_alloc(blitter->blit->dest.surface->device, 2 * pixel_count * sizeof *argb);
    if (!argb)
        return false;
    uint32_t *original_argb = has_rop_or_key(blitter->blit) ? argb + pixel_count : NULL;
    struct image_storage decoded = {blitter->output_format, hal_format_get_block(blitter->output_format),
                                    .rows = (uint8_t *)argb, .row_bytes = width * sizeof *argb};
    for (int32_t y = blocks.top; y < blocks.bottom; y += (int32_t)to->block.height) {
        struct hal_rect rect =
            hal_rect_intersect(blocks, (struct hal_rect){0, y, INT32_MAX, y + (int32_t)to->block.height});
        storage_read_argb(to, &(struct decode_params){0}, rect, (int)z, argb, width);
        if (original_argb)
            memcpy(original_argb, argb, pixel_count * sizeof *argb);
        blit_rows(blitter, readers, hal_rect_intersect(rect, band), z, &decoded, (uint32_t)rect.left, (uint32_t)y);
        encode_block_row(to, rect, z, argb, original_argb);
    }
    hal_free(argb);
    return true;
}

static void blit_band(void *context, struct hal_rect band, uint32_t z)
{
    struct blitter *blitter = context;
    const struct image_storage *from = &blitter->transfer.source, *to = &blitter->transfer.dest;
    enum intermediate_format key_intermediate = from->block.width > 1 ? INTERMEDIATE_ARGB : INTERMEDIATE_RAW;
    size_t strip_pixels = (size_t)(blitter->x.source_end - blitter->x.source_start) * STRIP_ROWS;
    size_t size = strip_pixels * get_pixel_bytes(blitter, blitter->intermediate),
           key_size = strip_pixels * get_pixel_bytes(blitter, key_intermediate);
    uint8_t *pixels = blob_alloc(blitter->blit->dest.surface->device, 3 * (size + key_size));
    if (!pixels) {
        blitter->out_of_memory = true;
        return;
    }

    struct tap slices = {from->slice_count == to->slice_count ? (int32_t)z : HAL_RESOLVED};
    if (blitter->is_volume)
        slices = blitter->z.taps[z];
    uint8_t *key_pixels = pixels + 3 * size;
    struct band_readers readers = {
        {blitter->intermediate, slices, {{pixels, -1}, {pixels + size, -1}}, pixels + 2 * size},
        {key_intermediate, slices, {{key_pixels, -1}, {key_pixels + key_size, -1}}, key_pixels + 2 * key_size}};
    if (to->block.width == 1)
        blit_rows(blitter, &readers, band, z, to, 0, 0);
    else if (!blit_block_rows(blitter, &readers, band, z))
        blitter->out_of_memory = true;
    hal_free(pixels);
}

static enum hal_result execute_blit(struct blitter *blitter)
{
    const struct hal_blit *blit = blitter->blit;
    const struct axis_mapping *x = &blitter->x, *y = &blitter->y;
    struct hal_rect dest = {x->dest_start, y->dest_start, x->dest_end, y->dest_end};
    struct hal_rect source = {x->source_start, y->source_start, x->source_end, y->source_end};
    if (hal_rect_is_empty(dest))
        return HAL_OK;
    if (!transfer_begin(&blitter->transfer, blit->dest, expand_to_blocks(blit, dest), blit->source,
                        blit->transpose ? transpose_rect(source) : source))
        return HAL_OUT_OF_MEMORY;
    for_each_band(blit->dest.surface->device, rect_to_box(dest, blitter->transfer.dest.slice_count), blit_band,
                  blitter);
    transfer_end(&blitter->transfer);
    texture_cache_invalidate(blit->dest);
    return blitter->out_of_memory ? HAL_OUT_OF_MEMORY : HAL_OK;
}

/* Converts the blit's pattern to the output format, in `blitter->pattern`, which the caller frees. */
static enum hal_result load_pattern(struct blitter *blitter)
{
    const struct hal_blit *blit = blitter->blit;
    struct hal_device *device = blit->dest.surface->device;
    struct hal_rect rect = hal_image_get_rect(blit->pattern);
    uint32_t width = blitter->pattern_width = (uint32_t)rect.right;
    uint32_t height = blitter->pattern_height = (uint32_t)rect.bottom;
    struct hal_image converted = {hal_surface_create(
        device, &(struct hal_surface_params){HAL_SURFACE_2D, *blitter->output_format, width, height, 1, 1, 1})};
    blitter->pattern = blob_alloc(device, (size_t)width * height * sizeof *blitter->pattern);
    enum hal_result result = HAL_OUT_OF_MEMORY;
    if (converted.surface && blitter->pattern)
        result = hal_blit(&(struct hal_blit){converted, blit->pattern, rect, rect, .palette = blit->pattern_palette,
                                             .dest_palette = blit->dest_palette});
    if (result == HAL_OK) {
        struct image_storage storage = image_open_for_reading(converted);
        FOR_EACH_SPAN(span, rect, 0, 1) {
            uint8_t buffer[SPAN_PIXELS * MAX_PIXEL_BYTES];
            uint32_t words[SPAN_PIXELS];
            load_words(storage_load_span(&storage, span, buffer), storage.block.bytes, span.count, words);
            memcpy(blitter->pattern + (size_t)span.y * width + span.x, words, span.count * sizeof *words);
        }
    }
    hal_surface_destroy(converted.surface);
    return result;
}

static bool is_stretched(const struct hal_blit *blit)
{
    struct hal_rect dest = blit->dest_rect;
    struct hal_rect source = blit->transpose ? transpose_rect(blit->source_rect) : blit->source_rect;
    return (int64_t)dest.right - dest.left != (int64_t)source.right - source.left ||
           (int64_t)dest.bottom - dest.top != (int64_t)source.bottom - source.top;
}

/* Selects the filter and the formats of `blitter`. */
static void init_blitter(struct blitter *blitter, const struct hal_blit *blit)
{
    const struct hal_surface_params *to = &blit->dest.surface->params, *from = &blit->source.surface->params;
    enum hal_format_kind kind = to->format.kind;
    bool can_filter = kind != HAL_FORMAT_PALETTED && kind != HAL_FORMAT_DEPTH && kind != HAL_FORMAT_UNKNOWN;
    bool has_blocks = hal_format_get_block(&to->format).width > 1, is_volume = to->kind == HAL_SURFACE_VOLUME;
    bool same_layout = hal_format_has_same_layout(&to->format, &from->format);
    bool resolves = can_filter && from->samples > 1 && from->samples != to->samples;
    *blitter = (struct blitter){
        blit,
        .output_format = has_blocks ? hal_format_find_by_name("A8R8G8B8") : &to->format,
        .source_key_format = format_get_key_format(&from->format),
        .dest_key_format = format_get_key_format(&to->format),
        .linear =
            blit->linear && (is_stretched(blit) || is_volume) && can_filter && !blit->source_key && !blit->dest_key,
        .unscaled_rows = !is_stretched(blit) && !blit->mirror_x,
        .is_volume = is_volume,
        .merges_stencil = kind == HAL_FORMAT_DEPTH && to->format.channel[1].bits && !same_layout,
    };
    if (same_layout && !has_blocks && !blitter->linear && !resolves)
        blitter->intermediate = INTERMEDIATE_RAW;
    else if (format_is_wide(&to->format) || format_is_wide(&from->format) || (is_volume && blitter->linear))
        blitter->intermediate = INTERMEDIATE_FLOAT;
    else
        blitter->intermediate = INTERMEDIATE_ARGB;
}

static bool map_axes(struct blitter *blitter)
{
    const struct hal_blit *blit = blitter->blit;
    struct hal_device *device = blit->dest.surface->device;
    struct hal_rect dest = blit->dest_rect, source = blit->source_rect;
    struct hal_box dest_size = hal_image_get_box(blit->dest), source_size = hal_image_get_box(blit->source);
    struct extent source_extents[2] = {{source.left, source.right, source_size.width},
                                       {source.top, source.bottom, source_size.height}};
    return map_axis(device, &blitter->x, (struct extent){dest.left, dest.right, dest_size.width},
                    source_extents[blit->transpose], blit->mirror_x, blitter->linear) &&
           map_axis(device, &blitter->y, (struct extent){dest.top, dest.bottom, dest_size.height},
                    source_extents[!blit->transpose], blit->mirror_y, blitter->linear) &&
           (!blitter->is_volume ||
            map_axis(device, &blitter->z, (struct extent){0, (int32_t)dest_size.depth, dest_size.depth},
                     (struct extent){0, (int32_t)source_size.depth, source_size.depth}, false, blitter->linear));
}

/* Executes a supported `blit` pixel by pixel. A volume's slices are stretched too. */
static enum hal_result resample_image(const struct hal_blit *blit)
{
    struct blitter blitter;
    init_blitter(&blitter, blit);
    enum hal_result result = blit->use_rop && blit->pattern.surface ? load_pattern(&blitter) : HAL_OK;
    if (result == HAL_OK)
        result = map_axes(&blitter) ? execute_blit(&blitter) : HAL_OUT_OF_MEMORY;
    hal_free(blitter.x.taps);
    hal_free(blitter.y.taps);
    hal_free(blitter.z.taps);
    hal_free(blitter.pattern);
    return result;
}

static enum hal_result copy_unconverted(const struct hal_blit *blit)
{
    struct hal_rect source = hal_rect_intersect(blit->source_rect, hal_image_get_rect(blit->source));
    if (hal_rect_is_empty(source))
        return HAL_OK;
    /* Both sums are inside the destination rectangle, so they fit in 32 bits. */
    return hal_image_copy(blit->dest, (int32_t)((int64_t)blit->dest_rect.left + source.left - blit->source_rect.left),
                          (int32_t)((int64_t)blit->dest_rect.top + source.top - blit->source_rect.top), 0, blit->source,
                          rect_to_box(source, hal_image_get_box(blit->source).depth));
}

enum hal_result hal_blit(const struct hal_blit *blit)
{
    if (!hal_image_exists(blit->dest) || !hal_image_exists(blit->source) ||
        (blit->pattern.surface && !hal_image_exists(blit->pattern)))
        return HAL_OUT_OF_BOUNDS;
    if (hal_rect_is_empty(blit->dest_rect) || hal_rect_is_empty(blit->source_rect))
        return HAL_OK;
    const struct hal_surface_params *to = &blit->dest.surface->params, *from = &blit->source.surface->params;
    bool same_layout = hal_format_has_same_layout(&to->format, &from->format);
    bool moves_pixels = is_stretched(blit) || blit->transpose || blit->mirror_x || blit->mirror_y;
    if (same_layout && to->samples == from->samples && !moves_pixels && !has_rop_or_key(blit))
        return copy_unconverted(blit);
    if (to->kind == HAL_SURFACE_VOLUME || from->kind == HAL_SURFACE_VOLUME ||
        (has_rop_or_key(blit) && to->format.bits > 32) ||
        (!same_layout && (to->format.kind == HAL_FORMAT_UNKNOWN || from->format.kind == HAL_FORMAT_UNKNOWN)))
        return HAL_UNSUPPORTED;
    return resample_image(blit);
}

enum hal_result hal_image_generate_mipmaps(struct hal_image base_image, bool linear)
{
    enum hal_result result = hal_image_exists(base_image) ? HAL_OK : HAL_OUT_OF_BOUNDS;
    for (; result == HAL_OK && base_image.level + 1 < base_image.surface->params.levels; base_image.level++) {
        struct hal_image next = {base_image.surface, base_image.face, base_image.level + 1};
        struct hal_blit blit = {next, base_image, hal_image_get_rect(next), hal_image_get_rect(base_image), linear};
        result = base_image.surface->params.kind == HAL_SURFACE_VOLUME ? resample_image(&blit) : hal_blit(&blit);
    }
    return result;
}
