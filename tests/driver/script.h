/* Text captures for the driver's tests. */
#ifndef TESTS_SCRIPT_H
#define TESTS_SCRIPT_H

#include "byte_buffer.h"
#include "player.h"
#include "suite.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* Must be zero-initialized. */
struct script {
    struct byte_buffer text, capture;
    struct player_options options;   /* script_start sets the diagnostic callback, and defaults to one thread */
    char identifiers[1024];          /* of the diagnostics so far, each followed by a space */
    struct driver_location location; /* of the last diagnostic */
    char message[512];
    struct capture_reader *reader;
    struct player *player;
    struct driver *driver;
};

/* Appends one printf-style line to the text of `script`. */
__attribute__((format(printf, 2, 3))) void script_add(struct script *script, const char *format, ...);
/* Appends the file at `path` to the text of `script`. Fails the test if the file cannot be opened. */
void script_add_file(struct script *script, const char *path);
/* Assembles `script` on the first call, and creates a new player, which is NULL if out of memory. */
void script_start(struct script *script);
/* Plays the rest of `script`, and asserts each expectation. Returns the status that ended playback. */
enum player_status script_play(struct script *script);
/* Frees the player and the buffers of `script`. */
void script_free(struct script *script);
/* Starts, plays and frees `script`, and asserts that it reaches the end with no diagnostic. */
void script_run(struct script *script);

/* If `record` is an expectation, asserts that it holds for `driver`. `name` labels the failure message. */
void assert_expectation(struct driver *driver, const struct capture_record *record, const char *name);
/* Returns the ARGB value at (`x`, `y`) of the surface that `driver` presented last, after the gamma ramp. */
uint32_t read_presented_pixel(struct driver *driver, uint32_t x, uint32_t y);

#endif
