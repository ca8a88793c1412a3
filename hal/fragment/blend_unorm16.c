/* Blends a batch into its targets. Uses 16-bit arithmetic for targets with at most 8 bits per channel. */
#include "fragment/line_coverage.h"
#include "fragment/pixel_batch.h"
#include "simd/simd_math.h"

/* Constants that round a colour to channels of fewer than 8 bits, and expand the result to 8 bits. */
struct quantizer {
    struct color levels, widen, round;
    struct color thresholds[2][2]; /* for even and odd rows and columns of blocks */
};

struct color_writer {
    const struct fragment_block *blocks;
    size_t count;
    const struct color *source;
    vi *target;
    vi channels; /* the bits that are written */
    struct color constant;
    const struct quantizer *quantizer;
};

INLINE struct color splat_channels(const uint16_t rgba[4])
{
    return (struct color){(vh)i_splat((int32_t)(rgba[2] | (uint32_t)rgba[0] << 16)),
                          (vh)i_splat((int32_t)(rgba[1] | (uint32_t)rgba[3] << 16))};
}

static void init_quantizer(struct quantizer *n, const uint8_t bits[4], bool dither)
{
    uint16_t levels[4], widen[4], round[4];
    for (int c = 0; c < 4; c++) {
        levels[c] = (uint16_t)(((1 << bits[c]) - 1) << 8);
        widen[c] = unorm8_expansions[bits[c]].factor;
        round[c] = unorm8_expansions[bits[c]].round;
    }
    n->levels = splat_channels(levels);
    n->widen = splat_channels(widen);
    n->round = splat_channels(round);
    FOR_UNROLLED(i, 4) {
        vi threshold = dither ? get_dither_thresholds(i / 2, i % 2) : i_splat(128);
        /* Alpha is never dithered. */
        n->thresholds[i / 2][i % 2] = (struct color){h_dup_low((vh)threshold), (vh)(threshold | 128 << 16)};
    }
}

INLINE vi quantize_color(const struct quantizer *n, struct color color, const union block_position *position)
{
    struct color threshold =
        n->thresholds[BLOCK_HEIGHT < 4 && position->row & TABLE_STEP][BLOCK_WIDTH < 4 && position->column & TABLE_STEP];
    vh br = (h_mul_high(color.br, n->levels.br) + threshold.br) >> 8;
    vh ga = (h_mul_high(color.ga, n->levels.ga) + threshold.ga) >> 8;
    return (vi)((br * n->widen.br + n->round.br) >> 8 | ((ga * n->widen.ga + n->round.ga) & 0xff00));
}

INLINE struct color apply_blend_factor(struct color color, enum hal_blend_factor factor, struct color source,
                                       struct color dest, struct color constant)
{
    struct color weight;
    switch (factor & ~1u) {
    case HAL_BLEND_ZERO: return factor == HAL_BLEND_ONE ? color : (struct color){0};
    case HAL_BLEND_SRC_COLOR: weight = source; break;
    case HAL_BLEND_DST_COLOR: weight = dest; break;
    case HAL_BLEND_CONSTANT: weight = constant; break;
    case HAL_BLEND_SRC_ALPHA: weight.br = weight.ga = h_dup_high(source.ga); break;
    case HAL_BLEND_DST_ALPHA: weight.br = weight.ga = h_dup_high(dest.ga); break;
    default:
        weight.br = h_dup_high(source.ga - h_sub(source.ga, h_not(dest.ga)));
        weight.ga = (vh)((vu)weight.br | 0xffff0000);
        break;
    }
    /* A weight of 1 is exact in both branches, so blending an opaque colour gives the same result as not blending. */
    if (factor & 1)
        return (struct color){h_mul_high(color.br, h_not(weight.br)), h_mul_high(color.ga, h_not(weight.ga))};
    return color_multiply(color, weight);
}

INLINE struct color blend_colors(struct hal_blend_equation equation, struct color source, struct color dest,
                                 struct color constant)
{
    struct color excess = {h_sub(source.br, dest.br), h_sub(source.ga, dest.ga)};
    if (equation.op == HAL_BLEND_MIN)
        return (struct color){source.br - excess.br, source.ga - excess.ga};
    if (equation.op == HAL_BLEND_MAX)
        return (struct color){dest.br + excess.br, dest.ga + excess.ga};
    struct color s = apply_blend_factor(source, equation.source, source, dest, constant);
    struct color d = apply_blend_factor(dest, equation.dest, source, dest, constant);
    if (equation.op == HAL_BLEND_ADD)
        return (struct color){h_add(s.br, d.br), h_add(s.ga, d.ga)};
    if (equation.op == HAL_BLEND_SUBTRACT)
        return (struct color){h_sub(s.br, d.br), h_sub(s.ga, d.ga)};
    return (struct color){h_sub(d.br, s.br), h_sub(d.ga, s.ga)};
}

INLINE struct color convert_srgb(struct color c, bool encode)
{
    vf rgb[3];
    FOR_UNROLLED(i, 3)
        rgb[i] = encode ? f_srgb_encode(color_get_channel(c, i)) : f_srgb_decode(color_get_channel(c, i));
    return color_merge_alpha(color_pack(rgb[0], rgb[1], rgb[2], f_splat(0)), c);
}

/* Blends in order, because two fragment blocks may have the same position. `alpha` is NULL unless alpha has a separate
 * equation. */
