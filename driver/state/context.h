/* A context: its state, and the lights, objects, state sets and queries that belong to it. */
#ifndef DRIVER_STATE_CONTEXT_H
#define DRIVER_STATE_CONTEXT_H

#include "byte_buffer.h"
#include "dp2_vertex_layout.h"
#include "driver_hooks.h"
#include "hash_map.h"

/* The parts of the pipeline that a state change invalidates. The first values are the HAL's groups. */
enum dirty_flag {
    DIRTY_TARGETS = HAL_CHANGED_TARGETS,
    DIRTY_LAYOUT = HAL_CHANGED_LAYOUT,
    DIRTY_WORLD = HAL_CHANGED_WORLD,
    DIRTY_CAMERA = HAL_CHANGED_CAMERA,
    DIRTY_MATERIAL = HAL_CHANGED_MATERIAL,
    DIRTY_LIGHTING = HAL_CHANGED_LIGHTING,
    DIRTY_TEXGEN = HAL_CHANGED_TEXGEN,
    DIRTY_VERTEX_PROGRAM = HAL_CHANGED_VERTEX_SHADER,
    DIRTY_RASTER = HAL_CHANGED_RASTER,
    DIRTY_OUTPUT = HAL_CHANGED_PIXEL,
    DIRTY_PIXEL_PROGRAM = HAL_CHANGED_ALL + 1,
    DIRTY_VERTEX_UNIFORMS = DIRTY_PIXEL_PROGRAM << 1,
    DIRTY_PIXEL_UNIFORMS = DIRTY_PIXEL_PROGRAM << 2,
    DIRTY_TEXTURES = DIRTY_PIXEL_PROGRAM << 3, /* of every stage */
    DIRTY_STREAMS = DIRTY_PIXEL_PROGRAM << 4,
    DIRTY_SOME_TEXTURES = DIRTY_PIXEL_PROGRAM << 5, /* of the stages in dirty_textures */
    DIRTY_ALL = (DIRTY_SOME_TEXTURES << 1) - 1,
    DIRTY_SHADERS = DIRTY_LAYOUT | DIRTY_VERTEX_PROGRAM | DIRTY_PIXEL_PROGRAM | DIRTY_RASTER | DIRTY_OUTPUT
};

#define FOR_EACH_BIT(index, mask) \
    for (uint32_t bits_ = (mask), index; bits_ && ((index) = __builtin_ctz(bits_), true); bits_ &= bits_ - 1)

/* The members of driver_state that tokens set. Columns: name, token, first element, element size and stride in bytes,
 * element count, and dirty flags. One element is one state, which is set, locked, recorded and captured as a whole. */
