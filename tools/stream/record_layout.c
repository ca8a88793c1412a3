#include "stream/record_layout.h"

#include "dp2_vertex_layout.h"

#include <assert.h>
#include <math.h>

/* clang-format off */
#define FIELDS(...) (const struct dp2_field[]){__VA_ARGS__, {0}}
#define F(record, member, type) DP2_FIELD(struct capture_##record, member, type)
#define NAMED_FIELD(name, record, member, type) DP2_NAMED_FIELD(name, struct capture_##record, member, type)
#define SINGLE_FIELD(name, type) FIELDS({name, 0, 4, 1, DP2_TYPE_##type})
#define EXPECT_PIXEL(word, what, type) \
    {"expect", word, {CAPTURE_XPCT, .as.expectation = {what}}, 1, 2, BODY_NONE, \
     FIELDS({"at", offsetof(struct capture_expectation, x), 4, 2, DP2_TYPE_UNSIGNED}, F(expectation, value, type), \
            F(expectation, tolerance, UNSIGNED), NAMED_FIELD("surface", expectation, handle, SURFACE))}

static const struct dp2_field box_fields[] = {
    F(box, handle, SURFACE), F(box, width, UNSIGNED), F(box, height, UNSIGNED), F(box, row_pitch, UNSIGNED),
    F(box, face, UNSIGNED), F(box, level, UNSIGNED), F(box, x, UNSIGNED), F(box, y, UNSIGNED), F(box, z, UNSIGNED),
    F(box, depth, UNSIGNED), F(box, slice_pitch, UNSIGNED), {0}};

const struct record_layout record_layouts[] = {
    {"buffer", NULL, {CAPTURE_SURF, .as.surface = {0, CAPTURE_BUFFER, 0, 1, 1, 1, 1}}, 1, 2, BODY_NONE,
     FIELDS(F(surface, handle, SURFACE), NAMED_FIELD("bytes", surface, width, UNSIGNED))},
    {"surface", NULL,
     {CAPTURE_SURF, .as.surface = {0, CAPTURE_PLAIN, 0, 0, 1, 1, 1, {sizeof(struct capture_pixel_format)}}}, 1, 4,
     BODY_NONE,
     FIELDS(F(surface, handle, SURFACE), F(surface, width, UNSIGNED), F(surface, height, UNSIGNED),
            NAMED_FIELD("format", surface, format.fourcc, FORMAT), F(surface, levels, UNSIGNED),
            F(surface, kind, SURFACE_KIND), F(surface, depth, UNSIGNED), F(surface, samples, UNSIGNED),
            NAMED_FIELD("flags", surface, format.flags, PIXEL_FORMAT_FLAGS),
            NAMED_FIELD("bits", surface, format.bits, UNSIGNED), NAMED_FIELD("masks", surface, format.masks, HEX),
            NAMED_FIELD("format_size", surface, format.size, UNSIGNED))},
    {"view", NULL, {CAPTURE_VIEW}, 2, 4, BODY_NONE,
     FIELDS(F(view, handle, SURFACE), F(view, parent, SURFACE), F(view, face, UNSIGNED), F(view, level, UNSIGNED))},
    {"data", NULL, {CAPTURE_DATA, .as.box = {.height = 1, .depth = 1}}, 1, 4, BODY_PIXELS, box_fields},
    {"property", NULL, {CAPTURE_PROP}, 2, 3, BODY_NONE,
     FIELDS(F(property, handle, SURFACE), F(property, key, PROPERTY), F(property, value, HEX))},
    {"free", NULL, {CAPTURE_FREE}, 1, 1, BODY_NONE, SINGLE_FIELD("handle", SURFACE)},
    {"context", NULL, {CAPTURE_CTXN}, 2, 4, BODY_NONE,
     FIELDS(F(context, handle, UNSIGNED), F(context, version, UNSIGNED), F(context, target, SURFACE),
            F(context, depth, SURFACE))},
    {"destroy", NULL, {CAPTURE_CTXD}, 1, 1, BODY_NONE, SINGLE_FIELD("context", UNSIGNED)},
    {"call", NULL, {CAPTURE_DP2}, 0, 1, BODY_COMMANDS,
     FIELDS(F(call, context, UNSIGNED), F(call, flags, CALL_FLAGS), F(call, fvf, FVF), F(call, vertex_size, UNSIGNED),
            F(call, vertex_count, UNSIGNED), F(call, vertex_buffer, UNSIGNED), F(call, vertex_offset, UNSIGNED),
            F(call, phase, UNSIGNED))},
    {"blit", NULL, {CAPTURE_BLIT}, 2, 4, BODY_NONE,
     FIELDS(F(blit, dest, SURFACE), F(blit, dest_rect, SIGNED), F(blit, source, SURFACE), F(blit, source_rect, SIGNED),
            F(blit, flags, DDBLT_FLAGS), F(blit, effects, DDBLTFX_FLAGS), F(blit, fill, HEX), F(blit, source_key, HEX),
            F(blit, dest_key, HEX), F(blit, rop, HEX))},
    {"gamma", NULL, {CAPTURE_GAMM}, 0, 0, BODY_RAMP, (const struct dp2_field[]){{0}}},
    {"palette", NULL, {CAPTURE_PALT}, 1, 3, BODY_COLORS,
     FIELDS(F(palette, surface, SURFACE), F(palette, first, UNSIGNED), F(palette, count, UNSIGNED))},
    {"space", NULL, {CAPTURE_SPCE}, 1, 1, BODY_NONE, SINGLE_FIELD("number", UNSIGNED)},
    {"flip", NULL, {CAPTURE_FLIP}, 0, 1, BODY_NONE, SINGLE_FIELD("handle", SURFACE)},
    {"result", NULL, {CAPTURE_RSLT}, 0, 1, BODY_BYTES,
     FIELDS(F(result, ddrval, RESULT), F(result, error_offset, UNSIGNED))},
    {"shot", NULL, {CAPTURE_SHOT}, 0, 2, BODY_COLORS, FIELDS(F(shot, width, UNSIGNED), F(shot, height, UNSIGNED))},
    {"peek", NULL, {CAPTURE_PEEK, .as.box = {.height = 1, .depth = 1}}, 1, 4, BODY_PIXELS, box_fields},
    EXPECT_PIXEL("color", CAPTURE_EXPECT_COLOR, COLOR),
    EXPECT_PIXEL("depth", CAPTURE_EXPECT_DEPTH, HEX),
    EXPECT_PIXEL("stencil", CAPTURE_EXPECT_STENCIL, UNSIGNED),
    {"expect", "result", {CAPTURE_XPCT, .as.expectation = {CAPTURE_EXPECT_RESULT}}, 1, 1, BODY_NONE,
     FIELDS(F(expectation, value, RESULT))},
    {"note", NULL, {CAPTURE_NOTE}, 0, 0, BODY_TEXT, (const struct dp2_field[]){{0}}},
    {0},
};

