/* Splits draws into segments, finds each segment's vertex range, and queues the segments. */
#include "device/state_binding.h"
#include "device/stream_binding.h"
#include "primitive/topology.h"
#include "resource/buffer.h"
#include "util/cpu.h"

#include <assert.h>
#include <string.h>

struct range {
    int64_t first, last;
};

static struct range intersect_ranges(struct range a, struct range b)
{
    return (struct range){a.first > b.first ? a.first : b.first, a.last < b.last ? a.last : b.last};
}

/* Returns the indices of the vertices that start within `stream`. */
static struct range get_stream_range(const struct hal_stream *stream)
{
    int64_t bytes = (int64_t)stream_get_size(stream), max_offset = bytes - 1 - stream->offset, stride = stream->stride,
            divider = stream_get_divider(stream);
    if (max_offset < 0 || !bytes || (!stride && stream->offset < 0))
        return (struct range){0, -1};
    if (!stride)
        return (struct range){0, UINT32_MAX};
    int64_t first = stream->offset < 0 ? (stride - 1 - stream->offset) / stride : 0, last = max_offset / stride;
    int64_t max_element = UINT32_MAX / divider;
    return (struct range){(first <= max_element ? first : max_element + 1) * divider,
                          ((last < max_element ? last : max_element) + 1) * divider - 1};
}

/* Returns the part of `requested` that lies within every stream that `pipeline` reads. Sets `selected` to the streams
 * of `layout`, in its order; a stream that is too short but is not read is replaced by zeros. */
static struct range select_streams(const struct hal_pipeline *pipeline, const struct bound_layout *layout,
                                   const struct hal_stream *streams, struct range requested,
                                   const struct hal_stream *selected[HAL_MAX_STREAMS])
{
    struct range available = intersect_ranges(requested, (struct range){0, UINT32_MAX - 1});
    for (unsigned i = 0; i < layout->stream_count; i++) {
        selected[i] = &streams[layout->source_index[i]];
        struct range range = get_stream_range(selected[i]);
        if (range.first <= requested.first && range.last >= requested.last)
            continue;
        if (hal_get_read_stream_mask(pipeline) >> layout->source_index[i] & 1)
            available = intersect_ranges(available, range);
        else
            selected[i] = &HAL_ZERO_STREAM;
    }
    return available;
}

/* Allocates a draw for `vertices` with the current state and no streams. Returns NULL if out of memory. */
static struct draw *create_draw(struct hal_device *device, struct range vertices)
{
    const struct bound_layout *layout = device->state.layout;
    struct draw *draw = pass_alloc(device, sizeof *draw + layout->stream_count * sizeof *draw->streams);
    if (!draw)
        return NULL;
    *draw = (struct draw){.state = device->state,
                          .first_vertex = (uint32_t)vertices.first,
                          .vertex_count = (uint32_t)(vertices.last - vertices.first + 1)};
    return draw;
}

static enum hal_result queue_segment(struct hal_device *device, const struct hal_pipeline *pipeline,
                                     const struct hal_geometry *geometry, uint32_t first, uint32_t primitive_count)
{
    const struct topology *topology = &topologies[geometry->topology];
    uint32_t first_index = first * topology->step, index_count = get_index_count(topology, primitive_count),
             fan_center_index = 0;
    struct range used = {first_index, first_index + index_count - 1};
    const void *indices = NULL;
    if (geometry->indices) {
        assert(geometry->index_bytes == 2 || geometry->index_bytes == 4);
        size_t size = geometry->index_bytes;
        indices = pass_copy(device, (const uint8_t *)geometry->indices + first_index * size, index_count * size);
        if (!indices)
            return HAL_OUT_OF_MEMORY;
        struct index_range range = device->kernels->find_index_range(indices, geometry->index_bytes, index_count);
        used = (struct range){range.min, range.max};
        memcpy(&fan_center_index, geometry->indices, size);
    }
    if (geometry->topology == HAL_TRIANGLE_FAN)
        used = (struct range){fan_center_index < used.first ? fan_center_index : used.first,
                              fan_center_index > used.last ? fan_center_index : used.last};

    const struct hal_stream *selected[HAL_MAX_STREAMS];
    struct range available = select_streams(pipeline, device->state.layout, geometry->streams, used, selected);
    if (available.first > available.last)
        return HAL_PARTIALLY_DRAWN;
    struct draw *draw = create_draw(device, available);
    if (!draw)
        return HAL_OUT_OF_MEMORY;
    draw->bounds = hal_rect_intersect(draw->state.raster->scissor, device->open_pass->targets.rect);
    draw->topology = geometry->topology;
    draw->first_primitive = first;
    draw->primitive_count = primitive_count;
    draw->first_index = first_index;
    draw->fan_center_index = fan_center_index;
    draw->indices = indices;
    draw->index_bytes = geometry->index_bytes;
    draw->has_out_of_bounds_indices = available.first != used.first || available.last != used.last;
    if (!bind_streams(device, draw, selected, index_count))
        return HAL_OUT_OF_MEMORY;
    if (geometry->edge_flags && draw->state.raster->fill == HAL_FILL_WIREFRAME) {
        draw->edge_flags = pass_copy(device, geometry->edge_flags + first, primitive_count);
        if (!draw->edge_flags)
            return HAL_OUT_OF_MEMORY;
    }
    pass_add_draw(device, draw);
    return draw->has_out_of_bounds_indices ? HAL_PARTIALLY_DRAWN : HAL_OK;
}

