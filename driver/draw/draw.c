/* The draw tokens: locates the vertices and indices of each draw, and submits them to the HAL. */
#include "dispatch/token_handlers.h"
#include "dispatch/work_limit.h"
#include "tessellation/tessellator.h"

enum { MAX_PRIMITIVES = 1 << 24 };

/* A draw has one subdraw, or one for each instance or each run of points. */
struct draw {
    struct vertex_source source;
    uint32_t type;
    uint32_t primitive_count; /* of one subdraw; for POINTS, of all runs */
    uint32_t subdraw_count;
    int64_t first_vertex, first_byte;
    bool indexed; /* through the index buffer */
    uint64_t index_offset;
    bool has_edge_flags; /* of a fan */
    uint32_t edge_flags;
    const struct patch_draw *patch; /* of a draw FROM_PATCH */
    uint32_t generated_count;       /* triangles that the tessellator has submitted */

    struct hal_geometry geometry;
    struct hal_stream streams[HAL_MAX_STREAMS];
};

static void init_draw(struct draw *draw, struct vertex_source source, uint32_t type, uint32_t primitive_count)
{
    memset(draw, 0, offsetof(struct draw, streams));
    draw->source = source;
    draw->source.is_triangles = type >= DP2_PT_TRIANGLELIST;
    draw->type = type;
    draw->primitive_count = primitive_count;
    draw->subdraw_count = 1;
}

bool drv_find_call_vertices(struct driver *driver, uint32_t stride, struct hal_stream *stream)
{
    const struct capture_record *record = driver->record;
    *stream = (struct hal_stream){.stride = stride};
    if (!record)
        return drv_report(driver, DRIVER_UNBOUND_STREAM, "stream 0 is in user memory, and there is no call");
    const struct capture_call *call = &record->as.call;
    stream->memory = record->vertices;
    stream->memory_bytes = record->vertex_bytes;
    if (call->vertex_buffer) {
        struct surface *buffer = drv_require_surface(driver, call->vertex_buffer, USAGE_BUFFER, "call's vertex buffer");
        if (!buffer)
            return false;
        drv_prepare_read(driver, buffer);
        size_t size = hal_buffer_get_size(buffer->info.buffer),
               start_offset = call->vertex_offset < size ? call->vertex_offset : size;
        uint64_t declared_bytes = (uint64_t)call->vertex_count * (call->vertex_size ? call->vertex_size : stride);
        const uint8_t *bytes = hal_buffer_map_for_read(buffer->info.buffer);
        if (!bytes)
            return drv_report_out_of_memory(driver, "a buffer");
        stream->memory = bytes + start_offset;
        stream->memory_bytes = declared_bytes < size - start_offset ? declared_bytes : size - start_offset;
    }
    return stream->memory_bytes || drv_report(driver, DRIVER_VERTEX_RANGE, "the call has no vertices");
}

static bool has_vertex_divider(const struct driver *driver, const struct draw *draw)
{
    const struct shader *shader = driver->pipeline.vertex_shader;
    return !draw->indexed && shader && shader_get_info(shader)->code.model == SHADER_VS_3_0;
}

static bool find_streams(struct driver *driver, struct draw *draw, uint32_t instance)
{
    const struct pipeline *pipeline = &driver->pipeline;
    FOR_EACH_BIT(i, pipeline->stream_mask)
    {
        const struct driver_stream *bound = &driver->context->state.streams[i];
        struct hal_stream *stream = &draw->streams[i];
        if (bound->user_memory && (i == 0 || draw->source.kind == FROM_STREAMS)) {
            if (!drv_find_call_vertices(driver, bound->stride, stream))
                return false;
        } else if (pipeline->buffers[i]) {
            *stream = (struct hal_stream){.buffer = pipeline->buffers[i]->info.buffer, .stride = bound->stride};
        } else {
            *stream = HAL_ZERO_STREAM;
            continue;
        }

        int64_t first = draw->first_vertex;
        uint32_t divider = bound->frequency & ~(DP2_FREQ_INDEXEDDATA | DP2_FREQ_INSTANCEDATA);
        if (bound->frequency & DP2_FREQ_INSTANCEDATA) {
            first = divider ? instance / divider : 0;
            stream->stride = 0;
        } else if (divider > 1 && divider == bound->frequency && has_vertex_divider(driver, draw)) {
            first /= divider;
            stream->divider = divider;
        }
        /* No buffer reaches this offset, and the HAL's sums with it cannot overflow. */
        const int64_t max_offset = INT64_C(1) << 60;
        int64_t start_offset;
        if (__builtin_mul_overflow(first, (int64_t)bound->stride, &start_offset) || start_offset > max_offset ||
            start_offset < -max_offset)
            start_offset = max_offset;
        stream->offset = bound->offset + draw->first_byte + start_offset;
    }
    return true;
}

