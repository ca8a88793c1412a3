#include "dp2_builder.h"
#include "dp2_vertex_layout.h"
#include "suite.h"
#include "text_form.h"

#include <stdlib.h>

#define SCENE "surface 1 8 8; surface 2 8 8 D24S8; context 1 7 1 2\n"
#define BYTES(literal) literal, sizeof(literal) - 1

static struct dp2_error error;
static struct byte_buffer capture;
static struct source_map source_map;

static bool assemble_text(const char *text, size_t length)
{
    capture.size = source_map.entries.size = 0;
    struct capture_writer *writer = capture_writer_open_memory(&capture, &error);
    bool ok = text_assemble(&(struct text_source){text, length, NULL, 1 << 24, &source_map}, writer, &error);
    capture_writer_abort(writer);
    return ok;
}

/* Assembles `text` and returns its last record. */
static struct capture_record assemble_last_record(const char *text)
{
    ck_assert_msg(assemble_text(text, strlen(text)), "%s: %s", text, error.message);
    struct capture_reader *reader = capture_open_memory(capture.bytes, capture.size, NULL, &error);
    struct capture_record last = {0}, record;
    for (struct capture_raw_record raw; capture_read(reader, &raw, &record) == DP2_STATUS_OK;)
        last = record;
    ck_assert_int_eq(capture_get_error(reader)->status, DP2_STATUS_END);
    capture_close(reader);
    return last;
}

