#include "panes/side_pane.h"

void layout_resources_tab(struct app *app, SDL_Rect area)
{
    struct tree_view *tree = &app->trees[TREE_RESOURCES];
    layout_filter_field(app, ui_add_bar(&app->ui, &area), &app->resource_search, tree);
    if (layout_tree_with_details(app, area, tree) != TREE_SELECTED)
        return;
    const struct row_link *link = &tree_view_get_selection(tree)->link;
    if (link->has_location)
        show_surface(app, (struct surface_id){0});
    activate_link(app, link);
}
