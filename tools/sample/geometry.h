/* Vectors and matrices in Direct3D's convention: left-handed, y up, row vectors. */
#ifndef SAMPLE_GEOMETRY_H
#define SAMPLE_GEOMETRY_H

#include <math.h>

#define TAU 6.2831853f

struct vector {
    float x, y, z;
};

struct matrix {
    float m[4][4];
};

/* Returns `a` + `b` * `scale`. */
static inline struct vector add_scaled(struct vector a, struct vector b, float scale)
{
    return (struct vector){a.x + b.x * scale, a.y + b.y * scale, a.z + b.z * scale};
}

/* Returns the dot product of `a` and `b`. */
static inline float dot(struct vector a, struct vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* Returns the cross product of `a` and `b`. */
static inline struct vector cross(struct vector a, struct vector b)
{
    return (struct vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* Returns `a` scaled to unit length; zero stays zero. */
static inline struct vector normalize(struct vector a)
{
    return add_scaled((struct vector){0}, a, 1 / fmaxf(sqrtf(dot(a, a)), 1e-20f));
}

/* Returns the point at `turns` revolutions from the x axis, on a horizontal circle of `radius` at height `y`. */
static inline struct vector get_circle_point(float radius, float turns, float y)
{
    return (struct vector){radius * cosf(turns * TAU), y, radius * sinf(turns * TAU)};
}

/* Returns the transform that applies `a`, then `b`. */
static inline struct matrix multiply_matrices(struct matrix a, struct matrix b)
{
    struct matrix product = {0};
    for (int row = 0; row < 4; row++) {
        for (int column = 0; column < 4; column++) {
            for (int k = 0; k < 4; k++)
                product.m[row][column] += a.m[row][k] * b.m[k][column];
        }
    }
    return product;
}

/* Returns the transform that scales by `scale`, then translates to `position`. */
static inline struct matrix make_scale_translation(float scale, struct vector position)
{
    return (struct matrix){{{scale}, {0, scale}, {0, 0, scale}, {position.x, position.y, position.z, 1}}};
}

/* Returns the rotation by `turns` revolutions about `axis` (0 to 2 for x to z). */
static inline struct matrix make_rotation(int axis, float turns)
{
    struct matrix result = make_scale_translation(1, (struct vector){0});
    int a = (axis + 1) % 3, b = (axis + 2) % 3;
    result.m[a][a] = result.m[b][b] = cosf(turns * TAU);
    result.m[a][b] = sinf(turns * TAU);
    result.m[b][a] = -result.m[a][b];
    return result;
}

/* Returns the view matrix of a camera at `eye` that looks at `target`. */
static inline struct matrix make_view_matrix(struct vector eye, struct vector target)
{
    struct vector z = normalize(add_scaled(target, eye, -1));
    struct vector x = normalize(cross((struct vector){0, 1, 0}, z)), y = cross(z, x);
    return (struct matrix){
        {{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}, {-dot(x, eye), -dot(y, eye), -dot(z, eye), 1}}};
}

#endif
