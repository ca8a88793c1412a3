/* Reduces a capture to a minimal one that still reproduces a failure. */
#ifndef TOOLS_CAPTURE_REDUCE_H
#define TOOLS_CAPTURE_REDUCE_H

#include "byte_buffer.h"
#include "image.h"
#include "player.h"

struct reduction_callbacks {
    /* Returns true if `candidate` reproduces the failure. It then replaces the current capture. */
    bool (*accept_candidate)(void *user, const struct byte_buffer *candidate);
    /* Receives the current size in `bytes` before each attempt. Returning false ends the reduction. */
    bool (*should_continue)(void *user, size_t bytes);
    void *user;
};

/* Reduces the uncompressed `capture` in place, until `callbacks` accepts no further removal or stops the search.
 * Returns false and sets `error` if out of memory. */
bool reduce_capture(struct byte_buffer *capture, const struct reduction_callbacks *callbacks, struct dp2_error *error);

/* The playback results that a reduction can preserve. */
struct failure_signature {
    uint64_t diagnostic_counts[DRIVER_DIAGNOSTIC_COUNT];
    struct driver_location first_locations[DRIVER_DIAGNOSTIC_COUNT]; /* valid where the count is nonzero */
    bool is_fault[DRIVER_DIAGNOSTIC_COUNT];                          /* the severity is above DRIVER_SUSPICIOUS */
    uint64_t draw_count;
    bool has_pixel;
    uint32_t rgb; /* 0xRRGGBB of the last presented image, if `has_pixel` */
};

/* Plays `capture` with `options` and fills `signature`, with the colour at `pixel`. If `pixel` is NULL, nothing is
 * drawn. Returns false and sets `error` if playback ends early; `signature` then covers the part that was played. */
bool compute_failure_signature(const struct byte_buffer *capture, const struct driver_options *options,
                               const struct pixel *pixel, struct failure_signature *signature, struct dp2_error *error);
/* Returns true if no diagnostic above DRIVER_SUSPICIOUS occurs more often in `after` than in `before`. */
bool has_no_new_faults(const struct failure_signature *before, const struct failure_signature *after);

#endif
