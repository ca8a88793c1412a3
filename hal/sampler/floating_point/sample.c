/* The first stages of the floating-point sampler: coordinates, footprints, levels and taps. */
#include "sampler/floating_point/sample.h"

#include <assert.h>

/* Replaces NaN with 0, and clamps `x` so that later products remain finite. */
INLINE vf make_finite(vf x)
{
    return f_clamp(select_or_zero(f_equal(x, x), x), f_splat(-0x1p100F), f_splat(0x1p100F));
}

static void load_coordinates(struct floating_point_batch *batch, const struct fetch *fetch)
{
    const struct fetch_setup *setup = &batch->setup;
    size_t block_count = fetch->block_count;
    int axes = setup->texels->surface_kind == HAL_SURFACE_2D && !setup->compare_enabled ? 2 : 3;
    for (int i = 0; i < axes; i++) {
        const vf *coord = fetch->coord[i];
        for (size_t k = 0; k < block_count; k++)
            batch->coord[i][k] = make_finite(coord[k]);
    }
    if (setup->compare_enabled && !setup->unclamped)
        for (size_t k = 0; k < block_count; k++)
            batch->coord[2][k] = f_saturate(batch->coord[2][k]);
}

/* The derivatives along the screen's x and y, in texels of level 0. */
struct derivatives {
    vf u[2], v[2], w[2];
};

INLINE void compute_derivatives(const struct floating_point_batch *batch, const struct fetch *fetch, size_t k, int axis,
                                float size, vf out[2])
{
    bool has_gradients = fetch->lod_kind == HAL_LOD_GRADIENT;
    out[0] = (has_gradients ? make_finite(fetch->ddx[axis][k]) : f_ddx(batch->coord[axis][k])) * size;
    out[1] = (has_gradients ? make_finite(fetch->ddy[axis][k]) : f_ddy(batch->coord[axis][k])) * size;
}

/* Computes the derivatives in the plane of one face, even if the quad spans two. */
static void compute_cube_derivatives(const struct floating_point_batch *batch, const struct fetch *fetch, size_t k,
                                     struct derivatives *d)
{
    vf x = batch->coord[0][k], y = batch->coord[1][k], z = batch->coord[2][k], u, v;
    vi face = select_cube_face(x, y, z);
    float size = batch->setup.sampler->width;
    if (fetch->lod_kind == HAL_LOD_IMPLICIT) {
        project_to_cube_face(QUAD_SHUFFLE(face, face, 0, 0, 0, 0), x, y, z, &u, &v);
        *d = (struct derivatives){{f_ddx(u) * size, f_ddy(u) * size}, {f_ddx(v) * size, f_ddy(v) * size}};
        return;
    }
    project_to_cube_face(face, x, y, z, &u, &v);
    for (int i = 0; i < 2; i++) {
        const vf *const *step = i ? fetch->ddy : fetch->ddx;
        project_to_cube_face(face, x + make_finite(step[0][k]), y + make_finite(step[1][k]),
                             z + make_finite(step[2][k]), &d->u[i], &d->v[i]);
        d->u[i] = (d->u[i] - u) * size;
        d->v[i] = (d->v[i] - v) * size;
    }
}

/* Returns the level of detail of block `k`, and sets the taps of an anisotropic fetch. */
INLINE vi compute_lod(struct floating_point_batch *batch, const struct fetch *fetch, size_t k)
{
    const struct fetch_setup *setup = &batch->setup;
    const struct bound_sampler *sampler = setup->sampler;
    struct derivatives d;
    if (sampler->cube) {
        compute_cube_derivatives(batch, fetch, k, &d);
    } else {
        compute_derivatives(batch, fetch, k, 0, sampler->width, d.u);
        compute_derivatives(batch, fetch, k, 1, sampler->height, d.v);
    }
    if (sampler->max_ratio_log2) {
        struct footprint footprint = compute_footprint(sampler, d.u[0], d.v[0], d.u[1], d.v[1]);
        batch->tap_count[k] = footprint.tap_count;
        batch->step[0][k] = footprint.step_u / sampler->width;
        batch->step[1][k] = footprint.step_v / sampler->height;
        return footprint.lod;
    }

    if (!setup->volume)
        return compute_lod_from_squared(compute_ellipse(d.u[0], d.v[0], d.u[1], d.v[1], sampler->cube).major_squared);

    compute_derivatives(batch, fetch, k, 2, setup->unnormalized ? 1 : (float)setup->texels->depth[0], d.w);
    vf length_squared_x = d.u[0] * d.u[0] + d.v[0] * d.v[0] + d.w[0] * d.w[0];
    vf length_squared_y = d.u[1] * d.u[1] + d.v[1] * d.v[1] + d.w[1] * d.w[1];
    return compute_lod_from_squared(f_max(length_squared_x, length_squared_y));
}

