/* Parses values, structure fields and data blocks. */
#include "shader_text.h"
#include "text/assembler.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>

/* Accepts signed and unsigned values. A negative value needs a minus sign, so 0xffffffff does not fit in 2 bytes. */
static bool fits_in_bytes(uint32_t value, bool has_minus_sign, unsigned bytes)
{
    return bytes >= 4 || value >> 8 * bytes == 0 || (has_minus_sign && ~value >> (8 * bytes - 1) == 0);
}

bool parse_value(struct assembler *assembler, enum dp2_type type, unsigned bytes, const char *name, uint32_t *value)
{
    struct lexer *lexer = &assembler->lexer;
    *value = 0;
    if (!lexer_is_at(lexer, LEXEME_WORD) || !dp2_parse_value(type, lexer->word, value))
        return lexer_fail_expected_name(lexer, dp2_suggest_value(type, lexer->word), "%s for %s",
                                        dp2_describe_type(type).text, name);
    if (!fits_in_bytes(*value, lexer->word[0] == '-', bytes))
        return lexer_fail_expected(lexer, "a number of %u bits for %s", 8 * bytes, name);
    lexer_advance(lexer);
    return true;
}

void store_field(const struct dp2_field *field, void *bytes, unsigned index, uint32_t value)
{
    memcpy((uint8_t *)bytes + field->offset + (size_t)index * field->bytes, &value, field->bytes);
}

static uint32_t get_field_bit(const struct field_target *target, const char *name)
{
    for (unsigned i = 0; target->fields && target->fields[i].name; i++)
        if (strcmp(target->fields[i].name, name) == 0)
            return 1U << i;
    return 0;
}

bool is_specified(const struct field_target *target, const char *name)
{
    return target->specified_mask & get_field_bit(target, name);
}

void clear_specified(struct field_target *target, const char *name)
{
    target->specified_mask &= ~get_field_bit(target, name);
}

static bool parse_field(struct assembler *assembler, struct field_target *target, unsigned index)
{
    const struct dp2_field *field = &target->fields[index];
    if (target->specified_mask >> index & 1)
        return lexer_fail_at(&assembler->lexer, assembler->lexer.current, "%s is specified twice", field->name);
    target->specified_mask |= 1U << index;
    bool is_named = lexer_accept(&assembler->lexer, LEXEME_KEY);
    bool precedes_color =
        !is_named && field->type == DP2_TYPE_FLOAT && field[1].name && field[1].type == DP2_TYPE_COLOR;
    for (unsigned i = 0; i < field->count; i++) {
        uint32_t value;
        if (i > 0 && !lexer_is_at(&assembler->lexer, LEXEME_WORD))
            return lexer_fail_expected(&assembler->lexer, "%u numbers for %s", field->count, field->name);
        if (precedes_color && strncasecmp(assembler->lexer.word, "0x", 2) == 0)
            target->hex_float_field = field;
        target->last_value_line = assembler->lexer.current.line;
        if (!parse_value(assembler, field->type, field->bytes, field->name, &value))
            return false;
        store_field(field, target->bytes, i, value);
    }
    return true;
}

/* A triangle's edge flags must be named, so that several triangles can share a line. */
static bool is_next_positional(const struct field_target *target, unsigned index)
{
    return !target->by_name_only && !(target->specified_mask >> index & 1) &&
           target->fields[index].type != DP2_TYPE_EDGE_FLAGS;
}

bool accept_field(struct assembler *assembler, struct field_target *targets, size_t count)
{
    const struct lexer *lexer = &assembler->lexer;
    bool is_named = lexer_is_at(lexer, LEXEME_KEY);
    if (!is_named && !lexer_is_at(lexer, LEXEME_WORD))
        return false;
    for (struct field_target *target = targets; target < targets + count; target++)
        for (unsigned i = 0; target->fields && target->fields[i].name; i++)
            if (is_named ? strcasecmp(target->fields[i].name, lexer->word) == 0 : is_next_positional(target, i))
                return parse_field(assembler, target, i);
    return false;
}

bool reject_extra_arguments(struct assembler *assembler, const struct field_target *targets, size_t count)
{
    struct lexer *lexer = &assembler->lexer;
    if (!lexer_is_at(lexer, LEXEME_KEY) && !lexer_is_at(lexer, LEXEME_WORD))
        return !lexer->failed;
    char names[160] = "";
    struct name_suggestion suggestion = {.input = lexer->word};
    for (const struct field_target *target = targets; target < targets + count; target++) {
        for (unsigned i = 0; target->fields && target->fields[i].name; i++) {
            if (target->specified_mask >> i & 1)
                continue;
            snprintf(names + strlen(names), sizeof names - strlen(names), "%s= ", target->fields[i].name);
            name_suggestion_add_candidate(&suggestion, target->fields[i].name);
        }
    }
    name_suggestion_add_candidate(&suggestion, "png");
    return lexer_fail_expected_name(lexer, suggestion, "%s%sthe end of the line", names, names[0] ? "or " : "");
}

