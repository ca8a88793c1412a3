#include "device/stream_binding.h"

#include "resource/buffer.h"
#include "shader/program.h"

#include <assert.h>
#include <string.h>

/* Vertices are copied one by one if the stride exceeds their size by more than this factor. */
enum { MAX_STRIDE_RATIO = 4 };

/* Returns whether fixed function reads attribute `index` to compute the inputs of the pixel program. */
static bool is_fixed_function_input(const struct hal_pipeline *pipeline, enum hal_attribute_index index)
{
    const uint8_t *varyings = pipeline->pixel_shader.program->inputs;
    const struct hal_world *world = &pipeline->world;
    bool transforms = !pipeline->layout.screen_space;
    bool lit = transforms && pipeline->lighting.enabled && (varyings[HAL_SLOT_DIFFUSE] || varyings[HAL_SLOT_SPECULAR]);
    bool reads_normal = lit && pipeline->lighting.light_count;
    bool copies_fog = varyings[HAL_SLOT_FOG] && (!transforms || pipeline->camera.fog == HAL_FOG_FROM_VERTEX);
    for (unsigned i = 0; i < 8; i++) {
        const struct hal_texgen *texgen = &pipeline->texgen[i];
        if (!varyings[HAL_SLOT_TEXCOORD0 + i])
            continue;
        if (transforms && texgen->source != HAL_GEN_COPY)
            reads_normal |= texgen->source != HAL_GEN_POSITION;
        else if (index == HAL_IN_TEXCOORD0 + texgen->set)
            return true;
    }
    switch (index) {
    case HAL_IN_POSITION:
    case HAL_IN_POINT_SIZE: return true;
    case HAL_IN_POSITION2: return transforms && world->tween;
    case HAL_IN_BLEND_WEIGHTS: return transforms && world->blend_count > 1;
    case HAL_IN_BLEND_INDICES: return transforms && world->blend_count && world->indexed;
    case HAL_IN_NORMAL: return reads_normal;
    case HAL_IN_NORMAL2: return reads_normal && world->tween;
    case HAL_IN_DIFFUSE: return lit || varyings[HAL_SLOT_DIFFUSE];
    case HAL_IN_SPECULAR: return lit || varyings[HAL_SLOT_SPECULAR] || copies_fog;
    case HAL_IN_FOG: return copies_fog;
    default: return false;
    }
}

uint32_t hal_get_read_stream_mask(const struct hal_pipeline *pipeline)
{
    const struct hal_program *program = pipeline->vertex_shader.program;
    uint32_t stream_mask = 0;
    for (unsigned i = 0; i < HAL_MAX_ATTRIBUTES; i++) {
        struct hal_attribute attribute = pipeline->layout.attributes[i];
        if (attribute.type != HAL_ABSENT && (program ? program->inputs[i] : is_fixed_function_input(pipeline, i)))
            stream_mask |= 1u << attribute.stream;
    }
    return stream_mask;
}

/* Copies `bytes` from `source` to `dest`. Bytes at or after `source_end` read as 0. */
static inline void copy_zero_padded(uint8_t *dest, const uint8_t *source, const uint8_t *source_end, size_t bytes)
{
    assert(source < source_end);
    size_t available_bytes = (size_t)(source_end - source);
    if (bytes > available_bytes) {
        memset(dest + available_bytes, 0, bytes - available_bytes);
        bytes = available_bytes;
    }
    memcpy(dest, source, bytes);
}

/* Returns the vertex that the geometry job fetches for index `position`, or `first_vertex` if it is out of bounds. */
static uint32_t get_vertex_index(const struct draw *draw, uint32_t position)
{
    uint32_t index = draw->first_index + position;
    if (position == 0 && draw->topology == HAL_TRIANGLE_FAN)
        index = draw->fan_center_index;
    else if (draw->indices && draw->index_bytes == 2)
        index = ((const uint16_t *)draw->indices)[position];
    else if (draw->indices)
        index = ((const uint32_t *)draw->indices)[position];
    return index - draw->first_vertex < draw->vertex_count ? index : draw->first_vertex;
}

