#include "import/hex_dump.h"

#include "string_buffer.h"

#include <assert.h>
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MIN_ADDRESS_DIGITS = 6, MAX_NUMBER_DIGITS = 16, MAX_REPEATED_BYTES = 16 << 20 };

/* A run of characters between separators. */
struct word {
    const char *start, *end;
    const char *digits; /* after any 0x; NULL unless all the rest is hexadecimal */
    size_t leading_spaces;
};

struct hex_parser {
    struct hex_dump *dump;
    struct dp2_error *error;
    bool as_words, has_addresses, has_pending_repeat, has_long_runs;
    const char *line, *line_end;
    uint32_t line_number;
    size_t last_line_offset; /* in dump->bytes, of the last line that had data */
};

bool is_text_data(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (bytes[i] < ' ' && !isspace(bytes[i]))
            return size >= 2 && bytes[0] == 0xFF && bytes[1] == 0xFE;
    return size > 0;
}

static bool is_separator(char c)
{
    return c == ' ' || c == '\t' || c == ',' || c == '-' || c == '{' || c == '}' || c == ';';
}

static struct word scan_word(const struct hex_parser *parser, const char *cursor)
{
    struct word word = {0};
    for (; cursor < parser->line_end && is_separator(*cursor); cursor++)
        word.leading_spaces += *cursor == ' ';
    for (word.start = cursor; cursor < parser->line_end && !is_separator(*cursor);)
        cursor++;
    word.end = cursor;
    word.digits = word.start + (word.end - word.start > 2 && strncasecmp(word.start, "0x", 2) == 0 ? 2 : 0);
    for (cursor = word.digits; cursor < word.end && (isxdigit((uint8_t)*cursor) || *cursor == '`');)
        cursor++;
    if (cursor < word.end || word.start == word.end)
        word.digits = NULL;
    return word;
}

static bool is_empty(struct word word)
{
    return word.start == word.end;
}

static size_t count_digits(struct word word)
{
    assert(word.digits);
    return (size_t)(word.end - word.digits) - (memchr(word.digits, '`', (size_t)(word.end - word.digits)) != NULL);
}

static uint64_t parse_hex_number(const char *cursor, const char *end)
{
    uint64_t number = 0;
    for (; cursor < end; cursor++)
        if (isxdigit((uint8_t)*cursor))
            number = number << 4 |
                     (uint64_t)(isdigit((uint8_t)*cursor) ? *cursor - '0' : tolower((uint8_t)*cursor) - 'a' + 10);
    return number;
}

static bool fail_expected(const struct hex_parser *parser, struct word word, const char *expected)
{
    return dp2_fail(parser->error, DP2_STATUS_INVALID, "line %" PRIu32 ", column %td: expected %s", parser->line_number,
                    word.start - parser->line + 1, expected);
}

/* Checks a line's address against the bytes so far. After a `*` line, repeats the previous line up to the address. */
static bool accept_address(struct hex_parser *parser, struct word word)
{
    struct byte_buffer *bytes = &parser->dump->bytes;
    uint64_t address = parse_hex_number(word.digits, word.end);
    if (!parser->has_addresses)
        parser->dump->address = address - bytes->size;
    parser->has_addresses = true;

    uint64_t offset = address - parser->dump->address;
    size_t period = bytes->size - parser->last_line_offset;
    if (parser->has_pending_repeat && period > 0 && offset > bytes->size && offset <= MAX_REPEATED_BYTES) {
        size_t old_size = bytes->size;
        for (size_t i = byte_buffer_extend(bytes, offset - old_size) ? old_size : offset; i < offset; i++)
            bytes->bytes[i] = bytes->bytes[i - period];
    }
    parser->has_pending_repeat = false;
    /* A dump of words pads an odd byte at the end. */
    if (period > 1 && offset + 1 == bytes->size && is_empty(scan_word(parser, word.end)))
        bytes->size--;
    return offset == bytes->size ||
           fail_expected(parser, word,
                         string_format("the address %" PRIx64 ", which follows the previous line",
                                       parser->dump->address + bytes->size)
                             .text);
}

static bool is_leading_address(const struct hex_parser *parser, struct word first)
{
    struct word second = scan_word(parser, first.end);
    if (!first.digits || first.digits != first.start || count_digits(first) < MIN_ADDRESS_DIGITS ||
        count_digits(first) > MAX_NUMBER_DIGITS)
        return false;
    if (is_empty(second))
        return parser->has_addresses;
    bool is_separated = second.leading_spaces > 1 && scan_word(parser, second.end).leading_spaces <= 1;
    bool differs_from_data = second.digits && count_digits(second) != count_digits(first) &&
                             (count_digits(second) == 2 || parse_hex_number(first.digits, first.end) == 0);
    return parser->has_addresses || is_separated || differs_from_data;
}

