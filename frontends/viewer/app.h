/* The window's state. Panes change the job parameters and queue requests, which viewer.c turns into jobs. Each
 * layout_ function handles input or paints, as ui/ui.h describes. */
#ifndef VIEWER_APP_H
#define VIEWER_APP_H

#include "panes/tree_view.h"
#include "session.h"
#include "ui/widgets.h"
#include "viewer.h"

enum { DEBUGGER_WIDTH = 1480, DEBUGGER_HEIGHT = 900 }; /* in points */

enum side_tab { TAB_PIXEL, TAB_STATE, TAB_SHADERS, TAB_RESOURCES, SIDE_TAB_COUNT };
enum draw_tab { TAB_TEXTURES, TAB_VERTICES_IN, TAB_VERTICES_OUT, DRAW_TAB_COUNT };
enum state_filter { SHOW_ALL, SHOW_MODIFIED, SHOW_CHANGED, STATE_FILTER_COUNT };
enum tree_id {
    TREE_EVENTS,
    TREE_HISTORY,
    TREE_STATE,
    TREE_SHADERS,
    TREE_STEPS,
    TREE_REGISTERS,
    TREE_RESOURCES,
    TREE_VERTICES,
    TREE_COUNT
};

struct canvas {
    SDL_Texture *texture;
    SDL_Point size;
    float zoom;        /* 0 to fit */
    SDL_FPoint center; /* the image point at the centre of the pane */
    float effective_zoom;
    bool hovering, panning, can_pick;
    struct pixel hovered;
};

struct player_clock {
    double next_frame_ms, window_start_ms;
    unsigned window_frames;
    double rate;
};

struct app {
    struct ui ui;
    const struct viewer_options *options;
    struct session *session;
    bool quit, debugging, playing, loop, shows_help;
    bool sized_for_image, sized_for_debugger;
    struct player_clock clock;

    /* Job parameters and results. */
    struct request_queue requests;
    struct job_params params;
    bool has_pixel;
    unsigned dirty_mask, valid_mask; /* result_bit flags */
    double busy_since_ms;
    bool cancel_requested; /* for the job in progress */
    struct player_seek_target position;
    bool has_position;
    uint32_t played_frame_count;
    unsigned edit_count;
    struct job_results results;
    struct property_tree shaders, registers;
    struct string_buffer message;
    enum row_style message_style;
    unsigned reported_allocation_failures;

    float events_fraction, side_fraction, draw_fraction, registers_fraction;
    unsigned side_tab, draw_tab, buffer, overlay, search_kind, history_filter, state_filter, edit_scope;
    bool editing, whole_frame, vertex_dirty;
    struct text_field search, state_search, resource_search, edit;
    struct row_link edited_link;
    struct menu menu;
    struct tree_view trees[TREE_COUNT], *focus; /* NULL gives the image the keyboard focus */
    struct canvas canvas;
    SDL_Texture *thumbnails[HAL_MAX_SAMPLERS];
    int first_thumbnail;
};

/* actions.c */
/* Shows `text` in `style` in the status bar. */
void set_status_message(struct app *app, enum row_style style, const char *text);
/* Pauses playback and queues `request` for the next job. The request is dropped if the queue is full. */
void queue_request(struct app *app, struct request request);
/* Queues a seek to `seek_target`. It replaces a seek at the end of the queue, and cancels a slow job. */
void request_seek(struct app *app, struct player_seek_target seek_target);
/* Queues a seek to the end of `frame`. */
void request_frame(struct app *app, uint32_t frame);
/* Queues a step by `unit` in `direction`, -1 or 1. A unit other than a frame opens the debugger. */
void request_step(struct app *app, enum step_unit unit, int direction);
/* Queues a search in `direction`, -1 or 1, for the text in the search field. */
void request_search(struct app *app, int direction);
/* Sets whether playback is `playing`. Playing at the end of the capture restarts it. */
void set_playing(struct app *app, bool playing);
/* Shows the debugger if `debugging`, and otherwise only the image. */
void set_debugging(struct app *app, bool debugging);
/* Selects `pixel` and shows its history. */
void pick_pixel(struct app *app, struct pixel pixel);
/* Shows `surface` in the image pane; handle 0 selects the render target. */
void show_surface(struct app *app, struct surface_id surface);
/* Shows the target at the frame's end if `whole`, and otherwise at the current position. */
void set_whole_frame(struct app *app, bool whole);
/* Selects vertex number `vertex` of the draw, and requests its page if necessary. */
void select_vertex(struct app *app, uint32_t vertex);
/* Saves the displayed image as a new PNG in the current directory, and reports the outcome in the status bar. */
void save_view_image(struct app *app);
/* Returns the number of frames found so far. */
uint32_t get_frame_count(const struct app *app);

/* panes/image_pane.c */
/* Lays out the buffer, overlay and zoom controls in `bar`. */
void layout_image_bar(struct app *app, SDL_Rect bar);
/* Lays out the image and its legend in `area`. */
void layout_image_pane(struct app *app, SDL_Rect area);
/* Zooms in (`direction` 1) or out (-1) to the next power of two, around the selected pixel if there is one. */
void zoom_image(struct app *app, int direction);
/* Returns a texture with the pixels of `image`: `texture` if its size matches, and otherwise a new one, after
 * destroying `texture`, which may be NULL. Returns NULL if `image` is empty or SDL fails. */
SDL_Texture *upload_image(struct ui *ui, SDL_Texture *texture, const struct image *image);

/* panes/timeline.c */
/* Lays out the playback and frame controls in `bar`. */
void layout_transport_bar(struct app *app, SDL_Rect bar);
/* Lays out the draw, token, primitive and edit controls in `bar`. */
void layout_draw_bar(struct app *app, SDL_Rect bar);
/* Cuts the status bar from the bottom of `area`. Outside the debugger, does so only if there is a message. */
void layout_status_bar(struct app *app, SDL_Rect *area);

/* panes/events_pane.c */
/* Lays out the search controls and the event list in `area`. */
void layout_events_pane(struct app *app, SDL_Rect area);
/* Shows state tokens and uploads in the event list if `all`, and otherwise hides them. */
void list_all_tokens(struct app *app, bool all);
/* Selects the event list's row for the current position. */
void select_current_event(struct app *app);

/* panes/side_pane.c */
/* Lays out the side pane's tabs in `area`. */
void layout_side_pane(struct app *app, SDL_Rect area);
/* Returns the tree view of the active side tab. */
struct tree_view *get_side_tree(struct app *app);
/* Opens the editor for the selected state, or shows a warning if no state is selected. */
void start_editing(struct app *app);
/* Rebuilds the Shaders tab from the state result. */
void list_shaders(struct app *app);
/* Rebuilds the register list for the selected step of the trace. */
void list_registers(struct app *app);

/* panes/draw_pane.c */
/* Lays out the texture and vertex tabs in `area`. */
void layout_draw_pane(struct app *app, SDL_Rect area);

/* key_bindings.c */
/* Runs the shortcut for the current input, unless a widget has consumed that input. */
void handle_shortcuts(struct app *app);
/* Lays out the list of shortcuts, if it is open. */
void layout_help(struct app *app);

#endif
