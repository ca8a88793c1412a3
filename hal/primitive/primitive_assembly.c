/* A geometry job: processes each draw's vertices, then culls its triangles a vector at a time. */
#include "device/kernel_table.h"
#include "device/work_count.h"
#include "primitive/scalar_primitive.h"
#include "primitive/topology.h"
#include "vertex/vertex_stage.h"

#include <assert.h>

enum { INVALID_INDEX = -1 };

struct geometry_context {
    struct vertex_stage stage;
    struct draw_segment segment;
    uint64_t work;                                     /* of the job's draws so far */
    uint32_t indices[SEGMENT_VERTICES + LANES];        /* each index's processed vertex, or INVALID_INDEX */
    uint32_t sparse_indices[SEGMENT_VERTICES + LANES]; /* the vertices to process, if the draw is sparse */
    _Alignas(64) uint32_t primitive_indices[3][SEGMENT_PRIMITIVES + LANES];
};

struct index_range SIMD_NAME(find_index_range)(const void *indices, unsigned index_bytes, uint32_t count)
{
    struct index_range range = {UINT32_MAX, 0};
    if (index_bytes == 2) {
        uint16_t min = UINT16_MAX, max = 0;
        for (const uint16_t *index = indices, *end = index + count; index < end; index++) {
            min = *index < min ? *index : min;
            max = *index > max ? *index : max;
        }
        return (struct index_range){min, max};
    }
    for (const uint32_t *index = indices, *end = index + count; index < end; index++) {
        range.min = *index < range.min ? *index : range.min;
        range.max = *index > range.max ? *index : range.max;
    }
    return range;
}

/* Converts the indices of `draw` to indices of processed vertices, and returns the number of vertices to process. If
 * the vertex range exceeds `index_count`, sets `sparse`, and one vertex is processed per index. */
static uint32_t rebase_indices(struct geometry_context *g, const struct draw *draw, uint32_t index_count, bool *sparse)
{
    uint32_t *restrict indices = g->indices, first = draw->first_vertex, count = draw->vertex_count;
    const uint16_t *indices16 = draw->indices;
    const uint32_t *indices32 = draw->indices;
    if (!draw->indices)
        for (uint32_t i = 0, start = draw->first_index - first; i < index_count; i++)
            indices[i] = start + i;
    else if (draw->index_bytes == 2)
        for (uint32_t i = 0; i < index_count; i++)
            indices[i] = indices16[i] - first;
    else
        for (uint32_t i = 0; i < index_count; i++)
            indices[i] = indices32[i] - first;
    if (draw->topology == HAL_TRIANGLE_FAN)
        indices[0] = draw->fan_center_index - first;
    for (uint32_t i = 0; draw->has_out_of_bounds_indices && i < index_count; i++)
        indices[i] = indices[i] < count ? indices[i] : (uint32_t)INVALID_INDEX;

    *sparse = draw_is_sparse(draw, index_count);
    if (!*sparse)
        return count;
    for (uint32_t i = 0; i < index_count; i++) {
        bool out_of_bounds = indices[i] == (uint32_t)INVALID_INDEX;
        g->sparse_indices[i] = out_of_bounds ? 0 : indices[i];
        indices[i] = out_of_bounds ? (uint32_t)INVALID_INDEX : i;
    }
    i_store(g->sparse_indices + index_count, i_splat(0));
    return index_count;
}

/* Orders each primitive's vertices so that the first is the provoking vertex for flat shading. */
static void assemble_primitives(struct geometry_context *g, const struct draw *draw)
{
    const uint32_t *restrict n = g->indices, count = draw->primitive_count;
    uint32_t *restrict a = g->primitive_indices[0], *restrict b = g->primitive_indices[1],
                       *restrict c = g->primitive_indices[2];
    const struct topology *topology = &topologies[draw->topology];
    if (draw->topology == HAL_TRIANGLES)
        for (size_t i = 0; i < count; i++)
            a[i] = n[3 * i], b[i] = n[3 * i + 1], c[i] = n[3 * i + 2];
    else if (draw->topology == HAL_TRIANGLE_STRIP)
        for (size_t i = 0; i < count; i++)
            a[i] = n[i], b[i] = n[i + 1 + i % 2], c[i] = n[i + 2 - i % 2];
    else if (draw->topology == HAL_TRIANGLE_FAN)
        for (size_t i = 0; i < count; i++)
            a[i] = n[i + 1], b[i] = n[i + 2], c[i] = n[0];
    else
        for (size_t i = 0; i < count; i++)
            a[i] = n[i * topology->step], b[i] = c[i] = n[i * topology->step + topology->vertex_count - 1];
    for (int k = 0; k < 3; k++)
        i_store(g->primitive_indices[k] + count, i_splat(INVALID_INDEX));
}

