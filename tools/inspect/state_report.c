#include "inspect/inspector.h"

#include "inspect/formatting.h"
#include "shader_text.h"
#include "state_text.h"

#include <stdlib.h>

struct report_context {
    struct property_tree *tree;
    const struct driver *driver;
    const struct driver_context *context;
    const struct driver_state *state;
    struct driver_state defaults;
    bool listed[DP2_RS_COUNT];
};

static bool is_modified(const struct report_context *report, const void *member, size_t bytes)
{
    size_t offset = (size_t)((const char *)member - (const char *)report->state);
    return memcmp(member, (const char *)&report->defaults + offset, bytes) != 0;
}

/* Styles `row` by whether `member` of the state has its default value, and links it to the token that set it. */
static struct row *annotate_state_row(const struct report_context *report, struct row *row, const void *member,
                                      size_t bytes)
{
    struct row_link origin = make_location_link(driver_get_state_origin(report->context, member));
    row->modified = is_modified(report, member, bytes);
    row->style = row->modified ? STYLE_NORMAL : STYLE_DIMMED;
    row->link.has_location = origin.has_location;
    row->link.location = origin.location;
    return row;
}

#define ANNOTATE(report, row, member) annotate_state_row(report, row, &(member), sizeof(member))

static void open_group(const struct report_context *report, const char *name, const char *summary, bool collapsed)
{
    struct row *row = tree_begin_group(report->tree, name, "%s", summary);
    row->style = STYLE_HEADING;
    row->collapsed = collapsed;
}

static void add_state(const struct report_context *report, enum state_family family, uint32_t stage, uint32_t state,
                      const uint32_t *value)
{
    const struct dp2_state_info *info =
        (family == RENDER_STATES ? dp2_get_render_state_info : dp2_get_stage_state_info)(state);
    if (!info || info->flags & DP2_STATE_EVENT ||
        (info->flags & DP2_STATE_ALIAS && !is_modified(report, value, sizeof *value)))
        return;
    struct row *row = tree_add_row(report->tree, state_format_name(family, state).text, "%s",
                                   state_format_value(family, state, *value, report->state->version).text);
    row->link = (struct row_link){LINK_STATE, state, stage};
    if (info->type == DP2_TYPE_COLOR)
        set_swatch(row, *value);
    ANNOTATE(report, row, *value);
}

static struct dp2_value_string format_render_state(const struct report_context *report, uint32_t state)
{
    return state_format_value(RENDER_STATES, state, report->state->render[state], report->state->version);
}

static struct string_buffer summarize_depth(const struct report_context *report)
{
    struct hal_depth_state depth = driver_get_pixel_state(report->driver, report->context).depth;
    if (!depth.test)
        return string_format("off, no depth buffer");
    return string_format("%s, %s", format_compare(depth.compare).text, depth.write ? "written" : "not written");
}

static struct string_buffer summarize_stencil(const struct report_context *report)
{
    struct hal_depth_state depth = driver_get_pixel_state(report->driver, report->context).depth;
    if (!depth.stencil)
        return string_format("off, no stencil buffer");
    return string_format("(ref %x & %02x) %s (stencil & %02x)", depth.reference, depth.read_mask,
                         format_compare(depth.face[0].compare).text, depth.read_mask);
}

static struct string_buffer summarize_alpha_test(const struct report_context *report)
{
    return string_format("alpha %s %s", format_render_state(report, DP2_RS_ALPHAFUNC).text,
                         format_render_state(report, DP2_RS_ALPHAREF).text);
}

static struct string_buffer summarize_blend(const struct report_context *report)
{
    struct hal_blend_equation equation = driver_get_pixel_state(report->driver, report->context).color_blend;
    return format_blend_equation(&equation);
}

static struct string_buffer summarize_raster(const struct report_context *report)
{
    return string_format("%s, cull %s", format_render_state(report, DP2_RS_FILLMODE).text,
                         format_render_state(report, DP2_RS_CULLMODE).text);
}

#define STATES(...)    \
    (const uint8_t[])  \
    {                  \
        __VA_ARGS__, 0 \
    }

