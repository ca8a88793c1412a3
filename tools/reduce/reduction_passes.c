#include "reduce/reduction_passes.h"

#include <assert.h>

enum { BUFFER_UNIT_BYTES = 32, MAX_BLOCK_WIDTH = 8, BLOCK_HEIGHT = 4 };

/* A range of units, relative to the first unit of a token or record. `end` is exclusive. */
struct unit_range {
    uint32_t first, end;
};

static struct unit_range consume_units(struct removal *removal, uint32_t count)
{
    uint64_t start = removal->unit_count;
    removal->unit_count += count;
    if (removal->end <= start || removal->first >= removal->unit_count)
        return (struct unit_range){0};
    return (struct unit_range){removal->first > start ? (uint32_t)(removal->first - start) : 0,
                               removal->end < removal->unit_count ? (uint32_t)(removal->end - start) : count};
}

static bool consume_unit(struct removal *removal)
{
    return consume_units(removal, 1).end != 0;
}

static bool remove_data(struct removal *removal, const struct capture_record *record)
{
    return record->tag == CAPTURE_DATA && consume_unit(removal);
}

static bool remove_records(struct removal *removal, const struct capture_record *record)
{
    (void)record;
    return consume_unit(removal);
}

/* Tokens. */

static const uint8_t *get_token_end(const struct dp2_token *token)
{
    return token->payload_header - DP2_TOKEN_HEADER_BYTES + token->bytes;
}

/* Emits the header of `token` with `count`, its payload header, and the padding that inline vertices need. */
static void begin_token(struct removal *removal, const struct dp2_token *token, uint32_t count)
{
    assert(count <= token->count);
    const struct dp2_token_info *info = &dp2_tokens[token->opcode];
    const uint8_t header[] = {token->opcode, token->reserved, (uint8_t)count, (uint8_t)(count >> 8)};
    dp2_emit_bytes(&removal->commands, header, sizeof header);
    dp2_emit_bytes(&removal->commands, token->payload_header, info->payload_header.bytes);
    if (info->flags & DP2_TOKEN_INLINE)
        dp2_emit_bytes(&removal->commands, NULL,
                       CAPTURE_PADDING(removal->commands.phase + removal->commands.commands.size));
}

static void copy_token(struct removal *removal, const struct dp2_token *token)
{
    begin_token(removal, token, token->count);
    dp2_emit_bytes(&removal->commands, token->items, (size_t)(get_token_end(token) - token->items));
}

/* Rebuilds the commands of the call `record`. `filter_token` emits a token's remainder, or returns false to keep it. */
static bool filter_call(struct removal *removal, const struct capture_record *record,
                        bool (*filter_token)(struct removal *removal, const struct dp2_token *token))
{
    if (record->tag != CAPTURE_DP2)
        return false;
    dp2_builder_reset(&removal->commands);
    removal->commands.phase = record->as.call.phase;
    struct dp2_parser parser = dp2_make_call_parser(record);
    for (struct dp2_token token; dp2_parse_next_token(&parser, &token);)
        if (!filter_token(removal, &token))
            copy_token(removal, &token);
    dp2_emit_bytes(&removal->commands, parser.commands + parser.offset, parser.bytes - parser.offset);

    struct capture_record call = *record;
    call.data = removal->commands.commands.bytes;
    call.data_bytes = (uint32_t)removal->commands.commands.size;
    capture_write(removal->writer, &call);
    return true;
}

/* Emits the remaining items of `token`, whose count must be its number of items. */
static bool filter_items(struct removal *removal, const struct dp2_token *token)
{
    struct unit_range removed = consume_units(removal, token->count);
    if (removed.end - removed.first < token->count)
        begin_token(removal, token, token->count - (removed.end - removed.first));
    const uint8_t *item = token->items;
    for (uint32_t i = 0; i < token->count; i++) {
        const uint8_t *next = dp2_get_next_item(token, item);
        if (i < removed.first || i >= removed.end)
            dp2_emit_bytes(&removal->commands, item, (size_t)(next - item));
        item = next;
    }
    return true;
}

static bool filter_draws(struct removal *removal, const struct dp2_token *token)
{
    unsigned flags = dp2_tokens[token->opcode].flags;
    return flags & DP2_TOKEN_DRAW_ITEMS ? filter_items(removal, token)
                                        : flags & DP2_TOKEN_DRAW && consume_unit(removal);
}

