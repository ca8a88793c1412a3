/* The state of one tile. Primitives are set up a vector at a time, rasterized to fragment blocks, and shaded in
 * batches. Each sample has its own array of fragment blocks with matching indices, so one program run serves all
 * samples. */
#ifndef HAL_RASTER_TILE_H
#define HAL_RASTER_TILE_H

#include "device/kernel_table.h"
#include "shader/interpreter.h"

enum {
    TILE_BLOCKS = TILE_PIXELS / LANES,
    TILE_COLUMNS = TILE_SIZE / BLOCK_WIDTH,
    TILE_ROWS = TILE_SIZE / BLOCK_HEIGHT,
    LAST_PIXEL = (TILE_SIZE - 1) * 0x10001, /* as x | y << 16 */
    MAX_TRIANGLES = 512,                    /* set up and not yet shaded */
    TRIANGLE_SLOTS = MAX_TRIANGLES + 16,    /* so that one triangle's fields fall in different cache sets */
    MAX_CANDIDATES = 512,
    MAX_FRAGMENT_BLOCKS = 12 * TILE_BLOCKS,
    MAX_RUNS = 256,
    EDGE_HIGH_SHIFT = 15 - TILE_SHIFT, /* the largest that keeps a shifted pixel coordinate in a signed half */
};

/* The position of a block in the tile, prescaled for addressing. Add NEXT_COLUMN or NEXT_ROW to `word` to move it. */
union block_position {
    struct {
        uint8_t column, row; /* multiplied by TABLE_STEP */
        uint16_t offset;     /* in bytes, within a plane of words */
    };
    uint32_t word;
};

enum {
    TABLE_UNIT = 8, /* the largest scale factor in an x86 address */
    TABLE_STEP = sizeof(vi) / TABLE_UNIT,
    NEXT_COLUMN = TABLE_STEP | sizeof(vi) << 16,
    NEXT_ROW = TABLE_STEP << 8 | TILE_COLUMNS * sizeof(vi) << 16,
};

/* One triangle's coverage mask in one block. */
struct fragment_block {
    uint16_t mask, triangle;
    union block_position position;
};

/* Consecutive fragment blocks with one state. */
struct state_run {
    const struct pixel_state *state;
    uint32_t first, end;
};

/* A value's partial derivatives, per pixel. */
struct gradient {
    float x[TRIANGLE_SLOTS], y[TRIANGLE_SLOTS];
};

/* Per-sample setup: the edge constants and the first vertex, relative to the sample's position. */
struct sample_setup {
    int32_t c[3][TRIANGLE_SLOTS];
    float x0[TRIANGLE_SLOTS], y0[TRIANGLE_SLOTS];
};

/* Positions are in pixels from the tile's origin. An edge function is a * x + b * y + c, and is non-negative inside. */
struct triangles {
    _Alignas(64) const struct primitive *primitive[TRIANGLE_SLOTS];
    int32_t a[3][TRIANGLE_SLOTS], b[3][TRIANGLE_SLOTS];
    /* The coefficients as pairs of signed halves: a is the low half of ab plus that of ab_high << EDGE_HIGH_SHIFT, and
     * b likewise with the high halves. */
    int32_t ab[3][TRIANGLE_SLOTS], ab_high[3][TRIANGLE_SLOTS];
    int32_t max_c[3][TRIANGLE_SLOTS];      /* c at the sample of a block that maximizes the edge function */
    float column_scale[3][TRIANGLE_SLOTS]; /* converts an edge's value at column 0 to the block column of its zero */
    int32_t bbox_min[TRIANGLE_SLOTS], bbox_max[TRIANGLE_SLOTS];
    float x0[TRIANGLE_SLOTS], y0[TRIANGLE_SLOTS], z0[TRIANGLE_SLOTS], z_min[TRIANGLE_SLOTS], z_max[TRIANGLE_SLOTS];
    float rhw0[TRIANGLE_SLOTS];
    struct gradient z, rhw;
    /* The barycentric weights of vertices 1 and 2 are weight[k] / divisor, which is 0 / 1 at vertex 0. */
    struct gradient weight[2], divisor;
    struct sample_setup sample_setups[MAX_SAMPLES];
};

/* Four varyings of a triangle: their values at its first vertex, and their gradients. */
struct varyings {
    quad_f first, x, y;
};

