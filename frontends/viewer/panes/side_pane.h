/* The tabs of the side pane, and the controls that they share. */
#ifndef VIEWER_PANES_SIDE_PANE_H
#define VIEWER_PANES_SIDE_PANE_H

#include "app.h"

/* Lays out the pixel history in `area`. */
void layout_pixel_tab(struct app *app, SDL_Rect area);
/* Lays out the state tree and its filters in `area`. */
void layout_state_tab(struct app *app, SDL_Rect area);
/* Lays out the shader listings, or the open trace, in `area`. */
void layout_shaders_tab(struct app *app, SDL_Rect area);
/* Lays out the resource list in `area`. */
void layout_resources_tab(struct app *app, SDL_Rect area);

/* Cuts the state editor from the bottom of `area`. */
void layout_edit_box(struct app *app, SDL_Rect *area);
/* Lays out `tree` in `area`, above the details of its selected row. Follows an activated row's link, and returns the
 * user's action. */
enum tree_action layout_tree_with_details(struct app *app, SDL_Rect area, struct tree_view *tree);
/* Lays out `field` in `bar`, and refilters `tree` when the text changes. */
void layout_filter_field(struct app *app, SDL_Rect bar, struct text_field *field, struct tree_view *tree);
/* Runs the default action of `link`: edits a state, shows a surface or states, traces a shader, or seeks. */
void activate_link(struct app *app, const struct row_link *link);

#endif
