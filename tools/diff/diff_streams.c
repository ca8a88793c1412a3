#include "capture_diff.h"
#include "decoded_fields.h"

#include <stdlib.h>

enum { MAX_LINE_LENGTH = 240, DEFAULT_VERSION = 9 };

static const char *const side_names[] = {"A", "B"};

struct cursor {
    struct capture_reader *reader;
    struct driver *driver; /* a dry run, which has executed the records before this one */
    struct capture_record record;
    bool ended, refused;
    struct driver_location location;
    bool token_is_reached; /* the driver executed the token at `location` */
};

static void execute_record(struct cursor *cursor)
{
    if (cursor->refused)
        driver_skip_record(cursor->driver);
    else
        driver_execute_record(cursor->driver, &cursor->record);
}

/* Executes the current record, and reads the next one that is compared. Returns false on a read error. */
static bool advance_cursor(struct cursor *cursor)
{
    if (cursor->record.tag)
        execute_record(cursor);
    struct capture_raw_record raw;
    enum dp2_status status;
    while ((status = capture_read(cursor->reader, &raw, &cursor->record)) == DP2_STATUS_OK) {
        cursor->refused = raw.was_still_drawing;
        cursor->location = (struct driver_location){0};
        bool may_be_skipped = (raw.tag & 0xFF) >= 'a';
        if (!may_be_skipped)
            return true;
        driver_skip_record(cursor->driver);
    }
    cursor->ended = true;
    return status == DP2_STATUS_END || status == DP2_STATUS_TRUNCATED;
}

static void find_token(void *user, struct driver_event *event)
{
    struct cursor *cursor = user;
    if (event->kind == DRIVER_TOKEN && event->location.offset == cursor->location.offset) {
        cursor->location.draw = event->location.draw;
        cursor->token_is_reached = true;
    }
}

/* Executes the current record to obtain its frame, record and draw numbers, and formats them. */
static struct string_buffer format_cursor_location(struct cursor *cursor)
{
    driver_set_hooks(cursor->driver, &(struct driver_hooks){.before = find_token, .user = cursor});
    execute_record(cursor);
    struct driver_location *location = &cursor->location;
    location->frame = driver_get_location(cursor->driver).frame;
    location->record = driver_get_location(cursor->driver).record;
    struct string_buffer text = format_location(location);
    bool is_draw = dp2_tokens[location->opcode].flags & (DP2_TOKEN_DRAW | DP2_TOKEN_DRAW_ITEMS);
    if (!location->in_token)
        string_append(&text, " (%s)", capture_format_tag(cursor->record.tag).text);
    else if (cursor->token_is_reached)
        string_append(&text, ", %sdraw %u", is_draw ? "" : "before ", location->draw);
    else
        string_append(&text, ", not executed");
    return text;
}

/* Returns the version of the call's context, which determines the names of filters. */
static unsigned get_call_version(const struct cursor *cursor)
{
    const struct driver_context *context = driver_find_context(cursor->driver, cursor->record.as.call.context);
    return context ? driver_get_state(context)->version : DEFAULT_VERSION;
}

static void list_group(void *user, const struct field_group *group)
{
    if (group->list_name)
        byte_buffer_printf(user, " %s[%u]", group->list_name, group->index);
    print_field_group((struct text_sink){.buffer = user}, group, " ");
    byte_buffer_append(user, "\n", 1);
}

/* Frees the two listings, and adds the first line that differs. */
static void add_first_lines(struct byte_buffer listings[2], struct property_tree *tree)
{
    size_t line = 0, offset = 0;
    char *a = byte_buffer_detach_string(&listings[0]), *b = byte_buffer_detach_string(&listings[1]);
    tree->out_of_memory |= !a || !b;
    for (; !tree->out_of_memory && a[offset] && a[offset] == b[offset]; offset++)
        line = a[offset] == '\n' ? offset + 1 : line;
    bool is_elided = offset - line > MAX_LINE_LENGTH;
    for (int side = 0; side < 2 && !tree->out_of_memory && (a[offset] || b[offset]); side++) {
        const char *text = (side ? b : a) + (is_elided ? offset - MAX_LINE_LENGTH / 2 : line);
        text += *text == ' ';
        size_t length = strcspn(text, "\n");
        tree_add_row(tree, FORMAT_STRING("%s has", side_names[side]), "%s%.*s%s",
                     is_elided ? "..."
                     : length  ? ""
                               : "no more",
                     (int)(length < MAX_LINE_LENGTH ? length : MAX_LINE_LENGTH), text,
                     length > MAX_LINE_LENGTH ? "..." : "");
    }
    free(a);
    free(b);
}

