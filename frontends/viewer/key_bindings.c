#include "app.h"

#include <stdlib.h>

/* Each action takes its row's `argument`, and a `direction`: 1, or -1 for Shift or the row's second key. */

static void toggle_playback(struct app *app, int argument, int direction)
{
    (void)argument, (void)direction;
    set_playing(app, !app->playing);
}

static void toggle_flag(struct app *app, int offset, int direction)
{
    (void)direction;
    bool *flag = (bool *)((char *)app + offset);
    *flag = !*flag;
}

static void toggle_debugger(struct app *app, int argument, int direction)
{
    (void)argument, (void)direction;
    set_debugging(app, !app->debugging);
}

static void toggle_tokens(struct app *app, int argument, int direction)
{
    (void)argument, (void)direction;
    list_all_tokens(app, app->trees[TREE_EVENTS].is_hidden);
}

static void toggle_whole_frame(struct app *app, int argument, int direction)
{
    (void)argument, (void)direction;
    set_whole_frame(app, !app->whole_frame);
}

static void step_position(struct app *app, int unit, int direction)
{
    request_step(app, unit, direction);
}

static void seek_first_or_last_frame(struct app *app, int argument, int direction)
{
    (void)argument;
    request_frame(app, direction > 0 ? SDL_max(get_frame_count(app), 1) - 1 : 0);
}

static void focus_field(struct app *app, int is_filter, int direction)
{
    (void)direction;
    set_debugging(app, true);
    if (is_filter && app->side_tab != TAB_RESOURCES)
        app->side_tab = TAB_STATE;
    app->search.focused = app->state_search.focused = app->resource_search.focused = app->edit.focused = false;
    ui_focus_field(!is_filter ? &app->search : app->side_tab == TAB_STATE ? &app->state_search : &app->resource_search);
}

static void find_next_match(struct app *app, int is_warning_search, int direction)
{
    if (is_warning_search) {
        app->search_kind = SEARCH_WARNING;
        app->search.text[0] = 0;
    }
    request_search(app, direction);
}

static void cycle_search_kind(struct app *app, int argument, int direction)
{
    (void)argument;
    app->search_kind = (app->search_kind + SEARCH_KIND_COUNT + (unsigned)direction) % SEARCH_KIND_COUNT;
}

static void cycle_view(struct app *app, int is_overlay, int direction)
{
    unsigned *choice = is_overlay ? &app->overlay : &app->buffer, count = is_overlay ? OVERLAY_COUNT : BUFFER_COUNT;
    set_debugging(app, true);
    *choice = (*choice + count + (unsigned)direction) % count;
    app->dirty_mask |= RESULT_IMAGE;
}

static void change_zoom(struct app *app, int to_fit, int direction)
{
    if (to_fit)
        app->canvas.zoom = 0;
    else
        zoom_image(app, direction);
}

static void resize_text(struct app *app, int argument, int direction)
{
    (void)argument;
    app->ui.zoom = SDL_clamp(app->ui.zoom + (float)direction / 6, 0.66f, 3);
}

static void send_request(struct app *app, int kind, int direction)
{
    (void)direction;
    queue_request(app, (struct request){kind});
}

static void edit_or_follow_selection(struct app *app, int to_edit, int direction)
{
    (void)direction;
    const struct row *row = tree_view_get_selection(get_side_tree(app));
    if (to_edit && app->debugging)
        start_editing(app);
    else if (row && row->link.has_location)
        request_seek(app, row->link.location);
}

static void move_focus(struct app *app, int argument, int direction)
{
    (void)argument;
    struct tree_view *const focus_order[] = {NULL, &app->trees[TREE_EVENTS], get_side_tree(app),
                                             &app->trees[TREE_VERTICES]};
    unsigned count = SDL_arraysize(focus_order) - (app->draw_tab == TAB_TEXTURES), index = 0;
    while (index < count && focus_order[index] != app->focus)
        index++;
    app->focus = focus_order[(index + count + (unsigned)direction) % count];
}

static void export_view(struct app *app, int as_text, int direction)
{
    (void)direction;
    if (!as_text) {
        save_view_image(app);
        return;
    }
    char *text = tree_view_format_text(app->focus ? app->focus : get_side_tree(app));
    if (text && SDL_SetClipboardText(text) == 0)
        set_status_message(app, STYLE_PASSED, "copied the list");
    free(text);
}

