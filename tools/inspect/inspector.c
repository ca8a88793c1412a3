#include "inspect/inspector.h"

#include "inspect/formatting.h"

#include <assert.h>
#include <stdlib.h>

int compare_locations(const struct driver_location *a, const struct driver_location *b)
{
    const uint64_t keys[][2] = {
        {a->record, b->record}, {a->in_token, b->in_token}, {a->offset, b->offset}, {a->draw, b->draw}};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static void update_progress(struct inspector *inspector, const struct driver_event *event)
{
    /* Other events at a location belong to the step that first reached it. */
    bool starts_step = event->kind == DRIVER_RECORD || event->kind == DRIVER_TOKEN ||
                       (event->kind == DRIVER_DRAW && event->location.item > 0);
    if (!starts_step)
        return;
    inspector->is_first_playback =
        !inspector->started || compare_locations(&event->location, &inspector->furthest_location) > 0;
    if (inspector->is_first_playback)
        inspector->furthest_location = event->location;
    inspector->started = true;
    atomic_store_explicit(&inspector->current_frame, event->location.frame, memory_order_relaxed);
}

static void handle_event_begin(void *user, struct driver_event *event)
{
    struct inspector *inspector = user;
    update_progress(inspector, event);
    if (event->kind == DRIVER_DRAW)
        apply_edits(inspector, event);
    if (inspector->callbacks.hooks.before)
        inspector->callbacks.hooks.before(inspector->callbacks.hooks.user, event);
}

static void handle_event_end(void *user, const struct driver_event *event)
{
    const struct driver_hooks *hooks = &((struct inspector *)user)->callbacks.hooks;
    hooks->after(hooks->user, event);
}

static bool handle_submit(void *user, const struct driver_event *event, uint32_t first_primitive,
                          struct hal_pipeline *pipeline, struct hal_geometry *geometry)
{
    const struct driver_hooks *hooks = &((struct inspector *)user)->callbacks.hooks;
    return hooks->submit(hooks->user, event, first_primitive, pipeline, geometry);
}

static void handle_surface_use(void *user, const struct driver_surface *surface, bool written)
{
    const struct driver_hooks *hooks = &((struct inspector *)user)->callbacks.hooks;
    hooks->surface_used(hooks->user, surface, written);
}

static void handle_diagnostic(void *user, const struct driver_diagnostic *diagnostic)
{
    struct inspector *inspector = user;
    bool fatal = diagnostic->severity == DRIVER_FATAL;
    if (fatal)
        dp2_fail(&inspector->fatal_error,
                 diagnostic->id == DRIVER_OUT_OF_MEMORY ? DP2_STATUS_OUT_OF_MEMORY : DP2_STATUS_INVALID, "%s: %s",
                 format_location(&diagnostic->location).text, diagnostic->message);
    if ((inspector->is_first_playback || diagnostic->id == DRIVER_OUT_OF_MEMORY) &&
        inspector->client_options.diagnostic_callback)
        inspector->client_options.diagnostic_callback(inspector->client_options.user, diagnostic);
    if (inspector->callbacks.diagnostic)
        inspector->callbacks.diagnostic(inspector->callbacks.hooks.user, diagnostic);
}

void inspector_set_callbacks(struct inspector *inspector, const struct replay_callbacks *callbacks)
{
    assert(!callbacks || !inspector->callbacks.hooks.user /* replays do not nest */);
    inspector->callbacks = callbacks ? *callbacks : (struct replay_callbacks){0};
    const struct driver_hooks *requested = &inspector->callbacks.hooks;
    driver_set_hooks(inspector->driver,
                     &(struct driver_hooks){.before = handle_event_begin,
                                            .after = requested->after ? handle_event_end : NULL,
                                            .submit = requested->submit ? handle_submit : NULL,
                                            .surface_used = requested->surface_used ? handle_surface_use : NULL,
                                            .user = inspector});
}

struct inspector *inspector_create(struct capture_reader *reader, const struct player_options *options)
{
    struct inspector *inspector = calloc(1, sizeof *inspector);
    if (!inspector)
        return NULL;
    struct player_options player_options = *options;
    player_options.driver.diagnostic_callback = handle_diagnostic;
    player_options.driver.user = inspector;
    inspector->reader = reader;
    inspector->client_options = options->driver;
    inspector->player = player_create(reader, &player_options);
    if (!inspector->player) {
        free(inspector);
        return NULL;
    }
    inspector->driver = player_get_driver(inspector->player);
    inspector_set_callbacks(inspector, NULL);
    return inspector;
}

void inspector_destroy(struct inspector *inspector)
{
    if (!inspector)
        return;
    frame_index_free(&inspector->index);
    player_destroy(inspector->player);
    free(inspector);
}

struct driver *inspector_get_driver(const struct inspector *inspector)
{
    return inspector->driver;
}

const struct dp2_error *inspector_get_error(const struct inspector *inspector)
{
    return &inspector->error;
}

void inspector_set_stopped(struct inspector *inspector, bool stop)
{
    inspector->stop = stop;
    if (stop)
        player_interrupt(inspector->player);
}

bool inspector_is_stopped(const struct inspector *inspector)
{
    return inspector->stop;
}

uint32_t inspector_get_current_frame(const struct inspector *inspector)
{
    return inspector->current_frame;
}

bool inspector_fail_out_of_memory(struct inspector *inspector)
{
    memory_count_failure();
    return dp2_fail(&inspector->error, DP2_STATUS_OUT_OF_MEMORY, MEMORY_MESSAGE);
}

static bool convert_player_status(struct inspector *inspector, enum player_status status)
{
    bool in_frame = !inspector->started || !player_is_at_frame_end(inspector->player);
    uint32_t frame_count = driver_get_location(inspector->driver).frame + !in_frame;
    switch (status) {
    case PLAYER_REACHED: return true;
    case PLAYER_NOT_FOUND:
        return dp2_fail(&inspector->error, DP2_STATUS_UNAVAILABLE, "the seek target is not in frame %u",
                        driver_get_location(inspector->driver).frame);
    case PLAYER_INTERRUPTED: return dp2_fail(&inspector->error, DP2_STATUS_INTERRUPTED, "stopped");
    case PLAYER_END:
        return dp2_fail(&inspector->error, DP2_STATUS_END, "the capture has only %s",
                        format_count(frame_count, "frame").text);
    case PLAYER_UNREADABLE: inspector->error = *player_get_error(inspector->player); return false;
    default: inspector->error = inspector->fatal_error; return false;
    }
}

bool inspector_seek(struct inspector *inspector, struct player_seek_target seek_target)
{
    /* An interrupt may still be pending in the player after the stop flag was cleared. */
    enum player_status status = PLAYER_INTERRUPTED;
    while (status == PLAYER_INTERRUPTED && !inspector->stop)
        status = player_seek(inspector->player, &seek_target);
    return convert_player_status(inspector, status);
}

bool inspector_play_step(struct inspector *inspector)
{
    return convert_player_status(inspector, inspector->stop ? PLAYER_INTERRUPTED : player_step(inspector->player));
}

bool inspector_replay(struct inspector *inspector, size_t first_event, struct event_position end,
                      const struct replay_callbacks *callbacks)
{
    const struct frame_index *index = &inspector->index;
    assert(index->valid && end.event < index->event_count);
    if (first_event > end.event)
        return inspector_seek(inspector, get_seek_target(index, end));
    if (!inspector_seek(inspector, get_seek_target_before(index, first_event)))
        return false;

    /* Play step by step, because a seek could skip steps by restoring a snapshot. */
    inspector_set_callbacks(inspector, callbacks);
    bool succeeded = true;
    uint32_t last_step = index->events[end.event].step_count - (end.primitive_count > 0);
    for (uint32_t step = first_event ? index->events[first_event - 1].step_count : 0; succeeded && step < last_step;
         step++)
        succeeded = inspector_play_step(inspector);
    succeeded = succeeded && inspector_seek(inspector, get_seek_target(index, end));
    inspector_set_callbacks(inspector, NULL);
    return succeeded;
}

bool inspector_rewind(struct inspector *inspector, size_t first_event)
{
    return inspector_seek(inspector, get_seek_target_before(&inspector->index, first_event));
}

const struct driver_surface *inspector_find_surface(const struct inspector *inspector, struct surface_id id)
{
    return id.handle ? driver_find_surface(inspector->driver, id.space, id.handle) : NULL;
}

struct hal_image inspector_find_image(const struct inspector *inspector, struct surface_id id)
{
    const struct driver_surface *surface = inspector_find_surface(inspector, id);
    return surface ? surface->image : (struct hal_image){0};
}
