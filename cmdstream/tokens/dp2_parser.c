#include "dp2_tokens.h"
#include "dp2_vertex_layout.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

/* A token that has been measured but not yet checked against the end of the buffer. */
struct token_extent {
    uint64_t items_offset, end_offset; /* in bytes from the token's header */
    uint32_t item_count, item_bytes;
    enum dp2_stop_reason error; /* DP2_STOP_END for none */
};

static uint64_t get_item_total_bytes(const struct dp2_token_info *info, const uint8_t *item)
{
    uint64_t bytes = info->item.bytes;
    for (const struct dp2_trailing_data *trailing = info->trailing_data; trailing && trailing->name; trailing++)
        bytes += dp2_get_trailing_bytes(trailing, item);
    return bytes;
}

/* Stops at the first item that exceeds `remaining_bytes`. */
static void measure_trailing_data(const struct dp2_token_info *info, const uint8_t *header, uint32_t remaining_bytes,
                                  struct token_extent *extent)
{
    const struct dp2_trailing_data *first = info->trailing_data;
    extent->end_offset = extent->items_offset;
    for (uint32_t i = 0; i < extent->item_count && extent->end_offset <= remaining_bytes; i++) {
        const uint8_t *item = header + extent->end_offset;
        if (extent->end_offset + info->item.bytes > remaining_bytes) {
            extent->end_offset += info->item.bytes;
        } else if (first->length_bias && dp2_get_field_value(first->length, item, 0) < first->length_bias) {
            extent->error = DP2_STOP_INVALID_SIZE;
            return;
        } else {
            extent->end_offset += get_item_total_bytes(info, item);
        }
    }
}

static void measure_inline_vertices(const struct dp2_parser *parser, const struct dp2_token_info *info,
                                    struct token_extent *extent)
{
    if (info->primitive == DP2_PT_LINELIST)
        extent->item_count *= 2;
    extent->item_bytes = dp2_get_fvf_bytes(parser->fvf);
    extent->items_offset += CAPTURE_PADDING(parser->phase + parser->offset);
    if (extent->item_bytes == 0 && extent->item_count > 0)
        extent->error = DP2_STOP_INVALID_FVF;
}

/* Inlined, since returning the structure through memory would cost more than computing it. */
static inline __attribute__((always_inline)) struct token_extent measure_token(const struct dp2_parser *parser)
{
    const uint8_t *header = parser->commands + parser->offset;
    const struct dp2_token_info *info = &dp2_tokens[header[0]];
    struct token_extent extent = {.items_offset = DP2_TOKEN_HEADER_BYTES + info->payload_header.bytes,
                                  .item_bytes = info->item.bytes};
    extent.item_count = info->flags & DP2_TOKEN_ONE_ITEM ? 1 : dp2_load16(header + 2) + info->extra_items;

    if (info->flags & DP2_TOKEN_INLINE)
        measure_inline_vertices(parser, info, &extent);
    else if (info->item.bytes == 0)
        extent.item_count = 0;
    else if (parser->execute_buffer && header[0] <= DP2_OP_SETSTATUS && header[1] > extent.item_bytes)
        extent.item_bytes = header[1];

    uint32_t stored_item_count = extent.item_count < info->min_items ? info->min_items : extent.item_count;
    extent.end_offset = extent.items_offset + (uint64_t)stored_item_count * extent.item_bytes;
    if (info->trailing_data)
        measure_trailing_data(info, header, parser->bytes - parser->offset, &extent);
    return extent;
}

static bool stop_parser(struct dp2_parser *parser, enum dp2_stop_reason reason)
{
    bool success = reason == DP2_STOP_END || reason == DP2_STOP_EXIT;
    parser->stop_reason = reason;
    parser->ddrval = success ? DP2_OK : DP2_ERR_COMMAND_UNPARSED;
    parser->error_offset = success ? 0 : parser->offset;
    return false;
}

