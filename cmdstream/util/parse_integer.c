#include "parse_integer.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>

const char *parse_uint32(const char *text, enum integer_syntax syntax, uint32_t *value)
{
    if (!isdigit((unsigned char)*text))
        return NULL;
    bool is_hex = syntax == INTEGER_DECIMAL_OR_HEX && text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
    char *end;
    unsigned long long number = strtoull(text, &end, is_hex ? 16 : 10);
    if (number > UINT32_MAX)
        return NULL;
    *value = (uint32_t)number;
    return end;
}