#define STATE_MEMBERS(X)                                                                                          \
    X(RENDER, RENDERSTATE, render, 4, 4, DP2_RS_COUNT, 0)                                                         \
    X(STAGE, TEXTURESTAGESTATE, stages, 4, 4, DRIVER_STAGES *DRIVER_STAGE_STATES, 0)                              \
    X(TARGET, SETRENDERTARGET2, targets, 4, 4, HAL_MAX_TARGETS, DIRTY_TARGETS)                                    \
    X(DEPTH, SETDEPTHSTENCIL, depth, 4, 4, 1, DIRTY_TARGETS)                                                      \
    X(VIEWPORT, VIEWPORTINFO, viewport, 16, 16, 1, DIRTY_RASTER)                                                  \
    X(Z_RANGE, ZRANGE, z_range, 8, 8, 1, DIRTY_RASTER)                                                            \
    X(W_RANGE, WINFO, w_range, 12, 12, 1, DIRTY_OUTPUT | DIRTY_PIXEL_PROGRAM)                                     \
    X(SCISSOR, SETSCISSORRECT, scissor, 16, 16, 1, DIRTY_RASTER)                                                  \
    X(MATRIX, SETTRANSFORM, matrices, 64, 64, DRIVER_MATRICES, 0)                                                 \
    X(MATERIAL, SETMATERIAL, material, 68, 68, 1, DIRTY_MATERIAL)                                                 \
    X(CLIP_PLANE, SETCLIPPLANE, clip_planes, 16, 16, DRIVER_CLIP_PLANES, DIRTY_CAMERA)                            \
    X(LAYOUT, SETVERTEXSHADERDECL, layout, 8, 8, 1, DIRTY_LAYOUT)                                                 \
    X(VERTEX_FUNCTION, SETVERTEXSHADERFUNC, vertex_function, 4, 4, 1, DIRTY_LAYOUT)                               \
    X(PIXEL_SHADER, SETPIXELSHADER, pixel_shader, 4, 4, 1, DIRTY_SHADERS)                                         \
    X(STREAM, SETSTREAMSOURCE2, streams, 16, 20, HAL_MAX_STREAMS, DIRTY_STREAMS)                                  \
    X(FREQUENCY, SETSTREAMSOURCEFREQ, streams[0].frequency, 4, 20, HAL_MAX_STREAMS, DIRTY_STREAMS)                \
    X(INDICES, SETINDICES, index_buffer, 8, 8, 1, DIRTY_STREAMS)                                                  \
    X(VERTEX_FLOAT, SETVERTEXSHADERCONST, constants[0].f, 16, 16, DRIVER_FLOAT_CONSTANTS, DIRTY_VERTEX_UNIFORMS)  \
    X(VERTEX_INTEGER, SETVERTEXSHADERCONSTI, constants[0].i, 16, 16, DRIVER_FLOW_CONSTANTS, DIRTY_VERTEX_PROGRAM) \
    X(VERTEX_BOOLEAN, SETVERTEXSHADERCONSTB, constants[0].b, 4, 4, DRIVER_FLOW_CONSTANTS, DIRTY_VERTEX_PROGRAM)   \
    X(PIXEL_FLOAT, SETPIXELSHADERCONST, constants[1].f, 16, 16, DRIVER_FLOAT_CONSTANTS, DIRTY_PIXEL_UNIFORMS)     \
    X(PIXEL_INTEGER, SETPIXELSHADERCONSTI, constants[1].i, 16, 16, DRIVER_FLOW_CONSTANTS, DIRTY_PIXEL_PROGRAM)    \
    X(PIXEL_BOOLEAN, SETPIXELSHADERCONSTB, constants[1].b, 4, 4, DRIVER_FLOW_CONSTANTS, DIRTY_PIXEL_PROGRAM)

enum state_member {
#define X(name, ...) MEMBER_##name,
    STATE_MEMBERS(X)
#undef X
    /* Lights are stored separately, since their indices are sparse. */
    MEMBER_LIGHT,
    MEMBER_LIGHT_ENABLE,
    /* Stored separately, since few contexts have any. In the order of driver_constant_type, indexed by register. */
    MEMBER_SOFTWARE_FLOAT,
    MEMBER_SOFTWARE_INTEGER,
    MEMBER_SOFTWARE_BOOLEAN,
    MEMBER_COUNT
};

/* An index for every state except the lights and the software constants. */
enum {
#define X(name, token, first, bytes, stride, count, dirty) FIRST_##name, LAST_##name = FIRST_##name + (count)-1,
    STATE_MEMBERS(X)
#undef X
        STATE_COUNT
};

struct state_member_info {
    uint16_t offset, bytes, stride, count, first_state;
    uint16_t dirty;
    uint8_t opcode;
};

extern const struct state_member_info drv_state_members[MEMBER_COUNT];

enum state_flag {
    STATE_SET_BY_STREAM = 1, /* by the stream */
    STATE_FORCED = 2,        /* by the user */
    STATE_OVERRIDDEN = 4,    /* locked by an execute buffer */
    STATE_WRITTEN = 8,       /* by the stream or the user, at any time */
};

struct light {
    struct driver_light light;
    struct driver_location origin; /* of its data */
    struct light *prev, *next;     /* in the list of enabled lights */
};

