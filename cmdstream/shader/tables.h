/* The instructions, registers and modifiers of each shader model, and their assembly names. */
#ifndef SHADER_TABLES_H
#define SHADER_TABLES_H

#include "name_suggestion.h"
#include "shader_text.h"

#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
/* A bit mask of the models from `first` to `last`. */
#define MODELS(first, last) ((2u << SHADER_##last) - (1u << SHADER_##first))

enum { IDENTITY_SWIZZLE = 0xE4, FULL_MASK = 15 };

/* Returns true if `model` is in the bit mask `models`. */
static inline bool is_model_in_set(enum shader_model model, unsigned models)
{
    return models >> model & 1;
}

struct version_info {
    const char *name;
    uint32_t token;
    enum shader_model model;
};

/* Returns the version of the version `token`, or NULL if it is unsupported. */
const struct version_info *shader_find_version_by_token(uint32_t token);
/* Returns the version with the lower-case `name`, or NULL if it is unsupported. */
const struct version_info *shader_find_version_by_name(const char *name);

struct opcode_info {
    const char *name;
    uint16_t opcode, models;
    /* A letter for each operand. Destinations: d any, a the address, q the predicate, t a texture register, k what
     * texkill tests, D declared, F I B a constant being defined. Sources: f floats, s a sampler, i an integer, p the
     * predicate, b a boolean or the predicate, l a label, L the loop counter. */
    const char *operand_roles;
    uint8_t control;
    bool has_comparison;   /* the control is a comparison */
    uint8_t literal_count; /* 32-bit words after the operands */
};

/* Returns the row for `opcode` and `control`, or NULL. Prefers a row that `model` supports, but returns others too. */
const struct opcode_info *shader_find_opcode(enum shader_model model, unsigned opcode, unsigned control);
/* Returns the row for the lower-case `name` and `has_comparison`, or NULL. Prefers a row that `model` supports. */
const struct opcode_info *shader_find_opcode_by_name(enum shader_model model, const char *name, bool has_comparison);
/* Returns the mnemonic nearest to `name`, or no hint if `name` is one. */
struct name_suggestion shader_suggest_opcode(const char *name);

/* Returns true if the first operand of `info` is a destination. */
static inline bool opcode_has_dest(const struct opcode_info *info)
{
    return info->operand_roles[0] && strchr("daqtkDFIB", info->operand_roles[0]);
}

/* Returns true if `opcode` starts a block, as `else` does too. */
static inline bool opens_block(unsigned opcode)
{
    return opcode == SHADER_IF || opcode == SHADER_IFC || opcode == SHADER_ELSE || opcode == SHADER_LOOP ||
           opcode == SHADER_REP;
}

/* Returns true if `opcode` ends a block, as `else` does too. */
static inline bool closes_block(unsigned opcode)
{
    return opcode == SHADER_ELSE || opcode == SHADER_ENDIF || opcode == SHADER_ENDLOOP || opcode == SHADER_ENDREP;
}

struct register_info {
    const char *name;
    uint8_t file;
    uint16_t models;
    bool numbered;
    uint8_t index; /* of a register that is not numbered */
};

/* Returns the row for register `index` of `file` in `model`, or NULL. Does not check the range of a numbered
 * register. */
const struct register_info *shader_find_register(enum shader_model model, unsigned file, unsigned index);
/* Returns the row for the `length` characters of `name`, in any letter case, or NULL. */
const struct register_info *shader_find_register_by_name(const char *name, size_t length);

struct modifier_info {
    const char *prefix, *suffix;
    uint16_t models;
};

/* Indexed by the value in the bytecode. A name is NULL if the value is invalid. */
extern const struct modifier_info shader_modifiers[SHADER_MODIFIER_COUNT];
extern const char *const shader_comparison_names[8];
extern const char *const shader_shift_names[16];
extern const char *const shader_result_names[3]; /* by bit */
extern const char *const shader_sampler_names[SHADER_SAMPLER_VOLUME + 1];
extern const char *const shader_usage_names[SHADER_USAGE_COUNT];

#endif