/* The output of triangle setup for one vector of triangles. */
struct triangle_group {
    unsigned first; /* the first lane's triangle */
    /* Lane bitmasks. `needs_general_coverage`: needs the bounding box test, or an edge coefficient exceeds 16 bits.
     * `fully_covered`: covers every block of its bounding box. `hiz_accepted`: certain to pass the depth test. */
    unsigned visible_mask, needs_general_coverage, fully_covered, hiz_accepted;
    vi first_position, columns, rows, block_counts;
    vi z_min, z_max; /* the depth range within the bounding box */
};

/* One lane of a group. */
struct large_triangle {
    uint32_t triangle;
    union block_position first;
    uint32_t columns, rows, count;
    const union block_position *positions; /* the blocks to test, or NULL if the triangle is fully covered */
    bool needs_general_coverage, hiz_accepted;
};

/* The pixel coordinates of each block column or row: as floats, and packed as one half of x | y << 16. */
struct coord_table {
    vf coord[TILE_SIZE / 2];
    vi packed[TILE_SIZE / 2];
};

/* One sample's planes of the targets, and its fragment blocks. */
struct tile_sample {
    unsigned index;
    uint8_t *color[HAL_MAX_TARGETS], *stencil;
    vi *depth;
    struct fragment_block *blocks;
};

struct tile {
    struct worker *worker;
    const struct pass_targets *targets;
    int32_t left, top;
    struct tile_sample samples[MAX_SAMPLES], *samples_end;
    float max_sample_offset; /* in pixels */
    bool failed, color_cached;

    /* Hierarchical Z: bounds of all depths in the tile. `hiz_max` is recomputed after enough blocks are written. */
    int32_t hiz_min, hiz_max;
    int32_t row_hiz_max[TILE_ROWS + LANES]; /* the maximum depth of each row of blocks */
    unsigned blocks_written;

    unsigned triangle_count, candidate_count, block_count, run_count;
    unsigned tested_count;           /* blocks from `block_count` up to here are tested but not committed */
    const struct pixel_state *state; /* of the uncommitted blocks and the candidates */
    bool needs_general_coverage;     /* true if any candidate's triangle needs it */

    struct coord_table columns, rows;
    struct triangles triangles;
    /* The blocks that small triangles may cover, and each block's triangle. A large triangle's blocks follow them. */
    union block_position candidates[MAX_CANDIDATES + TILE_BLOCKS + TILE_COLUMNS];
    uint32_t candidate_triangles[MAX_CANDIDATES + LANES];
    struct state_run runs[MAX_RUNS];
    struct varyings varyings[HAL_VARYING_SLOTS][TRIANGLE_SLOTS]; /* computed when a triangle is shaded */
    struct fragment_block blocks[][MAX_FRAGMENT_BLOCKS];         /* one array for each sample */
};

// NOLINTBEGIN(bugprone-macro-parentheses): declares the name
#define FOR_EACH_SAMPLE(name, tile) \
    for (const struct tile_sample *name = (tile)->samples; name < (tile)->samples_end; name++)
// NOLINTEND(bugprone-macro-parentheses)

INLINE bool is_multisampled(const struct tile *tile)
{
    return tile->samples_end > tile->samples + 1;
}

/* Sets up the LANES primitives in `tile->triangles.primitive` from index `first`, and fills `group`. If
 * `group->visible_mask` is 0, the remaining outputs are undefined. */
void SIMD_NAME(setup_triangles)(struct tile *tile, unsigned first, struct triangle_group *group);
/* Finds the blocks that the triangles in the `lanes` bitmask of `group` may cover. Queues those of small triangles as
 * candidates, and rasterizes large triangles immediately. */
void SIMD_NAME(traverse_triangles)(struct tile *tile, const struct triangle_group *group, unsigned lanes);
/* Tests the candidates of `tile`, and commits every tested block that has a passing pixel. */
void SIMD_NAME(rasterize_candidates)(struct tile *tile);
/* Tests the candidates of `tile`, then the blocks of `large`. May leave the results uncommitted. */
void SIMD_NAME(rasterize_large_triangle)(struct tile *tile, const struct large_triangle *large);
/* Removes the fragment blocks in [`first`, `end`) that are empty in every sample. Returns the new end. */
uint32_t SIMD_NAME(compact_blocks)(struct tile *tile, uint32_t first, uint32_t end);
/* Shades and removes all fragment blocks of `tile`, which must be committed. Sets `tile->failed` if out of memory. */
void SIMD_NAME(shade_blocks)(struct tile *tile);

