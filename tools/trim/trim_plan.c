#include "trim/trim_plan.h"

#include "decoded_fields.h"
#include "image/planes.h"
#include "stream/record_iterator.h"

#include <assert.h>

struct surface_use {
    enum retention retention;
    unsigned cleared_planes; /* a bit for each plane that was completely cleared before its first use */
    uint64_t first_record;   /* in `planner.drawn`: the first record that drew to the surface */
};

struct planner {
    struct driver *driver;
    struct trim_plan *plan;
    const struct frame_list *frames;
    struct record_iterator iterator;
    struct trim_range *range; /* NULL between ranges */
    struct hash_map drawn;    /* of struct surface_use, by the serial of the root surface */
    bool between_frames;
    bool tracks_uses; /* false during a DATA record, which only writes */
    bool out_of_memory;
};

struct surface_visitor {
    const struct driver *driver;
    void (*visit)(void *user, const struct driver_surface *surface);
    void *user;
};

static const struct driver_surface *find_surface(const struct driver *driver, uint32_t handle)
{
    return driver_find_surface(driver, driver_get_space(driver), handle);
}

static void visit_fields(void *user, const struct field_group *group)
{
    const struct surface_visitor *visitor = user;
    for (const struct decoded_field *field = group->fields; field < group->fields + group->field_count; field++) {
        const struct driver_surface *surface = field->type == DP2_TYPE_SURFACE && field->values
                                                   ? find_surface(visitor->driver, get_decoded_value(field, 0))
                                                   : NULL;
        if (surface)
            visitor->visit(visitor->user, surface);
    }
}

void visit_referenced_surfaces(const struct driver *driver, const struct driver_event *token,
                               void (*visit)(void *user, const struct driver_surface *surface), void *user)
{
    assert(token->kind == DRIVER_TOKEN);
    if (dp2_count_draws(token->token) == 0)
        visit_token_fields(token->token, token->record->as.call.fvf, driver_get_state(token->context)->version,
                           (struct field_visitor){visit_fields, &(struct surface_visitor){driver, visit, user}});
}

static struct surface_use *find_use(const struct hash_map *uses, const struct driver_surface *surface)
{
    return hash_map_find(uses, surface->root->serial);
}

/* Returns NULL if `surface` is NULL, or if out of memory. */
static struct surface_use *find_or_add_use(struct planner *planner, struct hash_map *uses,
                                           const struct driver_surface *surface)
{
    if (!surface)
        return NULL;
    struct surface_use *use = find_use(uses, surface);
    if (!use && (use = hash_map_find_or_add(uses, surface->root->serial, sizeof *use)))
        use->first_record = planner->iterator.next_index;
    planner->out_of_memory |= !use;
    return use;
}

enum retention get_retention(const struct trim_range *range, const struct driver_surface *surface)
{
    const struct surface_use *use = find_use(&range->uses, surface);
    return use ? use->retention : RETAIN_NOTHING;
}

/* Returns NULL if `surface` is NULL, between ranges, or if out of memory. */
static struct surface_use *raise_retention(struct planner *planner, const struct driver_surface *surface,
                                           enum retention retention)
{
    struct surface_use *use = planner->range ? find_or_add_use(planner, &planner->range->uses, surface) : NULL;
    if (use && use->retention < retention)
        use->retention = retention;
    return use;
}

static void retain_declaration(void *planner, const struct driver_surface *surface)
{
    raise_retention(planner, surface, RETAIN_DECLARATION);
}

static void retain_contents(struct planner *planner, const struct driver_surface *surface)
{
    struct surface_use *use = raise_retention(planner, surface, RETAIN_WRITES);
    if (!use)
        return;
    bool is_fully_cleared = use->cleared_planes != 0;
    for (enum plane plane = 0; is_fully_cleared && plane < PLANE_COUNT; plane++)
        is_fully_cleared = use->cleared_planes & 1U << plane ||
                           !format_has_plane(&hal_surface_get_params(surface->root->image.surface)->format, plane);
    if (is_fully_cleared || use->retention == RETAIN_CONTENTS)
        return;
    use->retention = RETAIN_CONTENTS;
    const struct surface_use *drawn = find_use(&planner->drawn, surface);
    if (drawn && drawn->first_record < planner->range->first_record)
        planner->plan->render_end_record = planner->range->first_record;
}

