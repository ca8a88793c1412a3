#include "dp2_query_response.h"

#include <string.h>

struct dp2_query_parser dp2_parse_query_response(const uint8_t *responses, size_t offset, size_t size)
{
    struct dp2_response_header header;
    if (size - offset < sizeof header || responses[offset] != DP2_OP_RESPONSEQUERY)
        return (struct dp2_query_parser){responses, size, size};
    memcpy(&header, responses + offset, sizeof header);
    bool is_size_valid = header.total_bytes >= sizeof header && header.total_bytes <= size - offset;
    return (struct dp2_query_parser){responses, offset + sizeof header,
                                     is_size_valid ? offset + header.total_bytes : size};
}

bool dp2_read_query_result(struct dp2_query_parser *parser, struct dp2_query_result *result)
{
    size_t data_offset = parser->offset + sizeof result->header;
    if (data_offset > parser->end)
        return false;
    memcpy(&result->header, parser->buffer + parser->offset, sizeof result->header);
    if (result->header.data_bytes > parser->end - data_offset)
        return false;
    result->data = parser->buffer + data_offset;
    parser->offset = data_offset + result->header.data_bytes;
    return true;
}
