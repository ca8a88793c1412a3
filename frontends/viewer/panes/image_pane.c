#include "app.h"

#define MIN_ZOOM (1.0f / 32)
#define MAX_ZOOM 128.0f
#define GRID_ZOOM 12.0f

/* Maps image coordinates to the screen. */
struct image_transform {
    SDL_FPoint origin;
    float zoom;
};

SDL_Texture *upload_image(struct ui *ui, SDL_Texture *texture, const struct image *image)
{
    int width = 0, height = 0;
    if (texture && (SDL_QueryTexture(texture, NULL, NULL, &width, &height) != 0 || (uint32_t)width != image->width ||
                    (uint32_t)height != image->height)) {
        SDL_DestroyTexture(texture);
        texture = NULL;
    }
    if (!texture && image->width)
        texture = SDL_CreateTexture(ui->renderer, SDL_PIXELFORMAT_RGB888, SDL_TEXTUREACCESS_STREAMING,
                                    (int)image->width, (int)image->height);
    if (texture)
        SDL_UpdateTexture(texture, NULL, image->pixels, (int)(image->width * sizeof *image->pixels));
    return texture;
}

static SDL_FPoint transform_to_screen(struct image_transform transform, float x, float y)
{
    return (SDL_FPoint){transform.origin.x + x * transform.zoom, transform.origin.y + y * transform.zoom};
}

static SDL_FPoint transform_to_image(struct image_transform transform, SDL_Point point)
{
    return (SDL_FPoint){((float)point.x - transform.origin.x) / transform.zoom,
                        ((float)point.y - transform.origin.y) / transform.zoom};
}

static SDL_Rect get_screen_rect(struct image_transform transform, SDL_Rect image_rect)
{
    SDL_FPoint a = transform_to_screen(transform, (float)image_rect.x, (float)image_rect.y);
    SDL_FPoint b =
        transform_to_screen(transform, (float)(image_rect.x + image_rect.w), (float)(image_rect.y + image_rect.h));
    int left = (int)SDL_roundf(a.x), top = (int)SDL_roundf(a.y);
    return (SDL_Rect){left, top, (int)SDL_roundf(b.x) - left, (int)SDL_roundf(b.y) - top};
}

static struct image_transform compute_image_transform(struct canvas *canvas, SDL_Rect area)
{
    SDL_FPoint size = {(float)canvas->size.x, (float)canvas->size.y};
    float fit = SDL_min((float)area.w / size.x, (float)area.h / size.y);
    canvas->effective_zoom = canvas->zoom > 0 ? canvas->zoom : SDL_max(fit, MIN_ZOOM);
    if (canvas->zoom == 0)
        canvas->center = (SDL_FPoint){size.x / 2, size.y / 2};
    canvas->center = (SDL_FPoint){SDL_clamp(canvas->center.x, 0, size.x), SDL_clamp(canvas->center.y, 0, size.y)};
    return (struct image_transform){
        {SDL_roundf((float)area.x + (float)area.w / 2 - canvas->center.x * canvas->effective_zoom),
         SDL_roundf((float)area.y + (float)area.h / 2 - canvas->center.y * canvas->effective_zoom)},
        canvas->effective_zoom};
}

/* Zooms to the next power of two, keeping the image point `anchor` fixed on the screen. */
static void zoom_around(struct canvas *canvas, int direction, SDL_FPoint anchor)
{
    float from = canvas->effective_zoom, to = direction > 0 ? MIN_ZOOM : MAX_ZOOM;
    while (direction > 0 ? to <= from && to < MAX_ZOOM : to >= from && to > MIN_ZOOM)
        to *= direction > 0 ? 2 : 0.5f;
    canvas->center.x = anchor.x + (canvas->center.x - anchor.x) * from / to;
    canvas->center.y = anchor.y + (canvas->center.y - anchor.y) * from / to;
    canvas->zoom = canvas->effective_zoom = to;
}

void zoom_image(struct app *app, int direction)
{
    const struct pixel *pixel = &app->params.pixel;
    bool on_pixel = app->has_pixel && !app->params.view.surface.handle;
    zoom_around(&app->canvas, direction,
                on_pixel ? (SDL_FPoint){(float)pixel->x + 0.5f, (float)pixel->y + 0.5f} : app->canvas.center);
}

