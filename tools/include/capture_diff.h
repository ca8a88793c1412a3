/* Finds the first difference between two captures, or between dp2emu and the driver that recorded a capture. */
#ifndef TOOLS_CAPTURE_DIFF_H
#define TOOLS_CAPTURE_DIFF_H

#include "frame_list.h"
#include "image.h"
#include "property_tree.h"

/* A function that returns DIFF_FAILED sets `error`: a capture is unreadable, a diagnostic is fatal, or memory ran
 * out. */
enum diff_status { DIFF_SAME, DIFF_DIFFERENT, DIFF_FAILED };

/* Adds rows to `tree` for the first record or token that differs between `readers`. Skips markers, recorded results and
 * bytes that no driver reads. The dry runs that number the draws are charged to `budget`. */
enum diff_status diff_streams(struct capture_reader *const readers[2], struct hal_budget *budget,
                              struct property_tree *tree, struct dp2_error *error);
/* Adds rows to `tree` for the first frame in which `players` differ by more than `tolerance`, and for the first draw or
 * clear, the first pixel and the states that differ in it. Calls `on_frame` for each frame, and `on_replay` with `user`
 * before it replays a frame. The players must be at the start. */
enum diff_status diff_frames(struct player *const players[2], const struct tolerance *tolerance,
                             frame_callback *on_frame, void (*on_replay)(void *user), void *user,
                             struct property_tree *tree, struct dp2_error *error);
/* Adds a row to `tree` for the first rslt, shot or peek record that differs from the output of `player` by more than
 * `tolerance`. Calls `on_frame` for each frame, and sets `compared_count` to the number of records compared. */
enum diff_status diff_recorded(struct player *player, const struct tolerance *tolerance, frame_callback *on_frame,
                               uint64_t *compared_count, struct property_tree *tree, struct dp2_error *error);

#endif
