/* The entry points of one instruction set's code. */
#ifndef HAL_DEVICE_KERNEL_TABLE_H
#define HAL_DEVICE_KERNEL_TABLE_H

#include "device/device.h"
#include "simd/simd.h"

/* Returns the minimum and maximum of `count` aligned `indices` of `index_bytes` (2 or 4) each. */
struct index_range SIMD_NAME(find_index_range)(const void *indices, unsigned index_bytes, uint32_t count);
/* Processes the draws of `job` into `job->bins`, in the arenas of `worker`. Returns false if out of memory. */
bool SIMD_NAME(run_geometry_job)(struct worker *worker, const struct pass *pass, struct job *job);
/* Renders the tile of `pass` whose row-major index is `task`. Returns false if out of memory. */
bool SIMD_NAME(run_tile)(struct worker *worker, const struct pass *pass, unsigned task);

/* Below this magnitude, a product of coordinates computed modulo 2^32 is exact. Above it, a float estimate is used. */
#define EXACT_LIMIT 1e9f

/* Returns twice the signed area of the triangle with the edges (`x1`, `y1`) and (`x2`, `y2`), positive if clockwise.
 * The sign is always exact. */
INLINE vf compute_doubled_area(vi x1, vi y1, vi x2, vi y2)
{
    vf estimate = i_to_float(x1) * i_to_float(y2) - i_to_float(x2) * i_to_float(y1);
    vi exact = i_wrap_sub(i_wrap_mul(x1, y2), i_wrap_mul(x2, y1));
    return f_select(f_less(f_abs(estimate), f_splat(EXACT_LIMIT)), i_to_float(exact), estimate);
}

#endif
