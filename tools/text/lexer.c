#include "text/lexer.h"

#include <assert.h>
#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

static bool starts_with(const struct lexer *lexer, const char *cursor, const char *text)
{
    return (size_t)(lexer->end - cursor) >= strlen(text) && memcmp(cursor, text, strlen(text)) == 0;
}

/* Returns the length of the blank at `cursor`, or 0. Text pasted from a web page can contain no-break spaces. */
static size_t get_blank_length(const struct lexer *lexer, const char *cursor)
{
    if (*cursor == '\xC2')
        return starts_with(lexer, cursor, "\xC2\xA0") ? 2 : 0;
    return *cursor == ' ' || *cursor == '\t' || *cursor == '\f' || *cursor == '\v';
}

static bool starts_comment(const struct lexer *lexer, const char *cursor)
{
    return *cursor == '#' || (*cursor == '/' && starts_with(lexer, cursor, "//"));
}

static bool ends_word(const struct lexer *lexer, const char *cursor)
{
    static const bool delimiters[256] = {['='] = 1, [','] = 1, [';'] = 1, ['{'] = 1, ['}'] = 1, ['"'] = 1};
    return cursor == lexer->end || delimiters[(uint8_t)*cursor] || get_blank_length(lexer, cursor) ||
           is_line_end(*cursor) || starts_comment(lexer, cursor);
}

static const char *skip_blanks(const struct lexer *lexer, const char *cursor)
{
    while (cursor < lexer->end && get_blank_length(lexer, cursor))
        cursor += get_blank_length(lexer, cursor);
    return cursor;
}

static const char *find_line_end(const struct lexer *lexer, const char *cursor)
{
    while (cursor < lexer->end && !is_line_end(*cursor))
        cursor++;
    return cursor;
}

static const char *skip_line_end(const struct lexer *lexer, const char *cursor)
{
    return cursor + (starts_with(lexer, cursor, "\r\n") ? 2 : 1);
}

static void skip_space(struct lexer *lexer)
{
    bool continued = false;
    while ((lexer->next = skip_blanks(lexer, lexer->next)) < lexer->end) {
        if (*lexer->next == ',') {
            continued = true;
            lexer->next++;
        } else if (starts_comment(lexer, lexer->next)) {
            lexer->next = find_line_end(lexer, lexer->next);
        } else if (continued && is_line_end(*lexer->next)) {
            lexer->next = skip_line_end(lexer, lexer->next);
            lexer->line++;
        } else {
            return;
        }
    }
}

static void scan_word(struct lexer *lexer)
{
    const char *cursor = lexer->next, *lookahead;
    size_t length = 0;
    for (;; cursor = lookahead) {
        for (; !ends_word(lexer, cursor); cursor++, length++)
            if (length < sizeof lexer->word)
                lexer->word[length] = *cursor ? *cursor : '?';
        lookahead = skip_blanks(lexer, cursor);
        if (ends_word(lexer, lookahead) || (cursor[-1] != '|' && *lookahead != '|'))
            break;
    }
    lexer->word[length < sizeof lexer->word ? length : 0] = '\0';
    lexer->current.length = (size_t)(cursor - lexer->next);
    lexer->current.kind = starts_with(lexer, lookahead, "=") ? LEXEME_KEY : LEXEME_WORD;
    lexer->next = lexer_is_at(lexer, LEXEME_KEY) ? lookahead + 1 : cursor;
}

static void scan_string(struct lexer *lexer)
{
    assert(*lexer->next == '"');
    const char *cursor = lexer->next + 1;
    while (cursor < lexer->end && *cursor != '"' && !is_line_end(*cursor))
        cursor += *cursor == '\\' && cursor + 1 < lexer->end && !is_line_end(cursor[1]) ? 2 : 1;
    if (!starts_with(lexer, cursor, "\"")) {
        lexer_fail_at(lexer, lexer->current, "expected this string to end with \" on its line");
        return;
    }
    lexer->current.kind = LEXEME_STRING;
    lexer->current.length = (size_t)(cursor + 1 - lexer->next);
    lexer->next = cursor + 1;
}

