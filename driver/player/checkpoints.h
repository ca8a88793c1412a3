/* The player's checkpoints, in capture order. Each is a snapshot and a reader position. */
#ifndef DRIVER_PLAYER_CHECKPOINTS_H
#define DRIVER_PLAYER_CHECKPOINTS_H

#include "capture_reader.h"
#include "dispatch/driver_private.h"

enum { MAX_CHECKPOINTS = 512, MAX_BOOKMARKS = 2 };

struct checkpoint {
    struct driver_snapshot *snapshot;
    struct capture_position *position;
    uint64_t record;      /* index of the next record */
    uint32_t frame, draw; /* indices of the next record's frame, and of the next draw */
    bool starts_frame;
    uint64_t bytes;
};

struct checkpoint_list {
    struct checkpoint items[MAX_CHECKPOINTS + 1];
    size_t count;
    uint64_t bytes, limit_bytes;
    uint64_t bookmarks[MAX_BOOKMARKS]; /* `record` of each pinned checkpoint, latest first; 0 for none */
};

/* Adds a checkpoint of `driver` and `reader`, which are between records, unless `list` has one there or memory runs
 * out. `bookmark` pins it. Then evicts other checkpoints, evenly spaced, until `list` fits its limit. */
void drv_add_checkpoint(struct checkpoint_list *list, struct driver *driver, struct capture_reader *reader,
                        bool bookmark);
/* Frees checkpoint `index` of `list`. */
void drv_remove_checkpoint(struct checkpoint_list *list, size_t index);
/* Evicts every other checkpoint of `list`, including bookmarks, and lowers its limit to the remaining size. */
void drv_evict_half_of_checkpoints(struct checkpoint_list *list);

#endif
