/* The fragment state of the pipeline: targets, rasterization, depth, stencil and blending. */
#include "dispatch/driver_private.h"

/* Clamps `value` to a bound that exceeds every surface size, and whose sums fit int32_t. */
static int32_t clamp_coordinate(uint32_t value)
{
    return value < 1 << 29 ? (int32_t)value : 1 << 29;
}

static struct hal_rect get_viewport_rect(const struct driver_state *state)
{
    const struct dp2_viewport *viewport = &state->viewport;
    int32_t x = clamp_coordinate(viewport->x), y = clamp_coordinate(viewport->y);
    return (struct hal_rect){x, y, x + clamp_coordinate(viewport->width), y + clamp_coordinate(viewport->height)};
}

struct hal_rect drv_get_drawable_rect(const struct driver_state *state)
{
    struct hal_rect viewport = get_viewport_rect(state);
    return state->render[DP2_RS_SCISSORTESTENABLE] ? hal_rect_intersect(viewport, state->scissor) : viewport;
}

static struct surface *find_bound_target(struct driver *driver, uint32_t handle, enum surface_usage usage)
{
    struct surface *surface =
        handle ? drv_require_surface(driver, handle, usage, usage == USAGE_DEPTH ? "depth buffer" : "target") : NULL;
    return surface && drv_get_format(surface)->code != HAL_FOURCC('N', 'U', 'L', 'L') ? surface : NULL;
}

struct hal_targets drv_find_targets(struct driver *driver, struct bound_targets *bound)
{
    const struct driver_state *state = &driver->context->state;
    struct hal_targets targets = {0};
    for (unsigned i = 0; i < HAL_MAX_TARGETS; i++)
        if ((bound->color[i] = find_bound_target(driver, state->targets[i], USAGE_COLOR)))
            targets.color[i] = bound->color[i]->info.image;
    if ((bound->depth = find_bound_target(driver, state->depth, USAGE_DEPTH)))
        targets.depth = bound->depth->info.image;
    return targets;
}

void drv_prepare_target_writes(struct driver *driver, const struct bound_targets *bound, bool color, bool depth)
{
    for (unsigned i = 0; color && i < HAL_MAX_TARGETS; i++)
        if (bound->color[i])
            drv_prepare_write(driver, bound->color[i]);
    if (depth && bound->depth)
        drv_prepare_write(driver, bound->depth);
}

/* Indices below HAL_MAX_TARGETS are the colour targets. */
enum { DEPTH_INDEX = HAL_MAX_TARGETS, TARGET_INDEX_COUNT };

static struct surface **get_target_pointer(struct bound_targets *targets, unsigned index)
{
    return index == DEPTH_INDEX ? &targets->depth : &targets->color[index];
}

struct target_extent {
    int32_t width, height;
    unsigned sample_count; /* 0 if there is no target */
};

static struct target_extent get_target_extent(const struct surface *surface)
{
    struct hal_rect rect = hal_image_get_rect(surface->info.image);
    return (struct target_extent){rect.right, rect.bottom, surface->info.root->samples};
}

static bool contains_extent(struct target_extent outer, struct target_extent inner)
{
    return outer.width >= inner.width && outer.height >= inner.height && outer.sample_count == inner.sample_count;
}

/* Returns the intersection of the `targets` whose index is in `used_mask`, or the largest target if there are none. */
static struct target_extent find_draw_extent(struct bound_targets *targets, unsigned used_mask)
{
    struct target_extent used = {0}, largest = {0};
    for (unsigned i = 0; i < TARGET_INDEX_COUNT; i++) {
        const struct surface *surface = *get_target_pointer(targets, i);
        if (!surface)
            continue;
        struct target_extent extent = get_target_extent(surface);
        if (extent.width * extent.height > largest.width * largest.height)
            largest = extent;
        if (!(used_mask >> i & 1))
            continue;
        used = used.sample_count ? used : extent;
        used.width = extent.width < used.width ? extent.width : used.width;
        used.height = extent.height < used.height ? extent.height : used.height;
    }
    return used.sample_count ? used : largest;
}

/* Detaches each target that the draw does not use and that would clip it or change its sample count. Other unused
 * targets stay attached, because changing the attachments ends the HAL's pass. */
