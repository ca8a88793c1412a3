/* Each instruction and modifier, with expected values calculated from Microsoft's reference. */
#include "fixture.h"

#include <float.h>
#include <stdio.h>

/* `code` writes its result to r0, which is initially zero. */
struct example {
    const char *model, *code;
    float r0[4];
    float depth; /* 0 for the triangle's interpolated depth */
};

static const float floats[][4] = {
    {1, 2, 3, 4},
    {5, -6, 7, -8},
    {0.5f, -0.25f, 0.75f, 0.125f},
    {0, 1, -1, 2},
    {2, 0, 0, 1},
    {0, 3, 0, 2},
    {0, 0, 4, 3},
    {1, 1, 1, 4},
    {3, 0, 4, 10},
    {-2.4f, -1.6f, 0.4f, 1.6f},
    {0.3125f, 0.6875f, 0.9375f, 2},
};
static const int32_t integers[][4] = {{3, 0, 0}, {3, 4, 1}, {2, 7, -3}, {0, 0, 0}, {1000, 0, 0}, {-5, 0, 0}};
static const float colors[2][4] = {{0.25f, 0.5f, 0.75f, 1}, {0.125f, 0.25f, 0.5f, 0.625f}};
static const float coordinates[4][4] = {
    {0.1875f, 0.3125f, 0.5625f, 2}, {0.0625f, 0, 0, 1}, {0, 0.21875f, 0, 0.5f}, {0.8125f, -0.25f, 1.5f, 0.25f}};
static const struct shader_bump bump = {{0.125f, 0.25f, 0.0625f, -0.125f}, 0.125f, 0.25f};

