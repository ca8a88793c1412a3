/* Applies every state change, whether it comes from a token, a state set or a forced state. */
#include "dispatch/driver_private.h"
#include "tessellation/patch_object.h"

#include <utlist.h>

const struct state_member_info drv_state_members[MEMBER_COUNT] = {
#define X(name, token, first, bytes, stride, count, dirty) \
    {offsetof(struct driver_state, first), bytes, stride, count, FIRST_##name, dirty, DP2_OP_##token},
    STATE_MEMBERS(X)
#undef X
        [MEMBER_LIGHT] = {.bytes = sizeof(struct dp2_light)},
    [MEMBER_LIGHT_ENABLE] = {.bytes = sizeof(bool)},
    [MEMBER_SOFTWARE_FLOAT] = {.bytes = sizeof(float[4]),
                               .count = SHADER_SOFTWARE_FLOATS,
                               .dirty = DIRTY_VERTEX_UNIFORMS,
                               .opcode = DP2_OP_SETVERTEXSHADERCONST},
    [MEMBER_SOFTWARE_INTEGER] = {.bytes = sizeof(int32_t[4]),
                                 .count = SHADER_SOFTWARE_FLOW_CONSTANTS,
                                 .dirty = DIRTY_VERTEX_PROGRAM,
                                 .opcode = DP2_OP_SETVERTEXSHADERCONSTI},
    [MEMBER_SOFTWARE_BOOLEAN] = {.bytes = sizeof(uint32_t),
                                 .count = SHADER_SOFTWARE_FLOW_CONSTANTS,
                                 .dirty = DIRTY_VERTEX_PROGRAM,
                                 .opcode = DP2_OP_SETVERTEXSHADERCONSTB},
};

enum {
    DIRTY_FOG = DIRTY_CAMERA | DIRTY_PIXEL_PROGRAM | DIRTY_PIXEL_UNIFORMS,
    /* Whether depth is tested decides whether transformed vertices are clipped by it. */
    DIRTY_DEPTH_TEST = DIRTY_OUTPUT | DIRTY_RASTER,
};

static const uint16_t render_state_dirty_flags[DP2_RS_COUNT] = {
    [DP2_RS_TEXTUREPERSPECTIVE] = DIRTY_RASTER,
    [DP2_RS_ZENABLE] = DIRTY_DEPTH_TEST,
    [DP2_RS_FILLMODE... DP2_RS_LINEPATTERN] = DIRTY_RASTER,
    [DP2_RS_ZWRITEENABLE... DP2_RS_ALPHATESTENABLE] = DIRTY_OUTPUT,
    [DP2_RS_LASTPIXEL] = DIRTY_RASTER,
    [DP2_RS_SRCBLEND... DP2_RS_DESTBLEND] = DIRTY_OUTPUT,
    [DP2_RS_CULLMODE] = DIRTY_RASTER,
    [DP2_RS_ZFUNC... DP2_RS_ALPHABLENDENABLE] = DIRTY_OUTPUT,
    [DP2_RS_FOGENABLE] = DIRTY_FOG,
    [DP2_RS_SPECULARENABLE] = DIRTY_LIGHTING | DIRTY_PIXEL_PROGRAM,
    [DP2_RS_STIPPLEDALPHA] = DIRTY_OUTPUT,
    [DP2_RS_FOGCOLOR] = DIRTY_PIXEL_UNIFORMS,
    [DP2_RS_FOGTABLEMODE... DP2_RS_FOGDENSITY] = DIRTY_FOG,
    [DP2_RS_EDGEANTIALIAS] = DIRTY_OUTPUT,
    [DP2_RS_STIPPLEENABLE] = DIRTY_OUTPUT,
    [DP2_RS_COLORKEYENABLE] = DIRTY_TEXTURES,
    [DP2_RS_ZBIAS] = DIRTY_RASTER,
    [DP2_RS_RANGEFOGENABLE] = DIRTY_CAMERA,
    [DP2_RS_STENCILENABLE... DP2_RS_STENCILWRITEMASK] = DIRTY_OUTPUT,
    [DP2_RS_TEXTUREFACTOR] = DIRTY_PIXEL_UNIFORMS,
    [DP2_RS_STIPPLEPATTERN00... DP2_RS_STIPPLEPATTERN31] = DIRTY_OUTPUT,
    [DP2_RS_WRAP0... DP2_RS_WRAP7] = DIRTY_RASTER,
    [DP2_RS_CLIPPING] = DIRTY_CAMERA,
    [DP2_RS_LIGHTING] = DIRTY_LIGHTING,
    [DP2_RS_AMBIENT] = DIRTY_LIGHTING,
    [DP2_RS_FOGVERTEXMODE] = DIRTY_CAMERA,
    [DP2_RS_COLORVERTEX] = DIRTY_LIGHTING,
    [DP2_RS_LOCALVIEWER... DP2_RS_NORMALIZENORMALS] = DIRTY_CAMERA,
    [DP2_RS_COLORKEYBLENDENABLE] = DIRTY_TEXTURES,
    [DP2_RS_DIFFUSEMATERIALSOURCE... DP2_RS_EMISSIVEMATERIALSOURCE] = DIRTY_LIGHTING,
    [DP2_RS_VERTEXBLEND] = DIRTY_WORLD,
    [DP2_RS_CLIPPLANEENABLE] = DIRTY_CAMERA,
    [DP2_RS_POINTSIZE] = DIRTY_RASTER | DIRTY_OUTPUT,
    [DP2_RS_POINTSIZE_MIN... DP2_RS_POINTSPRITEENABLE] = DIRTY_RASTER,
    [DP2_RS_POINTSCALEENABLE... DP2_RS_POINTSCALE_C] = DIRTY_CAMERA,
    [DP2_RS_MULTISAMPLEANTIALIAS] = DIRTY_RASTER,
    [DP2_RS_MULTISAMPLEMASK] = DIRTY_OUTPUT,
    [DP2_RS_PATCHSEGMENTS] = DIRTY_LAYOUT,
    [DP2_RS_POINTSIZE_MAX] = DIRTY_RASTER,
    [DP2_RS_INDEXEDVERTEXBLENDENABLE] = DIRTY_WORLD,
    [DP2_RS_COLORWRITEENABLE] = DIRTY_OUTPUT,
    [DP2_RS_TWEENFACTOR] = DIRTY_WORLD,
    [DP2_RS_BLENDOP] = DIRTY_OUTPUT,
    [DP2_RS_SCISSORTESTENABLE... DP2_RS_SLOPESCALEDEPTHBIAS] = DIRTY_RASTER,
    [DP2_RS_ANTIALIASEDLINEENABLE] = DIRTY_OUTPUT,
    [DP2_RS_ADAPTIVETESS_X... DP2_RS_ADAPTIVETESS_W] = DIRTY_OUTPUT,
    [DP2_RS_ENABLEADAPTIVETESSELLATION] = DIRTY_LAYOUT,
    [DP2_RS_TWOSIDEDSTENCILMODE... DP2_RS_SRGBWRITEENABLE] = DIRTY_OUTPUT,
    [DP2_RS_DEPTHBIAS] = DIRTY_RASTER,
    [DP2_RS_WRAP8... DP2_RS_WRAP15] = DIRTY_RASTER,
    [DP2_RS_SEPARATEALPHABLENDENABLE... DP2_RS_BLENDOPALPHA] = DIRTY_OUTPUT,
};

static const uint16_t stage_state_dirty_flags[DRIVER_STAGE_STATES] = {
    [DP2_TSS_TEXTUREMAP] = DIRTY_SOME_TEXTURES,
    [DP2_TSS_COLOROP... DP2_TSS_ALPHAARG2] = DIRTY_PIXEL_PROGRAM,
    [DP2_TSS_BUMPENVMAT00... DP2_TSS_BUMPENVMAT11] = DIRTY_PIXEL_UNIFORMS,
    [DP2_TSS_TEXCOORDINDEX] = DIRTY_TEXGEN | DIRTY_RASTER,
    [DP2_TSS_ADDRESSU... DP2_TSS_MAXANISOTROPY] = DIRTY_SOME_TEXTURES,
    [DP2_TSS_BUMPENVLSCALE... DP2_TSS_BUMPENVLOFFSET] = DIRTY_PIXEL_UNIFORMS,
    [DP2_TSS_TEXTURETRANSFORMFLAGS] = DIRTY_TEXGEN,
    [DP2_TSS_ADDRESSW] = DIRTY_SOME_TEXTURES,
    [DP2_TSS_COLORARG0... DP2_TSS_RESULTARG] = DIRTY_PIXEL_PROGRAM,
    [DP2_TSS_SRGBTEXTURE] = DIRTY_SOME_TEXTURES,
    [DP2_TSS_CONSTANT] = DIRTY_PIXEL_UNIFORMS,
    [DRIVER_FIRST_OVERRIDE... DRIVER_STAGE_STATES - 1] = DIRTY_SOME_TEXTURES,
};

static void invalidate_stage_state(struct driver_context *context, unsigned stage, unsigned state)
{
    context->dirty |= stage_state_dirty_flags[state];
    if (stage_state_dirty_flags[state] != DIRTY_SOME_TEXTURES)
        return;
    context->dirty_textures |= 1u << stage;
    if (state != DP2_TSS_TEXTUREMAP)
        context->dirty_samplers |= 1u << stage;
}

static void invalidate_matrix(struct driver_context *context, unsigned matrix)
{
    if (matrix >= DRIVER_WORLD0) {
        context->dirty |= DIRTY_WORLD;
        if (matrix - DRIVER_WORLD0 >= context->world_matrix_count)
            context->world_matrix_count = matrix - DRIVER_WORLD0 + 1;
    } else if (matrix >= DRIVER_TEXTURE_MATRIX0) {
        context->dirty |= DIRTY_TEXGEN;
    } else {
        /* Lights are kept in camera space, and the projection can choose between Z and W fog. */
        context->dirty |= DIRTY_CAMERA | (matrix == DRIVER_VIEW ? DIRTY_LIGHTING : DIRTY_PIXEL_PROGRAM);
    }
}

static inline void invalidate_state(struct driver_context *context, enum state_member member, uint32_t index)
{
    context->dirty |= drv_state_members[member].dirty;
    if (member == MEMBER_RENDER) {
        context->dirty |= render_state_dirty_flags[index];
    } else if (member == MEMBER_STAGE) {
        invalidate_stage_state(context, index / DRIVER_STAGE_STATES, index % DRIVER_STAGE_STATES);
    } else if (member == MEMBER_MATRIX) {
        invalidate_matrix(context, index);
    } else if (member == MEMBER_VERTEX_FLOAT || member == MEMBER_PIXEL_FLOAT) {
        unsigned *end = &context->dirty_float_count[member == MEMBER_PIXEL_FLOAT];
        *end = index < *end ? *end : index + 1;
    }
}

float *drv_find_or_create_border(struct driver *driver, uint32_t entry)
{
    float *rgba = hash_map_find_or_add(&driver->context->heap.border_colors, entry, 4 * sizeof *rgba);
    if (!rgba)
        drv_report_out_of_memory(driver, "a border colour");
    driver->context->dirty |= DIRTY_TEXTURES;
    return rgba;
}

static void write_stage_border(struct driver *driver, unsigned stage, uint32_t argb)
{
    uint32_t entry = dp2_sampler_border_entry(driver_get_stage_number(stage));
    if (!argb && !hash_map_find(&driver->context->heap.border_colors, entry))
        return;
    float *rgba = drv_find_or_create_border(driver, entry);
    if (rgba)
        drv_unpack_color(argb, rgba);
}

static void set_legacy_blend(struct driver_context *context, bool *flag, enum dp2_stage_state op, bool enabled)
{
    if (*flag != enabled && !drv_is_locked(context, FIRST_STAGE + op)) {
        *flag = enabled;
        context->dirty |= DIRTY_PIXEL_PROGRAM | DIRTY_SOME_TEXTURES;
        context->dirty_textures |= 1;
    }
}

/* Applies the side effects of setting a state, which occur even if the value is unchanged. */
static inline void apply_side_effects(struct driver *driver, enum state_member member, uint32_t index)
{
    struct driver_context *context = driver->context;
    struct driver_state *state = &context->state;
    if (member == MEMBER_RENDER && index == DP2_RS_TEXTUREMAPBLEND) {
        uint32_t blend = state->render[index];
        set_legacy_blend(context, &state->legacy_alpha, DP2_TSS_ALPHAOP, blend == DP2_TBLEND_MODULATE);
        set_legacy_blend(context, &state->legacy_mask, DP2_TSS_COLOROP,
                         blend == DP2_TBLEND_DECALMASK || blend == DP2_TBLEND_MODULATEMASK);
    } else if (member == MEMBER_RENDER && index == DP2_RS_DELETERTPATCH && !context->is_applying_forced_states) {
        drv_delete_patch(context, state->render[index]);
    } else if (member == MEMBER_STAGE) {
        unsigned stage = index / DRIVER_STAGE_STATES;
        if (index == DP2_TSS_ALPHAOP)
            set_legacy_blend(context, &state->legacy_alpha, DP2_TSS_ALPHAOP, false);
        else if (index == DP2_TSS_COLOROP)
            set_legacy_blend(context, &state->legacy_mask, DP2_TSS_COLOROP, false);
        else if (index % DRIVER_STAGE_STATES == DP2_TSS_BORDERCOLOR)
            write_stage_border(driver, stage, state->stages[stage][DP2_TSS_BORDERCOLOR]);
    } else if (member == MEMBER_LAYOUT || member == MEMBER_PIXEL_SHADER) {
        drv_load_definitions(driver, member == MEMBER_LAYOUT ? DRIVER_VERTEX : DRIVER_PIXEL);
    }
}

struct light *drv_find_or_create_light(struct driver *driver, uint32_t index)
{
    struct hash_map *lights = &driver->context->heap.lights;
    struct light *light = hash_map_find(lights, index);
    if (light)
        return light;
    light = hash_map_find_or_add(lights, index, sizeof *light);
    if (!light) {
        drv_report_out_of_memory(driver, "a light");
        return NULL;
    }
    light->light.index = index;
    light->light.data = (struct dp2_light){.type = DP2_LIGHT_DIRECTIONAL, .diffuse = {1, 1, 1}, .direction = {0, 0, 1}};
    light->origin = driver->global.values.location;
    return light;
}

static void apply_light(struct driver *driver, enum state_member member, uint32_t index, const void *value)
{
    struct driver_context *context = driver->context;
    struct light *light = drv_find_or_create_light(driver, index);
    if (!light)
        return;
    if (member == MEMBER_LIGHT) {
        light->origin = driver->global.values.location;
        memcpy(&light->light.data, value, sizeof light->light.data);
        context->dirty |= light->light.enabled ? DIRTY_LIGHTING : 0;
        return;
    }
    bool enable = *(const bool *)value;
    if (enable == light->light.enabled)
        return;
    light->light.enabled = enable;
    context->dirty |= DIRTY_LIGHTING;
    if (enable)
        DL_APPEND(context->heap.enabled_lights, light);
    else
        DL_DELETE(context->heap.enabled_lights, light);
}

struct driver_software_constants driver_get_software_constants(const struct driver_context *context,
                                                               enum driver_constant_type type)
{
    const struct byte_buffer *buffer = &context->heap.software_constants[type];
    const struct driver_software_constant *items = (const struct driver_software_constant *)buffer->bytes;
    return (struct driver_software_constants){items, drv_state_members[MEMBER_VERTEX_FLOAT + type].count,
                                              (uint32_t)(buffer->size / sizeof *items)};
}

static void apply_software_constant(struct driver *driver, enum state_member member, uint32_t index, const void *value)
{
    enum driver_constant_type type = member - MEMBER_SOFTWARE_FLOAT;
    uint32_t first = driver_get_software_constants(driver->context, type).first;
    assert(index >= first && index < drv_state_members[member].count);
    struct byte_buffer *buffer = &driver->context->heap.software_constants[type];
    struct driver_software_constant constant = {.is_set = true, .origin = driver->global.values.location};
    size_t offset = (index - first) * sizeof constant;
    if (offset >= buffer->size) {
        size_t added_bytes = offset + sizeof constant - buffer->size;
        uint8_t *added = drv_extend_buffer(driver, buffer, added_bytes);
        if (!added) {
            drv_report_out_of_memory(driver, "vertex shader constants");
            return;
        }
        memset(added, 0, added_bytes);
        driver->context->dirty |= DIRTY_VERTEX_PROGRAM; /* whose variant depends on the number of floats */
    }
    memcpy(&constant.value, value, drv_state_members[member].bytes);
    memcpy(buffer->bytes + offset, &constant, sizeof constant);
    driver->context->dirty |= drv_state_members[member].dirty;
}

static const void *get_software_constant(const struct driver_context *context, enum state_member member, uint32_t index)
{
    static const struct driver_software_constant unset;
    struct driver_software_constants constants = driver_get_software_constants(context, member - MEMBER_SOFTWARE_FLOAT);
    return index - constants.first < constants.count ? &constants.items[index - constants.first].value : &unset.value;
}

static size_t get_state_offset(enum state_member member, uint32_t index)
{
    assert(index < drv_state_members[member].count);
    return drv_state_members[member].offset + (size_t)index * drv_state_members[member].stride;
}

__attribute__((always_inline)) static inline void apply_state(struct driver *driver, enum state_member member,
                                                              uint32_t index, const void *value)
{
    struct driver_context *context = driver->context;
    unsigned state = drv_state_members[member].first_state + index;
    if (drv_is_locked(context, state))
        return;
    if (!context->is_applying_forced_states)
        context->origins[state] = driver->global.values.location;
    context->state_flags[state] |=
        context->is_applying_forced_states ? STATE_FORCED | STATE_WRITTEN : STATE_SET_BY_STREAM | STATE_WRITTEN;

    uint8_t *stored = (uint8_t *)&context->state + get_state_offset(member, index);
    if (memcmp(stored, value, drv_state_members[member].bytes) != 0) {
        memcpy(stored, value, drv_state_members[member].bytes);
        invalidate_state(context, member, index);
    }
    apply_side_effects(driver, member, index);
}

void drv_apply_state(struct driver *driver, enum state_member member, uint32_t index, const void *value)
{
    /* The most frequent members get specialized code, in which the sizes are constants. */
    switch (member) {
    case MEMBER_RENDER: apply_state(driver, MEMBER_RENDER, index, value); break;
    case MEMBER_STAGE: apply_state(driver, MEMBER_STAGE, index, value); break;
    case MEMBER_LIGHT:
    case MEMBER_LIGHT_ENABLE: apply_light(driver, member, index, value); break;
    case MEMBER_SOFTWARE_FLOAT ... MEMBER_SOFTWARE_BOOLEAN:
        apply_software_constant(driver, member, index, value);
        break;
    default: apply_state(driver, member, index, value);
    }
}

void drv_set_state(struct driver *driver, enum state_member member, uint32_t index, const void *value)
{
    if (driver->context->recording && !driver->context->is_applying_forced_states)
        drv_record_state(driver, member, index, value);
    else
        drv_apply_state(driver, member, index, value);
}

const void *drv_get_state_value(const struct driver_context *context, enum state_member member, uint32_t index)
{
    if (member < MEMBER_LIGHT)
        return (const uint8_t *)&context->state + get_state_offset(member, index);
    if (member >= MEMBER_SOFTWARE_FLOAT && member <= MEMBER_SOFTWARE_BOOLEAN)
        return get_software_constant(context, member, index);
    const struct driver_light *light = hash_map_find(&context->heap.lights, index);
    if (!light)
        return NULL;
    return member == MEMBER_LIGHT ? (const void *)&light->data : &light->enabled;
}

const struct driver_location *driver_get_state_origin(const struct driver_context *context, const void *member)
{
    uintptr_t offset = (uintptr_t)member - (uintptr_t)&context->state;
    for (const struct state_member_info *info = drv_state_members; info < drv_state_members + MEMBER_LIGHT; info++) {
        uintptr_t index = (offset - info->offset) / info->stride;
        if (index < info->count && (offset - info->offset) % info->stride < info->bytes) {
            unsigned state = info->first_state + index;
            return context->state_flags[state] & STATE_SET_BY_STREAM ? &context->origins[state] : NULL;
        }
    }
    return NULL;
}

const struct driver_location *driver_get_light_origin(const struct driver_light *light)
{
    return &((const struct light *)light)->origin;
}