/* `flags` is indexed by 0 for magnification and 1 for minification. */
INLINE vmask select_filter_flag(const bool flags[2], vmask minify)
{
    return (minify & mask_from_bool(flags[1])) | (mask_not(minify) & mask_from_bool(flags[0]));
}

static void begin_trace(struct floating_point_batch *batch, int32_t lod, bool minify)
{
    const struct bound_sampler *sampler = batch->setup.sampler;
    lod += sampler->lod_bias;
    lod = lod < sampler->min_lod ? sampler->min_lod : lod > sampler->max_lod ? sampler->max_lod : lod;
    batch->trace->lod_256ths = sampler->mip_filter == MIP_NONE ? 256 * sampler->base_level : lod;
    batch->trace->magnified = !minify;
    batch->trace->fetch4 = sampler->fetch4;
    batch->trace->tap_count = sampler->max_ratio_log2 ? (unsigned)batch->tap_count[0][batch->traced_lane] : 1;
    batch->trace->texel_count = 0;
}

/* Sets the first level and its filter in `batch`, and writes the second level's weight to `second_weight`. */
static void select_batch_levels(struct floating_point_batch *batch, const struct fetch *fetch,
                                vf second_weight[BATCH_BLOCKS])
{
    const struct bound_sampler *sampler = batch->setup.sampler;
    bool needs_derivatives = fetch->lod_kind != HAL_LOD_EXPLICIT,
         biased = fetch->lod && (!needs_derivatives || sampler->mip_filter != MIP_NONE);
    size_t distinct_block_count = sampler->needs_lod || batch->trace ? fetch->block_count : 1;
    for (size_t k = 0; k < distinct_block_count; k++) {
        batch->tap_count[k] = i_splat(1);
        batch->step[0][k] = batch->step[1][k] = f_splat(0);
        vi lod = needs_derivatives ? compute_lod(batch, fetch, k) : i_splat(0);
        if (biased)
            lod += lod_from_float(fetch->lod[k]);
        struct level_selection levels = select_levels(sampler, lod);
        batch->level[k] = levels.first;
        second_weight[k] = i_to_float(levels.weight) * (1.F / 256);
        batch->linear[k] = select_filter_flag(sampler->linear, levels.minify);
        if (sampler->max_ratio_log2)
            batch->tap_count[k] =
                i_select(select_filter_flag(sampler->anisotropic, levels.minify), batch->tap_count[k], i_splat(1));
        if (batch->trace && !k)
            begin_trace(batch, lod[batch->traced_lane], mask_bits(levels.minify) >> batch->traced_lane & 1);
    }
    for (size_t k = distinct_block_count, block_count = fetch->block_count; k < block_count; k++) {
        batch->level[k] = batch->level[0];
        second_weight[k] = second_weight[0];
        batch->linear[k] = batch->linear[0];
    }
}

static void project_to_faces(struct floating_point_batch *batch, size_t block_count)
{
    for (size_t k = 0; k < block_count; k++) {
        vf x = batch->coord[0][k], y = batch->coord[1][k], z = batch->coord[2][k];
        batch->layer[k] = select_cube_face(x, y, z);
        project_to_cube_face(batch->layer[k], x, y, z, &batch->coord[0][k], &batch->coord[1][k]);
    }
}

INLINE block_mask get_block_bit_if_weighted(size_t k, vf weight)
{
    return (block_mask)mask_any(f_less(f_splat(0), weight)) << k;
}

