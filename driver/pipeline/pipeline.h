/* Translates Direct3D state to a HAL pipeline. Each part is rebuilt only when a state that it depends on has
 * changed. */
#ifndef DRIVER_PIPELINE_PIPELINE_H
#define DRIVER_PIPELINE_PIPELINE_H

#include "resource/surfaces.h"
#include "shader/shader.h"
#include "shader/texture_stages.h"
#include "state/context.h"
#include "tessellation/layout.h"

enum { FIRST_VERTEX_STAGE = DRIVER_STAGES - DP2_VERTEX_SAMPLERS, DISPLACEMENT_STAGE = FIRST_VERTEX_STAGE - 1 };

/* The source of a draw's vertex layout. */
struct vertex_source {
    enum { FROM_STREAMS, FROM_STREAM0, FROM_CALL, FROM_PATCH } kind;
    uint32_t fvf; /* of the call's vertices */
    bool is_triangles;
};

/* The properties of a stage's texture that a program depends on. */
enum texture_flag {
    TEXTURE_BOUND = 1,
    TEXTURE_THREE_COORDS = 2,
    TEXTURE_CUBE = 4,
    TEXTURE_ALPHA = 8,
    TEXTURE_KEYED = 16,
    TEXTURE_UNKNOWN_FORMAT = 32,
    TEXTURE_FLOAT = 128,
    TEXTURE_KEY_UNSUPPORTED = 64
};

struct bound_targets {
    struct surface *color[HAL_MAX_TARGETS], *depth;
};

struct pipeline {
    struct hal_pipeline hal;
    unsigned changed;               /* since the last hal_draw */
    struct driver_context *context; /* that the pipeline was built from; NULL rebuilds everything */
    struct vertex_source source;
    bool traced;

    struct bound_targets targets;
    struct bound_targets attached_targets; /* those in `hal`: an unused target that would clip the draw is omitted */
    bool has_unprepared_targets;           /* drv_prepare_write has not been called for `targets` */
    unsigned sample_count;                 /* of `attached_targets` */
    bool has_uniform_targets;              /* `targets` is not empty, and all have the same size and sample count */
    bool auto_mipmaps;                     /* a surface that has been bound generates its mipmaps */

    struct shader *vertex_shader, *pixel_shader;
    uint16_t stream_mask, position_stream_mask; /* a bit for each stream that holds an attribute; the position */
    struct surface *buffers[HAL_MAX_STREAMS], *index_buffer;
    uint8_t divisors[DP2_BLEND_STAGES]; /* the channel that a projected stage divides by, or 0 */
    struct tessellator_layout tessellator;

    struct surface *bound_textures[DRIVER_STAGES];
    uint8_t texture_flags[DRIVER_STAGES];
    uint8_t sampler_texture_kinds[DRIVER_STAGES]; /* the texture_kind of each descriptor; 0 for none */
    struct hal_texture textures[DRIVER_STAGES];
    struct hal_texture keyed_textures[HAL_MAX_SAMPLERS];
    uint16_t pixel_sampler_mask, vertex_sampler_mask; /* a bit for each sampler that the program reads */
    uint8_t color_key_mask;                           /* a bit for each stage whose color key discards pixels */

    struct hash_map programs; /* fixed-function programs, by the hash of their key */
    struct pixel_uniforms pixel_uniforms;
    struct shader_uniforms vertex_uniforms, private_vertex_uniforms, private_pixel_uniforms;
    float (*software_uniforms)[4]; /* SHADER_SOFTWARE_FLOATS registers, allocated on first use */
};

/* Rebuilds the dirty parts of the pipeline from driver->context, for vertices from `source`. `traced` selects programs
 * with tracepoints. Returns false, after a diagnostic, if the draw must be dropped. */
bool drv_update_pipeline(struct driver *driver, struct vertex_source source, bool traced);
/* Releases the cached fixed-function programs of `pipeline`. */
void drv_free_programs(struct pipeline *pipeline);

