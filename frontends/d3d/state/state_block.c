#include "state/state_block.h"

#include "device/device.h"

struct entry {
    enum state_kind kind;
    UINT index;
    union state_value value;
};

struct state_block {
    struct object object;
    struct byte_buffer entries; /* applied in order, so the last entry for a state takes effect */
    bool is_predefined;         /* created by CreateStateBlock, not recorded */
};

static size_t get_entry_count(const struct state_block *block)
{
    return block->entries.size / sizeof(struct entry);
}

static struct entry *get_entry(const struct state_block *block, size_t index)
{
    return (struct entry *)block->entries.bytes + index;
}

static struct object *get_bound_object(const struct entry *entry)
{
    return state_is_binding(entry->kind) ? entry->value.binding.bound.object : NULL;
}

static void destroy_state_block(struct object *object)
{
    struct state_block *block = (struct state_block *)object;
    for (size_t i = 0; i < get_entry_count(block); i++)
        object_release_private(get_bound_object(get_entry(block, i)));
    byte_buffer_free(&block->entries);
}

#if DX_VERSION == 9
static const IDirect3DStateBlock9Vtbl vtable = {CHILD_METHODS, .Capture = state_block_capture,
                                                .Apply = state_block_apply};
static const struct object_class class = {&vtable, {&IID_IDirect3DStateBlock9}, destroy_state_block};
#else
static const struct object_class class = {.destroy = destroy_state_block};
#endif

HRESULT WINAPI device_begin_state_block(IDevice *iface)
{
    SCOPED_LOCK;
    struct device *device = get_device_impl(iface);
    if (device->recording_block)
        return D3DERR_INVALIDCALL;
    device->recording_block = object_create(device, &class, sizeof(struct state_block));
    return device->recording_block ? D3D_OK : E_OUTOFMEMORY;
}

HRESULT state_block_record(struct state_block *block, enum state_kind kind, UINT first, UINT count, const void *values)
{
    assert(state_get_element_size(kind) <= sizeof(union state_value));
    for (UINT i = 0; i < count; i++) {
        struct entry entry = {.kind = kind, .index = first + i};
        memcpy(&entry.value, (const uint8_t *)values + i * state_get_element_size(kind), state_get_element_size(kind));
        byte_buffer_append(&block->entries, &entry, sizeof entry);
        if (block->entries.failed)
            return E_OUTOFMEMORY;
        object_add_ref_private(get_bound_object(&entry));
    }
    return D3D_OK;
}

HRESULT state_block_end(struct device *device, struct state_block **out)
{
    *out = device->recording_block;
    device->recording_block = NULL;
    return *out ? D3D_OK : D3DERR_INVALIDCALL;
}

static bool is_state_in_block_type(D3DSTATEBLOCKTYPE type, enum state_kind kind, UINT index)
{
    const struct dp2_state_info *info;
    switch (kind) {
    case STATE_RENDER:
        /* SHADEMODE is a pixel state in the API's list, but not in the driver's. */
        info = dp2_get_render_state_info(index);
        return type == D3DSBT_ALL || index == D3DRS_SHADEMODE ||
               (info && dp2_is_state_in_set(info, (enum dp2_set_type)type, DX_VERSION));
    case STATE_STAGE:
        info = dp2_get_stage_state_info(index % DP2_TSS_COUNT);
        return info && dp2_is_state_in_set(info, (enum dp2_set_type)type, DX_VERSION);
    case STATE_TRANSFORM: return type == D3DSBT_ALL && state_is_transform(index);
    case STATE_FREQUENCY:
    case STATE_LAYOUT:
    case STATE_VERTEX_SHADER:
    case STATE_VERTEX_FLOATS:
    case STATE_VERTEX_INTEGERS:
    case STATE_VERTEX_BOOLEANS:
    case STATE_LIGHT: return type != D3DSBT_PIXELSTATE;
    case STATE_PIXEL_SHADER:
    case STATE_PIXEL_FLOATS:
    case STATE_PIXEL_INTEGERS:
    case STATE_PIXEL_BOOLEANS: return type != D3DSBT_VERTEXSTATE;
    default: return type == D3DSBT_ALL;
    }
}

static void record_current_value(struct state_block *block, enum state_kind kind, UINT index)
{
    union state_value value;
    state_get(block->object.device, kind, index, 1, &value);
    state_block_record(block, kind, index, 1, &value);
}

HRESULT state_block_create(struct device *device, D3DSTATEBLOCKTYPE type, struct state_block **out)
{
    if (device->recording_block || type < D3DSBT_ALL || type > D3DSBT_VERTEXSTATE)
        return D3DERR_INVALIDCALL;
    struct state_block *block = object_create(device, &class, sizeof *block);
    if (!block)
        return E_OUTOFMEMORY;
    block->is_predefined = true;
    for (enum state_kind kind = 0; kind < STATE_KIND_COUNT; kind++)
        for (UINT i = 0; i < state_get_element_count(device, kind); i++)
            if (is_state_in_block_type(type, kind, i))
                record_current_value(block, kind, i);
    if (is_state_in_block_type(type, STATE_LIGHT, 0)) {
        HASH_MAP_FOR_EACH(struct light, light, &device->state.lights) {
            record_current_value(block, STATE_LIGHT, hash_map_get_key(light));
            record_current_value(block, STATE_LIGHT_ENABLE, hash_map_get_key(light));
        }
    }
    if (block->entries.failed) {
        object_release_private(block);
        return E_OUTOFMEMORY;
    }
    *out = block;
    return D3D_OK;
}

HRESULT WINAPI state_block_capture(any_object self)
{
    SCOPED_LOCK;
    struct device *device = self.object->device;
    if (device->recording_block)
        return D3DERR_INVALIDCALL;
    for (size_t i = 0; i < get_entry_count(self.state_block); i++) {
        struct entry *entry = get_entry(self.state_block, i);
        struct entry previous = *entry;
        state_get(device, entry->kind, entry->index, 1, &entry->value);
        /* On Windows a predefined block keeps the stream offsets from its creation. */
        if (entry->kind == STATE_STREAM && self.state_block->is_predefined)
            entry->value.binding.offset = previous.value.binding.offset;
        object_add_ref_private(get_bound_object(entry));
        object_release_private(get_bound_object(&previous));
    }
    return D3D_OK;
}

HRESULT WINAPI state_block_apply(any_object self)
{
    SCOPED_LOCK;
    struct device *device = self.object->device;
    HRESULT result = device->recording_block ? D3DERR_INVALIDCALL : D3D_OK;
    for (size_t i = 0; i < get_entry_count(self.state_block); i++) {
        struct entry *entry = get_entry(self.state_block, i);
        /* A NULL declaration in the block leaves the device's declaration unchanged. */
        bool skipped = DX_VERSION == 9 && entry->kind == STATE_LAYOUT && !get_bound_object(entry);
        if (SUCCEEDED(result) && !skipped)
            result = state_apply(device, entry->kind, entry->index, &entry->value);
    }
    return result;
}
