/* Loads and stores spans of an image as bytes in its format. */
#include "resource/image_storage.h"

union planes {
    uint32_t words[4][SPAN_PIXELS];
    float floats[4][SPAN_PIXELS];
};

static uint8_t *get_row_address(const struct image_storage *storage, struct span span)
{
    /* A block's width and height are 1, 2 or 4, so half of each is its base-2 logarithm. */
    size_t x = span.x >> storage->block.width / 2, y = span.y >> storage->block.height / 2;
    return storage->rows + span.z * storage->slice_bytes + y * storage->row_bytes + x * storage->block.bytes;
}

static void split_depth(const struct hal_format *format, const uint8_t *bytes, unsigned count,
                        uint32_t depth[SPAN_PIXELS], uint32_t stencil[SPAN_PIXELS])
{
    uint32_t words[SPAN_PIXELS], *planes[2] = {depth, stencil};
    load_words(bytes, format->bits / 8U, count, words);
    for (int plane = 0; plane < 2; plane++) {
        struct hal_bit_field field = format->channel[plane];
        for (int i = 0; planes[plane] && i < SPAN_PIXELS; i++)
            planes[plane][i] = words[i] >> field.shift & make_low_mask(field.bits);
    }
}

void storage_load_depth(const struct image_storage *storage, struct span span, uint32_t depth[SPAN_PIXELS],
                        uint32_t stencil[SPAN_PIXELS])
{
    uint8_t buffer[SPAN_PIXELS * MAX_PIXEL_BYTES];
    if (!storage->tiles.data) {
        split_depth(storage->format, storage_load_span(storage, span, buffer), span.count, depth, stencil);
        return;
    }
    tiles_load_span(storage, span, 0, depth);
    if (stencil)
        tiles_load_stencil(storage, span, stencil);
}

static void load_from_depth_tiles(const struct image_storage *storage, struct span span, uint8_t *bytes)
{
    const struct hal_bit_field *fields = storage->format->channel;
    uint32_t words[SPAN_PIXELS] = {0}, depth[SPAN_PIXELS], stencil[SPAN_PIXELS];
    uint32_t depth_mask = get_field_mask(fields[0]), stencil_mask = get_field_mask(fields[1]);
    if (storage->rows)
        load_words(get_row_address(storage, span), storage->block.bytes, span.count, words);
    tiles_load_span(storage, span, 0, depth);
    tiles_load_stencil(storage, span, stencil);
    for (int i = 0; i < SPAN_PIXELS; i++)
        words[i] = (words[i] & ~(depth_mask | stencil_mask)) | (depth[i] << fields[0].shift & depth_mask) |
                   (stencil[i] << fields[1].shift & stencil_mask);
    store_words(words, storage->block.bytes, span.count, bytes);
}

static void load_from_tiles(const struct image_storage *storage, struct span span, uint8_t *bytes)
{
    union planes planes;
    switch (storage->tiles.kind) {
    case TILES_COLOR8:
        tiles_load_span(storage, span, 0, planes.words[0]);
        pack_argb(storage->format, planes.words[0], span.count, bytes);
        break;
    case TILES_COLOR_WIDE:
        for (unsigned c = 0; c < 4; c++)
            tiles_load_span(storage, span, c, planes.words[c]);
        pack_floats(storage->format, planes.floats, span.count, bytes);
        break;
    case TILES_DEPTH: load_from_depth_tiles(storage, span, bytes); break;
    }
}

const uint8_t *storage_load_span(const struct image_storage *storage, struct span span,
                                 uint8_t buffer[SPAN_PIXELS * MAX_PIXEL_BYTES])
{
    if (storage->tiles.data)
        load_from_tiles(storage, span, buffer);
    else if (storage->rows)
        return get_row_address(storage, span);
    else
        memset(buffer, 0, get_span_bytes(storage, span));
    return buffer;
}

static void store_in_tiles(const struct image_storage *storage, struct span span, const uint8_t *bytes)
{
    union planes planes;
    switch (storage->tiles.kind) {
    case TILES_COLOR8: unpack_argb(storage->format, (struct hal_palette){0}, bytes, span.count, planes.words[0]); break;
    case TILES_COLOR_WIDE:
        unpack_floats(storage->format, bytes, span.count, planes.floats);
        for (unsigned c = 1; c < 4; c++)
            tiles_store_span(storage, span, c, planes.words[c]);
        break;
    case TILES_DEPTH:
        split_depth(storage->format, bytes, span.count, planes.words[0], planes.words[1]);
        tiles_store_stencil(storage, span, planes.words[1]);
        break;
    }
    tiles_store_span(storage, span, 0, planes.words[0]);
}

void storage_store_span(const struct image_storage *storage, struct span span, const uint8_t *bytes)
{
    if (storage->tiles.data)
        store_in_tiles(storage, span, bytes);
    if (storage->rows)
        memcpy(get_row_address(storage, span), bytes, get_span_bytes(storage, span));
}
