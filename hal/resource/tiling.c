/* Converts between linear and tiled pixel order. Four pixels of a row are at offsets 0, 1, 4 and 5 in their block or
 * pair of blocks, and those of the next row at 2, 3, 6 and 7. */
#include "resource/image_storage.h"

#include <assert.h>

typedef uint64_t u64x2 __attribute__((vector_size(16), aligned(4), may_alias));

_Static_assert((int)SPAN_PIXELS == (int)TILE_SIZE, "a span must stay in one tile");

/* Returns the offset in pixels from one group of four columns to the next. */
static size_t get_group_stride(const struct image_storage *storage)
{
    return storage->has_4x4_blocks ? 16 : 8;
}

static size_t get_row_offset(const struct image_storage *storage, uint32_t y)
{
    y %= TILE_SIZE;
    return (storage->has_4x4_blocks ? (y & ~3U) * TILE_SIZE + (y & 2) * 4 : (y & ~1U) * TILE_SIZE) + (y & 1) * 2;
}

static size_t get_column_offset(const struct image_storage *storage, uint32_t x)
{
    x %= TILE_SIZE;
    return x / 4 * get_group_stride(storage) + (size_t)(x & 2) * 2 + (x & 1);
}

static uint8_t *get_plane(const struct image_storage *storage, struct span span, unsigned plane)
{
    return get_tile_data(&storage->tiles, span.x / TILE_SIZE, span.y / TILE_SIZE, span.z) +
           plane * sizeof(uint32_t[TILE_PIXELS]);
}

static uint32_t *get_row(const struct image_storage *storage, struct span span, unsigned plane)
{
    return (uint32_t *)get_plane(storage, span, plane) + get_row_offset(storage, span.y);
}

static void load_row(const struct image_storage *storage, struct span span, const uint32_t *row, uint32_t *words)
{
    size_t stride = get_group_stride(storage);
    if (span.count < SPAN_PIXELS)
        for (uint32_t i = 0; i < span.count; i++)
            words[i] = row[get_column_offset(storage, span.x + i)];
    else
        for (int i = 0; i < SPAN_PIXELS; i += 4, row += stride) {
            memcpy(words + i, row, 2 * sizeof *row);
            memcpy(words + i + 2, row + 4, 2 * sizeof *row);
        }
}

void tiles_load_span(const struct image_storage *storage, struct span span, unsigned plane, uint32_t words[SPAN_PIXELS])
{
    if (span.count < SPAN_PIXELS)
        memset(words, 0, SPAN_PIXELS * sizeof *words);
    load_row(storage, span, get_row(storage, span, plane), words);
}

void tiles_store_span(const struct image_storage *storage, struct span span, unsigned plane,
                      const uint32_t words[SPAN_PIXELS])
{
    uint32_t *row = get_row(storage, span, plane);
    size_t stride = get_group_stride(storage);
    if (span.count < SPAN_PIXELS)
        for (uint32_t i = 0; i < span.count; i++)
            row[get_column_offset(storage, span.x + i)] = words[i];
    else
        for (int i = 0; i < SPAN_PIXELS; i += 4, row += stride) {
            memcpy(row, words + i, 2 * sizeof *row);
            memcpy(row + 4, words + i + 2, 2 * sizeof *row);
        }
}

void tiles_load_stencil(const struct image_storage *storage, struct span span, uint32_t values[SPAN_PIXELS])
{
    const uint8_t *row = get_plane(storage, span, 1) + get_row_offset(storage, span.y);
    size_t stride = get_group_stride(storage);
    uint8_t full_row[2 * SPAN_PIXELS] = {0};
    for (int i = 0; i < SPAN_PIXELS; i += 4, row += stride) {
        memcpy(full_row + i, row, 2);
        memcpy(full_row + i + 2, row + 4, 2);
    }
    const uint8_t *first = full_row + span.x % SPAN_PIXELS;
    for (int i = 0; i < SPAN_PIXELS; i++)
        values[i] = first[i];
}

void tiles_store_stencil(const struct image_storage *storage, struct span span, const uint32_t values[SPAN_PIXELS])
{
    uint8_t *row = get_plane(storage, span, 1) + get_row_offset(storage, span.y);
    for (uint32_t i = 0; i < span.count; i++)
        row[get_column_offset(storage, span.x + i)] = (uint8_t)values[i];
}

/* Loads two full rows of a tile, starting at an even row. */
static void load_row_pair(const struct image_storage *storage, const uint32_t *quads, uint32_t *upper, uint32_t *lower)
{
    size_t stride = get_group_stride(storage);
#pragma GCC unroll 16
    for (int i = 0; i < SPAN_PIXELS; i += 4, quads += stride) {
        u64x2 left = *(const u64x2 *)quads, right = *(const u64x2 *)(quads + 4);
        *(u64x2 *)(upper + i) = __builtin_shufflevector(left, right, 0, 2);
        *(u64x2 *)(lower + i) = __builtin_shufflevector(left, right, 1, 3);
    }
}

static const uint32_t *resolve_strip(const struct image_storage *storage, struct span strip, unsigned samples,
                                     uint32_t mean[STRIP_ROWS * SPAN_PIXELS])
{
    const uint32_t *sources[MAX_SAMPLES];
    for (strip.z = 0; strip.z < samples; strip.z++)
        sources[strip.z] = get_row(storage, strip, 0);
    for (unsigned start = 0; start < STRIP_ROWS * SPAN_PIXELS; start += SPAN_PIXELS)
        average_argb(sources, samples, start, mean + start);
    return mean;
}

void tiles_load_rect(const struct image_storage *storage, struct hal_rect rect, uint32_t sample, unsigned samples,
                     uint32_t *words, size_t pitch)
{
    assert(storage->tiles.data && sample + samples <= storage->tiles.samples);
    struct hal_rect strips = rect;
    strips.top -= rect.top % STRIP_ROWS;
    FOR_EACH_SPAN(strip, strips, sample, STRIP_ROWS) {
        uint32_t mean[STRIP_ROWS * SPAN_PIXELS], end = min_u32(strip.y + STRIP_ROWS, rect.bottom);
        const uint32_t *first = samples > 1 ? resolve_strip(storage, strip, samples, mean) : get_row(storage, strip, 0);
        for (uint32_t y = max_u32(strip.y, rect.top); y < end; y++) {
            const uint32_t *row = first + get_row_offset(storage, y - strip.y);
            uint32_t *out = words + (y - rect.top) * pitch + (strip.x - rect.left);
            if (strip.count == SPAN_PIXELS && y % 2 == 0 && y + 1 < end) {
                load_row_pair(storage, row, out, out + pitch);
                y++;
            } else {
                load_row(storage, strip, row, out);
            }
        }
    }
}
