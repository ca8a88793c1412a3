/* An immediate-mode window. One layout function describes the whole interface. It runs once per input event, and
 * once more to paint; the drawing functions have no effect in an input pass. Lengths are in physical pixels unless
 * named as points. */
#ifndef VIEWER_UI_UI_H
#define VIEWER_UI_UI_H

#include <SDL.h>
#include <stdbool.h>

/* 0xAARRGGBB. */
#define UI_BACKDROP 0xff121417u
#define UI_PANE 0xff1c1f24u
#define UI_BAR 0xff262a31u
#define UI_RAISED 0xff343943u
#define UI_HOVER 0xff454c59u
#define UI_SELECTED 0xff2a4a73u
#define UI_ACCENT 0xff62a8f5u
#define UI_TEXT 0xffdde1e8u
#define UI_SOFT 0xffaab2bfu
#define UI_DIM 0xff7d8695u
#define UI_GREEN 0xff86cf8eu
#define UI_AMBER 0xfff0bd62u
#define UI_VIOLET 0xffd0a2f7u
#define UI_RED 0xfff57f7fu

/* The single input event of a pass. */
struct ui_input {
    int button, clicks; /* a press: SDL_BUTTON_LEFT, ... */
    bool released;      /* the end of a drag */
    SDL_Point moved, wheel;
    SDL_Keycode key;
    char text[SDL_TEXTINPUTEVENT_TEXT_SIZE];
    bool shift, control;
};

struct glyph_atlas;

struct ui {
    SDL_Window *window;
    SDL_Renderer *renderer;
    struct glyph_atlas *glyphs;
    float scale;         /* pixels per point */
    float zoom;          /* the user's factor in `scale` */
    SDL_Point cell;      /* size of one character */
    int row_height, pad; /* height of a list row; gap between widgets */
    SDL_Rect screen;

    bool painting;
    bool input_blocked; /* a popup covers the widgets being laid out, and gets the input */
    bool disabled;      /* the buttons being laid out ignore clicks */
    struct ui_input input;
    SDL_Point mouse, press_position;
    const void *dragged;
    SDL_SystemCursor cursor;
    SDL_Cursor *cursors[SDL_NUM_SYSTEM_CURSORS];
    char tooltip[512];
    bool tooltip_dismissed; /* by a key or a click, until the mouse moves */
};

/* Initializes `ui` and opens a window of `width_points` by `height_points`, limited to the desktop. Returns false
 * with the cause in SDL_GetError. Call ui_close even after a failure. */
bool ui_open(struct ui *ui, int width_points, int height_points);
/* Frees the resources of `ui` and hides its window. */
void ui_close(struct ui *ui);
/* Resizes the window to `width` by `height`, limited to the desktop, and centres it. With `only_grow`, no dimension
 * shrinks. Does nothing if the window is maximised. */
void ui_resize(struct ui *ui, int width, int height, bool only_grow);
/* Starts an input pass for `event`. Returns false if the event needs no pass. */
bool ui_begin_input(struct ui *ui, const SDL_Event *event);
/* Starts a paint pass. Returns false, with the cause in SDL_GetError, if the glyph atlas cannot be rebuilt. */
bool ui_begin_painting(struct ui *ui);
/* Draws the tooltip, sets the cursor and presents the window. */
void ui_end_painting(struct ui *ui);

/* Converts `points` to pixels, at least 1. */
int ui_points_to_pixels(const struct ui *ui, float points);
/* Returns true if the mouse is in `area`, input is not blocked and no drag is in progress. */
bool ui_is_hovered(const struct ui *ui, SDL_Rect area);
/* Returns true if this pass's input is a left press while `area` is hovered. */
bool ui_is_clicked(const struct ui *ui, SDL_Rect area);
/* Returns true from a press in `area` until its release. `owner` is any address that identifies the widget. */
bool ui_track_drag(struct ui *ui, const void *owner, SDL_Rect area);
/* Returns true and clears the input if this pass's input is `key` and is not blocked. */
bool ui_consume_key(struct ui *ui, SDL_Keycode key);
/* Shows `text`, which may be NULL, as the tooltip if `area` is hovered. */
void ui_set_tooltip(struct ui *ui, SDL_Rect area, const char *text);

/* Clips drawing to `area`; NULL disables clipping. */
void ui_set_clip(struct ui *ui, const SDL_Rect *area);
/* Blends `argb` over `area`. */
void ui_fill_rect(struct ui *ui, SDL_Rect area, uint32_t argb);
/* Draws a border of `thickness` and colour `argb` inside `area`. */
void ui_draw_border(struct ui *ui, SDL_Rect area, int thickness, uint32_t argb);
/* Draws a line of colour `argb` between `from` and `to`. */
void ui_draw_line(struct ui *ui, SDL_FPoint from, SDL_FPoint to, uint32_t argb);
/* Returns the width of the UTF-8 `text` on one line. */
int ui_measure_text(const struct ui *ui, const char *text);
/* Draws `text` left-aligned in `area`, with an ellipsis if it does not fit. Returns the width of the whole text. */
int ui_draw_text(struct ui *ui, SDL_Rect area, uint32_t argb, const char *text);
/* Draws `text` centred in `area`. */
void ui_draw_text_centered(struct ui *ui, SDL_Rect area, uint32_t argb, const char *text);
/* Draws `text` word-wrapped in `area`, and returns its total height. An `area` of height 0 only measures. */
int ui_draw_paragraph(struct ui *ui, SDL_Rect area, uint32_t argb, const char *text);

/* Each cut_ function removes a strip of `width` or `height`, limited to `area`, from one side of `area`, and returns
 * the strip. */
SDL_Rect cut_left(SDL_Rect *area, int width);
SDL_Rect cut_right(SDL_Rect *area, int width);
SDL_Rect cut_top(SDL_Rect *area, int height);
SDL_Rect cut_bottom(SDL_Rect *area, int height);
/* Returns `area` with `x` removed from its left and right, and `y` from its top and bottom. Negative values enlarge
 * it. */
SDL_Rect inset_rect(SDL_Rect area, int x, int y);
/* Returns a rectangle of `width` by `height`, limited to `area` and centred in it. */
SDL_Rect center_rect(SDL_Rect area, int width, int height);

#endif
