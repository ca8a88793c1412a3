/* Binds each stage's texture, sampler descriptor and convolution kernel. */
#include "dispatch/token_handlers.h"

#include <math.h>

enum texture_kind { DEFAULT_TEXTURE = 1, CUBE_TEXTURE, SHADOW_MAP };

static enum texture_kind get_texture_kind(const struct surface *texture)
{
    if (!texture || texture->info.root->kind != CAPTURE_PLAIN)
        return texture && texture->info.root->kind == CAPTURE_CUBE ? CUBE_TEXTURE : DEFAULT_TEXTURE;
    return hal_format_is_shadow_map(drv_get_format(texture)) ? SHADOW_MAP : DEFAULT_TEXTURE;
}

static struct dp2_sampler_desc derive_sampler_desc(const struct driver_state *state, unsigned stage,
                                                   enum texture_kind kind)
{
    const uint32_t *states = state->stages[stage];
    struct dp2_sampler_desc desc = dp2_sampler_derive(&(struct dp2_sampler_states){
        .directx_version = state->version,
        .stage = driver_get_stage_number(stage),
        .address_u = states[DP2_TSS_ADDRESSU],
        .address_v = states[DP2_TSS_ADDRESSV],
        .address_w = states[DP2_TSS_ADDRESSW],
        .border_color = states[DP2_TSS_BORDERCOLOR],
        .mag_filter = states[DP2_TSS_MAGFILTER],
        .min_filter = states[DP2_TSS_MINFILTER],
        .mip_filter = states[DP2_TSS_MIPFILTER],
        .mipmap_lod_bias = dp2_bits_to_float(states[DP2_TSS_MIPMAPLODBIAS]),
        .max_mip_level = states[DP2_TSS_MAXMIPLEVEL],
        .max_anisotropy = states[DP2_TSS_MAXANISOTROPY],
        .srgb_texture = states[DP2_TSS_SRGBTEXTURE],
        .cube = kind == CUBE_TEXTURE,
        .shadow_map = kind == SHADOW_MAP,
    });
    for (unsigned field = 0; field < DP2_SAMPLER_FIELDS; field++)
        if (states[DRIVER_FIRST_OVERRIDE + field] != DP2_NO_OVERRIDE)
            dp2_sampler_set(&desc, field, states[DRIVER_FIRST_OVERRIDE + field]);
    return desc;
}

static struct surface *get_stage_texture(const struct driver *driver, const struct driver_state *state, unsigned stage)
{
    struct surface *texture = drv_find_surface(driver, state->space, state->stages[stage][DP2_TSS_TEXTUREMAP]);
    return texture && texture->info.image.surface ? texture : NULL;
}

struct dp2_sampler_desc driver_get_sampler_desc(const struct driver *driver, const struct driver_context *context,
                                                unsigned stage_index)
{
    assert(stage_index < DRIVER_STAGES);
    return derive_sampler_desc(&context->state, stage_index,
                               get_texture_kind(get_stage_texture(driver, &context->state, stage_index)));
}

static void build_sampler(const struct driver_context *context, unsigned stage, enum texture_kind kind,
                          struct hal_texture *texture)
{
    const uint32_t *overrides = &context->state.stages[stage][DRIVER_FIRST_OVERRIDE];
    texture->desc = derive_sampler_desc(&context->state, stage, kind);
    texture->compare = kind == SHADOW_MAP || overrides[DP2_SAMPLER_DEPTH_COMPARE_FUNCTION] != DP2_NO_OVERRIDE;
    /* As floats, 'GET4' and 'GET1' are below 1/256, so LODBias is 0. */
    texture->fetch4 = context->state.stages[stage][DP2_TSS_MIPMAPLODBIAS] == HAL_FOURCC('G', 'E', 'T', '4');
    uint32_t entry = dp2_sampler_get(&texture->desc, DP2_SAMPLER_BORDER_COLOR_INDEX) % DP2_BORDER_TABLE_ENTRIES;
    const float *border = hash_map_find(&context->heap.border_colors, entry);
    memcpy(texture->border, border ? border : (const float[4]){0}, sizeof texture->border);
}

/* Reads `size` weights from `bytes`, or sets them to 1 if `bytes` is NULL. Returns false, after a warning that names
 * `axis_name`, if the size or the weights are invalid. */