static void cancel_action(struct app *app, int argument, int direction)
{
    (void)argument, (void)direction;
    if (app->playing)
        set_playing(app, false);
    if (app->session->busy) {
        app->requests.count = 0;
        app->cancel_requested = true;
    }
    if (app->params.view.surface.handle)
        show_surface(app, (struct surface_id){0});
    app->editing = false;
    app->focus = NULL;
    app->message.length = 0;
}

/* A row without an action appears only in the help. A row without `keys` is omitted from the help, and one without a
 * description is a heading. */
static const struct shortcut {
    const char *keys, *description;
    void (*action)(struct app *app, int argument, int direction);
    int argument;
    const char *characters; /* characters that trigger it: forward, then backward */
    SDL_Keycode codes[2];   /* key codes that trigger it: forward, then backward */
    bool control;
} shortcuts[] = {
    {"Navigation"},
    {"Space", "play or pause", toggle_playback, .characters = " "},
    {"L", "loop", toggle_flag, offsetof(struct app, loop), "lL"},
    {"F  → ←", "step by a frame; Shift+F goes back", step_position, STEP_BY_FRAME, "fF", {SDLK_RIGHT, SDLK_LEFT}},
    {"D  ↓ ↑", "step by a draw or clear", step_position, STEP_BY_DRAW, "dD", {SDLK_DOWN, SDLK_UP}},
    {"T", "step by a token", step_position, STEP_BY_TOKEN, "tT"},
    {"P", "step by a primitive", step_position, STEP_BY_PRIMITIVE, "pP"},
    {"Home End", "the first or last frame", seek_first_or_last_frame, .codes = {SDLK_END, SDLK_HOME}},
    {"/", "search", focus_field, false, "/"},
    {"R", "change the kind of search", cycle_search_kind, .characters = "rR"},
    {"N", "the next match", find_next_match, false, "nN"},
    {"W", "the next warning", find_next_match, true, "wW"},
    {"Image"},
    {"Click", "a pixel's history"},
    {"Shift+arrows", "select an adjacent pixel"},
    {"Wheel  + -", "zoom; dragging pans", change_zoom, false, "+-"},
    {NULL, NULL, change_zoom, false, "="},
    {"0", "fit", change_zoom, true, "0"},
    {"B", "color, depth, stencil, channels", cycle_view, false, "bB"},
    {"O", "overlays", cycle_view, true, "oO"},
    {"V", "show the whole or the partial frame", toggle_whole_frame, .characters = "vV"},
    {"[ ]  { }", "a surface's level; its face or slice"},
    {"Ctrl+S", "save the image as a PNG file", export_view, false, .codes = {SDLK_s}, true},
    {"Lists"},
    {"1 to 7", "choose a tab"},
    {"F6", "focus the next pane", move_focus, .codes = {SDLK_F6}},
    {"Arrows", "select, collapse and expand"},
    {"Enter", "follow the selected row"},
    {"A", "show or hide state tokens, uploads", toggle_tokens, .characters = "aA"},
    {"G", "go to where a state was set", edit_or_follow_selection, false, "gG"},
    {"Ctrl+F", "filter states or resources", focus_field, true, .codes = {SDLK_f}, true},
    {"Ctrl+C", "copy the list as text", export_view, true, .codes = {SDLK_c}, true},
    {"Editing"},
    {"E", "edit the selected state", edit_or_follow_selection, true, "eE"},
    {"X", "disable or enable the draw", send_request, REQUEST_TOGGLE_DRAW, "xX"},
    {"Ctrl+Z", "undo", send_request, REQUEST_UNDO, .codes = {SDLK_z}, true},
    {"Window"},
    {"Tab", "show or hide the debugger", toggle_debugger, .codes = {SDLK_TAB}},
    {"Esc", "stop; focus the image", cancel_action, .codes = {SDLK_ESCAPE}},
    {"Ctrl+ + -", "larger or smaller text", resize_text, .codes = {SDLK_EQUALS, SDLK_MINUS}, true},
    {NULL, NULL, resize_text, .codes = {SDLK_PLUS}, true},
    {"Drop a file", "open the capture"},
    {"?", "show this help", toggle_flag, offsetof(struct app, shows_help), "?", {SDLK_F1}},
    {"Q", "quit", toggle_flag, offsetof(struct app, quit), "qQ"},
};

