/* The reduction passes. Each treats a capture as a sequence of units, such as draws or vertices, and copies the capture
 * without one range of them. */
#ifndef TOOLS_REDUCE_REDUCTION_PASSES_H
#define TOOLS_REDUCE_REDUCTION_PASSES_H

#include "capture_writer.h"
#include "dp2_builder.h"
#include "driver.h"

struct removal {
    uint64_t first, end; /* the units to remove; `end` is exclusive */
    uint64_t unit_count; /* the number of units visited so far */
    bool is_invalid;     /* the remaining commands cannot be expressed without the removed units */
    struct capture_writer *writer;
    struct driver *driver; /* a dry run of the surface records so far, for their formats */
    struct dp2_builder commands;
    struct byte_buffer scratch;
};

struct reduction_pass {
    /* Writes the remainder of `record` to `removal->writer`. Returns false, writing nothing, to keep it unchanged. */
    bool (*filter_record)(struct removal *removal, const struct capture_record *record);
    /* Subdivision stops above this number of chunks, since most of them are then required. */
    uint32_t max_chunk_count;
};

/* In the order of execution. The last element has no `filter_record`. */
extern const struct reduction_pass reduction_passes[];

#endif
