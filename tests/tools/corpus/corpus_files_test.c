/* Which files 'dp2 test' may write, replace and delete, and how it reads settings files. */
#include "tools/scenes.h"

#include <stdlib.h>

#define OTHER_SCENE TARGETS FRAME("0xff123456")
#define LFS_POINTER "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n"

/* Creates the corpus c, with goldens, and the scenes `changed` and `other` beside it. A tolerance of 3 accepts
 * `changed` only if the stored images can be read. */
static void create_corpus(void)
{
    write_file("original", TWO_FRAMES);
    write_file("changed", SECOND_FRAME_OFF);
    write_file("other", OTHER_SCENE);
    write_file("pointer", LFS_POINTER);
    expect_run(0, "mkdir -p c/sub && cp original c/sub/a.dp2s && dp2 test c --update", "1 updated");
}

/* Asserts the status and a part of the output of `command`, and that it changes no file. */
static void expect_no_change(int status, const char *command, const char *expected_text)
{
    static const char list_files[] = "find . -type f -exec cksum {} + -o -type l -print | sort";
    char *before = strdup(run_shell("%s", list_files).out);
    expect_run(status, command, expected_text);
    const char *after = run_shell("%s", list_files).out;
    ck_assert_str_eq(after, before);
    free(before);
}

/* Each sets up images that no golden below the updated directory names, and that another golden needs. */
static const char *const shared_store_commands[] = {
    "mkdir d; cp other d/b.dp2s; ln -s ../c/golden-pictures d; dp2 test d --update",
    "mkdir d; cp other d/b.dp2s; mv c/golden-pictures d; ln -s ../d/golden-pictures c; dp2 test d --update",
    "mkdir d; cp other d/b.dp2s; ln -s ../c/golden-pictures d; dp2 test d --update --prune",
    "mv c/golden-pictures .; mkdir d; cp other d/b.dp2s; dp2 test d --update --prune",
    /* An overlapping update has stored its images and not yet its golden. */
    "mv c/sub pending; cp other c/b.dp2s; dp2 test c --update && mv pending c/sub",
};

START_TEST(update_keeps_images_that_other_goldens_need)
{
    create_corpus();
    expect_run(0, shared_store_commands[_i], "1 updated");
    expect_run(0, "cp changed c/sub/a.dp2s; dp2 test c/sub --tolerance 3", "1 passed");
}

START_TEST(first_update_ignores_an_unrelated_ancestor_store)
{
    create_corpus();
    expect_run(0,
               "mv c/golden-pictures .; mkdir d; cp original d/a.dp2s; dp2 test d --update; "
               "rm -r golden-pictures; cp changed d/a.dp2s; dp2 test d --tolerance 3",
               "1 passed");
}

static const char *const partial_update_commands[] = {
    "cp changed c/sub/a.dp2s; dp2 test c/sub --update",
    "cp changed c/sub/a.dp2s; cd c/sub; dp2 test a.dp2s --update",
    "cp other c/sub/b.dp2s; dp2 test c/sub/b.dp2s --update",
    "cp changed c/sub/a.dp2s; mkdir d; ln -s ../c/sub d; dp2 test d --update",
};

START_TEST(partial_update_uses_the_store_of_the_corpus)
{
    create_corpus();
    expect_run(0, partial_update_commands[_i], "1 updated");
    expect_run(0, "echo \"[$(find . -name golden-pictures)]\"", "[./c/golden-pictures]");
}

START_TEST(inner_store_does_not_hide_outer_images)
{
    create_corpus();
    expect_run(0, "mkdir c/sub/golden-pictures; cp changed c/sub/a.dp2s; dp2 test c --tolerance 3", "1 passed");
}

START_TEST(prune_deletes_only_unused_images)
{
    create_corpus();
    expect_run(0, "cp other c/b.dp2s; dp2 test c --update; rm c/b.dp2s*; dp2 test c --update", "is orphaned",
               "--prune");
    /* The golden of a missing capture still counts. The two scenes differ only in their colour images. */
    expect_run(0,
               "cp original c/b.dp2s; cp other c/gone.dp2s; dp2 test c --update; rm c/gone.dp2s; "
               "echo text > c/golden-pictures/0123456789abcdef.png; cp -r c/golden-pictures c/old-golden-pictures",
               "2 updated");
    expect_no_change(0, "dp2 test c --prune", "removed 0 images");
    expect_run(0, "rm c/gone.dp2s.golden; cp changed c/b.dp2s; dp2 test c --prune --tolerance 3", "removed 1 image ");
    expect_run(0, "dp2 test c --tolerance 3", "2 passed");
}

