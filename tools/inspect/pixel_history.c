#include "inspect/formatting.h"
#include "inspect/fragment_report.h"
#include "inspect/inspector.h"

#include "dp2_tokens.h"

#include <assert.h>
#include <stdlib.h>

/* After MAX_DETAILED_ROWS, fragments are listed without details. */
enum { MAX_ENTRIES = 1 << 20, MAX_DETAILED_ROWS = 1 << 20, MAX_SAMPLES = 8 };

struct history_context {
    struct inspector *inspector;
    struct pixel_history *history;
    struct hal_rect pixel;
    struct surface_id target, depth;
    uint32_t argb;
    bool scissor_to_pixel; /* no other pixel affects the history */

    /* Of the draw in progress: */
    struct draw_info draw;
    struct driver_location location;
    uint32_t first_primitive;
    bool color_from_fragments, multisampled;
    struct hal_observer observer;
    struct string_buffer diagnostic_message;
    struct pixel_history samples[MAX_SAMPLES]; /* fragments per sample, since samples may run on separate threads */
};

static bool rect_covers_pixel(struct hal_rect rect, const struct history_context *context)
{
    return !hal_rect_is_empty(hal_rect_intersect(rect, context->pixel));
}

static void read_pixel(struct history_context *context)
{
    const struct driver_surface *surface = inspector_find_surface(context->inspector, context->target);
    uint32_t entries[HAL_PALETTE_ENTRIES];
    if (surface && surface->image.surface)
        hal_image_read_argb(surface->image, context->pixel, HAL_RESOLVED,
                            get_surface_palette(context->inspector->driver, surface, entries), &context->argb, 1);
}

static struct history_entry *add_entry(struct pixel_history *history, struct history_entry entry)
{
    if (history->count == MAX_ENTRIES ||
        !ARRAY_GROW(history->entries, history->capacity, history->count, &memory_allocator)) {
        history->tree.out_of_memory = true;
        return NULL;
    }
    entry.draw = entry.location.draw;
    entry.row = history->tree.count;
    history->entries[history->count] = entry;
    return &history->entries[history->count++];
}

static void handle_fragment(void *user, const struct hal_fragment *fragment)
{
    struct history_context *context = user;
    struct pixel_history *history = &context->samples[fragment->sample];
    struct property_tree *tree = &history->tree;
    if (fragment->status == HAL_WRITTEN && context->color_from_fragments)
        context->argb = convert_floats_to_argb(fragment->dest_after);
    struct history_entry *entry = add_entry(
        history, (struct history_entry){"fragment", true, .location = context->location, .argb = context->argb});
    if (!entry)
        return;
    entry->primitive = context->first_primitive + fragment->primitive;
    entry->failed_test = get_failed_test_name(&context->draw, fragment);

    struct string_buffer name = string_format("Draw %u.%u", entry->draw, entry->primitive);
    if (context->multisampled)
        string_append(&name, " s%u", fragment->sample);
    struct string_buffer warning = format_fragment_warning(&context->draw, fragment);
    struct row *row =
        tree_begin_group(tree, name.text, "%s%s", format_fragment_result(&context->draw, fragment).text, warning.text);
    row->collapsed = true;
    row->style = !was_shaded(fragment) ? STYLE_DIMMED
                 : entry->failed_test  ? STYLE_FAILED
                 : warning.length      ? STYLE_WARNING
                                       : STYLE_NORMAL;
    row->link = (struct row_link){
        LINK_FRAGMENT, entry->primitive, context->draw.shader.instructions != NULL, .has_location = true,
        .location = {PLAYER_PRIMITIVE, entry->location.frame, entry->draw, entry->primitive + 1}};
    if (context->history->tree.count + tree->count < MAX_DETAILED_ROWS)
        add_fragment_rows(tree, &context->draw, fragment);
    tree_end_group(tree);
}

static bool binds_color_target(const struct history_context *context, const struct hal_targets *targets)
{
    struct hal_image target = inspector_find_image(context->inspector, context->target);
    for (unsigned i = 0; i < HAL_MAX_TARGETS; i++)
        if (is_same_image(target, targets->color[i]))
            return true;
    return false;
}

static bool is_depth_target(const struct history_context *context, struct hal_image image)
{
    return is_same_image(inspector_find_image(context->inspector, context->depth), image);
}

