/* Texture fetches outside a draw, with an entry point for each instruction set. */
#ifndef HAL_SAMPLER_FETCH_LIST_H
#define HAL_SAMPLER_FETCH_LIST_H

#include "sampler/bound_sampler.h"

/* Samples with `sampler` for each of the `count` `fetches`, and writes the results to `rgba`. */
typedef void sample_fetches_fn(const struct bound_sampler *sampler, enum dp2_lod_source source,
                               const struct dp2_fetch *fetches, size_t count, float (*rgba)[4]);

sample_fetches_fn sample_fetches_baseline, sample_fetches_avx2, sample_fetches_avx512;

#endif