void lexer_advance(struct lexer *lexer)
{
    skip_space(lexer);
    lexer->current = (struct lexeme){LEXEME_END, lexer->next, 1, lexer->line};
    lexer->word[0] = '\0';
    if (lexer->failed || lexer->next == lexer->end)
        return;
    switch (*lexer->next) {
    case '\r':
    case '\n':
        lexer->line++;
        lexer->current.kind = LEXEME_LINE_END;
        lexer->next = skip_line_end(lexer, lexer->next);
        return;
    case ';': lexer->current.kind = LEXEME_LINE_END; break;
    case '{': lexer->current.kind = LEXEME_OPEN_BRACE; break;
    case '}': lexer->current.kind = LEXEME_CLOSE_BRACE; break;
    case '=': lexer_fail_at(lexer, lexer->current, "expected a name before ="); return;
    case '"': scan_string(lexer); return;
    default: scan_word(lexer); return;
    }
    lexer->next++;
}

void lexer_init(struct lexer *lexer, const char *text, size_t length, struct dp2_error *error)
{
    text = length ? text : "";
    *lexer = (struct lexer){.text = text, .next = text, .end = text + length, .line = 1, .error = error};
    if (starts_with(lexer, text, "\xEF\xBB\xBF"))
        lexer->text = lexer->next += 3;
    bool is_utf16 = starts_with(lexer, text, "\xFF\xFE") || starts_with(lexer, text, "\xFE\xFF") ||
                    (length >= 2 && !text[0] != !text[1]);
    if (is_utf16 || starts_with(lexer, text, "\x1F\x8B"))
        lexer_fail_at(lexer, (struct lexeme){.start = text, .line = 1}, "expected UTF-8 text, found %s",
                      is_utf16 ? "UTF-16; save the file as UTF-8" : "gzip; decompress the file first");
    lexer_advance(lexer);
}

void lexer_skip_lines(struct lexer *lexer)
{
    while (lexer_is_at(lexer, LEXEME_LINE_END))
        lexer_advance(lexer);
}

bool lexer_accept(struct lexer *lexer, enum lexeme_kind kind)
{
    if (!lexer_is_at(lexer, kind))
        return false;
    lexer_advance(lexer);
    return true;
}

bool lexer_accept_word(struct lexer *lexer, const char *word)
{
    return strcasecmp(lexer->word, word) == 0 && lexer_accept(lexer, LEXEME_WORD);
}

bool lexer_accept_key(struct lexer *lexer, const char *key)
{
    return strcasecmp(lexer->word, key) == 0 && lexer_accept(lexer, LEXEME_KEY);
}

bool lexer_parse_string(struct lexer *lexer, struct byte_buffer *out)
{
    if (!lexer_is_at(lexer, LEXEME_STRING))
        return lexer_fail_expected(lexer, "a string in double quotes");
    struct lexeme location = lexer->current;
    for (const char *cursor = location.start + 1, *end = location.start + location.length - 1; cursor < end; cursor++) {
        char c = *cursor;
        location.start = cursor;
        if (c == '\\') {
            c = *++cursor;
            if (c == 'x' && isxdigit((uint8_t)cursor[1]) && isxdigit((uint8_t)cursor[2])) {
                c = (char)strtol((char[]){cursor[1], cursor[2], '\0'}, NULL, 16);
                cursor += 2;
            } else if (c == 'n' || c == 't') {
                c = c == 'n' ? '\n' : '\t';
            } else if (c != '\\' && c != '"') {
                return lexer_fail_at(lexer, location,
                                     "expected \\\\, \\\", \\n, \\t or \\xNN; the directory separator is /");
            }
        }
        byte_buffer_append(out, &c, 1);
    }
    lexer_advance(lexer);
    return true;
}

static bool starts_shader_comment(const struct lexer *lexer, const char *cursor)
{
    return *cursor == ';' || starts_comment(lexer, cursor);
}

static bool shader_block_starts_with(const struct lexer *lexer, const char *text)
{
    const char *cursor = lexer->next;
    while ((cursor = skip_blanks(lexer, cursor)) < lexer->end &&
           (is_line_end(*cursor) || starts_shader_comment(lexer, cursor))) {
        /* In a data block `;` starts no comment, and a `}` after it is the block's end. */
        for (bool may_close = *cursor == ';'; cursor < lexer->end && !is_line_end(*cursor); cursor++)
            if (may_close && *cursor == '}')
                return false;
        cursor += cursor < lexer->end;
    }
    return (size_t)(lexer->end - cursor) >= strlen(text) && strncasecmp(cursor, text, strlen(text)) == 0;
}

