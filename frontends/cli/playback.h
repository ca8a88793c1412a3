/* Shared by the commands that play a capture: opens it, prints its diagnostics and tracks the exit status. */
#ifndef CLI_PLAYBACK_H
#define CLI_PLAYBACK_H

#include "command.h"
#include "inspect.h"

struct playback {
    const char *path;
    struct capture_reader *reader;
    /* From the shared options, for player_create or inspector_create. Their callback prints each diagnostic, counts
     * repeats and raises `status`. It points to this structure, which therefore must not move. */
    struct player_options options;
    _Atomic enum exit_status status;
    bool quiet; /* set for a replay: only fatal diagnostics are printed */
};

/* Opens the capture at `path`, which must outlive `playback`. On failure, prints the error and returns false, and
 * `playback` needs no closing. */
bool playback_open(struct playback *playback, const char *path);
/* Closes `playback`, prints the reader's error if there is one, and returns the exit status. Destroy the player
 * first. */
enum exit_status playback_close(struct playback *playback);

/* Returns a new player on `playback`, which the caller destroys. Prints the error and returns NULL on failure. */
struct player *playback_create_player(struct playback *playback);
/* Returns a new inspector on `playback`, which the caller destroys. Prints the error and returns NULL on failure. */
struct inspector *playback_create_inspector(struct playback *playback);

/* Raises the exit status of `playback` to at least `status`. */
void playback_raise_status(struct playback *playback, enum exit_status status);
/* Prints the capture's path and printf-style text, and sets the exit status to STATUS_ERROR. */
PRINTF_LIKE(2) void playback_report_error(struct playback *playback, const char *format, ...);
/* Sets the exit status to STATUS_ERROR, and prints `error` unless a diagnostic or playback_close reports it. */
void playback_report_failure(struct playback *playback, const struct dp2_error *error);

/* Prints `tree` to stdout, as one JSON object if `as_json` is set. Returns false if out of memory. */
bool print_property_tree(const struct property_tree *tree, bool as_json);

#endif
