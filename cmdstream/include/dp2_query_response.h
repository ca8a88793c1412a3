/* The layout of the responses that a driver writes over the command buffer, and a bounds-checked parser for them. */
#ifndef DP2_QUERY_RESPONSE_H
#define DP2_QUERY_RESPONSE_H

#include "dp2_tokens.h"

/* Starts a RESPONSEQUERY, which `count` query results follow, or a RESPONSECONTINUE. */
struct dp2_response_header {
    uint8_t opcode, reserved;
    uint16_t count;
    uint32_t total_bytes; /* including this header */
};

/* Precedes the data of one query result. */
struct dp2_query_result_header {
    uint32_t id, data_bytes;
};

struct dp2_query_result {
    struct dp2_query_result_header header;
    const uint8_t *data; /* points into the parser's buffer */
};

/* Iterates over the query results from `offset` to `end`, both in bytes from `buffer`. */
struct dp2_query_parser {
    const uint8_t *buffer;
    size_t offset, end;
};

/* Returns a parser for the RESPONSEQUERY at byte `offset` of the `size` bytes of `responses`; its `end` is the offset
 * of the next response. If no RESPONSEQUERY starts at `offset`, the parser has no results and its `end` is `size`. */
struct dp2_query_parser dp2_parse_query_response(const uint8_t *responses, size_t offset, size_t size);
/* Reads the next `result` and advances `parser`. Returns false at the end, or if the result is truncated. */
bool dp2_read_query_result(struct dp2_query_parser *parser, struct dp2_query_result *result);

#endif