bool reject_shifted_color(struct assembler *assembler, const struct field_target *target, struct lexeme row)
{
    const struct dp2_field *float_field = target->hex_float_field;
    for (const struct dp2_field *field = float_field; field && field->name; field++)
        if (field->type == DP2_TYPE_COLOR && !is_specified(target, field->name))
            return lexer_fail_at(&assembler->lexer, row,
                                 "this row lacks a value: expected %u number%s for %s before the colour; "
                                 "write %s= if the 0x number is a float's bits",
                                 float_field->count, float_field->count == 1 ? "" : "s", float_field->name,
                                 float_field->name);
    return true;
}

bool parse_fields(struct assembler *assembler, struct field_target *targets, size_t count)
{
    while (accept_field(assembler, targets, count))
        continue;
    bool is_at_png = lexer_is_at(&assembler->lexer, LEXEME_KEY) && strcasecmp(assembler->lexer.word, "png") == 0;
    return is_at_png || reject_extra_arguments(assembler, targets, count);
}

bool has_next_element(struct assembler *assembler, struct lexeme open_brace)
{
    struct lexer *lexer = &assembler->lexer;
    lexer_skip_lines(lexer);
    if (lexer_is_at(lexer, LEXEME_END))
        return lexer_fail_at(lexer, open_brace, "expected a } for this {");
    return !lexer_accept(lexer, LEXEME_CLOSE_BRACE);
}

/* Rows that share a line must be complete. Otherwise the extra values of one row would form another row. */
static bool reject_extra_values(struct assembler *assembler, const struct field_target *target, struct lexeme row)
{
    for (unsigned i = 0; target->fields[i].name; i++)
        if (is_next_positional(target, i))
            return lexer_fail_at(
                &assembler->lexer, row,
                "expected the end of the row, found more values, too few for another row: %s is missing",
                target->fields[i].name);
    return true;
}

bool parse_row(struct assembler *assembler, struct field_target *targets, size_t count)
{
    struct lexer *lexer = &assembler->lexer;
    struct lexeme row = lexer->current;
    bool may_be_extra = row.start == assembler->next_row_on_line;
    if (!accept_field(assembler, targets, count))
        return reject_extra_arguments(assembler, targets, count) && lexer_fail_expected(lexer, "a value or }");
    do
        may_be_extra &= !lexer_is_at(lexer, LEXEME_KEY) && !lexer_is_at(lexer, LEXEME_OPEN_BRACE);
    while (accept_field(assembler, targets, count));
    if (!reject_shifted_color(assembler, targets, row) ||
        (may_be_extra && !reject_extra_values(assembler, targets, row)))
        return false;
    if (lexer_is_at(lexer, LEXEME_WORD) && lexer->current.line == row.line)
        assembler->next_row_on_line = lexer->current.start;
    return lexer_is_at(lexer, LEXEME_WORD) || reject_extra_arguments(assembler, targets, count);
}

static bool open_block(struct assembler *assembler, struct lexeme *open_brace)
{
    *open_brace = assembler->lexer.current;
    return lexer_accept(&assembler->lexer, LEXEME_OPEN_BRACE) || lexer_fail_expected(&assembler->lexer, "{");
}

/* After a trailing comma, a short row would take its missing values from the next line and shift all later vertices. */
static bool reject_shifted_vertex(struct lexer *lexer, const struct field_target *target, struct lexeme row)
{
    if (target->last_value_line == row.line || !lexer_is_at(lexer, LEXEME_WORD) ||
        lexer->current.line != target->last_value_line)
        return true;
    return lexer_fail_at(lexer, row,
                         "this line ends inside a vertex, which ends in the middle of line %u: "
                         "expected more values here, or a line end or ; after the vertex",
                         target->last_value_line);
}

static bool parse_vertex(struct assembler *assembler, const struct fvf_layout *layout, uint32_t stride,
                         struct byte_buffer *out)
{
    uint8_t vertex[MAX_LAYOUT_BYTES] = {0};
    for (const struct dp2_field *field = layout->fields; field->name; field++)
        if (field->type == DP2_TYPE_COLOR && strcmp(field->name, "diffuse") == 0)
            store_field(field, vertex, 0, UINT32_MAX);
    uint32_t padding_bytes = stride > layout->bytes ? stride - layout->bytes : 0;
    struct field_target target = {layout->fields, vertex};
    struct lexeme row = assembler->lexer.current;
    if (!parse_row(assembler, &target, 1) || !reject_shifted_vertex(&assembler->lexer, &target, row) ||
        !check_capacity(assembler, out, (uint64_t)layout->bytes + padding_bytes))
        return false;
    byte_buffer_append(out, vertex, layout->bytes);
    byte_buffer_append(out, NULL, padding_bytes);
    return true;
}