static bool find_indices(struct driver *driver, struct draw *draw)
{
    const struct surface *buffer = driver->pipeline.index_buffer;
    if (!buffer)
        return drv_report(driver, DRIVER_UNBOUND_STREAM, "no index buffer is bound");
    unsigned index_bytes = driver->context->state.index_bytes;
    size_t size = hal_buffer_get_size(buffer->info.buffer);
    uint64_t available_bytes = draw->index_offset < size ? size - draw->index_offset : 0;
    if (dp2_count_vertices(draw->type, draw->primitive_count) * index_bytes > available_bytes) {
        drv_report(driver, DRIVER_INDEX_RANGE,
                   "the indices of %u primitives at offset %.0f exceed index buffer %u (%u bytes)",
                   draw->primitive_count, (double)draw->index_offset, buffer->info.handle, buffer->info.width);
        if (!(draw->primitive_count = dp2_count_primitives(draw->type, available_bytes / index_bytes)))
            return false;
    }
    const uint8_t *bytes = hal_buffer_map_for_read(buffer->info.buffer);
    if (!bytes)
        return drv_report_out_of_memory(driver, "a buffer");
    draw->geometry.indices = bytes + draw->index_offset;
    draw->geometry.index_bytes = index_bytes;
    return true;
}

static uint8_t *allocate_scratch(struct driver *driver, struct byte_buffer *bytes, size_t count)
{
    bytes->size = 0;
    uint8_t *storage = drv_extend_buffer(driver, bytes, count);
    if (!storage)
        drv_report_out_of_memory(driver, "a draw");
    return storage;
}

/* Packs the indices of INDEXEDTRIANGLELIST or INDEXEDLINELIST, whose items may hold other data too. */
static bool gather_indices(struct driver *driver, struct draw *draw)
{
    const struct dp2_token *token = &driver->token;
    bool triangles = token->opcode == DP2_OP_INDEXEDTRIANGLELIST;
    size_t bytes = triangles ? 6 : 4;
    uint8_t *indices = allocate_scratch(driver, &driver->indices, bytes * token->count);
    uint8_t *edges = allocate_scratch(driver, &driver->edges, token->count);
    if (!indices || !edges)
        return false;
    for (size_t i = 0; i < token->count; i++) {
        const uint8_t *item = token->items + i * token->item_bytes;
        memcpy(indices + i * bytes, item, bytes);
        if (triangles)
            edges[i] = dp2_load16(item + offsetof(struct dp2_triangle, flags)) / DP2_TRI_EDGE1 & 7;
    }
    draw->geometry.indices = indices;
    draw->geometry.edge_flags = triangles ? edges : NULL;
    return true;
}

static bool find_token_vertices(struct driver *driver, struct draw *draw)
{
    const struct dp2_token *token = &driver->token;
    const struct dp2_token_info *info = &dp2_tokens[token->opcode];
    const struct capture_call *call = &driver->record->as.call;
    struct hal_stream *stream = &draw->streams[0];
    if (info->flags & DP2_TOKEN_INLINE) {
        *stream = (struct hal_stream){.memory = token->items,
                                      .memory_bytes = (size_t)token->item_count * token->item_bytes,
                                      .stride = token->item_bytes};
        return true;
    }
    if (!drv_find_call_vertices(driver, call->vertex_size ? call->vertex_size : dp2_get_fvf_bytes(call->fvf), stream))
        return false;
    if (info->payload_header.bytes)
        stream->offset = (int64_t)dp2_load16(token->payload_header) * stream->stride;
    if (!info->item.bytes || token->opcode == DP2_OP_POINTS)
        return true;
    draw->geometry.indices = token->items;
    draw->geometry.index_bytes = 2;
    return info->payload_header.bytes || gather_indices(driver, draw);
}

