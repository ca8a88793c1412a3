#include "panes/side_pane.h"

#include "state_text.h"

static enum state_family get_state_family(const struct row_link *link)
{
    return link->argument == LINK_NO_STAGE ? RENDER_STATES : STAGE_STATES;
}

static struct string_buffer format_state_name(const struct row_link *link)
{
    struct string_buffer title = string_format("%s", state_format_name(get_state_family(link), link->id).text);
    if (link->argument != LINK_NO_STAGE)
        string_append(&title, "[%u]", link->argument);
    return title;
}

void start_editing(struct app *app)
{
    const struct row *row = tree_view_get_selection(&app->trees[TREE_STATE]);
    if (app->side_tab != TAB_STATE || !row || row->link.kind != LINK_STATE) {
        set_status_message(app, STYLE_WARNING, "select a state in the State tab to edit it");
        return;
    }
    app->editing = true;
    app->edited_link = row->link;
    SDL_strlcpy(app->edit.text, row->value, sizeof app->edit.text);
    ui_focus_field(&app->edit);
}

void layout_edit_box(struct app *app, SDL_Rect *area)
{
    static const char *const scopes[EDIT_SCOPE_COUNT] = {"Until it is next set", "This draw only",
                                                         "Every draw from this frame on"};
    struct ui *ui = &app->ui;
    struct string_buffer title = format_state_name(&app->edited_link);
    const char *hint =
        FORMAT_STRING("Expected %s.", state_describe_value(get_state_family(&app->edited_link), app->edited_link.id,
                                                           app->results.position_info.version)
                                          .text);
    int hint_height = ui_draw_paragraph(ui, (SDL_Rect){.w = area->w - 2 * ui->pad}, 0, hint);
    SDL_Rect box = cut_bottom(area, 2 * ui_get_bar_height(ui) + hint_height);
    ui_fill_rect(ui, box, UI_BAR);
    SDL_Rect bar = ui_add_bar(ui, &box);
    ui_add_label(ui, &bar, UI_TEXT, title.text);
    bool apply = ui_add_field(ui, bar, &app->edit, "") == FIELD_ENTERED;
    ui_draw_paragraph(ui, inset_rect(cut_top(&box, hint_height), ui->pad, 0), UI_DIM, hint);

    bar = ui_add_bar(ui, &box);
    SDL_Rect end = cut_right(&bar, ui_measure_button(ui, "Apply") + ui_measure_button(ui, "Cancel"));
    ui_add_dropdown(ui, &bar, &app->menu, scopes[app->edit_scope], "Which draws get the new value", &app->edit_scope,
                    scopes, EDIT_SCOPE_COUNT);
    apply |= ui_add_button(ui, &end, "Apply", true, "Draw the frame again with this value (Enter)");
    if (apply) {
        struct request request = {REQUEST_EDIT, .variant = app->edit_scope};
        SDL_snprintf(request.text, sizeof request.text, "%s=%s", title.text, app->edit.text);
        queue_request(app, request);
    }
    if (apply || ui_add_button(ui, &end, "Cancel", false, "Esc") || (!app->edit.focused && !app->edit.text[0]))
        app->editing = app->edit.focused = false;
}

static bool is_subtree_unmarked(const struct property_tree *properties, size_t row, bool changes)
{
    for (size_t i = row, end = tree_skip_subtree(properties, row); i < end; i++)
        if (changes ? properties->rows[i].style == STYLE_CHANGED : properties->rows[i].modified)
            return false;
    return true;
}

static bool is_default(const struct property_tree *properties, size_t row)
{
    return is_subtree_unmarked(properties, row, false);
}

static bool is_unchanged(const struct property_tree *properties, size_t row)
{
    return is_subtree_unmarked(properties, row, true);
}

void layout_state_tab(struct app *app, SDL_Rect area)
{
    static const char *const filters[STATE_FILTER_COUNT] = {"All", "• Not default", "Just changed"};
    struct ui *ui = &app->ui;
    struct tree_view *tree = &app->trees[TREE_STATE];
    SDL_Rect bar = ui_add_bar(ui, &area);
    ui_add_dropdown(ui, &bar, &app->menu, filters[app->state_filter],
                    "A dot marks a non-default value; violet marks a change since the previous draw",
                    &app->state_filter, filters, STATE_FILTER_COUNT);
    layout_filter_field(app, bar, &app->state_search, tree);
    tree->is_hidden = app->state_filter == SHOW_MODIFIED  ? is_default
                      : app->state_filter == SHOW_CHANGED ? is_unchanged
                                                          : NULL;
    tree->expands_all = tree->is_hidden;
    if (tree->properties->count)
        layout_tree_with_details(app, area, tree);
    else
        ui_draw_placeholder(ui, area, app->valid_mask & RESULT_STATE ? "There is no context yet." : "");
}
