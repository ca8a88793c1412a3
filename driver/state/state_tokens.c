/* The tokens that set state: validates them, and translates legacy states. */
#include "dispatch/token_handlers.h"
#include "resource/transfer.h"

static void store_render_state(struct driver *driver, uint32_t state, uint32_t value)
{
    drv_set_state(driver, MEMBER_RENDER, state, &value);
}

/* Argument 1 is the texture and argument 2 is diffuse. The legacy flags of driver_state complete MODULATE's alpha and
 * the two mask modes. */
static const struct {
    uint8_t color, alpha;
} texture_blends[] = {
    [DP2_TBLEND_DECAL] = {DP2_TOP_SELECTARG1, DP2_TOP_SELECTARG1},
    [DP2_TBLEND_MODULATE] = {DP2_TOP_MODULATE, DP2_TOP_SELECTARG1},
    [DP2_TBLEND_DECALALPHA] = {DP2_TOP_BLENDTEXTUREALPHA, DP2_TOP_SELECTARG2},
    [DP2_TBLEND_MODULATEALPHA] = {DP2_TOP_MODULATE, DP2_TOP_MODULATE},
    [DP2_TBLEND_DECALMASK] = {DP2_TOP_SELECTARG1, DP2_TOP_SELECTARG2},
    [DP2_TBLEND_MODULATEMASK] = {DP2_TOP_MODULATE, DP2_TOP_SELECTARG2},
    [DP2_TBLEND_COPY] = {DP2_TOP_SELECTARG1, DP2_TOP_SELECTARG1},
    [DP2_TBLEND_ADD] = {DP2_TOP_ADD, DP2_TOP_SELECTARG2},
};

static bool set_texture_blend(struct driver *driver, uint32_t blend)
{
    if (blend < DP2_TBLEND_DECAL || blend > DP2_TBLEND_ADD)
        return drv_report(driver, DRIVER_BAD_VALUE, "TEXTUREMAPBLEND is %u; expected %d to %d", blend, DP2_TBLEND_DECAL,
                          DP2_TBLEND_ADD);
    drv_set_stage_state(driver, 0, DP2_TSS_COLOROP, texture_blends[blend].color);
    drv_set_stage_state(driver, 0, DP2_TSS_COLORARG1, DP2_TA_TEXTURE);
    drv_set_stage_state(driver, 0, DP2_TSS_COLORARG2, DP2_TA_CURRENT);
    drv_set_stage_state(driver, 0, DP2_TSS_ALPHAOP, texture_blends[blend].alpha);
    drv_set_stage_state(driver, 0, DP2_TSS_ALPHAARG1, DP2_TA_TEXTURE);
    drv_set_stage_state(driver, 0, DP2_TSS_ALPHAARG2, DP2_TA_CURRENT);
    return true;
}

static bool set_dx5_filter(struct driver *driver, enum dp2_render_state state, uint32_t filter)
{
    if (filter < DP2_FILTER_NEAREST || filter > DP2_FILTER_LINEARMIPLINEAR)
        return drv_report(driver, DRIVER_BAD_VALUE, "%s is %u; expected %d to %d",
                          dp2_get_render_state_info(state)->name, filter, DP2_FILTER_NEAREST,
                          DP2_FILTER_LINEARMIPLINEAR);
    uint32_t texel_filter = filter % 2 ? DP2_TEXF_POINT : DP2_TEXF_LINEAR, mip_filter = (filter - 1) / 2;
    drv_set_stage_state(driver, 0, state == DP2_RS_TEXTUREMAG ? DP2_TSS_MAGFILTER : DP2_TSS_MINFILTER, texel_filter);
    if (state == DP2_RS_TEXTUREMIN)
        drv_set_stage_state(driver, 0, DP2_TSS_MIPFILTER,
                            drv_convert_filter(driver->context->state.version, DP2_TSS_MIPFILTER, mip_filter));
    return true;
}

static void set_wrap_bit(struct driver *driver, uint32_t bit, bool enabled)
{
    uint32_t wrap = driver->context->state.render[DP2_RS_WRAP0];
    store_render_state(driver, DP2_RS_WRAP0, enabled ? wrap | bit : wrap & ~bit);
}

