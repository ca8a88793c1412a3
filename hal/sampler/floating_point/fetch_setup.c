#include "sampler/floating_point/fetch_setup.h"

#include "sampler/descriptor.h"
#include "texture_cache/decoded_texture.h"

#include <math.h>

/* Returns true for DF16 and DF24, which differ from INTZ in having no stencil. */
static bool is_red_depth(const struct hal_format *format)
{
    return format->flags & HAL_FORMAT_RAW_DEPTH && !format->channel[1].bits;
}

static void select_border_color(struct fetch_setup *setup, enum dp2_tex_border_color type)
{
    static const float preset_colors[3][4] = {
        [DP2_TEX_OPAQUE_BLACK] = {0, 0, 0, 1}, [DP2_TEX_OPAQUE_WHITE] = {1, 1, 1, 1}};
    const struct hal_texture *texture = &setup->sampler->texture;
    float low = setup->texels->format.kind == HAL_FORMAT_BUMP ? -1 : 0;
    for (int c = 0; c < 4; c++) {
        float value = type == DP2_TEX_REGISTER ? texture->border[c] : preset_colors[type][c];
        float clamped = value < low ? low : value > 1 ? 1 : value;
        setup->border[c] = isnan(value) ? 0 : setup->unclamped ? value : clamped;
    }
}

void init_fetch_setup(struct fetch_setup *setup, const struct bound_sampler *sampler)
{
    const struct decoded_texture *texels = sampler->texels;
    int32_t field[DP2_SAMPLER_FIELDS];
    descriptor_unpack(&sampler->texture.desc, field);
    bool compare_enabled = sampler->texture.compare && texels->surface_kind == HAL_SURFACE_2D;
    bool degamma = field[DP2_SAMPLER_FORCE_DEGAMMA] && hal_format_supports_degamma(&texels->format);
    int32_t reduction = field[DP2_SAMPLER_FILTER_MODE] & 3;
    *setup = (struct fetch_setup){
        .sampler = sampler,
        .texels = texels,
        .volume = texels->surface_kind == HAL_SURFACE_VOLUME,
        .seamless = sampler->cube && !field[DP2_SAMPLER_DISABLE_CUBEMAP_WRAP],
        .unnormalized = !sampler->cube && field[DP2_SAMPLER_FORCE_UNNORMALIZED],
        .z_filter = field[DP2_SAMPLER_Z_FILTER],
        .round_down = field[DP2_SAMPLER_TRUNCATE_COORDINATES],
        .round_up = !field[DP2_SAMPLER_DISABLE_LSB_CEIL],
        .half_texel_weights = field[DP2_SAMPLER_MC_COORD_TRUNC],
        .degamma = degamma,
        .compare_enabled = compare_enabled,
        .replicate_red = compare_enabled || (texels->format.kind == HAL_FORMAT_DEPTH && !is_red_depth(&texels->format)),
        .missing_green_blue = is_red_depth(&texels->format) ? 0 : 1,
        .comparison = field[DP2_SAMPLER_DEPTH_COMPARE_FUNCTION],
        .unclamped = texels->format.kind == HAL_FORMAT_FLOAT || texels->format.flags & HAL_FORMAT_FLOAT_DEPTH,
        .reduction = reduction > DP2_TEX_MAX ? DP2_TEX_BLEND : reduction,
    };

    for (int axis = 0; axis < 2 + setup->volume; axis++) {
        enum dp2_tex_clamp mode = setup->seamless ? DP2_TEX_CLAMP_LAST_TEXEL : field[DP2_SAMPLER_CLAMP_X + axis];
        if (setup->unnormalized && mode <= DP2_TEX_MIRROR)
            mode = mode == DP2_TEX_WRAP ? DP2_TEX_CLAMP_LAST_TEXEL : DP2_TEX_MIRROR_ONCE_LAST_TEXEL;
        setup->clamp[axis] = mode;
        setup->has_border |= mode >= DP2_TEX_CLAMP_HALF_BORDER;
    }
    if (setup->has_border)
        select_border_color(setup, field[DP2_SAMPLER_BORDER_COLOR_TYPE]);

    bool linear_color = degamma || (field[DP2_SAMPLER_FORCE_DEGAMMA] && texels->format.kind == HAL_FORMAT_YUV_PAIRS);
    if (!(field[DP2_SAMPLER_FILTER_PRECISION_FIX] & 1) && texels->kind == TEXELS_ARGB && !compare_enabled)
        for (int c = 0; c < 4; c++)
            setup->truncated[c] = c == 3 || !linear_color;
}
