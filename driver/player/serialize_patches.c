/* Serializes cached patches. Each is defined again from a temporary buffer and declaration. */
#include "player/serialize.h"
#include "tessellation/patch_object.h"

enum { DECLARATION_HANDLE = 1 };

/* A patch keeps each stream's bytes up to the end of its last element, so one element per stream suffices. */
static void emit_streams(struct dp2_builder *commands, const struct patch_object *object, uint32_t buffer)
{
    struct dp2_element elements[HAL_MAX_STREAMS];
    uint32_t element_count = 0;
    for (unsigned i = 0; i < HAL_MAX_STREAMS; i++) {
        if (!object->stream_bytes[i])
            continue;
        /* An offset has 16 bits, and an element may end up to 16 bytes beyond that range. */
        uint8_t type = object->stream_bytes[i] > UINT16_MAX ? DP2_DECL_FLOAT4 : DP2_DECL_FLOAT1;
        elements[element_count++] = (struct dp2_element){i, object->stream_bytes[i] - dp2_get_element_bytes(type), type,
                                                         .usage = DP2_USAGE_TEXCOORD, .usage_index = i};
        dp2_emit_item(commands, DP2_OP_SETSTREAMSOURCE2,
                      &(struct dp2_stream_source2){i, buffer, object->stream_offsets[i], object->vertex_bytes});
    }
    dp2_emit_item(commands, DP2_OP_CREATEVERTEXSHADERDECL,
                  &(struct dp2_create_declaration){DECLARATION_HANDLE, element_count});
    dp2_emit_bytes(commands, elements, element_count * sizeof *elements);
    dp2_emit_handle(commands, DP2_OP_SETVERTEXSHADERDECL, DECLARATION_HANDLE);
}

static void emit_patch(struct dp2_builder *commands, uint32_t handle, const struct patch_object *object)
{
    uint32_t flags = PATCH_CACHE_ONLY | DP2_PATCH_HASINFO | (object->has_segments ? DP2_PATCH_HASSEGS : 0);
    dp2_emit_item(commands, object->edge_count == 3 ? DP2_OP_DRAWTRIPATCH : DP2_OP_DRAWRECTPATCH,
                  &(struct dp2_draw_patch){handle, flags});
    dp2_emit_bytes(commands, object->segments, object->has_segments ? object->edge_count * sizeof(float) : 0);
    struct dp2_tri_patch triangle = {0, object->vertex_count, object->basis, object->degree};
    struct dp2_rect_patch rect = {0, 0, object->width, object->height, object->width, object->basis, object->degree};
    if (object->edge_count == 3)
        dp2_emit_bytes(commands, &triangle, sizeof triangle);
    else
        dp2_emit_bytes(commands, &rect, sizeof rect);
}

/* A target's handle may name a placeholder, although its surface was freed. */
static uint32_t find_unused_surface_handle(const struct driver *driver, const struct driver_state *state)
{
    uint32_t handle = INT32_MAX;
    while (driver_find_surface(driver, state->space, handle) || handle == state->targets[0] || handle == state->depth)
        handle--;
    return handle;
}

void drv_save_patches(struct serializer *serializer, const struct driver_context *context)
{
    HASH_MAP_FOR_EACH(struct patch_object *const, slot, &context->heap.patches) {
        const struct patch_object *object = *slot;
        uint32_t buffer = find_unused_surface_handle(serializer->driver, &context->state);
        uint32_t bytes = object->vertex_count * object->vertex_bytes;
        struct capture_box box = {buffer, .width = bytes, .height = 1, .depth = 1, .row_pitch = bytes};
        if (bytes) {
            drv_write_record(serializer, (struct capture_record){
                                             CAPTURE_SURF, .as.surface = {buffer, CAPTURE_BUFFER, bytes, 1, 1, 1, 1}});
            drv_write_record(serializer, (struct capture_record){CAPTURE_DATA, .as.box = box, object->vertices, bytes});
        }
        emit_streams(&serializer->commands, object, buffer);
        emit_patch(&serializer->commands, (uint32_t)hash_map_get_key(slot), object);
        dp2_emit_handle(&serializer->commands, DP2_OP_DELETEVERTEXSHADERDECL, DECLARATION_HANDLE);
        drv_send_commands(serializer, context->state.context, 0);
        if (bytes)
            drv_write_record(serializer, (struct capture_record){CAPTURE_FREE, .as.handle = buffer});
    }
}
