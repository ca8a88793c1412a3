/* Generates captures. Tokens follow the token table, and each field gets a plausible value of its type. */
#include "dp2_vertex_layout.h"
#include "fuzz.h"
#include "generator.h"
#include "hal_format.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum handle {
    TARGET = 1,
    DEPTH,
    SECOND_TARGET,
    TEXTURE,
    CUBE,
    VOLUME,
    SECOND_TEXTURE,
    VERTICES,
    INDICES,
    HANDLE_COUNT
};
enum { CONTEXT = 1, VERTEX_COUNT = 32, MAX_VERTEX_WORDS = 48, MAX_ITEM_BYTES = 256, SEEDED_BYTES = 1200 };

static uint32_t next_random(uint32_t *state)
{
    *state = *state * 747796405u + 2891336453u;
    uint32_t word = (*state >> ((*state >> 28) + 4) ^ *state) * 277803737u;
    return word >> 22 ^ word;
}

static float random_float(struct generator *generator, float min, float max)
{
    static const float special_values[] = {0,     -0.f,   1,      NAN,          INFINITY, -INFINITY,
                                           3e38f, -3e38f, 1e-40f, 2147483648.f, -7e4f};
    uint32_t random_bits = next_random(&generator->rng_state);
    if (random_bits % 200 == 0)
        return special_values[random_bits / 200 % COUNT(special_values)];
    return min + (max - min) * (float)(random_bits >> 16) / 65536;
}

/* dp2_format_value prints unnamed bits last, as a number. */
static bool is_named(enum dp2_type type, uint32_t value)
{
    struct dp2_value_string string = dp2_format_value(type, value);
    const char *bar = strrchr(string.text, '|');
    return !isdigit((unsigned char)*(bar ? bar + 1 : string.text));
}

static uint32_t generate_value(struct generator *generator, enum dp2_type type)
{
    static const uint32_t extremes[] = {0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 0xFFFFFFF0, 0x10000, 0xFFFF, 256, 16384};
    static const uint32_t transforms[] = {1, 2, 3, 4, 16, 17, 256, 257, 511};
    static const uint32_t high_bits[] = {0, 0, 0, 0x10, 0x20, 0x100, 0x10000, 0x20000, 0x30000, 0x40000, 0x40000000};
    uint32_t choice = choose_below(generator, 256);
    if (choice >= 256 - COUNT(extremes))
        return extremes[255 - choice];
    switch (type) {
    case DP2_TYPE_FLOAT: return dp2_float_to_bits(random_float(generator, choice & 1 ? -1 : 0, choice & 6 ? 1 : 40));
    case DP2_TYPE_COLOR: return next_random(&generator->rng_state);
    case DP2_TYPE_SURFACE: return choice % HANDLE_COUNT;
    case DP2_TYPE_UNSIGNED:
    case DP2_TYPE_HEX: return choice < 160 ? choice % 5 : choice - 160;
    case DP2_TYPE_SIGNED: return choice % 48 - 8;
    case DP2_TYPE_TRANSFORM: return transforms[choice % COUNT(transforms)];
    case DP2_TYPE_FVF_OR_HANDLE: return choice < 200 ? generator->fvf : choice % 5;
    default: break;
    }
    for (uint32_t state = choice, attempt = 0; attempt < 50; attempt++) {
        uint32_t value = next_random(&state) % (attempt % 2 ? 4 : 28);
        value |= high_bits[next_random(&state) % COUNT(high_bits)];
        if (is_named(type, value))
            return value;
    }
    return choice;
}

/* Emits one structure, and leaves a copy in `bytes`. */
static void emit_struct(struct generator *generator, struct dp2_struct_layout layout, uint8_t bytes[MAX_ITEM_BYTES])
{
    memset(bytes, 0, MAX_ITEM_BYTES);
    for (const struct dp2_field *field = layout.fields; field && field->name; field++) {
        for (size_t i = 0; i < field->count; i++) {
            uint32_t value = generate_value(generator, field->type);
            memcpy(bytes + field->offset + i * field->bytes, &value, field->bytes);
        }
    }
    dp2_emit_bytes(&generator->builder, bytes, layout.bytes);
}

static void generate_vertices(struct generator *generator, uint32_t *words, size_t count)
{
    struct dp2_vertex_layout layout;
    dp2_decode_fvf(&layout, generator->fvf, &(struct dp2_error){0});
    size_t stride = generator->vertex_bytes / 4;
    for (uint32_t *vertex = words; vertex < words + count * stride; vertex += stride) {
        for (size_t i = 0; i < stride; i++)
            vertex[i] = dp2_float_to_bits(random_float(generator, i == 2 ? 0 : -1.3f, 1.3f));
        for (size_t i = 0; layout.transformed && i < 4; i++)
            vertex[i] = dp2_float_to_bits(i < 2 ? random_float(generator, -20, 1.25f * generator->max_dimension)
                                                : random_float(generator, 0.05f, 1));
        for (unsigned i = 0; i < layout.count; i++) {
            if (layout.elements[i].type == DP2_DECL_D3DCOLOR)
                vertex[layout.elements[i].offset / 4] = next_random(&generator->rng_state);
        }
    }
}

