#include "dp2_vertex_layout.h"

#include <assert.h>

enum { TEXCOORD_SETS = 8, DX8_REGISTERS = DP2_INPUT_NORMAL2 + 1 };
enum { DX8_NOP, DX8_STREAM, DX8_DATA, DX8_TESSELLATOR, DX8_CONSTANTS, DX8_EXTENSION, DX8_END = 7 };
/* Selects the tessellator's stream, a skip, or generated (u, v), depending on the DirectX 8 token type. */
#define DX8_VARIANT (1u << 28)
/* Sets `error` for the next element of `layout`, and is false. */
#define REJECT_ELEMENT(format, ...) \
    dp2_fail(error, DP2_STATUS_INVALID, "vertex element %u: " format, layout->count, __VA_ARGS__)

static const uint8_t element_bytes[DP2_DECL_UNUSED + 1] = {4, 8, 12, 16, 4, 4, 4, 8, 4, 4, 8, 4, 8, 4, 4, 4, 8, 0};

static const struct semantic {
    uint8_t usage, index;
} input_semantics[DP2_INPUT_NONE] = {
    {DP2_USAGE_POSITION},    {DP2_USAGE_BLENDWEIGHT}, {DP2_USAGE_BLENDINDICES}, {DP2_USAGE_NORMAL},
    {DP2_USAGE_PSIZE},       {DP2_USAGE_COLOR, 0},    {DP2_USAGE_COLOR, 1},     {DP2_USAGE_TEXCOORD, 0},
    {DP2_USAGE_TEXCOORD, 1}, {DP2_USAGE_TEXCOORD, 2}, {DP2_USAGE_TEXCOORD, 3},  {DP2_USAGE_TEXCOORD, 4},
    {DP2_USAGE_TEXCOORD, 5}, {DP2_USAGE_TEXCOORD, 6}, {DP2_USAGE_TEXCOORD, 7},  {DP2_USAGE_POSITION, 1},
    {DP2_USAGE_NORMAL, 1},   {DP2_USAGE_FOG},
};

uint32_t dp2_get_element_bytes(enum dp2_element_type type)
{
    return type <= DP2_DECL_UNUSED ? element_bytes[type] : 0;
}

static void clear_layout(struct dp2_vertex_layout *layout)
{
    memset(layout, 0, sizeof *layout);
}

static void append_element(struct dp2_vertex_layout *layout, struct dp2_element element, unsigned input)
{
    assert(layout->count < DP2_MAX_ELEMENTS && element.stream < DP2_MAX_STREAMS);
    layout->inputs[layout->count] = (uint8_t)input;
    layout->elements[layout->count++] = element;
    layout->transformed |= element.usage == DP2_USAGE_POSITIONT && element.usage_index == 0;
    if (element.type != DP2_DECL_UNUSED) {
        uint32_t end = element.offset + dp2_get_element_bytes(element.type);
        layout->stream_mask |= (uint16_t)(1U << element.stream);
        if (end > layout->stream_bytes[element.stream])
            layout->stream_bytes[element.stream] = end;
    }
}

static bool add_element(struct dp2_vertex_layout *layout, struct dp2_element element, unsigned input,
                        struct dp2_error *error)
{
    if (layout->count == DP2_MAX_ELEMENTS)
        return REJECT_ELEMENT("the element count exceeds the maximum of %d", DP2_MAX_ELEMENTS);
    append_element(layout, element, input);
    return true;
}

static struct dp2_element make_input_element(unsigned input, unsigned stream, uint32_t offset, unsigned type)
{
    assert(input < DP2_INPUT_NONE && stream < DP2_MAX_STREAMS);
    return (struct dp2_element){.stream = (uint16_t)stream,
                                .offset = (uint16_t)offset,
                                .type = (uint8_t)type,
                                .usage = input_semantics[input].usage,
                                .usage_index = input_semantics[input].index};
}

static void add_fvf_element(struct dp2_vertex_layout *layout, unsigned input, unsigned type)
{
    append_element(layout, make_input_element(input, 0, layout->stream_bytes[0], type), input);
}

