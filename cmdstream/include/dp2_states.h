/* Render states and texture stage states: their names, types, defaults and state set membership. */
#ifndef DP2_STATES_H
#define DP2_STATES_H

#include "dp2_values.h"

/* clang-format off */
enum dp2_render_state {
    DP2_RS_TEXTUREHANDLE = 1, DP2_RS_ANTIALIAS, DP2_RS_TEXTUREADDRESS, DP2_RS_TEXTUREPERSPECTIVE, DP2_RS_WRAPU,
    DP2_RS_WRAPV, DP2_RS_ZENABLE, DP2_RS_FILLMODE, DP2_RS_SHADEMODE, DP2_RS_LINEPATTERN, DP2_RS_MONOENABLE, DP2_RS_ROP2,
    DP2_RS_PLANEMASK, DP2_RS_ZWRITEENABLE, DP2_RS_ALPHATESTENABLE, DP2_RS_LASTPIXEL, DP2_RS_TEXTUREMAG,
    DP2_RS_TEXTUREMIN, DP2_RS_SRCBLEND, DP2_RS_DESTBLEND, DP2_RS_TEXTUREMAPBLEND, DP2_RS_CULLMODE, DP2_RS_ZFUNC,
    DP2_RS_ALPHAREF, DP2_RS_ALPHAFUNC, DP2_RS_DITHERENABLE, DP2_RS_ALPHABLENDENABLE, DP2_RS_FOGENABLE,
    DP2_RS_SPECULARENABLE, DP2_RS_ZVISIBLE, DP2_RS_SUBPIXEL, DP2_RS_SUBPIXELX, DP2_RS_STIPPLEDALPHA, DP2_RS_FOGCOLOR,
    DP2_RS_FOGTABLEMODE, DP2_RS_FOGSTART, DP2_RS_FOGEND, DP2_RS_FOGDENSITY, DP2_RS_STIPPLEENABLE, DP2_RS_EDGEANTIALIAS,
    DP2_RS_COLORKEYENABLE, DP2_RS_BORDERCOLOR = 43, DP2_RS_TEXTUREADDRESSU, DP2_RS_TEXTUREADDRESSV,
    DP2_RS_MIPMAPLODBIAS, DP2_RS_ZBIAS, DP2_RS_RANGEFOGENABLE, DP2_RS_ANISOTROPY, DP2_RS_FLUSHBATCH,
    DP2_RS_TRANSLUCENTSORTINDEPENDENT, DP2_RS_STENCILENABLE, DP2_RS_STENCILFAIL, DP2_RS_STENCILZFAIL,
    DP2_RS_STENCILPASS, DP2_RS_STENCILFUNC, DP2_RS_STENCILREF, DP2_RS_STENCILMASK, DP2_RS_STENCILWRITEMASK,
    DP2_RS_TEXTUREFACTOR, DP2_RS_EVICTMANAGEDTEXTURES, DP2_RS_SCENECAPTURE, DP2_RS_STIPPLEPATTERN00 = 64,
    DP2_RS_WRAP0 = 128, DP2_RS_WRAP1, DP2_RS_WRAP2, DP2_RS_WRAP3, DP2_RS_WRAP4, DP2_RS_WRAP5, DP2_RS_WRAP6,
    DP2_RS_WRAP7, DP2_RS_CLIPPING, DP2_RS_LIGHTING, DP2_RS_EXTENTS, DP2_RS_AMBIENT, DP2_RS_FOGVERTEXMODE,
    DP2_RS_COLORVERTEX, DP2_RS_LOCALVIEWER, DP2_RS_NORMALIZENORMALS, DP2_RS_COLORKEYBLENDENABLE,
    DP2_RS_DIFFUSEMATERIALSOURCE, DP2_RS_SPECULARMATERIALSOURCE, DP2_RS_AMBIENTMATERIALSOURCE,
    DP2_RS_EMISSIVEMATERIALSOURCE, DP2_RS_VERTEXBLEND = 151, DP2_RS_CLIPPLANEENABLE, DP2_RS_SOFTWAREVERTEXPROCESSING,
    DP2_RS_POINTSIZE, DP2_RS_POINTSIZE_MIN, DP2_RS_POINTSPRITEENABLE, DP2_RS_POINTSCALEENABLE, DP2_RS_POINTSCALE_A,
    DP2_RS_POINTSCALE_B, DP2_RS_POINTSCALE_C, DP2_RS_MULTISAMPLEANTIALIAS, DP2_RS_MULTISAMPLEMASK,
    DP2_RS_PATCHEDGESTYLE, DP2_RS_PATCHSEGMENTS, DP2_RS_DEBUGMONITORTOKEN, DP2_RS_POINTSIZE_MAX,
    DP2_RS_INDEXEDVERTEXBLENDENABLE, DP2_RS_COLORWRITEENABLE, DP2_RS_DELETERTPATCH, DP2_RS_TWEENFACTOR, DP2_RS_BLENDOP,
    DP2_RS_POSITIONDEGREE, DP2_RS_NORMALDEGREE, DP2_RS_SCISSORTESTENABLE, DP2_RS_SLOPESCALEDEPTHBIAS,
    DP2_RS_ANTIALIASEDLINEENABLE, DP2_RS_MINTESSELLATIONLEVEL = 178, DP2_RS_MAXTESSELLATIONLEVEL, DP2_RS_ADAPTIVETESS_X,
    DP2_RS_ADAPTIVETESS_Y, DP2_RS_ADAPTIVETESS_Z, DP2_RS_ADAPTIVETESS_W, DP2_RS_ENABLEADAPTIVETESSELLATION,
    DP2_RS_TWOSIDEDSTENCILMODE, DP2_RS_CCW_STENCILFAIL, DP2_RS_CCW_STENCILZFAIL, DP2_RS_CCW_STENCILPASS,
    DP2_RS_CCW_STENCILFUNC, DP2_RS_COLORWRITEENABLE1, DP2_RS_COLORWRITEENABLE2, DP2_RS_COLORWRITEENABLE3,
    DP2_RS_BLENDFACTOR, DP2_RS_SRGBWRITEENABLE, DP2_RS_DEPTHBIAS, DP2_RS_MAXVERTEXSHADERINST, DP2_RS_MAXPIXELSHADERINST,
    DP2_RS_WRAP8, DP2_RS_WRAP9, DP2_RS_WRAP10, DP2_RS_WRAP11, DP2_RS_WRAP12, DP2_RS_WRAP13, DP2_RS_WRAP14,
    DP2_RS_WRAP15, DP2_RS_SEPARATEALPHABLENDENABLE, DP2_RS_SRCBLENDALPHA, DP2_RS_DESTBLENDALPHA, DP2_RS_BLENDOPALPHA,
    DP2_RS_STIPPLEPATTERN31 = 95,
    DP2_RS_COUNT = 256,
    DP2_RS_OVERRIDE = 256 /* plus a state: an execute buffer locks or unlocks it */
};

