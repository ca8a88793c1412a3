#include "byte_buffer.h"
#include "parse_integer.h"
#include "suite.h"

#include <errno.h>
#include <string.h>

static int live_block_count;

static void *allocate_up_to_limit(void *limit_bytes, size_t bytes)
{
    if (bytes > *(size_t *)limit_bytes)
        return NULL;
    live_block_count++;
    return calloc(1, bytes);
}

static void release_block(void *memory)
{
    live_block_count -= memory != NULL;
    free(memory);
}

static const struct allocator limited_allocator = {allocate_up_to_limit, release_block, &(size_t){1000}};

START_TEST(printf_appends_text_of_every_length)
{
    for (int length = 1; length < 600; length++) {
        struct byte_buffer buffer = {0};
        byte_buffer_printf(&buffer, "<");
        byte_buffer_printf(&buffer, "%*d", length, 7);
        char *text = byte_buffer_detach_string(&buffer);
        ck_assert(text[0] == '<' && strspn(text + 1, " ") == length - 1U && strcmp(text + length, "7") == 0);
        free(text);
    }
}

START_TEST(allocation_failure_is_sticky_and_preserves_contents)
{
    struct byte_buffer buffer = {.allocator = &limited_allocator};
    ck_assert(byte_buffer_append(&buffer, "abc", 3) && byte_buffer_append(&buffer, NULL, 500));
    ck_assert(!byte_buffer_extend(&buffer, _i ? SIZE_MAX : 1000) && !byte_buffer_append(&buffer, "d", 1));
    ck_assert_uint_eq(buffer.size, 503);
    ck_assert_str_eq((char *)buffer.bytes, "abc");
    ck_assert_ptr_null(byte_buffer_detach_string(&buffer));
    ck_assert(live_block_count == 0 && !buffer.failed && buffer.allocator == &limited_allocator);
}

START_TEST(array_grows_until_the_allocator_fails)
{
    size_t *items = NULL, capacity = 0, count = 0;
    for (; ARRAY_GROW(items, capacity, count, &limited_allocator); count++)
        items[count] = count;
    ck_assert(count == capacity && count * sizeof *items > 500 && live_block_count == 1);
    for (size_t i = 0; i < count; i++)
        ck_assert_uint_eq(items[i], i);
    release_block(items);
}

START_TEST(errno_message_names_the_path)
{
    struct dp2_error error;
    errno = ENOENT;
    ck_assert(!dp2_fail_errno(&error, "a b.dp2") && error.status == DP2_STATUS_IO_ERROR && errno == ENOENT);
    ck_assert_str_eq(error.message, "a b.dp2: No such file or directory");
    errno = ENOMEM;
    ck_assert(!dp2_fail_errno(&error, NULL) && error.status == DP2_STATUS_OUT_OF_MEMORY);
}

static const struct {
    const char *text;
    enum integer_syntax syntax;
    const char *remainder; /* NULL if `text` is rejected */
    uint32_t value;
} integers[] = {
    {"010,2", INTEGER_DECIMAL_OR_HEX, ",2", 10},
    {"0X1f", INTEGER_DECIMAL_OR_HEX, "", 31},
    {"0x1f", INTEGER_DECIMAL, "x1f", 0},
    {"4294967295", INTEGER_DECIMAL, "", UINT32_MAX},
    {"4294967296"},
    {"18446744073709551617"},
    {"-1"},
    {" 1"},
    {""},
};

START_TEST(uint32_is_parsed_or_rejected)
{
    uint32_t value = 0;
    ck_assert_pstr_eq(parse_uint32(integers[_i].text, integers[_i].syntax, &value), integers[_i].remainder);
    ck_assert_uint_eq(value, integers[_i].value);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, printf_appends_text_of_every_length);
    tcase_add_loop_test(tests, allocation_failure_is_sticky_and_preserves_contents, 0, 2);
    tcase_add_test(tests, array_grows_until_the_allocator_fails);
    tcase_add_test(tests, errno_message_names_the_path);
    add_table_test(tests, uint32_is_parsed_or_rejected, integers);
}
