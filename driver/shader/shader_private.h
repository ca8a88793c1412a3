/* The shader structure, private to this directory. */
#ifndef DRIVER_SHADER_SHADER_PRIVATE_H
#define DRIVER_SHADER_SHADER_PRIVATE_H

#include "shader/shader.h"

#include <assert.h>

enum { NO_SLOT = 0xFF };

struct variant;

struct shader {
    struct shader_info info;
    struct hal_device *device;
    struct variant *variants; /* most recently used first */
    uint64_t serial;

    uint32_t used_registers[SHADER_FILE_COUNT]; /* a bit for each of the first 32 registers that an operand names */
    bool indexes_floats;                        /* through a0 or aL, so the registers read may be unknown */
    uint8_t input_slots[SHADER_INPUTS][4];
    /* The values of defi and defb; NULL for a register that has none. */
    const uint32_t *integers[SHADER_INTEGERS], *booleans[SHADER_BOOLEANS];
};

struct loop_range {
    uint8_t count, start;
    int8_t step;
};

/* The part of a shader_environment that one shader depends on. Compared bytewise. */
struct variant_key {
    shader_epilogue *epilogue;
    uint32_t epilogue_key;
    uint16_t booleans, software_float_count;
    bool traced, clamps_colors;
    uint8_t float_texture_mask;
    struct loop_range loops[SHADER_INTEGERS];
    uint8_t textures[SHADER_SAMPLERS];
    uint8_t divisors[SHADER_STAGES];
    uint8_t output_map[HAL_OUTPUT_SLOTS]; /* for each slot, the index of a vertex shader output, or NO_SLOT */
};

/* Fills in the members of `shader` that derive from `info.code`. Returns false and fills `error` if it declares too
 * many usages. */
bool shader_gather_info(struct shader *shader, struct dp2_error *error);
/* Returns true if `opcode`, in ps_1_x, samples the stage that has the number of its destination. */
bool shader_samples_own_stage(unsigned opcode);
/* Sets `output_map` and `clamps_colors` of `key` for `vertex_shader` and `pixel_shader`, which is NULL for texture
 * stages. */
void shader_link_outputs(const struct shader *vertex_shader, const struct shader *pixel_shader,
                         struct variant_key *key);
/* Returns a new program for the variant `key` of `shader`, and sets `executed_count` to the number of instructions
 * lowered, even on failure. Returns NULL and fills `error` if a limit is exceeded or if out of memory. */
struct hal_program *shader_lower(const struct shader *shader, const struct variant_key *key, uint32_t *executed_count,
                                 struct dp2_error *error);

#endif
