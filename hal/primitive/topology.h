/* The index layout of each primitive topology. */
#ifndef HAL_PRIMITIVE_TOPOLOGY_H
#define HAL_PRIMITIVE_TOPOLOGY_H

#include "hal_draw.h"

static const struct topology {
    uint8_t vertex_count, step; /* indices per primitive; index offset between primitives */
} topologies[] = {
    [HAL_POINTS] = {1, 1},    [HAL_LINES] = {2, 2},          [HAL_LINE_STRIP] = {2, 1},
    [HAL_TRIANGLES] = {3, 3}, [HAL_TRIANGLE_STRIP] = {3, 1}, [HAL_TRIANGLE_FAN] = {3, 1},
};

/* Returns the number of indices in `primitive_count` primitives, which must be at least 1. */
static inline uint32_t get_index_count(const struct topology *topology, uint32_t primitive_count)
{
    return (primitive_count - 1) * topology->step + topology->vertex_count;
}

#endif
