/* DrawPrimitives2: executes a command buffer token by token. */
#include "dispatch/token_handlers.h"
#include "dispatch/work_limit.h"

void drv_ignore_token(struct driver *driver, const struct token_item *item)
{
    (void)driver, (void)item;
}

/* The parser never delivers the opcodes that are missing here. */
token_handler *const drv_token_handlers[256] = {
    [DP2_OP_POINTS... DP2_OP_INDEXEDTRIANGLELIST] = drv_draw_call_vertices,
    [DP2_OP_RENDERSTATE] = drv_handle_render_state,
    [DP2_OP_SPAN] = drv_ignore_token,
    [DP2_OP_LINELIST... DP2_OP_LINELIST_IMM] = drv_draw_call_vertices,
    [DP2_OP_TEXTURESTAGESTATE] = drv_handle_stage_state,
    [DP2_OP_INDEXEDTRIANGLELIST2... DP2_OP_INDEXEDLINELIST2] = drv_draw_call_vertices,
    [DP2_OP_VIEWPORTINFO] = drv_set_viewport,
    [DP2_OP_WINFO] = drv_set_w_range,
    [DP2_OP_SETPALETTE] = drv_set_palette,
    [DP2_OP_UPDATEPALETTE] = drv_update_palette,
    [DP2_OP_ZRANGE] = drv_set_z_range,
    [DP2_OP_SETMATERIAL] = drv_set_material,
    [DP2_OP_SETLIGHT] = drv_set_light,
    [DP2_OP_CREATELIGHT] = drv_create_light,
    [DP2_OP_SETTRANSFORM] = drv_set_transform,
    [DP2_OP_EXT] = drv_ignore_token,
    [DP2_OP_TEXBLT] = drv_blit_texture,
    [DP2_OP_STATESET] = drv_handle_state_set,
    [DP2_OP_SETPRIORITY] = drv_ignore_token,
    [DP2_OP_SETRENDERTARGET] = drv_set_targets,
    [DP2_OP_CLEAR] = drv_clear_targets,
    [DP2_OP_SETTEXLOD] = drv_set_texture_lod,
    [DP2_OP_SETCLIPPLANE] = drv_set_clip_plane,
    [DP2_OP_CREATEVERTEXSHADER] = drv_create_shader_object,
    [DP2_OP_DELETEVERTEXSHADER] = drv_delete_shader_object,
    [DP2_OP_SETVERTEXSHADER] = drv_select_layout,
    [DP2_OP_SETVERTEXSHADERCONST] = drv_set_constants,
    [DP2_OP_SETSTREAMSOURCE] = drv_set_stream,
    [DP2_OP_SETSTREAMSOURCEUM] = drv_set_user_stream,
    [DP2_OP_SETINDICES] = drv_set_indices,
    [DP2_OP_DRAWPRIMITIVE] = drv_draw_streams,
    [DP2_OP_DRAWINDEXEDPRIMITIVE] = drv_draw_indexed,
    [DP2_OP_CREATEPIXELSHADER] = drv_create_shader_object,
    [DP2_OP_DELETEPIXELSHADER] = drv_delete_shader_object,
    [DP2_OP_SETPIXELSHADER] = drv_select_shader,
    [DP2_OP_SETPIXELSHADERCONST] = drv_set_constants,
    [DP2_OP_CLIPPEDTRIANGLEFAN] = drv_draw_clipped_fan,
    [DP2_OP_DRAWPRIMITIVE2] = drv_draw_streams,
    [DP2_OP_DRAWINDEXEDPRIMITIVE2] = drv_draw_indexed,
    [DP2_OP_DRAWRECTPATCH... DP2_OP_DRAWTRIPATCH] = drv_draw_patch,
    [DP2_OP_VOLUMEBLT] = drv_blit_volume,
    [DP2_OP_BUFFERBLT] = drv_blit_buffer,
    [DP2_OP_MULTIPLYTRANSFORM] = drv_set_transform,
    [DP2_OP_ADDDIRTYRECT... DP2_OP_ADDDIRTYBOX] = drv_ignore_token,
    [DP2_OP_CREATEVERTEXSHADERDECL] = drv_create_shader_object,
    [DP2_OP_DELETEVERTEXSHADERDECL] = drv_delete_shader_object,
    [DP2_OP_SETVERTEXSHADERDECL] = drv_select_layout,
    [DP2_OP_CREATEVERTEXSHADERFUNC] = drv_create_shader_object,
    [DP2_OP_DELETEVERTEXSHADERFUNC] = drv_delete_shader_object,
    [DP2_OP_SETVERTEXSHADERFUNC] = drv_select_shader,
    [DP2_OP_SETVERTEXSHADERCONSTI] = drv_set_constants,
    [DP2_OP_SETSCISSORRECT] = drv_set_scissor,
    [DP2_OP_SETSTREAMSOURCE2] = drv_set_stream2,
    [DP2_OP_BLT] = drv_blit_surface,
    [DP2_OP_COLORFILL] = drv_fill_surface,
    [DP2_OP_SETVERTEXSHADERCONSTB] = drv_set_constants,
    [DP2_OP_CREATEQUERY] = drv_create_query,
    [DP2_OP_SETRENDERTARGET2] = drv_set_target,
    [DP2_OP_SETDEPTHSTENCIL] = drv_set_depth_buffer,
    [DP2_OP_GENERATEMIPSUBLEVELS] = drv_generate_mips,
    [DP2_OP_DELETEQUERY] = drv_delete_query,
    [DP2_OP_ISSUEQUERY] = drv_issue_query,
    [DP2_OP_SETPIXELSHADERCONSTI... DP2_OP_SETPIXELSHADERCONSTB] = drv_set_constants,
    [DP2_OP_SETSTREAMSOURCEFREQ] = drv_set_stream_frequency,
    [DP2_OP_SURFACEBLT] = drv_blit_surface,
    [DP2_OP_SETCONVOLUTIONKERNELMONO] = drv_set_kernel,
    [DP2_OP_COMPOSERECTS] = drv_compose_rects,
};

