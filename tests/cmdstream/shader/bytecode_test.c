/* Assembly, disassembly and validation. MojoShader is an independent reference for the bytecode. */
#include "program.h"
#include "shader_text.h"

#ifdef HAVE_MOJOSHADER
#include <mojoshader.h>
#endif
#include <stdio.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* The samples cover every instruction, register type and modifier. A semicolon ends a line. None is
 * predicated: MojoShader looks for the predicate after the sources, and Microsoft's assembler puts it before them. */
static const char *const samples[] = {
    "vs_1_1;dcl_position v0;dcl_texcoord3 v15;def c95, 1, -0.5, 3.25, 0;nop;mov r0, v0;mov a0.x, v15.y;"
    "add r1.xz, r0, -c3[a0.x].wzyx;sub r1, r0, c1;mad r2, r0, r1, c2;mul r11, r0, r1;rcp r3, r0.x;rsq r3, r0.y;"
    "dp3 r3, r0, r1;dp4 r3, r0, r1;min r3, r0, r1;max r3, r0, r1;slt r3, r0, r1;sge r3, r0, r1;exp r3, r0.z;"
    "log r3, r0.w;expp r3, r0.z;logp r3, r0.w;lit r3, r0;dst r3, r0, r1;frc r3.xy, r0;m4x4 oPos, r0, c4;"
    "m4x3 oT7.xyz, r0, c4;m3x4 oD0, r0, c4;m3x3 oD1.xyz, r0, c4;m3x2 oT0.xy, r0, c4;mov oFog, r0.x;mov oPts, r0.y",

    "vs_2_0;dcl_blendweight v0;dcl_blendindices v1;dcl_normal1 v2;dcl_psize v3;dcl_tangent v4;dcl_binormal v5;"
    "dcl_color1 v6;dcl_fog v7;dcl_depth v8;dcl_sample v9;dcl_tessfactor v10;defi i15, 3, 1, 2, 0;defb b15, true;"
    "mova a0, v1;abs r0, c9[a0.w];lrp r1, r0, v0, c0;pow r2, r0.x, r1.y;crs r3.xyz, r0, r1;nrm r4, r0;"
    "sgn r5, r0, r1, r2;sincos r6.xy, r0.x, c1, c2;loop aL, i15;add r0, r0, c2[aL];endloop;rep i1;call l0;endrep;"
    "if b15;callnz l0, b1;else;nop;endif;mov oPos, r0;ret;label l0;nop;ret",

    "vs_3_0;dcl_position v0;dcl_2d s3;dcl_position o0;dcl_texcoord1 o11.xy;dcl_color o1;texldl r31, v0, s3;"
    "sincos r0.xy, r31.w;setp_ge p0, r0, -r31_abs;add_sat r0, r0, v0_abs;rep i0;break_lt r0.x, r0.y;"
    "breakp p0.z;if_ne r0.x, r0.y;break;endif;endrep;mov o0, r0",

    "ps_1_1;def c7, 1, 0, 0.5, 0;tex t0;texbem t1, t0;texbeml t2, t0;texcoord t3;mad_x2_sat r0.xyz, t1_bx2, 1-v0, "
    "-v1_bias;+mul_d2 r0.w, t2_bias, -t3_bx2.z;cnd_x4 r0, r0.w, t1, c7",
    "ps_1_2;tex t0;texreg2ar t1, t0;texreg2gb t2, t0;texreg2rgb t3, t0;cmp r0, t1, t2, t3",
    "ps_1_2;tex t0;texdp3 t1, t0;texdp3tex t2, t0;texkill t3;dp4 r0, t1, t2",
    "ps_1_1;tex t0;texm3x2pad t1, t0;texm3x2tex t2, t0;mov r0, t2",
    "ps_1_3;tex t0;texm3x2pad t1, t0;texm3x2depth t2, t0;mov r0, t0",
    "ps_1_2;tex t0;tex t3;texm3x3pad t1, t0;texm3x3pad t2, t0;texm3x3 t3, t0;mov r0, t3",
    "ps_1_1;tex t0;texm3x3pad t1, t0;texm3x3pad t2, t0;texm3x3tex t3, t0;mov r0, t3",
    "ps_1_1;tex t0;texm3x3pad t1, t0;texm3x3pad t2, t0;texm3x3spec t3, t0, c0;mov r0, t3",
    "ps_1_1;tex t0;texm3x3pad t1, t0;texm3x3pad t2, t0;texm3x3vspec t3, t0;mov r0, t3",

    "ps_2_0;dcl v1;dcl_centroid t7.xy;dcl_2d s0;dcl_cube s1;dcl_volume s15;dcl t0;texld r0, t7, s0;texldp r1, t0, s1;"
    "texldb_pp r2, t0, s15;dp2add r3, r0, r1, r2.x;mov oC0, r3;mov oC3, v1;mov oDepth, r0.x",
    "ps_3_0;dcl_texcoord2 v9;dcl vPos.xy;dcl vFace;dcl_2d s0;dsx r0, v9;dsy r1, v9;texldd r2, v9, s0, r0, r1;"
    "cmp oC0, vFace, r2, vPos.x",

    "ps_1_4;texcrd r0.xy, t5_dw.xyww;texld r1, t0;bem r2.xy, r0, r1;mov_x8 r5, r2_x2;mov_d8 r3, -r2_x2;phase;"
    "texld r0, r3_dz;texdepth r5;mov_d4 r0, r0",
};

