/* Internals shared by the queries: the index of one frame, and replay of part of it with callbacks. A function that
 * takes an inspector and can fail returns false and sets the inspector's `error`. */
#ifndef INSPECT_INSPECTOR_H
#define INSPECT_INSPECTOR_H

#include "inspect_events.h"

enum event_kind { EVENT_RECORD, EVENT_TOKEN, EVENT_DRAW, EVENT_CLEAR, EVENT_FRAME_END };

struct event {
    enum event_kind kind;
    struct driver_location location;
    uint32_t step_count; /* player steps from the frame's start to this event's end */
    uint32_t primitive_count, version;
    struct surface_id target, depth; /* after the event */
    struct surface_id target_root, depth_root;
    uint32_t width, height; /* of the target */
    uint64_t texture_hash;  /* of the textures that a draw reads */
    size_t row, end_row;    /* range in the index's `rows`, including warnings */
};

struct resource_use {
    uint32_t event;
    struct surface_id surface; /* always a root surface */
    bool written, is_buffer;
};

struct frame_index {
    bool valid, has_rows;
    uint32_t frame, draw_count;
    struct dp2_error playback_error; /* DP2_STATUS_OK if the frame is complete */
    struct event *events;
    size_t event_count, event_capacity;
    struct resource_use *uses;
    size_t use_count, use_capacity;
    struct property_tree rows;
};

/* A position in the indexed frame. */
struct event_position {
    size_t event;
    uint32_t primitive_count; /* primitives done of a partial draw; otherwise 0 */
};

struct edit {
    enum edit_scope scope;
    uint32_t frame, draw;
    bool toggles_draw; /* disables or enables the draw instead of forcing a state */
    struct driver_forced_state forced_state;
    struct driver_location origin; /* for EDIT_UNTIL_SET; zero if the state was never set */
};

enum { MAX_EDITS = 64 };

struct replay_callbacks {
    struct driver_hooks hooks;
    void (*diagnostic)(void *user, const struct driver_diagnostic *diagnostic);
};

struct inspector {
    struct capture_reader *reader;
    struct player *player;
    struct driver *driver;
    struct driver_options client_options; /* its callback receives each diagnostic once */
    struct driver_location furthest_location;
    bool started, is_first_playback;
    struct replay_callbacks callbacks;
    struct dp2_error error;
    struct dp2_error fatal_error;
    atomic_bool stop;
    _Atomic uint32_t current_frame;

    struct frame_index index;
    uint64_t edit_serial;
    struct edit edits[MAX_EDITS];
    unsigned edit_count;
    struct driver_forced_state forced_states[MAX_EDITS]; /* of the draw in progress */
};

/* inspector.c */
/* Counts an allocation failure and sets the error of `inspector`. Returns false. */
bool inspector_fail_out_of_memory(struct inspector *inspector);
/* Moves the player to `seek_target`. */
bool inspector_seek(struct inspector *inspector, struct player_seek_target seek_target);
/* Plays one player step of `inspector`. */
bool inspector_play_step(struct inspector *inspector);
/* Installs a copy of `callbacks`; NULL removes them. */
void inspector_set_callbacks(struct inspector *inspector, const struct replay_callbacks *callbacks);
/* Plays from just before `first_event` of the indexed frame to `end`. `callbacks` observe exactly that range. */
bool inspector_replay(struct inspector *inspector, size_t first_event, struct event_position end,
                      const struct replay_callbacks *callbacks);
/* Seeks to just before `first_event`, to discard a replay from there whose callbacks changed the output. */
bool inspector_rewind(struct inspector *inspector, size_t first_event);
/* Returns the surface `id`, or NULL if it does not exist. */
const struct driver_surface *inspector_find_surface(const struct inspector *inspector, struct surface_id id);
/* Returns the image of surface `id`. Its `surface` is NULL if there is no such image. */
struct hal_image inspector_find_image(const struct inspector *inspector, struct surface_id id);
/* Returns -1, 0 or 1 if `a` is before, at or after `b` in the capture. */
int compare_locations(const struct driver_location *a, const struct driver_location *b);

