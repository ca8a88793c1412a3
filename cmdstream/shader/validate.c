#include "shader/validate.h"

#include "shader/tables.h"

#define FILE_BIT(name) (1u << SHADER_FILE_##name)

struct checker {
    const struct shader_code *code;
    struct dp2_error *error;
    uint32_t index;
    uint16_t declared[SHADER_FILE_COUNT]; /* a bit for each register */
};

#define REJECT(checker, ...) shader_fail_at((checker)->error, (checker)->code, (checker)->index, __VA_ARGS__)

/* Returns the register files allowed for `role`, a letter of opcode_info.operand_roles. */
static unsigned get_allowed_files(const struct shader_code *code, char role, unsigned opcode)
{
    unsigned textures = code->stage == SHADER_PIXEL ? FILE_BIT(TEXTURE) : 0;
    bool writes_file_3 =
        code->model == SHADER_VS_1_1 ? opcode == SHADER_MOV : is_model_in_set(code->model, MODELS(PS_1_1, PS_1_3));
    switch (role) {
    case 'd':
        return FILE_BIT(TEMP) | FILE_BIT(RASTER_OUT) | FILE_BIT(COLOR_OUT) | FILE_BIT(OUTPUT) | FILE_BIT(TARGET) |
               FILE_BIT(DEPTH) | (writes_file_3 ? FILE_BIT(ADDRESS) : 0);
    case 'D':
        return FILE_BIT(INPUT) | FILE_BIT(SAMPLER) | FILE_BIT(MISC) | textures |
               (code->model == SHADER_VS_3_0 ? FILE_BIT(OUTPUT) : 0);
    case 'f': return FILE_BIT(TEMP) | FILE_BIT(INPUT) | FILE_BIT(FLOAT) | FILE_BIT(MISC) | FILE_BIT(LOOP) | textures;
    case 'k': return FILE_BIT(TEMP) | FILE_BIT(INPUT) | textures;
    case 'a': return FILE_BIT(ADDRESS);
    case 't': return textures;
    case 'F': return FILE_BIT(FLOAT);
    case 'I':
    case 'i': return FILE_BIT(INTEGER);
    case 'B': return FILE_BIT(BOOLEAN);
    case 'b': return FILE_BIT(BOOLEAN) | FILE_BIT(PREDICATE);
    case 'q':
    case 'p': return FILE_BIT(PREDICATE);
    case 's': return FILE_BIT(SAMPLER);
    case 'l': return FILE_BIT(LABEL);
    default: return FILE_BIT(LOOP);
    }
}

/* Excludes vertex inputs: in DirectX 8 their declaration is outside the shader. */
static unsigned get_files_requiring_dcl(enum shader_model model)
{
    if (model == SHADER_VS_3_0)
        return FILE_BIT(OUTPUT) | FILE_BIT(SAMPLER);
    return model >= SHADER_PS_2_0 ? FILE_BIT(INPUT) | FILE_BIT(TEXTURE) | FILE_BIT(SAMPLER) | FILE_BIT(MISC) : 0;
}

static bool allows_relative_addressing(enum shader_model model, char role, const struct shader_operand *operand)
{
    bool uses_loop_counter = operand->relative_file == SHADER_FILE_LOOP;
    if (role == 'd')
        return model == SHADER_VS_3_0 && operand->file == SHADER_FILE_OUTPUT && uses_loop_counter;
    if (role != 'f')
        return false;
    if (operand->file == SHADER_FILE_INPUT)
        return model == SHADER_VS_3_0 || (model == SHADER_PS_3_0 && uses_loop_counter);
    return operand->file == SHADER_FILE_FLOAT &&
           (model <= SHADER_VS_3_0 || (model == SHADER_PS_3_0 && uses_loop_counter));
}

static bool check_register(struct checker *checker, char role, const struct shader_operand *operand, unsigned rows)
{
    const struct shader_code *code = checker->code;
    unsigned last = operand->index + (operand->relative ? 0 : rows - 1);
    char name[SHADER_NAME_BYTES];
    shader_format_register(code->model, operand->file, last, name);
    bool is_software_flow =
        code->is_software && (operand->file == SHADER_FILE_INTEGER || operand->file == SHADER_FILE_BOOLEAN);
    if (last >=
        (is_software_flow ? SHADER_SOFTWARE_FLOW_CONSTANTS : shader_get_register_count(code->model, operand->file)))
        return REJECT(checker, "this model has no register %s", name);
    if (!(get_allowed_files(code, role, code->instructions[checker->index].opcode) >> operand->file & 1))
        return REJECT(checker, "%s is not a valid register type for this operand", name);
    if (operand->relative)
        return allows_relative_addressing(code->model, role, operand) ||
               REJECT(checker, "%s does not support this relative addressing mode", name);
    if (!(get_files_requiring_dcl(code->model) >> operand->file & 1))
        return true;
    if (role == 'D')
        checker->declared[operand->file] |= 1 << operand->index;
    return checker->declared[operand->file] >> last & 1 || REJECT(checker, "%s is not declared", name);
}

