/* Fuzzes golden and settings files. A golden file that parses must survive a write and read round trip. */
#include "corpus/golden_file.h"
#include "corpus/settings.h"
#include "fuzz.h"

#include <stdlib.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char path[] = P_tmpdir "/dp2-fuzz-XXXXXX";
    int file = mkstemp(path);
    if (file < 0 || write(file, bytes, size) != (ssize_t)size || close(file) != 0)
        abort();

    struct dp2_error error = {0};
    struct test_settings settings = {0};
    settings_read(&settings, path, &error);
    frame_list_free(&settings.frames);

    struct golden golden = {0}, round_trip = {0};
    if (golden_read(&golden, path, &error) == KEY_VALUE_OK &&
        (!golden_write(&golden, path, &error) || golden_read(&round_trip, path, &error) != KEY_VALUE_OK ||
         round_trip.count != golden.count || round_trip.revision != golden.revision))
        abort();
    golden_free(&golden);
    golden_free(&round_trip);
    unlink(path);
    return 0;
}
