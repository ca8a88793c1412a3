#include "corpus/store_location.h"

#include "corpus/capture_test.h"
#include "corpus/image_store.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

static bool store_has_image(const char *store, const char *name)
{
    char *path = string_format_alloc("%s/%s", store, name);
    bool exists = path && access(path, F_OK) == 0;
    free(path);
    return exists;
}

char *store_find_nearest(const struct tree_file *file, const char *name)
{
    char *directory = resolve_directory(file), *store = NULL;
    for (char *end = directory ? strchr(directory, '\0') : NULL; end && !store; end = strrchr(directory, '/')) {
        *end = '\0';
        store = string_format_alloc("%s/" IMAGE_STORE_NAME, directory);
        if (store && !store_has_image(store, name)) {
            free(store);
            store = NULL;
        }
    }
    free(directory);
    return store;
}

/* Returns the nearest store between `capture` and the root of its corpus, or else a new one in the root. */
static char *select_inner_store(const struct tree_file *capture)
{
    for (const char *end = capture->base_name;; end--) {
        if (end > capture->name && end[-1] != '/')
            continue;
        char *store = string_format_alloc("%.*s" IMAGE_STORE_NAME, (int)(end - capture->path), capture->path);
        if (!store || end <= capture->name || store_has_image(store, ""))
            return store;
        free(store);
    }
}

char *store_select(const struct tree_file *capture, const json_t *active_stores)
{
    char *nearest = active_stores ? store_find_nearest(capture, "") : NULL;
    if (nearest && json_object_get(active_stores, nearest))
        return nearest;
    free(nearest);
    return select_inner_store(capture);
}

static int lock_store(const char *store, int operation)
{
    char path[PATH_MAX];
    if (!realpath(store, path))
        snprintf(path, sizeof path, "%s", store);
    int descriptor = open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0 || flock(descriptor, operation) == 0)
        return descriptor;
    int cause = errno;
    close(descriptor);
    errno = cause;
    return -1;
}

int store_lock_for_update(const struct tree_file *capture, const json_t *active_stores)
{
    char *store = store_select(capture, active_stores);
    int descriptor = store ? lock_store(store, LOCK_SH) : -1;
    free(store);
    return descriptor;
}

int store_lock_for_prune(const char *store)
{
    return lock_store(store, LOCK_EX | LOCK_NB);
}

/* Requires every image, since unrelated captures often share a blank plane. */
static bool store_has_all_images(const char *store, const char *golden_path)
{
    struct golden golden = {0};
    golden_read(&golden, golden_path, &(struct dp2_error){0});
    bool has_all = golden.count > 0;
    for (size_t i = 0; has_all && i < golden.count; i++)
        for (enum plane plane = 0; plane < PLANE_COUNT; plane++) {
            uint64_t hash = golden.frames[i].image_hashes[plane];
            has_all &= !hash || store_has_image(store, format_image_name(hash).text);
        }
    golden_free(&golden);
    return has_all;
}

static void add_active_stores(const struct directory_tree *tree, json_t *stores)
{
    for (size_t i = 0; i < tree->count; i++) {
        const struct tree_file *file = &tree->files[i];
        char *store = has_suffix(file->base_name, GOLDEN_SUFFIX) ? store_find_nearest(file, "") : NULL;
        if (store && !json_object_get(stores, store) && store_has_all_images(store, file->path))
            json_object_set_new_nocheck(stores, store, json_true());
        free(store);
    }
}

static void add_stores_of_siblings(const struct tree_file *capture, json_t *stores)
{
    char *nearest = store_find_nearest(capture, ""), *inner = select_inner_store(capture);
    char *directory = resolve_directory(capture);
    struct directory_tree siblings = {0};
    if (nearest && inner && directory && !store_has_image(inner, "") &&
        directory_tree_read(&siblings, directory, &(struct dp2_error){0}))
        add_active_stores(&siblings, stores);
    directory_tree_free(&siblings);
    free(nearest);
    free(inner);
    free(directory);
}

json_t *store_list_active(const struct directory_tree *tree)
{
    json_t *stores = json_object();
    if (tree->root_is_file)
        add_stores_of_siblings(&tree->files[0], stores);
    else
        add_active_stores(tree, stores);
    return stores;
}