static void emit_items(struct generator *generator, const struct dp2_token_info *info, unsigned count)
{
    uint8_t item[MAX_ITEM_BYTES], element[MAX_ITEM_BYTES];
    for (unsigned i = 0; i < count; i++) {
        emit_struct(generator, info->item, item);
        for (const struct dp2_trailing_data *trailing = info->trailing_data; trailing && trailing->name; trailing++) {
            uint64_t bytes = dp2_get_trailing_bytes(trailing, item);
            for (uint64_t offset = 0; offset < bytes && offset < 2000; offset += trailing->unit.bytes)
                emit_struct(generator, trailing->unit, element);
        }
    }
}

static void emit_any_token(struct generator *generator)
{
    uint8_t opcode = choose_below(generator, DP2_OP_COMPOSERECTS + 1), payload_header[MAX_ITEM_BYTES];
    const struct dp2_token_info *info = &dp2_tokens[opcode];
    if (!info->name || info->flags & (DP2_TOKEN_EXECUTE | DP2_TOKEN_RESPONSE))
        return;
    unsigned count = choose_below(generator, 4),
             items = info->flags & DP2_TOKEN_ONE_ITEM ? 1 : count + info->extra_items;
    if (info->flags & DP2_TOKEN_INLINE) {
        uint32_t vertices[6 * MAX_VERTEX_WORDS];
        generate_vertices(generator, vertices, 6);
        dp2_emit_inline_draw(&generator->builder, opcode, count, vertices, generator->vertex_bytes);
        return;
    }
    dp2_emit_token(&generator->builder, opcode, count, NULL, 0);
    emit_struct(generator, info->payload_header, payload_header);
    emit_items(generator, info, items > info->min_items ? items : info->min_items);
}

static void set_render_state(struct generator *generator, uint32_t state)
{
    enum dp2_type type = dp2_get_state_type(dp2_get_render_state_info(state), generator->version);
    dp2_emit_render_state(&generator->builder, state, generate_value(generator, type));
}

static void emit_render_state(struct generator *generator)
{
    set_render_state(generator, choose_below(generator, DP2_RS_BLENDOPALPHA + 1));
}

/* Each row is a state and the value that enables a feature, then the states that depend on that feature. */
static void emit_feature(struct generator *generator)
{
    static const uint32_t features[][8] = {
        {DP2_RS_ALPHABLENDENABLE, true, DP2_RS_SRCBLEND, DP2_RS_DESTBLEND},
        {DP2_RS_ALPHABLENDENABLE, true, DP2_RS_DESTBLEND, DP2_RS_BLENDOP, DP2_RS_SEPARATEALPHABLENDENABLE,
         DP2_RS_SRGBWRITEENABLE},
        {DP2_RS_STENCILENABLE, true, DP2_RS_STENCILFUNC, DP2_RS_STENCILREF, DP2_RS_STENCILPASS, DP2_RS_STENCILZFAIL,
         DP2_RS_TWOSIDEDSTENCILMODE},
        {DP2_RS_ALPHATESTENABLE, true, DP2_RS_ALPHAFUNC, DP2_RS_ALPHAREF},
        {DP2_RS_ADAPTIVETESS_X, DP2_FOURCC('N', 'V', 'D', 'B'), DP2_RS_ADAPTIVETESS_Z, DP2_RS_ADAPTIVETESS_W},
        {DP2_RS_STIPPLEENABLE, true, DP2_RS_STIPPLEPATTERN00, DP2_RS_STIPPLEPATTERN00 + 5, DP2_RS_STIPPLEDALPHA},
        {DP2_RS_FOGENABLE, true, DP2_RS_FOGTABLEMODE, DP2_RS_FOGSTART},
        {DP2_RS_FOGENABLE, true, DP2_RS_FOGVERTEXMODE, DP2_RS_RANGEFOGENABLE},
        {DP2_RS_SPECULARENABLE, true, DP2_RS_NORMALIZENORMALS, DP2_RS_LIGHTING},
        {DP2_RS_DITHERENABLE, true, DP2_RS_ZFUNC, DP2_RS_SLOPESCALEDEPTHBIAS},
        {DP2_RS_COLORKEYENABLE, true, DP2_RS_COLORKEYBLENDENABLE},
        {DP2_RS_FILLMODE, DP2_FILL_WIREFRAME, DP2_RS_LINEPATTERN, DP2_RS_SHADEMODE},
        {DP2_RS_ANTIALIASEDLINEENABLE, true, DP2_RS_FILLMODE, DP2_RS_ALPHABLENDENABLE},
        {DP2_RS_EDGEANTIALIAS, true, DP2_RS_FILLMODE, DP2_RS_LINEPATTERN},
        {DP2_RS_POINTSPRITEENABLE, true, DP2_RS_FILLMODE, DP2_RS_POINTSIZE, DP2_RS_POINTSCALEENABLE},
        {DP2_RS_VERTEXBLEND, DP2_VBF_2WEIGHTS, DP2_RS_INDEXEDVERTEXBLENDENABLE},
        {DP2_RS_VERTEXBLEND, DP2_VBF_TWEENING, DP2_RS_TWEENFACTOR},
    };
    const uint32_t *feature = PICK(generator, features);
    dp2_emit_render_state(&generator->builder, feature[0], feature[1]);
    for (const uint32_t *state = feature + 2; *state; state++)
        set_render_state(generator, *state);
}

