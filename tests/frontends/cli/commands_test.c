/* info, dump, asm, disasm and import, as a user runs them. */
#include "image.h"
#include "program.h"

#include <stdlib.h>

static void write_file(const char *name, const char *text)
{
    FILE *out = fopen(name, "w");
    ck_assert(out && fputs(text, out) >= 0 && fclose(out) == 0);
}

static void assert_command(const char *command, int expected_status, const char *expected_stdout,
                           const char *expected_stderr)
{
    struct shell_result result = run_shell("%s", command);
    assert_status(result, expected_status);
    assert_contains(result.out, expected_stdout);
    assert_contains(result.err, expected_stderr);
}

static void write_scene(void)
{
    enter_temporary_directory();
    write_file("a b.dp2s", "surface 1 8 4; context 1 9 1; note \"\\x1b[2J\"\n"
                           "CLEAR; TEXTURESTAGESTATE 1 4113=0x3f80; CREATEPIXELSHADER 1 { ps_1_1\n mov r0, v0 }\n"
                           "quad 0,0,1,1; flip\n"
                           "quad 0,0,1,1; result WASSTILLDRAWING\n"
                           "DRAWPRIMITIVE { LINELIST 0 5; POINTLIST 0 1 }; quad 0,0,1,1\n");
}

START_TEST(info_counts_match_the_player)
{
    write_scene();
    assert_command(
        "dp2 info 'a b.dp2s'", 0,
        "frames      2\nshown as    8x4 A8R8G8B8 (2)\ndraws       4 (1 to 3 a frame)\nprimitives  10 (2 to 8 a "
        "frame)\n",
        "");
    assert_command("dp2 info 'a b.dp2s'", 0, "\\x1b[2J", "");
}
END_TEST

START_TEST(dump_decodes_each_token)
{
    write_scene();
    struct shell_result dump = run_shell("dp2 dump 'a b.dp2s'");
    assert_status(dump, 0);
    assert_contains(dump.out, "unread RECT");
    assert_contains(dump.out, "      36  TEXTURESTAGESTATE n=1 stage=1 LODBias=-0.5\n");
    assert_contains(dump.out, "mov r0, v0\n");
    assert_contains(dump.out, "not run: the recording driver refused it");
    assert_contains(dump.out, "DRAWPRIMITIVE n=2 (draws 0-1)");
    assert_contains(dump.out, "TRIANGLESTRIP n=2 (draw 2)");
    assert_command("dp2 dump 'a b.dp2s' --frames 1 --json | head -2", 0,
                   "\n{\"frame\":1,\"record\":5,\"offset\":0,\"token\":\"TRIANGLESTRIP\",\"n\":2,\"start\":0}\n", "");
    assert_command("dp2 dump 'a b.dp2s' --frames 0 --vertices | tail -3", 0, "FLIP handle=1\n", "");
    assert_command("dp2 dump 'a b.dp2s' --frames 1-2", 2, "", "no frame 2");
}
END_TEST

START_TEST(json_nests_lists_and_escapes_text)
{
    enter_temporary_directory();
    write_file("x.dp2s", "context 1 9; note \"\\\"\\\\\\x1b\"\n"
                         "SETPIXELSHADERCONST { 0 { 1 -0.5 1e20 inf; 0 0 0 nan }; 2 { } }; CLEAR { -1,0,1,1 }");
    assert_command("dp2 dump x.dp2s --json", 0, "\"tag\":\"note\",\"text\":\"\\\"\\\\\\\\x1b\"}\n", "");
    assert_command("dp2 dump x.dp2s --json", 0,
                   "\"items\":[{\"first\":0,\"count\":2,\"registers\":[{\"value\":[1.0,-0.5,1e+20,\"inf\"]},"
                   "{\"value\":[0.0,0.0,0.0,\"0x7fc00000\"]}]},{\"first\":2,\"count\":0}]}\n",
                   "");
    assert_command("dp2 dump x.dp2s --json", 0,
                   "\"color\":\"00000000\",\"depth\":1.0,\"stencil\":0,\"rects\":[{\"rect\":[-1,0,1,1]}]}\n", "");
}
END_TEST

START_TEST(invalid_context_has_no_frames)
{
    assert_command("echo 'context 1 4; quad 0,0,1,1' > x.dp2s; dp2 info x.dp2s", 0, "frames      0\n", "");
}
END_TEST

