/* The limit on one frame's work: the driver's weights, in the units of hal_work.h, and the check. A weight may depend
 * only on the records, so that seeking and snapshots do not change a frame's count. */
#ifndef DRIVER_DISPATCH_WORK_LIMIT_H
#define DRIVER_DISPATCH_WORK_LIMIT_H

#include "dispatch/driver_private.h"
#include "driver_work.h"

enum {
    WORK_PER_RECORD = 4096,
    WORK_PER_CONTEXT = 1 << 20,
    WORK_PER_COMMAND_BYTE = 256,
    WORK_PER_STATE_SET_BYTE = 64,
    WORK_PER_DEFINITION_LOAD = 1 << 16, /* the constants that selecting a DirectX 8 shader sets */
    WORK_PER_LOWERED_INSTRUCTION = 1 << 14,
    WORK_PER_INSTANCE = 1 << 15,
    WORK_PER_PRIMITIVE = 1024,
    WORK_PER_TILE = 4096, /* of the targets, each time that drawing to them resumes */
    WORK_PER_CLEAR_RECT = 4096,
    WORK_PER_N_PATCH = 1 << 13,
    WORK_PER_CONTROL_POINT = 1024, /* of each attribute of a rectangular or triangular patch */
    WORK_PER_INTERPOLATION = 128,  /* of one attribute of a generated vertex */
    WORK_PER_DISPLACEMENT = 1024,
    WORK_PER_GLYPH = 1 << 14,
    /* For each byte of a surface. */
    WORK_TO_ALLOCATE = 16,
    WORK_TO_CLEAR = 4,
    WORK_TO_COPY = 16,
    WORK_TO_MIPMAP = 32,
    WORK_TO_STRETCH = 128,
    WORK_TO_TRANSPOSE = 512,
    WORK_TO_ENCODE = 1024,
    WORK_TO_SEARCH_PALETTE = 16384,
};

/* Reports that the limit is exceeded, as a fatal diagnostic. Returns false. */
__attribute__((cold)) bool drv_report_work_limit(struct driver *driver);

/* Adds `work` to the frame's count. False, after a fatal diagnostic, if the count so far exceeds the limit. */
static inline bool drv_count_work(struct driver *driver, uint64_t work)
{
    driver->work->caller_count += work;
    return !hal_is_over_work_limit(driver->work) || drv_report_work_limit(driver);
}

/* Completes the count for the queued draws, and checks it. Fails as drv_count_work does. */
bool drv_check_work(struct driver *driver);

/* Returns the work, for each byte, that a blit from format `source` spends on encoding format `dest`. */
unsigned drv_get_encoding_work(const struct hal_format *dest, const struct hal_format *source);

/* The next four functions count no image work in a dry run. Each returns false, after a fatal diagnostic, if the limit
 * is exceeded. */

/* Counts `weight` for each byte of `rect`, clipped to `image`, in up to `slice_count` slices or samples. */
bool drv_count_rect_work(struct driver *driver, struct hal_image image, struct hal_rect rect, uint32_t slice_count,
                         unsigned weight);
/* Counts `weight` for each byte of the buffer `root`, or of level 0 of all its faces. */
bool drv_count_surface_work(struct driver *driver, const struct surface *root, unsigned weight);
/* Counts the generation of every smaller level of `root`. */
bool drv_count_mipmap_work(struct driver *driver, const struct surface *root);
/* Counts a visit to each tile of `targets`, if they are not the latest targets or `pass_is_open` was cleared. */
bool drv_count_pass_work(struct driver *driver, const struct bound_targets *targets);

/* Counts the lowering of the variant of `shader` that was just selected, unless it was also the last one selected for
 * `kind`. Fails as drv_count_work does. */
bool drv_count_variant_work(struct driver *driver, enum driver_program_kind kind, const struct shader *shader);

#endif