static const struct example arithmetic[] = {
    {"vs_1_1", "nop; mov r0, c0", {1, 2, 3, 4}},
    {"vs_1_1", "mov r0.yw, -c0.wzyx", {0, -3, 0, -1}},
    {"vs_1_1", "mov r0, c0; mov r0, r0.yzwx", {2, 3, 4, 1}},
    {"vs_1_1", "add r0, c0, c1", {6, -4, 10, -4}},
    {"vs_1_1", "sub r0, c0, c1", {-4, 8, -4, 12}},
    {"vs_1_1", "mul r0, c0, c1", {5, -12, 21, -32}},
    {"vs_1_1", "mad r0, c0, c1, c3", {5, -11, 20, -30}},
    {"vs_1_1", "dp3 r0, c0, c1", {14, 14, 14, 14}},
    {"vs_1_1", "dp4 r0.xz, c0, c1", {-18, 0, -18, 0}},
    {"vs_1_1", "min r0, c0, c1", {1, -6, 3, -8}},
    {"vs_1_1", "max r0, c0, c1", {5, 2, 7, 4}},
    {"vs_1_1", "slt r0, c3, c0.x", {1, 0, 1, 0}},
    {"vs_1_1", "sge r0, c3, c0.x", {0, 1, 0, 1}},
    {"vs_1_1", "frc r0.xy, c9", {0.6f, 0.4f}},
    {"vs_1_1", "rcp r0, c1", {-0.125f, -0.125f, -0.125f, -0.125f}},
    {"vs_1_1", "rcp r0.x, c3.x; rcp r0.y, -c3.x; mul r0.z, r0.x, c3.x", {FLT_MAX, FLT_MAX, 0}},
    {"vs_1_1", "rsq r0.x, c0.w; rsq r0.y, -c0.w; rsq r0.z, -c3.x", {0.5f, 0.5f, FLT_MAX}},
    {"vs_1_1", "exp r0.x, c0.z; exp r0.y, c2.x; exp r0.z, c3.z", {8, 1.41421356f, 0.5f}},
    {"vs_1_1", "log r0.x, c1.w; log r0.y, c0.z; log r0.z, c3.x", {3, 1.5849625f, -FLT_MAX}},
    {"vs_1_1", "logp r0, c2.w", {-3, -3, -3, -3}},
    {"vs_1_1", "expp r0, c9.y", {0.25f, 0.4f, 0.32987698f, 1}},
    {"vs_2_0", "expp r0, c0.z", {8, 8, 8, 8}},
    {"vs_1_1", "lit r0, c0.zyxw", {1, 3, 16, 1}},
    {"vs_1_1", "lit r0, c1.yxzz", {1, 0, 0, 1}},
    {"vs_1_1", "lit r0, c1.xyzz", {1, 5, 0, 1}},
    {"vs_1_1", "def c20, 1, 1.01, 0, 1000; lit r0, c20", {1, 1, 3.5737073f, 1}},
    {"vs_1_1", "dst r0, c0, c1", {1, -12, 3, -8}},
    {"vs_1_1", "m4x4 r0, c0, c4", {6, 14, 24, 22}},
    {"vs_1_1", "m4x3 r0.xyz, c0, c4", {6, 14, 24}},
    {"vs_1_1", "m3x4 r0, c0, c4", {2, 6, 12, 6}},
    {"vs_1_1", "m3x3 r0.xyz, c0, c4", {2, 6, 12}},
    {"vs_1_1", "m3x2 r0.xy, c0, c4", {2, 6}},
    {"vs_2_0", "abs r0, c1", {5, 6, 7, 8}},
    {"vs_2_0", "crs r0.xyz, c0, c1", {32, 8, -16}},
    {"vs_2_0", "lrp r0, c2, c0, c1", {3, -8, 4, -6.5f}},
    {"vs_2_0", "nrm r0, c8", {0.6f, 0, 0.8f, 2}},
    {"vs_2_0", "mov r0, c0; nrm r0.xyz, c3.x", {0, 0, 0, 4}},
    {"vs_2_0", "pow r0.x, c1.y, c0.y; pow r0.y, c0.w, c2.x; pow r0.z, c3.x, c3.x; pow r0.w, c3.x, c0.y", {36, 2, 1, 0}},
    {"vs_2_0", "sgn r0, c3, r1, r2", {0, 1, -1, 1}},
    {"vs_2_0", "sincos r0.xy, c0.x, c4, c5", {0.54030231f, 0.84147098f}},
    {"vs_3_0", "mov r0, c0; sincos r0.y, -c0.z", {1, -0.14112001f, 3, 4}},
    {"vs_3_0", "add_sat r0, c2_abs, -c3_abs.xxyx", {0.5f, 0.25f, 0, 0.125f}},
    {"ps_2_0", "dp2add r0, c0, c1, c2.x", {-6.5f, -6.5f, -6.5f, -6.5f}},
    {"ps_2_0", "cmp_pp r0, c3, c0, c1", {1, 2, 7, 4}},
    {"ps_2_0", "dcl v1; dcl_centroid t3; add r0, v1, t3", {0.9375f, 0, 2, 0.875f}},
    {"ps_3_0", "dcl vPos.xy; dcl vFace; mov r0.xy, vPos; cmp r0.z, vFace, c0.z, c0.w", {1, 2, 3}},
    {"ps_3_0", "dcl vPos.xy; mul r1, vPos.xyxy, c1; dsx r0.xy, r1; dsy r0.zw, r1", {5, 0, 0, -8}},
    {"ps_2_0", "mov oDepth, c2.z", {0}, 0.75f},
    {"ps_2_0", "mov oDepth, c0.z", {0}, 1},
};

/* c20 is (infinity, NaN, -infinity, 1). */
#define NON_FINITE "def c20, 0x7f800000, 0x7fc00000, 0xff800000, 1; "