/* Bit k is the outer edge from vertex k to the next. Triangle i is vertices i + 1, i + 2 and 0. */
static bool find_fan_edges(struct driver *driver, struct draw *draw)
{
    assert(draw->primitive_count > 0);
    uint32_t count = draw->primitive_count;
    uint8_t *edges = allocate_scratch(driver, &driver->edges, count);
    if (!edges)
        return false;
    for (uint32_t i = 0; i < count; i++)
        edges[i] = i + 1 >= 32 || draw->edge_flags >> (i + 1) & 1;
    edges[count - 1] |= (count + 1 >= 32 || draw->edge_flags >> (count + 1) & 1) << 1;
    edges[0] |= (draw->edge_flags & 1) << 2;
    draw->geometry.edge_flags = edges;
    return true;
}

/* Performs the HAL's vertex range check, for a dry run. */
static bool are_vertices_in_range(const struct pipeline *pipeline, const struct hal_geometry *geometry)
{
    uint64_t count = dp2_count_vertices(DP2_PT_POINTLIST + geometry->topology, geometry->primitive_count);
    uint64_t min_index = geometry->indices ? UINT32_MAX : 0, max_index = geometry->indices ? 0 : count - 1;
    for (uint64_t k = 0; geometry->indices && k < count; k++) {
        uint32_t index =
            dp2_load((const uint8_t *)geometry->indices + k * geometry->index_bytes, geometry->index_bytes);
        min_index = index < min_index ? index : min_index;
        max_index = index > max_index ? index : max_index;
    }
    FOR_EACH_BIT(i, count ? pipeline->stream_mask : 0)
    {
        const struct hal_stream *stream = &geometry->streams[i];
        uint64_t size = stream->buffer ? hal_buffer_get_size(stream->buffer) : stream->memory_bytes;
        uint64_t divider = stream->divider ? stream->divider : 1;
        uint64_t first = min_index / divider * stream->stride + stream->offset;
        uint64_t last = max_index / divider * stream->stride + stream->offset;
        if ((first >= size || last >= size) && hal_get_read_stream_mask(&pipeline->hal) >> i & 1)
            return false;
    }
    return true;
}

static enum hal_result submit_subdraw(struct driver *driver, const struct hal_geometry *geometry,
                                      uint32_t first_primitive, const struct driver_event *event)
{
    struct pipeline *pipeline = &driver->pipeline;
    const struct hal_pipeline *state = &pipeline->hal;
    struct hal_pipeline hooked_state;
    struct hal_geometry hooked_geometry;
    if (event && driver->hooks.submit) {
        hooked_state = *state;
        hooked_geometry = *geometry;
        state = &hooked_state;
        geometry = &hooked_geometry;
        pipeline->changed = HAL_CHANGED_ALL;
        if (!driver->hooks.submit(driver->hooks.user, event, first_primitive, &hooked_state, &hooked_geometry))
            return HAL_OK;
    }
    if (driver->options.dry_run)
        return pipeline->tessellator.is_active || are_vertices_in_range(pipeline, geometry) ? HAL_OK
                                                                                            : HAL_PARTIALLY_DRAWN;
    enum hal_result result = hal_draw(driver->device, state, pipeline->changed, geometry);
    pipeline->changed = state == &pipeline->hal && result <= HAL_PARTIALLY_DRAWN ? 0 : HAL_CHANGED_ALL;
    return result;
}

/* Returns the subdraw to submit after `subdraw`. An instance's vertices lie between those of the first and the last
 * instance, so a dry run without a `submit` hook checks only those two. */
