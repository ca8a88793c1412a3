#include "panes/side_pane.h"

void list_shaders(struct app *app)
{
    const struct property_tree *state = &app->results.state;
    tree_free(&app->shaders);
    for (size_t i = 0; i < SDL_arraysize(shader_group_names); i++) {
        size_t group = tree_find_row(state, 0, shader_group_names[i]);
        tree_append_rows(&app->shaders, state, group, tree_skip_subtree(state, group));
    }
    for (size_t i = 0; i < app->shaders.count; i++)
        app->shaders.rows[i].collapsed = false;
    tree_view_reload(&app->trees[TREE_SHADERS]);
}

void list_registers(struct app *app)
{
    const struct property_tree *steps = &app->results.trace.steps;
    size_t row = app->trees[TREE_STEPS].selected;
    while (row < steps->count && steps->rows[row].link.kind != LINK_STEP)
        row--;
    tree_free(&app->registers);
    if (row < steps->count)
        trace_list_registers(&app->results.trace, steps->rows[row].link.id, &app->registers);
    tree_view_reload(&app->trees[TREE_REGISTERS]);
}

void layout_shaders_tab(struct app *app, SDL_Rect area)
{
    struct ui *ui = &app->ui;
    struct shader_trace *trace = &app->results.trace;
    SDL_Rect bar = ui_add_bar(ui, &area);
    if (!trace->steps.count) {
        ui_draw_text(ui, bar, UI_DIM, "To trace a shader, double-click a fragment or a vertex.");
        layout_tree_with_details(app, area, &app->trees[TREE_SHADERS]);
        return;
    }
    SDL_Rect end = cut_right(&bar, ui_measure_button(ui, "Close"));
    ui_draw_text(ui, bar, UI_TEXT, trace->title);
    SDL_Rect registers = ui_add_pane(ui, &area, SIDE_BOTTOM, &app->registers_fraction);
    ui_draw_text(ui, ui_add_bar(ui, &registers), UI_SOFT, "Registers after this step");
    if (tree_view_layout(ui, area, &app->trees[TREE_STEPS], &app->focus))
        list_registers(app);
    tree_view_layout(ui, registers, &app->trees[TREE_REGISTERS], &app->focus);
    if (ui_add_button(ui, &end, "Close", false, "Back to the shaders and their constants")) {
        trace_free(trace);
        tree_view_reload(&app->trees[TREE_STEPS]);
    }
}