static void add_fvf_position(struct dp2_vertex_layout *layout, uint32_t fvf)
{
    uint32_t position = fvf & DP2_FVF_POSITION_MASK;
    if (position == DP2_FVF_XYZRHW) {
        append_element(layout, (struct dp2_element){.type = DP2_DECL_FLOAT4, .usage = DP2_USAGE_POSITIONT},
                       DP2_INPUT_POSITION);
        return;
    }
    add_fvf_element(layout, DP2_INPUT_POSITION, position == DP2_FVF_XYZW ? DP2_DECL_FLOAT4 : DP2_DECL_FLOAT3);
    if (position < DP2_FVF_XYZB1 || position > DP2_FVF_XYZB5)
        return;

    /* A fifth blend value can only be indices. */
    unsigned blend_value_count = (position - DP2_FVF_XYZB1) / 2 + 1;
    bool indexed = blend_value_count == 5 || fvf & (DP2_FVF_LASTBETA_UBYTE4 | DP2_FVF_LASTBETA_D3DCOLOR);
    if (blend_value_count > indexed)
        add_fvf_element(layout, DP2_INPUT_BLENDWEIGHT, DP2_DECL_FLOAT1 + blend_value_count - indexed - 1);
    if (indexed)
        add_fvf_element(layout, DP2_INPUT_BLENDINDICES,
                        fvf & DP2_FVF_LASTBETA_UBYTE4     ? DP2_DECL_UBYTE4
                        : fvf & DP2_FVF_LASTBETA_D3DCOLOR ? DP2_DECL_D3DCOLOR
                                                          : DP2_DECL_FLOAT1);
}

bool dp2_decode_fvf(struct dp2_vertex_layout *layout, uint32_t fvf, struct dp2_error *error)
{
    static const struct {
        uint16_t bit;
        uint8_t input, type;
    } optional_elements[] = {{DP2_FVF_NORMAL, DP2_INPUT_NORMAL, DP2_DECL_FLOAT3},
                             {DP2_FVF_PSIZE, DP2_INPUT_PSIZE, DP2_DECL_FLOAT1},
                             {DP2_FVF_DIFFUSE, DP2_INPUT_DIFFUSE, DP2_DECL_D3DCOLOR},
                             {DP2_FVF_SPECULAR, DP2_INPUT_SPECULAR, DP2_DECL_D3DCOLOR},
                             {DP2_FVF_FOG, DP2_INPUT_FOG, DP2_DECL_FLOAT1}};
    static const uint8_t set_types[] = {DP2_DECL_FLOAT2, DP2_DECL_FLOAT3, DP2_DECL_FLOAT4, DP2_DECL_FLOAT1};
    uint32_t position = fvf & DP2_FVF_POSITION_MASK,
             texcoord_set_count = (fvf & DP2_FVF_TEXCOUNT_MASK) >> DP2_FVF_TEXCOUNT_SHIFT;

    clear_layout(layout);
    if (position == 0 || (position > DP2_FVF_XYZB5 && position != DP2_FVF_XYZW))
        return dp2_fail(error, DP2_STATUS_INVALID,
                        "position bits are 0x%x; expected XYZ, XYZRHW, XYZW or XYZB1 to XYZB5", position);
    if (texcoord_set_count > TEXCOORD_SETS)
        return dp2_fail(error, DP2_STATUS_INVALID, "texture coordinate set count %u exceeds the maximum of %d",
                        texcoord_set_count, TEXCOORD_SETS);
    add_fvf_position(layout, fvf);
    for (size_t i = 0; i < sizeof optional_elements / sizeof *optional_elements; i++)
        if (fvf & optional_elements[i].bit)
            add_fvf_element(layout, optional_elements[i].input, optional_elements[i].type);
    for (unsigned set = 0; set < texcoord_set_count; set++)
        add_fvf_element(layout, DP2_INPUT_TEXCOORD0 + set, set_types[fvf >> (16 + 2 * set) & 3]);
    return true;
}

uint32_t dp2_get_fvf_bytes(uint32_t fvf)
{
    struct dp2_vertex_layout layout;
    struct dp2_error error;
    dp2_decode_fvf(&layout, fvf, &error);
    return layout.stream_bytes[0];
}

struct dx8_cursor {
    unsigned stream;
    uint32_t offset;
    bool in_stream;
};

static bool add_dx8_data(struct dp2_vertex_layout *layout, struct dx8_cursor *cursor, uint32_t token,
                         struct dp2_error *error)
{
    unsigned type = token >> 16 & 15, input = token & 31;
    if (!cursor->in_stream)
        return REJECT_ELEMENT("data token 0x%08x must follow a stream token", token);
    if (cursor->offset > UINT16_MAX)
        return REJECT_ELEMENT("offset %u exceeds the maximum of %d", cursor->offset, UINT16_MAX);
    if (token & DX8_VARIANT) {
        cursor->offset += 4 * type;
        return true;
    }
    if (type > DP2_DECL_SHORT4)
        return REJECT_ELEMENT("type %u exceeds the maximum of %d", type, DP2_DECL_SHORT4);
    if (input >= DX8_REGISTERS)
        return REJECT_ELEMENT("register %u exceeds the maximum of %d", input, DX8_REGISTERS - 1);
    struct dp2_element element = make_input_element(input, cursor->stream, cursor->offset, type);
    cursor->offset += dp2_get_element_bytes(type);
    return add_element(layout, element, input, error);
}

