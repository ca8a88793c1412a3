/* Runs the coverage, stencil and depth tests, and outputs a fragment block for each block with a passing pixel. The
 * loops avoid data-dependent branches. Small triangles share one loop; a large triangle has its own, with its equations
 * in registers. */
#include "raster/depth_stencil.h"

#include <assert.h>

/* A local copy of what the loops read, which their stores cannot alias. */
struct test_context {
    struct stencil_state stencil;
    struct comparison comparison;
    bool tests_depth, writes_depth, tests_stencil;
    const struct tile_sample *sample;
    const struct sample_setup *setup;
    vi *depths;
    uint8_t *stencils;
    struct fragment_block *next;
    unsigned passed;
};

struct equations {
    size_t triangle;
    int32_t ab[3], ab_high[3], c[3], bbox_min, bbox_max;
    struct depth_plane depth;
};

INLINE struct test_context begin_tests(const struct tile *tile, const struct tile_sample *sample, enum raster_path path)
{
    const struct pixel_state *state = tile->state;
    bool early = !state->late_z, is_general = path == RASTER_GENERAL || path == RASTER_STENCIL_TEST;
    struct test_context t = {
        .comparison = state->depth_comparison,
        .tests_depth = is_general ? state->depth_tests && (early || state->early_z_reject) : path != RASTER_COVERAGE,
        .writes_depth = path != RASTER_COVERAGE && early && state->depth_writes,
        .tests_stencil =
            path == RASTER_STENCIL_TEST || (path == RASTER_GENERAL && early && uses_stencil(&state->stencil)),
        .sample = sample,
        .setup = &tile->triangles.sample_setups[sample->index],
        .depths = sample->depth,
        .stencils = sample->stencil,
        .next = sample->blocks + tile->tested_count,
    };
    if (is_general)
        t.stencil = state->stencil;
    if (path == RASTER_STENCIL_TEST) {
        t.stencil.tests = true;
        t.stencil.two_sided = false;
        t.stencil.writes = 0;
    }
    return t;
}

INLINE struct equations load_equations(const struct triangles *t, const struct sample_setup *setup, size_t i)
{
    struct equations e = {i, .bbox_min = t->bbox_min[i], .bbox_max = t->bbox_max[i],
                          .depth = get_depth_plane(t, setup, i)};
    FOR_UNROLLED(k, 3) {
        e.c[k] = setup->c[k][i];
        e.ab[k] = t->ab[k][i];
        e.ab_high[k] = t->ab_high[k][i];
    }
    return e;
}

/* Each coverage path also handles the primitives of the paths before it. */
enum coverage_path {
    COVERAGE_SHORT_EDGES, /* every edge coefficient fits in 16 bits */
    COVERAGE_LONG_EDGES,  /* adds a dot product for the high parts of the coefficients */
    COVERAGE_GENERAL,     /* adds the bounding box test */
};

INLINE vmask compute_coverage(const struct equations *e, vi pixels, enum coverage_path coverage_path)
{
    vi signs = i_splat(0);
    FOR_UNROLLED(k, 3) {
        vi change = s_dot((vs)pixels, (vs)i_splat(e->ab[k]));
        if (coverage_path != COVERAGE_SHORT_EDGES)
            change += s_dot((vs)(pixels << EDGE_HIGH_SHIFT), (vs)i_splat(e->ab_high[k]));
        signs |= e->c[k] + change;
    }
    vmask covered = mask_not(i_negative(signs));
    return coverage_path == COVERAGE_GENERAL ? covered & test_bbox(pixels, e->bbox_min, e->bbox_max) : covered;
}

INLINE void append_block(struct test_context *t, const union block_position *position, size_t triangle, uint32_t mask)
{
    memcpy(t->next++, &(uint64_t){(uint64_t)position->word << 32 | triangle << 16 | mask}, sizeof *t->next);
}