static char *replace_semicolons(const char *code)
{
    char *text;
    ck_assert_int_gt(asprintf(&text, "%s;", code), 0);
    for (char *at = text; (at = strchr(at, ';'));)
        *at = '\n';
    return text;
}

static uint32_t *assemble_text(const char *text, size_t *bytes)
{
    struct dp2_error error;
    uint32_t *words = shader_assemble(text, strlen(text), bytes, &error);
    ck_assert_msg(words, "line %u: %s, in:\n%.1500s", error.line, error.message, text);
    *bytes *= 4;
    return words;
}

static uint32_t *assemble_sample(const char *code, size_t *bytes)
{
    char *text = replace_semicolons(code);
    uint32_t *words = assemble_text(text, bytes);
    free(text);
    return words;
}

static void assert_assembles_to(const char *text, const uint32_t *expected, size_t expected_bytes)
{
    size_t bytes;
    uint32_t *words = assemble_text(text, &bytes);
    for (size_t i = 0; i < bytes / 4 && i < expected_bytes / 4; i++)
        ck_assert_msg(words[i] == expected[i], "word %zu is %08x, not %08x, in:\n%.1500s", i, words[i], expected[i],
                      text);
    ck_assert_uint_eq(bytes, expected_bytes);
    free(words);
}

START_TEST(samples_are_valid_and_cover_every_opcode)
{
    bool seen[SHADER_BREAKP + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        size_t bytes;
        uint32_t *words = assemble_sample(samples[i], &bytes);
        struct shader_code code;
        struct dp2_error error;
        ck_assert_msg(shader_decode(words, bytes, &code, &error), "%s", error.message);
        for (uint32_t j = 0; j < code.count; j++)
            if (code.instructions[j].opcode != SHADER_PHASE)
                seen[code.instructions[j].opcode] = true;
        shader_code_free(&code);
        free(words);
    }
    for (unsigned opcode = 0; opcode <= SHADER_BREAKP; opcode++)
        ck_assert_msg(seen[opcode] || (opcode > SHADER_DEFI && opcode < SHADER_TEXCOORD) || opcode == 75, "%u", opcode);
}
END_TEST

START_TEST(disassembly_matches_source)
{
    size_t bytes;
    uint32_t *words = assemble_sample(samples[_i], &bytes);
    struct dp2_error error;
    char *text = shader_disassemble(words, bytes, &error), *source = replace_semicolons(samples[_i]);
    for (char *indent; (indent = strstr(text, "\n "));)
        memmove(indent + 1, indent + 2, strlen(indent + 1));
    ck_assert_str_eq(text, source);
    free(source);
    free(text);
    free(words);
}
END_TEST

