/* The software GPU: its threads, instruction set and memory budget. A device and the objects created from it must be
 * used by one thread at a time. */
#ifndef HAL_DEVICE_H
#define HAL_DEVICE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum hal_isa { HAL_ISA_BEST, HAL_ISA_BASELINE, HAL_ISA_AVX2, HAL_ISA_AVX512 };

enum { HAL_MAX_THREADS = 256 };

/* Stored in golden files and tests/pinned/frame-hashes.txt. Increment it when a commit changes a rendered pixel. */
enum { HAL_RENDERER_REVISION = 2 };

/* In order of severity, so the result of several operations is their maximum. */
enum hal_result {
    HAL_OK,
    HAL_PARTIALLY_DRAWN, /* primitives with a vertex outside its stream were dropped; all later values are failures */
    HAL_INVALID_PARAMETER,
    HAL_LIMIT_EXCEEDED,
    HAL_OUT_OF_BOUNDS,    /* the surface has no such face, level or box */
    HAL_BUFFER_TOO_SMALL, /* a pitch or the byte count is too small for the box */
    HAL_UNSUPPORTED,      /* the operation does not support these formats or sample counts */
    HAL_OUT_OF_MEMORY
};

/* In pixels. `right` and `bottom` are exclusive. */
struct hal_rect {
    int32_t left, top, right, bottom;
};

/* A memory limit, which several devices may share. */
struct hal_budget {
    uint64_t limit_bytes;
    _Atomic uint64_t used_bytes;
    _Atomic bool limit_reached; /* whether `limit_bytes`, and not the system, caused the latest allocation failure */
};

/* Adds `bytes` to `budget->used_bytes`. If the sum would exceed the limit by more than `tolerance_bytes`, adds nothing,
 * sets `budget->limit_reached` and returns false. */
bool hal_budget_charge(struct hal_budget *budget, uint64_t bytes, uint64_t tolerance_bytes);
/* Subtracts `bytes`, which must have been charged, from `budget->used_bytes`. */
void hal_budget_release(struct hal_budget *budget, uint64_t bytes);
/* Writes the cause of the latest allocation failure to `text`: the limit of `budget`, which may be NULL, or the system.
 */
void hal_budget_describe_failure(const struct hal_budget *budget, char *text, size_t text_bytes);

struct hal_device_params {
    enum hal_isa isa;
    unsigned threads;          /* including the caller's thread; 0 for one per CPU */
    struct hal_budget *budget; /* must outlive the device; NULL for no limit */
};

struct hal_device;

/* Returns true if the CPU supports `isa`. HAL_ISA_BEST and HAL_ISA_BASELINE are always supported. */
bool hal_isa_is_supported(enum hal_isa isa);
/* Returns the number of CPUs that this process may run on, at least 1. */
unsigned hal_get_cpu_count(void);

/* Creates a device with at most HAL_MAX_THREADS threads. NULL if out of memory or the CPU lacks `params->isa`. */
struct hal_device *hal_device_create(const struct hal_device_params *params);
/* Finishes the queued work of `device`, stops its threads and frees it. Accepts NULL. */
void hal_device_destroy(struct hal_device *device);
/* Returns the instruction set that `device` uses, never HAL_ISA_BEST. */
enum hal_isa hal_device_get_isa(const struct hal_device *device);
/* Returns the number of threads that `device` uses, including the caller's. */
unsigned hal_device_get_thread_count(const struct hal_device *device);

/* Starts rendering the queued draws and clears of `device`. Surface reads and writes synchronize implicitly. */
void hal_flush(struct hal_device *device);
/* Waits until all queued work of `device` is complete. */
void hal_finish(struct hal_device *device);
/* Returns true if a worker of `device` ran out of memory and dropped queued work since the last call. */
bool hal_check_lost_work(struct hal_device *device);

/* Allocates `bytes` of zeroed memory, aligned to 64 bytes and charged to the budget of `device`. Returns NULL if the
 * budget or the system is out of memory. Thread-safe. */
void *hal_alloc(struct hal_device *device, size_t bytes);
/* Releases a reference to `memory` from hal_alloc, and frees it after the last one. Accepts NULL. Thread-safe. */
void hal_free(void *memory);

/* Sets the calling thread to round to nearest and treat denormals as zero, and returns the previous mode. All HAL
 * calls, and all other arithmetic that affects pixels, must run in this mode. */
uint64_t hal_float_mode_enter(void);
/* Restores `saved_mode`, a result of hal_float_mode_enter. */
void hal_float_mode_leave(uint64_t saved_mode);

/* Returns the intersection of `a` and `b`, which may be empty. */
static inline struct hal_rect hal_rect_intersect(struct hal_rect a, struct hal_rect b)
{
    return (struct hal_rect){a.left > b.left ? a.left : b.left, a.top > b.top ? a.top : b.top,
                             a.right < b.right ? a.right : b.right, a.bottom < b.bottom ? a.bottom : b.bottom};
}

static inline bool hal_rect_is_empty(struct hal_rect rect)
{
    return rect.left >= rect.right || rect.top >= rect.bottom;
}

#endif
