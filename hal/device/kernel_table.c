#include "device/kernel_table.h"

#include "vertex/vertex_stage.h"

const struct kernels SIMD_NAME(kernels) = {
    LANES,
    BATCH_PIXELS,
    SIMD_NAME(find_index_range),
    SIMD_NAME(run_geometry_job),
    SIMD_NAME(run_tile),
    SIMD_NAME(process_vertices),
};