static void handle_mouse(struct app *app, SDL_Rect area, struct image_transform transform)
{
    struct ui *ui = &app->ui;
    struct canvas *canvas = &app->canvas;
    SDL_FPoint point = transform_to_image(transform, ui->mouse);
    bool on_image = point.x >= 0 && point.y >= 0 && point.x < (float)canvas->size.x && point.y < (float)canvas->size.y;
    uint32_t width = app->results.view_image.color.width; /* of one image, if several are side by side */
    if (on_image)
        canvas->hovered = (struct pixel){width ? (uint32_t)point.x % width : (uint32_t)point.x, (uint32_t)point.y};
    canvas->hovering = on_image && ui_is_hovered(ui, area);
    if (canvas->hovering && app->debugging)
        ui->cursor = SDL_SYSTEM_CURSOR_CROSSHAIR;
    if (ui->input.wheel.y && ui_is_hovered(ui, area))
        zoom_around(canvas, ui->input.wheel.y, point);
    if (!ui_track_drag(ui, canvas, area))
        return;

    app->focus = NULL;
    if (ui->input.button) {
        canvas->panning = ui->input.button != SDL_BUTTON_LEFT;
        canvas->can_pick = app->debugging ? !app->params.view.surface.handle : ui->input.clicks == 2;
    }
    canvas->panning |= abs(ui->mouse.x - ui->press_position.x) + abs(ui->mouse.y - ui->press_position.y) > ui->pad;
    if (canvas->panning) {
        canvas->zoom = transform.zoom;
        canvas->center.x -= (float)ui->input.moved.x / transform.zoom;
        canvas->center.y -= (float)ui->input.moved.y / transform.zoom;
        ui->cursor = SDL_SYSTEM_CURSOR_SIZEALL;
    } else if (ui->input.released && on_image && canvas->can_pick) {
        pick_pixel(app, canvas->hovered);
    }
}

/* Draws `source`, a rectangle of the image, scaled to its rectangle on the screen after that is cut to `area`. */
static void copy_texels(struct ui *ui, const struct canvas *canvas, SDL_Rect source, SDL_Rect area,
                        struct image_transform transform)
{
    if (!SDL_IntersectRect(&source, &(SDL_Rect){0, 0, canvas->size.x, canvas->size.y}, &source))
        return;
    SDL_Rect destination = get_screen_rect(transform, source);
    if (!SDL_IntersectRect(&destination, &area, &destination))
        return;
    SDL_ScaleMode mode = transform.zoom >= 2 || transform.zoom == 1 ? SDL_ScaleModeNearest : SDL_ScaleModeLinear,
                  current;
    if (SDL_GetTextureScaleMode(canvas->texture, &current) == 0 && current != mode) {
        /* With OpenGL, SDL_SetTextureScaleMode binds the texture at once, but SDL's batching still assumes the previous
         * binding. So no draw may be queued before the call, and the first draw after it must use this texture. */
        SDL_RenderFlush(ui->renderer);
        SDL_SetTextureScaleMode(canvas->texture, mode);
    }
    SDL_RenderCopy(ui->renderer, canvas->texture, &source, &destination);
}