static const struct {
    const char *text, *data;
    size_t bytes;
} payloads[] = {
    {SCENE "RENDERSTATE ZFUNC=LESS FOGEND=1 300=5",
     BYTES("\x08\0\3\0\x17\0\0\0\2\0\0\0\x25\0\0\0\0\0\x80\x3f\x2c\1\0\0\5\0\0\0")},
    {SCENE "TEXTURESTAGESTATE 2 MIPFILTER=LINEAR", BYTES("\x19\0\1\0\2\0\x12\0\3\0\0\0")},
    {"context 1 8; TEXTURESTAGESTATE MIPFILTER=LINEAR", BYTES("\x19\0\1\0\0\0\x12\0\2\0\0\0")},
    {SCENE "TEXTURESTAGESTATE 257 LODBias=-0.5 sampler.MipFilter=default",
     BYTES("\x19\0\2\0\1\1\x11\x10\x80\x3f\0\0\1\1\x16\x10\xff\xff\xff\xff")},
    {SCENE "CLEAR STENCIL stencil=3 unread=1,2,3,-1",
     BYTES("\x2a\0\0\0\4\0\0\0\0\0\0\0\0\0\x80\x3f\3\0\0\0\1\0\0\0\2\0\0\0\3\0\0\0\xff\xff\xff\xff")},
    {SCENE "CLEAR TARGET 0x01020304 0 rect=1,2,3,4",
     BYTES("\x2a\0\1\0\1\0\0\0\4\3\2\1\0\0\0\0\0\0\0\0\1\0\0\0\2\0\0\0\3\0\0\0\4\0\0\0")},
    {SCENE "INDEXEDTRIANGLESTRIP 5 { 0 1 2 3 }", BYTES("\x14\0\2\0\5\0\0\0\1\0\2\0\3\0")},
    {SCENE "INDEXEDTRIANGLELIST { 0 1 2 3 4 5 flags=EDGE1 }", BYTES("\3\0\2\0\0\0\1\0\2\0\0\7\3\0\4\0\5\0\0\1")},
    {SCENE "vertices XYZ { 0 0 0; 0 0 0; 0 0 0; 0 0 0; 0 0 0 }; TRIANGLEFAN 1", BYTES("\x15\0\2\0\1\0")},
    {SCENE "call fvf=XYZ phase=2; LINELIST_IMM pad=7,8 { 0 0 0; 0 0 2 }",
     BYTES("\x18\0\1\0\7\x08\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x40")},
    {SCENE "call flags=EXECUTEBUFFER; SPAN 1 2; EXIT", BYTES("\x0d\4\1\0\1\0\2\0\x0b\0\0\0")},
    {SCENE "UPDATEPALETTE 1 4 { 0xff000001 }", BYTES("\x1f\0\1\0\1\0\0\0\4\0\1\0\1\0\0\xff")},
    {SCENE "SETPIXELSHADERCONSTB 2 { TRUE FALSE }", BYTES("\x5e\0\1\0\2\0\0\0\2\0\0\0\1\0\0\0\0\0\0\0")},
    {SCENE "SETVERTEXSHADERCONST 0 count=0x10000000 n=9", BYTES("\x30\0\x09\0\0\0\0\0\0\0\0\x10")},
    {SCENE "DRAWTRIPATCH 1 segments=2,2,2", BYTES("\x3e\0\1\0\1\0\0\0\1\0\0\0\0\0\0\x40\0\0\0\x40\0\0\0\x40")},
    {SCENE "CREATEPIXELSHADER 1 { # a }\n ps.1.1 ; b }\n nop }",
     BYTES("\x36\0\1\0\1\0\0\0\x0c\0\0\0\1\1\xff\xff\0\0\0\0\xff\xff\0\0")},
    {SCENE "CREATEPIXELSHADER 1 { ; 7 }", BYTES("\x36\0\1\0\1\0\0\0\4\0\0\0\7\0\0\0")},
    {SCENE "CREATEVERTEXSHADER 1 { stream 2; reg 5 D3DCOLOR; end }",
     BYTES("\x2d\0\1\0\1\0\0\0\x0c\0\0\0\0\0\0\0\2\0\0\x20\5\0\4\x40\xff\xff\xff\xff")},
    {SCENE "bytes { 0x63 -1 u16 0x102*2 f32 1 hex 0aff }", BYTES("\x63\xff\2\1\2\1\0\0\x80\x3f\x0a\xff")},
    {"surface 1 2 1 R8G8B8 { 0x010203 4 }", BYTES("\3\2\1\4\0\0")},
    {"surface 1 8 2 flags=RGB bits=16 masks=0xf800,0x7e0,0x1f,0 levels=3; data 1 level=2 { 1 2 }", BYTES("\1\0\2\0")},
    {"buffer 1 { 1 1.0 fvf=XYZ|DIFFUSE 0 0 0 }", BYTES("\1\0\0\0\0\0\x80\x3f\0\0\0\0\0\0\0\0\0\0\0\0\xff\xff\xff\xff")},
    {"buffer 1 { fvf=XYZ|DIFFUSE 0 0 0x7fc00001 5  0 0 0 6; position=0,0,0x7fc00001 }",
     BYTES("\0\0\0\0\0\0\0\0\1\0\xc0\x7f\5\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\6\0\0\0"
           "\0\0\0\0\0\0\0\0\1\0\xc0\x7f\xff\xff\xff\xff")},
    {"buffer 1 { f32 inf inf*1 }", BYTES("\0\0\x80\x7f\0\0\x80\x7f")},
    {"note \"a\\\"#;\\x00\\n\xc3\xa9\"", BYTES("a\"#;\0\n\xc3\xa9")},
};

START_TEST(text_assembles_to_documented_bytes)
{
    struct capture_record record = assemble_last_record(payloads[_i].text);
    ck_assert_uint_eq(record.data_bytes, payloads[_i].bytes);
    ck_assert_mem_eq(record.data, payloads[_i].data, record.data_bytes);
}
END_TEST

START_TEST(omitted_fields_are_inferred)
{
    struct capture_record record = assemble_last_record("surface 1 16 8 DXT5 levels=2; data 1 level=1 x=4 { 0*4 }");
    ck_assert_mem_eq(&record.as.box, (&(struct capture_box){1, 0, 1, 4, 0, 0, 4, 4, 1, 16, 0}), sizeof record.as.box);
    record = assemble_last_record("surface 1 2 2 L8 kind=VOLUME depth=3 { 0*12 }");
    ck_assert(record.as.box.depth == 3 && record.as.box.slice_pitch == 4);
    record = assemble_last_record(SCENE "expect depth 1,2 z=0.5");
    ck_assert_mem_eq(&record.as.expectation, (&(struct capture_expectation){1, 2, 1, 2, 0x800000}),
                     sizeof record.as.expectation);
    ck_assert_uint_eq(assemble_last_record(SCENE "SETRENDERTARGET 5 6; expect stencil 0,0 1").as.expectation.handle, 6);
    ck_assert_uint_eq(assemble_last_record(SCENE "SETRENDERTARGET2 { 0 5; 1 6 }; flip").as.handle, 5);
}
END_TEST

