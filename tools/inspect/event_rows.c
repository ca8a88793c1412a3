#include "inspect/inspector.h"

#include "decoded_fields.h"
#include "inspect/formatting.h"

/* Limits on the rows of one token; `dp2 dump` lists everything. */
enum { MAX_LISTED_GROUPS = 256, MAX_LISTED_LINES = 256, MAX_LISTED_NUMBERS = 24, MATRIX_DIMENSION = 4 };

struct field_list_context {
    struct property_tree *rows;
    bool has_one_item;
    unsigned group_count;
};

static bool is_matrix(const struct decoded_field *field)
{
    return !field->text && field->type == DP2_TYPE_FLOAT && field->count == MATRIX_DIMENSION * MATRIX_DIMENSION;
}

static void add_numbers(struct string_buffer *line, const struct decoded_field *field, uint32_t first, uint32_t count)
{
    for (uint32_t i = 0; i < count && i < MAX_LISTED_NUMBERS; i++)
        string_append(line, "%s%s", i ? " " : "",
                      dp2_format_value(field->type, get_decoded_value(field, first + i)).text);
    if (count > MAX_LISTED_NUMBERS)
        string_append(line, " ... (%u in total)", count);
}

/* A stage state is decoded as two fields, and shown as one: COLOROP[0]. */
static bool is_stage_state(const struct field_group *group)
{
    return group->field_count == 2 && !strcmp(group->fields[0].name, "stage");
}

static struct string_buffer format_field_name(const struct field_group *group, unsigned field)
{
    const char *name = group->fields[field].name;
    return is_stage_state(group) ? string_format("%s[%u]", name, get_decoded_value(group->fields, 0))
                                 : string_format("%s", name);
}

static void append_group_text(void *user, const struct field_group *group)
{
    struct string_buffer *line = user;
    const char *separator = line->length ? ", " : "";
    for (unsigned i = is_stage_state(group); i < group->field_count && line->length + 1 < sizeof line->text; i++) {
        const struct decoded_field *field = &group->fields[i];
        if (is_matrix(field))
            continue;
        string_append(line, "%s%s=", separator, format_field_name(group, i).text);
        if (field->text)
            string_append(line, "%.*s", (int)strcspn(field->text, "\n"), field->text);
        else
            add_numbers(line, field, 0, field->count);
        separator = " ";
    }
}

static void add_field(struct property_tree *rows, const char *name, const struct decoded_field *field)
{
    const char *text = field->text;
    for (unsigned line = 0; text && *text && line < MAX_LISTED_LINES; line++) {
        size_t length = strcspn(text, "\n");
        tree_add_row(rows, line ? "" : name, "%.*s", (int)length, text);
        text += length + (text[length] == '\n');
    }
    uint32_t width = is_matrix(field) ? MATRIX_DIMENSION : field->count;
    for (uint32_t first = 0; !field->text && first < field->count; first += width) {
        struct string_buffer line = {.length = 0};
        add_numbers(&line, field, first, width);
        struct row *row = tree_add_row(rows, first ? "" : name, "%s", line.text);
        if (field->type == DP2_TYPE_COLOR && field->count == 1)
            set_swatch(row, get_decoded_value(field, 0));
    }
}

static void add_group(void *user, const struct field_group *group)
{
    struct field_list_context *context = user;
    if (++context->group_count > MAX_LISTED_GROUPS) {
        if (context->group_count == MAX_LISTED_GROUPS + 1)
            tree_add_row(context->rows, "...", "dp2 dump lists the remaining items")->style = STYLE_DIMMED;
        return;
    }
    bool is_items = group->depth == 1 && !strcmp(group->list_name, "items");
    bool flat =
        !group->depth || (is_items && (context->has_one_item || group->field_count == 1 || is_stage_state(group)));
    if (!flat) {
        struct string_buffer line = {.length = 0};
        append_group_text(&line, group);
        tree_begin_group(context->rows, FORMAT_STRING("%s[%u]", is_items ? "" : group->list_name, group->index), "%s",
                         line.text)
            ->collapsed = true;
    }
    for (unsigned i = is_stage_state(group); i < group->field_count; i++)
        if (flat || group->fields[i].text || is_matrix(&group->fields[i]))
            add_field(context->rows, format_field_name(group, i).text, &group->fields[i]);
    if (!flat)
        tree_end_group(context->rows);
}

static void visit_event_token(const struct driver_event *event, const struct dp2_token *token,
                              struct field_visitor visitor)
{
    visit_token_fields(token, event->record->as.call.fvf, driver_get_state(event->context)->version, visitor);
}

void add_token_rows(struct property_tree *rows, const struct driver_event *token)
{
    struct string_buffer line = {.length = 0};
    visit_event_token(token, token->token, (struct field_visitor){append_group_text, &line});
    tree_begin_group(rows, dp2_tokens[token->token->opcode].name, "%s", line.text);
    visit_event_token(
        token, token->token,
        (struct field_visitor){add_group, &(struct field_list_context){rows, token->token->item_count == 1}});
    tree_end_group(rows);
}

void add_draw_fields(struct property_tree *rows, const struct driver_event *draw)
{
    struct dp2_token token = *draw->token;
    const struct dp2_token_info *info = &dp2_tokens[token.opcode];
    if (info->flags & DP2_TOKEN_DRAW_ITEMS) {
        /* Items with trailing data vary in size, so the earlier items must be skipped one by one. */
        if (info->trailing_data && draw->location.item >= MAX_LISTED_GROUPS)
            return;
        for (unsigned i = 0; info->trailing_data && i < draw->location.item; i++)
            token.items = dp2_get_next_item(draw->token, token.items);
        token.items += info->trailing_data ? 0 : (size_t)draw->location.item * token.item_bytes;
        token.count = 1;
        token.item_count = 1;
    }
    visit_event_token(draw, &token,
                      (struct field_visitor){add_group, &(struct field_list_context){rows, token.item_count == 1}});
}

struct string_buffer format_record(const struct capture_record *record)
{
    struct string_buffer line = {.length = 0};
    if (record->tag == CAPTURE_NOTE)
        string_append(&line, "%.*s", (int)record->data_bytes, (const char *)record->data);
    else
        visit_record_fields(record, (struct field_visitor){append_group_text, &line});
    return line;
}

void add_record_rows(struct property_tree *rows, const struct capture_record *record)
{
    tree_begin_group(rows, capture_format_tag(record->tag).text, "%s", format_record(record).text);
    if (record->tag != CAPTURE_NOTE)
        visit_record_fields(record, (struct field_visitor){add_group, &(struct field_list_context){rows}});
    tree_end_group(rows);
}
