#include "inspect/fragment_report.h"

#include "dp2_states.h"
#include "inspect/formatting.h"
#include "shader_text.h"
#include "shader_tracepoint.h"

#include <assert.h>

static struct dp2_value_string format_stencil_op(enum hal_stencil_op op)
{
    return dp2_format_value(DP2_TYPE_STENCIL_OP, DP2_STENCILOP_KEEP + op);
}

static const char *get_test_outcome(const struct hal_fragment *fragment, enum hal_fragment_status failure)
{
    return fragment->status == failure ? "failed" : "passed";
}

static struct string_buffer format_cull_test(const struct draw_info *draw, const struct hal_fragment *fragment)
{
    (void)fragment;
    bool clockwise = draw->pipeline.raster.cull == HAL_CULL_CW;
    return string_format("%s, and CULLMODE is %s", clockwise ? "clockwise" : "counter-clockwise",
                         clockwise ? "CW" : "CCW");
}

static struct string_buffer format_scissor_test(const struct draw_info *draw, const struct hal_fragment *fragment)
{
    (void)fragment;
    return string_format("outside %s", format_rect(driver_get_state(draw->context)->scissor).text);
}

static struct string_buffer format_viewport_test(const struct draw_info *draw, const struct hal_fragment *fragment)
{
    const struct driver_state *state = driver_get_state(draw->context);
    struct string_buffer text = string_format("outside %s", format_rect(draw->pipeline.raster.viewport).text);
    if (state->render[DP2_RS_SCISSORTESTENABLE] && !rect_contains_point(state->scissor, fragment->x, fragment->y))
        string_append(&text, "; also scissor: %s", format_scissor_test(draw, fragment).text);
    return text;
}

const struct hal_image *find_image_without_pixel(const struct hal_targets *targets, int32_t x, int32_t y)
{
    for (unsigned i = 0; i <= HAL_MAX_TARGETS; i++) {
        const struct hal_image *image = i < HAL_MAX_TARGETS ? &targets->color[i] : &targets->depth;
        if (image->surface && !rect_contains_point(hal_image_get_rect(*image), x, y))
            return image;
    }
    return NULL;
}

static struct string_buffer format_bounds_test(const struct draw_info *draw, const struct hal_fragment *fragment)
{
    const struct hal_targets *targets = &draw->pipeline.targets;
    const struct hal_image *image = find_image_without_pixel(targets, fragment->x, fragment->y);
    assert(image /* the viewport and the scissor rectangle contain the pixel */);
    struct hal_box box = hal_image_get_box(*image);
    return string_format("outside %s, which is %ux%u",
                         image == &targets->depth ? "the depth buffer"
                                                  : FORMAT_STRING("target %td", image - targets->color),
                         box.width, box.height);
}

static struct string_buffer format_kill(const struct draw_info *draw, const struct hal_fragment *fragment)
{
    char text[SHADER_LINE_BYTES];
    uint32_t instruction = shader_decode_tracepoint(fragment->kill_reason).instruction;
    if (shader_is_label(fragment->kill_reason) && instruction < draw->shader.count)
        shader_format_instruction(draw->shader.model, &draw->shader.instructions[instruction], text);
    else
        driver_describe_kill(fragment->kill_reason, text, sizeof text);
    return string_format("by %s", text);
}

static struct string_buffer format_stipple_test(const struct draw_info *draw, const struct hal_fragment *fragment)
{
    const struct hal_output_state *output = &draw->pipeline.output;
    struct string_buffer text = string_format("%s", "");
    if (output->stipple_pattern) {
        int32_t bit = fragment->x % HAL_STIPPLE_SIZE, row = fragment->y % HAL_STIPPLE_SIZE;
        bool is_set = output->stipple_pattern[row] >> bit & 1;
        string_append(&text, "bit %d of STIPPLEPATTERN%02d is %d", bit, row, is_set);
        if (!is_set || !output->stippled_alpha)
            return text;
        string_append(&text, "; ");
    }
    string_append(&text, "alpha %u %s the pixel's STIPPLEDALPHA threshold", fragment->alpha,
                  fragment->status == HAL_FAILED_STIPPLE ? "is below" : "is at least");
    return text;
}

