/* A scalar, double-precision implementation of docs/sampling.md. It shares no sampling code with the HAL. */
#ifndef TESTS_HAL_SAMPLER_REFERENCE_H
#define TESTS_HAL_SAMPLER_REFERENCE_H

#include "hal_texture.h"

enum { REFERENCE_MAX_SIZE = 16, REFERENCE_MAX_LEVELS = 5, REFERENCE_MAX_LAYERS = 6 };

struct reference_format {
    const char *name;
    double min_value;        /* of a border channel: 0, -1, or minus infinity for floats */
    bool degamma, truncates; /* whether ForceDegamma and FilterPrecisionFix apply */
};

struct reference_texture {
    const struct reference_format *format;
    enum hal_surface_kind kind;
    int size[3], levels;
    double texels[REFERENCE_MAX_LEVELS][REFERENCE_MAX_LAYERS][REFERENCE_MAX_SIZE][REFERENCE_MAX_SIZE]
                 [4]; /* from -1 to 1 */
};

struct reference_fetch {
    double coord[3], ddx[3], ddy[3], lod;
    bool explicit_lod;
    double quad_corner[3]; /* for a cube: the direction whose derivatives these are */
    int log2_error[2];     /* of the major and minor axes; the sampler's log2 may be off by 1 */
};

struct reference_result {
    double rgba[4];
    double rounding_tolerance; /* the error possible if single precision changes a rounding decision */
};

/* Returns the expected result of `fetch` from `texture` with the state of `sampler`. */
struct reference_result compute_reference_sample(const struct reference_texture *texture,
                                                 const struct hal_texture *sampler,
                                                 const struct reference_fetch *fetch);

#endif
