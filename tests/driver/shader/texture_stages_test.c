/* Checks every texture operation, argument, blend factor and format description against reference arithmetic. */
#include "driver/script.h"

#include <math.h>

enum { ALPHA = 3 };

/* In the order of a pixel's bytes, so alpha is last. */
struct color {
    double c[4];
};

static struct color unpack_color(uint32_t argb)
{
    struct color color;
    for (int i = 0; i < 4; i++)
        color.c[i] = (argb >> 8 * i & 0xFF) / 255.0;
    return color;
}

static uint32_t pack_channel(double value, int channel)
{
    return (uint32_t)(fmin(fmax(value, 0), 1) * 255 + 0.5) << 8 * channel;
}

/* Indexed by dp2_texture_argument. Stage 0 writes its constant to CURRENT, and stage 1 writes its constant to TEMP. */
static const uint32_t sources[] = {0x40C08020, 0xA0306090, 0x70E01850, 0xD02870B0, 0x3090F048, 0x58B04010, 0xE8204878};

static struct color evaluate_argument(unsigned selector)
{
    struct color color = unpack_color(sources[selector & DP2_TA_SELECTMASK]), source = color;
    for (int i = 0; i < 4; i++) {
        color.c[i] = source.c[selector & DP2_TA_ALPHAREPLICATE ? ALPHA : i];
        color.c[i] = selector & DP2_TA_COMPLEMENT ? 1 - color.c[i] : color.c[i];
    }
    return color;
}

static double evaluate_texture_op(enum dp2_texture_op op, const unsigned selectors[3], int channel)
{
    struct color first = evaluate_argument(selectors[1]), second = evaluate_argument(selectors[2]);
    double a0 = evaluate_argument(selectors[0]).c[channel], a = first.c[channel], b = second.c[channel], dot = 0;
    double diffuse = evaluate_argument(DP2_TA_DIFFUSE).c[ALPHA], texture = evaluate_argument(DP2_TA_TEXTURE).c[ALPHA];
    double factor = evaluate_argument(DP2_TA_TFACTOR).c[ALPHA], current = evaluate_argument(DP2_TA_CURRENT).c[ALPHA];
    for (int i = 0; i < 3; i++)
        dot += 4 * (first.c[i] - 0.5) * (second.c[i] - 0.5);
    const double results[] = {
        [DP2_TOP_SELECTARG1] = a,
        [DP2_TOP_SELECTARG2] = b,
        [DP2_TOP_MODULATE] = a * b,
        [DP2_TOP_MODULATE2X] = 2 * a * b,
        [DP2_TOP_MODULATE4X] = 4 * a * b,
        [DP2_TOP_ADD] = a + b,
        [DP2_TOP_ADDSIGNED] = a + b - 0.5,
        [DP2_TOP_ADDSIGNED2X] = 2 * (a + b - 0.5),
        [DP2_TOP_SUBTRACT] = a - b,
        [DP2_TOP_ADDSMOOTH] = a + b - a * b,
        [DP2_TOP_BLENDDIFFUSEALPHA] = a * diffuse + b * (1 - diffuse),
        [DP2_TOP_BLENDTEXTUREALPHA] = a * texture + b * (1 - texture),
        [DP2_TOP_BLENDFACTORALPHA] = a * factor + b * (1 - factor),
        [DP2_TOP_BLENDTEXTUREALPHAPM] = a + b * (1 - texture),
        [DP2_TOP_BLENDCURRENTALPHA] = a * current + b * (1 - current),
        [DP2_TOP_PREMODULATE] = a,
        [DP2_TOP_MODULATEALPHA_ADDCOLOR] = a + first.c[ALPHA] * b,
        [DP2_TOP_MODULATECOLOR_ADDALPHA] = a * b + first.c[ALPHA],
        [DP2_TOP_MODULATEINVALPHA_ADDCOLOR] = a + (1 - first.c[ALPHA]) * b,
        [DP2_TOP_MODULATEINVCOLOR_ADDALPHA] = (1 - a) * b + first.c[ALPHA],
        [DP2_TOP_BUMPENVMAP] = evaluate_argument(DP2_TA_CURRENT).c[channel],
        [DP2_TOP_BUMPENVMAPLUMINANCE] = evaluate_argument(DP2_TA_CURRENT).c[channel],
        [DP2_TOP_DOTPRODUCT3] = dot,
        [DP2_TOP_MULTIPLYADD] = a0 + a * b,
        [DP2_TOP_LERP] = a0 * a + (1 - a0) * b,
    };
    return results[op];
}

/* Returns argument `n` of the 28 combinations of source and modifiers. */
static unsigned get_selector(unsigned n)
{
    return n % COUNT(sources) | n / COUNT(sources) % 4 * DP2_TA_COMPLEMENT;
}

