/* Evaluates a patch at the points of its domain, and collects the triangles in batches of bounded size. */
#include "tessellation/tessellator.h"

#include "dispatch/work_limit.h"

#include <math.h>

bool drv_begin_tessellation(struct driver *driver, struct triangle_sink sink)
{
    if (!driver->tessellator && !(driver->tessellator = hal_alloc(driver->device, sizeof *driver->tessellator)))
        return drv_report_out_of_memory(driver, "the tessellator");
    struct tessellator *tessellator = driver->tessellator;
    tessellator->domain.storage.allocator = &driver->allocator;
    tessellator->sink = sink;
    tessellator->vertex_count = tessellator->triangle_count = 0;
    tessellator->vertices.size = 0;
    return true;
}

void drv_destroy_tessellator(struct tessellator *tessellator)
{
    if (!tessellator)
        return;
    byte_buffer_free(&tessellator->domain.storage);
    byte_buffer_free(&tessellator->batch_indices);
    byte_buffer_free(&tessellator->vertices);
    byte_buffer_free(&tessellator->control_points);
    hal_free(tessellator);
}

bool drv_flush_tessellation(struct driver *driver)
{
    struct tessellator *tessellator = driver->tessellator;
    const struct tessellator_layout *layout = &driver->pipeline.tessellator;
    if (!tessellator->triangle_count)
        return true;
    FOR_EACH_BIT(attribute, driver->options.dry_run ? 0 : layout->lookup_mask)
    {
        if (!drv_sample_displacement_map(driver, attribute))
            return false;
    }
    struct hal_stream streams[HAL_MAX_STREAMS] = {{.memory = tessellator->vertices.bytes,
                                                   .memory_bytes = tessellator->vertices.size,
                                                   .stride = layout->vertex_bytes}};
    struct hal_geometry geometry = {HAL_TRIANGLES, tessellator->triangle_count, streams, tessellator->indices,
                                    sizeof *tessellator->indices};
    tessellator->vertex_count = tessellator->triangle_count = 0;
    tessellator->vertices.size = 0;
    return tessellator->sink.submit(driver, tessellator->sink.user, &geometry);
}

static struct vector4 compute_cross_product(struct surface_point point)
{
    const double *a = point.du.c, *b = point.dv.c;
    return (struct vector4){{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]}};
}

/* Where an edge collapses to a point, a tangent is 0. The normal then comes from a point nearer the patch's centre. */
static struct vector4 compute_unit_normal(const struct control_net *net, struct domain_point point)
{
    struct vector4 normal = compute_cross_product(drv_evaluate_net(net, point));
    if (drv_compute_dot3(normal, normal) == 0) {
        for (unsigned i = 0; i < 3; i++)
            point.coords[i] += ((net->width ? 0.5 : 1.0 / 3) - point.coords[i]) / 65536;
        normal = compute_cross_product(drv_evaluate_net(net, point));
    }
    return drv_scale_to_length(normal, 1);
}

static struct vector4 evaluate_attribute(const struct driver *driver, const struct patch *patch, unsigned attribute,
                                         uint32_t point_index)
{
    const struct dp2_element *element = &driver->pipeline.tessellator.inputs[attribute];
    const struct control_net *net = &patch->nets[attribute];
    struct domain_point point = driver->tessellator->domain.points[point_index];
    const double *coords = point.coords;
    switch (element->method) {
    case DP2_METHOD_PARTIALU: return drv_evaluate_net(net, point).du;
    case DP2_METHOD_PARTIALV: return drv_evaluate_net(net, point).dv;
    case DP2_METHOD_CROSSUV: return compute_unit_normal(net, point);
    case DP2_METHOD_UV:
        return net->width ? (struct vector4){{coords[0], coords[1]}} : (struct vector4){{coords[1], 1 - coords[0]}};
    case DP2_METHOD_LOOKUP: return drv_make_lookup(driver, patch, point, drv_evaluate_net(net, point).value);
    case DP2_METHOD_LOOKUPPRESAMPLED: return drv_make_presampled_lookup(driver, point_index);
    default: break;
    }
    struct vector4 value = drv_evaluate_net(net, point).value;
    if (!patch->normalizes_normal || !drv_is_plain_element(element, DP2_USAGE_NORMAL))
        return value;
    const double *lengths = patch->normal_lengths;
    return drv_scale_to_length(value, lengths[0] * coords[0] + lengths[1] * coords[1] + lengths[2] * coords[2]);
}

