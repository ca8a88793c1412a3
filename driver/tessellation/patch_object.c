#include "tessellation/patch_object.h"

#include "dispatch/token_handlers.h"
#include "dispatch/work_limit.h"
#include "tessellation/control_net.h"

enum { MAX_CONTROL_VERTICES = 1 << 18, MAX_PATCH_BYTES = 1 << 29 };

/* The control vertices' indices in the streams: `row_length` consecutive vertices, then the next row. */
struct vertex_range {
    uint64_t first;
    uint32_t row_length, row_stride;
};

void drv_release_patch_object(struct patch_object *object)
{
    assert(!object || object->reference_count > 0);
    if (object && !--object->reference_count)
        hal_free(object);
}

void drv_delete_patch(struct driver_context *context, uint32_t handle)
{
    struct patch_object **slot = hash_map_find(&context->heap.patches, handle);
    if (slot)
        drv_release_patch_object(*slot);
    hash_map_remove(&context->heap.patches, (void *)slot);
}

static bool validate_basis(struct driver *driver, const struct patch_object *header)
{
    if (header->degree < 1 || header->degree == 4 || header->degree > MAX_PATCH_DEGREE)
        return drv_report(driver, DRIVER_BAD_VALUE, "the patch's degree is %u; expected 1, 2, 3 or 5", header->degree);
    if (header->edge_count == 3 && header->basis != DP2_BASIS_BEZIER)
        return drv_report(driver, DRIVER_BAD_VALUE, "the triangular patch's basis is %u; expected 0 (BEZIER)",
                          header->basis);
    if (header->basis > DP2_BASIS_CATMULL_ROM)
        return drv_report(driver, DRIVER_BAD_VALUE, "the patch's basis is %u; expected 0 to 2", header->basis);
    return header->basis != DP2_BASIS_CATMULL_ROM || header->degree != 2 ||
           drv_report(driver, DRIVER_BAD_VALUE, "the Catmull-Rom patch's degree is 2; expected 1, 3 or 5");
}

static bool decode_rect_info(struct driver *driver, const uint8_t *bytes, struct patch_object *header,
                             struct vertex_range *range)
{
    struct dp2_rect_patch info;
    memcpy(&info, bytes, sizeof info);
    *range = (struct vertex_range){(uint64_t)info.y * info.stride + info.x, info.width, info.stride};
    header->basis = info.basis;
    header->degree = info.degree;
    header->width = info.width;
    header->height = info.height;
    header->vertex_count = info.width * info.height;
    if (!validate_basis(driver, header))
        return false;
    if (info.width <= info.degree || info.height <= info.degree ||
        (uint64_t)info.width * info.height > MAX_CONTROL_VERTICES)
        return drv_report(driver, DRIVER_BAD_VALUE,
                          "the patch's width and height are %u and %u; expected each above the degree, %u, and at most "
                          "%d vertices",
                          info.width, info.height, info.degree, MAX_CONTROL_VERTICES);
    return true;
}

static bool decode_triangle_info(struct driver *driver, const uint8_t *bytes, struct patch_object *header,
                                 struct vertex_range *range)
{
    struct dp2_tri_patch info;
    memcpy(&info, bytes, sizeof info);
    *range = (struct vertex_range){info.start, info.vertices};
    header->basis = info.basis;
    header->degree = info.degree;
    header->vertex_count = info.vertices;
    return validate_basis(driver, header) &&
           (info.vertices == drv_count_triangle_points(info.degree) ||
            drv_report(driver, DRIVER_BAD_VALUE, "the patch has %u vertices; expected %u for degree %u", info.vertices,
                       drv_count_triangle_points(info.degree), info.degree));
}

/* Returns the byte offset in `stream` of control vertex `index`, or UINT64_MAX if that overflows. */
static uint64_t get_vertex_offset(const struct hal_stream *stream, struct vertex_range range, uint32_t index)
{
    uint64_t offset = (uint64_t)(index / range.row_length) * range.row_stride + index % range.row_length;
    bool overflows = __builtin_add_overflow(offset, range.first, &offset) ||
                     __builtin_mul_overflow(offset, stream->stride, &offset) ||
                     __builtin_add_overflow(offset, stream->offset, &offset);
    return overflows ? UINT64_MAX : offset;
}

/* Sets `stream` to the memory of stream `index`. Returns false if the stream is unbound, or after a diagnostic. */
static bool map_stream(struct driver *driver, unsigned index, struct hal_stream *stream)
{
    const struct driver_stream *bound = &driver->context->state.streams[index];
    if (bound->user_memory)
        return drv_find_call_vertices(driver, bound->stride, stream);
    struct surface *buffer = drv_find_surface(driver, drv_get_space(driver), bound->buffer);
    if (!buffer || !buffer->info.buffer)
        return false;
    drv_prepare_read(driver, buffer);
    *stream = (struct hal_stream){.memory = hal_buffer_map_for_read(buffer->info.buffer),
                                  .memory_bytes = hal_buffer_get_size(buffer->info.buffer),
                                  .offset = bound->offset,
                                  .stride = bound->stride};
    return stream->memory || drv_report_out_of_memory(driver, "a buffer");
}

/* Maps the streams that the current layout declares, and assigns each a part of the vertices of `header`. Returns
 * false, after a diagnostic, if there is no layout or a position is outside its stream. */
