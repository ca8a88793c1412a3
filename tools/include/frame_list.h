/* A selection of frames, written like 0,5,9-12. */
#ifndef TOOLS_FRAME_LIST_H
#define TOOLS_FRAME_LIST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A zeroed list selects every frame. */
struct frame_list {
    struct frame_range {
        uint32_t first, last;
    } * ranges; /* ascending, and neither overlapping nor adjacent */
    size_t count;
};

/* Adds the frames in `text` to `list`. Returns false and leaves `list` unchanged if `text` is malformed or memory runs
 * out. */
bool frame_list_parse(struct frame_list *list, const char *text);
/* Frees the ranges of `list`, and zeroes it. */
void frame_list_free(struct frame_list *list);

/* Sets `frame` to the first frame of `list` at or after `from`. Returns false if there is none. */
bool frame_list_find_next(const struct frame_list *list, uint32_t from, uint32_t *frame);
/* Returns true if `list` selects `frame`. */
bool frame_list_contains(const struct frame_list *list, uint32_t frame);
/* Sets `frame` to the first listed frame at or after `frame_count`. Returns false if there is none or `list` is
 * zeroed. */
bool frame_list_find_missing(const struct frame_list *list, uint32_t frame_count, uint32_t *frame);

/* Receives the number of each frame that is played, to show progress. */
typedef void frame_callback(uint32_t frame);

#endif