/* The HAL reports nothing outside the smallest bound image. This draws to the inspected target alone, with an empty
 * scissor rectangle, so that each primitive over the pixel is reported as rejected. */
static void observe_outside_bounds(struct history_context *context, struct hal_pipeline pipeline,
                                   const struct hal_geometry *geometry)
{
    pipeline.targets = (struct hal_targets){.color[0] = inspector_find_image(context->inspector, context->target)};
    pipeline.depth.test = pipeline.depth.stencil = false;
    pipeline.raster.scissor = (struct hal_rect){0};
    pipeline.observer = &context->observer;
    if (hal_draw(driver_get_device(context->inspector->driver), &pipeline, HAL_CHANGED_ALL, geometry) ==
        HAL_OUT_OF_MEMORY)
        context->history->tree.out_of_memory = true;
}

static const char *get_patch_kind(const struct driver_event *event)
{
    return !event->draw.tessellated                       ? NULL
           : event->token->opcode == DP2_OP_DRAWRECTPATCH ? "a rectangular patch"
           : event->token->opcode == DP2_OP_DRAWTRIPATCH  ? "a triangular patch"
                                                          : "an N-patch";
}

static bool handle_submit(void *user, const struct driver_event *event, uint32_t first_primitive,
                          struct hal_pipeline *pipeline, struct hal_geometry *geometry)
{
    struct history_context *context = user;
    bool writes_depth = (pipeline->depth.test && pipeline->depth.write) || pipeline->depth.stencil;
    if (!binds_color_target(context, &pipeline->targets) &&
        !(writes_depth && is_depth_target(context, pipeline->targets.depth)))
        return !context->scissor_to_pixel;
    struct hal_image target = inspector_find_image(context->inspector, context->target);
    context->multisampled = target.surface && hal_surface_get_params(target.surface)->samples > 1;
    context->color_from_fragments = is_same_image(target, pipeline->targets.color[0]) && !context->multisampled;
    context->first_primitive = first_primitive;
    context->draw.context = event->context;
    context->draw.pipeline = *pipeline;
    context->draw.patch_kind = get_patch_kind(event);
    context->draw.cascade = driver_get_texture_stages(context->draw.driver, event->context);
    if (!context->draw.shader.instructions)
        decode_shader(event->context, DRIVER_PIXEL, &context->draw.shader, &context->history->tree);
    if (find_image_without_pixel(&pipeline->targets, context->pixel.left, context->pixel.top)) {
        if (binds_color_target(context, &pipeline->targets))
            observe_outside_bounds(context, *pipeline, geometry);
        return !context->scissor_to_pixel;
    }
    pipeline->observer = &context->observer;
    if (context->scissor_to_pixel)
        pipeline->raster.scissor = hal_rect_intersect(pipeline->raster.scissor, context->pixel);
    return true;
}

static void handle_event_begin(void *user, struct driver_event *event)
{
    struct history_context *context = user;
    if (event->kind != DRIVER_DRAW)
        return;
    event->draw.traced = true;
    context->location = event->location;
    context->diagnostic_message = string_format("%s", "");
}

static void handle_diagnostic(void *user, const struct driver_diagnostic *diagnostic)
{
    ((struct history_context *)user)->diagnostic_message = string_format("%s", diagnostic->message);
}

static void move_entries(struct pixel_history *destination, struct pixel_history *source)
{
    for (size_t i = 0; i < source->count && !source->tree.out_of_memory; i++) {
        size_t row = source->entries[i].row;
        if (add_entry(destination, source->entries[i]))
            tree_append_rows(&destination->tree, &source->tree, row, tree_skip_subtree(&source->tree, row));
    }
    destination->tree.out_of_memory |= source->tree.out_of_memory;
    history_free(source);
}

