/* A tree of name/value rows. Debugger queries return one, so that the terminal, JSON and the window show the same
 * data. */
#ifndef TOOLS_PROPERTY_TREE_H
#define TOOLS_PROPERTY_TREE_H

#include "memory_limit.h"
#include "player.h"
#include "string_buffer.h"

#include <jansson.h>
#include <stdio.h>

enum row_style {
    STYLE_NORMAL,
    STYLE_HEADING,
    STYLE_DIMMED,  /* has its default value, or no effect */
    STYLE_CHANGED, /* since the previous draw or step */
    STYLE_PASSED,
    STYLE_WARNING,
    STYLE_FAILED,
    STYLE_COUNT
};

/* The object that a row refers to. */
struct row_link {
    enum link_kind {
        LINK_NONE,
        LINK_FRAGMENT, /* of primitive `id`, from a pixel shader if `argument` is set */
        LINK_FILTER,   /* the states that match `filter` */
        LINK_STATE,    /* state `id` of stage `argument`, or of LINK_NO_STAGE */
        LINK_SURFACE,  /* handle `id` in space `argument` */
        LINK_VERTEX,   /* the draw's vertex `id`, counted in the order of use */
        LINK_STEP,     /* the instruction that a shader ran after `id` others */
    } kind;
    uint32_t id, argument;
    const char *filter;
    bool has_location;
    struct player_seek_target location; /* where the event occurred or the state was set */
};

#define LINK_NO_STAGE 0xFFFFFFFFu

struct row {
    char *name;
    const char *value; /* may be empty */
    unsigned depth;    /* its children are the deeper rows that follow it */
    enum row_style style;
    bool collapsed;  /* its children are initially hidden */
    bool modified;   /* not the default */
    bool has_swatch; /* `swatch_argb` is shown beside the value */
    uint32_t swatch_argb;
    struct row_link link;
};

/* Starts zeroed. `out_of_memory` is sticky. */
struct property_tree {
    struct row *rows;
    size_t count, capacity;
    unsigned depth; /* of the next row */
    bool out_of_memory;
    struct row fallback_row;
};

/* Appends a row to `tree` with `name` and an escaped printf-style value. Returns the row, which is valid until the next
 * row is added. If out of memory, sets `out_of_memory` and returns `fallback_row`. */
PRINTF_LIKE(3) struct row *tree_add_row(struct property_tree *tree, const char *name, const char *format, ...);
/* Appends a row as tree_add_row does, and makes the rows up to tree_end_group its children. */
PRINTF_LIKE(3) struct row *tree_begin_group(struct property_tree *tree, const char *name, const char *format, ...);
/* Ends the innermost open group of `tree`. */
void tree_end_group(struct property_tree *tree);
/* Appends copies of rows [`first`, `end`) of `source` to `tree`, with row `first` at the current depth. */
void tree_append_rows(struct property_tree *tree, const struct property_tree *source, size_t first, size_t end);
/* Frees the rows of `tree`, and zeroes it. */
void tree_free(struct property_tree *tree);

/* Returns the index after the last descendant of `row`. */
size_t tree_skip_subtree(const struct property_tree *tree, size_t row);
/* Returns the index of the row called `name` among `first` and its later siblings, or `tree->count`. */
size_t tree_find_row(const struct property_tree *tree, size_t first, const char *name);
/* Returns true if each word of `text` occurs in the name or value of `row`, ignoring case. */
bool row_matches_filter(const struct row *row, const char *text);

/* Sets STYLE_CHANGED on the normal or dimmed rows of `tree` that are absent from `previous` or differ from it. */
void tree_mark_changes(struct property_tree *tree, const struct property_tree *previous);
/* Appends a row to `differences` for each row that differs between `a` and `b`. Its name is the path of the row, and
 * its value "A -> B". */
void tree_add_differences(const struct property_tree *a, const struct property_tree *b,
                          struct property_tree *differences);

/* Fills `name_widths`, one entry per row of `tree`, with the width that aligns the values of sibling rows. */
void tree_compute_name_widths(const struct property_tree *tree, uint8_t *name_widths);
/* Prints `tree` to `file`, with "*" after modified rows and "(changed)" after changed ones. Returns false if out of
 * memory. */
bool tree_print(const struct property_tree *tree, FILE *file);
/* Returns a new object with rows [`first`, `end`) of `tree`, keyed by name, or NULL if out of memory. A row with
 * children becomes an object, with its own value under "value". */
json_t *tree_to_json(const struct property_tree *tree, size_t first, size_t end);
/* Writes `value` to `file` as one line, and releases it. Returns false if `value` is NULL or memory runs out. */
bool write_json_line(json_t *value, FILE *file);

#endif
