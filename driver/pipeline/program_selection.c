/* Selects the vertex and pixel programs, and fills their uniforms. */
#include "dispatch/work_limit.h"

enum { MAX_CACHED_PROGRAMS = 4096 };

struct cached_program {
    struct stages_key key;
    struct hal_program *program;
};

void drv_free_programs(struct pipeline *pipeline)
{
    HASH_MAP_FOR_EACH(struct cached_program, cached, &pipeline->programs)
        hal_program_release(cached->program);
    hash_map_clear(&pipeline->programs);
}

static uint64_t hash_stages(const struct stages_key *key)
{
    const uint8_t *bytes = (const uint8_t *)key, *end = (const uint8_t *)&key->stages[key->count];
    uint64_t hash = 0;
    for (; bytes < end; bytes += 2)
        hash = (hash ^ hash >> 29 ^ dp2_load16(bytes)) * 0x100000001B3u + 1;
    return hash;
}

static struct hal_program *get_stages_program(struct driver *driver, const struct stages_key *key)
{
    struct hash_map *programs = &driver->pipeline.programs;
    uint64_t hash = hash_stages(key);
    struct cached_program *cached = hash_map_find(programs, hash);
    if (cached && cached->program && !memcmp(&cached->key, key, sizeof *key))
        return cached->program;
    if (!cached) {
        if (hash_map_get_count(programs) == MAX_CACHED_PROGRAMS)
            drv_free_programs(&driver->pipeline);
        if (!(cached = hash_map_find_or_add(programs, hash, sizeof *cached)))
            return NULL;
    }
    hal_program_release(cached->program);
    *cached = (struct cached_program){*key, drv_lower_stages(driver->device, key)};
    return cached->program;
}

static unsigned make_fog_key(struct driver *driver)
{
    const struct driver_state *state = &driver->context->state;
    if (!state->render[DP2_RS_FOGENABLE])
        return FOG_OFF;
    unsigned mode = drv_get_enum_render_state(driver, DP2_RS_FOGTABLEMODE, DP2_FOG_NONE, DP2_FOG_LINEAR);
    if (mode == DP2_FOG_NONE)
        return FOG_VERTEX;
    if (mode == DP2_FOG_LINEAR &&
        drv_get_float_render_state(state, DP2_RS_FOGSTART) == drv_get_float_render_state(state, DP2_RS_FOGEND))
        mode = FOG_STEP;
    const float(*m)[4] = state->matrices[DRIVER_PROJECTION].m;
    bool affine = state->has_w_range ? state->w_range[0] == 1 && state->w_range[1] == 1
                                     : m[0][3] == 0 && m[1][3] == 0 && m[2][3] == 0 && m[3][3] == 1;
    return affine ? mode : mode | FOG_BY_W;
}

/* The state that determines a cascade. */
struct cascade_inputs {
    const struct driver_state *state;
    const uint8_t *texture_flags; /* by stage */
    struct driver *reporter;      /* NULL for no diagnostics */
};

/* `op_state` is COLOROP or ALPHAOP, which arguments 1 and 2 follow. */
static struct driver_combiner read_combiner(const struct cascade_inputs *inputs, unsigned stage,
                                            enum dp2_stage_state op_state, enum dp2_stage_state arg0_state)
{
    const uint32_t *states = inputs->state->stages[stage];
    const uint32_t op = states[op_state], args[3] = {states[arg0_state], states[op_state + 1], states[op_state + 2]};
    struct driver_combiner combiner = {.op = op};
    bool valid = op >= DP2_TOP_DISABLE && op <= DP2_TOP_LERP;
    for (unsigned i = 0; valid && i < 3; i++) {
        if (drv_reads_argument(op, i)) {
            valid = (args[i] & ~(DP2_TA_COMPLEMENT | DP2_TA_ALPHAREPLICATE)) <= DP2_TA_CONSTANT;
            combiner.args[i] = args[i];
        }
    }
    if (valid)
        return combiner;
    if (inputs->reporter)
        drv_report(inputs->reporter, DRIVER_BAD_VALUE,
                   "stage %u's %s (%u) or an argument of it is invalid, and acts as DISABLE", stage,
                   dp2_get_stage_state_info(op_state)->name, op);
    return (struct driver_combiner){.op = DP2_TOP_DISABLE};
}

