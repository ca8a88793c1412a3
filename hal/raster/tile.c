/* Renders a pass's primitives and clears in one tile. */
#include "raster/tile.h"

#include <assert.h>

enum {
    REFRESH_AFTER_BLOCKS = TILE_BLOCKS / 4,
    UNKNOWN_DEPTH = INT32_MAX,
    QUEUE_CAPACITY = 128,
    LOOKAHEAD = LANES + 16
};

/* Completes all pending depth and stencil writes. With late Z, those writes require shading. */
static void flush_depth_stencil(struct tile *tile)
{
    SIMD_NAME(rasterize_candidates)(tile);
    if (tile->state && tile->state->late_z)
        SIMD_NAME(shade_blocks)(tile);
}

/* Fills the bounding box in `plane` with `value`. Elements are words, or stencil bytes if `bytes` is set. */
INLINE void fill_plane(const struct tile *tile, void *plane, bool bytes, uint32_t value, int32_t bbox_min,
                       int32_t bbox_max)
{
    vi values = i_splat((int32_t)value), *words = plane;
    if (bbox_min == 0 && bbox_max == LAST_PIXEL) {
        if (bytes)
            memset(plane, (int)value, TILE_PIXELS);
        for (int block = 0; !bytes && block < TILE_BLOCKS; block++)
            words[block] = values;
        return;
    }
    for (size_t row = (size_t)(bbox_min >> 16) / BLOCK_HEIGHT; row <= (size_t)(bbox_max >> 16) / BLOCK_HEIGHT; row++) {
        for (size_t column = (bbox_min & 0xffff) / BLOCK_WIDTH; column <= (bbox_max & 0xffffu) / BLOCK_WIDTH;
             column++) {
            size_t block = row * TILE_COLUMNS + column;
            uint8_t *stencil = (uint8_t *)plane + block * LANES;
            vmask inside = test_bbox(tile->columns.packed[column] | tile->rows.packed[row], bbox_min, bbox_max);
            if (bytes)
                i_store_bytes(stencil, i_select(inside, values, i_load_bytes(stencil)));
            else
                i_store_masked(&words[block], inside, values);
        }
    }
}

static void set_hiz_max(struct tile *tile, int32_t depth)
{
    tile->hiz_max = depth;
    for (int row = 0; row < TILE_ROWS + LANES; row += LANES)
        i_store(tile->row_hiz_max + row, i_splat(depth));
}

static void clear_sample(const struct tile *tile, const struct tile_sample *sample, const struct tile_clear *values,
                         int32_t bbox_min, int32_t bbox_max)
{
    const struct pass_targets *targets = tile->targets;
    for (int i = 0; i < HAL_MAX_TARGETS && values->color; i++) {
        size_t planes = !sample->color[i] ? 0 : targets->color[i].kind == TILES_COLOR_WIDE ? 4 : 1;
        for (size_t plane = 0; plane < planes; plane++)
            fill_plane(tile, (vi *)sample->color[i] + plane * TILE_BLOCKS, false, values->color_words[i][plane],
                       bbox_min, bbox_max);
    }
    if (values->stencil && targets->depth.bits[1])
        fill_plane(tile, sample->stencil, true, values->stencil_value & ((1u << targets->depth.bits[1]) - 1), bbox_min,
                   bbox_max);
    if (values->depth && targets->depth.bits[0])
        fill_plane(tile, sample->depth, false, values->depth_word, bbox_min, bbox_max);
}

static void clear_tile(struct tile *tile, const struct tile_clear *values, int32_t bbox_min, int32_t bbox_max)
{
    flush_depth_stencil(tile);
    if (values->color)
        SIMD_NAME(shade_blocks)(tile);
    FOR_EACH_SAMPLE(sample, tile)
        clear_sample(tile, sample, values, bbox_min, bbox_max);
    const bool is_full_tile = bbox_min == 0 && bbox_max == LAST_PIXEL;
    tile->color_cached |= values->color && is_full_tile;
    if (values->depth) {
        if (is_full_tile || (int32_t)values->depth_word < tile->hiz_min)
            tile->hiz_min = (int32_t)values->depth_word;
        set_hiz_max(tile, is_full_tile ? (int32_t)values->depth_word : UNKNOWN_DEPTH);
        tile->blocks_written = is_full_tile ? 0 : REFRESH_AFTER_BLOCKS;
    }
}

/* SSE2 has no 32-bit integer maximum. Non-negative integers order like the floats with the same bits, provided that
 * NORMAL_FLOAT_BIT keeps those floats from being denormal. */
enum { NORMAL_FLOAT_BIT = LANES == 4 ? 1 << 30 : 0 };

INLINE vi max_depth(vi a, vi b)
{
    return NORMAL_FLOAT_BIT ? (vi)f_max((vf)a, (vf)b) : i_max(a, b);
}

