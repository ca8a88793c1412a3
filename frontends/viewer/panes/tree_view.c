#include "panes/tree_view.h"

#include "ui/widgets.h"

#include <assert.h>
#include <stdlib.h>
#include <xxhash.h>

enum { MAX_DEPTH = 16, WHEEL_ROWS = 3, WHEEL_COLUMNS = 8 };

uint32_t get_style_color(enum row_style style)
{
    static const uint32_t colors[STYLE_COUNT] = {
        [STYLE_NORMAL] = UI_TEXT,  [STYLE_HEADING] = UI_ACCENT, [STYLE_DIMMED] = UI_DIM, [STYLE_CHANGED] = UI_VIOLET,
        [STYLE_PASSED] = UI_GREEN, [STYLE_WARNING] = UI_AMBER,  [STYLE_FAILED] = UI_RED};
    return colors[style];
}

static void free_layout(struct tree_view *tree)
{
    free(tree->ids);
    free(tree->visible);
    free(tree->name_widths);
    tree->ids = NULL;
    tree->visible = NULL;
    tree->name_widths = NULL;
    tree->row_count = tree->visible_count = 0;
}

void tree_view_free(struct tree_view *tree)
{
    free_layout(tree);
    memory_free(tree->toggled);
}

void tree_view_reload(struct tree_view *tree)
{
    const struct property_tree *properties = tree->properties;
    free_layout(tree);
    tree->selected = NO_ROW;
    tree->dirty = true;
    if (tree->is_list) {
        tree->toggled_count = 0;
        tree->selected_id = 0;
    }
    tree->ids = calloc(properties->count + 1, sizeof *tree->ids);
    tree->visible = calloc(properties->count + 1, sizeof *tree->visible);
    tree->name_widths = malloc(properties->count + 1);
    if (!tree->ids || !tree->visible || !tree->name_widths) {
        memory_count_failure();
        return;
    }
    tree->row_count = properties->count;
    tree_compute_name_widths(properties, tree->name_widths);
    uint64_t parents[MAX_DEPTH + 1] = {0};
    for (size_t i = 0; i < properties->count; i++) {
        const struct row *row = &properties->rows[i];
        unsigned depth = SDL_min(row->depth, MAX_DEPTH - 1);
        tree->ids[i] = tree->is_list ? i + 1 : XXH3_64bits_withSeed(row->name, strlen(row->name), parents[depth]);
        parents[depth + 1] = tree->ids[i];
        if (tree->ids[i] == tree->selected_id && tree->selected == NO_ROW)
            tree->selected = i;
    }
}

void tree_view_refilter(struct tree_view *tree)
{
    tree->dirty = true;
    tree->scroll_rows = 0;
}

static bool has_children(const struct tree_view *tree, size_t row)
{
    return row + 1 < tree->row_count && tree->properties->rows[row + 1].depth > tree->properties->rows[row].depth;
}

static bool is_filtered(const struct tree_view *tree)
{
    return tree->filter && tree->filter[strspn(tree->filter, " ")];
}

static bool has_match_below(const struct tree_view *tree, size_t row)
{
    for (size_t i = row + 1, end = tree_skip_subtree(tree->properties, row); i < end; i++)
        if (row_matches_filter(&tree->properties->rows[i], tree->filter))
            return true;
    return false;
}

static size_t find_toggled(const struct tree_view *tree, size_t row)
{
    size_t i = 0;
    while (i < tree->toggled_count && tree->toggled[i] != tree->ids[row])
        i++;
    return i;
}

static bool is_expanded(const struct tree_view *tree, size_t row)
{
    const struct row *current = &tree->properties->rows[row];
    if (tree->expands_all || (is_filtered(tree) && (current->depth == 0 || has_match_below(tree, row))))
        return true;
    return current->collapsed == (find_toggled(tree, row) < tree->toggled_count);
}

static void toggle_row(struct tree_view *tree, size_t row)
{
    assert(row < tree->row_count);
    size_t index = find_toggled(tree, row);
    if (index < tree->toggled_count)
        tree->toggled[index] = tree->toggled[--tree->toggled_count];
    else if (ARRAY_GROW(tree->toggled, tree->toggled_capacity, tree->toggled_count, &memory_allocator))
        tree->toggled[tree->toggled_count++] = tree->ids[row];
    tree->dirty = true;
}