/* Replaces `stream` by a copy of one vertex for each index. Returns the bytes copied, or 0 if out of memory. */
static size_t gather_vertices(struct hal_device *device, const struct draw *draw, struct bound_stream *stream,
                              const uint8_t *source_end, uint32_t vertex_bytes, uint32_t index_count)
{
    size_t bytes = (size_t)index_count * vertex_bytes;
    uint8_t *copy = pass_alloc_vertices(device, bytes);
    if (!copy)
        return 0;
    struct bound_stream source = *stream;
    for (uint32_t i = 0; i < index_count; i++) {
        uint32_t index = get_vertex_index(draw, i);
        int64_t element = source.divider > 1 ? index / source.divider : index;
        copy_zero_padded(copy + (size_t)i * vertex_bytes, source.base + (source.offset + element * source.stride),
                         source_end, vertex_bytes);
    }
    *stream = (struct bound_stream){copy, -(int64_t)draw->first_vertex * vertex_bytes, vertex_bytes, 1, true};
    return bytes;
}

/* Replaces `stream` by a copy of the draw's vertex range. Returns the bytes copied, or 0 if out of memory. */
static size_t copy_vertex_range(struct hal_device *device, const struct draw *draw, struct bound_stream *stream,
                                const uint8_t *source_end, uint32_t vertex_bytes)
{
    int64_t first = draw->first_vertex / stream->divider;
    size_t count = (size_t)((draw->first_vertex + draw->vertex_count - 1) / stream->divider - first) + 1;
    uint32_t stride = stream->stride > MAX_STRIDE_RATIO * vertex_bytes ? vertex_bytes : stream->stride;
    size_t bytes = (count - 1) * stride + vertex_bytes;
    uint8_t *copy = pass_alloc_vertices(device, bytes);
    if (!copy)
        return 0;
    const uint8_t *source = stream->base + (stream->offset + first * stream->stride);
    if (stride == stream->stride)
        copy_zero_padded(copy, source, source_end, bytes);
    else
        for (size_t i = 0; i < count; i++)
            copy_zero_padded(copy + i * stride, source + i * stream->stride, source_end, vertex_bytes);
    *stream = (struct bound_stream){copy, -first * stride, stride, stream->divider};
    return bytes;
}

bool bind_streams(struct hal_device *device, struct draw *draw, const struct hal_stream *const *streams,
                  uint32_t index_count)
{
    const struct bound_layout *layout = draw->state.layout;
    for (unsigned i = 0; i < layout->stream_count; i++) {
        const struct hal_stream *source = streams[i];
        struct hal_buffer *buffer = source->buffer;
        struct bound_stream *stream = &draw->streams[i];
        *stream = (struct bound_stream){buffer ? buffer->bytes : source->memory, source->offset, source->stride,
                                        stream_get_divider(source)};
        const uint8_t *end = stream->base + stream_get_size(source);
        int64_t last_element = (draw->first_vertex + draw->vertex_count - 1) / stream->divider;
        const uint8_t *last_vertex = stream->base + (stream->offset + last_element * stream->stride);
        bool is_truncated = (size_t)(end - last_vertex) < layout->vertex_bytes[i];
        if (buffer && !buffer->copy_allowance_bytes && !is_truncated) {
            if (!pass_retain_vertex_buffer(device, i, buffer->bytes))
                return false;
            continue;
        }
        size_t copied_bytes = draw_is_sparse(draw, index_count) && stream->stride
                                  ? gather_vertices(device, draw, stream, end, layout->vertex_bytes[i], index_count)
                                  : copy_vertex_range(device, draw, stream, end, layout->vertex_bytes[i]);
        if (!copied_bytes)
            return false;
        if (buffer)
            buffer->copy_allowance_bytes -=
                copied_bytes < buffer->copy_allowance_bytes ? copied_bytes : buffer->copy_allowance_bytes;
    }
    return true;
}