void drv_begin_call(struct driver *driver)
{
    struct global_values *values = &driver->global.values;
    uint32_t handle = driver->record->as.call.context;
    driver->context = hash_map_find(&driver->global.contexts, handle);
    driver->parser = dp2_make_call_parser(driver->record);
    driver->next_draw = NULL;
    driver->responses.size = 0;
    values->ddrval = driver->context ? DP2_OK : DP2_ERR_CONTEXT_BAD;
    values->error_offset = 0;
    drv_count_work(driver, WORK_PER_RECORD + (uint64_t)driver->parser.bytes * WORK_PER_COMMAND_BYTE);
    if (driver->context)
        values->current_context = handle;
    else
        drv_report(driver, DRIVER_BAD_CONTEXT, "context %u does not exist", handle);
}

void drv_fail_call(struct driver *driver, uint32_t ddrval)
{
    assert(ddrval != DP2_OK);
    driver->global.values.ddrval = ddrval;
    driver->global.values.error_offset = driver->global.values.location.offset;
}

static bool call_can_continue(const struct driver *driver)
{
    return driver->global.values.ddrval == DP2_OK && !driver->fatal;
}

static void execute_item(struct driver *driver, const uint8_t *bytes, uint32_t size)
{
    assert(drv_token_handlers[driver->token.opcode] && size <= offsetof(struct token_item, bytes));
    struct token_item item;
    /* Most items are states, and a copy of a constant size needs no call. */
    if (size == sizeof item.state)
        memcpy(&item, bytes, sizeof item.state);
    else
        memcpy(&item, bytes, size);
    item.bytes = bytes;
    item.trailing_data = bytes + size;
    drv_token_handlers[driver->token.opcode](driver, &item);
}

