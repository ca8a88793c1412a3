/* Access to an image's pixels, which are stored linearly, in rows of blocks, until the first draw to the image, and in
 * tiles afterwards. Any thread may call these functions. Spans and rectangles must lie inside the image. */
#ifndef HAL_RESOURCE_IMAGE_STORAGE_H
#define HAL_RESOURCE_IMAGE_STORAGE_H

#include "format/pixel_convert.h"
#include "format/tile_layout.h"

struct image_storage {
    const struct hal_format *format;
    struct hal_format_block block;
    uint32_t width, height, slice_count; /* slices or samples */
    bool multisampled;
    /* If `rows` and `tiles.data` are NULL, every byte is zero. If both exist, `rows` holds only a depth format's unused
     * bits. */
    uint8_t *rows;
    size_t row_bytes, slice_bytes;
    struct tiled_image tiles;
    bool has_4x4_blocks; /* the SIMD block size of the tiles */
};

/* A strip of this many rows is contiguous in a tile, and consists of whole blocks in every format. */
enum { STRIP_ROWS = 4 };

/* A run of `count` pixels in one row that does not cross a multiple of SPAN_PIXELS. */
struct span {
    uint32_t x, y, z, count;
};

/* Returns the longest span that starts at (`x`, `y`, `z`) and ends at or before column `right`. */
static inline struct span make_span(uint32_t x, uint32_t y, uint32_t z, uint32_t right)
{
    return (struct span){x, y, z, min_u32(right - x, SPAN_PIXELS - x % SPAN_PIXELS)};
}

/* Returns the rectangle that `span` covers. */
static inline struct hal_rect span_to_rect(struct span span)
{
    return (struct hal_rect){(int32_t)span.x, (int32_t)span.y, (int32_t)(span.x + span.count), (int32_t)span.y + 1};
}

/* Returns the span of `rect` that follows `span`, advancing by `step` rows at the end of a row. */
static inline struct span get_next_span(struct span span, struct hal_rect rect, uint32_t step)
{
    bool is_row_end = span.x + span.count == (uint32_t)rect.right;
    return make_span(is_row_end ? (uint32_t)rect.left : span.x + span.count, span.y + step * is_row_end, span.z,
                     rect.right);
}

/* Iterates over the spans of the non-empty `rect` in `slice`, advancing by `step` rows. */
#define FOR_EACH_SPAN(name, rect, slice, step)                                       \
    for (struct span name = make_span((rect).left, (rect).top, slice, (rect).right); \
         (name).y < (uint32_t)(rect).bottom; (name) = get_next_span(name, rect, step))

/* Loads `span` of `plane` from the tiles of `storage` into `words`. */
void tiles_load_span(const struct image_storage *storage, struct span span, unsigned plane,
                     uint32_t words[SPAN_PIXELS]);
/* Stores `words` to `span` of `plane` in the tiles of `storage`. */
void tiles_store_span(const struct image_storage *storage, struct span span, unsigned plane,
                      const uint32_t words[SPAN_PIXELS]);
/* Loads `span` of the stencil plane from the tiles of `storage` into `values`. */
void tiles_load_stencil(const struct image_storage *storage, struct span span, uint32_t values[SPAN_PIXELS]);
/* Stores `values` to `span` of the stencil plane in the tiles of `storage`. */
void tiles_store_stencil(const struct image_storage *storage, struct span span, const uint32_t values[SPAN_PIXELS]);
/* Loads `rect` of the first plane into rows of `words` that are `pitch` words apart. Reads `sample` if `samples` is 1,
 * and otherwise averages that many samples of 0xAARRGGBB. */
void tiles_load_rect(const struct image_storage *storage, struct hal_rect rect, uint32_t sample, unsigned samples,
                     uint32_t *words, size_t pitch);

/* Returns the bytes of the blocks that hold `span`, which must start at a block's origin. The result points into
 * `storage` or to `buffer`. */
const uint8_t *storage_load_span(const struct image_storage *storage, struct span span,
                                 uint8_t buffer[SPAN_PIXELS * MAX_PIXEL_BYTES]);
/* Stores `bytes`, in the format of `storage`, to the blocks that hold `span`. `storage` must be open for writing. */
void storage_store_span(const struct image_storage *storage, struct span span, const uint8_t *bytes);
/* Loads `span` of a depth image into `depth` and, unless it is NULL, `stencil`. */
void storage_load_depth(const struct image_storage *storage, struct span span, uint32_t depth[SPAN_PIXELS],
                        uint32_t stencil[SPAN_PIXELS]);

/* Decodes `rect` of `slice`, which may be HAL_RESOLVED, into rows of `argb` that are `pitch` pixels apart. */
void storage_read_argb(const struct image_storage *storage, const struct decode_params *decoding, struct hal_rect rect,
                       int slice, uint32_t *argb, size_t pitch);
/* Decodes `rect` of `slice`, which may be HAL_RESOLVED, into rows of `values` that are `pitch` pixels apart. `channels`
 * is 1 for red only, or 4 for red, green, blue and alpha. */
void storage_read_floats(const struct image_storage *storage, const struct decode_params *decoding,
                         struct hal_rect rect, int slice, unsigned channels, float *values, size_t pitch);

/* Returns the size in bytes of the blocks that hold `span` in `storage`. */
static inline size_t get_span_bytes(const struct image_storage *storage, struct span span)
{
    uint32_t blocks = storage->block.width == 1 ? span.count : div_round_up(span.count, storage->block.width);
    return (size_t)blocks * storage->block.bytes;
}

#endif
