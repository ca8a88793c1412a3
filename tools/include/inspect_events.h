/* Navigation in a capture, and temporary edits of its draws. inspect.h gives the conventions for errors and
 * results. */
#ifndef TOOLS_INSPECT_EVENTS_H
#define TOOLS_INSPECT_EVENTS_H

#include "inspect.h"

/* A description of a position. An event is a token, one draw of a token, or a record without tokens. */
struct position_info {
    struct player_seek_target seek_target;
    struct player_seek_target event_seek_target; /* the link of the event's row in inspect_list_events */
    struct surface_id target;
    uint32_t version; /* DirectX version of the current context, or 0 */
    uint32_t draws_done, draw_count;
    uint32_t primitives_done, primitive_count; /* if the event is a draw */
    uint32_t warning_count;                    /* in the frame */
    struct player_seek_target next_warning;    /* the next event with a warning, wrapping within the frame */
    bool is_draw, is_disabled;
    uint64_t event_list_key; /* changes whenever the result of inspect_list_events may change */
};

/* Describes `position` in `info`. In a corrupt frame, PLAYER_FRAME_END selects the last event before the error. */
bool inspect_get_position(struct inspector *inspector, const struct player_seek_target *position,
                          struct position_info *info);
/* Plays to the end of `frame` without indexing its events. */
bool inspect_play_frame(struct inspector *inspector, uint32_t frame);
/* Replaces `tree` with the records, tokens and draws of `frame`, with their fields. Each warning follows the event
 * that caused it. State tokens and uploads have STYLE_DIMMED. */
bool inspect_list_events(struct inspector *inspector, uint32_t frame, struct property_tree *tree);
/* Returns true if all members of `a` and `b` are equal. */
bool is_same_seek_target(const struct player_seek_target *a, const struct player_seek_target *b);

enum step_unit { STEP_BY_FRAME, STEP_BY_DRAW, STEP_BY_TOKEN, STEP_BY_PRIMITIVE };

/* Moves `position` by one `unit` in `direction`, -1 or 1, into the adjacent frame if necessary. Steps by draw or
 * primitive also stop at clears and frame ends. Fails with DP2_STATUS_END at either end of the capture. */
bool inspect_step(struct inspector *inspector, enum step_unit unit, int direction, struct player_seek_target *position);

/* What a search compares its text with. Empty text matches any event of that kind. */
enum search_kind {
    SEARCH_TEXT,    /* every row of an event */
    SEARCH_TOKEN,   /* the token or record name */
    SEARCH_STATE,   /* the states whose value a token changes */
    SEARCH_TEXTURE, /* a handle that a draw reads; empty text finds a change of textures */
    SEARCH_TARGET,  /* a draw's target handle; empty text finds a change of target */
    SEARCH_WARNING,
    SEARCH_KIND_COUNT
};

/* Moves `position` to the nearest event in `direction`, -1 or 1, in any frame, that matches `kind` and `text`. Fails
 * with DP2_STATUS_END if there is no match. */
bool inspect_search(struct inspector *inspector, enum search_kind kind, const char *text, int direction,
                    struct player_seek_target *position);

enum edit_scope {
    EDIT_UNTIL_SET, /* the frame's draws whose value of the state comes from the same token */
    EDIT_DRAW,
    EDIT_FROM_FRAME, /* every draw of this frame and later frames */
    EDIT_SCOPE_COUNT
};

/* Forces the state in `assignment`, which has the syntax of --set, on the draws that `scope` selects relative to
 * `position`. Fails with DP2_STATUS_UNAVAILABLE if `assignment` is invalid or there are already 64 edits. */
bool inspect_edit_state(struct inspector *inspector, const struct player_seek_target *position, const char *assignment,
                        enum edit_scope scope);
/* Adds an edit that disables or re-enables the draw at `position`. Fails with DP2_STATUS_UNAVAILABLE if `position`
 * is not a draw or there are already 64 edits. */
bool inspect_toggle_draw(struct inspector *inspector, const struct player_seek_target *position);
/* Returns the number of edits in effect in `inspector`. */
unsigned inspect_get_edit_count(const struct inspector *inspector);
/* Removes the latest edit of `inspector`, if any. */
void inspect_undo_edit(struct inspector *inspector);

#endif
