/* Evaluates Bezier, B-spline and Catmull-Rom surfaces by repeated linear interpolation. Each step is symmetric in its
 * operands, so two patches compute the same bits on an edge that they traverse in opposite directions. */
#ifndef DRIVER_TESSELLATION_CONTROL_NET_H
#define DRIVER_TESSELLATION_CONTROL_NET_H

#include "dp2_values.h"
#include "tessellation/domain.h"

enum { MAX_PATCH_DEGREE = 5 };

struct vector4 {
    double c[4];
};

/* The control points of one vertex attribute, row by row. A triangle's row r has r + 1 points: row 0 is corner 0, and
 * the last row runs from corner 2 to corner 1. Its corners have the (u, v) coordinates (0, 0), (1, 1) and (0, 1). */
struct control_net {
    const struct vector4 *points;
    unsigned degree;        /* 1 to MAX_PATCH_DEGREE; odd for Catmull-Rom */
    enum dp2_basis basis;   /* of a rectangle; a triangle is always Bezier */
    uint32_t width, height; /* of a rectangle, each above `degree`; 0 for a triangle */
};

struct surface_point {
    struct vector4 value, du, dv;
};

/* Returns the value of `net` at `point`, and its partial derivatives. */
struct surface_point drv_evaluate_net(const struct control_net *net, struct domain_point point);
/* Returns the number of spans that `point_count` control points form in one direction of the rectangle `net`. */
uint32_t drv_count_spans(const struct control_net *net, uint32_t point_count);

/* Returns the number of control points of a triangle of `degree`. */
static inline unsigned drv_count_triangle_points(unsigned degree)
{
    return (degree + 1) * (degree + 2) / 2;
}

/* Returns `a` * `a_weight` + `b` * `b_weight`. */
static inline struct vector4 drv_combine_vectors(struct vector4 a, double a_weight, struct vector4 b, double b_weight)
{
    for (unsigned i = 0; i < 4; i++)
        a.c[i] = a.c[i] * a_weight + b.c[i] * b_weight;
    return a;
}

/* Returns `a` + `b` * `b_weight`. */
static inline struct vector4 drv_add_scaled(struct vector4 a, struct vector4 b, double b_weight)
{
    return drv_combine_vectors(a, 1, b, b_weight);
}

/* Returns the dot product of the first three components of `a` and `b`. */
static inline double drv_compute_dot3(struct vector4 a, struct vector4 b)
{
    return a.c[0] * b.c[0] + a.c[1] * b.c[1] + a.c[2] * b.c[2];
}

/* Returns `vector` with its first three components scaled to `length`, or unchanged if they are all 0. */
struct vector4 drv_scale_to_length(struct vector4 vector, double length);

#endif