void tree_view_expand(struct tree_view *tree, size_t row)
{
    if (row < tree->row_count && !is_expanded(tree, row))
        toggle_row(tree, row);
}

static void update_visible_rows(struct tree_view *tree)
{
    if (!tree->dirty)
        return;
    const struct property_tree *properties = tree->properties;
    tree->dirty = false;
    tree->visible_count = 0;
    size_t matched_until = is_filtered(tree) ? 0 : tree->row_count;
    for (size_t i = 0; i < tree->row_count;) {
        if (i >= matched_until && row_matches_filter(&properties->rows[i], tree->filter))
            matched_until = tree_skip_subtree(properties, i);
        bool is_visible = (i < matched_until || has_match_below(tree, i)) &&
                          (i == tree->selected || !tree->is_hidden || !tree->is_hidden(properties, i));
        if (is_visible)
            tree->visible[tree->visible_count++] = i;
        i = is_visible && (!has_children(tree, i) || is_expanded(tree, i)) ? i + 1 : tree_skip_subtree(properties, i);
    }
}

static size_t find_parent_row(const struct tree_view *tree, size_t row)
{
    unsigned depth = tree->properties->rows[row].depth;
    while (depth && row > 0)
        if (tree->properties->rows[--row].depth < depth)
            return row;
    return NO_ROW;
}

void tree_view_select(struct tree_view *tree, size_t row)
{
    tree->selected = row < tree->row_count ? row : NO_ROW;
    tree->selected_id = row < tree->row_count ? tree->ids[row] : 0;
    tree->scroll_to_selection = true;
    tree->dirty |= tree->is_hidden != NULL;
    for (row = tree->selected; row != NO_ROW && (row = find_parent_row(tree, row)) != NO_ROW;)
        tree_view_expand(tree, row);
}

const struct row *tree_view_get_selection(const struct tree_view *tree)
{
    return tree->selected < tree->row_count ? &tree->properties->rows[tree->selected] : NULL;
}

/* Returns -1 if the selected row is not visible. */
static int find_selected_line(const struct tree_view *tree)
{
    for (size_t i = 0; i < tree->visible_count; i++)
        if (tree->visible[i] == tree->selected)
            return (int)i;
    return -1;
}

static enum tree_action handle_collapse_keys(struct ui *ui, struct tree_view *tree)
{
    if (!tree_view_get_selection(tree) || tree->is_table)
        return TREE_IDLE;
    bool expanded = has_children(tree, tree->selected) && is_expanded(tree, tree->selected);
    if (ui_consume_key(ui, SDLK_RIGHT))
        tree_view_expand(tree, tree->selected);
    if (!ui_consume_key(ui, SDLK_LEFT))
        return TREE_IDLE;
    if (expanded)
        toggle_row(tree, tree->selected);
    else if (find_parent_row(tree, tree->selected) != NO_ROW)
        tree_view_select(tree, find_parent_row(tree, tree->selected));
    return expanded ? TREE_IDLE : TREE_SELECTED;
}

static enum tree_action handle_keys(struct ui *ui, struct tree_view *tree, int page_rows)
{
    int count = (int)tree->visible_count;
    const struct {
        SDL_Keycode entry;
        int lines;
    } moves[] = {{SDLK_UP, -1},       {SDLK_DOWN, 1},   {SDLK_PAGEUP, -page_rows}, {SDLK_PAGEDOWN, page_rows},
                 {SDLK_HOME, -count}, {SDLK_END, count}};
    for (size_t i = 0; count && i < SDL_arraysize(moves); i++) {
        if (ui_consume_key(ui, moves[i].entry)) {
            int line = find_selected_line(tree) + moves[i].lines;
            tree_view_select(tree, tree->visible[SDL_clamp(line, 0, count - 1)]);
            return TREE_SELECTED;
        }
    }
    if (tree->is_table)
        tree->scroll_columns += WHEEL_COLUMNS * (ui_consume_key(ui, SDLK_RIGHT) - ui_consume_key(ui, SDLK_LEFT));
    if (tree_view_get_selection(tree) && ui_consume_key(ui, SDLK_RETURN))
        return TREE_ACTIVATED;
    return handle_collapse_keys(ui, tree);
}

