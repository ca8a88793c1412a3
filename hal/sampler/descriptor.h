#ifndef HAL_DESCRIPTOR_H
#define HAL_DESCRIPTOR_H

#include "dp2/sampler.h"

/* Extracts every field of `desc` into `values`; faster than calling dp2_sampler_get for each. */
void descriptor_unpack(const struct dp2_sampler_desc *desc, int32_t values[DP2_SAMPLER_FIELDS]);

#endif
