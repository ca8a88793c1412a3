/* Allocation in the tools. Memory whose size depends on a capture is charged to the driver's budget. Failures are
 * counted, so that a job with many small allocations can check once, at its end. Any thread may call these
 * functions. */
#ifndef TOOLS_MEMORY_LIMIT_H
#define TOOLS_MEMORY_LIMIT_H

#include "byte_buffer.h"
#include "hal_device.h"
#include "string_buffer.h"

#include <stdio.h>

/* Charges all later allocations, including those of jansson, to `budget`, which must outlive them. Call it before any
 * charge; until then there is no limit. */
void memory_set_budget(struct hal_budget *budget);
/* Reserves `bytes` from the budget. If that exceeds the limit, calls memory_count_failure and returns false. */
bool memory_charge(size_t bytes);
/* Returns `bytes`, which memory_charge reserved, to the budget. */
void memory_release(size_t bytes);

/* Allocates `bytes` of zeroed memory, and charges them and the allocator's overhead to the budget. On failure, calls
 * memory_count_failure and returns NULL. */
void *memory_alloc(size_t bytes);
/* Frees `allocation`, which is NULL or came from memory_alloc, and returns its size to the budget. */
void memory_free(void *allocation);
/* memory_alloc and memory_free, for a container. */
extern const struct allocator memory_allocator;

/* The message for an allocation failure. The command line prints memory_describe_failure after it, at exit. */
#define MEMORY_MESSAGE "out of memory"
/* Returns MEMORY_MESSAGE with the cause of the latest allocation failure: --max-memory or the operating system. */
struct string_buffer memory_describe_failure(void);

/* Counts an allocation failure, sets errno to ENOMEM and returns false. */
bool memory_count_failure(void);
/* Returns `allocation`, after counting it as refused by the operating system if it is NULL. */
void *memory_check_allocation(void *allocation);
/* Returns the number of allocation failures in this process. */
unsigned memory_get_failure_count(void);

#endif
