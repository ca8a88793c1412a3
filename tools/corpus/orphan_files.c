#include "corpus/orphan_files.h"

#include "corpus/capture_test.h"
#include "corpus/image_store.h"
#include "corpus/store_location.h"
#include "corpus/test_result.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_LISTED_IMAGES = 10 };

static void add_warning(json_t *warnings, const char *text)
{
    json_array_append_new(warnings, json_text(text));
}

static void check_sidecar_file(const struct tree_file *file, const char *suffix, json_t *warnings)
{
    if (!has_suffix(file->base_name, suffix))
        return;
    char *capture = string_format_alloc("%.*s", (int)(strlen(file->path) - strlen(suffix)), file->path);
    if (capture && access(capture, F_OK) != 0)
        add_warning(warnings, FORMAT_STRING("%s is orphaned: there is no %s", file->path, capture));
    else if (capture && !is_capture_name(capture))
        add_warning(warnings,
                    FORMAT_STRING("%s is not used: a capture's name ends in .dp2, .dp2s or .dp2.gz", file->path));
    else if (!strstr(file->base_name, suffix))
        add_warning(warnings,
                    FORMAT_STRING("%s is not used: expected the suffix %s in lower case", file->path, suffix));
    free(capture);
}

static bool is_store_entry(const struct tree_file *file)
{
    const size_t length = strlen(IMAGE_STORE_NAME "/");
    if ((size_t)(file->base_name - file->name) < length || !is_image_name(file->base_name))
        return false;
    const char *store = file->base_name - length;
    return (store == file->name || store[-1] == '/') && strncmp(store, IMAGE_STORE_NAME "/", length) == 0;
}

/* Returns true if a directory between the root and `file` is a symbolic link. Other corpora may use a store behind one.
 */
static bool is_behind_link(const struct tree_file *file)
{
    bool found = false;
    for (const char *end = strchr(file->name, '/'); end && !found; end = strchr(end + 1, '/')) {
        char *directory = string_format_alloc("%.*s", (int)(end - file->path), file->path), target;
        found = !directory || readlink(directory, &target, 1) >= 0;
        free(directory);
    }
    return found;
}

/* Any hash in a golden counts as a reference, so this does not depend on which lines of the format name images. */
static const char *remove_referenced_names(void *image_names, const char *key, char *value)
{
    (void)key;
    for (uint64_t hash; *value;)
        if (parse_hash(consume_word(&value), "", &hash))
            json_object_del(image_names, format_image_name(hash).text);
    return NULL;
}

/* Fails if `file` is an unreadable golden, or a dangling link, which may refer to a directory of goldens. */
static bool scan_references(const struct tree_file *file, json_t *image_names, struct dp2_error *error)
{
    if (access(file->path, F_OK) != 0 && readlink(file->path, &(char){0}, 1) >= 0)
        return dp2_fail(error, DP2_STATUS_INVALID, "%s is a dangling symbolic link", file->path);
    if (!has_suffix(file->base_name, GOLDEN_SUFFIX))
        return true;
    struct golden golden = {0};
    enum key_value_status status = golden_read(&golden, file->path, error);
    golden_free(&golden);
    if (status == KEY_VALUE_OK)
        status = key_value_file_read(file->path, remove_referenced_names, image_names, error);
    if (status == KEY_VALUE_NOT_FOUND)
        dp2_fail(error, DP2_STATUS_IO_ERROR, "%s: %s", file->path, strerror(ENOENT));
    return status == KEY_VALUE_OK;
}

/* Returns an object whose keys are the image names that no golden in `tree` references; NULL if that is uncertain. */
static json_t *list_unused_names(const struct directory_tree *tree, struct dp2_error *error)
{
    json_t *names = json_object();
    for (size_t i = 0; i < tree->count; i++)
        if (is_store_entry(&tree->files[i]))
            json_object_set_new(names, tree->files[i].base_name, json_true());
    bool complete = true;
    for (size_t i = 0; complete && i < tree->count; i++)
        complete = scan_references(&tree->files[i], names, error);
    if (complete)
        return names;
    json_decref(names);
    return NULL;
}

