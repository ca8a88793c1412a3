/* Interpolates a pixel program's inputs from the vertices of each triangle. */
#include "fragment/pixel_batch.h"

static void compute_gradients(struct pixel_batch *pixels)
{
    const struct hal_program *program = pixels->state->shader.program;
    const struct triangles *t = &pixels->tile->triangles;
    const struct fragment_block *blocks = pixels->blocks;
    const size_t block_count = pixels->batch.block_count;
    uint8_t *starts = pixels->triangle_starts;
    size_t count = 1;
    starts[0] = 0;
    if (blocks[block_count - 1].triangle != blocks[0].triangle) {
        block_mask deltas = 0;
        for (size_t k = block_count - 1; k > 0; k--)
            deltas = 2 * deltas + (blocks[k].triangle != blocks[k - 1].triangle);
        FOR_EACH_BLOCK(k, 2 * deltas)
            starts[count++] = (uint8_t)k;
    }
    starts[count] = (uint8_t)block_count;
    pixels->triangle_count = (unsigned)count;
    pixels->affine = true;
    for (size_t n = 0; n < count && pixels->affine; n++)
        pixels->affine = t->divisor.x[blocks[starts[n]].triangle] == 0 && t->divisor.y[blocks[starts[n]].triangle] == 0;

    const uint32_t flat = pixels->state->flat ? program->color_varying_count : 0;
    for (uint32_t q = 0; 4 * q < program->varying_count; q++) {
        const quad_u smooth = (quad_u)((quad_u){0, 1, 2, 3} + 4 * q >= flat);
        struct varyings *out = pixels->tile->varyings[q];
        quad_u deltas = {0};
        for (size_t n = 0; n < count; n++) {
            size_t i = blocks[starts[n]].triangle;
            const struct vertex *const *v = t->primitive[i]->vertices;
            quad_f first = ((const quad_f *)v[0]->varyings)[q];
            quad_u d1 = (quad_u)(((const quad_f *)v[1]->varyings)[q] - first) & smooth;
            quad_u d2 = (quad_u)(((const quad_f *)v[2]->varyings)[q] - first) & smooth;
            deltas |= d1 | d2;
            /* Adding 0 converts -0 to 0, as interpolation with a zero gradient does. */
            out[i] = (struct varyings){first + 0, (quad_f)d1 * t->weight[0].x[i] + (quad_f)d2 * t->weight[1].x[i],
                                       (quad_f)d1 * t->weight[0].y[i] + (quad_f)d2 * t->weight[1].y[i]};
        }
        pixels->varying_deltas[q] = deltas;
    }
}

/* `single_triangle` is a compile-time constant. If true, the triangle's values stay in registers. */
#define TRIANGLE(k) (blocks[single_triangle ? 0 : (k)].triangle)

/* Divides `offset`, from the first vertex of triangle `i`, by the perspective divisor. */
INLINE struct pixel_offset correct_perspective(const struct triangles *t, size_t i, struct pixel_offset offset)
{
    /* Helper lanes, which only provide derivatives, may have a divisor of 0 or less. */
    vf scale = 1 / f_max(evaluate_gradient(&t->divisor, i, offset) + 1, f_splat(0x1p-40f));
    return (struct pixel_offset){offset.x * scale, offset.y * scale};
}

INLINE void compute_offsets_template(const struct tile *tile, const struct fragment_block *blocks, size_t count,
                                     struct pixel_offset *restrict out, bool single_triangle, bool affine)
{
    const struct triangles *t = &tile->triangles;
    for (size_t k = 0; k < count; k++) {
        size_t i = TRIANGLE(k);
        struct pixel_offset offset = get_pixel_offset(tile, NULL, &blocks[k].position, i);
        out[k] = affine ? offset : correct_perspective(t, i, offset);
    }
}

static void compute_offsets(struct pixel_batch *pixels)
{
    const struct tile *tile = pixels->tile;
    if (pixels->affine)
        compute_offsets_template(tile, pixels->blocks, pixels->batch.block_count, pixels->offsets, false, true);
    else if (pixels->triangle_count == 1)
        compute_offsets_template(tile, pixels->blocks, pixels->batch.block_count, pixels->offsets, true, false);
    else
        compute_offsets_template(tile, pixels->blocks, pixels->batch.block_count, pixels->offsets, false, false);
    pixels->has_offsets = true;
}

/* Returns the offset from the triangle's first vertex to the first covered sample of each pixel of `block`, or to the
 * pixel's centre if all or none of its samples are covered. Coverage is recomputed from the edges, because the block's
 * masks depend on the early tests and on hidden surface removal. */