static void paint_image(struct ui *ui, const struct canvas *canvas, SDL_Rect area, struct image_transform transform)
{
    /* When SDL's software renderer clips a scaled copy, it rounds to whole texels and so shifts them all. The texels
     * that cross the edges of `area` are therefore copied separately. */
    SDL_FPoint min = transform_to_image(transform, (SDL_Point){area.x, area.y});
    SDL_FPoint max = transform_to_image(transform, (SDL_Point){area.x + area.w, area.y + area.h});
    int left = (int)SDL_ceilf(min.x), right = (int)SDL_floorf(max.x);
    int top = (int)SDL_ceilf(min.y), bottom = (int)SDL_floorf(max.y);
    const int xs[] = {left - 1, left, right, right + 1}, ys[] = {top - 1, top, bottom, bottom + 1};
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < 3; i++)
            copy_texels(ui, canvas, (SDL_Rect){xs[i], ys[j], xs[i + 1] - xs[i], ys[j + 1] - ys[j]}, area, transform);

    SDL_Rect visible = {xs[0], ys[0], xs[3] - xs[0], ys[3] - ys[0]};
    if (!SDL_IntersectRect(&visible, &(SDL_Rect){0, 0, canvas->size.x, canvas->size.y}, &visible))
        return;
    SDL_Rect rect = get_screen_rect(transform, visible);
    for (int x = 0; transform.zoom >= GRID_ZOOM && x < visible.w; x++)
        ui_fill_rect(ui, (SDL_Rect){get_screen_rect(transform, (SDL_Rect){.x = visible.x + x}).x, rect.y, 1, rect.h},
                     0x30808080);
    for (int y = 0; transform.zoom >= GRID_ZOOM && y < visible.h; y++)
        ui_fill_rect(ui, (SDL_Rect){rect.x, get_screen_rect(transform, (SDL_Rect){.y = visible.y + y}).y, rect.w, 1},
                     0x30808080);
}

static void paint_marker(struct ui *ui, SDL_Rect rect, uint32_t argb)
{
    int line = ui_points_to_pixels(ui, 1), margin = 2 * line + (rect.w < ui->pad ? ui->pad / 2 : 0);
    ui_draw_border(ui, inset_rect(rect, -margin - line, -margin - line), 3 * line, 0xff000000);
    ui_draw_border(ui, inset_rect(rect, -margin, -margin), line, argb);
}

static void paint_selected_vertex(struct app *app, struct image_transform transform)
{
    const struct vertex_table *table = &app->results.vertices;
    uint32_t vertex_indices[3];
    unsigned count = get_primitive_vertices(table->topology, app->params.vertex, vertex_indices);
    SDL_FPoint points[3];
    bool visible[3];
    for (unsigned i = 0; i < count; i++) {
        uint32_t row = vertex_indices[i] - table->first;
        visible[i] = row < table->count && table->screen[row].in_front;
        /* Direct3D's pixel centres are at integer coordinates. */
        points[i] = visible[i]
                        ? transform_to_screen(transform, table->screen[row].x + 0.5f, table->screen[row].y + 0.5f)
                        : (SDL_FPoint){0};
        visible[i] = visible[i] && SDL_fabsf(points[i].x) < 1e6f && SDL_fabsf(points[i].y) < 1e6f;
    }
    for (unsigned i = 0; i < count; i++)
        if (visible[i] && visible[(i + 1) % count])
            ui_draw_line(&app->ui, points[i], points[(i + 1) % count], UI_AMBER);
    for (unsigned i = 0; i < count; i++)
        if (visible[i] && vertex_indices[i] == app->params.vertex)
            paint_marker(&app->ui, (SDL_Rect){(int)points[i].x, (int)points[i].y, 1, 1}, UI_AMBER);
}

static void paint_legend(struct app *app, SDL_Rect strip)
{
    struct ui *ui = &app->ui;
    const struct view_image *view_image = &app->results.view_image;
    ui_fill_rect(ui, strip, UI_PANE);
    strip = inset_rect(strip, ui->pad, 0);
    for (const struct legend_entry *entry = view_image->legend; entry < view_image->legend + view_image->legend_count;
         entry++) {
        if (entry->argb)
            ui_add_swatch(ui, &strip, entry->argb);
        ui_add_label(ui, &strip, entry->argb ? UI_TEXT : UI_AMBER, entry->text);
    }
    if (strip.w >= ui_measure_text(ui, view_image->caption))
        ui_draw_text(ui, view_image->legend_count ? cut_right(&strip, ui_measure_text(ui, view_image->caption)) : strip,
                     UI_DIM, view_image->caption);
}

