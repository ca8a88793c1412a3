/* Tracks the draw or clear that produced each pixel of one plane, by its index in `struct draw_hashes`. */
#ifndef TOOLS_DIFF_PIXEL_ORIGINS_H
#define TOOLS_DIFF_PIXEL_ORIGINS_H

#include "image/planes.h"

/* What a write does to the previous value of a pixel. */
enum write_effect { WRITE_KEEPS, WRITE_BLENDS, WRITE_REPLACES };

struct pixel_origins {
    enum plane plane;
    struct image map;         /* each pixel's entry index, shifted left, with flags; 0 for none */
    uint32_t entry_index;     /* of the draw or clear in progress; above 0 */
    bool is_frozen;           /* later entries only blend with or erase origins, and become no pixel's origin */
    enum write_effect effect; /* of the draw in progress */
};

/* Initializes `origins` for a `plane` of `width` by `height` pixels. With a size of 0, or if `origins` is zeroed, the
 * other functions do nothing. Returns false if memory ran out. */
bool origins_init(struct pixel_origins *origins, enum plane plane, uint32_t width, uint32_t height);
/* Frees the map of `origins`. */
void origins_free(struct pixel_origins *origins);

/* Prepares for the fragments of a draw with `pipeline`, which has the plane's image at index `attachment`. */
void origins_begin_draw(struct pixel_origins *origins, const struct hal_pipeline *pipeline, unsigned attachment);
/* Records `fragment` in `origins`. Any thread may call it. */
void origins_add_fragment(struct pixel_origins *origins, const struct hal_fragment *fragment);
/* Records `clear` in `origins`. Its targets must include the plane's image. */
void origins_add_clear(struct pixel_origins *origins, const struct hal_clear *clear);
/* Records the DRIVER_COPY `event` in `origins`. The copy must write the plane's image. */
void origins_add_copy(struct pixel_origins *origins, const struct driver_event *event);

/* Finds a `pixel` that is set in `mask`, which has the size of `origins`, and whose origin is `entry_index`. Prefers a
 * written pixel to one whose fragment failed a test, and accepts one that later draws blended over only if
 * `allow_blended`. Returns false if there is none. */
bool origins_find_pixel(const struct pixel_origins *origins, uint32_t entry_index, const struct image *mask,
                        bool allow_blended, struct pixel *pixel);

/* Returns true if `clear` writes `plane`. */
bool clear_writes_plane(const struct hal_clear *clear, enum plane plane);

#endif