static bool has_texture_argument(struct driver_combiner combiner)
{
    for (unsigned i = 0; i < 3; i++)
        if ((combiner.args[i] & DP2_TA_SELECTMASK) == DP2_TA_TEXTURE)
            return true;
    return false;
}

static bool reads_texture(struct driver_combiner combiner)
{
    return has_texture_argument(combiner) || combiner.op == DP2_TOP_BLENDTEXTUREALPHA ||
           combiner.op == DP2_TOP_BLENDTEXTUREALPHAPM || drv_is_bump(combiner.op);
}

/* Adds the next stage to `cascade`. Returns false if the cascade ends there. */
static bool read_stage(const struct cascade_inputs *inputs, struct driver_texture_stages *cascade)
{
    const struct driver_state *state = inputs->state;
    unsigned index = cascade->active_count, texture_flags = inputs->texture_flags[index];
    struct driver_texture_stage *stage = &cascade->stages[index];
    stage->color = read_combiner(inputs, index, DP2_TSS_COLOROP, DP2_TSS_COLORARG0);
    if (stage->color.op == DP2_TOP_DISABLE)
        return false;
    if (!texture_flags && inputs->reporter)
        drv_validate_binding(inputs->reporter, state->stages[index][DP2_TSS_TEXTUREMAP], USAGE_IMAGE, "texture");
    cascade->lacks_texture = !texture_flags && has_texture_argument(stage->color);
    if (cascade->lacks_texture)
        return false;

    if (stage->color.op == DP2_TOP_DOTPRODUCT3)
        stage->alpha = stage->color;
    else if (index == 0 && state->legacy_alpha)
        stage->alpha = (struct driver_combiner){DP2_TOP_SELECTARG1,
                                                {0, texture_flags & TEXTURE_ALPHA ? DP2_TA_TEXTURE : DP2_TA_DIFFUSE}};
    else
        stage->alpha = read_combiner(inputs, index, DP2_TSS_ALPHAOP, DP2_TSS_ALPHAARG0);
    bool premodulated =
        index > 0 && (stage[-1].color.op == DP2_TOP_PREMODULATE || stage[-1].alpha.op == DP2_TOP_PREMODULATE);
    stage->writes_temp = state->stages[index][DP2_TSS_RESULTARG] == DP2_TA_TEMP;
    stage->samples_texture =
        texture_flags && (premodulated || reads_texture(stage->color) || reads_texture(stage->alpha));
    stage->masked = stage->samples_texture && index == 0 && state->legacy_mask;
    return true;
}

static struct driver_texture_stages read_cascade(const struct cascade_inputs *inputs)
{
    struct driver_texture_stages cascade = {0};
    while (cascade.active_count < DP2_BLEND_STAGES && read_stage(inputs, &cascade))
        cascade.active_count++;
    return cascade;
}

struct driver_texture_stages driver_get_texture_stages(const struct driver *driver,
                                                       const struct driver_context *context)
{
    if (drv_get_selected_shader(context, DRIVER_PIXEL))
        return (struct driver_texture_stages){0};
    uint8_t texture_flags[DP2_BLEND_STAGES];
    for (unsigned stage = 0; stage < DP2_BLEND_STAGES; stage++)
        texture_flags[stage] = drv_get_cascade_texture_flags(driver, &context->state, stage);
    return read_cascade(&(struct cascade_inputs){&context->state, texture_flags});
}