static bool read_kernel_weights(struct driver *driver, const char *axis_name, uint32_t size, const uint8_t *bytes,
                                float weights[HAL_MAX_KERNEL_SIZE])
{
    if (size < 1 || size > HAL_MAX_KERNEL_SIZE)
        return drv_report(driver, DRIVER_BAD_VALUE, "the kernel's %s has %u weights; expected 1 to %d", axis_name, size,
                          HAL_MAX_KERNEL_SIZE);
    bool has_positive_weight = false;
    for (size_t i = 0; i < size; i++) {
        weights[i] = bytes ? dp2_bits_to_float(dp2_load32(bytes + i * sizeof *weights)) : 1;
        if (!isfinite(weights[i]) || weights[i] < 0)
            return drv_report(driver, DRIVER_BAD_VALUE,
                              "weight %u of the kernel's %s is %g; expected a finite value of at least 0", (unsigned)i,
                              axis_name, (double)weights[i]);
        has_positive_weight |= weights[i] > 0;
    }
    return has_positive_weight ||
           drv_report(driver, DRIVER_BAD_VALUE, "every weight of the kernel's %s is 0; expected a positive weight",
                      axis_name);
}

void drv_set_kernel(struct driver *driver, const struct token_item *item)
{
    const struct dp2_kernel *header = &item->kernel;
    struct driver_kernel kernel = {{header->width, header->height}};
    const uint8_t *row = header->flags & DP2_KERNEL_ROWS ? item->trailing_data : NULL;
    const uint8_t *column =
        header->flags & DP2_KERNEL_COLUMNS ? item->trailing_data + (row ? header->width * sizeof(float) : 0) : NULL;
    if (!read_kernel_weights(driver, "row", header->width, row, kernel.weights[0]) ||
        !read_kernel_weights(driver, "column", header->height, column, kernel.weights[1]))
        return;
    /* No state set includes the kernel. */
    driver->context->state.kernel = kernel;
    driver->context->dirty |= DIRTY_TEXTURES;
}

/* Sets `convolution` to the kernel of `state` if `stage` filters with it. */
static void build_convolution(const struct driver_state *state, unsigned stage, const struct surface *texture,
                              struct hal_convolution *convolution)
{
    const uint32_t *states = state->stages[stage];
    if (drv_get_format(texture)->code != DP2_FMT_A1 || texture->info.root->kind != CAPTURE_PLAIN ||
        (states[DP2_TSS_MAGFILTER] != DP2_TEXF_CONVOLUTIONMONO &&
         states[DP2_TSS_MINFILTER] != DP2_TEXF_CONVOLUTIONMONO))
        return;
    for (unsigned axis = 0; axis < 2; axis++) {
        double sum = 0;
        for (unsigned i = 0; i < state->kernel.size[axis]; i++)
            sum += state->kernel.weights[axis][i];
        for (unsigned i = 0; i < state->kernel.size[axis]; i++)
            convolution->weights[axis][i] = (float)(state->kernel.weights[axis][i] / sum);
        convolution->size[axis] = (uint8_t)state->kernel.size[axis];
    }
}

static struct hal_palette get_texture_palette(const struct driver *driver, const struct surface *texture)
{
    return drv_get_format(texture)->kind == HAL_FORMAT_PALETTED ? drv_get_palette(driver, texture)
                                                                : (struct hal_palette){0};
}

static unsigned get_alpha_flag(const struct driver *driver, const struct driver_state *state,
                               const struct surface *texture)
{
    return state->legacy_alpha &&
                   (hal_format_has_alpha(drv_get_format(texture)) || get_texture_palette(driver, texture).has_alpha)
               ? TEXTURE_ALPHA
               : 0;
}

unsigned drv_get_cascade_texture_flags(const struct driver *driver, const struct driver_state *state, unsigned stage)
{
    const struct surface *texture = get_stage_texture(driver, state, stage);
    return texture ? TEXTURE_BOUND | get_alpha_flag(driver, state, texture) : 0;
}

