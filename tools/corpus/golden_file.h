/* A capture's golden file; docs/testing.md has the format. */
#ifndef TOOLS_CORPUS_GOLDEN_FILE_H
#define TOOLS_CORPUS_GOLDEN_FILE_H

#include "corpus/key_value_file.h"
#include "diff/draw_hashes.h"
#include "image/planes.h"

#define GOLDEN_SUFFIX ".golden"

enum { GOLDEN_FORMAT_VERSION = 2 };

/* One slice or sample of an image that a frame wrote. An upload has a single entry, with no image hashes. */
struct golden_surface {
    struct image_key key;
    uint32_t slice;
    enum plane_encoding encoding;
    uint64_t content_hash;              /* of the whole image */
    uint64_t image_hashes[PLANE_COUNT]; /* 0 for an absent plane */
};

/* Starts zeroed. */
struct golden {
    uint32_t version;  /* of the file's format; format 1 has no surfaces */
    uint32_t revision; /* of the renderer */
    struct golden_frame {
        uint32_t number;
        uint64_t content_hash;              /* of the presented image, its palette, gamma and the depth buffer */
        uint64_t image_hashes[PLANE_COUNT]; /* 0 for an absent plane */
        struct draw_hashes draw_hashes;
        struct golden_surface *surfaces; /* by ascending key and slice */
        size_t surface_count, surface_capacity;
    } * frames; /* ascending */
    size_t count, capacity;
};

/* Reads the file at `path` into the zeroed `golden`, which stays empty unless the result is KEY_VALUE_OK.
 * KEY_VALUE_FAILED sets `error`. */
enum key_value_status golden_read(struct golden *golden, const char *path, struct dp2_error *error);
/* Writes `golden` to `path` atomically. Returns false and sets `error` on failure. */
bool golden_write(const struct golden *golden, const char *path, struct dp2_error *error);
/* Frees the frames of `golden`, and zeroes it. */
void golden_free(struct golden *golden);

/* Appends an empty frame to `golden`; `number` must exceed that of every earlier frame. Returns the frame, valid until
 * the next one is added, or NULL if out of memory. */
struct golden_frame *golden_add_frame(struct golden *golden, uint32_t number);
/* Returns the frame of `golden` with `number`, or NULL. */
struct golden_frame *golden_find_frame(const struct golden *golden, uint32_t number);
/* Appends `surface`, which must sort after the earlier ones, to `frame`. Returns false if out of memory. */
bool golden_add_surface(struct golden_frame *frame, const struct golden_surface *surface);
/* Returns the entry of `frame` for `slice` of the image `key`, or NULL. */
const struct golden_surface *golden_find_surface(const struct golden_frame *frame, const struct image_key *key,
                                                 uint32_t slice);

#endif
