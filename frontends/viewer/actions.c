#include "app.h"

#include "clock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void set_status_message(struct app *app, enum row_style style, const char *text)
{
    app->message = string_format("%s", text);
    app->message_style = style;
}

void queue_request(struct app *app, struct request request)
{
    app->playing = false;
    app->message.length = 0;
    /* An edit is best seen in the finished frame, and a step in the partial frame. */
    if (request.kind == REQUEST_EDIT || request.kind == REQUEST_TOGGLE_DRAW)
        app->whole_frame = true;
    if (request.kind == REQUEST_STEP && request.variant != STEP_BY_FRAME)
        app->whole_frame = false;
    if (app->requests.count < MAX_REQUESTS)
        app->requests.list[app->requests.count++] = request;
}

void request_seek(struct app *app, struct player_seek_target seek_target)
{
    /* Dragging a scrubber must neither accumulate seeks nor wait for a long seek. */
    struct request_queue *requests = &app->requests;
    if (requests->count && requests->list[requests->count - 1].kind == REQUEST_SEEK)
        requests->count--;
    app->cancel_requested |= app->session->seekable;
    queue_request(app, (struct request){REQUEST_SEEK, seek_target});
}

void request_frame(struct app *app, uint32_t frame)
{
    request_seek(app, (struct player_seek_target){PLAYER_FRAME_END, frame});
}

void request_step(struct app *app, enum step_unit unit, int direction)
{
    if (unit != STEP_BY_FRAME)
        set_debugging(app, true);
    if (unit == STEP_BY_TOKEN)
        list_all_tokens(app, true);
    if (direction)
        queue_request(app, (struct request){REQUEST_STEP, .variant = unit, .direction = direction});
}

void request_search(struct app *app, int direction)
{
    struct request request = {REQUEST_SEARCH, .variant = app->search_kind, .direction = direction};
    SDL_strlcpy(request.text, app->search.text, sizeof request.text);
    set_debugging(app, true);
    queue_request(app, request);
}

void set_playing(struct app *app, bool playing)
{
    if (playing && app->position.kind == PLAYER_FRAME_END && session_get_frame_count(app->session).complete &&
        app->position.frame + 1 >= get_frame_count(app))
        request_frame(app, 0);
    double now = get_time_ms(CLOCK_MONOTONIC);
    app->clock = (struct player_clock){.next_frame_ms = now, .window_start_ms = now};
    app->cancel_requested |= app->playing && !playing && app->session->seekable;
    app->playing = playing;
    app->message.length = 0;
    if (app->debugging) /* only the paused debugger reads the values behind the image */
        app->dirty_mask |= RESULT_IMAGE;
}

void set_debugging(struct app *app, bool debugging)
{
    if (debugging == app->debugging)
        return;
    app->debugging = debugging;
    app->playing &= !debugging;
    app->dirty_mask |= RESULT_IMAGE;
    app->focus = NULL;
    if (debugging && !app->sized_for_debugger)
        ui_resize(&app->ui, ui_points_to_pixels(&app->ui, DEBUGGER_WIDTH),
                  ui_points_to_pixels(&app->ui, DEBUGGER_HEIGHT), true);
    app->sized_for_debugger = app->sized_for_image = true;
}

void pick_pixel(struct app *app, struct pixel pixel)
{
    set_debugging(app, true);
    app->playing = false;
    app->has_pixel = true;
    app->params.pixel = pixel;
    app->side_tab = TAB_PIXEL;
    app->dirty_mask |= RESULT_HISTORY | RESULT_IMAGE * !app->results.view_image.color.width;
}

void show_surface(struct app *app, struct surface_id surface)
{
    app->params.view = (struct view_params){.surface = surface};
    app->buffer = BUFFER_COLOR;
    app->canvas.zoom = 0;
    app->dirty_mask |= RESULT_IMAGE;
}

void set_whole_frame(struct app *app, bool whole)
{
    app->whole_frame = whole;
    app->dirty_mask |= RESULT_IMAGE;
}

void select_vertex(struct app *app, uint32_t vertex)
{
    const struct vertex_table *table = &app->results.vertices;
    app->params.vertex = vertex;
    if (vertex < table->total && vertex - table->first >= table->count)
        app->dirty_mask |= RESULT_VERTICES;
}

uint32_t get_frame_count(const struct app *app)
{
    return SDL_max(session_get_frame_count(app->session).frame_count, app->played_frame_count);
}

/* Writes `view_image` to a new file, STEM.png or else STEM-2.png and so on, and sets `path` to its name. */
static bool write_new_png(const struct view_image *view_image, const char *stem, struct string_buffer *path,
                          struct dp2_error *error)
{
    /* O_EXCL reserves the name against another window that saves at the same time. */
    int descriptor;
    *path = string_format("%s.png", stem);
    for (unsigned suffix = 2; (descriptor = open(path->text, O_WRONLY | O_CREAT | O_EXCL, DEFFILEMODE)) < 0; suffix++) {
        if (errno != EEXIST)
            return dp2_fail_errno(error, path->text);
        *path = string_format("%s-%u.png", stem, suffix);
    }
    close(descriptor);
    if (view_image->has_alpha ? image_write_png_rgba(&view_image->color, path->text, error)
                              : image_write_png(&view_image->image, path->text, error))
        return true;
    unlink(path->text);
    return false;
}

void save_view_image(struct app *app)
{
    enum { MAX_STEM_LENGTH = 160 };
    const struct view_params *view = &app->params.view;
    const char *name = basename(app->session->path), *dot = SDL_strrchr(name, '.');
    size_t length = dot ? (size_t)(dot - name) : SDL_strlen(name);
    struct string_buffer stem =
        string_format("%.*s-frame%u", (int)SDL_min(length, MAX_STEM_LENGTH), name, app->position.frame);
    if (view->surface.handle)
        string_append(&stem, "-surface%u-level%u", view->surface.handle, view->level);
    else if (app->position.kind == PLAYER_DRAW || app->position.kind == PLAYER_PRIMITIVE)
        string_append(&stem, "-draw%u", app->position.draw);

    struct string_buffer path;
    struct dp2_error error;
    if (!app->results.view_image.image.width)
        set_status_message(app, STYLE_WARNING, "there is no image to save");
    else if (write_new_png(&app->results.view_image, stem.text, &path, &error))
        set_status_message(app, STYLE_PASSED, FORMAT_STRING("saved %s in the current directory", path.text));
    else
        set_status_message(app, STYLE_FAILED, error.message);
}