static bool move_pixel(struct app *app)
{
    struct ui *ui = &app->ui;
    if (!ui->input.shift || !app->debugging)
        return false;
    int dx = ui_consume_key(ui, SDLK_RIGHT) - ui_consume_key(ui, SDLK_LEFT);
    int dy = ui_consume_key(ui, SDLK_DOWN) - ui_consume_key(ui, SDLK_UP);
    const struct image *image = &app->results.view_image.color;
    struct pixel pixel = {app->params.pixel.x + (uint32_t)dx, app->params.pixel.y + (uint32_t)dy};
    if (!app->has_pixel)
        pixel = (struct pixel){image->width / 2, image->height / 2};
    if ((dx || dy) && pixel.x < image->width && pixel.y < image->height)
        pick_pixel(app, pixel);
    return dx || dy;
}

static void select_tab(struct app *app, unsigned tab_index)
{
    set_debugging(app, true);
    if (tab_index < SIDE_TAB_COUNT)
        app->side_tab = tab_index;
    else
        app->draw_tab = tab_index - SIDE_TAB_COUNT;
    app->focus = tab_index < SIDE_TAB_COUNT      ? get_side_tree(app)
                 : app->draw_tab == TAB_TEXTURES ? NULL
                                                 : &app->trees[TREE_VERTICES];
}

void handle_shortcuts(struct app *app)
{
    struct ui_input input = app->ui.input;
    char typed = input.control || input.text[1] ? '\0' : input.text[0];
    if (app->ui.input_blocked || (!typed && !input.key) || move_pixel(app))
        return;
    if (typed >= '1' && typed < '1' + SIDE_TAB_COUNT + DRAW_TAB_COUNT)
        select_tab(app, (unsigned)(typed - '1'));
    for (const struct shortcut *row = shortcuts; row < shortcuts + SDL_arraysize(shortcuts); row++) {
        bool by_text = typed && row->characters && SDL_strchr(row->characters, typed);
        bool by_code =
            input.key && row->control == input.control && (input.key == row->codes[0] || input.key == row->codes[1]);
        if (!by_text && !by_code)
            continue;
        bool back =
            by_text ? typed != row->characters[0] : input.key != row->codes[0] || (input.shift && !row->control);
        app->ui.input = (struct ui_input){0};
        row->action(app, row->argument, back ? -1 : 1);
    }
}

void layout_help(struct app *app)
{
    enum { KEY_COLUMNS = 14, DESCRIPTION_COLUMNS = 38, LINES = 23 };
    struct ui *ui = &app->ui;
    if (!app->shows_help)
        return;
    if (ui->input.button || ui->input.text[0] || ui->input.key == SDLK_ESCAPE || ui->input.key == SDLK_F1)
        app->shows_help = false;
    int margin = 3 * ui->pad, width = (KEY_COLUMNS + DESCRIPTION_COLUMNS) * ui->cell.x;
    SDL_Rect panel = center_rect(ui->screen, 2 * width + 2 * margin, LINES * ui->row_height + 2 * margin);
    ui_fill_rect(ui, ui->screen, 0x90000000);
    ui_fill_rect(ui, panel, UI_BAR);
    ui_draw_border(ui, panel, 1, UI_HOVER);
    panel = inset_rect(panel, margin, margin);
    SDL_Rect column = cut_left(&panel, panel.w / 2);
    for (const struct shortcut *row = shortcuts; row < shortcuts + SDL_arraysize(shortcuts); row++) {
        if (!row->keys)
            continue;
        if (!row->description && column.h < 4 * ui->row_height)
            column = panel;
        else if (!row->description && row != shortcuts)
            cut_top(&column, ui->row_height / 2);
        SDL_Rect line = cut_top(&column, ui->row_height);
        ui_draw_text(ui, row->description ? cut_left(&line, KEY_COLUMNS * ui->cell.x) : line,
                     row->description ? UI_TEXT : UI_ACCENT, row->keys);
        if (row->description)
            ui_draw_text(ui, line, UI_SOFT, row->description);
    }
}