static struct stage_key make_stage_key(const struct driver_texture_stage *stage, unsigned texture_flags,
                                       uint8_t divisor)
{
    struct stage_key key = {stage->color, stage->alpha, stage->writes_temp ? STAGE_TO_TEMP : 0};
    if (stage->samples_texture || texture_flags & TEXTURE_KEYED) {
        key.flags |= STAGE_SAMPLES | (texture_flags & TEXTURE_THREE_COORDS ? STAGE_THREE_COORDS : 0) |
                     (texture_flags & TEXTURE_KEYED ? STAGE_KEYED : 0) | (stage->masked ? STAGE_MASKED : 0);
        key.divisor = texture_flags & TEXTURE_CUBE ? 0 : divisor;
    }
    return key;
}

static bool select_stages_program(struct driver *driver)
{
    struct pipeline *pipeline = &driver->pipeline;
    const struct driver_state *state = &driver->context->state;
    struct stages_key key = {
        .fog = make_fog_key(driver), .specular = state->render[DP2_RS_SPECULARENABLE], .traced = pipeline->traced};
    const struct surface *target = pipeline->targets.color[0];
    if (key.fog && target && drv_get_format(target)->channel[0].bits >= 16)
        key.fog |= FOG_IN_FLOAT;
    struct driver_texture_stages cascade =
        read_cascade(&(struct cascade_inputs){state, pipeline->texture_flags, driver});
    key.count = cascade.active_count;
    for (unsigned i = 0; i < key.count; i++) {
        key.stages[i] = make_stage_key(&cascade.stages[i], pipeline->texture_flags[i], pipeline->divisors[i]);
        pipeline->pixel_sampler_mask |= key.stages[i].flags & STAGE_SAMPLES ? 1u << i : 0;
        pipeline->color_key_mask |= key.stages[i].flags & STAGE_KEYED ? 1u << i : 0;
    }
    pipeline->hal.pixel_shader.program = get_stages_program(driver, &key);
    return pipeline->hal.pixel_shader.program || drv_report_out_of_memory(driver, "a program");
}

/* Copies the constants of `type` that `map` names to consecutive elements of `dest`. */
static void gather_flow_constants(const struct driver_context *context, enum driver_constant_type type,
                                  const struct shader_register_map *map, void *dest)
{
    for (size_t i = 0; i < map->count; i++) {
        enum state_member member = drv_get_vertex_constant_member(type, map->registers[i]);
        size_t bytes = drv_state_members[member].bytes;
        memcpy((uint8_t *)dest + i * bytes, drv_get_state_value(context, member, map->registers[i]), bytes);
    }
}

static struct hal_program *lower_shader(struct driver *driver, enum driver_program_kind kind,
                                        struct shader_environment *environment)
{
    const struct pipeline *pipeline = &driver->pipeline;
    const struct driver_state *state = &driver->context->state;
    struct shader_flow_constants flow;
    memcpy(flow.integers, state->constants[kind].i, sizeof flow.integers);
    memcpy(flow.booleans, state->constants[kind].b, sizeof flow.booleans);
    environment->flow = &flow;
    environment->traced = pipeline->traced;

    bool vertex = kind == DRIVER_VERTEX;
    const uint8_t *texture_flags = pipeline->texture_flags + (vertex ? FIRST_VERTEX_STAGE : 0);
    for (unsigned i = 0; i < (vertex ? DP2_VERTEX_SAMPLERS : DP2_PIXEL_SAMPLERS); i++)
        environment->textures[i] = !texture_flags[i]                         ? SHADER_NO_TEXTURE
                                   : texture_flags[i] & TEXTURE_THREE_COORDS ? SHADER_THREE_COORDS
                                                                             : SHADER_TWO_COORDS;
    struct dp2_error error;
    struct shader *shader = vertex ? pipeline->vertex_shader : pipeline->pixel_shader;
    gather_flow_constants(driver->context, DRIVER_INTEGER, &shader_get_info(shader)->integer_map, flow.integers);
    gather_flow_constants(driver->context, DRIVER_BOOLEAN, &shader_get_info(shader)->boolean_map, flow.booleans);
    struct hal_program *program = shader_get_program(shader, environment, &error);
    drv_count_variant_work(driver, kind, shader);
    environment->flow = NULL;
    if (!program && error.status == DP2_STATUS_OUT_OF_MEMORY)
        drv_report_out_of_memory(driver, "a shader's program");
    else if (!program)
        drv_report(driver, DRIVER_BAD_SHADER, "the %s shader cannot run: %s", vertex ? "vertex" : "pixel",
                   error.message);
    return program;
}

