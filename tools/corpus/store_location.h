/* Selects the golden-pictures directory (the store) that holds a capture's images; docs/testing.md has the rules. */
#ifndef TOOLS_CORPUS_STORE_LOCATION_H
#define TOOLS_CORPUS_STORE_LOCATION_H

#include "os/directory_tree.h"

/* Returns an object whose keys are the paths of the stores that already hold the images of a golden in `tree`. If the
 * root is one capture, the goldens in and below its directory count. The caller releases it; NULL if out of memory. */
json_t *store_list_active(const struct directory_tree *tree);

/* Returns the path of the store that receives the images of `capture`, which need not exist. It is outside the corpus
 * only if it is a key of `active_stores`, which may be NULL. The caller frees it; NULL if out of memory. */
char *store_select(const struct tree_file *capture, const json_t *active_stores);

/* Returns the path of the nearest store at or above `file` that holds the image `name`; "" matches every store.
 * The caller frees it. NULL if there is none, or if out of memory. */
char *store_find_nearest(const struct tree_file *file, const char *name);

/* Takes a shared flock on the parent directory of the store that store_select returns for `capture` and
 * `active_stores`, since the store itself may not exist yet. Returns the descriptor to close, or -1 if the directory
 * cannot be locked, in which case store_lock_for_prune fails too. */
int store_lock_for_update(const struct tree_file *capture, const json_t *active_stores);
/* Takes the exclusive lock of `store` without blocking. Returns the descriptor to close, or -1 with errno, which is
 * EWOULDBLOCK during an update. */
int store_lock_for_prune(const char *store);

#endif
