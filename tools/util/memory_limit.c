#include "memory_limit.h"

#include <errno.h>
#include <jansson.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum {
    MALLOC_OVERHEAD = 16,
    /* memory_alloc may exceed the limit by this, so that reaching the limit can still be reported. */
    REPORT_RESERVE_BYTES = 1 << 20,
};

static struct hal_budget *shared_budget = &(struct hal_budget){.limit_bytes = UINT64_MAX};
static atomic_uint failure_count;

void memory_set_budget(struct hal_budget *budget)
{
    shared_budget = budget;
    json_set_alloc_funcs(memory_alloc, memory_free);
}

bool memory_charge(size_t bytes)
{
    return hal_budget_charge(shared_budget, bytes, 0) || memory_count_failure();
}

void memory_release(size_t bytes)
{
    hal_budget_release(shared_budget, bytes);
}

static size_t get_resident_bytes(void *allocation)
{
    return allocation ? malloc_usable_size(allocation) + MALLOC_OVERHEAD : 0;
}

void *memory_alloc(size_t bytes)
{
    if (!hal_budget_charge(shared_budget, bytes, REPORT_RESERVE_BYTES)) {
        memory_count_failure();
        return NULL;
    }
    void *allocation = memory_check_allocation(calloc(1, bytes));
    shared_budget->used_bytes += (uint64_t)get_resident_bytes(allocation) - bytes;
    return allocation;
}

void memory_free(void *allocation)
{
    memory_release(get_resident_bytes(allocation));
    free(allocation);
}

static void *allocate_for_container(void *context, size_t bytes)
{
    (void)context;
    return memory_alloc(bytes);
}

const struct allocator memory_allocator = {allocate_for_container, memory_free};

struct string_buffer memory_describe_failure(void)
{
    char cause[64];
    hal_budget_describe_failure(shared_budget, cause, sizeof cause);
    return string_format(MEMORY_MESSAGE "; %s%s", cause, shared_budget->limit_reached ? " (see --max-memory)" : "");
}

bool memory_count_failure(void)
{
    failure_count++;
    errno = ENOMEM;
    return false;
}

void *memory_check_allocation(void *allocation)
{
    if (!allocation) {
        shared_budget->limit_reached = false;
        memory_count_failure();
    }
    return allocation;
}

unsigned memory_get_failure_count(void)
{
    return failure_count;
}
