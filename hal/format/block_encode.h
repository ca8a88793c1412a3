/* Encodes colours in compressed, pixel-pair, YUV and paletted formats, in integer arithmetic. */
#ifndef HAL_FORMAT_BLOCK_ENCODE_H
#define HAL_FORMAT_BLOCK_ENCODE_H

#include "format/pixel_convert.h"

enum { MAX_BLOCK_PIXELS = 16 };

/* Encodes the row-major pixels `argb` of one block of a compressed, pixel-pair or YUV `format` to `bytes`. */
void pack_block(const struct hal_format *format, const uint32_t argb[MAX_BLOCK_PIXELS], uint8_t *bytes);
/* Encodes `count` pixels from `argb` to `bytes`, in a paletted `format`, as the nearest entries of `palette`. */
void pack_palette_indices(const struct hal_format *format, struct hal_palette palette, const uint32_t argb[SPAN_PIXELS],
                          unsigned count, uint8_t *bytes);

#endif
