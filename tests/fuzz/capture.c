/* Fuzzes plain and gzip captures: renders them, or makes a dry run as dp2 check does. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size % 16 == 0)
        dry_run_bytes(bytes, size);
    else
        play_bytes_and_hash(bytes, size, HAL_ISA_BEST, 1);
    return 0;
}
