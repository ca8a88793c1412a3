/* Finds the blocks of a tile that each triangle may cover. */
#include "raster/tile.h"

#include <math.h>

enum {
    MAX_SMALL_BLOCKS = LANES == 4 ? 4 : 6, /* every block of such a bounding box is a candidate */
    MAX_MEDIUM_BLOCKS = 16,                /* a larger triangle is faster in its own loop */
};

/* The offsets of a small bounding box's blocks from its first block, indexed by the column count minus 1. */
#define NTH_POSITION(n, columns) ((n) % (columns)*NEXT_COLUMN + (n) / (columns) % MAX_SMALL_BLOCKS * NEXT_ROW)
#define FOUR_POSITIONS(n, c) \
    NTH_POSITION(n, c), NTH_POSITION((n) + 1, c), NTH_POSITION((n) + 2, c), NTH_POSITION((n) + 3, c)
static const vi SMALL_BBOX_OFFSETS[] = {
    {EACH_QUAD(FOUR_POSITIONS, 1)}, {EACH_QUAD(FOUR_POSITIONS, 2)}, {EACH_QUAD(FOUR_POSITIONS, 3)},
    {EACH_QUAD(FOUR_POSITIONS, 4)}, {EACH_QUAD(FOUR_POSITIONS, 5)}, {EACH_QUAD(FOUR_POSITIONS, 6)},
};

/* For each row of a triangle's bounding box, the span of blocks that are not entirely outside an edge. */
struct spans {
    uint32_t rows; /* a bit for each non-empty span */
    bool wide;     /* a span is longer than LANES blocks */
    _Alignas(64) uint32_t first[TILE_ROWS], length[TILE_ROWS];
};

/* Each lane is a row. Rounding is monotonic, so a span's minimum depth is at one of its corners. */
INLINE vmask find_occluded_spans(const struct tile *tile, size_t i, int32_t top, vi start, vi length)
{
    const struct depth_plane plane = get_depth_plane(&tile->triangles, NULL, i);
    vi x_sign = (vi)f_splat(plane.dzdx) >> 31, y_sign = (vi)f_splat(plane.dzdy) >> 31;
    vi x = (start + (length & x_sign)) * BLOCK_WIDTH + x_sign;
    vi y = (LANE_INDEX + top - y_sign) * BLOCK_HEIGHT + y_sign;
    vf z_min = evaluate_depth_plane(&plane, i_to_float(x) - copysignf(tile->max_sample_offset, plane.dzdx),
                                    i_to_float(y) - copysignf(tile->max_sample_offset, plane.dzdy));
    return i_less(i_load(tile->row_hiz_max + top), f_round(z_min));
}

INLINE void find_spans(const struct tile *tile, const struct large_triangle *bounds, struct spans *spans)
{
    const struct triangles *t = &tile->triangles;
    static const float MARGIN = 0.01f; /* covers rounding errors; an extra block is harmless */
    const size_t i = bounds->triangle;
    const int32_t left = bounds->first.column / TABLE_STEP, right = left + (int32_t)bounds->columns - 1;
    const vi top = LANE_INDEX + bounds->first.row / TABLE_STEP;
    vi edge_values[3], lengths = i_splat(0);
    vu position = (vu)top * NEXT_ROW;
    /* The values may wrap in rows below the tile, which are discarded. */
    FOR_UNROLLED(k, 3)
        edge_values[k] = i_wrap_add(i_splat(t->max_c[k][i]), i_wrap_mul(top, i_splat(t->b[k][i] * BLOCK_HEIGHT)));

    const bool tests_hiz = tile->state->hiz_reject && !bounds->hiz_accepted;
    uint64_t rows = 0;
    for (uint32_t row = 0; row < bounds->rows; row += LANES, position += LANES * NEXT_ROW) {
        vf from = f_splat((float)left), to = f_splat((float)right);
        FOR_UNROLLED(k, 3) {
            /* An edge limits one end of the span. For the other end it yields 0 or NaN, which have no effect. */
            vi is_left_edge = ~(i_splat(t->a[k][i]) >> 31);
            vi crossing = (vi)(i_to_float(edge_values[k]) * t->column_scale[k][i]);
            from = f_max((vf)(crossing & is_left_edge), from);
            to = f_min((vf)(crossing | is_left_edge), to);
            edge_values[k] = i_wrap_add(edge_values[k], i_splat(t->b[k][i] * (BLOCK_HEIGHT * LANES)));
        }
        vi start = f_truncate(f_min(from, f_splat(TILE_COLUMNS)) + (1 - MARGIN));
        vi length = f_truncate(f_max(to, f_splat(-1)) + (1 + MARGIN)) - start;
        i_store(spans->first + row, (vi)(position + (vu)start * NEXT_COLUMN));
        i_store(spans->length + row, length);
        vmask visible = i_less(i_splat(0), length);
        if (tests_hiz)
            visible &= mask_not(find_occluded_spans(tile, i, top[0] + (int32_t)row, start, length));
        rows |= (uint64_t)mask_bits(visible) << row;
        lengths = (vi)s_max((vs)lengths, (vs)length);
    }
    spans->rows = (uint32_t)(rows & ((UINT64_C(1) << bounds->rows) - 1));
    spans->wide = LANES < TILE_COLUMNS && mask_any(i_less(i_splat(LANES), lengths));
}

