#include "util/blob.h"

#include "device/device.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifndef _WIN32
#include <sys/mman.h>
#endif

enum { ALIGNMENT = 64, HUGE_PAGE_BYTES = 2 << 20 };

/* The C library adds a header to each block, and rounds blocks from MMAP_THRESHOLD on up to whole pages. */
enum { MALLOC_OVERHEAD = 16, MMAP_THRESHOLD = 128 << 10, PAGE_BYTES = 4096 };

/* Immediately precedes the blob's data. */
struct blob_header {
    void *allocation;
    struct hal_budget *budget;
    size_t bytes, reference_count;
};

static struct blob_header *get_header(const void *memory)
{
    return (struct blob_header *)memory - 1;
}

bool hal_budget_charge(struct hal_budget *budget, uint64_t bytes, uint64_t tolerance_bytes)
{
    uint64_t used_bytes = atomic_fetch_add(&budget->used_bytes, bytes) + bytes;
    if (used_bytes <= budget->limit_bytes || used_bytes - budget->limit_bytes <= tolerance_bytes)
        return true;
    hal_budget_release(budget, bytes);
    budget->limit_reached = true;
    return false;
}

void hal_budget_release(struct hal_budget *budget, uint64_t bytes)
{
    assert(bytes <= budget->used_bytes);
    budget->used_bytes -= bytes;
}

void hal_budget_describe_failure(const struct hal_budget *budget, char *text, size_t text_bytes)
{
    if (budget && budget->limit_reached)
        snprintf(text, text_bytes, "the memory limit is %.6g MiB", (double)budget->limit_bytes / (1 << 20));
    else
        snprintf(text, text_bytes, "the operating system refused the allocation");
}

/* Huge pages avoid most page faults in a new render target, and most TLB misses in a large texture. */
static size_t get_huge_page_bytes(size_t bytes)
{
#ifdef MADV_HUGEPAGE
    if (bytes >= HUGE_PAGE_BYTES)
        return (bytes + HUGE_PAGE_BYTES / 2) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
#endif
    (void)bytes;
    return 0;
}

/* Returns the resident size of a block of `bytes` that is written in full. Padding before a huge page is not written.
 */
static size_t get_resident_bytes(size_t bytes)
{
    size_t huge_bytes = get_huge_page_bytes(bytes);
    size_t total =
        sizeof(struct blob_header) + ALIGNMENT + (bytes > huge_bytes ? bytes : huge_bytes) + BLOB_PADDING_BYTES;
    return total + (total < MMAP_THRESHOLD ? MALLOC_OVERHEAD : PAGE_BYTES);
}

static void release_from_budget(struct hal_budget *budget, size_t bytes)
{
    if (budget)
        hal_budget_release(budget, get_resident_bytes(bytes));
}

static void *allocate_blob(struct hal_budget *budget, size_t bytes, bool zeroed)
{
    if (bytes > SIZE_MAX / 2 || (budget && !hal_budget_charge(budget, get_resident_bytes(bytes), 0)))
        return NULL;
    size_t huge_bytes = get_huge_page_bytes(bytes);
    size_t alignment = huge_bytes ? HUGE_PAGE_BYTES : ALIGNMENT;
    size_t total =
        sizeof(struct blob_header) + alignment + (bytes > huge_bytes ? bytes : huge_bytes) + BLOB_PADDING_BYTES;
    /* calloc does not touch large allocations, so unused pages never become resident. */
    uint8_t *allocation = zeroed ? calloc(1, total) : malloc(total);
    if (!allocation) {
        release_from_budget(budget, bytes);
        if (budget)
            budget->limit_reached = false;
        return NULL;
    }
    uint8_t *memory = allocation + sizeof(struct blob_header);
    memory += -(uintptr_t)memory % alignment;
#ifdef MADV_HUGEPAGE
    if (huge_bytes)
        madvise(memory, huge_bytes, MADV_HUGEPAGE);
#endif
    *get_header(memory) = (struct blob_header){allocation, budget, bytes, 1};
    return memory;
}

void *hal_alloc(struct hal_device *device, size_t bytes)
{
    return allocate_blob(device->budget, bytes, true);
}

void *blob_alloc(struct hal_device *device, size_t bytes)
{
    return allocate_blob(device->budget, bytes, false);
}

void *blob_alloc_unbudgeted(size_t bytes)
{
    return allocate_blob(NULL, bytes, true);
}

void hal_free(void *memory)
{
    if (!memory || --get_header(memory)->reference_count)
        return;
    struct blob_header *header = get_header(memory);
    release_from_budget(header->budget, header->bytes);
    free(header->allocation);
}

void *blob_retain(void *memory)
{
    assert(!memory || get_header(memory)->reference_count > 0);
    if (memory)
        get_header(memory)->reference_count++;
    return memory;
}

bool blob_is_shared(const void *memory)
{
    return get_header(memory)->reference_count > 1;
}

size_t blob_get_size(const void *memory)
{
    return get_header(memory)->bytes;
}

void *blob_copy(struct hal_device *device, const void *memory)
{
    void *copy = blob_alloc(device, blob_get_size(memory));
    return copy ? memcpy(copy, memory, blob_get_size(memory)) : NULL;
}