INLINE void test_block(struct test_context *t, struct tile *tile, enum raster_path path, const struct equations *e,
                       const union block_position *position, vf depth, vmask covered)
{
    uint8_t *stencils = t->tests_stencil ? get_stencil_address(t->stencils, position) : NULL;
    bool counter_clockwise = t->stencil.two_sided && tile->triangles.primitive[e->triangle]->flags & PRIMITIVE_CCW;
    /* This branch is predictable, because a stencil mask usually rejects large areas. */
    if (path == RASTER_GENERAL && t->tests_stencil && !(t->stencil.writes & 1 << STENCIL_FAILED) &&
        !mask_any(compare_stencil(&t->stencil, counter_clockwise, i_load_bytes(stencils)))) {
        append_block(t, position, e->triangle, 0);
        return;
    }

    vmask mask = covered;
    vi z = i_splat(0);
    if (t->tests_depth) {
        bool uses_w_buffer = path == RASTER_GENERAL && tile->state->w_buffer;
        z = f_round(uses_w_buffer ? get_test_depth(tile, tile->state, t->sample, position, e->triangle) : depth);
        mask &= test_comparison(t->comparison, z - *get_block_address(t->depths, position));
    }
    if (t->tests_stencil)
        mask &= test_stencil(&t->stencil, counter_clockwise, stencils, covered, mask);
    if (t->writes_depth)
        i_store_masked(get_block_address(t->depths, position), mask, z);

    if (path == RASTER_GENERAL)
        t->passed += count_lane_bits(mask_bits(mask));
    append_block(t, position, e->triangle, mask_bits(mask));
}

/* Separate from the test loops, because a store whose address depends on a test result stalls later loads. */
INLINE uint32_t compact_sample_blocks(struct fragment_block (*blocks)[MAX_FRAGMENT_BLOCKS], size_t first, size_t end,
                                      int samples)
{
    size_t output_index = first;
    for (size_t n = first; n < end; n++) {
        unsigned any = 0;
        FOR_UNROLLED(i, samples) {
            struct fragment_block block = blocks[i][n];
            blocks[i][output_index] = block;
            any |= block.mask;
        }
        output_index += any != 0;
    }
    return (uint32_t)output_index;
}

/* Returns an index from `first` that is at or shortly before the first empty block. */
INLINE size_t skip_nonempty_blocks(const struct fragment_block *blocks, size_t first, size_t end)
{
    enum { BLOCKS_PER_STEP = 2 * sizeof(vi) / sizeof *blocks };
    for (; first + BLOCKS_PER_STEP <= end; first += BLOCKS_PER_STEP) {
        vi a = i_load(blocks + first), b = i_load(blocks + first + BLOCKS_PER_STEP / 2);
        if (mask_any(i_equal(QUAD_SHUFFLE(a, b, 0, 2, 4, 6) & 0xffff, i_splat(0))))
            break;
    }
    return first;
}

uint32_t SIMD_NAME(compact_blocks)(struct tile *tile, uint32_t first, uint32_t end)
{
    switch (tile->targets->samples) {
    case 1: return compact_sample_blocks(tile->blocks, skip_nonempty_blocks(tile->blocks[0], first, end), end, 1);
    case 2: return compact_sample_blocks(tile->blocks, first, end, 2);
    case 4: return compact_sample_blocks(tile->blocks, first, end, 4);
    default: return compact_sample_blocks(tile->blocks, first, end, MAX_SAMPLES);
    }
}

/* Applies a shadow volume's single stencil operation to the pixels of the uncommitted blocks below `count`. */
INLINE void apply_shadow_volume_op(const struct tile *tile, const struct tile_sample *sample, uint32_t count,
                                   bool two_sided)
{
    const struct stencil_state state = tile->state->stencil;
    const int outcome = __builtin_ctz(state.writes);
    const struct stencil_formula front = state.face[0].formulas[outcome];
    uint8_t *stencils = sample->stencil;
    for (const struct fragment_block *block = sample->blocks + tile->block_count, *end = sample->blocks + count;
         block < end; block++) {
        bool back = two_sided && tile->triangles.primitive[block->triangle]->flags & PRIMITIVE_CCW;
        uint8_t *values = get_stencil_address(stencils, &block->position);
        vi old = i_load_bytes(values),
           new = apply_stencil_formula(two_sided ? state.face[back].formulas[outcome] : front, old);
        store_stencil(&state, values, old, i_select_by_bits(load_mask_word(block), i_splat(-1), new, old));
    }
}

