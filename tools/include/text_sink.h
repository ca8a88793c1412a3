/* A destination for text, so that one formatter serves both files and strings. */
#ifndef TOOLS_TEXT_SINK_H
#define TOOLS_TEXT_SINK_H

#include "byte_buffer.h"

#include <string.h>

/* Exactly one member is set. Write errors are left in ferror(`file`) or `buffer->failed`. */
struct text_sink {
    FILE *file; /* not locked: no other thread may use it during a write */
    struct byte_buffer *buffer;
};

/* Writes `length` bytes of `text` to `sink`. */
static inline void text_sink_write(struct text_sink sink, const char *text, size_t length)
{
    if (sink.file)
        fwrite_unlocked(text, 1, length, sink.file);
    else
        byte_buffer_append(sink.buffer, text, length);
}

/* Writes the NUL-terminated `text` to `sink`. */
static inline void text_sink_write_string(struct text_sink sink, const char *text)
{
    text_sink_write(sink, text, strlen(text));
}

#endif