/* Stores each vertex's screen position and outcodes, and saves the inputs of clipping. */
static void project_vertices(struct geometry_context *g, uint32_t first)
{
    const struct vertex_stage *stage = &g->stage;
    struct draw_segment *segment = &g->segment;
    const struct hal_raster_state *raster = segment->draw->state.raster;
    const struct planes position = stage->out[HAL_SLOT_POSITION];
    const bool screen_space = segment->draw->state.layout->layout.screen_space;
    const struct viewport_transform map = get_viewport_transform(raster);
    const int32_t depth_outcodes = raster->clip_depth ? CLIP_NEAR | CLIP_FAR : 0;
    const vf zero = f_splat(0), guard = f_splat(GUARD_BAND * SUBPIXELS);

    for (unsigned b = 0; b < stage->batch.block_count; b++, first += LANES) {
        vf x = position.c[0][b], y = position.c[1][b], z = position.c[2][b], w = position.c[3][b], rhw;
        FOR_UNROLLED(c, 4)
            *(vf *)&segment->position[c][first] = position.c[c][b];
        vf far = screen_space ? f_splat(1) : w;
        vi outcodes =
            ((mask_lanes(f_less(z, zero)) & CLIP_NEAR) | (mask_lanes(f_less(far, z)) & CLIP_FAR)) & depth_outcodes;
        for (unsigned i = 0; i < segment->plane_count; i++) {
            vf distance = *(vf *)&segment->clip_distance[i][first] = stage->clip_distance[i][b];
            outcodes |= mask_lanes(f_less(distance, zero)) & CLIP_USER << i;
        }
        if (screen_space) {
            x *= SUBPIXELS;
            y *= SUBPIXELS;
            z = f_clamp(z, f_splat(-0x1p60f), f_splat(0x1p60f));
            rhw = f_select(f_less(zero, f_abs(w)), f_clamp(f_abs(w), f_splat(0x1p-60f), f_splat(0x1p60f)), f_splat(1));
        } else {
            rhw = 1 / w;
            x = x * rhw * map.scale[0] + map.offset[0];
            y = y * rhw * map.scale[1] + map.offset[1];
            z = z * rhw * map.scale[2] + map.offset[2];
        }
        vmask in_guard_band = f_less(f_abs(x), guard) & f_less(f_abs(y), guard) & f_less(zero, rhw) & f_equal(z, z);
        i_scatter_four(segment->vertices + first * segment->vertex_bytes, segment->vertex_bytes,
                       i_shift_left(f_round(x), OUTCODE_BITS) | outcodes,
                       i_select(in_guard_band, i_shift_left(f_round(y), OUTCODE_BITS), i_splat(CLIP_GUARD_BAND)),
                       (vi)(z + segment->depth_bias), (vi)rhw);
    }
}

static void store_varyings(struct geometry_context *g, uint32_t first)
{
    const struct vertex_stage *stage = &g->stage;
    struct draw_segment *segment = &g->segment;
    const struct hal_program *program = segment->draw->state.pixel->shader.program;
    const size_t stride = segment->vertex_bytes, block_count = stage->batch.block_count;
    for (unsigned i = 0; i < program->varying_count; i += 4) {
        const vi *p[4];
        for (unsigned k = 0; k < 4; k++) {
            unsigned varying = program->varyings[i + k < program->varying_count ? i + k : i];
            p[k] = (const vi *)stage->out[varying / 4].c[varying % 4];
        }
        uint8_t *dest = segment->vertices + first * stride + sizeof(struct vertex) + i * sizeof(float);
        for (size_t b = 0; b < block_count; b++)
            i_scatter_four(dest + b * LANES * stride, stride, p[0][b], p[1][b], p[2][b], p[3][b]);
    }
    const vf *sizes = stage->requested_mask[HAL_SLOT_POINT_SIZE] ? stage->out[HAL_SLOT_POINT_SIZE].c[0] : NULL;
    segment->has_point_sizes = sizes;
    if (sizes)
        memcpy(&segment->point_size[first], sizes, block_count * sizeof *sizes);
}