static void set_stage_state(struct generator *generator, uint16_t stage, uint32_t state)
{
    enum dp2_type type = dp2_get_state_type(dp2_get_stage_state_info(state), generator->version);
    dp2_emit_stage_state(&generator->builder, stage, state, generate_value(generator, type));
}

static void emit_stage_state(struct generator *generator)
{
    static const uint16_t stages[] = {0, 0, 0, 0, 1, 1, 2, 7};
    /* Related states, set together: operations, coordinates and sampling. */
    static const uint8_t groups[][3] = {{DP2_TSS_COLOROP, DP2_TSS_COLORARG1, DP2_TSS_ALPHAOP},
                                        {DP2_TSS_TEXCOORDINDEX, DP2_TSS_TEXTURETRANSFORMFLAGS, DP2_TSS_COLOROP},
                                        {DP2_TSS_ADDRESS, DP2_TSS_BORDERCOLOR, DP2_TSS_SRGBTEXTURE}};
    uint16_t stage = PICK(generator, stages);
    uint32_t kind = choose_below(generator, 6);
    if (kind < COUNT(groups)) {
        for (size_t i = 0; i < COUNT(groups[kind]); i++)
            set_stage_state(generator, stage, groups[kind][i]);
    } else if (kind == COUNT(groups)) {
        set_stage_state(generator, stage, choose_below(generator, DP2_TSS_COUNT));
    } else {
        set_stage_state(generator, stage,
                        DP2_TSS_FIRST_OVERRIDE +
                            choose_below(generator, DP2_TSS_BORDERALPHA + 1 - DP2_TSS_FIRST_OVERRIDE));
    }
}

static void emit_texture(struct generator *generator)
{
    static const uint16_t stages[] = {0, 0, 0, 1, 1, 2, 3, DP2_VERTEX_SAMPLER0};
    static const uint8_t textures[] = {TEXTURE, TEXTURE, SECOND_TEXTURE, CUBE, VOLUME, SECOND_TARGET, TARGET, DEPTH};
    uint16_t stage = PICK(generator, stages);
    dp2_emit_stage_state(&generator->builder, stage, DP2_TSS_TEXTUREMAP, PICK(generator, textures));
    dp2_emit_stage_state(&generator->builder, stage, DP2_TSS_MAXANISOTROPY, 1 << choose_below(generator, 5));
    for (int state = DP2_TSS_MAGFILTER; state <= DP2_TSS_MIPFILTER; state++)
        dp2_emit_stage_state(&generator->builder, stage, state, 1 + choose_below(generator, 3));
    if (!choose_below(generator, 4))
        dp2_emit_stage_state(&generator->builder, stage, DP2_TSS_MIPMAPLODBIAS, HAL_FOURCC('G', 'E', 'T', '4'));
}

/* Emits a token with one generated item. */
static void emit_single_item(struct generator *generator, enum dp2_opcode opcode)
{
    dp2_emit_token(&generator->builder, opcode, 1, NULL, 0);
    emit_items(generator, &dp2_tokens[opcode], 1);
}

static void emit_floats(struct generator *generator, size_t count, float min, float max)
{
    for (size_t i = 0; i < count; i++)
        dp2_emit_bytes(&generator->builder, &(float){random_float(generator, min, max)}, sizeof(float));
}

static void emit_shader(struct generator *generator)
{
    enum { REGISTERS = 4 };
    bool vertex = choose_below(generator, 3) == 0;
    (vertex ? emit_vertex_shader : emit_pixel_shader)(generator);
    dp2_emit_item(&generator->builder, vertex ? DP2_OP_SETVERTEXSHADERCONST : DP2_OP_SETPIXELSHADERCONST,
                  &(struct dp2_constants){0, REGISTERS});
    emit_floats(generator, 4 * (size_t)REGISTERS, -1, 1);
}

static void emit_light(struct generator *generator)
{
    uint32_t index = choose_below(generator, 3), type = DP2_LIGHT_POINT + choose_below(generator, 3);
    dp2_emit_item(&generator->builder, DP2_OP_SETLIGHT, &(struct dp2_set_light){index, DP2_SETLIGHT_DATA});
    dp2_emit_bytes(&generator->builder, &type, sizeof type);
    emit_floats(generator, sizeof(struct dp2_light) / 4 - 1, -0.2f, 2);
    dp2_emit_item(&generator->builder, DP2_OP_SETLIGHT, &(struct dp2_set_light){index, DP2_SETLIGHT_ENABLE});
    dp2_emit_token(&generator->builder, DP2_OP_SETMATERIAL, 1, NULL, 0);
    emit_floats(generator, sizeof(struct dp2_material) / 4, 0, 1);
}