/* A shader, a declaration, or a DirectX 8 shader with its declaration. It is immutable, so snapshots share it. */
struct shader_object {
    unsigned reference_count;
    struct shader *shader;
    struct dp2_vertex_layout layout;
    struct dp2_declared_constants constants;
    uint32_t item_bytes;
    uint8_t item[]; /* the token item that created the object, with its trailing data */
};

/* A state set is a sequence of entries, each followed by its value. If a state occurs twice, the later entry
 * applies. */
struct state_set_entry {
    uint32_t member, index;
};

struct query {
    uint32_t type;
    bool active;
    uint64_t start_count; /* the context's `eighth_pixels` at BEGIN */
};

struct driver_context {
    struct driver_state state;
    struct driver_location origins[STATE_COUNT];
    uint8_t state_flags[STATE_COUNT];
    unsigned world_matrix_count; /* later world matrices are the identity */

    /* Changes since the pipeline was last built from this context. The masks have a bit for each stage. */
    unsigned dirty;
    uint32_t dirty_textures, dirty_samplers;
    unsigned dirty_float_count[2]; /* registers below this index are dirty; by driver_program_kind */

    bool is_applying_forced_states, recording;
    uint32_t recorded_set;
    uint32_t border_entry;
    unsigned active_query_count;
    uint64_t eighth_pixels; /* that have passed while an occlusion query was active */

    struct context_heap {
        struct hash_map lights;
        struct light *enabled_lights;
        struct hash_map objects;    /* struct shader_object *, by create opcode and handle */
        struct hash_map state_sets; /* struct byte_buffer */
        struct hash_map queries;
        struct hash_map patches;                                      /* struct patch_object *, by handle */
        struct hash_map border_colors;                                /* float[4] */
        struct byte_buffer software_constants[DRIVER_CONSTANT_TYPES]; /* struct driver_software_constant */
        struct byte_buffer responses;                                 /* query results not yet returned */
    } heap;
};

/* Returns the MEMBER_STAGE element index of state `state_index` in stage `stage_index`. */
static inline unsigned drv_get_stage_element(unsigned stage_index, unsigned state_index)
{
    return stage_index * DRIVER_STAGE_STATES + state_index;
}

/* Returns the render state `name` of `state`, reinterpreted as a float. */
static inline float drv_get_float_render_state(const struct driver_state *state, enum dp2_render_state name)
{
    return dp2_bits_to_float(state->render[name]);
}

/* Returns true if the stream cannot change `state`, an index below STATE_COUNT, in `context`. */
static inline bool drv_is_locked(const struct driver_context *context, unsigned state)
{
    return !context->is_applying_forced_states && context->state_flags[state] & (STATE_FORCED | STATE_OVERRIDDEN);
}

/* Returns the member that holds register `index` of the vertex shader constants of `type`. */
static inline enum state_member drv_get_vertex_constant_member(enum driver_constant_type type, uint32_t index)
{
    bool is_software = index >= drv_state_members[MEMBER_VERTEX_FLOAT + type].count;
    return (is_software ? MEMBER_SOFTWARE_FLOAT : MEMBER_VERTEX_FLOAT) + type;
}