static const struct state_group {
    const char *name;
    bool has_enable_state; /* the first state enables the group */
    struct string_buffer (*summarize)(const struct report_context *report);
    const uint8_t *states;
} groups[] = {
    {"Depth", true, summarize_depth,
     STATES(DP2_RS_ZENABLE, DP2_RS_ZFUNC, DP2_RS_ZWRITEENABLE, DP2_RS_ZBIAS, DP2_RS_DEPTHBIAS,
            DP2_RS_SLOPESCALEDEPTHBIAS)},
    {"Stencil", true, summarize_stencil,
     STATES(DP2_RS_STENCILENABLE, DP2_RS_STENCILFUNC, DP2_RS_STENCILREF, DP2_RS_STENCILMASK, DP2_RS_STENCILWRITEMASK,
            DP2_RS_STENCILFAIL, DP2_RS_STENCILZFAIL, DP2_RS_STENCILPASS, DP2_RS_TWOSIDEDSTENCILMODE,
            DP2_RS_CCW_STENCILFUNC, DP2_RS_CCW_STENCILFAIL, DP2_RS_CCW_STENCILZFAIL, DP2_RS_CCW_STENCILPASS)},
    {"Alpha test", true, summarize_alpha_test, STATES(DP2_RS_ALPHATESTENABLE, DP2_RS_ALPHAFUNC, DP2_RS_ALPHAREF)},
    {"Blending", true, summarize_blend,
     STATES(DP2_RS_ALPHABLENDENABLE, DP2_RS_SRCBLEND, DP2_RS_DESTBLEND, DP2_RS_BLENDOP, DP2_RS_BLENDFACTOR,
            DP2_RS_SEPARATEALPHABLENDENABLE, DP2_RS_SRCBLENDALPHA, DP2_RS_DESTBLENDALPHA, DP2_RS_BLENDOPALPHA)},
    {"Output", false, NULL,
     STATES(DP2_RS_COLORWRITEENABLE, DP2_RS_COLORWRITEENABLE1, DP2_RS_COLORWRITEENABLE2, DP2_RS_COLORWRITEENABLE3,
            DP2_RS_DITHERENABLE, DP2_RS_SRGBWRITEENABLE, DP2_RS_MULTISAMPLEANTIALIAS, DP2_RS_MULTISAMPLEMASK)},
    {"Rasterizer", false, summarize_raster,
     STATES(DP2_RS_CULLMODE, DP2_RS_FILLMODE, DP2_RS_SHADEMODE, DP2_RS_CLIPPING, DP2_RS_CLIPPLANEENABLE,
            DP2_RS_SCISSORTESTENABLE, DP2_RS_LASTPIXEL, DP2_RS_LINEPATTERN, DP2_RS_ANTIALIASEDLINEENABLE,
            DP2_RS_EDGEANTIALIAS, DP2_RS_TEXTUREPERSPECTIVE)},
    {"Fog", true, NULL,
     STATES(DP2_RS_FOGENABLE, DP2_RS_FOGCOLOR, DP2_RS_FOGTABLEMODE, DP2_RS_FOGVERTEXMODE, DP2_RS_FOGSTART,
            DP2_RS_FOGEND, DP2_RS_FOGDENSITY, DP2_RS_RANGEFOGENABLE)},
    {"Lighting", true, NULL,
     STATES(DP2_RS_LIGHTING, DP2_RS_AMBIENT, DP2_RS_SPECULARENABLE, DP2_RS_COLORVERTEX, DP2_RS_LOCALVIEWER,
            DP2_RS_NORMALIZENORMALS, DP2_RS_DIFFUSEMATERIALSOURCE, DP2_RS_SPECULARMATERIALSOURCE,
            DP2_RS_AMBIENTMATERIALSOURCE, DP2_RS_EMISSIVEMATERIALSOURCE)},
    {"Points", false, NULL,
     STATES(DP2_RS_POINTSPRITEENABLE, DP2_RS_POINTSIZE, DP2_RS_POINTSIZE_MIN, DP2_RS_POINTSIZE_MAX,
            DP2_RS_POINTSCALEENABLE, DP2_RS_POINTSCALE_A, DP2_RS_POINTSCALE_B, DP2_RS_POINTSCALE_C)},
};

static void add_render_states(struct report_context *report)
{
    const uint32_t *render = report->state->render;
    for (const struct state_group *group = groups; group < groups + sizeof groups / sizeof *groups; group++) {
        bool is_disabled = group->has_enable_state && !render[group->states[0]];
        struct string_buffer summary = is_disabled || !group->summarize
                                           ? string_format("%s", is_disabled               ? "off"
                                                                 : group->has_enable_state ? "on"
                                                                                           : "")
                                           : group->summarize(report);
        open_group(report, group->name, summary.text, true);
        for (const uint8_t *state = group->states; *state; state++) {
            add_state(report, RENDER_STATES, LINK_NO_STAGE, *state, &render[*state]);
            report->listed[*state] = true;
        }
        tree_end_group(report->tree);
    }
}