START_TEST(every_operation_accepts_every_argument)
{
    enum dp2_texture_op op = _i;
    struct script script = {0};
    script_add(&script, "surface 1 1 1; surface 2 1 1 { %u }; context 1 version=9 target=1", sources[DP2_TA_TEXTURE]);
    script_add(&script, "RENDERSTATE TEXTUREFACTOR=%u", sources[DP2_TA_TFACTOR]);
    for (int stage = 0; stage < 2; stage++)
        script_add(&script,
                   "TEXTURESTAGESTATE %d COLOROP=SELECTARG1 ALPHAOP=SELECTARG1 COLORARG1=CONSTANT ALPHAARG1=CONSTANT "
                   "CONSTANT=%u",
                   stage, sources[stage ? DP2_TA_TEMP : DP2_TA_CURRENT]);
    script_add(&script, "TEXTURESTAGESTATE 1 RESULTARG=TEMP 2 TEXTUREMAP=2 CONSTANT=%u", sources[DP2_TA_CONSTANT]);
    script_add(&script, "vertices XYZRHW|DIFFUSE|SPECULAR { 0 0 0 1 %u %u }", sources[DP2_TA_DIFFUSE],
               sources[DP2_TA_SPECULAR]);
    for (unsigned n = 0; n < 4 * COUNT(sources); n++) {
        const unsigned color[] = {get_selector(3 * n + 2), get_selector(n), get_selector(5 * n + 1)};
        const unsigned alpha[] = {get_selector(n + 9), get_selector(11 * n + 3), get_selector(n + 1)};
        uint32_t expected =
            pack_channel(evaluate_texture_op(op, op == DP2_TOP_DOTPRODUCT3 ? color : alpha, ALPHA), ALPHA);
        for (int i = 0; i < 3; i++)
            expected |= pack_channel(evaluate_texture_op(op, color, i), i);
        script_add(&script, "TEXTURESTAGESTATE 2 COLOROP=%d COLORARG0=%u COLORARG1=%u COLORARG2=%u", op, color[0],
                   color[1], color[2]);
        script_add(&script, "TEXTURESTAGESTATE 2 ALPHAOP=%d ALPHAARG0=%u ALPHAARG1=%u ALPHAARG2=%u", op, alpha[0],
                   alpha[1], alpha[2]);
        script_add(&script, "POINTS 1 0; expect color 0,0 %u tolerance=1", expected);
    }
    script_run(&script);
}
END_TEST

static const uint32_t source_argb = 0x60C04080, dest_argb = 0xB030A070, constant_argb = 0x4820D098;

static double compute_blend_factor(enum dp2_blend factor, int channel)
{
    struct color s = unpack_color(source_argb), d = unpack_color(dest_argb), k = unpack_color(constant_argb);
    double saturated = channel == ALPHA ? 1 : fmin(s.c[ALPHA], 1 - d.c[ALPHA]);
    const double factors[] = {0,
                              1,
                              s.c[channel],
                              1 - s.c[channel],
                              s.c[ALPHA],
                              1 - s.c[ALPHA],
                              d.c[ALPHA],
                              1 - d.c[ALPHA],
                              d.c[channel],
                              1 - d.c[channel],
                              saturated,
                              s.c[ALPHA],
                              1 - s.c[ALPHA],
                              k.c[channel],
                              1 - k.c[channel]};
    return factors[factor - DP2_BLEND_ZERO];
}

static double compute_blend(enum dp2_blend source, enum dp2_blend dest, enum dp2_blend_op op, int channel)
{
    bool both = source == DP2_BLEND_BOTHSRCALPHA || source == DP2_BLEND_BOTHINVSRCALPHA;
    double s = unpack_color(source_argb).c[channel], d = unpack_color(dest_argb).c[channel],
           weight = compute_blend_factor(source, channel);
    double a = s * weight, b = d * (both ? 1 - weight : compute_blend_factor(dest, channel));
    const double results[] = {a + b, a - b, b - a, fmin(s, d), fmax(s, d)};
    return results[op - DP2_BLENDOP_ADD];
}

START_TEST(every_pair_of_factors_blends)
{
    enum dp2_blend_op op = _i, alpha_op = op % DP2_BLENDOP_MAX + 1;
    struct script script = {0};
    script_add(&script, "surface 1 1 1; context 1 version=9 target=1");
    script_add(&script, "RENDERSTATE ALPHABLENDENABLE=TRUE BLENDFACTOR=%u BLENDOP=%d BLENDOPALPHA=%d", constant_argb,
               op, alpha_op);
    for (enum dp2_blend source = DP2_BLEND_ZERO; source <= DP2_BLEND_INVBLENDFACTOR; source++) {
        for (enum dp2_blend dest = DP2_BLEND_ZERO; dest <= DP2_BLEND_INVBLENDFACTOR; dest++) {
            bool separate = (source + dest) % 2;
            uint32_t expected = pack_channel(separate ? compute_blend(dest, source, alpha_op, ALPHA)
                                                      : compute_blend(source, dest, op, ALPHA),
                                             ALPHA);
            for (int i = 0; i < 3; i++)
                expected |= pack_channel(compute_blend(source, dest, op, i), i);
            script_add(
                &script,
                "RENDERSTATE SRCBLEND=%d DESTBLEND=%d SRCBLENDALPHA=%d DESTBLENDALPHA=%d SEPARATEALPHABLENDENABLE=%d",
                source, dest, dest, source, separate);
            script_add(&script, "CLEAR color=%u; quad 0,0,1,1 %u; expect color 0,0 %u tolerance=1", dest_argb,
                       source_argb, expected);
        }
    }
    script_run(&script);
}
END_TEST

