/* Assembles one token, as its entry in dp2_tokens describes. */
#include "state_text.h"
#include "text/assembler.h"

#include <assert.h>

/* Header and padding values that a statement can override, to build an unusual or malformed token. */
struct token_overrides {
    uint16_t n;
    uint8_t reserved, pad[3];
    struct dp2_rect unread;
};

struct token_builder {
    uint8_t opcode;
    const struct dp2_token_info *info;
    size_t start; /* byte offset in the call's commands */
    uint32_t item_count;
    uint16_t stage;
    struct lexeme unused_stage; /* a stage number that no state has followed yet; otherwise `start` is NULL */
    struct token_overrides overrides;
    struct dp2_field override_fields[4];
    uint8_t payload_header[MAX_LAYOUT_BYTES];
};

struct item_builder {
    /* The item, then each trailing section that is a single structure. */
    uint8_t bytes[1 + DP2_MAX_TRAILING_SECTIONS][MAX_LAYOUT_BYTES];
};

/* The indices of a statement's field targets, in search order. */
enum { PAYLOAD_HEADER, ITEM, OVERRIDES = ITEM + 1 + DP2_MAX_TRAILING_SECTIONS, TARGET_COUNT };

static void set_defaults(uint8_t opcode, uint8_t *payload_header, uint8_t *item)
{
    static const struct dp2_clear clear = {
        DP2_CLEAR_TARGET | DP2_CLEAR_ZBUFFER | DP2_CLEAR_STENCIL | DP2_CLEAR_COMPUTERECTS, .depth = 1};
    static const struct dp2_transform identity = {.matrix = {{1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}}};
    static const struct dp2_triangle triangle = {.flags = DP2_TRI_EDGE1 | DP2_TRI_EDGE2 | DP2_TRI_EDGE3};
    static const struct dp2_set_indices indices = {.index_bytes = 2};
    static const uint32_t all_edges = UINT32_MAX;
    static const struct {
        const void *payload_header, *item;
    } defaults[256] = {
        [DP2_OP_CLEAR] = {.payload_header = &clear},        [DP2_OP_TRIANGLEFAN_IMM] = {.payload_header = &all_edges},
        [DP2_OP_SETTRANSFORM] = {.item = &identity},        [DP2_OP_MULTIPLYTRANSFORM] = {.item = &identity},
        [DP2_OP_INDEXEDTRIANGLELIST] = {.item = &triangle}, [DP2_OP_SETINDICES] = {.item = &indices}};
    if (payload_header && defaults[opcode].payload_header)
        memcpy(payload_header, defaults[opcode].payload_header, dp2_tokens[opcode].payload_header.bytes);
    if (item && defaults[opcode].item)
        memcpy(item, defaults[opcode].item, dp2_tokens[opcode].item.bytes);
}

/* Initializes `item` to its defaults, and `targets` for the item and its trailing data. */
static void start_item(const struct token_builder *token, struct item_builder *item, struct field_target *targets)
{
    const struct dp2_trailing_data *trailing_data = token->info->trailing_data;
    memset(item, 0, sizeof *item);
    set_defaults(token->opcode, NULL, item->bytes[0]);
    targets[0] = (struct field_target){token->info->item.fields, item->bytes[0]};
    for (unsigned i = 0; trailing_data && trailing_data[i].name; i++)
        targets[1 + i] = (struct field_target){trailing_data[i].length ? NULL : trailing_data[i].unit.fields,
                                               item->bytes[1 + i], true};
}

static bool parse_elements(struct assembler *assembler, const struct dp2_struct_layout *element,
                           struct byte_buffer *out)
{
    assert(element->bytes <= MAX_LAYOUT_BYTES && lexer_is_at(&assembler->lexer, LEXEME_OPEN_BRACE));
    struct lexeme open_brace = assembler->lexer.current;
    lexer_advance(&assembler->lexer);
    while (has_next_element(assembler, open_brace)) {
        uint8_t bytes[MAX_LAYOUT_BYTES] = {0};
        parse_row(assembler, &(struct field_target){element->fields, bytes}, 1);
        byte_buffer_append(out, bytes, element->bytes);
    }
    return !assembler->lexer.failed;
}

