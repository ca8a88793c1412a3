/* Collects a job's primitives, in order, into bins. */
#ifndef HAL_PRIMITIVE_BINNER_H
#define HAL_PRIMITIVE_BINNER_H

#include "device/device.h"

struct binner {
    struct hal_device *device;
    struct arena *vertices, *primitives;
    struct bin **next_bin;
    struct primitive *first, *next, *end; /* of the open bin; `first` is NULL if there is none */
    bool failed;
};

/* Builds the bitmaps of the open bin, if any, and appends the bin to the job. Sets `binner->failed` if out of
 * memory. */
void binner_close_bin(struct binner *binner);
/* Closes the open bin and opens an empty one. Sets `binner->failed` and returns false if out of memory. */
bool binner_open_bin(struct binner *binner);

/* Ensures capacity for `count` primitives, at most BIN_PRIMITIVES, at `binner->next`. Returns false if out of
 * memory. */
static inline bool binner_reserve(struct binner *binner, ptrdiff_t count)
{
    return (binner->first && binner->end - binner->next >= count) || binner_open_bin(binner);
}

/* Allocates `bytes`, valid until the pass is retired. Sets `binner->failed` and returns NULL if out of memory. */
static inline void *binner_alloc_vertices(struct binner *binner, size_t bytes)
{
    void *memory = arena_alloc(binner->vertices, binner->device, bytes);
    binner->failed |= !memory;
    return memory;
}

/* Returns primitive `index` of `draw`, with the vertices `v` and the non-empty bounding box `box`. */
static inline struct primitive make_primitive(struct hal_rect box, uint32_t flags, uint32_t index,
                                              const struct vertex *const v[3], const struct draw *draw)
{
    uint32_t bbox_min = (uint32_t)(box.left | box.top << 16),
             bbox_max = (uint32_t)((box.right - 1) | (box.bottom - 1) << 16);
    return (struct primitive){
        bbox_min, bbox_max,           flags,
        index,    {v[0], v[1], v[2]}, draw->clear ? (const void *)draw->clear : draw->state.pixel};
}

#endif
