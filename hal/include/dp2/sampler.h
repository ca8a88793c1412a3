/* The 128-bit sampler descriptor that controls every texture fetch. Its layout is identical to D3D11X_SAMPLER_DESC.
 * Derive a descriptor from Direct3D's states, modify its fields, and sample with it.
 *
 * A `field` parameter must be less than DP2_SAMPLER_FIELDS, except in dp2_sampler_field_info. */
#ifndef DP2_SAMPLER_H
#define DP2_SAMPLER_H

#include "api.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct dp2_sampler_desc {
    uint32_t dword[4];
};

/* In a command stream, texture-stage state 0x1000 + field overrides that field. */
enum dp2_sampler_field {
    DP2_SAMPLER_CLAMP_X,
    DP2_SAMPLER_CLAMP_Y,
    DP2_SAMPLER_CLAMP_Z,
    DP2_SAMPLER_MAX_ANISOTROPIC_RATIO,
    DP2_SAMPLER_DEPTH_COMPARE_FUNCTION,
    DP2_SAMPLER_FORCE_UNNORMALIZED,
    DP2_SAMPLER_ANISOTROPIC_THRESHOLD,
    DP2_SAMPLER_MC_COORD_TRUNC,
    DP2_SAMPLER_FORCE_DEGAMMA,
    DP2_SAMPLER_ANISOTROPIC_BIAS,
    DP2_SAMPLER_TRUNCATE_COORDINATES,
    DP2_SAMPLER_DISABLE_CUBEMAP_WRAP,
    DP2_SAMPLER_FILTER_MODE,
    DP2_SAMPLER_MIN_LOD,
    DP2_SAMPLER_MAX_LOD,
    DP2_SAMPLER_PERF_MIP,
    DP2_SAMPLER_PERF_Z,
    DP2_SAMPLER_LOD_BIAS,
    DP2_SAMPLER_LOD_BIAS_SECONDARY,
    DP2_SAMPLER_XY_MAG_FILTER,
    DP2_SAMPLER_XY_MIN_FILTER,
    DP2_SAMPLER_Z_FILTER,
    DP2_SAMPLER_MIP_FILTER,
    DP2_SAMPLER_MIP_POINT_PRECLAMP,
    DP2_SAMPLER_DISABLE_LSB_CEIL,
    DP2_SAMPLER_FILTER_PRECISION_FIX,
    DP2_SAMPLER_BORDER_COLOR_INDEX,
    DP2_SAMPLER_BORDER_COLOR_TYPE,
    DP2_SAMPLER_FIELDS
};

enum dp2_tex_clamp {
    DP2_TEX_WRAP,
    DP2_TEX_MIRROR,
    DP2_TEX_CLAMP_LAST_TEXEL,
    DP2_TEX_MIRROR_ONCE_LAST_TEXEL,
    DP2_TEX_CLAMP_HALF_BORDER,
    DP2_TEX_MIRROR_ONCE_HALF_BORDER,
    DP2_TEX_CLAMP_BORDER,
    DP2_TEX_MIRROR_ONCE_BORDER
};

enum dp2_tex_depth_compare {
    DP2_TEX_NEVER,
    DP2_TEX_LESS,
    DP2_TEX_EQUAL,
    DP2_TEX_LESSEQUAL,
    DP2_TEX_GREATER,
    DP2_TEX_NOTEQUAL,
    DP2_TEX_GREATEREQUAL,
    DP2_TEX_ALWAYS
};

enum dp2_tex_filter_mode { DP2_TEX_BLEND, DP2_TEX_MIN, DP2_TEX_MAX };
/* Bit 0 is "linear" and bit 1 "anisotropic". */
enum dp2_tex_xy_filter { DP2_TEX_XY_POINT, DP2_TEX_XY_BILINEAR, DP2_TEX_XY_ANISO_POINT, DP2_TEX_XY_ANISO_BILINEAR };
/* For ZFilter and MipFilter. */
enum dp2_tex_filter { DP2_TEX_NONE, DP2_TEX_POINT, DP2_TEX_LINEAR };
enum dp2_tex_border_color { DP2_TEX_TRANS_BLACK, DP2_TEX_OPAQUE_BLACK, DP2_TEX_OPAQUE_WHITE, DP2_TEX_REGISTER };