/* Declares the FVF's elements. One gets a random type and is duplicated, as tweening requires. */
static void emit_declaration(struct generator *generator)
{
    struct dp2_vertex_layout layout;
    dp2_decode_fvf(&layout, generator->fvf, &(struct dp2_error){0});
    struct dp2_element *element = &layout.elements[choose_below(generator, layout.count)];
    element->type = choose_below(generator, DP2_DECL_UNUSED);
    /* Stream 1 is unbound or has any stride, so its elements may be partly or wholly outside the buffer. */
    element->stream = choose_below(generator, 4) == 0;
    uint32_t stride = choose_below(generator, 2 * generator->vertex_bytes);
    dp2_emit_item(&generator->builder, DP2_OP_SETSTREAMSOURCE,
                  &(struct dp2_stream_source){1, stride % 4 ? INDICES : 0, stride});
    layout.elements[layout.count] = *element;
    layout.elements[layout.count++].usage_index++;
    dp2_emit_item(&generator->builder, DP2_OP_CREATEVERTEXSHADERDECL,
                  &(struct dp2_create_declaration){1, layout.count});
    dp2_emit_bytes(&generator->builder, layout.elements, layout.count * sizeof *layout.elements);
    dp2_emit_handle(&generator->builder, DP2_OP_SETVERTEXSHADERDECL, 1);
}

/* Returns a rectangle that often covers a surface of a common size. */
static struct dp2_rect pick_rect(struct generator *generator)
{
    int32_t inset =
        (int32_t)choose_below(generator, 4) * (int32_t)choose_below(generator, 4) - (choose_below(generator, 16) == 1);
    int32_t width = 1 << choose_below(generator, 7),
            height = choose_below(generator, 2) ? width : 1 + (int32_t)choose_below(generator, 80);
    return (struct dp2_rect){inset, inset / 2, inset + width, inset / 2 + height};
}

static void emit_copy(struct generator *generator)
{
    static const uint8_t other_opcodes[] = {DP2_OP_COLORFILL, DP2_OP_GENERATEMIPSUBLEVELS, DP2_OP_VOLUMEBLT,
                                            DP2_OP_BUFFERBLT};
    uint32_t kind = choose_below(generator, 4), source_handle = TARGET + choose_below(generator, SECOND_TEXTURE);
    uint32_t dest_handle = TARGET + choose_below(generator, SECOND_TEXTURE);
    struct dp2_rect rect = pick_rect(generator), stretched = kind == 1 ? pick_rect(generator) : rect;
    if (kind < 2)
        dp2_emit_item(&generator->builder, DP2_OP_BLT,
                      &(struct dp2_blt){source_handle, rect, 0, dest_handle, stretched, 0, choose_below(generator, 3)});
    else if (kind == 2)
        dp2_emit_item(&generator->builder, DP2_OP_TEXBLT,
                      &(struct dp2_texture_blt){dest_handle, source_handle, rect.top, rect.left, rect});
    else
        emit_single_item(generator, PICK(generator, other_opcodes));
}

/* Emits tokens that have an effect only in combination, or with a suitable surface. */
static void emit_state_sequence(struct generator *generator)
{
    struct dp2_builder *builder = &generator->builder;
    uint32_t texture = TEXTURE + choose_below(generator, 4);
    switch (choose_below(generator, 11)) {
    case 0:
        dp2_emit_item(builder, DP2_OP_SETRENDERTARGET2,
                      &(struct dp2_target){choose_below(generator, 2), SECOND_TARGET});
        break;
    case 1: dp2_emit_item(builder, DP2_OP_SETRENDERTARGET2, &(struct dp2_target){0, texture}); break;
    case 2:
        dp2_emit_item(builder, DP2_OP_UPDATEPALETTE, &(struct dp2_update_palette){1, 0, 256});
        emit_floats(generator, 256, -1, 1);
        dp2_emit_item(builder, DP2_OP_SETPALETTE, &(struct dp2_set_palette){1, DP2_PALETTE_ALPHA, texture});
        break;
    case 3:
        dp2_emit_item(builder, DP2_OP_CREATEQUERY, &(struct dp2_create_query){1, DP2_QUERY_OCCLUSION});
        dp2_emit_item(builder, DP2_OP_ISSUEQUERY, &(struct dp2_issue_query){1, DP2_ISSUE_BEGIN});
        break;
    case 4:
        dp2_emit_render_state(builder, DP2_RS_CLIPPLANEENABLE, 0x1F);
        emit_single_item(generator, DP2_OP_SETCLIPPLANE);
        break;
    case 5: {
        struct dp2_rect rect = pick_rect(generator);
        dp2_emit_clear(builder,
                       &(struct dp2_clear){choose_below(generator, 16), next_random(&generator->rng_state), 0.75f, 3},
                       &rect, 1);
        break;
    }
    case 6: dp2_emit_item(builder, DP2_OP_ISSUEQUERY, &(struct dp2_issue_query){1, DP2_ISSUE_END}); break;
    case 7: {
        uint32_t operation = choose_below(generator, 2) ? DP2_SET_CREATE : choose_below(generator, DP2_SET_CREATE);
        dp2_emit_item(builder, DP2_OP_STATESET, &(struct dp2_state_set){operation, 1, choose_below(generator, 4)});
        break;
    }
    case 8: {
        uint32_t kind = choose_below(generator, 4) * DP2_FREQ_INDEXEDDATA;
        dp2_emit_item(builder, DP2_OP_SETSTREAMSOURCEFREQ,
                      &(struct dp2_stream_frequency){0, kind | choose_below(generator, 4)});
        break;
    }
    case 9: emit_light(generator); break;
    default: emit_declaration(generator);
    }
}