static void select_attached_targets(struct driver *driver)
{
    struct pipeline *pipeline = &driver->pipeline;
    struct hal_pipeline *hal = &pipeline->hal;
    const struct driver_state *state = &driver->context->state;
    unsigned used_mask = (unsigned)(hal->depth.test || hal->depth.stencil || hal->depth.bounds_test) << DEPTH_INDEX;
    for (unsigned i = 0; i < HAL_MAX_TARGETS; i++)
        used_mask |= (unsigned)(hal->output.write_mask[i] != 0) << i;
    struct bound_targets attached = pipeline->targets;
    struct target_extent extent = find_draw_extent(&attached, used_mask);
    if (!extent.sample_count && hal->output.count_samples) {
        /* With no other target, a NULL target defines the samples that an occlusion query counts. */
        struct surface *null_target = drv_find_surface(driver, state->space, state->targets[0]);
        if (null_target && drv_surface_supports_usage(null_target, USAGE_COLOR)) {
            attached.color[0] = null_target;
            extent = get_target_extent(null_target);
        }
    }
    for (unsigned i = 0; i < TARGET_INDEX_COUNT; i++) {
        struct surface **target = get_target_pointer(&attached, i);
        if (*target && !(used_mask >> i & 1) && !contains_extent(get_target_extent(*target), extent))
            *target = NULL;
        *(i == DEPTH_INDEX ? &hal->targets.depth : &hal->targets.color[i]) =
            *target ? (*target)->info.image : (struct hal_image){0};
    }
    pipeline->sample_count = extent.sample_count ? extent.sample_count : 1;
    if (memcmp(&attached, &pipeline->attached_targets, sizeof attached) != 0) {
        pipeline->attached_targets = attached;
        pipeline->changed |= HAL_CHANGED_TARGETS;
        driver->context->dirty |= DIRTY_RASTER;
    }
}

bool drv_build_targets(struct driver *driver)
{
    struct pipeline *pipeline = &driver->pipeline;
    struct bound_targets *bound = &pipeline->targets;
    pipeline->hal.targets = drv_find_targets(driver, bound);
    pipeline->attached_targets = *bound;
    const struct target_extent common = find_draw_extent(bound, UINT32_MAX);
    pipeline->sample_count = common.sample_count;
    pipeline->has_uniform_targets = common.sample_count;
    for (unsigned i = 0; i < TARGET_INDEX_COUNT; i++) {
        const struct surface *surface = *get_target_pointer(bound, i);
        pipeline->has_uniform_targets &= !surface || contains_extent(common, get_target_extent(surface));
    }
    for (unsigned i = 0; i < HAL_MAX_TARGETS; i++)
        pipeline->auto_mipmaps |= bound->color[i] && bound->color[i]->info.root->auto_mipmaps;
    pipeline->has_unprepared_targets = true;
    driver->context->dirty |= DIRTY_OUTPUT | DIRTY_RASTER | DIRTY_PIXEL_PROGRAM;
    return true;
}

struct state_reader {
    const struct driver_state *state;
    struct driver *reporter; /* warns of invalid values in its current context; NULL for no diagnostics */
};

static uint32_t read_enum(const struct state_reader *reader, enum dp2_render_state state, uint32_t first, uint32_t last)
{
    return reader->reporter ? drv_get_enum_render_state(reader->reporter, state, first, last)
                            : drv_get_valid_state(reader->state, state, first, last);
}

static enum hal_compare read_compare_function(const struct state_reader *reader, enum dp2_render_state state)
{
    return read_enum(reader, state, DP2_CMP_NEVER, DP2_CMP_ALWAYS) - DP2_CMP_NEVER;
}

/* The four states of a face are consecutive: fail, depth fail, pass, function. */
static struct hal_stencil_face read_stencil_face(const struct state_reader *reader, enum dp2_render_state first)
{
    enum hal_stencil_op ops[3];
    for (unsigned i = 0; i < 3; i++)
        ops[i] = read_enum(reader, first + i, DP2_STENCILOP_KEEP, DP2_STENCILOP_DECR) - DP2_STENCILOP_KEEP;
    return (struct hal_stencil_face){read_compare_function(reader, first + 3), ops[0], ops[1], ops[2]};
}

