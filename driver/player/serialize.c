/* Serializes a driver's state as the records and tokens that recreate it. */
#include "player/serialize.h"

/* Large images are split, so that neither the writer nor the reader buffers a whole image. */
enum { MAX_DATA_RECORD_BYTES = 64 << 20 };

void drv_write_record(struct serializer *serializer, struct capture_record record)
{
    serializer->failed |= !capture_encode(serializer->encoder, &record);
}

static void select_space(struct serializer *serializer, uint32_t space)
{
    if (space != serializer->space)
        drv_write_record(serializer, (struct capture_record){CAPTURE_SPCE, .as.space = space});
    serializer->space = space;
}

static enum driver_save_mode get_save_mode(const struct serializer *serializer, const struct surface *surface)
{
    const enum driver_save_mode *mode =
        surface ? hash_map_find(&serializer->save_modes, surface->info.root->serial) : NULL;
    return mode ? *mode : DRIVER_SAVE_OMIT;
}

static bool is_written(const struct serializer *serializer, const struct surface *surface)
{
    return get_save_mode(serializer, surface) == DRIVER_SAVE_DECLARATION ||
           get_save_mode(serializer, surface) == DRIVER_SAVE_CONTENTS;
}

static void save_box(struct serializer *serializer, uint32_t handle, struct hal_image image, struct hal_box box)
{
    struct hal_pitches pitches = hal_image_get_pitches(image, box);
    serializer->pixels.size = 0;
    uint8_t *bytes = drv_extend_buffer(serializer->driver, &serializer->pixels, pitches.total_bytes);
    if (!bytes || hal_image_read(image, box, bytes, pitches) != HAL_OK) {
        serializer->failed = true;
        return;
    }
    struct capture_box fields = {
        handle,    image.face,        image.level,        box.x, box.y, box.z, box.width, box.height,
        box.depth, pitches.row_bytes, pitches.slice_bytes};
    drv_write_record(serializer, (struct capture_record){CAPTURE_DATA, .as.box = fields, bytes, pitches.total_bytes});
}

static void save_image(struct serializer *serializer, uint32_t handle, struct hal_image image)
{
    struct hal_box image_box = hal_image_get_box(image), box = image_box;
    if (hal_image_get_pitches(image, image_box).total_bytes <= MAX_DATA_RECORD_BYTES) {
        save_box(serializer, handle, image, image_box);
        return;
    }
    uint32_t row_count = MAX_DATA_RECORD_BYTES / hal_image_get_pitches(image, image_box).row_bytes & ~3u;
    box.depth = 1;
    for (box.z = 0; box.z < image_box.depth; box.z++) {
        for (box.y = 0; box.y < image_box.height && !serializer->failed; box.y += row_count) {
            box.height = image_box.height - box.y < row_count ? image_box.height - box.y : row_count;
            save_box(serializer, handle, image, box);
        }
    }
}

static void save_buffer(struct serializer *serializer, const struct driver_surface *buffer)
{
    const uint8_t *bytes = hal_buffer_map_for_read(buffer->buffer);
    serializer->failed |= !bytes;
    for (uint64_t offset = 0; offset < buffer->width && !serializer->failed; offset += MAX_DATA_RECORD_BYTES) {
        uint32_t count =
            buffer->width - offset < MAX_DATA_RECORD_BYTES ? buffer->width - offset : MAX_DATA_RECORD_BYTES;
        struct capture_box box = {buffer->handle, .x = offset, .width = count,
                                  .height = 1,    .depth = 1,  .row_pitch = count};
        drv_write_record(serializer, (struct capture_record){CAPTURE_DATA, .as.box = box, bytes + offset, count});
    }
}

static void save_contents(struct serializer *serializer, struct surface *root)
{
    if (root->info.buffer && root->info.written)
        save_buffer(serializer, &root->info);
    if (!root->info.image.surface)
        return;
    for (struct hal_image top = root->info.image; hal_image_exists(top); top.face++)
        for (struct hal_image image = top; hal_image_exists(image) && !serializer->failed; image.level++)
            if (!hal_image_is_unwritten(image) && !(image.level && root->info.auto_mipmaps))
                save_image(serializer, root->info.handle, image);
}

static void save_property(struct serializer *serializer, uint32_t handle, enum capture_property_key key, uint32_t value)
{
    drv_write_record(serializer, (struct capture_record){CAPTURE_PROP, .as.property = {handle, key, value}});
}

