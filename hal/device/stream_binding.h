/* Makes a queued draw's vertices independent of later writes, at a cost bounded by the vertices that it processes. */
#ifndef HAL_DEVICE_STREAM_BINDING_H
#define HAL_DEVICE_STREAM_BINDING_H

#include "device/device.h"

static inline uint32_t stream_get_divider(const struct hal_stream *stream)
{
    return stream->divider ? stream->divider : 1;
}

/* Returns the size in bytes of the buffer or memory of `stream`. */
static inline size_t stream_get_size(const struct hal_stream *stream)
{
    return stream->buffer ? hal_buffer_get_size(stream->buffer) : stream->memory_bytes;
}

/* Fills `draw->streams` from `streams`, which are in the order of the bound layout, retaining static buffers and
 * copying all other vertices. The vertex range, topology and `index_count` indices of `draw` must be set, and each
 * vertex of the range must start within each stream. Returns false if out of memory. */
bool bind_streams(struct hal_device *device, struct draw *draw, const struct hal_stream *const *streams,
                  uint32_t index_count);

#endif