/* Parses a block, and stores its length in `item` unless the text specifies that field. */
static bool parse_trailing_data(struct assembler *assembler, const struct dp2_trailing_data *trailing,
                                const struct field_target *item)
{
    assert(trailing->length && trailing->unit.bytes > 0);
    struct byte_buffer *out = &assembler->pending.commands;
    struct lexeme open_brace = assembler->lexer.current;
    size_t start = out->size;
    bool ok = trailing->content == DP2_TRAILING_FIELDS   ? parse_elements(assembler, &trailing->unit, out)
              : trailing->content == DP2_TRAILING_SHADER ? parse_shader_block(assembler, out)
                                                         : parse_data_block(assembler, 0, out);
    size_t length = (out->size - start) / trailing->unit.bytes + trailing->length_bias;
    if (!ok || is_specified(item, trailing->length->name))
        return ok;
    if (trailing->length->bytes == 2 && length > UINT16_MAX)
        return lexer_fail_at(&assembler->lexer, open_brace, "expected at most 65535 %s, found %zu", trailing->name,
                             length);
    store_field(trailing->length, item->bytes, 0, (uint32_t)length);
    return true;
}

/* Returns whether `item` has the `trailing` section. If `specified`, first sets the section's selector bits, unless the
 * text specifies the selector. */
static bool select_trailing_data(const struct dp2_trailing_data *trailing, const struct field_target *item,
                                 bool specified)
{
    if (trailing->selector && specified && !is_specified(item, trailing->selector->name))
        store_field(trailing->selector, item->bytes, 0,
                    (dp2_get_field_value(trailing->selector, item->bytes, 0) & ~trailing->mask) | trailing->match);
    return dp2_has_trailing_data(trailing, item->bytes);
}

/* Appends a parsed item and its trailing data to the commands. */
static bool finish_item(struct assembler *assembler, struct token_builder *token, const struct field_target *targets)
{
    struct lexer *lexer = &assembler->lexer;
    struct byte_buffer *out = &assembler->pending.commands;
    const struct dp2_trailing_data *trailing_data = token->info->trailing_data;
    size_t start = out->size;
    byte_buffer_append(out, NULL, token->info->item.bytes);
    for (unsigned i = 0; trailing_data && trailing_data[i].name; i++) {
        const struct dp2_trailing_data *trailing = &trailing_data[i];
        bool specified = trailing->length ? lexer_is_at(lexer, LEXEME_OPEN_BRACE) : targets[1 + i].specified_mask != 0;
        bool present = select_trailing_data(trailing, targets, specified);
        if (!trailing->length && specified && !present)
            return lexer_fail_at(
                lexer, lexer->current, "expected no %s fields in an item with %s=%s", trailing->name,
                trailing->selector->name,
                dp2_format_value(trailing->selector->type, dp2_get_field_value(trailing->selector, targets->bytes, 0))
                    .text);
        if (!trailing->length && present)
            byte_buffer_append(out, targets[1 + i].bytes, trailing->unit.bytes);
        else if (specified && present)
            parse_trailing_data(assembler, trailing, targets);
        else if (present && trailing->length_bias && !is_specified(targets, trailing->length->name))
            store_field(trailing->length, targets->bytes, 0, trailing->length_bias);
    }
    if (lexer->failed || !check_capacity(assembler, out, 0))
        return false;
    memcpy(out->bytes + start, targets->bytes, token->info->item.bytes);
    mark_item_destination(assembler, token->opcode, targets->bytes);
    token->item_count++;
    return true;
}

static bool is_state_token(const struct token_builder *token)
{
    return token->opcode == DP2_OP_RENDERSTATE || token->opcode == DP2_OP_TEXTURESTAGESTATE;
}

/* A stage number with no state after it is an extra value, as in LODBias=1,5. */
static bool reject_unused_stage(struct assembler *assembler, const struct token_builder *token)
{
    return !token->unused_stage.start || token->item_count == 0 ||
           lexer_fail_at(&assembler->lexer, token->unused_stage,
                         "expected NAME=VALUE after this stage number; a state takes one value");
}