/* Treats each item of a state token as a unit, and any other token as one unit. */
static bool filter_states(struct removal *removal, const struct dp2_token *token)
{
    const struct dp2_token_info *info = &dp2_tokens[token->opcode];
    bool has_items = token->count > 0 && info->item.bytes && !(info->flags & (DP2_TOKEN_DRAW | DP2_TOKEN_ONE_ITEM));
    return has_items ? filter_items(removal, token) : consume_unit(removal);
}

/* Primitives. Those after the removed range become a separate draw. */

/* Returns the index of the first vertex of `primitive`, or UINT32_MAX if a draw of `type` cannot start there. */
static uint32_t get_first_vertex(uint32_t type, uint32_t primitive)
{
    if (primitive > 0 && (type == DP2_PT_TRIANGLEFAN || (type == DP2_PT_TRIANGLESTRIP && primitive % 2)))
        return UINT32_MAX;
    return primitive * (uint32_t)(dp2_count_vertices(type, 2) - dp2_count_vertices(type, 1));
}

static void emit_call_draw(struct removal *removal, const struct dp2_token *token, uint32_t first, uint32_t count)
{
    const struct dp2_token_info *info = &dp2_tokens[token->opcode];
    uint32_t skipped = get_first_vertex(info->primitive, first);
    if (count == 0)
        return;
    if (skipped == UINT32_MAX) {
        removal->is_invalid = true;
    } else if (token->item_bytes) {
        uint32_t items_per_primitive = (token->item_count - info->extra_items) / token->count;
        begin_token(removal, token, count);
        dp2_emit_bytes(&removal->commands, token->items + (size_t)first * items_per_primitive * token->item_bytes,
                       (size_t)(count * items_per_primitive + info->extra_items) * token->item_bytes);
    } else {
        removal->is_invalid |= dp2_load16(token->payload_header) + skipped > UINT16_MAX;
        dp2_emit_draw(&removal->commands, token->opcode, (uint16_t)count,
                      (uint16_t)(dp2_load16(token->payload_header) + skipped), NULL);
    }
}

/* Emits `count` primitives of `item`, whose first word is the type and whose last two are the start and count. */
static void emit_stream_draw(struct removal *removal, const struct dp2_token *token, const uint8_t *item,
                             uint32_t first, uint32_t count)
{
    uint32_t words[sizeof(struct dp2_draw_indexed) / 4], *end = words + token->item_bytes / 4;
    if (count == 0)
        return;
    assert(token->item_bytes <= sizeof words);
    memcpy(words, item, token->item_bytes);
    uint32_t skipped = get_first_vertex(words[0], first);
    bool starts_in_bytes = token->opcode == DP2_OP_DRAWPRIMITIVE2 || token->opcode == DP2_OP_DRAWINDEXEDPRIMITIVE2;
    removal->is_invalid |= skipped == UINT32_MAX || (skipped && starts_in_bytes);
    end[-2] += skipped;
    end[-1] = count;
    dp2_emit_token(&removal->commands, token->opcode, 1, words, token->item_bytes);
}

static bool filter_primitives(struct removal *removal, const struct dp2_token *token)
{
    uint8_t opcode = token->opcode;
    if (dp2_tokens[opcode].flags & DP2_TOKEN_DRAW && token->count > 0) {
        struct unit_range removed = consume_units(removal, token->count);
        emit_call_draw(removal, token, 0, removed.first);
        emit_call_draw(removal, token, removed.end, token->count - removed.end);
        return true;
    }
    if (opcode != DP2_OP_DRAWPRIMITIVE && opcode != DP2_OP_DRAWINDEXEDPRIMITIVE && opcode != DP2_OP_DRAWPRIMITIVE2 &&
        opcode != DP2_OP_DRAWINDEXEDPRIMITIVE2)
        return false;
    for (const uint8_t *item = token->items; item < get_token_end(token); item += token->item_bytes) {
        uint32_t primitives = dp2_load32(item + token->item_bytes - 4);
        struct unit_range removed = consume_units(removal, primitives);
        emit_stream_draw(removal, token, item, 0, removed.first);
        emit_stream_draw(removal, token, item, removed.end, primitives - removed.end);
    }
    return true;
}

static bool remove_draws(struct removal *removal, const struct capture_record *record)
{
    return filter_call(removal, record, filter_draws);
}

static bool remove_states(struct removal *removal, const struct capture_record *record)
{
    return filter_call(removal, record, filter_states);
}

static bool remove_primitives(struct removal *removal, const struct capture_record *record)
{
    return filter_call(removal, record, filter_primitives);
}

