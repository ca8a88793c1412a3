#include "decoded_fields.h"

#include "escape.h"
#include "shader_text.h"
#include "state_text.h"
#include "stream/record_layout.h"

#include <assert.h>
#include <stdlib.h>

/* Text is built in memory at several times the size of its input, so the input is cut at MAX_TEXT_BYTES. */
enum { VALUES_PER_ROW = 24, MATRIX_COLUMNS = 4, MAX_TEXT_BYTES = 1 << 20 };

static const char out_of_memory_text[] = "(out of memory)";

struct group_builder {
    struct field_group group;
    struct decoded_field fields[MAX_LAYOUT_FIELDS + 2];
};

uint32_t get_decoded_value(const struct decoded_field *field, uint32_t index)
{
    return dp2_load(field->values + (size_t)index * field->value_bytes, field->value_bytes);
}

static void start_group(struct group_builder *builder, unsigned depth, const char *list_name, uint32_t index)
{
    builder->group = (struct field_group){depth, list_name, index, builder->fields, 0};
}

static void add_field(struct group_builder *builder, struct decoded_field field)
{
    assert(builder->group.field_count < sizeof builder->fields / sizeof *builder->fields);
    builder->fields[builder->group.field_count++] = field;
}

static void add_fields(struct group_builder *builder, const struct dp2_field *fields, const uint8_t *bytes)
{
    for (const struct dp2_field *field = fields; field && field->name; field++)
        add_field(builder,
                  (struct decoded_field){field->name, field->type, bytes + field->offset, field->bytes, field->count});
}

static void add_number(struct group_builder *builder, const char *name, const uint32_t *value)
{
    add_field(builder, (struct decoded_field){name, DP2_TYPE_UNSIGNED, (const uint8_t *)value, 4, 1});
}

static void visit_list(struct field_visitor visitor, unsigned depth, const char *list_name,
                       const struct dp2_struct_layout *layout, const uint8_t *bytes, uint32_t count)
{
    struct group_builder builder;
    for (uint32_t i = 0; i < count; i++) {
        start_group(&builder, depth, list_name, i);
        add_fields(&builder, layout->fields, bytes + (size_t)i * layout->bytes);
        visitor.visit(visitor.user, &builder.group);
    }
}

bool visit_record_fields(const struct capture_record *record, struct field_visitor visitor)
{
    static const struct dp2_field unknown_expectation[] = {{"words", 0, 4, 6, DP2_TYPE_HEX}, {0}};
    const struct record_layout *layout = find_record_layout(record);
    struct group_builder builder;
    char *text = NULL;
    start_group(&builder, 0, NULL, 0);
    if (layout && layout->subkeyword)
        add_field(&builder, (struct decoded_field){"what", .text = layout->subkeyword});
    if (layout && record->tag == CAPTURE_SURF && layout->defaults.as.surface.kind == CAPTURE_BUFFER)
        add_field(&builder, (struct decoded_field){"kind", .text = "BUFFER"});
    add_fields(&builder,
               layout                        ? layout->fields
               : record->tag == CAPTURE_XPCT ? unknown_expectation
                                             : NULL,
               (const uint8_t *)&record->as);

    if (record->tag == CAPTURE_NOTE) {
        bool is_truncated = record->data_bytes > MAX_TEXT_BYTES;
        if (is_truncated)
            add_number(&builder, "data_bytes", &record->data_bytes);
        text = escape_text((const char *)record->data, is_truncated ? MAX_TEXT_BYTES : record->data_bytes);
        add_field(&builder, (struct decoded_field){"text", .text = text ? text : out_of_memory_text});
    } else if (record->tag == CAPTURE_PALT) {
        add_field(&builder, (struct decoded_field){"entries", DP2_TYPE_COLOR, record->data, 4, record->as.palette.count,
                                                   .is_list = true});
    } else if (record->tag == CAPTURE_RSLT && record->data_bytes > 0) {
        add_field(&builder, (struct decoded_field){"responses", DP2_TYPE_HEX, record->data, 4, record->data_bytes / 4,
                                                   .is_list = true});
    } else if (record->tag == CAPTURE_DP2 || record->data_bytes > 0) {
        add_number(&builder, record->tag == CAPTURE_DP2 ? "command_bytes" : "data_bytes", &record->data_bytes);
    }
    visitor.visit(visitor.user, &builder.group);
    bool ok = text || record->tag != CAPTURE_NOTE;
    free(text);
    return ok;
}

