/* Finds golden, settings and image files that have no matching capture, and images that are Git LFS pointers. */
#ifndef TOOLS_CORPUS_ORPHAN_FILES_H
#define TOOLS_CORPUS_ORPHAN_FILES_H

#include "os/directory_tree.h"

/* Appends a message to the array `warnings` for each such file in `tree`. Reports images that no golden references only
 * if `report_unused`. */
void find_orphan_files(const struct directory_tree *tree, bool report_unused, json_t *warnings);

#endif