/* Finds a line's first byte: after an address, a log's prefix that ends in a colon, or a C array's brace. */
static bool find_data(struct hex_parser *parser, const char **data, bool *after_colon)
{
    struct word first = scan_word(parser, parser->line), previous = first;
    *data = parser->line;
    if (is_leading_address(parser, first)) {
        *data = first.end;
        return accept_address(parser, first);
    }
    for (struct word word = first; !is_empty(word); previous = word, word = scan_word(parser, word.end)) {
        struct word next = scan_word(parser, word.end);
        if (!next.digits || (word.end[-1] != ':' && !memchr(word.end, '{', (size_t)(next.start - word.end))))
            continue;
        *data = word.end;
        *after_colon = true;
        /* gdb puts a symbol between the address and the colon. */
        struct hex_parser label = {.line_end = *word.start == '<' ? previous.end : word.end - 1};
        struct word address = scan_word(&label, *word.start == '<' ? previous.start : word.start);
        return !address.digits || count_digits(address) < 4 || accept_address(parser, address);
    }
    return true;
}

static bool add_group(struct hex_parser *parser, struct word word, bool after_colon)
{
    struct byte_buffer *bytes = &parser->dump->bytes;
    size_t digits = count_digits(word);
    bool prefixed = word.digits != word.start;
    if (digits % 2 && !(prefixed && digits == 1))
        return fail_expected(parser, word, "an even number of hexadecimal digits");
    parser->has_long_runs |= digits > MAX_NUMBER_DIGITS;
    bool is_byte_sequence =
        parser->has_long_runs || (after_colon && digits == 4) || (digits != 4 && digits != 8 && digits != 16);
    parser->dump->has_ambiguous_order |= !prefixed && !is_byte_sequence;
    if (digits <= MAX_NUMBER_DIGITS && (prefixed || (parser->as_words && !is_byte_sequence))) {
        byte_buffer_append(bytes, &(uint64_t){parse_hex_number(word.digits, word.end)}, (digits + 1) / 2);
        return true;
    }
    for (const char *cursor = word.digits; cursor + 1 < word.end;
         cursor += 2, cursor += cursor < word.end && *cursor == '`')
        byte_buffer_append(bytes, &(uint8_t){(uint8_t)parse_hex_number(cursor, cursor + 2)}, 1);
    return true;
}

/* Recognizes prompts, comments and declarations. */
static bool is_non_data_line(const struct hex_parser *parser, struct word word)
{
    size_t length = (size_t)(parser->line_end - word.start);
    return strchr("#/(", *word.start) || memchr(word.start, '>', length) || memchr(word.start, '=', length) ||
           parser->line_end[-1] == ':';
}

/* Returns whether `word` starts the ASCII column at the end of a line. Some dumps also have a wider gap after the
 * eighth byte. */
static bool starts_ascii_column(const struct hex_parser *parser, struct word word, size_t bytes_in_line)
{
    bool is_middle_gap = word.leading_spaces == 2 && bytes_in_line == 8 && word.digits && count_digits(word) == 2 &&
                         (memchr(word.start, '|', (size_t)(parser->line_end - word.start)) ||
                          scan_word(parser, word.end).leading_spaces == 1 || word.end == parser->line_end);
    return *word.start == '|' ||
           (parser->has_addresses && bytes_in_line > 0 && word.leading_spaces > 1 && !is_middle_gap);
}

static bool parse_line(struct hex_parser *parser)
{
    struct byte_buffer *bytes = &parser->dump->bytes;
    struct word word = scan_word(parser, parser->line);
    const char *data;
    bool after_colon = false;
    if (word.end - word.start == 1 && *word.start == '*') {
        parser->has_pending_repeat = true;
        return true;
    }
    if (is_empty(word) || *word.start == '#' || *word.start == '/')
        return true;
    if (!find_data(parser, &data, &after_colon))
        return false;
    word = scan_word(parser, data);
    if (data == parser->line && !word.digits && is_non_data_line(parser, word))
        return true;
    size_t start = bytes->size;
    for (; !is_empty(word) && !starts_ascii_column(parser, word, bytes->size - start);
         word = scan_word(parser, word.end)) {
        if (*word.start == '#' || *word.start == '/')
            break;
        if (!word.digits)
            return fail_expected(parser, word, "hexadecimal bytes");
        if (!add_group(parser, word, after_colon))
            return false;
    }
    parser->last_line_offset = bytes->size > start ? start : parser->last_line_offset;
    return true;
}

bool hex_dump_parse(struct hex_dump *dump, const char *text, size_t length, bool as_words, struct dp2_error *error)
{
    assert(dump->bytes.size == 0);
    struct hex_parser parser = {dump, error, as_words};
    const char *cursor = text, *end = text + length;
    if (length >= 2 && memcmp(text, "\xFF\xFE", 2) == 0)
        return dp2_fail(error, DP2_STATUS_INVALID, "expected UTF-8 text, found UTF-16; save the file as UTF-8");
    if (length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0)
        cursor += 3;
    while (cursor < end) {
        parser.line_number++;
        for (parser.line = cursor; cursor < end && *cursor != '\n' && *cursor != '\r';)
            cursor++;
        parser.line_end = cursor;
        bool parsed = parse_line(&parser);
        if (dump->bytes.failed)
            return dp2_fail_out_of_memory(error);
        if (!parsed)
            return false;
        cursor += cursor < end && *cursor == '\r';
        cursor += cursor < end && *cursor == '\n';
    }
    if (parser.has_pending_repeat)
        return dp2_fail(error, DP2_STATUS_INVALID, "expected an address after the last * line");
    return dump->bytes.size > 0 ||
           dp2_fail(error, DP2_STATUS_INVALID, "the file is text, but contains no hexadecimal bytes");
}
