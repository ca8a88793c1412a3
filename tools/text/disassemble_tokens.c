/* Prints calls, tokens and data blocks as text. */
#include "dp2_vertex_layout.h"
#include "shader_text.h"
#include "state_text.h"
#include "stream/record_layout.h"
#include "text/disassemble.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    INDENT = 4,
    MATRIX_COLUMNS = 4,
    HEX_ROW_BYTES = 48,
    WORDS_PER_ROW = 8,
    INDICES_PER_ROW = 18,
    STATES_PER_LINE = 4
};

static void start_line(FILE *out, unsigned depth)
{
    fputc('\n', out);
    for (unsigned i = 0; i < INDENT * depth; i++)
        putc_unlocked(' ', out);
}

static void close_block(FILE *out, unsigned depth)
{
    start_line(out, depth);
    fputc('}', out);
}

static void print_values(FILE *out, const struct dp2_field *field, const uint8_t *bytes, char separator)
{
    for (unsigned i = 0; i < field->count; i++) {
        if (i > 0)
            putc_unlocked(separator, out);
        if (i > 0 && i % MATRIX_COLUMNS == 0)
            putc_unlocked(' ', out);
        fputs(dp2_format_value(field->type, dp2_get_field_value(field, bytes, i)).text, out);
    }
}

void print_named_field(FILE *out, const struct dp2_field *field, const uint8_t *bytes)
{
    fprintf(out, " %s=", field->name);
    print_values(out, field, bytes, ',');
}

static void print_named_fields(FILE *out, const struct dp2_field *fields, const uint8_t *bytes)
{
    for (; fields && fields->name; fields++)
        print_named_field(out, fields, bytes);
}

/* Indents by one column less, because each field starts with a space. */
static void start_field_line(FILE *out, unsigned depth)
{
    assert(depth > 0);
    fprintf(out, "\n%*s", (int)(INDENT * depth - 1), "");
}

void print_hex_block(FILE *out, const uint8_t *bytes, size_t size, unsigned depth)
{
    bool on_one_line = size <= HEX_ROW_BYTES / 2;
    fputs(size ? " { hex" : " {", out);
    for (size_t offset = 0; offset < size;) {
        char row[2 * HEX_ROW_BYTES], *digit = row;
        for (; digit < row + sizeof row && offset < size; offset++) {
            *digit++ = "0123456789abcdef"[bytes[offset] >> 4];
            *digit++ = "0123456789abcdef"[bytes[offset] & 15];
        }
        on_one_line ? (void)fputc(' ', out) : start_line(out, depth + 1);
        fwrite(row, 1, (size_t)(digit - row), out);
    }
    on_one_line ? (void)fputs(" }", out) : close_block(out, depth);
}

void print_word_block(FILE *out, const uint8_t *bytes, size_t size, unsigned depth)
{
    if (size % 4 != 0 || size == 0) {
        print_hex_block(out, bytes, size, depth);
        return;
    }
    fputs(" { auto", out);
    for (size_t i = 0; i < size / 4; i++) {
        if (i % WORDS_PER_ROW == 0)
            start_field_line(out, depth + 1);
        fprintf(out, " %s", format_data_word(dp2_load32(bytes + 4 * i)).text);
    }
    close_block(out, depth);
}

bool print_vertex_block(FILE *out, const uint8_t *bytes, size_t size, uint32_t fvf, const char *label, unsigned depth)
{
    struct fvf_layout layout = get_fvf_layout(fvf);
    if (layout.bytes == 0 || size % layout.bytes != 0)
        return false;
    fputs(label, out);
    for (size_t offset = 0; offset < size; offset += layout.bytes) {
        start_line(out, depth + 1);
        for (const struct dp2_field *field = layout.fields; field->name; field++) {
            fputs(field == layout.fields ? "" : "  ", out);
            print_values(out, field, bytes + offset, ' ');
        }
    }
    close_block(out, depth);
    return true;
}

/* Elements with a single field are printed in rows, without the field's name. */
static void print_element_block(FILE *out, const struct dp2_struct_layout *element, const uint8_t *bytes, size_t count,
                                unsigned depth)
{
    const struct dp2_field *single_field = element->fields[1].name ? NULL : element->fields;
    size_t per_row = !single_field              ? 1
                     : is_index_layout(element) ? INDICES_PER_ROW / single_field->count
                     : single_field->count > 1  ? 1
                                                : WORDS_PER_ROW;
    bool on_one_line = single_field && count <= per_row;
    fputs(" {", out);
    for (size_t i = 0; i < count; i++, bytes += element->bytes) {
        if (!on_one_line && i % per_row == 0)
            start_field_line(out, depth + 1);
        if (single_field) {
            fputs(single_field->count > 1 && i % per_row ? "  " : " ", out);
            print_values(out, single_field, bytes, ' ');
        } else {
            print_named_fields(out, element->fields, bytes);
        }
    }
    on_one_line ? (void)fputs(" }", out) : close_block(out, depth);
}