static struct string_buffer format_alpha_test(const struct draw_info *draw, const struct hal_fragment *fragment)
{
    const struct hal_output_state *output = &draw->pipeline.output;
    return string_format("%u %s ref %u %s", fragment->alpha, format_compare(output->alpha_compare).text,
                         output->alpha_reference, get_test_outcome(fragment, HAL_FAILED_ALPHA));
}

static struct string_buffer format_depth_bounds_test(const struct draw_info *draw, const struct hal_fragment *fragment)
{
    const struct hal_depth_state *state = &draw->pipeline.depth;
    const struct hal_format *format = &hal_surface_get_params(draw->pipeline.targets.depth.surface)->format;
    return string_format("stored depth %.8g is %s the NVDB range %g to %g",
                         normalize_depth(format, fragment->depth_before),
                         fragment->status == HAL_FAILED_DEPTH_BOUNDS ? "outside" : "inside", (double)state->min_bound,
                         (double)state->max_bound);
}

static struct string_buffer format_stencil_test(const struct draw_info *draw, const struct hal_fragment *fragment)
{
    const struct hal_depth_state *state = &draw->pipeline.depth;
    const struct hal_stencil_face *face = &state->face[fragment->counter_clockwise];
    enum hal_stencil_op op = fragment->status == HAL_FAILED_STENCIL ? face->fail
                             : fragment->status == HAL_FAILED_DEPTH ? face->depth_fail
                                                                    : face->pass;
    struct string_buffer text =
        string_format("(ref %x & %02x) %s (%x & %02x) %s, %s", state->reference, state->read_mask,
                      format_compare(face->compare).text, fragment->stencil_before, state->read_mask,
                      get_test_outcome(fragment, HAL_FAILED_STENCIL), format_stencil_op(op).text);
    if (op != HAL_STENCIL_KEEP && state->write_mask != 0xff)
        string_append(&text, " under write mask %02x", state->write_mask);
    if (op != HAL_STENCIL_KEEP)
        string_append(&text, " gives %x", fragment->stencil_after);
    return text;
}

static struct string_buffer format_depth_test(const struct draw_info *draw, const struct hal_fragment *fragment)
{
    const struct hal_depth_state *state = &draw->pipeline.depth;
    const struct hal_format *format = &hal_surface_get_params(draw->pipeline.targets.depth.surface)->format;
    return string_format("%.8g %s %.8g %s%s", normalize_depth(format, fragment->depth),
                         format_compare(state->compare).text, normalize_depth(format, fragment->depth_before),
                         get_test_outcome(fragment, HAL_FAILED_DEPTH),
                         fragment->status != HAL_WRITTEN ? ""
                         : state->write                  ? ", written"
                                                         : ", not written");
}

/* In the order of the pipeline. */
static const struct fragment_test {
    const char *name, *topic;
    struct string_buffer (*format)(const struct draw_info *draw, const struct hal_fragment *fragment);
} tests[] = {
    [HAL_CULLED] = {"cull", "CULLMODE", format_cull_test},
    [HAL_SCISSORED] = {"scissor", "Viewport", format_scissor_test},
    [HAL_KILLED] = {"kill", "COLORKEY", format_kill},
    [HAL_FAILED_STIPPLE] = {"stipple", "STIPPLE", format_stipple_test},
    [HAL_FAILED_ALPHA] = {"alpha", "Alpha test", format_alpha_test},
    [HAL_FAILED_DEPTH_BOUNDS] = {"depth-bounds", "ADAPTIVETESS", format_depth_bounds_test},
    [HAL_FAILED_STENCIL] = {"stencil", "Stencil", format_stencil_test},
    [HAL_FAILED_DEPTH] = {"depth", "Depth", format_depth_test},
};