#ifdef HAVE_MOJOSHADER
START_TEST(mojoshader_reads_the_same_program)
{
    size_t bytes;
    uint32_t *words = assemble_sample(samples[_i], &bytes);
    const MOJOSHADER_samplerMap cube = {3, MOJOSHADER_SAMPLER_CUBE};
    const MOJOSHADER_parseData *parsed =
        MOJOSHADER_parse(MOJOSHADER_PROFILE_D3D, NULL, (const unsigned char *)words, bytes, NULL, 0, &cube,
                         samples[_i][0] == 'p', NULL, NULL, NULL);
    ck_assert_msg(!parsed->error_count, "at byte %d: %s", parsed->errors[0].error_position, parsed->errors[0].error);
    char *text = strndup(parsed->output, strstr(parsed->output, "\nend\n") - parsed->output);
    /* MojoShader also prints the usages that ps_2_0's registers imply. */
    for (char *at = text; !strncmp(text, "ps_2", 4) && (at = strstr(at, "dcl_")); at++)
        if (!strncmp(at, "dcl_color", 9) || !strncmp(at, "dcl_texcoord", 12))
            memset(at + 3, ' ', 1 + strcspn(at + 4, "_ "));
    assert_assembles_to(text, words, bytes);
    free(text);
    MOJOSHADER_freeParseData(parsed);
    free(words);
}
END_TEST
#endif

START_TEST(known_tokens_match_their_text)
{
    static const uint32_t words[] = {
        0xFFFE0300,                                                             /* vs_3_0 */
        0x0002FFFE, 0x42415443, 0x00000007,                                     /* a comment */
        0x05000051, 0xA00F0002, 0x7FC00000, 0x3DCCCCCD, 0x80000000, 0x00000001, /* NaN, 0.1, -0, a denormal */
        0x15000002, 0x80130001, 0xBD551000, 0xA11B2005, 0xB0AA0000, 0x90E40000, 0x0000FFFF};
    static const char text[] = "vs_3_0\n"
                               "comment 42415443 00000007\n"
                               "def c2, 0x7fc00000, 0.1, -0, 0x00000001\n"
                               "(!p0.y) add_sat r1.xy, -c5[a0.z].wzyx, v0\n";
    assert_assembles_to(text, words, sizeof words);
    struct dp2_error error;
    char *listing = shader_disassemble(words, sizeof words, &error);
    ck_assert_str_eq(listing, text);
    free(listing);
}
END_TEST

START_TEST(long_comments_round_trip)
{
    uint32_t words[103] = {0xFFFF0101, 100 << 16 | 0xFFFE, [102] = 0xFFFF};
    for (uint32_t i = 2; i < 102; i++)
        words[i] = i * 0x9E3779B9;
    struct dp2_error error;
    char *text = shader_disassemble(words, sizeof words, &error);
    assert_assembles_to(text, words, sizeof words);
    free(text);
}
END_TEST