/* Executes the next draw of a token that has several. Returns true if draws remain. */
static bool execute_next_draw(struct driver *driver)
{
    const struct dp2_token *token = &driver->token;
    const uint8_t *item = driver->next_draw;
    execute_item(driver, item, dp2_tokens[token->opcode].item.bytes);
    driver->next_draw = dp2_get_next_item(token, item);
    return driver->global.values.location.item + 1u < token->item_count && !driver->fatal;
}

/* Returns true if the token has draws remaining. */
static bool execute_token(struct driver *driver)
{
    const struct dp2_token *token = &driver->token;
    const struct dp2_token_info *info = &dp2_tokens[token->opcode];
    if (info->flags & DP2_TOKEN_DRAW_ITEMS) {
        driver->next_draw = token->items;
        return token->item_count && execute_next_draw(driver);
    }
    if (info->flags & DP2_TOKEN_DRAW || info->payload_header.bytes) {
        execute_item(driver, token->payload_header, info->payload_header.bytes);
        return false;
    }
    const uint8_t *item = token->items;
    for (uint32_t i = 0; i < token->item_count && call_can_continue(driver) && !hal_is_cancelled(driver->device); i++) {
        driver->global.values.location.item = i;
        execute_item(driver, item, info->item.bytes);
        item = info->trailing_data ? dp2_get_next_item(token, item) : item + token->item_bytes;
    }
    return false;
}

static bool end_call(struct driver *driver)
{
    if (driver->fatal)
        drv_fail_call(driver, DP2_ERR_OUTOFMEMORY);
    else if (call_can_continue(driver))
        drv_flush_responses(driver);
    return false;
}

static bool parse_token(struct driver *driver)
{
    struct dp2_parser *parser = &driver->parser;
    struct driver_location *location = &driver->global.values.location;
    if (parser->offset == parser->bytes)
        return false;
    location->offset = parser->offset;
    location->opcode = parser->commands[parser->offset];
    location->item = 0;
    location->in_token = true;
    if (dp2_parse_next_token(parser, &driver->token))
        return true;
    if (dp2_parser_has_error(parser))
        drv_report(driver, DRIVER_UNPARSED, "%s", dp2_describe_stop(parser).text);
    if (parser->ddrval != DP2_OK)
        drv_fail_call(driver, parser->ddrval);
    return false;
}

bool drv_step_call(struct driver *driver)
{
    struct global_values *values = &driver->global.values;
    bool more_draws = false, skipped = false;
    values->location.draw = values->draw_count;
    if (driver->next_draw) {
        values->location.item++;
        more_draws = execute_next_draw(driver);
    } else {
        if (!parse_token(driver))
            return end_call(driver);
        values->token_count++;
        skipped = driver->has_hooks && !drv_begin_event(driver, &(struct driver_event){.kind = DRIVER_TOKEN});
        if (skipped)
            values->draw_count += dp2_count_draws(&driver->token);
        else
            more_draws = execute_token(driver);
    }
    if (more_draws)
        return true;
    driver->next_draw = NULL;
    if (driver->has_hooks)
        drv_end_event(driver, &(struct driver_event){.kind = DRIVER_TOKEN, .skip = skipped});
    return (call_can_continue(driver) && driver->parser.offset < driver->parser.bytes) || end_call(driver);
}

void drv_set_frame_pending(struct driver *driver)
{
    struct global_values *values = &driver->global.values;
    const struct driver_state *state = &driver->context->state;
    values->frame_pending = true;
    values->drawing_context = state->context;
    values->presented_space = state->space;
    values->presented_handle = state->targets[0] ? state->targets[0] : values->presented_handle;
}

struct driver_result driver_get_result(const struct driver *driver)
{
    const struct global_values *values = &driver->global.values;
    return (struct driver_result){values->ddrval, values->error_offset, driver->responses.bytes,
                                  driver->responses.size};
}
