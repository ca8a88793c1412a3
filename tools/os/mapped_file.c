#include "mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

bool mapped_file_open(struct mapped_file *file, const char *path, struct dp2_error *error)
{
    *file = (struct mapped_file){0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return dp2_fail_errno(error, path);
    off_t size = lseek(descriptor, 0, SEEK_END);
    void *bytes = size > 0 ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, descriptor, 0) : NULL;
    bool ok = (size >= 0 && bytes != MAP_FAILED) || dp2_fail_errno(error, path);
    close(descriptor);
    if (ok)
        *file = (struct mapped_file){bytes, (size_t)size};
    return ok;
}

void mapped_file_release_pages(const struct mapped_file *file)
{
    madvise(file->bytes, file->size, MADV_DONTNEED);
}

void mapped_file_close(struct mapped_file *file)
{
    if (file->bytes)
        munmap(file->bytes, file->size);
    *file = (struct mapped_file){0};
}