static void save_color_key(struct serializer *serializer, uint32_t handle, enum capture_property_key first,
                           struct driver_color_key key)
{
    if (key.enabled)
        save_property(serializer, handle, first, key.low);
    if (key.enabled && key.high != key.low)
        save_property(serializer, handle, first + 1, key.high);
}

void drv_send_commands(struct serializer *serializer, uint32_t context, uint32_t flags)
{
    serializer->failed |= serializer->commands.commands.failed;
    if (serializer->commands.commands.size && !serializer->failed)
        drv_write_record(serializer, dp2_builder_make_call_record(&serializer->commands,
                                                                  (struct capture_call){context, flags}, NULL));
    dp2_builder_reset(&serializer->commands);
}

/* A binding outlives its surface, and then refers to the next surface with that handle. Only a valid handle can be
 * bound, so a placeholder surface is created. */
static void create_placeholder(struct serializer *serializer, uint32_t handle, enum surface_usage usage, uint32_t width,
                               uint32_t height)
{
    struct capture_surface fields = {
        handle, usage == USAGE_BUFFER ? CAPTURE_BUFFER : CAPTURE_PLAIN, width, height, 1, 1, 1};
    if (usage != USAGE_BUFFER)
        fields.format =
            (struct capture_pixel_format){32, DP2_PF_FOURCC, usage == USAGE_DEPTH ? DP2_FMT_D16 : DP2_FMT_A8R8G8B8};
    drv_send_commands(serializer, serializer->context->state.context, 0);
    drv_write_record(serializer, (struct capture_record){CAPTURE_SURF, .as.surface = fields});
    byte_buffer_append(&serializer->placeholders, &handle, sizeof handle);
}

static void free_placeholders(struct serializer *serializer)
{
    serializer->failed |= serializer->placeholders.failed;
    for (size_t offset = 0; offset < serializer->placeholders.size; offset += sizeof(uint32_t))
        drv_write_record(
            serializer,
            (struct capture_record){CAPTURE_FREE, .as.handle = dp2_load32(serializer->placeholders.bytes + offset)});
    byte_buffer_free(&serializer->placeholders);
}

static bool is_replaced(const struct serializer *serializer, const struct driver_surface *surface)
{
    return hash_map_find(&serializer->replaced, surface->root->serial);
}

/* Returns the handle for the next token to bind: `handle`, or 0 if its surface is omitted. A placeholder replaces a
 * surface of the wrong kind until restore_surfaces. */
static uint32_t prepare_binding(struct serializer *serializer, uint32_t handle, enum surface_usage usage)
{
    if (!serializer->context) /* driver_save_forced_record omits nothing */
        return handle;
    const struct surface *surface = drv_find_surface(serializer->driver, serializer->space, handle);
    if (surface && get_save_mode(serializer, surface) == DRIVER_SAVE_OMIT)
        return 0;
    if (surface && !is_replaced(serializer, &surface->info)) {
        if (drv_surface_supports_usage(surface, usage))
            return handle;
        struct surface **root =
            hash_map_find_or_add(&serializer->replaced, surface->info.root->serial, sizeof(struct surface *));
        if (root)
            *root = drv_get_root(surface);
        serializer->failed |= !root;
    }
    if (handle)
        create_placeholder(serializer, handle, usage, 1, 1);
    return handle;
}

/* Sends the commands to a context that is created for them and then destroyed. */
static void send_to_temporary_context(struct serializer *serializer)
{
    while (driver_find_context(serializer->driver, serializer->temporary_context))
        serializer->temporary_context--;
    drv_write_record(serializer,
                     (struct capture_record){CAPTURE_CTXN, .as.context = {serializer->temporary_context, 9}});
    drv_send_commands(serializer, serializer->temporary_context, 0);
    drv_write_record(serializer, (struct capture_record){CAPTURE_CTXD, .as.handle = serializer->temporary_context});
}

/* Tokens need a context, and a space may have none. */
static void send_resource_tokens(struct serializer *serializer)
{
    if (serializer->context)
        drv_send_commands(serializer, serializer->context->state.context, 0);
    else if (serializer->commands.commands.size)
        send_to_temporary_context(serializer);
}

