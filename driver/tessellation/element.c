#include "tessellation/element.h"

#include <math.h>

static const struct element_format {
    uint8_t component_count, bits;
    enum { UNSIGNED_INTEGER, SIGNED_INTEGER, FLOATING_POINT } kind;
    bool normalized;
} formats[DP2_DECL_UNUSED + 1] = {
    [DP2_DECL_FLOAT1] = {1, 32, FLOATING_POINT},           [DP2_DECL_FLOAT2] = {2, 32, FLOATING_POINT},
    [DP2_DECL_FLOAT3] = {3, 32, FLOATING_POINT},           [DP2_DECL_FLOAT4] = {4, 32, FLOATING_POINT},
    [DP2_DECL_D3DCOLOR] = {4, 8, UNSIGNED_INTEGER, true},  [DP2_DECL_UBYTE4] = {4, 8, UNSIGNED_INTEGER},
    [DP2_DECL_SHORT2] = {2, 16, SIGNED_INTEGER},           [DP2_DECL_SHORT4] = {4, 16, SIGNED_INTEGER},
    [DP2_DECL_UBYTE4N] = {4, 8, UNSIGNED_INTEGER, true},   [DP2_DECL_SHORT2N] = {2, 16, SIGNED_INTEGER, true},
    [DP2_DECL_SHORT4N] = {4, 16, SIGNED_INTEGER, true},    [DP2_DECL_USHORT2N] = {2, 16, UNSIGNED_INTEGER, true},
    [DP2_DECL_USHORT4N] = {4, 16, UNSIGNED_INTEGER, true}, [DP2_DECL_UDEC3] = {3, 10, UNSIGNED_INTEGER},
    [DP2_DECL_DEC3N] = {3, 10, SIGNED_INTEGER, true},      [DP2_DECL_FLOAT16_2] = {2, 16, FLOATING_POINT},
    [DP2_DECL_FLOAT16_4] = {4, 16, FLOATING_POINT},
};

unsigned drv_count_element_components(enum dp2_element_type type)
{
    return formats[type].component_count;
}

static double decode_half(uint32_t bits)
{
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                       : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                      : ldexp(fraction, -24);
    return bits & 0x8000 ? -magnitude : magnitude;
}

static double decode_component(const struct element_format *format, const uint8_t *bytes, size_t index)
{
    size_t start_bit = index * format->bits;
    uint32_t word = dp2_load32(bytes + start_bit / 32 * 4);
    if (format->bits == 32)
        return dp2_bits_to_float(word);
    uint32_t range = 1u << format->bits, bits = word >> start_bit % 32 & (range - 1);
    if (format->kind == FLOATING_POINT)
        return decode_half(bits);
    uint32_t max_value = (format->kind == SIGNED_INTEGER ? range / 2 : range) - 1;
    double value = bits > max_value ? (double)bits - range : bits;
    return format->normalized ? fmax(value / max_value, -1) : value;
}

struct vector4 drv_decode_element(const struct dp2_element *element, const struct vertex_data *vertex)
{
    uint8_t bytes[4 * sizeof(float)] = {0};
    size_t size = vertex->sizes[element->stream];
    if (element->offset < size)
        memcpy(bytes, vertex->bytes[element->stream] + element->offset,
               size - element->offset < sizeof bytes ? size - element->offset : sizeof bytes);
    const struct element_format *format = &formats[element->type];
    struct vector4 result = {{0, 0, 0, 1}};
    for (unsigned i = 0; i < format->component_count; i++)
        result.c[i] = decode_component(format, bytes, element->type == DP2_DECL_D3DCOLOR && i < 3 ? 2 - i : i);
    return result;
}
