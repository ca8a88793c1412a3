#include "app.h"

#include "clock.h"

enum { BUSY_MESSAGE_DELAY_MS = 200 };

static int count_digits(uint32_t number)
{
    return SDL_snprintf(NULL, 0, "%u", number);
}

static struct string_buffer format_centered_label(const char *text, size_t width)
{
    int left = (int)(width - SDL_strlen(text)) / 2;
    return string_format("%*s%-*s", left, "", (int)width - left, text);
}

/* The width does not depend on `index`, so that adjacent buttons stay under the mouse. */
static struct string_buffer format_index_label(const char *noun, bool known, uint32_t index, uint32_t count,
                                               int min_digits)
{
    struct string_buffer text = known ? string_format("%s %u of %u", noun, index, count) : string_format("%s", noun);
    return format_centered_label(text.text, SDL_strlen(noun) + SDL_strlen("  of ") +
                                                2 * (size_t)SDL_max(min_digits, count_digits(count)));
}

static void layout_mode_buttons(struct app *app, SDL_Rect *bar)
{
    struct ui *ui = &app->ui;
    SDL_Rect end = cut_right(bar, ui_measure_button(ui, "Debugger") + ui_measure_button(ui, "?"));
    if (ui_add_button(ui, &end, "Debugger", app->debugging, "Show or hide the debugger (Tab)"))
        set_debugging(app, !app->debugging);
    if (ui_add_button(ui, &end, "?", app->shows_help, "Keyboard shortcuts (?)")) {
        app->shows_help = true;
        ui->input.button = 0;
    }
}

void layout_transport_bar(struct app *app, SDL_Rect bar)
{
    struct ui *ui = &app->ui;
    layout_mode_buttons(app, &bar);
    if (ui_add_button(ui, &bar, app->playing ? "▮▮ Pause" : "▶  Play ", app->playing, "Play or pause (Space)"))
        set_playing(app, !app->playing);
    if (ui_add_button(ui, &bar, "Loop", app->loop, "Start again at the end (L)"))
        app->loop = !app->loop;
    cut_left(&bar, ui->pad);

    uint32_t frames = get_frame_count(app);
    struct string_buffer label = format_index_label("Frame", app->has_position, app->position.frame, frames, 2);
    if (!session_get_frame_count(app->session).complete)
        string_append(&label, "+");
    int direction = ui_add_stepper(ui, &bar, label.text, "Step by a frame (F, and Shift+F to go back)");
    if (direction)
        request_step(app, STEP_BY_FRAME, direction);
    SDL_Rect rate = cut_right(&bar, ui_measure_text(ui, " 1000.0 fps "));
    if (app->playing && app->clock.rate > 0)
        ui_draw_text_centered(ui, rate, UI_SOFT, FORMAT_STRING("%.1f fps", app->clock.rate));
    else if (!app->playing)
        ui_draw_text_centered(ui, rate, UI_DIM, "paused");
    uint32_t frame = app->position.frame;
    if (ui_add_scrubber(ui, bar, &app->played_frame_count, frames, app->played_frame_count, &frame, "Frame"))
        request_frame(app, frame);
}