/* Opens a row with the location of each cursor. The caller closes it. */
static void add_location_rows(struct cursor cursors[2], const char *description, struct property_tree *tree)
{
    tree_begin_group(tree, "first token", "%s", description);
    for (int side = 0; side < 2; side++)
        tree_add_row(tree, side_names[side], "%s",
                     cursors[side].ended ? "the end of the capture" : format_cursor_location(&cursors[side]).text);
}

/* Returns the first offset at which `a` and `b` differ or one ends, or SIZE_MAX if they are equal. */
static size_t find_first_difference(const uint8_t *a, size_t a_bytes, const uint8_t *b, size_t b_bytes)
{
    if (a_bytes == b_bytes && (a_bytes == 0 || memcmp(a, b, a_bytes) == 0))
        return SIZE_MAX;
    size_t offset = 0;
    while (offset < a_bytes && offset < b_bytes && a[offset] == b[offset])
        offset++;
    return offset;
}

static size_t get_item_bytes(const struct dp2_token *token)
{
    return token->item_count ? token->bytes - DP2_TOKEN_HEADER_BYTES - (size_t)(token->items - token->payload_header)
                             : 0;
}

static bool are_tokens_equal(const struct dp2_token *a, const struct dp2_token *b)
{
    return a->opcode == b->opcode && (a->count == b->count || dp2_tokens[a->opcode].flags & DP2_TOKEN_ONE_ITEM) &&
           memcmp(a->payload_header, b->payload_header, dp2_tokens[a->opcode].payload_header.bytes) == 0 &&
           find_first_difference(a->items, get_item_bytes(a), b->items, get_item_bytes(b)) == SIZE_MAX;
}

static void add_token_rows(struct cursor cursors[2], const struct dp2_token tokens[2], struct property_tree *tree)
{
    struct byte_buffer listings[2] = {0};
    for (int side = 0; side < 2; side++)
        visit_token_fields(&tokens[side], cursors[side].record.as.call.fvf, get_call_version(&cursors[side]),
                           (struct field_visitor){list_group, &listings[side]});
    add_location_rows(cursors, tokens[0].opcode == tokens[1].opcode ? "the contents differ" : "the opcodes differ",
                      tree);
    add_first_lines(listings, tree);
    if (tokens[0].opcode == tokens[1].opcode && tokens[0].count != tokens[1].count)
        tree_add_row(tree, "counts", "%u and %u", tokens[0].count, tokens[1].count);
}

/* Each *_differ function returns true at a difference, and then leaves a row of `tree` open. */

static bool tokens_differ(struct cursor cursors[2], struct property_tree *tree)
{
    struct dp2_parser parsers[] = {dp2_make_call_parser(&cursors[0].record), dp2_make_call_parser(&cursors[1].record)};
    struct dp2_token tokens[2];
    for (;;) {
        for (int side = 0; side < 2; side++) {
            struct driver_location *location = &cursors[side].location;
            location->in_token = dp2_parse_next_token(&parsers[side], &tokens[side]);
            location->offset = location->in_token ? tokens[side].offset : 0;
            location->opcode = location->in_token ? tokens[side].opcode : 0;
        }
        if (!cursors[0].location.in_token || !cursors[1].location.in_token)
            break;
        if (!are_tokens_equal(&tokens[0], &tokens[1])) {
            add_token_rows(cursors, tokens, tree);
            return true;
        }
    }
    if (cursors[0].location.in_token != cursors[1].location.in_token)
        add_location_rows(
            cursors, FORMAT_STRING("%s's call has no more tokens", side_names[cursors[0].location.in_token]), tree);
    else if (find_first_difference(parsers[0].commands + parsers[0].offset, parsers[0].bytes - parsers[0].offset,
                                   parsers[1].commands + parsers[1].offset,
                                   parsers[1].bytes - parsers[1].offset) != SIZE_MAX)
        add_location_rows(cursors, "the bytes after the last token differ", tree);
    else
        return false;
    return true;
}

