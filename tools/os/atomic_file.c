#include "atomic_file.h"

#include "string_buffer.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool open_temporary_file(struct atomic_file *file)
{
    const char *slash = strrchr(file->resolved_path, '/');
    char *prefix =
        string_format_alloc("%.*s.dp2-", slash ? (int)(slash - file->resolved_path) + 1 : 0, file->resolved_path);
    int descriptor = prefix ? temporary_file_create(&file->temporary, prefix, ".tmp", DEFFILEMODE) : -1;
    free(prefix);
    if (descriptor >= 0 && !(file->stream = fdopen(descriptor, "wb")))
        close(descriptor);
    return file->stream != NULL;
}

bool atomic_file_open(struct atomic_file *file, const char *path, struct dp2_error *error)
{
    *file = (struct atomic_file){.path = path};
    struct stat old_status;
    bool exists = stat(path, &old_status) == 0;
    if (exists && !S_ISREG(old_status.st_mode)) {
        file->stream = fopen(path, "wbe");
        return file->stream || dp2_fail_errno(error, path);
    }
    if (exists && access(path, W_OK) != 0)
        return dp2_fail_errno(error, path);
    /* A symbolic link stays, and the file that it leads to is replaced. */
    file->resolved_path = exists ? realpath(path, NULL) : strdup(path);
    if (!file->resolved_path || !open_temporary_file(file)) {
        dp2_fail_errno(error, path);
        atomic_file_discard(file);
        return false;
    }
    if (exists)
        fchmod(fileno(file->stream), old_status.st_mode & ACCESSPERMS);
    return true;
}

bool flush_stream(FILE *stream, const char *name, struct dp2_error *error)
{
    if (fflush(stream) != 0)
        return dp2_fail_errno(error, name);
    if (ferror(stream) && errno != ENOSPC && errno != EFBIG && errno != EDQUOT)
        errno = EIO; /* the original errno has been overwritten */
    return !ferror(stream) || dp2_fail_errno(error, name);
}

bool atomic_file_commit(struct atomic_file *file, struct dp2_error *error)
{
    assert(file->stream);
    bool written = flush_stream(file->stream, file->path, error);
    if (written) {
        if (fclose(file->stream) != 0 ||
            (file->resolved_path && !temporary_file_rename(&file->temporary, file->resolved_path)))
            written = dp2_fail_errno(error, file->path);
        file->stream = NULL;
    }
    atomic_file_discard(file);
    return written;
}

void atomic_file_discard(struct atomic_file *file)
{
    if (file->stream)
        fclose(file->stream);
    temporary_file_remove(&file->temporary);
    free(file->resolved_path);
    *file = (struct atomic_file){0};
}

static bool create_directory(const char *path)
{
    struct stat existing;
    if (mkdir(path, ACCESSPERMS) == 0)
        return true;
    if (errno != EEXIST || stat(path, &existing) != 0)
        return false;
    errno = ENOTDIR;
    return S_ISDIR(existing.st_mode);
}

bool create_directories(const char *path, struct dp2_error *error)
{
    char *copy = strdup(path);
    bool created = copy != NULL;
    for (size_t i = 0; created && path[i]; i++) {
        if (i > 0 && path[i] == '/') {
            copy[i] = '\0';
            created = create_directory(copy);
            copy[i] = '/';
        }
    }
    free(copy);
    return (created && create_directory(path)) || dp2_fail_errno(error, path);
}

bool is_same_file(const char *a, const char *b)
{
    struct stat x, y;
    return stat(a, &x) == 0 && stat(b, &y) == 0 && S_ISREG(x.st_mode) && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}
