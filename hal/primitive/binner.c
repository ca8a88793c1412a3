#include "primitive/binner.h"

#include <assert.h>
#include <string.h>

static uint32_t get_tile_column(uint32_t pixel)
{
    return (pixel & 0xffff) >> TILE_SHIFT;
}

static uint32_t get_tile_row(uint32_t pixel)
{
    return pixel >> (16 + TILE_SHIFT);
}

/* Toggles each primitive's bit where it starts and ends along both axes, then takes the prefix XOR of the bitmaps. The
 * row bitmaps follow the column bitmaps, and one spare bitmap follows the last row's. */
static void fill_bitmaps(struct bin *bin, uint32_t count)
{
    size_t words = bin->word_count, lines = bin->columns + bin->rows;
    memset(bin->bitmaps, 0, (lines + 1) * words * sizeof(uint64_t));
    uint32_t first_column = bin->left, first_row = bin->top - bin->columns;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t *word = bin->bitmaps + i / 64, bit = UINT64_C(1) << i % 64;
        uint32_t bbox_min = bin->primitives[i].bbox_min, bbox_max = bin->primitives[i].bbox_max;
        word[(get_tile_column(bbox_min) - first_column) * words] ^= bit;
        word[(get_tile_column(bbox_max) + 1 - first_column) * words] ^= bit;
        word[(get_tile_row(bbox_min) - first_row) * words] ^= bit;
        word[(get_tile_row(bbox_max) + 1 - first_row) * words] ^= bit;
    }
    for (size_t i = words; i < lines * words; i++)
        bin->bitmaps[i] ^= bin->bitmaps[i - words];
}

void binner_close_bin(struct binner *binner)
{
    const struct primitive *primitives = binner->first;
    uint32_t count = primitives ? (uint32_t)(binner->next - primitives) : 0;
    binner->first = NULL;
    if (!count)
        return;
    assert(count <= BIN_PRIMITIVES);
    arena_commit(binner->primitives, count * sizeof *primitives);

    uint32_t left = UINT32_MAX, top = UINT32_MAX, right = 0, bottom = 0;
    for (const struct primitive *p = primitives; p < primitives + count; p++) {
        left = min_u32(left, get_tile_column(p->bbox_min));
        right = max_u32(right, get_tile_column(p->bbox_max));
        top = min_u32(top, p->bbox_min);
        bottom = max_u32(bottom, p->bbox_max);
    }
    struct bin header = {NULL,
                         primitives,
                         left,
                         get_tile_row(top),
                         right - left + 1,
                         get_tile_row(bottom) - get_tile_row(top) + 1,
                         (count + 63) / 64};
    size_t bitmaps = (size_t)(header.columns + header.rows + 1) * header.word_count * sizeof(uint64_t);
    struct bin *bin = binner_alloc_vertices(binner, sizeof *bin + bitmaps);
    if (!bin)
        return;
    *bin = header;
    fill_bitmaps(bin, count);
    *binner->next_bin = bin;
    binner->next_bin = &bin->next;
}

bool binner_open_bin(struct binner *binner)
{
    binner_close_bin(binner);
    binner->first = binner->next =
        arena_reserve(binner->primitives, binner->device, BIN_PRIMITIVES * sizeof *binner->first);
    if (binner->first)
        binner->end = binner->first + BIN_PRIMITIVES;
    else
        binner->failed = true;
    return binner->first;
}
