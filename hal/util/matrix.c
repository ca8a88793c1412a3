#include "hal_vertex.h"

#include <float.h>
#include <math.h>

struct hal_matrix hal_matrix_multiply(const struct hal_matrix *a, const struct hal_matrix *b)
{
    struct hal_matrix product;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            product.m[i][j] =
                a->m[i][0] * b->m[0][j] + a->m[i][1] * b->m[1][j] + a->m[i][2] * b->m[2][j] + a->m[i][3] * b->m[3][j];
    return product;
}

static inline __attribute__((always_inline)) double compute_cofactor(const float m[4][4], int row, int column)
{
    const float *a = m[(row + 1) % 4], *b = m[(row + 2) % 4], *c = m[(row + 3) % 4];
    int x = (column + 1) % 4, y = (column + 2) % 4, z = (column + 3) % 4;
    double minor = a[x] * ((double)b[y] * c[z] - (double)b[z] * c[y]) +
                   a[y] * ((double)b[z] * c[x] - (double)b[x] * c[z]) +
                   a[z] * ((double)b[x] * c[y] - (double)b[y] * c[x]);
    return (row + column) % 2 ? -minor : minor;
}

struct hal_matrix hal_matrix_invert(const struct hal_matrix *matrix)
{
    double cofactors[16], determinant = 0, sensitivity = 0;
#pragma GCC unroll 16
    for (int i = 0; i < 16; i++) {
        cofactors[i] = compute_cofactor(matrix->m, i / 4, i % 4);
        sensitivity += fabs(matrix->m[i / 4][i % 4] * cofactors[i]);
    }
    for (int j = 0; j < 4; j++)
        determinant += matrix->m[0][j] * cofactors[j];
    /* A relative error of e in each element changes the determinant by up to e * sensitivity. So a product with a
     * singular factor counts as singular, although its rounded elements have an inverse. */
    if (fabs(determinant) <= 2 * FLT_EPSILON * sensitivity)
        return (struct hal_matrix){{{1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}}};

    struct hal_matrix inverse;
    double scale = 1 / determinant;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            inverse.m[j][i] = (float)(cofactors[4 * i + j] * scale);
    return inverse;
}