static void emit_draw(struct generator *generator)
{
    uint32_t type = choose_below(generator, 2) ? DP2_PT_TRIANGLELIST : 1 + choose_below(generator, DP2_PT_TRIANGLEFAN);
    uint32_t start = choose_below(generator, VERTEX_COUNT / 2), primitives = 1 + choose_below(generator, 5);
    uint32_t kind = choose_below(generator, 8);
    if (kind == 7)
        dp2_emit_item(&generator->builder, DP2_OP_CLIPPEDTRIANGLEFAN, &(struct dp2_clipped_fan){0, type, primitives});
    else if (kind % 2)
        dp2_emit_item(&generator->builder, DP2_OP_DRAWPRIMITIVE, &(struct dp2_draw){type, start, primitives});
    else
        dp2_emit_item(&generator->builder, DP2_OP_DRAWINDEXEDPRIMITIVE,
                      &(struct dp2_draw_indexed){type, 0, 0, VERTEX_COUNT, start, primitives});
}

/* Declares the FVF's elements. One gets a tessellator method, which may read the displacement map. */
static void emit_tessellator_declaration(struct generator *generator)
{
    struct dp2_vertex_layout layout;
    dp2_decode_fvf(&layout, generator->fvf, &(struct dp2_error){0});
    struct dp2_element *element = &layout.elements[choose_below(generator, layout.count)];
    element->method = choose_below(generator, DP2_METHOD_LOOKUPPRESAMPLED + 1);
    layout.elements[layout.count++] = (struct dp2_element){.offset = 8, .usage = DP2_USAGE_TESSFACTOR};
    dp2_emit_item(&generator->builder, DP2_OP_CREATEVERTEXSHADERDECL,
                  &(struct dp2_create_declaration){1, layout.count});
    dp2_emit_bytes(&generator->builder, layout.elements, layout.count * sizeof *layout.elements);
    dp2_emit_handle(&generator->builder, DP2_OP_SETVERTEXSHADERDECL, 1);
    dp2_emit_stage_state(&generator->builder, DP2_DMAP_SAMPLER, DP2_TSS_TEXTUREMAP,
                         TARGET + choose_below(generator, SECOND_TEXTURE));
    set_stage_state(generator, DP2_DMAP_SAMPLER, DP2_TSS_MIPFILTER);
    set_stage_state(generator, DP2_DMAP_SAMPLER, DP2_TSS_DMAPOFFSET);
}

static void emit_rt_patch(struct generator *generator)
{
    static const uint8_t degrees[] = {1, 2, 3, 3, 5}, flag_choices[] = {0, 1, 2, 3, 3, 3};
    bool is_triangle = choose_below(generator, 2);
    uint32_t degree = PICK(generator, degrees), flags = PICK(generator, flag_choices);
    dp2_emit_item(&generator->builder, is_triangle ? DP2_OP_DRAWTRIPATCH : DP2_OP_DRAWRECTPATCH,
                  &(struct dp2_draw_patch){choose_below(generator, 3), flags});
    if (flags & DP2_PATCH_HASSEGS)
        emit_floats(generator, is_triangle ? 3 : 4, 0, 6);
    struct dp2_tri_patch triangle = {choose_below(generator, 13), (degree + 1) * (degree + 2) / 2, .degree = degree};
    struct dp2_rect_patch rect = {.y = 1, .height = degree + 1, .stride = 4, .degree = degree};
    rect.width = degree + 1 + choose_below(generator, 4);
    rect.basis = choose_below(generator, 3);
    if (flags & DP2_PATCH_HASINFO)
        dp2_emit_bytes(&generator->builder, is_triangle ? (void *)&triangle : &rect,
                       is_triangle ? sizeof triangle : sizeof rect);
}