/* Records the surfaces that hold drawn pixels, directly or through a copy. */
static void track_drawn_surfaces(struct planner *planner, const struct driver_event *event)
{
    if (event->kind == DRIVER_DRAW) {
        for (unsigned i = 0; i < HAL_MAX_TARGETS; i++)
            find_or_add_use(planner, &planner->drawn, driver_get_render_target(planner->driver, event->context, i));
        find_or_add_use(planner, &planner->drawn, driver_get_depth_buffer(planner->driver, event->context));
    }
    if (event->kind == DRIVER_COPY && event->copy.source && find_use(&planner->drawn, event->copy.source))
        find_or_add_use(planner, &planner->drawn, event->copy.dest);
}

static void track_clear(struct planner *planner, const struct driver_surface *surface, const struct hal_clear *clear,
                        unsigned planes)
{
    struct surface_use *use = planes && surface && surface->image.surface && clear->rect_count
                                  ? raise_retention(planner, surface, RETAIN_WRITES)
                                  : NULL;
    if (!use)
        return;
    const struct driver_surface *root = surface->root;
    const struct hal_rect full_rect = hal_image_get_rect(surface->image);
    for (size_t i = 0; i < clear->rect_count && root->kind == CAPTURE_PLAIN && root->levels == 1; i++) {
        struct hal_rect covered = hal_rect_intersect(clear->rects[i], full_rect);
        if (memcmp(&covered, &full_rect, sizeof full_rect) == 0)
            use->cleared_planes |= planes;
    }
}

/* A binding matters even if it is not read: a stage with no texture ends the cascade. */
static void retain_bindings(struct planner *planner, const struct driver_context *context)
{
    for (unsigned stage = 0; stage < DRIVER_STAGES; stage++)
        retain_declaration(planner, driver_get_texture(planner->driver, context, stage));
    for (unsigned i = 0; i < HAL_MAX_TARGETS; i++)
        retain_declaration(planner, driver_get_render_target(planner->driver, context, i));
    retain_declaration(planner, driver_get_depth_buffer(planner->driver, context));
}

static void track_record(struct planner *planner, const struct capture_record *record)
{
    planner->tracks_uses = record->tag != CAPTURE_DATA;
    if (record->tag == CAPTURE_CTXN) {
        retain_declaration(planner, find_surface(planner->driver, record->as.context.target));
        retain_declaration(planner, find_surface(planner->driver, record->as.context.depth));
    }
    /* A binding is a handle, so it can outlive its surface and refer to the next surface with that handle. */
    if (record->tag == CAPTURE_SURF || record->tag == CAPTURE_VIEW || record->tag == CAPTURE_FREE)
        retain_declaration(planner, find_surface(planner->driver, record->as.handle));
}

static void track_event(struct planner *planner, const struct driver_event *event)
{
    const struct hal_clear *clear = event->clear.clear;
    switch (event->kind) {
    case DRIVER_RECORD: track_record(planner, event->record); break;
    case DRIVER_TOKEN: visit_referenced_surfaces(planner->driver, event, retain_declaration, planner); break;
    case DRIVER_DRAW: retain_bindings(planner, event->context); break;
    case DRIVER_CLEAR:
        retain_bindings(planner, event->context);
        for (unsigned i = 0; i < HAL_MAX_TARGETS; i++)
            track_clear(planner, driver_get_render_target(planner->driver, event->context, i), clear,
                        clear->color ? 1U << PLANE_COLOR | 1U << PLANE_ALPHA : 0);
        track_clear(planner, driver_get_depth_buffer(planner->driver, event->context), clear,
                    (unsigned)clear->depth << PLANE_DEPTH | (unsigned)clear->stencil << PLANE_STENCIL);
        break;
    case DRIVER_COPY: break;
    }
}