static void save_surface(struct serializer *serializer, struct surface *entry)
{
    const struct driver_surface *surface = &entry->info;
    uint32_t handle = surface->handle;
    select_space(serializer, surface->space);
    if (surface->root != surface) {
        struct capture_view view = {handle, surface->root->handle, surface->image.face, surface->image.level};
        drv_write_record(serializer, (struct capture_record){CAPTURE_VIEW, .as.view = view});
        return;
    }
    struct capture_surface fields = {handle,         surface->kind,   surface->width,   surface->height,
                                     surface->depth, surface->levels, surface->samples, surface->format};
    drv_write_record(serializer, (struct capture_record){CAPTURE_SURF, .as.surface = fields});
    if (entry->uses_point_mip_filter) {
        /* Only this token chooses the filter. It overwrites the lower levels, so it precedes the contents. */
        dp2_emit_item(&serializer->commands, DP2_OP_GENERATEMIPSUBLEVELS,
                      &(struct dp2_generate_mips){handle, DP2_TEXF_POINT});
        send_resource_tokens(serializer);
    }
    if (get_save_mode(serializer, entry) != DRIVER_SAVE_DECLARATION)
        save_contents(serializer, entry);
    save_color_key(serializer, handle, CAPTURE_SOURCE_KEY, surface->source_key);
    save_color_key(serializer, handle, CAPTURE_DEST_KEY, surface->dest_key);
    if (surface->perf_mod != DP2_DEFAULT_PERF_MOD)
        save_property(serializer, handle, CAPTURE_PERF_MOD, surface->perf_mod);
    if (surface->auto_mipmaps)
        save_property(serializer, handle, CAPTURE_AUTO_MIPMAPS, true);
    const uint8_t *palette =
        hash_map_find(&serializer->driver->global.resources.attached_palettes, hash_map_get_key(entry));
    if (palette)
        drv_write_record(serializer,
                         (struct capture_record){CAPTURE_PALT, .as.palette = {handle, 0, HAL_PALETTE_ENTRIES}, palette,
                                                 HAL_PALETTE_BYTES});
}

static void emit_in_space(struct serializer *serializer, uint32_t space, enum dp2_opcode opcode, const void *item)
{
    if (space != serializer->space)
        send_resource_tokens(serializer);
    select_space(serializer, space);
    dp2_emit_item(&serializer->commands, opcode, item);
}

static void emit_surface_tokens(struct serializer *serializer, const struct driver_surface *surface)
{
    if (surface->palette)
        emit_in_space(serializer, surface->space, DP2_OP_SETPALETTE,
                      &(struct dp2_set_palette){surface->palette, surface->palette_flags, surface->handle});
    if (surface->finest_level)
        emit_in_space(serializer, surface->space, DP2_OP_SETTEXLOD,
                      &(struct dp2_texture_lod){surface->handle, surface->finest_level});
}

/* Writes the surfaces that placeholders replaced, and their views. */
static void restore_surfaces(struct serializer *serializer)
{
    HASH_MAP_FOR_EACH(struct surface *const, root, &serializer->replaced) {
        save_surface(serializer, *root);
        for (struct surface *view = (*root)->views; view; view = view->next)
            save_surface(serializer, view);
        emit_surface_tokens(serializer, &(*root)->info);
        send_resource_tokens(serializer);
    }
    hash_map_clear(&serializer->replaced);
}

/* Writes the resource state that only tokens can set. */
static void save_resource_tokens(struct serializer *serializer)
{
    const struct resources *resources = &serializer->driver->global.resources;
    HASH_MAP_FOR_EACH(const uint32_t, entries, &resources->palettes) {
        uint64_t key = hash_map_get_key(entries);
        emit_in_space(serializer, key >> 32, DP2_OP_UPDATEPALETTE,
                      &(struct dp2_update_palette){(uint32_t)key, 0, HAL_PALETTE_ENTRIES});
        dp2_emit_bytes(&serializer->commands, entries, HAL_PALETTE_BYTES);
    }
    HASH_MAP_FOR_EACH(const struct surface, entry, &resources->surfaces)
        if (is_written(serializer, entry))
            emit_surface_tokens(serializer, &entry->info);
    send_resource_tokens(serializer);
}

static uint32_t get_transform_type(enum driver_matrix matrix, uint32_t version)
{
    if (matrix == DRIVER_WORLD0 && version < 8)
        return DP2_TS_WORLD;
    if (matrix >= DRIVER_WORLD0)
        return DP2_TS_WORLDMATRIX0 + matrix - DRIVER_WORLD0;
    if (matrix >= DRIVER_TEXTURE_MATRIX0)
        return DP2_TS_TEXTURE0 + matrix - DRIVER_TEXTURE_MATRIX0;
    return matrix == DRIVER_VIEW ? DP2_TS_VIEW : DP2_TS_PROJECTION;
}

