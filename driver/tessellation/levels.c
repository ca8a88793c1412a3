/* Computes the tessellation level of each edge, from its segment count and the adaptive tessellation states. */
#include "tessellation/tessellator.h"

#include <math.h>

enum { PATCH_EDGE_CONTINUOUS = 1 };

bool drv_is_edge_style_continuous(const struct driver *driver)
{
    return driver->context->state.render[DP2_RS_PATCHEDGESTYLE] == PATCH_EDGE_CONTINUOUS;
}

/* A vendor's code in a state is not a coefficient. With NVDB, ADAPTIVETESS_Z and _W hold the depth bounds. */
static struct vector4 get_depth_coefficients(const struct driver_state *state)
{
    struct vector4 coefficients = {{0, 0, 1, 0}};
    if (state->render[DP2_RS_ADAPTIVETESS_X] == DP2_FOURCC('N', 'V', 'D', 'B'))
        return coefficients;
    for (unsigned i = 0; i < 4; i++)
        coefficients.c[i] = drv_get_float_render_state(state, DP2_RS_ADAPTIVETESS_X + i);
    if (state->render[DP2_RS_ADAPTIVETESS_Y] == DP2_FOURCC('A', 'T', 'O', 'C'))
        coefficients.c[1] = 0;
    return coefficients;
}

double drv_compute_level_scale(const struct driver *driver, const struct vertex_data *vertex)
{
    const struct tessellator_layout *layout = &driver->pipeline.tessellator;
    struct vector4 coefficients = get_depth_coefficients(&driver->context->state);
    struct vector4 position = drv_decode_element(&layout->position, vertex);
    double factor = layout->factor.type == DP2_DECL_UNUSED ? 1 : drv_decode_element(&layout->factor, vertex).c[0];
    return factor / (drv_compute_dot3(position, coefficients) + position.c[3] * coefficients.c[3]);
}

double drv_clamp_adaptive_level(const struct driver *driver, double level)
{
    const struct driver_state *state = &driver->context->state;
    double min_level = drv_clamp_level(drv_get_float_render_state(state, DP2_RS_MINTESSELLATIONLEVEL), true);
    double max_level = drv_clamp_level(drv_get_float_render_state(state, DP2_RS_MAXTESSELLATIONLEVEL), true);
    return fmax(level >= 0 && level < max_level ? level : max_level, min_level);
}

struct domain_params drv_compute_edge_levels(const struct driver *driver, unsigned edge_count, const float segments[],
                                             const double corner_scales[])
{
    struct domain_params params = {edge_count};
    for (unsigned edge = 0; edge < edge_count; edge++) {
        double level = segments[edge];
        if (driver->context->state.render[DP2_RS_ENABLEADAPTIVETESSELLATION])
            level = drv_clamp_adaptive_level(
                driver, level * (corner_scales[edge] + corner_scales[(edge + 1) % edge_count]) / 2);
        params.levels[edge] = drv_clamp_level(level, drv_is_edge_style_continuous(driver));
    }
    return params;
}
