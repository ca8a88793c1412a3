/* Files that are written completely or not at all. Any thread may call these functions. */
#ifndef TOOLS_ATOMIC_FILE_H
#define TOOLS_ATOMIC_FILE_H

#include "dp2_error.h"
#include "temporary_file.h"

#include <stdio.h>

struct atomic_file {
    FILE *stream;     /* write here, without checking each write; do not close it */
    const char *path; /* borrowed; for error messages */
    char *resolved_path;
    struct temporary_file temporary;
};

/* Opens `file` on a temporary file beside `path`, which must outlive it. A device or a pipe is opened directly. Returns
 * false on failure. */
bool atomic_file_open(struct atomic_file *file, const char *path, struct dp2_error *error);
/* Closes `file` and renames it to its path. If any write failed, removes it instead and returns false. */
bool atomic_file_commit(struct atomic_file *file, struct dp2_error *error);
/* Closes and removes `file`. Does nothing if `file` is zeroed, was committed or failed to open. */
void atomic_file_discard(struct atomic_file *file);

/* Flushes `stream`. Returns false, with `name` in the message, if this or any earlier write failed. */
bool flush_stream(FILE *stream, const char *name, struct dp2_error *error);
/* Creates the directory `path` and its missing parents. Returns false on failure. */
bool create_directories(const char *path, struct dp2_error *error);
/* Returns true if the paths `a` and `b` resolve to the same existing regular file. */
bool is_same_file(const char *a, const char *b);

#endif
