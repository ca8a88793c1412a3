#include "inspect/inspector.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

bool is_same_seek_target(const struct player_seek_target *a, const struct player_seek_target *b)
{
    return a->kind == b->kind && a->frame == b->frame && a->draw == b->draw &&
           a->primitive_count == b->primitive_count && a->offset == b->offset && a->record == b->record;
}

/* Calls locate_event, except that the end of a corrupt frame is its last indexed event. */
static bool locate_event_or_end(struct inspector *inspector, const struct player_seek_target *position,
                                struct event_position *event_pos)
{
    if (!index_frame(inspector, position->frame, true))
        return false;
    *event_pos = (struct event_position){inspector->index.event_count - 1};
    return position->kind == PLAYER_FRAME_END || locate_event(inspector, position, event_pos);
}

static bool has_warning(const struct frame_index *index, size_t event, const char *text)
{
    for (size_t i = index->events[event].row + 1; i < index->events[event].end_row; i++)
        if (index->rows.rows[i].style >= STYLE_WARNING && row_matches_filter(&index->rows.rows[i], text))
            return true;
    return false;
}

static void count_warnings(const struct frame_index *index, size_t start_event, struct position_info *info)
{
    for (size_t i = 1; i <= index->event_count; i++) {
        size_t event = (start_event + i) % index->event_count;
        if (has_warning(index, event, "") && info->warning_count++ == 0)
            info->next_warning = get_event_seek_target(&index->events[event]);
    }
}

bool inspect_get_position(struct inspector *inspector, const struct player_seek_target *position,
                          struct position_info *info)
{
    struct event_position event_pos;
    if (!locate_event_or_end(inspector, position, &event_pos))
        return false;
    const struct frame_index *index = &inspector->index;
    const struct event *event = &index->events[event_pos.event];
    bool is_draw = event->kind == EVENT_DRAW;
    *info = (struct position_info){
        .seek_target = get_seek_target(index, event_pos),
        .event_seek_target = get_event_seek_target(event),
        .target = event->target,
        .version = event->version,
        .draws_done = event->kind == EVENT_FRAME_END ? index->draw_count : event->location.draw + is_draw,
        .draw_count = index->draw_count,
        .primitives_done = event_pos.primitive_count ? event_pos.primitive_count : event->primitive_count,
        .primitive_count = event->primitive_count,
        .is_draw = is_draw,
        .is_disabled = is_draw && is_draw_disabled(inspector, index->frame, event->location.draw),
        .event_list_key = inspector->edit_serial << 32 | index->frame,
    };
    count_warnings(index, event_pos.event, info);
    return true;
}

bool inspect_play_frame(struct inspector *inspector, uint32_t frame)
{
    return inspector_seek(inspector, (struct player_seek_target){PLAYER_FRAME_END, frame});
}

bool inspect_list_events(struct inspector *inspector, uint32_t frame, struct property_tree *tree)
{
    tree_free(tree);
    if (!index_frame(inspector, frame, true))
        return false;
    tree_append_rows(tree, &inspector->index.rows, 0, inspector->index.rows.count);
    return !tree->out_of_memory || inspector_fail_out_of_memory(inspector);
}

struct search_query {
    bool (*matches)(const struct search_query *query, const struct frame_index *index, size_t event);
    const char *text;
    struct event previous_draw; /* the last draw at or before the starting position */
};

static bool index_adjacent_frame(struct inspector *inspector, int direction)
{
    const struct frame_index *index = &inspector->index;
    if (direction < 0 && index->frame == 0)
        return dp2_fail(&inspector->error, DP2_STATUS_END, "already at the start of the capture");
    if (direction > 0 && index->playback_error.status != DP2_STATUS_OK) {
        inspector->error = index->playback_error;
        return false;
    }
    if (index_frame(inspector, index->frame + (uint32_t)direction, true))
        return true;
    return inspector->error.status == DP2_STATUS_END &&
           dp2_fail(&inspector->error, DP2_STATUS_END, "already at the end of the capture");
}

static bool find_event(struct inspector *inspector, struct search_query *query, int direction,
                       struct event_position *event_pos)
{
    const struct frame_index *index = &inspector->index;
    assert(index->has_rows && event_pos->event < index->event_count);
    for (size_t i = 0; i <= event_pos->event; i++)
        if (index->events[i].kind == EVENT_DRAW)
            query->previous_draw = index->events[i];
    for (size_t event = event_pos->event;;) {
        event += (size_t)direction;
        if (event >= index->event_count) {
            if (!index_adjacent_frame(inspector, direction))
                return false;
            event = direction > 0 ? 0 : index->event_count - 1;
        }
        if (query->matches(query, index, event)) {
            *event_pos = (struct event_position){event};
            return true;
        }
    }
}

static bool match_any_event(const struct search_query *query, const struct frame_index *index, size_t event)
{
    (void)query, (void)index, (void)event;
    return true;
}

static bool match_rendering_event(const struct search_query *query, const struct frame_index *index, size_t event)
{
    (void)query;
    return index->events[event].kind >= EVENT_DRAW;
}

