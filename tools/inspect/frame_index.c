#include "inspect/inspector.h"

#include "dp2_tokens.h"
#include "inspect/formatting.h"
#include "parse_error.h"
#include "state_text.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

/* These limit the index to a few hundred megabytes. After MAX_DETAILED_ROWS, events are listed without fields. */
enum { MAX_EVENTS = 1 << 20, MAX_DETAILED_ROWS = 1 << 19, MAX_WARNINGS_PER_EVENT = 16 };
enum { MIN_BOOKMARK_EVENT = 16 };

struct indexer {
    struct inspector *inspector;
    struct frame_index *index;
    uint32_t step_count;
    bool out_of_memory, event_is_open;
    bool call_is_open; /* token rows become children of the call's row */
    uint64_t call_record;
    struct property_tree warnings; /* of the open event; they follow the event's rows */
    uint32_t render[DP2_RS_COUNT], stages[DRIVER_STAGES][DRIVER_STAGE_STATES]; /* before the open token */
};

struct player_seek_target get_event_seek_target(const struct event *event)
{
    if (event->kind == EVENT_FRAME_END)
        return (struct player_seek_target){PLAYER_FRAME_END, event->location.frame};
    if (event->kind == EVENT_DRAW)
        return (struct player_seek_target){PLAYER_DRAW, event->location.frame, event->location.draw};
    return make_location_link(&event->location).location;
}

struct player_seek_target get_seek_target_before(const struct frame_index *index, size_t event)
{
    assert(event <= index->event_count);
    return event ? get_event_seek_target(&index->events[event - 1])
                 : (struct player_seek_target){PLAYER_FRAME_START, index->frame};
}

struct player_seek_target get_seek_target(const struct frame_index *index, struct event_position event_pos)
{
    assert(event_pos.event < index->event_count);
    assert(!event_pos.primitive_count || event_pos.primitive_count < index->events[event_pos.event].primitive_count);
    struct player_seek_target seek_target = get_event_seek_target(&index->events[event_pos.event]);
    if (event_pos.primitive_count) {
        seek_target.kind = PLAYER_PRIMITIVE;
        seek_target.primitive_count = event_pos.primitive_count;
    }
    return seek_target;
}

static struct event *get_open_event(const struct indexer *indexer)
{
    return indexer->event_is_open ? &indexer->index->events[indexer->index->event_count - 1] : NULL;
}

static void close_event(struct indexer *indexer)
{
    struct event *event = get_open_event(indexer);
    struct property_tree *rows = &indexer->index->rows;
    if (event && event->row < rows->count) {
        struct row *row = &rows->rows[event->row];
        row->collapsed = true;
        row->link = (struct row_link){.has_location = true, .location = get_event_seek_target(event)};
        for (size_t i = 0; i < indexer->warnings.count; i++)
            indexer->warnings.rows[i].link = row->link;
    }
    tree_append_rows(rows, &indexer->warnings, 0, indexer->warnings.count);
    tree_free(&indexer->warnings);
    if (event)
        event->end_row = rows->count;
    indexer->event_is_open = false;
}

static struct event *start_event(struct indexer *indexer, enum event_kind kind, struct driver_location location)
{
    struct frame_index *index = indexer->index;
    if (indexer->event_is_open)
        close_event(indexer);
    if (!ARRAY_GROW(index->events, index->event_capacity, index->event_count, &memory_allocator)) {
        indexer->out_of_memory = true;
        return NULL;
    }
    indexer->call_is_open &= location.in_token && location.record == indexer->call_record;
    index->rows.depth = indexer->call_is_open;
    index->events[index->event_count++] = (struct event){.kind = kind, .location = location, .row = index->rows.count};
    indexer->event_is_open = true;
    return get_open_event(indexer);
}

static bool needs_field_rows(const struct frame_index *index)
{
    return index->has_rows && index->rows.count < MAX_DETAILED_ROWS;
}

static void set_event_style(struct frame_index *index, const struct event *event, enum row_style style)
{
    if (event->row < index->rows.count)
        index->rows.rows[event->row].style = style;
}

static void start_record(struct indexer *indexer, const struct capture_record *record, struct driver_location location)
{
    struct event *event = start_event(indexer, record->tag == CAPTURE_FLIP ? EVENT_FRAME_END : EVENT_RECORD, location);
    if (!event || !indexer->index->has_rows)
        return;
    add_record_rows(&indexer->index->rows, record);
    bool writes_pixels = record->tag == CAPTURE_FLIP || record->tag == CAPTURE_BLIT;
    set_event_style(indexer->index, event,
                    record->tag == CAPTURE_NOTE ? STYLE_HEADING
                    : writes_pixels             ? STYLE_NORMAL
                                                : STYLE_DIMMED);
}

