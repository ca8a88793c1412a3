/* Sampling outside a draw, and the public dp2_texture functions. */
#include "resource/surface.h"
#include "sampler/fetch_list.h"

#include <stdlib.h>

static const char out_of_memory[] = "out of memory";

static sample_fetches_fn *get_sample_function(enum hal_isa isa)
{
#if defined(__x86_64__) || defined(__i386__)
    if (isa != HAL_ISA_BASELINE)
        return isa == HAL_ISA_AVX2 ? sample_fetches_avx2 : sample_fetches_avx512;
#endif
    (void)isa;
    return sample_fetches_baseline;
}

bool hal_texture_sample(struct hal_device *device, const struct hal_texture *texture, enum dp2_lod_source source,
                        const struct dp2_fetch *fetches, size_t count, float (*rgba)[4])
{
    struct decoded_texture *texels = texture_cache_acquire(device, texture);
    if (!texels)
        return false;
    struct bound_sampler sampler = {0};
    sampler_bind(&sampler, texture, texels);
    get_sample_function(hal_device_get_isa(device))(&sampler, source, fetches, count, rgba);
    hal_free(texels);
    return true;
}

struct dp2_texture {
    struct hal_device *device;
    struct hal_surface *surface;
};

static const char *init_texture(struct dp2_texture *texture, const struct dp2_texture_params *params)
{
    static const enum hal_surface_kind kinds[] = {[DP2_TEXTURE_2D] = HAL_SURFACE_2D,
                                                  [DP2_TEXTURE_CUBE] = HAL_SURFACE_CUBE,
                                                  [DP2_TEXTURE_VOLUME] = HAL_SURFACE_VOLUME};
    const struct hal_format *format = hal_format_find(params->format);
    if (!format)
        return "params->format is unknown; expected a supported D3DFORMAT number or FOURCC";
    if ((unsigned)params->shape > DP2_TEXTURE_VOLUME)
        return "params->shape must be DP2_TEXTURE_2D, DP2_TEXTURE_CUBE or DP2_TEXTURE_VOLUME";
    struct hal_surface_params surface = {.kind = kinds[params->shape],
                                         .format = *format,
                                         .width = params->width,
                                         .height = params->height,
                                         .depth = params->depth ? params->depth : 1,
                                         .levels = params->levels ? params->levels : 1,
                                         .samples = 1};
    const char *violated_rule = surface_find_violated_rule(&surface);
    if (violated_rule)
        return violated_rule;
    texture->device = hal_device_create(&(struct hal_device_params){.threads = 1});
    texture->surface = texture->device ? hal_surface_create(texture->device, &surface) : NULL;
    return texture->surface ? NULL : out_of_memory;
}

struct dp2_texture *dp2_texture_create(const struct dp2_texture_params *params, const char **error)
{
    struct dp2_texture *texture = calloc(1, sizeof *texture);
    const char *error_message = texture ? init_texture(texture, params) : out_of_memory;
    if (error)
        *error = error_message;
    if (!error_message)
        return texture;
    dp2_texture_destroy(texture);
    return NULL;
}

void dp2_texture_destroy(struct dp2_texture *texture)
{
    if (!texture)
        return;
    hal_surface_destroy(texture->surface);
    hal_device_destroy(texture->device);
    free(texture);
}

const char *dp2_texture_write(struct dp2_texture *texture, uint32_t face, uint32_t level, const void *bytes,
                              size_t size)
{
    struct hal_image image = {texture->surface, face, level};
    if (!hal_image_exists(image))
        return "no such face or level: face must be 0 (0 to 5 for a cube), and level less than params->levels";
    struct hal_box box = hal_image_get_box(image);
    struct hal_pitches pitches = hal_image_get_pitches(image, box);
    if (size != pitches.total_bytes)
        return "size must equal the tightly packed size of the level in bytes";

    uint64_t mode = hal_float_mode_enter();
    enum hal_result result = hal_image_write(image, box, bytes, pitches);
    hal_float_mode_leave(mode);
    return result == HAL_OK ? NULL : out_of_memory;
}

const char *dp2_texture_sample(struct dp2_texture *texture, const struct dp2_sampler *sampler,
                               enum dp2_lod_source source, const struct dp2_fetch *fetches, size_t count,
                               float (*rgba)[4])
{
    const struct hal_format *format = &hal_surface_get_params(texture->surface)->format;
    if ((unsigned)source > DP2_LOD_QUADS)
        return "source must be DP2_LOD_GIVEN, DP2_LOD_GRADIENTS or DP2_LOD_QUADS";
    if (source == DP2_LOD_QUADS && count % 4)
        return "count must be a multiple of four with DP2_LOD_QUADS";
    if (format->kind == HAL_FORMAT_PALETTED && !sampler->palette)
        return "sampler->palette is NULL; a paletted texture requires 256 entries";

    struct hal_texture bound = {
        .surface = texture->surface,
        .desc = sampler->desc,
        .border = {sampler->border[0], sampler->border[1], sampler->border[2], sampler->border[3]},
        .perf_mod = (uint8_t)(sampler->perf_mod < DP2_DEFAULT_PERF_MOD ? sampler->perf_mod : DP2_DEFAULT_PERF_MOD),
        .base_level = (uint8_t)(sampler->base_level < HAL_MAX_LEVELS ? sampler->base_level : HAL_MAX_LEVELS),
        .compare = sampler->compare || hal_format_is_shadow_map(format),
        .palette = {sampler->palette, true},
    };
    uint64_t mode = hal_float_mode_enter();
    bool succeeded = hal_texture_sample(texture->device, &bound, source, fetches, count, rgba);
    hal_float_mode_leave(mode);
    return succeeded ? NULL : out_of_memory;
}
