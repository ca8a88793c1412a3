/* Read access to the state of a driver. Pointers are valid until the driver next executes a step or restores a
 * snapshot. */
#ifndef DRIVER_STATE_H
#define DRIVER_STATE_H

#include "dp2_states.h"
#include "dp2_tokens.h"
#include "driver_diagnostic.h"
#include "hal_draw.h"

struct driver;
struct driver_context;

/* The object of a surface handle: a surface, a buffer, or a view of one face and level of a surface. */
struct driver_surface {
    uint32_t space, handle;
    uint64_t serial;                   /* unique to each SURF and VIEW, since handles are reused */
    const struct driver_surface *root; /* the surface that a view is part of; otherwise itself */
    /* A view uses only `image` of the remaining members. */
    struct hal_image image;    /* `image.surface` is NULL for a buffer or an unsupported format */
    struct hal_buffer *buffer; /* NULL unless it is a buffer */
    uint32_t kind, width, height, depth, levels, samples;
    struct capture_pixel_format format;
    struct driver_color_key {
        bool enabled;
        uint32_t low, high;
    } source_key, dest_key;
    uint32_t perf_mod, finest_level;
    uint32_t palette, palette_flags; /* from SETPALETTE */
    bool auto_mipmaps;
    bool written; /* by any operation since creation */
};

/* Returns the surface that `handle` names in `space`, or NULL if the handle is invalid. */
const struct driver_surface *driver_find_surface(const struct driver *driver, uint32_t space, uint32_t handle);
/* Returns the surface created after `surface`, or the first if `surface` is NULL. Returns NULL after the last. */
const struct driver_surface *driver_get_next_surface(const struct driver *driver, const struct driver_surface *surface);
/* Writes the palette of `surface` to `argb`, with the effective alpha. Returns false if `surface` has no palette. */
bool driver_get_surface_palette(const struct driver *driver, const struct driver_surface *surface,
                                uint32_t argb[HAL_PALETTE_ENTRIES]);
/* Returns the handle space that the next record of `driver` uses. */
uint32_t driver_get_space(const struct driver *driver);

enum {
    DRIVER_STAGES = 21,                    /* 0 to 15, then 256 to 260 */
    DRIVER_FIRST_OVERRIDE = DP2_TSS_COUNT, /* stage states 0 to 32, then the overrides of the descriptor's fields */
    DRIVER_STAGE_STATES = DRIVER_FIRST_OVERRIDE + DP2_SAMPLER_FIELDS,
    DRIVER_FLOAT_CONSTANTS = 256,
    DRIVER_FLOW_CONSTANTS = 16,
    DRIVER_CLIP_PLANES = 32,
};

enum driver_matrix {
    DRIVER_VIEW,
    DRIVER_PROJECTION,
    DRIVER_TEXTURE_MATRIX0,
    DRIVER_WORLD0 = DRIVER_TEXTURE_MATRIX0 + DP2_BLEND_STAGES,
    DRIVER_MATRICES = DRIVER_WORLD0 + HAL_MAX_WORLDS
};

enum driver_program_kind { DRIVER_VERTEX, DRIVER_PIXEL };

struct driver_constants {
    float f[DRIVER_FLOAT_CONSTANTS][4];
    int32_t i[DRIVER_FLOW_CONSTANTS][4];
    uint32_t b[DRIVER_FLOW_CONSTANTS];
};

struct driver_stream {
    uint32_t buffer, offset, stride;
    uint32_t user_memory; /* 1 if the stream reads the vertices of the DP2 call that draws */
    uint32_t frequency;
};

/* From SETCONVOLUTIONKERNELMONO. The arrays are indexed by 0 for the row and 1 for the column. */
struct driver_kernel {
    uint32_t size[2]; /* 0 before the first token */
    float weights[2][HAL_MAX_KERNEL_SIZE];
};

/* The state of one context as set by tokens, with forced states applied. Handles belong to `space`. */
struct driver_state {
    uint32_t context, version, space;
    uint32_t render[DP2_RS_COUNT];
    uint32_t stages[DRIVER_STAGES][DRIVER_STAGE_STATES];
    /* Stage 0's alpha is the texture's if its format has any, otherwise diffuse: TEXTUREMAPBLEND's MODULATE. */
    bool legacy_alpha;
    /* Stage 0's color operation applies only where the texel's lowest alpha bit is set: DECALMASK and MODULATEMASK. */
    bool legacy_mask;
    uint32_t targets[HAL_MAX_TARGETS], depth;
    struct dp2_viewport viewport;
    float z_range[2];
    float w_range[2];
    uint32_t has_w_range;
    struct hal_rect scissor;
    struct hal_matrix matrices[DRIVER_MATRICES];
    struct hal_material material;
    float clip_planes[DRIVER_CLIP_PLANES][4];
    struct driver_kernel kernel;
    struct driver_stream streams[HAL_MAX_STREAMS];
    uint32_t index_buffer, index_bytes;
    uint32_t layout;           /* 0 for none; an FVF if even; otherwise a declaration or a DirectX 8 vertex shader */
    uint32_t layout_is_shader; /* 1 if it came from SETVERTEXSHADER, and not SETVERTEXSHADERDECL */
    uint32_t vertex_function, pixel_shader;
    struct driver_constants constants[2]; /* by driver_program_kind */
};

