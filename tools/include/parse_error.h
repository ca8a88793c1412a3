/* Explains why a call cannot be split into tokens. */
#ifndef TOOLS_PARSE_ERROR_H
#define TOOLS_PARSE_ERROR_H

#include "dp2_tokens.h"
#include "string_buffer.h"

struct parse_error_info {
    bool has_previous_token;
    struct dp2_token previous_token;  /* points into the record */
    const char *cause;                /* "clear-padding" or "phase" if either explains it, otherwise NULL */
    struct string_buffer explanation; /* describes the previous token and the cause */
};

/* Fills `info` and returns true if `diagnostic` reports a call that cannot be parsed. Call it only in the diagnostic
 * callback. */
bool explain_parse_error(const struct driver_diagnostic *diagnostic, struct parse_error_info *info);
/* Returns the message of `diagnostic`, followed by the explanation if it reports a parse error. */
struct string_buffer format_diagnostic_message(const struct driver_diagnostic *diagnostic);

#endif