static bool select_shader_program(struct driver *driver)
{
    struct pipeline *pipeline = &driver->pipeline;
    struct shader_environment environment = {.epilogue_key =
                                                 drv_is_ps3(pipeline->pixel_shader) ? 0 : make_fog_key(driver)};
    environment.epilogue = environment.epilogue_key ? drv_emit_fog_epilogue : NULL;
    for (unsigned i = 0; i < SHADER_STAGES; i++)
        environment.divisors[i] = pipeline->texture_flags[i] & TEXTURE_CUBE ? 0 : pipeline->divisors[i];
    for (unsigned i = 0; i < SHADER_STAGES; i++)
        environment.float_texture_mask |= pipeline->texture_flags[i] & TEXTURE_FLOAT ? 1 << i : 0;
    driver->context->dirty |= DIRTY_PIXEL_UNIFORMS;
    pipeline->pixel_sampler_mask = shader_get_info(pipeline->pixel_shader)->sampler_mask;
    return (pipeline->hal.pixel_shader.program = lower_shader(driver, DRIVER_PIXEL, &environment));
}

bool drv_build_pixel_program(struct driver *driver)
{
    struct pipeline *pipeline = &driver->pipeline;
    pipeline->pixel_sampler_mask = pipeline->color_key_mask = 0;
    if (!(pipeline->pixel_shader ? select_shader_program(driver) : select_stages_program(driver)))
        return false;
    pipeline->hal.pixel_shader.textures = pipeline->color_key_mask ? pipeline->keyed_textures : pipeline->textures;
    const struct pixel_uniforms *uniforms = &pipeline->pixel_uniforms;
    pipeline->hal.pixel_shader.uniforms = pipeline->pixel_shader ? (const void *)uniforms : &uniforms->stages;
    FOR_EACH_BIT(stage, pipeline->pixel_sampler_mask)
    {
        if (pipeline->texture_flags[stage] & TEXTURE_UNKNOWN_FORMAT)
            drv_report(driver, DRIVER_UNSUPPORTED_FORMAT,
                       "stage %u's texture has the unknown format %s, and reads black", stage,
                       dp2_format_value(DP2_TYPE_FORMAT, drv_get_format(pipeline->bound_textures[stage])->code).text);
    }
    return true;
}

/* Returns how many registers after the first SHADER_FLOATS the vertex uniforms hold: enough for every constant that is
 * set or defined. The total is a power of two, so that it selects few variants. */
static uint32_t count_software_uniforms(const struct driver *driver)
{
    uint32_t set_count = driver_get_software_constants(driver->context, DRIVER_FLOAT).count, total = SHADER_FLOATS;
    while (total < SHADER_FLOATS + set_count || total < shader_get_info(driver->pipeline.vertex_shader)->float_count)
        total *= 2;
    return total - SHADER_FLOATS;
}

bool drv_build_vertex_program(struct driver *driver)
{
    struct pipeline *pipeline = &driver->pipeline;
    pipeline->hal.vertex_shader = (struct hal_shader){.textures = &pipeline->textures[FIRST_VERTEX_STAGE]};
    pipeline->vertex_sampler_mask = 0;
    if (!pipeline->vertex_shader)
        return true;
    driver->context->dirty |= DIRTY_VERTEX_UNIFORMS;
    pipeline->vertex_sampler_mask = shader_get_info(pipeline->vertex_shader)->sampler_mask;
    struct shader_environment environment = {.pixel_shader = pipeline->pixel_shader,
                                             .software_float_count = count_software_uniforms(driver)};
    return (pipeline->hal.vertex_shader.program = lower_shader(driver, DRIVER_VERTEX, &environment));
}

