#include "state/state.h"

#include "device/device.h"
#include "resource/buffer.h"
#include "resource/texture.h"
#include "state/shader.h"
#include "state/state_block.h"

static const struct light default_light = {
    .data = {.Type = D3DLIGHT_DIRECTIONAL, .Diffuse = {1, 1, 1, 0}, .Direction = {0, 0, 1}}};

static void send_render_state(struct device *device, UINT index)
{
    EMIT_ITEM(device, RENDERSTATE, dp2_state_item, index, device->state.render[index]);
}

static void send_stage_state(struct device *device, UINT index)
{
    EMIT_ITEM(device, TEXTURESTAGESTATE, dp2_stage_item, driver_get_stage_number(index / DP2_TSS_COUNT),
              index % DP2_TSS_COUNT, device->state.stages[index]);
}

/* Returns the w values at which z / w is 0 and 1. A driver also interprets (1, 1) as z-based fog. */
static struct dp2_range compute_w_range(const D3DMATRIX *m)
{
    if (m->_14 == 0 && m->_24 == 0 && m->_34 == 0 && m->_44 == 1)
        return (struct dp2_range){1, 1};
    struct dp2_range range = {0, 65535};
    if (m->_33 != 0)
        range.min = m->_44 - m->_43 / m->_33 * m->_34;
    if (m->_33 != m->_34)
        range.max = m->_44 + (m->_44 - m->_43) / (m->_33 - m->_34) * m->_34;
    return range.min == 1 && range.max == 1 ? (struct dp2_range){0, 1} : range;
}

static void send_transform(struct device *device, UINT index)
{
    const D3DMATRIX *matrix = &device->state.transforms[index];
    dp2_emit_transform(stream_get_builder(device->context), index, matrix);
    if (index == D3DTS_PROJECTION) {
        uint64_t mode = hal_float_mode_enter();
        struct dp2_range range = compute_w_range(matrix);
        EMIT_ITEM(device, WINFO, dp2_range, range.min, range.max);
        hal_float_mode_leave(mode);
    }
}

static void send_viewport(struct device *device, UINT index)
{
    const D3DVIEWPORT *viewport = &device->state.viewport;
    EMIT_ITEM(device, VIEWPORTINFO, dp2_viewport, viewport->X, viewport->Y, viewport->Width, viewport->Height);
    /* Windows widens a range that is empty or inverted. */
    uint64_t mode = hal_float_mode_enter();
    EMIT_ITEM(device, ZRANGE, dp2_range, viewport->MinZ,
              viewport->MaxZ > viewport->MinZ ? viewport->MaxZ : viewport->MinZ + 0.001F);
    hal_float_mode_leave(mode);
}

static void send_scissor(struct device *device, UINT index)
{
    if (DX_VERSION == 9)
        dp2_emit_item(stream_get_builder(device->context), DP2_OP_SETSCISSORRECT, &device->state.scissor);
}

static void send_material(struct device *device, UINT index)
{
    dp2_emit_item(stream_get_builder(device->context), DP2_OP_SETMATERIAL, &device->state.material);
}

static void send_clip_plane(struct device *device, UINT index)
{
    const float *plane = device->state.clip_planes[index];
    EMIT_ITEM(device, SETCLIPPLANE, dp2_clip_plane, index, {plane[0], plane[1], plane[2], plane[3]});
}

static void send_frequency(struct device *device, UINT index)
{
    EMIT_ITEM(device, SETSTREAMSOURCEFREQ, dp2_stream_frequency, index, device->state.frequencies[index]);
}

static void send_texture(struct device *device, UINT index)
{
    struct texture *texture = device->state.textures[index].bound.texture;
    uint32_t handle = texture ? texture_ensure_handle(texture) : 0;
    EMIT_ITEM(device, TEXTURESTAGESTATE, dp2_stage_item, driver_get_stage_number(index), DP2_TSS_TEXTUREMAP, handle);
}

static void send_stream(struct device *device, UINT index)
{
    const struct binding *stream = &device->state.streams[index];
    uint32_t handle = stream->bound.resource ? stream->bound.resource->handle : 0;
    if (DX_VERSION == 9)
        EMIT_ITEM(device, SETSTREAMSOURCE2, dp2_stream_source2, index, handle, stream->offset, stream->stride);
    else
        EMIT_ITEM(device, SETSTREAMSOURCE, dp2_stream_source, index, handle, stream->stride);
}

