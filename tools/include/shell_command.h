/* Runs a user's shell command on a series of captures. */
#ifndef TOOLS_SHELL_COMMAND_H
#define TOOLS_SHELL_COMMAND_H

#include "byte_buffer.h"
#include "dp2_error.h"

#include <signal.h>

enum { SHELL_CANNOT_EXECUTE = 126, SHELL_NOT_FOUND = 127 };

/* Set `line` and `stop_signal`, and zero the rest. The capture's path replaces each {} in `line`, and is its $1.
 * If `line` has neither, the path is appended. */
struct shell_command {
    const char *line;
    const volatile sig_atomic_t *stop_signal; /* 0, until a handler stores the number of a signal there */
    struct dp2_error error;                   /* set once a capture could not be written or the shell not started */
    char *script;
};

/* Runs `command` on a temporary file that holds `capture`, and discards its output. Returns the shell's exit status, or
 * -1 with `command->error` set. Once `stop_signal` is set, sends that signal to the shell and returns -1 without
 * waiting. */
int shell_command_run(struct shell_command *command, const struct byte_buffer *capture);
/* Frees the script of `command`. */
void shell_command_free(struct shell_command *command);

#endif