static struct pixel_offset get_centroid_offset(const struct tile *tile, const struct fragment_block *block)
{
    const struct triangles *t = &tile->triangles;
    const size_t i = block->triangle;
    const vi coords = get_packed_coords(tile, &block->position);
    vi edge_changes[3], any_signs = i_splat(0);
    FOR_UNROLLED(edge, 3)
        edge_changes[edge] = (coords & 0xffff) * t->a[edge][i] + (coords >> 16) * t->b[edge][i];
    vf x0 = f_splat(t->x0[i]), y0 = f_splat(t->y0[i]);
    for (const struct sample_setup *setup = t->sample_setups + tile->targets->samples; setup-- > t->sample_setups;) {
        vi signs = i_splat(0);
        FOR_UNROLLED(edge, 3)
            signs |= edge_changes[edge] + setup->c[edge][i];
        x0 = f_select(i_negative(signs), x0, f_splat(setup->x0[i]));
        y0 = f_select(i_negative(signs), y0, f_splat(setup->y0[i]));
        any_signs |= signs;
    }
    const vmask has_uncovered_sample = i_negative(any_signs);
    return (struct pixel_offset){
        get_block_x(tile, &block->position) - f_select(has_uncovered_sample, x0, f_splat(t->x0[i])),
        get_block_y(tile, &block->position) - f_select(has_uncovered_sample, y0, f_splat(t->y0[i]))};
}

static void compute_centroid_offsets(struct pixel_batch *pixels)
{
    const struct tile *tile = pixels->tile;
    for (size_t k = 0; k < pixels->batch.block_count; k++) {
        const struct fragment_block *block = &pixels->blocks[k];
        pixels->centroid_offsets[k] =
            correct_perspective(&tile->triangles, block->triangle, get_centroid_offset(tile, block));
    }
    pixels->has_centroid_offsets = true;
}

INLINE bool is_centroid_input(const struct pixel_batch *pixels, const struct instruction *code)
{
    return pixels->state->centroid_slots >> code->constant[0] & 1;
}

/* Returns the offsets at which the input `code` is interpolated, and computes them on first use. */
INLINE const struct pixel_offset *get_input_offsets(struct pixel_batch *pixels, const struct instruction *code)
{
    if (is_centroid_input(pixels, code)) {
        if (!pixels->has_centroid_offsets)
            compute_centroid_offsets(pixels);
        return pixels->centroid_offsets;
    }
    if (!pixels->has_offsets)
        compute_offsets(pixels);
    return pixels->offsets;
}

INLINE vf evaluate_varying(const float *varying, size_t triangle, struct pixel_offset offset)
{
    const float *v = get_varying_plane(varying, triangle);
    return v[0] + (offset.x * v[DDX_OFFSET] + offset.y * v[DDY_OFFSET]);
}

INLINE void interpolate_floats(const struct pixel_batch *pixels, const struct pixel_offset *offsets,
                               const float *const varyings[2], vf *restrict a, vf *restrict b, bool single_triangle,
                               bool pair)
{
    const struct fragment_block *blocks = pixels->blocks;
    for (size_t k = 0, count = pixels->batch.block_count; k < count; k++) {
        a[k] = evaluate_varying(varyings[0], TRIANGLE(k), offsets[k]);
        if (pair)
            b[k] = evaluate_varying(varyings[1], TRIANGLE(k), offsets[k]);
    }
}

static void interpolate_input(struct pixel_batch *pixels, const struct instruction *code, vf *result)
{
    const float *varyings[2] = {get_varying_planes(pixels, code->constant[2]),
                                get_varying_planes(pixels, code->constant[2] + (code->op != OP_INPUT))};
    vf *second = (vf *)(pixels->batch.registers + code->operands[0]);
    const struct pixel_offset *offsets = get_input_offsets(pixels, code);
    if (code->op == OP_INPUT)
        interpolate_floats(pixels, offsets, varyings, result, NULL, false, false);
    else if (pixels->triangle_count == 1)
        interpolate_floats(pixels, offsets, varyings, result, second, true, true);
    else
        interpolate_floats(pixels, offsets, varyings, result, second, false, true);
}