static const struct example zero_products[] = {
    {"vs_1_1", NON_FINITE "mul r0, c20, c3.x", {0, 0, 0, 0}},
    {"vs_1_1", NON_FINITE "mul r0, -c3.x, c20", {0, 0, 0, 0}},
    {"vs_1_1", NON_FINITE "mad r0, c20, v0.x, c0", {1, 2, 3, 4}},
    {"vs_1_1", NON_FINITE "dp4 r0.x, c20, c4.yyyx; dp3 r0.y, v0.x, c20", {2, 0}},
    {"vs_1_1", NON_FINITE "mov r1, c20.wxyz; m3x2 r0.xy, r1, c4.xzzz", {2, 0}},
    {"vs_1_1", NON_FINITE "dst r0.y, c20, c4", {0, 0}},
    {"vs_1_1", NON_FINITE "mov r1, c20.wxxx; mov r1.w, c3.x; lit r0, r1", {1, 1, 1, 1}},
    {"vs_2_0", NON_FINITE "crs r0.xyz, c20, c3.x", {0, 0, 0}},
    {"vs_2_0", NON_FINITE "lrp r0, c3.x, c20, c0", {1, 2, 3, 4}},
    {"vs_2_0", NON_FINITE "pow r0.x, c20.x, c3.x; pow r0.y, c20.w, c20.x; pow r0.z, c20.y, c3.x", {1, 1, 1}},
    {"ps_2_0", NON_FINITE "nrm r0, c20.xwwx", {0, 0, 0, 0}},
    {"ps_3_0", NON_FINITE "dp2add r0.x, c20, c3.x, c0.y", {2}},
    {"ps_3_0", NON_FINITE "mul r1, c20, c0; setp_eq p0, r1, c20; (p0) mov r0, c0", {1, 0, 3, 0}},
};

static const struct example addressing[] = {
    {"vs_1_1", "mov a0.x, c9.w; mov r0, c[a0.x + 2]", {0, 1, -1, 2}},
    {"vs_1_1", "mov a0.x, c9.x; mov r0, c4[a0.x]", {5, -6, 7, -8}},
    {"vs_2_0",
     "mova a0, c9; mov r0.x, c2[a0.x]; mov r0.y, c3[a0.y]; mov r0.z, c0[a0.z]; mov r0.w, c3[a0.w]",
     {1, -6, 3, 2}},
    {"vs_2_0", "mova a0, c9; mov r0, c0; mov r0.xy, c1[a0.x]; mov r0.z, c254[a0.w]", {0, 0, 0, 4}},
    {"vs_2_0", "def c1, 9, 8, 7, 6; mova a0.x, c0.x; add r0, c0[a0.x], c1", {18, 16, 14, 12}},
    {"vs_2_0", "mova a0.y, c0.z; m4x4 r0, c0, c1[a0.y]", {6, 14, 24, 22}},
    {"vs_3_0", "mova a0.x, c0.y; mov r0, v1[a0.x]", {3, 3, 3, 3}},
    {"vs_3_0", "loop aL, i1; add r0, r0, v1[aL]; endloop", {18, 18, 18, 18}},
    {"ps_3_0",
     "defi i9, 2, 0, 1, 0; dcl_color1 v0; dcl_texcoord3 v1; loop aL, i9; add r0, r0, v0[aL]; endloop",
     {0.9375f, 0, 2, 0.875f}},
};

