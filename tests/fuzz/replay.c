/* Replaces libFuzzer's main: runs a target on each file argument, and on each file under a directory argument. */
#include "fuzz.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

static int replay_count;

static int replay_file(const char *path, const struct stat *status, int type)
{
    if (type != FTW_F)
        return 0;
    printf("%s\n", path);
    fflush(stdout);
    FILE *file = fopen(path, "rb");
    if (!file)
        return -1;
    size_t size = status->st_size;
    uint8_t *bytes = malloc(size ? size : 1);
    bool ok = bytes && fread(bytes, 1, size, file) == size;
    if (ok)
        LLVMFuzzerTestOneInput(bytes, size);
    free(bytes);
    fclose(file);
    replay_count++;
    return ok ? 0 : -1;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (ftw(argv[i], replay_file, 16) != 0) {
            perror(argv[i]);
            return EXIT_FAILURE;
        }
    }
    printf("%d passed, 0 failed\n", replay_count);
    return replay_count ? EXIT_SUCCESS : EXIT_FAILURE;
}