START_TEST(later_draw_calls_inherit_vertices)
{
#define POINT SCENE "vertices XYZRHW { 1 2 3 4 }; POINTS 1 0; flip\n"
    struct capture_record record = assemble_last_record(POINT "POINTS 1 0");
    ck_assert_mem_eq(&record.as.call, (&(struct capture_call){1, 1, 4, 16, 1}), sizeof record.as.call);
    ck_assert_uint_eq(assemble_last_record(POINT "CLEAR").vertex_bytes, 0);
    ck_assert_uint_eq(assemble_last_record(POINT "call; POINTS 1 0").vertex_bytes, 0);
    record = assemble_last_record(POINT "POINTS 1 0; quad 0,0,4,4");
    ck_assert(record.data_bytes == 6 && record.as.call.vertex_count == 4);
    ck_assert(dp2_bits_to_float(dp2_load32(record.vertices + 3 * (size_t)record.as.call.vertex_size)) == 3.5F);
}
END_TEST

START_TEST(case_and_whitespace_are_ignored)
{
    assemble_last_record(SCENE "CLEAR TARGET|ZBUFFER depth=0.5 { 0,0,1,1 }\nCREATEPIXELSHADER 1 {\nps_1_1\nnop\n}\n");
    struct byte_buffer expected = capture;
    capture = (struct byte_buffer){0};
    assemble_last_record(
        "\xef\xbb\xbf\r\nDP2S 1\r\n\tSurface\t1 8,\r\n8 // so\r\n\r\nSURFACE 2 8 8 d24s8\rContext\xc2\xa0 1 7 1 2 # "
        "too\r\n"
        "d3ddp2op_clear target | zbuffer DEPTH = .5 {\r\n\r\n0 0 1 1\r\n}\r\nCreatePixelShader 1{\r\nPS_1_1\rNOP}");
    ck_assert_uint_eq(capture.size, expected.size);
    ck_assert_mem_eq(capture.bytes, expected.bytes, expected.size);
    byte_buffer_free(&expected);
}
END_TEST