/* Returns the render state `state` of `values` if it lies from `first` to `last`, and otherwise its default. */
uint32_t drv_get_valid_state(const struct driver_state *values, enum dp2_render_state state, uint32_t first,
                             uint32_t last);
/* Returns the render state `state` of driver->context if it lies from `first` to `last`. Otherwise warns and returns
 * its default. */
uint32_t drv_get_enum_render_state(struct driver *driver, enum dp2_render_state state, uint32_t first, uint32_t last);
/* Returns the viewport of `state`, intersected with the scissor rectangle if that is enabled. */
struct hal_rect drv_get_drawable_rect(const struct driver_state *state);

/* Returns true if `shader`, which may be NULL, is a ps_3_0 shader. */
static inline bool drv_is_ps3(const struct shader *shader)
{
    return shader && shader_get_info(shader)->code.model == SHADER_PS_3_0;
}

/* Returns the layout that driver->context declares for `source`, which may be decoded into `scratch`. Returns NULL,
 * after a warning, if it is missing or invalid. */
const struct dp2_vertex_layout *drv_get_declared_layout(struct driver *driver, struct vertex_source source,
                                                        struct dp2_vertex_layout *scratch);

/* Each builder updates one part of driver->pipeline from driver->context. It returns false, after a diagnostic, if the
 * draw must be dropped. */

/* vertex_state.c */
/* Selects the shaders, and maps vertex elements to attributes. Fails if the layout is missing or invalid. */
bool drv_build_layout(struct driver *driver);
/* Finds the vertex and index buffers. Fails if the stream of the position has no buffer. */
bool drv_build_streams(struct driver *driver);
/* Builds the world matrices, vertex blending and tweening. */
bool drv_build_world(struct driver *driver);
/* Builds the view, projection, clip planes, vertex fog and point scaling. */
bool drv_build_camera(struct driver *driver);
/* Builds the material sources, and the enabled lights in camera space. */
bool drv_build_lighting(struct driver *driver);
/* Builds each stage's texture coordinate generation and transform. */
bool drv_build_texgen(struct driver *driver);

/* fragment_state.c */
/* Sets `bound` to the targets of driver->context, and returns their images. Warns of an invalid target, and omits
 * it. */
struct hal_targets drv_find_targets(struct driver *driver, struct bound_targets *bound);
/* Calls drv_prepare_write for the color targets in `bound` if `color`, and for its depth buffer if `depth`. */
void drv_prepare_target_writes(struct driver *driver, const struct bound_targets *bound, bool color, bool depth);
/* Builds the render targets and their sample count. */
bool drv_build_targets(struct driver *driver);
/* Builds the viewport, scissor, culling, fill mode and depth bias. */
bool drv_build_raster(struct driver *driver);
/* Builds the stipple, alpha, depth bounds, depth and stencil tests, and blending, and selects the attached targets. */
bool drv_build_output(struct driver *driver);

/* texture_binding.c */
/* Binds the texture and sampler descriptor of each dirty stage. */
bool drv_bind_textures(struct driver *driver);
/* Returns the TEXTURE_BOUND and TEXTURE_ALPHA flags of `stage` in `state`, which the cascade depends on. */
unsigned drv_get_cascade_texture_flags(const struct driver *driver, const struct driver_state *state, unsigned stage);
/* Fills the `keyed_textures` of `pipeline`: each stage's texture, and a color key mask for each keyed stage. */
void drv_bind_key_masks(struct pipeline *pipeline);

/* program_selection.c */
/* Selects the vertex shader's program. Fails if lowering fails. */
bool drv_build_vertex_program(struct driver *driver);
/* Copies the dirty vertex shader constants. */
bool drv_build_vertex_uniforms(struct driver *driver);
/* Selects the program of the pixel shader or the texture stages. Fails if lowering fails. */
bool drv_build_pixel_program(struct driver *driver);
/* Copies the dirty pixel shader constants, and the stage and fog uniforms. */
bool drv_build_pixel_uniforms(struct driver *driver);

#endif
