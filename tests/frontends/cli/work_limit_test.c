/* --max-work, and its default. */
#include "program.h"

/* 2^24 instances of a triangle that covers the target. */
static const char long_draw[] =
    "surface 1 1024 768; buffer 5 { fvf=XYZRHW\n-1 -1 0 1\n3000 -1 0 1\n-1 3000 0 1\n}; buffer 6 { u16 0 1 2 }\n"
    "context 1 version=9 target=1; SETVERTEXSHADERDECL 4; SETSTREAMSOURCE 0 5 16; SETINDICES 6\n"
    "SETSTREAMSOURCEFREQ 0 0x41000000; DRAWINDEXEDPRIMITIVE TRIANGLELIST 0 0 3 0 1; flip";
static const char one_clear[] = "surface 1 8 8; context 1 version=9 target=1; CLEAR";

static const struct {
    const char *capture, *arguments;
    int status;
    const char *message;
} cases[] = {
    {long_draw, "render -o out", 2, "the limit of 1T units; --max-work raises it [limit]"},
    {long_draw, "pixel --frame 0 --at 1,1", 2, "the limit of 1T units"},
    {long_draw, "check --max-work 1G", 0, ""},
    {long_draw, "trim --frames 0 -o out.dp2 --max-work 1G", 0, ""},
    {one_clear, "render -o out --max-work 1K", 2, "the limit of 1K units"},
    {one_clear, "check --max-work 1000", 2, "the limit of 1000 units"},
    {one_clear, "render -o out --max-work none", 0, ""},
    {one_clear, "render -o out --max-work many", 2, "expected a count"},
};

START_TEST(the_work_limit_gives_its_status_and_message)
{
    struct shell_result result =
        run_shell("echo '%s' > in.dp2s && dp2 %s in.dp2s", cases[_i].capture, cases[_i].arguments);
    assert_status(result, cases[_i].status);
    assert_contains(result.err, cases[_i].message);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_work_limit_gives_its_status_and_message, 0, sizeof cases / sizeof *cases);
}
