/* Finds the images that each frame writes: any face and level of any surface, even one that is destroyed before the
 * frame ends. */
#ifndef TOOLS_DIFF_WRITTEN_IMAGES_H
#define TOOLS_DIFF_WRITTEN_IMAGES_H

#include "driver.h"
#include "string_buffer.h"

/* Identifies an image within a frame, across different runs. */
struct image_key {
    uint32_t space, handle; /* of the root surface */
    uint32_t instance;      /* how many surfaces with this handle the frame wrote and destroyed earlier */
    uint32_t face, level;
};

/* Identifies an image across replays of one capture. Zeroed, it matches no image. */
struct image_id {
    uint64_t serial; /* of the root surface */
    uint32_t face, level;
};

/* How an image is bound when the frame ends. */
enum image_role { ROLE_OFFSCREEN, ROLE_PRESENTED, ROLE_BOUND_DEPTH };

struct written_image {
    struct image_key key;
    struct image_id id;
    enum image_role role;
    bool is_upload;    /* holds only data from the capture: no draw, clear or fill has contributed to it */
    bool owns_surface; /* `image.surface` is the clone of a destroyed surface */
    size_t sequence;   /* in order of collection; shared by the images of one surface */
    struct hal_surface_params params;
    struct hal_image image; /* has no surface if it is a destroyed upload */
    uint64_t content_hash;  /* hash of every bit, the format and the size */
};

struct write_tracker {
    struct driver *driver;
    struct tracked_surface *surfaces; /* the live surfaces that were ever written, by ascending serial */
    size_t surface_count, surface_capacity;
    bool in_copy, out_of_memory;
    struct written_image *images; /* complete and sorted by key after tracker_finish_frame */
    size_t image_count, image_capacity;
};

/* Initializes `tracker` and installs its hooks in `driver`. The tracker must not move afterwards. */
void tracker_attach(struct write_tracker *tracker, struct driver *driver);
/* Removes the hooks of `tracker` and frees its memory. Call it before the driver is destroyed. A zeroed `tracker` is
 * accepted. */
void tracker_detach(struct write_tracker *tracker);
/* Marks as written in `tracker` each live image that `other` has rendered to in this frame, matched by handle. */
void tracker_mirror_writes(struct write_tracker *tracker, const struct write_tracker *other);
/* Completes `tracker->images` at a frame's end, always including the presented image and the bound depth buffer. Mixes
 * the presented palette and those two images into `frame_hash`. Returns false if memory ran out. */
bool tracker_finish_frame(struct write_tracker *tracker, uint64_t *frame_hash);
/* Discards the writes that `tracker` has recorded. Call it after every frame, finished or not. */
void tracker_reset_frame(struct write_tracker *tracker);
/* Returns the image with `key` in the finished frame of `tracker`, or NULL. */
const struct written_image *tracker_find_image(const struct write_tracker *tracker, const struct image_key *key);
/* Returns the first image with `role` in the finished frame of `tracker`, or NULL. */
const struct written_image *tracker_find_role(const struct write_tracker *tracker, enum image_role role);

/* Compares `a` and `b`, which point to `struct image_key`, for qsort and bsearch. */
int compare_image_keys(const void *a, const void *b);
/* Returns text like "surface 3 face 2 level 1" for `key`. */
struct string_buffer format_image_key(const struct image_key *key);
/* Returns text like "surface 3 level 1 sample 2" for `slice` of `image`. */
struct string_buffer format_image_slice(const struct written_image *image, uint32_t slice);
/* Returns the number of slices or samples of `image`. */
uint32_t get_slice_count(const struct written_image *image);
/* Returns the identifier of the image that `surface` names; a zeroed one for NULL. */
struct image_id get_image_id(const struct driver_surface *surface);
/* Returns true if `surface`, which may be NULL, names the image `id`. */
bool surface_has_id(const struct driver_surface *surface, struct image_id id);
/* Returns true if the DRIVER_COPY `event` may write the image `id`. */
bool copy_writes_image(const struct driver_event *event, struct image_id id);

#endif
