#include "dp2_builder.h"

#include <assert.h>

void dp2_builder_reset(struct dp2_builder *builder)
{
    builder->commands.size = 0;
    builder->open_payload_offset = 0;
}

void dp2_emit_bytes(struct dp2_builder *builder, const void *bytes, size_t count)
{
    byte_buffer_append(&builder->commands, bytes, count);
}

void dp2_emit_token(struct dp2_builder *builder, enum dp2_opcode opcode, uint16_t count, const void *payload,
                    size_t bytes)
{
    const uint16_t header[] = {(uint16_t)opcode, count};
    dp2_emit_bytes(builder, header, sizeof header);
    dp2_emit_bytes(builder, payload, bytes);
    builder->open_payload_offset = 0;
}

/* Increments the count of the open token. Returns false if its opcode differs or its count is at the maximum. */
static bool extend_open_token(struct dp2_builder *builder, enum dp2_opcode opcode)
{
    if (!builder->open_payload_offset || builder->commands.failed || dp2_tokens[opcode].flags & DP2_TOKEN_ONE_ITEM)
        return false;
    uint8_t *header = builder->commands.bytes + builder->open_payload_offset - DP2_TOKEN_HEADER_BYTES;
    uint16_t count = dp2_load16(header + 2);
    if (header[0] != opcode || count++ == DP2_MAX_COUNT)
        return false;
    memcpy(header + 2, &count, sizeof count);
    return true;
}

void dp2_emit_item(struct dp2_builder *builder, enum dp2_opcode opcode, const void *item)
{
    assert(dp2_tokens[opcode].item.bytes > 0 && dp2_tokens[opcode].payload_header.bytes == 0);
    if (!extend_open_token(builder, opcode)) {
        dp2_emit_token(builder, opcode, 1, NULL, 0);
        builder->open_payload_offset = builder->commands.size;
    }
    dp2_emit_bytes(builder, item, dp2_tokens[opcode].item.bytes);
}

void dp2_emit_handle(struct dp2_builder *builder, enum dp2_opcode opcode, uint32_t handle)
{
    assert(dp2_tokens[opcode].item.bytes == sizeof handle);
    dp2_emit_item(builder, opcode, &handle);
}

void dp2_emit_render_state(struct dp2_builder *builder, uint32_t state, uint32_t value)
{
    dp2_emit_item(builder, DP2_OP_RENDERSTATE, &(struct dp2_state_item){state, value});
}

void dp2_emit_stage_state(struct dp2_builder *builder, uint16_t stage, uint16_t state, uint32_t value)
{
    dp2_emit_item(builder, DP2_OP_TEXTURESTAGESTATE, &(struct dp2_stage_item){stage, state, value});
}

void dp2_emit_transform(struct dp2_builder *builder, uint32_t type, const void *matrix)
{
    struct dp2_transform transform = {type};
    memcpy(transform.matrix, matrix, sizeof transform.matrix);
    dp2_emit_item(builder, DP2_OP_SETTRANSFORM, &transform);
}

void dp2_emit_clear(struct dp2_builder *builder, const struct dp2_clear *clear, const struct dp2_rect *rects,
                    uint16_t count)
{
    dp2_emit_token(builder, DP2_OP_CLEAR, count, clear, sizeof *clear);
    dp2_emit_bytes(builder, count ? rects : NULL, (count ? count : 1) * sizeof *rects);
}

void dp2_emit_draw(struct dp2_builder *builder, enum dp2_opcode opcode, uint16_t primitive_count, uint16_t start,
                   const uint16_t *indices)
{
    assert(dp2_tokens[opcode].payload_header.bytes <= sizeof start);
    const struct dp2_token_info *info = &dp2_tokens[opcode];
    dp2_emit_token(builder, opcode, primitive_count, &start, info->payload_header.bytes);
    dp2_emit_bytes(builder, indices, (size_t)(primitive_count + info->extra_items) * info->item.bytes);
}

void dp2_emit_inline_draw(struct dp2_builder *builder, enum dp2_opcode opcode, uint16_t primitive_count,
                          const void *vertices, size_t vertex_size)
{
    assert(dp2_tokens[opcode].flags & DP2_TOKEN_INLINE);
    const uint32_t all_edge_flags = UINT32_MAX;
    size_t count = opcode == DP2_OP_LINELIST_IMM ? 2U * primitive_count : primitive_count + 2U;
    dp2_emit_token(builder, opcode, primitive_count, &all_edge_flags, dp2_tokens[opcode].payload_header.bytes);
    dp2_emit_bytes(builder, NULL, CAPTURE_PADDING(builder->phase + builder->commands.size));
    dp2_emit_bytes(builder, vertices, count * vertex_size);
}

struct capture_record dp2_builder_make_call_record(const struct dp2_builder *builder, struct capture_call call,
                                                   const void *vertices)
{
    call.phase = builder->phase;
    if (vertices)
        call.flags |= DP2_CALL_USERMEMVERTICES;
    return (struct capture_record){.tag = CAPTURE_DP2,
                                   .as.call = call,
                                   .data = builder->commands.bytes,
                                   .data_bytes = (uint32_t)builder->commands.size,
                                   .vertices = vertices,
                                   .vertex_bytes = vertices ? call.vertex_size * call.vertex_count : 0};
}