static uint32_t get_next_subdraw(const struct driver *driver, const struct draw *draw, uint32_t subdraw)
{
    bool skips = subdraw + 2 < draw->subdraw_count && driver->options.dry_run && draw->indexed && !driver->hooks.submit;
    return skips ? draw->subdraw_count - 1 : subdraw + 1;
}

/* Reports the worst `result` of a draw's submissions. Returns false if the draw was dropped. */
static bool check_draw_result(struct driver *driver, enum hal_result result)
{
    if (result == HAL_PARTIALLY_DRAWN)
        drv_report(driver, DRIVER_VERTEX_RANGE, "primitives with a vertex outside its buffer are dropped");
    if (result == HAL_UNSUPPORTED)
        return drv_report(driver, DRIVER_UNSUPPORTED_FORMAT,
                          "a target's format is not renderable, or the targets' sample counts differ");
    return result != HAL_OUT_OF_MEMORY || drv_report_out_of_memory(driver, "a draw");
}

static bool submit_draw(struct driver *driver, struct draw *draw, uint32_t limit, const struct driver_event *event)
{
    struct hal_geometry *geometry = &draw->geometry;
    enum hal_result worst_result = HAL_OK;
    uint32_t submitted_count = 0;
    for (uint32_t subdraw = 0;
         subdraw < draw->subdraw_count && submitted_count < limit && worst_result <= HAL_PARTIALLY_DRAWN;
         subdraw = get_next_subdraw(driver, draw, subdraw)) {
        uint32_t primitive_count = draw->primitive_count;
        if (driver->token.opcode == DP2_OP_POINTS) {
            struct dp2_run run;
            memcpy(&run, driver->token.items + (size_t)subdraw * driver->token.item_bytes, sizeof run);
            primitive_count = run.count;
            draw->streams[0].offset = (int64_t)run.start * draw->streams[0].stride;
        } else if (subdraw && !(drv_count_work(driver, 0) && find_streams(driver, draw, subdraw))) {
            return false;
        }
        geometry->primitive_count =
            primitive_count < limit - submitted_count ? primitive_count : limit - submitted_count;
        enum hal_result result = primitive_count ? submit_subdraw(driver, geometry, submitted_count, event) : HAL_OK;
        worst_result = result > worst_result ? result : worst_result;
        submitted_count += geometry->primitive_count;
        if (hal_is_cancelled(driver->device))
            return true;
    }
    return check_draw_result(driver, worst_result);
}

struct tessellated_draw {
    struct draw *draw;
    const struct driver_event *event;
    uint32_t limit;
    enum hal_result result;
};

static bool submit_generated_triangles(struct driver *driver, void *user, struct hal_geometry *geometry)
{
    struct tessellated_draw *tessellated = user;
    uint32_t first = tessellated->draw->generated_count;
    uint32_t remaining = (tessellated->limit < MAX_PRIMITIVES ? tessellated->limit : MAX_PRIMITIVES) - first;
    bool is_truncated = geometry->primitive_count > remaining;
    if (is_truncated && tessellated->limit > MAX_PRIMITIVES)
        drv_report(driver, DRIVER_TOO_MANY_PRIMITIVES, "tessellation stops at the limit of %d triangles in a draw",
                   MAX_PRIMITIVES);
    geometry->primitive_count = is_truncated ? remaining : geometry->primitive_count;
    if (geometry->primitive_count)
        tessellated->result = submit_subdraw(driver, geometry, first, tessellated->event);
    tessellated->draw->generated_count += geometry->primitive_count;
    return !is_truncated && tessellated->result == HAL_OK && !hal_is_cancelled(driver->device);
}

/* `limit` counts generated triangles. */
static bool submit_tessellated_draw(struct driver *driver, struct draw *draw, uint32_t limit,
                                    const struct driver_event *event)
{
    struct tessellated_draw tessellated = {draw, event, limit, HAL_OK};
    bool has_dropped_triangles = false;
    bool continues = drv_begin_tessellation(driver, (struct triangle_sink){submit_generated_triangles, &tessellated});
    draw->geometry.primitive_count = draw->primitive_count;
    for (uint32_t instance = 0; instance < draw->subdraw_count && continues; instance++)
        continues = draw->patch ? drv_tessellate_rt_patch(driver, draw->patch)
                                : (!instance || find_streams(driver, draw, instance)) &&
                                      drv_tessellate_n_patches(driver, &draw->geometry, &has_dropped_triangles);
    if (continues)
        drv_flush_tessellation(driver);
    if (has_dropped_triangles && tessellated.result == HAL_OK)
        tessellated.result = HAL_PARTIALLY_DRAWN;
    return check_draw_result(driver, tessellated.result) && !driver->fatal;
}