/* Parses NAME=VALUE, or the stage number for the following states. */
static bool parse_state(struct assembler *assembler, struct token_builder *token)
{
    struct lexer *lexer = &assembler->lexer;
    enum state_family family = token->opcode == DP2_OP_RENDERSTATE ? RENDER_STATES : STAGE_STATES;
    const struct capture_context *context = get_current_context(assembler);
    unsigned version = context ? context->version : UNKNOWN_CONTEXT_VERSION;
    uint32_t state, value;

    if (family == STAGE_STATES && (lexer_is_at(lexer, LEXEME_WORD) || lexer_accept_key(lexer, "stage"))) {
        if (!reject_unused_stage(assembler, token))
            return false;
        token->unused_stage = lexer->current;
        bool ok = parse_value(assembler, DP2_TYPE_UNSIGNED, 2, "the stage, or NAME=VALUE", &value);
        token->stage = (uint16_t)value;
        return ok;
    }
    if (!lexer_is_at(lexer, LEXEME_KEY) || !state_parse_name(family, lexer->word, &state)) {
        struct name_suggestion suggestion = {.input = dp2_skip_name_prefix(lexer->word)};
        state_add_name_candidates(family, &suggestion);
        return lexer_fail_expected_name(lexer, suggestion,
                                        family == RENDER_STATES ? "a render state, like ZFUNC=LESS"
                                                                : "a stage state or sampler field, like COLOROP=ADD");
    }
    lexer_advance(lexer);
    if (!lexer_is_at(lexer, LEXEME_WORD) || !state_parse_value(family, state, lexer->word, version, &value))
        return lexer_fail_expected_name(lexer, state_suggest_value(family, state, lexer->word, version), "%s for %s",
                                        state_describe_value(family, state, version).text,
                                        state_format_name(family, state).text);
    lexer_advance(lexer);
    struct dp2_state_item item = {family == RENDER_STATES ? state : token->stage | state << 16, value};
    byte_buffer_append(&assembler->pending.commands, &item, sizeof item);
    token->unused_stage.start = NULL;
    token->item_count++;
    return true;
}

static bool parse_item_block(struct assembler *assembler, struct token_builder *token)
{
    assert(lexer_is_at(&assembler->lexer, LEXEME_OPEN_BRACE));
    struct lexeme open_brace = assembler->lexer.current;
    lexer_advance(&assembler->lexer);
    while (has_next_element(assembler, open_brace)) {
        struct item_builder item;
        struct field_target targets[1 + DP2_MAX_TRAILING_SECTIONS] = {0};
        if (is_state_token(token)) {
            parse_state(assembler, token);
            continue;
        }
        start_item(token, &item, targets);
        if (parse_row(assembler, targets, 1 + DP2_MAX_TRAILING_SECTIONS))
            finish_item(assembler, token, targets);
    }
    return !assembler->lexer.failed;
}

static bool parse_states(struct assembler *assembler, struct token_builder *token, struct field_target *overrides)
{
    struct lexer *lexer = &assembler->lexer;
    while (lexer_is_at(lexer, LEXEME_WORD) || lexer_is_at(lexer, LEXEME_KEY))
        if (!accept_field(assembler, overrides, 1))
            parse_state(assembler, token);
    if (lexer_is_at(lexer, LEXEME_OPEN_BRACE))
        return parse_item_block(assembler, token);
    return !lexer->failed && (token->item_count > 0 || overrides->specified_mask || parse_state(assembler, token));
}

static bool parse_inline_vertices(struct assembler *assembler, struct token_builder *token, unsigned pad_bytes)
{
    struct byte_buffer *out = &assembler->pending.commands;
    uint32_t fvf = resolve_call_fields(assembler).fvf, vertex_bytes = get_fvf_layout(fvf).bytes;
    byte_buffer_append(out, token->overrides.pad, pad_bytes);
    size_t start = out->size;
    if (fvf == 0 && !is_specified(&assembler->pending.call_fields, "fvf"))
        return lexer_fail_at(&assembler->lexer, assembler->statement,
                             "expected a call line with fvf= before inline vertices");
    bool ok = parse_vertex_block(assembler, fvf, 0, out);
    token->item_count = vertex_bytes ? (out->size - start) / vertex_bytes : 0;
    return ok;
}

static bool parse_payload(struct assembler *assembler, struct token_builder *token, struct field_target *targets,
                          unsigned pad_bytes)
{
    const struct dp2_token_info *info = token->info;
    struct byte_buffer *out = &assembler->pending.commands;
    struct item_builder item;
    if (is_state_token(token))
        return parse_states(assembler, token, &targets[OVERRIDES]) && reject_unused_stage(assembler, token);
    start_item(token, &item, &targets[ITEM]);
    targets[ITEM].by_name_only = info->payload_header.bytes > 0;
    if (!parse_fields(assembler, targets, TARGET_COUNT))
        return false;
    byte_buffer_append(out, token->payload_header, info->payload_header.bytes);
    if (info->flags & DP2_TOKEN_INLINE)
        return parse_inline_vertices(assembler, token, pad_bytes);
    if (info->item.bytes == 0)
        return true;

    bool item_on_line =
        targets[ITEM].specified_mask || targets[ITEM + 1].specified_mask || targets[ITEM + 2].specified_mask;
    bool ok = true;
    if (!item_on_line && lexer_is_at(&assembler->lexer, LEXEME_OPEN_BRACE))
        ok = parse_item_block(assembler, token);
    else if (item_on_line)
        ok = finish_item(assembler, token, &targets[ITEM]);
    else if (!info->min_items && !is_specified(&targets[OVERRIDES], "n"))
        return lexer_fail_expected(&assembler->lexer, "%s= or a block of items", info->item.fields[0].name);
    if (token->item_count < info->min_items)
        byte_buffer_append(out, &token->overrides.unread, sizeof token->overrides.unread);
    return ok;
}