/* Parses vertex rows up to and including the block's `}`. */
static bool parse_vertices(struct assembler *assembler, struct lexeme open_brace, uint32_t fvf, uint32_t stride,
                           struct byte_buffer *out)
{
    struct fvf_layout layout = get_fvf_layout(fvf);
    while (has_next_element(assembler, open_brace)) {
        if (layout.bytes == 0)
            return lexer_fail_at(&assembler->lexer, open_brace, "expected a valid FVF for these vertices, found %s",
                                 dp2_format_value(DP2_TYPE_FVF, fvf).text);
        parse_vertex(assembler, &layout, stride, out);
    }
    return !assembler->lexer.failed && check_capacity(assembler, out, 0);
}

bool parse_vertex_block(struct assembler *assembler, uint32_t fvf, uint32_t stride, struct byte_buffer *out)
{
    struct lexeme open_brace;
    return open_block(assembler, &open_brace) && parse_vertices(assembler, open_brace, fvf, stride, out);
}

/* How the numbers of a data block are stored. */
struct data_unit {
    const char *name;
    uint8_t bytes;
    enum { UNIT_INTEGER, UNIT_FLOAT, UNIT_AUTO, UNIT_HEX } encoding;
};

static const struct data_unit units[] = {
    {"auto", 4, UNIT_AUTO}, {"u8", 1},           {"u16", 2}, {"u24", 3}, {"u32", 4}, {"i8", 1}, {"i16", 2}, {"i32", 4},
    {"f32", 4, UNIT_FLOAT}, {"hex", 1, UNIT_HEX}};

static bool accept_unit(struct lexer *lexer, const struct data_unit **unit)
{
    for (size_t i = 0; isalpha((uint8_t)lexer->word[0]) && i < sizeof units / sizeof *units; i++) {
        if (lexer_accept_word(lexer, units[i].name)) {
            *unit = &units[i];
            return true;
        }
    }
    return false;
}

static bool accept_declaration_keyword(struct assembler *assembler, struct byte_buffer *out)
{
    struct lexer *lexer = &assembler->lexer;
    const struct declaration_keyword *keyword = declaration_keywords;
    if (!isalpha((uint8_t)lexer->word[0]))
        return false;
    while (keyword->name && !lexer_accept_word(lexer, keyword->name))
        keyword++;
    if (!keyword->name)
        return false;
    uint32_t token = keyword->bits, value;
    for (const struct declaration_argument *argument = keyword->arguments; argument->width; argument++) {
        struct lexeme location = lexer->current;
        if (parse_value(assembler, argument->type, 4, keyword->name, &value) && value >> argument->width)
            lexer_fail_at(lexer, location, "expected a number below %u for %s, found %u", 1U << argument->width,
                          keyword->name, (unsigned)value);
        token |= value << argument->shift;
    }
    byte_buffer_append(out, &token, sizeof token);
    return true;
}

