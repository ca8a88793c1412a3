/* Escapes untrusted bytes, such as a capture's notes or a file name, for output. Control characters, bidirectional
 * overrides and invalid UTF-8 become \xNN. */
#ifndef TOOLS_ESCAPE_H
#define TOOLS_ESCAPE_H

#include <jansson.h>
#include <stddef.h>
#include <stdio.h>

/* Writes `length` bytes of `text` to `out`, escaped for a terminal. */
void write_terminal_text(FILE *out, const char *text, size_t length);
/* Writes `length` bytes of `text` to `out`, escaped for the content or a quoted attribute of HTML or XML. */
void write_markup_text(FILE *out, const char *text, size_t length);
/* Returns `length` bytes of `text`, escaped for a terminal, as valid UTF-8 that the caller frees. Returns NULL if out
 * of memory. */
char *escape_text(const char *text, size_t length);
/* Returns a new JSON string with the escaped `text`, or NULL if out of memory. */
json_t *json_text(const char *text);

#endif