START_TEST(large_text_is_spooled)
{
    assert_command("yes \"note \\\"$(printf %0200d 0)\\\"\" | head -n 25000 > x.dp2s; mkdir tmp; "
                   "TMPDIR=tmp dp2 info x.dp2s --max-memory 1M && rmdir tmp",
                   0, "note (25000)", "");
    assert_command("TMPDIR=absent dp2 info x.dp2s", 2, "", "TMPDIR");
    assert_command("echo 'buffer 1 { 0*300000 }' >> x.dp2s; dp2 info x.dp2s --max-memory 1M", 2, "",
                   "line 25001, column 1: the records");
}
END_TEST

START_TEST(corrupt_input_reports_location_and_status)
{
    write_scene();
    write_file("bad.dp2s", "context 1 7; ZRANGE 0 1; bytes { 99 0 0 0 }");
    assert_command("dp2 dump bad.dp2s", 1, "      12  FAULT: unknown opcode 99", "frame 0, record 1, offset 12");
    assert_command("dp2 asm 'a b.dp2s' --plain -o a.dp2 && head -c -1 a.dp2 > cut.dp2 && dp2 info cut.dp2", 0, "frames",
                   "is truncated");
    assert_command("dp2 asm a.dp2 -o z.dp2 && (head -c -8 z.dp2; echo 1234567) > sum.dp2 && dp2 info sum.dp2", 2, "",
                   "checksum");
    assert_command("echo old > x.dp2s; dp2 disasm sum.dp2 -o x.dp2s; cat x.dp2s", 0, "old", "checksum");
    assert_command("echo hello > hello; dp2 info hello", 2, "", "hello: not a capture");
    assert_command("dp2 info .", 2, "", "directory");
    assert_command("dp2 asm a.dp2 -o /dev/full", 2, "", "No space");
    assert_command("dp2 disasm a.dp2 -o /dev/full", 2, "", "No space");
}
END_TEST

START_TEST(all_encodings_have_identical_records)
{
    write_scene();
    assert_command("dp2 asm 'a b.dp2s' -o packed && dp2 disasm packed -o text && dp2 asm text --plain -o plain && "
                   "zcat packed | cmp - plain && cat packed | dp2 disasm /dev/stdin | cmp - text",
                   0, "", "");
}
END_TEST

START_TEST(png_paths_are_confined_to_capture_directory)
{
    assert_command("mkdir -p in/art in2 && ln -s ../secret.png in/link.png && ln -s ../in2 in/side && mkfifo in/pipe",
                   0, "", "");
    struct image image = {2, 1, (uint32_t[]){0xFFFF8000, 0xFF0000FF}};
    ck_assert(image_write_png(&image, "in/art/a.png", &(struct dp2_error){0}) &&
              image_write_png(&image, "secret.png", &(struct dp2_error){0}) &&
              image_write_png(&image, "in2/a.png", &(struct dp2_error){0}));
    write_file("in/x.dp2s", "surface 1 format=R5G6B5 png=\"art/a.png\"");
    assert_command("dp2 disasm in/x.dp2s", 0, "width=2 height=1 row_pitch=4 { u16\n    0xfc00 0x001f\n", "");

    struct image large = {512, 512, calloc(512, 512 * sizeof(uint32_t))};
    ck_assert(image_write_png(&large, "in/large.png", &(struct dp2_error){0}));
    free(large.pixels);
    assert_command("echo 'surface 1 format=L8 png=\"large.png\"' > in/x.dp2s; dp2 info in/x.dp2s --max-memory 512K", 2,
                   "", "memory limit");

    static const char *const rejected_paths[][2] = {{"../secret.png", "outside"},   {"../absent.png", "outside"},
                                                    {"$PWD/secret.png", "outside"}, {"link.png", "outside"},
                                                    {"side/a.png", "outside"},      {"pipe", "regular file"},
                                                    {"x.dp2s", "not a PNG"},        {"absent.png", "No such file"}};
    for (size_t i = 0; i < sizeof rejected_paths / sizeof *rejected_paths; i++) {
        struct shell_result result =
            run_shell("echo surface 1 png=\\\"%s\\\" > in/x.dp2s; dp2 info in/x.dp2s", rejected_paths[i][0]);
        assert_status(result, 2);
        assert_contains(result.err, "line 1, column 15");
        assert_contains(result.err, rejected_paths[i][1]);
    }
}
END_TEST

