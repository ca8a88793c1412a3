/* Generates shader assembly from a grammar in which each capital letter is a nonterminal. */
#include "generator.h"
#include "shader_text.h"

#include <stdlib.h>

enum { SHADER_HANDLE = 1, MAX_DEPTH = 2 };

#define RULE(letter, ...)                    \
    [(letter) - 'A'] = (const char *const[]) \
    {                                        \
        __VA_ARGS__, NULL                    \
    }

/* The first production of each rule is not recursive, and is chosen when the input is exhausted. */
static const char *const *const rules['Z' - 'A' + 1] = {
    RULE('N', "0", "1"),
    RULE('M', "", "", ".x", ".xy", ".xyz", ".w", ".yw"),
    RULE('C', ".x", ".y", ".z", ".w"),
    RULE('Z', "", "", "C", ".wzyx", ".yzxw"),
    RULE('R', "rN", "rN", "vN", "cN", "c2"),
    RULE('S', "RZ", "RZ", "-RZ"),
    RULE('K', "gt", "eq", "ge", "lt", "ne", "le"),
    RULE('T', "2d", "cube", "volume"),

    /* Arithmetic of every vertex shader and of pixel shaders from model 2, and then what model 2 added. */
    RULE('A', "mov rNM, S", "add rNM, S, S", "mad rNM, S, S, S", "mul_sat rNM, S, S", "dp3 rNM, S, S", "dp4 rNM, S, S",
         "min rNM, S, S", "max rNM, S, S", "rcp rNM, RC", "rsq rNM, RC", "exp rNM, RC", "log rNM, RC", "frc rNM, S",
         "m3x3 rN.xyz, S, c0", "m4x4 rN, S, c0"),
    RULE('B', "A", "A", "pow rNM, RC, RC", "nrm rN, S", "crs rN.xyz, S, S", "lrp rNM, S, S, S", "abs rNM, S"),

    RULE('V', "A", "A", "lit rN, S", "dst rN, S, S", "slt rNM, S, S", "sge rNM, S, S", "expp rN, RC", "logp rN, RC",
         "mov a0.x, S\nadd rN, rN, c1[a0.x]"),
    RULE('W', "B", "B", "sgn rN, S, r2, r3", "sincos rN.xy, RC", "mova a0, S\nadd rN, rN, c1[a0.y]",
         "def c2100, 1, 0, 2, 1\nmova a0, S\nadd rN, c300, c2099[a0.y]", "texldl rN, S, s0",
         "if_K RC, RC\nW\nelse\nW\nendif", "loop al, iN\nadd rN, rN, c0[al]\nW\nbreak_K RC, RC\nendloop",
         "setp_K p0, S, S\n(p0) mov rN, S"),

    /* ps_1_3's texture instructions, after `tex t0`; then arithmetic of model 1; then ps_1_4's own. */
    RULE('X', "tex t1", "texcoord t1", "texkill t1", "texbem t1, t0", "texbeml t1, t0", "texreg2ar t1, t0",
         "texreg2rgb t1, t0", "texdp3tex t1, t0", "texm3x2pad t1, t0\ntexm3x2tex t2, t0",
         "texm3x2pad t1, t0\ntexm3x2depth t2, t0", "texm3x3pad t1, t0\ntexm3x3pad t2, t0\ntexm3x3vspec t3, t0"),
    RULE('Y', "R", "tN", "tN", "1-R", "tN_bx2", "-R_bias", "R.w"),
    RULE('O', "mul r0, Y, Y", "add_x2 rN, Y, Y", "mad_sat rN, Y, Y, Y", "lrp rN, Y, Y, Y", "dp3_d2 rN, Y, Y",
         "cnd rN, Y, Y, Y", "cmp rN, Y, Y, Y", "sub rN.xyz, Y, Y\n+mov rN.w, Y"),
    RULE('U', "texld rN, tN", "texld rN, tN_dw.xyw", "texld r1, r0_dz", "texcrd rN.xyz, tN", "texkill rN",
         "texdepth r5", "bem r1.xy, r0, r1"),

    RULE('P', "B", "texld rN, S, sN", "texld rN, S, sN", "texldp rN, S, sN", "texldb rN, S, sN", "cmp rNM, S, S, S",
         "dp2add rNM, S, S, RC", "texkill rN", "mov odepth, RC", "mov oc1, S"),
    RULE('Q', "P", "P", "P", "dsx rNM, S", "dsy rNM, S", "texldl rN, S, sN", "texldd rN, S, sN, S, S",
         "mul rN.xy, vpos, cN", "mul rN, rN, vface", "sincos rN.xy, RC", "if_K RC, RC\nQ\nelse\nQ\nendif",
         "if bN\nQ\nendif", "loop al, iN\nadd rN, v0[al], c0[al]\nQ\nQ\nbreakp p0C\nendloop",
         "rep iN\nQ\nbreak_K RC, RC\nendrep", "setp_K p0, S, S\n(!p0) add rN, S, S"),
};