static void sample_slices(struct floating_point_batch *batch, block_mask blocks)
{
    const struct axis_samples *z = &batch->axis[2];
    SIMD_NAME(compute_axis_samples)(batch, blocks, 2, batch->coord[2]);
    for (int i = 0; i < 2; i++) {
        block_mask weighted_blocks = 0;
        FOR_EACH_BLOCK(k, blocks) {
            /* Slices have no padding, so wrap the index explicitly. */
            vi slice = z->index[k] + i;
            batch->layer[k] =
                slice & mask_lanes(i_less(slice, lookup_by_level(batch->setup.texels->depth, batch->level[k])));
            batch->layer_weight[k] = batch->tap_weight[k] * z->weight[i][k];
            weighted_blocks |= get_block_bit_if_weighted(k, batch->layer_weight[k]);
        }
        SIMD_NAME(filter_tap)(batch, weighted_blocks);
    }
}

static void sample_tap(struct floating_point_batch *batch, block_mask blocks, const vf *u, const vf *v)
{
    SIMD_NAME(compute_axis_samples)(batch, blocks, 0, u);
    SIMD_NAME(compute_axis_samples)(batch, blocks, 1, v);
    if (batch->setup.volume)
        sample_slices(batch, blocks);
    else
        SIMD_NAME(filter_tap)(batch, blocks);
    if (batch->setup.has_border)
        SIMD_NAME(filter_border)(batch, blocks);
}

/* A block leaves `blocks` after its last tap. */
static void sample_anisotropic(struct floating_point_batch *batch, block_mask blocks)
{
    for (int32_t tap = 0; blocks; tap++) {
        vf coord[2][BATCH_BLOCKS];
        block_mask remaining_blocks = 0;
        FOR_EACH_BLOCK(k, blocks) {
            vf offset = i_to_float(2 * tap + 1 - batch->tap_count[k]) * 0.5F;
            FOR_UNROLLED(i, 2)
                coord[i][k] = batch->coord[i][k] + offset * batch->step[i][k];
            vf weight = select_or_zero(i_less(i_splat(tap), batch->tap_count[k]), batch->tap_weight[k]);
            batch->tap_weight[k] = batch->layer_weight[k] = weight;
            remaining_blocks |=
                get_block_bit_if_weighted(k, select_or_zero(i_less(i_splat(tap + 1), batch->tap_count[k]), weight));
        }
        sample_tap(batch, blocks, coord[0], coord[1]);
        blocks = remaining_blocks;
    }
}

static void sample_level(struct floating_point_batch *batch, block_mask blocks)
{
    if (batch->setup.sampler->max_ratio_log2)
        sample_anisotropic(batch, blocks);
    else if (blocks)
        sample_tap(batch, blocks, batch->coord[0], batch->coord[1]);
}

/* Returns the coordinate on `axis` of the centre of the texel `offset` texels after the one that a point filter reads
 * at `coord`. */
INLINE vf offset_to_texel_center(const struct fetch_setup *setup, int axis, vf coord, int offset)
{
    const int32_t *sizes = axis ? setup->texels->height : setup->texels->width;
    float size = setup->unnormalized ? 1 : (float)sizes[setup->sampler->base_level];
    vf tolerance = (0.5F - get_rounding_offset(coord, f_splat(size * 256), i_splat(0))) / 256;
    vf index = f_floor(coord * size + (setup->round_down ? f_splat(0) : tolerance));
    return (index + ((float)offset + 0.5F)) / size;
}

/* Point-samples each of 2x2 texels into one channel of `rgba`. */
static void sample_fetch4(struct floating_point_batch *batch, size_t block_count, vf *const rgba[4])
{
    static const int texel_offsets[4][2] = {{1, 0}, {0, 1}, {1, 1}, {0, 0}};
    const int source_channel = hal_format_has_alpha(&batch->setup.texels->format) ? 3 : 0;
    /* AMD's drivers return the first texel of ATI1 in all four channels. */
    const int texel_step = batch->setup.texels->format.kind != HAL_FORMAT_ATI1;
    vf coord[2][BATCH_BLOCKS], texel[4][BATCH_BLOCKS];
    for (int c = 0; c < 4; c++)
        batch->sum[c] = texel[c];
    for (int c = 0; c < 4; c++) {
        for (int axis = 0; axis < 2; axis++)
            for (size_t k = 0; k < block_count; k++)
                coord[axis][k] = offset_to_texel_center(&batch->setup, axis, batch->coord[axis][k],
                                                        texel_step * texel_offsets[c][axis]);
        SIMD_NAME(filter_begin)(batch, block_count);
        sample_tap(batch, make_block_mask((unsigned)block_count), coord[0], coord[1]);
        SIMD_NAME(filter_end)(batch, block_count);
        memcpy(rgba[c], texel[source_channel], block_count * sizeof(vf));
    }
    memcpy(batch->sum, rgba, sizeof batch->sum); /* `texel` goes out of scope */
}