static void emit_stream(struct serializer *serializer, uint32_t index, const void *value)
{
    struct driver_stream stream;
    memcpy(&stream, value, drv_state_members[MEMBER_STREAM].bytes);
    uint32_t buffer = prepare_binding(serializer, stream.buffer, USAGE_BUFFER);
    if (stream.user_memory)
        dp2_emit_item(&serializer->commands, DP2_OP_SETSTREAMSOURCEUM,
                      &(struct dp2_stream_source_um){index, stream.stride});
    else if (!stream.offset)
        dp2_emit_item(&serializer->commands, DP2_OP_SETSTREAMSOURCE,
                      &(struct dp2_stream_source){index, buffer, stream.stride});
    else
        dp2_emit_item(&serializer->commands, DP2_OP_SETSTREAMSOURCE2,
                      &(struct dp2_stream_source2){index, buffer, stream.offset, stream.stride});
}

/* Returns the opcode that creates the shader or declaration which the state selects, if that was deleted; otherwise 0.
 */
static enum dp2_opcode find_deleted_object(const struct driver_context *context, enum state_member member,
                                           const void *value)
{
    if (member != MEMBER_LAYOUT && member != MEMBER_VERTEX_FUNCTION && member != MEMBER_PIXEL_SHADER)
        return 0;
    uint32_t words[2] = {0};
    memcpy(words, value, drv_state_members[member].bytes);
    enum dp2_opcode create_opcode = member == MEMBER_PIXEL_SHADER      ? DP2_OP_CREATEPIXELSHADER
                                    : member == MEMBER_VERTEX_FUNCTION ? DP2_OP_CREATEVERTEXSHADERFUNC
                                    : words[1]                         ? DP2_OP_CREATEVERTEXSHADER
                                                                       : DP2_OP_CREATEVERTEXSHADERDECL;
    bool is_handle = member == MEMBER_LAYOUT ? words[0] & 1 : words[0] != 0;
    return is_handle && !drv_find_shader_object(context, create_opcode, words[0]) ? create_opcode : 0;
}

static void create_empty_object(struct serializer *serializer, enum dp2_opcode create_opcode, uint32_t handle)
{
    const uint32_t shader[] = {handle, 8, create_opcode == DP2_OP_CREATEPIXELSHADER ? 0xFFFF0101 : 0xFFFE0101, 0xFFFF};
    const uint32_t dx8_declaration[] = {handle, 4, 0, 0xFFFFFFFF}, dx9_declaration[] = {handle, 0};
    if (create_opcode == DP2_OP_CREATEVERTEXSHADERDECL)
        dp2_emit_token(&serializer->commands, create_opcode, 1, dx9_declaration, sizeof dx9_declaration);
    else
        dp2_emit_token(&serializer->commands, create_opcode, 1,
                       create_opcode == DP2_OP_CREATEVERTEXSHADER ? dx8_declaration : shader, sizeof shader);
}

/* Most items are the value, or the index and then the value. */
static void emit_state(struct serializer *serializer, const struct driver_context *context, enum state_member member,
                       uint32_t index, const void *stored)
{
    const struct state_member_info *info = &drv_state_members[member];
    struct dp2_builder *commands = &serializer->commands;
    uint32_t item[1 + sizeof(struct dp2_light) / 4] = {index}, *value = item + 1;
    memcpy(value, stored, info->bytes);
    switch (member) {
    case MEMBER_RENDER:
        if (index == DP2_RS_TEXTUREHANDLE)
            *value = prepare_binding(serializer, *value, USAGE_IMAGE);
        break;
    case MEMBER_STAGE:
        item[0] = driver_get_stage_number(index / DRIVER_STAGE_STATES) |
                  driver_get_stage_state_number(index % DRIVER_STAGE_STATES) << 16;
        if (index % DRIVER_STAGE_STATES == DP2_TSS_TEXTUREMAP)
            *value = prepare_binding(serializer, *value, USAGE_IMAGE);
        break;
    case MEMBER_MATRIX: item[0] = get_transform_type(index, context->state.version); break;
    case MEMBER_INDICES: *value = prepare_binding(serializer, *value, USAGE_BUFFER); break;
    case MEMBER_TARGET: *value = prepare_binding(serializer, *value, USAGE_COLOR); break;
    case MEMBER_LAYOUT:
        dp2_emit_handle(commands, value[1] ? DP2_OP_SETVERTEXSHADER : DP2_OP_SETVERTEXSHADERDECL, value[0]);
        return;
    case MEMBER_STREAM: emit_stream(serializer, index, value); return;
    case MEMBER_LIGHT_ENABLE:
        dp2_emit_item(commands, DP2_OP_SETLIGHT,
                      &(struct dp2_set_light){index, *value ? DP2_SETLIGHT_ENABLE : DP2_SETLIGHT_DISABLE});
        return;
    case MEMBER_LIGHT:
        dp2_emit_item(commands, DP2_OP_SETLIGHT, &(struct dp2_set_light){index, DP2_SETLIGHT_DATA});
        dp2_emit_bytes(commands, value, info->bytes);
        return;
    case MEMBER_VERTEX_FLOAT ... MEMBER_PIXEL_BOOLEAN:
    case MEMBER_SOFTWARE_FLOAT ... MEMBER_SOFTWARE_BOOLEAN:
        dp2_emit_item(commands, info->opcode, &(struct dp2_constants){index, 1});
        dp2_emit_bytes(commands, value, info->bytes);
        return;
    default: break;
    }
    dp2_emit_item(commands, info->opcode, info->count > 1 ? item : value);
}