/* Returns the texture_flag bits of `surface`. */
static unsigned bind_texture(struct driver *driver, unsigned stage, const struct surface *surface)
{
    struct pipeline *pipeline = &driver->pipeline;
    const uint32_t *render = driver->context->state.render;
    const struct driver_surface *root = surface->info.root;
    const struct hal_format *format = drv_get_format(surface);
    struct hal_texture *texture = &pipeline->textures[stage];

    enum texture_kind kind = get_texture_kind(surface);
    if (pipeline->sampler_texture_kinds[stage] != kind)
        build_sampler(driver->context, stage, kind, texture);
    pipeline->sampler_texture_kinds[stage] = kind;
    pipeline->auto_mipmaps |= root->auto_mipmaps;

    uint32_t base_level =
        root->finest_level > surface->info.image.level ? root->finest_level : surface->info.image.level;
    bool keyed = render[DP2_RS_COLORKEYENABLE] && root->source_key.enabled && kind != CUBE_TEXTURE;
    texture->surface = root->image.surface;
    texture->perf_mod = root->perf_mod;
    texture->base_level = base_level < root->levels ? base_level : root->levels - 1;
    build_convolution(&driver->context->state, stage, surface, &texture->convolution);
    texture->palette = get_texture_palette(driver, surface);
    texture->key_mode = keyed && render[DP2_RS_COLORKEYBLENDENABLE] ? HAL_KEY_TRANSPARENT : HAL_KEY_NONE;
    texture->key = (struct hal_color_key){root->source_key.low, root->source_key.high};

    return TEXTURE_BOUND | (root->kind != CAPTURE_PLAIN || texture->compare ? TEXTURE_THREE_COORDS : 0) |
           (kind == CUBE_TEXTURE ? TEXTURE_CUBE : 0) | (keyed && !texture->key_mode ? TEXTURE_KEYED : 0) |
           get_alpha_flag(driver, &driver->context->state, surface) |
           (format->kind == HAL_FORMAT_FLOAT ? TEXTURE_FLOAT : 0) |
           (format->kind == HAL_FORMAT_UNKNOWN ? TEXTURE_UNKNOWN_FORMAT : 0);
}

bool drv_bind_textures(struct driver *driver)
{
    struct pipeline *pipeline = &driver->pipeline;
    struct driver_context *context = driver->context;
    if (context->dirty & DIRTY_TEXTURES)
        context->dirty_textures = context->dirty_samplers = (1u << DRIVER_STAGES) - 1;
    FOR_EACH_BIT(stage, context->dirty_samplers)
    pipeline->sampler_texture_kinds[stage] = 0;
    FOR_EACH_BIT(stage, context->dirty_textures)
    {
        struct surface *surface = pipeline->bound_textures[stage] = get_stage_texture(driver, &context->state, stage);
        pipeline->textures[stage].surface = NULL;
        memset(pipeline->textures[stage].convolution.size, 0, sizeof pipeline->textures[stage].convolution.size);
        unsigned texture_flags = surface ? bind_texture(driver, stage, surface) : 0;
        if (stage >= FIRST_VERTEX_STAGE)
            context->dirty |= DIRTY_VERTEX_PROGRAM;
        else if (texture_flags != pipeline->texture_flags[stage])
            context->dirty |= DIRTY_PIXEL_PROGRAM;
        pipeline->texture_flags[stage] = texture_flags;
    }
    context->dirty_textures = context->dirty_samplers = 0;
    return true;
}

/* A pixel is discarded when the nearest texel of the nearest level matches the key. */
void drv_bind_key_masks(struct pipeline *pipeline)
{
    memcpy(pipeline->keyed_textures, pipeline->textures, KEY_SAMPLER0 * sizeof *pipeline->textures);
    FOR_EACH_BIT(stage, pipeline->color_key_mask)
    {
        struct hal_texture *mask = &pipeline->keyed_textures[KEY_SAMPLER0 + stage];
        *mask = pipeline->textures[stage];
        mask->key_mode = HAL_KEY_MASK;
        mask->compare = mask->fetch4 = false;
        mask->convolution = (struct hal_convolution){0};
        dp2_sampler_set(&mask->desc, DP2_SAMPLER_XY_MAG_FILTER, DP2_TEX_XY_POINT);
        dp2_sampler_set(&mask->desc, DP2_SAMPLER_XY_MIN_FILTER, DP2_TEX_XY_POINT);
        dp2_sampler_set(&mask->desc, DP2_SAMPLER_Z_FILTER, DP2_TEX_POINT);
        dp2_sampler_set(&mask->desc, DP2_SAMPLER_BORDER_COLOR_TYPE, DP2_TEX_TRANS_BLACK);
        if (dp2_sampler_get(&mask->desc, DP2_SAMPLER_MIP_FILTER) == DP2_TEX_LINEAR)
            dp2_sampler_set(&mask->desc, DP2_SAMPLER_MIP_FILTER, DP2_TEX_POINT);
    }
}