/* Each is RENDERSTATE with four items of ZFUNC=LESS: 36 bytes. */
static const char *const hex_dumps[] = {
    "08 00 04 00 17 00 00 00 02 00 00 00 17 00 00 00 02 00 00 00\r\n17 00 00 00 02 00 00 00 17 00 00 00 02 00 00 00",
    "080004001700000002000000170000000200000017000000020000001700\n000002000000\n",
    "00000000: 0800 0400 1700 0000 0200 0000 1700 0000  ................\n"
    "00000010: 0200 0000 1700 0000 0200 0000 1700 0000  ................\n"
    "00000020: 0200 0000                                ab: cd\n",
    "00000000  08 00 04 00 17 00 00 00  02 00 00 00 17 00 00 00  |................|\n"
    "00000010  02 00 00 00 17 00 00 00  02 00 00 00 17 00 00 00  |................|\n"
    "00000020  02 00 00 00                                       |....|\n00000024\n",
    "000000 08 00 04 00 17 00 00 00\n000008 02 00 00 00 17 00 00 00\n*\n000020 02 00 00 00\n000024\n",
    "0000000 0008 0004 0017 0000 0002 0000 0017 0000\n0000010 0002 0000 0017 0000 0002 0000 0017 0000\n0000020 0002 "
    "0000\n0000024\n",
    "0: kd> db esi L24\n0012ff00  08 00 04 00 17 00 00 00-02 00 00 00 17 00 00 00  ................\n"
    "0012ff10  02 00 00 00 17 00 00 00-02 00 00 00 17 00 00 00  ................\n"
    "0012ff20  02 00 00 00                                      abcd\n",
    "fffff800`0012ff00  00040008 00000017 00000002 00000017\nfffff800`0012ff10  00000002 00000017 00000002 00000017\n"
    "fffff800`0012ff20  00000002\n",
    "(gdb) x/9xw p\n0x601040 <buf>:\t0x00040008\t0x00000017\t0x00000002\t0x00000017\n"
    "0x601050 <buf+16>:\t0x00000002\t0x00000017\t0x00000002\t0x00000017\n0x601060 <buf+32>:\t0x00000002\n",
    "\xef\xbb\xbf"
    "DWORD commands[] = {\n  0x00040008, 0x00000017, 0x00000002, 0x00000017, 0x00000002, // two\n"
    "  0x00000017, 0x00000002, 0x00000017, 0x00000002\n};\n",
    "000000 00040008 00000017 00000002 00000017\n000010 00000002 00000017 00000002 00000017\n000020 00000002\n",
    "08000400 1700 0000 0200 0000 17000000 02000000 17000000 02000000 17000000 02000000",
    "char x[] = { 0x08, 0x00, 0x04, 0x00, 0x17, 0x00, 0x00, 0x00, 0x2, 0x0, 0x0000, 0x0000000200000017,\n"
    "0x0000000200000017, 0x0000000200000017 };\nunsigned int x_len = 36;\n",
    "[12.5] dp2: 00040008 00000017 00000002 00000017 00000002\n[12.6] dp2: 00000017 00000002 00000017 00000002\n",
};

START_TEST(hex_dumps_of_each_kind_are_read)
{
    enter_temporary_directory();
    write_file("dump.txt", hex_dumps[_i]);
    struct shell_result result = run_shell("dp2 dump --raw dump.txt --json");
    assert_status(result, 0);
    ck_assert_str_eq(result.out, "{\"offset\":0,\"token\":\"RENDERSTATE\",\"n\":4,\"items\":[{\"ZFUNC\":\"LESS\"},"
                                 "{\"ZFUNC\":\"LESS\"},{\"ZFUNC\":\"LESS\"},{\"ZFUNC\":\"LESS\"}]}\n");
}
END_TEST

