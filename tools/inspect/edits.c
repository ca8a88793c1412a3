#include "inspect/inspector.h"
#include "state_text.h"

#include <assert.h>

static struct driver_location get_state_origin(const struct driver_context *context,
                                               const struct driver_forced_state *forced_state)
{
    const struct driver_state *state = driver_get_state(context);
    int stage = driver_get_stage_index(forced_state->stage == DRIVER_ALL_STAGES ? 0 : forced_state->stage);
    int index = driver_get_stage_state_index(forced_state->state);
    const struct driver_location *origin = NULL;
    if (!forced_state->is_stage_state && forced_state->state < DP2_RS_COUNT)
        origin = driver_get_state_origin(context, &state->render[forced_state->state]);
    else if (forced_state->is_stage_state && stage >= 0 && index >= 0)
        origin = driver_get_state_origin(context, &state->stages[stage][index]);
    return origin ? *origin : (struct driver_location){0};
}

static bool edit_applies_to_draw(const struct edit *edit, const struct driver_event *draw)
{
    if (edit->scope == EDIT_FROM_FRAME)
        return draw->location.frame >= edit->frame;
    if (draw->location.frame != edit->frame)
        return false;
    if (edit->scope == EDIT_DRAW)
        return draw->location.draw == edit->draw;
    struct driver_location origin = get_state_origin(draw->context, &edit->forced_state);
    return compare_locations(&origin, &edit->origin) == 0;
}

bool is_draw_disabled(const struct inspector *inspector, uint32_t frame, uint32_t draw)
{
    bool is_disabled = false;
    for (const struct edit *edit = inspector->edits; edit < inspector->edits + inspector->edit_count; edit++)
        is_disabled ^= edit->toggles_draw && edit->frame == frame && edit->draw == draw;
    return is_disabled;
}

void apply_edits(struct inspector *inspector, struct driver_event *draw)
{
    size_t count = 0;
    for (const struct edit *edit = inspector->edits; edit < inspector->edits + inspector->edit_count; edit++)
        if (!edit->toggles_draw && edit_applies_to_draw(edit, draw))
            inspector->forced_states[count++] = edit->forced_state;
    draw->draw.forced_states = inspector->forced_states;
    draw->draw.forced_state_count = count;
    draw->skip |= is_draw_disabled(inspector, draw->location.frame, draw->location.draw);
}

static void invalidate_from_frame(struct inspector *inspector, uint32_t frame)
{
    player_invalidate(inspector->player, frame);
    inspector->index.valid = false;
    inspector->edit_serial++;
}

static bool add_edit(struct inspector *inspector, struct edit edit)
{
    if (inspector->edit_count == MAX_EDITS)
        return dp2_fail(&inspector->error, DP2_STATUS_UNAVAILABLE,
                        "edit count is at its limit of %d; undo an edit first", MAX_EDITS);
    inspector->edits[inspector->edit_count++] = edit;
    invalidate_from_frame(inspector, edit.frame);
    return true;
}

bool inspect_edit_state(struct inspector *inspector, const struct player_seek_target *position, const char *assignment,
                        enum edit_scope scope)
{
    assert(scope < EDIT_SCOPE_COUNT);
    struct edit edit = {.scope = scope, .frame = position->frame};
    struct dp2_error error;
    if (!state_parse_assignment(assignment, &edit.forced_state, &error))
        return dp2_fail(&inspector->error, DP2_STATUS_UNAVAILABLE, "%s", error.message);
    struct event_position event_pos;
    if (!locate_event(inspector, position, &event_pos) ||
        !inspector_seek(inspector, get_seek_target(&inspector->index, event_pos)))
        return false;
    const struct driver_context *context = driver_get_current_context(inspector->driver);
    if (context)
        edit.origin = get_state_origin(context, &edit.forced_state);
    edit.draw = inspector->index.events[event_pos.event].location.draw;
    return add_edit(inspector, edit);
}

bool inspect_toggle_draw(struct inspector *inspector, const struct player_seek_target *position)
{
    struct event_position event_pos;
    if (!locate_event(inspector, position, &event_pos))
        return false;
    const struct event *event = &inspector->index.events[event_pos.event];
    if (event->kind != EVENT_DRAW)
        return dp2_fail(&inspector->error, DP2_STATUS_UNAVAILABLE,
                        "the current event is not a draw, so it cannot be disabled");
    return add_edit(inspector, (struct edit){.scope = EDIT_DRAW,
                                             .frame = position->frame,
                                             .draw = event->location.draw,
                                             .toggles_draw = true});
}

unsigned inspect_get_edit_count(const struct inspector *inspector)
{
    return inspector->edit_count;
}

void inspect_undo_edit(struct inspector *inspector)
{
    if (inspector->edit_count)
        invalidate_from_frame(inspector, inspector->edits[--inspector->edit_count].frame);
}
