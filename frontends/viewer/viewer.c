#include "app.h"

#include "clock.h"

enum { PROGRESS_INTERVAL_MS = 100, RATE_WINDOW_MS = 500, CANCEL_TIMEOUT_MS = 200 };

static void reload_trees(struct app *app, unsigned result_mask)
{
    static const unsigned sources[TREE_COUNT] = {
        [TREE_EVENTS] = RESULT_EVENTS, [TREE_HISTORY] = RESULT_HISTORY,     [TREE_STATE] = RESULT_STATE,
        [TREE_STEPS] = RESULT_TRACE,   [TREE_RESOURCES] = RESULT_RESOURCES, [TREE_VERTICES] = RESULT_VERTICES};
    for (int i = 0; i < TREE_COUNT; i++)
        if (result_mask & sources[i])
            tree_view_reload(&app->trees[i]);
    if (result_mask & RESULT_STATE)
        list_shaders(app);
    if (result_mask & RESULT_TRACE) {
        tree_view_select(&app->trees[TREE_STEPS], 0);
        list_registers(app);
    }
}

static void upload_images(struct app *app, unsigned result_mask)
{
    const struct job_results *results = &app->results;
    if (result_mask & RESULT_IMAGE) {
        struct canvas *canvas = &app->canvas;
        canvas->texture = upload_image(&app->ui, canvas->texture, &results->view_image.image);
        canvas->size = (SDL_Point){(int)results->view_image.image.width, (int)results->view_image.image.height};
        if (canvas->size.x && !canvas->texture)
            app->results.image_error = string_format("the image cannot be shown: %s", SDL_GetError());
    }
    for (unsigned i = 0; result_mask & RESULT_THUMBNAILS && i < HAL_MAX_SAMPLERS; i++)
        app->thumbnails[i] = upload_image(&app->ui, app->thumbnails[i], &results->thumbnails.items[i].image);
}

static void fit_window_to_image(struct app *app)
{
    enum { MIN_WIDTH = 640 };
    SDL_Point size = app->canvas.size;
    if (app->sized_for_image || !size.x)
        return;
    app->sized_for_image = true;
    int scale = SDL_max((int)app->ui.scale, (MIN_WIDTH + size.x - 1) / size.x);
    ui_resize(&app->ui, scale * size.x, scale * size.y + ui_get_bar_height(&app->ui), false);
}

static void measure_rate(struct player_clock *clock)
{
    double now = get_time_ms(CLOCK_MONOTONIC), elapsed = now - clock->window_start_ms;
    clock->window_frames++;
    if (elapsed >= RATE_WINDOW_MS || (clock->rate == 0 && clock->window_frames > 3)) {
        clock->rate = 1000 * clock->window_frames / elapsed;
        clock->window_start_ms = now;
        clock->window_frames = 0;
    }
}

static void handle_job_error(struct app *app, const struct dp2_error *error)
{
    if (error->status == DP2_STATUS_INTERRUPTED && !app->playing && !app->requests.count)
        set_status_message(app, STYLE_WARNING, error->message);
    if (error->status == DP2_STATUS_INTERRUPTED || error->status == DP2_STATUS_OK)
        return;
    bool reached_end = app->playing && error->status == DP2_STATUS_END && app->has_position;
    if (reached_end && app->loop) {
        request_frame(app, 0);
        app->playing = true;
        return;
    }
    if (app->playing)
        set_playing(app, false);
    if (!reached_end)
        set_status_message(app, is_fatal_error(error) ? STYLE_FAILED : STYLE_WARNING, error->message);
}

