#include "os/directory_tree.h"

#include <errno.h>
#include <fts.h>
#include <malloc.h>
#include <stdlib.h>
#include <strings.h>

bool has_suffix(const char *name, const char *suffix)
{
    size_t length = strlen(name), suffix_length = strlen(suffix);
    return length > suffix_length && strcasecmp(name + length - suffix_length, suffix) == 0;
}

bool is_capture_name(const char *name)
{
    return has_suffix(name, ".dp2") || has_suffix(name, ".dp2s") || has_suffix(name, ".dp2.gz");
}

char *resolve_directory(const struct tree_file *file)
{
    char *directory = string_format_alloc("%.*s.", (int)(file->base_name - file->path), file->path);
    char *resolved = directory ? realpath(directory, NULL) : NULL;
    if (!resolved && errno == ENOMEM)
        memory_count_failure();
    free(directory);
    return resolved;
}

static bool add_file(struct directory_tree *tree, const FTSENT *entry)
{
    byte_buffer_append(&tree->paths, entry->fts_path, strlen(entry->fts_path) + 1);
    if (tree->paths.failed)
        return memory_count_failure();
    tree->root_is_file = entry->fts_level == FTS_ROOTLEVEL;
    tree->count++;
    return true;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct tree_file *)a)->path, ((const struct tree_file *)b)->path);
}

static bool list_files(struct directory_tree *tree, const char *root)
{
    tree->files = memory_check_allocation(calloc(tree->count + 1, sizeof *tree->files));
    const char *path = (const char *)tree->paths.bytes;
    for (size_t i = 0; tree->files && i < tree->count; i++, path += strlen(path) + 1) {
        const char *slash = strrchr(path, '/'), *base_name = slash ? slash + 1 : path,
                   *relative_path = path + strlen(root);
        tree->files[i] = (struct tree_file){
            path, tree->root_is_file ? base_name : relative_path + strspn(relative_path, "/"), base_name};
    }
    if (tree->files)
        qsort(tree->files, tree->count, sizeof *tree->files, compare_paths);
    return tree->files;
}

/* Returns 0 or an errno value. */
static int visit_entry(struct directory_tree *tree, FTS *walk, FTSENT *entry)
{
    switch (entry->fts_info) {
    case FTS_D:
        if (strcmp(entry->fts_name, ".git") == 0)
            fts_set(walk, entry, FTS_SKIP);
        return 0;
    case FTS_DP:
    case FTS_DC: return 0;
    case FTS_DNR:
    case FTS_ERR:
    case FTS_NS: return entry->fts_errno;
    default: return add_file(tree, entry) ? 0 : ENOMEM;
    }
}

bool directory_tree_read(struct directory_tree *tree, const char *root, struct dp2_error *error)
{
    FTS *walk = fts_open((char *[]){(char *)root, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    FTSENT *entry = NULL;
    int cause = walk ? 0 : errno;
    while (!cause) {
        errno = 0;
        entry = fts_read(walk);
        cause = entry ? visit_entry(tree, walk, entry) : errno;
        if (!entry)
            break;
    }
    if (!cause && !list_files(tree, root))
        cause = ENOMEM;
    if (cause)
        dp2_fail(error, cause == ENOMEM ? DP2_STATUS_OUT_OF_MEMORY : DP2_STATUS_IO_ERROR, "%s: %s",
                 entry ? entry->fts_path : root, strerror(cause));
    if (walk)
        fts_close(walk);
    malloc_trim(0);
    if (cause)
        directory_tree_free(tree);
    return !cause;
}

void directory_tree_free(struct directory_tree *tree)
{
    byte_buffer_free(&tree->paths);
    free(tree->files);
    *tree = (struct directory_tree){0};
}
