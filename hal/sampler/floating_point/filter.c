/* The last stage of the floating-point sampler: reads each tap's texels and accumulates them. */
#include "sampler/floating_point/sample.h"

#include "format/pixel_convert.h"

#include <assert.h>

/* Specialization parameters. When they are constant, the compiler removes the code that common fetches do not need. */
struct variant {
    enum texel_format kind;
    bool degamma, compare_enabled;
    bool generic;      /* supports tracing, seamless cubes and min/max reduction */
    int channel_count; /* the channels to filter */
};

struct texel {
    vi x, y, layer;
    vf weight;
};

/* Moves a texel that is past one edge of its cube face to the adjacent face, by rotating its direction about the
 * edge. */
static struct texel move_to_adjacent_face(struct texel texel, vi size)
{
    vf n = i_to_float(size), face_s = i_to_float(2 * texel.x + 1) - n, face_t = i_to_float(2 * texel.y + 1) - n;
    vf major = f_select(f_less(n, f_max(f_abs(face_s), f_abs(face_t))), n - 1, n);
    face_s = f_clamp(face_s, -n, n);
    face_t = f_clamp(face_t, -n, n);

    vmask is_x = i_less(texel.layer, i_splat(2)), is_z = i_less(i_splat(3), texel.layer);
    vf sign = i_to_float(1 - 2 * (texel.layer & 1));
    vf x = f_select(is_x, major * sign, f_select(is_z, face_s * sign, face_s));
    vf y = f_select(is_x | is_z, -face_t, major * sign);
    vf z = f_select(is_x, -face_s * sign, f_select(is_z, major * sign, face_t * sign));

    vf u, v;
    texel.layer = select_cube_face(x, y, z);
    project_to_cube_face(texel.layer, x, y, z, &u, &v);
    texel.x = i_min(f_truncate(u * n), size - 1);
    texel.y = i_min(f_truncate(v * n), size - 1);
    return texel;
}

/* No face has a texel past a corner. That texel is the mean of the other three, so they share its weight. */
static void resolve_cube_edges(struct texel texels[4], vi size)
{
    vmask corner[4];
    vf corner_weight = f_splat(0);
    for (int i = 0; i < 4; i++) {
        corner[i] = (i_equal(texels[i].x, size) | i_less(texels[i].x, i_splat(0))) &
                    (i_equal(texels[i].y, size) | i_less(texels[i].y, i_splat(0)));
        corner_weight += select_or_zero(corner[i], texels[i].weight);
    }
    for (int i = 0; i < 4; i++) {
        texels[i].weight = select_or_zero(mask_not(corner[i]), texels[i].weight + corner_weight / 3);
        texels[i] = move_to_adjacent_face(texels[i], size);
    }
}

/* The three bits of `function` select less, equal and greater. */
INLINE vf compare_depth(enum dp2_tex_depth_compare function, vf reference, vf value)
{
    vmask less = f_less(reference, value), equal = f_equal(reference, value);
    vmask passed = (less & mask_from_bool(function & DP2_TEX_LESS)) |
                   (equal & mask_from_bool(function & DP2_TEX_EQUAL)) |
                   (mask_not(less | equal) & mask_from_bool(function & DP2_TEX_GREATER));
    return select_or_zero(passed, f_splat(1));
}

/* Sets green, blue and alpha after a comparison, or for a texture with one float per texel. */
INLINE void expand_red(const struct fetch_setup *setup, vf rgba[4])
{
    vmask replicate = mask_from_bool(setup->replicate_red);
    rgba[1] = rgba[2] = f_select(replicate, rgba[0], f_splat(setup->missing_green_blue));
    rgba[3] = f_select(replicate, rgba[0], f_splat(1));
}