enum { DP2_BORDER_TABLE_ENTRIES = 4096, DP2_DEFAULT_PERF_MOD = 7, DP2_SAMPLER_TEXT_BYTES = 32 };

struct dp2_sampler_field_info {
    const char *name; /* as in D3D11X_SAMPLER_DESC: "PerfMip" */
    uint8_t dword, shift, width;
    uint8_t fraction_bits;
    bool is_signed;
    const char *const *value_names; /* of an enumeration, ending with NULL; otherwise NULL */
};

/* Returns the static description of `field`, or NULL if `field` is out of range. */
DP2_API const struct dp2_sampler_field_info *dp2_sampler_field_info(enum dp2_sampler_field field);
/* Returns the field called `name`, ignoring case, or DP2_SAMPLER_FIELDS if there is none. */
DP2_API enum dp2_sampler_field dp2_sampler_field_named(const char *name);

/* Returns the raw value of `field` in `desc`, sign-extended if the field is signed. */
DP2_API int32_t dp2_sampler_get(const struct dp2_sampler_desc *desc, enum dp2_sampler_field field);
/* Stores the low bits of `raw` in `field` of `desc`. Returns false if `raw` has bits beyond the field's width, as a
 * negative value does; the low bits are still stored. */
DP2_API bool dp2_sampler_set(struct dp2_sampler_desc *desc, enum dp2_sampler_field field, uint32_t raw);

/* Formats `raw`, a value of `field`, as a name or an exact number, such as "MIRROR" or "-0.5". Returns `text`. */
DP2_API char *dp2_sampler_value_text(enum dp2_sampler_field field, uint32_t raw, char text[DP2_SAMPLER_TEXT_BYTES]);
/* Parses `text` as a value of `field` into `*raw`: a name in any letter case, a decimal number, or raw bits as "0x...".
 * Returns false if `text` is malformed or out of the field's range. */
DP2_API bool dp2_sampler_value_parse(enum dp2_sampler_field field, const char *text, uint32_t *raw);

/* Convert `value` to fixed point, as D3DFloatToUnsigned_1_5 and the related functions do: scale, clamp and truncate
 * toward zero. NaN gives 0. */
DP2_API uint32_t dp2_float_to_unsigned_1_5(float value); /* AnisotropicBias */
DP2_API uint32_t dp2_float_to_unsigned_4_8(float value); /* MinLOD, MaxLOD */
DP2_API int32_t dp2_float_to_signed_5_8(float value);    /* LODBias */
DP2_API int32_t dp2_float_to_signed_1_4(float value);    /* LODBiasSecondary */

/* Direct3D's sampler states, with Direct3D's enumeration values. Zero selects a state's default. */
struct dp2_sampler_states {
    uint32_t directx_version; /* 1 to 7 use the D3DTFG, D3DTFN and D3DTFP filter numbers; the rest use D3DTEXF */
    uint32_t stage;           /* 0 to 15, or 256 to 260 */
    uint32_t address_u, address_v, address_w;
    uint32_t border_color;
    uint32_t mag_filter, min_filter, mip_filter;
    float mipmap_lod_bias;
    uint32_t max_mip_level, max_anisotropy, srgb_texture;
    bool cube, shadow_map; /* the type of the bound texture */
};

/* Returns the descriptor that implements `states`. Every state value is accepted. */
DP2_API struct dp2_sampler_desc dp2_sampler_derive(const struct dp2_sampler_states *states);
/* Returns the index of the border table entry that holds the BORDERCOLOR of `stage` (0 to 15, or 256 to 260). */
DP2_API uint32_t dp2_sampler_border_entry(uint32_t stage);

#ifdef __cplusplus
}
#endif

#endif