bool lexer_is_at_shader_block(const struct lexer *lexer)
{
    return lexer_is_at(lexer, LEXEME_OPEN_BRACE) &&
           (shader_block_starts_with(lexer, "vs") || shader_block_starts_with(lexer, "ps"));
}

bool lexer_parse_shader_block(struct lexer *lexer, struct byte_buffer *out)
{
    assert(lexer_is_at(lexer, LEXEME_OPEN_BRACE));
    const char *cursor = lexer->next;
    while (cursor < lexer->end && *cursor != '}') {
        if (starts_shader_comment(lexer, cursor)) {
            cursor = find_line_end(lexer, cursor);
            continue;
        }
        bool ends_line = is_line_end(*cursor);
        size_t blank_length = get_blank_length(lexer, cursor);
        byte_buffer_append(out, ends_line ? "\n" : blank_length ? " " : cursor, 1);
        lexer->line += ends_line;
        cursor = blank_length ? cursor + blank_length : skip_line_end(lexer, cursor);
    }
    if (cursor == lexer->end)
        return lexer_fail_at(lexer, lexer->current, "expected a } for this {; in a shader, ; starts a comment");
    lexer->next = cursor + 1;
    lexer_advance(lexer);
    return true;
}

static size_t get_column(const struct lexer *lexer, const char *cursor)
{
    size_t column = 1;
    for (; cursor > lexer->text && !is_line_end(cursor[-1]); cursor--)
        column += (cursor[-1] & 0xC0) != 0x80;
    return column;
}

bool lexer_fail_at(struct lexer *lexer, struct lexeme location, const char *format, ...)
{
    if (lexer->failed)
        return false;
    assert(location.start >= lexer->text && location.start <= lexer->end);
    char cause[sizeof lexer->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    for (char *c = cause; *c; c++)
        if (*c < ' ' || *c > '~')
            *c = '?';
    lexer->failed = true;
    lexer->current.kind = LEXEME_END;
    return dp2_fail(lexer->error, DP2_STATUS_INVALID, "line %" PRIu32 ", column %zu: %s", location.line,
                    get_column(lexer, location.start), cause);
}

__attribute__((format(printf, 3, 0))) static bool fail_expected_va(struct lexer *lexer, const char *hint,
                                                                   const char *format, va_list arguments)
{
    enum { MAX_QUOTED_BYTES = 32, MESSAGE_OVERHEAD_BYTES = 56 };
    char expected[sizeof lexer->error->message];
    /* A long list of choices is shortened, so that the message has space for the hint. */
    size_t capacity = sizeof expected - (*hint ? MESSAGE_OVERHEAD_BYTES + MAX_QUOTED_BYTES + strlen(hint) : 0);
    if ((size_t)vsnprintf(expected, capacity, format, arguments) >= capacity)
        memcpy(expected + capacity - sizeof "...", "...", sizeof "...");

    struct lexeme found = lexer->current;
    if (found.kind == LEXEME_END || (found.kind == LEXEME_LINE_END && *found.start != ';'))
        return lexer_fail_at(lexer, found, "expected %s, found the end of the %s", expected,
                             found.kind == LEXEME_END ? "text" : "line");
    for (size_t i = 0; found.kind != LEXEME_STRING && i < found.length; i++) {
        uint8_t byte = (uint8_t)found.start[i];
        if (byte != '\t' && (byte < ' ' || byte > '~')) {
            found.start += i;
            return lexer_fail_at(lexer, found, "expected %s, found byte 0x%02x, which is not plain ASCII", expected,
                                 byte);
        }
    }
    return lexer_fail_at(lexer, found, "expected %s, found '%.*s%s'%s", expected,
                         found.length > MAX_QUOTED_BYTES ? MAX_QUOTED_BYTES : (int)found.length, found.start,
                         found.length > MAX_QUOTED_BYTES ? "..."
                         : found.kind == LEXEME_KEY      ? "="
                                                         : "",
                         hint);
}

bool lexer_fail_expected(struct lexer *lexer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail_expected_va(lexer, "", format, arguments);
    va_end(arguments);
    return false;
}

bool lexer_fail_expected_name(struct lexer *lexer, struct name_suggestion suggestion, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail_expected_va(lexer, suggestion.distance > 0 ? suggestion.hint : "", format, arguments);
    va_end(arguments);
    return false;
}