const struct declaration_keyword declaration_keywords[] = {
    {"stream", 0x20000000, {{0, 4}}},
    {"stream_tess", 0x30000000},
    {"reg", 0x40000000, {{0, 5}, {16, 4, DP2_TYPE_ELEMENT}}},
    {"skip", 0x50000000, {{16, 4}}},
    {"tessnormal", 0x60020000, {{20, 4}, {0, 5}}},
    {"tessuv", 0x70010000, {{0, 5}}},
    {"const", 0x80000000, {{0, 7}, {25, 4}}},
    {"end", 0xFFFFFFFF},
    {0},
};
/* clang-format on */

static bool can_represent(const struct record_layout *layout, const struct capture_record *record)
{
    struct capture_record copy = layout->defaults;
    for (const struct dp2_field *field = layout->fields; field->name; field++)
        memcpy(&copy.as.words[field->offset / 4], &record->as.words[field->offset / 4], 4 * (size_t)field->count);
    return memcmp(copy.as.words, record->as.words, capture_field_bytes(record->tag)) == 0;
}

const struct record_layout *find_record_layout(const struct capture_record *record)
{
    for (const struct record_layout *layout = record_layouts; layout->keyword; layout++)
        if (layout->defaults.tag == record->tag && can_represent(layout, record))
            return layout;
    return NULL;
}

uint32_t get_default_format_flags(uint32_t format)
{
    return format > UINT8_MAX ? DP2_PF_FOURCC : DP2_PF_D3DFORMAT;
}

