/* Finds errors and suspicious usage in a capture, without drawing it. */
#ifndef TOOLS_CAPTURE_CHECK_H
#define TOOLS_CAPTURE_CHECK_H

#include "frame_list.h"
#include "property_tree.h"
#include "text_form.h"

/* One diagnostic. Its pointers are valid only during the callback. */
struct check_result {
    const char *identifier; /* from the driver, or "cut-off" */
    enum driver_severity severity;
    struct driver_location location;
    const char *message;

    /* For a call that cannot be parsed: */
    const struct dp2_token *previous_token; /* NULL if there is none */
    const char *cause;                      /* "clear-padding" or "phase" if either explains it, or NULL */
    const char *explanation;                /* the previous token and the cause as text; NULL for other results */
};

/* Plays `reader` as a dry run, and calls `report` with `user` for each diagnostic and `on_frame` for each frame.
 * Replaces the thread count and the diagnostic callback of `options`. Returns PLAYER_END on completion,
 * PLAYER_UNREADABLE with the cause in `reader`, or PLAYER_FATAL after it has reported the cause. */
enum player_status check_capture(struct capture_reader *reader, const struct driver_options *options,
                                 frame_callback *on_frame,
                                 void (*report)(void *user, const struct check_result *result), void *user);
/* Returns a new JSON object for `result` at source `line`, which is omitted if 0. Returns NULL if out of memory. */
json_t *check_result_to_json(const struct check_result *result, uint32_t line);

/* Returns the 1-based source line of `location` in `lines`, or 0 if the capture is not text. */
uint32_t get_source_line(const struct source_map *lines, const struct driver_location *location);
/* Sets `id` to the diagnostic named `identifier`, in any letter case. Returns false if there is none. */
bool find_diagnostic(const char *identifier, enum driver_diagnostic_id *id);

#endif