static const char *const prune_error_cases[][3] = {
    {"cp pointer c/x.dp2s.golden", "dp2 test c --prune", "Git LFS pointer"},
    {"echo 'dp2-golden 99' > c/x.dp2s.golden", "dp2 test c --prune", "later dp2"},
    {"ln -s /nonexistent c/unmounted", "dp2 test c --prune", "dangling"},
    {"true", "dp2 test c --prune --shard 1/2", "cannot be combined"},
    /* The FIFO opens once the update's job runs, which then holds the lock. */
    {"mkfifo c/fifo",
     "dp2 test c/fifo --update & exec 3> c/fifo; dp2 test c --prune; status=$?; kill $!; wait; exit $status",
     "another 'dp2 test' is writing"},
};

START_TEST(prune_refuses_when_references_are_uncertain)
{
    create_corpus();
    expect_run(0, "cp changed c/sub/a.dp2s; dp2 test c --update; cp original c/sub/a.dp2s; dp2 test c --update",
               "orphaned");
    run_shell("%s", prune_error_cases[_i][0]);
    expect_no_change(2, prune_error_cases[_i][1], prune_error_cases[_i][2]);
}

static const char *const unreadable_goldens[][2] = {
    {"cp pointer $golden", "Git LFS pointer"},
    {"sed -i '1s/ .*/ 99/' $golden", "later dp2"},
    {"sed -i '3i <<<<<<< HEAD' $golden", "merge conflict"},
    {"sed -i '$d' $golden", "is truncated"},
    {"ln -sf missing $golden", "dangling"},
};

START_TEST(update_keeps_an_unreadable_golden)
{
    create_corpus();
    run_shell("golden=c/sub/a.dp2s.golden; cp changed c/sub/a.dp2s; %s", unreadable_goldens[_i][0]);
    expect_no_change(1, "dp2 test c --update", unreadable_goldens[_i][1]);
}

START_TEST(update_keeps_images_that_are_lfs_pointers)
{
    create_corpus();
    run_shell("for image in c/golden-pictures/*; do cp pointer $image; done");
    expect_no_change(0, "dp2 test c --update", "Git LFS pointer");
}

/* Each frame is within the timeout, but the whole capture takes minutes. */
START_TEST(update_timeout_covers_the_whole_capture)
{
    expect_run(1,
               "{ echo 'surface 1 512 512; context 1 7 1'; printf 'CLEAR; flip\\n%.0s' {1..30000}; } > a.dp2s; "
               "timeout 20 dp2 test . --update --timeout 1 --threads 1",
               "timed out");
    expect_run(1, "test -e a.dp2s.golden", "");
}

static const char *const junit_error_cases[][2] = {
    {"true", "c/sub/a.dp2s --junit c/sub/a.dp2s.golden"},
    {"echo 'pixels 1' > c/sub/a.dp2s.settings", "c/sub/a.dp2s --junit c/sub/a.dp2s.settings"},
    {"echo 'pixels 1' > common; ln -s ../../common c/sub/a.dp2s.settings", "c/sub/a.dp2s --junit common"},
    {"true", "c --junit c/sub/a.dp2s.settings"},
    {"cp other c/b.dp2s", "c/sub --junit c/b.dp2s"},
    {"cp other c/b.dp2s; ln -s b.dp2s.golden c/link; ln -s c/link out.xml", "c --update --junit out.xml"},
    {"true", "c --junit $(ls c/golden-pictures/* | head -1)"},
    {"cp $(ls c/golden-pictures/* | head -1) c/texture", "c --junit c/texture"},
    {"dp2 test c --report s", "s --merge --junit c/sub/a.dp2s.golden"},
    {"true", "c --report r --junit r/index.html"},
};

START_TEST(junit_refuses_corpus_files)
{
    char command[256];
    create_corpus();
    run_shell("%s", junit_error_cases[_i][0]);
    snprintf(command, sizeof command, "dp2 test %s", junit_error_cases[_i][1]);
    expect_no_change(2, command, "--junit");
}

