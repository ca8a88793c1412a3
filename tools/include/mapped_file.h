/* Read-only memory mapping of a file. */
#ifndef TOOLS_MAPPED_FILE_H
#define TOOLS_MAPPED_FILE_H

#include "dp2_error.h"

struct mapped_file {
    void *bytes; /* read-only; NULL if the file is empty */
    size_t size;
};

/* Maps the regular file at `path` into `file`. On failure, returns false and leaves `file` empty. */
bool mapped_file_open(struct mapped_file *file, const char *path, struct dp2_error *error);
/* Drops the resident pages of `file`. Its addresses stay valid, and pages are reloaded on access. */
void mapped_file_release_pages(const struct mapped_file *file);
/* Unmaps `file`, which may be empty. */
void mapped_file_close(struct mapped_file *file);

#endif
