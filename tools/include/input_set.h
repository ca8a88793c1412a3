/* The files that a command reads, so that it never overwrites one of them. */
#ifndef TOOLS_INPUT_SET_H
#define TOOLS_INPUT_SET_H

#include "byte_buffer.h"

/* Starts zeroed. */
struct input_set {
    struct byte_buffer file_ids;
};

/* Adds the capture at `path` to `set` and, if it is text, each PNG that it names. Skips unreadable files, and does not
 * read from a pipe. Returns false if out of memory. */
bool input_set_add_capture(struct input_set *set, const char *path);
/* Returns whether `path` is a file of `set`, by any name or link. */
bool input_set_contains(const struct input_set *set, const char *path);
/* Frees the memory of `set`, and leaves it empty. */
void input_set_free(struct input_set *set);

#endif
