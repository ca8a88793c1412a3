#include "tools/scenes.h"

static void create_two_frame_goldens(void)
{
    write_file("a.dp2s", TWO_FRAMES);
    expect_run(0, "dp2 test . --update", "UPDATE a.dp2s\n  added frames 0-1\n", "0 passed, 0 failed, 1 updated");
}

START_TEST(capture_without_checks_fails)
{
    expect_run(1, "dp2 test .", "the corpus is empty");
    expect_run(2, "dp2 test missing", "missing: No such file");
    write_file("a.dp2s", TWO_FRAMES);
    write_file("b.dp2s", TARGETS);
    expect_run(1, "dp2 test .", "neither goldens nor expect lines", "neither frames nor expect lines", "2 failed");
    expect_run(1, "dp2 test a.dp2s --recorded", "no recorded frames");
}

START_TEST(failed_expectation_reports_its_line)
{
    write_file("good.dp2s", TARGETS FRAME(GREEN) "expect color 8,6 " GREEN "\nexpect depth 8,6 0x400000\n");
    write_file("bad.dp2s", TARGETS "CLEAR stencil=3\nexpect stencil 1,2 4\n");
    expect_run(1, "dp2 test .", "FAIL bad.dp2s\n  ./bad.dp2s:5: stencil at 1,2", "1 passed, 1 failed");
    expect_run(1, "dp2 test . --update; status=$?; ls; exit $status", "good.dp2s.golden");
    expect_run(2, "ls bad.dp2s.golden", "No such file");
}

START_TEST(failed_call_fails_unless_allowed_or_expected)
{
    write_file("a.dp2s", TARGETS "CLEAR\nbytes { 200 0 0 0 }\nexpect color 0,0 0\n");
    expect_run(1, "dp2 test .", "[unparsed-command]");
    write_file("a.dp2s.settings", "allow = unparsed-command\n");
    write_file("b.dp2s", TARGETS "bytes { 200 0 0 0 }\nexpect result COMMAND_UNPARSED\n");
    expect_run(0, "dp2 test .", "2 passed");
}

START_TEST(difference_reports_frame_draw_and_pixel)
{
    create_two_frame_goldens();
    expect_run(0, "dp2 test .", "1 passed, 0 failed");
    write_file("a.dp2s", SECOND_FRAME_OFF);
    expect_run(1, "dp2 test .",
               "frame 1, color: 4 pixels differ, by up to 3; at 8,6 expected 0x00f000, actual 0x00f300; the largest "
               "difference is at 8,6; draw 1 is the "
               "first that differs, after the marker \"<b>&'\"\"\n    dp2 play ./a.dp2s --frame 1 --draw 1 --at 8,6\n");
}

START_TEST(every_plane_is_compared)
{
    static const char *const cases[][3] = {
        {"D24S8", "CLEAR TARGET|COMPUTERECTS color=0x01000000", "frame 0, alpha: 256 pixels differ, by up to 1"},
        {"D24S8", "CLEAR ZBUFFER depth=0.5 { 1,2,3,4 }", "frame 0, depth: 4 pixels differ, by up to 8388608; at 1,2"},
        {"D24S8", "CLEAR STENCIL stencil=9 { 1,2,3,4 }", "frame 0, stencil: 4 pixels differ, by up to 9; at 1,2"},
        {"D32", "data 2 1 1 { 1 }", "frame 0, surface 2, depth: 1 pixel differs"},
        {"D24S8", "SETRENDERTARGET 1 0", "frame 0, depth: the sizes differ: expected 16x16, actual none"},
        {"D24S8", "gamma { 0x8000*768 }", "no draw or clear differs"},
    };
    run_shell("echo 'surface 1 16 16; surface 2 16 16 %s; context 1 7 1 2; CLEAR depth=0' > a.dp2s && "
              "dp2 test . --update && echo '%s' >> a.dp2s",
              cases[_i][0], cases[_i][1]);
    expect_run(1, "dp2 test .", cases[_i][2]);
}

START_TEST(removed_and_added_frames_fail)
{
    create_two_frame_goldens();
    write_file("a.dp2s", TARGETS FRAME(GREEN));
    expect_run(1, "dp2 test .", "no longer has frame 1");
    write_file("a.dp2s", TWO_FRAMES FRAME(GREEN) FRAME(GREEN));
    expect_run(1, "dp2 test .", "no golden for frames 2-3");
}

