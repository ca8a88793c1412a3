/* The fixed-point sampler, for the most common textures and descriptors. It runs short loops over a batch: level
 * selection, then addressing, then reading and filtering. */
#include "sampler/fixed_point/fetch_batch.h"

#include <assert.h>

/* With per-lane shifts, shifting is faster than the table. Past the last level, the result may be less than the
 * table's. */
INLINE vi get_level_size(const int32_t sizes[LEVEL_TABLE_SIZE], vi level)
{
    return LANES == 4 ? i_lookup(sizes, level) : i_max(i_splat(sizes[0]) >> level, i_splat(1));
}

/* `address` is a constant address mode for both axes, or -1 to use the sampler's modes. `linear` is the sampler's
 * magnification filter. Any coordinate bits give an address within the level, so the padding blocks of a group are
 * safe. */
INLINE void compute_addresses(const struct fixed_point_batch *batch, block_mask blocks, int32_t step,
                              struct texel_address *out, int address, bool linear, bool single_level)
{
    const struct bound_sampler *sampler = batch->sampler;
    const struct decoded_texture *texels = sampler->texels;
    const bool is_generic = address < 0, mixed_filters = is_generic && sampler->linear[0] != sampler->linear[1],
               cube = is_generic && sampler->cube;
    const unsigned address_u = is_generic ? sampler->address_mode[0] : (unsigned)address;
    const unsigned address_v = is_generic ? sampler->address_mode[1] : (unsigned)address;
    const vi uniform_center = i_splat(linear ? 128 : 0);
    const vf *u = batch->u, *v = batch->v;
    const int32_t pitch = texels->pitch, uniform_level = batch->level[0][0];
    vi width[4], height[4], origin[4];
    FOR_UNROLLED(j, 4) {
        width[j] = (vi)splat_size_256ths(texels->width[uniform_level]);
        height[j] = (vi)splat_size_256ths(texels->height[uniform_level]);
        origin[j] = i_splat(texels->origin[uniform_level]);
    }
    for (size_t first = 0; blocks; first += 4, blocks >>= 4) {
        if (!(blocks & 15))
            continue;
        if (!single_level) {
            vi level = batch->level[first / 4] + step;
            broadcast_block_group((vi)i_to_float(get_level_size(texels->width, level) << 8), width);
            broadcast_block_group((vi)i_to_float(get_level_size(texels->height, level) << 8), height);
            broadcast_block_group(i_lookup(texels->origin, level), origin);
        }
        FOR_UNROLLED(j, 4) {
            size_t k = first + (size_t)j;
            vi texel_center = mixed_filters ? batch->linear[k] & 128 : uniform_center;
            vi x = compute_texel_position(u[k], (vf)width[j], texel_center, address_u);
            vi y = compute_texel_position(v[k], (vf)height[j], texel_center, address_v);
            if (mixed_filters) {
                /* A point sample has zero weights, and the filter must not read below the level's padding. */
                x &= batch->linear[k] | ~255;
                y &= (batch->linear[k] | ~255) & mask_lanes(i_less(y, f_round((vf)height[j])));
            }
            out[k] = make_texel_address(pitch, cube ? i_wrap_add(origin[j], batch->layer[k]) : origin[j], x, y);
        }
    }
}

INLINE void dispatch_address_mode(const struct fixed_point_batch *batch, block_mask blocks, int32_t step,
                                  struct texel_address *out, bool single_level)
{
    const struct bound_sampler *sampler = batch->sampler;
    bool can_specialize = sampler->address_mode[0] == sampler->address_mode[1] &&
                          sampler->linear[0] == sampler->linear[1] && !sampler->cube;
    bool wraps = can_specialize && sampler->address_mode[0] == DP2_TEX_WRAP;
    bool clamps = can_specialize && sampler->address_mode[0] == DP2_TEX_CLAMP_LAST_TEXEL;
    if (wraps && sampler->linear[0])
        compute_addresses(batch, blocks, step, out, DP2_TEX_WRAP, true, single_level);
    else if (wraps)
        compute_addresses(batch, blocks, step, out, DP2_TEX_WRAP, false, single_level);
    else if (clamps && sampler->linear[0])
        compute_addresses(batch, blocks, step, out, DP2_TEX_CLAMP_LAST_TEXEL, true, single_level);
    else if (clamps)
        compute_addresses(batch, blocks, step, out, DP2_TEX_CLAMP_LAST_TEXEL, false, single_level);
    else
        compute_addresses(batch, blocks, step, out, -1, sampler->linear[0], single_level);
}

/* Samples each quad's first level plus `step` (0 or 1). */
static void sample_level(const struct fixed_point_batch *batch, block_mask blocks, int32_t step, struct color *out)
{
    struct texel_address addresses[BATCH_BLOCKS];
    if (batch->single_level)
        dispatch_address_mode(batch, blocks, step, addresses, true);
    else
        dispatch_address_mode(batch, blocks, step, addresses, false);
    SIMD_NAME(filter_texels)(batch->sampler, batch->level[0][0], addresses, blocks, false, out);
}

static void sample_levels(const struct fixed_point_batch *batch, block_mask blocks, struct color *out)
{
    sample_level(batch, blocks, 0, out);
    blocks &= batch->second_level_blocks;
    if (!blocks)
        return;
    struct color second[BATCH_BLOCKS];
    sample_level(batch, blocks, 1, second);
    FOR_EACH_BLOCK(k, blocks)
        out[k] = color_lerp(out[k], second[k], (vh)batch->level_weight[k]);
}