/* Returns false if out of memory. */
static bool print_declaration_block(FILE *out, const uint8_t *bytes, size_t size, unsigned depth)
{
    if (size % 4 != 0) {
        print_hex_block(out, bytes, size, depth);
        return true;
    }
    struct byte_buffer line = {0};
    fputs(" {", out);
    for (size_t offset = 0; offset < size && !line.failed; line.size = 0) {
        offset += format_declaration_line(&line, bytes + offset, size - offset);
        start_line(out, depth + 1);
        if (!line.failed)
            fwrite(line.bytes, 1, line.size, out);
    }
    close_block(out, depth);
    bool ok = !line.failed;
    byte_buffer_free(&line);
    return ok;
}

/* Prints assembly if it assembles to the same bytes, and otherwise data words. Returns false if out of memory. */
static bool print_shader_block(FILE *out, const uint8_t *bytes, size_t size, unsigned depth)
{
    struct dp2_error error = {0};
    size_t count = 0;
    char *text = shader_disassemble(bytes, size, &error);
    uint32_t *words = text ? shader_assemble(text, strlen(text), &count, &error) : NULL;
    if (words && count * sizeof *words == size && memcmp(words, bytes, size) == 0 && !strpbrk(text, "#;}")) {
        fputs(" {", out);
        for (const char *line = text; *line; line += strcspn(line, "\n") + 1) {
            start_line(out, depth + 1);
            fwrite(line, 1, strcspn(line, "\n"), out);
        }
        close_block(out, depth);
    } else {
        print_word_block(out, bytes, size, depth);
    }
    free(words);
    free(text);
    return error.status != DP2_STATUS_OUT_OF_MEMORY;
}

static bool print_item(FILE *out, const struct dp2_token_info *info, const uint8_t *item, unsigned depth)
{
    for (const struct dp2_field *field = info->item.fields; field->name; field++) {
        bool implied = false;
        for (const struct dp2_trailing_data *trailing = info->trailing_data; trailing && trailing->name; trailing++)
            implied |= trailing->length == field && dp2_has_trailing_data(trailing, item);
        if (!implied)
            print_named_field(out, field, item);
    }
    const uint8_t *bytes = item + info->item.bytes;
    bool ok = true;
    for (const struct dp2_trailing_data *trailing = info->trailing_data; ok && trailing && trailing->name;
         bytes += dp2_get_trailing_bytes(trailing++, item)) {
        size_t size = dp2_get_trailing_bytes(trailing, item);
        if (!dp2_has_trailing_data(trailing, item))
            continue;
        if (!trailing->length)
            print_named_fields(out, trailing->unit.fields, bytes);
        else if (trailing->content == DP2_TRAILING_FIELDS)
            print_element_block(out, &trailing->unit, bytes, size / trailing->unit.bytes, depth);
        else if (trailing->content == DP2_TRAILING_DX8_DECLARATION)
            ok = print_declaration_block(out, bytes, size, depth);
        else if (trailing->content == DP2_TRAILING_BYTES || size == 0)
            print_hex_block(out, bytes, size, depth);
        else
            ok = print_shader_block(out, bytes, size, depth);
    }
    return ok;
}

static bool print_items(FILE *out, const struct dp2_token *token, unsigned depth)
{
    const struct dp2_token_info *info = &dp2_tokens[token->opcode];
    if (token->item_count == 1 && info->payload_header.bytes == 0)
        return print_item(out, info, token->items, depth);
    if (!info->trailing_data) {
        print_element_block(out, &info->item, token->items, token->item_count, depth);
        return true;
    }
    const uint8_t *item = token->items;
    fputs(" {", out);
    for (uint32_t i = 0; i < token->item_count; i++, item = dp2_get_next_item(token, item)) {
        start_field_line(out, depth + 1);
        if (!print_item(out, info, item, depth + 1))
            return false;
    }
    close_block(out, depth);
    return true;
}

