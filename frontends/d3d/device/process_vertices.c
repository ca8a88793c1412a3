#include "device/process_vertices.h"

#include <math.h>

#include "device/device.h"
#include "device/draw.h"
#include "resource/buffer.h"
#include "state/shader.h"

enum { BATCH_VERTEX_COUNT = 256 };

/* Returns the output of `vertex` for `input`, or NULL if the vertex stage has none. */
static const float *find_vertex_output(const struct hal_processed_vertex *vertex, enum dp2_input input)
{
    if (input >= DP2_INPUT_TEXCOORD0 && input < DP2_INPUT_POSITION2)
        return vertex->outputs[HAL_SLOT_TEXCOORD0 + input - DP2_INPUT_TEXCOORD0];
    switch (input) {
    case DP2_INPUT_POSITION: return vertex->screen;
    case DP2_INPUT_NORMAL: return vertex->attributes[HAL_IN_NORMAL];
    case DP2_INPUT_PSIZE: return vertex->outputs[HAL_SLOT_POINT_SIZE];
    case DP2_INPUT_DIFFUSE: return vertex->outputs[HAL_SLOT_DIFFUSE];
    case DP2_INPUT_SPECULAR: return vertex->outputs[HAL_SLOT_SPECULAR];
    case DP2_INPUT_FOG: return vertex->outputs[HAL_SLOT_FOG];
    default: return NULL;
    }
}

static uint8_t convert_to_unorm8(float value)
{
    return value > 0 ? (uint8_t)floorf(min(value, 1) * 255 + 0.5F) : 0;
}

static void store_vertex(uint8_t *dest, const struct hal_processed_vertex *vertex,
                         const struct dp2_vertex_layout *layout, bool fog_in_specular)
{
    for (unsigned i = 0; i < layout->count; i++) {
        const struct dp2_element *element = &layout->elements[i];
        const float *value = find_vertex_output(vertex, layout->inputs[i]);
        if (!value)
            continue;
        if (element->type != DP2_DECL_D3DCOLOR) {
            memcpy(dest + element->offset, value, dp2_get_element_bytes(element->type));
            continue;
        }
        bool fog = fog_in_specular && layout->inputs[i] == DP2_INPUT_SPECULAR;
        uint8_t bgra[] = {convert_to_unorm8(value[2]), convert_to_unorm8(value[1]), convert_to_unorm8(value[0]),
                          convert_to_unorm8(fog ? vertex->outputs[HAL_SLOT_FOG][0] : value[3])};
        memcpy(dest + element->offset, bgra, sizeof bgra);
    }
}

static bool can_store_layout(const struct dp2_vertex_layout *layout)
{
    for (unsigned i = 0; i < layout->count; i++)
        if (layout->elements[i].stream || layout->elements[i].type > DP2_DECL_D3DCOLOR)
            return false;
    return layout->count;
}

HRESULT process_vertices(struct device *device, UINT source_start, UINT dest_start, UINT vertex_count,
                         struct buffer *dest, const struct shader *layout)
{
    SCOPED_LOCK;
    if (dest && !layout)
        layout = shader_get_fvf_layout(device, dest->fvf);
    if (!dest || !layout || !can_store_layout(&layout->layout) || !draw_upload_resources(device))
        return D3DERR_INVALIDCALL;
    size_t stride = layout->layout.stream_bytes[0];
    if (((uint64_t)dest_start + vertex_count) * stride > dest->resource.bytes)
        return D3DERR_INVALIDCALL;
    struct hal_processed_vertex *vertices = malloc(BATCH_VERTEX_COUNT * sizeof *vertices);
    if (!vertices)
        return E_OUTOFMEMORY;
    bool fog = device->state.render[D3DRS_FOGENABLE] && !device->state.render[D3DRS_FOGTABLEMODE];
    bool succeeded = stream_flush();
    uint64_t mode = hal_float_mode_enter();
    for (UINT processed_count = 0; succeeded && processed_count < vertex_count; processed_count += BATCH_VERTEX_COUNT) {
        UINT batch_count = min(vertex_count - processed_count, BATCH_VERTEX_COUNT);
        succeeded = driver_process_vertices(stream_get_driver(), device->context, source_start + processed_count,
                                            batch_count, vertices);
        for (UINT i = 0; succeeded && i < batch_count; i++)
            store_vertex(dest->resource.memory + (dest_start + processed_count + i) * stride, &vertices[i],
                         &layout->layout, fog);
    }
    hal_float_mode_leave(mode);
    free(vertices);
    buffer_mark_dirty(dest, dest_start * stride, (dest_start + vertex_count) * stride, true);
    return succeeded ? D3D_OK : D3DERR_INVALIDCALL;
}
