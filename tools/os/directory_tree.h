/* Recursive listing of a directory. */
#ifndef TOOLS_OS_DIRECTORY_TREE_H
#define TOOLS_OS_DIRECTORY_TREE_H

#include "byte_buffer.h"
#include "property_tree.h"

/* Starts zeroed. */
struct directory_tree {
    struct tree_file {
        const char *path;      /* begins with the root */
        const char *name;      /* relative to the root */
        const char *base_name; /* the last component */
    } * files;                 /* in byte order of their paths */
    size_t count;
    /* One allocation, so that the traversal's memory can be returned to the system: fork's cost grows with it. */
    struct byte_buffer paths;
    bool root_is_file;
};

/* Fills `tree` with the files below `root`, following symbolic links and skipping .git. If `root` is a file, lists only
 * that file. Returns false on failure. */
bool directory_tree_read(struct directory_tree *tree, const char *root, struct dp2_error *error);
/* Frees `tree`, and zeroes it. */
void directory_tree_free(struct directory_tree *tree);

/* Returns the canonical path of the directory that contains `file`. The caller frees it; NULL with errno on failure. */
char *resolve_directory(const struct tree_file *file);

/* Returns true if `name` is longer than `suffix` and ends with it, ignoring case. */
bool has_suffix(const char *name, const char *suffix);
/* Returns true if `name` ends in .dp2, .dp2s or .dp2.gz, ignoring case. */
bool is_capture_name(const char *name);

#endif
