/* Rectangular and triangular patches. Every attribute uses the patch's basis and degree. */
#include "dispatch/work_limit.h"
#include "tessellation/tessellator.h"

static struct vertex_data get_vertex_data(const struct patch_object *object, size_t index)
{
    struct vertex_data vertex;
    for (unsigned i = 0; i < HAL_MAX_STREAMS; i++) {
        vertex.bytes[i] = object->vertices + index * object->vertex_bytes + object->stream_offsets[i];
        vertex.sizes[i] = object->stream_bytes[i];
    }
    return vertex;
}

/* Returns the index of the control vertex that is nearest to `corner` of the surface. */
static uint32_t get_corner_vertex(const struct patch_object *object, const struct control_net *net, unsigned corner)
{
    if (object->edge_count == 3)
        return corner ? object->vertex_count - 1 - (corner - 1) * object->degree : 0;
    bool is_bezier = object->basis == DP2_BASIS_BEZIER;
    uint32_t inset = is_bezier ? 0 : object->degree / 2;
    uint32_t right = is_bezier ? drv_count_spans(net, net->width) * net->degree : net->width - 1 - inset;
    uint32_t bottom = is_bezier ? drv_count_spans(net, net->height) * net->degree : net->height - 1 - inset;
    return (corner >= 2 ? bottom : inset) * net->width + (corner == 1 || corner == 2 ? right : inset);
}

static struct domain_params compute_levels(const struct driver *driver, const struct patch_object *object,
                                           const struct control_net *net, const float *segments)
{
    float edge_segments[4];
    double corner_scales[4];
    for (unsigned corner = 0; corner < object->edge_count; corner++) {
        struct vertex_data vertex = get_vertex_data(object, get_corner_vertex(object, net, corner));
        corner_scales[corner] = drv_compute_level_scale(driver, &vertex);
        edge_segments[corner] = segments ? segments[corner]
                                : object->has_segments
                                    ? object->segments[corner]
                                    : drv_get_float_render_state(&driver->context->state, DP2_RS_PATCHSEGMENTS);
    }
    return drv_compute_edge_levels(driver, object->edge_count, edge_segments, corner_scales);
}

bool drv_tessellate_rt_patch(struct driver *driver, const struct patch_draw *draw)
{
    const struct patch_object *object = draw->object;
    const struct tessellator_layout *layout = &driver->pipeline.tessellator;
    size_t point_count = (size_t)object->vertex_count * __builtin_popcount(layout->attribute_mask);
    if (!drv_count_work(driver, (uint64_t)point_count * WORK_PER_CONTROL_POINT))
        return false;
    struct byte_buffer *storage = &driver->tessellator->control_points;
    storage->size = 0;
    struct vector4 *points = (void *)drv_extend_buffer(driver, storage, (point_count + 1) * sizeof *points);
    if (!points)
        return drv_report_out_of_memory(driver, "a patch's control points");

    struct control_net net = {NULL, object->degree, object->basis, object->width, object->height};
    struct patch patch = {.domain = compute_levels(driver, object, &net, draw->has_segments ? draw->segments : NULL)};
    FOR_EACH_BIT(attribute, layout->attribute_mask)
    {
        const struct dp2_element *element = &layout->inputs[attribute];
        net.points = points;
        patch.nets[attribute] = net;
        for (uint32_t index = 0; index < object->vertex_count; index++) {
            struct vertex_data vertex = get_vertex_data(object, index);
            *points++ = drv_decode_element(element, &vertex);
        }
    }
    return drv_tessellate_patch(driver, &patch);
}