/* `word` is the texel, except for TEXELS_FLOAT4, which is read from `data` at `index`. */
INLINE void decode_texel(const struct fetch_setup *setup, struct variant variant, const uint32_t *data,
                         const uint32_t index[LANES], vi word, vf rgba[4])
{
    if (variant.kind == TEXELS_ARGB) {
        FOR_UNROLLED(c, 4)
            rgba[c] = i_to_float((vi)((vu)word >> get_argb_shift(c) & 255)) * (1.F / 255);
    } else if (variant.kind == TEXELS_FLOAT) {
        rgba[0] = (vf)word;
        expand_red(setup, rgba);
    } else {
        vi words[4];
        GATHER_FOUR(words, lane, data + 4 * (size_t)index[lane]);
        FOR_UNROLLED(c, 4)
            rgba[c] = (vf)words[c];
    }
    if (variant.degamma)
        FOR_UNROLLED(c, 3)
            rgba[c] = f_srgb_decode(rgba[c]);
}

/* Adds `rgba` with `weight` to `sum`. A comparison replaces `rgba` with its result. */
INLINE void accumulate_texel(const struct floating_point_batch *batch, size_t k, struct variant variant, vf rgba[4],
                             vf weight, vf sum[4])
{
    const struct fetch_setup *setup = &batch->setup;
    if (variant.compare_enabled)
        rgba[0] = rgba[1] = rgba[2] = rgba[3] = compare_depth(setup->comparison, batch->coord[2][k], rgba[0]);
    vmask has_weight = f_less(f_splat(0), weight);
    FOR_UNROLLED(c, variant.channel_count) {
        if (variant.generic && setup->reduction == DP2_TEX_MIN)
            sum[c] = f_select(has_weight, f_min(rgba[c], sum[c]), sum[c]);
        else if (variant.generic && setup->reduction == DP2_TEX_MAX)
            sum[c] = f_select(has_weight, f_max(rgba[c], sum[c]), sum[c]);
        else if (variant.kind == TEXELS_ARGB || variant.compare_enabled)
            sum[c] += rgba[c] * weight;
        else /* an infinity with zero weight must not produce NaN */
            sum[c] += select_or_zero(has_weight, rgba[c]) * weight;
    }
}

static void trace_texel(const struct floating_point_batch *batch, const struct texel *texel, bool border,
                        const vf rgba[4])
{
    assert(batch->traced_lane < LANES);
    const struct decoded_texture *texels = batch->setup.texels;
    unsigned lane = batch->traced_lane;
    int32_t level = batch->level[0][lane], layer = texel->layer[lane];
    bool cube = batch->setup.sampler->cube;
    /* The border replaces at least one texel, so a tap still has at most four entries. */
    if (texel->weight[lane] > 0)
        batch->trace->texels[batch->trace->texel_count++] =
            (struct hal_traced_texel){.level = (uint8_t)level,
                                      .face = cube ? (uint8_t)layer : 0,
                                      .border = border,
                                      .x = texel->x[lane] % texels->width[level],
                                      .y = texel->y[lane] % texels->height[level],
                                      .z = cube ? 0 : layer,
                                      .weight = texel->weight[lane] / (float)batch->trace->tap_count,
                                      .rgba = {rgba[0][lane], rgba[1][lane], rgba[2][lane], rgba[3][lane]}};
}

INLINE vi get_texel_index(const struct floating_point_batch *batch, size_t k, const struct texel *texel)
{
    const struct decoded_texture *texels = batch->setup.texels;
    vi position = texel->x | texel->y << 16, strides = i_splat(1 | texels->pitch << 16);
    vi index = lookup_by_level(texels->origin, batch->level[k]) + s_dot((vs)position, (vs)strides);
    if (texels->surface_kind != HAL_SURFACE_2D)
        index += texel->layer * texels->layer_stride;
    return index;
}

INLINE struct texel get_corner_texel(const struct floating_point_batch *batch, size_t k, int corner)
{
    const struct axis_samples *x = &batch->axis[0], *y = &batch->axis[1];
    return (struct texel){x->index[k] + corner % 2, y->index[k] + corner / 2, batch->layer[k],
                          x->weight[corner % 2][k] * (y->weight[corner / 2][k] * batch->layer_weight[k])};
}

