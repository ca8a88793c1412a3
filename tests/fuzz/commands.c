/* Fuzzes the rasterizer and the sampler, whose output must be identical in every configuration. If DP2_FUZZ_SAVE is set
 * to a path, the generated capture is written there first. */
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct byte_buffer capture = {0};
    generate_capture(bytes, size, &capture);
    const char *path = getenv("DP2_FUZZ_SAVE");
    FILE *file = path ? fopen(path, "wb") : NULL;
    if (file) {
        fwrite(capture.bytes, 1, capture.size, file);
        fclose(file);
    }

    uint64_t baseline_hash = play_bytes_and_hash(capture.bytes, capture.size, HAL_ISA_BASELINE, 1);
    enum hal_isa isa = size % 2 && hal_isa_is_supported(HAL_ISA_AVX2) ? HAL_ISA_AVX2 : HAL_ISA_BEST;
    uint64_t simd_hash = play_bytes_and_hash(capture.bytes, capture.size, isa, size % 8 ? 1 : 2);
    if (baseline_hash && simd_hash && baseline_hash != simd_hash)
        abort();
    if (size % 16 == 1)
        dry_run_bytes(capture.bytes, capture.size);
    byte_buffer_free(&capture);
    return 0;
}