/* Writes the coordinate on `axis` and the weight of texel `tap` of a convolution's footprint. The footprint is one
 * texel longer than the kernel, and each texel combines the weights of the two bilinear samples that read it. */
static void compute_convolution_tap(const struct floating_point_batch *batch, size_t block_count, int axis, int tap,
                                    vf *coord, vf *weight)
{
    const struct fetch_setup *setup = &batch->setup;
    const struct hal_convolution *kernel = &setup->sampler->texture.convolution;
    const int32_t *sizes = axis ? setup->texels->height : setup->texels->width;
    float size = setup->unnormalized ? 1 : (float)sizes[setup->sampler->base_level];
    float current_weight = tap < kernel->size[axis] ? kernel->weights[axis][tap] : 0;
    float previous_weight = tap ? kernel->weights[axis][tap - 1] : 0;
    for (size_t k = 0; k < block_count; k++) {
        vf position = batch->coord[axis][k] * size - (float)kernel->size[axis] / 2, index = f_floor(position);
        vf fraction = f_floor((position - index) * 256 + 0.5F) * (1.F / 256);
        coord[k] = (index + ((float)tap + 0.5F)) / size;
        weight[k] = current_weight * (1 - fraction) + previous_weight * fraction;
    }
}

static void sample_convolution(struct floating_point_batch *batch, size_t block_count)
{
    const uint8_t *kernel_size = batch->setup.sampler->texture.convolution.size;
    vf coord[2][BATCH_BLOCKS], weight[2][BATCH_BLOCKS];
    SIMD_NAME(filter_begin)(batch, block_count);
    for (int y = 0; y <= kernel_size[1]; y++) {
        compute_convolution_tap(batch, block_count, 1, y, coord[1], weight[1]);
        for (int x = 0; x <= kernel_size[0]; x++) {
            compute_convolution_tap(batch, block_count, 0, x, coord[0], weight[0]);
            for (size_t k = 0; k < block_count; k++)
                batch->tap_weight[k] = batch->layer_weight[k] = weight[0][k] * weight[1][k];
            sample_tap(batch, make_block_mask((unsigned)block_count), coord[0], coord[1]);
        }
    }
    SIMD_NAME(filter_end)(batch, block_count);
}

void SIMD_NAME(sample_floating_point)(const struct fetch *fetch, vf *const rgba[4], struct hal_fetch_trace *trace,
                                      unsigned lane)
{
    assert(fetch->block_count <= BATCH_BLOCKS);
    size_t block_count = fetch->block_count;
    struct floating_point_batch batch;
    init_fetch_setup(&batch.setup, fetch->sampler);
    memcpy(batch.sum, rgba, sizeof batch.sum);
    batch.trace = trace;
    batch.traced_lane = lane;

    vf second_weight[BATCH_BLOCKS];
    load_coordinates(&batch, fetch);
    select_batch_levels(&batch, fetch, second_weight);
    block_mask second_level_blocks = 0;
    for (size_t k = 0; k < block_count; k++) {
        batch.layer[k] = i_splat(0);
        batch.tap_weight[k] = batch.layer_weight[k] = 1 - second_weight[k];
        second_level_blocks |= get_block_bit_if_weighted(k, second_weight[k]);
    }
    if (fetch->sampler->cube)
        project_to_faces(&batch, block_count);
    if (fetch->sampler->fetch4) {
        sample_fetch4(&batch, block_count, rgba);
        return;
    }
    if (fetch->sampler->texture.convolution.size[0]) {
        sample_convolution(&batch, block_count);
        return;
    }

    SIMD_NAME(filter_begin)(&batch, block_count);
    sample_level(&batch, make_block_mask(fetch->block_count));
    FOR_EACH_BLOCK(k, second_level_blocks) {
        batch.level[k] += 1;
        batch.tap_weight[k] = batch.layer_weight[k] = second_weight[k];
    }
    sample_level(&batch, second_level_blocks);
    SIMD_NAME(filter_end)(&batch, block_count);
}
