/* Shader bytecode, vs_1_1 to vs_3_0 and ps_1_1 to ps_3_0, as structures. Numbers are Direct3D's own. */
#ifndef SHADER_CODE_H
#define SHADER_CODE_H

#include "dp2_error.h"
#include "dp2_values.h"

enum {
    SHADER_MAX_BYTES = 1 << 22,
    SHADER_MAX_INSTRUCTIONS = 1 << 16,
    SHADER_MAX_SOURCES = 4,
    SHADER_MAX_NESTING = 32, /* of branches and loops in one subroutine */
    SHADER_MAX_LOOP_NESTING = 4,
    SHADER_MAX_CALL_NESTING = 4,
    SHADER_TEMPS = 32,
    SHADER_INPUTS = 16,
    SHADER_OUTPUTS = 12,
    SHADER_FLOATS = 256,
    SHADER_SOFTWARE_FLOATS = 8192, /* of a vertex shader, with software vertex processing */
    SHADER_INTEGERS = 16,
    SHADER_BOOLEANS = 16,
    SHADER_SOFTWARE_FLOW_CONSTANTS = 2048, /* integers, and also booleans, of vs_2_sw and vs_3_sw */
    SHADER_SAMPLERS = 16,
    SHADER_LABELS = 2048,
    SHADER_USAGE_COUNT = DP2_USAGE_SAMPLE + 1,
};

enum shader_stage { SHADER_VERTEX, SHADER_PIXEL };

enum shader_model {
    SHADER_VS_1_1,
    SHADER_VS_2_0,
    SHADER_VS_2_X,
    SHADER_VS_3_0,
    SHADER_PS_1_1,
    SHADER_PS_1_2,
    SHADER_PS_1_3,
    SHADER_PS_1_4,
    SHADER_PS_2_0,
    SHADER_PS_2_X,
    SHADER_PS_3_0,
    SHADER_MODEL_COUNT
};

/* clang-format off */
enum shader_opcode {
    SHADER_NOP, SHADER_MOV, SHADER_ADD, SHADER_SUB, SHADER_MAD, SHADER_MUL, SHADER_RCP, SHADER_RSQ,
    SHADER_DP3, SHADER_DP4, SHADER_MIN, SHADER_MAX, SHADER_SLT, SHADER_SGE, SHADER_EXP, SHADER_LOG,
    SHADER_LIT, SHADER_DST, SHADER_LRP, SHADER_FRC, SHADER_M4X4, SHADER_M4X3, SHADER_M3X4, SHADER_M3X3,
    SHADER_M3X2, SHADER_CALL, SHADER_CALLNZ, SHADER_LOOP, SHADER_RET, SHADER_ENDLOOP, SHADER_LABEL, SHADER_DCL,
    SHADER_POW, SHADER_CRS, SHADER_SGN, SHADER_ABS, SHADER_NRM, SHADER_SINCOS, SHADER_REP, SHADER_ENDREP,
    SHADER_IF, SHADER_IFC, SHADER_ELSE, SHADER_ENDIF, SHADER_BREAK, SHADER_BREAKC, SHADER_MOVA, SHADER_DEFB,
    SHADER_DEFI,
    SHADER_TEXCOORD = 64, SHADER_TEXKILL, SHADER_TEX, SHADER_TEXBEM, SHADER_TEXBEML, SHADER_TEXREG2AR,
    SHADER_TEXREG2GB, SHADER_TEXM3X2PAD, SHADER_TEXM3X2TEX, SHADER_TEXM3X3PAD, SHADER_TEXM3X3TEX,
    SHADER_TEXM3X3SPEC = 76, SHADER_TEXM3X3VSPEC, SHADER_EXPP, SHADER_LOGP, SHADER_CND, SHADER_DEF,
    SHADER_TEXREG2RGB, SHADER_TEXDP3TEX, SHADER_TEXM3X2DEPTH, SHADER_TEXDP3, SHADER_TEXM3X3, SHADER_TEXDEPTH,
    SHADER_CMP, SHADER_BEM, SHADER_DP2ADD, SHADER_DSX, SHADER_DSY, SHADER_TEXLDD, SHADER_SETP, SHADER_TEXLDL,
    SHADER_BREAKP,
    SHADER_PHASE = 0xFFFD, SHADER_COMMENT, SHADER_END
};
/* clang-format on */

/* An instruction's `control`: a comparison, as bits, or the kind of a texld. */
enum { SHADER_GREATER = 1, SHADER_EQUAL = 2, SHADER_LESS = 4 };
enum { SHADER_TEXLD_PROJECT = 1, SHADER_TEXLD_BIAS = 2 };

enum shader_file {
    SHADER_FILE_TEMP,
    SHADER_FILE_INPUT,
    SHADER_FILE_FLOAT,
    SHADER_FILE_ADDRESS,                       /* a0, in a vertex shader */
    SHADER_FILE_TEXTURE = SHADER_FILE_ADDRESS, /* t0 onwards, in a pixel shader */
    SHADER_FILE_RASTER_OUT,                    /* oPos, oFog, oPts */
    SHADER_FILE_COLOR_OUT,                     /* oD0, oD1 */
    SHADER_FILE_OUTPUT,                        /* oT0 onwards; o0 onwards in vs_3_0 */
    SHADER_FILE_INTEGER,
    SHADER_FILE_TARGET,
    SHADER_FILE_DEPTH,
    SHADER_FILE_SAMPLER,
    SHADER_FILE_BOOLEAN = 14,
    SHADER_FILE_LOOP,
    SHADER_FILE_MISC = 17, /* vPos, vFace */
    SHADER_FILE_LABEL,
    SHADER_FILE_PREDICATE,
    SHADER_FILE_COUNT
};

