/* Files that release 0.1.0 wrote open whole and pass, and its goldens still detect a change. */
#include "program.h"

static void copy_release_files(void)
{
    struct shell_result outcome = run_shell("cp -r \"$SOURCE\"/tests/compatibility/0.1.0/* .");
    assert_status(outcome, 0);
}

static const struct corpus {
    const char *directory, *expected_summary;
} corpora[] = {{"inside", "11 passed, 0 failed, 1 failed as expected\n"}, {"above/corpus", "2 passed, 0 failed\n"}};

START_TEST(corpus_passes_unmodified)
{
    struct shell_result outcome =
        run_shell("dp2 test %s && diff -r . \"$SOURCE/tests/compatibility/0.1.0\"", corpora[_i].directory);
    assert_status(outcome, 0);
    assert_contains(outcome.out, corpora[_i].expected_summary);
}
END_TEST

/* A change within the tolerance passes only if the golden's images are found. */
START_TEST(corpus_keeps_its_images_after_an_update)
{
    struct shell_result outcome =
        run_shell("cd %s && dp2 test . --update && sed -i s/0xff008000/0xff008001/ scene.dp2s && "
                  "dp2 test scene.dp2s --tolerance 1 && ! dp2 test scene.dp2s",
                  corpora[_i].directory);
    assert_status(outcome, 0);
    assert_contains(outcome.out, "256 pixels differ, by up to 1");
}
END_TEST

static const char *const scene_encodings[] = {"scene.dp2s", "disasm.dp2s", "plain.dp2", "gzip.dp2",
                                              "nested/external.dp2.gz"};

START_TEST(every_encoding_yields_the_same_records)
{
    struct shell_result outcome =
        run_shell("dp2 asm inside/%s --plain -o out.dp2 && cmp out.dp2 inside/plain.dp2", scene_encodings[_i]);
    assert_status(outcome, 0);
}
END_TEST

/* No `expect` line covers these changes, so only the golden can detect them. */
static const struct change {
    const char *capture, *sed_script, *expected_plane, *expected_difference;
} changes[] = {
    {"scene.dp2s", "s/0xff008000/0xff008020/", "frame 2, color", "256 pixels differ, by up to 32"},
    {"scene.dp2s", "s/0xff008000/0xf0008000/", "frame 2, alpha", "256 pixels differ, by up to 15"},
    {"scene.dp2s", "s/depth=0.75/depth=0.5/", "frame 0, depth", "16 pixels differ"},
    {"scene.dp2s", "s/{ 0,0,4,4 }/{ 1,0,4,4 }/", "frame 0, stencil", "4 pixels differ, by up to 5"},
    {"float.dp2s", "s/2.5 0.25/2.5 0.75/", "frame 0, color", "16 pixels differ"},
    /* Both values saturate to 255 in the golden's image. */
    {"float.dp2s", "s/2.5 0.25/3.5 0.25/", "FAIL float.dp2s", "frame 0"},
};

START_TEST(changed_capture_fails_against_its_golden)
{
    const struct change *change = &changes[_i];
    for (size_t i = 0; i < sizeof corpora / sizeof corpora[0]; i++) {
        struct shell_result outcome = run_shell("cd %s && sed -i '%s' %s && dp2 test %s", corpora[i].directory,
                                                change->sed_script, change->capture, change->capture);
        assert_status(outcome, 1);
        assert_contains(outcome.out, change->expected_plane);
        assert_contains(outcome.out, change->expected_difference);
    }
}
END_TEST

/* Changes to settings.dp2s, within and beyond each key of settings.dp2s.settings. */
static const struct setting_case {
    const char *sed_script;
    int expected_status;
} setting_cases[] = {
    {"s/0xff008000/0xffffffff/", 0},
    {"s/0x80402010/0x80402012/", 0},
    {"s/0x80402010/0x80402013/", 1},
    {"s/depth=0.75/depth=0.7500001/", 0},
    {"s/depth=0.75/depth=0.750001/", 1},
    {"/^CLEAR STENCIL/a CLEAR TARGET color=0 { 15,0,16,1 }", 0},
    {"/^CLEAR STENCIL/a CLEAR TARGET color=0 { 14,0,16,1 }", 1},
    {"s/{ 0,0,4,4 }/{ 1,0,4,4 }/", 0},
    {"/^note/i bytes { 200 0 0 0 }", 0},
};

START_TEST(settings_keep_their_meaning)
{
    struct shell_result outcome =
        run_shell("cd inside && sed -i '%s' settings.dp2s && ! cmp settings.dp2s scene.dp2s && "
                  "dp2 test settings.dp2s",
                  setting_cases[_i].sed_script);
    assert_status(outcome, setting_cases[_i].expected_status);
    assert_contains(outcome.out, setting_cases[_i].expected_status ? "0 passed, 1 failed" : "1 passed, 0 failed");
}
END_TEST

START_TEST(shard_reports_merge_with_their_images)
{
    struct shell_result outcome = run_shell("dp2 test shards --merge --report report --junit junit.xml");
    assert_status(outcome, 1);
    assert_contains(outcome.out, "frame 0, color: 64 pixels differ, by up to 128");
    assert_contains(outcome.out, "1 passed, 1 failed");
    outcome = run_shell("diff -r shards/2/pictures report/pictures && grep -c '<testcase' junit.xml");
    assert_status(outcome, 0);
    ck_assert_str_eq(outcome.out, "2\n");
}
END_TEST

START_TEST(earlier_report_is_replaced)
{
    struct shell_result outcome =
        run_shell("dp2 test above/corpus --report shards/2 && ! grep differ shards/2/index.html");
    assert_status(outcome, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, copy_release_files, NULL);
    add_table_test(tests, corpus_passes_unmodified, corpora);
    add_table_test(tests, corpus_keeps_its_images_after_an_update, corpora);
    add_table_test(tests, every_encoding_yields_the_same_records, scene_encodings);
    add_table_test(tests, changed_capture_fails_against_its_golden, changes);
    add_table_test(tests, settings_keep_their_meaning, setting_cases);
    tcase_add_test(tests, shard_reports_merge_with_their_images);
    tcase_add_test(tests, earlier_report_is_replaced);
}