static const char *const syntax_errors[][2] = {
    {"", "line 1, column 1: expected a capture"},
    {"dp2s 2", "line 1, column 6: unsupported text form version 2; expected 1"},
    {"\xff\xfe"
     "d",
     "UTF-16"},
    {"\r\n\r\n  surfac 1", "line 3, column 3: expected a record"},
    {"surface 1", "width and height"},
    {"surface 1 8 8 colour=1", "column 15: expected format= levels="},
    {"surface 1 8 8 width=2", "width is specified twice"},
    {"surface 1 2 2 { 1 2 3 }", "expected 16 bytes for 2x2x1 pixels of A8R8G8B8, found 12"},
    {"surface 1 1 1 L8 { 256 }", "column 20: expected a number of 8 bits"},
    {"surface 1 png=\"a.png\"", "outside the capture's directory"},
    {"surface 1 4 4 DXT1 png=\"a.png\"", "RGB or luminance"},
    {"buffer 1 {\n1\n", "line 1, column 10: expected a }"},
    {"buffer 1 { hex abc }", "pairs of hexadecimal digits"},
    {"buffer 1 { 0*0x10000001 }", "1 GiB"},
    {"buffer 1 { 0*0x1000000 }", "memory limit"},
    {"data 1 { 0 }", "a surface with handle 1"},
    {"note \"\xc3\xa9\" x", "column 10: expected the end of the line"},
    {"note \"open", "column 6: expected this string to end"},
    {"flip \x1b[2J", "byte 0x1b"},
    {"CLEAR", "a context line"},
    {SCENE "RENDERSTATE ZFUNC=LES", "line 2, column 19: expected NEVER, LESS, EQUAL"},
    {SCENE "RENDERSTATE ZFUNK=1", "column 13: expected a render state"},
    {SCENE "TEXTURESTAGESTATE PerfMip=16", "a number from 0 to 15"},
    {SCENE "CLEAR { 1 2 3 }", "column 15: expected 4 numbers for rect, found '}'"},
    {SCENE "TRIANGLELIST", "enough vertices"},
    {SCENE "INDEXEDTRIANGLEFAN { 0 }", "another vertex"},
    {SCENE "SETLIGHT 0 ENABLE range=1", "expected no light fields in an item with action=ENABLE"},
    {SCENE "vertices { 1 2 }", "expected an FVF"},
    {SCENE "call vertex_size=4 vertex_count=2", "expected 2 vertices"},
    {SCENE "CREATEPIXELSHADER 1 {\n ps_1_1\n\n  mvo r0, v0\n}", "line 5, column 3: "},
    {SCENE "CREATEPIXELSHADER 1 { ps_1_1; nop }", "; starts a comment"},
    {SCENE "expect color 1,1", "one value"},
    {SCENE "expect alpha 1,1 0", "color, depth, stencil or result"},

    {"surfase 1 8 8", "found 'surfase'; did you mean surface?"},
    {"surface 1 8 8 levles=2", "did you mean levels?"},
    {"surface 1 8 8 pgn=\"a.png\"", "did you mean png?"},
    {"surface 1 8 8 D3DFMT_R5G5B5", "did you mean R5G6B5?"},
    {"buffer 1 { u61 1 }", "did you mean u16?"},
    {SCENE "TRIANGELIST", "did you mean TRIANGLELIST?"},
    {SCENE "expect stencl 1,1 0", "did you mean stencil?"},
    {SCENE "CLEAR TARGET | ZBUFER", "did you mean ZBUFFER?"},
    {SCENE "RENDERSTATE D3DRS_ZFUNK=1", "did you mean ZFUNC?"},
    {SCENE "TEXTURESTAGESTATE LODBais=1", "did you mean LODBias?"},
    {SCENE "TEXTURESTAGESTATE COLOROP=D3DTOP_MODULATEINVALPHA_ADDCOLOUR", "did you mean MODULATEINVALPHA_ADDCOLOR?"},
    {SCENE "CREATEVERTEXSHADER 1 { straem 0 }", "did you mean stream?"},
    {SCENE "CREATEPIXELSHADER 1 { ps_1_1\n mvo r0, v0 }", "did you mean mov?"},
    {SCENE "CREATEVERTEXSHADERFUNC 1 { vs_2_0\n dcl_postion v0 }", "did you mean position?"},

    {SCENE "vertices XYZRHW|DIFFUSE {\n0 0 0.5 1 0xffff0000\n0 0 0.5 0xffff0000\n}",
     "line 4, column 1: this row lacks a value"},
    {SCENE "vertices XYZRHW|DIFFUSE|SPECULAR { 0 0 0.5 0xffff0000 0xff000000 }", "4 numbers for position"},
    {"buffer 1 { fvf=XYZ|NORMAL|DIFFUSE 0 0  0 0 1  0x80ff0000 }", "3 numbers for normal"},
    {"buffer 1 { fvf=XYZ|TEX1\n0,0,0, 0,0,\n1,0,0, 1,\n0,1,0, 0,1,1,\n}", "line 3, column 1: this line ends inside"},
    {"buffer 1 { fvf=XYZ|DIFFUSE\n0,0,255,\n1,0,255,\n0,1,255,\n1,1,255\n}", "line 2, column 1: this line ends inside"},
    {"buffer 1 { fvf=XYZ|NORMAL\n0 0 0 0 1\n1 0 0 0 0 1 1\n}", "3 numbers for normal"},
    {SCENE "quad 0,0,8 0xffff0000", "4 numbers for rect"},
    {SCENE "vertices XYZ|DIFFUSE { 0 0 0 0xffff0000 0 0 1 }", "column 41: expected the end of the row"},
    {SCENE "DRAWPRIMITIVE { TRIANGLELIST 0 1 5 }", "column 34: expected the end of the row"},
    {SCENE "call fvf=XYZ; vertices { 0.0*8 }", "whole vertices of 12 bytes"},
    {"surface 1 1 1 R5G6B5 { 0xffffff00 }", "a number of 16 bits"},
    {"buffer 1 4 { 1 2 }", "expected 4 bytes for this buffer, found 8"},
    {"buffer 1 16; data 1 8 { 1 }", "expected 8 bytes for this width, found 4"},
    {SCENE "TEXTURESTAGESTATE 0 LODBias=1,5", "column 31: expected NAME=VALUE after this stage number"},
    {SCENE "TEXTURESTAGESTATE 0 LODBias=1,5 1 COLOROP=ADD", "column 31: expected NAME=VALUE"},
    {"gamma { 0*769 }", "expected 1536 bytes for three ramps, found 1538"},
    {"palette 1 0 2 { 1 2 3 }", "expected 8 bytes for the entries, found 12"},
    {"shot 1 1 { 1 2 }", "expected 4 bytes for the pixels, found 8"},
};