/* Tessellates one draw. Later draws are plain again, because a tessellated draw is slow. */
static void emit_patch(struct generator *generator)
{
    static const uint8_t states[] = {DP2_RS_PATCHEDGESTYLE, DP2_RS_POSITIONDEGREE, DP2_RS_NORMALDEGREE,
                                     DP2_RS_ADAPTIVETESS_X, DP2_RS_ADAPTIVETESS_W, DP2_RS_DELETERTPATCH};
    struct dp2_builder *builder = &generator->builder;
    set_render_state(generator, PICK(generator, states));
    dp2_emit_render_state(builder, DP2_RS_ENABLEADAPTIVETESSELLATION, choose_below(generator, 2));
    dp2_emit_render_state(builder, DP2_RS_MAXTESSELLATIONLEVEL, dp2_float_to_bits(6.5f));
    dp2_emit_render_state(builder, DP2_RS_PATCHSEGMENTS, dp2_float_to_bits((float)choose_below(generator, 16) / 3));
    bool uses_methods = choose_below(generator, 2);
    if (uses_methods)
        emit_tessellator_declaration(generator);
    (choose_below(generator, 2) ? emit_rt_patch : emit_draw)(generator);
    if (uses_methods)
        dp2_emit_handle(builder, DP2_OP_SETVERTEXSHADERDECL, generator->fvf);
    dp2_emit_render_state(builder, DP2_RS_ENABLEADAPTIVETESSELLATION, false);
    dp2_emit_render_state(builder, DP2_RS_PATCHSEGMENTS, dp2_float_to_bits(1));
}

static void write_call(struct generator *generator)
{
    uint32_t vertices[VERTEX_COUNT * MAX_VERTEX_WORDS];
    generate_vertices(generator, vertices, VERTEX_COUNT);
    struct capture_call call = {CONTEXT,        0,
                                generator->fvf, generator->vertex_bytes,
                                VERTEX_COUNT,   choose_below(generator, 4) == 3 ? VERTICES : 0};
    struct capture_record record =
        dp2_builder_make_call_record(&generator->builder, call, call.vertex_buffer ? NULL : vertices);
    capture_write(generator->writer, &record);
    dp2_builder_reset(&generator->builder);
}

/* Ends the call, and writes a record that has only fixed fields. */
static void write_other_record(struct generator *generator)
{
    static const uint32_t tags[] = {CAPTURE_FLIP, CAPTURE_FLIP, CAPTURE_PROP, CAPTURE_PROP, CAPTURE_BLIT,
                                    CAPTURE_BLIT, CAPTURE_BLIT, CAPTURE_PROP, CAPTURE_VIEW, CAPTURE_FREE};
    static const uint32_t blit_flags[] = {DP2_DDBLT_COLORFILL | DP2_DDBLT_DEPTHFILL, DP2_DDBLT_DDFX | DP2_DDBLT_ROP,
                                          DP2_DDBLT_KEYDEST | DP2_DDBLT_KEYDESTOVERRIDE | DP2_DDBLT_KEYSRC |
                                              DP2_DDBLT_KEYSRCOVERRIDE};
    write_call(generator);
    struct capture_record record = {PICK(generator, tags)};
    for (size_t i = 0; i < capture_field_bytes(record.tag) / 4; i++)
        record.as.words[i] =
            generate_value(generator, i && record.tag == CAPTURE_BLIT ? DP2_TYPE_SIGNED : DP2_TYPE_SURFACE);
    if (record.tag == CAPTURE_BLIT) {
        struct dp2_rect rect = pick_rect(generator);
        if (choose_below(generator, 2))
            record.as.blit.dest_rect = record.as.blit.source_rect =
                (struct capture_rect){rect.left, rect.top, rect.right, rect.bottom};
        bool has_pattern = choose_below(generator, 2);
        record.as.blit.rop = next_random(&generator->rng_state) % (has_pattern ? 256 : 16) * (has_pattern ? 1 : 0x11)
                             << 16;
        if (has_pattern)
            record.as.blit.fill = choose_below(generator, HANDLE_COUNT);
        record.as.blit.effects = choose_below(generator, 2 * DP2_DDBLTFX_ROTATE90);
        record.as.blit.source = choose_below(generator, HANDLE_COUNT);
        record.as.blit.flags = next_random(&generator->rng_state) & PICK(generator, blit_flags);
    }
    capture_write(generator->writer, &record);
}

/* Returns a format that suits `handle`, or occasionally any format. */
static const struct hal_format *pick_format(struct generator *generator, enum handle handle)
{
    const struct hal_format *suitable[256];
    uint32_t count = 0, choice = choose_below(generator, 8);
    if (choice < 3)
        return hal_format_find(handle == DEPTH ? DP2_FMT_D24S8 : choice ? DP2_FMT_A8R8G8B8 : DP2_FMT_R5G6B5);
    for (size_t i = 0; hal_format_get_by_index(i) && count < COUNT(suitable); i++) {
        enum hal_format_kind kind = hal_format_get_by_index(i)->kind;
        if (choice == 7 ||
            (handle == DEPTH ? kind == HAL_FORMAT_DEPTH : handle > SECOND_TARGET || kind <= HAL_FORMAT_FLOAT))
            suitable[count++] = hal_format_get_by_index(i);
    }
    return count ? suitable[choose_below(generator, count)] : hal_format_get_by_index(0);
}

