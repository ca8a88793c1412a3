/* The sampler descriptor's fields, their values as text, and its derivation from Direct3D's states. */
#include "sampler/descriptor.h"

#include "util/minmax.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const clamp_names[] = {"WRAP",
                                          "MIRROR",
                                          "CLAMP_LAST_TEXEL",
                                          "MIRROR_ONCE_LAST_TEXEL",
                                          "CLAMP_HALF_BORDER",
                                          "MIRROR_ONCE_HALF_BORDER",
                                          "CLAMP_BORDER",
                                          "MIRROR_ONCE_BORDER",
                                          NULL};
static const char *const ratio_names[] = {"1X", "2X", "4X", "8X", "16X", NULL};
static const char *const comparison_names[] = {"NEVER",    "LESS",         "EQUAL",  "LESSEQUAL", "GREATER",
                                               "NOTEQUAL", "GREATEREQUAL", "ALWAYS", NULL};
static const char *const filter_mode_names[] = {"BLEND", "MIN", "MAX", NULL};
static const char *const xy_filter_names[] = {"POINT", "BILINEAR", "ANISO_POINT", "ANISO_BILINEAR", NULL};
static const char *const filter_names[] = {"NONE", "POINT", "LINEAR", NULL};
static const char *const border_color_names[] = {"TRANS_BLACK", "OPAQUE_BLACK", "OPAQUE_WHITE", "REGISTER", NULL};

static const struct dp2_sampler_field_info fields[DP2_SAMPLER_FIELDS] = {
    [DP2_SAMPLER_CLAMP_X] = {"ClampX", 0, 0, 3, .value_names = clamp_names},
    [DP2_SAMPLER_CLAMP_Y] = {"ClampY", 0, 3, 3, .value_names = clamp_names},
    [DP2_SAMPLER_CLAMP_Z] = {"ClampZ", 0, 6, 3, .value_names = clamp_names},
    [DP2_SAMPLER_MAX_ANISOTROPIC_RATIO] = {"MaxAnisotropicRatio", 0, 9, 3, .value_names = ratio_names},
    [DP2_SAMPLER_DEPTH_COMPARE_FUNCTION] = {"DepthCompareFunction", 0, 12, 3, .value_names = comparison_names},
    [DP2_SAMPLER_FORCE_UNNORMALIZED] = {"ForceUnnormalized", 0, 15, 1},
    [DP2_SAMPLER_ANISOTROPIC_THRESHOLD] = {"AnisotropicThreshold", 0, 16, 3},
    [DP2_SAMPLER_MC_COORD_TRUNC] = {"MCCoordTrunc", 0, 19, 1},
    [DP2_SAMPLER_FORCE_DEGAMMA] = {"ForceDegamma", 0, 20, 1},
    [DP2_SAMPLER_ANISOTROPIC_BIAS] = {"AnisotropicBias", 0, 21, 6, .fraction_bits = 5},
    [DP2_SAMPLER_TRUNCATE_COORDINATES] = {"TruncateCoordinates", 0, 27, 1},
    [DP2_SAMPLER_DISABLE_CUBEMAP_WRAP] = {"DisableCubemapWrap", 0, 28, 1},
    [DP2_SAMPLER_FILTER_MODE] = {"FilterMode", 0, 29, 3, .value_names = filter_mode_names},
    [DP2_SAMPLER_MIN_LOD] = {"MinLOD", 1, 0, 12, .fraction_bits = 8},
    [DP2_SAMPLER_MAX_LOD] = {"MaxLOD", 1, 12, 12, .fraction_bits = 8},
    [DP2_SAMPLER_PERF_MIP] = {"PerfMip", 1, 24, 4},
    [DP2_SAMPLER_PERF_Z] = {"PerfZ", 1, 28, 4},
    [DP2_SAMPLER_LOD_BIAS] = {"LODBias", 2, 0, 14, .fraction_bits = 8, .is_signed = true},
    [DP2_SAMPLER_LOD_BIAS_SECONDARY] = {"LODBiasSecondary", 2, 14, 6, .fraction_bits = 4, .is_signed = true},
    [DP2_SAMPLER_XY_MAG_FILTER] = {"XYMagFilter", 2, 20, 2, .value_names = xy_filter_names},
    [DP2_SAMPLER_XY_MIN_FILTER] = {"XYMinFilter", 2, 22, 2, .value_names = xy_filter_names},
    [DP2_SAMPLER_Z_FILTER] = {"ZFilter", 2, 24, 2, .value_names = filter_names},
    [DP2_SAMPLER_MIP_FILTER] = {"MipFilter", 2, 26, 2, .value_names = filter_names},
    [DP2_SAMPLER_MIP_POINT_PRECLAMP] = {"MipPointPreclamp", 2, 28, 1},
    [DP2_SAMPLER_DISABLE_LSB_CEIL] = {"DisableLSBCeil", 2, 29, 1},
    [DP2_SAMPLER_FILTER_PRECISION_FIX] = {"FilterPrecisionFix", 2, 30, 2},
    [DP2_SAMPLER_BORDER_COLOR_INDEX] = {"BorderColorIndex", 3, 0, 30},
    [DP2_SAMPLER_BORDER_COLOR_TYPE] = {"BorderColorType", 3, 30, 2, .value_names = border_color_names},
};

