/* An open capture and its threads, so that the window never blocks. The worker runs jobs, and another thread counts
 * the frames. Each thread posts an SDL_USEREVENT when it has a result. */
#ifndef VIEWER_SESSION_H
#define VIEWER_SESSION_H

#include "inspect_draw.h"
#include "inspect_events.h"

#include <SDL.h>

struct request {
    enum {
        REQUEST_SEEK,
        REQUEST_STEP,
        REQUEST_SEARCH,
        REQUEST_EDIT,
        REQUEST_TOGGLE_DRAW,
        REQUEST_UNDO,
        REQUEST_TRACE_PIXEL,
        REQUEST_TRACE_VERTEX
    } kind;
    struct player_seek_target seek_target;
    unsigned variant; /* an enum step_unit, search_kind or edit_scope */
    int direction;
    char text[200];
};

enum result_bit {
    RESULT_POSITION = 1 << 0,
    RESULT_EVENTS = 1 << 1,
    RESULT_HISTORY = 1 << 2,
    RESULT_STATE = 1 << 3,
    RESULT_VERTICES = 1 << 4,
    RESULT_IMAGE = 1 << 5,
    RESULT_THUMBNAILS = 1 << 6,
    RESULT_RESOURCES = 1 << 7,
    RESULT_TRACE = 1 << 8,
};

struct job_results {
    struct position_info position_info;
    struct property_tree events, state, resources;
    struct pixel_history history;
    struct vertex_table vertices;
    struct view_image view_image;
    struct string_buffer image_error; /* set if `view_image` is empty */
    struct thumbnails thumbnails;
    struct shader_trace trace;
};

struct job_params {
    struct view_params view;
    struct pixel pixel;
    uint32_t vertex;
};

enum { MAX_REQUESTS = 64 };

struct request_queue {
    struct request list[MAX_REQUESTS];
    unsigned count;
};

/* Owned by the worker from session_start_job until session_collect_results returns true. */
struct job {
    struct request_queue requests; /* executed first, up to the first failure */
    struct job_params params;
    unsigned requested_mask;            /* result_bit flags */
    unsigned valid_mask;                /* results that the window has; requests may invalidate them */
    unsigned updated_mask;              /* results that this job computed */
    struct player_seek_target position; /* persists between jobs */
    bool has_position;                  /* `position` is valid */
    struct dp2_error error;             /* DP2_STATUS_OK if the job succeeded */
    unsigned edit_count;
    struct job_results results;
};

struct frame_count_status {
    uint32_t frame_count;
    bool complete;
    struct dp2_error read_error; /* DP2_STATUS_END if there is none */
};

struct session {
    char *path, *name; /* `name` is escaped for display */
    struct capture_reader *owned_reader;
    struct capture_reader_options reader_options;
    struct inspector *inspector;
    struct job job;
    bool busy, seekable;
    struct position_info last_position; /* the worker's copy */

    SDL_Thread *worker_thread, *counter_thread;
    SDL_sem *started, *finished;
    atomic_bool closing, count_complete;
    _Atomic uint32_t frame_count;
    uint64_t count_posted_ms; /* when the counter last posted an event */
    struct dp2_error read_error;
};

/* Opens a session on `path` with `reader_options` and the player `options`. A non-NULL `reader` is used instead of
 * opening the file, and stays the caller's. Returns NULL with the cause in SDL_GetError. */
struct session *session_open(const char *path, struct capture_reader *reader,
                             const struct capture_reader_options *reader_options, const struct player_options *options);
/* Stops the threads of `session`, which may be NULL, and frees it. */
void session_close(struct session *session);
/* Starts `session->job` on the worker. The session must not be busy. */
void session_start_job(struct session *session);
/* Returns true once when the job of `session` has finished, and swaps its updated results into `results`. Does not
 * block. */
bool session_collect_results(struct session *session, struct job_results *results);
/* Returns the progress of the background frame count of `session`. */
struct frame_count_status session_get_frame_count(const struct session *session);
/* Frees the contents of `results` and zeroes it. */
void job_results_free(struct job_results *results);

#endif