/* The HAL applies the viewport, the scissor rectangle and the targets' bounds as one rectangle. */
static const struct fragment_test *get_test(const struct draw_info *draw, const struct hal_fragment *fragment,
                                            enum hal_fragment_status status)
{
    static const struct fragment_test viewport = {"viewport", "Viewport", format_viewport_test},
                                      bounds = {"bounds", "Targets", format_bounds_test};
    if (status == HAL_SCISSORED && !rect_contains_point(draw->pipeline.raster.viewport, fragment->x, fragment->y))
        return &viewport;
    if (status == HAL_SCISSORED && rect_contains_point(draw->pipeline.raster.scissor, fragment->x, fragment->y))
        return &bounds;
    return &tests[status];
}

const char *get_failed_test_name(const struct draw_info *draw, const struct hal_fragment *fragment)
{
    return get_test(draw, fragment, fragment->status)->name;
}

static bool is_test_applied(const struct draw_info *draw, const struct hal_fragment *fragment,
                            enum hal_fragment_status test)
{
    const struct hal_pipeline *pipeline = &draw->pipeline;
    if (fragment->status != HAL_WRITTEN && test >= fragment->status)
        return test == fragment->status;
    if (test == HAL_FAILED_STIPPLE)
        return pipeline->output.stipple_pattern || pipeline->output.stippled_alpha;
    if (test == HAL_FAILED_DEPTH_BOUNDS)
        return pipeline->depth.bounds_test;
    if (test == HAL_FAILED_ALPHA)
        return pipeline->output.alpha_compare != HAL_ALWAYS;
    return pipeline->targets.depth.surface &&
           (test == HAL_FAILED_STENCIL ? pipeline->depth.stencil : test == HAL_FAILED_DEPTH && pipeline->depth.test);
}

static bool preserves_color(const struct hal_output_state *output)
{
    const struct hal_blend_equation *color = &output->color;
    return !output->write_mask[0] || (output->blend && color->op == HAL_BLEND_ADD && color->source == HAL_BLEND_ZERO &&
                                      color->dest == HAL_BLEND_ONE);
}

struct string_buffer format_fragment_warning(const struct draw_info *draw, const struct hal_fragment *fragment)
{
    if (fragment->status != HAL_WRITTEN || preserves_color(&draw->pipeline.output))
        return string_format("%s", "");
    unsigned stage = draw->cascade.active_count;
    if (draw->cascade.lacks_texture &&
        driver_get_state_origin(draw->context, &driver_get_state(draw->context)->stages[stage][DP2_TSS_TEXTUREMAP]))
        return string_format(", but stage %u has no texture", stage);
    for (const struct hal_trace_value *trace_value = fragment->trace_values;
         trace_value && trace_value < fragment->trace_values + fragment->trace_value_count; trace_value++) {
        unsigned sampler = shader_is_label(trace_value->label) ? shader_decode_tracepoint(trace_value->label).index
                                                               : trace_value->label & 0xff;
        int level = trace_value->fetch
                        ? find_unwritten_level(trace_value->fetch, &draw->pipeline.pixel_shader.textures[sampler])
                        : -1;
        if (level >= 0)
            return string_format(", but mip level %d is empty", level);
    }
    return string_format("%s", "");
}

