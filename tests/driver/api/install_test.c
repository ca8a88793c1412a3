#include "program.h"

static void install_to_staging_directory(void)
{
    struct shell_result result = run_shell("meson install -C \"$BUILD\" --no-rebuild --quiet --destdir \"$PWD/root\"");
    assert_status(result, 0);
}

START_TEST(the_installed_program_plays_the_installed_sample)
{
    install_to_staging_directory();
    struct shell_result result =
        run_shell("set -e; ls $(find root -path '*/man1/dp2.1') $(find root -path '*/completions/dp2') | wc -l\n"
                  "$(find root -path '*/bin/dp2') render $(find root -name sample.dp2) -o out --frames 1; ls out");
    assert_status(result, 0);
    ck_assert_str_eq(result.out, "2\nframe-0001.png\n");
}
END_TEST

START_TEST(library_exports_match_headers)
{
    install_to_staging_directory();
    struct shell_result result =
        run_shell("set -e; nm -D --defined-only --just-symbols $(find root -name libdp2.so) | sort > exported\n"
                  "grep -hoP '^DP2_API [^(]*?\\K\\w+(?=\\()' $(find root -name '*.h') | sort | diff - exported >&2; "
                  "cat exported");
    assert_status(result, 0);
    assert_contains(result.out, "dp2emu_create\n");
}
END_TEST

START_TEST(a_program_builds_against_the_library_by_pkg_config)
{
    install_to_staging_directory();
    struct shell_result result =
        run_shell("set -e; export PKG_CONFIG_SYSROOT_DIR=root PKG_CONFIG_PATH=$(dirname $(find root -name dp2.pc))\n"
                  "cc -std=c99 -Wall -Werror \"$SOURCE/tests/consumer/consumer.c\" $(pkg-config --cflags --libs dp2)\n"
                  "LD_LIBRARY_PATH=$(dirname $(find root -name libdp2.so)) ./a.out \"$BUILD/sample.dp2\"");
    assert_status(result, 0);
    ck_assert_str_eq(result.out, "960x540\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_installed_program_plays_the_installed_sample);
    tcase_add_test(tests, library_exports_match_headers);
    tcase_add_test(tests, a_program_builds_against_the_library_by_pkg_config);
}
