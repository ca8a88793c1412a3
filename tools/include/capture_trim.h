/* Extracts frames of a capture as a capture that renders the same bits. */
#ifndef TOOLS_CAPTURE_TRIM_H
#define TOOLS_CAPTURE_TRIM_H

#include "capture_writer.h"
#include "frame_list.h"
#include "player.h"

/* Writes `frames` of `reader` to `writer`, renumbered from 0, with only the surfaces that they use. `reader` must be
 * seekable: it is played twice with `options`, calling `on_frame` for each frame. The callback of `options` receives
 * each diagnostic once. Returns false and sets `error` if a frame is missing, playback fails or memory runs out.
 * capture_writer_finish reports write errors. */
bool trim_capture(struct capture_reader *reader, const struct driver_options *options, const struct frame_list *frames,
                  frame_callback *on_frame, struct capture_writer *writer, struct dp2_error *error);

#endif
