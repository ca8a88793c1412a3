/* Writes frames as PNG files, for render and bench. */
#ifndef CLI_SAVE_FRAMES_H
#define CLI_SAVE_FRAMES_H

#include "playback.h"

struct save_options {
    const char *output_directory;
    struct frame_list frames;
    struct view_params view;
    bool at_draw; /* otherwise at the end of each frame */
    uint32_t draw;
};

/* Plays from the first record, and writes the frames in `save_options` as frame-NNNN.png in its output directory. A
 * failure is printed and raises the status of `playback`. */
void save_frames(struct playback *playback, const struct save_options *save_options);

#endif