/* A state set can hold a deleted handle, which refers to the next object with that handle. Only a valid handle can be
 * recorded. */
static void emit_recorded_state(struct serializer *serializer, const struct driver_context *context,
                                struct state_set_entry entry, const void *value)
{
    enum dp2_opcode create_opcode = find_deleted_object(context, entry.member, value);
    if (create_opcode)
        create_empty_object(serializer, create_opcode, dp2_load32(value));
    emit_state(serializer, context, entry.member, entry.index, value);
    if (create_opcode)
        dp2_emit_handle(&serializer->commands, create_opcode + DELETE_OPCODE_OFFSET, dp2_load32(value));
}

static void emit_set_operation(struct serializer *serializer, enum dp2_set_operation operation, uint32_t handle)
{
    dp2_emit_item(&serializer->commands, DP2_OP_STATESET, &(struct dp2_state_set){operation, handle});
}

static uint32_t find_unused_set_handle(const struct driver_context *context)
{
    uint32_t handle = UINT32_MAX;
    while (hash_map_find(&context->heap.state_sets, handle))
        handle--;
    return handle;
}

/* Only a state set can select a deleted handle. */
static void emit_current_state(struct serializer *serializer, const struct driver_context *context,
                               enum state_member member, uint32_t index)
{
    const void *value = drv_get_state_value(context, member, index);
    if (!find_deleted_object(context, member, value)) {
        emit_state(serializer, context, member, index, value);
        return;
    }
    uint32_t temporary_set = find_unused_set_handle(context);
    emit_set_operation(serializer, DP2_SET_BEGIN, temporary_set);
    emit_recorded_state(serializer, context, (struct state_set_entry){member, index}, value);
    emit_set_operation(serializer, DP2_SET_END, temporary_set);
    emit_set_operation(serializer, DP2_SET_EXECUTE, temporary_set);
    emit_set_operation(serializer, DP2_SET_DELETE, temporary_set);
}

/* Returns true if selecting the context's shader loads float register `index`. */
static bool loads_constant(const struct driver_context *context, enum driver_program_kind kind, uint32_t index)
{
    const struct shader *shader = context->state.version <= 8 ? drv_get_selected_shader(context, kind) : NULL;
    return shader && index < shader_get_register_count(shader_get_info(shader)->code.model, SHADER_FILE_FLOAT) &&
           shader_get_info(shader)->floats[index];
}

/* Returns false for a state that CTXN or another state's token already sets. */
static bool needs_token(const struct driver_context *context, enum state_member member, uint32_t index)
{
    const struct driver_state *state = &context->state;
    bool written = context->state_flags[drv_state_members[member].first_state + index] & STATE_WRITTEN;
    switch (member) {
    case MEMBER_RENDER:
        return index == DP2_RS_ZENABLE || (written && !(dp2_get_render_state_info(index)->flags & DP2_STATE_EVENT));
    case MEMBER_STAGE:
        return written && !(index == DP2_TSS_ALPHAOP && state->legacy_alpha) &&
               !(index == DP2_TSS_COLOROP && state->legacy_mask);
    case MEMBER_TARGET: return written && index > 0;
    case MEMBER_DEPTH: return false;
    case MEMBER_VIEWPORT: return true;
    case MEMBER_SCISSOR: return written || state->version >= 9;
    case MEMBER_VERTEX_FUNCTION: return state->vertex_function;
    case MEMBER_VERTEX_FLOAT: return written || loads_constant(context, DRIVER_VERTEX, index);
    case MEMBER_PIXEL_FLOAT: return written || loads_constant(context, DRIVER_PIXEL, index);
    default: return written;
    }
}