/* A call with tokens is not an event; it only adds a heading row above its tokens. */
static void start_call(struct indexer *indexer, const struct driver_event *first)
{
    if (indexer->call_is_open && indexer->call_record == first->location.record)
        return;
    close_event(indexer);
    indexer->call_is_open = true;
    indexer->call_record = first->location.record;
    struct property_tree *rows = &indexer->index->rows;
    rows->depth = 0;
    if (indexer->index->has_rows)
        tree_add_row(rows, "DP2", "record %" PRIu64 ": %s", first->location.record, format_record(first->record).text)
            ->style = STYLE_HEADING;
}

static void start_token(struct indexer *indexer, const struct driver_event *token)
{
    struct frame_index *index = indexer->index;
    bool is_clear = token->token->opcode == DP2_OP_CLEAR;
    struct event *event = start_event(indexer, is_clear ? EVENT_CLEAR : EVENT_TOKEN, token->location);
    if (!event || !index->has_rows)
        return;
    const struct driver_state *state = driver_get_state(token->context);
    memcpy(indexer->render, state->render, sizeof indexer->render);
    memcpy(indexer->stages, state->stages, sizeof indexer->stages);
    if (needs_field_rows(index))
        add_token_rows(&index->rows, token);
    else
        tree_add_row(&index->rows, dp2_tokens[token->token->opcode].name, "%s", "");
    set_event_style(index, event, is_clear ? STYLE_NORMAL : STYLE_DIMMED);
}

static void finish_token(struct indexer *indexer, const struct driver_state *state)
{
    struct string_buffer names = {.length = 0};
    if (memcmp(indexer->render, state->render, sizeof indexer->render) != 0)
        for (unsigned i = 0; i < DP2_RS_COUNT; i++)
            if (indexer->render[i] != state->render[i])
                string_append(&names, " %s", state_format_name(RENDER_STATES, i).text);
    for (unsigned stage = 0; stage < DRIVER_STAGES; stage++) {
        if (!memcmp(indexer->stages[stage], state->stages[stage], sizeof state->stages[stage]))
            continue;
        for (unsigned i = 0; i < DRIVER_STAGE_STATES; i++)
            if (indexer->stages[stage][i] != state->stages[stage][i])
                string_append(&names, " %s[%u]", state_format_name(STAGE_STATES, driver_get_stage_state_number(i)).text,
                              driver_get_stage_number(stage));
    }
    if (!names.length)
        return;
    struct property_tree *rows = &indexer->index->rows;
    rows->depth++;
    tree_add_row(rows, ROW_CHANGES, "%s", names.text + 1)->style = STYLE_DIMMED;
    rows->depth--;
}

static void finish_draw(struct indexer *indexer, struct event *event, const struct driver_event *draw)
{
    struct frame_index *index = indexer->index;
    event->primitive_count = draw->draw.dropped || draw->skip ? 0 : draw->draw.primitive_count;
    index->draw_count = draw->location.draw + 1;
    if (!index->has_rows)
        return;
    const char *status_prefix = draw->skip ? "disabled: " : draw->draw.dropped ? "dropped: " : "";
    struct row *row =
        tree_begin_group(&index->rows, FORMAT_STRING("Draw %u", draw->location.draw), "%s%s, %s", status_prefix,
                         format_primitive_count(draw->draw.topology, draw->draw.primitive_count).text,
                         dp2_tokens[draw->token->opcode].name);
    row->style = draw->skip ? STYLE_CHANGED : draw->draw.dropped ? STYLE_FAILED : STYLE_NORMAL;
    if (needs_field_rows(index))
        add_draw_fields(&index->rows, draw);
    tree_end_group(&index->rows);
}

static void handle_event_begin(void *user, struct driver_event *event)
{
    struct indexer *indexer = user;
    if (event->kind == DRIVER_RECORD && event->record->tag != CAPTURE_DP2) {
        start_record(indexer, event->record, event->location);
    } else if (event->kind == DRIVER_RECORD) {
        close_event(indexer);
    } else if (event->kind == DRIVER_TOKEN) {
        start_call(indexer, event);
        if (!dp2_count_draws(event->token))
            start_token(indexer, event);
    } else if (event->kind == DRIVER_DRAW) {
        start_event(indexer, EVENT_DRAW, event->location);
    }
}