/* A call's vertices. Those after the removed range move down, and the draws are renumbered in place. */

/* Returns the new index of `vertex`. Invalidates `removal` if the `count` vertices from there overlap `removed`. */
static uint32_t remap_vertex(struct removal *removal, struct unit_range removed, uint32_t vertex, uint64_t count)
{
    removal->is_invalid |= count > 0 && vertex < removed.end && vertex + count > removed.first;
    return vertex <= removed.first ? vertex
           : vertex < removed.end  ? removed.first
                                   : vertex - (removed.end - removed.first);
}

static void store16(uint8_t *dest, uint32_t value)
{
    memcpy(dest, &(uint16_t){(uint16_t)value}, sizeof(uint16_t));
}

static void renumber_item(struct removal *removal, struct unit_range removed, const struct dp2_token *token,
                          uint8_t *item, uint32_t base)
{
    const struct dp2_token_info *info = &dp2_tokens[token->opcode];
    if (token->opcode == DP2_OP_POINTS) {
        uint8_t *start = item + offsetof(struct dp2_run, start);
        store16(start, remap_vertex(removal, removed, dp2_load16(start), dp2_load16(item)));
    } else if (token->opcode == DP2_OP_DRAWPRIMITIVE) {
        struct dp2_draw draw;
        memcpy(&draw, item, sizeof draw);
        draw.start = remap_vertex(removal, removed, draw.start, dp2_count_vertices(draw.type, draw.primitives));
        memcpy(item, &draw, sizeof draw);
    } else if (info->flags & DP2_TOKEN_DRAW) {
        for (uint8_t *index = item; index < item + (size_t)2 * info->item.fields->count; index += 2)
            store16(index, remap_vertex(removal, removed, base + dp2_load16(index), 1) -
                               remap_vertex(removal, removed, base, 0));
    }
}

static void renumber_vertices(struct removal *removal, struct unit_range removed, const struct capture_record *call,
                              uint8_t *commands)
{
    struct dp2_parser parser = dp2_make_call_parser(call);
    for (struct dp2_token token; dp2_parse_next_token(&parser, &token);) {
        const struct dp2_token_info *info = &dp2_tokens[token.opcode];
        if (info->flags & DP2_TOKEN_INLINE || info->trailing_data || dp2_count_draws(&token) == 0)
            continue;
        uint32_t base = info->payload_header.bytes ? dp2_load16(token.payload_header) : 0;
        uint64_t vertex_count = info->item.bytes ? 0 : dp2_count_vertices(info->primitive, token.count);
        if (info->payload_header.bytes)
            store16(commands + (token.payload_header - call->data), remap_vertex(removal, removed, base, vertex_count));
        for (uint32_t i = 0; i < token.item_count; i++)
            renumber_item(removal, removed, &token,
                          commands + (token.items - call->data) + (size_t)i * token.item_bytes, base);
    }
}

static bool remove_vertices(struct removal *removal, const struct capture_record *record)
{
    if (record->tag != CAPTURE_DP2 || record->vertex_bytes == 0)
        return false;
    struct capture_record call = *record;
    struct unit_range removed = consume_units(removal, call.as.call.vertex_count);
    if (removed.end == 0)
        return false;
    size_t size = call.vertex_bytes / call.as.call.vertex_count;
    removal->scratch.size = 0;
    byte_buffer_append(&removal->scratch, call.data, call.data_bytes);
    byte_buffer_append(&removal->scratch, call.vertices, removed.first * size);
    byte_buffer_append(&removal->scratch, call.vertices + removed.end * size, call.vertex_bytes - removed.end * size);
    if (removal->scratch.failed || removal->scratch.size == 0)
        return true;
    renumber_vertices(removal, removed, record, removal->scratch.bytes);
    call.data = removal->scratch.bytes;
    call.vertices = call.data + call.data_bytes;
    call.vertex_bytes = (uint32_t)(removal->scratch.size - call.data_bytes);
    call.as.call.vertex_count -= removed.end - removed.first;
    capture_write(removal->writer, &call);
    return true;
}

/* Rows and columns of DATA, in whole blocks. Those after the removed range become a separate record. */

struct grid {
    uint32_t block_width, block_height, block_bytes;
    uint32_t column_count, row_count, row_bytes;
};