void drv_emit_forced_states(struct serializer *serializer, const struct driver_context *context)
{
    for (enum state_member member = MEMBER_RENDER; member <= MEMBER_STAGE; member++)
        for (uint32_t i = 0; i < drv_state_members[member].count; i++)
            if (drv_is_forced(context, member, i) && needs_token(context, member, i))
                emit_state(serializer, context, member, i, drv_get_state_value(context, member, i));
}

/* Returns true if setting `entry` also writes other states. TEXTUREMAPBLEND is excluded, since its order relative to
 * those states matters. */
static bool is_simple_alias(struct state_set_entry entry)
{
    return entry.member == MEMBER_RENDER && entry.index != DP2_RS_TEXTUREMAPBLEND &&
           dp2_get_render_state_info(entry.index)->flags & DP2_STATE_ALIAS;
}

/* TEXTUREMAPBLEND overwrites the stage 0 entries before it, which CAPTURE may have changed. Repeats `values`, indexed
 * by stage state, except an operation that would clear the legacy flag that `blend` sets. */
static void restore_blend_entries(struct serializer *serializer, const struct driver_context *context, uint32_t blend,
                                  const uint8_t *const values[])
{
    bool is_mask = blend == DP2_TBLEND_DECALMASK || blend == DP2_TBLEND_MODULATEMASK;
    for (uint32_t i = DP2_TSS_COLOROP; i <= DP2_TSS_ALPHAARG2; i++)
        if (values[i] && !(i == DP2_TSS_COLOROP && is_mask) && !(i == DP2_TSS_ALPHAOP && blend == DP2_TBLEND_MODULATE))
            emit_state(serializer, context, MEMBER_STAGE, i, values[i]);
}

static void emit_set_entries(struct serializer *serializer, const struct driver_context *context,
                             const struct byte_buffer *set, bool aliases)
{
    struct state_set_entry entry;
    const uint8_t *value, *stage_values[DP2_TSS_ALPHAARG2 + 1] = {0};
    for (size_t offset = 0; (value = drv_get_next_set_entry(set, &offset, &entry));) {
        if (is_simple_alias(entry) != aliases)
            continue;
        emit_recorded_state(serializer, context, entry, value);
        if (entry.member == MEMBER_STAGE && entry.index <= DP2_TSS_ALPHAARG2)
            stage_values[entry.index] = value;
        if (entry.member == MEMBER_RENDER && entry.index == DP2_RS_TEXTUREMAPBLEND)
            restore_blend_entries(serializer, context, dp2_load32(value), stage_values);
    }
}

static void emit_sets(struct serializer *serializer, const struct driver_context *context, bool recording)
{
    HASH_MAP_FOR_EACH(const struct byte_buffer, set, &context->heap.state_sets) {
        struct dp2_state_set item = {DP2_SET_BEGIN, (uint32_t)hash_map_get_key(set)};
        if (recording != (context->recording && item.handle == context->recorded_set))
            continue;
        dp2_emit_item(&serializer->commands, DP2_OP_STATESET, &item);
        /* Aliases first, so that the set's own values replace what they write through. */
        emit_set_entries(serializer, context, set, true);
        emit_set_entries(serializer, context, set, false);
        drv_emit_forced_states(serializer, context);
        item.operation = DP2_SET_END;
        if (!recording)
            dp2_emit_item(&serializer->commands, DP2_OP_STATESET, &item);
    }
}

/* Recording a deleted handle deselects it, so a temporary state set selects it again afterwards. */
static void emit_recording_set(struct serializer *serializer, const struct driver_context *context)
{
    uint32_t temporary_set = find_unused_set_handle(context);
    emit_set_operation(serializer, DP2_SET_BEGIN, temporary_set);
    for (enum state_member member = 0; member < MEMBER_LIGHT; member++) {
        const void *value = drv_get_state_value(context, member, 0);
        if (find_deleted_object(context, member, value))
            emit_recorded_state(serializer, context, (struct state_set_entry){member, 0}, value);
    }
    emit_set_operation(serializer, DP2_SET_END, temporary_set);
    emit_sets(serializer, context, true);
    emit_set_operation(serializer, DP2_SET_EXECUTE, temporary_set);
    emit_set_operation(serializer, DP2_SET_DELETE, temporary_set);
}

