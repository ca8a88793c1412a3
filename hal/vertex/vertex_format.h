/* How each type of vertex attribute is stored. */
#ifndef HAL_VERTEX_VERTEX_FORMAT_H
#define HAL_VERTEX_VERTEX_FORMAT_H

#include "hal_vertex.h"

enum numeric_type { NUMERIC_FLOAT, NUMERIC_UNSIGNED, NUMERIC_SIGNED };

static const struct attribute_type {
    uint8_t bytes, components, bits, numeric_type;
    bool normalized;
} attribute_types[HAL_ATTRIBUTE_TYPES] = {
    [HAL_FLOAT1] = {4, 1, 32, NUMERIC_FLOAT},
    [HAL_FLOAT2] = {8, 2, 32, NUMERIC_FLOAT},
    [HAL_FLOAT3] = {12, 3, 32, NUMERIC_FLOAT},
    [HAL_FLOAT4] = {16, 4, 32, NUMERIC_FLOAT},
    [HAL_ARGB] = {4, 4, 8, NUMERIC_UNSIGNED, true},
    [HAL_UBYTE4] = {4, 4, 8, NUMERIC_UNSIGNED},
    [HAL_SHORT2] = {4, 2, 16, NUMERIC_SIGNED},
    [HAL_SHORT4] = {8, 4, 16, NUMERIC_SIGNED},
    [HAL_UBYTE4N] = {4, 4, 8, NUMERIC_UNSIGNED, true},
    [HAL_SHORT2N] = {4, 2, 16, NUMERIC_SIGNED, true},
    [HAL_SHORT4N] = {8, 4, 16, NUMERIC_SIGNED, true},
    [HAL_USHORT2N] = {4, 2, 16, NUMERIC_UNSIGNED, true},
    [HAL_USHORT4N] = {8, 4, 16, NUMERIC_UNSIGNED, true},
    [HAL_UDEC3] = {4, 3, 10, NUMERIC_UNSIGNED},
    [HAL_DEC3N] = {4, 3, 10, NUMERIC_SIGNED, true},
    [HAL_HALF2] = {4, 2, 16, NUMERIC_FLOAT},
    [HAL_HALF4] = {8, 4, 16, NUMERIC_FLOAT},
};

#endif