INLINE vi get_row_max_depth(const struct tile *tile, size_t row)
{
    vi max = i_splat(NORMAL_FLOAT_BIT);
    FOR_EACH_SAMPLE(sample, tile)
        FOR_UNROLLED(column, TILE_COLUMNS)
            max = max_depth(max, sample->depth[row * TILE_COLUMNS + column] | NORMAL_FLOAT_BIT);
    return max;
}

static void refresh_hiz_max(struct tile *tile)
{
    for (size_t row = 0; row < TILE_ROWS; row += 4) {
        vi rows[4];
        FOR_UNROLLED(k, 4)
            rows[k] = get_row_max_depth(tile, row + k);
        i_transpose(rows);
        vi max = max_depth(max_depth(rows[0], rows[1]), max_depth(rows[2], rows[3])) & ~NORMAL_FLOAT_BIT;
        /* Only the first quad is valid: the next four rows overwrite the rest. */
        i_store(tile->row_hiz_max + row, i_max_of_quads(max));
    }
    int32_t hiz_max = 0;
    for (int row = 0; row < TILE_ROWS; row++)
        hiz_max = max_i32(hiz_max, tile->row_hiz_max[row]);
    tile->hiz_max = hiz_max;
    tile->blocks_written = 0;
}

/* Returns the `lanes` that pass the hierarchical Z test, and widens the tile's depth bounds for their writes. */
static unsigned test_hiz(struct tile *tile, struct triangle_group *group, unsigned lanes)
{
    const struct pixel_state *state = tile->state;
    if (state->hiz_reject) {
        if (tile->blocks_written >= REFRESH_AFTER_BLOCKS)
            refresh_hiz_max(tile);
        lanes &= ~mask_bits(i_less(i_splat(tile->hiz_max), group->z_min));
    }
    group->hiz_accepted = state->hiz_accept ? mask_bits(i_less(group->z_max, i_splat(tile->hiz_min))) : 0;
    if (state->depth_writes && !state->hiz_reject) {
        tile->hiz_min = 0;
        set_hiz_max(tile, UNKNOWN_DEPTH);
    } else if (state->depth_writes) {
        unsigned nearer_lanes = lanes & mask_bits(i_less(group->z_min, i_splat(tile->hiz_min)));
        for (; nearer_lanes; nearer_lanes &= nearer_lanes - 1)
            tile->hiz_min = min_i32(tile->hiz_min, group->z_min[__builtin_ctz(nearer_lanes)]);
    }
    return lanes;
}

/* Draws the lanes of a group that share one state. */
static void draw_lanes(struct tile *tile, struct triangle_group *group, unsigned lanes, const struct pixel_state *state)
{
    if (state != tile->state) {
        flush_depth_stencil(tile);
        tile->state = state;
    } else if (state->depth_writes && tile->candidate_count >= REFRESH_AFTER_BLOCKS) {
        flush_depth_stencil(tile);
    }
    if (state->sample_mask)
        SIMD_NAME(traverse_triangles)(tile, group, test_hiz(tile, group, lanes));
}

/* Draws up to LANES primitives. */
static void draw_group(struct tile *tile, const struct primitive *const *primitives, unsigned count)
{
    assert(tile->triangle_count + LANES <= MAX_TRIANGLES);
    struct triangles *t = &tile->triangles;
    unsigned first = tile->triangle_count;
    for (unsigned lane = 0; lane < LANES; lane++)
        t->primitive[first + lane] = primitives[lane < count ? lane : 0];
    struct triangle_group group;
    SIMD_NAME(setup_triangles)(tile, first, &group);
    if (!group.visible_mask)
        return;

    unsigned starts = 1u << count; /* a bit for each lane that starts a new state; clears never share one */
    for (unsigned lane = 1; lane < count; lane++)
        starts |= (unsigned)(primitives[lane]->state != primitives[lane - 1]->state) << lane;
    for (unsigned lane = 0, end; lane < count; lane = end, starts &= starts - 1) {
        end = (unsigned)__builtin_ctz(starts);
        unsigned lanes = ((1u << end) - (1u << lane)) & group.visible_mask;
        if ((primitives[lane]->flags & PRIMITIVE_KIND_MASK) == PRIMITIVE_CLEAR)
            clear_tile(tile, primitives[lane]->state, t->bbox_min[first + lane], t->bbox_max[first + lane]);
        else if (lanes)
            draw_lanes(tile, &group, lanes, primitives[lane]->state);
    }

    tile->triangle_count += LANES;
    if (tile->triangle_count == MAX_TRIANGLES) {
        SIMD_NAME(rasterize_candidates)(tile);
        SIMD_NAME(shade_blocks)(tile);
        tile->triangle_count = 0;
    }
}

/* Primitives are queued before they are drawn, so that they and then their vertices and state can be prefetched. */
struct prefetch_queue {
    unsigned count;
    const struct primitive *primitives[QUEUE_CAPACITY];
};

