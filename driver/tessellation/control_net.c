#include "tessellation/control_net.h"

#include <assert.h>
#include <math.h>

enum { MAX_TRIANGLE_POINTS = (MAX_PATCH_DEGREE + 1) * (MAX_PATCH_DEGREE + 2) / 2 };

struct curve_point {
    struct vector4 value, derivative;
};

/* A parameter within one span of a curve. */
struct span_parameter {
    uint32_t first_point, span_count;
    double t;
};

struct vector4 drv_scale_to_length(struct vector4 vector, double length)
{
    double old_length = sqrt(drv_compute_dot3(vector, vector));
    for (unsigned i = 0; i < 3 && old_length > 0; i++)
        vector.c[i] = vector.c[i] / old_length * length;
    return vector;
}

/* De Casteljau's algorithm. Before its last step, three points remain, which span the tangent plane. */
static struct surface_point evaluate_triangle(const struct control_net *net, const double weights[3])
{
    struct vector4 points[MAX_TRIANGLE_POINTS];
    memcpy(points, net->points, drv_count_triangle_points(net->degree) * sizeof *points);
    struct surface_point result = {0};
    for (unsigned row_count = net->degree; row_count; row_count--) {
        if (row_count == 1) {
            result.du = drv_combine_vectors(points[2], net->degree, points[1], -(double)net->degree);
            result.dv = drv_combine_vectors(points[1], net->degree, points[0], -(double)net->degree);
        }
        for (unsigned row = 0, i = 0; row < row_count; row++)
            for (unsigned column = 0; column <= row; column++, i++)
                points[i] = drv_add_scaled(drv_combine_vectors(points[i], weights[0], points[i + row + 2], weights[1]),
                                           points[i + row + 1], weights[2]);
    }
    result.value = points[0];
    return result;
}

uint32_t drv_count_spans(const struct control_net *net, uint32_t point_count)
{
    assert(point_count > net->degree);
    return net->basis == DP2_BASIS_BEZIER ? (point_count - 1) / net->degree : point_count - net->degree;
}

static struct span_parameter find_span(const struct control_net *net, uint32_t point_count, double parameter)
{
    uint32_t span_count = drv_count_spans(net, point_count);
    uint32_t span = parameter < 1 ? (uint32_t)(parameter * span_count) : span_count - 1;
    return (struct span_parameter){net->basis == DP2_BASIS_BEZIER ? span * net->degree : span, span_count,
                                   parameter * span_count - span};
}

/* The interval, in units of spans from the current span's start, over which a step interpolates two adjacent points. */
struct knot_interval {
    int start, length;
};

/* De Casteljau's intervals for Bezier, and de Boor's for uniform B-splines. Catmull-Rom takes Neville's for the first
 * half of the steps, and de Boor's for the rest (Barry and Goldman, 1988). */
static struct knot_interval get_knot_interval(const struct control_net *net, int step, int index)
{
    int degree = (int)net->degree;
    if (net->basis == DP2_BASIS_BEZIER)
        return (struct knot_interval){0, 1};
    if (net->basis == DP2_BASIS_CATMULL_ROM && step <= degree / 2)
        return (struct knot_interval){index - degree / 2, step + 1};
    return (struct knot_interval){index + 1 - (degree - step), degree - step};
}

/* Evaluates the span that the `net->degree` + 1 `controls` define. The derivative is for the whole curve's parameter.
 */
static struct curve_point evaluate_curve(const struct control_net *net, const struct vector4 *controls,
                                         struct span_parameter parameter)
{
    struct curve_point points[MAX_PATCH_DEGREE + 1] = {0};
    int degree = (int)net->degree;
    for (int i = 0; i <= degree; i++)
        points[i].value = controls[i];
    for (int step = 0; step < degree; step++) {
        for (int i = 0; i < degree - step; i++) {
            struct knot_interval interval = get_knot_interval(net, step, i);
            double left = (interval.start + interval.length - parameter.t) / interval.length;
            double right = (parameter.t - interval.start) / interval.length;
            points[i].derivative =
                drv_add_scaled(drv_combine_vectors(points[i].derivative, left, points[i + 1].derivative, right),
                               drv_add_scaled(points[i + 1].value, points[i].value, -1),
                               (double)parameter.span_count / interval.length);
            points[i].value = drv_combine_vectors(points[i].value, left, points[i + 1].value, right);
        }
    }
    return points[0];
}

static struct surface_point evaluate_rect(const struct control_net *net, const double coords[2])
{
    struct span_parameter u = find_span(net, net->width, coords[0]), v = find_span(net, net->height, coords[1]);
    struct vector4 values[MAX_PATCH_DEGREE + 1], u_derivatives[MAX_PATCH_DEGREE + 1];
    for (size_t row = 0; row <= net->degree; row++) {
        struct curve_point point =
            evaluate_curve(net, net->points + (v.first_point + row) * net->width + u.first_point, u);
        values[row] = point.value;
        u_derivatives[row] = point.derivative;
    }
    struct curve_point point = evaluate_curve(net, values, v);
    return (struct surface_point){point.value, evaluate_curve(net, u_derivatives, v).value, point.derivative};
}

struct surface_point drv_evaluate_net(const struct control_net *net, struct domain_point point)
{
    assert(net->degree >= 1 && net->degree <= MAX_PATCH_DEGREE);
    return net->width ? evaluate_rect(net, point.coords) : evaluate_triangle(net, point.coords);
}
