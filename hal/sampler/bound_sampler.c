#include "sampler/bound_sampler.h"

#include "device/work_count.h"
#include "texture_cache/decoded_texture.h"
#include "util/minmax.h"

#include <assert.h>
#include <string.h>

#define FIELD(name) dp2_sampler_get(&texture->desc, DP2_SAMPLER_##name)

static int32_t apply_perf_mod(const struct hal_texture *texture, int32_t raw)
{
    static const int32_t PERF_MOD_16THS[8] = {0, 2, 5, 7, 9, 11, 14, 16};
    return raw * PERF_MOD_16THS[min_i32(texture->perf_mod, 7)] >> 4;
}

static void bind_levels(struct bound_sampler *sampler, const struct hal_texture *texture)
{
    static const uint8_t GAINS[16] = {16, 17, 18, 20, 24, 32, 34, 36, 40, 48, 64, 72, 80, 96, 128, 192};
    static const enum mip_filter MIP_FILTERS[4] = {MIP_NONE, MIP_POINT, MIP_LINEAR, MIP_POINT};
    bool unnormalized = FIELD(FORCE_UNNORMALIZED) && !sampler->cube;
    sampler->width = unnormalized ? 1 : (float)sampler->texels->width[0];
    sampler->height = unnormalized ? 1 : (float)sampler->texels->height[0];
    sampler->mip_filter =
        unnormalized || sampler->fetch4 || texture->convolution.size[0] ? MIP_NONE : MIP_FILTERS[FIELD(MIP_FILTER)];
    sampler->preclamp = FIELD(MIP_POINT_PRECLAMP);
    sampler->last_level = sampler->texels->level_count - 1;
    sampler->base_level = min_i32(texture->base_level, sampler->last_level);
    sampler->lod_bias = FIELD(LOD_BIAS) + 16 * apply_perf_mod(texture, FIELD(LOD_BIAS_SECONDARY));
    sampler->min_lod = max_i32(FIELD(MIN_LOD), 256 * texture->base_level);
    sampler->max_lod = max_i32(FIELD(MAX_LOD), sampler->min_lod);
    sampler->mip_gain = GAINS[apply_perf_mod(texture, FIELD(PERF_MIP))];
    sampler->z_gain = GAINS[apply_perf_mod(texture, FIELD(PERF_Z))];
    if ((sampler->anisotropic[0] || sampler->anisotropic[1]) && sampler->texels->surface_kind == HAL_SURFACE_2D &&
        !unnormalized)
        sampler->max_ratio_log2 = min_i32(FIELD(MAX_ANISOTROPIC_RATIO), 4);
    sampler->ratio_bias = 8 * apply_perf_mod(texture, FIELD(ANISOTROPIC_BIAS));
    sampler->ratio_threshold = (float)apply_perf_mod(texture, FIELD(ANISOTROPIC_THRESHOLD)) / 4;
    sampler->needs_lod = sampler->linear[0] != sampler->linear[1] || sampler->max_ratio_log2 ||
                         (sampler->mip_filter != MIP_NONE && sampler->base_level < sampler->last_level);
}

/* The fixed-point sampler mirrors a coordinate before rounding it, so point sampling would break ties incorrectly. */
static bool is_fixed_point_address_mode(const struct bound_sampler *sampler, int32_t clamp)
{
    return clamp == DP2_TEX_WRAP || clamp == DP2_TEX_CLAMP_LAST_TEXEL ||
           (clamp == DP2_TEX_MIRROR && sampler->linear[0] && sampler->linear[1]);
}

static bool can_use_fixed_point(const struct bound_sampler *sampler, const struct hal_texture *texture)
{
    bool texels_supported = sampler->texels->kind == TEXELS_ARGB &&
                            sampler->texels->surface_kind != HAL_SURFACE_VOLUME &&
                            (sampler->cube ? FIELD(DISABLE_CUBEMAP_WRAP) : !texture->compare) && !FIELD(FORCE_DEGAMMA);
    bool addressing_supported = !FIELD(FORCE_UNNORMALIZED) && !FIELD(MC_COORD_TRUNC) && !FIELD(TRUNCATE_COORDINATES) &&
                                FIELD(DISABLE_LSB_CEIL) && is_fixed_point_address_mode(sampler, FIELD(CLAMP_X)) &&
                                is_fixed_point_address_mode(sampler, FIELD(CLAMP_Y));
    bool filter_supported = FIELD(FILTER_MODE) == DP2_TEX_BLEND && FIELD(FILTER_PRECISION_FIX) & 1 &&
                            (!sampler->max_ratio_log2 || sampler->anisotropic[0] == sampler->anisotropic[1]);
    return texels_supported && addressing_supported && filter_supported && !sampler->fetch4 &&
           !texture->convolution.size[0];
}

static bool has_single_channel(const struct hal_format *format)
{
    if (format->kind == HAL_FORMAT_DEPTH || format->kind == HAL_FORMAT_ATI1)
        return true;
    int channel_count = 0;
    for (int c = 0; c < 4; c++)
        channel_count += format->channel[c].bits != 0;
    return channel_count == 1 && format->kind != HAL_FORMAT_PALETTED;
}

void sampler_bind(struct bound_sampler *sampler, const struct hal_texture *texture,
                  const struct decoded_texture *texels)
{
    assert(texels->level_count >= 1);
    bool convolves = texture->convolution.size[0];
    assert(!convolves || texels->surface_kind == HAL_SURFACE_2D);
    bool fetch4 = texture->fetch4 && !convolves && texels->surface_kind == HAL_SURFACE_2D && !texture->compare &&
                  has_single_channel(&texels->format);
    int32_t mag = fetch4 || convolves ? DP2_TEX_XY_POINT : FIELD(XY_MAG_FILTER);
    int32_t min = fetch4 || convolves ? DP2_TEX_XY_POINT : FIELD(XY_MIN_FILTER);
    *sampler = (struct bound_sampler){
        .texels = texels,
        .texture = *texture,
        .fetch4 = fetch4,
        .cube = texels->surface_kind == HAL_SURFACE_CUBE,
        .linear = {mag & 1, min & 1},
        .anisotropic = {mag & 2, min & 2},
        .address_mode = {(uint8_t)FIELD(CLAMP_X), (uint8_t)FIELD(CLAMP_Y)},
    };
    bind_levels(sampler, texture);
    sampler->supports_fixed_point = can_use_fixed_point(sampler, texture);
    sampler->fetch_work = estimate_fetch_work(sampler);
}

bool sampler_matches(const struct bound_sampler *sampler, const struct hal_texture *texture)
{
    const struct hal_texture *bound = &sampler->texture;
    bool equal = memcmp(&bound->desc, &texture->desc, sizeof bound->desc) == 0 &&
                 bound->perf_mod == texture->perf_mod && bound->base_level == texture->base_level &&
                 bound->compare == texture->compare && bound->fetch4 == texture->fetch4;
    for (int c = 0; c < 4; c++)
        equal &= bound->border[c] == texture->border[c];
    for (int axis = 0; axis < 2; axis++) {
        equal &= bound->convolution.size[axis] == texture->convolution.size[axis];
        for (int i = 0; i < texture->convolution.size[axis]; i++)
            equal &= bound->convolution.weights[axis][i] == texture->convolution.weights[axis][i];
    }
    return equal;
}
