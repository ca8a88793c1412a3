#include "program.h"

#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void enter_temporary_directory(void)
{
    static char *directory;
    if (directory)
        return;
    ck_assert_int_gt(asprintf(&directory, "%s/scratch XXXXXX", getenv("TMPDIR")), 0);
    ck_assert(mkdtemp(directory) && chdir(directory) == 0);
}

static void read_and_close(FILE *file, char **text)
{
    long bytes = ftell(file);
    free(*text);
    *text = calloc(bytes + 1, 1);
    ck_assert_int_eq(pread(fileno(file), *text, bytes, 0), bytes);
    fclose(file);
}

struct shell_result run_shell(const char *format, ...)
{
    static char *out_text, *err_text;
    enter_temporary_directory();
    setenv("SOURCE", SOURCE_DIR, 1);
    setenv("BUILD", BUILD_DIR, 1);

    char *command;
    va_list arguments;
    va_start(arguments, format);
    ck_assert_int_ge(vasprintf(&command, format, arguments), 0);
    va_end(arguments);

    FILE *out = tmpfile(), *err = tmpfile();
    ck_assert(out && err);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(out), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(err), STDERR_FILENO);
    char *argv[] = {"bash", "-o", "pipefail", "-c", "PATH=$BUILD:$PATH; eval \"$1\"", "bash", command, NULL};
    pid_t child;
    int status;
    ck_assert_int_eq(posix_spawnp(&child, argv[0], &actions, NULL, argv, environ), 0);
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    posix_spawn_file_actions_destroy(&actions);
    free(command);

    read_and_close(out, &out_text);
    read_and_close(err, &err_text);
    return (struct shell_result){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), out_text, err_text};
}