static const char *const report_error_cases[][2] = {
    {"echo '<!doctype html>' > r/index.html", "dp2 test c --update --report r"},
    {"echo '{\"format\": 1}' > r/results.json", "dp2 test c --update --report r"},
    {"dp2 test c --report r; echo mine > r/index.html", "dp2 test c --report r"},
    {"dp2 test c --report s; echo mine > r/index.html", "dp2 test s --merge --report r"},
};

START_TEST(report_refuses_foreign_files_before_running)
{
    create_corpus();
    run_shell("mkdir r; cp changed c/sub/a.dp2s; %s", report_error_cases[_i][0]);
    expect_no_change(2, report_error_cases[_i][1], "is not from 'dp2 test'");
}

START_TEST(report_deletes_only_its_own_images)
{
    create_corpus();
    expect_run(0,
               "mkdir -p r/pictures; echo mine > r/pictures/0123456789abcdef.png; cp changed c/sub/a.dp2s; "
               "dp2 test c --report r --junit r/junit.xml; dp2 test c --report r --junit r/junit.xml --tolerance 3; "
               "echo \"[$(ls r/pictures)]\"",
               "1 failed", "1 passed", "[0123456789abcdef.png]");
}

static const struct {
    const char *printf_format;
    int status;
    const char *expected_text;
} settings_cases[] = {
    {"tolerance = 3 # dithered\\n", 0, "1 passed"},
    {"tolerance\\xc2\\xa0= 3", 0, "1 passed"},
    {"frames = 0# only\\nignore = alpha # color\\n", 0, "1 passed"},
    {"# dithered\\rtolerance = 3\\r", 0, "1 passed"},
    {"#\\r\\n\\r#\\npixels x", 1, "settings:4: expected an unsigned integer for pixels, not \"x\""},
    {"expect-failure = bug #12", 0, "XFAIL sub/a.dp2s\n  bug #12"},
    {"expect-failure = no # fixed", 1, "FAIL sub/a.dp2s\n  frame 1"},
    {"expect-failure = 0", 1, "FAIL sub/a.dp2s\n  frame 1"},
    {"\\xff\\xfe#\\0\\n\\0", 1, "UTF-16"},
    {"#\\0 \\0", 1, "UTF-16"},
    {"tolerance 0\\nTOLERANCE 3", 1, "settings:2: tolerance is set twice, to 0 and 3"},
    {"tolerance 3\\ntolerance 3", 0, "1 passed"},
    {"ignore color\\nignore depth", 0, "1 passed"},
    {"tolerence = 3", 1, "did you mean tolerance?"},
    {"ignore = colour", 1, "did you mean color?"},
    {"allow = bad_shader", 1, "did you mean bad-shader?"},
};

START_TEST(settings_are_parsed_or_rejected_with_the_cause)
{
    create_corpus();
    run_shell("cp changed c/sub/a.dp2s; printf '%s' > c/sub/a.dp2s.settings", settings_cases[_i].printf_format);
    expect_run(settings_cases[_i].status, "dp2 test c", settings_cases[_i].expected_text);
}

START_TEST(settings_suffix_in_upper_case_is_reported)
{
    create_corpus();
    expect_run(0, "touch c/sub/a.dp2s.SETTINGS; dp2 test c", "a.dp2s.SETTINGS is not used");
}

void add_tests(TCase *tests)
{
    add_table_test(tests, update_keeps_images_that_other_goldens_need, shared_store_commands);
    tcase_add_test(tests, first_update_ignores_an_unrelated_ancestor_store);
    add_table_test(tests, partial_update_uses_the_store_of_the_corpus, partial_update_commands);
    tcase_add_test(tests, inner_store_does_not_hide_outer_images);
    tcase_add_test(tests, prune_deletes_only_unused_images);
    add_table_test(tests, prune_refuses_when_references_are_uncertain, prune_error_cases);
    add_table_test(tests, update_keeps_an_unreadable_golden, unreadable_goldens);
    tcase_add_test(tests, update_keeps_images_that_are_lfs_pointers);
    tcase_add_test(tests, update_timeout_covers_the_whole_capture);
    add_table_test(tests, junit_refuses_corpus_files, junit_error_cases);
    add_table_test(tests, report_refuses_foreign_files_before_running, report_error_cases);
    tcase_add_test(tests, report_deletes_only_its_own_images);
    add_table_test(tests, settings_are_parsed_or_rejected_with_the_cause, settings_cases);
    tcase_add_test(tests, settings_suffix_in_upper_case_is_reported);
}
