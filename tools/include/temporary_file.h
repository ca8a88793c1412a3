/* Temporary files that are removed even if a signal ends the process. Any thread may call these functions. */
#ifndef TOOLS_TEMPORARY_FILE_H
#define TOOLS_TEMPORARY_FILE_H

#include "dp2_error.h"

#include <sys/types.h>

struct temporary_file {
    char *path;
    unsigned slot;
};

/* Creates `file` with permissions `mode`, at a path made of `prefix`, a unique number and `suffix`. Like open, returns
 * a descriptor for writing, or -1 with errno. */
int temporary_file_create(struct temporary_file *file, const char *prefix, const char *suffix, mode_t mode);
/* Renames `file` to `path` and makes it permanent. Like rename, sets errno on failure; then returns false. */
bool temporary_file_rename(struct temporary_file *file, const char *path);
/* Removes `file`, and preserves errno. Does nothing if `file` is zeroed, was renamed or was not created. */
void temporary_file_remove(struct temporary_file *file);
/* Returns a read-write stream on a new, already unlinked file in $TMPDIR or the default temporary directory, or NULL
 * on failure. The caller closes the stream. */
FILE *temporary_open_anonymous(struct dp2_error *error);

/* Removes all temporary files and prevents new ones. It is async-signal-safe, for a handler that ends the process. */
void temporary_file_remove_all(void);
/* Makes `signal_number` call temporary_file_remove_all and then take its default action. */
void install_cleanup_handler(int signal_number);

#endif