static const struct example flow[] = {
    {"vs_2_x", "rep i4; rep i4; add r0, r0, c3; endrep; endrep", {0, 65025, -65025, 130050}},
    {"ps_3_0", "mov r0, c0; rep i4; mov r0, r0.yzwx; break_eq r0.x, c1.x; endrep", {4, 1, 2, 3}},
    {"ps_3_0", "def c5, 9, 9, 9, 9; loop aL, i1; add r0, r0, c0[aL]; break_lt r0.x, c3.x; endloop", {11, 9, 13, 13}},
    {"vs_2_0",
     "if b1; mov r0.x, c0; else; mov r0.y, c0; endif; if b0; mov r0.z, c0; else; mov r0.w, c0; endif",
     {1, 0, 0, 4}},
    {"vs_2_0", "defb b0, true; defb b1, false; if b0; mov r0.x, c0; endif; if b1; mov r0.y, c0; endif", {1}},
    {"vs_2_0", "rep i0; add r0, r0, c0; endrep", {3, 6, 9, 12}},
    {"vs_2_0", "rep i3; add r0, r0, c0; endrep; rep i5; add r0, r0, c0; endrep", {0}},
    {"vs_2_0", "rep i4; add r0.x, r0, c0; endrep", {255}},
    {"vs_2_0", "defi i0, 5, 0, 0, 0; rep i0; add r0.x, r0, c0; endrep", {5}},
    {"vs_2_0", "loop aL, i1; add r0, r0, c0[aL]; endloop", {2, 3, 4, 6}},
    {"vs_2_0", "loop aL, i2; add r0, r0, c0[aL]; endloop", {3, 1, 1, 5}},
    {"vs_3_0",
     "loop aL, i2; loop aL, i1; add r0.x, r0, c0[aL]; endloop; rep i0; add r0.w, r0, c0[aL]; endrep; endloop",
     {4, 0, 0, 15}},
    {"vs_2_x",
     "if_lt c0.x, c0.y; mov r0.x, c0; endif; if_gt c0.x, c0.y; mov r0.y, c0; else; mov r0.z, c0; endif",
     {1, 0, 3}},
    {"vs_2_x", "rep i0; add r0, r0, c0; break; endrep", {1, 2, 3, 4}},
    {"vs_2_x", "rep i4; add r0.x, r0, c0; break_ge r0.x, c1.z; add r0.y, r0, c0.x; endrep", {7, 6}},
    {"ps_2_x", "rep i0; add r0.x, r0, c0; setp_eq p0, r0.x, c0; breakp p0.y; endrep", {2}},
    {"ps_2_x", "setp_gt p0, c3, c0.x; (p0) mov r0, c0", {0, 0, 0, 4}},
    {"ps_2_x", "setp_ge p0, c3, c0.x; (p0) mov r0, c0", {0, 2, 0, 4}},
    {"ps_2_x", "setp_lt p0, c3, c0.x; (p0) mov r0, c0", {1, 0, 3, 0}},
    {"ps_2_x", "setp_le p0, c3, c0.x; (!p0) mov r0, c0", {0, 0, 0, 4}},
    {"ps_2_x", "setp_ne p0, c3, c0.x; (p0) mov r0, c0; (!p0.y) add r0.x, r0, c1", {6, 0, 3, 4}},
    {"ps_2_x", "setp_eq p0, c3, c0.x; if p0.y; mov r0.x, c0; endif; if !p0.y; mov r0.y, c0; endif", {1}},
    {"vs_2_0", "call l0; callnz l0, b0; callnz l0, b1; callnz l0, !b0|label l0; add r0, r0, c0; ret", {3, 6, 9, 12}},
    {"vs_2_x",
     "setp_lt p0, c3, c0.x; callnz l0, p0.x; callnz l0, p0.y|label l0; call l1; ret; label l1; add r0, r0, c0; ret",
     {1, 2, 3, 4}},
    {"vs_2_0", "loop aL, i1; call l3; endloop|label l3; add r0, r0, c0[aL]; ret", {2, 3, 4, 6}},
};

