/* Shaders and vertex declarations. */
#include "dispatch/token_handlers.h"
#include "dispatch/work_limit.h"

struct shader_object *drv_find_shader_object(const struct driver_context *context, enum dp2_opcode create_opcode,
                                             uint32_t handle)
{
    struct shader_object **object =
        handle ? hash_map_find(&context->heap.objects, hash_map_make_key(create_opcode, handle)) : NULL;
    return object ? *object : NULL;
}

void drv_release_shader_object(struct shader_object *object)
{
    assert(object->reference_count > 0);
    if (--object->reference_count)
        return;
    shader_destroy(object->shader);
    hal_free(object);
}

static const char *get_object_type_name(enum dp2_opcode create_opcode)
{
    return create_opcode == DP2_OP_CREATEPIXELSHADER        ? "pixel shader"
           : create_opcode == DP2_OP_CREATEVERTEXSHADERDECL ? "declaration"
                                                            : "vertex shader";
}

static enum dp2_opcode get_layout_create_opcode(bool is_shader)
{
    return is_shader ? DP2_OP_CREATEVERTEXSHADER : DP2_OP_CREATEVERTEXSHADERDECL;
}

struct shader_object *drv_get_layout_object(const struct driver_context *context)
{
    const struct driver_state *state = &context->state;
    return state->layout & 1
               ? drv_find_shader_object(context, get_layout_create_opcode(state->layout_is_shader), state->layout)
               : NULL;
}

struct shader *drv_get_selected_shader(const struct driver_context *context, enum driver_program_kind kind)
{
    const struct driver_state *state = &context->state;
    const struct shader_object *object;
    if (kind == DRIVER_PIXEL)
        object = drv_find_shader_object(context, DP2_OP_CREATEPIXELSHADER, state->pixel_shader);
    else if (state->vertex_function)
        object = drv_find_shader_object(context, DP2_OP_CREATEVERTEXSHADERFUNC, state->vertex_function);
    else
        object = drv_get_layout_object(context);
    return object ? object->shader : NULL;
}

const uint8_t *driver_get_shader_code(const struct driver_context *context, enum driver_program_kind kind,
                                      size_t *bytes)
{
    const struct shader *shader = drv_get_selected_shader(context, kind);
    *bytes = shader ? shader_get_info(shader)->bytes : 0;
    return shader ? (const uint8_t *)shader_get_info(shader)->words : NULL;
}

void drv_load_definitions(struct driver *driver, enum driver_program_kind kind)
{
    struct driver_context *context = driver->context;
    const struct shader_object *layout = kind == DRIVER_VERTEX ? drv_get_layout_object(context) : NULL;
    for (unsigned i = 0; layout && context->state.layout_is_shader && i < DP2_DECLARED_CONSTANTS; i++)
        if (layout->constants.defined[i])
            drv_apply_state(driver, MEMBER_VERTEX_FLOAT, i, layout->constants.values[i]);

    const struct shader *shader = context->state.version <= 8 ? drv_get_selected_shader(context, kind) : NULL;
    const struct shader_info *info = shader ? shader_get_info(shader) : NULL;
    if (info || (layout && context->state.layout_is_shader))
        drv_count_work(driver, WORK_PER_DEFINITION_LOAD);
    for (unsigned i = 0; info && i < DRIVER_FLOAT_CONSTANTS; i++)
        if (info->floats[i])
            drv_apply_state(driver, kind == DRIVER_VERTEX ? MEMBER_VERTEX_FLOAT : MEMBER_PIXEL_FLOAT, i,
                            info->floats[i]);
}

static bool reject_object(struct driver *driver, uint32_t handle, const char *cause)
{
    drv_report(driver, DRIVER_BAD_SHADER, "%s %u is invalid: %s", get_object_type_name(driver->token.opcode), handle,
               cause);
    drv_fail_call(driver, DP2_ERR_INVALIDPARAMS);
    return false;
}

static bool decode_object(struct driver *driver, const struct token_item *item, struct shader_object *object)
{
    enum dp2_opcode opcode = driver->token.opcode;
    const uint8_t *code = item->trailing_data;
    uint32_t code_bytes = item->shader.code_bytes;
    struct dp2_error error;
    bool is_valid = true;
    if (opcode == DP2_OP_CREATEVERTEXSHADERDECL) {
        is_valid = dp2_decode_dx9_declaration(&object->layout, item->trailing_data, item->declaration.count, &error);
        code = NULL;
    } else if (opcode == DP2_OP_CREATEVERTEXSHADER) {
        is_valid = dp2_decode_dx8_declaration(&object->layout, &object->constants, item->trailing_data,
                                              item->dx8_shader.declaration_bytes, &error);
        code_bytes = item->dx8_shader.code_bytes;
        code = code_bytes ? item->trailing_data + item->dx8_shader.declaration_bytes : NULL;
    }
    if (!is_valid)
        return reject_object(driver, item->handle, error.message);
    if (!code)
        return true;

    enum shader_stage stage = opcode == DP2_OP_CREATEPIXELSHADER ? SHADER_PIXEL : SHADER_VERTEX;
    object->shader = shader_create(driver->device, stage, code, code_bytes, &error);
    if (object->shader) {
        shader_set_serial(object->shader,
                          driver->global.values.token_count << 16 | driver->global.values.location.item);
        return true;
    }
    return error.status == DP2_STATUS_OUT_OF_MEMORY ? drv_report_out_of_memory(driver, "a shader")
                                                    : reject_object(driver, item->handle, error.message);
}

