/* Finds the draw to suggest for a pixel that is known to be wrong. */
#ifndef TOOLS_DIFF_COVERING_DRAW_H
#define TOOLS_DIFF_COVERING_DRAW_H

#include "diff/written_images.h"
#include "image/planes.h"

struct pixel_query {
    uint32_t frame;
    uint64_t record; /* the pixel is wrong after this record */
    struct image_id image;
    enum plane plane;
    struct pixel pixel;
};

/* Replays the frame of `query` in `player`, and sets `draw` to the last draw with a fragment at the pixel. Returns
 * false if there is none, if a later clear or copy replaced the pixel, or if the replay failed. */
bool find_covering_draw(struct player *player, const struct pixel_query *query, uint32_t *draw);

#endif