static void prepare_texture_reads(struct driver *driver, uint32_t stages)
{
    FOR_EACH_BIT(stage, stages)
    {
        struct surface *texture = driver->pipeline.bound_textures[stage];
        if (!texture)
            continue;
        if (!texture->info.root->written)
            drv_report(driver, DRIVER_TEXTURE_NEVER_WRITTEN, "stage %u samples texture %u, which was never written",
                       driver_get_stage_number(stage), texture->info.handle);
        drv_prepare_read(driver, texture);
    }
}

static void prepare_surface_accesses(struct driver *driver, const struct draw *draw)
{
    struct pipeline *pipeline = &driver->pipeline;
    prepare_texture_reads(driver,
                          pipeline->pixel_sampler_mask | (uint32_t)pipeline->vertex_sampler_mask << FIRST_VERTEX_STAGE);
    if (pipeline->tessellator.is_active && pipeline->tessellator.lookup_mask)
        prepare_texture_reads(driver, 1u << DISPLACEMENT_STAGE);
    FOR_EACH_BIT(i, draw->source.kind == FROM_CALL || draw->patch ? 0 : pipeline->stream_mask)
    if (pipeline->buffers[i])
        drv_prepare_read(driver, pipeline->buffers[i]);
    if (draw->indexed)
        drv_prepare_read(driver, pipeline->index_buffer);
    drv_prepare_target_writes(driver, &pipeline->targets, true, true);
    pipeline->has_unprepared_targets = false;
    if (driver->context->state.render[DP2_RS_STENCILENABLE] && !pipeline->hal.depth.stencil)
        drv_report(driver, DRIVER_STENCIL_WITHOUT_BUFFER,
                   "stencil is enabled, but no buffer with stencil bits is bound");
}

static uint64_t count_total_primitives(const struct driver *driver, const struct draw *draw)
{
    return driver->token.opcode == DP2_OP_POINTS ? draw->primitive_count
                                                 : (uint64_t)draw->primitive_count * draw->subdraw_count;
}

/* Counts what is known before the vertices are processed; the HAL counts the rest. A dry run only scans indices. */
static bool count_draw_work(struct driver *driver, const struct draw *draw)
{
    const struct pipeline *pipeline = &driver->pipeline;
    if (driver->options.dry_run)
        return drv_count_work(driver,
                              draw->geometry.indices ? (uint64_t)draw->primitive_count * WORK_PER_PRIMITIVE : 0);
    if (pipeline->changed & HAL_CHANGED_TARGETS || !driver->global.values.work.pass_is_open)
        drv_count_pass_work(driver, &pipeline->attached_targets);
    return drv_count_work(driver, (uint64_t)draw->subdraw_count * WORK_PER_INSTANCE +
                                      count_total_primitives(driver, draw) * WORK_PER_PRIMITIVE);
}

