#include "name_suggestion.h"
#include "suite.h"

static const struct {
    const char *input, *expected_hint;
} cases[] = {
    {"tolerence", "; did you mean tolerance?"},
    {"TOLERANC", "; did you mean tolerance?"},
    {"mvo", "; did you mean mov?"},
    {"lessequall", "; did you mean LESSEQUAL?"},
    {"nottequal", "; did you mean NOTEQUAL?"},
    {"mol", "; did you mean mov?"}, /* the first of two at distance 1 */
    {"xyz", ""},
    {"", ""},
    {"tolerancetolerancetolerancetolerancetolerancetolerancetolerancetolerance", ""},
};

START_TEST(nearest_candidate_is_suggested)
{
    static const char *const candidates[] = {"EQUAL", "NOTEQUAL", "LESSEQUAL", "mov", "mul", "tolerance"};
    struct name_suggestion suggestion = {.input = cases[_i].input};
    for (size_t i = 0; i < sizeof candidates / sizeof *candidates; i++)
        name_suggestion_add_candidate(&suggestion, candidates[i]);
    ck_assert_str_eq(suggestion.hint, cases[_i].expected_hint);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, nearest_candidate_is_suggested, cases);
}