const struct dp2_sampler_field_info *dp2_sampler_field_info(enum dp2_sampler_field field)
{
    return (unsigned)field < DP2_SAMPLER_FIELDS ? &fields[field] : NULL;
}

enum dp2_sampler_field dp2_sampler_field_named(const char *name)
{
    unsigned field = 0;
    while (field < DP2_SAMPLER_FIELDS && strcasecmp(fields[field].name, name) != 0)
        field++;
    return (enum dp2_sampler_field)field;
}

static uint32_t get_value_mask(const struct dp2_sampler_field_info *info)
{
    return (1U << info->width) - 1;
}

static int32_t get_min_value(const struct dp2_sampler_field_info *info)
{
    return info->is_signed ? -(1 << (info->width - 1)) : 0;
}

static int32_t get_max_value(const struct dp2_sampler_field_info *info)
{
    return get_min_value(info) + (int32_t)get_value_mask(info);
}

static int32_t sign_extend(const struct dp2_sampler_field_info *info, uint32_t raw)
{
    int32_t sign = -get_min_value(info);
    return ((int32_t)(raw & get_value_mask(info)) ^ sign) - sign;
}

int32_t dp2_sampler_get(const struct dp2_sampler_desc *desc, enum dp2_sampler_field field)
{
    const struct dp2_sampler_field_info *info = &fields[field];
    return sign_extend(info, desc->dword[info->dword] >> info->shift);
}

void descriptor_unpack(const struct dp2_sampler_desc *desc, int32_t values[DP2_SAMPLER_FIELDS])
{
    const struct dp2_sampler_desc copy = *desc;
#pragma GCC unroll 32
    for (unsigned field = 0; field < DP2_SAMPLER_FIELDS; field++)
        values[field] = sign_extend(&fields[field], copy.dword[fields[field].dword] >> fields[field].shift);
}

bool dp2_sampler_set(struct dp2_sampler_desc *desc, enum dp2_sampler_field field, uint32_t raw)
{
    const struct dp2_sampler_field_info *info = &fields[field];
    uint32_t mask = get_value_mask(info), *dword = &desc->dword[info->dword];
    *dword = (*dword & ~(mask << info->shift)) | (raw & mask) << info->shift;
    return raw <= mask;
}

static uint32_t count_value_names(const struct dp2_sampler_field_info *info)
{
    uint32_t count = 0;
    while (info->value_names && info->value_names[count])
        count++;
    return count;
}