static const struct example ps_1_x_examples[] = {
    {"ps_1_4", "mov_x8 r1, c3; add r1, r1, r1; mov_d8 r0, r1", {0, 1, -1, 1}},
    {"ps_1_1", "mov_x4 r1, c2; mul r1, r1, r1; mov_d4 r0, r1", {1, 0.25f, 2, 0.0625f}},
    {"ps_1_1", "mov r0, c1", {1, -1, 1, -1}},
    {"ps_1_1", "def c0, 4, -4, 0.5, 0; mov r0, c0", {1, -1, 0.5f, 0}},
    {"ps_1_1", "mov r0, 1-v0", {0.75f, 0.5f, 0.25f, 0}},
    {"ps_1_1", "mov r0.rgb, v0_bias; +mov r0.a, -v0_bias", {-0.25f, 0, 0.25f, -0.5f}},
    {"ps_1_1", "mov r0.rgb, v0_bx2; +mov r0.a, -v1_bx2.b", {-0.5f, 0, 0.5f, 0}},
    {"ps_1_4", "mov r0.rg, v0_x2; mov r0.ba, -v0_x2", {0.5f, 1, -1.5f, -2}},
    {"ps_1_4", "mov_x2 r0.r, v0; mov_x4 r0.g, v0; mov_x8 r0.b, v0; mov_x8_sat r0.a, v1", {0.5f, 2, 6, 1}},
    {"ps_1_4", "mov_d2 r0.r, v0; mov_d4 r0.g, v0; mov_d8 r0.a, v0", {0.125f, 0.125f, 0, 0.125f}},
    {"ps_1_1", "mov t1, v0; add r0, t1, t1", {0.5f, 1, 1.5f, 2}},
    {"ps_1_1", "mov r0, v0; mov r0.rgb, r0.a; +mov r0.a, r0.b", {1, 1, 1, 0.75f}},
    {"ps_1_1", "mov r0, v1; cnd r0, r0.a, v0, c2", {0.25f, 0.5f, 0.75f, 1}},
    {"ps_1_1", "mov r0, v0; mov r0.a, c2; +cnd r0.rgb, r0.a, v1, c2", {0.125f, 0.25f, 0.5f, 0.125f}},
    {"ps_1_4", "cnd r0, v0, v1, c2", {0.5f, -0.25f, 0.5f, 0.625f}},
    {"ps_1_1", "texcoord t3; mov r0, t3", {0.8125f, 0, 1, 1}},
    {"ps_1_1", "tex t0; mov r0, t0", {1, 2, 0, 1}},
    {"ps_1_1", "tex t3; mov r0, t3", {6, 6, 4, 1}},
    {"ps_1_1", "tex t0; texbem t1, t0; mov r0, t1", {2, 0, 1, 1}},
    {"ps_1_1", "texcoord t0; texbeml t2, t0; mov r0, t2", {0, 0.3203125f, 0.640625f, 0.3203125f}},
    {"ps_1_1", "texcoord t0; texreg2ar t1, t0; mov r0, t1", {0, 1, 1, 1}},
    {"ps_1_2", "texcoord t0; texreg2gb t1, t0; mov r0, t1", {2, 4, 1, 1}},
    {"ps_1_2", "texcoord t0; texreg2rgb t3, t0; mov r0, t3", {1, 2, 4, 1}},
    {"ps_1_2", "tex t0; texdp3 t3, t0; mov r0, t3", {0.3125f, 0.3125f, 0.3125f, 0.3125f}},
    {"ps_1_2", "tex t0; texdp3tex t2, t0; mov r0, t2", {3, 0, 2, 1}},
    {"ps_1_1", "tex t0; texm3x2pad t1, t0; texm3x2tex t2, t0; mov r0, t2", {0, 3, 2, 1}},
    {"ps_1_1", "tex t0; texm3x2pad t1, t0_bx2; texm3x2tex t2, t0_bx2; mov r0, t2", {0, 5, 2, 1}},
    {"ps_1_3", "tex t0; texm3x2pad t1, t0; texm3x2depth t2, t0", {0}, 1 / 7.0f},
    {"ps_1_2",
     "tex t0; texm3x3pad t1, t0; texm3x3pad t2, t0; texm3x3 t3, t0; mov r0, t3",
     {0.0625f, 0.4375f, 0.3125f, 1}},
    {"ps_1_1", "tex t0; texm3x3pad t1, t0; texm3x3pad t2, t0; texm3x3tex t3, t0; mov r0, t3", {0, 3, 2, 1}},
    /* N = (1, 7, 5) / 16. E = (0.5, -0.25, 0.75) reflects to (-0.433, 0.717, -0.417). */
    {"ps_1_1", "tex t0; texm3x3pad t1, t0; texm3x3pad t2, t0; texm3x3spec t3, t0, c2; mov r0, t3", {4, 5, 4, 1}},
    /* E = (1, 0.5, 0.25) reflects to (-0.847, 0.573, 0.517). */
    {"ps_1_1", "tex t0; texm3x3pad t1, t0; texm3x3pad t2, t0; texm3x3vspec t3, t0; mov r0, t3", {1, 4, 4, 1}},
    {"ps_1_4", "texcrd r0.rgb, t3.xyw", {0.8125f, -0.25f, 0.25f}},
    {"ps_1_4", "texcrd r0.rg, t3_dw.xyw", {3.25f, -1}},
    {"ps_1_4", "texcrd r0.rg, t5_dw.xyw", {1, 1}},
    {"ps_1_4", "texld r2, t0; mov r0, r2", {1, 2, 2, 1}},
    {"ps_1_4", "texcrd r1.rgb, t0; phase; texld r0, r1_dz", {2, 4, 0, 1}},
    {"ps_1_4", "texld r0, t0; texld r4, t0; add r0, r0, r4", {1, 2, 0, 2}},
    {"ps_1_4", "bem r1.rg, c2, v0; mov r0, r1", {0.5625f, -0.25f}},
    {"ps_1_4", "mov r5, v0; phase; texdepth r5", {0}, 0.5f},
    {"ps_1_4", "mov r5.r, v0; phase; texdepth r5", {0}, 1},
};