INLINE void interpolate_colors(const struct pixel_batch *pixels, const struct pixel_offset *offsets,
                               const float *const channels[4], struct color *restrict out, bool single_triangle,
                               bool constant_alpha)
{
    const struct fragment_block *blocks = pixels->blocks;
    for (size_t k = 0, count = pixels->batch.block_count; k < count; k++) {
        vf rgba[4];
        FOR_UNROLLED(c, 4)
            rgba[c] = c == 3 && constant_alpha ? f_splat(*get_varying_plane(channels[c], TRIANGLE(k)))
                                               : evaluate_varying(channels[c], TRIANGLE(k), offsets[k]);
        out[k] = color_pack(rgba[0], rgba[1], rgba[2], rgba[3]);
    }
}

/* Multiplies an input by `factors`, and takes the alpha from `alphas` unless that is NULL. */
struct modulation {
    const struct color *factors, *alphas;
};

INLINE struct color modulate_input(struct modulation modulation, size_t k, struct color input)
{
    struct color c = color_multiply(modulation.factors[k], input);
    return modulation.alphas ? color_merge_alpha(c, modulation.alphas[k]) : c;
}

/* Outputs the unmodified input if `modulation.factors` is NULL. */
static void interpolate_color(struct pixel_batch *pixels, const struct instruction *code, struct modulation modulation,
                              struct color *restrict out)
{
    const unsigned varying_index = code->constant[2];
    const uint32_t *deltas = (const uint32_t *)pixels->varying_deltas + varying_index;
    const float *channels[4];
    FOR_UNROLLED(c, 4)
        channels[c] = get_varying_planes(pixels, varying_index + (unsigned)c);

    if (deltas[0] | deltas[1] | deltas[2] | deltas[3]) {
        const struct pixel_offset *offsets = get_input_offsets(pixels, code);
        if (deltas[3])
            interpolate_colors(pixels, offsets, channels, out, false, false);
        else if (pixels->triangle_count == 1)
            interpolate_colors(pixels, offsets, channels, out, true, true);
        else
            interpolate_colors(pixels, offsets, channels, out, false, true);
        for (size_t k = 0, count = pixels->batch.block_count; modulation.factors && k < count; k++)
            out[k] = modulate_input(modulation, k, out[k]);
        return;
    }
    for (size_t n = 0; n < pixels->triangle_count; n++) {
        size_t k = pixels->triangle_starts[n], end = pixels->triangle_starts[n + 1], i = pixels->blocks[k].triangle;
        struct color color =
            color_pack(f_splat(*get_varying_plane(channels[0], i)), f_splat(*get_varying_plane(channels[1], i)),
                       f_splat(*get_varying_plane(channels[2], i)), f_splat(*get_varying_plane(channels[3], i)));
        if (modulation.factors)
            for (; k < end; k++)
                out[k] = modulate_input(modulation, k, color);
        else
            for (; k < end; k++)
                out[k] = color;
    }
}

static vf get_system_value(const struct pixel_batch *pixels, enum hal_op op, size_t k)
{
    const struct tile *tile = pixels->tile;
    const struct triangles *t = &tile->triangles;
    size_t i = pixels->blocks[k].triangle;
    const union block_position *position = &pixels->blocks[k].position;
    switch (op) {
    case HAL_OP_PIXEL_X: return get_block_x(tile, position) + (float)tile->left;
    case HAL_OP_PIXEL_Y: return get_block_y(tile, position) + (float)tile->top;
    case HAL_OP_PIXEL_Z: /* unclamped, since table fog follows a depth bias past 1 */
        return (evaluate_gradient(&t->z, i, get_pixel_offset(tile, NULL, position, i)) + t->z0[i]) /
               tile->targets->depth_scale;
    case HAL_OP_PIXEL_W: return interpolate_w(tile, NULL, position, i);
    default: return f_splat(t->primitive[i]->flags & PRIMITIVE_CCW ? -1 : 1);
    }
}

bool SIMD_NAME(run_interpolation_op)(struct pixel_batch *pixels, const struct instruction *code, void *result)
{
    if (code->op < HAL_PUBLIC_OPS) {
        for (size_t k = 0; k < pixels->batch.block_count; k++)
            ((vf *)result)[k] = get_system_value(pixels, code->op, k);
        return false;
    }
    if (!pixels->triangle_count)
        compute_gradients(pixels);
    if (code->op == OP_TEXCOORD_PAIR && pixels->affine && !is_centroid_input(pixels, code) &&
        SIMD_NAME(sample_axis_aligned)(pixels, code))
        return true;
    if (code->op == OP_COLOR_INPUT)
        interpolate_color(pixels, code,
                          (struct modulation){get_operand(&pixels->batch, code, 0, NULL),
                                              get_operand(&pixels->batch, code, MERGED_ALPHA, NULL)},
                          result);
    else
        interpolate_input(pixels, code, result);
    return false;
}
