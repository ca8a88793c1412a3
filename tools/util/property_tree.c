#include "property_tree.h"

#include "escape.h"

#include <assert.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { INDENT = 2, MAX_ALIGNED_NAME_LENGTH = 32 };

/* The name and the value share one allocation. */
static struct row *add_row(struct property_tree *tree, struct row row, const char *name, const char *value)
{
    size_t name_bytes = strlen(name) + 1, value_bytes = strlen(value) + 1;
    bool has_capacity = ARRAY_GROW(tree->rows, tree->capacity, tree->count, &memory_allocator);
    row.name = has_capacity ? memory_alloc(name_bytes + value_bytes) : NULL;
    if (!row.name) {
        tree->out_of_memory = true;
        return &tree->fallback_row;
    }
    memcpy(row.name, name, name_bytes);
    row.value = memcpy(row.name + name_bytes, value, value_bytes);
    tree->rows[tree->count] = row;
    return &tree->rows[tree->count++];
}

static bool is_printable_ascii(const char *text)
{
    while (*text >= ' ' && *text <= '~')
        text++;
    return !*text;
}

__attribute__((format(printf, 3, 0))) static struct row *add_formatted_row(struct property_tree *tree, const char *name,
                                                                           const char *format, va_list arguments)
{
    struct string_buffer value = {.length = 0};
    string_append_va_list(&value, format, arguments);
    struct row row = {.depth = tree->depth};
    if (is_printable_ascii(value.text))
        return add_row(tree, row, name, value.text);
    char *escaped = escape_text(value.text, value.length);
    tree->out_of_memory |= !escaped;
    struct row *added = add_row(tree, row, name, escaped ? escaped : "");
    free(escaped);
    return added;
}

struct row *tree_add_row(struct property_tree *tree, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct row *row = add_formatted_row(tree, name, format, arguments);
    va_end(arguments);
    return row;
}

struct row *tree_begin_group(struct property_tree *tree, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct row *row = add_formatted_row(tree, name, format, arguments);
    va_end(arguments);
    tree->depth++;
    return row;
}

void tree_end_group(struct property_tree *tree)
{
    assert(tree->depth > 0);
    tree->depth--;
}

void tree_append_rows(struct property_tree *tree, const struct property_tree *source, size_t first, size_t end)
{
    assert(end <= source->count);
    tree->out_of_memory |= source->out_of_memory;
    for (size_t i = first; i < end; i++) {
        struct row row = source->rows[i];
        row.depth = row.depth - source->rows[first].depth + tree->depth;
        add_row(tree, row, row.name, row.value);
    }
}

void tree_free(struct property_tree *tree)
{
    for (size_t i = 0; i < tree->count; i++)
        memory_free(tree->rows[i].name);
    memory_free(tree->rows);
    *tree = (struct property_tree){0};
}

size_t tree_skip_subtree(const struct property_tree *tree, size_t row)
{
    size_t next = row + 1;
    while (next < tree->count && tree->rows[next].depth > tree->rows[row].depth)
        next++;
    return next < tree->count ? next : tree->count;
}

static size_t find_row_in_range(const struct property_tree *tree, size_t first, size_t end, const char *name)
{
    for (size_t i = first; i < end && tree->rows[i].depth == tree->rows[first].depth; i = tree_skip_subtree(tree, i))
        if (!strcmp(tree->rows[i].name, name))
            return i;
    return tree->count;
}

size_t tree_find_row(const struct property_tree *tree, size_t first, const char *name)
{
    return find_row_in_range(tree, first, tree->count, name);
}

bool row_matches_filter(const struct row *row, const char *text)
{
    while (*(text += strspn(text, " "))) {
        char word[128];
        size_t length = strcspn(text, " ");
        snprintf(word, sizeof word, "%.*s", (int)length, text);
        if (!strcasestr(row->name, word) && !strcasestr(row->value, word))
            return false;
        text += length;
    }
    return true;
}

enum { MAX_COMPARED_DEPTH = 8 };

/* Finds, for each row of one tree in order, the row with the same path in `other`. */
struct row_matcher {
    const struct property_tree *other;
    size_t matched_rows[MAX_COMPARED_DEPTH]; /* the match of the last row at each depth */
};

static const struct row *find_matching_row(struct row_matcher *matcher, const struct row *row)
{
    const struct property_tree *other = matcher->other;
    if (row->depth >= MAX_COMPARED_DEPTH)
        return NULL;
    size_t parent = row->depth ? matcher->matched_rows[row->depth - 1] : 0, found = other->count;
    if (parent < other->count) {
        size_t first = row->depth ? parent + 1 : 0, end = row->depth ? tree_skip_subtree(other, parent) : other->count;
        found = find_row_in_range(other, first, end, row->name);
    }
    matcher->matched_rows[row->depth] = found;
    return found < other->count ? &other->rows[found] : NULL;
}