static void copy_dirty_floats(struct driver_context *context, enum driver_program_kind kind,
                              struct shader_uniforms *uniforms)
{
    memcpy(uniforms->floats, context->state.constants[kind].f,
           context->dirty_float_count[kind] * sizeof *uniforms->floats);
    context->dirty_float_count[kind] = 0;
}

static bool build_software_uniforms(struct driver *driver, uint32_t software_count)
{
    struct pipeline *pipeline = &driver->pipeline;
    if (!pipeline->software_uniforms)
        pipeline->software_uniforms = hal_alloc(driver->device, sizeof(float[SHADER_SOFTWARE_FLOATS][4]));
    float(*floats)[4] = pipeline->software_uniforms;
    if (!floats)
        return drv_report_out_of_memory(driver, "vertex shader constants");
    struct driver_software_constants constants = driver_get_software_constants(driver->context, DRIVER_FLOAT);
    memcpy(floats, pipeline->vertex_uniforms.floats, sizeof pipeline->vertex_uniforms.floats);
    for (uint32_t i = 0; i < constants.count; i++)
        memcpy(floats[SHADER_FLOATS + i], constants.items[i].value.f, sizeof *floats);
    memset(floats + SHADER_FLOATS + constants.count, 0, (software_count - constants.count) * sizeof *floats);
    shader_apply_definitions(pipeline->vertex_shader, floats);
    pipeline->hal.vertex_shader.uniforms = (const uint32_t *)floats;
    return true;
}

bool drv_build_vertex_uniforms(struct driver *driver)
{
    struct pipeline *pipeline = &driver->pipeline;
    if (!pipeline->vertex_shader)
        return true;
    copy_dirty_floats(driver->context, DRIVER_VERTEX, &pipeline->vertex_uniforms);
    uint32_t software_count = count_software_uniforms(driver);
    if (software_count)
        return build_software_uniforms(driver, software_count);
    pipeline->hal.vertex_shader.uniforms = (const uint32_t *)shader_resolve_uniforms(
        pipeline->vertex_shader, &pipeline->vertex_uniforms, &pipeline->private_vertex_uniforms);
    return true;
}

bool drv_build_pixel_uniforms(struct driver *driver)
{
    const struct driver_state *state = &driver->context->state;
    struct shader_uniforms *shader = &driver->pipeline.pixel_uniforms.shader;
    struct stage_uniforms *uniforms = &driver->pipeline.pixel_uniforms.stages;
    copy_dirty_floats(driver->context, DRIVER_PIXEL, shader);
    for (unsigned stage = 0; stage < DP2_BLEND_STAGES; stage++) {
        const uint32_t *states = state->stages[stage];
        struct shader_bump *bump = &uniforms->bump[stage];
        memcpy(bump->matrix, &states[DP2_TSS_BUMPENVMAT00], sizeof bump->matrix);
        bump->luminance_scale = dp2_bits_to_float(states[DP2_TSS_BUMPENVLSCALE]);
        bump->luminance_offset = dp2_bits_to_float(states[DP2_TSS_BUMPENVLOFFSET]);
        uniforms->constants[stage] = states[DP2_TSS_CONSTANT];
    }
    memcpy(shader->bump, uniforms->bump, sizeof shader->bump);
    struct pipeline *pipeline = &driver->pipeline;
    if (drv_is_ps3(pipeline->pixel_shader)) /* which has relative addressing, and reads no stage uniforms */
        pipeline->hal.pixel_shader.uniforms = (const uint32_t *)shader_resolve_uniforms(
            pipeline->pixel_shader, shader, &pipeline->private_pixel_uniforms);
    uniforms->factor = state->render[DP2_RS_TEXTUREFACTOR];
    uniforms->fog_color = state->render[DP2_RS_FOGCOLOR];
    uniforms->fog_end = drv_get_float_render_state(state, DP2_RS_FOGEND);
    uniforms->fog_scale = 1 / (uniforms->fog_end - drv_get_float_render_state(state, DP2_RS_FOGSTART));
    uniforms->fog_density = drv_get_float_render_state(state, DP2_RS_FOGDENSITY);
    return true;
}