static void finish_draw(struct history_context *context, const struct driver_event *event)
{
    struct pixel_history *history = context->history;
    shader_code_free(&context->draw.shader);
    context->draw.shader = (struct shader_code){0};
    size_t entry_index = history->count;
    for (int sample = 0; sample < MAX_SAMPLES; sample++)
        move_entries(history, &context->samples[sample]);
    if (entry_index < history->count && !context->color_from_fragments) {
        /* A resolved multisample colour, or a target other than the first, can be read only after the draw. */
        read_pixel(context);
        while (entry_index < history->count && history->entries[entry_index].failed_test)
            entry_index++;
        while (entry_index < history->count)
            history->entries[entry_index++].argb = context->argb;
    }
    struct history_entry dropped = {"draw", true, .location = event->location, .failed_test = "dropped",
                                    .argb = context->argb};
    struct history_entry *entry = event->draw.dropped ? add_entry(history, dropped) : NULL;
    if (!entry)
        return;
    struct row *row =
        tree_add_row(&history->tree, FORMAT_STRING("Draw %u", entry->draw), "dropped: %s",
                     context->diagnostic_message.length ? context->diagnostic_message.text
                                                        : driver_get_diagnostic_name(event->draw.drop_reason));
    row->style = STYLE_WARNING;
    row->link = (struct row_link){.has_location = true, .location = {PLAYER_DRAW, event->location.frame, entry->draw}};
}

static void add_write(struct history_context *context, const char *kind, const struct driver_event *event,
                      const char *name, const char *description)
{
    read_pixel(context);
    if (add_entry(context->history, (struct history_entry){kind, .location = event->location, .argb = context->argb}))
        tree_add_row(&context->history->tree, name, "%s", description)->link = make_location_link(&event->location);
}

static void finish_clear(struct history_context *context, const struct driver_event *event)
{
    const struct hal_clear *clear = event->clear.clear;
    bool covered = false;
    for (size_t i = 0; i < clear->rect_count; i++)
        covered |= rect_covers_pixel(clear->rects[i], context);
    bool is_depth = is_depth_target(context, event->clear.targets->depth);
    struct string_buffer description = {.length = 0};
    if (clear->color && binds_color_target(context, event->clear.targets))
        string_append(&description, ", color %08x", clear->argb);
    if (clear->depth && is_depth)
        string_append(&description, ", depth %g", (double)clear->depth_value);
    if (clear->stencil && is_depth)
        string_append(&description, ", stencil %x", clear->stencil_value);
    if (covered && description.length)
        add_write(context, "clear", event, "Clear", description.text + strlen(", "));
}

static void finish_copy(struct history_context *context, const struct driver_event *event)
{
    bool is_depth = is_depth_target(context, event->copy.image);
    if (!rect_covers_pixel(event->copy.rect, context) ||
        (!is_depth && !is_same_image(inspector_find_image(context->inspector, context->target), event->copy.image)))
        return;
    struct string_buffer description =
        string_format("%s%s", is_depth ? "depth, " : "", format_rect(event->copy.rect).text);
    if (event->copy.source)
        string_append(&description, ", from surface %u", event->copy.source->handle);
    add_write(context, "copy", event,
              event->token ? dp2_tokens[event->token->opcode].name : capture_format_tag(event->record->tag).text,
              description.text);
}

static void handle_event_end(void *user, const struct driver_event *event)
{
    if (event->kind == DRIVER_DRAW)
        finish_draw(user, event);
    else if (event->kind == DRIVER_CLEAR)
        finish_clear(user, event);
    else if (event->kind == DRIVER_COPY)
        finish_copy(user, event);
}

/* Returns true if the frame may read a surface that a draw wrote, so that one pixel may depend on others. */
static bool frame_reads_render_targets(const struct frame_index *index)
{
    enum { MAX_TRACKED_TARGETS = 16 };
    struct surface_id targets[MAX_TRACKED_TARGETS];
    size_t count = 0;
    for (const struct resource_use *use = index->uses; use && use < index->uses + index->use_count; use++) {
        enum event_kind kind = index->events[use->event].kind;
        size_t target_index = 0;
        while (target_index < count && !is_same_surface_id(targets[target_index], use->surface))
            target_index++;
        if (target_index == MAX_TRACKED_TARGETS || (target_index < count && !use->written && kind != EVENT_FRAME_END))
            return true;
        if (target_index == count && use->written && kind == EVENT_DRAW)
            targets[count++] = use->surface;
    }
    return false;
}