enum dp2_stage_state {
    DP2_TSS_TEXTUREMAP, DP2_TSS_COLOROP, DP2_TSS_COLORARG1, DP2_TSS_COLORARG2, DP2_TSS_ALPHAOP, DP2_TSS_ALPHAARG1,
    DP2_TSS_ALPHAARG2, DP2_TSS_BUMPENVMAT00, DP2_TSS_BUMPENVMAT01, DP2_TSS_BUMPENVMAT10, DP2_TSS_BUMPENVMAT11,
    DP2_TSS_TEXCOORDINDEX, DP2_TSS_ADDRESS, DP2_TSS_ADDRESSU, DP2_TSS_ADDRESSV, DP2_TSS_BORDERCOLOR, DP2_TSS_MAGFILTER,
    DP2_TSS_MINFILTER, DP2_TSS_MIPFILTER, DP2_TSS_MIPMAPLODBIAS, DP2_TSS_MAXMIPLEVEL, DP2_TSS_MAXANISOTROPY,
    DP2_TSS_BUMPENVLSCALE, DP2_TSS_BUMPENVLOFFSET, DP2_TSS_TEXTURETRANSFORMFLAGS, DP2_TSS_ADDRESSW, DP2_TSS_COLORARG0,
    DP2_TSS_ALPHAARG0, DP2_TSS_RESULTARG, DP2_TSS_SRGBTEXTURE, DP2_TSS_ELEMENTINDEX, DP2_TSS_DMAPOFFSET,
    DP2_TSS_CONSTANT,
    DP2_TSS_COUNT,
    /* dp2emu extensions (docs/sampling.md). An override is FIRST_OVERRIDE plus the index of a descriptor field. */
    DP2_TSS_FIRST_OVERRIDE = 0x1000, DP2_TSS_LAST_OVERRIDE = 0x101B,
    DP2_TSS_BORDERENTRY = 0x1020, DP2_TSS_BORDERRED, DP2_TSS_BORDERGREEN, DP2_TSS_BORDERBLUE, DP2_TSS_BORDERALPHA
};
/* clang-format on */