void layout_draw_bar(struct app *app, SDL_Rect bar)
{
    struct ui *ui = &app->ui;
    static const struct position_info empty_position;
    const struct position_info *position = app->playing ? &empty_position : &app->results.position_info;
    uint32_t draws = position->draw_count;
    struct string_buffer labels[] = {
        [STEP_BY_DRAW] = format_index_label("Draw", position->is_draw, position->draws_done - 1, draws, 3),
        [STEP_BY_TOKEN] = string_format("Token"),
        [STEP_BY_PRIMITIVE] = format_index_label("Primitive", position->primitive_count, position->primitives_done - 1,
                                                 position->primitive_count, 4),
    };
    if (position->seek_target.kind == PLAYER_FRAME_END && draws)
        labels[STEP_BY_DRAW] = format_centered_label(FORMAT_STRING("%u drawn", draws), labels[STEP_BY_DRAW].length);
    static const char *const tooltips[] = {[STEP_BY_DRAW] = "Step by a draw or clear (D, and Shift+D to go back)",
                                           [STEP_BY_TOKEN] = "Step by a token or record (T, and Shift+T to go back)",
                                           [STEP_BY_PRIMITIVE] =
                                               "Step by a triangle, line or point (P, and Shift+P to go back)"};
    for (enum step_unit unit = STEP_BY_DRAW; unit <= STEP_BY_PRIMITIVE; unit++) {
        int direction = ui_add_stepper(ui, &bar, labels[unit].text, tooltips[unit]);
        if (direction)
            request_step(app, unit, direction);
    }

    const char *undo = app->edit_count ? FORMAT_STRING("Undo (%u)", app->edit_count) : "Undo";
    SDL_Rect end = cut_right(&bar, ui_measure_button(ui, "Disable") + ui_measure_button(ui, undo));
    cut_right(&bar, ui->pad);
    ui->disabled = !position->is_draw;
    if (ui_add_button(ui, &end, "Disable", position->is_disabled, "Disable or enable this draw (X)"))
        queue_request(app, (struct request){REQUEST_TOGGLE_DRAW});
    ui->disabled = !app->edit_count;
    if (ui_add_button(ui, &end, undo, app->edit_count, "Undo the latest edit (Ctrl+Z)"))
        queue_request(app, (struct request){REQUEST_UNDO});
    ui->disabled = false;

    /* The scrubber's last value is the frame's end. */
    uint32_t draw =
        position->seek_target.kind == PLAYER_FRAME_END ? draws : position->draws_done - (position->draws_done > 0);
    if (ui_add_scrubber(ui, bar, &app->results.position_info, draws + 1, 0, &draw, "Draw"))
        request_seek(app, (struct player_seek_target){draw < draws ? PLAYER_DRAW : PLAYER_FRAME_END,
                                                      app->position.frame, draw < draws ? draw : 0});
}

static enum row_style format_status_message(const struct app *app, struct string_buffer *text)
{
    struct frame_count_status count_status = session_get_frame_count(app->session);
    if (app->session->busy && get_time_ms(CLOCK_MONOTONIC) - app->busy_since_ms > BUSY_MESSAGE_DELAY_MS) {
        *text = string_format("working on frame %u; Esc stops", inspector_get_current_frame(app->session->inspector));
        return STYLE_HEADING;
    }
    if (app->message.length) {
        *text = app->message;
        return app->message_style;
    }
    if (count_status.read_error.status != DP2_STATUS_END)
        *text = string_format("%s", count_status.read_error.message);
    return count_status.read_error.status == DP2_STATUS_TRUNCATED ? STYLE_WARNING : STYLE_FAILED;
}

void layout_status_bar(struct app *app, SDL_Rect *area)
{
    struct ui *ui = &app->ui;
    struct string_buffer text = {.length = 0};
    enum row_style style = format_status_message(app, &text);
    if (!app->debugging && !text.length)
        return;
    SDL_Rect bar = cut_bottom(area, ui->row_height + ui->pad);
    ui_fill_rect(ui, bar, app->debugging ? UI_BAR : UI_BACKDROP);
    bar = inset_rect(bar, ui->pad, 0);
    const struct position_info *position = &app->results.position_info;
    if (app->debugging && !app->playing && position->warning_count) {
        SDL_Rect rect = bar;
        ui_add_label(ui, &bar, UI_AMBER,
                     FORMAT_STRING("⚠ %s in this frame ", format_count(position->warning_count, "warning").text));
        rect.w -= bar.w;
        ui_set_tooltip(ui, rect, "Click to go to the next (W goes on into other frames)");
        if (ui_is_clicked(ui, rect))
            request_seek(app, position->next_warning);
    }
    const struct canvas *canvas = &app->canvas;
    if (app->debugging && (canvas->hovering || (app->has_pixel && !app->params.view.surface.handle))) {
        struct pixel pixel = canvas->hovering ? canvas->hovered : app->params.pixel;
        struct string_buffer values = string_format("(%u, %u)  ", pixel.x, pixel.y);
        view_image_describe_pixel(&app->results.view_image, pixel.x, pixel.y, &values);
        ui_draw_text(ui, cut_right(&bar, ui_measure_text(ui, values.text)), UI_TEXT, values.text);
        cut_right(&bar, 2 * ui->pad);
    }
    if (text.length && ui_draw_text(ui, bar, get_style_color(style), text.text) > bar.w)
        ui_set_tooltip(ui, bar, text.text);
    else if (!text.length)
        ui_draw_text(ui, bar, UI_DIM, app->session->name);
}
