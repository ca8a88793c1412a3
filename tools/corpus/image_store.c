#include "corpus/image_store.h"

#include "atomic_file.h"
#include "corpus/key_value_file.h"
#include "image/planes.h"

#include <inttypes.h>
#include <stdlib.h>

struct image_name format_image_name(uint64_t hash)
{
    struct image_name name;
    snprintf(name.text, sizeof name.text, "%016" PRIx64 ".png", hash);
    return name;
}

bool is_image_name(const char *name)
{
    return parse_hash(name, ".png", &(uint64_t){0});
}

bool load_image(const char *directory, const char *name, struct image *image, struct dp2_error *error)
{
    char *path = string_format_alloc("%s/%s", directory, name);
    bool loaded =
        path ? !is_lfs_pointer(path, error) && image_read_png(image, path, error) : dp2_fail_out_of_memory(error);
    free(path);
    return loaded;
}

bool is_stored_image(const char *path, uint64_t hash)
{
    struct dp2_error ignored;
    if (is_lfs_pointer(path, &ignored))
        return true;
    struct image stored = {0};
    bool is_intact = image_read_png(&stored, path, &ignored) && image_compute_hash(&stored) == hash;
    image_free(&stored);
    return is_intact;
}

bool store_image(const char *directory, const struct image *image, struct image_name *stored_name,
                 struct dp2_error *error)
{
    uint64_t hash = image_compute_hash(image);
    struct image_name name = format_image_name(hash);
    if (stored_name)
        *stored_name = name;
    char *path = string_format_alloc("%s/%s", directory, name.text);
    bool stored = path ? is_stored_image(path, hash) ||
                             (create_directories(directory, error) && image_write_png(image, path, error))
                       : dp2_fail_out_of_memory(error);
    free(path);
    return stored;
}