static bool are_vertices_opaque(const struct vertex_stage *stage, unsigned slots)
{
    vmask opaque = mask_from_bits(ALL_LANES);
    for (; slots; slots &= slots - 1)
        for (unsigned b = 0; b < stage->batch.block_count; b++)
            opaque &= f_equal(stage->out[__builtin_ctz(slots)].c[3][b], f_splat(1));
    return mask_bits(opaque) == ALL_LANES;
}

INLINE vi pack_pixel(vi x, vi y)
{
    return (x & 0xffff) | i_shift_left(y, 16);
}

/* The result of culling a vector of triangles. Lanes in `trivial_mask` are binned directly, and lanes in `scalar_mask`
 * go to emit_scalar_primitive. */
struct cull_result {
    unsigned trivial_mask, scalar_mask;
    vi bbox_min, bbox_max, flags, pixel_count;
};

/* Which primitives of a draw need the scalar path. */
enum fallback_mode { FALLBACK_IF_CLIPPED, FALLBACK_IF_NOT_CULLED, FALLBACK_ALWAYS };

INLINE struct cull_result cull_triangles(const struct geometry_context *g, uint32_t first,
                                         enum fallback_mode fallback_mode)
{
    const struct draw_segment *segment = &g->segment;
    const struct draw *draw = segment->draw;
    vi x[3], y[3], out_of_bounds = i_splat(0), zero = i_splat(0);
    FOR_UNROLLED(k, 3) {
        vi index = *(const vi *)&g->primitive_indices[k][first];
        vu offsets = (vu)s_dot((vs)i_max(index, zero), (vs)i_splat((int32_t)segment->vertex_bytes / 4));
        out_of_bounds |= index;
        i_gather_pairs((const uint32_t *)segment->vertices, spill_lanes(&offsets), &x[k], &y[k]);
    }
    vmask valid = mask_not(i_less(out_of_bounds, zero)) & i_equal(x[0] & x[1] & x[2] & OUTCODE_MASK, zero);
    vmask unclipped = i_equal((x[0] | x[1] | x[2] | y[0] | y[1] | y[2]) & OUTCODE_MASK, zero);
    if (fallback_mode == FALLBACK_ALWAYS)
        return (struct cull_result){.scalar_mask = mask_bits(valid)};

    FOR_UNROLLED(k, 3)
        x[k] >>= OUTCODE_BITS, y[k] >>= OUTCODE_BITS;
    vf area = compute_doubled_area(x[1] - x[0], y[1] - y[0], x[2] - x[0], y[2] - y[0]);
    vmask clockwise = f_less(f_splat(0), area), counter_clockwise = f_less(area, f_splat(0));
    enum hal_cull cull_mode = draw->state.raster->cull;
    vmask not_culled = cull_mode == HAL_CULL_CW    ? counter_clockwise
                       : cull_mode == HAL_CULL_CCW ? clockwise
                                                   : clockwise | counter_clockwise;
    if (fallback_mode == FALLBACK_IF_NOT_CULLED)
        return (struct cull_result){
            .scalar_mask = mask_bits(cull_mode == HAL_CULL_NONE ? valid : valid & (not_culled | mask_not(unclipped)))};