/* Writes the DirectX 5 `state` through to the states that replaced it. Returns false if `value` is invalid. */
static bool write_aliased_states(struct driver *driver, enum dp2_render_state state, uint32_t value)
{
    switch (state) {
    case DP2_RS_TEXTUREHANDLE: drv_set_stage_state(driver, 0, DP2_TSS_TEXTUREMAP, value); break;
    case DP2_RS_TEXTUREADDRESS: drv_set_stage_state(driver, 0, DP2_TSS_ADDRESS, value); break;
    case DP2_RS_TEXTUREADDRESSU: drv_set_stage_state(driver, 0, DP2_TSS_ADDRESSU, value); break;
    case DP2_RS_TEXTUREADDRESSV: drv_set_stage_state(driver, 0, DP2_TSS_ADDRESSV, value); break;
    case DP2_RS_BORDERCOLOR: drv_set_stage_state(driver, 0, DP2_TSS_BORDERCOLOR, value); break;
    case DP2_RS_MIPMAPLODBIAS: drv_set_stage_state(driver, 0, DP2_TSS_MIPMAPLODBIAS, value); break;
    case DP2_RS_ANISOTROPY: drv_set_stage_state(driver, 0, DP2_TSS_MAXANISOTROPY, value); break;
    case DP2_RS_WRAPU: set_wrap_bit(driver, DP2_WRAP_U, value); break;
    case DP2_RS_WRAPV: set_wrap_bit(driver, DP2_WRAP_V, value); break;
    case DP2_RS_TEXTUREMAG:
    case DP2_RS_TEXTUREMIN: return set_dx5_filter(driver, state, value);
    case DP2_RS_TEXTUREMAPBLEND: return set_texture_blend(driver, value);
    default: break;
    }
    return true;
}

static void set_unknown_render_state(struct driver *driver, uint32_t state, uint32_t value)
{
    if (state - DP2_RS_OVERRIDE < DP2_RS_COUNT && driver->parser.execute_buffer &&
        !driver->context->is_applying_forced_states) {
        uint8_t *flags = &driver->context->state_flags[FIRST_RENDER + state - DP2_RS_OVERRIDE];
        *flags = value ? *flags | STATE_OVERRIDDEN : *flags & ~STATE_OVERRIDDEN;
    } else {
        drv_report(driver, DRIVER_UNKNOWN_STATE, "unknown render state %u", state);
    }
}

/* RESZ is a command, so a state set can record it, but it cannot be forced. */
static void handle_depth_resolve(struct driver *driver, uint32_t value)
{
    if (driver->context->is_applying_forced_states)
        return;
    if (driver->context->recording)
        drv_record_state(driver, MEMBER_RENDER, DP2_RS_POINTSIZE, &value);
    else
        drv_resolve_depth(driver);
}

void drv_set_render_state(struct driver *driver, uint32_t state, uint32_t value)
{
    const struct dp2_state_info *info = dp2_get_render_state_info(state);
    if (!info) {
        set_unknown_render_state(driver, state, value);
    } else if (drv_is_depth_resolve(state, value)) {
        handle_depth_resolve(driver, value);
    } else if (info->flags & DP2_STATE_EVENT) {
        drv_apply_state(driver, MEMBER_RENDER, state, &value);
    } else if (!(info->flags & DP2_STATE_ALIAS) ||
               (!drv_is_locked(driver->context, FIRST_RENDER + state) && write_aliased_states(driver, state, value))) {
        store_render_state(driver, state, value);
    }
}

void drv_handle_render_state(struct driver *driver, const struct token_item *item)
{
    drv_set_render_state(driver, item->state.state, item->state.value);
}

static void set_border_table(struct driver *driver, uint32_t state, uint32_t value)
{
    struct driver_context *context = driver->context;
    if (state == DP2_TSS_BORDERENTRY) {
        context->border_entry = value % DP2_BORDER_TABLE_ENTRIES;
        if (context->border_entry != value)
            drv_report(driver, DRIVER_BAD_VALUE, "border entry %u exceeds the maximum of %d, and selects entry %u",
                       value, DP2_BORDER_TABLE_ENTRIES - 1, context->border_entry);
        return;
    }
    float *rgba = drv_find_or_create_border(driver, context->border_entry);
    if (rgba)
        rgba[state - DP2_TSS_BORDERRED] = dp2_bits_to_float(value);
}

static uint32_t truncate_override(struct driver *driver, enum dp2_sampler_field field, uint32_t value)
{
    const struct dp2_sampler_field_info *info = dp2_sampler_field_info(field);
    uint32_t truncated = value & ((1u << info->width) - 1);
    if (value == DP2_NO_OVERRIDE || value == truncated)
        return value;
    drv_report(driver, DRIVER_BAD_VALUE, "%s has %u bits, so 0x%x is truncated to 0x%x", info->name, info->width, value,
               truncated);
    return truncated;
}

