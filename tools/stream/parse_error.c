#include "parse_error.h"

/* Returns whether the call parses completely if each CLEAR with no rectangles lacks its unread RECT. Sets
 * `first_offset` to the offset of the first such CLEAR. */
static bool parses_without_clear_padding(struct dp2_parser parser, uint32_t *first_offset)
{
    const uint32_t short_clear_bytes = DP2_TOKEN_HEADER_BYTES + sizeof(struct dp2_clear);
    bool found = false;
    for (struct dp2_token token;;) {
        const uint8_t *header = parser.commands + parser.offset;
        if (parser.bytes - parser.offset >= short_clear_bytes && header[0] == DP2_OP_CLEAR &&
            dp2_load16(header + 2) == 0) {
            *first_offset = found ? *first_offset : parser.offset;
            found = true;
            parser.offset += short_clear_bytes;
        } else if (!dp2_parse_next_token(&parser, &token)) {
            return found && !dp2_parser_has_error(&parser);
        }
    }
}

static bool parses_with_phase(struct dp2_parser parser, uint32_t phase)
{
    parser.phase = phase;
    for (struct dp2_token token; dp2_parse_next_token(&parser, &token);)
        continue;
    return !dp2_parser_has_error(&parser);
}

/* Returns the cause's identifier, or NULL. */
static const char *guess_cause(struct dp2_parser start, struct string_buffer *explanation)
{
    uint32_t clear_offset = 0;
    if (parses_without_clear_padding(start, &clear_offset)) {
        string_append(explanation,
                      "the call parses completely if the zero-rectangle CLEAR at offset %u lacks its 16 bytes of "
                      "padding",
                      clear_offset);
        return "clear-padding";
    }
    static const uint32_t phase_offsets[] = {2, 1, 3};
    for (size_t i = 0; i < sizeof phase_offsets / sizeof *phase_offsets; i++) {
        uint32_t phase = (start.phase + phase_offsets[i]) % 4;
        if (parses_with_phase(start, phase)) {
            string_append(explanation, "the call parses completely if its phase is %u instead of %u", phase,
                          start.phase);
            return "phase";
        }
    }
    string_append(explanation, "neither a zero-rectangle CLEAR without its padding nor another phase explains it");
    return NULL;
}

bool explain_parse_error(const struct driver_diagnostic *diagnostic, struct parse_error_info *info)
{
    if (diagnostic->id != DRIVER_UNPARSED || !diagnostic->record || diagnostic->record->tag != CAPTURE_DP2)
        return false;
    *info = (struct parse_error_info){0};
    struct dp2_parser start = dp2_make_call_parser(diagnostic->record), parser = start;
    for (struct dp2_token token; dp2_parse_next_token(&parser, &token); info->has_previous_token = true)
        info->previous_token = token;

    if (info->has_previous_token)
        string_append(&info->explanation, "the previous token is %s at offset %u; ",
                      dp2_tokens[info->previous_token.opcode].name, info->previous_token.offset);
    else
        string_append(&info->explanation, "this is the call's first token; ");
    info->cause = guess_cause(start, &info->explanation);
    return true;
}

struct string_buffer format_diagnostic_message(const struct driver_diagnostic *diagnostic)
{
    struct string_buffer message = string_format("%s", diagnostic->message);
    struct parse_error_info info;
    if (explain_parse_error(diagnostic, &info))
        string_append(&message, "; %s", info.explanation.text);
    return message;
}
