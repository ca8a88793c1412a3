/* Parses the unsigned integers of options, settings files and environment variables. */
#ifndef PARSE_INTEGER_H
#define PARSE_INTEGER_H

#include <stdint.h>

enum integer_syntax { INTEGER_DECIMAL, INTEGER_DECIMAL_OR_HEX /* hexadecimal after "0x" or "0X" */ };

/* Parses the number at the start of `text` into `value`, and returns the address of the next character. Returns NULL,
 * and leaves `value` unchanged, if `text` does not start with a digit or the number exceeds UINT32_MAX. */
const char *parse_uint32(const char *text, enum integer_syntax syntax, uint32_t *value);

#endif