static bool check_source(struct checker *checker, char role, const struct shader_operand *source, unsigned rows)
{
    if (!check_register(checker, role, source, rows))
        return false;
    if (!is_model_in_set(checker->code->model, shader_modifiers[source->modifier].models))
        return REJECT(checker, "this model does not support the source modifier `%sr%s`",
                      shader_modifiers[source->modifier].prefix, shader_modifiers[source->modifier].suffix);
    bool is_condition = role == 'b' || role == 'p';
    bool modifier_applies = source->modifier == SHADER_MOD_NOT ? is_condition : role == 'f' || !source->modifier;
    return modifier_applies || REJECT(checker, "the source modifier does not apply to this operand type");
}

/* Checks that the rows of a texm instruction use consecutive stages. */
static bool check_matrix_rows(struct checker *checker, const struct shader_instruction *instruction)
{
    unsigned pad_opcode = SHADER_TEXM3X3PAD, pad_count = 2;
    switch (instruction->opcode) {
    case SHADER_TEXM3X2TEX:
    case SHADER_TEXM3X2DEPTH:
        pad_opcode = SHADER_TEXM3X2PAD;
        pad_count = 1;
        break;
    case SHADER_TEXM3X3:
    case SHADER_TEXM3X3TEX:
    case SHADER_TEXM3X3SPEC:
    case SHADER_TEXM3X3VSPEC: break;
    default: return true;
    }
    for (unsigned distance = 1; distance <= pad_count; distance++)
        if (distance > checker->index || (instruction - distance)->opcode != pad_opcode ||
            (instruction - distance)->dest.index + distance != instruction->dest.index)
            return REJECT(checker, "the instruction must follow %s for the preceding %s",
                          pad_count == 1 ? "texm3x2pad" : "texm3x3pad", pad_count == 1 ? "stage" : "two stages");
    return true;
}

static bool check_instruction(struct checker *checker, const struct shader_instruction *instruction)
{
    enum shader_model model = checker->code->model;
    const struct opcode_info *info = shader_find_opcode(model, instruction->opcode, instruction->control);
    if (!is_model_in_set(model, info->models))
        return REJECT(checker, "this model does not support the instruction");
    if (instruction->coissued && !shader_is_ps_1(model))
        return REJECT(checker, "only ps_1_1 to ps_1_4 can co-issue");
    if (instruction->coissued && (checker->index == 0 || instruction[-1].coissued))
        return REJECT(checker, "a co-issued instruction must follow one that is not co-issued");
    if (instruction->dest.shift && !shader_is_ps_1(model))
        return REJECT(checker, "only ps_1_1 to ps_1_4 can scale a result");

    if (model == SHADER_PS_3_0 && instruction->opcode == SHADER_DCL && instruction->dest.file == SHADER_FILE_INPUT &&
        instruction->usage == DP2_USAGE_POSITION && instruction->usage_index == 0)
        return REJECT(checker, "usage position0 is not a valid input; use vPos");

    const char *role = info->operand_roles;
    if (instruction->predicated && !check_source(checker, 'p', &instruction->predicate, 1))
        return false;
    if (instruction->predicated && !(instruction->has_dest && strchr("daqk", *role)))
        return REJECT(checker, "the instruction cannot be predicated");
    if (instruction->has_dest && !check_register(checker, *role++, &instruction->dest, 1))
        return false;
    for (unsigned i = 0; i < instruction->source_count; i++)
        if (!check_source(checker, role[i], &instruction->sources[i], shader_count_source_rows(instruction, i)))
            return false;
    return check_matrix_rows(checker, instruction);
}

bool shader_check_instructions(const struct shader_code *code, struct dp2_error *error)
{
    struct checker checker = {.code = code, .error = error};
    for (; checker.index < code->count; checker.index++)
        if (!check_instruction(&checker, &code->instructions[checker.index]))
            return false;
    return true;
}
