#include "shell_command.h"

#include "string_buffer.h"
#include "temporary_file.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The path is passed as an argument, so that the shell never reads it as code. */
static char *build_script(const char *line)
{
    static const char *const placeholders[] = {"'{}'", "\"{}\"", "{}"};
    static const char argument[] = " \"$1\"";
    struct byte_buffer script = {0};
    bool has_placeholder = strstr(line, "$1");
    while (*line) {
        size_t length = 0;
        for (size_t i = 0; i < sizeof placeholders / sizeof *placeholders && !length; i++)
            length = strncmp(line, placeholders[i], strlen(placeholders[i])) == 0 ? strlen(placeholders[i]) : 0;
        byte_buffer_append(&script, length ? argument + 1 : line, length ? strlen(argument + 1) : 1);
        has_placeholder |= length > 0;
        line += length ? length : 1;
    }
    byte_buffer_append(&script, has_placeholder ? "" : argument, has_placeholder ? 1 : sizeof argument);
    if (script.failed)
        byte_buffer_free(&script);
    return (char *)script.bytes;
}

/* A new file each time, since the command may have moved or removed the last. */
static bool write_capture(struct temporary_file *file, const struct byte_buffer *capture)
{
    const char *directory = getenv("TMPDIR");
    char *prefix = string_format_alloc("%s/dp2-reduce-", directory && *directory ? directory : P_tmpdir);
    int descriptor = prefix ? temporary_file_create(file, prefix, ".dp2", S_IRUSR | S_IWUSR) : -1;
    free(prefix);
    FILE *out = descriptor >= 0 ? fdopen(descriptor, "wb") : NULL;
    if (descriptor >= 0 && !out)
        close(descriptor);
    if (!out)
        return false;
    bool written = fwrite(capture->bytes, 1, capture->size, out) == capture->size;
    return fclose(out) == 0 && written;
}

/* Returns 0 or an errno. The timeout covers a signal that arrives just before the wait. */
static int wait_for_shell(pid_t process, const volatile sig_atomic_t *stop_signal, int *status)
{
    static const struct timespec timeout = {.tv_nsec = 100000000};
    sigset_t child_signal, previous_mask;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &child_signal, &previous_mask);
    pid_t ended;
    while ((ended = waitpid(process, status, WNOHANG)) == 0 && !*stop_signal)
        sigtimedwait(&child_signal, NULL, &timeout);
    int error = ended < 0 ? errno : 0;
    if (ended == 0)
        kill(process, *stop_signal);
    pthread_sigmask(SIG_SETMASK, &previous_mask, NULL);
    return error;
}

/* Returns 0 or an errno. */
static int run_script(const struct shell_command *command, char *path, int *status)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO && !error; stream++)
        error = posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    char *const arguments[] = {"sh", "-c", command->script, "sh", path, NULL};
    pid_t process = 0;
    if (!error)
        error = posix_spawn(&process, "/bin/sh", &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error ? error : wait_for_shell(process, command->stop_signal, status);
}

int shell_command_run(struct shell_command *command, const struct byte_buffer *capture)
{
    int status = 0;
    struct temporary_file file = {0};
    if (!command->script && !(command->script = build_script(command->line)))
        dp2_fail_out_of_memory(&command->error);
    if (!command->error.status && !write_capture(&file, capture))
        dp2_fail_errno(&command->error, "cannot write a temporary capture for the command");
    if (!command->error.status && (errno = run_script(command, file.path, &status)) != 0)
        dp2_fail_errno(&command->error, "cannot run /bin/sh");
    temporary_file_remove(&file);
    return command->error.status || *command->stop_signal ? -1
           : WIFSIGNALED(status)                          ? 128 + WTERMSIG(status)
                                                          : WEXITSTATUS(status);
}

void shell_command_free(struct shell_command *command)
{
    free(command->script);
}