static void update_scrollbar(struct ui *ui, SDL_Rect area, SDL_Rect track, struct tree_view *tree, int page_rows)
{
    int count = (int)tree->visible_count, last = SDL_max(0, count - page_rows);
    if (ui_is_hovered(ui, area)) {
        SDL_Point wheel = ui->input.shift ? (SDL_Point){-ui->input.wheel.y, 0} : ui->input.wheel;
        tree->scroll_rows -= WHEEL_ROWS * wheel.y;
        tree->scroll_columns += tree->is_table ? WHEEL_COLUMNS * wheel.x : 0;
    }
    int line = tree->scroll_to_selection ? find_selected_line(tree) : -1;
    if (line >= 0 && (line < tree->scroll_rows || line >= tree->scroll_rows + page_rows)) {
        bool near = line == tree->scroll_rows - 1 || line == tree->scroll_rows + page_rows;
        tree->scroll_rows = !near ? line - page_rows / 2 : line < tree->scroll_rows ? line : line - page_rows + 1;
    }
    tree->scroll_to_selection = false;

    int length = last ? SDL_max(ui->row_height, track.h * page_rows / (last + page_rows)) : 0,
        travel = SDL_max(1, track.h - length);
    bool dragging = last && ui_track_drag(ui, tree, track);
    if (dragging) {
        int mouse_offset = ui->mouse.y - track.y,
            drag_offset = mouse_offset - (int)((int64_t)tree->scroll_rows * travel / last);
        if (ui->input.button)
            tree->drag_offset = drag_offset >= 0 && drag_offset < length ? drag_offset : length / 2;
        tree->scroll_rows = (int)((int64_t)(mouse_offset - tree->drag_offset) * last / travel);
    }
    tree->scroll_rows = SDL_clamp(tree->scroll_rows, 0, last);
    int max_columns = tree->heading ? (int)strlen(tree->heading) + 2 * WHEEL_COLUMNS - area.w / ui->cell.x : 0;
    tree->scroll_columns = SDL_clamp(tree->scroll_columns, 0, SDL_max(0, max_columns));
    if (last) {
        SDL_Rect thumb = {track.x, track.y + (int)((int64_t)tree->scroll_rows * travel / last), track.w, length};
        ui_fill_rect(ui, inset_rect(thumb, track.w / 4, 1), dragging || ui_is_hovered(ui, track) ? UI_DIM : UI_HOVER);
    }
}

/* Returns the most severe style among the descendants of `row`. */
static enum row_style get_collapsed_style(const struct tree_view *tree, size_t row)
{
    enum row_style style = STYLE_NORMAL;
    for (size_t i = row + 1, end = tree_skip_subtree(tree->properties, row); i < end; i++) {
        enum row_style current = tree->properties->rows[i].style;
        if (current > style && current >= STYLE_CHANGED && current != STYLE_PASSED)
            style = current;
    }
    return style;
}

static const char *get_scrolled_text(const struct tree_view *tree, const char *text)
{
    return text + SDL_min(strlen(text), (size_t)tree->scroll_columns);
}

static void paint_row(struct ui *ui, SDL_Rect area, const struct tree_view *tree, size_t index)
{
    const struct row *row = &tree->properties->rows[index];
    bool parent = has_children(tree, index), expanded = parent && is_expanded(tree, index);
    SDL_Rect rest = area;
    cut_left(&rest, ui->pad / 2 + (int)row->depth * 2 * ui->cell.x);
    SDL_Rect gutter = cut_left(&rest, 2 * ui->cell.x);
    enum row_style hidden =
        parent && !expanded && row->style != STYLE_DIMMED ? get_collapsed_style(tree, index) : STYLE_NORMAL;
    if (parent || row->modified)
        ui_draw_text_centered(ui, gutter,
                              hidden   ? get_style_color(hidden)
                              : parent ? UI_DIM
                                       : UI_ACCENT,
                              !parent    ? "•"
                              : expanded ? "▾"
                                         : "▸");

    bool is_highlighted = index == tree->selected && row->style == STYLE_DIMMED;
    uint32_t color = is_highlighted ? UI_TEXT : get_style_color(row->style);
    bool aligned = !tree->has_unaligned_values || (row->depth && !row->link.has_location);
    int name_width = SDL_max(ui_measure_text(ui, row->name), aligned * tree->name_widths[index] * ui->cell.x);
    bool fits = ui_draw_text(ui, rest, row->style == STYLE_NORMAL && !row->link.has_location ? UI_SOFT : color,
                             row->name) <= rest.w;
    cut_left(&rest, name_width + ui->cell.x + (tree->is_table ? 0 : ui->pad / 2));
    if (row->has_swatch && rest.w > ui->row_height)
        ui_add_swatch(ui, &rest, row->swatch_argb);
    if (row->style == STYLE_HEADING)
        color = hidden ? get_style_color(hidden) : UI_SOFT;
    fits &= ui_draw_text(ui, rest, color, get_scrolled_text(tree, row->value)) <= rest.w;
    if (!fits && !tree->is_table)
        ui_set_tooltip(ui, area, FORMAT_STRING("%s  %s", row->name, row->value));
}