void visit_vertices(const uint8_t *vertices, uint32_t count, uint32_t stride, uint32_t fvf,
                    struct field_visitor visitor)
{
    struct fvf_layout layout = get_fvf_layout(fvf);
    if (layout.bytes > 0 && layout.bytes <= stride)
        visit_list(visitor, 1, "vertices", &(struct dp2_struct_layout){stride, layout.fields}, vertices, count);
}

static void visit_state(const struct dp2_token *token, uint32_t index, unsigned version, struct field_visitor visitor)
{
    const uint8_t *item = token->items + (size_t)index * token->item_bytes;
    enum state_family family = token->opcode == DP2_OP_RENDERSTATE ? RENDER_STATES : STAGE_STATES;
    uint32_t state = family == RENDER_STATES ? dp2_load32(item) : dp2_load16(item + 2);
    const struct dp2_state_info *info =
        family == RENDER_STATES ? dp2_get_render_state_info(state) : dp2_get_stage_state_info(state);
    struct dp2_value_string name = state_format_name(family, state),
                            text = state_format_value(family, state, dp2_load32(item + 4), version);
    struct decoded_field value = {name.text, dp2_get_state_type(info, version), item + 4, 4, 1};
    if (strcmp(text.text, dp2_format_value(value.type, dp2_load32(item + 4)).text) != 0)
        value.text = text.text;

    struct group_builder builder;
    start_group(&builder, 1, "items", index);
    if (family == STAGE_STATES)
        add_field(&builder, (struct decoded_field){"stage", DP2_TYPE_UNSIGNED, item, 2, 1});
    add_field(&builder, value);
    visitor.visit(visitor.user, &builder.group);
}

/* Returns text that the caller frees, or NULL if out of memory. */
static char *format_declaration(const uint8_t *bytes, size_t size)
{
    struct byte_buffer text = {0};
    for (size_t offset = 0; offset + 4 <= size && offset < MAX_TEXT_BYTES; byte_buffer_append(&text, "\n", 1))
        offset += format_declaration_line(&text, bytes + offset, size - offset);
    return byte_buffer_detach_string(&text);
}

/* Returns the assembly or an error message, which the caller frees, or NULL if out of memory. */
static char *format_shader(const uint8_t *bytes, size_t size)
{
    struct dp2_error error;
    char *text = shader_disassemble(bytes, size, &error);
    if (text || error.status == DP2_STATUS_OUT_OF_MEMORY)
        return text;
    return asprintf(&text, "not a shader: %s\n", error.message) >= 0 ? text : NULL;
}

static bool visit_trailing_data(const struct dp2_trailing_data *trailing, const uint8_t *bytes, uint32_t size,
                                struct field_visitor visitor)
{
    const struct dp2_field *first = trailing->unit.fields;
    bool is_text = trailing->content == DP2_TRAILING_SHADER || trailing->content == DP2_TRAILING_DX8_DECLARATION;
    if (!is_text && (first[1].name || first->count > 1)) {
        visit_list(visitor, 2, trailing->name, &trailing->unit, bytes, size / trailing->unit.bytes);
        return true;
    }
    struct decoded_field field = {
        is_text ? "text" : first->name, first->type, bytes, first->bytes, size / first->bytes, .is_list = true};
    char *text = NULL;
    if (is_text) {
        text = trailing->content == DP2_TRAILING_SHADER ? format_shader(bytes, size) : format_declaration(bytes, size);
        field.text = text ? text : out_of_memory_text;
    }
    visitor.visit(visitor.user, &(struct field_group){2, trailing->name, 0, &field, 1});
    bool ok = text || !is_text;
    free(text);
    return ok;
}

static bool visit_items(const struct dp2_token *token, struct field_visitor visitor)
{
    const struct dp2_token_info *info = &dp2_tokens[token->opcode];
    const uint8_t *item = token->items;
    bool ok = true;
    for (uint32_t i = 0; i < token->item_count; i++, item = dp2_get_next_item(token, item)) {
        struct group_builder builder;
        start_group(&builder, 1, token->opcode == DP2_OP_CLEAR ? "rects" : "items", i);
        add_fields(&builder, info->item.fields, item);
        visitor.visit(visitor.user, &builder.group);

        const uint8_t *bytes = item + info->item.bytes;
        for (const struct dp2_trailing_data *trailing = info->trailing_data; trailing && trailing->name;
             bytes += dp2_get_trailing_bytes(trailing++, item))
            if (dp2_get_trailing_bytes(trailing, item) > 0)
                ok &= visit_trailing_data(trailing, bytes, (uint32_t)dp2_get_trailing_bytes(trailing, item), visitor);
    }
    return ok;
}