struct string_buffer format_fragment_result(const struct draw_info *draw, const struct hal_fragment *fragment)
{
    const struct fragment_test *test = get_test(draw, fragment, fragment->status);
    const struct hal_output_state *output = &draw->pipeline.output;
    const struct hal_depth_state *depth = &draw->pipeline.depth;
    if (test->name)
        return string_format("%s: %s", test->name, test->format(draw, fragment).text);
    bool is_color_preserved = preserves_color(output);
    struct string_buffer text = string_format("%s", is_color_preserved ? "no color"
                                                    : output->blend    ? "blended"
                                                                       : "written");
    if (!is_color_preserved && output->blend)
        string_append(&text, " %s, %s", format_blend_factor(output->color.source).text,
                      format_blend_factor(output->color.dest).text);
    if (!is_color_preserved && fragment->antialiased)
        string_append(&text, ", line coverage %.3g", (double)fragment->line_coverage);
    if (is_test_applied(draw, fragment, HAL_FAILED_STENCIL) && fragment->stencil_after != fragment->stencil_before)
        string_append(&text, ", stencil %x to %x", fragment->stencil_before, fragment->stencil_after);
    else if (is_test_applied(draw, fragment, HAL_FAILED_STENCIL) && depth->write_mask != 0xff &&
             depth->face[fragment->counter_clockwise].pass != HAL_STENCIL_KEEP)
        string_append(&text, ", stencil stays %x under mask %02x", fragment->stencil_before, depth->write_mask);
    return text;
}

static struct row *set_topic_link(struct row *row, const char *topic)
{
    row->link = (struct row_link){LINK_FILTER, .filter = topic};
    return row;
}

static struct row *add_color(struct property_tree *tree, const char *name, const float rgba[4], const char *suffix)
{
    uint32_t argb = convert_floats_to_argb(rgba);
    bool in_range = true;
    for (int i = 0; i < 4; i++)
        in_range &= rgba[i] >= 0 && rgba[i] <= 1;
    const char *value = in_range ? FORMAT_STRING("%08x", argb) : FORMAT_STRING("(%s)", format_floats(rgba, 4).text);
    return set_swatch(tree_add_row(tree, name, "%s%s", value, suffix), argb);
}

static void add_texture(struct property_tree *tree, const struct draw_info *draw, const char *name,
                        const struct hal_trace_value *trace_value, unsigned sampler)
{
    size_t row = tree->count;
    add_fetch(tree, name, trace_value, &draw->pipeline.pixel_shader.textures[sampler]);
    const struct driver_surface *surface = driver_get_texture(draw->driver, draw->context, sampler);
    if (surface && row < tree->count)
        tree->rows[row].link = (struct row_link){LINK_SURFACE, surface->handle, surface->space};
}

static void add_stage_values(struct property_tree *tree, const struct draw_info *draw,
                             const struct hal_fragment *fragment)
{
    const struct driver_state *state = driver_get_state(draw->context);
    for (const struct hal_trace_value *trace_value = fragment->trace_values;
         trace_value && trace_value < fragment->trace_values + fragment->trace_value_count; trace_value++) {
        if (shader_is_label(trace_value->label))
            continue;
        char name[64];
        driver_describe_tracepoint(trace_value->label, name, sizeof name);
        unsigned kind = trace_value->label >> 8, stage = trace_value->label & 0xff;
        if (kind == DRIVER_TRACEPOINT_TEXEL)
            add_texture(tree, draw, name, trace_value, stage);
        else if (kind == DRIVER_TRACEPOINT_RESULT)
            set_topic_link(
                add_color(tree, name, trace_value->value,
                          FORMAT_STRING(" = %s", format_stage_formula(&draw->cascade.stages[stage], false).text)),
                "Stage");
        else if (kind == DRIVER_TRACEPOINT_FOG_FACTOR)
            set_topic_link(tree_add_row(tree, name, "%g", (double)trace_value->value[0]), "Fog");
        else
            set_topic_link(add_color(tree, name, trace_value->value, ""),
                           kind == DRIVER_TRACEPOINT_FOG ? "Fog" : "Lighting");
    }
    if (draw->cascade.lacks_texture) {
        unsigned stage = draw->cascade.active_count;
        struct row *row =
            tree_add_row(tree, FORMAT_STRING("stage %u", stage), "has no texture, so the stages end here");
        row->link =
            make_location_link(driver_get_state_origin(draw->context, &state->stages[stage][DP2_TSS_TEXTUREMAP]));
        row->style = row->link.has_location ? STYLE_WARNING : STYLE_DIMMED;
    }
}