static void apply_job_results(struct app *app)
{
    const struct job *job = &app->session->job;
    bool moved = !is_same_seek_target(&app->position, &job->position) || !app->has_position;
    app->position = job->position;
    app->has_position = job->has_position;
    app->valid_mask = job->valid_mask;
    app->edit_count = job->edit_count;
    /* A stop also cancels invalidations of the same results that arrived while the job ran. */
    if (job->error.status == DP2_STATUS_INTERRUPTED)
        app->dirty_mask &= ~job->updated_mask;
    if (job->has_position)
        app->played_frame_count = SDL_max(app->played_frame_count, job->position.frame + 1);
    reload_trees(app, job->updated_mask);
    upload_images(app, job->updated_mask);
    fit_window_to_image(app);
    if (job->updated_mask & RESULT_EVENTS || (moved && job->updated_mask & RESULT_POSITION))
        select_current_event(app);
    app->vertex_dirty |= moved;
    if (app->vertex_dirty && job->updated_mask & RESULT_VERTICES) {
        bool is_partial = job->position.kind == PLAYER_PRIMITIVE;
        select_vertex(
            app, is_partial ? get_last_vertex(app->results.vertices.topology, job->position.primitive_count - 1) : 0);
        app->vertex_dirty = false;
    }
    if (job->updated_mask & RESULT_TRACE) {
        app->side_tab = TAB_SHADERS;
        app->focus = &app->trees[TREE_STEPS];
    }
    if (app->playing && moved)
        measure_rate(&app->clock);
    /* A frame that does not reach its end is corrupt, so playback stops. */
    if (app->playing && job->requests.count && job->has_position && job->position.kind != PLAYER_FRAME_END &&
        job->error.status != DP2_STATUS_INTERRUPTED)
        set_playing(app, false);
    handle_job_error(app, &job->error);
    if (job->has_position || job->error.status == DP2_STATUS_INTERRUPTED)
        return;
    app->results.image_error = string_format("%s", job->error.message);
    /* If the starting position does not exist, show the first frame. */
    if (job->requests.count &&
        !is_same_seek_target(&job->requests.list[0].seek_target, &(struct player_seek_target){0}) &&
        !app->requests.count)
        app->requests = (struct request_queue){{{REQUEST_SEEK}}, 1};
}

static unsigned get_requested_mask(const struct app *app)
{
    static const unsigned side_tab_masks[SIDE_TAB_COUNT] = {RESULT_HISTORY, RESULT_STATE, RESULT_STATE,
                                                            RESULT_RESOURCES};
    if (!app->debugging || app->playing)
        return RESULT_IMAGE;
    unsigned side_mask = app->side_tab == TAB_PIXEL && !app->has_pixel ? 0 : side_tab_masks[app->side_tab];
    return RESULT_IMAGE | RESULT_POSITION | RESULT_EVENTS | side_mask |
           (app->draw_tab == TAB_TEXTURES ? RESULT_THUMBNAILS : RESULT_VERTICES);
}

static void request_next_frame(struct app *app, double now)
{
    struct player_clock *clock = &app->clock;
    if (!app->playing || app->requests.count || now < clock->next_frame_ms)
        return;
    uint32_t rate = app->options->frames_per_second,
             frame = app->position.frame + (app->has_position && app->position.kind == PLAYER_FRAME_END);
    app->requests = (struct request_queue){{{REQUEST_SEEK, {PLAYER_FRAME_END, frame}}}, 1};
    clock->next_frame_ms = rate ? SDL_max(clock->next_frame_ms + 1000.0 / rate, now) : now;
}

static void start_job(struct app *app)
{
    if (app->session->busy)
        return;
    double now = get_time_ms(CLOCK_MONOTONIC);
    request_next_frame(app, now);
    app->valid_mask &= ~app->dirty_mask;
    app->dirty_mask = 0;
    unsigned requested_mask = get_requested_mask(app);
    if (!app->requests.count && (!app->has_position || !(requested_mask & ~app->valid_mask)))
        return;
    struct job *job = &app->session->job;
    job->requests = app->requests;
    job->requested_mask = requested_mask;
    job->valid_mask = app->valid_mask;
    job->params = app->params;
    job->params.view.buffer = app->buffer;
    job->params.view.overlay = app->overlay;
    job->params.view.at_frame_end = app->whole_frame && !app->params.view.surface.handle;
    job->params.view.with_values = requested_mask & RESULT_POSITION;
    if (!app->debugging)
        job->params.view = (struct view_params){0};
    app->requests.count = 0;
    app->busy_since_ms = now;
    app->cancel_requested = false;
    session_start_job(app->session);
}

/* A short job is left to finish, because cancelling it costs a replay from a snapshot. */
static void cancel_slow_job(struct app *app)
{
    if (app->session->busy && app->cancel_requested &&
        get_time_ms(CLOCK_MONOTONIC) - app->busy_since_ms >= CANCEL_TIMEOUT_MS)
        inspector_set_stopped(app->session->inspector, true);
}

