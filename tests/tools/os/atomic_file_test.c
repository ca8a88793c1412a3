#include "atomic_file.h"
#include "program.h"

START_TEST(output_appears_only_when_committed)
{
    run_shell("printf old > target; chmod 640 target; ln -s target link");
    struct atomic_file file;
    struct dp2_error error;
    ck_assert(atomic_file_open(&file, "link", &error));
    fputs("abandoned", file.stream);
    fflush(file.stream);
    ck_assert_str_eq(run_shell("cat target").out, "old");
    atomic_file_discard(&file);

    ck_assert(atomic_file_open(&file, "link", &error));
    fputs("new ", file.stream);
    ck_assert(atomic_file_commit(&file, &error));
    ck_assert_str_eq(run_shell("cat target; stat -c %%a target; ls -AF").out, "new 640\nlink@\ntarget\n");
}
END_TEST

START_TEST(output_reports_a_full_disk)
{
    struct atomic_file file;
    struct dp2_error error;
    ck_assert(atomic_file_open(&file, "/dev/full", &error));
    fputs("text", file.stream);
    ck_assert(!atomic_file_commit(&file, &error));
    ck_assert_str_eq(error.message, "/dev/full: No space left on device");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, output_appears_only_when_committed);
    tcase_add_test(tests, output_reports_a_full_disk);
}