static void add_other_states(const struct report_context *report)
{
    open_group(report, "Other states", "", true);
    for (uint32_t state = 0; state < DP2_RS_COUNT; state++)
        if (!report->listed[state])
            add_state(report, RENDER_STATES, LINK_NO_STAGE, state, &report->state->render[state]);
    tree_end_group(report->tree);
}

static void add_targets(const struct report_context *report)
{
    const struct driver_state *state = report->state;
    struct property_tree *tree = report->tree;
    open_group(report, "Targets", FORMAT_STRING("context %u, DirectX %u", state->context, state->version), true);
    for (unsigned i = 0; i < HAL_MAX_TARGETS; i++)
        if (i == 0 || state->targets[i])
            ANNOTATE(report,
                     add_surface(tree, FORMAT_STRING("target %u", i),
                                 driver_get_render_target(report->driver, report->context, i)),
                     state->targets[i]);
    ANNOTATE(report, add_surface(tree, "depth", driver_get_depth_buffer(report->driver, report->context)),
             state->depth);
    tree_end_group(tree);

    const struct dp2_viewport *viewport = &state->viewport;
    struct string_buffer area =
        string_format("%ux%u at (%u, %u)", viewport->width, viewport->height, viewport->x, viewport->y);
    open_group(report, "Viewport", area.text, true);
    ANNOTATE(report, tree_add_row(tree, "area", "%s", area.text), state->viewport);
    ANNOTATE(report, tree_add_row(tree, "z range", "%s", format_floats(state->z_range, 2).text), state->z_range);
    ANNOTATE(report, tree_add_row(tree, "w range", "%s", format_floats(state->w_range, 2).text), state->w_range);
    ANNOTATE(report, tree_add_row(tree, "scissor", "%s", format_rect(state->scissor).text), state->scissor);
    for (unsigned i = 0; i < DRIVER_CLIP_PLANES; i++)
        if (state->render[DP2_RS_CLIPPLANEENABLE] >> i & 1 ||
            driver_get_state_origin(report->context, state->clip_planes[i]))
            ANNOTATE(report,
                     tree_add_row(tree, FORMAT_STRING("clip plane %u", i), "%s",
                                  format_floats(state->clip_planes[i], 4).text),
                     state->clip_planes[i]);
    const struct driver_kernel *kernel = &state->kernel;
    for (unsigned axis = 0; axis < 2 && kernel->size[axis]; axis++)
        tree_add_row(tree, axis ? "kernel column" : "kernel row", "%s",
                     format_floats(kernel->weights[axis], kernel->size[axis]).text);
    tree_end_group(tree);
}

static void add_descriptor(const struct report_context *report, unsigned stage)
{
    struct dp2_sampler_desc desc = driver_get_sampler_desc(report->driver, report->context, stage);
    tree_begin_group(report->tree, "sampler descriptor", "%08x %08x %08x %08x", desc.dword[0], desc.dword[1],
                     desc.dword[2], desc.dword[3])
        ->collapsed = true;
    for (enum dp2_sampler_field field = 0; field < DP2_SAMPLER_FIELDS; field++) {
        const struct dp2_sampler_field_info *info = dp2_sampler_field_info(field);
        char text[DP2_SAMPLER_TEXT_BYTES];
        uint32_t raw = (uint32_t)dp2_sampler_get(&desc, field) & ((1u << info->width) - 1);
        struct row *row = tree_add_row(report->tree, info->name, "%s", dp2_sampler_value_text(field, raw, text));
        row->link = (struct row_link){LINK_STATE, DP2_TSS_FIRST_OVERRIDE + field, driver_get_stage_number(stage)};
        ANNOTATE(report, row, report->state->stages[stage][DRIVER_FIRST_OVERRIDE + field]);
    }
    tree_end_group(report->tree);
}