static void send_indices(struct device *device, UINT index)
{
    const struct resource *indices = device->state.indices.bound.resource;
    EMIT_ITEM(device, SETINDICES, dp2_set_indices, indices ? indices->handle : 0,
              indices ? buffer_get_index_size(indices->format) : 0);
}

static void send_shader(struct device *device, enum dp2_opcode opcode, const struct shader *shader)
{
    dp2_emit_handle(stream_get_builder(device->context), opcode, shader ? shader->handle : 0);
}

static void send_layout(struct device *device, UINT index)
{
    /* No draw is sent without a layout, and SETVERTEXSHADER 0 would unbind the streams too. */
    const struct shader *layout = device->state.layout.bound.shader;
    if (layout)
        send_shader(device, DX_VERSION == 9 ? DP2_OP_SETVERTEXSHADERDECL : DP2_OP_SETVERTEXSHADER, layout);
}

static void send_vertex_shader(struct device *device, UINT index)
{
    send_shader(device, DP2_OP_SETVERTEXSHADERFUNC, device->state.vertex_shader.bound.shader);
}

bool state_select_vertex_shader(struct device *device)
{
    struct shader *shader = device->state.vertex_shader.bound.shader;
    if (!shader || !shader->needs_software_processing)
        return true;
    if (!device->software_vertex_processing && !shader->has_failed_draw) {
        shader->has_failed_draw = true;
        return false;
    }
    send_shader(device, DP2_OP_SETVERTEXSHADERFUNC, device->software_vertex_processing ? shader : NULL);
    return true;
}

static void send_pixel_shader(struct device *device, UINT index)
{
    send_shader(device, DP2_OP_SETPIXELSHADER, device->state.pixel_shader.bound.shader);
}

static void send_light(struct device *device, UINT index)
{
    const struct light *light = hash_map_find(&device->state.lights, index);
    EMIT_ITEM(device, SETLIGHT, dp2_set_light, index, DP2_SETLIGHT_DATA);
    stream_append_bytes(&light->data, sizeof light->data);
}

static void send_light_enable(struct device *device, UINT index)
{
    const struct light *light = hash_map_find(&device->state.lights, index);
    EMIT_ITEM(device, SETLIGHT, dp2_set_light, index, light->enabled ? DP2_SETLIGHT_ENABLE : DP2_SETLIGHT_DISABLE);
}

#define SIZE_OF(member) sizeof(((struct state *)NULL)->member)
#define SCALAR_STATE(member) offsetof(struct state, member), SIZE_OF(member), 1
#define ELEMENT_SIZE(member) sizeof(*((struct state *)NULL)->member)
#define ARRAY_STATE(member) offsetof(struct state, member), ELEMENT_SIZE(member), SIZE_OF(member) / ELEMENT_SIZE(member)

static const struct state_kind_info {
    size_t offset, bytes;
    UINT count;
    void (*send)(struct device *device, UINT index);
    enum dp2_opcode range_opcode; /* for constants, which are sent as ranges */
} state_kinds[STATE_KIND_COUNT] = {
    [STATE_RENDER] = {ARRAY_STATE(render), send_render_state},
    [STATE_STAGE] = {ARRAY_STATE(stages), send_stage_state},
    [STATE_TRANSFORM] = {ARRAY_STATE(transforms), send_transform},
    [STATE_VIEWPORT] = {SCALAR_STATE(viewport), send_viewport},
    [STATE_SCISSOR] = {SCALAR_STATE(scissor), send_scissor},
    [STATE_MATERIAL] = {SCALAR_STATE(material), send_material},
    [STATE_CLIP_PLANE] = {ARRAY_STATE(clip_planes), send_clip_plane},
    [STATE_FREQUENCY] = {ARRAY_STATE(frequencies), send_frequency},
    [STATE_PALETTE] = {SCALAR_STATE(palette)}, /* bound to each texture at draw time */
    [STATE_TEXTURE] = {ARRAY_STATE(textures), send_texture},
    [STATE_STREAM] = {ARRAY_STATE(streams), send_stream},
    [STATE_INDICES] = {SCALAR_STATE(indices), send_indices},
    [STATE_LAYOUT] = {SCALAR_STATE(layout), send_layout},
    [STATE_VERTEX_SHADER] = {SCALAR_STATE(vertex_shader), send_vertex_shader},
    [STATE_PIXEL_SHADER] = {SCALAR_STATE(pixel_shader), send_pixel_shader},
    [STATE_VERTEX_FLOATS] = {ARRAY_STATE(vertex_floats), .range_opcode = DP2_OP_SETVERTEXSHADERCONST},
    [STATE_VERTEX_INTEGERS] = {ARRAY_STATE(vertex_integers), .range_opcode = DP2_OP_SETVERTEXSHADERCONSTI},
    [STATE_VERTEX_BOOLEANS] = {ARRAY_STATE(vertex_booleans), .range_opcode = DP2_OP_SETVERTEXSHADERCONSTB},
    [STATE_PIXEL_FLOATS] = {ARRAY_STATE(pixel_floats), .range_opcode = DP2_OP_SETPIXELSHADERCONST},
    [STATE_PIXEL_INTEGERS] = {ARRAY_STATE(pixel_integers), .range_opcode = DP2_OP_SETPIXELSHADERCONSTI},
    [STATE_PIXEL_BOOLEANS] = {ARRAY_STATE(pixel_booleans), .range_opcode = DP2_OP_SETPIXELSHADERCONSTB},
    [STATE_LIGHT] = {offsetof(struct light, data), sizeof(D3DLIGHT), 0, send_light},
    [STATE_LIGHT_ENABLE] = {offsetof(struct light, enabled), sizeof(BOOL), 0, send_light_enable},
};