void layout_image_pane(struct app *app, SDL_Rect area)
{
    struct ui *ui = &app->ui;
    struct canvas *canvas = &app->canvas;
    if (app->debugging)
        paint_legend(app, cut_bottom(&area, ui->row_height + ui->pad));
    canvas->hovering = false;
    if (!canvas->texture || SDL_RectEmpty(&area)) {
        ui_draw_placeholder(ui, area, app->results.image_error.text);
        return;
    }
    struct image_transform transform = compute_image_transform(canvas, area);
    handle_mouse(app, area, transform);
    if (!ui->painting)
        return;
    ui_set_clip(ui, &area);
    paint_image(ui, canvas, area, transform);
    if (app->debugging && !app->params.view.surface.handle) {
        const struct pixel *pixel = &app->params.pixel;
        if (app->has_pixel && pixel->x < (uint32_t)canvas->size.x && pixel->y < (uint32_t)canvas->size.y)
            paint_marker(ui, get_screen_rect(transform, (SDL_Rect){(int)pixel->x, (int)pixel->y, 1, 1}), 0xffffffff);
        if (app->draw_tab != TAB_TEXTURES && !app->playing && tree_view_get_selection(&app->trees[TREE_VERTICES]))
            paint_selected_vertex(app, transform);
    }
    ui_set_clip(ui, NULL);
}

static void layout_subresource_stepper(struct app *app, SDL_Rect *bar, const char *name, const char keys[2],
                                       uint32_t *index, uint32_t count)
{
    if (count < 2)
        return;
    struct ui *ui = &app->ui;
    int direction = ui_add_stepper(ui, bar, FORMAT_STRING("%s %u of %u", name, *index, count),
                                   FORMAT_STRING("The keys are %c and %c", keys[0], keys[1]));
    direction += ui->input_blocked ? 0 : (ui->input.text[0] == keys[1]) - (ui->input.text[0] == keys[0]);
    if (direction && *index + (uint32_t)direction < count) {
        *index += (uint32_t)direction;
        app->dirty_mask |= RESULT_IMAGE;
    }
}

void layout_image_bar(struct app *app, SDL_Rect bar)
{
    static const char *const buffers[BUFFER_COUNT] = {"Color", "Depth", "Stencil", "Red",
                                                      "Green", "Blue",  "Alpha",   "Beside recorded"};
    static const char *const overlays[OVERLAY_COUNT] = {"No overlay", "Current draw",      "Wireframe",
                                                        "Depth test", "Stencil test",      "Overdraw",
                                                        "Mip level",  "Viewport, scissor", "Clear rectangles"};
    struct ui *ui = &app->ui;
    struct view_params *view = &app->params.view;
    const struct view_image *view_image = &app->results.view_image;
    if (view->surface.handle && ui_add_button(ui, &bar, "◀ Frame", true, "Back to the render target (Esc)"))
        show_surface(app, (struct surface_id){0});
    ui_add_dropdown(ui, &bar, &app->menu, buffers[app->buffer], "The buffer to show (B)", &app->buffer, buffers,
                    BUFFER_COUNT);
    if (view->surface.handle) {
        layout_subresource_stepper(app, &bar, "Level", "[]", &view->level, view_image->level_count);
        layout_subresource_stepper(app, &bar, "Face", "{}", &view->face, view_image->face_count);
        layout_subresource_stepper(app, &bar, "Slice", "{}", &view->slice, view_image->slice_count);
    } else {
        ui_add_dropdown(ui, &bar, &app->menu, overlays[app->overlay], "The overlay to show (O)", &app->overlay,
                        overlays, OVERLAY_COUNT);
        if (ui_add_button(ui, &bar, "Whole frame", app->whole_frame,
                          "Show the target at the end of the frame, not at this position (V)"))
            set_whole_frame(app, !app->whole_frame);
    }

    struct canvas *canvas = &app->canvas;
    const char *zoom = FORMAT_STRING("%4.0f%%", 100 * (double)canvas->effective_zoom);
    SDL_Rect end =
        cut_right(&bar, ui_measure_button(ui, zoom) + ui_measure_button(ui, "Fit") + ui_measure_button(ui, "Save"));
    if (ui_add_button(ui, &end, zoom, false, "Zoom to 100%. The wheel zooms, and dragging pans"))
        canvas->zoom = 1;
    if (ui_add_button(ui, &end, "Fit", canvas->zoom == 0, "Fit the image to the pane (0)"))
        canvas->zoom = 0;
    if (ui_add_button(ui, &end, "Save", false, "Save the image as a PNG file (Ctrl+S)"))
        save_view_image(app);
}