static void close_capture(struct app *app)
{
    session_close(app->session);
    app->session = NULL;
    job_results_free(&app->results);
    reload_trees(app, ~0u);
    upload_images(app, ~0u);
    app->requests.count = app->valid_mask = app->played_frame_count = app->edit_count = 0;
    app->has_position = app->has_pixel = app->editing = false;
    app->position = (struct player_seek_target){0};
    show_surface(app, (struct surface_id){0});
}

static void open_dropped_file(struct app *app, const char *path)
{
    struct player_options options = app->options->player;
    options.driver.diagnostic_callback = NULL;
    struct session *session = session_open(path, NULL, &app->options->reader_options, &options);
    if (!session) {
        set_status_message(app, STYLE_FAILED, FORMAT_STRING("%s: %s", path, SDL_GetError()));
        return;
    }
    close_capture(app);
    app->session = session;
    request_frame(app, 0);
    set_playing(app, !app->debugging);
}

static void layout_window(struct app *app)
{
    struct ui *ui = &app->ui;
    SDL_Rect area = ui->screen;
    ui->input_blocked = app->menu.choice || app->shows_help;
    if (app->search.focused || app->state_search.focused || app->resource_search.focused)
        app->focus = NULL;
    if (app->debugging) {
        layout_transport_bar(app, ui_add_bar(ui, &area));
        layout_draw_bar(app, ui_add_bar(ui, &area));
        cut_top(&area, ui_points_to_pixels(ui, 4));
        SDL_Rect status = cut_bottom(&area, ui->row_height + ui->pad);
        layout_events_pane(app, ui_add_pane(ui, &area, SIDE_LEFT, &app->events_fraction));
        layout_side_pane(app, ui_add_pane(ui, &area, SIDE_RIGHT, &app->side_fraction));
        layout_draw_pane(app, ui_add_pane(ui, &area, SIDE_BOTTOM, &app->draw_fraction));
        SDL_Rect controls = cut_top(&area, ui_get_bar_height(ui));
        layout_image_pane(app, area);
        /* These bars show the zoom and the hovered pixel that layout_image_pane has just computed. */
        layout_image_bar(app, ui_add_bar(ui, &controls));
        layout_status_bar(app, &status);
    } else {
        SDL_Rect bottom = cut_bottom(&area, ui_get_bar_height(ui));
        layout_transport_bar(app, ui_add_bar(ui, &bottom));
        layout_image_pane(app, area);
        layout_status_bar(app, &area);
    }
    handle_shortcuts(app);
    ui->input_blocked = false;
    if (ui_layout_menu(ui, &app->menu)) {
        app->dirty_mask |= RESULT_IMAGE;
        tree_view_refilter(&app->trees[TREE_STATE]);
        tree_view_refilter(&app->trees[TREE_HISTORY]);
    }
    layout_help(app);
}

static void set_title(struct app *app)
{
    struct string_buffer title = string_format("%s", app->session->name);
    if (app->has_position && !app->playing)
        string_append(&title, ", frame %u", app->position.frame);
    if (!app->playing && (app->position.kind == PLAYER_DRAW || app->position.kind == PLAYER_PRIMITIVE))
        string_append(&title, ", draw %u", app->position.draw);
    string_append(&title, "%s - dp2", app->playing ? " (playing)" : app->session->busy ? " (working)" : "");
    if (SDL_strcmp(title.text, SDL_GetWindowTitle(app->ui.window)) != 0)
        SDL_SetWindowTitle(app->ui.window, title.text);
}

/* After a device reset every texture is invalid, and updating its pixels is not enough. */
static void recreate_textures(struct app *app)
{
    const struct image empty = {0};
    app->canvas.texture = upload_image(&app->ui, app->canvas.texture, &empty);
    for (unsigned i = 0; i < HAL_MAX_SAMPLERS; i++)
        app->thumbnails[i] = upload_image(&app->ui, app->thumbnails[i], &empty);
    upload_images(app, ~0u);
    app->ui.scale = 0; /* the next paint rebuilds the glyph atlas */
}