size_t state_get_element_size(enum state_kind kind)
{
    return state_kinds[kind].bytes;
}

UINT state_get_element_count(const struct device *device, enum state_kind kind)
{
    bool is_vertex_constant = kind >= STATE_VERTEX_FLOATS && kind <= STATE_VERTEX_BOOLEANS;
    if (is_vertex_constant && device->creation.BehaviorFlags & D3DCREATE_HARDWARE_VERTEXPROCESSING)
        return kind == STATE_VERTEX_FLOATS ? MAX_VERTEX_FLOATS : MAX_FLOW_CONSTANTS;
    return state_kinds[kind].count;
}

bool state_is_binding(enum state_kind kind)
{
    return kind >= STATE_TEXTURE && kind <= STATE_PIXEL_SHADER;
}

bool state_is_transform(UINT type)
{
    return type == D3DTS_VIEW || type == D3DTS_PROJECTION || (type >= D3DTS_TEXTURE0 && type <= D3DTS_TEXTURE7) ||
           (type >= D3DTS_WORLD && type < TRANSFORM_COUNT);
}

static bool is_light(enum state_kind kind)
{
    return kind == STATE_LIGHT || kind == STATE_LIGHT_ENABLE;
}

static bool is_valid_range(const struct device *device, enum state_kind kind, UINT first, UINT count)
{
    UINT total = state_get_element_count(device, kind);
    return is_light(kind) || (first <= total && count <= total - first);
}

/* Returns the address of element `index` of `kind`, or NULL for a light that does not exist. */
static uint8_t *find_element(struct state *state, enum state_kind kind, UINT index)
{
    if (!is_light(kind))
        return (uint8_t *)state + state_kinds[kind].offset + index * state_kinds[kind].bytes;
    uint8_t *light = hash_map_find(&state->lights, index);
    return light ? light + state_kinds[kind].offset : NULL;
}

static uint8_t *create_light(struct device *device, enum state_kind kind, UINT index)
{
    struct light *light = hash_map_find_or_add(&device->state.lights, index, sizeof *light);
    if (!light)
        return NULL;
    *light = default_light;
    dp2_emit_handle(stream_get_builder(device->context), DP2_OP_CREATELIGHT, index);
    return find_element(&device->state, kind, index);
}

static void set_constants(struct device *device, enum state_kind kind, UINT first, UINT count, const void *values)
{
    uint8_t *stored = find_element(&device->state, kind, first);
    /* Never skip redundant constants in Direct3D 8, where selecting a shader can change the driver's values. */
    if (!count || (DX_VERSION == 9 && !memcmp(stored, values, count * state_kinds[kind].bytes)))
        return;
    memcpy(stored, values, count * state_kinds[kind].bytes);
    dp2_emit_item(stream_get_builder(device->context), state_kinds[kind].range_opcode,
                  &(struct dp2_constants){first, count});
    stream_append_bytes(values, count * state_kinds[kind].bytes);
}

