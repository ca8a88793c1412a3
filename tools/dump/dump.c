/* dp2 dump: iterates over records and tokens, and prints the text format. */
#include "dump/dump.h"

#include <inttypes.h>

/* Indents a token's continuation lines past the offset column. */
#define MARGIN "          "

void dump_record_fields(struct dump *dump, group_callback *callback)
{
    dump->out_of_memory |= !visit_record_fields(&dump->cursor.record, (struct field_visitor){callback, dump});
}

void dump_vertices(struct dump *dump, group_callback *callback)
{
    const struct capture_record *record = &dump->cursor.record;
    const struct capture_call *call = &record->as.call;
    if (dump->options->vertices && record->tag == CAPTURE_DP2 && !call->vertex_buffer)
        visit_vertices(record->vertices, call->vertex_count, call->vertex_size, call->fvf,
                       (struct field_visitor){callback, dump});
}

void dump_token_fields(struct dump *dump, group_callback *callback)
{
    const struct stream_cursor *cursor = &dump->cursor;
    dump->out_of_memory |= !visit_token_fields(&cursor->token, cursor->parser.fvf, cursor->version,
                                               (struct field_visitor){callback, dump});
}

static void print_group(void *user, const struct field_group *group)
{
    struct dump *dump = user;
    const struct stream_cursor *cursor = &dump->cursor;
    bool is_item = group->depth == 1 && strcmp(group->list_name, "items") == 0;
    if (group->depth == 1 && strcmp(group->list_name, "unread_rect") == 0)
        fputs("\n" MARGIN "  unread RECT (a CLEAR with n=0 still takes one):", dump->out);
    else if (is_item && cursor->token.item_count > 1)
        fputs("\n" MARGIN " ", dump->out);
    else if (!is_item && group->depth > 0)
        fprintf(dump->out, "\n" MARGIN "%*s%s[%" PRIu32 "]", 2 * (int)group->depth, "", group->list_name, group->index);
    print_field_group((struct text_sink){.file = dump->out}, group, MARGIN "      ");
}

static void print_record_text(struct dump *dump)
{
    const struct stream_cursor *cursor = &dump->cursor;
    fprintf(dump->out, "record %" PRIu64 " at %" PRIu64 ": %s", cursor->raw.index, cursor->raw.offset,
            capture_format_tag(cursor->raw.tag).text);
    dump_record_fields(dump, print_group);
    if (cursor->record.tag == CAPTURE_DP2 && cursor->skip_reason)
        fprintf(dump->out, " (not run: %s)", cursor->skip_reason);
    dump_vertices(dump, print_group);
    fputc('\n', dump->out);
}

static void print_token_text(struct dump *dump)
{
    const struct stream_cursor *cursor = &dump->cursor;
    fprintf(dump->out, "%8" PRIu32 "  %s n=%u", cursor->token.offset, dp2_tokens[cursor->token.opcode].name,
            cursor->token.count);
    if (cursor->next_draw == cursor->draw + 1)
        fprintf(dump->out, " (draw %" PRIu32 ")", cursor->draw);
    else if (cursor->next_draw != cursor->draw)
        fprintf(dump->out, " (draws %" PRIu32 "-%" PRIu32 ")", cursor->draw, cursor->next_draw - 1);
    dump_token_fields(dump, print_group);
    fputc('\n', dump->out);
}

static void print_stop_text(struct dump *dump)
{
    enum { MAX_PRINTED_BYTES = 16 };
    const struct dp2_parser *parser = &dump->cursor.parser;
    uint32_t remaining_bytes = parser->bytes - parser->offset;
    fprintf(dump->out, "%8" PRIu32 "  %s: %s; ddrval=%s\n" MARGIN "  %" PRIu32 " bytes are not run:", parser->offset,
            dp2_parser_has_error(parser) ? "FAULT" : "stop", dp2_describe_stop(parser).text,
            dp2_format_value(DP2_TYPE_RESULT, parser->ddrval).text, remaining_bytes);
    for (uint32_t i = 0; i < remaining_bytes && i < MAX_PRINTED_BYTES; i++)
        fprintf(dump->out, " %02x", parser->commands[parser->offset + i]);
    fputs(remaining_bytes > MAX_PRINTED_BYTES ? " ...\n" : "\n", dump->out);
}

static const struct dump_format *get_format(const struct dump *dump)
{
    static const struct dump_format text_format = {print_record_text, print_token_text, print_stop_text};
    return dump->options->json ? &json_format : &text_format;
}

static void print_tokens(struct dump *dump)
{
    while (!dump->out_of_memory && !ferror(dump->out) && cursor_next_token(&dump->cursor))
        get_format(dump)->print_token(dump);
    if (dump->cursor.parser.stop_reason != DP2_STOP_END)
        get_format(dump)->print_stop(dump);
}

static void finish_dump(struct dump *dump)
{
    cursor_finish(&dump->cursor);
    if (dump->out_of_memory)
        dp2_fail_out_of_memory(&dump->cursor.result->stop_reason);
}

void print_dump(struct capture_reader *reader, const struct dump_options *options, FILE *out,
                struct listing_result *result)
{
    struct dump dump = {{reader, result}, options, out};
    struct stream_cursor *cursor = &dump.cursor;
    *result = (struct listing_result){0};
    bool starts_frame = true;
    for (uint32_t selected_frame; !dump.out_of_memory && !ferror(out) && cursor_next_record(cursor);) {
        if (!frame_list_find_next(&options->frames, cursor->frame, &selected_frame)) {
            cursor->record.tag = 0;
            break;
        }
        if (selected_frame != cursor->frame)
            continue;
        if (starts_frame && !options->json)
            fprintf(out, "frame %" PRIu32 "\n", cursor->frame);
        starts_frame = cursor->record.tag == CAPTURE_FLIP;
        get_format(&dump)->print_record(&dump);
        if (cursor->record.tag == CAPTURE_DP2)
            print_tokens(&dump);
    }
    finish_dump(&dump);
}

void print_call_dump(const struct capture_record *call, unsigned version, const struct dump_options *options, FILE *out,
                     struct listing_result *result)
{
    struct dump dump = {{.result = result, .record = *call}, options, out};
    *result = (struct listing_result){0};
    cursor_start_call(&dump.cursor, version);
    print_tokens(&dump);
    finish_dump(&dump);
}