static void handle_event(struct app *app, const SDL_Event *event)
{
    if (event->type == SDL_QUIT) {
        app->quit = true;
    } else if (event->type == SDL_DROPFILE || event->type == SDL_DROPTEXT) {
        if (event->type == SDL_DROPFILE)
            open_dropped_file(app, event->drop.file);
        SDL_free(event->drop.file);
    } else if (event->type == SDL_RENDER_DEVICE_RESET) {
        recreate_textures(app);
    } else if (ui_begin_input(&app->ui, event)) {
        layout_window(app);
    }
}

/* Returns -1 to wait indefinitely for an event. */
static int get_wait_timeout_ms(const struct app *app)
{
    if (app->session->busy)
        return PROGRESS_INTERVAL_MS;
    double until_next = app->clock.next_frame_ms - get_time_ms(CLOCK_MONOTONIC);
    return app->playing ? SDL_max(0, (int)SDL_ceil(until_next)) : -1;
}

static bool run_event_loop(struct app *app)
{
    for (bool changed = true; !app->quit;) {
        if (session_collect_results(app->session, &app->results))
            apply_job_results(app);
        if (app->reported_allocation_failures != memory_get_failure_count())
            set_status_message(app, STYLE_FAILED, memory_describe_failure().text);
        app->reported_allocation_failures = memory_get_failure_count();
        start_job(app);
        cancel_slow_job(app);
        if (changed) {
            if (!ui_begin_painting(&app->ui))
                return false;
            layout_window(app);
            ui_end_painting(&app->ui);
            set_title(app);
        }
        SDL_Event event;
        bool has_event = SDL_WaitEventTimeout(&event, get_wait_timeout_ms(app));
        changed = has_event || app->session->busy;
        for (; has_event; has_event = SDL_PollEvent(&event))
            handle_event(app, &event);
    }
    return true;
}

static void init_app(struct app *app)
{
    struct job_results *results = &app->results;
    struct tree_view *trees = app->trees;
    trees[TREE_EVENTS] = (struct tree_view){&results->events, .is_list = true, .has_unaligned_values = true};
    trees[TREE_HISTORY] = (struct tree_view){&results->history.tree, .is_list = true};
    trees[TREE_STATE] = (struct tree_view){&results->state, .filter = app->state_search.text};
    trees[TREE_SHADERS] = (struct tree_view){&app->shaders};
    trees[TREE_STEPS] = (struct tree_view){&results->trace.steps, .is_list = true};
    trees[TREE_REGISTERS] = (struct tree_view){&app->registers};
    trees[TREE_RESOURCES] = (struct tree_view){&results->resources, .filter = app->resource_search.text};
    trees[TREE_VERTICES] = (struct tree_view){&results->vertices.rows[VERTEX_INPUT], .is_table = true};
    reload_trees(app, ~0u);
    list_all_tokens(app, false);

    const struct viewer_options *options = app->options;
    app->loop = options->loop;
    app->debugging = app->sized_for_debugger = app->sized_for_image = options->debug;
    app->has_pixel = options->has_pixel;
    app->params.pixel = options->pixel;
    request_seek(app, options->start);
    app->playing = !options->debug;
    app->clock.window_start_ms = app->clock.next_frame_ms = get_time_ms(CLOCK_MONOTONIC);
}

const char *viewer_run(const struct viewer_options *options, struct dp2_error *read_error)
{
    static struct string_buffer failure;
    struct app app = {.options = options,
                      .events_fraction = 0.2f,
                      .side_fraction = 0.43f,
                      .draw_fraction = 0.22f,
                      .registers_fraction = 0.45f};
    bool succeeded =
        ui_open(&app.ui, options->debug ? DEBUGGER_WIDTH : 960, options->debug ? DEBUGGER_HEIGHT : 600) &&
        (app.session = session_open(options->path, options->reader, &options->reader_options, &options->player));
    if (succeeded) {
        init_app(&app);
        succeeded = run_event_loop(&app);
    }
    failure = string_format("%s", SDL_GetError());
    read_error->status = DP2_STATUS_END;
    if (app.session && !app.session->owned_reader)
        *read_error = session_get_frame_count(app.session).read_error;
    session_close(app.session);
    job_results_free(&app.results);
    tree_free(&app.shaders);
    tree_free(&app.registers);
    for (int i = 0; i < TREE_COUNT; i++)
        tree_view_free(&app.trees[i]);
    ui_close(&app.ui);
    return succeeded ? NULL : failure.text;
}
