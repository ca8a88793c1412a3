/* Compares the output of the recording driver (rslt, shot and peek records) with that of dp2emu. */
#ifndef TOOLS_DIFF_RECORDED_RESULTS_H
#define TOOLS_DIFF_RECORDED_RESULTS_H

#include "diff/written_images.h"
#include "image/planes.h"

struct recorded_mismatch {
    struct string_buffer text;
    struct player_seek_target target; /* a frame's end, or the draw before a peek or result */
    bool has_images;
    enum plane plane;
    struct plane_image images[2]; /* rendered, then recorded */
    struct image_id image;        /* the source of `images` */
    struct pixel pixel;           /* the first pixel of `image` that differs */
};

/* Set `tolerance` and `ignored`, and zero the rest. */
struct recorded_comparator {
    struct tolerance tolerance;
    bool ignored[PLANE_COUNT];
    uint64_t compared_count;           /* records */
    struct recorded_mismatch mismatch; /* valid after RECORDED_MISMATCH */

    bool has_call;
    struct driver_location call_location; /* of the latest call */
    uint32_t call_draw_count;
    uint32_t flipped_frame;
};

enum recorded_status { RECORDED_MATCH, RECORDED_MISMATCH, RECORDED_OUT_OF_MEMORY };

/* Compares `record` with the output of `driver`. Call it for every record, after `driver` has executed all of it.
 * RECORDED_MISMATCH sets `comparator->mismatch`. */
enum recorded_status recorded_compare_record(struct recorded_comparator *comparator, struct driver *driver,
                                             const struct capture_record *record);
/* Frees the images of `comparator`. */
void recorded_comparator_free(struct recorded_comparator *comparator);

#endif