static bool can_draw_to_image(struct hal_image image, bool as_depth, uint32_t *samples)
{
    if (!image.surface)
        return true;
    uint32_t image_samples = hal_surface_get_params(image.surface)->samples;
    *samples = *samples ? *samples : image_samples;
    return hal_image_exists(image) && surface_is_renderable(image.surface) && image_samples == *samples &&
           surface_is_depth(image.surface) == as_depth;
}

static bool can_draw_to_targets(const struct hal_targets *targets)
{
    uint32_t samples = 0;
    bool drawable = can_draw_to_image(targets->depth, true, &samples);
    for (int i = 0; i < HAL_MAX_TARGETS; i++)
        drawable &= can_draw_to_image(targets->color[i], false, &samples);
    return drawable;
}

enum hal_result hal_draw(struct hal_device *device, const struct hal_pipeline *pipeline, unsigned changed_mask,
                         const struct hal_geometry *geometry)
{
    assert(cpu_get_float_mode() == device->float_mode);
    assert(geometry->topology <= HAL_TRIANGLE_FAN);
    device->dirty |= changed_mask;
    if (device->dirty & HAL_CHANGED_TARGETS && !can_draw_to_targets(&pipeline->targets))
        return HAL_UNSUPPORTED;
    if (!bind_textures(device, pipeline))
        return HAL_OUT_OF_MEMORY;

    const unsigned vertex_count = topologies[geometry->topology].vertex_count;
    const bool draws_lines = vertex_count == 2 || (vertex_count == 3 && pipeline->raster.fill == HAL_FILL_WIREFRAME);
    enum hal_result result = HAL_OK;
    for (uint32_t first = 0; first < geometry->primitive_count && result != HAL_OUT_OF_MEMORY;
         first += SEGMENT_PRIMITIVES) {
        if (device_is_cancelled(device))
            break;
        uint32_t remaining = geometry->primitive_count - first;
        enum hal_result segment_result = HAL_OUT_OF_MEMORY;
        if (pass_open(device, &pipeline->targets) && bind_state(device, pipeline, draws_lines))
            segment_result = queue_segment(device, pipeline, geometry, first,
                                           remaining < SEGMENT_PRIMITIVES ? remaining : SEGMENT_PRIMITIVES);
        result = segment_result > result ? segment_result : result;
    }
    if (pipeline->observer)
        hal_finish(device);
    return result;
}

bool hal_process_vertices(struct hal_device *device, const struct hal_pipeline *pipeline,
                          const struct hal_stream *streams, uint32_t first, uint32_t count,
                          struct hal_processed_vertex *out,
                          void (*trace_callback)(void *user, const struct hal_trace_value *value), void *user)
{
    assert(cpu_get_float_mode() == device->float_mode);
    /* A pass with no targets provides the memory for the bound state. */
    device->dirty = HAL_CHANGED_ALL;
    bool succeeded = bind_textures(device, pipeline) && pass_open(device, &(struct hal_targets){0}) &&
                     bind_state(device, pipeline, false);
    if (succeeded && count) {
        struct range requested = {first, (int64_t)first + count - 1};
        const struct hal_stream *selected[HAL_MAX_STREAMS];
        struct range available = select_streams(pipeline, device->state.layout, streams, requested, selected);
        bool in_bounds = available.first == requested.first && available.last == requested.last;
        struct draw *draw = in_bounds ? create_draw(device, requested) : NULL;
        succeeded = draw && bind_streams(device, draw, selected, count) &&
                    device->kernels->process_vertices(device->workers, draw,
                                                      &(struct vertex_request){out, trace_callback, user});
    }
    device->dirty = HAL_CHANGED_ALL;
    return succeeded;
}
