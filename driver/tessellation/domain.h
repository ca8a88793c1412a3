/* Divides a patch's parameter domain into triangles. The points of an edge depend only on that edge's level and are
 * symmetric about its midpoint, so two patches that share the edge have the same points on it. */
#ifndef DRIVER_TESSELLATION_DOMAIN_H
#define DRIVER_TESSELLATION_DOMAIN_H

#include "byte_buffer.h"

enum { MAX_TESSELLATION_LEVEL = 256 };

/* Corners and edges are numbered clockwise, and edge k starts at corner k. A rectangle's edge 0 is v = 0. */
struct domain_params {
    unsigned edge_count; /* 3 or 4 */
    float levels[4];     /* from drv_clamp_level; 0 past `edge_count` */
};

/* For a triangle, the barycentric weights of the corners. For a rectangle, u and v. */
struct domain_point {
    double coords[3];
};

struct domain {
    struct domain_params params;
    bool continuous;
    uint32_t point_count, triangle_count;
    struct domain_point *points; /* the grid comes first, row by row from corner 0 */
    uint32_t (*triangles)[3];    /* clockwise indices into `points` */
    struct byte_buffer storage;
};

/* Returns `level` clamped to the range 1 to MAX_TESSELLATION_LEVEL, and truncated unless `continuous`. NaN gives 1. */
float drv_clamp_level(double level, bool continuous);
/* Rebuilds `domain` for `params` and the edge style `continuous`, unless it was last built for them. Returns false if
 * `domain->storage` cannot grow. */
bool drv_build_domain(struct domain *domain, const struct domain_params *params, bool continuous);

#endif
