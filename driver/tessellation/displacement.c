/* Displacement maps. A generated vertex first holds a request (u, v, footprint in texels) in each LOOKUP attribute.
 * The requests of a batch are then sampled together. */
#include "dispatch/work_limit.h"
#include "tessellation/tessellator.h"

#include <math.h>

enum { MAX_FETCHES = 256 };

static struct hal_box get_map_size(const struct driver *driver)
{
    const struct hal_texture *map = &driver->pipeline.textures[DISPLACEMENT_STAGE];
    return map->surface ? hal_image_get_box((struct hal_image){map->surface, .level = map->base_level})
                        : (struct hal_box){.width = 1, .height = 1};
}

/* The level of detail is log2(MAXTESSELLATIONLEVEL / level), which the sampler computes from that ratio. */
struct vector4 drv_make_lookup(const struct driver *driver, const struct patch *patch, struct domain_point point,
                               struct vector4 coords)
{
    double level = 0;
    for (unsigned corner = 0; corner < 3; corner++)
        level += patch->corner_levels[corner] * point.coords[corner];
    bool has_mip_filter =
        dp2_sampler_get(&driver->pipeline.textures[DISPLACEMENT_STAGE].desc, DP2_SAMPLER_MIP_FILTER) != DP2_TEX_NONE;
    coords.c[2] = level > 0 && has_mip_filter ? drv_clamp_adaptive_level(driver, INFINITY) / level : 1;
    return coords;
}

struct vector4 drv_make_presampled_lookup(const struct driver *driver, uint32_t point_index)
{
    struct hal_box size = get_map_size(driver);
    uint64_t texel = (uint64_t)driver->context->state.stages[DISPLACEMENT_STAGE][DP2_TSS_DMAPOFFSET] + point_index;
    uint64_t column = texel % size.width, row = texel / size.width;
    return (struct vector4){{((double)column + 0.5) / size.width, ((double)row + 0.5) / size.height, 1}};
}

static struct hal_texture get_map_sampler(const struct pipeline *pipeline, unsigned attribute)
{
    struct hal_texture map = pipeline->textures[DISPLACEMENT_STAGE];
    if (pipeline->tessellator.inputs[attribute].method == DP2_METHOD_LOOKUPPRESAMPLED) {
        dp2_sampler_set(&map.desc, DP2_SAMPLER_XY_MAG_FILTER, DP2_TEX_XY_POINT);
        dp2_sampler_set(&map.desc, DP2_SAMPLER_XY_MIN_FILTER, DP2_TEX_XY_POINT);
        dp2_sampler_set(&map.desc, DP2_SAMPLER_MIP_FILTER, DP2_TEX_NONE);
    }
    return map;
}

bool drv_sample_displacement_map(struct driver *driver, unsigned attribute)
{
    const struct pipeline *pipeline = &driver->pipeline;
    struct hal_texture map = get_map_sampler(pipeline, attribute);
    struct hal_box size = get_map_size(driver);
    size_t stride = pipeline->tessellator.vertex_bytes, vertex_count = driver->tessellator->vertex_count;
    uint8_t *values = driver->tessellator->vertices.bytes + pipeline->hal.layout.attributes[attribute].offset;
    for (size_t first = 0; first < vertex_count; first += MAX_FETCHES) {
        size_t count = vertex_count - first < MAX_FETCHES ? vertex_count - first : MAX_FETCHES;
        struct dp2_fetch fetches[MAX_FETCHES];
        float samples[MAX_FETCHES][4];
        for (size_t i = 0; i < count; i++) {
            float request[3];
            memcpy(request, values + (first + i) * stride, sizeof request);
            fetches[i] = (struct dp2_fetch){{request[0], request[1]},
                                            .ddx = {request[2] / (float)size.width},
                                            .ddy = {0, request[2] / (float)size.height}};
        }
        if (!hal_texture_sample(driver->device, &map, DP2_LOD_GRADIENTS, fetches, count, samples))
            return drv_report_out_of_memory(driver, "a displacement map");
        for (size_t i = 0; i < count; i++)
            memcpy(values + (first + i) * stride, samples[i], sizeof *samples);
    }
    return drv_count_work(driver, (uint64_t)vertex_count * WORK_PER_DISPLACEMENT);
}
