#include "import/call_dependencies.h"

#include "dp2_states.h"
#include "stream/record_layout.h"

#include <assert.h>

static void update_max(uint32_t *max, uint64_t value)
{
    if (value > *max)
        *max = value < UINT32_MAX ? (uint32_t)value : UINT32_MAX;
}

static void require_surface(struct call_dependencies *deps, uint32_t handle, enum inferred_usage usage,
                            uint32_t index_bytes)
{
    struct required_surface *surface =
        handle ? handle_map_add(&deps->surfaces, handle, sizeof *surface, &deps->error) : NULL;
    if (surface && usage >= surface->usage)
        *surface = (struct required_surface){handle, usage, index_bytes};
}

static enum inferred_usage get_surface_usage(uint8_t opcode, const struct dp2_field *field)
{
    switch (opcode) {
    case DP2_OP_SETRENDERTARGET:
    case DP2_OP_SETRENDERTARGET2:
    case DP2_OP_SETDEPTHSTENCIL: return strcmp(field->name, "depth") == 0 ? INFERRED_DEPTH : INFERRED_TARGET;
    case DP2_OP_BLT:
    case DP2_OP_SURFACEBLT:
    case DP2_OP_COLORFILL: return INFERRED_BLIT;
    case DP2_OP_VOLUMEBLT:
    case DP2_OP_ADDDIRTYBOX: return INFERRED_VOLUME;
    case DP2_OP_BUFFERBLT:
    case DP2_OP_SETSTREAMSOURCE:
    case DP2_OP_SETSTREAMSOURCE2: return INFERRED_VERTICES;
    case DP2_OP_SETINDICES: return INFERRED_INDICES;
    default: return INFERRED_TEXTURE;
    }
}

static void extend_bounds(struct call_dependencies *deps, int64_t right, int64_t bottom)
{
    if (right > 0 && bottom > 0) {
        update_max(&deps->width, (uint64_t)right);
        update_max(&deps->height, (uint64_t)bottom);
    }
}

static void scan_stream_draw(struct call_dependencies *deps, uint8_t opcode, const uint8_t *item)
{
    deps->needs_layout |= !deps->sets_layout;
    deps->needs_stream |= !deps->sets_stream;
    if (opcode == DP2_OP_DRAWINDEXEDPRIMITIVE || opcode == DP2_OP_DRAWINDEXEDPRIMITIVE2) {
        struct dp2_draw_indexed draw;
        memcpy(&draw, item, sizeof draw);
        uint64_t index_count = draw.start + dp2_count_vertices(draw.type, draw.primitives);
        deps->needs_indices |= !deps->sets_indices;
        update_max(&deps->index_count, index_count);
        update_max(&deps->vertex_count, (uint64_t)(draw.base > 0 ? draw.base : 0) + draw.min_index + draw.vertices);
    } else if (opcode == DP2_OP_DRAWPRIMITIVE || opcode == DP2_OP_DRAWPRIMITIVE2) {
        struct dp2_draw draw;
        memcpy(&draw, item, sizeof draw);
        update_max(&deps->vertex_count, draw.start + dp2_count_vertices(draw.type, draw.primitives));
    } else if (opcode == DP2_OP_CLIPPEDTRIANGLEFAN) {
        struct dp2_clipped_fan fan;
        memcpy(&fan, item, sizeof fan);
        update_max(&deps->vertex_count, fan.first_byte + dp2_count_vertices(DP2_PT_TRIANGLEFAN, fan.primitives));
    }
}

static void scan_stream_source(struct call_dependencies *deps, uint8_t opcode, const uint8_t *item)
{
    if (dp2_load32(item) != 0)
        return;
    deps->sets_stream = true;
    deps->draws_call_vertices |= opcode == DP2_OP_SETSTREAMSOURCEUM;
    if (!deps->stream_stride)
        deps->stream_stride = dp2_load32(item + dp2_tokens[opcode].item.bytes - 4);
    if (!deps->first_stream_buffer && opcode != DP2_OP_SETSTREAMSOURCEUM)
        deps->first_stream_buffer = dp2_load32(item + offsetof(struct dp2_stream_source, buffer));
}

/* `create_opcode` is the token that creates the kind of object that `handle` names. */
static void scan_shader_binding(struct call_dependencies *deps, const struct hash_map *created, uint8_t create_opcode,
                                uint32_t handle)
{
    bool is_layout = create_opcode == DP2_OP_CREATEVERTEXSHADER || create_opcode == DP2_OP_CREATEVERTEXSHADERDECL;
    deps->sets_layout |= is_layout;
    if (is_layout && !(handle & 1))
        deps->stream_fvf = deps->stream_fvf ? deps->stream_fvf : handle;
    else if (handle && !hash_map_find(created, hash_map_make_key(create_opcode, handle)))
        deps->missing_shader_count++;
}