START_TEST(update_writes_only_changed_files)
{
    create_two_frame_goldens();
    /* Two identical frames share their colour, alpha, depth and stencil images. */
    expect_run(0,
               "ls golden-pictures | wc -l; cp a.dp2s.golden old; ls -iR > before; dp2 test . --update; "
               "ls -iR | cmp - before",
               "4\n1 passed");
    write_file("a.dp2s", SECOND_FRAME_OFF);
    expect_run(0, "dp2 test . --update && dp2 test .", "color changed in frame 1\n", "1 passed, 0 failed\n");
    /* The lines of the frame, its render target and its last two draws. */
    expect_run(1, "diff old a.dp2s.golden | grep -c '^>'", "4\n");
    write_file("a.dp2s", TWO_FRAMES);
    expect_run(0, "dp2 test . --update --prune && cmp old a.dp2s.golden", "removed 1 image that");
}

START_TEST(write_error_leaves_golden_unchanged)
{
    create_two_frame_goldens();
    write_file("a.dp2s", SECOND_FRAME_OFF);
    expect_run(2, "cp a.dp2s.golden old; rm -r golden-pictures; touch golden-pictures; dp2 test . --update",
               "could not be written");
    expect_run(0, "cmp old a.dp2s.golden", "");
}

START_TEST(report_image_write_error_is_reported)
{
    create_two_frame_goldens();
    write_file("a.dp2s", SECOND_FRAME_OFF);
    expect_run(2, "mkdir report; touch report/pictures; dp2 test . --report report", "could not be written");
}

START_TEST(output_never_overwrites_a_corpus_file)
{
    static const char *const cases[][2] = {
        {"dp2 test . --junit a.dp2s", "--junit would overwrite the input ./a.dp2s"},
        {"dp2 test . --junit a.dp2s.golden", "--junit would overwrite the input ./a.dp2s.golden"},
        {"dp2 test . --report s; dp2 test s --merge --report s", "--report would overwrite the input s/results.json"},
        {"cp a.dp2s b.dp2s; ln -s b.dp2s b.dp2s.golden; dp2 test . --update", "is a link to the capture"},
    };
    create_two_frame_goldens();
    run_shell("cksum a.* > sums");
    expect_run(_i < 3 ? 2 : 1, cases[_i][0], cases[_i][1]);
    expect_run(0, "cksum a.* | cmp - sums", "");
}

START_TEST(tolerance_boundaries_are_exact)
{
    create_two_frame_goldens();
    write_file("a.dp2s", SECOND_FRAME_OFF);
    expect_run(0, "dp2 test . --tolerance 3 && dp2 test . --pixels 4", "1 passed");
    expect_run(1, "dp2 test . --tolerance 2 --pixels 3", "4 pixels differ");
}

START_TEST(settings_accept_syntax_variants)
{
    static const struct {
        const char *text;
        int status;
        const char *expected_text;
    } cases[] = {
        {"\xEF\xBB\xBF# why\r\n\r\n  Tolerance : 3\r\n", 0, "1 passed"},
        {"frames 0", 0, "1 passed"},
        {"ignore = depth, COLOR", 0, "1 passed"},
        {"frames = 0,2", 1, "selects frame 2"},
        {"expect-failure = the green is off", 0, "XFAIL a.dp2s\n  the green is off"},
        {"expect-failure\ntolerance=3", 1, "the capture passed, but"},
        {"\ntolerence = 3", 1, "a.dp2s.settings:2: expected frames, tolerance"},
        {"timeout = -1", 1, "a.dp2s.settings:1: expected an unsigned integer"},
    };
    create_two_frame_goldens();
    write_file("a.dp2s", SECOND_FRAME_OFF);
    write_file("a.dp2s.settings", cases[_i].text);
    expect_run(cases[_i].status, "dp2 test .", cases[_i].expected_text);
}

