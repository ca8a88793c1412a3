/* Writes the generated captures of seeds 0 to COUNT - 1 into the current directory. */
#include "atomic_file.h"
#include "fuzz.h"

#include <stdlib.h>

int main(int argc, char **argv)
{
    uint32_t count = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
    for (uint32_t seed = 0; seed < count; seed++) {
        char path[32];
        snprintf(path, sizeof path, "seed-%u.dp2", seed);
        struct atomic_file file;
        if (!atomic_file_open(&file, path, &(struct dp2_error){0}))
            return EXIT_FAILURE;
        struct byte_buffer capture = {0};
        generate_seeded_capture(seed, &capture);
        fwrite(capture.bytes, 1, capture.size, file.stream);
        byte_buffer_free(&capture);
        if (!atomic_file_commit(&file, &(struct dp2_error){0}))
            return EXIT_FAILURE;
    }
    return count ? EXIT_SUCCESS : EXIT_FAILURE;
}