START_TEST(invalid_hex_dump_is_rejected)
{
    assert_command("echo '08 00 ?? 00' > x; dp2 dump --raw x", 2, "", "line 1, column 7");
    assert_command(": > x; dp2 dump --raw x", 2, "", "empty");
    assert_command("echo '08 00 1 00' > x; dp2 dump --raw x", 2, "", "even number");
    assert_command("printf '0000: 08 00\\n0010: 00 00' > x; dp2 dump --raw x", 2, "", "line 2, column 1");
    /* At most one byte of padding is removed. */
    assert_command("printf '000001 08 00\\n000002\\n000001\\n000000' > x; dp2 dump --raw x", 2, "", "line 3");
    assert_command("printf '\\x12\\0\\1\\0\\0' > x; dp2 dump --raw x", 1, "",
                   "TRIANGLELIST with a count of 1 needs 6 bytes");
}
END_TEST

START_TEST(the_phase_of_inline_vertices_is_guessed)
{
    assert_command("(printf '\\x18\\0\\1\\0'; head -c 66 /dev/zero) > x; dp2 dump --raw x", 0, "phase=2", "");
    assert_command("dp2 dump --raw x --phase 0", 1, "phase=0", "offset 68");
}
END_TEST

START_TEST(an_imported_buffer_plays)
{
    /* A triangle with texture 1 on stage 0, then an indexed triangle from a stream. */
    assert_command("echo 19000100 00000000 01000000 12000100 0000 > x; dp2 import x --size 40x20 -o x.dp2s; cat x.dp2s",
                   0, "surface 1 8 8 A8R8G8B8", "");
    assert_command("dp2 pixel x.dp2s --frame 0 --at 8,4 --json", 0, "\"draw\":0", "");
    assert_command(
        "echo 35000100 04000000 00000000 00000000 03000000 00000000 01000000 > x; dp2 import x --size 40x20 --fvf "
        "'XYZ|DIFFUSE' -o x.dp2s && "
        "dp2 pixel x.dp2s --frame 0 --at 8,4 --json",
        0, "\"draw\":0", "");
}
END_TEST

START_TEST(import_presents_last_valid_target)
{
    assert_command("echo 29000100 07000000 00000000 > x; dp2 import x -o x.dp2s && dp2 dump x.dp2s", 0, "FLIP handle=7",
                   "");
    assert_command("echo 29000100 00000000 00000000 > x; dp2 import x -o x.dp2s && dp2 dump x.dp2s", 0, "FLIP handle=1",
                   "");
}
END_TEST

START_TEST(import_limits_generated_index_buffers)
{
    assert_command("(echo 33006400; printf '%02x000000 02000000\\n' $(seq 100)) > x; dp2 import x -o x.dp2s; "
                   "grep -c 'these indices' x.dp2s",
                   0, "16\n", "");
}
END_TEST

START_TEST(imported_vertices_are_drawn)
{
    assert_command("echo '12 00 01 00 00 00' > x; echo 0x00000000 0x00000000 0x00000000 0x3f800000 0xff123456 "
                   "0x44480000 0x00000000 0x00000000 0x3f800000 0xff123456 0x00000000 0x41000000 0x00000000 0x3f800000 "
                   "0xff123456 > v;"
                   "dp2 import x --vertices v --fvf 0x44 -o x.dp2s && dp2 pixel x.dp2s --frame 0 --at 700,0 --json",
                   0, "123456\"", "");
    assert_command("dp2 import x --vertices v -o v", 2, "", "--output would replace the file of --vertices");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, info_counts_match_the_player);
    tcase_add_test(tests, dump_decodes_each_token);
    tcase_add_test(tests, json_nests_lists_and_escapes_text);
    tcase_add_test(tests, invalid_context_has_no_frames);
    tcase_add_test(tests, large_text_is_spooled);
    tcase_add_test(tests, corrupt_input_reports_location_and_status);
    tcase_add_test(tests, all_encodings_have_identical_records);
    tcase_add_test(tests, png_paths_are_confined_to_capture_directory);
    add_table_test(tests, hex_dumps_of_each_kind_are_read, hex_dumps);
    tcase_add_test(tests, invalid_hex_dump_is_rejected);
    tcase_add_test(tests, the_phase_of_inline_vertices_is_guessed);
    tcase_add_test(tests, an_imported_buffer_plays);
    tcase_add_test(tests, import_presents_last_valid_target);
    tcase_add_test(tests, import_limits_generated_index_buffers);
    tcase_add_test(tests, imported_vertices_are_drawn);
}