    /* A pixel centre on the right or bottom edge of the bounding box is never covered. */
    int32_t min_bias = SUBPIXELS - 1 - segment->max_sample_offset, max_bias = segment->max_sample_offset - 1;
    vs bbox_min = (vs)pack_pixel((i_min(x[0], i_min(x[1], x[2])) + min_bias) >> SUBPIXEL_BITS,
                                 (i_min(y[0], i_min(y[1], y[2])) + min_bias) >> SUBPIXEL_BITS);
    vs bbox_max = (vs)pack_pixel((i_max(x[0], i_max(x[1], x[2])) + max_bias) >> SUBPIXEL_BITS,
                                 (i_max(y[0], i_max(y[1], y[2])) + max_bias) >> SUBPIXEL_BITS);
    vs clipped_min = s_max(bbox_min, (vs)pack_pixel(i_splat(draw->bounds.left), i_splat(draw->bounds.top)));
    vs clipped_max = s_min(bbox_max, (vs)pack_pixel(i_splat(draw->bounds.right - 1), i_splat(draw->bounds.bottom - 1)));
    vmask covers = i_equal((vi)s_min(clipped_min, clipped_max), (vi)clipped_min);
    vi clipped_inside_block =
        (vi)(((clipped_min != bbox_min) & clipped_min) | ((clipped_max != bbox_max) & ~clipped_max)) &
        (MAX_BLOCK_DIMENSION - 1) * 0x10001;
    vi flags = (int32_t)segment->flags | (mask_lanes(counter_clockwise) & PRIMITIVE_CCW) |
               (mask_lanes(i_less(zero, clipped_inside_block)) & PRIMITIVE_NEEDS_BBOX_TEST);
    vi size = (vi)(clipped_max - clipped_min + 1), width = size & 0xffff, height = size >> 16;
    vi bounds_area = s_dot((vs)width, (vs)height);
    vi covered = f_truncate(f_min(f_abs(area) * (0.5f / (SUBPIXELS * SUBPIXELS)), i_to_float(bounds_area)));
    return (struct cull_result){mask_bits(valid & unclipped & not_culled & covers),
                                mask_bits(valid & mask_not(unclipped)),
                                (vi)clipped_min,
                                (vi)clipped_max,
                                flags,
                                ESTIMATE_PIXELS(covered, width, height, bounds_area)};
}

static void emit_primitives(struct geometry_context *g)
{
    struct draw_segment *segment = &g->segment;
    struct binner *binner = segment->binner;
    const struct draw *draw = segment->draw;
    const struct hal_raster_state *raster = draw->state.raster;
    unsigned count = topologies[draw->topology].vertex_count;
    enum fallback_mode fallback_mode = FALLBACK_IF_CLIPPED;
    if (count < 3 || is_single_pixel_observer(&draw->state.pixel->observer) || hal_rect_is_empty(draw->bounds))
        fallback_mode = FALLBACK_ALWAYS;
    else if (raster->fill != HAL_FILL_SOLID || raster->wrap || raster->slope_bias != 0)
        fallback_mode = FALLBACK_IF_NOT_CULLED;

    uint64_t pixel_count = MIN_PROGRAM_LANES;
    segment->pixel_count = segment->scalar_primitive_count = 0;
    for (uint32_t first = 0; first < draw->primitive_count; first += LANES) {
        struct cull_result culled = cull_triangles(g, first, fallback_mode);
        const uint32_t *a = g->primitive_indices[0] + first, *b = g->primitive_indices[1] + first,
                       *c = g->primitive_indices[2] + first;
        for (unsigned remaining = culled.trivial_mask | culled.scalar_mask; remaining;) {
            unsigned scalar_mask = remaining & culled.scalar_mask,
                     trivial_mask = remaining & ((scalar_mask & -scalar_mask) - 1);
            remaining &= ~trivial_mask;
            if (!binner_reserve(binner, LANES))
                return;
            struct primitive *next = binner->next;
            for (; trivial_mask; trivial_mask &= trivial_mask - 1) {
                int i = __builtin_ctz(trivial_mask);
                pixel_count += (uint32_t)culled.pixel_count[i];
                *next++ = (struct primitive){(uint32_t)culled.bbox_min[i],
                                             (uint32_t)culled.bbox_max[i],
                                             (uint32_t)culled.flags[i],
                                             draw->first_primitive + first + (uint32_t)i,
                                             {segment_get_vertex(segment, a[i]), segment_get_vertex(segment, b[i]),
                                              segment_get_vertex(segment, c[i])},
                                             draw->state.pixel};
            }
            binner->next = next;
            if (scalar_mask) {
                int i = __builtin_ctz(scalar_mask);
                emit_scalar_primitive(segment, first + (uint32_t)i, (uint32_t[]){a[i], b[i], c[i]}, count);
                remaining &= remaining - 1;
            }
        }
    }
    g->work += multiply_work(pixel_count + segment->pixel_count, draw->state.pixel->work_per_pixel) +
               segment->scalar_primitive_count * WORK_PER_SCALAR_PRIMITIVE;
}

static uint64_t estimate_vertex_work(const struct draw *draw, uint32_t vertex_count)
{
    const struct bound_shader *shader = draw->state.vertex_shader;
    uint32_t light_count = draw->state.layout->layout.screen_space ? 0 : draw->state.lighting->light_count;
    uint64_t per_vertex = shader->program ? estimate_shader_work(shader) : light_count * WORK_PER_LIGHT;
    return (vertex_count + MIN_PROGRAM_LANES) * (WORK_PER_VERTEX + per_vertex) +
           (uint64_t)draw->vertex_count * WORK_PER_VERTEX_IN_RANGE;
}