/* Returns false if the draw is dropped. */
static bool execute_draw(struct driver *driver, struct draw *draw, uint32_t limit, struct driver_event *event)
{
    struct pipeline *pipeline = &driver->pipeline;
    struct driver_context *context = driver->context;
    if (draw->patch && !draw->patch->object)
        return false;
    if (draw->type < DP2_PT_POINTLIST || draw->type > DP2_PT_TRIANGLEFAN)
        return drv_report(driver, DRIVER_BAD_VALUE, "primitive type is %u; expected %d to %d", draw->type,
                          DP2_PT_POINTLIST, DP2_PT_TRIANGLEFAN);
    if (count_total_primitives(driver, draw) > MAX_PRIMITIVES)
        return drv_report(driver, DRIVER_TOO_MANY_PRIMITIVES, "a draw of %.0f primitives exceeds the limit of %d",
                          (double)count_total_primitives(driver, draw), MAX_PRIMITIVES);
    if (!draw->primitive_count)
        return true;

    if (!drv_update_pipeline(driver, draw->source, event && event->draw.traced) ||
        !(draw->source.kind == FROM_CALL ? find_token_vertices(driver, draw)
                                         : draw->patch || find_streams(driver, draw, 0)) ||
        (draw->indexed && !find_indices(driver, draw)) ||
        (draw->has_edge_flags && pipeline->hal.raster.fill == HAL_FILL_WIREFRAME && !driver->options.dry_run &&
         !find_fan_edges(driver, draw)))
        return false;

    if (pipeline->has_unprepared_targets || pipeline->auto_mipmaps || driver->hooks.surface_used ||
        driver->options.lint)
        prepare_surface_accesses(driver, draw);
    if (context->active_query_count)
        drv_count_samples(driver, hash_map_find(&driver->global.contexts, context->state.context),
                          pipeline->sample_count);
    draw->geometry.topology = draw->type - DP2_PT_POINTLIST;
    draw->geometry.streams = draw->streams;
    if (event)
        event->draw.tessellated = pipeline->tessellator.is_active;
    return !limit || (count_draw_work(driver, draw) &&
                      (pipeline->tessellator.is_active ? submit_tessellated_draw(driver, draw, limit, event)
                                                       : submit_draw(driver, draw, limit, event)));
}

static void execute_hooked_draw(struct driver *driver, struct draw *draw, struct driver_event *event)
{
    uint32_t limit = event->draw.primitive_limit;
    event->draw.dropped =
        !execute_draw(driver, draw, limit < driver->primitive_limit ? limit : driver->primitive_limit, event);
    event->draw.drop_reason = driver->last_diagnostic;
    if (event->draw.tessellated) {
        event->draw.topology = HAL_TRIANGLES;
        event->draw.primitive_count = draw->generated_count;
    }
    drv_end_event(driver, event);
}

/* The forced states apply to a copy of the context, so nothing has to be restored. */
static void execute_draw_with_forced_states(struct driver *driver, struct draw *draw, struct driver_event *event)
{
    struct driver_context *original = driver->context, *forced = hal_alloc(driver->device, sizeof *forced);
    if (forced && drv_copy_context(forced, original)) {
        drv_apply_forced_states(driver, forced, event->draw.forced_states, event->draw.forced_state_count);
        event->context = driver->context = forced;
        execute_hooked_draw(driver, draw, event);
        driver->context = original;
        drv_invalidate_pipeline(driver);
    } else {
        drv_report_out_of_memory(driver, "a context");
    }
    if (forced)
        drv_free_context(forced);
    hal_free(forced);
}

static void dispatch_draw(struct driver *driver, struct draw *draw)
{
    if (!draw->patch || !draw->patch->is_cache_only)
        drv_set_frame_pending(driver);
    if (driver->has_hooks) {
        uint64_t primitive_count = count_total_primitives(driver, draw);
        struct driver_event event = {
            .kind = DRIVER_DRAW,
            .draw = {.topology = (draw->type - DP2_PT_POINTLIST) % (HAL_TRIANGLE_FAN + 1),
                     .primitive_count = primitive_count < UINT32_MAX ? primitive_count : UINT32_MAX,
                     .primitive_limit = UINT32_MAX}};
        if (!drv_begin_event(driver, &event))
            drv_end_event(driver, &event);
        else if (event.draw.forced_state_count)
            execute_draw_with_forced_states(driver, draw, &event);
        else
            execute_hooked_draw(driver, draw, &event);
    } else {
        execute_draw(driver, draw, driver->primitive_limit, NULL);
    }
    driver->global.values.draw_count++;
}

