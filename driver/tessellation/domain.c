#include "tessellation/domain.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum { MAX_SEGMENTS = MAX_TESSELLATION_LEVEL + 1 };

/* The parameters of the points that divide the range 0 to 1. */
struct partition {
    uint32_t segment_count;
    double parameters[MAX_SEGMENTS + 1];
};

/* The points along one side of the inner grid. */
struct inner_edge {
    uint32_t segment_count;
    uint32_t indices[MAX_SEGMENTS];
};

float drv_clamp_level(double level, bool continuous)
{
    float clamped = level > MAX_TESSELLATION_LEVEL ? MAX_TESSELLATION_LEVEL : level > 1 ? (float)level : 1;
    return continuous ? clamped : floorf(clamped);
}

/* A continuous partition has an odd segment count. The two segments beside the middle one grow from length 0, so no
 * point jumps as `level` changes. Parameters are multiples of 2^-30, which makes 1 - t exact. */
static void build_partition(struct partition *partition, double level, bool continuous)
{
    const double scale = 1 << 30;
    uint32_t count = partition->segment_count = (uint32_t)(continuous ? 2 * ceil((level - 1) / 2) + 1 : level);
    assert(count >= 1 && count <= MAX_SEGMENTS);
    for (uint32_t k = 0; k <= count / 2; k++) {
        double distance = continuous && k == count / 2 ? (level - 1) / 2 : k;
        partition->parameters[k] = floor(distance / level * scale + 0.5) / scale;
        partition->parameters[count - k] = 1 - partition->parameters[k];
    }
}

static void add_point(struct domain *domain, double a, double b, double c)
{
    domain->points[domain->point_count++] = (struct domain_point){{a, b, c}};
}

static void add_triangle(struct domain *domain, uint32_t a, uint32_t b, uint32_t c)
{
    memcpy(domain->triangles[domain->triangle_count++], (uint32_t[]){a, b, c}, sizeof *domain->triangles);
}

static void add_edge_point(struct domain *domain, unsigned edge, double t)
{
    const double triangle_coords[3][3] = {{1 - t, t, 0}, {0, 1 - t, t}, {t, 0, 1 - t}};
    const double rect_coords[4][3] = {{t, 0}, {1, t}, {1 - t, 1}, {0, 1 - t}};
    const double *coords = domain->params.edge_count == 3 ? triangle_coords[edge] : rect_coords[edge];
    add_point(domain, coords[0], coords[1], coords[2]);
}

/* Fills the trapezoid between the patch's `edge` and the parallel side `inner` of the inner grid. */
static void stitch_edge(struct domain *domain, unsigned edge, const struct inner_edge *inner)
{
    struct partition outer;
    build_partition(&outer, domain->params.levels[edge], domain->continuous);
    uint32_t first = domain->point_count;
    for (uint32_t k = 0; k <= outer.segment_count; k++)
        add_edge_point(domain, edge, outer.parameters[k]);
    for (uint32_t i = 0, j = 0; i < outer.segment_count || j < inner->segment_count;) {
        bool outer_midpoint_is_first = (2 * i + 1) * (inner->segment_count + 2) <= (2 * j + 3) * outer.segment_count;
        if (j == inner->segment_count || (i < outer.segment_count && outer_midpoint_is_first)) {
            add_triangle(domain, first + i, first + i + 1, inner->indices[j]);
            i++;
        } else {
            add_triangle(domain, first + i, inner->indices[j + 1], inner->indices[j]);
            j++;
        }
    }
}

static uint32_t get_triangle_grid_index(uint32_t row, uint32_t column)
{
    return row * (row + 1) / 2 + column;
}

