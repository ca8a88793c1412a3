/* Plays a capture on a driver, with stepping, checkpoints and seeking. Every path to a position gives the same
 * pixels. */
#ifndef PLAYER_H
#define PLAYER_H

#include "capture_reader.h"
#include "driver.h"

struct player;

struct player_options {
    struct driver_options driver;
    /* If above 0, a checkpoint is created at the start of each frame, and checkpoints are evicted down to about this
     * size. Without checkpoints, a backward seek replays from the start. */
    uint64_t max_snapshot_bytes;
};

/* Creates a player for `reader`, which must be at its first record and outlive the player. Returns NULL if
 * driver_create fails for `options`, or if out of memory. */
struct player *player_create(struct capture_reader *reader, const struct player_options *options);
/* Frees `player` and its driver, but not its reader. `player` may be NULL. */
void player_destroy(struct player *player);
/* Returns the driver that `player` owns, for reading state and pixels and for driver_set_hooks. */
struct driver *player_get_driver(const struct player *player);

enum player_status {
    PLAYER_REACHED,
    PLAYER_NOT_FOUND,   /* the frame lacks that draw or token; the player is at the end of the frame */
    PLAYER_INTERRUPTED, /* by player_interrupt */
    PLAYER_END,         /* the capture ended first; player_get_error says whether it is truncated */
    PLAYER_UNREADABLE,  /* see player_get_error */
    PLAYER_FATAL,       /* see player_get_error; the diagnostic callback has received the cause too */
};

/* Returns the cause of the latest PLAYER_END, PLAYER_UNREADABLE or PLAYER_FATAL, valid until `player` next moves. */
const struct dp2_error *player_get_error(const struct player *player);

/* Plays to the end of the next frame: a FLIP, or the end of the capture if a draw or clear follows the last FLIP.
 * driver_get_location then gives the frame index, and driver_get_presented_surface the image. Does not wait for
 * rendering. */
enum player_status player_play_frame(struct player *player);
/* Plays one step of `player`, as driver_step defines it. The end of a last frame without a FLIP is also a step. */
enum player_status player_step(struct player *player);
/* Returns true if the latest step of `player` ended a frame. */
bool player_is_at_frame_end(const struct player *player);
/* Returns the decoded record of the latest step of `player`, or NULL if there is none. */
const struct capture_record *player_get_record(const struct player *player);
/* Returns the undecoded record of the latest step of `player`, or NULL if there is none. */
const struct capture_raw_record *player_get_raw_record(const struct player *player);

enum player_seek_kind {
    PLAYER_FRAME_END,
    PLAYER_FRAME_START, /* before the frame's first record */
    PLAYER_DRAW,        /* after draw `draw` of the frame */
    PLAYER_PRIMITIVE,   /* after the first `primitive_count` primitives of draw `draw` */
    PLAYER_TOKEN,       /* after the token at `offset` in record `record`, which is in the frame */
    PLAYER_RECORD,      /* after record `record` */
};

struct player_seek_target {
    enum player_seek_kind kind;
    uint32_t frame, draw, primitive_count, offset;
    uint64_t record;
};

/* Moves `player` forward or backward to `target`, from the nearest checkpoint if that is closer. Hooks and diagnostics
 * see every record that is played, including replays. To observe a frame, seek to its start, set the hooks, and seek to
 * its end. */
enum player_status player_seek(struct player *player, const struct player_seek_target *target);
/* Creates a checkpoint at the position of `player`, regardless of `max_snapshot_bytes`, and pins it until two newer
 * bookmarks exist. Does nothing inside a record, or if out of memory. */
void player_add_bookmark(struct player *player);
/* Makes the move in progress, or else the next move, of `player` return PLAYER_INTERRUPTED, even from inside a draw.
 * The driver's position, state and pixels are undefined from this call until a player_seek succeeds, which replays from
 * a checkpoint. Any thread or hook may call it. */
void player_interrupt(struct player *player);
/* Discards the state and checkpoints of `player` after the start of `frame`, so that the next move replays them. Call
 * it when hooks or forced states have changed the rendering. */
void player_invalidate(struct player *player, uint32_t frame);

#endif
