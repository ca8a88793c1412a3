#include "dp2_tokens.h"

/* clang-format off */
#define FIELDS(name, ...) static const struct dp2_field name##_fields[] = {__VA_ARGS__, {0}}
#define F(item, member, type) DP2_FIELD(struct dp2_##item, member, type)
#define LAYOUT(item) {sizeof(struct dp2_##item), item##_fields}
/* Layouts that need no structure: one field of `count` numbers. */
#define NUMBERS(name, bytes, count, type) \
    {(bytes) * (count), (const struct dp2_field[]){{name, 0, bytes, count, DP2_TYPE_##type}, {0}}}
#define WORD(name, type) NUMBERS(name, 4, 1, type)
#define INDICES(count) NUMBERS("indices", 2, count, UNSIGNED)
#define START NUMBERS("start", 2, 1, UNSIGNED)
#define BASE NUMBERS("base", 2, 1, UNSIGNED)
#define RECT NUMBERS("rect", 4, 4, SIGNED)
#define BYTES NUMBERS("bytes", 1, 1, HEX)
#define TRAILING(...) .trailing_data = (const struct dp2_trailing_data[]){__VA_ARGS__, {0}}

FIELDS(run, F(run, count, UNSIGNED), F(run, start, UNSIGNED));
FIELDS(state_item, F(state_item, state, UNSIGNED), F(state_item, value, HEX));
FIELDS(stage_item, F(stage_item, stage, UNSIGNED), F(stage_item, state, UNSIGNED), F(stage_item, value, HEX));
FIELDS(viewport, F(viewport, x, UNSIGNED), F(viewport, y, UNSIGNED), F(viewport, width, UNSIGNED),
       F(viewport, height, UNSIGNED));
FIELDS(range, F(range, min, FLOAT), F(range, max, FLOAT));
FIELDS(set_palette, F(set_palette, palette, UNSIGNED), F(set_palette, flags, PALETTE_FLAGS),
       F(set_palette, surface, SURFACE));
FIELDS(update_palette, F(update_palette, palette, UNSIGNED), F(update_palette, first, UNSIGNED),
       F(update_palette, count, UNSIGNED));
FIELDS(material, F(material, diffuse, FLOAT), F(material, ambient, FLOAT), F(material, specular, FLOAT),
       F(material, emissive, FLOAT), F(material, power, FLOAT));
FIELDS(set_light, F(set_light, index, UNSIGNED), F(set_light, action, LIGHT_ACTION));
FIELDS(light, F(light, type, LIGHT), F(light, diffuse, FLOAT), F(light, specular, FLOAT), F(light, ambient, FLOAT),
       F(light, position, FLOAT), F(light, direction, FLOAT), F(light, range, FLOAT), F(light, falloff, FLOAT),
       F(light, attenuation, FLOAT), F(light, theta, FLOAT), F(light, phi, FLOAT));
FIELDS(transform, F(transform, type, TRANSFORM), F(transform, matrix, FLOAT));
FIELDS(extension, F(extension, token, UNSIGNED), F(extension, size, UNSIGNED));
FIELDS(texture_blt, F(texture_blt, dest, SURFACE), F(texture_blt, source, SURFACE), F(texture_blt, x, SIGNED),
       F(texture_blt, y, SIGNED), F(texture_blt, rect, SIGNED), F(texture_blt, flags, HEX));
FIELDS(state_set, F(state_set, operation, SET_OPERATION), F(state_set, handle, UNSIGNED), F(state_set, type, SET));
FIELDS(priority, F(priority, surface, SURFACE), F(priority, priority, UNSIGNED));
FIELDS(targets, F(targets, target, SURFACE), F(targets, depth, SURFACE));
FIELDS(clear, F(clear, flags, CLEAR_FLAGS), F(clear, color, COLOR), F(clear, depth, FLOAT),
       F(clear, stencil, UNSIGNED));
FIELDS(texture_lod, F(texture_lod, surface, SURFACE), F(texture_lod, level, UNSIGNED));
FIELDS(clip_plane, F(clip_plane, index, UNSIGNED), F(clip_plane, plane, FLOAT));
FIELDS(create_dx8_shader, F(create_dx8_shader, handle, UNSIGNED), F(create_dx8_shader, declaration_bytes, UNSIGNED),
       F(create_dx8_shader, code_bytes, UNSIGNED));
FIELDS(create_shader, F(create_shader, handle, UNSIGNED), F(create_shader, code_bytes, UNSIGNED));
FIELDS(constants, F(constants, first, UNSIGNED), F(constants, count, UNSIGNED));
FIELDS(stream_source, F(stream_source, stream, UNSIGNED), F(stream_source, buffer, SURFACE),
       F(stream_source, stride, UNSIGNED));
FIELDS(stream_source_um, F(stream_source_um, stream, UNSIGNED), F(stream_source_um, stride, UNSIGNED));
FIELDS(stream_source2, F(stream_source2, stream, UNSIGNED), F(stream_source2, buffer, SURFACE),
       F(stream_source2, offset, UNSIGNED), F(stream_source2, stride, UNSIGNED));
FIELDS(stream_frequency, F(stream_frequency, stream, UNSIGNED), F(stream_frequency, divider, DIVIDER));
FIELDS(set_indices, F(set_indices, buffer, SURFACE), F(set_indices, index_bytes, UNSIGNED));
FIELDS(draw, F(draw, type, PRIMITIVE), F(draw, start, UNSIGNED), F(draw, primitives, UNSIGNED));
FIELDS(draw_indexed, F(draw_indexed, type, PRIMITIVE), F(draw_indexed, base, SIGNED),
       F(draw_indexed, min_index, UNSIGNED), F(draw_indexed, vertices, UNSIGNED), F(draw_indexed, start, UNSIGNED),
       F(draw_indexed, primitives, UNSIGNED));
FIELDS(clipped_fan, F(clipped_fan, first_byte, UNSIGNED), F(clipped_fan, edge_flags, HEX),
       F(clipped_fan, primitives, UNSIGNED));
FIELDS(draw_patch, F(draw_patch, handle, UNSIGNED), F(draw_patch, flags, PATCH_FLAGS));
FIELDS(rect_patch, F(rect_patch, x, UNSIGNED), F(rect_patch, y, UNSIGNED), F(rect_patch, width, UNSIGNED),
       F(rect_patch, height, UNSIGNED), F(rect_patch, stride, UNSIGNED), F(rect_patch, basis, BASIS),
       F(rect_patch, degree, UNSIGNED));
FIELDS(tri_patch, F(tri_patch, start, UNSIGNED), F(tri_patch, vertices, UNSIGNED), F(tri_patch, basis, BASIS),
       F(tri_patch, degree, UNSIGNED));
FIELDS(volume_blt, F(volume_blt, dest, SURFACE), F(volume_blt, source, SURFACE), F(volume_blt, x, UNSIGNED),
       F(volume_blt, y, UNSIGNED), F(volume_blt, z, UNSIGNED), F(volume_blt, box, UNSIGNED), F(volume_blt, flags, HEX));
FIELDS(buffer_blt, F(buffer_blt, dest, SURFACE), F(buffer_blt, source, SURFACE), F(buffer_blt, dest_offset, UNSIGNED),
       F(buffer_blt, source_offset, UNSIGNED), F(buffer_blt, bytes, UNSIGNED), F(buffer_blt, flags, HEX));
FIELDS(dirty_rect, F(dirty_rect, surface, SURFACE), F(dirty_rect, rect, SIGNED));
FIELDS(dirty_box, F(dirty_box, surface, SURFACE), F(dirty_box, box, UNSIGNED));
FIELDS(create_declaration, F(create_declaration, handle, UNSIGNED), F(create_declaration, count, UNSIGNED));
FIELDS(element, F(element, stream, UNSIGNED), F(element, offset, UNSIGNED), F(element, type, ELEMENT),
       F(element, method, METHOD), F(element, usage, USAGE), F(element, usage_index, UNSIGNED));
FIELDS(blt, F(blt, source, SURFACE), F(blt, source_rect, SIGNED), F(blt, source_level, UNSIGNED), F(blt, dest, SURFACE),
       F(blt, dest_rect, SIGNED), F(blt, dest_level, UNSIGNED), F(blt, flags, BLT_FLAGS));
FIELDS(color_fill, F(color_fill, surface, SURFACE), F(color_fill, rect, SIGNED), F(color_fill, color, COLOR));
FIELDS(create_query, F(create_query, id, UNSIGNED), F(create_query, type, QUERY));
FIELDS(issue_query, F(issue_query, id, UNSIGNED), F(issue_query, flags, ISSUE_FLAGS));
FIELDS(target, F(target, index, UNSIGNED), F(target, target, SURFACE));
FIELDS(generate_mips, F(generate_mips, surface, SURFACE), F(generate_mips, filter, FILTER));
FIELDS(kernel, F(kernel, width, UNSIGNED), F(kernel, height, UNSIGNED), F(kernel, flags, KERNEL_FLAGS));
FIELDS(compose_rects, F(compose_rects, source, SURFACE), F(compose_rects, dest, SURFACE),
       F(compose_rects, source_rects, SURFACE), F(compose_rects, count, UNSIGNED),
       F(compose_rects, dest_rects, SURFACE), F(compose_rects, operation, COMPOSE), F(compose_rects, x, SIGNED),
       F(compose_rects, y, SIGNED));
FIELDS(triangle, {"indices", 0, 2, 3, DP2_TYPE_UNSIGNED}, F(triangle, flags, EDGE_FLAGS));

/* Instructions of execute buffers, which no driver reads. */
#define FIELD_AT(offset, name, type) {name, offset, 4, 1, DP2_TYPE_##type}
FIELDS(load, FIELD_AT(0, "dest", UNSIGNED), FIELD_AT(4, "source", UNSIGNED));
FIELDS(multiply, FIELD_AT(0, "dest", UNSIGNED), FIELD_AT(4, "source1", UNSIGNED), FIELD_AT(8, "source2", UNSIGNED));
FIELDS(process, FIELD_AT(0, "flags", HEX), {"start", 4, 2, 1}, {"dest", 6, 2, 1}, FIELD_AT(8, "count", UNSIGNED),
       FIELD_AT(12, "unused", HEX));
FIELDS(branch, FIELD_AT(0, "mask", HEX), FIELD_AT(4, "value", HEX), FIELD_AT(8, "negate", BOOL), FIELD_AT(12, "offset", UNSIGNED));
FIELDS(status, FIELD_AT(0, "flags", HEX), FIELD_AT(4, "status", HEX), {"rect", 8, 4, 4, DP2_TYPE_SIGNED});

#define REGISTERS(count, type) \
    TRAILING({"registers", DP2_TRAILING_FIELDS, NUMBERS("value", 4, count, type), .length = &constants_fields[1]})
#define CODE(field) {"code", DP2_TRAILING_SHADER, BYTES, .length = &(field)}
#define IF_FLAG(field, flag) .selector = &(field), .mask = (flag), .match = (flag)
#define PATCH(edges, info) \
    TRAILING({"segments", DP2_TRAILING_FIELDS, NUMBERS("segments", 4, edges, FLOAT), \
           IF_FLAG(draw_patch_fields[1], DP2_PATCH_HASSEGS)}, \
          {"info", DP2_TRAILING_FIELDS, LAYOUT(info), IF_FLAG(draw_patch_fields[1], DP2_PATCH_HASINFO)})

#define TOKEN(name, ...) [DP2_OP_##name] = {#name, __VA_ARGS__}
#define DRAW(name, type, ...) TOKEN(name, 6, DP2_TOKEN_DRAW, DP2_PT_##type, __VA_ARGS__)
#define DRAWS(name, ...) TOKEN(name, 8, DP2_TOKEN_DRAW_ITEMS, .item = __VA_ARGS__)
#define STATE(name, version, ...) TOKEN(name, version, DP2_TOKEN_RECORDED, .item = __VA_ARGS__)
#define ACTION(name, version, ...) TOKEN(name, version, .item = __VA_ARGS__)
#define RUNTIME_ONLY(name, ...) TOKEN(name, 3, DP2_TOKEN_EXECUTE | DP2_TOKEN_RUNTIME_ONLY, .item = __VA_ARGS__)

const struct dp2_token_info dp2_tokens[256] = {
    DRAW(POINTS, POINTLIST, .item = LAYOUT(run)),
    DRAW(INDEXEDLINELIST, LINELIST, .item = INDICES(2)),
    DRAW(INDEXEDTRIANGLELIST, TRIANGLELIST, .item = LAYOUT(triangle)),
    RUNTIME_ONLY(MATRIXLOAD, {8, load_fields}),
    RUNTIME_ONLY(MATRIXMULTIPLY, {12, multiply_fields}),
    RUNTIME_ONLY(STATETRANSFORM, LAYOUT(state_item)),
    RUNTIME_ONLY(STATELIGHT, LAYOUT(state_item)),
    STATE(RENDERSTATE, 6, LAYOUT(state_item)),
    RUNTIME_ONLY(PROCESSVERTICES, {16, process_fields}),
    RUNTIME_ONLY(TEXTURELOAD, {8, load_fields}),
    TOKEN(EXIT, 3, DP2_TOKEN_EXECUTE),
    RUNTIME_ONLY(BRANCHFORWARD, {16, branch_fields}),
    TOKEN(SPAN, 3, DP2_TOKEN_EXECUTE, .item = LAYOUT(run)),
    RUNTIME_ONLY(SETSTATUS, {24, status_fields}),
    DRAW(LINELIST, LINELIST, .payload_header = START),
    DRAW(LINESTRIP, LINESTRIP, .payload_header = START),
    DRAW(INDEXEDLINESTRIP, LINESTRIP, .extra_items = 1, .payload_header = BASE, .item = INDICES(1)),
    DRAW(TRIANGLELIST, TRIANGLELIST, .payload_header = START),
    DRAW(TRIANGLESTRIP, TRIANGLESTRIP, .payload_header = START),
    DRAW(INDEXEDTRIANGLESTRIP, TRIANGLESTRIP, .extra_items = 2, .payload_header = BASE, .item = INDICES(1)),
    DRAW(TRIANGLEFAN, TRIANGLEFAN, .payload_header = START),
    DRAW(INDEXEDTRIANGLEFAN, TRIANGLEFAN, .extra_items = 2, .payload_header = BASE, .item = INDICES(1)),
    TOKEN(TRIANGLEFAN_IMM, 6, DP2_TOKEN_DRAW | DP2_TOKEN_INLINE, DP2_PT_TRIANGLEFAN, .extra_items = 2,
          .payload_header = WORD("edge_flags", HEX)),
    TOKEN(LINELIST_IMM, 6, DP2_TOKEN_DRAW | DP2_TOKEN_INLINE, DP2_PT_LINELIST),
    STATE(TEXTURESTAGESTATE, 6, LAYOUT(stage_item)),
    DRAW(INDEXEDTRIANGLELIST2, TRIANGLELIST, .payload_header = BASE, .item = INDICES(3)),
    DRAW(INDEXEDLINELIST2, LINELIST, .payload_header = BASE, .item = INDICES(2)),
    STATE(VIEWPORTINFO, 6, LAYOUT(viewport)),
    ACTION(WINFO, 6, LAYOUT(range)),

    ACTION(SETPALETTE, 7, LAYOUT(set_palette)),
    TOKEN(UPDATEPALETTE, 7, DP2_TOKEN_ONE_ITEM, .item = LAYOUT(update_palette),
          TRAILING({"entries", DP2_TRAILING_FIELDS, WORD("color", COLOR), .length = &update_palette_fields[2]})),
    STATE(ZRANGE, 7, LAYOUT(range)),
    STATE(SETMATERIAL, 7, LAYOUT(material)),
    STATE(SETLIGHT, 7, LAYOUT(set_light),
          TRAILING({"light", DP2_TRAILING_FIELDS, LAYOUT(light), .selector = &set_light_fields[1], .mask = UINT32_MAX,
                 .match = DP2_SETLIGHT_DATA})),
    ACTION(CREATELIGHT, 7, WORD("index", UNSIGNED)),
    STATE(SETTRANSFORM, 7, LAYOUT(transform)),
    ACTION(EXT, 7, LAYOUT(extension),
           TRAILING({"data", DP2_TRAILING_BYTES, BYTES, .length = &extension_fields[1],
                  .length_bias = sizeof(struct dp2_extension)})),
    ACTION(TEXBLT, 7, LAYOUT(texture_blt)),
    ACTION(STATESET, 7, LAYOUT(state_set)),
    ACTION(SETPRIORITY, 7, LAYOUT(priority)),
    ACTION(SETRENDERTARGET, 7, LAYOUT(targets)),
    TOKEN(CLEAR, 7, .min_items = 1, .payload_header = LAYOUT(clear), .item = RECT),
    ACTION(SETTEXLOD, 7, LAYOUT(texture_lod)),
    STATE(SETCLIPPLANE, 7, LAYOUT(clip_plane)),

    ACTION(CREATEVERTEXSHADER, 8, LAYOUT(create_dx8_shader),
           TRAILING({"declaration", DP2_TRAILING_DX8_DECLARATION, BYTES, .length = &create_dx8_shader_fields[1]},
                 CODE(create_dx8_shader_fields[2]))),
    ACTION(DELETEVERTEXSHADER, 8, WORD("handle", UNSIGNED)),
    STATE(SETVERTEXSHADER, 8, WORD("handle", FVF_OR_HANDLE)),
    STATE(SETVERTEXSHADERCONST, 8, LAYOUT(constants), REGISTERS(4, FLOAT)),
    STATE(SETSTREAMSOURCE, 8, LAYOUT(stream_source)),
    ACTION(SETSTREAMSOURCEUM, 8, LAYOUT(stream_source_um)),
    STATE(SETINDICES, 8, LAYOUT(set_indices)),
    DRAWS(DRAWPRIMITIVE, LAYOUT(draw)),
    DRAWS(DRAWINDEXEDPRIMITIVE, LAYOUT(draw_indexed)),
    ACTION(CREATEPIXELSHADER, 8, LAYOUT(create_shader), TRAILING(CODE(create_shader_fields[1]))),
    ACTION(DELETEPIXELSHADER, 8, WORD("handle", UNSIGNED)),
    STATE(SETPIXELSHADER, 8, WORD("handle", UNSIGNED)),
    STATE(SETPIXELSHADERCONST, 8, LAYOUT(constants), REGISTERS(4, FLOAT)),
    DRAWS(CLIPPEDTRIANGLEFAN, LAYOUT(clipped_fan), .primitive = DP2_PT_TRIANGLEFAN),
    DRAWS(DRAWPRIMITIVE2, LAYOUT(draw)),
    DRAWS(DRAWINDEXEDPRIMITIVE2, LAYOUT(draw_indexed)),
    DRAWS(DRAWRECTPATCH, LAYOUT(draw_patch), PATCH(4, rect_patch)),
    DRAWS(DRAWTRIPATCH, LAYOUT(draw_patch), PATCH(3, tri_patch)),
    ACTION(VOLUMEBLT, 8, LAYOUT(volume_blt)),
    ACTION(BUFFERBLT, 8, LAYOUT(buffer_blt)),
    ACTION(MULTIPLYTRANSFORM, 8, LAYOUT(transform)),
    ACTION(ADDDIRTYRECT, 8, LAYOUT(dirty_rect)),
    ACTION(ADDDIRTYBOX, 8, LAYOUT(dirty_box)),

    ACTION(CREATEVERTEXSHADERDECL, 9, LAYOUT(create_declaration),
           TRAILING({"elements", DP2_TRAILING_FIELDS, LAYOUT(element), .length = &create_declaration_fields[1]})),
    ACTION(DELETEVERTEXSHADERDECL, 9, WORD("handle", UNSIGNED)),
    STATE(SETVERTEXSHADERDECL, 9, WORD("handle", FVF_OR_HANDLE)),
    ACTION(CREATEVERTEXSHADERFUNC, 9, LAYOUT(create_shader), TRAILING(CODE(create_shader_fields[1]))),
    ACTION(DELETEVERTEXSHADERFUNC, 9, WORD("handle", UNSIGNED)),
    STATE(SETVERTEXSHADERFUNC, 9, WORD("handle", UNSIGNED)),
    STATE(SETVERTEXSHADERCONSTI, 9, LAYOUT(constants), REGISTERS(4, SIGNED)),
    STATE(SETSCISSORRECT, 9, RECT),
    STATE(SETSTREAMSOURCE2, 9, LAYOUT(stream_source2)),
    ACTION(BLT, 9, LAYOUT(blt)),
    ACTION(COLORFILL, 9, LAYOUT(color_fill)),
    STATE(SETVERTEXSHADERCONSTB, 9, LAYOUT(constants), REGISTERS(1, BOOL)),
    ACTION(CREATEQUERY, 9, LAYOUT(create_query)),
    ACTION(SETRENDERTARGET2, 9, LAYOUT(target)),
    ACTION(SETDEPTHSTENCIL, 9, WORD("depth", SURFACE)),
    TOKEN(RESPONSECONTINUE, 9, DP2_TOKEN_RESPONSE),
    TOKEN(RESPONSEQUERY, 9, DP2_TOKEN_RESPONSE),
    ACTION(GENERATEMIPSUBLEVELS, 9, LAYOUT(generate_mips)),
    ACTION(DELETEQUERY, 9, WORD("id", UNSIGNED)),
    ACTION(ISSUEQUERY, 9, LAYOUT(issue_query)),
    STATE(SETPIXELSHADERCONSTI, 9, LAYOUT(constants), REGISTERS(4, SIGNED)),
    STATE(SETPIXELSHADERCONSTB, 9, LAYOUT(constants), REGISTERS(1, BOOL)),
    STATE(SETSTREAMSOURCEFREQ, 9, LAYOUT(stream_frequency)),
    ACTION(SURFACEBLT, 9, LAYOUT(blt)),
    ACTION(SETCONVOLUTIONKERNELMONO, 9, LAYOUT(kernel),
           TRAILING({"rows", DP2_TRAILING_FIELDS, WORD("weight", FLOAT), .length = &kernel_fields[0],
                  IF_FLAG(kernel_fields[2], DP2_KERNEL_ROWS)},
                 {"columns", DP2_TRAILING_FIELDS, WORD("weight", FLOAT), .length = &kernel_fields[1],
                  IF_FLAG(kernel_fields[2], DP2_KERNEL_COLUMNS)})),
    ACTION(COMPOSERECTS, 9, LAYOUT(compose_rects)),
};
/* clang-format on */

bool dp2_find_token(const char *name, uint8_t *opcode)
{
    for (unsigned i = 0; i < 256; i++) {
        if (dp2_tokens[i].name && dp2_name_matches(dp2_tokens[i].name, name)) {
            *opcode = (uint8_t)i;
            return true;
        }
    }
    return false;
}

uint64_t dp2_count_vertices(uint32_t type, uint32_t primitive_count)
{
    static const struct {
        uint8_t per_primitive, extra;
    } vertices[] = {[DP2_PT_POINTLIST] = {1, 0},    [DP2_PT_LINELIST] = {2, 0},      [DP2_PT_LINESTRIP] = {1, 1},
                    [DP2_PT_TRIANGLELIST] = {3, 0}, [DP2_PT_TRIANGLESTRIP] = {1, 2}, [DP2_PT_TRIANGLEFAN] = {1, 2}};
    if (type > DP2_PT_TRIANGLEFAN || primitive_count == 0)
        return 0;
    return (uint64_t)primitive_count * vertices[type].per_primitive + vertices[type].extra;
}

uint32_t dp2_count_primitives(enum dp2_primitive type, uint64_t vertex_count)
{
    uint64_t first = dp2_count_vertices(type, 1), per_primitive = dp2_count_vertices(type, 2) - first;
    return per_primitive == 0 || vertex_count < first ? 0 : (uint32_t)((vertex_count - first) / per_primitive + 1);
}

uint32_t dp2_get_field_value(const struct dp2_field *field, const uint8_t *bytes, unsigned index)
{
    return dp2_load(bytes + field->offset + (size_t)index * field->bytes, field->bytes);
}

bool dp2_has_trailing_data(const struct dp2_trailing_data *trailing, const uint8_t *item)
{
    return !trailing->selector ||
           (dp2_get_field_value(trailing->selector, item, 0) & trailing->mask) == trailing->match;
}

uint64_t dp2_get_trailing_bytes(const struct dp2_trailing_data *trailing, const uint8_t *item)
{
    if (!dp2_has_trailing_data(trailing, item))
        return 0;
    uint32_t units = trailing->length ? dp2_get_field_value(trailing->length, item, 0) - trailing->length_bias : 1;
    return (uint64_t)units * trailing->unit.bytes;
}