void drv_set_stage_state(struct driver *driver, uint32_t stage, uint32_t state, uint32_t value)
{
    int stage_index = driver_get_stage_index(stage), state_index = driver_get_stage_state_index(state);
    if (state >= DP2_TSS_BORDERENTRY && state <= DP2_TSS_BORDERALPHA) {
        set_border_table(driver, state, value);
        return;
    }
    if (stage_index < 0) {
        drv_report(driver, DRIVER_BAD_INDEX, "stage is %u; expected 0 to 15 or 256 to 260", stage);
        return;
    }
    if (state_index < 0) {
        drv_report(driver, DRIVER_UNKNOWN_STATE, "unknown stage state %u", state);
        return;
    }
    if (state == DP2_TSS_TEXTUREMAP)
        value = drv_validate_binding(driver, value, USAGE_IMAGE, "texture");
    else if (state_index >= DRIVER_FIRST_OVERRIDE)
        value = truncate_override(driver, state_index - DRIVER_FIRST_OVERRIDE, value);
    drv_set_state(driver, MEMBER_STAGE, drv_get_stage_element(stage_index, state_index), &value);
    if (state == DP2_TSS_ADDRESS) {
        drv_set_state(driver, MEMBER_STAGE, drv_get_stage_element(stage_index, DP2_TSS_ADDRESSU), &value);
        drv_set_state(driver, MEMBER_STAGE, drv_get_stage_element(stage_index, DP2_TSS_ADDRESSV), &value);
    }
}

void drv_handle_stage_state(struct driver *driver, const struct token_item *item)
{
    drv_set_stage_state(driver, item->stage.stage, item->stage.state, item->stage.value);
}

void drv_set_viewport(struct driver *driver, const struct token_item *item)
{
    drv_set_state(driver, MEMBER_VIEWPORT, 0, &item->viewport);
}

void drv_set_w_range(struct driver *driver, const struct token_item *item)
{
    const uint32_t value[] = {dp2_float_to_bits(item->range.min), dp2_float_to_bits(item->range.max), true};
    drv_apply_state(driver, MEMBER_W_RANGE, 0, value);
}

void drv_set_z_range(struct driver *driver, const struct token_item *item)
{
    drv_set_state(driver, MEMBER_Z_RANGE, 0, &item->range);
}

void drv_set_scissor(struct driver *driver, const struct token_item *item)
{
    drv_set_state(driver, MEMBER_SCISSOR, 0, &item->rect);
}

void drv_set_material(struct driver *driver, const struct token_item *item)
{
    _Static_assert(sizeof item->material == sizeof(struct hal_material),
                   "dp2_material and hal_material have the same layout");
    drv_set_state(driver, MEMBER_MATERIAL, 0, &item->material);
}

void drv_create_light(struct driver *driver, const struct token_item *item)
{
    drv_find_or_create_light(driver, item->handle);
}

void drv_set_light(struct driver *driver, const struct token_item *item)
{
    bool enable = item->light.action == DP2_SETLIGHT_ENABLE;
    if (item->light.action == DP2_SETLIGHT_DATA)
        drv_set_state(driver, MEMBER_LIGHT, item->light.index, item->trailing_data);
    else if (enable || item->light.action == DP2_SETLIGHT_DISABLE)
        drv_set_state(driver, MEMBER_LIGHT_ENABLE, item->light.index, &enable);
    else
        drv_report(driver, DRIVER_BAD_VALUE, "light %u: action is %u; expected 0 to 2", item->light.index,
                   item->light.action);
}

static int get_matrix_index(uint32_t type)
{
    if (type == DP2_TS_VIEW || type == DP2_TS_PROJECTION)
        return type == DP2_TS_VIEW ? DRIVER_VIEW : DRIVER_PROJECTION;
    if (type == DP2_TS_WORLD)
        return DRIVER_WORLD0;
    if (type >= DP2_TS_WORLD1 && type <= DP2_TS_WORLD3)
        return (int)(DRIVER_WORLD0 + 1 + type - DP2_TS_WORLD1);
    if (type >= DP2_TS_TEXTURE0 && type <= DP2_TS_TEXTURE7)
        return (int)(DRIVER_TEXTURE_MATRIX0 + type - DP2_TS_TEXTURE0);
    if (type >= DP2_TS_WORLDMATRIX0 && type <= DP2_TS_WORLDMATRIX255)
        return (int)(DRIVER_WORLD0 + type - DP2_TS_WORLDMATRIX0);
    return -1;
}

void drv_set_transform(struct driver *driver, const struct token_item *item)
{
    uint32_t type = item->transform.type & ~DP2_TS_IDENTITY;
    int index = get_matrix_index(type);
    if (index < 0) {
        drv_report(driver, DRIVER_BAD_INDEX, "unknown transform type %u", type);
        return;
    }
    struct hal_matrix matrix = drv_make_identity_matrix();
    if (!(item->transform.type & DP2_TS_IDENTITY))
        memcpy(&matrix, item->transform.matrix, sizeof matrix);
    if (driver->token.opcode == DP2_OP_SETTRANSFORM) {
        drv_set_state(driver, MEMBER_MATRIX, index, &matrix);
    } else {
        matrix = hal_matrix_multiply(&matrix, &driver->context->state.matrices[index]);
        drv_apply_state(driver, MEMBER_MATRIX, index, &matrix);
    }
}