/* If the levels differ, the grid omits its outer ring of triangles, and stitch_edge replaces that ring. */
static void build_triangle_domain(struct domain *domain)
{
    const float *levels = domain->params.levels;
    uint32_t margin = levels[0] != levels[1] || levels[0] != levels[2];
    struct partition grid;
    if (margin)
        build_partition(&grid, ceilf(fmaxf(fmaxf(levels[0], levels[1]), fmaxf(levels[2], 3))), false);
    else
        build_partition(&grid, levels[0], domain->continuous);

    uint32_t count = grid.segment_count;
    for (uint32_t row = 0; row <= count; row++) {
        for (uint32_t column = 0; column <= row; column++) {
            double a = grid.parameters[count - row], b = grid.parameters[column], c = grid.parameters[row - column];
            add_point(domain, a / (a + b + c), b / (a + b + c), c / (a + b + c));
        }
    }
    for (uint32_t row = 2 * margin; row < count - margin; row++) {
        for (uint32_t column = margin; column <= row - margin; column++) {
            uint32_t above = get_triangle_grid_index(row, column), below = get_triangle_grid_index(row + 1, column);
            add_triangle(domain, above, below + 1, below);
            if (column < row - margin)
                add_triangle(domain, above, above + 1, below + 1);
        }
    }
    for (unsigned edge = 0; margin && edge < 3; edge++) {
        struct inner_edge inner = {count - 3};
        for (uint32_t k = 0; k <= inner.segment_count; k++) {
            const uint32_t rows[] = {2 + k, count - 1, count - 1 - k}, columns[] = {1 + k, count - 2 - k, 1};
            inner.indices[k] = get_triangle_grid_index(rows[edge], columns[edge]);
        }
        stitch_edge(domain, edge, &inner);
    }
}

/* As build_triangle_domain, but only the levels of opposite edges must be equal for a complete grid. */
static void build_rect_domain(struct domain *domain)
{
    const float *levels = domain->params.levels;
    uint32_t margin = levels[0] != levels[2] || levels[1] != levels[3];
    struct partition u, v;
    build_partition(&u, fmaxf(fmaxf(levels[0], levels[2]), (float)margin + 1), domain->continuous);
    build_partition(&v, fmaxf(fmaxf(levels[1], levels[3]), (float)margin + 1), domain->continuous);

    uint32_t width = u.segment_count, height = v.segment_count, stride = width + 1;
    for (uint32_t row = 0; row <= height; row++)
        for (uint32_t column = 0; column <= width; column++)
            add_point(domain, u.parameters[column], v.parameters[row], 0);
    for (uint32_t row = margin; row < height - margin; row++) {
        for (uint32_t column = margin; column < width - margin; column++) {
            uint32_t above = row * stride + column, below = above + stride;
            add_triangle(domain, above, above + 1, below);
            add_triangle(domain, above + 1, below + 1, below);
        }
    }
    for (unsigned edge = 0; margin && edge < 4; edge++) {
        struct inner_edge inner = {(edge % 2 ? height : width) - 2};
        for (uint32_t k = 0; k <= inner.segment_count; k++) {
            const uint32_t rows[] = {1, 1 + k, height - 1, height - 1 - k};
            const uint32_t columns[] = {1 + k, width - 1, width - 1 - k, 1};
            inner.indices[k] = rows[edge] * stride + columns[edge];
        }
        stitch_edge(domain, edge, &inner);
    }
}

static bool is_built_for(const struct domain *domain, const struct domain_params *params, bool continuous)
{
    bool is_equal = domain->params.edge_count == params->edge_count && domain->continuous == continuous;
    for (unsigned edge = 0; edge < params->edge_count; edge++)
        is_equal &= domain->params.levels[edge] == params->levels[edge];
    return is_equal;
}

bool drv_build_domain(struct domain *domain, const struct domain_params *params, bool continuous)
{
    assert(params->edge_count == 3 || params->edge_count == 4);
    if (is_built_for(domain, params, continuous))
        return true;
    /* A partition has at most 2 segments more than its truncated level. */
    const float *levels = params->levels;
    size_t max_side = (size_t)fmaxf(fmaxf(levels[0], levels[1]), fmaxf(levels[2], levels[3])) + 3;
    size_t max_point_count = max_side * (max_side + 4), max_triangle_count = 2 * max_side * max_side;
    domain->storage.size = 0;
    domain->storage.failed = false;
    void *storage = byte_buffer_extend(&domain->storage, max_point_count * sizeof *domain->points +
                                                             max_triangle_count * sizeof *domain->triangles);
    if (!storage)
        return false;
    domain->params = *params;
    domain->continuous = continuous;
    domain->point_count = domain->triangle_count = 0;
    domain->points = storage;
    domain->triangles = (void *)(domain->points + max_point_count);
    (params->edge_count == 3 ? build_triangle_domain : build_rect_domain)(domain);
    assert(domain->point_count <= max_point_count && domain->triangle_count <= max_triangle_count);
    return true;
}