static const struct example sampling[] = {
    {"ps_2_0", "dcl t0; dcl_2d s2; texld r0, t0, s2", {1, 2, 2, 1}},
    {"ps_2_0", "dcl t0; dcl_volume s3; texld r0, t0, s3", {1, 2, 4, 1}},
    {"ps_2_0", "dcl t0; dcl_cube s9; texld r0, t0, s9", {0, 0, 0, 1}},
    {"ps_2_0", "dcl t0; dcl_volume s3; texldp r0, t0, s3", {0, 1, 2, 1}},
    {"ps_3_0", "dcl_2d s1; texld r0.xyw, c10, s1.yxwz", {5, 2, 0, 1}},
    /* One texel per pixel, and a LOD bias of 2. */
    {"ps_3_0",
     "dcl vPos.xy; dcl_2d s1; mad r1, vPos.xyxx, c2.w, c2.x; mov r1.w, c0.y; texldb r0, r1, s1",
     {1, 1, 1, 3}},
    {"ps_3_0", "dcl_2d s1; texldl r0, c10, s1", {0, 1, 1, 3}},
    {"ps_2_x", "dcl_2d s1; mov r1.x, -c2.y; texldd r0, c10, s1, r1, r1.yxzw", {1, 2, 1, 2}},
    {"vs_3_0", "dcl_2d s1; texldl r0, c10, s1", {0, 1, 1, 3}},
};

static const struct {
    const char *model, *code;
    bool killed;
} texkill_cases[] = {
    {"ps_1_1", "texkill t0", false},
    {"ps_1_1", "texcoord t3; texkill t3", true},
    {"ps_1_4", "mov r1.a, c1; phase; texkill r1", false},
    {"ps_1_4", "mov r1.g, c1; phase; texkill r1", true},
    {"ps_2_0", "mov r1.w, c1; texkill r1", true},
    {"ps_2_0", "mov r1, c1; texkill r1.xz", false},
    {"ps_2_x", "mov r1, c1; setp_gt p0, c1, c0; (p0) texkill r1", false},
    {"ps_3_0", "mov r1, c1; if_gt c0.x, c0.y; texkill r1; endif", false},
    {"ps_3_0", "mov r1, c1; if_lt c0.x, c0.y; texkill r1; endif", true},
};