static void build_depth(const struct state_reader *reader, const struct surface *buffer, struct hal_depth_state *depth)
{
    const struct driver_state *state = reader->state;
    const uint32_t *render = state->render;
    const struct hal_bit_field *planes = buffer ? drv_get_format(buffer)->channel : NULL;
    *depth = (struct hal_depth_state){.test = planes && planes[0].bits && render[DP2_RS_ZENABLE],
                                      .compare = HAL_ALWAYS,
                                      .stencil = planes && planes[1].bits && render[DP2_RS_STENCILENABLE]};
    if (depth->test) {
        depth->write = render[DP2_RS_ZWRITEENABLE];
        depth->compare = read_compare_function(reader, DP2_RS_ZFUNC);
        depth->w_near = state->w_range[0];
        depth->w_far = state->w_range[1];
        depth->w_buffer = render[DP2_RS_ZENABLE] == DP2_ZB_USEW && depth->w_near != depth->w_far;
    }
    if (planes && planes[0].bits && render[DP2_RS_ADAPTIVETESS_X] == DP2_FOURCC('N', 'V', 'D', 'B')) {
        depth->min_bound = drv_get_float_render_state(state, DP2_RS_ADAPTIVETESS_Z);
        depth->max_bound = drv_get_float_render_state(state, DP2_RS_ADAPTIVETESS_W);
        depth->bounds_test = depth->min_bound <= depth->max_bound;
    }
    if (depth->stencil) {
        depth->reference = render[DP2_RS_STENCILREF];
        depth->read_mask = render[DP2_RS_STENCILMASK];
        depth->write_mask = render[DP2_RS_STENCILWRITEMASK];
        depth->face[0] = read_stencil_face(reader, DP2_RS_STENCILFAIL);
        depth->face[1] =
            render[DP2_RS_TWOSIDEDSTENCILMODE] ? read_stencil_face(reader, DP2_RS_CCW_STENCILFAIL) : depth->face[0];
    }
}

static struct hal_blend_equation read_blend_equation(const struct state_reader *reader,
                                                     enum dp2_render_state source_state,
                                                     enum dp2_render_state dest_state, enum dp2_render_state op_state)
{
    static const uint8_t factors[] = {
        [DP2_BLEND_ZERO] = HAL_BLEND_ZERO,
        [DP2_BLEND_ONE] = HAL_BLEND_ONE,
        [DP2_BLEND_SRCCOLOR] = HAL_BLEND_SRC_COLOR,
        [DP2_BLEND_INVSRCCOLOR] = HAL_BLEND_INV_SRC_COLOR,
        [DP2_BLEND_SRCALPHA] = HAL_BLEND_SRC_ALPHA,
        [DP2_BLEND_INVSRCALPHA] = HAL_BLEND_INV_SRC_ALPHA,
        [DP2_BLEND_DESTALPHA] = HAL_BLEND_DST_ALPHA,
        [DP2_BLEND_INVDESTALPHA] = HAL_BLEND_INV_DST_ALPHA,
        [DP2_BLEND_DESTCOLOR] = HAL_BLEND_DST_COLOR,
        [DP2_BLEND_INVDESTCOLOR] = HAL_BLEND_INV_DST_COLOR,
        [DP2_BLEND_SRCALPHASAT] = HAL_BLEND_SRC_ALPHA_SAT,
        [DP2_BLEND_BOTHSRCALPHA] = HAL_BLEND_SRC_ALPHA,
        [DP2_BLEND_BOTHINVSRCALPHA] = HAL_BLEND_INV_SRC_ALPHA,
        [DP2_BLEND_BLENDFACTOR] = HAL_BLEND_CONSTANT,
        [DP2_BLEND_INVBLENDFACTOR] = HAL_BLEND_INV_CONSTANT,
    };
    uint32_t source = read_enum(reader, source_state, DP2_BLEND_ZERO, DP2_BLEND_INVBLENDFACTOR);
    uint32_t dest = source == DP2_BLEND_BOTHSRCALPHA ? DP2_BLEND_INVSRCALPHA
                    : source == DP2_BLEND_BOTHINVSRCALPHA
                        ? DP2_BLEND_SRCALPHA
                        : read_enum(reader, dest_state, DP2_BLEND_ZERO, DP2_BLEND_INVBLENDFACTOR);
    uint32_t op = read_enum(reader, op_state, DP2_BLENDOP_ADD, DP2_BLENDOP_MAX);
    return (struct hal_blend_equation){factors[source], factors[dest], op - DP2_BLENDOP_ADD};
}

struct driver_pixel_state driver_get_pixel_state(const struct driver *driver, const struct driver_context *context)
{
    const struct state_reader reader = {&context->state};
    const struct surface *buffer = drv_find_surface(driver, context->state.space, context->state.depth);
    struct driver_pixel_state pixel_state = {
        .color_blend = read_blend_equation(&reader, DP2_RS_SRCBLEND, DP2_RS_DESTBLEND, DP2_RS_BLENDOP)};
    build_depth(&reader, buffer && drv_surface_supports_usage(buffer, USAGE_DEPTH) ? buffer : NULL, &pixel_state.depth);
    return pixel_state;
}

