/* The state that the floating-point sampler derives from a descriptor and a texture's format. */
#ifndef HAL_SAMPLER_FLOATING_POINT_FETCH_SETUP_H
#define HAL_SAMPLER_FLOATING_POINT_FETCH_SETUP_H

#include "sampler/bound_sampler.h"

struct fetch_setup {
    const struct bound_sampler *sampler;
    const struct decoded_texture *texels;
    bool volume, seamless, unnormalized;

    enum dp2_tex_clamp clamp[3];
    enum dp2_tex_filter z_filter;
    bool round_down, round_up, half_texel_weights;

    bool degamma, compare_enabled;
    bool replicate_red;       /* a one-channel result is copied to all four channels */
    float missing_green_blue; /* otherwise its green and blue have this value, and its alpha is 1 */
    enum dp2_tex_depth_compare comparison;
    bool unclamped; /* neither the reference nor the border is clamped */
    bool has_border;
    float border[4];

    enum dp2_tex_filter_mode reduction;
    bool truncated[4];
};

/* Initializes `setup` from `sampler`, which must outlive it. */
void init_fetch_setup(struct fetch_setup *setup, const struct bound_sampler *sampler);

#endif