INLINE union block_position *list_spans(const struct spans *spans, union block_position *next, int vectors)
{
    for (uint32_t rows = spans->rows; rows; rows &= rows - 1) {
        size_t n = (size_t)__builtin_ctz(rows);
        FOR_UNROLLED(part, vectors)
            i_store(next + (size_t)part * LANES, (vi)(spans->first[n] + (vu)(LANE_INDEX + part * LANES) * NEXT_COLUMN));
        next += spans->length[n];
    }
    return next;
}

static void traverse_large_triangle(struct tile *tile, const struct triangle_group *group, int lane)
{
    struct large_triangle large = {
        .triangle = group->first + (unsigned)lane,
        .first.word = (uint32_t)group->first_position[lane],
        .columns = (uint32_t)group->columns[lane],
        .rows = (uint32_t)group->rows[lane],
        .count = (uint32_t)group->block_counts[lane],
        .needs_general_coverage = group->needs_general_coverage >> lane & 1,
        .hiz_accepted = group->hiz_accepted >> lane & 1,
    };
    if (!(group->fully_covered >> lane & 1)) {
        struct spans spans;
        find_spans(tile, &large, &spans);
        union block_position *first = tile->candidates + tile->candidate_count;
        union block_position *end =
            spans.wide ? list_spans(&spans, first, TILE_COLUMNS / LANES) : list_spans(&spans, first, 1);
        large.positions = first;
        large.count = (uint32_t)(end - first);
    }
    if (!large.positions || large.count > MAX_MEDIUM_BLOCKS) {
        SIMD_NAME(rasterize_large_triangle)(tile, &large);
        return;
    }
    FOR_UNROLLED(part, MAX_MEDIUM_BLOCKS / LANES)
        i_store(tile->candidate_triangles + tile->candidate_count + (size_t)part * LANES,
                i_splat((int32_t)large.triangle));
    tile->candidate_count += large.count;
    tile->needs_general_coverage |= large.needs_general_coverage;
}

void SIMD_NAME(traverse_triangles)(struct tile *tile, const struct triangle_group *group, unsigned lanes)
{
    if (tile->candidate_count > MAX_CANDIDATES - LANES * MAX_MEDIUM_BLOCKS)
        SIMD_NAME(rasterize_candidates)(tile);
    const unsigned small = lanes & mask_bits(i_less(group->block_counts, i_splat(MAX_SMALL_BLOCKS + 1)));
    while (lanes) {
        unsigned large = lanes & ~small, leading_small = lanes & ((large & -large) - 1);
        size_t count = tile->candidate_count;
        lanes &= ~leading_small;
        tile->needs_general_coverage |= leading_small & group->needs_general_coverage;
        for (; leading_small; leading_small &= leading_small - 1) {
            int lane = __builtin_ctz(leading_small);
            i_store(tile->candidates + count,
                    group->first_position[lane] + SMALL_BBOX_OFFSETS[group->columns[lane] - 1]);
            i_store(tile->candidate_triangles + count, i_splat((int32_t)group->first + lane));
            count += (size_t)group->block_counts[lane];
        }
        tile->candidate_count = (unsigned)count;
        if (large)
            traverse_large_triangle(tile, group, __builtin_ctz(large));
        lanes &= lanes - 1;
    }
}
