/* Computes an overlay's mask by replaying a frame, and paints it. */
#ifndef INSPECT_OVERLAY_H
#define INSPECT_OVERLAY_H

#include "inspect/inspector.h"

/* A byte per pixel of the target. Its meaning depends on `overlay`; 0 means no highlight. */
struct overlay_mask {
    enum overlay overlay;
    uint8_t *values;
    struct hal_rect area;
};

/* Fills `mask` for `mask->overlay` by replaying up to `event_pos`, and leaves the player at an unspecified position.
 * The caller frees `mask->values`, which is NULL if nothing was drawn to the target. Returns false and sets the error
 * of `inspector` on failure. */
bool compute_overlay_mask(struct inspector *inspector, struct event_position event_pos, struct overlay_mask *mask);
/* Blends `mask` over `view_image` and replaces its legend. */
void paint_overlay(const struct overlay_mask *mask, struct view_image *view_image);

/* Appends `text` with colour `argb`, or no colour if 0, to the legend of `view_image`, unless the legend is full. */
void add_legend_entry(struct view_image *view_image, uint32_t argb, const char *text);

#endif