static void scan_item(struct call_dependencies *deps, struct hash_map *created, uint8_t opcode, const uint8_t *item)
{
    uint32_t words[4] = {0}, item_bytes = dp2_tokens[opcode].item.bytes;
    memcpy(words, item, item_bytes < sizeof words ? item_bytes : sizeof words);
    for (const struct dp2_field *field = dp2_tokens[opcode].item.fields; field->name; field++)
        if (field->type == DP2_TYPE_SURFACE)
            require_surface(deps, dp2_get_field_value(field, item, 0), get_surface_usage(opcode, field), words[1]);
    if (dp2_tokens[opcode].flags & DP2_TOKEN_DRAW_ITEMS)
        scan_stream_draw(deps, opcode, item);

    switch (opcode) {
    case DP2_OP_RENDERSTATE:
        require_surface(deps, words[0] == DP2_RS_TEXTUREHANDLE ? words[1] : 0, INFERRED_TEXTURE, 0);
        break;
    case DP2_OP_TEXTURESTAGESTATE:
        require_surface(deps, words[0] >> 16 == DP2_TSS_TEXTUREMAP ? words[1] : 0, INFERRED_TEXTURE, 0);
        break;
    case DP2_OP_VIEWPORTINFO: extend_bounds(deps, (int64_t)words[0] + words[2], (int64_t)words[1] + words[3]); break;
    case DP2_OP_CLEAR:
    case DP2_OP_SETSCISSORRECT: extend_bounds(deps, (int32_t)words[2], (int32_t)words[3]); break;
    case DP2_OP_SETLIGHT: deps->sets_lights = true; break;
    case DP2_OP_SETTRANSFORM: deps->sets_projection |= words[0] == DP2_TS_PROJECTION; break;
    case DP2_OP_SETINDICES: deps->sets_indices = true; break;
    case DP2_OP_SETSTREAMSOURCE:
    case DP2_OP_SETSTREAMSOURCE2:
    case DP2_OP_SETSTREAMSOURCEUM: scan_stream_source(deps, opcode, item); break;
    case DP2_OP_SETVERTEXSHADER: scan_shader_binding(deps, created, DP2_OP_CREATEVERTEXSHADER, words[0]); break;
    case DP2_OP_SETVERTEXSHADERDECL: scan_shader_binding(deps, created, DP2_OP_CREATEVERTEXSHADERDECL, words[0]); break;
    case DP2_OP_SETVERTEXSHADERFUNC: scan_shader_binding(deps, created, DP2_OP_CREATEVERTEXSHADERFUNC, words[0]); break;
    case DP2_OP_SETPIXELSHADER: scan_shader_binding(deps, created, DP2_OP_CREATEPIXELSHADER, words[0]); break;
    case DP2_OP_CREATEVERTEXSHADER:
    case DP2_OP_CREATEVERTEXSHADERDECL:
    case DP2_OP_CREATEVERTEXSHADERFUNC:
    case DP2_OP_CREATEPIXELSHADER: handle_map_add(created, hash_map_make_key(opcode, words[0]), 1, &deps->error); break;
    default: break;
    }
}

static void scan_call_vertex_draw(struct call_dependencies *deps, const struct dp2_token *token)
{
    const struct dp2_token_info *info = &dp2_tokens[token->opcode];
    uint32_t start = info->payload_header.bytes ? dp2_load16(token->payload_header) : 0;
    deps->draws_call_vertices = true;
    if (info->item.bytes == 0)
        update_max(&deps->vertex_count, start + dp2_count_vertices(info->primitive, token->count));
    for (uint32_t i = 0; i < token->item_count; i++) {
        const uint8_t *item = token->items + (size_t)i * token->item_bytes;
        if (token->opcode == DP2_OP_POINTS)
            update_max(&deps->vertex_count, (uint64_t)dp2_load16(item) + dp2_load16(item + 2));
        for (unsigned k = 0; token->opcode != DP2_OP_POINTS && k < info->item.fields->count; k++)
            update_max(&deps->vertex_count, (uint64_t)start + dp2_get_field_value(info->item.fields, item, k) + 1);
    }
}

bool find_call_dependencies(struct call_dependencies *deps, const struct capture_record *call, struct dp2_error *error)
{
    assert(call->tag == CAPTURE_DP2);
    struct hash_map created = {0};
    struct dp2_parser parser = dp2_make_call_parser(call);
    for (struct dp2_token token; dp2_parse_next_token(&parser, &token);) {
        unsigned flags = dp2_tokens[token.opcode].flags;
        const uint8_t *item = token.items;
        update_bound_targets(&deps->bound, token.opcode, token.items, token.item_count);
        if (flags & DP2_TOKEN_DRAW && !(flags & DP2_TOKEN_INLINE))
            scan_call_vertex_draw(deps, &token);
        for (uint32_t i = 0; i < token.item_count && !(flags & DP2_TOKEN_DRAW);
             i++, item = dp2_get_next_item(&token, item))
            scan_item(deps, &created, token.opcode, item);
    }
    hash_map_clear(&created);
    *error = deps->error;
    return error->status == DP2_STATUS_OK;
}
