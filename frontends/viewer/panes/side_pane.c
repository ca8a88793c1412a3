#include "panes/side_pane.h"

struct tree_view *get_side_tree(struct app *app)
{
    static const enum tree_id names[SIDE_TAB_COUNT] = {TREE_HISTORY, TREE_STATE, TREE_SHADERS, TREE_RESOURCES};
    return &app->trees[app->side_tab == TAB_SHADERS && app->results.trace.steps.count ? TREE_STEPS
                                                                                      : names[app->side_tab]];
}

/* Returns the label of the action that activate_link runs for `link`, or NULL if it has no button. */
static const char *get_action_label(const struct row_link *link)
{
    switch (link->kind) {
    case LINK_FRAGMENT: return link->argument ? "Step through the shader" : "Show its state";
    case LINK_FILTER: return "Show these states";
    case LINK_STATE: return "Edit";
    case LINK_SURFACE: return "View the surface";
    default: return NULL;
    }
}

void activate_link(struct app *app, const struct row_link *link)
{
    if (link->kind == LINK_STATE) {
        start_editing(app);
    } else if (link->kind == LINK_SURFACE) {
        show_surface(app, (struct surface_id){link->argument, link->id});
    } else if (link->kind == LINK_FRAGMENT && link->argument) {
        queue_request(app, (struct request){REQUEST_TRACE_PIXEL, link->location});
    } else if (link->kind == LINK_FRAGMENT || link->kind == LINK_FILTER) {
        SDL_strlcpy(app->state_search.text, link->filter ? link->filter : "", sizeof app->state_search.text);
        app->state_filter = SHOW_ALL;
        app->side_tab = TAB_STATE;
        app->focus = &app->trees[TREE_STATE];
        tree_view_refilter(app->focus);
    } else if (link->has_location) {
        request_seek(app, link->location);
    }
}

/* Shows the selected row in full, with buttons for its actions. */
static void layout_selection_box(struct app *app, SDL_Rect *area, const struct tree_view *tree)
{
    enum { LINES = 2 };
    struct ui *ui = &app->ui;
    const struct row *row = tree_view_get_selection(tree);
    SDL_Rect box = cut_bottom(area, LINES * ui->row_height + ui->pad / 2 + ui_get_bar_height(ui));
    ui_fill_rect(ui, box, UI_BAR);
    cut_top(&box, ui->pad / 2);
    SDL_Rect text = inset_rect(cut_top(&box, LINES * ui->row_height), ui->pad, 0), bar = ui_add_bar(ui, &box);
    if (!row) {
        ui_draw_paragraph(ui, text, UI_DIM,
                          tree == &app->trees[TREE_STATE]
                              ? "Select a state to edit it, or to go to the token that set it."
                              : "Select a row to see its actions.");
        return;
    }
    struct row_link link = row->link;
    ui_draw_paragraph(ui, text, UI_TEXT, FORMAT_STRING("%s  %s", row->name, row->value));
    if (get_action_label(&link) && ui_add_button(ui, &bar, get_action_label(&link), false, "Enter, or a double click"))
        activate_link(app, &link);
    bool is_origin = tree != &app->trees[TREE_RESOURCES] && (tree != &app->trees[TREE_HISTORY] || row->depth > 0);
    if (is_origin && link.has_location) {
        if (ui_add_button(ui, &bar, "Go to where it was set", false,
                          FORMAT_STRING("In frame %u (G)", link.location.frame)))
            request_seek(app, link.location);
    } else if (link.kind == LINK_STATE) {
        ui_add_label(ui, &bar, UI_DIM, " The stream has not set it.");
    }
}

enum tree_action layout_tree_with_details(struct app *app, SDL_Rect area, struct tree_view *tree)
{
    if (app->editing && tree == &app->trees[TREE_STATE])
        layout_edit_box(app, &area);
    else
        layout_selection_box(app, &area, tree);
    enum tree_action action = tree_view_layout(&app->ui, area, tree, &app->focus);
    if (action == TREE_ACTIVATED)
        activate_link(app, &tree_view_get_selection(tree)->link);
    return action;
}

void layout_filter_field(struct app *app, SDL_Rect bar, struct text_field *field, struct tree_view *tree)
{
    struct ui *ui = &app->ui;
    SDL_Rect end = cut_right(&bar, field->text[0] ? ui_measure_button(ui, "×") : 0);
    if (field->text[0] && ui_add_button(ui, &end, "×", false, "Clear the filter")) {
        field->text[0] = 0;
        tree_view_refilter(tree);
    }
    cut_right(&bar, ui->pad / 2);
    enum field_action action = ui_add_field(ui, bar, field, "Filter (Ctrl+F)");
    if (action == FIELD_EDITED)
        tree_view_refilter(tree);
    if (action == FIELD_ENTERED || (field->focused && ui->input.key == SDLK_DOWN)) {
        field->focused = false;
        app->focus = tree;
    }
}

void layout_side_pane(struct app *app, SDL_Rect area)
{
    static const struct {
        const char *name, *tooltip;
        void (*layout)(struct app *app, SDL_Rect area);
    } tabs[SIDE_TAB_COUNT] = {
        {"Pixel", "The history of a pixel (1)", layout_pixel_tab},
        {"State", "All state at this position (2)", layout_state_tab},
        {"Shaders", "Shaders, constants and traces (3)", layout_shaders_tab},
        {"Resources", "Textures, targets and buffers (4)", layout_resources_tab},
    };
    struct ui *ui = &app->ui;
    SDL_Rect strip = cut_top(&area, ui->row_height + ui->pad);
    for (unsigned tab = 0; tab < SIDE_TAB_COUNT; tab++) {
        if (ui_add_tab(ui, &strip, tabs[tab].name, app->side_tab == tab, tabs[tab].tooltip)) {
            app->side_tab = tab;
            app->focus = get_side_tree(app);
        }
    }
    if (app->playing)
        ui_draw_placeholder(ui, area, "Pause to inspect the frame.");
    else
        tabs[app->side_tab].layout(app, area);
}
