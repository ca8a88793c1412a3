/* The tessellator: converts patches to indexed triangle lists, before vertex processing. */
#ifndef DRIVER_TESSELLATION_TESSELLATOR_H
#define DRIVER_TESSELLATION_TESSELLATOR_H

#include "dispatch/driver_private.h"
#include "tessellation/element.h"
#include "tessellation/patch_object.h"

enum { MAX_BATCH_TRIANGLES = 2048 };

/* Receives each batch of generated triangles. `submit` returns false to end the draw. */
struct triangle_sink {
    bool (*submit)(struct driver *driver, void *user, struct hal_geometry *geometry);
    void *user;
};

/* One patch, ready to evaluate. */
struct patch {
    struct control_net nets[HAL_MAX_ATTRIBUTES]; /* for each attribute that the tessellator outputs */
    struct domain_params domain;
    bool normalizes_normal; /* the normal is rescaled to the length that `normal_lengths` interpolate */
    double normal_lengths[3];
    double corner_levels[3]; /* of an N-patch, for the displacement map's level of detail; otherwise 0 */
};

/* The driver's working memory for tessellation. No part of it affects a later draw. */
struct tessellator {
    struct domain domain;
    struct byte_buffer batch_indices; /* uint16_t: for each domain point, 1 + its vertex in the batch, or 0 */
    struct byte_buffer vertices;      /* of the batch */
    struct byte_buffer control_points;
    uint32_t vertex_count, triangle_count;
    uint16_t indices[3 * MAX_BATCH_TRIANGLES];
    struct triangle_sink sink;
};

/* tessellator.c */
/* Starts a draw whose triangles go to `sink`. Returns false, after a diagnostic, if out of memory. */
bool drv_begin_tessellation(struct driver *driver, struct triangle_sink sink);
/* Appends the triangles of `patch` to the batch, and submits each full batch. Returns false if the sink ends the draw,
 * or after a fatal diagnostic. */
bool drv_tessellate_patch(struct driver *driver, const struct patch *patch);
/* Submits the batch, if it is not empty. Fails as drv_tessellate_patch does. */
bool drv_flush_tessellation(struct driver *driver);
/* Frees `tessellator`, which may be NULL. */
void drv_destroy_tessellator(struct tessellator *tessellator);

/* levels.c */
/* Returns true if PATCHEDGESTYLE is continuous in driver->context. */
bool drv_is_edge_style_continuous(const struct driver *driver);
/* Returns the adaptive level per unit of segment count at the control vertex `vertex`. */
double drv_compute_level_scale(const struct driver *driver, const struct vertex_data *vertex);
/* Clamps `level` to MINTESSELLATIONLEVEL and MAXTESSELLATIONLEVEL. A negative `level` or NaN gives the maximum. */
double drv_clamp_adaptive_level(const struct driver *driver, double level);
/* Returns the levels of `edge_count` edges with the segment counts `segments`. `corner_scales` holds each corner's
 * result of drv_compute_level_scale, and is read only if adaptive tessellation is enabled. */
struct domain_params drv_compute_edge_levels(const struct driver *driver, unsigned edge_count, const float segments[],
                                             const double corner_scales[]);

/* displacement.c */
/* Returns the request that drv_sample_displacement_map replaces, for a LOOKUP of `coords` at `point` of `patch`. */
struct vector4 drv_make_lookup(const struct driver *driver, const struct patch *patch, struct domain_point point,
                               struct vector4 coords);
/* Returns the request for a LOOKUPPRESAMPLED at the domain point with index `point_index`. */
struct vector4 drv_make_presampled_lookup(const struct driver *driver, uint32_t point_index);
/* Replaces the request in `attribute` of each vertex of the batch by its sample. Returns false, after a diagnostic, if
 * out of memory. */
bool drv_sample_displacement_map(struct driver *driver, unsigned attribute);

/* n_patch.c */
/* Tessellates each triangle of `geometry` as an N-patch. Skips a triangle with a position outside its stream, and then
 * sets `*has_dropped_triangles`. Fails as drv_tessellate_patch does. */
bool drv_tessellate_n_patches(struct driver *driver, const struct hal_geometry *geometry, bool *has_dropped_triangles);

/* rt_patch.c */
/* Tessellates the patch of `draw`. Fails as
 * drv_tessellate_patch does. */
bool drv_tessellate_rt_patch(struct driver *driver, const struct patch_draw *draw);

#endif