START_TEST(vertices_may_span_lines)
{
    static const char text[] = "buffer 1 40 { fvf=XYZ|TEX1\n0,0,0,\n0,0,\n1,0,0,\n1,0,\n}";
    ck_assert_msg(assemble_text(text, strlen(text)), "%s", error.message);
}
END_TEST

START_TEST(errors_report_location_and_cause)
{
    ck_assert(!assemble_text(syntax_errors[_i][0], strlen(syntax_errors[_i][0])));
    ck_assert_msg(strstr(error.message, syntax_errors[_i][1]), "%s", error.message);
}
END_TEST

START_TEST(source_map_locates_records_and_tokens)
{
    assemble_last_record(SCENE "\nCLEAR\nZRANGE 0 1\nflip");
    ck_assert_uint_eq(source_map_get_line(&source_map, 2, NO_TOKEN_OFFSET), 1);
    ck_assert_uint_eq(source_map_get_line(&source_map, 3, NO_TOKEN_OFFSET), 3);
    ck_assert_uint_eq(source_map_get_line(&source_map, 3, 36), 4);
    ck_assert_uint_eq(source_map_get_line(&source_map, 4, NO_TOKEN_OFFSET), 5);
}
END_TEST

static unsigned short seed[3];

static uint32_t random_below(uint32_t limit)
{
    return (uint32_t)jrand48(seed) % limit;
}

/* Favours small numbers, which are valid counts and enumerations. */
static uint32_t generate_word(void)
{
    static const uint32_t special[] = {0x7FC00001, 0x80000000, 0x3F800000, 0xFFFFFFFF,
                                       0x1C4,      0x20000001, 0x82000000, 0xFFFF0101};
    switch (random_below(8)) {
    case 0: return (uint32_t)jrand48(seed);
    case 1: return special[random_below(sizeof special / sizeof *special)];
    case 2: return random_below(512);
    case 3:
        return (random_below(2) ? random_below(40) : DP2_TSS_FIRST_OVERRIDE + random_below(40)) << 16 | random_below(3);
    default: return random_below(4);
    }
}

static void add_random_bytes(struct byte_buffer *out, size_t bytes)
{
    size_t end = out->size + bytes;
    while (out->size < end)
        byte_buffer_append(out, &(uint32_t){generate_word()}, 4);
    out->size = end;
}

/* Appends a header and random bytes, cut to the token's size. Occasionally leaves an invalid token. */
static void add_random_token(struct byte_buffer *commands, const struct capture_call *call)
{
    size_t start = commands->size;
    byte_buffer_append(
        commands, (uint8_t[]){1 + random_below(98), random_below(4) ? 0 : random_below(20), random_below(6), 0}, 4);
    add_random_bytes(commands, 600);
    struct dp2_parser parser =
        dp2_make_call_parser(&(struct capture_record){.as.call = *call, commands->bytes, commands->size});
    parser.offset = start;
    parser.include_runtime_tokens = true;
    commands->size = dp2_parse_next_token(&parser, &(struct dp2_token){0})
                         ? parser.offset
                         : start + (random_below(60) ? 0 : random_below(9));
}

