/* The window of `dp2 play`: playback, and the debugger over tools/inspect. */
#ifndef VIEWER_H
#define VIEWER_H

#include "inspect.h"

struct viewer_options {
    const char *path;
    struct capture_reader *reader;                /* open on `path`, at its first record; owned by the caller */
    struct player_options player;                 /* its callback is not used for dropped files */
    struct capture_reader_options reader_options; /* for files dropped on the window */
    uint32_t frames_per_second;                   /* 0 for no limit */
    bool loop;
    bool debug; /* starts in the debugger, at `start`; otherwise plays from the first frame */
    struct player_seek_target start;
    bool has_pixel;
    struct pixel pixel;
};

/* Shows the window for `options` until it is closed. Returns NULL, or a static error message if the window could not
 * be shown. `read_error` receives any error found anywhere in the file, or DP2_STATUS_END. */
const char *viewer_run(const struct viewer_options *options, struct dp2_error *read_error);

#endif