/* Addresses each of the four texels separately. */
INLINE void accumulate_tap_generic(const struct floating_point_batch *batch, size_t k, struct variant variant,
                                   vf sum[4])
{
    const struct fetch_setup *setup = &batch->setup;
    struct texel texels[4];
    for (int i = 0; i < 4; i++)
        texels[i] = get_corner_texel(batch, k, i);
    if (setup->seamless)
        resolve_cube_edges(texels, lookup_by_level(setup->texels->width, batch->level[k]));
    for (int i = 0; i < 4; i++) {
        uint32_t index[LANES];
        i_store(index, get_texel_index(batch, k, &texels[i]));
        vf rgba[4];
        decode_texel(setup, variant, setup->texels->data, index, i_gather(setup->texels->data, index), rgba);
        accumulate_texel(batch, k, variant, rgba, texels[i].weight, sum);
        if (batch->trace && !k)
            trace_texel(batch, &texels[i], false, rgba);
    }
}

INLINE void accumulate_tap(const struct floating_point_batch *batch, size_t k, struct variant variant,
                           const uint32_t index[LANES], vf sum[4])
{
    const struct fetch_setup *setup = &batch->setup;
    const uint32_t *data = setup->texels->data;
    size_t words = variant.kind == TEXELS_FLOAT4 ? 4 : 1;
    vi pair[2] = {0};
    vf rgba[4];
    if (!mask_any(batch->linear[k])) {
        if (words == 1)
            pair[0] = i_gather(data, index);
        decode_texel(setup, variant, data, index, pair[0], rgba);
        accumulate_texel(batch, k, variant, rgba, get_corner_texel(batch, k, 0).weight, sum);
        return;
    }
    FOR_UNROLLED(i, 4) {
        const uint32_t *corner = data + words * (i / 2 * setup->texels->pitch + i % 2);
        if (words == 1 && i % 2 == 0)
            i_gather_pairs(corner, index, &pair[0], &pair[1]);
        decode_texel(setup, variant, corner, index, pair[i % 2], rgba);
        accumulate_texel(batch, k, variant, rgba, get_corner_texel(batch, k, i).weight, sum);
    }
}

INLINE void accumulate_blocks(struct floating_point_batch *batch, block_mask blocks, struct variant variant)
{
    vu index[BATCH_BLOCKS];
    FOR_EACH_BLOCK(k, variant.generic ? 0 : blocks) {
        struct texel corner = get_corner_texel(batch, k, 0);
        index[k] = (vu)get_texel_index(batch, k, &corner);
    }
    FOR_EACH_BLOCK(k, blocks) {
        vf sum[4];
        FOR_UNROLLED(c, variant.channel_count)
            sum[c] = batch->sum[c][k];
        if (variant.generic)
            accumulate_tap_generic(batch, k, variant, sum);
        else
            accumulate_tap(batch, k, variant, spill_lanes(&index[k]), sum);
        FOR_UNROLLED(c, variant.channel_count)
            batch->sum[c][k] = sum[c];
    }
}

/* Returns false if only red is filtered, and the other channels are derived from it. */
static bool filters_all_channels(const struct fetch_setup *setup)
{
    return !setup->compare_enabled && (setup->texels->kind != TEXELS_FLOAT || setup->has_border);
}

static struct variant get_generic_variant(const struct fetch_setup *setup)
{
    return (struct variant){setup->texels->kind, setup->degamma, setup->compare_enabled, true, 4};
}

void SIMD_NAME(filter_begin)(struct floating_point_batch *batch, size_t block_count)
{
    static const float start[] = {[DP2_TEX_BLEND] = 0, [DP2_TEX_MIN] = INFINITY, [DP2_TEX_MAX] = -INFINITY};
    vf value = f_splat(start[batch->setup.reduction]);
    for (size_t k = 0; k < block_count; k++)
        FOR_UNROLLED(c, 4)
            batch->sum[c][k] = value;
}