#define LOOP_COUNTS "defi i0, 3, 0, 1, 0\n"
#define VERTEX_INPUTS "dcl_position v0\ndcl_color v1\ndcl_texcoord v2\nmov r0, v1\nmov r1, v2\n"

static const char *const vertex_shaders[] = {
    "vs_1_1\n" VERTEX_INPUTS "V\nV\nmov opos, v0\nmov od0, r0\nmov ot0, r1\nmov ot1, S\nmov ofog, RC\nmov opts, RC",
    "vs_3_0\n" LOOP_COUNTS "dcl_2d s0\ndcl_position o0\ndcl_color o1\ndcl_texcoord o2\n" VERTEX_INPUTS
    "W\nW\nmad o0, S, c2, v0\nmov o1, r0\nmov o2, r1",
};

static const char *const pixel_shaders[] = {
    "ps_1_3\ndef c1, 0.5, -1, 0.25, 1\ntex t0\nX\nO\nO",
    "ps_1_4\nU\nO\nphase\nU\nO",
    "ps_2_0\ndcl v0\ndcl v1\ndcl t0\ndcl_T s0\ndcl_T s1\nmov r0, v0\nmov r1, t0\nP\nP\nP\nmov oc0, r0",
    "ps_3_0\n" LOOP_COUNTS "dcl_color v0\ndcl_texcoord_centroid v1\ndcl vpos.xy\ndcl vface\ndcl_T s0\ndcl_T s1\n"
    "mov r0, v0\nmov r1, v1\nQ\nQ\nQ\nmad oc0, r1, c2, r0",
};

static void expand_pattern(struct generator *generator, const char *pattern, unsigned depth, struct byte_buffer *text)
{
    for (const char *at = pattern; *at; at++) {
        if (*at < 'A' || *at > 'Z') {
            byte_buffer_append(text, at, 1);
            continue;
        }
        const char *const *choices = rules[*at - 'A'];
        uint32_t count = 1;
        while (choices[count] && depth <= MAX_DEPTH)
            count++;
        const char *choice = choices[choose_below(generator, count)];
        expand_pattern(generator, choice, strchr(choice, *at) ? depth + 1 : depth, text);
    }
}

static void emit_shader(struct generator *generator, const char *pattern, enum dp2_opcode create,
                        enum dp2_opcode select)
{
    struct byte_buffer text = {0};
    struct dp2_error error;
    size_t count;
    expand_pattern(generator, pattern, 0, &text);
    uint32_t *words = shader_assemble((const char *)text.bytes, text.size, &count, &error);
    if (!words)
        abort();
    dp2_emit_item(&generator->builder, create, &(struct dp2_create_shader){SHADER_HANDLE, 4 * count});
    dp2_emit_bytes(&generator->builder, words, 4 * count);
    dp2_emit_handle(&generator->builder, select, SHADER_HANDLE);
    free(words);
    byte_buffer_free(&text);
}

void emit_vertex_shader(struct generator *generator)
{
    emit_shader(generator, PICK(generator, vertex_shaders), DP2_OP_CREATEVERTEXSHADERFUNC, DP2_OP_SETVERTEXSHADERFUNC);
}

void emit_pixel_shader(struct generator *generator)
{
    emit_shader(generator, PICK(generator, pixel_shaders), DP2_OP_CREATEPIXELSHADER, DP2_OP_SETPIXELSHADER);
}
