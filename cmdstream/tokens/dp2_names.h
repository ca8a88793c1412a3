/* The names of each type's values. */
#ifndef CMDSTREAM_TOKENS_DP2_NAMES_H
#define CMDSTREAM_TOKENS_DP2_NAMES_H

#include "dp2_values.h"

/* A name applies if the bits under `mask` equal `value`. This covers enumerations, flags and combinations of both. */
struct dp2_name {
    const char *name;
    uint32_t value, mask;
};

/* Each list ends with a row that has no name. NULL for the plain numbers. */
extern const struct dp2_name *const dp2_names[DP2_TYPE_COUNT];

#endif