void SIMD_NAME(filter_tap)(struct floating_point_batch *batch, block_mask blocks)
{
    const struct fetch_setup *setup = &batch->setup;
    enum texel_format kind = setup->texels->kind;
    bool can_specialize = !batch->trace && !setup->seamless && setup->reduction == DP2_TEX_BLEND;
    if (can_specialize && kind == TEXELS_ARGB && !setup->compare_enabled && setup->degamma)
        accumulate_blocks(batch, blocks, (struct variant){TEXELS_ARGB, .degamma = true, .channel_count = 4});
    else if (can_specialize && kind == TEXELS_ARGB && !setup->compare_enabled)
        accumulate_blocks(batch, blocks, (struct variant){TEXELS_ARGB, .channel_count = 4});
    else if (can_specialize && kind == TEXELS_FLOAT && setup->compare_enabled)
        accumulate_blocks(batch, blocks, (struct variant){TEXELS_FLOAT, .compare_enabled = true, .channel_count = 1});
    else if (can_specialize && kind == TEXELS_FLOAT && !setup->has_border)
        accumulate_blocks(batch, blocks, (struct variant){TEXELS_FLOAT, .channel_count = 1});
    else if (can_specialize && kind == TEXELS_FLOAT)
        accumulate_blocks(batch, blocks, (struct variant){TEXELS_FLOAT, .channel_count = 4});
    else if (can_specialize && kind == TEXELS_FLOAT4 && !setup->compare_enabled && !setup->degamma)
        accumulate_blocks(batch, blocks, (struct variant){TEXELS_FLOAT4, .channel_count = 4});
    else
        accumulate_blocks(batch, blocks, get_generic_variant(setup));
}

void SIMD_NAME(filter_border)(struct floating_point_batch *batch, block_mask blocks)
{
    const struct fetch_setup *setup = &batch->setup;
    struct variant variant = get_generic_variant(setup);
    variant.kind = TEXELS_FLOAT4;
    FOR_EACH_BLOCK(k, blocks) {
        vf texel_weight = f_splat(1), rgba[4], sum[4];
        for (int i = 0; i < 2 + setup->volume; i++)
            texel_weight *= batch->axis[i].weight[0][k] + batch->axis[i].weight[1][k];
        vf weight = batch->tap_weight[k] * (1 - texel_weight);
        if (!mask_any(f_less(f_splat(0), weight)))
            continue;
        FOR_UNROLLED(c, 4) {
            rgba[c] = f_splat(setup->border[c]);
            sum[c] = batch->sum[c][k];
        }
        accumulate_texel(batch, k, variant, rgba, weight, sum);
        FOR_UNROLLED(c, 4)
            batch->sum[c][k] = sum[c];
        if (batch->trace && !k)
            trace_texel(batch, &(struct texel){.layer = batch->layer[k], .weight = weight}, true, rgba);
    }
}

void SIMD_NAME(filter_end)(struct floating_point_batch *batch, size_t block_count)
{
    const struct fetch_setup *setup = &batch->setup;
    if (setup->sampler->max_ratio_log2 && setup->reduction == DP2_TEX_BLEND)
        for (size_t k = 0; k < block_count; k++)
            FOR_UNROLLED(c, 4)
                batch->sum[c][k] /= i_to_float(batch->tap_count[k]);
    if (!filters_all_channels(setup))
        for (size_t k = 0; k < block_count; k++) {
            vf rgba[4] = {batch->sum[0][k]};
            expand_red(setup, rgba);
            FOR_UNROLLED(c, 4)
                batch->sum[c][k] = rgba[c];
        }
    for (int c = 0; c < 4; c++)
        for (size_t k = 0; setup->truncated[c] && k < block_count; k++)
            batch->sum[c][k] = f_floor(batch->sum[c][k] * 255 + 0x1p-10F) / 255;
}