static bool add_dx8_tessellated(struct dp2_vertex_layout *layout, uint32_t token, struct dp2_error *error)
{
    unsigned input = token & 31, source = token >> 20 & 15;
    if (input >= DX8_REGISTERS)
        return REJECT_ELEMENT("tessellator register %u exceeds the maximum of %d", input, DX8_REGISTERS - 1);
    struct dp2_element element = make_input_element(input, 0, 0, DP2_DECL_UNUSED);
    element.method = token & DX8_VARIANT ? DP2_METHOD_UV : DP2_METHOD_CROSSUV;
    /* As in DirectX 9, a generated normal has the stream, offset and type of its source element. */
    for (unsigned i = 0; i < layout->count && element.method == DP2_METHOD_CROSSUV; i++) {
        if (layout->inputs[i] == source) {
            element.stream = layout->elements[i].stream;
            element.offset = layout->elements[i].offset;
            element.type = layout->elements[i].type;
        }
    }
    return add_element(layout, element, input, error);
}

static void define_dx8_constants(struct dp2_declared_constants *constants, uint32_t token, const uint8_t *values)
{
    for (uint32_t i = 0, first = token & 127; i < (token >> 25 & 15); i++) {
        constants->defined[first + i] = true;
        memcpy(constants->values[first + i], values + i * sizeof *constants->values, sizeof *constants->values);
    }
}

uint32_t dp2_count_dx8_token_words(uint32_t token)
{
    unsigned kind = token >> 29;
    return 1 + (kind == DX8_CONSTANTS ? 4 * (token >> 25 & 15) : kind == DX8_EXTENSION ? token >> 24 & 31 : 0);
}

bool dp2_decode_dx8_declaration(struct dp2_vertex_layout *layout, struct dp2_declared_constants *constants,
                                const uint8_t *declaration, size_t bytes, struct dp2_error *error)
{
    struct dx8_cursor cursor = {0};
    bool is_valid = true;
    clear_layout(layout);
    memset(constants, 0, sizeof *constants);
    for (size_t at = 0, next; is_valid && at + 4 <= bytes; at = next) {
        uint32_t token = dp2_load32(declaration + at);
        next = at + 4 * (size_t)dp2_count_dx8_token_words(token);
        if (next > bytes)
            return REJECT_ELEMENT("token 0x%08x needs %u bytes, but %u remain", token, (unsigned)(next - at),
                                  (unsigned)(bytes - at));
        switch (token >> 29) {
        case DX8_NOP:
        case DX8_EXTENSION: break;
        case DX8_STREAM: cursor = (struct dx8_cursor){token & 15, 0, !(token & DX8_VARIANT)}; break;
        case DX8_DATA: is_valid = add_dx8_data(layout, &cursor, token, error); break;
        case DX8_TESSELLATOR: is_valid = add_dx8_tessellated(layout, token, error); break;
        case DX8_CONSTANTS: define_dx8_constants(constants, token, declaration + at + 4); break;
        case DX8_END: return true;
        default: return REJECT_ELEMENT("token 0x%08x has type %u; expected 0 to 5, or 7", token, token >> 29);
        }
    }
    return is_valid;
}

static unsigned find_element_input(struct dp2_element element)
{
    unsigned usage = element.usage == DP2_USAGE_POSITIONT ? DP2_USAGE_POSITION : element.usage, input = 0;
    while (input < DP2_INPUT_NONE &&
           (input_semantics[input].usage != usage || input_semantics[input].index != element.usage_index))
        input++;
    return input;
}

bool dp2_decode_dx9_declaration(struct dp2_vertex_layout *layout, const uint8_t *elements, size_t count,
                                struct dp2_error *error)
{
    bool is_valid = true;
    clear_layout(layout);
    for (size_t i = 0; is_valid && i < count; i++) {
        struct dp2_element element;
        memcpy(&element, elements + i * sizeof element, sizeof element);
        if (element.stream == DP2_END_STREAM)
            break;
        if (element.stream >= DP2_MAX_STREAMS)
            return REJECT_ELEMENT("stream %u exceeds the maximum of %d", element.stream, DP2_MAX_STREAMS - 1);
        if (element.type > DP2_DECL_UNUSED || element.method > DP2_METHOD_LOOKUPPRESAMPLED ||
            element.usage > DP2_USAGE_SAMPLE)
            return REJECT_ELEMENT("type, method and usage are %u, %u and %u; the maximums are %d, %d and %d",
                                  element.type, element.method, element.usage, DP2_DECL_UNUSED,
                                  DP2_METHOD_LOOKUPPRESAMPLED, DP2_USAGE_SAMPLE);
        is_valid = add_element(layout, element, find_element_input(element), error);
    }
    return is_valid;
}
