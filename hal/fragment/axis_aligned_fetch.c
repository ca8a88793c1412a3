/* Texture fetches for axis-aligned mappings without perspective, as in sprites, text and video. u then depends only on
 * the column and v only on the row, so each is computed once. */
#include "fragment/pixel_batch.h"

#include <assert.h>

enum { MIN_BLOCKS_PER_TRIANGLE = 6 };

/* Returns true if every quad reads adjacent texels from left to right. */
static bool compute_column_addresses(const struct tile *tile, size_t i, const float *u, const struct bound_sampler *s,
                                     int32_t level, struct texel_address out[TILE_COLUMNS])
{
    const struct triangles *t = &tile->triangles;
    const vf size = splat_size_256ths(s->texels->width[level]), x0 = f_splat(t->x0[i]);
    const vi half = i_splat(s->linear[0] ? 128 : 0), zero = i_splat(0);
    const enum dp2_tex_clamp mode = s->address_mode[0];
    const float first = u[0], slope = u[DDX_OFFSET];
    const size_t remaining = (uint16_t)t->bbox_min[i] / BLOCK_WIDTH, right = (uint16_t)t->bbox_max[i] / BLOCK_WIDTH;
    for (size_t column = remaining; column <= right; column++) {
        vf coord = first + (tile->columns.coord[column] - x0) * slope;
        out[column] = make_texel_address(0, zero, compute_texel_position(coord, size, half, mode), zero);
    }
    for (size_t column = remaining; column <= right; column++)
        FOR_UNROLLED(lane, BLOCK_WIDTH / 2)
            if (out[column].index[4 * lane + 1] - out[column].index[4 * lane] != 1)
                return false;
    return true;
}

/* A triangle's blocks are sorted by row, so `top` and `bottom` bound its rows. */
static void compute_row_addresses(const struct tile *tile, const struct fragment_block *top,
                                  const struct fragment_block *bottom, const float *v, const struct bound_sampler *s,
                                  int32_t level, struct texel_address out[TILE_ROWS])
{
    const vf size = splat_size_256ths(s->texels->height[level]), y0 = f_splat(tile->triangles.y0[top->triangle]);
    const vi half = i_splat(s->linear[0] ? 128 : 0), origin = i_splat(s->texels->origin[level]);
    const enum dp2_tex_clamp mode = s->address_mode[1];
    const float first = v[0], slope = v[DDY_OFFSET];
    for (int row = top->position.row / TABLE_STEP; row <= bottom->position.row / TABLE_STEP; row++) {
        vf coord = first + (tile->rows.coord[row] - y0) * slope;
        out[row] =
            make_texel_address(s->texels->pitch, origin, i_splat(0), compute_texel_position(coord, size, half, mode));
    }
}

static bool is_axis_aligned(const struct pixel_batch *pixels, const float *u, const float *v)
{
    bool axis_aligned = pixels->triangle_count * MIN_BLOCKS_PER_TRIANGLE <= pixels->batch.block_count;
    for (unsigned n = 0; n < pixels->triangle_count && axis_aligned; n++) {
        size_t i = pixels->blocks[pixels->triangle_starts[n]].triangle;
        axis_aligned = get_varying_plane(u, i)[DDY_OFFSET] == 0 && get_varying_plane(v, i)[DDX_OFFSET] == 0;
    }
    return axis_aligned;
}

bool SIMD_NAME(sample_axis_aligned)(struct pixel_batch *pixels, const struct instruction *pair)
{
    const struct instruction *fetch = pair + 1;
    const struct bound_sampler *s = pixels->batch.shader->samplers[fetch->constant[0]];
    const float *u = get_varying_planes(pixels, pair->constant[2]);
    const float *v = get_varying_planes(pixels, pair->constant[2] + 1);
    if (!s->supports_fixed_point || s->needs_lod || s->cube || pixels->test_results || !is_axis_aligned(pixels, u, v))
        return false;
    assert(pair->op == OP_TEXCOORD_PAIR && fetch->op == OP_SAMPLE_COLOR);
    const int32_t level = select_levels(s, i_splat(0)).first[0];
    struct texel_address addresses[BATCH_BLOCKS], rows[TILE_ROWS];
    struct column_address_cache *cache = &pixels->column_cache;
    struct texel_address *columns = cache->addresses;
    const bool linear = s->linear[0];
    bool paired = true;
    for (unsigned n = 0; n < pixels->triangle_count; n++) {
        const struct fragment_block *block = pixels->blocks + pixels->triangle_starts[n],
                                    *end = pixels->blocks + pixels->triangle_starts[n + 1];
        const size_t i = block->triangle;
        if (cache->code != pair || cache->triangle != i) {
            cache->code = pair;
            cache->triangle = i;
            cache->paired = compute_column_addresses(pixels->tile, i, get_varying_plane(u, i), s, level, columns);
        }
        paired &= cache->paired;
        compute_row_addresses(pixels->tile, block, end - 1, get_varying_plane(v, i), s, level, rows);
        for (struct texel_address *address = addresses + pixels->triangle_starts[n]; block < end; block++, address++) {
            /* An address is two vectors. */
            const size_t column = 2 * (size_t)block->position.column, row = 2 * (size_t)block->position.row;
            address->index = (vu)load_table_entry(&columns->index, column) + (vu)load_table_entry(&rows->index, row);
            if (linear)
                address->weights =
                    (vh)(load_table_entry(&columns->weights, column) | load_table_entry(&rows->weights, row));
        }
    }
    SIMD_NAME(filter_texels)
    (s, level, addresses, make_block_mask(pixels->batch.block_count), paired,
     (struct color *)(pixels->batch.registers + fetch->result));
    return true;
}