/* Returns the identity matrix. */
static inline struct hal_matrix drv_make_identity_matrix(void)
{
    return (struct hal_matrix){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
}

/* Converts the D3DCOLOR `argb` to four floats from 0 to 1 in `rgba`. */
static inline void drv_unpack_color(uint32_t argb, float rgba[4])
{
    static const uint8_t shifts[] = {16, 8, 0, 24};
    for (unsigned i = 0; i < 4; i++)
        rgba[i] = (float)(argb >> shifts[i] & 0xFF) / 255;
}

/* context.c */
/* Executes the CTXN `record`, replacing any context with its handle. Reports failure as a diagnostic. */
void drv_create_context(struct driver *driver, const struct capture_context *record);
/* Destroys the context `handle`, or warns if it does not exist. */
void drv_destroy_context(struct driver *driver, uint32_t handle);
/* Copies `source` to the uninitialized `dest`. Returns false if out of memory; `dest` must be freed in either case. */
bool drv_copy_context(struct driver_context *dest, const struct driver_context *source);
/* Frees what `context` owns, but not `context` itself. */
void drv_free_context(struct driver_context *context);

/* state.c. These act on driver->context. */

/* Records `value` for element `index` of `member` if a state set is being recorded, and otherwise applies it. The
 * caller has validated `index`. */
void drv_set_state(struct driver *driver, enum state_member member, uint32_t index, const void *value);
/* Stores `value` in element `index` of `member`, unless that state is locked, and sets its dirty flags. The caller has
 * validated `index`. */
void drv_apply_state(struct driver *driver, enum state_member member, uint32_t index, const void *value);
/* Returns the address of element `index` of `member` in `context`, or NULL for a light that does not exist. */
const void *drv_get_state_value(const struct driver_context *context, enum state_member member, uint32_t index);
/* Returns light `index`, created with defaults if it is new. Returns NULL, after a diagnostic, if out of memory. */
struct light *drv_find_or_create_light(struct driver *driver, uint32_t index);
/* Returns the RGBA of border table `entry` for writing, zeroed if it is new. Returns NULL, after a diagnostic, if out
 * of memory. */
float *drv_find_or_create_border(struct driver *driver, uint32_t entry);

/* state_tokens.c */
/* Sets the render state `state`, and the states that it aliases, to `value`. Warns if either number is invalid. */
void drv_set_render_state(struct driver *driver, uint32_t state, uint32_t value);
/* Sets `state` of `stage`, both numbered as in tokens, to `value`. Warns if a number is invalid. */
void drv_set_stage_state(struct driver *driver, uint32_t stage, uint32_t state, uint32_t value);

/* state_set.c */
/* Appends `value` for element `index` of `member` to the state set being recorded. Reports a diagnostic if out of
 * memory. */
void drv_record_state(struct driver *driver, enum state_member member, uint32_t index, const void *value);
/* Reads the entry of `set` at `*offset`, initially 0, into `entry`, and advances `*offset`. Returns the entry's value,
 * or NULL at the end. */
uint8_t *drv_get_next_set_entry(const struct byte_buffer *set, size_t *offset, struct state_set_entry *entry);

/* shader_objects.c */
/* Each kind of object has three consecutive opcodes: create, delete, select. */
enum { DELETE_OPCODE_OFFSET = 1, SELECT_OPCODE_OFFSET = 2 };
/* Returns the object that `create_opcode` created with `handle` in `context`, or NULL if there is none. */
struct shader_object *drv_find_shader_object(const struct driver_context *context, enum dp2_opcode create_opcode,
                                             uint32_t handle);
/* Releases one reference to `object`, and frees it after the last. */
void drv_release_shader_object(struct shader_object *object);
/* Returns the declaration or DirectX 8 vertex shader selected in `context`, or NULL if there is none. */
struct shader_object *drv_get_layout_object(const struct driver_context *context);
/* Returns the `kind` of shader selected in `context`, or NULL for fixed function. */
struct shader *drv_get_selected_shader(const struct driver_context *context, enum driver_program_kind kind);
/* Loads the constants that DirectX 8 loads when a shader of `kind` is selected. */
void drv_load_definitions(struct driver *driver, enum driver_program_kind kind);

/* forced_state.c */
/* Returns the DirectX 8 `filter` as a value of the filter state `state` in DirectX `version`. */
uint32_t drv_convert_filter(uint32_t version, enum dp2_stage_state state, enum dp2_filter filter);
/* Unlocks the forced states of every context, and applies the current list of `driver`. */
void drv_reapply_forced_states(struct driver *driver);
/* Sets and locks the `count` states of `forced_states` in `context`. */
void drv_apply_forced_states(struct driver *driver, struct driver_context *context,
                             const struct driver_forced_state *forced_states, size_t count);

#endif
