#include "tessellation/tessellator.h"

/* Returns the plain element of `layout` with `usage`, and marks its stream as read. */
static struct dp2_element select_element(struct pipeline *pipeline, const struct dp2_vertex_layout *layout,
                                         enum dp2_usage usage)
{
    for (const struct dp2_element *element = layout->elements; element < layout->elements + layout->count; element++) {
        if (drv_is_plain_element(element, usage) && element->type != DP2_DECL_UNUSED) {
            pipeline->stream_mask |= 1u << element->stream;
            return *element;
        }
    }
    return (struct dp2_element){.type = DP2_DECL_UNUSED};
}

static unsigned count_output_components(const struct dp2_element *element)
{
    switch (element->method) {
    case DP2_METHOD_DEFAULT: return drv_count_element_components(element->type);
    case DP2_METHOD_UV: return 2;
    case DP2_METHOD_LOOKUP:
    case DP2_METHOD_LOOKUPPRESAMPLED: return 4;
    default: return 3;
    }
}

static void build_output_layout(struct pipeline *pipeline)
{
    struct tessellator_layout *tessellator = &pipeline->tessellator;
    tessellator->vertex_bytes = 0;
    FOR_EACH_BIT(attribute, tessellator->attribute_mask)
    {
        struct dp2_element *element = &tessellator->inputs[attribute];
        /* Fixed function reads the bytes of a D3DCOLOR as integer matrix indices. */
        if (!pipeline->vertex_shader && attribute == HAL_IN_BLEND_INDICES && element->type == DP2_DECL_D3DCOLOR)
            element->type = DP2_DECL_UBYTE4;
        unsigned component_count = count_output_components(element);
        pipeline->hal.layout.attributes[attribute] =
            (struct hal_attribute){HAL_ABSENT + component_count, 0, tessellator->vertex_bytes};
        tessellator->vertex_bytes += component_count * sizeof(float);
        if (!component_count)
            tessellator->attribute_mask &= ~(1u << attribute);
    }
    /* A vertex shader may have no inputs, but a stream cannot be empty. */
    if (!tessellator->vertex_bytes)
        tessellator->vertex_bytes = sizeof(float);
}

void drv_build_tessellator_layout(struct driver *driver, const struct dp2_vertex_layout *layout)
{
    struct pipeline *pipeline = &driver->pipeline;
    struct tessellator_layout *tessellator = &pipeline->tessellator;
    const struct driver_state *state = &driver->context->state;
    tessellator->lookup_mask = 0;
    FOR_EACH_BIT(attribute, tessellator->attribute_mask)
    {
        tessellator->lookup_mask |= (uint32_t)(tessellator->inputs[attribute].method >= DP2_METHOD_LOOKUP) << attribute;
    }
    tessellator->draws_n_patches =
        !layout->transformed && (drv_get_float_render_state(state, DP2_RS_PATCHSEGMENTS) > 1 ||
                                 state->render[DP2_RS_ENABLEADAPTIVETESSELLATION] || tessellator->lookup_mask);
    tessellator->is_active =
        pipeline->source.kind == FROM_PATCH || (tessellator->draws_n_patches && pipeline->source.is_triangles);
    if (!tessellator->is_active)
        return;
    tessellator->position = select_element(pipeline, layout, DP2_USAGE_POSITION);
    tessellator->normal = select_element(pipeline, layout, DP2_USAGE_NORMAL);
    tessellator->factor = select_element(pipeline, layout, DP2_USAGE_TESSFACTOR);
    build_output_layout(pipeline);
}