static bool validate_index(struct driver *driver, enum state_member member, uint32_t index, const char *index_name)
{
    return index < drv_state_members[member].count ||
           drv_report(driver, DRIVER_BAD_INDEX, "%s %u exceeds the maximum of %d", index_name, index,
                      drv_state_members[member].count - 1);
}

void drv_set_clip_plane(struct driver *driver, const struct token_item *item)
{
    if (validate_index(driver, MEMBER_CLIP_PLANE, item->clip_plane.index, "clip plane"))
        drv_set_state(driver, MEMBER_CLIP_PLANE, item->clip_plane.index, item->clip_plane.plane);
}

void drv_set_constants(struct driver *driver, const struct token_item *item)
{
    enum state_member member = MEMBER_VERTEX_FLOAT;
    while (drv_state_members[member].opcode != driver->token.opcode)
        member++;
    assert(member <= MEMBER_PIXEL_BOOLEAN);
    for (uint32_t i = 0; i < item->constants.count; i++) {
        if (member <= MEMBER_VERTEX_BOOLEAN)
            member = drv_get_vertex_constant_member(member - MEMBER_VERTEX_FLOAT, item->constants.first + i);
        if (!validate_index(driver, member, item->constants.first + i, "constant register"))
            return;
        drv_set_state(driver, member, item->constants.first + i,
                      item->trailing_data + (size_t)i * drv_state_members[member].bytes);
    }
}

static void bind_target(struct driver *driver, uint32_t index, uint32_t handle)
{
    handle = drv_validate_binding(driver, handle, USAGE_COLOR, "target");
    drv_apply_state(driver, MEMBER_TARGET, index, &handle);
}

static void bind_depth_buffer(struct driver *driver, uint32_t handle)
{
    handle = drv_validate_binding(driver, handle, USAGE_DEPTH, "depth buffer");
    drv_apply_state(driver, MEMBER_DEPTH, 0, &handle);
}

void drv_set_targets(struct driver *driver, const struct token_item *item)
{
    bind_target(driver, 0, item->targets.target);
    bind_depth_buffer(driver, item->targets.depth);
}

void drv_set_target(struct driver *driver, const struct token_item *item)
{
    if (validate_index(driver, MEMBER_TARGET, item->target.index, "target"))
        bind_target(driver, item->target.index, item->target.target);
}

void drv_set_depth_buffer(struct driver *driver, const struct token_item *item)
{
    bind_depth_buffer(driver, item->handle);
}

static void bind_stream(struct driver *driver, struct dp2_stream_source2 source)
{
    if (!validate_index(driver, MEMBER_STREAM, source.stream, "stream"))
        return;
    struct driver_stream stream = {.buffer = drv_validate_binding(driver, source.buffer, USAGE_BUFFER, "vertex buffer"),
                                   .offset = source.offset,
                                   .stride = source.stride};
    drv_set_state(driver, MEMBER_STREAM, source.stream, &stream);
}

void drv_set_stream(struct driver *driver, const struct token_item *item)
{
    bind_stream(driver, (struct dp2_stream_source2){item->stream.stream, item->stream.buffer, 0, item->stream.stride});
}

void drv_set_stream2(struct driver *driver, const struct token_item *item)
{
    bind_stream(driver, item->stream2);
}

void drv_set_user_stream(struct driver *driver, const struct token_item *item)
{
    struct driver_stream stream = {.stride = item->user_stream.stride, .user_memory = true};
    if (item->user_stream.stream == 0)
        drv_apply_state(driver, MEMBER_STREAM, 0, &stream);
    else
        drv_report(driver, DRIVER_BAD_INDEX, "the user-memory stream is %u; expected 0", item->user_stream.stream);
}

void drv_set_stream_frequency(struct driver *driver, const struct token_item *item)
{
    if (validate_index(driver, MEMBER_FREQUENCY, item->frequency.stream, "stream"))
        drv_set_state(driver, MEMBER_FREQUENCY, item->frequency.stream, &item->frequency.divider);
}

void drv_set_indices(struct driver *driver, const struct token_item *item)
{
    struct dp2_set_indices indices = item->indices;
    indices.buffer = drv_validate_binding(driver, indices.buffer, USAGE_BUFFER, "index buffer");
    if (indices.buffer && indices.index_bytes != 2 && indices.index_bytes != 4) {
        drv_report(driver, DRIVER_BAD_VALUE, "index size is %u bytes; expected 2 or 4", indices.index_bytes);
        indices.buffer = 0;
    }
    drv_set_state(driver, MEMBER_INDICES, 0, &indices);
}