void drv_create_shader_object(struct driver *driver, const struct token_item *item)
{
    size_t item_bytes = dp2_get_next_item(&driver->token, item->bytes) - item->bytes;
    struct shader_object *object = hal_alloc(driver->device, sizeof *object + item_bytes);
    if (!object) {
        drv_report_out_of_memory(driver, "a shader");
        return;
    }
    object->reference_count = 1;
    object->item_bytes = item_bytes;
    memcpy(object->item, item->bytes, item_bytes);
    if (!decode_object(driver, item, object)) {
        drv_release_shader_object(object);
        return;
    }

    uint64_t key = hash_map_make_key(driver->token.opcode, item->handle);
    struct shader_object **slot =
        hash_map_find_or_add(&driver->context->heap.objects, key, sizeof(struct shader_object *));
    if (!slot) {
        drv_release_shader_object(object);
        drv_report_out_of_memory(driver, "a shader");
        return;
    }
    if (*slot)
        drv_release_shader_object(*slot);
    *slot = object;
    driver->context->dirty |= DIRTY_SHADERS;
}

static uint32_t validate_object_handle(struct driver *driver, enum dp2_opcode create_opcode, uint32_t handle)
{
    if (!handle || drv_find_shader_object(driver->context, create_opcode, handle))
        return handle;
    drv_report(driver, DRIVER_DEAD_HANDLE, "%s %u does not exist", get_object_type_name(create_opcode), handle);
    return 0;
}

void drv_delete_shader_object(struct driver *driver, const struct token_item *item)
{
    enum dp2_opcode create_opcode = driver->token.opcode - DELETE_OPCODE_OFFSET;
    if (!validate_object_handle(driver, create_opcode, item->handle))
        return;
    struct driver_context *context = driver->context;
    struct shader_object **slot = hash_map_find(&context->heap.objects, hash_map_make_key(create_opcode, item->handle));
    drv_release_shader_object(*slot);
    hash_map_remove(&context->heap.objects, slot);
    context->dirty |= DIRTY_SHADERS;

    struct driver_state *state = &context->state;
    const uint32_t none[2] = {0};
    if (create_opcode == DP2_OP_CREATEPIXELSHADER && state->pixel_shader == item->handle)
        drv_apply_state(driver, MEMBER_PIXEL_SHADER, 0, none);
    if (create_opcode == DP2_OP_CREATEVERTEXSHADERFUNC && state->vertex_function == item->handle)
        drv_apply_state(driver, MEMBER_VERTEX_FUNCTION, 0, none);
    if (create_opcode == get_layout_create_opcode(state->layout_is_shader) && state->layout == item->handle &&
        item->handle & 1)
        drv_apply_state(driver, MEMBER_LAYOUT, 0, none);
}

void drv_select_layout(struct driver *driver, const struct token_item *item)
{
    bool is_shader = driver->token.opcode == DP2_OP_SETVERTEXSHADER;
    uint32_t layout = item->handle & 1
                          ? validate_object_handle(driver, get_layout_create_opcode(is_shader), item->handle)
                          : item->handle;
    const struct driver_stream none = {0};
    if (is_shader)
        drv_set_state(driver, MEMBER_VERTEX_FUNCTION, 0, &none.buffer);
    drv_set_state(driver, MEMBER_LAYOUT, 0, (const uint32_t[]){layout, is_shader && layout});
    for (unsigned i = 0; is_shader && !item->handle && i < HAL_MAX_STREAMS; i++)
        drv_set_state(driver, MEMBER_STREAM, i, &none);
}

void drv_select_shader(struct driver *driver, const struct token_item *item)
{
    enum dp2_opcode create_opcode = driver->token.opcode - SELECT_OPCODE_OFFSET;
    uint32_t handle = validate_object_handle(driver, create_opcode, item->handle);
    drv_set_state(driver, create_opcode == DP2_OP_CREATEPIXELSHADER ? MEMBER_PIXEL_SHADER : MEMBER_VERTEX_FUNCTION, 0,
                  &handle);
}
