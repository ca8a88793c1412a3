#include "string_buffer.h"

#include "dp2_tokens.h"
#include "memory_limit.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

void string_append_va_list(struct string_buffer *buffer, const char *format, va_list arguments)
{
    assert(buffer->length < sizeof buffer->text);
    size_t capacity = sizeof buffer->text - buffer->length;
    int length = vsnprintf(buffer->text + buffer->length, capacity, format, arguments);
    if (length > 0)
        buffer->length += (size_t)length < capacity ? (size_t)length : capacity - 1;
}

const char *string_append(struct string_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    string_append_va_list(buffer, format, arguments);
    va_end(arguments);
    return buffer->text;
}

struct string_buffer string_format(const char *format, ...)
{
    struct string_buffer phrase = {.length = 0};
    va_list arguments;
    va_start(arguments, format);
    string_append_va_list(&phrase, format, arguments);
    va_end(arguments);
    return phrase;
}

struct string_buffer format_count(uint64_t count, const char *noun)
{
    return string_format("%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

struct string_buffer format_location(const struct driver_location *location)
{
    const char *token = dp2_tokens[location->opcode].name;
    struct string_buffer text = string_format("frame %u, record %" PRIu64, location->frame, location->record);
    if (location->in_token)
        string_append(&text, ", offset %u (%s)", location->offset, token ? token : "unknown token");
    return text;
}

char *string_format_alloc(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return memory_check_allocation(length < 0 ? NULL : text);
}