static void draw_queued_primitives(struct tile *tile, struct prefetch_queue *queue)
{
    for (unsigned first = 0, fetched = 0; first < queue->count; first += LANES) {
        for (; fetched < first + LOOKAHEAD && fetched < queue->count; fetched++) {
            const struct primitive *primitive = queue->primitives[fetched];
            FOR_UNROLLED(k, 3)
                __builtin_prefetch(primitive->vertices[k]);
            __builtin_prefetch(primitive->state);
        }
        unsigned remaining = queue->count - first;
        draw_group(tile, queue->primitives + first, remaining < LANES ? remaining : LANES);
    }
    queue->count = 0;
}

static void enqueue_bin(struct tile *tile, const struct bin *bin, struct prefetch_queue *queue)
{
    uint32_t column = (uint32_t)tile->left / TILE_SIZE - bin->left, row = (uint32_t)tile->top / TILE_SIZE - bin->top;
    if (column >= bin->columns || row >= bin->rows)
        return;
    const uint64_t *in_column = bin->bitmaps + (size_t)column * bin->word_count;
    const uint64_t *in_row = bin->bitmaps + (size_t)(bin->columns + row) * bin->word_count;
    for (size_t word = 0; word < bin->word_count; word++) {
        for (uint64_t bits = in_column[word] & in_row[word]; bits; bits &= bits - 1) {
            const struct primitive *primitive = bin->primitives + 64 * word + __builtin_ctzll(bits);
            __builtin_prefetch(&primitive->bbox_min);
            __builtin_prefetch(&primitive->state);
            queue->primitives[queue->count++] = primitive;
            if (queue->count == QUEUE_CAPACITY)
                draw_queued_primitives(tile, queue);
        }
    }
}

static void init_tile(struct tile *tile, struct worker *worker)
{
    tile->worker = worker;
    for (int32_t i = 0; i < TILE_SIZE / 2; i++) {
        tile->columns.packed[i] = LANE_X + i * BLOCK_WIDTH;
        tile->columns.coord[i] = i_to_float(tile->columns.packed[i]);
        tile->rows.packed[i] = (LANE_Y + i * BLOCK_HEIGHT) << 16;
        tile->rows.coord[i] = i_to_float(LANE_Y + i * BLOCK_HEIGHT);
    }
}

static void begin_tile(struct tile *tile, const struct pass_targets *targets, unsigned task)
{
    assert(targets->samples > 0 && targets->samples <= MAX_SAMPLES);
    assert(task < targets->tile_count_x * targets->tile_count_y);
    uint32_t x = task % targets->tile_count_x, y = task / targets->tile_count_x;
    tile->targets = targets;
    tile->left = (int32_t)x * TILE_SIZE;
    tile->top = (int32_t)y * TILE_SIZE;
    tile->samples_end = tile->samples + targets->samples;
    tile->max_sample_offset = is_multisampled(tile) ? (float)MAX_SAMPLE_OFFSET / SUBPIXELS : 0;
    for (unsigned index = 0; index < targets->samples; index++) {
        struct tile_sample *sample = &tile->samples[index];
        *sample = (struct tile_sample){index, .blocks = tile->blocks[index]};
        for (int i = 0; i < HAL_MAX_TARGETS; i++)
            sample->color[i] = targets->color[i].data ? get_tile_data(&targets->color[i], x, y, index) : NULL;
        sample->depth = targets->depth.data ? (vi *)get_tile_data(&targets->depth, x, y, index) : NULL;
        sample->stencil = sample->depth ? (uint8_t *)(sample->depth + TILE_BLOCKS) : NULL;
    }
    tile->failed = tile->color_cached = tile->needs_general_coverage = false;
    tile->hiz_min = 0;
    set_hiz_max(tile, UNKNOWN_DEPTH);
    tile->blocks_written = tile->triangle_count = tile->candidate_count = tile->tested_count = tile->block_count =
        tile->run_count = 0;
    tile->state = NULL;
}

bool SIMD_NAME(run_tile)(struct worker *worker, const struct pass *pass, unsigned task)
{
    struct tile *tile =
        scratch_reserve(&worker->tile, worker->device, sizeof *tile + pass->targets.samples * sizeof *tile->blocks);
    if (!tile)
        return false;
    if (!tile->worker)
        init_tile(tile, worker);
    begin_tile(tile, &pass->targets, task);

    struct prefetch_queue queue;
    queue.count = 0;
    for (const struct job *job = pass->jobs; job < pass->jobs + pass->job_count; job++)
        for (const struct bin *bin = job->bins; bin && !device_is_cancelled(worker->device); bin = bin->next)
            enqueue_bin(tile, bin, &queue);
    draw_queued_primitives(tile, &queue);
    SIMD_NAME(rasterize_candidates)(tile);
    SIMD_NAME(shade_blocks)(tile);
    return !tile->failed;
}
