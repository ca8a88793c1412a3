/* dp2 dump --json, as JSON Lines. The output is streamed, because one record can hold millions of numbers. */
#include "dump/dump.h"

#include <assert.h>
#include <jansson.h>
#include <math.h>

/* Keys and formatted values never need escaping. */
static void print_quoted(FILE *out, const char *word)
{
    putc_unlocked('"', out);
    fputs_unlocked(word, out);
    putc_unlocked('"', out);
}

static void print_key(FILE *out, char separator, const char *key)
{
    putc_unlocked(separator, out);
    print_quoted(out, key);
    putc_unlocked(':', out);
}

static void print_number(FILE *out, char separator, const char *key, uint64_t number)
{
    char digits[DP2_DECIMAL_BYTES];
    print_key(out, separator, key);
    dp2_write_decimal(digits, number, 1);
    fputs_unlocked(digits, out);
}

static void print_string(struct dump *dump, char separator, const char *key, const char *text)
{
    print_key(dump->out, separator, key);
    json_t *string = json_string(text);
    dump->out_of_memory |= json_dumpf(string, dump->out, JSON_ENCODE_ANY) != 0 && !ferror(dump->out);
    json_decref(string);
}

static void print_value(FILE *out, enum dp2_type type, uint32_t value)
{
    struct dp2_value_string string = dp2_format_value(type, value);
    if (type == DP2_TYPE_SIGNED) {
        fputs_unlocked(string.text, out);
    } else if (type == DP2_TYPE_FLOAT && isfinite(dp2_bits_to_float(value))) {
        fputs_unlocked(string.text, out);
        if (!strpbrk(string.text, ".e"))
            fputs_unlocked(".0", out);
    } else {
        print_quoted(out, string.text + (type == DP2_TYPE_COLOR ? strlen("0x") : 0));
    }
}

static void print_field(struct dump *dump, char separator, const struct decoded_field *field)
{
    if (field->text) {
        print_string(dump, separator, field->name, field->text);
        return;
    }
    FILE *out = dump->out;
    bool is_array = field->count != 1 || field->is_list;
    print_key(out, separator, field->name);
    if (is_array)
        putc_unlocked('[', out);
    if (field->type == DP2_TYPE_UNSIGNED || field->type == DP2_TYPE_SURFACE || field->type == DP2_TYPE_HEX) {
        print_unsigned_values((struct text_sink){.file = out}, field, 0, field->count);
    } else {
        for (uint32_t i = 0; i < field->count; i++) {
            if (i > 0)
                putc_unlocked(',', out);
            print_value(out, field->type, get_decoded_value(field, i));
        }
    }
    if (is_array)
        putc_unlocked(']', out);
}

static void close_lists(struct dump *dump, unsigned depth)
{
    for (; dump->json_depth > depth; dump->json_depth--)
        fputs_unlocked("}]", dump->out);
}

/* A group in a list always has a field, which opens its object. */
static void print_group(void *user, const struct field_group *group)
{
    struct dump *dump = user;
    assert(group->depth == 0 || group->list_name);
    if (group->depth > 0 && group->index == 0) {
        close_lists(dump, group->depth - 1);
        print_key(dump->out, ',', group->list_name);
        putc_unlocked('[', dump->out);
        dump->json_depth = group->depth;
    } else if (group->depth > 0) {
        close_lists(dump, group->depth);
        fputs_unlocked("},", dump->out);
    }
    for (unsigned i = 0; i < group->field_count; i++)
        print_field(dump, i == 0 && group->depth > 0 ? '{' : ',', &group->fields[i]);
}

static void start_line(struct dump *dump, const char *offset_key, uint64_t offset)
{
    const struct stream_cursor *cursor = &dump->cursor;
    if (cursor->reader) {
        print_number(dump->out, '{', "frame", cursor->frame);
        print_number(dump->out, ',', "record", cursor->raw.index);
    }
    print_number(dump->out, cursor->reader ? ',' : '{', offset_key, offset);
}

static void finish_line(struct dump *dump)
{
    close_lists(dump, 0);
    fputs_unlocked("}\n", dump->out);
}

static void print_record_json(struct dump *dump)
{
    const struct stream_cursor *cursor = &dump->cursor;
    start_line(dump, "byte", cursor->raw.offset);
    print_string(dump, ',', "tag", capture_format_tag(cursor->raw.tag).text);
    dump_record_fields(dump, print_group);
    if (cursor->record.tag == CAPTURE_DP2 && cursor->skip_reason)
        print_string(dump, ',', "not_run", cursor->skip_reason);
    dump_vertices(dump, print_group);
    finish_line(dump);
}

static void print_token_json(struct dump *dump)
{
    const struct stream_cursor *cursor = &dump->cursor;
    start_line(dump, "offset", cursor->token.offset);
    print_key(dump->out, ',', "token");
    print_quoted(dump->out, dp2_tokens[cursor->token.opcode].name);
    print_number(dump->out, ',', "n", cursor->token.count);
    if (cursor->next_draw != cursor->draw)
        print_number(dump->out, ',', "draw", cursor->draw);
    dump_token_fields(dump, print_group);
    finish_line(dump);
}

static void print_stop_json(struct dump *dump)
{
    const struct dp2_parser *parser = &dump->cursor.parser;
    start_line(dump, "offset", parser->offset);
    print_string(dump, ',', dp2_parser_has_error(parser) ? "fault" : "stop", dp2_describe_stop(parser).text);
    print_key(dump->out, ',', "ddrval");
    print_value(dump->out, DP2_TYPE_RESULT, parser->ddrval);
    finish_line(dump);
}

const struct dump_format json_format = {print_record_json, print_token_json, print_stop_json};
