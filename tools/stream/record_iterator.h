/* Steps a player, and reports each record once it has been executed completely. */
#ifndef TOOLS_STREAM_RECORD_ITERATOR_H
#define TOOLS_STREAM_RECORD_ITERATOR_H

#include "player.h"

/* Set `player` and zero the other members. */
struct record_iterator {
    struct player *player;
    const struct capture_record *completed_record; /* the record that the last step completed, or NULL */
    uint64_t next_index;                           /* of the first incomplete record */
};

/* Executes one player step, updates `iterator->completed_record`, and returns the status of player_step. */
static inline enum player_status record_iterator_step(struct record_iterator *iterator)
{
    enum player_status status = player_step(iterator->player);
    const struct driver *driver = player_get_driver(iterator->player);
    bool completes_record = status == PLAYER_REACHED && !driver_is_busy(driver) &&
                            driver_get_location(driver).record >= iterator->next_index;
    iterator->completed_record = completes_record ? player_get_record(iterator->player) : NULL;
    if (iterator->completed_record)
        iterator->next_index = driver_get_location(driver).record + 1;
    return status;
}

/* Returns whether `record` holds an expected result of the previous record. Such a record belongs to the previous
 * record's frame, even after a FLIP. */
static inline bool is_check_record(const struct capture_record *record)
{
    return record->tag == CAPTURE_RSLT || record->tag == CAPTURE_SHOT || record->tag == CAPTURE_PEEK ||
           record->tag == CAPTURE_XPCT;
}

/* For a job that has failed: sets `error` to the fatal error of `player`, or to "out of memory" if it has none. Returns
 * false. */
static inline bool fail_playback(const struct player *player, struct dp2_error *error)
{
    *error = *player_get_error(player);
    return !is_fatal_error(error) && dp2_fail_out_of_memory(error);
}

#endif
