/* Growable arrays: of bytes, of text, and of any element type. */
#ifndef BYTE_BUFFER_H
#define BYTE_BUFFER_H

#include "allocator.h"
#include "dp2_error.h"

#include <stdint.h>

/* A zeroed buffer is empty, and uses malloc. */
struct byte_buffer {
    uint8_t *bytes;
    size_t size, capacity;
    bool failed; /* an allocation failed; the contents are intact, and appends fail until this flag is cleared */
    const struct allocator *allocator; /* may be NULL; must outlive `bytes` */
};

/* Appends `count` uninitialized bytes to `buffer` and returns their address, or NULL if `buffer` has failed. */
uint8_t *byte_buffer_extend(struct byte_buffer *buffer, size_t count);
/* Appends `count` bytes from `bytes`, or zeros if `bytes` is NULL. Returns false if `buffer` has failed. */
bool byte_buffer_append(struct byte_buffer *buffer, const void *bytes, size_t count);
/* Appends formatted text, without a terminator. No argument may point into `buffer`. Sets `failed` on failure. */
__attribute__((format(DP2_PRINTF, 2, 3))) void byte_buffer_printf(struct byte_buffer *buffer, const char *format, ...);
/* Returns the contents of `buffer` as a NUL-terminated string, which the caller frees with the buffer's allocator, or
 * NULL if `buffer` has failed. Leaves `buffer` empty in both cases. */
char *byte_buffer_detach_string(struct byte_buffer *buffer);
/* Frees the contents of `buffer` and clears `failed`. The buffer keeps its allocator and can be reused. */
void byte_buffer_free(struct byte_buffer *buffer);

/* Makes `items[count]` writable: reallocates the lvalue `items` from `allocator` and updates the size_t lvalue
 * `capacity`, if `count` has reached `capacity`. Returns false, and changes nothing, if out of memory. */
#define ARRAY_GROW(items, capacity, count, allocator) \
    array_reserve((void *)&(items), &(capacity), count, 1, sizeof *(items), allocator)

/* Reserves `extra_count` elements of `item_bytes` each after the first `count` of an array. `items_address` is the
 * address of the array's pointer, and `capacity` counts elements. Returns false if out of memory. */
bool array_reserve(void *items_address, size_t *capacity, size_t count, size_t extra_count, size_t item_bytes,
                   const struct allocator *allocator);

#endif