/* The value that removes a sampler override. */
#define DP2_NO_OVERRIDE 0xFFFFFFFFu

enum {
    DP2_BLEND_STAGES = 8,
    DP2_PIXEL_SAMPLERS = 16,
    DP2_DMAP_SAMPLER = 256,
    DP2_VERTEX_SAMPLER0 = 257,
    DP2_VERTEX_SAMPLERS = 4
};

enum dp2_state_flag {
    DP2_STATE_PIXEL = 1 << 0, /* PIXEL to VERTEX_DX9: the state set types that capture the state */
    DP2_STATE_VERTEX = 1 << 1,
    DP2_STATE_PIXEL_DX9 = 1 << 2,
    DP2_STATE_VERTEX_DX9 = 1 << 3,
    DP2_STATE_EVENT = 1 << 4,  /* triggers an action when written, and is never in a state set */
    DP2_STATE_ALIAS = 1 << 5,  /* a legacy state that is written through to other states */
    DP2_STATE_IGNORED = 1 << 6 /* has no effect on rendering */
};

struct dp2_state_info {
    const char *name; /* without D3DRS_ or D3DTSS_ */
    enum dp2_type type;
    uint32_t default_value; /* for DirectX 7, as is `type`; the functions below cover other versions */
    unsigned flags;
};

/* Returns the table row of render state `state`, or NULL if there is no such state. */
const struct dp2_state_info *dp2_get_render_state_info(uint32_t state);
/* Returns the table row of texture stage state `state`, or NULL if there is no such state. All sampler overrides share
 * one row, since their names are those of descriptor fields. */
const struct dp2_state_info *dp2_get_stage_state_info(uint32_t state);

/* Sets `state` to the render state that matches `name` by dp2_name_matches. Returns false if none does. */
bool dp2_find_render_state(const char *name, uint32_t *state);
/* Sets `state` to the texture stage state that matches `name` by dp2_name_matches. Returns false if none does. */
bool dp2_find_stage_state(const char *name, uint32_t *state);

/* Returns the value type of `info` in a context of DirectX `version`, or DP2_TYPE_HEX if `info` is NULL. */
enum dp2_type dp2_get_state_type(const struct dp2_state_info *info, unsigned version);
/* Returns true if creating a state set of `type` in DirectX `version` captures `info`, which may be NULL. */
bool dp2_is_state_in_set(const struct dp2_state_info *info, enum dp2_set_type type, unsigned version);

/* Returns the value of `state` in a new context of DirectX `version`, or 0 if there is no such state.
 * `has_depth_buffer` determines ZENABLE. */
uint32_t dp2_get_render_state_default(uint32_t state, unsigned version, bool has_depth_buffer);
/* Returns the value of `state` of `stage` in a new context of DirectX `version`, or 0 if there is no such state. */
uint32_t dp2_get_stage_state_default(uint32_t stage, uint32_t state, unsigned version);

#endif