START_TEST(alternative_syntax_gives_same_bytecode)
{
    static const char *const pairs[][2] = {
        {"\xEF\xBB\xBF// caf\xC3\xA9\r\n\r\n  VS.1.1 ; old\r\n\tMOV oPOS , C[ A0.X + 3 + 4 ].RGBA // c7",
         "vs_1_1;mov oPos, c7[a0.x]"},
        {"vs_1_1\ndef c[2], 1.0f, .5, 1e2, +2\nmov r0.rb, v0.xy", "vs_1_1;def c2, 1, 0.5, 100, 2;mov r0.xz, v0.xyyy"},
        {"ps_1_4\ntexld r0, t0.xyw_da\nmov_sat_x2 r0, 1 - r0", "ps_1_4;texld r0, t0_dw.xyww;mov_x2_sat r0, 1-r0"},
        {"ps_2_b\ndefb b0, TRUE", "ps_2_x;defb b0, 1"},
        {"vs_3_0\ndcl_texcoord0 v0\nmov r0, c1_abs[aL].x", "vs_3_0;dcl_texcoord v0;mov r0, c1[aL]_abs.x"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        size_t bytes;
        uint32_t *words = assemble_sample(pairs[i][1], &bytes);
        assert_assembles_to(pairs[i][0], words, bytes);
        free(words);
    }
}
END_TEST

START_TEST(assembly_errors_report_line_and_cause)
{
    static const struct {
        const char *code, *message;
        unsigned line;
    } cases[] = {
        {"", "no version line", 0},
        {";ps_4_0", "expected a version from vs_1_1 to ps_3_0 at `ps_4_0`", 2},
        {"ps_2_0;;frob r0", "unknown instruction `frob`", 3},
        {"ps_2_0;mov_x3 r0, r1", "`mov` has no suffix `_x3`", 2},
        {"ps_2_0;add r0, r1", "`add` takes 3 operands, not 2", 2},
        {"ps_2_0;mov r0, r1, r2", "expected the end of the line at `, r2`", 2},
        {"ps_2_0;mov r0 r1", "expected a comma", 2},
        {"ps_2_0;mov r0, q1", "expected a register at `q1`", 2},
        {"ps_2_0;mov r0.yx, r1", "in the order x, y, z, w", 2},
        {"ps_2_0;mov r0, r1.xyzwx", "one to four of", 2},
        {"ps_2_0;mov r0, c4096", "below 2048", 2},
        {"ps_1_1;mov r0, 1-r1_bx2", "unknown source modifier `1-r_bx2`", 2},
        {"ps_2_0;def c0, 1, 2, 3, 1e99", "a finite number", 2},
        {"vs_1_1;mov r0, c[a0.y]", "only a0.x", 2},
        {"vs_2_0;dcl_texcoord16 v0", "no suffix `_texcoord16`", 2},
        {"vs_2_0;nop;+comment 1", "must follow a `comment` line", 3},
        {"vs_2_0;mov r0, \x1B[2J", "byte 0x1b", 2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text = replace_semicolons(cases[i].code);
        size_t count;
        struct dp2_error error;
        ck_assert_msg(!shader_assemble(text, strlen(text), &count, &error), "%s", text);
        assert_contains(error.message, cases[i].message);
        ck_assert_uint_eq(error.line, cases[i].line);
        free(text);
    }
}
END_TEST

static void assert_rejected(const void *words, size_t bytes, const char *message)
{
    struct shader_code code;
    struct dp2_error error;
    ck_assert_msg(!shader_decode(words, bytes, &code, &error), "the shader was accepted; expected the error: %s",
                  message);
    assert_contains(error.message, message);
}

START_TEST(invalid_shaders_name_the_instruction)
{
    static const char *const cases[][2] = {
        {"ps_1_1;nop;mov r2, v0", "ps_1_1 instruction 1, `mov r2, v0`: this model has no register r2"},
        {"ps_2_0;def c32, 0, 0, 0, 0", "no register c32"},
        {"vs_1_1;m4x4 r0, v0, c8189", "no register c8192"},
        {"ps_1_1;rcp r0, v0", "`rcp r0, v0`: this model does not support the instruction"},
        {"vs_2_0;mov c0, r0", "c0 is not a valid register type for this operand"},
        {"vs_2_0;mov r0, oPos", "oPos is not a valid register type"},
        {"vs_2_0;mov a0.x, r0", "a0 is not a valid register type"},
        {"ps_2_0;dcl t0;texld r0, t0, s1", "s1 is not declared"},
        {"ps_3_0;dcl_position1 v1;dcl_position0 v0",
         "instruction 1, `dcl_position v0`: usage position0 is not a valid input"},
        {"vs_3_0;mov o2, r0", "o2 is not declared"},
        {"vs_2_0;mov r0, r1[a0.x]", "r1 does not support this relative addressing"},
        {"ps_2_0;mov r0, r1_bx2", "does not support the source modifier `r_bx2`"},
        {"vs_3_0;mov r0, !r1", "does not apply"},
        {"ps_2_0;mov_x2 r0, r1", "can scale a result"},
        {"ps_2_0;mov r0.x, r1;+mov r0.w, r1", "can co-issue"},
        {"ps_1_1;+mov r0.a, v0", "must follow one that is not co-issued"},
        {"ps_2_0;(p0) mov r0, r1", "no register p0"},
        {"ps_3_0;(p0) rep i0;endrep", "cannot be predicated"},
        {"ps_1_1;tex t0;texm3x2tex t1, t0", "must follow texm3x2pad"},
        {"ps_1_1;tex t0;texm3x3pad t1, t0;texm3x3pad t1, t0;texm3x3tex t2, t0", "must follow texm3x3pad"},
        {"vs_2_0;nop;if b0", "instruction 1, `if b0`: the block is never closed"},
        {"vs_2_0;rep i0;if b0;endrep;endif", "`endrep`: no matching block is open"},
        {"vs_2_0;if b0;else;else;endif", "instruction 2, `else`"},
        {"vs_3_0;break", "must be inside a loop"},
        {"vs_3_0;rep i0;rep i0;rep i0;rep i0;rep i0", "or 4 loops"},
        {"vs_2_0;if b0;ret;endif", "inside a block"},
        {"vs_2_0;label l0;ret", "a label must follow ret"},
        {"vs_2_0;call l1;ret;label l0;ret", "the label is not defined"},
        {"vs_2_0;ret;label l0;ret;label l0;ret", "defined twice"},
        {"vs_3_0;call l0;ret;label l0;call l1;ret;label l1;call l0;ret", "calls are recursive"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        size_t bytes;
        uint32_t *words = assemble_sample(cases[i][0], &bytes);
        assert_rejected(words, bytes, cases[i][1]);
        free(words);
    }
}
END_TEST

#define ASSERT_REJECTED(message, ...) \
    assert_rejected((uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}), message)

START_TEST(malformed_tokens_are_rejected)
{
    ASSERT_REJECTED("0xffff0400 is not a shader version", 0xFFFF0400, 0xFFFF);
    ASSERT_REJECTED("no end token", 0xFFFF0200, 0);
    ASSERT_REJECTED("word 1: 0x00000037 is not an instruction", 0xFFFF0200, 0x37, 0xFFFF);
    ASSERT_REJECTED("word 1: the comment is truncated", 0xFFFF0200, 0x0005FFFE, 0xFFFF);
    ASSERT_REJECTED("word 1, `mov`: the instruction is truncated", 0xFFFF0200, 0x02000001, 0x800F0000);
    ASSERT_REJECTED("an operand is missing", 0xFFFF0101, 1, 0x800F0000, 0xFFFF);
    ASSERT_REJECTED("the length field does not match", 0xFFFF0200, 0x03000001, 0x800F0000, 0x80E40001, 0xFFFF);
    ASSERT_REJECTED("unknown register type", 0xFFFF0101, 1, 0x800F0000, 0xF0E41800, 0xFFFF);
    ASSERT_REJECTED("unknown modifier", 0xFFFF0101, 1, 0x800F0000, 0x8FE40000, 0xFFFF);
    ASSERT_REJECTED("the write mask is empty", 0xFFFF0101, 1, 0x80000000, 0x80E40000, 0xFFFF);

    size_t count = SHADER_MAX_INSTRUCTIONS + 3;
    uint32_t *nops = calloc(count, 4);
    nops[0] = 0xFFFE0300;
    nops[count - 1] = 0xFFFF;
    assert_rejected(nops, 4 * count, "limit of 65536 instructions");
    free(nops);
}
END_TEST

START_TEST(every_truncation_is_rejected)
{
    size_t bytes;
    uint32_t *words = assemble_sample(samples[2], &bytes);
    for (size_t truncated_size = 1; truncated_size < bytes; truncated_size++) {
        void *start = memcpy(malloc(truncated_size), words, truncated_size);
        assert_rejected(start, truncated_size, truncated_size < 4 ? "no version" : "");
        free(start);
    }
    free(words);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, samples_are_valid_and_cover_every_opcode);
    tcase_add_loop_test(tests, disassembly_matches_source, 0, COUNT_OF(samples));
#ifdef HAVE_MOJOSHADER
    tcase_add_loop_test(tests, mojoshader_reads_the_same_program, 0, COUNT_OF(samples));
#else
    report_skipped("mojoshader_reads_the_same_program", "built without MojoShader");
#endif
    tcase_add_test(tests, known_tokens_match_their_text);
    tcase_add_test(tests, long_comments_round_trip);
    tcase_add_test(tests, alternative_syntax_gives_same_bytecode);
    tcase_add_test(tests, assembly_errors_report_line_and_cause);
    tcase_add_test(tests, invalid_shaders_name_the_instruction);
    tcase_add_test(tests, malformed_tokens_are_rejected);
    tcase_add_test(tests, every_truncation_is_rejected);
}