static bool append_vertex(struct driver *driver, const struct patch *patch, uint32_t point_index)
{
    const struct pipeline *pipeline = &driver->pipeline;
    uint8_t *vertex = drv_extend_buffer(driver, &driver->tessellator->vertices, pipeline->tessellator.vertex_bytes);
    if (!vertex)
        return drv_report_out_of_memory(driver, "tessellated vertices");
    FOR_EACH_BIT(attribute, pipeline->tessellator.attribute_mask)
    {
        struct hal_attribute output = pipeline->hal.layout.attributes[attribute];
        struct vector4 value = evaluate_attribute(driver, patch, attribute, point_index);
        /* The sign and payload of a computed NaN depend on the CPU and the compiler. */
        for (size_t i = 0; i <= (size_t)output.type - HAL_FLOAT1; i++)
            memcpy(vertex + output.offset + i * sizeof(float), &(float){isnan(value.c[i]) ? NAN : (float)value.c[i]},
                   sizeof(float));
    }
    driver->tessellator->vertex_count++;
    return true;
}

/* Marks every domain point as absent from the batch. Returns NULL, after a diagnostic, if out of memory. */
static uint16_t *reset_batch_indices(struct driver *driver)
{
    struct tessellator *tessellator = driver->tessellator;
    size_t bytes = tessellator->domain.point_count * sizeof(uint16_t);
    tessellator->batch_indices.size = 0;
    void *indices = drv_extend_buffer(driver, &tessellator->batch_indices, bytes);
    if (indices)
        return memset(indices, 0, bytes);
    drv_report_out_of_memory(driver, "tessellated vertices");
    return NULL;
}

static bool count_patch_work(struct driver *driver, const struct patch *patch)
{
    uint64_t step_count = 0;
    FOR_EACH_BIT(attribute, driver->pipeline.tessellator.attribute_mask)
    {
        uint64_t order = patch->nets[attribute].degree + 1;
        step_count += order * order * (patch->nets[attribute].width ? order + 2 : 1);
    }
    const struct domain *domain = &driver->tessellator->domain;
    return drv_count_work(driver, domain->point_count * step_count * WORK_PER_INTERPOLATION +
                                      (uint64_t)domain->triangle_count * WORK_PER_PRIMITIVE);
}

bool drv_tessellate_patch(struct driver *driver, const struct patch *patch)
{
    struct tessellator *tessellator = driver->tessellator;
    const struct domain *domain = &tessellator->domain;
    if (!drv_build_domain(&tessellator->domain, &patch->domain, drv_is_edge_style_continuous(driver)))
        return drv_report_out_of_memory(driver, "a patch's triangles");
    uint16_t *batch_indices = reset_batch_indices(driver);
    if (!batch_indices || !count_patch_work(driver, patch))
        return false;
    for (uint32_t triangle = 0; triangle < domain->triangle_count; triangle++) {
        if (tessellator->triangle_count == MAX_BATCH_TRIANGLES &&
            !(drv_flush_tessellation(driver) && (batch_indices = reset_batch_indices(driver))))
            return false;
        for (unsigned corner = 0; corner < 3; corner++) {
            uint32_t point_index = domain->triangles[triangle][corner];
            if (!batch_indices[point_index]) {
                if (!append_vertex(driver, patch, point_index))
                    return false;
                batch_indices[point_index] = (uint16_t)tessellator->vertex_count;
            }
            tessellator->indices[3 * tessellator->triangle_count + corner] = batch_indices[point_index] - 1;
        }
        tessellator->triangle_count++;
    }
    return true;
}
