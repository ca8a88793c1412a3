/* The tessellator's part of the pipeline: the elements that it reads, and the vertices that it generates. */
#ifndef DRIVER_TESSELLATION_LAYOUT_H
#define DRIVER_TESSELLATION_LAYOUT_H

#include "dp2_vertex_layout.h"
#include "hal_vertex.h"

struct driver;

struct tessellator_layout {
    bool draws_n_patches;    /* triangles are N-patches */
    bool is_active;          /* for the pipeline's vertex source: the HAL's layout describes generated vertices */
    uint32_t attribute_mask; /* a bit for each attribute that has an element */
    struct dp2_element inputs[HAL_MAX_ATTRIBUTES]; /* that element */
    /* The rest is valid only if `is_active`. */
    uint32_t lookup_mask;                        /* the attributes that sample the displacement map */
    struct dp2_element position, normal, factor; /* of type UNUSED if absent */
    uint32_t vertex_bytes;                       /* of a generated vertex */
};

/* Completes driver->pipeline.tessellator, whose `inputs` are set, for the declared `layout`. If the tessellator is
 * active, replaces the HAL's layout by that of the generated vertices, and adds the streams that it reads. */
void drv_build_tessellator_layout(struct driver *driver, const struct dp2_vertex_layout *layout);

/* Returns true if `element` has `usage` with index 0, and the default method. */
static inline bool drv_is_plain_element(const struct dp2_element *element, enum dp2_usage usage)
{
    return element->usage == usage && !element->usage_index && element->method == DP2_METHOD_DEFAULT;
}

#endif
