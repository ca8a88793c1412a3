/* Lowers texture stages, specular and fog to a HAL program. The key determines the instructions; colors and other
 * values are uniforms. */
#ifndef DRIVER_SHADER_TEXTURE_STAGES_H
#define DRIVER_SHADER_TEXTURE_STAGES_H

#include "driver_state.h"
#include "shader/shader.h"

/* A stage's colour key is read through this sampler plus its number. */
enum { KEY_SAMPLER0 = DP2_BLEND_STAGES };

enum stage_flag {
    STAGE_SAMPLES = 1,
    STAGE_THREE_COORDS = 2,
    STAGE_KEYED = 4,
    STAGE_TO_TEMP = 8,
    STAGE_MASKED = 16, /* DirectX 5's DECALMASK and MODULATEMASK */
};

struct stage_key {
    struct driver_combiner color, alpha;
    uint8_t flags, divisor;
};

/* FOG_IN_FLOAT makes texture stages blend fog in floating point, as shaders always do, and not in 16 bits. */
enum fog_key { FOG_OFF, FOG_EXP, FOG_EXP2, FOG_LINEAR, FOG_STEP, FOG_VERTEX, FOG_BY_W = 8, FOG_IN_FLOAT = 16 };

struct stages_key {
    uint8_t count, fog;
    bool specular, traced;
    struct stage_key stages[DP2_BLEND_STAGES];
};

/* A draw copies the words up to the last that its program reads, so the most used come first. */
struct stage_uniforms {
    uint32_t factor, fog_color;
    float fog_end, fog_scale, fog_density;
    uint32_t constants[DP2_BLEND_STAGES];
    struct shader_bump bump[DP2_BLEND_STAGES];
};

/* A pixel shader's program reads both members; a texture stage program reads only `stages`. */
struct pixel_uniforms {
    struct shader_uniforms shader;
    struct stage_uniforms stages;
};

/* Returns true if `op` is a bump mapping operation. */
static inline bool drv_is_bump(enum dp2_texture_op op)
{
    return op == DP2_TOP_BUMPENVMAP || op == DP2_TOP_BUMPENVMAPLUMINANCE;
}

/* Returns true if `op` reads its `argument`, which is 0, 1 or 2. */
bool drv_reads_argument(enum dp2_texture_op op, unsigned argument);
/* Returns a new program on `device` for `key`, or NULL if out of memory. */
struct hal_program *drv_lower_stages(struct hal_device *device, const struct stages_key *key);
/* Applies fog after a pixel shader. The epilogue key is a fog_key. */
shader_epilogue drv_emit_fog_epilogue;

#endif