static bool run_draw(struct geometry_context *g, struct worker *worker, const struct pass *pass, struct draw *draw)
{
    struct draw_segment *segment = &g->segment;
    const struct hal_raster_state *raster = draw->state.raster;
    const struct hal_program *program = draw->state.pixel->shader.program;
    const struct topology *topology = &topologies[draw->topology];
    bool sparse;
    uint32_t count = rebase_indices(g, draw, get_index_count(topology, draw->primitive_count), &sparse);
    assert(count > 0 && count <= SEGMENT_VERTICES);
    assemble_primitives(g, draw);

    segment->draw = draw;
    segment->target = pass->targets.rect;
    segment->flags = (raster->affine ? PRIMITIVE_AFFINE : 0) | (raster->center_samples ? PRIMITIVE_CENTERED : 0);
    segment->max_sample_offset = pass->targets.samples > 1 && !raster->center_samples ? MAX_SAMPLE_OFFSET : 0;
    segment->depth_bias = topology->vertex_count == 3 ? raster->depth_bias : raster->line_and_point_depth_bias;
    segment->plane_count = draw->state.layout->layout.screen_space ? 0 : draw->state.camera->clip_plane_count;
    segment->vertex_bytes = sizeof(struct vertex) + (program->varying_count + 3u) / 4 * sizeof(quad_f);
    /* The last vector's unused lanes are stored beyond the committed size. */
    segment->vertices =
        arena_reserve(segment->binner->vertices, worker->device, (count + LANES) * segment->vertex_bytes);
    if (!segment->vertices)
        return false;
    arena_commit(segment->binner->vertices, count * segment->vertex_bytes);

    memcpy(g->stage.requested_mask, program->inputs, HAL_VARYING_SLOTS);
    g->stage.requested_mask[HAL_SLOT_POINT_SIZE] = topology->vertex_count == 1 || raster->fill == HAL_FILL_POINT;
    if (!SIMD_NAME(vertex_stage_begin)(&g->stage, worker, draw))
        return false;
    const struct pixel_state *opaque = draw->state.pixel->opaque_variant;
    for (uint32_t first = 0, batch_size = g->stage.batch_vertices; first < count; first += batch_size) {
        if (device_is_cancelled(worker->device))
            return true;
        SIMD_NAME(vertex_stage_run)
        (&g->stage, sparse ? g->sparse_indices : NULL, first, count - first < batch_size ? count - first : batch_size);
        project_vertices(g, first);
        store_varyings(g, first);
        opaque = opaque && are_vertices_opaque(&g->stage, program->opacity.slots) ? opaque : NULL;
    }
    if (opaque)
        draw->state.pixel = opaque;
    g->work += estimate_vertex_work(draw, count);
    emit_primitives(g);
    return true;
}

static void add_clear(struct binner *binner, const struct draw *draw)
{
    struct hal_rect box = draw->bounds;
    static const struct vertex DUMMY_VERTEX;
    if (binner_reserve(binner, 1))
        *binner->next++ = make_primitive(box, PRIMITIVE_CLEAR, 0,
                                         (const struct vertex *[]){&DUMMY_VERTEX, &DUMMY_VERTEX, &DUMMY_VERTEX}, draw);
}

bool SIMD_NAME(run_geometry_job)(struct worker *worker, const struct pass *pass, struct job *job)
{
    struct geometry_context *g = scratch_reserve(&worker->geometry, worker->device, sizeof *g);
    if (!g)
        return false;
    struct binner binner = {worker->device, &worker->vertices[pass->parity], &worker->primitives[pass->parity],
                            &job->bins};
    g->segment.binner = &binner;
    g->work = 0;
    for (struct draw *draw = job->draws; draw && !binner.failed && !device_is_cancelled(worker->device);
         draw = draw->next) {
        if (draw->clear)
            add_clear(&binner, draw);
        else
            binner.failed |= !run_draw(g, worker, pass, draw);
    }
    binner_close_bin(&binner);
    worker->device->work.geometry_count += multiply_work(g->work, 1);
    return !binner.failed;
}
