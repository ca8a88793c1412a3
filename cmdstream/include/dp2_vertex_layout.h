/* FVF codes and the declarations of DirectX 8 and 9, all decoded to one vertex layout. */
#ifndef DP2_VERTEX_LAYOUT_H
#define DP2_VERTEX_LAYOUT_H

#include "dp2_error.h"
#include "dp2_items.h"

enum { DP2_MAX_STREAMS = 16, DP2_MAX_ELEMENTS = 64, DP2_END_STREAM = 0xFF, DP2_DECLARED_CONSTANTS = 128 + 15 };

/* DirectX 8's fixed-function input registers, and one more for fog. */
enum dp2_input {
    DP2_INPUT_POSITION,
    DP2_INPUT_BLENDWEIGHT,
    DP2_INPUT_BLENDINDICES,
    DP2_INPUT_NORMAL,
    DP2_INPUT_PSIZE,
    DP2_INPUT_DIFFUSE,
    DP2_INPUT_SPECULAR,
    DP2_INPUT_TEXCOORD0,
    DP2_INPUT_POSITION2 = DP2_INPUT_TEXCOORD0 + 8,
    DP2_INPUT_NORMAL2,
    DP2_INPUT_FOG,
    DP2_INPUT_NONE
};

/* Streams, types, methods and usages are all in range. An element that the tessellator generates has a method other
 * than DEFAULT, and the type UNUSED if it reads nothing. */
struct dp2_vertex_layout {
    unsigned count;
    struct dp2_element elements[DP2_MAX_ELEMENTS];
    /* For each element, the register that a DirectX 8 declaration names, which also gives the element its usage.
     * Otherwise the fixed-function input for that usage, or DP2_INPUT_NONE. */
    uint8_t inputs[DP2_MAX_ELEMENTS];
    bool transformed;                       /* there is a POSITIONT */
    uint16_t stream_mask;                   /* a bit for each stream that is read */
    uint32_t stream_bytes[DP2_MAX_STREAMS]; /* the end offset of each stream's last element */
};

/* The vertex shader constants that a DirectX 8 declaration defines. */
struct dp2_declared_constants {
    bool defined[DP2_DECLARED_CONSTANTS];
    float values[DP2_DECLARED_CONSTANTS][4];
};

/* Decodes `fvf` into `layout`, as stream 0. Returns false and sets `error` if `fvf` is invalid. */
bool dp2_decode_fvf(struct dp2_vertex_layout *layout, uint32_t fvf, struct dp2_error *error);
/* Decodes the DirectX 8 `declaration` of `bytes` bytes into `layout` and `constants`. Returns false and sets `error` if
 * `declaration` is invalid. */
bool dp2_decode_dx8_declaration(struct dp2_vertex_layout *layout, struct dp2_declared_constants *constants,
                                const uint8_t *declaration, size_t bytes, struct dp2_error *error);
/* Decodes up to `count` unaligned DirectX 9 `elements` into `layout`, and stops at an end marker. Returns false and
 * sets `error` if an element is invalid. */
bool dp2_decode_dx9_declaration(struct dp2_vertex_layout *layout, const uint8_t *elements, size_t count,
                                struct dp2_error *error);

/* Returns the vertex size of `fvf` in bytes, or 0 if `fvf` is invalid. */
uint32_t dp2_get_fvf_bytes(uint32_t fvf);
/* Returns the size of an element of `type` in bytes, or 0 if `type` is UNUSED or unknown. */
uint32_t dp2_get_element_bytes(enum dp2_element_type type);
/* Returns the length in 32-bit words of the DirectX 8 declaration `token` and the data that follows it. */
uint32_t dp2_count_dx8_token_words(uint32_t token);

#endif