static void add_stage(const struct report_context *report, unsigned stage)
{
    const struct driver_state *state = report->state;
    struct property_tree *tree = report->tree;
    const struct driver_surface *texture = driver_get_texture(report->driver, report->context, stage);
    struct driver_texture_stages cascade = driver_get_texture_stages(report->driver, report->context);
    bool active = stage < cascade.active_count, lacks_texture = stage == cascade.active_count && cascade.lacks_texture;
    if (stage > 0 && !active && !lacks_texture &&
        !is_modified(report, state->stages[stage], sizeof state->stages[stage]))
        return;
    bool for_shader =
        texture && (stage >= DP2_BLEND_STAGES || driver_get_shader_code(report->context, DRIVER_PIXEL, &(size_t){0}));
    struct string_buffer summary = active       ? format_stage_formula(&cascade.stages[stage], false)
                                   : for_shader ? string_format("texture %u", texture->handle)
                                                : string_format("%s", lacks_texture ? "off, no texture" : "off");
    open_group(report, FORMAT_STRING("Stage %u", driver_get_stage_number(stage)), summary.text, true);
    ANNOTATE(report, add_surface(tree, "texture", texture), state->stages[stage][DP2_TSS_TEXTUREMAP]);
    struct string_buffer unwritten_levels =
        texture ? format_unwritten_levels(texture) : (struct string_buffer){.length = 0};
    if (unwritten_levels.length)
        tree_add_row(tree, "never written", "level %s", unwritten_levels.text)->style = STYLE_WARNING;
    if (active || lacks_texture)
        tree_add_row(tree, "color", "%s", format_stage_formula(&cascade.stages[stage], false).text);
    if (active)
        tree_add_row(tree, "alpha", "%s", format_stage_formula(&cascade.stages[stage], true).text);
    if (state->stages[stage][DP2_TSS_MIPMAPLODBIAS] == HAL_FOURCC('G', 'E', 'T', '4'))
        tree_add_row(tree, "Fetch4", "enabled by MIPMAPLODBIAS");
    add_descriptor(report, stage);
    for (unsigned i = 0; i < DRIVER_FIRST_OVERRIDE; i++)
        add_state(report, STAGE_STATES, driver_get_stage_number(stage), i, &state->stages[stage][i]);
    tree_end_group(tree);
}

static void add_software_constants(const struct report_context *report, enum driver_constant_type type)
{
    struct driver_software_constants constants = driver_get_software_constants(report->context, type);
    for (uint32_t i = 0; i < constants.count; i++) {
        const struct driver_software_constant *constant = &constants.items[i];
        const int32_t *n = constant->value.i;
        if (!constant->is_set)
            continue;
        struct row *row = tree_add_row(report->tree, FORMAT_STRING("%c%u", "cib"[type], constants.first + i), "%s",
                                       type == DRIVER_FLOAT     ? format_floats(constant->value.f, 4).text
                                       : type == DRIVER_INTEGER ? FORMAT_STRING("%d %d %d %d", n[0], n[1], n[2], n[3])
                                       : constant->value.b      ? "true"
                                                                : "false");
        row->link = make_location_link(&constant->origin);
        row->modified = true;
    }
}

static void add_constants(const struct report_context *report, enum driver_program_kind kind)
{
    const struct driver_constants *constants = &report->state->constants[kind];
    struct property_tree *tree = report->tree;
    tree_begin_group(tree, "constants", "%s", "");
    for (unsigned i = 0; i < DRIVER_FLOAT_CONSTANTS; i++)
        if (driver_get_state_origin(report->context, constants->f[i]))
            ANNOTATE(report, tree_add_row(tree, FORMAT_STRING("c%u", i), "%s", format_floats(constants->f[i], 4).text),
                     constants->f[i]);
    for (unsigned i = 0; i < DRIVER_FLOW_CONSTANTS; i++) {
        const int32_t *n = constants->i[i];
        if (driver_get_state_origin(report->context, n))
            ANNOTATE(report, tree_add_row(tree, FORMAT_STRING("i%u", i), "%d %d %d %d", n[0], n[1], n[2], n[3]),
                     constants->i[i]);
    }
    for (unsigned i = 0; i < DRIVER_FLOW_CONSTANTS; i++)
        if (driver_get_state_origin(report->context, &constants->b[i]))
            ANNOTATE(report, tree_add_row(tree, FORMAT_STRING("b%u", i), "%s", constants->b[i] ? "true" : "false"),
                     constants->b[i]);
    for (unsigned type = 0; kind == DRIVER_VERTEX && type < DRIVER_CONSTANT_TYPES; type++)
        add_software_constants(report, type);
    tree_end_group(tree);
}

