/* The sampler state of a queued draw: the decoded texture, and values precomputed from the descriptor. */
#ifndef HAL_SAMPLER_BOUND_SAMPLER_H
#define HAL_SAMPLER_BOUND_SAMPLER_H

#include "hal_texture.h"

struct decoded_texture;

enum mip_filter { MIP_NONE, MIP_POINT, MIP_LINEAR };

struct bound_sampler {
    const struct decoded_texture *texels;
    struct hal_texture texture; /* its pointers may dangle */
    bool supports_fixed_point;  /* the fixed-point sampler supports this state */
    bool fetch4;                /* Fetch4 is enabled, and the texture supports it */
    uint32_t fetch_work;

    /* Levels of detail are in 256ths, and PERF_MOD is already applied. */
    float width, height; /* scale a derivative to texels of level 0 */
    enum mip_filter mip_filter;
    bool needs_lod; /* false if every fetch reads the same level through the same filter */
    bool preclamp;
    int32_t base_level, last_level, lod_bias, min_lod, max_lod;
    int32_t mip_gain, z_gain; /* the slopes between levels and between slices, in 16ths */
    int32_t max_ratio_log2;   /* 0 if isotropic */
    int32_t ratio_bias;
    float ratio_threshold;

    /* The filters are indexed by 0 for magnification and 1 for minification. */
    bool cube, linear[2], anisotropic[2];
    uint8_t address_mode[2]; /* enum dp2_tex_clamp */
};

/* Initializes `sampler` from `texture` and its decoded `texels`, which must outlive `sampler`. */
void sampler_bind(struct bound_sampler *sampler, const struct hal_texture *texture,
                  const struct decoded_texture *texels);
/* Returns true if `sampler` has the same sampling state as `texture`. Does not compare the texels. */
bool sampler_matches(const struct bound_sampler *sampler, const struct hal_texture *texture);

#endif