static int parse_hex_digit(char c)
{
    char lower = (char)(c | 0x20);
    return c >= '0' && c <= '9' ? c - '0' : lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

static bool parse_hex_bytes(struct assembler *assembler, struct byte_buffer *out)
{
    struct lexeme word = assembler->lexer.current;
    uint8_t *bytes = byte_buffer_extend(out, word.length / 2);
    if (!check_capacity(assembler, out, 0))
        return false;
    for (size_t i = 0; i < word.length; i += 2) {
        int high = parse_hex_digit(word.start[i]), low = i + 1 < word.length ? parse_hex_digit(word.start[i + 1]) : -1;
        if (high < 0 || low < 0)
            return lexer_fail_expected(&assembler->lexer, "pairs of hexadecimal digits");
        *bytes++ = (uint8_t)(high << 4 | low);
    }
    lexer_advance(&assembler->lexer);
    return true;
}

static struct name_suggestion suggest_data_keyword(const char *word)
{
    struct name_suggestion suggestion = {.input = word};
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        name_suggestion_add_candidate(&suggestion, units[i].name);
    for (const struct declaration_keyword *declaration = declaration_keywords; declaration->name; declaration++)
        name_suggestion_add_candidate(&suggestion, declaration->name);
    name_suggestion_add_candidate(&suggestion, "fvf");
    return suggestion;
}

/* Parses NUMBER or NUMBER*COUNT. */
static bool parse_repeated_number(struct assembler *assembler, const struct data_unit *unit, struct byte_buffer *out)
{
    struct lexer *lexer = &assembler->lexer;
    uint32_t value, repeat_count = 1;
    if (isalpha((uint8_t)lexer->word[0]) && !dp2_parse_value(DP2_TYPE_FLOAT, lexer->word, &value)) {
        struct name_suggestion suggestion = suggest_data_keyword(lexer->word);
        if (suggestion.hint[0])
            return lexer_fail_expected_name(lexer, suggestion, "a number, or a type such as u16");
    }
    char *star = strchr(lexer->word, '*');
    if (star) {
        *star = '\0';
        if (star[1] == '-' || !dp2_parse_value(DP2_TYPE_UNSIGNED, star + 1, &repeat_count))
            return lexer_fail_expected(lexer, "a count after *");
    }
    bool is_float = unit->encoding == UNIT_FLOAT || (unit->encoding == UNIT_AUTO && strchr(lexer->word, '.'));
    if (!parse_value(assembler, is_float ? DP2_TYPE_FLOAT : DP2_TYPE_UNSIGNED, unit->bytes,
                     unit->encoding == UNIT_AUTO ? "this data, or a float with a decimal point" : unit->name, &value) ||
        !check_capacity(assembler, out, (uint64_t)repeat_count * unit->bytes))
        return false;
    uint8_t *bytes = byte_buffer_extend(out, (size_t)repeat_count * unit->bytes);
    for (size_t i = 0; bytes && i < repeat_count; i++)
        memcpy(bytes + i * unit->bytes, &value, unit->bytes);
    return true;
}

bool parse_data_block(struct assembler *assembler, unsigned unit_bytes, struct byte_buffer *out)
{
    struct lexer *lexer = &assembler->lexer;
    const struct data_unit *unit = &units[unit_bytes];
    assert(unit_bytes == 0 || unit->bytes == unit_bytes);
    struct lexeme open_brace;
    uint32_t fvf;
    if (!open_block(assembler, &open_brace))
        return false;
    assembler->block_starts_with_unit = accept_unit(lexer, &unit);
    while (has_next_element(assembler, open_brace)) {
        if (lexer_accept_key(lexer, "fvf"))
            return parse_value(assembler, DP2_TYPE_FVF, 4, "fvf", &fvf) &&
                   parse_vertices(assembler, open_brace, fvf, 0, out);
        if (lexer_is_at(lexer, LEXEME_STRING))
            lexer_parse_string(lexer, out);
        else if (accept_unit(lexer, &unit) || accept_declaration_keyword(assembler, out))
            continue;
        else if (unit->encoding == UNIT_HEX && lexer_is_at(lexer, LEXEME_WORD))
            parse_hex_bytes(assembler, out);
        else
            parse_repeated_number(assembler, unit, out);
    }
    return !lexer->failed && check_capacity(assembler, out, 0);
}

/* Returns the location of the first word on the 1-based `line` of the block at the current lexeme. */
static struct lexeme find_block_line(const struct lexer *lexer, unsigned line)
{
    struct lexeme location = lexer->current;
    for (const char *cursor = location.start; line > 1 && cursor < lexer->end; cursor++) {
        if (*cursor == '\n' || (*cursor == '\r' && (cursor + 1 == lexer->end || cursor[1] != '\n'))) {
            location.start = cursor + 1;
            location.line++;
            line--;
        }
    }
    while (location.start < lexer->end && isblank((uint8_t)*location.start))
        location.start++;
    return location;
}

static bool assemble_shader(struct assembler *assembler, struct byte_buffer *text, struct byte_buffer *out)
{
    struct lexer *lexer = &assembler->lexer;
    struct lexer block_lexer = *lexer;
    if (!lexer_parse_shader_block(lexer, text) || !check_capacity(assembler, text, 0))
        return false;
    struct dp2_error error;
    size_t count;
    uint32_t *words = shader_assemble((const char *)text->bytes, text->size, &count, &error);
    if (!words)
        return error.status == DP2_STATUS_OUT_OF_MEMORY
                   ? fail_out_of_memory(assembler)
                   : lexer_fail_at(lexer, find_block_line(&block_lexer, error.line), "%s", error.message);
    byte_buffer_append(out, words, count * sizeof *words);
    free(words);
    return check_capacity(assembler, out, 0);
}

bool parse_shader_block(struct assembler *assembler, struct byte_buffer *out)
{
    if (!lexer_is_at_shader_block(&assembler->lexer))
        return parse_data_block(assembler, 0, out);
    struct byte_buffer text = {0};
    bool ok = assemble_shader(assembler, &text, out);
    byte_buffer_free(&text);
    return ok;
}