/* One texel, with the masks that describe its format. */
static const struct {
    const char *name, *masks, *texel;
    uint32_t argb;
} textures[] = {
    {"A8R8G8B8", "RGB|ALPHAPIXELS bits=32 masks=0xff0000,0xff00,0xff,0xff000000", "u32 0x10203040", 0x10203040},
    {"X8R8G8B8", "RGB bits=32 masks=0xff0000,0xff00,0xff,0xff000000", "u32 0x10203040", 0xFF203040},
    {"A8B8G8R8", "RGB|ALPHAPIXELS bits=32 masks=0xff,0xff00,0xff0000,0xff000000", "u32 0x10203040", 0x10403020},
    {"R8G8B8", "RGB bits=24 masks=0xff0000,0xff00,0xff,0", "u24 0x203040", 0xFF203040},
    {"R5G6B5", "RGB bits=16 masks=0xf800,0x7e0,0x1f,0", "u16 0xfc00", 0xFFFF8200},
    {"A1R5G5B5", "RGB|ALPHAPIXELS bits=16 masks=0x7c00,0x3e0,0x1f,0x8000", "u16 0x03f0", 0x0000FF84},
    {"A4R4G4B4", "RGB|ALPHAPIXELS bits=16 masks=0xf00,0xf0,0xf,0xf000", "u16 0x1234", 0x11223344},
    {"R3G3B2", "RGB bits=8 masks=0xe0,0x1c,0x3,0", "u8 0xe1", 0xFFFF0055},
    {"A2R10G10B10", "RGB|ALPHAPIXELS bits=32 masks=0x3ff00000,0xffc00,0x3ff,0xc0000000", "u32 0x7ff80000", 0x55FF8000},
    {"A8", "ALPHA bits=8", "u8 0x40", 0x40000000},
    {"L8", "LUMINANCE bits=8 masks=0xff,0,0,0", "u8 0x40", 0xFF404040},
    {"A8L8", "LUMINANCE|ALPHAPIXELS bits=16 masks=0xff,0,0,0xff00", "u16 0x2040", 0x20404040},
    {"A4L4", "LUMINANCE|ALPHAPIXELS bits=8 masks=0xf,0,0,0xf0", "u8 0x24", 0x22444444},
    {"P8", "PALETTEINDEXED8|RGB bits=8", "u8 1", 0xFF123456},
    {"A8P8", "PALETTEINDEXED8|ALPHAPIXELS bits=16 masks=0,0,0,0xff00", "u16 0x4001", 0x40123456},
    {"V8U8", "BUMPDUDV bits=16 masks=0xff,0xff00,0,0", "u16 0x817f", 0xFFFF00FF},
    {"X8L8V8U8", "BUMPDUDV|BUMPLUMINANCE bits=32 masks=0xff,0xff00,0xff0000,0", "u32 0x00407f00", 0xFF00FF40},
};

START_TEST(mask_fourcc_and_d3dformat_descriptions_match)
{
    struct script script = {0};
    uint32_t code = hal_format_find_by_name(textures[_i].name)->code;
    script_add(&script, "surface 1 1 1; surface 2 1 1 flags=%s", textures[_i].masks);
    script_add(&script, "surface 3 1 1 %u flags=FOURCC; surface 4 1 1 %u flags=D3DFORMAT", code, code);
    script_add(&script, "context 1 version=9 target=1; UPDATEPALETTE 1 first=1 { 0x123456 }");
    for (int handle = 2; handle <= 4; handle++) {
        script_add(&script, "data %d 1 1 row_pitch=4 depth=1 { %s }; SETPALETTE 1 0 %d", handle, textures[_i].texel,
                   handle);
        script_add(&script, "TEXTURESTAGESTATE TEXTUREMAP=%d; quad 0,0,1,1; expect color 0,0 %u", handle,
                   textures[_i].argb);
    }
    script_run(&script);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_operation_accepts_every_argument, DP2_TOP_SELECTARG1, DP2_TOP_LERP + 1);
    tcase_add_loop_test(tests, every_pair_of_factors_blends, DP2_BLENDOP_ADD, DP2_BLENDOP_MAX + 1);
    tcase_add_loop_test(tests, mask_fourcc_and_d3dformat_descriptions_match, 0, COUNT(textures));
}