INLINE void end_tests(const struct tile *tile, const struct test_context *context)
{
    if (context->passed && tile->state->output.count_samples && !tile->state->late_z)
        tile->worker->samples_passed += context->passed;
}

/* Gives the samples outside the sample mask empty blocks, so that block indices match across samples. */
static void pad_masked_samples(struct tile *tile)
{
    const unsigned sample_mask = tile->state->sample_mask;
    for (unsigned remaining = ~sample_mask & ((1u << tile->targets->samples) - 1); remaining;
         remaining &= remaining - 1) {
        struct fragment_block *blocks = tile->blocks[__builtin_ctz(remaining)];
        for (uint32_t n = tile->block_count; n < tile->tested_count; n++) {
            blocks[n] = tile->blocks[__builtin_ctz(sample_mask)][n];
            blocks[n].mask = 0;
        }
    }
}

/* Compacts the tested blocks, and appends them to the run of the current state if they need shading. */
static void commit_blocks(struct tile *tile)
{
    const struct pixel_state *state = tile->state;
    if (tile->tested_count == tile->block_count)
        return;
    assert(tile->tested_count <= MAX_FRAGMENT_BLOCKS && tile->run_count < MAX_RUNS);
    pad_masked_samples(tile);
    uint32_t count = SIMD_NAME(compact_blocks)(tile, tile->block_count, tile->tested_count);
    tile->tested_count = tile->block_count;
    if (count == tile->block_count)
        return;
    if (state->depth_writes)
        tile->blocks_written += count - tile->block_count;
    FOR_EACH_SAMPLE(sample, tile) {
        if (state->raster_path == RASTER_SHADOW_VOLUME && state->stencil.two_sided)
            apply_shadow_volume_op(tile, sample, count, true);
        else if (state->raster_path == RASTER_SHADOW_VOLUME)
            apply_shadow_volume_op(tile, sample, count, false);
    }
    if (!state->target_mask && !state->late_z)
        return;
    if (!tile->run_count || tile->runs[tile->run_count - 1].state != state)
        tile->runs[tile->run_count++] = (struct state_run){state, tile->block_count};
    tile->tested_count = tile->block_count = tile->runs[tile->run_count - 1].end = count;
}

static void reserve_blocks(struct tile *tile, unsigned count)
{
    if (tile->tested_count + count > MAX_FRAGMENT_BLOCKS || tile->run_count == MAX_RUNS) {
        commit_blocks(tile);
        SIMD_NAME(shade_blocks)(tile);
    }
}

/* Calls `function` for each sample in the sample mask, with the raster path as a constant. */
#define TEST_SAMPLES(function, work, ...)                                                          \
    FOR_EACH_SAMPLE(sample, tile) {                                                                \
        switch (tile->state->sample_mask >> sample->index & 1 ? (int)(work) : -1) {                \
        case RASTER_COVERAGE: function(tile, sample, RASTER_COVERAGE, __VA_ARGS__); break;         \
        case RASTER_SHADOW_VOLUME:                                                                 \
        case RASTER_DEPTH: function(tile, sample, RASTER_DEPTH, __VA_ARGS__); break;               \
        case RASTER_STENCIL_TEST: function(tile, sample, RASTER_STENCIL_TEST, __VA_ARGS__); break; \
        case RASTER_GENERAL: function(tile, sample, RASTER_GENERAL, __VA_ARGS__); break;           \
        default: break;                                                                            \
        }                                                                                          \
    }