static bool step_primitive(struct inspector *inspector, int direction, struct event_position *event_pos)
{
    uint32_t total = inspector->index.events[event_pos->event].primitive_count;
    uint32_t done = (event_pos->primitive_count ? event_pos->primitive_count : total) + (uint32_t)direction;
    if (done >= 1 && done <= total) {
        event_pos->primitive_count = done < total ? done : 0;
        return true;
    }
    if (!find_event(inspector, &(struct search_query){match_rendering_event}, direction, event_pos))
        return false;
    event_pos->primitive_count = direction > 0 && inspector->index.events[event_pos->event].primitive_count > 1;
    return true;
}

/* Keeps the draw index if the adjacent frame has that draw. */
static bool step_frame(struct inspector *inspector, int direction, struct event_position *event_pos)
{
    struct player_seek_target start = get_event_seek_target(&inspector->index.events[event_pos->event]);
    if (!index_adjacent_frame(inspector, direction))
        return false;
    bool same_draw = start.kind == PLAYER_DRAW && start.draw < inspector->index.draw_count;
    return locate_event_or_end(
        inspector,
        &(struct player_seek_target){same_draw ? PLAYER_DRAW : PLAYER_FRAME_END, inspector->index.frame, start.draw},
        event_pos);
}

bool inspect_step(struct inspector *inspector, enum step_unit unit, int direction, struct player_seek_target *position)
{
    assert(unit <= STEP_BY_PRIMITIVE);
    assert(direction == -1 || direction == 1);
    struct event_position event_pos;
    if (!locate_event_or_end(inspector, position, &event_pos))
        return false;
    bool moved =
        unit == STEP_BY_FRAME ? step_frame(inspector, direction, &event_pos)
        : unit == STEP_BY_PRIMITIVE
            ? step_primitive(inspector, direction, &event_pos)
            : find_event(inspector,
                         &(struct search_query){unit == STEP_BY_DRAW ? match_rendering_event : match_any_event},
                         direction, &event_pos);
    if (moved)
        *position = get_seek_target(&inspector->index, event_pos);
    return moved;
}

static bool match_text(const struct search_query *query, const struct frame_index *index, size_t event)
{
    for (size_t i = index->events[event].row; i < index->events[event].end_row; i++)
        if (row_matches_filter(&index->rows.rows[i], query->text))
            return true;
    return false;
}

static bool match_token_name(const struct search_query *query, const struct frame_index *index, size_t event)
{
    const struct row *row = &index->rows.rows[index->events[event].row];
    return strcasestr(index->events[event].kind == EVENT_DRAW ? row->value : row->name, query->text);
}

static bool match_state_change(const struct search_query *query, const struct frame_index *index, size_t event)
{
    for (size_t i = index->events[event].row; i < index->events[event].end_row; i++)
        if (!strcmp(index->rows.rows[i].name, ROW_CHANGES))
            return strcasestr(index->rows.rows[i].value, query->text);
    return false;
}

static bool match_texture(const struct search_query *query, const struct frame_index *index, size_t event)
{
    if (index->events[event].kind != EVENT_DRAW)
        return false;
    if (!query->text[0])
        return index->events[event].texture_hash != query->previous_draw.texture_hash;
    size_t low = 0;
    for (size_t high = index->use_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (index->uses[middle].event < event)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < index->use_count && index->uses[low].event == event; low++)
        if (!index->uses[low].written && index->uses[low].surface.handle == strtoul(query->text, NULL, 0))
            return true;
    return false;
}

static bool match_target(const struct search_query *query, const struct frame_index *index, size_t event)
{
    struct surface_id target = index->events[event].target;
    return index->events[event].kind == EVENT_DRAW &&
           (query->text[0] ? target.handle == strtoul(query->text, NULL, 0)
                           : !is_same_surface_id(target, query->previous_draw.target));
}

static bool match_warning(const struct search_query *query, const struct frame_index *index, size_t event)
{
    return has_warning(index, event, query->text);
}

bool inspect_search(struct inspector *inspector, enum search_kind kind, const char *text, int direction,
                    struct player_seek_target *position)
{
    assert(kind < SEARCH_KIND_COUNT);
    assert(direction == -1 || direction == 1);
    static const struct search_query queries[SEARCH_KIND_COUNT] = {
        [SEARCH_TEXT] = {match_text},       [SEARCH_TOKEN] = {match_token_name}, [SEARCH_STATE] = {match_state_change},
        [SEARCH_TEXTURE] = {match_texture}, [SEARCH_TARGET] = {match_target},    [SEARCH_WARNING] = {match_warning},
    };
    struct search_query query = {queries[kind].matches, text};
    struct event_position event_pos;
    if (!locate_event_or_end(inspector, position, &event_pos))
        return false;
    if (!find_event(inspector, &query, direction, &event_pos))
        return inspector->error.status == DP2_STATUS_END &&
               dp2_fail(&inspector->error, DP2_STATUS_END, "no match for \"%s\" up to the %s of the capture", text,
                        direction > 0 ? "end" : "start");
    *position = get_seek_target(&inspector->index, event_pos);
    return true;
}
