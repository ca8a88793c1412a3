/* Shows a property tree as a list of collapsible rows. The selection and the collapsed rows persist, by name, across
 * reloads. */
#ifndef VIEWER_PANES_TREE_VIEW_H
#define VIEWER_PANES_TREE_VIEW_H

#include "property_tree.h"
#include "ui/ui.h"

#define NO_ROW SIZE_MAX

struct tree_view {
    const struct property_tree *properties;
    bool is_list;              /* names repeat, so a reload resets the view */
    bool has_unaligned_values; /* do not align the values of top-level rows and rows with a location */
    bool is_table;             /* rows scroll horizontally */
    const char *heading;       /* of a table's values */
    const char *filter;        /* unless blank, show only matching rows, their ancestors and descendants */
    bool (*is_hidden)(const struct property_tree *properties, size_t row);
    bool expands_all;

    size_t selected;
    /* Private to tree_view.c. */
    bool dirty, scroll_to_selection;
    uint64_t selected_id;
    uint64_t *ids, *toggled;
    size_t toggled_count, toggled_capacity;
    uint8_t *name_widths;
    size_t *visible, visible_count, row_count;
    int scroll_rows, scroll_columns, drag_offset;
};

enum tree_action { TREE_IDLE, TREE_SELECTED, TREE_ACTIVATED };

/* Rebuilds `tree` after its `properties` changed. If memory runs out, the view is empty and the failure is
 * counted. */
void tree_view_reload(struct tree_view *tree);
/* Updates `tree` after its `filter` or `is_hidden` changed. */
void tree_view_refilter(struct tree_view *tree);
/* Selects `row`, expands its ancestors and scrolls to it. A `row` out of range, such as NO_ROW, clears the
 * selection. */
void tree_view_select(struct tree_view *tree, size_t row);
/* Expands `row`, if it exists. */
void tree_view_expand(struct tree_view *tree, size_t row);
/* Returns the selected row of `tree`, or NULL. */
const struct row *tree_view_get_selection(const struct tree_view *tree);
/* Lays out `tree` in `area`, and returns the user's action. `*focus` is the view with the keyboard focus; a click
 * sets it. */
enum tree_action tree_view_layout(struct ui *ui, SDL_Rect area, struct tree_view *tree, struct tree_view **focus);
/* Returns the visible rows of `tree` as text that the caller frees, or NULL if memory ran out. */
char *tree_view_format_text(struct tree_view *tree);
/* Frees the private arrays of `tree`. */
void tree_view_free(struct tree_view *tree);

/* Returns the text colour of `style`, as 0xAARRGGBB. */
uint32_t get_style_color(enum row_style style);

#endif