static struct fixture *create_populated_fixture(void)
{
    struct fixture *fixture = fixture_create(HAL_ISA_BEST);
    memcpy(fixture->uniforms.floats, floats, sizeof floats);
    memcpy(fixture->flow.integers, integers, sizeof integers);
    fixture->flow.booleans[1] = 2;
    memcpy(fixture->varyings + HAL_SLOT_DIFFUSE, colors, sizeof colors);
    memcpy(fixture->varyings + HAL_SLOT_TEXCOORD0, coordinates, sizeof coordinates);
    fixture->uniforms.bump[1] = fixture->uniforms.bump[2] = bump;
    for (unsigned i = 0; i < 4 * SHADER_INPUTS; i++)
        fixture->attributes[0][i / 4][i % 4] = (float)(i >> 2);
    for (unsigned sampler = 0; sampler < 4; sampler++)
        fixture_bind_texture(fixture, sampler, sampler == 3 ? SHADER_THREE_COORDS : SHADER_TWO_COORDS);
    return fixture;
}

/* Runs `code`, in which ';' ends a line and '|' ends the main routine. Returns r0 of vertex 0 or of pixel (1, 2). */
static const float *run_example(struct fixture *fixture, const char *model, const char *code, const char *epilogue)
{
    bool vertex = model[0] == 'v', needs_output_declaration = !strcmp(model, "vs_3_0");
    const char *output = needs_output_declaration ? "mov o0, r0"
                         : vertex                 ? "mov oPos, r0"
                         : model[3] > '1'         ? "mov oC0, r0"
                                                  : "";
    int main_length = (int)strcspn(code, "|");
    char source[1024];
    snprintf(source, sizeof source, "%s;%s;%.*s;%s;%s;%s%s", model, needs_output_declaration ? "dcl_position o0" : "",
             main_length, code, epilogue, output, code[main_length] ? "ret" : "", code + main_length);
    for (char *separator = source; (separator = strpbrk(separator, ";|"));)
        *separator = '\n';
    fixture_run_source(fixture, source);
    return vertex ? fixture->vertices[0].outputs[HAL_SLOT_POSITION] : fixture->pixels[0][2][1];
}

#define GROUP(examples)                                 \
    {                                                   \
        examples, sizeof(examples) / sizeof *(examples) \
    }
static const struct {
    const struct example *examples;
    size_t count;
} groups[] = {GROUP(arithmetic), GROUP(zero_products),   GROUP(addressing),
              GROUP(flow),       GROUP(ps_1_x_examples), GROUP(sampling)};

START_TEST(instructions_produce_expected_values)
{
    struct fixture *fixture = create_populated_fixture();
    for (size_t i = 0; i < groups[_i].count; i++) {
        const struct example *example = &groups[_i].examples[i];
        assert_vector(run_example(fixture, example->model, example->code, ""), example->r0, example->code);
        if (example->model[0] == 'p')
            assert_vector((float[4]){fixture->depth}, (float[4]){example->depth ? example->depth : 0.125f},
                          example->code);
    }
    fixture_destroy(fixture);
}
END_TEST

START_TEST(texkill_tests_specified_channels)
{
    struct fixture *fixture = create_populated_fixture();
    for (size_t i = 0; i < sizeof texkill_cases / sizeof *texkill_cases; i++)
        assert_vector(run_example(fixture, texkill_cases[i].model, texkill_cases[i].code, "mov r0.x, c0"),
                      (float[4]){!texkill_cases[i].killed}, texkill_cases[i].code);
    fixture_destroy(fixture);
}
END_TEST

START_TEST(projection_applies_up_to_ps_1_3)
{
    struct fixture *fixture = create_populated_fixture();
    fixture->environment.divisors[0] = 3;
    ASSERT_VECTOR(run_example(fixture, "ps_1_1", "tex t0; mov r0, t0", ""), 0, 1, 0, 1);
    ASSERT_VECTOR(run_example(fixture, "ps_1_4", "texld r0, t0", ""), 1, 2, 0, 1);
    fixture->environment.divisors[0] = 2;
    ASSERT_VECTOR(run_example(fixture, "ps_1_3", "tex t0; mov r0, t0", ""), 2, 4, 0, 1);
    fixture_destroy(fixture);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, instructions_produce_expected_values, 0, sizeof groups / sizeof *groups);
    tcase_add_test(tests, texkill_tests_specified_channels);
    tcase_add_test(tests, projection_applies_up_to_ps_1_3);
}
