#include "escape.h"

#include "memory_limit.h"
#include "text_sink.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static bool is_printable(uint32_t code_point)
{
    static const struct {
        uint32_t first, last;
    } escaped_ranges[] = {
        {0x0000, 0x001f},       /* C0 controls */
        {0x007f, 0x009f},       /* DEL and C1 controls */
        {0x2028, 0x202e},       /* line breaks, and bidirectional embeddings */
        {0x2066, 0x2069},       /* bidirectional isolates */
        {0xd800, 0xdfff},       /* surrogates */
        {0xfffe, 0xffff},       /* not allowed in XML */
        {0x110000, UINT32_MAX}, /* past Unicode */
    };
    for (size_t i = 0; i < sizeof escaped_ranges / sizeof escaped_ranges[0]; i++) {
        if (code_point >= escaped_ranges[i].first && code_point <= escaped_ranges[i].last)
            return false;
    }
    return true;
}

/* Returns the length of the first UTF-8 character of `text`, or 0 if it must be escaped. */
static size_t get_printable_bytes(const uint8_t *text, size_t length)
{
    static const uint32_t min_code_points[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (text[0] < 0x80)
        return is_printable(text[0]);
    size_t bytes = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;
    if (text[0] < 0xc0 || text[0] >= 0xf8 || bytes > length)
        return 0;
    uint32_t code_point = text[0] & (0x7fu >> bytes);
    for (size_t i = 1; i < bytes; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code_point = code_point << 6 | (text[i] & 0x3f);
    }
    return code_point >= min_code_points[bytes] && is_printable(code_point) ? bytes : 0;
}

static void write_escaped_text(struct text_sink out, const char *text, size_t length, bool markup)
{
    static const char *const entities[256] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&#39;"};
    const uint8_t *cursor = (const uint8_t *)text;
    while (length > 0) {
        size_t bytes = get_printable_bytes(cursor, length);
        if (bytes == 0) {
            char escape[5];
            text_sink_write(out, escape, (size_t)snprintf(escape, sizeof escape, "\\x%02x", *cursor));
            bytes = 1;
        } else if (markup && entities[*cursor]) {
            text_sink_write_string(out, entities[*cursor]);
        } else {
            text_sink_write(out, (const char *)cursor, bytes);
        }
        cursor += bytes;
        length -= bytes;
    }
}

void write_terminal_text(FILE *out, const char *text, size_t length)
{
    flockfile(out);
    write_escaped_text((struct text_sink){.file = out}, text, length, false);
    funlockfile(out);
}

void write_markup_text(FILE *out, const char *text, size_t length)
{
    write_escaped_text((struct text_sink){.file = out}, text, length, true);
}

char *escape_text(const char *text, size_t length)
{
    struct byte_buffer copy = {0};
    write_escaped_text((struct text_sink){.buffer = &copy}, text, length, false);
    return memory_check_allocation(byte_buffer_detach_string(&copy));
}

json_t *json_text(const char *text)
{
    char *safe = escape_text(text, strlen(text));
    json_t *string = json_string(safe);
    free(safe);
    return string;
}