static bool fields_differ(struct cursor cursors[2], struct property_tree *tree)
{
    struct capture_record records[] = {cursors[0].record, cursors[1].record};
    if (records[0].tag == CAPTURE_DP2)
        records[1].as.call.phase = records[0].as.call.phase;
    if (memcmp(records[0].as.words, records[1].as.words, capture_field_bytes(records[0].tag)) == 0)
        return false;
    struct byte_buffer listings[2] = {0};
    for (int side = 0; side < 2; side++)
        visit_record_fields(&cursors[side].record, (struct field_visitor){list_group, &listings[side]});
    add_location_rows(cursors, "the records' fields differ", tree);
    add_first_lines(listings, tree);
    return true;
}

static bool vertices_differ(struct cursor cursors[2], struct property_tree *tree)
{
    const struct capture_record *a = &cursors[0].record, *b = &cursors[1].record;
    const struct capture_call *call = &a->as.call;
    size_t offset = find_first_difference(a->vertices, a->vertex_bytes, b->vertices, b->vertex_bytes);
    if (offset == SIZE_MAX)
        return false;
    size_t vertex = call->vertex_size ? offset / call->vertex_size : 0;
    struct byte_buffer listings[2] = {0};
    for (int side = 0; side < 2; side++) {
        struct field_visitor visitor = {list_group, &listings[side]};
        if ((vertex + 1) * call->vertex_size <= cursors[side].record.vertex_bytes)
            visit_vertices(cursors[side].record.vertices + vertex * call->vertex_size, 1, call->vertex_size, call->fvf,
                           visitor);
    }
    add_location_rows(cursors, FORMAT_STRING("the calls' vertex %zu differs", vertex), tree);
    add_first_lines(listings, tree);
    return true;
}

static bool records_differ(struct cursor cursors[2], struct property_tree *tree)
{
    const struct capture_record *a = &cursors[0].record, *b = &cursors[1].record;
    if (cursors[0].ended || cursors[1].ended || a->tag != b->tag) {
        add_location_rows(cursors, "the records differ", tree);
        return true;
    }
    if (a->tag == CAPTURE_DP2)
        return tokens_differ(cursors, tree) || fields_differ(cursors, tree) || vertices_differ(cursors, tree);
    if (fields_differ(cursors, tree))
        return true;
    size_t offset = find_first_difference(a->data, a->data_bytes, b->data, b->data_bytes);
    if (offset != SIZE_MAX)
        add_location_rows(cursors,
                          a->tag == CAPTURE_DATA
                              ? FORMAT_STRING("byte %zu of the data for handle %u differs", offset, a->as.box.handle)
                              : FORMAT_STRING("byte %zu of the data differs", offset),
                          tree);
    return offset != SIZE_MAX;
}

static enum diff_status compare_records(struct cursor cursors[2], struct property_tree *tree)
{
    while (advance_cursor(&cursors[0]) && advance_cursor(&cursors[1])) {
        if (cursors[0].ended && cursors[1].ended)
            return DIFF_SAME;
        if (records_differ(cursors, tree)) {
            tree_end_group(tree);
            return DIFF_DIFFERENT;
        }
    }
    return DIFF_FAILED;
}

enum diff_status diff_streams(struct capture_reader *const readers[2], struct hal_budget *budget,
                              struct property_tree *tree, struct dp2_error *error)
{
    const struct driver_options options = {.device = {.threads = 1, .budget = budget}, .dry_run = true};
    struct cursor cursors[] = {{readers[0], driver_create(&options)}, {readers[1], driver_create(&options)}};
    bool created = cursors[0].driver && cursors[1].driver;
    enum diff_status result = created ? compare_records(cursors, tree) : DIFF_FAILED;
    driver_destroy(cursors[0].driver);
    driver_destroy(cursors[1].driver);
    if (result != DIFF_FAILED && !tree->out_of_memory)
        return result;
    *error = *capture_get_error(readers[!is_fatal_error(capture_get_error(readers[0]))]);
    if (!is_fatal_error(error))
        dp2_fail_out_of_memory(error);
    return DIFF_FAILED;
}