static void add_shader_values(struct property_tree *tree, const struct draw_info *draw,
                              const struct hal_fragment *fragment)
{
    enum { MAX_LISTED_SAMPLES = 32 };
    if (draw->with_trace) {
        tree_begin_group(tree, "shader", "%s", shader_get_model_name(draw->shader.model));
        add_trace_steps(tree, &draw->shader, fragment->trace_values, fragment->trace_value_count,
                        draw->pipeline.pixel_shader.textures);
        tree_end_group(tree);
        return;
    }
    bool is_executed = false;
    unsigned sample_count = 0;
    for (const struct hal_trace_value *trace_value = fragment->trace_values;
         trace_value && trace_value < fragment->trace_values + fragment->trace_value_count; trace_value++) {
        struct shader_tracepoint tracepoint = shader_decode_tracepoint(trace_value->label);
        if (shader_is_label(trace_value->label) && tracepoint.kind == SHADER_TRACEPOINT_STEP)
            is_executed = trace_value->value[0] != 0;
        if (shader_is_label(trace_value->label) && tracepoint.kind == SHADER_TRACEPOINT_SAMPLE && is_executed &&
            sample_count < MAX_LISTED_SAMPLES)
            add_texture(tree, draw, FORMAT_STRING("sample %u, s%u", sample_count++, tracepoint.index), trace_value,
                        tracepoint.index);
    }
}

static void add_output(struct property_tree *tree, const struct draw_info *draw, const struct hal_fragment *fragment)
{
    const struct hal_output_state *output = &draw->pipeline.output;
    bool blends_by_coverage = fragment->antialiased && output->line_mode == HAL_LINES_BLEND && !output->blend;
    if (fragment->antialiased)
        set_topic_link(
            tree_add_row(tree, "line coverage", "%.3g, which %s", (double)fragment->line_coverage,
                         blends_by_coverage ? "interpolates from dest to source" : "multiplies the source alpha"),
            "Rasterizer");
    if (output->blend || blends_by_coverage)
        add_color(tree, "dest", fragment->dest_before, "");
    if (output->blend) {
        set_topic_link(tree_add_row(tree, "blend", "%s", format_blend_equation(&output->color).text), "Blending");
        if (memcmp(&output->color, &output->alpha, sizeof output->color) != 0)
            set_topic_link(tree_add_row(tree, "blend alpha", "%s", format_blend_equation(&output->alpha).text),
                           "Blending");
    }
    if (output->write_mask[0] != 0xf)
        set_topic_link(
            tree_add_row(tree, "write mask", "%s", dp2_format_value(DP2_TYPE_CHANNELS, output->write_mask[0]).text),
            "COLORWRITE");
    add_color(tree, "result", fragment->dest_after, "");
}

void add_fragment_rows(struct property_tree *tree, const struct draw_info *draw, const struct hal_fragment *fragment)
{
    if (draw->patch_kind)
        tree_add_row(tree, "tessellator", "generated this triangle from %s", draw->patch_kind);
    if (was_shaded(fragment)) {
        if (draw->shader.instructions)
            add_shader_values(tree, draw, fragment);
        add_stage_values(tree, draw, fragment);
        add_color(tree, "source", fragment->source, "");
    }
    for (enum hal_fragment_status status = HAL_CULLED; status <= HAL_FAILED_DEPTH; status++) {
        const struct fragment_test *test = get_test(draw, fragment, status);
        if (is_test_applied(draw, fragment, status))
            set_topic_link(tree_add_row(tree, test->name, "%s", test->format(draw, fragment).text), test->topic)
                ->style = status == fragment->status ? STYLE_FAILED : STYLE_PASSED;
    }
    if (fragment->status == HAL_WRITTEN)
        add_output(tree, draw, fragment);
}