static void handle_event_end(void *user, const struct driver_event *driver_event)
{
    struct indexer *indexer = user;
    struct event *event = get_open_event(indexer);
    if (!event)
        return;
    if (driver_event->kind == DRIVER_DRAW)
        finish_draw(indexer, event, driver_event);
    else if (driver_event->kind == DRIVER_TOKEN && event->kind == EVENT_TOKEN && needs_field_rows(indexer->index))
        finish_token(indexer, driver_get_state(driver_event->context));
    else if (driver_event->kind == DRIVER_COPY && event->kind == EVENT_TOKEN)
        set_event_style(indexer->index, event, STYLE_NORMAL);
}

static void handle_surface_use(void *user, const struct driver_surface *surface, bool written)
{
    struct indexer *indexer = user;
    struct frame_index *index = indexer->index;
    struct event *event = get_open_event(indexer);
    if (!event)
        return;
    struct resource_use use = {(uint32_t)index->event_count - 1, get_surface_id(surface->root), written,
                               surface->root->buffer};
    for (size_t i = index->use_count; i-- > 0 && index->uses[i].event == use.event;)
        if (is_same_surface_id(index->uses[i].surface, use.surface) && index->uses[i].written == written)
            return;
    if (!written && !use.is_buffer)
        event->texture_hash = event->texture_hash * 0x100000001b3 + use.surface.handle;
    if (ARRAY_GROW(index->uses, index->use_capacity, index->use_count, &memory_allocator))
        index->uses[index->use_count++] = use;
    else
        indexer->out_of_memory = true;
}

static void handle_diagnostic(void *user, const struct driver_diagnostic *diagnostic)
{
    struct indexer *indexer = user;
    if (indexer->index->has_rows && indexer->warnings.count < MAX_WARNINGS_PER_EVENT)
        tree_add_row(&indexer->warnings, driver_get_diagnostic_name(diagnostic->id), "%s",
                     format_diagnostic_message(diagnostic).text)
            ->style = diagnostic->severity >= DRIVER_ERROR ? STYLE_FAILED : STYLE_WARNING;
}

/* Some steps invoke no hook: a record without effect, a call without tokens, and a frame end without a FLIP. */
static void finish_step(struct indexer *indexer)
{
    struct inspector *inspector = indexer->inspector;
    struct frame_index *index = indexer->index;
    struct driver_location location = driver_get_location(inspector->driver);
    const struct capture_record *record = player_get_record(inspector->player);
    bool frame_end = player_is_at_frame_end(inspector->player);
    struct event *event = get_open_event(indexer);
    if (frame_end && (!event || event->kind != EVENT_FRAME_END)) {
        location.in_token = false;
        if (start_event(indexer, EVENT_FRAME_END, location) && index->has_rows)
            tree_add_row(&index->rows, "End", "of the capture, with no FLIP");
    } else if (record && (!event || event->location.record != location.record)) {
        start_record(indexer, record, (struct driver_location){location.record, location.frame, location.draw});
    }

    indexer->step_count++;
    event = get_open_event(indexer);
    if (!event || event->step_count)
        return;
    const struct driver_context *context = driver_get_current_context(inspector->driver);
    const struct driver_surface *target = context ? driver_get_render_target(inspector->driver, context, 0) : NULL;
    const struct driver_surface *depth = context ? driver_get_depth_buffer(inspector->driver, context) : NULL;
    if (!target || frame_end)
        target = driver_get_presented_surface(inspector->driver);
    event->step_count = indexer->step_count;
    event->version = context ? driver_get_state(context)->version : 0;
    event->target = get_surface_id(target);
    event->target_root = get_surface_id(target ? target->root : NULL);
    if (target)
        driver_get_image_size(target, &event->width, &event->height);
    event->depth = get_surface_id(depth);
    event->depth_root = get_surface_id(depth ? depth->root : NULL);
}

static bool play_frame(struct indexer *indexer)
{
    struct inspector *inspector = indexer->inspector;
    do {
        if (!inspector_play_step(inspector))
            return false;
        finish_step(indexer);
        if (indexer->out_of_memory)
            return inspector_fail_out_of_memory(inspector);
        if (indexer->index->event_count >= MAX_EVENTS)
            return dp2_fail(&inspector->error, DP2_STATUS_TOO_LARGE,
                            "the event count of frame %u reaches the debugger's limit of %d", indexer->index->frame,
                            MAX_EVENTS);
    } while (!player_is_at_frame_end(inspector->player));
    return true;
}

