/* Widgets. A widget that takes a `bar` cuts its rectangle from the left of that bar. A `tooltip` may be NULL. */
#ifndef VIEWER_UI_WIDGETS_H
#define VIEWER_UI_WIDGETS_H

#include "ui/ui.h"

/* Returns the height of a toolbar. */
int ui_get_bar_height(const struct ui *ui);
/* Cuts a toolbar from the top of `area` and paints it. Returns its interior. */
SDL_Rect ui_add_bar(struct ui *ui, SDL_Rect *area);
/* Returns the width that a button with `label` takes from a bar. */
int ui_measure_button(const struct ui *ui, const char *label);
/* Adds a button with `label`, highlighted if `active`. Returns true if it was clicked. */
bool ui_add_button(struct ui *ui, SDL_Rect *bar, const char *label, bool active, const char *tooltip);
/* Adds `text` in colour `argb`. */
void ui_add_label(struct ui *ui, SDL_Rect *bar, uint32_t argb, const char *text);
/* Adds an opaque square of colour `argb`. */
void ui_add_swatch(struct ui *ui, SDL_Rect *bar, uint32_t argb);
/* Adds a tab with `label`, highlighted if `active`. Returns true if it was clicked. */
bool ui_add_tab(struct ui *ui, SDL_Rect *bar, const char *label, bool active, const char *tooltip);
/* Adds `label` between a back and a forward button. Returns -1 or 1 for a click, and otherwise 0. */
int ui_add_stepper(struct ui *ui, SDL_Rect *bar, const char *label, const char *tooltip);
/* Returns the width of a stepper with `label`. */
int ui_measure_stepper(const struct ui *ui, const char *label);
/* Adds a slider in `area` that sets `*index` to one of `count` values, with the first `highlighted_count` tinted.
 * `owner` identifies it, and `label` starts its tooltip. Returns true if the user selected a value. */
bool ui_add_scrubber(struct ui *ui, SDL_Rect area, const void *owner, uint32_t count, uint32_t highlighted_count,
                     uint32_t *index, const char *label);
/* Fills `area` and centres `text` in it, for a pane without contents. */
void ui_draw_placeholder(struct ui *ui, SDL_Rect area, const char *text);

enum side { SIDE_LEFT, SIDE_RIGHT, SIDE_BOTTOM };

/* Cuts and returns `*fraction` of `area` from `side`. Dragging the pane's edge changes `*fraction`. */
SDL_Rect ui_add_pane(struct ui *ui, SDL_Rect *area, enum side side, float *fraction);

struct text_field {
    char text[128];
    bool focused;
    bool all_selected; /* typing replaces the text */
};

enum field_action { FIELD_IDLE, FIELD_EDITED, FIELD_ENTERED };

/* Gives `field` the keyboard focus and selects its text. */
void ui_focus_field(struct text_field *field);
/* Adds the text `field` in `area`, showing `hint` while it is empty. Returns the user's action. */
enum field_action ui_add_field(struct ui *ui, SDL_Rect area, struct text_field *field, const char *hint);

/* The open dropdown menu, which is drawn above everything else. */
struct menu {
    unsigned *choice; /* NULL if no menu is open */
    const char *const *labels;
    unsigned count;
    SDL_Rect button;
};

/* Adds a button with `label` that opens `menu` to set `*choice` to one of `count` `labels`. `choice` and `labels`
 * must stay valid while the menu is open. */
void ui_add_dropdown(struct ui *ui, SDL_Rect *bar, struct menu *menu, const char *label, const char *tooltip,
                     unsigned *choice, const char *const *labels, unsigned count);
/* Lays out `menu` if it is open; call it after the widgets that it may cover. Returns true if the user made a
 * choice. */
bool ui_layout_menu(struct ui *ui, struct menu *menu);

#endif