INLINE void test_candidates(struct tile *tile, const struct tile_sample *sample, enum raster_path path,
                            enum coverage_path coverage_path)
{
    struct test_context context = begin_tests(tile, sample, path);
    for (size_t n = 0, count = tile->candidate_count; n < count; n++) {
        const struct equations e = load_equations(&tile->triangles, context.setup, tile->candidate_triangles[n]);
        const union block_position *position = &tile->candidates[n];
        test_block(&context, tile, path, &e, position,
                   evaluate_depth_plane(&e.depth, get_block_x(tile, position), get_block_y(tile, position)),
                   compute_coverage(&e, get_packed_coords(tile, position), coverage_path));
    }
    end_tests(tile, &context);
}

static void test_all_candidates(struct tile *tile)
{
    if (!tile->candidate_count)
        return;
    reserve_blocks(tile, tile->candidate_count);
    if (tile->needs_general_coverage) {
        TEST_SAMPLES(test_candidates, tile->state->raster_path, COVERAGE_GENERAL)
    } else {
        TEST_SAMPLES(test_candidates, tile->state->raster_path, COVERAGE_SHORT_EDGES)
    }
    tile->tested_count += tile->candidate_count;
    tile->candidate_count = 0;
    tile->needs_general_coverage = false;
}

void SIMD_NAME(rasterize_candidates)(struct tile *tile)
{
    test_all_candidates(tile);
    commit_blocks(tile);
}

INLINE void test_listed_blocks(struct tile *tile, const struct tile_sample *sample, enum raster_path path,
                               const struct large_triangle *large, enum coverage_path coverage_path)
{
    struct test_context context = begin_tests(tile, sample, path);
    const struct equations e = load_equations(&tile->triangles, context.setup, large->triangle);
    context.tests_depth &= path == RASTER_DEPTH || !large->hiz_accepted;
    for (const union block_position *position = large->positions, *end = position + large->count; position < end;
         position++)
        test_block(&context, tile, path, &e, position,
                   evaluate_depth_plane(&e.depth, get_block_x(tile, position), get_block_y(tile, position)),
                   compute_coverage(&e, get_packed_coords(tile, position), coverage_path));
    end_tests(tile, &context);
}

INLINE void test_rectangle(struct tile *tile, const struct tile_sample *sample, enum raster_path path,
                           const struct large_triangle *large)
{
    struct test_context context = begin_tests(tile, sample, path);
    const struct equations e = load_equations(&tile->triangles, context.setup, large->triangle);
    const uint32_t width = large->columns * NEXT_COLUMN;
    context.tests_depth &= path == RASTER_DEPTH || !large->hiz_accepted;
    for (uint32_t row = large->first.word, end = row + large->rows * NEXT_ROW; row < end; row += NEXT_ROW) {
        union block_position position = {.word = row};
        const vf y = get_block_y(tile, &position);
        for (; position.word < row + width; position.word += NEXT_COLUMN)
            test_block(&context, tile, path, &e, &position,
                       evaluate_depth_plane(&e.depth, get_block_x(tile, &position), y), mask_from_bits(ALL_LANES));
    }
    end_tests(tile, &context);
}

void SIMD_NAME(rasterize_large_triangle)(struct tile *tile, const struct large_triangle *large)
{
    test_all_candidates(tile);
    reserve_blocks(tile, large->count);
    enum raster_path path = large->hiz_accepted && tile->state->raster_path != RASTER_STENCIL_TEST
                                ? RASTER_COVERAGE
                                : tile->state->raster_path;
    if (!large->positions) {
        TEST_SAMPLES(test_rectangle, path, large)
    } else if (!large->needs_general_coverage) {
        TEST_SAMPLES(test_listed_blocks, path, large, COVERAGE_SHORT_EDGES)
    } else if (!(tile->triangles.primitive[large->triangle]->flags & PRIMITIVE_NEEDS_BBOX_TEST)) {
        TEST_SAMPLES(test_listed_blocks, path, large, COVERAGE_LONG_EDGES)
    } else {
        TEST_SAMPLES(test_listed_blocks, path, large, COVERAGE_GENERAL)
    }
    tile->tested_count += large->count;
    if (tile->tested_count - tile->block_count >= TILE_BLOCKS / 2)
        commit_blocks(tile);
}