static bool find_control_streams(struct driver *driver, struct patch_object *header, struct vertex_range range,
                                 struct hal_stream streams[HAL_MAX_STREAMS])
{
    struct dp2_vertex_layout scratch;
    const struct dp2_vertex_layout *layout =
        drv_get_declared_layout(driver, (struct vertex_source){FROM_STREAMS}, &scratch);
    if (!layout)
        return false;
    FOR_EACH_BIT(i, layout->stream_mask)
    {
        header->stream_offsets[i] = header->vertex_bytes;
        header->stream_bytes[i] = map_stream(driver, i, &streams[i]) ? layout->stream_bytes[i] : 0;
        header->vertex_bytes += header->stream_bytes[i];
    }
    for (unsigned i = 0; i < layout->count; i++) {
        unsigned stream = layout->elements[i].stream;
        if (layout->inputs[i] != DP2_INPUT_POSITION || layout->elements[i].type == DP2_DECL_UNUSED)
            continue;
        if (!header->stream_bytes[stream])
            return drv_report(driver, DRIVER_UNBOUND_STREAM, "stream %u holds the position, but has no vertex buffer",
                              stream);
        if (get_vertex_offset(&streams[stream], range, header->vertex_count - 1) >= streams[stream].memory_bytes)
            return drv_report(driver, DRIVER_VERTEX_RANGE,
                              "the patch's %u control vertices from index %.0f exceed the buffer of stream %u",
                              header->vertex_count, (double)range.first, stream);
    }
    return true;
}

/* Returns a copy of `header` with its control vertices, or NULL after a diagnostic. */
static struct patch_object *create_patch_object(struct driver *driver, struct patch_object *header,
                                                struct vertex_range range)
{
    struct hal_stream streams[HAL_MAX_STREAMS] = {0};
    if (!find_control_streams(driver, header, range, streams))
        return NULL;
    uint64_t total_bytes = (uint64_t)header->vertex_count * header->vertex_bytes;
    if (!drv_count_work(driver, total_bytes * WORK_TO_COPY + (uint64_t)header->vertex_count * WORK_PER_PRIMITIVE))
        return NULL;
    struct patch_object *object =
        total_bytes <= MAX_PATCH_BYTES ? hal_alloc(driver->device, sizeof *object + total_bytes) : NULL;
    if (!object) {
        drv_report_out_of_memory(driver, "a patch");
        return NULL;
    }
    memcpy(object, header, sizeof *object);
    for (unsigned i = 0; i < HAL_MAX_STREAMS; i++) {
        for (uint32_t index = 0; index < object->vertex_count && object->stream_bytes[i]; index++) {
            uint64_t offset = get_vertex_offset(&streams[i], range, index), size = streams[i].memory_bytes;
            if (offset < size)
                memcpy(object->vertices + (size_t)index * object->vertex_bytes + object->stream_offsets[i],
                       (const uint8_t *)streams[i].memory + offset,
                       size - offset < object->stream_bytes[i] ? size - offset : object->stream_bytes[i]);
        }
    }
    return object;
}

static void cache_patch(struct driver *driver, uint32_t handle, struct patch_object *object)
{
    struct patch_object **slot =
        hash_map_find_or_add(&driver->context->heap.patches, handle, sizeof(struct patch_object *));
    if (!slot) {
        drv_report_out_of_memory(driver, "a patch");
        return;
    }
    drv_release_patch_object(*slot);
    *slot = object;
    object->reference_count++;
}

static struct patch_object *retain_cached_patch(struct driver *driver, uint32_t handle, unsigned edge_count)
{
    struct patch_object **slot = hash_map_find(&driver->context->heap.patches, handle);
    if (!slot || (*slot)->edge_count != edge_count) {
        drv_report(driver, DRIVER_DEAD_HANDLE, "the item has no info, and %s patch %u does not exist",
                   edge_count == 3 ? "triangular" : "rectangular", handle);
        return NULL;
    }
    (*slot)->reference_count++;
    return *slot;
}

struct patch_draw drv_resolve_patch(struct driver *driver, const struct token_item *item)
{
    unsigned edge_count = driver->token.opcode == DP2_OP_DRAWTRIPATCH ? 3 : 4;
    struct dp2_draw_patch fields;
    memcpy(&fields, item->bytes, sizeof fields);
    struct patch_draw draw = {.is_cache_only = fields.flags & PATCH_CACHE_ONLY,
                              .has_segments = fields.flags & DP2_PATCH_HASSEGS};
    size_t segment_bytes = draw.has_segments ? edge_count * sizeof(float) : 0;
    memcpy(draw.segments, item->trailing_data, segment_bytes);
    if (!(fields.flags & DP2_PATCH_HASINFO)) {
        draw.object = retain_cached_patch(driver, fields.handle, edge_count);
        return draw;
    }
    struct patch_object header = {.reference_count = 1, .edge_count = edge_count, .has_segments = draw.has_segments};
    memcpy(header.segments, draw.segments, sizeof header.segments);
    struct vertex_range range;
    if ((edge_count == 3 ? decode_triangle_info : decode_rect_info)(driver, item->trailing_data + segment_bytes,
                                                                    &header, &range))
        draw.object = create_patch_object(driver, &header, range);
    if (draw.object && fields.handle)
        cache_patch(driver, fields.handle, draw.object);
    return draw;
}
