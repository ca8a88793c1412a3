/* Rewrites records so that a driver without forced states executes them as one with forced states does. */
#include "capture_reader.h"
#include "player/serialize.h"
#include "resource/transfer.h"

/* Omits an item that sets a forced state, and restores the forced states after an item that may set them indirectly. */
static void emit_forced_item(struct serializer *serializer, const struct driver_context *context,
                             enum dp2_opcode opcode, const uint8_t *item)
{
    const struct dp2_state_info *info = NULL;
    if (opcode == DP2_OP_RENDERSTATE) {
        if (drv_is_forced(context, MEMBER_RENDER, dp2_load32(item)) &&
            !drv_is_depth_resolve(dp2_load32(item), dp2_load32(item + 4)))
            return;
        info = dp2_get_render_state_info(dp2_load32(item));
    } else if (opcode == DP2_OP_TEXTURESTAGESTATE) {
        int stage = driver_get_stage_index(dp2_load16(item)),
            state = driver_get_stage_state_index(dp2_load16(item + 2));
        if (stage >= 0 && state >= 0 && drv_is_forced(context, MEMBER_STAGE, drv_get_stage_element(stage, state)))
            return;
        info = dp2_get_stage_state_info(dp2_load16(item + 2));
    }
    dp2_emit_item(&serializer->commands, opcode, item);
    if (opcode == DP2_OP_STATESET ? dp2_load32(item) == DP2_SET_EXECUTE : info && info->flags & DP2_STATE_ALIAS)
        drv_emit_forced_states(serializer, context);
}

static void save_forced_call(struct serializer *serializer, const struct driver_context *context,
                             struct capture_record call)
{
    struct dp2_builder *builder = &serializer->commands;
    struct dp2_parser parser = dp2_make_call_parser(&call);
    uint32_t copied_bytes = 0;
    for (struct dp2_token token; dp2_parse_next_token(&parser, &token);) {
        if (token.opcode != DP2_OP_RENDERSTATE && token.opcode != DP2_OP_TEXTURESTAGESTATE &&
            token.opcode != DP2_OP_STATESET)
            continue;
        dp2_emit_bytes(builder, parser.commands + copied_bytes, token.offset - copied_bytes);
        builder->open_payload_offset = 0;
        copied_bytes = token.offset + token.bytes;
        for (uint32_t i = 0; i < token.item_count; i++)
            emit_forced_item(serializer, context, token.opcode, token.items + (size_t)i * token.item_bytes);
    }
    if (copied_bytes) {
        dp2_emit_bytes(builder, parser.commands + copied_bytes, parser.bytes - copied_bytes);
        call.data = builder->commands.bytes;
        call.data_bytes = builder->commands.size;
    }
    serializer->failed |= builder->commands.failed || !capture_encode(serializer->encoder, &call);
}

static const struct driver_context *find_record_context(const struct driver *driver,
                                                        const struct capture_record *record)
{
    if (record->tag == CAPTURE_CTXN)
        return capture_is_valid_version(record->as.context.version)
                   ? driver_find_context(driver, record->as.context.handle)
                   : NULL;
    return record->tag == CAPTURE_DP2 ? driver_find_context(driver, record->as.call.context) : NULL;
}

bool driver_forced_states_affect_record(const struct driver *driver, const struct capture_record *record)
{
    return driver->forced_states.size && find_record_context(driver, record);
}

bool driver_save_forced_record(struct driver *driver, const struct capture_record *record,
                               struct capture_encoder *encoder)
{
    const struct driver_context *context = find_record_context(driver, record);
    assert(context);
    struct serializer serializer = {.driver = driver, .encoder = encoder};
    if (record->tag == CAPTURE_DP2) {
        save_forced_call(&serializer, context, *record);
    } else {
        serializer.failed = !capture_encode(encoder, record);
        drv_save_initial_forced_states(&serializer, context);
    }
    byte_buffer_free(&serializer.commands.commands);
    return !serializer.failed;
}