INLINE void blend_blocks_template(struct color_writer w, struct hal_blend_equation color,
                                  const struct hal_blend_equation *alpha, bool quantized, bool srgb)
{
    for (const struct fragment_block *block = w.blocks; block < w.blocks + w.count; block++, w.source++) {
        vi *target = get_block_address(w.target, &block->position), old = *target;
        struct color dest = srgb ? convert_srgb(color_from_argb(old), false) : color_from_argb(old);
        struct color result = blend_colors(color, *w.source, dest, w.constant);
        if (alpha)
            result = color_merge_alpha(result, blend_colors(*alpha, *w.source, dest, w.constant));
        if (srgb)
            result = convert_srgb(result, true);
        vi new = quantized ? quantize_color(w.quantizer, result, &block->position) : color_to_argb(result);
        *target = i_select_by_bits(load_mask_word(block), w.channels, new, old);
    }
}

INLINE void blend_blocks(struct color_writer w, struct hal_blend_equation color, const struct hal_blend_equation *alpha)
{
    if (w.quantizer)
        blend_blocks_template(w, color, alpha, true, false);
    else
        blend_blocks_template(w, color, alpha, false, false);
}

#define FACTORS(source, dest) (HAL_BLEND_##source * 16 + HAL_BLEND_##dest)
#define COMMON_BLEND(source, dest)                                                                               \
    case FACTORS(source, dest):                                                                                  \
        blend_blocks(w, (struct hal_blend_equation){HAL_BLEND_##source, HAL_BLEND_##dest, HAL_BLEND_ADD}, NULL); \
        break

static void write_colors(const struct pixel_batch *pixels, unsigned target, const struct color *source)
{
    const struct hal_output_state *output = &pixels->state->output;
    const uint8_t *bits = pixels->tile->targets->color[target].bits;
    unsigned mask = output->write_mask[target];
    uint32_t channels =
        (mask & 1) * 0xff0000 | (mask >> 1 & 1) * 0xff00 | (mask >> 2 & 1) * 0xff | (mask >> 3) * 0xff000000;
    struct color_writer w = {pixels->blocks,
                             pixels->batch.block_count,
                             source,
                             (vi *)pixels->sample->color[target],
                             i_splat((int32_t)channels),
                             color_from_argb(i_splat((int32_t)output->constant_argb))};
    struct quantizer quantizer;
    if ((bits[0] | bits[1] | bits[2] | bits[3]) & 7) {
        init_quantizer(&quantizer, bits, output->dither);
        w.quantizer = &quantizer;
    }

    bool separate = output->blend && memcmp(&output->color, &output->alpha, sizeof output->color) != 0;
    struct color encoded[BATCH_BLOCKS];
    if (output->srgb && pixels->tile->targets->color[target].srgb_capable) {
        if (output->blend) {
            blend_blocks_template(w, output->color, separate ? &output->alpha : NULL, w.quantizer, true);
            return;
        }
        for (size_t k = 0; k < w.count; k++)
            encoded[k] = convert_srgb(source[k], true);
        w.source = encoded;
    }
    bool is_additive = !separate && output->color.op == HAL_BLEND_ADD;
    switch (!output->blend ? FACTORS(ONE, ZERO)
            : is_additive  ? (int)(output->color.source * 16 + output->color.dest)
                           : -1) {
        COMMON_BLEND(ONE, ZERO);
        COMMON_BLEND(ONE, ONE);
        COMMON_BLEND(SRC_ALPHA, INV_SRC_ALPHA);
        COMMON_BLEND(SRC_ALPHA, ONE);
        COMMON_BLEND(ONE, INV_SRC_ALPHA);
        COMMON_BLEND(DST_COLOR, ZERO);
        COMMON_BLEND(ZERO, SRC_COLOR);
        COMMON_BLEND(DST_COLOR, SRC_COLOR);
    default: blend_blocks(w, output->color, separate ? &output->alpha : NULL); break;
    }
}

static void write_target(const struct pixel_batch *pixels, unsigned target)
{
    const struct batch *batch = &pixels->batch;
    const struct color *colors = get_color_output(batch, target);
    const bool wide = pixels->tile->targets->color[target].kind == TILES_COLOR_WIDE;
    const enum hal_line_mode line_mode = pixels->state->output.line_mode;
    if (colors && !wide && line_mode == HAL_LINES_ALIASED) {
        write_colors(pixels, target, colors);
        return;
    }
    vf planes[4][BATCH_BLOCKS];
    const vf *rgba[4];
    FOR_UNROLLED(c, 4) {
        rgba[c] = colors ? planes[c] : get_float_output(batch, target, c);
        for (size_t k = 0, block_count = batch->block_count; colors && k < block_count; k++)
            planes[c][k] = color_get_channel(colors[k], c);
    }
    if (line_mode != HAL_LINES_ALIASED) {
        for (size_t k = 0; k < batch->block_count; k++) {
            vf alpha = line_mode == HAL_LINES_BLEND ? f_splat(1) : wide ? rgba[3][k] : f_saturate(rgba[3][k]);
            planes[3][k] = alpha * compute_line_coverage(pixels->tile, &pixels->blocks[k]);
        }
        rgba[3] = planes[3];
    }
    if (wide) {
        SIMD_NAME(write_wide_target)(pixels, target, rgba);
        return;
    }
    struct color packed[BATCH_BLOCKS];
    for (size_t k = 0, block_count = batch->block_count; k < block_count; k++)
        packed[k] = color_pack(rgba[0][k], rgba[1][k], rgba[2][k], rgba[3][k]);
    write_colors(pixels, target, packed);
}

void SIMD_NAME(write_targets)(const struct pixel_batch *pixels)
{
    for (unsigned remaining = pixels->state->target_mask; remaining; remaining &= remaining - 1)
        write_target(pixels, (unsigned)__builtin_ctz(remaining));
}