void tree_mark_changes(struct property_tree *tree, const struct property_tree *previous)
{
    struct row_matcher matcher = {.other = previous};
    for (size_t i = 0; i < tree->count; i++) {
        struct row *row = &tree->rows[i];
        const struct row *previous_row = find_matching_row(&matcher, row);
        if ((!previous_row || strcmp(previous_row->value, row->value) != 0) &&
            (row->style == STYLE_NORMAL || row->style == STYLE_DIMMED))
            row->style = STYLE_CHANGED;
    }
}

static void add_differences(const struct property_tree *tree, const struct property_tree *other, bool tree_is_a,
                            struct property_tree *differences)
{
    struct row_matcher matcher = {.other = other};
    const char *names[MAX_COMPARED_DEPTH] = {0};
    for (size_t i = 0; i < tree->count; i++) {
        const struct row *row = &tree->rows[i], *match = find_matching_row(&matcher, row);
        if (row->depth >= MAX_COMPARED_DEPTH)
            continue;
        names[row->depth] = row->name;
        if (match ? !tree_is_a || !strcmp(match->value, row->value) : !row->value[0])
            continue;
        struct string_buffer path = {.length = 0};
        for (unsigned depth = 0; depth <= row->depth; depth++)
            string_append(&path, "%s%s", depth ? " / " : "", names[depth]);
        const char *other_value = match ? match->value : "(not listed)";
        tree_add_row(differences, path.text, "%s -> %s", tree_is_a ? row->value : other_value,
                     tree_is_a ? other_value : row->value);
    }
}

void tree_add_differences(const struct property_tree *a, const struct property_tree *b,
                          struct property_tree *differences)
{
    differences->out_of_memory |= a->out_of_memory || b->out_of_memory;
    add_differences(a, b, true, differences);
    add_differences(b, a, false, differences);
}

void tree_compute_name_widths(const struct property_tree *tree, uint8_t *name_widths)
{
    memset(name_widths, 0, tree->count);
    for (size_t first = 0; first < tree->count; first++) {
        if (name_widths[first])
            continue;
        unsigned depth = tree->rows[first].depth;
        size_t end = first, max_length = 1;
        for (; end < tree->count && tree->rows[end].depth >= depth; end++) {
            const struct row *row = &tree->rows[end];
            size_t length = row->depth == depth && row->value[0] ? strlen(row->name) : 0;
            if (length > max_length && length <= MAX_ALIGNED_NAME_LENGTH)
                max_length = length;
        }
        for (size_t i = first; i < end; i++)
            if (tree->rows[i].depth == depth)
                name_widths[i] = (uint8_t)max_length;
    }
}

bool tree_print(const struct property_tree *tree, FILE *file)
{
    uint8_t *name_widths = malloc(tree->count + 1);
    if (!name_widths)
        return false;
    tree_compute_name_widths(tree, name_widths);
    for (size_t i = 0; i < tree->count; i++) {
        const struct row *row = &tree->rows[i];
        fprintf(file, "%*s", (int)(INDENT * row->depth), "");
        if (row->value[0])
            fprintf(file, "%-*s  %s", name_widths[i], row->name, row->value);
        else
            fputs(row->name, file);
        fprintf(file, "%s%s\n", row->modified ? "  *" : "", row->style == STYLE_CHANGED ? "  (changed)" : "");
    }
    free(name_widths);
    return true;
}

static json_t *row_to_json(const struct property_tree *tree, size_t index, size_t end)
{
    const char *value = tree->rows[index].value;
    if (end == index + 1)
        return json_string(value);
    json_t *object = tree_to_json(tree, index + 1, end);
    if (object && value[0] && json_object_set_new(object, "value", json_string(value)) != 0) {
        json_decref(object);
        return NULL;
    }
    return object;
}

json_t *tree_to_json(const struct property_tree *tree, size_t first, size_t end)
{
    json_t *object = json_object();
    for (size_t i = first, next; object && i < end; i = next) {
        next = tree_skip_subtree(tree, i);
        if (json_object_set_new(object, tree->rows[i].name, row_to_json(tree, i, next)) != 0) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}

bool write_json_line(json_t *value, FILE *file)
{
    bool printed = value && (json_dumpf(value, file, JSON_COMPACT) == 0 || ferror(file));
    if (printed)
        fputc('\n', file);
    json_decref(value);
    return printed;
}