/* Infers the header's count from the items. A non-indexed draw uses all of the call's vertices from `start`. */
static bool infer_count(struct assembler *assembler, struct token_builder *token)
{
    const struct dp2_token_info *info = token->info;
    struct lexer *lexer = &assembler->lexer;
    uint32_t count = token->item_count - info->extra_items;
    if (token->item_count < info->extra_items || (token->opcode == DP2_OP_LINELIST_IMM && token->item_count % 2))
        return lexer_fail_at(lexer, assembler->statement, "expected another vertex in this %s", info->name);
    if (token->opcode == DP2_OP_LINELIST_IMM) {
        count /= 2;
    } else if (info->primitive && info->item.bytes == 0 && !(info->flags & DP2_TOKEN_INLINE)) {
        uint32_t vertices = resolve_call_fields(assembler).vertex_count, start = dp2_load16(token->payload_header);
        count = dp2_count_primitives(info->primitive, vertices > start ? vertices - start : 0);
        if (count == 0)
            return lexer_fail_at(lexer, assembler->statement,
                                 "expected enough vertices before this %s, or n=", info->name);
    }
    token->overrides.n = (uint16_t)count;
    return count <= DP2_MAX_COUNT ||
           lexer_fail_at(lexer, assembler->statement, "expected at most 65535 items in a token, found %u",
                         (unsigned)count);
}

bool assemble_token(struct assembler *assembler, uint8_t opcode)
{
    struct pending_call *pending = &assembler->pending;
    const struct dp2_token_info *info = &dp2_tokens[opcode];
    assert(info->name && info->payload_header.bytes <= MAX_LAYOUT_BYTES && info->item.bytes <= MAX_LAYOUT_BYTES);
    if (!begin_token(assembler))
        return false;
    pending->has_draws |= (info->flags & (DP2_TOKEN_DRAW | DP2_TOKEN_DRAW_ITEMS)) != 0;

    struct token_builder token = {opcode, info, pending->commands.size,
                                  .overrides.reserved = get_default_reserved_byte(opcode, pending->call.flags),
                                  .override_fields = {DP2_FIELD(struct token_overrides, n, UNSIGNED),
                                                      DP2_FIELD(struct token_overrides, reserved, UNSIGNED)}};
    unsigned pad_bytes = CAPTURE_PADDING(pending->call.phase + token.start);
    if (info->min_items)
        token.override_fields[2] = (struct dp2_field)DP2_FIELD(struct token_overrides, unread, SIGNED);
    else if (info->flags & DP2_TOKEN_INLINE && pad_bytes)
        token.override_fields[2] =
            (struct dp2_field){"pad", offsetof(struct token_overrides, pad), 1, pad_bytes, DP2_TYPE_HEX};
    set_defaults(opcode, token.payload_header, NULL);
    struct field_target targets[TARGET_COUNT] = {[PAYLOAD_HEADER] = {info->payload_header.fields, token.payload_header},
                                                 [OVERRIDES] = {token.override_fields, &token.overrides, true}};

    byte_buffer_append(&pending->commands, NULL, DP2_TOKEN_HEADER_BYTES);
    if (!parse_payload(assembler, &token, targets, pad_bytes) || !check_capacity(assembler, &pending->commands, 0) ||
        (!is_specified(&targets[OVERRIDES], "n") && !infer_count(assembler, &token)))
        return false;
    const uint8_t header[] = {opcode, token.overrides.reserved, token.overrides.n & 0xFF, token.overrides.n >> 8};
    assert(token.start + sizeof header <= pending->commands.size);
    memcpy(pending->commands.bytes + token.start, header, sizeof header);
    struct capture_context *context = get_current_context(assembler);
    if (context)
        update_bound_targets(context, opcode, pending->commands.bytes + token.start + sizeof header, token.item_count);
    return true;
}
