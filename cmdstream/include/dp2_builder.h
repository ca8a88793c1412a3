/* Builds a command buffer. A zeroed builder is empty, with phase 0. */
#ifndef DP2_BUILDER_H
#define DP2_BUILDER_H

#include "byte_buffer.h"
#include "dp2_states.h"
#include "dp2_tokens.h"

struct dp2_builder {
    struct byte_buffer commands; /* check `failed` once, at the end; free with byte_buffer_free */
    uint32_t phase;
    size_t open_payload_offset; /* in bytes, of the token that dp2_emit_item can extend; 0 if there is none */
};

/* Removes all commands from `builder`, and keeps its allocation. */
void dp2_builder_reset(struct dp2_builder *builder);

/* Appends a token header with `opcode` and `count`, and the first `bytes` bytes of its `payload` (zeros if NULL). */
void dp2_emit_token(struct dp2_builder *builder, enum dp2_opcode opcode, uint16_t count, const void *payload,
                    size_t bytes);
/* Appends `count` payload bytes from `bytes`, or zeros if `bytes` is NULL. */
void dp2_emit_bytes(struct dp2_builder *builder, const void *bytes, size_t count);
/* Appends `item`, the structure in dp2_items.h for an `opcode` that has no payload header; dp2_emit_bytes adds its
 * trailing data. Extends the previous token if that came from this function with the same `opcode`. */
void dp2_emit_item(struct dp2_builder *builder, enum dp2_opcode opcode, const void *item);

/* Appends an item of `opcode` that consists of one `handle` or index. */
void dp2_emit_handle(struct dp2_builder *builder, enum dp2_opcode opcode, uint32_t handle);
/* Appends a RENDERSTATE item that sets `state` to `value`. */
void dp2_emit_render_state(struct dp2_builder *builder, uint32_t state, uint32_t value);
/* Appends a TEXTURESTAGESTATE item that sets `state` of `stage` to `value`. */
void dp2_emit_stage_state(struct dp2_builder *builder, uint16_t stage, uint16_t state, uint32_t value);
/* Appends a SETTRANSFORM item for `type`. `matrix` is 16 floats in row-major order. */
void dp2_emit_transform(struct dp2_builder *builder, uint32_t type, const void *matrix);
/* Appends a CLEAR of `count` `rects`. If `count` is 0, appends the one unread rectangle that the token requires. */
void dp2_emit_clear(struct dp2_builder *builder, const struct dp2_clear *clear, const struct dp2_rect *rects,
                    uint16_t count);
/* Appends a draw whose payload header is the start or base vertex `start`. `indices` is read only if `opcode` is
 * indexed. */
void dp2_emit_draw(struct dp2_builder *builder, enum dp2_opcode opcode, uint16_t primitive_count, uint16_t start,
                   const uint16_t *indices);
/* Appends a TRIANGLEFAN_IMM with every edge visible, or a LINELIST_IMM, with `vertices` of `vertex_size` bytes each. */
void dp2_emit_inline_draw(struct dp2_builder *builder, enum dp2_opcode opcode, uint16_t primitive_count,
                          const void *vertices, size_t vertex_size);

/* Returns the DP2 record of `call` with the commands and phase of `builder`, valid until `builder` changes. `vertices`
 * is NULL, or vertex_size * vertex_count bytes, which set the call's user-memory flag. */
struct capture_record dp2_builder_make_call_record(const struct dp2_builder *builder, struct capture_call call,
                                                   const void *vertices);

#endif