static enum tree_action click_row(struct ui *ui, SDL_Rect area, struct tree_view *tree, size_t index)
{
    const struct row *row = &tree->properties->rows[index];
    bool on_arrow = ui->mouse.x < area.x + ui->pad + (int)(row->depth + 1) * 2 * ui->cell.x;
    bool only_collapses = !row->link.kind && !row->link.has_location;
    if (has_children(tree, index) && (on_arrow || only_collapses || (ui->input.clicks == 2 && !row->link.kind))) {
        toggle_row(tree, index);
        return TREE_IDLE;
    }
    bool is_double_click = ui->input.clicks == 2 && index == tree->selected;
    tree_view_select(tree, index);
    return is_double_click ? TREE_ACTIVATED : TREE_SELECTED;
}

enum tree_action tree_view_layout(struct ui *ui, SDL_Rect area, struct tree_view *tree, struct tree_view **focus)
{
    assert(tree->row_count <= tree->properties->count /* tree_view_reload followed each change */);
    update_visible_rows(tree);
    ui_fill_rect(ui, area, UI_PANE);
    if (tree->heading && tree->visible_count) {
        SDL_Rect heading = cut_top(&area, ui->row_height);
        ui_set_tooltip(ui, heading, "Shift and the wheel, or the arrow keys, scroll sideways");
        cut_left(&heading, ui->pad / 2 + (3 + tree->name_widths[0]) * ui->cell.x);
        ui_draw_text(ui, heading, UI_ACCENT, get_scrolled_text(tree, tree->heading));
    }
    if (ui_is_clicked(ui, area))
        *focus = tree;
    int page_rows = SDL_max(1, area.h / ui->row_height);
    enum tree_action action = *focus == tree && !ui->input.shift ? handle_keys(ui, tree, page_rows) : TREE_IDLE;
    update_visible_rows(tree);
    SDL_Rect rows = area, track = cut_right(&rows, ui_points_to_pixels(ui, 10));
    update_scrollbar(ui, area, track, tree, page_rows);

    ui_set_clip(ui, &area);
    for (size_t line = (size_t)tree->scroll_rows; line < tree->visible_count && rows.h > 0; line++) {
        SDL_Rect strip = cut_top(&rows, ui->row_height);
        size_t index = tree->visible[line];
        if (index == tree->selected || ui_is_hovered(ui, strip))
            ui_fill_rect(ui, strip, index == tree->selected ? UI_SELECTED : UI_BAR);
        if (index == tree->selected && *focus == tree)
            ui_draw_border(ui, strip, 1, UI_ACCENT);
        if (ui_is_clicked(ui, strip))
            action = click_row(ui, strip, tree, index);
        strip.h = ui->row_height;
        if (ui->painting)
            paint_row(ui, strip, tree, index);
    }
    ui_set_clip(ui, NULL);
    return action;
}

char *tree_view_format_text(struct tree_view *tree)
{
    update_visible_rows(tree);
    struct byte_buffer text = {0};
    for (size_t line = 0; line < tree->visible_count; line++) {
        const struct row *row = &tree->properties->rows[tree->visible[line]];
        byte_buffer_printf(&text, "%*s%s  %s\n", 2 * (int)row->depth, "", row->name, row->value);
    }
    return memory_check_allocation(byte_buffer_detach_string(&text));
}
