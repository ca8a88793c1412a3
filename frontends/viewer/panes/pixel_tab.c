#include "panes/side_pane.h"

static bool is_culled(const struct property_tree *properties, size_t row)
{
    return properties->rows[row].link.kind == LINK_FRAGMENT && properties->rows[row].style == STYLE_DIMMED;
}

static bool is_rejected(const struct property_tree *properties, size_t row)
{
    return is_culled(properties, row) ||
           (properties->rows[row].link.kind == LINK_FRAGMENT && properties->rows[row].style == STYLE_FAILED);
}

void layout_pixel_tab(struct app *app, SDL_Rect area)
{
    static const char *const filters[] = {"All", "Not culled or scissored", "Written"};
    static bool (*const hide_predicates[])(const struct property_tree *, size_t) = {NULL, is_culled, is_rejected};
    struct ui *ui = &app->ui;
    struct tree_view *tree = &app->trees[TREE_HISTORY];
    SDL_Rect bar = ui_add_bar(ui, &area);
    if (!app->has_pixel) {
        ui_draw_placeholder(
            ui, area,
            "Click a pixel of the image to see every operation on it, and why each fragment passed or failed.");
        return;
    }
    ui_add_dropdown(ui, &bar, &app->menu, filters[app->history_filter], "Which fragments to list", &app->history_filter,
                    filters, SDL_arraysize(filters));
    tree->is_hidden = hide_predicates[app->history_filter];
    cut_left(&bar, ui->pad);
    ui_add_label(ui, &bar, UI_TEXT,
                 FORMAT_STRING("Pixel (%u, %u) through frame %u", app->params.pixel.x, app->params.pixel.y,
                               app->position.frame));
    if (layout_tree_with_details(app, area, tree) != TREE_SELECTED)
        return;
    size_t entry = tree->selected;
    while (tree->properties->rows[entry].depth > 0)
        entry--;
    const struct row_link *link = &tree->properties->rows[entry].link;
    if (link->has_location && !is_same_seek_target(&link->location, &app->position))
        request_seek(app, link->location);
    if (ui->input.button)
        tree_view_expand(tree, tree->selected);
}