struct driver_light {
    uint32_t index;
    bool enabled;
    struct dp2_light data;
};

enum driver_constant_type { DRIVER_FLOAT, DRIVER_INTEGER, DRIVER_BOOLEAN, DRIVER_CONSTANT_TYPES };

/* A vertex shader constant beyond those of driver_constants, which only software vertex processing has. */
struct driver_software_constant {
    union {
        float f[4];
        int32_t i[4];
        uint32_t b;
    } value;
    bool is_set;
    struct driver_location origin;
};

/* The `count` registers from number `first` on. */
struct driver_software_constants {
    const struct driver_software_constant *items;
    uint32_t first, count;
};

/* Returns the software constants of `type` in `context`, up to the highest that was set. */
struct driver_software_constants driver_get_software_constants(const struct driver_context *context,
                                                               enum driver_constant_type type);
/* Returns the context with `handle`, or NULL if there is none. */
const struct driver_context *driver_find_context(const struct driver *driver, uint32_t handle);
/* Returns the context created after `context`, or the first if that is NULL; NULL after the last. */
const struct driver_context *driver_get_next_context(const struct driver *driver, const struct driver_context *context);
/* Returns the context that a record named most recently, or NULL if it does not exist. */
const struct driver_context *driver_get_current_context(const struct driver *driver);
/* Returns the state of `context`. */
const struct driver_state *driver_get_state(const struct driver_context *context);
/* Sets `state` to that of a new DirectX `version` context without a target. `has_depth` selects the defaults for a
 * context with a depth buffer. */
void driver_init_default_state(struct driver_state *state, uint32_t version, bool has_depth);
/* Returns the light of `context` created after `light`, or the first if `light` is NULL. Returns NULL after the
 * last. */
const struct driver_light *driver_get_next_light(const struct driver_context *context,
                                                 const struct driver_light *light);

/* Returns the location at which the stream last set a state, or NULL if it never did. `member` is the address of a
 * member of driver_get_state(context), or of an element of one of its arrays. */
const struct driver_location *driver_get_state_origin(const struct driver_context *context, const void *member);
/* Returns the location at which `light` was created or last received data. */
const struct driver_location *driver_get_light_origin(const struct driver_light *light);

/* Returns the index in driver_state.stages of the token's stage number `stage`, or -1 if there is no such stage. */
int driver_get_stage_index(uint32_t stage);
/* Returns the stage number in tokens for `index`, which is below DRIVER_STAGES. */
uint32_t driver_get_stage_number(unsigned index);
/* Returns the index within a stage of the token's state number `state`, or -1 if there is no such state. */
int driver_get_stage_state_index(uint32_t state);
/* Returns the state number in tokens for `index`, which is below DRIVER_STAGE_STATES. */
uint32_t driver_get_stage_state_number(unsigned index);

/* Returns render target `index` (below HAL_MAX_TARGETS) of `context`, or NULL if none is bound. */
const struct driver_surface *driver_get_render_target(const struct driver *driver, const struct driver_context *context,
                                                      unsigned index);
/* Returns the depth buffer of `context`, or NULL if none is bound. */
const struct driver_surface *driver_get_depth_buffer(const struct driver *driver, const struct driver_context *context);
/* Returns the texture of `context` at `stage_index` (below DRIVER_STAGES), or NULL if none is bound. */
const struct driver_surface *driver_get_texture(const struct driver *driver, const struct driver_context *context,
                                                unsigned stage_index);
/* Returns the bytecode of the selected `kind` of shader in `context`, and sets `bytes` to its size. Returns NULL for
 * fixed function. */
const uint8_t *driver_get_shader_code(const struct driver_context *context, enum driver_program_kind kind,
                                      size_t *bytes);
/* Returns the sampler descriptor of `context` at `stage_index` (below DRIVER_STAGES): derived from the stage's states
 * and texture, with the overrides applied. */
struct dp2_sampler_desc driver_get_sampler_desc(const struct driver *driver, const struct driver_context *context,
                                                unsigned stage_index);

/* An effective texture operation: an invalid `op` becomes DISABLE, and an argument that `op` does not read is 0. */
struct driver_combiner {
    uint8_t op, args[3];
};

/* The fixed-function cascade. */
struct driver_texture_stages {
    unsigned active_count; /* 0 if a pixel shader is selected */
    bool lacks_texture;    /* the stage after the active ones reads a missing texture; only its `color` is set */
    struct driver_texture_stage {
        struct driver_combiner color, alpha;
        bool samples_texture, writes_temp;
        bool masked; /* see driver_state's legacy_mask */
    } stages[DP2_BLEND_STAGES];
};

/* Returns the cascade that a draw in `context` would run now. Reports no diagnostic. */
struct driver_texture_stages driver_get_texture_stages(const struct driver *driver,
                                                       const struct driver_context *context);

struct driver_pixel_state {
    struct hal_depth_state depth;          /* a test is off if the bound buffer has no bits for it */
    struct hal_blend_equation color_blend; /* applies if ALPHABLENDENABLE is set */
};

/* Returns the depth, stencil and blend state that a draw in `context` would use now. Reports no diagnostic. */
struct driver_pixel_state driver_get_pixel_state(const struct driver *driver, const struct driver_context *context);

#endif