static void add_shader(const struct report_context *report, enum driver_program_kind kind)
{
    enum { MAX_LISTED_INSTRUCTIONS = 4096 };
    const struct driver_state *state = report->state;
    struct property_tree *tree = report->tree;
    struct shader_code code;
    bool selected = decode_shader(report->context, kind, &code, tree);
    open_group(report, shader_group_names[kind], selected ? shader_get_model_name(code.model) : "fixed function", true);
    if (selected) {
        const uint32_t *handle = kind == DRIVER_PIXEL      ? &state->pixel_shader
                                 : state->layout_is_shader ? &state->layout
                                                           : &state->vertex_function;
        ANNOTATE(report, tree_add_row(tree, "handle", "%u", *handle), *handle);
        tree_begin_group(tree, "code", "%s", format_count(code.count, "instruction").text);
        for (uint32_t i = 0; i < code.count && i < MAX_LISTED_INSTRUCTIONS; i++) {
            char text[SHADER_LINE_BYTES];
            shader_format_instruction(code.model, &code.instructions[i], text);
            tree_add_row(tree, FORMAT_STRING("%u", i), "%s", text);
        }
        tree_end_group(tree);
        add_constants(report, kind);
        shader_code_free(&code);
    }
    tree_end_group(tree);
}

static void add_vertex_input(const struct report_context *report)
{
    const struct driver_state *state = report->state;
    struct property_tree *tree = report->tree;
    open_group(report, "Streams", "", true);
    ANNOTATE(
        report,
        tree_add_row(tree, "layout", "%s",
                     state->layout ? dp2_format_value(DP2_TYPE_FVF_OR_HANDLE, state->layout).text : "the call's FVF"),
        state->layout);
    for (unsigned i = 0; i < HAL_MAX_STREAMS; i++) {
        const struct driver_stream *stream = &state->streams[i];
        if (stream->buffer || stream->user_memory)
            ANNOTATE(report,
                     tree_add_row(
                         tree, FORMAT_STRING("stream %u", i), "%s, offset %u, stride %u, divider %s",
                         stream->user_memory ? "the call's vertices" : FORMAT_STRING("buffer %u", stream->buffer),
                         stream->offset, stream->stride, dp2_format_value(DP2_TYPE_DIVIDER, stream->frequency).text),
                     *stream);
    }
    if (state->index_buffer)
        ANNOTATE(report,
                 tree_add_row(tree, "indices", "buffer %u, %u bytes each", state->index_buffer, state->index_bytes),
                 state->index_buffer);
    tree_end_group(tree);
}

static void add_transforms(const struct report_context *report)
{
    open_group(report, "Transforms", "", true);
    for (unsigned i = 0; i < DRIVER_MATRICES; i++) {
        const struct hal_matrix *matrix = &report->state->matrices[i];
        bool identity = !is_modified(report, matrix, sizeof *matrix);
        if (identity && i > DRIVER_PROJECTION && i != DRIVER_WORLD0)
            continue;
        const char *name = i <= DRIVER_PROJECTION ? (i == DRIVER_VIEW ? "view" : "projection")
                           : i < DRIVER_WORLD0    ? FORMAT_STRING("texture %u", i - DRIVER_TEXTURE_MATRIX0)
                                                  : FORMAT_STRING("world %u", i - DRIVER_WORLD0);
        ANNOTATE(report, tree_begin_group(report->tree, name, "%s", identity ? "identity" : ""), *matrix);
        for (unsigned row = 0; row < 4 && !identity; row++)
            tree_add_row(report->tree, FORMAT_STRING("_%u", row + 1), "%-12g %-12g %-12g %g", (double)matrix->m[row][0],
                         (double)matrix->m[row][1], (double)matrix->m[row][2], (double)matrix->m[row][3]);
        tree_end_group(report->tree);
    }
    tree_end_group(report->tree);
}

static void add_floats(struct property_tree *tree, const char *name, const float *values, unsigned count)
{
    tree_add_row(tree, name, "%s", format_floats(values, count).text);
}

