/* Shared by the fuzz targets. Each target is one file that defines LLVMFuzzerTestOneInput. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include "byte_buffer.h"
#include "capture_reader.h"
#include "hal_device.h"

/* Runs the target on `size` `bytes`. Aborts if a check fails, and otherwise returns 0. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* Appends to `capture` a small, well-formed and mostly valid capture that `size` arbitrary `bytes` determine, so that
 * it reaches the rasterizer and the sampler. Aborts if out of memory. */
void generate_capture(const uint8_t *bytes, size_t size, struct byte_buffer *capture);
/* Calls generate_capture on pseudorandom bytes from `seed`. */
void generate_seeded_capture(uint32_t seed, struct byte_buffer *capture);

/* Plays `reader` with `isa` and `threads`, within work limits, and closes it. Returns a hash of every surface at each
 * frame's end, or 0 if `reader` is NULL or a limit was reached, which may depend on `threads`. With HAL_ISA_BEST, also
 * saves and restores a snapshot after each frame. */
uint64_t play_and_hash(struct capture_reader *reader, enum hal_isa isa, unsigned threads);
/* Calls play_and_hash on the capture in `size` `bytes`. */
uint64_t play_bytes_and_hash(const void *bytes, size_t size, enum hal_isa isa, unsigned threads);
/* Plays the capture in `size` `bytes` as a dry run, in which the driver validates draws without the HAL rendering
 * them. */
void dry_run_bytes(const void *bytes, size_t size);

#endif
