/* A content-addressed directory of PNGs, each named by its image_compute_hash. */
#ifndef TOOLS_CORPUS_IMAGE_STORE_H
#define TOOLS_CORPUS_IMAGE_STORE_H

#include "image.h"
#include "property_tree.h"

struct image_name {
    char text[sizeof "0123456789abcdef.png"];
};

/* Returns the file name of the image with `hash`. */
struct image_name format_image_name(uint64_t hash);
/* Returns true if `name` is 16 hexadecimal digits followed by ".png". */
bool is_image_name(const char *name);

/* Returns true if the file at `path` is a PNG whose pixels have `hash`, or is a Git LFS pointer. */
bool is_stored_image(const char *path, uint64_t hash);

/* Writes `image` to `directory`, which is created if necessary, unless its file passes is_stored_image. Sets
 * `stored_name` unless NULL. Returns false and sets `error` on failure. */
bool store_image(const char *directory, const struct image *image, struct image_name *stored_name,
                 struct dp2_error *error);
/* Reads the PNG `name` in `directory` into `image`; `name` need not be a hash. Returns false and sets `error` on
 * failure. */
bool load_image(const char *directory, const char *name, struct image *image, struct dp2_error *error);

#endif