static uint32_t min_uint32(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

/* Returns false unless `record` is DATA for a single rectangle of blocks. */
static bool find_grid(const struct removal *removal, const struct capture_record *record, struct grid *grid)
{
    const struct capture_box *box = &record->as.box;
    const struct driver_surface *surface =
        driver_find_surface(removal->driver, driver_get_space(removal->driver), box->handle);
    if (record->tag != CAPTURE_DATA || !surface || box->depth > 1 || box->width == 0 || box->height == 0)
        return false;
    if (surface->buffer) {
        *grid = (struct grid){BUFFER_UNIT_BYTES, 1, BUFFER_UNIT_BYTES, (box->width - 1) / BUFFER_UNIT_BYTES + 1, 1,
                              box->width};
        return box->width <= record->data_bytes;
    }
    const struct hal_format *format =
        surface->image.surface ? &hal_surface_get_params(surface->image.surface)->format : NULL;
    if (!format || format->kind == HAL_FORMAT_PLANAR || box->width > HAL_MAX_DIMENSION ||
        box->height > HAL_MAX_DIMENSION)
        return false;
    uint32_t width = 1, height = hal_format_get_row_count(format, BLOCK_HEIGHT) == 1 ? BLOCK_HEIGHT : 1;
    while (width < MAX_BLOCK_WIDTH &&
           hal_format_get_row_bytes(format, 2 * width) == hal_format_get_row_bytes(format, width))
        width *= 2;
    *grid = (struct grid){width,
                          height,
                          (uint32_t)hal_format_get_row_bytes(format, width),
                          (box->width - 1) / width + 1,
                          hal_format_get_row_count(format, box->height),
                          (uint32_t)hal_format_get_row_bytes(format, box->width)};
    return (uint64_t)(grid->row_count - 1) * box->row_pitch + grid->row_bytes <= record->data_bytes;
}

static void write_subrect(struct removal *removal, const struct capture_record *record, const struct grid *grid,
                          struct unit_range columns, struct unit_range rows)
{
    assert(columns.end <= grid->column_count && rows.end <= grid->row_count);
    if (columns.first == columns.end || rows.first == rows.end)
        return;
    struct capture_record subrect = *record;
    struct capture_box *box = &subrect.as.box;
    uint32_t left = columns.first * grid->block_width, top = rows.first * grid->block_height;
    uint32_t skipped_bytes = columns.first * grid->block_bytes;
    box->x += left;
    box->y += top;
    box->width = min_uint32(columns.end * grid->block_width, box->width) - left;
    box->height = min_uint32(rows.end * grid->block_height, box->height) - top;
    box->row_pitch = min_uint32(columns.end * grid->block_bytes, grid->row_bytes) - skipped_bytes;
    box->slice_pitch = 0;
    subrect.data_bytes = (rows.end - rows.first) * box->row_pitch;

    struct capture_encoder *encoder = capture_writer_get_encoder(removal->writer);
    capture_encode_begin(encoder, &subrect);
    for (size_t row = rows.first; row < rows.end; row++)
        capture_encode_part(encoder, record->data + row * record->as.box.row_pitch + skipped_bytes, box->row_pitch);
    capture_encode_end(encoder);
}

static bool remove_blocks(struct removal *removal, const struct capture_record *record, bool by_rows)
{
    struct grid grid;
    if (!find_grid(removal, record, &grid))
        return false;
    struct unit_range removed = consume_units(removal, by_rows ? grid.row_count : grid.column_count);
    if (removed.end == 0)
        return false;
    const struct unit_range columns = {0, grid.column_count}, rows = {0, grid.row_count};
    const struct unit_range kept_ranges[] = {{0, removed.first},
                                             {removed.end, by_rows ? grid.row_count : grid.column_count}};
    for (int i = 0; i < 2; i++)
        write_subrect(removal, record, &grid, by_rows ? columns : kept_ranges[i], by_rows ? kept_ranges[i] : rows);
    return true;
}

static bool remove_rows(struct removal *removal, const struct capture_record *record)
{
    return remove_blocks(removal, record, true);
}

static bool remove_columns(struct removal *removal, const struct capture_record *record)
{
    return remove_blocks(removal, record, false);
}

/* DATA is removed before draws; otherwise a target that still holds the previous frame could replace all draws. */
const struct reduction_pass reduction_passes[] = {{remove_data, 64},       {remove_draws, 1024},
                                                  {remove_data, 256},      {remove_states, 1024},
                                                  {remove_records, 1024},  {remove_primitives, 256},
                                                  {remove_vertices, 1024}, {remove_rows, 128},
                                                  {remove_columns, 256},   {0}};
