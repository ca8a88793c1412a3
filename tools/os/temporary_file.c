#include "temporary_file.h"

#include "string_buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_FILES = 1024 };

/* Read by the signal handler, which may run on any thread. */
static char *_Atomic paths[MAX_FILES];
static atomic_uint creator_count; /* threads that may be making a file that is not in `paths` yet */
static atomic_bool terminating;

static bool register_file(struct temporary_file *file)
{
    for (file->slot = 0; file->slot < MAX_FILES; file->slot++)
        if (atomic_compare_exchange_strong(&paths[file->slot], &(char *){NULL}, file->path))
            return true;
    return false;
}

static void unregister_file(struct temporary_file *file)
{
    paths[file->slot] = NULL;
    if (!terminating) /* or a handler may be reading it */
        free(file->path);
    file->path = NULL;
}

/* The signal handler waits for this function, so it takes no lock and blocks all signals. */
static int create_registered_file(struct temporary_file *file, mode_t mode)
{
    sigset_t all, previous_mask;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &previous_mask);
    creator_count++;
    errno = EINTR;
    int descriptor = terminating ? -1 : open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor >= 0 && !register_file(file)) {
        close(descriptor);
        unlink(file->path);
        descriptor = -1;
        errno = EMFILE;
    }
    creator_count--;
    pthread_sigmask(SIG_SETMASK, &previous_mask, NULL);
    return descriptor;
}

int temporary_file_create(struct temporary_file *file, const char *prefix, const char *suffix, mode_t mode)
{
    static atomic_uint serial;
    do {
        file->path = string_format_alloc("%s%d-%u%s", prefix, (int)getpid(), serial++, suffix);
        int descriptor = file->path ? create_registered_file(file, mode) : -1;
        if (descriptor >= 0)
            return descriptor;
        free(file->path);
        file->path = NULL;
    } while (errno == EEXIST);
    return -1;
}

bool temporary_file_rename(struct temporary_file *file, const char *path)
{
    if (rename(file->path, path) != 0)
        return false;
    unregister_file(file);
    return true;
}

void temporary_file_remove(struct temporary_file *file)
{
    if (!file->path)
        return;
    int saved_errno = errno;
    unlink(file->path);
    unregister_file(file);
    errno = saved_errno;
}

FILE *temporary_open_anonymous(struct dp2_error *error)
{
    char path[PATH_MAX];
    const char *directory = getenv("TMPDIR");
    directory = directory && *directory ? directory : P_tmpdir;
    snprintf(path, sizeof path, "%s/dp2-XXXXXX", directory);
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
    FILE *stream = descriptor >= 0 ? fdopen(descriptor, "w+b") : NULL;
    if (!stream)
        dp2_fail_errno(error, directory);
    if (!stream && descriptor >= 0)
        close(descriptor);
    return stream;
}

void temporary_file_remove_all(void)
{
    terminating = true;
    while (creator_count)
        continue;
    for (unsigned slot = 0; slot < MAX_FILES; slot++) {
        const char *path = paths[slot];
        if (path)
            unlink(path);
    }
}

static void handle_fatal_signal(int signal_number)
{
    temporary_file_remove_all();
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

void install_cleanup_handler(int signal_number)
{
    sigaction(signal_number, &(struct sigaction){.sa_handler = handle_fatal_signal}, NULL);
}
