/* The allocation callbacks of a container, through which the driver and the tools charge the memory budget. */
#ifndef ALLOCATOR_H
#define ALLOCATOR_H

#include <stdlib.h>

/* Wherever a pointer to an allocator is expected, NULL selects the C library's heap. */
struct allocator {
    void *(*allocate)(void *context, size_t bytes); /* returns zeroed memory aligned as by malloc, or NULL */
    void (*release)(void *memory);                  /* accepts NULL */
    void *context;
};

/* Returns `bytes` of zeroed memory from `allocator`, or NULL if out of memory. */
static inline void *allocator_allocate(const struct allocator *allocator, size_t bytes)
{
    return allocator ? allocator->allocate(allocator->context, bytes) : calloc(1, bytes);
}

/* Frees `memory`, which is NULL or came from `allocator`. */
static inline void allocator_release(const struct allocator *allocator, void *memory)
{
    if (allocator)
        allocator->release(memory);
    else
        free(memory);
}

#endif