static void print_states(FILE *out, const struct dp2_token *token, unsigned version, unsigned depth)
{
    enum state_family family = token->opcode == DP2_OP_RENDERSTATE ? RENDER_STATES : STAGE_STATES;
    bool in_block = token->item_count == 0 || token->item_count > STATES_PER_LINE;
    int last_stage = -1;
    fputs(in_block ? " {" : "", out);
    for (const uint8_t *item = token->items; item < token->items + 8 * (size_t)token->item_count; item += 8) {
        uint32_t state = family == RENDER_STATES ? dp2_load32(item) : dp2_load16(item + 2);
        if (in_block)
            start_field_line(out, depth + 1);
        if (family == STAGE_STATES && (in_block || dp2_load16(item) != last_stage))
            fprintf(out, " %d", last_stage = dp2_load16(item));
        fprintf(out, " %s=%s", state_format_name(family, state).text,
                state_format_value(family, state, dp2_load32(item + 4), version).text);
    }
    if (in_block)
        close_block(out, depth);
}

static bool is_all_zero(const uint8_t *bytes, size_t size)
{
    while (size > 0 && bytes[size - 1] == 0)
        size--;
    return size == 0;
}

/* Prints the header and padding values that the assembler cannot infer from the fields and items. */
static void print_overrides(FILE *out, const struct dp2_token *token, const struct capture_call *call)
{
    const struct dp2_token_info *info = &dp2_tokens[token->opcode];
    const uint8_t *pad = token->payload_header + info->payload_header.bytes;
    bool has_no_items = info->item.bytes == 0 && !(info->flags & DP2_TOKEN_INLINE);
    if (has_no_items ? info->primitive || token->count : info->flags & DP2_TOKEN_ONE_ITEM && token->count != 1)
        fprintf(out, " n=%u", token->count);
    if (token->reserved != get_default_reserved_byte(token->opcode, call->flags))
        fprintf(out, " reserved=%u", token->reserved);
    if (!is_all_zero(pad, (size_t)(token->items - pad)))
        print_named_field(out, &(struct dp2_field){"pad", 0, 1, token->items - pad, DP2_TYPE_HEX}, pad);
    if (token->item_count < info->min_items && !is_all_zero(token->items, info->item.bytes))
        print_named_field(out, &(struct dp2_field){"unread", 0, 4, 4, DP2_TYPE_HEX}, token->items);
}

static bool print_token(FILE *out, const struct dp2_token *token, const struct capture_call *call, unsigned version)
{
    const unsigned depth = 1;
    const struct dp2_token_info *info = &dp2_tokens[token->opcode];
    bool is_inline = info->flags & DP2_TOKEN_INLINE, ok = true;
    fprintf(out, "%*s", (int)(INDENT * depth), "");
    if (is_inline ? token->item_bytes == 0 : token->item_bytes != info->item.bytes) {
        fputs("bytes", out);
        print_hex_block(out, token->payload_header - DP2_TOKEN_HEADER_BYTES, token->bytes, depth);
        fprintf(out, " # %s\n", info->name);
        return true;
    }
    fputs(info->name, out);
    print_named_fields(out, info->payload_header.fields, token->payload_header);
    print_overrides(out, token, call);
    if (is_inline)
        print_vertex_block(out, token->items, (size_t)token->item_count * token->item_bytes, call->fvf, " {", depth);
    else if (token->opcode == DP2_OP_RENDERSTATE || token->opcode == DP2_OP_TEXTURESTAGESTATE)
        print_states(out, token, version, depth);
    else if (info->item.bytes > 0 && token->item_count >= info->min_items)
        ok = print_items(out, token, depth);
    fputc('\n', out);
    return ok;
}

bool print_call_body(FILE *out, const struct capture_record *record, unsigned version)
{
    assert(record->tag == CAPTURE_DP2);
    const struct capture_call *call = &record->as.call;
    if (record->vertex_bytes > 0) {
        char label[sizeof(struct dp2_value_string) + 4];
        snprintf(label, sizeof label, " %s {", dp2_format_value(DP2_TYPE_FVF, call->fvf).text);
        fprintf(out, "%*svertices", INDENT, "");
        if (call->vertex_size != dp2_get_fvf_bytes(call->fvf) ||
            !print_vertex_block(out, record->vertices, record->vertex_bytes, call->fvf, label, 1))
            print_word_block(out, record->vertices, record->vertex_bytes, 1);
        fputc('\n', out);
    }
    struct dp2_parser parser = dp2_make_call_parser(record);
    parser.include_runtime_tokens = true;
    for (struct dp2_token token; dp2_parse_next_token(&parser, &token);)
        if (!print_token(out, &token, call, version))
            return false;
    if (dp2_parser_has_error(&parser)) {
        fprintf(out, "%*s# At offset %" PRIu32 ", %s.\n%*sbytes", INDENT, "", parser.offset,
                dp2_describe_stop(&parser).text, INDENT, "");
        print_hex_block(out, parser.commands + parser.offset, parser.bytes - parser.offset, 1);
        fputc('\n', out);
    }
    return true;
}