static void build_blending(struct driver *driver, struct hal_output_state *output)
{
    const struct pipeline *pipeline = &driver->pipeline;
    const uint32_t *render = driver->context->state.render;
    const struct state_reader reader = {&driver->context->state, driver};
    *output = (struct hal_output_state){.alpha_compare = HAL_ALWAYS,
                                        .blend = render[DP2_RS_ALPHABLENDENABLE],
                                        .dither = render[DP2_RS_DITHERENABLE],
                                        .srgb = render[DP2_RS_SRGBWRITEENABLE],
                                        .count_samples = driver->context->active_query_count};
    output->line_mode = render[DP2_RS_EDGEANTIALIAS]           ? HAL_LINES_BLEND
                        : render[DP2_RS_ANTIALIASEDLINEENABLE] ? HAL_LINES_SCALE_ALPHA
                                                               : HAL_LINES_ALIASED;
    if (render[DP2_RS_ALPHATESTENABLE]) {
        output->alpha_compare = read_compare_function(&reader, DP2_RS_ALPHAFUNC);
        output->alpha_reference = render[DP2_RS_ALPHAREF];
    }
    if (output->blend) {
        output->color = read_blend_equation(&reader, DP2_RS_SRCBLEND, DP2_RS_DESTBLEND, DP2_RS_BLENDOP);
        output->alpha =
            render[DP2_RS_SEPARATEALPHABLENDENABLE]
                ? read_blend_equation(&reader, DP2_RS_SRCBLENDALPHA, DP2_RS_DESTBLENDALPHA, DP2_RS_BLENDOPALPHA)
                : output->color;
        output->constant_argb = render[DP2_RS_BLENDFACTOR];
    }
    unsigned target_mask = pipeline->pixel_shader ? shader_get_info(pipeline->pixel_shader)->target_mask : 1;
    FOR_EACH_BIT(i, target_mask)
    output->write_mask[i] = render[i ? DP2_RS_COLORWRITEENABLE1 + i - 1 : DP2_RS_COLORWRITEENABLE] & 0xF;
}

static void build_multisampling(const uint32_t *render, unsigned sample_count, struct hal_output_state *output)
{
    output->sample_mask = sample_count > 1 ? render[DP2_RS_MULTISAMPLEMASK] : 0xFF;
    /* Two vendor-specific ways to enable it. */
    output->alpha_to_coverage =
        sample_count > 1 &&
        ((render[DP2_RS_ADAPTIVETESS_Y] == DP2_FOURCC('A', 'T', 'O', 'C') && render[DP2_RS_ALPHATESTENABLE]) ||
         render[DP2_RS_POINTSIZE] == DP2_FOURCC('A', '2', 'M', '1'));
    if (output->alpha_to_coverage)
        output->alpha_compare = HAL_ALWAYS;
}

static void build_stipple(const uint32_t *render, struct hal_output_state *output)
{
    /* The default pattern is all zeros, which disables stippling instead of discarding every pixel. */
    const uint32_t *pattern = &render[DP2_RS_STIPPLEPATTERN00];
    for (unsigned row = 0; render[DP2_RS_STIPPLEENABLE] && row < HAL_STIPPLE_SIZE; row++)
        if (pattern[row])
            output->stipple_pattern = pattern;
    /* Stippled alpha is a substitute for source-over blending, and cannot approximate any other equation. */
    const struct hal_blend_equation *color = &output->color;
    output->stippled_alpha = render[DP2_RS_STIPPLEDALPHA] &&
                             (!output->blend || (color->op == HAL_BLEND_ADD && color->source == HAL_BLEND_SRC_ALPHA &&
                                                 color->dest == HAL_BLEND_INV_SRC_ALPHA));
    output->blend &= !output->stippled_alpha;
}

