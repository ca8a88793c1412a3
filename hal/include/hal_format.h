/* Pixel formats: an entry of the format table, or a set of channel bit masks. A format is copied by value. */
#ifndef HAL_FORMAT_H
#define HAL_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HAL_FOURCC(a, b, c, d) ((uint32_t)(a) | (uint32_t)(b) << 8 | (uint32_t)(c) << 16 | (uint32_t)(d) << 24)

/* The comments name each kind's four channels. */
enum hal_format_kind {
    HAL_FORMAT_RGB,       /* red, green, blue, alpha. The NULL target has none of them */
    HAL_FORMAT_FLOAT,     /* red, green, blue, alpha */
    HAL_FORMAT_LUMINANCE, /* luminance, -, -, alpha */
    HAL_FORMAT_PALETTED,  /* index, -, -, alpha */
    HAL_FORMAT_BUMP,      /* u, v, luminance or w, alpha or q */
    HAL_FORMAT_DEPTH,     /* depth, stencil */
    HAL_FORMAT_AYUV,      /* Y, U, V, alpha */
    HAL_FORMAT_YUV_PAIRS, /* first Y, U, V, second Y */
    HAL_FORMAT_RGB_PAIRS, /* first green, blue, red, second green */
    HAL_FORMAT_PLANAR,    /* YUV with one U and V for 2x2 pixels */
    HAL_FORMAT_DXT1,
    HAL_FORMAT_DXT3, /* and DXT2 */
    HAL_FORMAT_DXT5, /* and DXT4 */
    HAL_FORMAT_ATI1,
    HAL_FORMAT_ATI2,
    HAL_FORMAT_UNKNOWN /* can be written, read, filled and copied; decodes as black */
};

enum {
    HAL_FORMAT_SIGNED_BLUE = 1 << 0,  /* a bump format's third channel is w */
    HAL_FORMAT_SIGNED_ALPHA = 1 << 1, /* a bump format's fourth channel is q */
    HAL_FORMAT_DERIVED_BLUE = 1 << 2, /* the third channel completes a unit vector */
    HAL_FORMAT_FLOAT_DEPTH = 1 << 3,
    HAL_FORMAT_RAW_DEPTH = 1 << 4,   /* a fetch returns the depth instead of comparing it */
    HAL_FORMAT_V_FIRST = 1 << 5,     /* planar: V comes before U */
    HAL_FORMAT_INTERLEAVED = 1 << 6, /* planar: U and V share a plane */
};

struct hal_bit_field {
    uint8_t shift, bits; /* `bits` is 0 for an absent channel */
};

struct hal_format {
    const char *name; /* "custom" for masks, or "unknown" for a FOURCC, that the table lacks */
    uint32_t code;    /* the D3DFORMAT number or FOURCC; 0 if there is none */
    enum hal_format_kind kind;
    uint8_t bits; /* average bits per pixel */
    struct hal_bit_field channel[4];
    uint8_t flags;
};

/* The unit of storage, in pixels and bytes. A pixel of less than 8 bits is stored in a byte. */
struct hal_format_block {
    uint32_t width, height, bytes;
};

/* Returns entry `index` of the format table, or NULL if `index` is past the end. */
const struct hal_format *hal_format_get_by_index(size_t index);
/* Returns the table entry whose D3DFORMAT number or FOURCC is `code`, or NULL if there is none. */
const struct hal_format *hal_format_find(uint32_t code);
/* Returns the table entry called `name`, such as "A8R8G8B8", ignoring case, or NULL if there is none. */
const struct hal_format *hal_format_find_by_name(const char *name);

/* Initializes `out` as an RGB, luminance, paletted, bump or depth format, with the name and code of a matching table
 * entry. `masks` are in the channel order of `kind`. A palette index or depth whose mask is 0 takes the remaining bits,
 * and 24-bit depth pixels occupy four bytes. Returns false if a mask is not contiguous, is too wide, overlaps another
 * or lies outside the pixel, if there is no channel, or if `bits` is not 8, 16, 24 or 32 (or, with a palette, 1, 2 or
 * 4). */
bool hal_format_init_from_masks(enum hal_format_kind kind, unsigned bits, const uint32_t masks[4],
                                struct hal_format *out);
/* Initializes `out` for a `fourcc` that the table lacks. Returns false unless `bits` is 8, 16, 24 or 32. */
bool hal_format_init_unknown(uint32_t fourcc, unsigned bits, struct hal_format *out);

/* Returns true if formats `a` and `b` encode pixels identically. */
bool hal_format_has_same_layout(const struct hal_format *a, const struct hal_format *b);
/* Returns true if `format` stores alpha. A palette's alpha does not count. */
bool hal_format_has_alpha(const struct hal_format *format);
/* Returns true if a fetch from a 2D texture of `format` performs a depth comparison. */
bool hal_format_is_shadow_map(const struct hal_format *format);
/* Returns true if ForceDegamma converts the red, green and blue of `format` from sRGB. False for UYVY and YUY2, whose
 * luma is converted during decoding. */
bool hal_format_supports_degamma(const struct hal_format *format);

/* Returns true if `format` is one of DXT1 to DXT5. */
bool hal_format_is_dxt(const struct hal_format *format);

/* Returns the block of `format`: 4x4 pixels if it is compressed, 2x2 if planar, 2x1 for pixel pairs, otherwise 1x1. */
struct hal_format_block hal_format_get_block(const struct hal_format *format);
/* Returns the minimum row pitch in bytes for `width` pixels of `format`. A compressed row is a row of blocks. */
size_t hal_format_get_row_bytes(const struct hal_format *format, uint32_t width);
/* Returns the number of rows that `height` pixels of `format` occupy, including a planar format's chroma planes. */
uint32_t hal_format_get_row_count(const struct hal_format *format, uint32_t height);

#endif