/* A file whose content does not match its name was not written by an update; `verify_content` excludes it. */
static bool is_unused_image(const struct tree_file *file, const json_t *unused_names, bool verify_content)
{
    uint64_t hash;
    return is_store_entry(file) && json_object_get(unused_names, file->base_name) && !is_behind_link(file) &&
           parse_hash(file->base_name, ".png", &hash) && strcmp(format_image_name(hash).text, file->base_name) == 0 &&
           (!verify_content || is_stored_image(file->path, hash));
}

void find_orphan_files(const struct directory_tree *tree, bool report_unused, json_t *warnings)
{
    for (size_t i = 0; i < tree->count; i++) {
        check_sidecar_file(&tree->files[i], GOLDEN_SUFFIX, warnings);
        check_sidecar_file(&tree->files[i], SETTINGS_SUFFIX, warnings);
    }
    json_t *unused_names = report_unused ? list_unused_names(tree, &(struct dp2_error){0}) : NULL;
    size_t warning_count = 0, unused_count = 0;
    for (size_t i = 0; i < tree->count; i++) {
        const struct tree_file *file = &tree->files[i];
        struct dp2_error warning = {0};
        if (is_unused_image(file, unused_names, false)) {
            dp2_fail(&warning, DP2_STATUS_INVALID, "%s is orphaned: no golden in this corpus names it", file->path);
            unused_count++;
        } else if (is_store_entry(file)) {
            is_lfs_pointer(file->path, &warning);
        }
        if (warning.status && warning_count++ < MAX_LISTED_IMAGES)
            add_warning(warnings, warning.message);
    }
    if (warning_count > MAX_LISTED_IMAGES)
        add_warning(warnings, FORMAT_STRING("and %zu more such images", warning_count - MAX_LISTED_IMAGES));
    if (unused_count)
        add_warning(warnings,
                    "--prune deletes orphaned images; use it only if no other corpus links to this one's store");
    json_decref(unused_names);
}

/* Adds the store of each image in `tree` to `locks`, as a path and the descriptor of its exclusive lock. */
static bool lock_stores(const struct directory_tree *tree, json_t *locks, struct dp2_error *error)
{
    for (size_t i = 0; i < tree->count && !error->status && !memory_get_failure_count(); i++) {
        const struct tree_file *file = &tree->files[i];
        char *store = is_store_entry(file) && !is_behind_link(file) ? resolve_directory(file) : NULL;
        if (store && !json_object_get(locks, store)) {
            int descriptor = store_lock_for_prune(store);
            if (descriptor < 0)
                dp2_fail(error, DP2_STATUS_IO_ERROR, "cannot lock %s: %s", store,
                         errno == EWOULDBLOCK ? "another 'dp2 test' is writing to it" : strerror(errno));
            else if (json_object_set_new_nocheck(locks, store, json_integer(descriptor)) != 0)
                close(descriptor);
        }
        free(store);
    }
    return !error->status && !memory_get_failure_count();
}

bool corpus_prune(const char *root, size_t *removed_count, struct dp2_error *error)
{
    /* The goldens are listed again under the locks: an update may have ended after the images were listed. */
    struct directory_tree tree = {0}, locked_tree = {0};
    json_t *locks = json_object(), *unused_names = NULL;
    if (directory_tree_read(&tree, root, error) && lock_stores(&tree, locks, error) &&
        directory_tree_read(&locked_tree, root, error))
        unused_names = list_unused_names(&locked_tree, error);
    *removed_count = 0;
    for (size_t i = 0; i < tree.count && !error->status; i++) {
        if (!is_unused_image(&tree.files[i], unused_names, true))
            continue;
        if (unlink(tree.files[i].path) == 0)
            ++*removed_count;
        else
            dp2_fail_errno(error, tree.files[i].path);
    }
    if (memory_get_failure_count())
        dp2_fail_out_of_memory(error);
    for (void *lock = json_object_iter(locks); lock; lock = json_object_iter_next(locks, lock))
        close((int)json_integer_value(json_object_iter_value(lock)));
    json_decref(locks);
    json_decref(unused_names);
    directory_tree_free(&tree);
    directory_tree_free(&locked_tree);
    return !error->status;
}