static void write_surface_in_format(struct generator *generator, struct capture_surface surface,
                                    const struct hal_format *format)
{
    static uint32_t texels[32 * 32 * 4 * 4];
    surface.format = (struct capture_pixel_format){sizeof surface.format, DP2_PF_D3DFORMAT, format->code};
    capture_write(generator->writer, &(struct capture_record){CAPTURE_SURF, .as.surface = surface});

    uint32_t faces = surface.handle < TEXTURE ? 0 : surface.kind == CAPTURE_CUBE ? 6 : 1;
    for (uint32_t image = 0; image < faces * surface.levels; image++) {
        struct capture_box box = {surface.handle, image % faces, image / faces};
        box.width = surface.width >> box.level ? surface.width >> box.level : 1;
        box.height = surface.height >> box.level ? surface.height >> box.level : 1;
        box.depth = surface.depth >> box.level ? surface.depth >> box.level : 1;
        box.row_pitch = hal_format_get_row_bytes(format, box.width);
        box.slice_pitch = box.row_pitch * hal_format_get_row_count(format, box.height);
        uint32_t bytes = box.slice_pitch * box.depth;
        for (uint32_t i = 0; i * 4 < bytes; i++)
            texels[i] = next_random(&generator->rng_state);
        capture_write(generator->writer,
                      &(struct capture_record){CAPTURE_DATA, .as.box = box, (uint8_t *)texels, bytes});
    }
}

static void write_surface(struct generator *generator, struct capture_surface surface)
{
    write_surface_in_format(generator, surface, pick_format(generator, surface.handle));
}

static void write_buffer(struct generator *generator, uint32_t handle, const void *bytes, uint32_t size)
{
    struct capture_box box = {handle, .width = size, 1, 1, size, size};
    capture_write(generator->writer,
                  &(struct capture_record){CAPTURE_SURF, .as.surface = {handle, CAPTURE_BUFFER, size, 1, 1, 1, 1}});
    capture_write(generator->writer, &(struct capture_record){CAPTURE_DATA, .as.box = box, bytes, size});
}

/* Replaces both 2D textures with A1 surfaces, composes one into the other, and binds that with a convolution filter. */
static void write_monochrome_text(struct generator *generator)
{
    enum { GLYPH_COUNT = 4, GLYPH_SOURCES = HANDLE_COUNT, GLYPH_DESTS };
    struct dp2_builder *builder = &generator->builder;
    write_call(generator);
    for (unsigned i = 0; i < 2; i++) {
        uint32_t width = 1 + choose_below(generator, 32), height = 1 + choose_below(generator, 32);
        write_surface_in_format(
            generator, (struct capture_surface){i ? SECOND_TEXTURE : TEXTURE, CAPTURE_PLAIN, width, height, 1, 1, 1},
            hal_format_find(DP2_FMT_A1));
    }
    uint16_t sources[GLYPH_COUNT][4], dests[GLYPH_COUNT][4];
    for (unsigned i = 0; i < 4 * GLYPH_COUNT; i++) {
        sources[i / 4][i % 4] = next_random(&generator->rng_state) % 10;
        dests[i / 4][i % 4] = next_random(&generator->rng_state) % (i % 4 ? 24 : GLYPH_COUNT + 1);
    }
    write_buffer(generator, GLYPH_SOURCES, sources, sizeof sources);
    write_buffer(generator, GLYPH_DESTS, dests, sizeof dests);
    uint32_t operation = DP2_COMPOSE_COPY + choose_below(generator, 4);
    dp2_emit_item(builder, DP2_OP_COMPOSERECTS,
                  &(struct dp2_compose_rects){SECOND_TEXTURE, TEXTURE, GLYPH_SOURCES, GLYPH_COUNT, GLYPH_DESTS,
                                              operation, -4, -4});

    struct dp2_kernel kernel = {.width = 1 + choose_below(generator, 7)};
    kernel.height = 1 + choose_below(generator, 7);
    kernel.flags = choose_below(generator, 2) * (DP2_KERNEL_ROWS | DP2_KERNEL_COLUMNS);
    dp2_emit_item(builder, DP2_OP_SETCONVOLUTIONKERNELMONO, &kernel);
    emit_floats(generator, kernel.flags ? kernel.width + kernel.height : 0, 0, 1);
    dp2_emit_stage_state(builder, 0, DP2_TSS_TEXTUREMAP, TEXTURE);
    dp2_emit_stage_state(builder, 0, DP2_TSS_MINFILTER, DP2_TEXF_CONVOLUTIONMONO);
}

/* Emits the copies that need particular surfaces. Replacing the textures is rare, as it hides their other formats. */
static void emit_special_copy(struct generator *generator)
{
    if (choose_below(generator, 16) == 1) {
        write_monochrome_text(generator);
        return;
    }
    dp2_emit_stage_state(&generator->builder, 0, DP2_TSS_TEXTUREMAP,
                         choose_below(generator, 2) ? SECOND_TEXTURE : TEXTURE);
    dp2_emit_render_state(&generator->builder, DP2_RS_POINTSIZE, 0x7fa05000); /* RESZ */
}