static void add_lights(const struct report_context *report)
{
    enum { MAX_LISTED_DISABLED_LIGHTS = 64 };
    static const char *const parts[HAL_MATERIAL_COMPONENTS] = {"diffuse", "ambient", "specular", "emissive"};
    struct property_tree *tree = report->tree;
    const struct hal_material *material = &report->state->material;
    open_group(report, "Material and lights", "", true);
    ANNOTATE(report, tree_begin_group(tree, "material", "%s", ""), *material);
    for (unsigned i = 0; i < HAL_MATERIAL_COMPONENTS; i++)
        add_floats(tree, parts[i], material->rgba[i], 4);
    add_floats(tree, "power", &material->power, 1);
    tree_end_group(tree);
    unsigned disabled = 0;
    for (const struct driver_light *light = NULL; (light = driver_get_next_light(report->context, light));) {
        const struct dp2_light *data = &light->data;
        if (!light->enabled && ++disabled > MAX_LISTED_DISABLED_LIGHTS)
            continue;
        struct row *row =
            tree_begin_group(tree, FORMAT_STRING("light %u", light->index), "%s, %s",
                             dp2_format_value(DP2_TYPE_LIGHT, data->type).text, light->enabled ? "on" : "off");
        row->link = make_location_link(driver_get_light_origin(light));
        row->collapsed = row->modified = true;
        add_floats(tree, "diffuse", data->diffuse, 4);
        add_floats(tree, "specular", data->specular, 4);
        add_floats(tree, "ambient", data->ambient, 4);
        add_floats(tree, "position", data->position, 3);
        add_floats(tree, "direction", data->direction, 3);
        add_floats(tree, "range", &data->range, 1);
        add_floats(tree, "attenuation", data->attenuation, 3);
        add_floats(tree, "theta, phi, falloff", (const float[]){data->theta, data->phi, data->falloff}, 3);
        tree_end_group(tree);
    }
    tree_end_group(tree);
}

const char *const shader_group_names[2] = {"Vertex shader", "Pixel shader"};

static void describe_context(const struct driver *driver, const struct driver_context *context,
                             struct property_tree *tree)
{
    if (!context)
        return;
    struct report_context report = {tree, driver, context, driver_get_state(context)};
    driver_init_default_state(&report.defaults, report.state->version, report.state->depth);
    /* The viewport and the scissor rectangle default to the target's size, which the default state does not know. */
    if (!driver_get_state_origin(context, &report.state->viewport))
        report.defaults.viewport = report.state->viewport;
    if (!driver_get_state_origin(context, &report.state->scissor))
        report.defaults.scissor = report.state->scissor;
    add_targets(&report);
    for (unsigned stage = 0; stage < DRIVER_STAGES; stage++)
        add_stage(&report, stage);
    add_render_states(&report);
    add_lights(&report);
    add_transforms(&report);
    add_vertex_input(&report);
    add_shader(&report, DRIVER_VERTEX);
    add_shader(&report, DRIVER_PIXEL);
    add_other_states(&report);
}

void describe_state(const struct driver *driver, struct property_tree *tree)
{
    describe_context(driver, driver_get_current_context(driver), tree);
}

struct state_diff_context {
    const struct driver *driver;
    struct property_tree *current, previous;
};

/* An edit of one draw's state lasts only until this hook returns. */
static void describe_draw(void *user, const struct driver_event *event)
{
    struct state_diff_context *comparison = user;
    if (event->kind != DRIVER_DRAW)
        return;
    tree_free(&comparison->previous);
    comparison->previous = *comparison->current;
    *comparison->current = (struct property_tree){0};
    describe_context(comparison->driver, event->context, comparison->current);
}

bool inspect_get_state(struct inspector *inspector, const struct player_seek_target *position,
                       struct property_tree *tree)
{
    tree_free(tree);
    struct event_position event_pos;
    if (!locate_event(inspector, position, &event_pos))
        return false;
    const struct event *events = inspector->index.events;
    size_t first = event_pos.event;
    while (first > 0 && events[--first].kind != EVENT_DRAW)
        continue;
    if (events[first].kind != EVENT_DRAW)
        first = event_pos.event;

    struct state_diff_context comparison = {inspector->driver, tree};
    bool succeeded = inspector_replay(inspector, first, event_pos,
                                      &(struct replay_callbacks){{.after = describe_draw, .user = &comparison}});
    if (succeeded && events[event_pos.event].kind != EVENT_DRAW)
        describe_draw(&comparison,
                      &(struct driver_event){DRIVER_DRAW, .context = driver_get_current_context(inspector->driver)});
    tree->out_of_memory |= comparison.previous.out_of_memory;
    if (comparison.previous.count)
        tree_mark_changes(tree, &comparison.previous);
    tree_free(&comparison.previous);
    return succeeded && (!tree->out_of_memory || inspector_fail_out_of_memory(inspector));
}