struct fvf_layout get_fvf_layout(uint32_t fvf)
{
    static const char *const names[DP2_INPUT_NONE] = {
        "position", "weights", "indices", "normal", "size", "diffuse", "specular", "tex0",
        "tex1",     "tex2",    "tex3",    "tex4",   "tex5", "tex6",    "tex7",     [DP2_INPUT_FOG] = "fog"};
    struct dp2_vertex_layout layout;
    dp2_decode_fvf(&layout, fvf, &(struct dp2_error){0});
    struct fvf_layout result = {layout.stream_bytes[0]};
    assert(layout.count <= MAX_LAYOUT_FIELDS && result.bytes <= MAX_LAYOUT_BYTES);
    for (unsigned i = 0; i < layout.count; i++) {
        const struct dp2_element *element = &layout.elements[i];
        struct dp2_field *field = &result.fields[i];
        *field = (struct dp2_field){names[layout.inputs[i]], element->offset, 4, 1, DP2_TYPE_COLOR};
        if (element->type == DP2_DECL_UBYTE4)
            *field = (struct dp2_field){field->name, element->offset, 1, 4, DP2_TYPE_UNSIGNED};
        else if (element->type != DP2_DECL_D3DCOLOR)
            *field = (struct dp2_field){field->name, element->offset, 4, element->type + 1, DP2_TYPE_FLOAT};
    }
    return result;
}

static uint32_t get_declaration_argument(const struct declaration_argument *argument, uint32_t token)
{
    return token >> argument->shift & ((1U << argument->width) - 1);
}

static const struct declaration_keyword *find_declaration_keyword(uint32_t token)
{
    for (const struct declaration_keyword *keyword = declaration_keywords; keyword->name; keyword++) {
        uint32_t encoded = keyword->bits;
        for (const struct declaration_argument *argument = keyword->arguments; argument->width; argument++)
            encoded |= get_declaration_argument(argument, token) << argument->shift;
        if (encoded == token)
            return keyword;
    }
    return NULL;
}

struct dp2_value_string format_data_word(uint32_t word)
{
    float magnitude = fabsf(dp2_bits_to_float(word));
    if (!(magnitude >= 1e-4F && magnitude < 1e6F))
        return dp2_format_value(word > 9 ? DP2_TYPE_COLOR : DP2_TYPE_UNSIGNED, word);
    struct dp2_value_string number = dp2_format_value(DP2_TYPE_FLOAT, word);
    if (!strchr(number.text, '.'))
        memcpy(number.text + strlen(number.text), ".0", sizeof ".0");
    return number;
}

size_t format_declaration_line(struct byte_buffer *text, const uint8_t *bytes, size_t size)
{
    assert(size >= 4);
    uint32_t token = dp2_load32(bytes);
    const struct declaration_keyword *keyword = find_declaration_keyword(token);
    byte_buffer_printf(text, "%s", keyword ? keyword->name : dp2_format_value(DP2_TYPE_COLOR, token).text);
    for (const struct declaration_argument *argument = keyword ? keyword->arguments : NULL; keyword && argument->width;
         argument++)
        byte_buffer_printf(text, " %s",
                           dp2_format_value(argument->type, get_declaration_argument(argument, token)).text);
    size_t offset = 4;
    for (; offset < 4 * (size_t)dp2_count_dx8_token_words(token) && offset + 4 <= size; offset += 4)
        byte_buffer_printf(text, " %s", format_data_word(dp2_load32(bytes + offset)).text);
    return offset;
}

uint8_t get_default_reserved_byte(uint8_t opcode, uint32_t call_flags)
{
    return call_flags & DP2_CALL_EXECUTEBUFFER && opcode <= DP2_OP_SETSTATUS ? dp2_tokens[opcode].item.bytes : 0;
}

void update_bound_targets(struct capture_context *context, uint8_t opcode, const uint8_t *items, uint32_t count)
{
    if (opcode != DP2_OP_SETRENDERTARGET && opcode != DP2_OP_SETRENDERTARGET2 && opcode != DP2_OP_SETDEPTHSTENCIL)
        return;
    for (; count > 0; count--, items += dp2_tokens[opcode].item.bytes) {
        if (opcode == DP2_OP_SETRENDERTARGET) {
            context->target = dp2_load32(items + offsetof(struct dp2_targets, target));
            context->depth = dp2_load32(items + offsetof(struct dp2_targets, depth));
        } else if (opcode == DP2_OP_SETDEPTHSTENCIL) {
            context->depth = dp2_load32(items);
        } else if (dp2_load32(items + offsetof(struct dp2_target, index)) == 0) {
            context->target = dp2_load32(items + offsetof(struct dp2_target, target));
        }
    }
}

bool is_index_layout(const struct dp2_struct_layout *layout)
{
    return layout->fields && strcmp(layout->fields[0].name, "indices") == 0 && !layout->fields[1].name;
}