/* Numbers are formatted and parsed digit by digit, because the C library's decimal point depends on the locale. */
char *dp2_sampler_value_text(enum dp2_sampler_field field, uint32_t raw, char text[DP2_SAMPLER_TEXT_BYTES])
{
    const struct dp2_sampler_field_info *info = &fields[field];
    int32_t value = sign_extend(info, raw), one = 1 << info->fraction_bits;
    if ((uint32_t)value < count_value_names(info)) {
        (void)snprintf(text, DP2_SAMPLER_TEXT_BYTES, "%s", info->value_names[value]);
        return text;
    }
    char *end = text + snprintf(text, DP2_SAMPLER_TEXT_BYTES, "%s%d", value < 0 ? "-" : "", abs(value) / one);
    if (value % one)
        *end++ = '.';
    for (int32_t remainder = abs(value) % one; remainder; remainder = remainder * 10 % one)
        *end++ = (char)('0' + remainder * 10 / one);
    *end = '\0';
    return text;
}

static bool parse_decimal(const char *text, double *value)
{
    double digits = 0, scale = *text == '-' ? -1 : 1;
    bool has_digit = false, fraction = false;
    for (text += *text == '-' || *text == '+'; *text; text++) {
        if (*text == '.' && !fraction) {
            fraction = true;
        } else if (isdigit((unsigned char)*text)) {
            digits = digits * 10 + (*text - '0');
            scale *= fraction ? 10 : 1;
            has_digit = true;
        } else {
            return false;
        }
    }
    *value = digits / scale;
    return has_digit;
}

bool dp2_sampler_value_parse(enum dp2_sampler_field field, const char *text, uint32_t *raw)
{
    const struct dp2_sampler_field_info *info = &fields[field];
    for (*raw = 0; *raw < count_value_names(info); ++*raw)
        if (!strcasecmp(text, info->value_names[*raw]))
            return true;
    if (!strncasecmp(text, "0x", 2)) {
        char *end;
        unsigned long long bits = strtoull(text, &end, 16);
        *raw = (uint32_t)bits;
        return !*end && bits <= get_value_mask(info);
    }

    double value;
    if (!parse_decimal(text, &value))
        return false;
    value *= 1 << info->fraction_bits;
    if (!(value >= get_min_value(info) && value < get_max_value(info) + 1.0) ||
        (!info->fraction_bits && value != floor(value)))
        return false;
    *raw = (uint32_t)(int32_t)value & get_value_mask(info);
    return true;
}

static int32_t float_to_fixed(enum dp2_sampler_field field, float value)
{
    const struct dp2_sampler_field_info *info = &fields[field];
    double scaled = (double)value * (1 << info->fraction_bits);
    if (isnan(scaled))
        return 0;
    return scaled < get_min_value(info)   ? get_min_value(info)
           : scaled > get_max_value(info) ? get_max_value(info)
                                          : (int32_t)scaled;
}

uint32_t dp2_float_to_unsigned_1_5(float value)
{
    return (uint32_t)float_to_fixed(DP2_SAMPLER_ANISOTROPIC_BIAS, value);
}

uint32_t dp2_float_to_unsigned_4_8(float value)
{
    return (uint32_t)float_to_fixed(DP2_SAMPLER_MIN_LOD, value);
}

int32_t dp2_float_to_signed_5_8(float value)
{
    return float_to_fixed(DP2_SAMPLER_LOD_BIAS, value);
}

int32_t dp2_float_to_signed_1_4(float value)
{
    return float_to_fixed(DP2_SAMPLER_LOD_BIAS_SECONDARY, value);
}

uint32_t dp2_sampler_border_entry(uint32_t stage)
{
    return (stage < 256 ? 4064 + stage : 4080 + (stage - 256)) % DP2_BORDER_TABLE_ENTRIES;
}

static uint32_t translate_address_mode(uint32_t address)
{
    static const uint8_t modes[] = {DP2_TEX_WRAP,         DP2_TEX_WRAP,
                                    DP2_TEX_MIRROR,       DP2_TEX_CLAMP_LAST_TEXEL,
                                    DP2_TEX_CLAMP_BORDER, DP2_TEX_MIRROR_ONCE_LAST_TEXEL};
    return address < sizeof modes ? modes[address] : DP2_TEX_WRAP;
}