static void emit_heap_state(struct serializer *serializer, const struct driver_context *context)
{
    const struct context_heap *heap = &context->heap;
    struct dp2_builder *commands = &serializer->commands;
    HASH_MAP_FOR_EACH(const struct driver_light, light, &heap->lights) {
        dp2_emit_handle(commands, DP2_OP_CREATELIGHT, light->index);
        emit_state(serializer, context, MEMBER_LIGHT, light->index, &light->data);
    }
    for (const struct light *light = heap->enabled_lights; light; light = light->next)
        emit_state(serializer, context, MEMBER_LIGHT_ENABLE, light->light.index, &light->light.enabled);
    for (unsigned type = 0; type < DRIVER_CONSTANT_TYPES; type++) {
        struct driver_software_constants constants = driver_get_software_constants(context, type);
        for (uint32_t i = 0; i < constants.count; i++)
            if (constants.items[i].is_set)
                emit_state(serializer, context, MEMBER_SOFTWARE_FLOAT + type, constants.first + i,
                           &constants.items[i].value);
    }
    HASH_MAP_FOR_EACH(const float, rgba, &heap->border_colors) {
        dp2_emit_stage_state(commands, 0, DP2_TSS_BORDERENTRY, (uint32_t)hash_map_get_key(rgba));
        for (unsigned i = 0; i < 4; i++)
            dp2_emit_stage_state(commands, 0, DP2_TSS_BORDERRED + i, dp2_float_to_bits(rgba[i]));
    }
    if (heap->border_colors.head || context->border_entry)
        dp2_emit_stage_state(commands, 0, DP2_TSS_BORDERENTRY, context->border_entry);
    HASH_MAP_FOR_EACH(const struct query, query, &heap->queries) {
        uint32_t id = (uint32_t)hash_map_get_key(query);
        dp2_emit_item(commands, DP2_OP_CREATEQUERY, &(struct dp2_create_query){id, query->type});
        if (query->active)
            dp2_emit_item(commands, DP2_OP_ISSUEQUERY, &(struct dp2_issue_query){id, DP2_ISSUE_BEGIN});
    }
}

/* The initial scissor rectangle covers the first target, and has no token before DirectX 9. So a context that has
 * changed to a target of another size is created on a placeholder. */
static void create_context(struct serializer *serializer, const struct driver_context *context)
{
    const struct driver_state *state = &context->state;
    struct dp2_targets targets = {prepare_binding(serializer, state->targets[0], USAGE_COLOR),
                                  prepare_binding(serializer, state->depth, USAGE_DEPTH)};
    struct capture_context fields = {state->context, state->version, targets.target, targets.depth};
    const struct driver_surface *target = driver_find_surface(serializer->driver, state->space, targets.target);
    bool scissor_matches_target =
        target && !is_replaced(serializer, target)
            ? !memcmp(&state->scissor, (struct hal_rect[]){hal_image_get_rect(target->image)}, sizeof state->scissor)
            : !targets.target && hal_rect_is_empty(state->scissor);
    if (!scissor_matches_target && !needs_token(context, MEMBER_SCISSOR, 0)) {
        fields.target = hal_rect_is_empty(state->scissor) ? 0 : UINT32_MAX;
        while (driver_find_surface(serializer->driver, state->space, fields.target))
            fields.target--;
        if (fields.target)
            create_placeholder(serializer, fields.target, USAGE_COLOR, state->scissor.right, state->scissor.bottom);
        dp2_emit_item(&serializer->commands, DP2_OP_SETRENDERTARGET, &targets);
    }
    drv_write_record(serializer, (struct capture_record){CAPTURE_CTXN, .as.context = fields});
}

static void emit_kernel(struct dp2_builder *commands, const struct driver_kernel *kernel)
{
    if (!kernel->size[0])
        return;
    dp2_emit_item(commands, DP2_OP_SETCONVOLUTIONKERNELMONO,
                  &(struct dp2_kernel){kernel->size[0], kernel->size[1], DP2_KERNEL_ROWS | DP2_KERNEL_COLUMNS});
    for (unsigned axis = 0; axis < 2; axis++)
        dp2_emit_bytes(commands, kernel->weights[axis], kernel->size[axis] * sizeof(float));
}

