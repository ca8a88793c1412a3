/* A vertex or pixel shader, and the HAL programs lowered from it. A shader is immutable, so snapshots share it. */
#ifndef DRIVER_SHADER_H
#define DRIVER_SHADER_H

#include "hal_program.h"
#include "shader_code.h"

enum {
    SHADER_MAX_EXECUTED = 65536, /* instructions, with calls inlined and small loops unrolled */
    SHADER_STAGES = 6,           /* texture stages that a ps_1_x shader can name */
    SHADER_PS_1_MAX_VALUE = 8,   /* the PixelShader1xMaxValue capability */
    SHADER_MAX_SEMANTICS = 4 * SHADER_OUTPUTS,
};

/* The first uniform words of every shader's program. The driver's own words may follow. */
struct shader_uniforms {
    float floats[SHADER_FLOATS][4];
    struct shader_bump {
        float matrix[4]; /* BUMPENVMAT00, 01, 10, 11 */
        float luminance_scale, luminance_offset;
    } bump[SHADER_STAGES];
};

enum { SHADER_UNIFORM_WORDS = sizeof(struct shader_uniforms) / 4 };

/* These constants select a program variant, and are not uniforms. Any nonzero boolean is true. */
struct shader_flow_constants {
    int32_t integers[SHADER_INTEGERS][4];
    uint32_t booleans[SHADER_BOOLEANS];
};

struct shader_semantic {
    uint8_t usage, usage_index; /* D3DDECLUSAGE */
    uint8_t file, index, mask;  /* the register, and its channels */
    /* For a vertex shader input, the hal_layout attribute, which equals `index`. For a pixel shader input, its
     * hal_slot: colors 0 and 1 and coordinates 0 to 7 have their default slots, and other ps_3_0 inputs take the unused
     * coordinate slots. */
    uint8_t slot;
};

struct shader_semantics {
    unsigned count;
    struct shader_semantic items[SHADER_MAX_SEMANTICS];
};

struct shader_info {
    const uint32_t *words; /* the original bytecode */
    size_t bytes;
    struct shader_code code;
    /* A DirectX 8 vertex shader declares no inputs: its declaration names the registers. */
    struct shader_semantics inputs;
    struct shader_semantics outputs; /* of a vertex shader */
    const uint32_t **floats;         /* `float_count` values of def; NULL for a register that has none */
    uint32_t float_count;            /* SHADER_FLOATS, or more to include every register that has a def */
    /* If `code.is_software`, its integer and boolean operands are renumbered from 0. These are the original numbers. */
    struct shader_register_map {
        uint16_t count, registers[SHADER_INTEGERS];
    } integer_map, boolean_map;
    uint16_t sampler_mask;   /* a bit for each sampler that the shader reads */
    uint16_t centroid_slots; /* a bit for each input slot that a pixel shader interpolates at the centroid */
    uint8_t target_mask;     /* a bit for each target that a pixel shader writes */
};

enum shader_texture {
    SHADER_NO_TEXTURE,   /* reads (0, 0, 0, 1) */
    SHADER_TWO_COORDS,   /* a plain 2D texture */
    SHADER_THREE_COORDS, /* a cube, a volume, or a depth texture that compares */
};

/* Emits operations that modify `rgba`, the color for target 0, after the shader's last instruction; for example,
 * fog. */
typedef void shader_epilogue(struct hal_builder *builder, uint32_t key, hal_value rgba[4]);

/* The state that a program depends on besides its shader. A member that the shader does not use creates no new
 * variant. */
struct shader_environment {
    const struct shader_flow_constants *flow;
    uint8_t textures[SHADER_SAMPLERS]; /* enum shader_texture; for a vertex shader, its own four samplers */
    bool traced;                       /* include the tracepoints of shader_tracepoint.h */

    /* For a vertex shader: the shader that consumes its outputs, or NULL for texture stages. */
    const struct shader *pixel_shader;
    uint32_t software_float_count; /* the uniforms hold this many registers after the first SHADER_FLOATS */

    /* For a pixel shader. */
    uint8_t divisors[SHADER_STAGES]; /* the channel, 1 to 3, that a projected stage divides by; otherwise 0 */
    uint8_t float_texture_mask;      /* a bit for each stage whose texels may be outside -1 to 1 */
    shader_epilogue *epilogue;       /* may be NULL; its output depends only on `epilogue_key` */
    uint32_t epilogue_key;
};

/* Decodes and copies the `bytes` of bytecode at `code`, charging the budget of `device`. Returns NULL and fills `error`
 * if the bytecode is invalid or not for `stage`, or if out of memory. */
struct shader *shader_create(struct hal_device *device, enum shader_stage stage, const void *code, size_t bytes,
                             struct dp2_error *error);
/* Frees `shader`, which may be NULL, and releases its programs. */
void shader_destroy(struct shader *shader);

/* Returns the description of `shader`, which `shader` owns. */
const struct shader_info *shader_get_info(const struct shader *shader);

/* Overwrites the registers of `floats` that `shader` defines. `floats` has at least shader_info.float_count. */
void shader_apply_definitions(const struct shader *shader, float (*floats)[4]);
/* Returns the uniforms to run `shader` with: `uniforms` or, if relative addressing can reach a def register,
 * a copy in `scratch` that includes the def values. */
const struct shader_uniforms *shader_resolve_uniforms(const struct shader *shader,
                                                      const struct shader_uniforms *uniforms,
                                                      struct shader_uniforms *scratch);

/* Returns the program of `shader` for `environment`, lowering it unless it is cached. The program is valid until the
 * next call for `shader`, unless retained. Returns NULL and fills `error` if a limit is exceeded or if out of
 * memory. */
struct hal_program *shader_get_program(struct shader *shader, const struct shader_environment *environment,
                                       struct dp2_error *error);

struct shader_variant_info {
    uint64_t hash;           /* of the shader's serial and the variant's key */
    uint32_t executed_count; /* the number of instructions lowered */
};

/* Sets `serial`, which distinguishes the variant hashes of `shader` from another shader's. Call it before
 * shader_get_program. */
void shader_set_serial(struct shader *shader, uint64_t serial);
/* Describes the variant of `shader` that shader_get_program last selected, even if that failed. Returns zeros if there
 * is none. */
struct shader_variant_info shader_get_latest_variant(const struct shader *shader);

#endif