static void add_random_call(struct capture_writer *writer)
{
    struct byte_buffer commands = {0}, vertices = {0};
    uint32_t fvf =
        random_below(4) ? (1 + random_below(7)) * 2 | ((uint32_t)jrand48(seed) & 0xFFFFB3F0) : generate_word();
    struct capture_call call = {random_below(3),
                                random_below(4),
                                fvf,
                                random_below(4) ? dp2_get_fvf_bytes(fvf) : random_below(9),
                                random_below(3),
                                random_below(4) / 3,
                                random_below(2),
                                random_below(4)};
    for (uint32_t i = random_below(30); i > 0; i--)
        add_random_token(&commands, &call);
    add_random_bytes(&vertices, (size_t)call.vertex_size * call.vertex_count + random_below(8) / 6);
    capture_write(writer, &(struct capture_record){CAPTURE_DP2, .as.call = call, commands.bytes, commands.size,
                                                   vertices.bytes, vertices.size});
    byte_buffer_free(&commands);
    byte_buffer_free(&vertices);
}

static void add_random_record(struct capture_writer *writer)
{
    static const char tags[] =
        "SURFVIEWDATAPROPFREECTXNCTXDDP2 BLITGAMMPALTSPCEFLIPrsltshotpeekxpctnotemineWHAT\"\\\n\xff";
    struct byte_buffer payload = {0};
    struct capture_raw_record raw = {dp2_load32((const uint8_t *)tags + 4 * (size_t)random_below(sizeof tags / 4))};
    raw.payload_bytes = raw.tag == CAPTURE_GAMM ? CAPTURE_GAMMA_BYTES : capture_field_bytes(raw.tag);
    raw.payload_bytes = random_below(20) ? raw.payload_bytes + random_below(2) * random_below(70) : random_below(8);
    add_random_bytes(&payload, raw.payload_bytes);
    if (raw.tag == CAPTURE_CTXN && payload.size >= 8)
        memcpy(payload.bytes, (uint32_t[]){random_below(3), 5 + random_below(5)}, 8);
    byte_buffer_append(&payload, &(uint32_t){random_below(10) ? 0 : 0xCDCDCD}, 4);
    raw.payload = payload.bytes;
    capture_write_raw(writer, &raw);
    byte_buffer_free(&payload);
}

START_TEST(random_captures_round_trip)
{
    struct byte_buffer original = {0};
    struct capture_writer *writer = capture_writer_open_memory(&original, &error);
    seed[1] = _i;
    for (int i = 0; i < 1500; i++)
        (random_below(4) ? add_random_record : add_random_call)(writer);
    ck_assert(capture_writer_finish(writer, &error));

    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    struct capture_reader *reader = capture_adopt_memory(original.bytes, original.size, NULL, &error);
    ck_assert_int_eq(text_disassemble(reader, out, &error), DP2_STATUS_END);
    fclose(out);
    ck_assert_msg(assemble_text(text, length), "%s", error.message);
    size_t matching_bytes = 0;
    while (matching_bytes < original.size && matching_bytes < capture.size &&
           original.bytes[matching_bytes] == capture.bytes[matching_bytes])
        matching_bytes++;
    ck_assert_msg(matching_bytes == original.size && matching_bytes == capture.size, "the captures differ at byte %zu",
                  matching_bytes);
    for (unsigned opcode = 0; opcode < 256; opcode++)
        if (dp2_tokens[opcode].name && !(dp2_tokens[opcode].flags & DP2_TOKEN_RESPONSE) && opcode != DP2_OP_EXT)
            ck_assert_msg(strstr(text, dp2_tokens[opcode].name), "no %s was generated", dp2_tokens[opcode].name);
    capture_close(reader);
    free(text);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, text_assembles_to_documented_bytes, payloads);
    tcase_add_test(tests, omitted_fields_are_inferred);
    tcase_add_test(tests, later_draw_calls_inherit_vertices);
    tcase_add_test(tests, case_and_whitespace_are_ignored);
    add_table_test(tests, errors_report_location_and_cause, syntax_errors);
    tcase_add_test(tests, vertices_may_span_lines);
    tcase_add_test(tests, source_map_locates_records_and_tokens);
    tcase_add_loop_test(tests, random_captures_round_trip, 0, 6);
}
