#include "app.h"

static void layout_thumbnail(struct app *app, SDL_Rect *strip, unsigned index)
{
    enum { TEXT_COLUMNS = 15 };
    struct ui *ui = &app->ui;
    const struct thumbnail *thumbnail = &app->results.thumbnails.items[index];
    int size = SDL_min(strip->h - 2 * ui->pad, ui_points_to_pixels(ui, THUMBNAIL_SIZE));
    int width = size + 3 * ui->pad + TEXT_COLUMNS * ui->cell.x;
    if (size <= 0 || !app->thumbnails[index])
        return;
    SDL_Rect card = {strip->x, strip->y, width, size + 2 * ui->pad};
    strip->x += width + ui->pad;
    bool is_selected = app->params.view.surface.handle == thumbnail->surface.handle;
    ui_fill_rect(ui, card, is_selected ? UI_SELECTED : ui_is_hovered(ui, card) ? UI_RAISED : UI_BAR);
    if (ui_is_clicked(ui, card))
        show_surface(app, is_selected ? (struct surface_id){0} : thumbnail->surface);

    card = inset_rect(card, ui->pad, ui->pad);
    const struct image *image = &thumbnail->image;
    int max_dimension = (int)SDL_max(image->width, image->height);
    SDL_Rect rect = center_rect(cut_left(&card, size), SDL_max(1, size * (int)image->width / max_dimension),
                                SDL_max(1, size * (int)image->height / max_dimension));
    if (ui->painting)
        SDL_RenderCopy(ui->renderer, app->thumbnails[index], NULL, &rect);
    cut_left(&card, ui->pad);
    const char *const lines[] = {FORMAT_STRING("Stage %u", thumbnail->stage),
                                 FORMAT_STRING("handle %u", thumbnail->surface.handle), thumbnail->size,
                                 thumbnail->format, thumbnail->has_unwritten_levels ? "not all written" : ""};
    static const uint32_t colors[] = {UI_TEXT, UI_SOFT, UI_SOFT, UI_SOFT, UI_AMBER};
    for (size_t i = 0; i < SDL_arraysize(lines) && card.h >= ui->cell.y; i++)
        ui_draw_text(ui, cut_top(&card, ui->row_height), colors[i], lines[i]);
}

static void layout_textures_tab(struct app *app, SDL_Rect area)
{
    struct ui *ui = &app->ui;
    unsigned count = app->results.thumbnails.count;
    ui_draw_placeholder(ui, area, count ? "" : "No texture is in use at this position.");
    if (ui_is_hovered(ui, area))
        app->first_thumbnail -= ui->input.wheel.y;
    app->first_thumbnail = SDL_clamp(app->first_thumbnail, 0, SDL_max(0, (int)count - 1));
    bool was_covered = ui->input_blocked;
    ui->input_blocked = !ui_is_hovered(ui, area);
    ui_set_clip(ui, &area);
    SDL_Rect strip = inset_rect(area, ui->pad, ui->pad);
    for (unsigned i = (unsigned)app->first_thumbnail; i < count; i++)
        layout_thumbnail(app, &strip, i);
    ui_set_clip(ui, NULL);
    ui->input_blocked = was_covered;
}

static void layout_vertices_tab(struct app *app, SDL_Rect strip, SDL_Rect area)
{
    struct ui *ui = &app->ui;
    struct tree_view *tree = &app->trees[TREE_VERTICES];
    const struct vertex_table *table = &app->results.vertices;
    enum vertex_table_kind kind = app->draw_tab == TAB_VERTICES_IN ? VERTEX_INPUT : VERTEX_OUTPUT;
    if (!table->count) {
        ui_draw_placeholder(ui, area, "Go to a draw to see its vertices.");
        return;
    }
    if (tree->properties != &table->rows[kind]) {
        tree->properties = &table->rows[kind];
        tree_view_reload(tree);
    }
    tree->heading = table->headings[kind].text;
    size_t row = SDL_min(app->params.vertex - table->first, table->count - 1);
    if (row != tree->selected)
        tree_view_select(tree, row);

    if (table->total > VERTEX_PAGE_SIZE) {
        const char *label = FORMAT_STRING("%u-%u of %u", table->first, table->first + table->count - 1, table->total);
        SDL_Rect end = inset_rect(cut_right(&strip, ui_measure_stepper(ui, label)), 0, ui->pad / 3);
        uint32_t first =
            table->first + (uint32_t)(VERTEX_PAGE_SIZE * ui_add_stepper(ui, &end, label, "Another page of vertices"));
        if (first != table->first && first < table->total)
            select_vertex(app, first);
    }
    SDL_Rect button = inset_rect(cut_right(&strip, ui_measure_button(ui, "Trace")), 0, ui->pad / 3);
    if (table->has_shader &&
        ui_add_button(ui, &button, "Trace", false, "Step through the shader for this vertex (Enter)"))
        queue_request(app, (struct request){REQUEST_TRACE_VERTEX});
    enum tree_action action = tree_view_layout(ui, area, tree, &app->focus);
    if (action)
        select_vertex(app, tree_view_get_selection(tree)->link.id);
    if (action == TREE_ACTIVATED)
        queue_request(app, (struct request){REQUEST_TRACE_VERTEX});
}

void layout_draw_pane(struct app *app, SDL_Rect area)
{
    static const char *const names[DRAW_TAB_COUNT] = {"Textures", "Vertices in", "Vertices out"};
    static const char *const tooltips[DRAW_TAB_COUNT] = {
        "The textures that the draw samples (5)", "The draw's vertices as read from its streams (6)",
        "The vertices after transform and lighting, or the vertex shader (7)"};
    struct ui *ui = &app->ui;
    SDL_Rect strip = cut_top(&area, ui->row_height + ui->pad);
    for (unsigned tab = 0; tab < DRAW_TAB_COUNT; tab++)
        if (ui_add_tab(ui, &strip, names[tab], app->draw_tab == tab, tooltips[tab]))
            app->draw_tab = tab;
    if (app->playing)
        ui_draw_placeholder(ui, area, "");
    else if (app->draw_tab == TAB_TEXTURES)
        layout_textures_tab(app, area);
    else
        layout_vertices_tab(app, strip, area);
}
