#include "app.h"

static bool is_state_or_upload_row(const struct property_tree *properties, size_t row)
{
    const struct row *current = &properties->rows[row];
    size_t next = tree_skip_subtree(properties, row);
    bool has_warning = next < properties->count && properties->rows[next].style >= STYLE_WARNING;
    return current->style == STYLE_DIMMED && current->link.has_location && !has_warning;
}

void list_all_tokens(struct app *app, bool all)
{
    struct tree_view *tree = &app->trees[TREE_EVENTS];
    if (all == !tree->is_hidden)
        return;
    tree->is_hidden = all ? NULL : is_state_or_upload_row;
    tree_view_refilter(tree);
    tree_view_select(tree, tree->selected);
}

void select_current_event(struct app *app)
{
    struct tree_view *tree = &app->trees[TREE_EVENTS];
    const struct property_tree *events = &app->results.events;
    const struct player_seek_target *seek_target = &app->results.position_info.event_seek_target;
    const struct row *selected = tree_view_get_selection(tree);
    if (selected && selected->link.has_location && is_same_seek_target(&selected->link.location, seek_target))
        return;
    size_t row = 0;
    while (row < events->count &&
           !(events->rows[row].link.has_location && is_same_seek_target(&events->rows[row].link.location, seek_target)))
        row++;
    tree_view_select(tree, row);
}

static void layout_search_bars(struct app *app, SDL_Rect *area)
{
    static const char *const kinds[SEARCH_KIND_COUNT] = {"Any text", "Token",  "State change",
                                                         "Texture",  "Target", "Warning"};
    static const char *const hints[SEARCH_KIND_COUNT] = {"Search (/)",
                                                         "A name, like CLEAR",
                                                         "A state, like STENCILREF",
                                                         "A handle, or any change",
                                                         "A handle, or any change",
                                                         "Warning text, or any"};
    struct ui *ui = &app->ui;
    SDL_Rect bar = ui_add_bar(ui, area);
    SDL_Rect end = cut_right(&bar, ui_measure_button(ui, "Tokens"));
    bool all = !app->trees[TREE_EVENTS].is_hidden;
    if (ui_add_button(ui, &end, "Tokens", all, "Also list state tokens and uploads (A)"))
        list_all_tokens(app, !all);
    if (bar.w >= ui_measure_button(ui, "Run to State change ▾"))
        ui_add_label(ui, &bar, UI_SOFT, "Run to");
    ui_add_dropdown(ui, &bar, &app->menu, kinds[app->search_kind], "The kind of event to search for, in any frame (R)",
                    &app->search_kind, kinds, SEARCH_KIND_COUNT);

    area->y -= ui->pad / 2;
    area->h += ui->pad / 2;
    bar = ui_add_bar(ui, area);
    end = cut_right(&bar, 2 * ui_measure_button(ui, "▲"));
    cut_right(&bar, ui->pad / 2);
    if (ui_add_field(ui, bar, &app->search, hints[app->search_kind]) == FIELD_ENTERED) {
        request_search(app, ui->input.shift ? -1 : 1);
        app->search.focused = false;
    }
    if (ui_add_button(ui, &end, "▲", false, "Previous match (Shift+N)"))
        request_search(app, -1);
    if (ui_add_button(ui, &end, "▼", false, "Next match (N)"))
        request_search(app, 1);
}

/* The pane is narrow, so this box shows the selected row in full, after its first warning. */
static void layout_event_details(struct ui *ui, SDL_Rect *area, const struct tree_view *tree)
{
    enum { LINES = 5 };
    SDL_Rect box = cut_bottom(area, SDL_min(LINES * ui->row_height + ui->pad, area->h / 3));
    ui_fill_rect(ui, box, UI_BAR);
    box = inset_rect(box, ui->pad, ui->pad / 2);
    box.h -= box.h % ui->row_height;
    const struct row *row = tree_view_get_selection(tree);
    if (!row)
        return;
    const struct row *next = tree->properties->rows + tree_skip_subtree(tree->properties, tree->selected);
    if (next < tree->properties->rows + tree->properties->count && next->style >= STYLE_WARNING &&
        is_same_seek_target(&next->link.location, &row->link.location))
        cut_top(&box, ui_draw_paragraph(ui, box, get_style_color(next->style),
                                        FORMAT_STRING("%s: %s", next->name, next->value)));
    ui_draw_paragraph(ui, box, row->style >= STYLE_WARNING ? get_style_color(row->style) : UI_TEXT,
                      FORMAT_STRING("%s  %s", row->name, row->value));
}

void layout_events_pane(struct app *app, SDL_Rect area)
{
    struct tree_view *tree = &app->trees[TREE_EVENTS];
    layout_search_bars(app, &area);
    if (app->playing) {
        ui_draw_placeholder(&app->ui, area, "Pause to see the frame's events.");
        return;
    }
    layout_event_details(&app->ui, &area, tree);
    enum tree_action action = tree_view_layout(&app->ui, area, tree, &app->focus);
    const struct row *row = tree_view_get_selection(tree);
    if (action == TREE_SELECTED && row->link.has_location)
        request_seek(app, row->link.location);
    if (action == TREE_ACTIVATED)
        tree_view_expand(tree, tree->selected);
}