static uint32_t get_border_type(uint32_t argb)
{
    switch (argb) {
    case 0: return DP2_TEX_TRANS_BLACK;
    case 0xff000000: return DP2_TEX_OPAQUE_BLACK;
    case 0xffffffff: return DP2_TEX_OPAQUE_WHITE;
    default: return DP2_TEX_REGISTER;
    }
}

struct dp2_sampler_desc dp2_sampler_derive(const struct dp2_sampler_states *states)
{
    enum { FILTER_POINT = 1, FILTER_ANISOTROPIC = 3, DX7_MAG_ANISOTROPIC = 5 };
    bool is_pre_dx8 = states->directx_version && states->directx_version < 8;
    bool anisotropic = states->min_filter == FILTER_ANISOTROPIC ||
                       states->mag_filter == (is_pre_dx8 ? DX7_MAG_ANISOTROPIC : FILTER_ANISOTROPIC);
    uint32_t ratio = anisotropic ? 31 - (uint32_t)__builtin_clz(min_u32(states->max_anisotropy, 16) | 1) : 0;
    uint32_t xy_filter = ratio ? DP2_TEX_XY_ANISO_POINT : DP2_TEX_XY_POINT;

    const uint32_t values[DP2_SAMPLER_FIELDS] = {
        [DP2_SAMPLER_CLAMP_X] = states->cube ? DP2_TEX_CLAMP_LAST_TEXEL : translate_address_mode(states->address_u),
        [DP2_SAMPLER_CLAMP_Y] = states->cube ? DP2_TEX_CLAMP_LAST_TEXEL : translate_address_mode(states->address_v),
        [DP2_SAMPLER_CLAMP_Z] = translate_address_mode(states->address_w),
        [DP2_SAMPLER_MAX_ANISOTROPIC_RATIO] = ratio,
        [DP2_SAMPLER_DEPTH_COMPARE_FUNCTION] = states->shadow_map ? DP2_TEX_LESSEQUAL : DP2_TEX_NEVER,
        [DP2_SAMPLER_FORCE_DEGAMMA] = states->srgb_texture & 1,
        [DP2_SAMPLER_DISABLE_CUBEMAP_WRAP] = 1,
        [DP2_SAMPLER_MIN_LOD] = 256 * min_u32(states->max_mip_level, 15),
        [DP2_SAMPLER_MAX_LOD] = 0xfff,
        [DP2_SAMPLER_LOD_BIAS] = (uint32_t)dp2_float_to_signed_5_8(states->mipmap_lod_bias),
        [DP2_SAMPLER_XY_MAG_FILTER] = xy_filter | (states->mag_filter > FILTER_POINT),
        [DP2_SAMPLER_XY_MIN_FILTER] = xy_filter | (states->min_filter > FILTER_POINT),
        [DP2_SAMPLER_MIP_FILTER] = min_u32(states->mip_filter - (is_pre_dx8 && states->mip_filter), DP2_TEX_LINEAR),
        [DP2_SAMPLER_MIP_POINT_PRECLAMP] = 1,
        [DP2_SAMPLER_DISABLE_LSB_CEIL] = 1,
        [DP2_SAMPLER_FILTER_PRECISION_FIX] = 1,
        [DP2_SAMPLER_BORDER_COLOR_INDEX] = dp2_sampler_border_entry(states->stage),
        [DP2_SAMPLER_BORDER_COLOR_TYPE] = get_border_type(states->border_color),
    };
    struct dp2_sampler_desc desc = {0};
#pragma GCC unroll 32
    for (unsigned field = 0; field < DP2_SAMPLER_FIELDS; field++)
        dp2_sampler_set(&desc, (enum dp2_sampler_field)field, values[field]);
    return desc;
}