HRESULT state_apply(struct device *device, enum state_kind kind, UINT index, const void *value)
{
    assert(is_light(kind) || index < state_kinds[kind].count);
    if (state_kinds[kind].range_opcode) {
        set_constants(device, kind, index, 1, value);
        return D3D_OK;
    }
    uint8_t *stored = find_element(&device->state, kind, index);
    if (!stored && is_light(kind))
        stored = create_light(device, kind, index);
    if (!stored)
        return E_OUTOFMEMORY;
    if (!memcmp(stored, value, state_kinds[kind].bytes))
        return D3D_OK;
    struct object *previous_object = NULL;
    if (state_is_binding(kind)) {
        previous_object = ((struct binding *)stored)->bound.object;
        object_add_ref_private(((const struct binding *)value)->bound);
    }
    memcpy(stored, value, state_kinds[kind].bytes);
    if (state_kinds[kind].send)
        state_kinds[kind].send(device, index);
    object_release_private(previous_object);
    return D3D_OK;
}

HRESULT state_set(struct device *device, enum state_kind kind, UINT first, UINT count, const void *values)
{
    SCOPED_LOCK;
    assert(count == 1 || state_kinds[kind].range_opcode);
    if (!values || !is_valid_range(device, kind, first, count))
        return D3DERR_INVALIDCALL;
    if (device->recording_block) {
        /* The first reference to a light creates it, even while a state block is recording. */
        if (is_light(kind) && !find_element(&device->state, kind, first) && !create_light(device, kind, first))
            return E_OUTOFMEMORY;
        return state_block_record(device->recording_block, kind, first, count, values);
    }
    if (!state_kinds[kind].range_opcode)
        return state_apply(device, kind, first, values);
    set_constants(device, kind, first, count, values);
    return D3D_OK;
}

HRESULT state_get(struct device *device, enum state_kind kind, UINT first, UINT count, void *values)
{
    SCOPED_LOCK;
    const uint8_t *stored =
        is_valid_range(device, kind, first, count) ? find_element(&device->state, kind, first) : NULL;
    if (!values || !stored)
        return D3DERR_INVALIDCALL;
    memcpy(values, stored, count * state_kinds[kind].bytes);
    return D3D_OK;
}

void *state_get_bound_interface(struct device *device, enum state_kind kind, UINT index)
{
    SCOPED_LOCK;
    assert(state_is_binding(kind));
    struct binding binding;
    return SUCCEEDED(state_get(device, kind, index, 1, &binding)) ? object_get_public_ref(binding.bound) : NULL;
}

static union state_value get_default_value(enum state_kind kind, UINT index)
{
    static const D3DMATRIX identity = {.m = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
    union state_value value;
    DWORD word = 0;
    if (kind == STATE_RENDER)
        word = dp2_get_render_state_default(index, DX_VERSION, false);
    else if (kind == STATE_STAGE)
        word = dp2_get_stage_state_default(driver_get_stage_number(index / DP2_TSS_COUNT), index % DP2_TSS_COUNT,
                                           DX_VERSION);
    else if (kind == STATE_FREQUENCY)
        word = 1;
    else if (kind == STATE_PALETTE)
        word = NO_PALETTE;
    memset(&value, 0, sizeof value);
    memcpy(&value, &word, sizeof word);
    if (kind == STATE_TRANSFORM)
        memcpy(&value, &identity, sizeof identity);
    return value;
}

void state_init(struct state *state)
{
    for (enum state_kind kind = 0; kind < STATE_KIND_COUNT; kind++) {
        for (UINT i = 0; i < state_kinds[kind].count; i++) {
            union state_value value = get_default_value(kind, i);
            memcpy(find_element(state, kind, i), &value, state_kinds[kind].bytes);
        }
    }
}

void state_reset(struct device *device)
{
    for (enum state_kind kind = 0; kind < STATE_KIND_COUNT; kind++) {
        for (UINT i = 0; i < state_kinds[kind].count; i++) {
            union state_value value = get_default_value(kind, i);
            state_apply(device, kind, i, &value);
        }
    }
    HASH_MAP_FOR_EACH(struct light, light, &device->state.lights) {
        state_apply(device, STATE_LIGHT, hash_map_get_key(light), &default_light.data);
        state_apply(device, STATE_LIGHT_ENABLE, hash_map_get_key(light), &default_light.enabled);
    }
    hash_map_clear(&device->state.lights);
}