bool visit_token_fields(const struct dp2_token *token, uint32_t fvf, unsigned version, struct field_visitor visitor)
{
    const struct dp2_token_info *info = &dp2_tokens[token->opcode];
    bool has_indices = is_index_layout(&info->item) && token->item_bytes == info->item.bytes;
    uint32_t pad_bytes = (uint32_t)(token->items - token->payload_header) - info->payload_header.bytes;
    struct group_builder builder;
    start_group(&builder, 0, NULL, 0);
    add_fields(&builder, info->payload_header.fields, token->payload_header);
    if (pad_bytes > 0)
        add_number(&builder, "pad_bytes", &pad_bytes);
    if (has_indices)
        add_field(&builder, (struct decoded_field){"indices", DP2_TYPE_UNSIGNED, token->items, 2,
                                                   token->item_count * info->item.fields->count, .is_list = true});
    if (builder.group.field_count > 0)
        visitor.visit(visitor.user, &builder.group);

    if (info->flags & DP2_TOKEN_INLINE) {
        visit_vertices(token->items, token->item_count, token->item_bytes, fvf, visitor);
    } else if (token->item_count < info->min_items) {
        const struct dp2_field unread_fields[] = {{"junk", 0, 4, 4, DP2_TYPE_HEX}, {0}};
        visit_list(visitor, 1, "unread_rect", &(struct dp2_struct_layout){info->item.bytes, unread_fields},
                   token->items, 1);
    } else if (token->opcode == DP2_OP_RENDERSTATE || token->opcode == DP2_OP_TEXTURESTAGESTATE) {
        for (uint32_t i = 0; i < token->item_count; i++)
            visit_state(token, i, version, visitor);
    } else if (!has_indices) {
        return visit_items(token, visitor);
    }
    return true;
}

static void print_text_lines(struct text_sink out, const char *text, const char *indent)
{
    for (const char *line = text; *line; line += strcspn(line, "\n"), line += *line == '\n') {
        text_sink_write_string(out, "\n");
        text_sink_write_string(out, indent);
        text_sink_write(out, line, strcspn(line, "\n"));
    }
}

/* Indices are most of a dump, so they are written in batches. */
void print_unsigned_values(struct text_sink out, const struct decoded_field *field, uint32_t first, uint32_t end)
{
    assert(first <= end && end <= field->count);
    char text[1024], *cursor = text;
    for (uint32_t i = first; i < end; i++) {
        *cursor = ',';
        cursor = dp2_write_decimal(cursor + (i > first), get_decoded_value(field, i), 1);
        if (i + 1 == end || text + sizeof text - cursor <= DP2_DECIMAL_BYTES) {
            text_sink_write(out, text, (size_t)(cursor - text));
            cursor = text;
        }
    }
}

static void print_row(struct text_sink out, const struct decoded_field *field, uint32_t first, uint32_t end)
{
    if (field->is_list && field->type == DP2_TYPE_UNSIGNED) {
        print_unsigned_values(out, field, first, end);
        return;
    }
    for (uint32_t i = first; i < end; i++) {
        if (i > first)
            text_sink_write_string(out, field->is_list || i % MATRIX_COLUMNS ? "," : ", ");
        text_sink_write_string(out, dp2_format_value(field->type, get_decoded_value(field, i)).text);
    }
}

void print_field_group(struct text_sink out, const struct field_group *group, const char *indent)
{
    for (const struct decoded_field *field = group->fields; field < group->fields + group->field_count; field++) {
        if (field->text && strchr(field->text, '\n')) {
            print_text_lines(out, field->text, indent);
            continue;
        }
        text_sink_write_string(out, " ");
        text_sink_write_string(out, field->name);
        text_sink_write_string(out, "=");
        if (field->text) {
            text_sink_write_string(out, field->text);
            continue;
        }
        for (uint32_t first = 0; first < field->count; first += VALUES_PER_ROW) {
            if (field->count > VALUES_PER_ROW) {
                text_sink_write_string(out, first ? ",\n" : "\n");
                text_sink_write_string(out, indent);
            }
            print_row(out, field, first, field->count - first < VALUES_PER_ROW ? field->count : first + VALUES_PER_ROW);
        }
    }
}