/* frame_index.c */
/* Indexes `frame` unless it is already indexed; `with_rows` also builds the event list. A corrupt frame is indexed
 * up to the error, and fails only if no event precedes the error. */
bool index_frame(struct inspector *inspector, uint32_t frame, bool with_rows);
/* Frees the contents of `index` and zeroes it. */
void frame_index_free(struct frame_index *index);
/* Indexes the frame of `seek_target` and sets `event_pos` to that position. Fails if the frame has no such event. */
bool locate_event(struct inspector *inspector, const struct player_seek_target *seek_target,
                  struct event_position *event_pos);
/* Returns the position just after `event`. */
struct player_seek_target get_event_seek_target(const struct event *event);
/* Returns the position just before event number `event` of `index`. */
struct player_seek_target get_seek_target_before(const struct frame_index *index, size_t event);
/* Converts `event_pos` in `index` to a seek target. */
struct player_seek_target get_seek_target(const struct frame_index *index, struct event_position event_pos);
/* Returns the number of the first event in `index` that is a draw or a clear, or that writes the target or depth
 * buffer of `event`. Returns the last event if there is none. */
size_t find_first_write(const struct frame_index *index, const struct event *event);

/* event_rows.c */
/* Adds a row for `record` to `rows`, with its fields as children. */
void add_record_rows(struct property_tree *rows, const struct capture_record *record);
/* Adds a row for `token` to `rows`, with its fields as children. */
void add_token_rows(struct property_tree *rows, const struct driver_event *token);
/* Adds the token fields that belong to `draw` to `rows`. */
void add_draw_fields(struct property_tree *rows, const struct driver_event *draw);
/* Formats the fields of `record` as one line. */
struct string_buffer format_record(const struct capture_record *record);

/* The name of a token's child row that lists the states whose value it changed. */
#define ROW_CHANGES "changes"

/* vertex_table.c */
/* Returns the number of vertices that the primitives of `geometry` use. */
uint32_t count_vertices(const struct hal_geometry *geometry);
/* Returns entry `vertex` of the index buffer of `geometry`, or `vertex` if there is no index buffer. */
uint32_t get_vertex_index(const struct hal_geometry *geometry, uint32_t vertex);

/* edits.c */
/* Sets the forced states and the skip flag of `draw` from the edits of `inspector`. */
void apply_edits(struct inspector *inspector, struct driver_event *draw);
/* Returns true if the edits disable draw number `draw` of `frame`. */
bool is_draw_disabled(const struct inspector *inspector, uint32_t frame, uint32_t draw);

/* Returns the identifier of `surface`, or zero if `surface` is NULL. */
static inline struct surface_id get_surface_id(const struct driver_surface *surface)
{
    return surface ? (struct surface_id){surface->space, surface->handle} : (struct surface_id){0};
}

/* Returns true if `a` and `b` are equal. */
static inline bool is_same_surface_id(struct surface_id a, struct surface_id b)
{
    return a.space == b.space && a.handle == b.handle;
}

/* Returns the 1x1 rectangle at `pixel`. */
static inline struct hal_rect get_pixel_rect(struct pixel pixel)
{
    return (struct hal_rect){(int32_t)pixel.x, (int32_t)pixel.y, (int32_t)(pixel.x + 1), (int32_t)(pixel.y + 1)};
}

/* Returns the palette of `surface`, stored in `entries`. The result has no entries if the surface has no palette. */
static inline struct hal_palette get_surface_palette(const struct driver *driver, const struct driver_surface *surface,
                                                     uint32_t entries[HAL_PALETTE_ENTRIES])
{
    return (struct hal_palette){driver_get_surface_palette(driver, surface, entries) ? entries : NULL, true};
}

/* Returns true if `a` and `b` are the same face and level of one non-NULL surface. */
static inline bool is_same_image(struct hal_image a, struct hal_image b)
{
    return a.surface && a.surface == b.surface && a.face == b.face && a.level == b.level;
}

#endif
