/* Determines from a dry run which surfaces and contents a trimmed capture must retain. */
#ifndef TOOLS_TRIM_TRIM_PLAN_H
#define TOOLS_TRIM_TRIM_PLAN_H

#include "capture_trim.h"
#include "hash_map.h"
#include "memory_limit.h"

enum retention {
    RETAIN_NOTHING,
    RETAIN_DECLARATION, /* the surface is referenced or bound, but never read or written */
    RETAIN_WRITES,      /* only the range's own writes matter: it first clears every plane completely */
    RETAIN_CONTENTS
};

/* Starts zeroed. */
struct trim_plan {
    /* Consecutive selected frames; `end_record` is exclusive. */
    struct trim_range {
        uint64_t first_record, end_record;
        struct hash_map uses; /* of struct surface_use, by the serial of the root surface */
    } * ranges;
    size_t count, capacity;
    uint64_t render_end_record; /* no range depends on pixels drawn in this record or a later one */
};

/* Fills `plan` for `frames` by playing `player`, a dry run at its start, and calls `on_frame` for each frame. Returns
 * false and sets `error` if a frame is missing, playback fails or memory runs out. Free `plan` in both cases. */
bool trim_plan_build(struct trim_plan *plan, struct player *player, const struct frame_list *frames,
                     frame_callback *on_frame, struct dp2_error *error);
/* Frees the ranges of `plan`, and zeroes it. */
void trim_plan_free(struct trim_plan *plan);
/* Returns how much of the root of `surface` the frames of `range` require. */
enum retention get_retention(const struct trim_range *range, const struct driver_surface *surface);

/* Calls `visit` with `user` for each live surface of `driver` that the DRIVER_TOKEN event `token` references. Skips
 * draw tokens. */
void visit_referenced_surfaces(const struct driver *driver, const struct driver_event *token,
                               void (*visit)(void *user, const struct driver_surface *surface), void *user);

#endif
