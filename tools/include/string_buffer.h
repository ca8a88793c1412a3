/* String formatting. */
#ifndef TOOLS_STRING_BUFFER_H
#define TOOLS_STRING_BUFFER_H

#include "driver_diagnostic.h"

#include <stdarg.h>
#include <stddef.h>

#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

/* A NUL-terminated string, truncated to fit. Starts zeroed. */
struct string_buffer {
    char text[512];
    size_t length;
};

/* Appends printf-style text to `buffer`, and returns its whole text. */
PRINTF_LIKE(2) const char *string_append(struct string_buffer *buffer, const char *format, ...);
/* Appends `format` with `arguments` to `buffer`, as vprintf formats them. */
__attribute__((format(printf, 2, 0))) void string_append_va_list(struct string_buffer *buffer, const char *format,
                                                                 va_list arguments);
/* Returns a buffer with printf-style text. */
PRINTF_LIKE(1) struct string_buffer string_format(const char *format, ...);

/* Evaluates to printf-style text that is valid until the end of the enclosing block. */
#define FORMAT_STRING(...) string_append(&(struct string_buffer){.length = 0}, __VA_ARGS__)

/* Returns `count` and `noun` in the singular or plural: "1 frame", "2 frames". */
struct string_buffer format_count(uint64_t count, const char *noun);
/* Returns `location` as text like "frame 2, record 31, offset 12 (CLEAR)". */
struct string_buffer format_location(const struct driver_location *location);

/* Returns printf-style text of any length, such as a path, which the caller frees. Returns NULL if out of memory. */
PRINTF_LIKE(1) char *string_format_alloc(const char *format, ...);

#endif
