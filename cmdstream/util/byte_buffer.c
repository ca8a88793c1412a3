#include "byte_buffer.h"

#include <assert.h>
#include <stdarg.h>
#include <string.h>

enum { MIN_CAPACITY_BYTES = 256 };

static void *reallocate(const struct allocator *allocator, void *memory, size_t used_bytes, size_t new_bytes)
{
    if (!allocator)
        return realloc(memory, new_bytes);
    void *resized = allocator_allocate(allocator, new_bytes);
    if (resized && memory) {
        memcpy(resized, memory, used_bytes);
        allocator_release(allocator, memory);
    }
    return resized;
}

bool array_reserve(void *items_address, size_t *capacity, size_t count, size_t extra_count, size_t item_bytes,
                   const struct allocator *allocator)
{
    assert(count <= *capacity);
    if (*capacity && extra_count <= *capacity - count)
        return true;
    size_t max_count = SIZE_MAX / 2 / item_bytes;
    if (count > max_count || extra_count > max_count - count)
        return false;
    size_t new_capacity = *capacity ? *capacity + *capacity / 2 : (MIN_CAPACITY_BYTES - 1) / item_bytes + 1;
    if (new_capacity < count + extra_count)
        new_capacity = count + extra_count;
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = reallocate(allocator, items, count * item_bytes, new_capacity * item_bytes);
    if (!items)
        return false;
    memcpy(items_address, &items, sizeof items);
    *capacity = new_capacity;
    return true;
}

uint8_t *byte_buffer_extend(struct byte_buffer *buffer, size_t count)
{
    if (!buffer->failed && (!buffer->bytes || count > buffer->capacity - buffer->size))
        buffer->failed =
            !array_reserve((void *)&buffer->bytes, &buffer->capacity, buffer->size, count, 1, buffer->allocator);
    if (buffer->failed)
        return NULL;
    buffer->size += count;
    return buffer->bytes + buffer->size - count;
}

bool byte_buffer_append(struct byte_buffer *buffer, const void *bytes, size_t count)
{
    uint8_t *destination = byte_buffer_extend(buffer, count);
    if (destination && bytes)
        memcpy(destination, bytes, count);
    else if (destination)
        memset(destination, 0, count);
    return destination;
}

void byte_buffer_printf(struct byte_buffer *buffer, const char *format, ...)
{
    /* The first pass writes into the spare capacity, and a second is needed only if the text does not fit. */
    size_t length = 0, spare_bytes;
    do {
        char *destination = (char *)byte_buffer_extend(buffer, length + 1);
        if (!destination)
            return;
        buffer->size -= length + 1;
        spare_bytes = buffer->capacity - buffer->size;
        va_list arguments;
        va_start(arguments, format);
        int result = vsnprintf(destination, spare_bytes, format, arguments);
        va_end(arguments);
        buffer->failed = result < 0;
        length = result < 0 ? 0 : (size_t)result;
    } while (length >= spare_bytes);
    buffer->size += length;
}

char *byte_buffer_detach_string(struct byte_buffer *buffer)
{
    char *text = byte_buffer_append(buffer, "", 1) ? (char *)buffer->bytes : NULL;
    if (text)
        buffer->bytes = NULL;
    byte_buffer_free(buffer);
    return text;
}

void byte_buffer_free(struct byte_buffer *buffer)
{
    allocator_release(buffer->allocator, buffer->bytes);
    *buffer = (struct byte_buffer){.allocator = buffer->allocator};
}