/* A frame often begins with megabytes of uploads. A bookmark after them avoids replaying them for every query. */
static bool bookmark_after_uploads(struct inspector *inspector)
{
    const struct frame_index *index = &inspector->index;
    size_t last_upload = 0;
    for (size_t i = 0; i < index->event_count && index->events[i].kind < EVENT_DRAW; i++)
        if (index->events[i].kind == EVENT_RECORD)
            last_upload = i;
    if (last_upload < MIN_BOOKMARK_EVENT)
        return true;
    if (!inspector_seek(inspector, get_event_seek_target(&index->events[last_upload])))
        return false;
    player_add_bookmark(inspector->player);
    return true;
}

bool index_frame(struct inspector *inspector, uint32_t frame, bool with_rows)
{
    struct frame_index *index = &inspector->index;
    if (index->valid && index->frame == frame && (index->has_rows || !with_rows))
        return true;
    frame_index_free(index);
    *index = (struct frame_index){.frame = frame, .has_rows = with_rows};
    if (!inspector_seek(inspector, (struct player_seek_target){PLAYER_FRAME_START, frame}))
        return false;
    player_add_bookmark(inspector->player);

    struct indexer indexer = {.inspector = inspector, .index = index};
    inspector_set_callbacks(inspector,
                            &(struct replay_callbacks){{handle_event_begin, handle_event_end,
                                                        .surface_used = handle_surface_use, .user = &indexer},
                                                       handle_diagnostic});
    bool is_complete = play_frame(&indexer);
    inspector_set_callbacks(inspector, NULL);
    close_event(&indexer);
    index->rows.depth = 0;
    if (!is_complete) {
        index->playback_error = inspector->error;
        while (index->event_count && !index->events[index->event_count - 1].step_count)
            index->event_count--;
        if (!is_fatal_error(&index->playback_error) || !index->event_count)
            return false;
        tree_add_row(&index->rows, "Error", "%s", index->playback_error.message)->style = STYLE_FAILED;
    }
    if (index->rows.out_of_memory)
        return inspector_fail_out_of_memory(inspector);
    index->valid = bookmark_after_uploads(inspector);
    return index->valid;
}

void frame_index_free(struct frame_index *index)
{
    memory_free(index->events);
    memory_free(index->uses);
    tree_free(&index->rows);
    *index = (struct frame_index){0};
}

static bool event_matches_seek_target(const struct event *event, const struct player_seek_target *seek_target)
{
    switch (seek_target->kind) {
    case PLAYER_FRAME_END: return event->kind == EVENT_FRAME_END;
    case PLAYER_DRAW:
    case PLAYER_PRIMITIVE: return event->kind == EVENT_DRAW && event->location.draw == seek_target->draw;
    case PLAYER_TOKEN:
        return event->location.in_token && event->location.record == seek_target->record &&
               event->location.offset == seek_target->offset;
    case PLAYER_RECORD: return event->location.record == seek_target->record;
    default: return true;
    }
}

bool locate_event(struct inspector *inspector, const struct player_seek_target *seek_target,
                  struct event_position *event_pos)
{
    const struct frame_index *index = &inspector->index;
    if (!index_frame(inspector, seek_target->frame, false))
        return false;
    for (size_t i = 0; i < index->event_count; i++) {
        if (!event_matches_seek_target(&index->events[i], seek_target))
            continue;
        bool is_partial =
            seek_target->kind == PLAYER_PRIMITIVE && seek_target->primitive_count < index->events[i].primitive_count;
        *event_pos = (struct event_position){i, is_partial ? seek_target->primitive_count : 0};
        return true;
    }
    if (index->playback_error.status != DP2_STATUS_OK) {
        inspector->error = index->playback_error;
        return false;
    }
    if (seek_target->kind == PLAYER_DRAW || seek_target->kind == PLAYER_PRIMITIVE)
        return dp2_fail(&inspector->error, DP2_STATUS_UNAVAILABLE, "frame %u has no draw %u: it has %s",
                        seek_target->frame, seek_target->draw, format_count(index->draw_count, "draw").text);
    return dp2_fail(&inspector->error, DP2_STATUS_UNAVAILABLE, "frame %u has no event at record %" PRIu64 ", offset %u",
                    seek_target->frame, seek_target->record, seek_target->offset);
}

size_t find_first_write(const struct frame_index *index, const struct event *event)
{
    assert(index->valid && index->event_count > 0);
    size_t first = 0;
    while (first + 1 < index->event_count && index->events[first].kind < EVENT_DRAW)
        first++;
    for (size_t i = 0; i < index->use_count && index->uses[i].event < first; i++) {
        const struct resource_use *use = &index->uses[i];
        if (use->written && (is_same_surface_id(use->surface, event->target_root) ||
                             is_same_surface_id(use->surface, event->depth_root)))
            return use->event;
    }
    return first;
}