bool drv_build_output(struct driver *driver)
{
    struct pipeline *pipeline = &driver->pipeline;
    struct hal_pipeline *hal = &pipeline->hal;
    const struct state_reader reader = {&driver->context->state, driver};
    build_depth(&reader, pipeline->targets.depth, &hal->depth);
    build_blending(driver, &hal->output);
    if (!pipeline->has_uniform_targets)
        select_attached_targets(driver);
    build_multisampling(reader.state->render, pipeline->sample_count, &hal->output);
    build_stipple(reader.state->render, &hal->output);
    hal->pixel_shader.centroid_slots = pipeline->pixel_shader ? shader_get_info(pipeline->pixel_shader)->centroid_slots
                                                              : 1 << HAL_SLOT_DIFFUSE | 1 << HAL_SLOT_SPECULAR;
    return true;
}

static uint64_t get_wrap_bits(const struct driver_state *state, unsigned set, unsigned slot)
{
    uint32_t wrap = set < 8 ? state->render[DP2_RS_WRAP0 + set] : set < 16 ? state->render[DP2_RS_WRAP8 + set - 8] : 0;
    return (uint64_t)(wrap & 0xF) << 4 * slot;
}

/* Finds the slots that hold texture coordinates, for WRAPn and point sprites. */
static void build_coordinate_slots(const struct pipeline *pipeline, const struct driver_state *state,
                                   struct hal_raster_state *raster)
{
    if (drv_is_ps3(pipeline->pixel_shader)) {
        const struct shader_semantics *inputs = &shader_get_info(pipeline->pixel_shader)->inputs;
        for (const struct shader_semantic *input = inputs->items; input < inputs->items + inputs->count; input++) {
            if (input->usage == DP2_USAGE_TEXCOORD) {
                raster->wrap |= get_wrap_bits(state, input->usage_index, input->slot);
                raster->sprite_slots |= 1u << input->slot;
            }
        }
    } else {
        for (unsigned stage = 0; stage < DP2_BLEND_STAGES; stage++)
            raster->wrap |= get_wrap_bits(state, pipeline->hal.texgen[stage].set, HAL_SLOT_TEXCOORD0 + stage);
        raster->sprite_slots = 0xFF << HAL_SLOT_TEXCOORD0;
    }
    if (!state->render[DP2_RS_POINTSPRITEENABLE])
        raster->sprite_slots = 0;
}

bool drv_build_raster(struct driver *driver)
{
    static const uint8_t fills[] = {[DP2_FILL_POINT] = HAL_FILL_POINT,
                                    [DP2_FILL_WIREFRAME] = HAL_FILL_WIREFRAME,
                                    [DP2_FILL_SOLID] = HAL_FILL_SOLID};
    struct pipeline *pipeline = &driver->pipeline;
    const struct driver_state *state = &driver->context->state;
    const uint32_t *render = state->render;
    float z_bias = -(float)render[DP2_RS_ZBIAS] / 65535;
    pipeline->hal.raster = (struct hal_raster_state){
        .viewport = get_viewport_rect(state),
        .min_z = state->z_range[0],
        .max_z = state->z_range[1],
        .scissor = drv_get_drawable_rect(state),
        .cull = drv_get_enum_render_state(driver, DP2_RS_CULLMODE, DP2_CULL_NONE, DP2_CULL_CCW) - DP2_CULL_NONE,
        .fill = fills[drv_get_enum_render_state(driver, DP2_RS_FILLMODE, DP2_FILL_POINT, DP2_FILL_SOLID)],
        .flat = render[DP2_RS_SHADEMODE] == DP2_SHADE_FLAT,
        .affine = state->version < 8 && !render[DP2_RS_TEXTUREPERSPECTIVE],
        .clip_depth = !pipeline->hal.layout.screen_space || (state->version >= 8 && pipeline->hal.depth.test),
        .last_pixel = render[DP2_RS_LASTPIXEL],
        .center_samples = !render[DP2_RS_MULTISAMPLEANTIALIAS],
        .line_repeat = render[DP2_RS_LINEPATTERN],
        .line_pattern = render[DP2_RS_LINEPATTERN] >> 16,
        .point_size = drv_get_float_render_state(state, DP2_RS_POINTSIZE),
        .point_size_min = drv_get_float_render_state(state, DP2_RS_POINTSIZE_MIN),
        .point_size_max = drv_get_float_render_state(state, DP2_RS_POINTSIZE_MAX),
        .depth_bias = drv_get_float_render_state(state, DP2_RS_DEPTHBIAS) + z_bias,
        .slope_bias = drv_get_float_render_state(state, DP2_RS_SLOPESCALEDEPTHBIAS),
        .line_and_point_depth_bias = z_bias,
    };
    build_coordinate_slots(pipeline, state, &pipeline->hal.raster);
    return true;
}