void drv_draw_call_vertices(struct driver *driver, const struct token_item *item)
{
    const struct dp2_token *token = &driver->token;
    struct draw draw;
    init_draw(&draw, (struct vertex_source){FROM_CALL, driver->record->as.call.fvf},
              dp2_tokens[token->opcode].primitive, token->count);
    if (token->opcode == DP2_OP_POINTS) {
        draw.subdraw_count = token->count;
        draw.primitive_count = 0;
        for (size_t i = 0; i < token->count; i++)
            draw.primitive_count += dp2_load16(token->items + i * token->item_bytes + offsetof(struct dp2_run, count));
    } else if (token->opcode == DP2_OP_TRIANGLEFAN_IMM) {
        draw.has_edge_flags = true;
        draw.edge_flags = item->handle;
    }
    dispatch_draw(driver, &draw);
}

static struct vertex_source get_stream_source(const struct driver *driver, bool only_stream0)
{
    return (struct vertex_source){only_stream0 || driver->context->state.streams[0].user_memory ? FROM_STREAM0
                                                                                                : FROM_STREAMS};
}

void drv_draw_streams(struct driver *driver, const struct token_item *item)
{
    bool in_bytes = driver->token.opcode == DP2_OP_DRAWPRIMITIVE2;
    struct draw draw;
    init_draw(&draw, get_stream_source(driver, in_bytes), item->draw.type, item->draw.primitives);
    *(in_bytes ? &draw.first_byte : &draw.first_vertex) = item->draw.start;
    dispatch_draw(driver, &draw);
}

void drv_draw_indexed(struct driver *driver, const struct token_item *item)
{
    const struct driver_state *state = &driver->context->state;
    bool in_bytes = driver->token.opcode == DP2_OP_DRAWINDEXEDPRIMITIVE2;
    struct draw draw;
    init_draw(&draw, get_stream_source(driver, in_bytes), item->indexed.type, item->indexed.primitives);
    *(in_bytes ? &draw.first_byte : &draw.first_vertex) = item->indexed.base;
    draw.indexed = true;
    draw.index_offset = (uint64_t)item->indexed.start * (in_bytes ? 1 : state->index_bytes);
    uint32_t frequency = state->streams[0].frequency, instances = frequency % DP2_FREQ_INDEXEDDATA;
    if (frequency & DP2_FREQ_INDEXEDDATA && instances)
        draw.subdraw_count = instances;
    dispatch_draw(driver, &draw);
}

void drv_draw_clipped_fan(struct driver *driver, const struct token_item *item)
{
    struct draw draw;
    init_draw(&draw, get_stream_source(driver, true), DP2_PT_TRIANGLEFAN, item->fan.primitives);
    draw.first_byte = item->fan.first_byte;
    draw.has_edge_flags = true;
    draw.edge_flags = item->fan.edge_flags;
    dispatch_draw(driver, &draw);
}

void drv_draw_patch(struct driver *driver, const struct token_item *item)
{
    struct patch_draw patch = drv_resolve_patch(driver, item);
    struct draw draw;
    init_draw(&draw, (struct vertex_source){FROM_PATCH}, DP2_PT_TRIANGLELIST, !patch.is_cache_only);
    draw.patch = &patch;
    dispatch_draw(driver, &draw);
    drv_release_patch_object(patch.object);
}

bool driver_process_vertices(struct driver *driver, uint32_t context, uint32_t first, uint32_t count,
                             struct hal_processed_vertex *out)
{
    driver->fatal = false;
    if (!(driver->context = hash_map_find(&driver->global.contexts, context)))
        return drv_report(driver, DRIVER_BAD_CONTEXT, "context %u does not exist", context);
    uint64_t float_mode = hal_float_mode_enter();
    struct draw draw;
    init_draw(&draw, get_stream_source(driver, false), DP2_PT_POINTLIST, count);
    bool succeeded =
        drv_update_pipeline(driver, draw.source, false) && find_streams(driver, &draw, 0) &&
        (hal_process_vertices(driver->device, &driver->pipeline.hal, draw.streams, first, count, out, NULL, NULL) ||
         drv_report(driver, DRIVER_VERTEX_RANGE, "%u vertices from index %u exceed a vertex buffer", count, first));
    driver->pipeline.changed = HAL_CHANGED_ALL;
    driver->context = NULL;
    hal_float_mode_leave(float_mode);
    return succeeded;
}