enum { SHADER_OUT_POSITION, SHADER_OUT_FOG, SHADER_OUT_POINT_SIZE };
enum { SHADER_MISC_POSITION, SHADER_MISC_FACE };

enum shader_modifier {
    SHADER_MOD_NONE,
    SHADER_MOD_NEGATE,
    SHADER_MOD_BIAS,
    SHADER_MOD_BIAS_NEGATE,
    SHADER_MOD_BX2,
    SHADER_MOD_BX2_NEGATE,
    SHADER_MOD_COMPLEMENT,
    SHADER_MOD_X2,
    SHADER_MOD_X2_NEGATE,
    SHADER_MOD_DZ,
    SHADER_MOD_DW,
    SHADER_MOD_ABS,
    SHADER_MOD_ABS_NEGATE,
    SHADER_MOD_NOT,
    SHADER_MODIFIER_COUNT
};

enum { SHADER_RESULT_SATURATE = 1, SHADER_RESULT_PARTIAL_PRECISION = 2, SHADER_RESULT_CENTROID = 4 };

enum shader_sampler_type { SHADER_SAMPLER_2D = 2, SHADER_SAMPLER_CUBE, SHADER_SAMPLER_VOLUME };

struct shader_operand {
    uint8_t file;
    uint16_t index;
    bool relative; /* the index is added to a channel of a0, or to aL */
    uint8_t relative_file, relative_channel;
    uint8_t swizzle, modifier; /* of a source; two bits for each channel, x lowest */
    uint8_t mask, result;      /* of a destination; a bit for each channel, and SHADER_RESULT_ flags */
    int8_t shift;              /* of a destination, which is scaled by 2 to this power */
};

struct shader_instruction {
    uint32_t word_offset; /* in 32-bit words from the version token */
    uint16_t opcode;
    uint8_t control, source_count;
    bool coissued, predicated, has_dest;
    struct shader_operand dest, predicate, sources[SHADER_MAX_SOURCES];
    uint8_t usage, usage_index, sampler_type; /* of dcl */
    uint32_t values[4];                       /* of def, defi and defb; a comment's length in words is the first */
    /* The index of an if's else or endif, an else's endif, a loop's end, or a call's label. */
    uint32_t branch_target;
};

struct shader_code {
    enum shader_stage stage;
    enum shader_model model;
    bool is_software;                        /* vs_2_sw or vs_3_sw, whose `model` is vs_2_x or vs_3_0 */
    struct shader_instruction *instructions; /* without the comments and the end token */
    uint32_t count;
};

/* Decodes and validates the `size` bytes at `bytes`, which may be unaligned, into `code`. Ignores data after the end
 * token. On failure, returns false, leaves nothing to free, and sets `error`, which identifies the instruction. */
bool shader_decode(const void *bytes, size_t size, struct shader_code *code, struct dp2_error *error);
/* Frees the instructions of `code`, and zeroes it. */
void shader_code_free(struct shader_code *code);

/* Sets `error` to DP2_STATUS_INVALID and the formatted message. Returns false. */
__attribute__((format(printf, 2, 3))) bool shader_fail(struct dp2_error *error, const char *format, ...);
/* Sets `error` to DP2_STATUS_INVALID and the formatted message, after the disassembly of instruction `index` of `code`.
 * Returns false. */
__attribute__((format(printf, 4, 5))) bool shader_fail_at(struct dp2_error *error, const struct shader_code *code,
                                                          uint32_t index, const char *format, ...);
/* Sets `error` to DP2_STATUS_OUT_OF_MEMORY for a shader. Returns false. */
bool shader_fail_out_of_memory(struct dp2_error *error);

/* Returns the name of `model`, such as "ps_2_0". */
const char *shader_get_model_name(enum shader_model model);
/* Returns the name of `usage`, such as "texcoord", or NULL if `usage` is unknown. */
const char *shader_get_usage_name(unsigned usage);

/* Returns the number of registers that `model` has in `file`, or 0 if `file` is unknown. */
unsigned shader_get_register_count(enum shader_model model, unsigned file);
/* Returns the number of consecutive registers that operand `source` of `instruction` reads: 1 except for a matrix. */
unsigned shader_count_source_rows(const struct shader_instruction *instruction, unsigned source);

/* Returns true if `model` is ps_1_1 to ps_1_4. */
static inline bool shader_is_ps_1(enum shader_model model)
{
    return model >= SHADER_PS_1_1 && model <= SHADER_PS_1_4;
}

/* Returns the register channel that `source` reads for `channel`, 0 to 3. */
static inline unsigned shader_get_swizzled_channel(const struct shader_operand *source, unsigned channel)
{
    return source->swizzle >> 2 * channel & 3;
}

#endif
