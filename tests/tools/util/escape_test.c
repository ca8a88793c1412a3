#include "escape.h"
#include "suite.h"

#include <stdlib.h>

static const char *const unsafe_texts[][2] = {
    {"caf\xc3\xa9 \xf0\x9f\x8e\xae", "caf\xc3\xa9 \xf0\x9f\x8e\xae"},
    {"\033]0;title\a\r\n\x7f", "\\x1b]0;title\\x07\\x0d\\x0a\\x7f"},
    {"\x9b \xc2\x9b", "\\x9b \\xc2\\x9b"},        /* the one-byte CSI, bare and as UTF-8 */
    {"\xc0\x9b", "\\xc0\\x9b"},                   /* an overlong escape */
    {"\xe2\x80\xa8", "\\xe2\\x80\\xa8"},          /* a line separator */
    {"\xed\xa0\x80", "\\xed\\xa0\\x80"},          /* a surrogate */
    {"\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80"}, /* past Unicode */
    {"a\xe2\x82", "a\\xe2\\x82"},                 /* cut short */
};

START_TEST(terminal_control_characters_are_escaped)
{
    char *escaped = escape_text(unsafe_texts[_i][0], strlen(unsafe_texts[_i][0]));
    ck_assert_str_eq(escaped, unsafe_texts[_i][1]);
    free(escaped);
}
END_TEST

START_TEST(markup_characters_are_escaped)
{
    char markup[64] = "";
    FILE *out = fmemopen(markup, sizeof markup, "w");
    write_markup_text(out, "<a b=\"'&\0>", 10);
    fclose(out);
    ck_assert_str_eq(markup, "&lt;a b=&quot;&#39;&amp;\\x00&gt;");
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, terminal_control_characters_are_escaped, unsafe_texts);
    tcase_add_test(tests, markup_characters_are_escaped);
}
