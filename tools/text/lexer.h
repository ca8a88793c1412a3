/* Splits the text form into lexemes, and reports errors by line and column. */
#ifndef TEXT_LEXER_H
#define TEXT_LEXER_H

#include "byte_buffer.h"
#include "capture_reader.h"
#include "name_suggestion.h"

enum lexeme_kind {
    LEXEME_END,      /* of the text, or after an error */
    LEXEME_LINE_END, /* a new line or `;` */
    LEXEME_WORD,
    LEXEME_KEY, /* a word that `=` follows */
    LEXEME_STRING,
    LEXEME_OPEN_BRACE,
    LEXEME_CLOSE_BRACE
};

struct lexeme {
    enum lexeme_kind kind;
    const char *start;
    size_t length; /* in bytes; excludes a key's `=`, and includes a string's quotes */
    uint32_t line;
};

enum { MAX_WORD_BYTES = 400 };

/* Commas are whitespace, except that a trailing comma continues the line. */
struct lexer {
    const char *text, *next, *end;
    uint32_t line;
    struct lexeme current;
    char word[MAX_WORD_BYTES]; /* the current word or key, without the spaces around any `|`; empty if too long */
    struct dp2_error *error;
    bool failed;
};

/* Initializes `lexer` on `length` bytes of `text`, and scans the first lexeme. `text` and `error` must outlive `lexer`.
 * Only the first failure is stored in `error`; it sets `failed` and ends the input. UTF-16 and gzip input fail. */
void lexer_init(struct lexer *lexer, const char *text, size_t length, struct dp2_error *error);
/* Scans the next lexeme into `lexer->current`. Fails on an unterminated string, or on `=` without a name. */
void lexer_advance(struct lexer *lexer);
/* Advances `lexer` past any line ends. */
void lexer_skip_lines(struct lexer *lexer);

/* Returns whether the current lexeme is of `kind`. */
static inline bool lexer_is_at(const struct lexer *lexer, enum lexeme_kind kind)
{
    return lexer->current.kind == kind;
}

/* Advances and returns true if the current lexeme is of `kind`. */
bool lexer_accept(struct lexer *lexer, enum lexeme_kind kind);
/* Advances and returns true if the current lexeme is `word`, in any letter case. */
bool lexer_accept_word(struct lexer *lexer, const char *word);
/* Advances and returns true if the current lexeme is `key` followed by `=`, in any letter case. */
bool lexer_accept_key(struct lexer *lexer, const char *key);

/* Appends the current string, unescaped, to `out`, and advances. Fails if the lexeme is not a string or has an invalid
 * escape. An allocation failure is left in `out->failed`. */
bool lexer_parse_string(struct lexer *lexer, struct byte_buffer *out);
/* Returns whether the current lexeme is the `{` of a block of shader assembly. */
bool lexer_is_at_shader_block(const struct lexer *lexer);
/* Appends the lines of the shader block at the current `{` to `out`, without comments, and advances past the `}`. In a
 * shader, `;` also starts a comment. Fails if there is no `}`. */
bool lexer_parse_shader_block(struct lexer *lexer, struct byte_buffer *out);

/* Fails with the line and column of `location` and the formatted message, unless `lexer` has failed. Returns false. */
__attribute__((format(printf, 3, 4))) bool lexer_fail_at(struct lexer *lexer, struct lexeme location,
                                                         const char *format, ...);
/* Fails at the current lexeme with "expected `format`, found ...". Returns false. */
__attribute__((format(printf, 2, 3))) bool lexer_fail_expected(struct lexer *lexer, const char *format, ...);
/* Fails with "expected `format`, found ..." and the hint of `suggestion`, unless that is an exact match. Returns
 * false. */
__attribute__((format(printf, 3, 4))) bool
lexer_fail_expected_name(struct lexer *lexer, struct name_suggestion suggestion, const char *format, ...);

#endif