START_TEST(corrupt_goldens_are_reported)
{
    static const char *const cases[][2] = {
        {"sed -i '$d' a.dp2s.golden", "is truncated"},
        {"sed -i '1s/ .*/ 99/' a.dp2s.golden", "needs a later dp2"},
        {"sed -i '4i <<<<<<< HEAD' a.dp2s.golden", "a.dp2s.golden:4: a merge conflict"},
        {"cp pointer a.dp2s.golden", "a.dp2s.golden is a Git LFS pointer"},
        {"sed -i '2s/ .*/ x/' a.dp2s.golden", "a.dp2s.golden:2: expected a renderer revision number, not \"x\""},
        {"cp pointer a.dp2s", "a.dp2s is a Git LFS pointer"},
        {"for p in golden-pictures/*; do cp pointer $p; done; sed -i s/00f000/00f100/ a.dp2s", ".png is a Git LFS"},
        {"sed -i '2s/ .*/ 0/' a.dp2s.golden; sed -i s/00f000/00f100/ a.dp2s", "are from renderer revision 0"},
    };
    create_two_frame_goldens();
    write_file("pointer", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n");
    run_shell("%s", cases[_i][0]);
    expect_run(1, "dp2 test .", cases[_i][1]);
}

/* Hashes must not change their meaning within a version of the format. */
START_TEST(format_1_golden_passes)
{
    write_file("a.dp2s", TARGETS "CLEAR color=0x80402010 depth=0.5 stencil=7\n");
    write_file("a.dp2s.golden", "dp2-golden 1\n"
                                "renderer 1\n"
                                "frame 0 bits=42909bbb9fa2aea2 color=38d4807b95cdb641 alpha=36e4db83174626ff "
                                "depth=342f9435d955524b stencil=36e97966465b8611\n"
                                "start ba39100db2ca54b9\n"
                                "clear 42909bbb9fa2aea2\n"
                                "end\n");
    expect_run(0, "dp2 test .", "1 passed");
    expect_run(1, "echo 'quad 0,0,1,1' >> a.dp2s; dp2 test .", "draw 0 is the first");
}

/* After a draw, only the tiles that it wrote are hashed again. At the start of a frame, all tiles are. */
START_TEST(incremental_draw_hash_equals_full_hash)
{
    write_file("a.dp2s", "surface 1 200 130; surface 2 200 130 D24S8; context 1 7 1 2; CLEAR depth=0.25\n"
                         "quad 60,60,70,129 z=0; flip\n"
                         "RENDERSTATE STENCILENABLE=1 STENCILZFAIL=INCR; quad 190,0,200,9; flip\n"
                         "RENDERSTATE STENCILFUNC=NEVER STENCILFAIL=DECR; quad 0,0,1,1; flip\n"
                         "quad 0,0,1,1; data 1 1 1 x=199 y=129 { 5 }; quad 0,0,1,1; flip; CLEAR");
    expect_run(0,
               "dp2 test . --update && grep -v '^frame\\|^surface' a.dp2s.golden | grep -B1 ^start | cut -d' ' -f2 | "
               "uniq -d | wc -l",
               "\n4\n");
}

START_TEST(orphans_are_reported_and_subdirectory_uses_parent_store)
{
    run_shell("mkdir -p c/sub");
    write_file("c/sub/a.dp2s", TWO_FRAMES);
    write_file("c/b.dp2s", TARGETS FRAME("0xff123456"));
    expect_run(0, "dp2 test c --update && mv c/b.dp2s c/b.txt && dp2 test c", "c/b.dp2s.golden is orphaned");
    expect_run(0, "rm c/b.dp2s.golden && dp2 test c", ".png is orphaned");
    write_file("c/sub/a.dp2s", SECOND_FRAME_OFF);
    expect_run(0, "dp2 test c/sub --tolerance 3 && cd c/sub && dp2 test a.dp2s --tolerance 3", "1 passed");
}

/* Opening a FIFO that has no writer blocks. */
START_TEST(timeout_crash_and_truncation_fail_only_their_capture)
{
    create_two_frame_goldens();
    write_file("hangs.dp2.settings", "timeout = 1\nexpect-failure");
    expect_run(1,
               "mkfifo hangs.dp2; dp2 asm a.dp2s -o whole && head -c -30 whole > cut.dp2; "
               "dp2 test .",
               "FAIL cut.dp2", "FAIL hangs.dp2\n  timed out", "1 passed, 2 failed");
    /* The FIFO opens once its job is running, and that job is then the only child process. */
    expect_run(1,
               "rm cut.dp2 hangs.dp2.settings; dp2 test . --jobs 1 & exec 3> hangs.dp2; "
               "kill -KILL $(cat /proc/$!/task/$!/children); wait $!",
               "FAIL hangs.dp2\n  crashed with signal 9", "1 passed, 1 failed");
}

START_TEST(status_is_independent_of_job_memory_share)
{
    run_shell("for n in 1 2 3 4 5 6 7 8; do echo 'surface 1 2048 2048; context 1 7 1; CLEAR; expect color 0,0 0' "
              "> $n.dp2s; done");
    expect_run(0, "dp2 test . --jobs 8 --max-memory 64M", "8 passed");
    expect_run(1, "dp2 test 1.dp2s --max-memory 8M", "[out-of-memory]");
    expect_run(1, "echo expect-failure > 1.dp2s.settings; dp2 test 1.dp2s --max-memory 8M", "FAIL 1.dp2s");
    /* The surface fits in a job's share, but its image needs the full limit. */
    run_shell("rm *; for n in 1 2 3 4; do echo 'surface 1 2048 2048 L8; flip 1' > $n.dp2s; done");
    expect_run(0, "dp2 test . --jobs 4 --max-memory 64M --update", "4 updated");
    expect_run(1, "dp2 test . --jobs 4 --max-memory 12M --update", "out of memory", "4 failed");
}

START_TEST(reports_escape_text)
{
    write_file("<i>&'\".dp2s", TWO_FRAMES);
    run_shell("dp2 test . --update");
    write_file("<i>&'\".dp2s", SECOND_FRAME_OFF);
    expect_run(1, "dp2 test . --junit junit.xml --report report", "dp2 play './<i>&'\\''\".dp2s' --frame 1");
    expect_run(0,
               "python3 -c 'import xml.etree.ElementTree as X; s = X.parse(\"junit.xml\").find(\"testsuite\"); "
               "print(s.get(\"failures\"), s[0].get(\"name\"), s[0][0].get(\"message\"))'",
               "1 <i>&'\".dp2s frame 1, color", "\"<b>&'\"\"");
    expect_run(0,
               "cd report; ! grep '<i>\\|<b>' index.html && grep -c type=range index.html && "
               "ls $(grep -o 'pictures/[0-9a-f]*.png' index.html | sort -u) | wc -l",
               "1\n3\n");
    expect_run(0, "dp2 test . --tolerance 3 --report report && rmdir report/pictures", "1 passed");
}

START_TEST(shards_cover_the_corpus_once_and_merge)
{
    write_file("scene", TWO_FRAMES);
    write_file("off", SECOND_FRAME_OFF);
    expect_run(0, "mkdir c; for n in 1 2 3 4 5; do cp scene c/$n.dp2s; done; dp2 test c --update; cp off c/2.dp2s", "");
    expect_run(0, "for n in 1 2 3; do dp2 test c --shard $n/3 --report s/$n | tail -1; done",
               "2 passed, 0 failed\n1 passed, 1 failed\n1 passed, 0 failed\n");
    expect_run(1, "dp2 test s --merge --report s/all --junit junit.xml", "FAIL 2.dp2s", "4 passed, 1 failed");
    expect_run(0, "grep -c '<testcase' junit.xml; ls s/all/pictures | wc -l", "5\n3\n");
    expect_run(2, "cp -r s/1 s/again; dp2 test s --merge", "are both shard 1");
    expect_run(2, "rm -r s/again s/2; dp2 test s --merge", "lacks shard 2 of 3");
    expect_run(2, "dp2 test c --shard 0/3", "from 1 to N");
    expect_run(0, "dp2 test c --shard 6/6", "0 passed, 0 failed");
}

START_TEST(external_images_are_compared)
{
    run_shell("mkdir -p c/sub");
    write_file("c/sub/a.dp2s", TWO_FRAMES);
    write_file("off.dp2s", SECOND_FRAME_OFF);
    expect_run(1, "dp2 render off.dp2s -o theirs/sub/a; dp2 test c --against theirs",
               "frame 1, color: 4 pixels differ, by up to 3; at 8,6 expected 0x00f000, actual 0x00f300");
    expect_run(0, "dp2 test c --against theirs --tolerance 3", "1 passed");
    expect_run(1, "rm theirs/sub/a/frame-0000.png; dp2 test c --against theirs --tolerance 3",
               "frame-0000.png: No such");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, capture_without_checks_fails);
    tcase_add_test(tests, failed_expectation_reports_its_line);
    tcase_add_test(tests, failed_call_fails_unless_allowed_or_expected);
    tcase_add_test(tests, difference_reports_frame_draw_and_pixel);
    tcase_add_loop_test(tests, every_plane_is_compared, 0, 6);
    tcase_add_test(tests, removed_and_added_frames_fail);
    tcase_add_test(tests, update_writes_only_changed_files);
    tcase_add_test(tests, write_error_leaves_golden_unchanged);
    tcase_add_test(tests, report_image_write_error_is_reported);
    tcase_add_loop_test(tests, output_never_overwrites_a_corpus_file, 0, 4);
    tcase_add_test(tests, tolerance_boundaries_are_exact);
    tcase_add_loop_test(tests, settings_accept_syntax_variants, 0, 8);
    tcase_add_loop_test(tests, corrupt_goldens_are_reported, 0, 8);
    tcase_add_test(tests, format_1_golden_passes);
    tcase_add_test(tests, incremental_draw_hash_equals_full_hash);
    tcase_add_test(tests, orphans_are_reported_and_subdirectory_uses_parent_store);
    tcase_add_test(tests, timeout_crash_and_truncation_fail_only_their_capture);
    tcase_add_test(tests, status_is_independent_of_job_memory_share);
    tcase_add_test(tests, reports_escape_text);
    tcase_add_test(tests, shards_cover_the_corpus_once_and_merge);
    tcase_add_test(tests, external_images_are_compared);
}