static void save_context(struct serializer *serializer, const struct driver_context *context)
{
    const struct driver_state *state = &context->state;
    serializer->context = context;
    select_space(serializer, state->space);
    create_context(serializer, context);
    drv_save_patches(serializer, context);

    HASH_MAP_FOR_EACH(struct shader_object *const, object, &context->heap.objects)
        dp2_emit_token(&serializer->commands, hash_map_get_key(object) >> 32, 1, (*object)->item,
                       (*object)->item_bytes);
    emit_sets(serializer, context, false);
    for (enum state_member member = 0; member < MEMBER_LIGHT; member++)
        for (uint32_t i = 0; i < drv_state_members[member].count; i++)
            if (needs_token(context, member, i))
                emit_current_state(serializer, context, member, i);
    emit_heap_state(serializer, context);
    emit_kernel(&serializer->commands, &state->kernel);
    if (context->recording)
        emit_recording_set(serializer, context);
    if (context->recording && !hash_map_find(&context->heap.state_sets, context->recorded_set)) {
        emit_set_operation(serializer, DP2_SET_BEGIN, context->recorded_set);
        emit_set_operation(serializer, DP2_SET_DELETE, context->recorded_set);
    }
    drv_send_commands(serializer, state->context, 0);

    for (uint32_t i = 0; i < DP2_RS_COUNT; i++)
        if (context->state_flags[FIRST_RENDER + i] & STATE_OVERRIDDEN)
            dp2_emit_render_state(&serializer->commands, DP2_RS_OVERRIDE + i, true);
    drv_send_commands(serializer, state->context, DP2_CALL_EXECUTEBUFFER);
    free_placeholders(serializer);
    restore_surfaces(serializer);
}

static void save_resources(struct serializer *serializer,
                           enum driver_save_mode (*get_mode)(void *, const struct driver_surface *), void *user)
{
    const struct resources *resources = &serializer->driver->global.resources;
    HASH_MAP_FOR_EACH(struct surface, surface, &resources->surfaces) {
        if (drv_get_root(surface) == surface) {
            enum driver_save_mode *mode =
                hash_map_find_or_add(&serializer->save_modes, surface->info.serial, sizeof *mode);
            if (mode)
                *mode = get_mode ? get_mode(user, &surface->info) : DRIVER_SAVE_CONTENTS;
            serializer->failed |= !mode;
        }
        if (is_written(serializer, surface))
            save_surface(serializer, surface);
    }
    save_resource_tokens(serializer);
}

bool driver_save_state(struct driver *driver, struct capture_encoder *encoder,
                       enum driver_save_mode (*get_mode)(void *user, const struct driver_surface *surface), void *user)
{
    assert(!driver_is_busy(driver));
    const struct global_state *global = &driver->global;
    struct serializer serializer = {.driver = driver, .encoder = encoder, .temporary_context = UINT32_MAX};
    serializer.save_modes.allocator = serializer.replaced.allocator = &driver->allocator;
    uint64_t float_mode = hal_float_mode_enter();
    /* The reading driver may be in any space. */
    if (global->values.has_spaces)
        drv_write_record(&serializer, (struct capture_record){CAPTURE_SPCE});
    save_resources(&serializer, get_mode, user);
    if (global->values.has_gamma)
        drv_write_record(&serializer,
                         (struct capture_record){CAPTURE_GAMM, .data = global->values.gamma, CAPTURE_GAMMA_BYTES});
    const struct driver_context *current = driver_get_current_context(driver);
    HASH_MAP_FOR_EACH(const struct driver_context, context, &global->contexts)
        if (context != current)
            save_context(&serializer, context);
    if (current)
        save_context(&serializer, current);
    else if (global->contexts.head)
        send_to_temporary_context(&serializer); /* so that none is current */
    select_space(&serializer, global->values.space);

    hash_map_clear(&serializer.save_modes);
    byte_buffer_free(&serializer.pixels);
    byte_buffer_free(&serializer.commands.commands);
    hal_float_mode_leave(float_mode);
    return !serializer.failed;
}

void drv_save_initial_forced_states(struct serializer *serializer, const struct driver_context *context)
{
    drv_emit_forced_states(serializer, context);
    emit_heap_state(serializer, context); /* a forced border table entry */
    drv_send_commands(serializer, context->state.context, 0);
}