static bool check_pixel(struct inspector *inspector, struct event_position event_pos, struct pixel pixel)
{
    const struct event *event = &inspector->index.events[event_pos.event];
    if (!event->target.handle)
        return dp2_fail(&inspector->error, DP2_STATUS_UNAVAILABLE, "frame %u has no render target at this position",
                        event->location.frame);
    return (pixel.x < event->width && pixel.y < event->height) ||
           dp2_fail(&inspector->error, DP2_STATUS_UNAVAILABLE, "pixel %u,%u is outside the target, which is %ux%u",
                    pixel.x, pixel.y, event->width, event->height);
}

bool inspect_get_pixel_history(struct inspector *inspector, const struct player_seek_target *position,
                               struct pixel pixel, bool with_trace, struct pixel_history *history)
{
    history_free(history);
    struct event_position event_pos;
    if (!locate_event(inspector, position, &event_pos) || !check_pixel(inspector, event_pos, pixel))
        return false;
    const struct frame_index *index = &inspector->index;
    const struct event *event = &index->events[event_pos.event];
    struct hal_rect area = get_pixel_rect(pixel);
    struct history_context context = {inspector,
                                      history,
                                      area,
                                      event->target,
                                      event->depth,
                                      .draw = {.driver = inspector->driver, .with_trace = with_trace},
                                      .observer = {area, handle_fragment, &context}};
    context.scissor_to_pixel = !frame_reads_render_targets(index);
    size_t first = find_first_write(index, event);
    if (!inspector_seek(inspector, get_seek_target_before(index, first)))
        return false;
    read_pixel(&context);
    set_swatch(tree_add_row(&history->tree, "Start", "at the start of the frame"), context.argb)->style = STYLE_DIMMED;
    bool succeeded = inspector_replay(
        inspector, first, (struct event_position){index->event_count - 1},
        &(struct replay_callbacks){{handle_event_begin, handle_event_end, handle_submit, .user = &context},
                                   handle_diagnostic});
    for (int sample = 0; sample < MAX_SAMPLES; sample++)
        history_free(&context.samples[sample]);
    if (context.scissor_to_pixel)
        succeeded = inspector_rewind(inspector, first) && succeeded;
    if (succeeded && history->count == MAX_ENTRIES)
        return dp2_fail(&inspector->error, DP2_STATUS_TOO_LARGE,
                        "the history of pixel %u,%u reaches the limit of %d entries", pixel.x, pixel.y, MAX_ENTRIES);
    if (!succeeded || history->tree.out_of_memory)
        return succeeded && inspector_fail_out_of_memory(inspector);
    for (const struct history_entry *entry = history->entries; entry && entry < history->entries + history->count;
         entry++)
        set_swatch(&history->tree.rows[entry->row], entry->argb);
    return true;
}

bool history_print(const struct pixel_history *history, FILE *file)
{
    const struct property_tree *rows = &history->tree;
    struct property_tree output = {0};
    for (size_t i = 0; i < rows->count; i = tree_skip_subtree(rows, i)) {
        tree_begin_group(&output, rows->rows[i].name, "%08x  %s", rows->rows[i].swatch_argb, rows->rows[i].value);
        tree_append_rows(&output, rows, i + 1, tree_skip_subtree(rows, i));
        tree_end_group(&output);
    }
    bool printed = !output.out_of_memory && tree_print(&output, file);
    tree_free(&output);
    return printed;
}

json_t *history_entry_to_json(const struct pixel_history *history, size_t entry_index)
{
    assert(entry_index < history->count);
    const struct history_entry *entry = &history->entries[entry_index];
    const struct property_tree *tree = &history->tree;
    bool is_fragment = tree->rows[entry->row].link.kind == LINK_FRAGMENT;
    return json_pack("{ss so so ss? ss sI so ss so}", "kind", entry->kind, "draw",
                     entry->in_draw ? json_integer(entry->draw) : json_null(), "primitive",
                     is_fragment ? json_integer(entry->primitive) : json_null(), "failed", entry->failed_test, "color",
                     FORMAT_STRING("%08x", entry->argb), "record", (json_int_t)entry->location.record, "offset",
                     entry->location.in_token ? json_integer(entry->location.offset) : json_null(), "summary",
                     tree->rows[entry->row].value, "details",
                     tree_to_json(tree, entry->row + 1, tree_skip_subtree(tree, entry->row)));
}

void history_free(struct pixel_history *history)
{
    memory_free(history->entries);
    tree_free(&history->tree);
    *history = (struct pixel_history){0};
}