static void handle_surface_use(void *user, const struct driver_surface *surface, bool written)
{
    struct planner *planner = user;
    (void)written; /* pixels that a draw or clear does not cover keep their contents */
    if (planner->tracks_uses)
        retain_contents(planner, surface);
}

static void track_check_record(struct planner *planner, const struct capture_record *record)
{
    if (record->tag == CAPTURE_XPCT)
        retain_contents(planner, find_surface(planner->driver, record->as.expectation.handle));
    if (record->tag == CAPTURE_PEEK)
        retain_contents(planner, find_surface(planner->driver, record->as.box.handle));
}

/* A frame's output includes its depth and stencil. */
static void end_frame(struct planner *planner)
{
    const struct driver_context *context = driver_get_current_context(planner->driver);
    retain_contents(planner, driver_get_presented_surface(planner->driver));
    if (context)
        retain_contents(planner, driver_get_depth_buffer(planner->driver, context));
}

static struct trim_range *open_range(struct planner *planner, uint64_t first_record)
{
    struct trim_plan *plan = planner->plan;
    if (!ARRAY_GROW(plan->ranges, plan->capacity, plan->count, &memory_allocator)) {
        planner->out_of_memory = true;
        return NULL;
    }
    plan->ranges[plan->count] = (struct trim_range){first_record, first_record, {&memory_allocator}};
    return &plan->ranges[plan->count++];
}

/* Check records after a FLIP belong to its range. The next other record selects the next frame's range. */
static void handle_event_start(void *user, struct driver_event *event)
{
    struct planner *planner = user;
    if (event->kind == DRIVER_RECORD && planner->between_frames && !is_check_record(event->record)) {
        planner->between_frames = false;
        if (!frame_list_contains(planner->frames, event->location.frame))
            planner->range = NULL;
        else if (!planner->range)
            planner->range = open_range(planner, planner->iterator.next_index);
    }
    track_drawn_surfaces(planner, event);
    if (planner->range)
        track_event(planner, event);
}

bool trim_plan_build(struct trim_plan *plan, struct player *player, const struct frame_list *frames,
                     frame_callback *on_frame, struct dp2_error *error)
{
    struct planner planner = {player_get_driver(player), plan, frames, {player}, .drawn.allocator = &memory_allocator,
                              .between_frames = true};
    driver_set_hooks(
        planner.driver,
        &(struct driver_hooks){.before = handle_event_start, .surface_used = handle_surface_use, .user = &planner});
    uint32_t frame_count = 0, frame;
    enum player_status status = PLAYER_REACHED;
    while ((planner.range || frame_list_find_next(frames, frame_count, &frame)) && !planner.out_of_memory &&
           (status = record_iterator_step(&planner.iterator)) == PLAYER_REACHED) {
        if (planner.range && planner.iterator.completed_record) {
            planner.range->end_record = planner.iterator.next_index;
            track_check_record(&planner, planner.iterator.completed_record);
        }
        if (player_is_at_frame_end(player)) {
            end_frame(&planner);
            planner.between_frames = true;
            on_frame(frame_count++);
        }
    }
    driver_set_hooks(planner.driver, NULL);
    hash_map_clear(&planner.drawn);

    if (planner.out_of_memory || (status != PLAYER_REACHED && status != PLAYER_END))
        return fail_playback(player, error);
    if (!frame_list_find_missing(frames, frame_count, &frame))
        return true;
    return dp2_fail(error, DP2_STATUS_UNAVAILABLE, "there is no frame %u; the capture has %u", frame, frame_count);
}

void trim_plan_free(struct trim_plan *plan)
{
    for (size_t i = 0; i < plan->count; i++)
        hash_map_clear(&plan->ranges[i].uses);
    memory_free(plan->ranges);
    *plan = (struct trim_plan){0};
}
