/* Reads the samples that a PNG file stores. Gamma and colour space chunks are not applied. */
#ifndef TOOLS_PNG_READER_H
#define TOOLS_PNG_READER_H

#include "dp2_error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct png_samples {
    uint32_t width, height;
    unsigned sample_bytes; /* 2 for a 16-bit file, otherwise 1 */
    uint8_t *rgba;         /* big-endian samples, with no row padding; grey, palettes and tRNS are expanded */
};

/* Reads the PNG at `path` into `samples`, within the memory limit. On failure it returns false and leaves `samples`
 * empty: the status is DP2_STATUS_INVALID for a corrupt file and DP2_STATUS_TOO_LARGE for a dimension over 16,384. */
bool png_samples_read(struct png_samples *samples, const char *path, struct dp2_error *error);
/* Frees the memory of `samples`, and leaves it empty. */
void png_samples_free(struct png_samples *samples);

/* Returns `channel` (0 to 3 for red, green, blue, alpha) of the pixel at `pixel_index`, rounded to `bits` bits. */
static inline uint32_t png_samples_get_channel(const struct png_samples *samples, size_t pixel_index, unsigned channel,
                                               unsigned bits)
{
    const uint8_t *sample = samples->rgba + (4 * pixel_index + channel) * samples->sample_bytes;
    /* An 8-bit sample is repeated, which scales it exactly to 16 bits. */
    uint64_t value = sample[0] << 8 | sample[samples->sample_bytes - 1];
    return (uint32_t)((value * ((UINT64_C(1) << bits) - 1) + UINT16_MAX / 2) / UINT16_MAX);
}

#endif