/* Keeps a running mean of the taps. A block leaves `blocks` after its last tap. */
static void sample_anisotropic(struct fixed_point_batch *batch, block_mask blocks, struct color *out)
{
    const vf *center_u = batch->u, *center_v = batch->v;
    vf u[BATCH_BLOCKS], v[BATCH_BLOCKS];
    struct color colors[BATCH_BLOCKS];
    batch->u = u;
    batch->v = v;
    for (int32_t tap = 0; blocks; tap++) {
        block_mask remaining_blocks = 0;
        FOR_EACH_BLOCK(k, blocks) {
            vf tap_offset = i_to_float(2 * tap + 1 - batch->tap_count[k]) * 0.5f;
            vi has_multiple_taps = ~mask_lanes(i_equal(batch->tap_count[k], i_splat(1)));
            u[k] = center_u[k] + tap_offset * (vf)(batch->step_u[k] & has_multiple_taps);
            v[k] = center_v[k] + tap_offset * (vf)(batch->step_v[k] & has_multiple_taps);
            remaining_blocks |= (block_mask)mask_any(i_less(i_splat(tap + 1), batch->tap_count[k])) << k;
        }
        sample_levels(batch, blocks, tap ? colors : out);
        vh tap_weight = h_splat((uint16_t)(65536 / (tap + 1)));
        FOR_EACH_BLOCK(k, tap ? blocks : 0)
            out[k] =
                color_lerp(out[k], colors[k], tap_weight & (vh)mask_lanes(i_less(i_splat(tap), batch->tap_count[k])));
        blocks = remaining_blocks;
    }
    batch->u = center_u;
    batch->v = center_v;
}

/* For derivatives, a whole quad is projected onto the face of its first pixel. */
static void project_cube(const struct fetch *fetch, bool by_quad, vf face_coords[2][BATCH_BLOCKS], vi *layers)
{
    for (size_t k = 0; k < fetch->block_count; k++) {
        vf x = fetch->coord[0][k], y = fetch->coord[1][k], z = fetch->coord[2][k];
        vi face = select_cube_face(x, y, z);
        project_to_cube_face(by_quad ? QUAD_SHUFFLE(face, face, 0, 0, 0, 0) : face, x, y, z, &face_coords[0][k],
                             &face_coords[1][k]);
        layers[k] = face * fetch->sampler->texels->layer_stride;
    }
}

static void sample_fixed_point(const struct fetch *fetch, struct color *out)
{
    const struct bound_sampler *sampler = fetch->sampler;
    vf face_coords[2][BATCH_BLOCKS];
    struct fixed_point_batch batch;
    assert(fetch->block_count > 0);
    batch.sampler = sampler;
    batch.u = sampler->cube ? face_coords[0] : fetch->coord[0];
    batch.v = sampler->cube ? face_coords[1] : fetch->coord[1];

    if (sampler->cube && sampler->needs_lod)
        project_cube(fetch, true, face_coords, batch.layer);
    SIMD_NAME(select_batch_levels)(&batch, fetch);
    if (sampler->cube)
        project_cube(fetch, false, face_coords, batch.layer);

    if (!fetch->observed && SIMD_NAME(try_fill_constant_color)(&batch, fetch->block_count, out))
        return;

    block_mask all_blocks = make_block_mask(fetch->block_count);
    if (sampler->max_ratio_log2)
        sample_anisotropic(&batch, all_blocks, out);
    else
        sample_levels(&batch, all_blocks, out);
}

/* The fixed-point sampler requires one level of detail per quad. */
static bool is_fixed_point_fetch(const struct fetch *fetch)
{
    return fetch->sampler->supports_fixed_point &&
           (!fetch->sampler->needs_lod || (fetch->lod_kind != HAL_LOD_GRADIENT && (!fetch->lod || fetch->uniform_lod)));
}

void SIMD_NAME(sample_color)(const struct fetch *fetch, struct color *out)
{
    if (is_fixed_point_fetch(fetch)) {
        sample_fixed_point(fetch, out);
        return;
    }
    vf rgba[4][BATCH_BLOCKS];
    SIMD_NAME(sample_floating_point)(fetch, (vf *[]){rgba[0], rgba[1], rgba[2], rgba[3]}, NULL, 0);
    for (size_t k = 0; k < fetch->block_count; k++)
        out[k] = color_pack(rgba[0][k], rgba[1][k], rgba[2][k], rgba[3][k]);
}

void SIMD_NAME(sample_float)(const struct fetch *fetch, vf *const rgba[4])
{
    if (!is_fixed_point_fetch(fetch)) {
        SIMD_NAME(sample_floating_point)(fetch, rgba, NULL, 0);
        return;
    }
    struct color colors[BATCH_BLOCKS];
    sample_fixed_point(fetch, colors);
    FOR_UNROLLED(c, 4) {
        vf *plane = rgba[c];
        for (size_t k = 0, block_count = fetch->block_count; k < block_count; k++)
            plane[k] = color_get_channel(colors[k], c);
    }
}

void SIMD_NAME(compute_block_lods)(const struct fetch *fetch, vi out[BATCH_BLOCKS])
{
    const struct bound_sampler *sampler = fetch->sampler;
    vf face_coords[2][BATCH_BLOCKS];
    if (sampler->cube)
        project_cube(fetch, true, face_coords, out);
    const vf *u = sampler->cube ? face_coords[0] : fetch->coord[0],
             *v = sampler->cube ? face_coords[1] : fetch->coord[1];
    SIMD_NAME(compute_unbiased_lods)(sampler, u, v, fetch->block_count, out);
    for (size_t k = 0; k < fetch->block_count; k++) {
        vi lod = fetch->lod_kind == HAL_LOD_EXPLICIT ? i_splat(0) : out[k];
        struct level_selection levels = select_levels(sampler, fetch->lod ? lod + lod_from_float(fetch->lod[k]) : lod);
        out[k] = levels.first * 256 + levels.weight;
    }
}