/* Returns a word with the mask of `block` in its low bits, which can be broadcast directly from memory. */
INLINE uint32_t load_mask_word(const struct fragment_block *block)
{
    uint32_t word;
    memcpy(&word, block, sizeof word);
    return word;
}

INLINE vi *get_block_address(void *plane, const union block_position *position)
{
    return (vi *)((uint8_t *)plane + position->offset);
}

INLINE uint8_t *get_stencil_address(uint8_t *plane, const union block_position *position)
{
    return plane + position->offset / sizeof(uint32_t);
}

INLINE vi load_table_entry(const void *table, size_t step)
{
    return *(const vi *)((const uint8_t *)table + step * TABLE_UNIT);
}

/* Returns each lane's pixel in the block at `position`, as x | y << 16. */
INLINE vi get_packed_coords(const struct tile *tile, const union block_position *position)
{
    return load_table_entry(tile->columns.packed, position->column) |
           load_table_entry(tile->rows.packed, position->row);
}

INLINE vf get_block_x(const struct tile *tile, const union block_position *position)
{
    return (vf)load_table_entry(tile->columns.coord, position->column);
}

INLINE vf get_block_y(const struct tile *tile, const union block_position *position)
{
    return (vf)load_table_entry(tile->rows.coord, position->row);
}

/* Returns the lanes of `pixels` from `bbox_min` to `bbox_max`, inclusive. All are packed as x | y << 16. */
INLINE vmask test_bbox(vi pixels, int32_t bbox_min, int32_t bbox_max)
{
    return i_equal((vi)s_min(s_max((vs)pixels, (vs)i_splat(bbox_min)), (vs)i_splat(bbox_max)), pixels);
}

/* The offset from a triangle's first vertex to each pixel. Planes are evaluated from it, never incrementally. */
struct pixel_offset {
    vf x, y;
};

INLINE vf evaluate_gradient(const struct gradient *gradient, size_t i, struct pixel_offset offset)
{
    return offset.x * gradient->x[i] + offset.y * gradient->y[i];
}

/* In units of the targets' depth_scale. */
struct depth_plane {
    float x0, y0, z0, dzdx, dzdy, z_min, z_max;
};

/* Returns the depth plane of triangle `i` at `setup`, or at the pixel centres if `setup` is NULL. */
INLINE struct depth_plane get_depth_plane(const struct triangles *t, const struct sample_setup *setup, size_t i)
{
    return (struct depth_plane){setup ? setup->x0[i] : t->x0[i],
                                setup ? setup->y0[i] : t->y0[i],
                                t->z0[i],
                                t->z.x[i],
                                t->z.y[i],
                                t->z_min[i],
                                t->z_max[i]};
}

INLINE vf evaluate_depth_plane(const struct depth_plane *plane, vf x, vf y)
{
    vf z = (x - plane->x0) * plane->dzdx + (y - plane->y0) * plane->dzdy + plane->z0;
    return f_clamp(z, f_splat(plane->z_min), f_splat(plane->z_max));
}

INLINE vf interpolate_depth(const struct tile *tile, const struct sample_setup *setup,
                            const union block_position *position, size_t i)
{
    struct depth_plane plane = get_depth_plane(&tile->triangles, setup, i);
    return evaluate_depth_plane(&plane, get_block_x(tile, position), get_block_y(tile, position));
}

INLINE struct pixel_offset get_pixel_offset(const struct tile *tile, const struct sample_setup *setup,
                                            const union block_position *position, size_t i)
{
    struct depth_plane plane = get_depth_plane(&tile->triangles, setup, i);
    return (struct pixel_offset){get_block_x(tile, position) - plane.x0, get_block_y(tile, position) - plane.y0};
}

INLINE vf interpolate_w(const struct tile *tile, const struct sample_setup *setup, const union block_position *position,
                        size_t i)
{
    return 1 / (evaluate_gradient(&tile->triangles.rhw, i, get_pixel_offset(tile, setup, position, i)) +
                tile->triangles.rhw0[i]);
}

#endif