static void write_resources(struct generator *generator)
{
    static const uint32_t dimensions[] = {1, 2, 3, 4, 4, 8, 8, 13, 16, 32},
                          sample_counts[] = {1, 1, 1, 1, 1, 1, 2, 4, 8};
    /* Large targets are slow, so few span several tiles in both dimensions. */
    static const uint32_t target_dimensions[] = {16, 16, 32, 32, 32, 72, 72, 140};
    uint32_t max_width = PICK(generator, target_dimensions), max_height = PICK(generator, target_dimensions);
    uint32_t width = 1 + choose_below(generator, max_width), height = 1 + choose_below(generator, max_height),
             samples = PICK(generator, sample_counts);
    generator->max_dimension = width > height ? width : height;
    for (uint32_t handle = TARGET; handle <= SECOND_TARGET; handle++)
        write_surface(generator, (struct capture_surface){handle, CAPTURE_PLAIN, width, height, 1, 1, samples});
    for (uint32_t handle = TEXTURE; handle <= SECOND_TEXTURE; handle++) {
        width = PICK(generator, dimensions);
        height = handle == CUBE ? width : PICK(generator, dimensions);
        uint32_t kind = handle == CUBE ? CAPTURE_CUBE : handle == VOLUME ? CAPTURE_VOLUME : CAPTURE_PLAIN;
        uint32_t depth = handle == VOLUME ? 1 + choose_below(generator, 4) : 1;
        uint32_t levels = 1 + choose_below(generator, 32 - __builtin_clz(width | height));
        write_surface(generator, (struct capture_surface){handle, kind, width, height, depth, levels, 1});
    }

    uint32_t vertices[VERTEX_COUNT * MAX_VERTEX_WORDS];
    uint16_t indices[VERTEX_COUNT];
    generate_vertices(generator, vertices, VERTEX_COUNT);
    for (size_t i = 0; i < COUNT(indices); i++)
        indices[i] = next_random(&generator->rng_state) % (VERTEX_COUNT + 1);
    write_buffer(generator, VERTICES, vertices, VERTEX_COUNT * generator->vertex_bytes);
    write_buffer(generator, INDICES, indices, sizeof indices);
}

static void write_context(struct generator *generator)
{
    struct dp2_builder *builder = &generator->builder;
    capture_write(generator->writer,
                  &(struct capture_record){CAPTURE_CTXN, .as.context = {CONTEXT, generator->version, TARGET, DEPTH}});
    dp2_emit_clear(builder, &(struct dp2_clear){0xF, next_random(&generator->rng_state), 1, 1}, NULL, 0);
    dp2_emit_render_state(builder, DP2_RS_CULLMODE, DP2_CULL_NONE);
    dp2_emit_render_state(builder, DP2_RS_AMBIENT, 0x404040);
    dp2_emit_item(builder, DP2_OP_SETLIGHT, &(struct dp2_set_light){0, DP2_SETLIGHT_ENABLE});
    dp2_emit_handle(builder, DP2_OP_SETVERTEXSHADER, generator->fvf);
    dp2_emit_item(builder, DP2_OP_SETSTREAMSOURCE, &(struct dp2_stream_source){0, VERTICES, generator->vertex_bytes});
    dp2_emit_item(builder, DP2_OP_SETINDICES, &(struct dp2_set_indices){INDICES, sizeof(uint16_t)});
}

void generate_capture(const uint8_t *bytes, size_t size, struct byte_buffer *capture)
{
    static const uint32_t versions[] = {3, 5, 6, 7, 7, 8, 9, 9};
    static const uint32_t fvfs[] = {0x1C4, 0x2C4, 0x10244, 0x004, 0x164, 0x152, 0x102D2, 0x172, 0x115A, 0x24342};
    static void (*const actions[])(struct generator *) = {
        emit_draw,           emit_draw,         emit_draw,          emit_draw,        emit_draw,
        emit_render_state,   emit_render_state, emit_feature,       emit_feature,     emit_feature,
        emit_stage_state,    emit_stage_state,  emit_stage_state,   emit_texture,     emit_texture,
        emit_any_token,      emit_any_token,    emit_shader,        emit_copy,        emit_state_sequence,
        emit_state_sequence, emit_patch,        write_other_record, emit_special_copy};

    struct dp2_error error;
    struct generator generator = {bytes, bytes + size, .writer = capture_writer_open_memory(capture, &error)};
    if (!generator.writer)
        abort();
    generator.rng_state = choose_below(&generator, 256);
    generator.version = PICK(&generator, versions);
    generator.fvf = PICK(&generator, fvfs);
    generator.vertex_bytes = dp2_get_fvf_bytes(generator.fvf);
    write_resources(&generator);
    write_context(&generator);
    while (generator.bytes < generator.end)
        PICK(&generator, actions)(&generator);
    emit_draw(&generator);
    write_call(&generator);
    capture_write(generator.writer, &(struct capture_record){CAPTURE_FLIP, .as.handle = TARGET});
    byte_buffer_free(&generator.builder.commands);
    if (!capture_writer_finish(generator.writer, &error))
        abort();
}

void generate_seeded_capture(uint32_t seed, struct byte_buffer *capture)
{
    uint8_t bytes[SEEDED_BYTES];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = next_random(&seed) >> 24;
    generate_capture(bytes, sizeof bytes, capture);
}