bool dp2_parse_next_token(struct dp2_parser *parser, struct dp2_token *token)
{
    uint32_t remaining_bytes = parser->bytes - parser->offset;
    if (remaining_bytes < DP2_TOKEN_HEADER_BYTES)
        return stop_parser(parser, remaining_bytes == 0 ? DP2_STOP_END : DP2_STOP_TRUNCATED_HEADER);

    const uint8_t *header = parser->commands + parser->offset;
    const struct dp2_token_info *info = &dp2_tokens[header[0]];
    if (!info->name || info->flags & DP2_TOKEN_RESPONSE || (info->flags & DP2_TOKEN_EXECUTE && !parser->execute_buffer))
        return stop_parser(parser, DP2_STOP_UNKNOWN_OPCODE);
    if (info->flags & DP2_TOKEN_RUNTIME_ONLY && !parser->include_runtime_tokens)
        return stop_parser(parser, DP2_STOP_RUNTIME_ONLY);
    if (header[0] == DP2_OP_EXIT && !parser->include_runtime_tokens)
        return stop_parser(parser, DP2_STOP_EXIT);

    struct token_extent extent = measure_token(parser);
    if (extent.error != DP2_STOP_END)
        return stop_parser(parser, extent.error);
    if (extent.end_offset > remaining_bytes)
        return stop_parser(parser, DP2_STOP_TRUNCATED_PAYLOAD);

    *token = (struct dp2_token){.opcode = header[0],
                                .reserved = header[1],
                                .count = dp2_load16(header + 2),
                                .offset = parser->offset,
                                .bytes = (uint32_t)extent.end_offset,
                                .payload_header = header + DP2_TOKEN_HEADER_BYTES,
                                .items = header + extent.items_offset,
                                .item_count = extent.item_count,
                                .item_bytes = extent.item_bytes};
    parser->offset += token->bytes;
    return true;
}

bool dp2_parse_remaining_tokens(struct dp2_parser *parser)
{
    assert(parser->offset <= parser->bytes);
    for (struct dp2_token token; dp2_parse_next_token(parser, &token);)
        continue;
    return !dp2_parser_has_error(parser);
}

const uint8_t *dp2_get_next_item(const struct dp2_token *token, const uint8_t *item)
{
    const struct dp2_token_info *info = &dp2_tokens[token->opcode];
    return item + (info->trailing_data ? get_item_total_bytes(info, item) : token->item_bytes);
}

struct dp2_value_string dp2_describe_stop(const struct dp2_parser *parser)
{
    assert(parser->stop_reason == DP2_STOP_END || parser->offset < parser->bytes);
    struct dp2_value_string out = {"end of the command buffer"};
    if (parser->stop_reason == DP2_STOP_END)
        return out;
    char *text = out.text;
    const size_t capacity = sizeof out.text;
    uint32_t remaining_bytes = parser->bytes - parser->offset;
    unsigned opcode = parser->commands[parser->offset];
    const struct dp2_token_info *info = &dp2_tokens[opcode];

    switch (parser->stop_reason) {
    case DP2_STOP_END:
    case DP2_STOP_EXIT: snprintf(text, capacity, "EXIT ends the execute buffer"); break;
    case DP2_STOP_RUNTIME_ONLY: snprintf(text, capacity, "%s is returned to the runtime", info->name); break;
    case DP2_STOP_UNKNOWN_OPCODE:
        if (!info->name)
            snprintf(text, capacity, "unknown opcode %u", opcode);
        else
            snprintf(text, capacity, "opcode %u is %s, which is valid only in %s", opcode, info->name,
                     info->flags & DP2_TOKEN_EXECUTE ? "an execute buffer" : "a driver's response");
        break;
    case DP2_STOP_TRUNCATED_HEADER:
        snprintf(text, capacity, "a token header needs 4 bytes, but only %" PRIu32 " remain", remaining_bytes);
        break;
    case DP2_STOP_TRUNCATED_PAYLOAD:
        snprintf(text, capacity, "%s with a count of %u needs %s%" PRIu64 " bytes, but only %" PRIu32 " remain",
                 info->name, dp2_load16(parser->commands + parser->offset + 2), info->trailing_data ? "at least " : "",
                 measure_token(parser).end_offset, remaining_bytes);
        break;
    case DP2_STOP_INVALID_SIZE:
        snprintf(text, capacity, "%s has an item whose size field is less than the minimum of 8 bytes", info->name);
        break;
    case DP2_STOP_INVALID_FVF:
        snprintf(text, capacity, "the vertex size of %s is unknown: the call's FVF 0x%" PRIx32 " is invalid",
                 info->name, parser->fvf);
        break;
    }
    return out;
}
