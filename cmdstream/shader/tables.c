#include "shader/tables.h"

#include <assert.h>
#include <stdio.h>
#include <strings.h>

enum {
    VS = MODELS(VS_1_1, VS_3_0),
    VS2 = MODELS(VS_2_0, VS_3_0),
    PS = MODELS(PS_1_1, PS_3_0),
    PS1 = MODELS(PS_1_1, PS_1_4),
    PS11 = MODELS(PS_1_1, PS_1_3),
    PS12 = MODELS(PS_1_2, PS_1_3),
    PS14 = MODELS(PS_1_4, PS_1_4),
    PS2 = MODELS(PS_2_0, PS_3_0),
    PS2X = MODELS(PS_2_X, PS_3_0),
    SM3 = MODELS(VS_3_0, VS_3_0) | MODELS(PS_3_0, PS_3_0),
    ALL = VS | PS,
    STATIC_FLOW = VS2 | PS2X,
    DYNAMIC_FLOW = MODELS(VS_2_X, VS_3_0) | PS2X,
};

/* The first rows are in the order of the models. */
static const struct version_info versions[] = {
    {"vs_1_1", 0xFFFE0101, SHADER_VS_1_1},  {"vs_2_0", 0xFFFE0200, SHADER_VS_2_0},
    {"vs_2_x", 0xFFFE0201, SHADER_VS_2_X},  {"vs_3_0", 0xFFFE0300, SHADER_VS_3_0},
    {"ps_1_1", 0xFFFF0101, SHADER_PS_1_1},  {"ps_1_2", 0xFFFF0102, SHADER_PS_1_2},
    {"ps_1_3", 0xFFFF0103, SHADER_PS_1_3},  {"ps_1_4", 0xFFFF0104, SHADER_PS_1_4},
    {"ps_2_0", 0xFFFF0200, SHADER_PS_2_0},  {"ps_2_x", 0xFFFF0201, SHADER_PS_2_X},
    {"ps_3_0", 0xFFFF0300, SHADER_PS_3_0},  {"vs_1_0", 0xFFFE0100, SHADER_VS_1_1},
    {"ps_1_0", 0xFFFF0100, SHADER_PS_1_1},  {"vs_2_a", 0xFFFE0201, SHADER_VS_2_X},
    {"ps_2_a", 0xFFFF0201, SHADER_PS_2_X},  {"ps_2_b", 0xFFFF0201, SHADER_PS_2_X},
    {"vs_2_sw", 0xFFFE02FF, SHADER_VS_2_X}, {"vs_3_sw", 0xFFFE03FF, SHADER_VS_3_0},
};

static const struct opcode_info opcodes[] = {
    {"nop", SHADER_NOP, ALL, ""},
    {"mov", SHADER_MOV, ALL, "df"},
    {"add", SHADER_ADD, ALL, "dff"},
    {"sub", SHADER_SUB, ALL, "dff"},
    {"mad", SHADER_MAD, ALL, "dfff"},
    {"mul", SHADER_MUL, ALL, "dff"},
    {"rcp", SHADER_RCP, VS | PS2, "df"},
    {"rsq", SHADER_RSQ, VS | PS2, "df"},
    {"dp3", SHADER_DP3, ALL, "dff"},
    {"dp4", SHADER_DP4, VS | MODELS(PS_1_2, PS_3_0), "dff"},
    {"min", SHADER_MIN, VS | PS2, "dff"},
    {"max", SHADER_MAX, VS | PS2, "dff"},
    {"slt", SHADER_SLT, VS, "dff"},
    {"sge", SHADER_SGE, VS, "dff"},
    {"exp", SHADER_EXP, VS | PS2, "df"},
    {"log", SHADER_LOG, VS | PS2, "df"},
    {"lit", SHADER_LIT, VS, "df"},
    {"dst", SHADER_DST, VS, "dff"},
    {"lrp", SHADER_LRP, VS2 | PS, "dfff"},
    {"frc", SHADER_FRC, VS | PS2, "df"},
    {"m4x4", SHADER_M4X4, VS | PS2, "dff"},
    {"m4x3", SHADER_M4X3, VS | PS2, "dff"},
    {"m3x4", SHADER_M3X4, VS | PS2, "dff"},
    {"m3x3", SHADER_M3X3, VS | PS2, "dff"},
    {"m3x2", SHADER_M3X2, VS | PS2, "dff"},
    {"call", SHADER_CALL, STATIC_FLOW, "l"},
    {"callnz", SHADER_CALLNZ, STATIC_FLOW, "lb"},
    {"loop", SHADER_LOOP, VS2 | SM3, "Li"},
    {"ret", SHADER_RET, STATIC_FLOW, ""},
    {"endloop", SHADER_ENDLOOP, VS2 | SM3, ""},
    {"label", SHADER_LABEL, STATIC_FLOW, "l"},
    {"dcl", SHADER_DCL, VS | PS2, "D"},
    {"pow", SHADER_POW, VS2 | PS2, "dff"},
    {"crs", SHADER_CRS, VS2 | PS2, "dff"},
    {"sgn", SHADER_SGN, VS2, "dfff"},
    {"abs", SHADER_ABS, VS2 | PS2, "df"},
    {"nrm", SHADER_NRM, VS2 | PS2, "df"},
    {"sincos", SHADER_SINCOS, (VS2 | PS2) & ~SM3, "dfff"},
    {"sincos", SHADER_SINCOS, SM3, "df"},
    {"rep", SHADER_REP, STATIC_FLOW, "i"},
    {"endrep", SHADER_ENDREP, STATIC_FLOW, ""},
    {"if", SHADER_IF, STATIC_FLOW, "b"},
    {"if", SHADER_IFC, DYNAMIC_FLOW, "ff", .has_comparison = true},
    {"else", SHADER_ELSE, STATIC_FLOW, ""},
    {"endif", SHADER_ENDIF, STATIC_FLOW, ""},
    {"break", SHADER_BREAK, DYNAMIC_FLOW, ""},
    {"break", SHADER_BREAKC, DYNAMIC_FLOW, "ff", .has_comparison = true},
    {"mova", SHADER_MOVA, VS2, "af"},
    {"defb", SHADER_DEFB, STATIC_FLOW, "B", .literal_count = 1},
    {"defi", SHADER_DEFI, STATIC_FLOW, "I", .literal_count = 4},
    {"texcoord", SHADER_TEXCOORD, PS11, "t"},
    {"texcrd", SHADER_TEXCOORD, PS14, "df"},
    {"texkill", SHADER_TEXKILL, PS, "k"},
    {"texld", SHADER_TEX, PS2, "dfs"},
    {"texldp", SHADER_TEX, PS2, "dfs", .control = SHADER_TEXLD_PROJECT},
    {"texldb", SHADER_TEX, PS2, "dfs", .control = SHADER_TEXLD_BIAS},
    {"texld", SHADER_TEX, PS14, "df"},
    {"tex", SHADER_TEX, PS11, "t"},
    {"texbem", SHADER_TEXBEM, PS11, "tf"},
    {"texbeml", SHADER_TEXBEML, PS11, "tf"},
    {"texreg2ar", SHADER_TEXREG2AR, PS11, "tf"},
    {"texreg2gb", SHADER_TEXREG2GB, PS11, "tf"},
    {"texm3x2pad", SHADER_TEXM3X2PAD, PS11, "tf"},
    {"texm3x2tex", SHADER_TEXM3X2TEX, PS11, "tf"},
    {"texm3x3pad", SHADER_TEXM3X3PAD, PS11, "tf"},
    {"texm3x3tex", SHADER_TEXM3X3TEX, PS11, "tf"},
    {"texm3x3spec", SHADER_TEXM3X3SPEC, PS11, "tff"},
    {"texm3x3vspec", SHADER_TEXM3X3VSPEC, PS11, "tf"},
    {"expp", SHADER_EXPP, VS, "df"},
    {"logp", SHADER_LOGP, VS, "df"},
    {"cnd", SHADER_CND, PS1, "dfff"},
    {"def", SHADER_DEF, ALL, "F", .literal_count = 4},
    {"texreg2rgb", SHADER_TEXREG2RGB, PS12, "tf"},
    {"texdp3tex", SHADER_TEXDP3TEX, PS12, "tf"},
    {"texm3x2depth", SHADER_TEXM3X2DEPTH, MODELS(PS_1_3, PS_1_3), "tf"},
    {"texdp3", SHADER_TEXDP3, PS12, "tf"},
    {"texm3x3", SHADER_TEXM3X3, PS12, "tf"},
    {"texdepth", SHADER_TEXDEPTH, PS14, "d"},
    {"cmp", SHADER_CMP, MODELS(PS_1_2, PS_3_0), "dfff"},
    {"bem", SHADER_BEM, PS14, "dff"},
    {"dp2add", SHADER_DP2ADD, PS2, "dfff"},
    {"dsx", SHADER_DSX, PS2X, "df"},
    {"dsy", SHADER_DSY, PS2X, "df"},
    {"texldd", SHADER_TEXLDD, PS2X, "dfsff"},
    {"setp", SHADER_SETP, DYNAMIC_FLOW, "qff", .has_comparison = true},
    {"texldl", SHADER_TEXLDL, SM3, "dfs"},
    {"breakp", SHADER_BREAKP, DYNAMIC_FLOW, "p"},
    {"phase", SHADER_PHASE, PS14, ""},
};

static const struct register_info registers[] = {
    {"r", SHADER_FILE_TEMP, ALL, true},
    {"v", SHADER_FILE_INPUT, ALL, true},
    {"c", SHADER_FILE_FLOAT, ALL, true},
    {"a", SHADER_FILE_ADDRESS, VS, true},
    {"t", SHADER_FILE_TEXTURE, PS, true},
    {"oPos", SHADER_FILE_RASTER_OUT, ALL, .index = SHADER_OUT_POSITION},
    {"oFog", SHADER_FILE_RASTER_OUT, ALL, .index = SHADER_OUT_FOG},
    {"oPts", SHADER_FILE_RASTER_OUT, ALL, .index = SHADER_OUT_POINT_SIZE},
    {"oD", SHADER_FILE_COLOR_OUT, ALL, true},
    {"oT", SHADER_FILE_OUTPUT, ALL & ~SM3, true},
    {"o", SHADER_FILE_OUTPUT, SM3, true},
    {"i", SHADER_FILE_INTEGER, ALL, true},
    {"oC", SHADER_FILE_TARGET, ALL, true},
    {"oDepth", SHADER_FILE_DEPTH, ALL},
    {"s", SHADER_FILE_SAMPLER, ALL, true},
    {"b", SHADER_FILE_BOOLEAN, ALL, true},
    {"aL", SHADER_FILE_LOOP, ALL},
    {"vPos", SHADER_FILE_MISC, ALL, .index = SHADER_MISC_POSITION},
    {"vFace", SHADER_FILE_MISC, ALL, .index = SHADER_MISC_FACE},
    {"l", SHADER_FILE_LABEL, ALL, true},
    {"p", SHADER_FILE_PREDICATE, ALL, true},
};

/* clang-format off */
static const uint16_t register_counts[SHADER_FILE_COUNT][SHADER_MODEL_COUNT] = {
    /*                       vs 1_1  2_0  2_x   3_0  ps 1_1 1_2 1_3 1_4 2_0 2_x   3_0 */
    [SHADER_FILE_TEMP]       = { 12,  12,  32,   32,      2,  2,  2,  6, 32, 32,   32},
    [SHADER_FILE_INPUT]      = { 16,  16,  16,   16,      2,  2,  2,  2,  2,  2,   10},
    [SHADER_FILE_FLOAT]      = {8192,8192,8192,8192,      8,  8,  8,  8, 32, 32,  224},
    [SHADER_FILE_ADDRESS]    = {  1,   1,   1,    1,      4,  4,  4,  6,  8,  8,    0},
    [SHADER_FILE_RASTER_OUT] = {  3,   3,   3,    0,      0,  0,  0,  0,  0,  0,    0},
    [SHADER_FILE_COLOR_OUT]  = {  2,   2,   2,    0,      0,  0,  0,  0,  0,  0,    0},
    [SHADER_FILE_OUTPUT]     = {  8,   8,   8,   12,      0,  0,  0,  0,  0,  0,    0},
    [SHADER_FILE_INTEGER]    = {  0,  16,  16,   16,      0,  0,  0,  0,  0, 16,   16},
    [SHADER_FILE_TARGET]     = {  0,   0,   0,    0,      0,  0,  0,  0,  4,  4,    4},
    [SHADER_FILE_DEPTH]      = {  0,   0,   0,    0,      0,  0,  0,  0,  1,  1,    1},
    [SHADER_FILE_SAMPLER]    = {  0,   0,   0,    4,      0,  0,  0,  0, 16, 16,   16},
    [SHADER_FILE_BOOLEAN]    = {  0,  16,  16,   16,      0,  0,  0,  0,  0, 16,   16},
    [SHADER_FILE_LOOP]       = {  0,   1,   1,    1,      0,  0,  0,  0,  0,  0,    1},
    [SHADER_FILE_MISC]       = {  0,   0,   0,    0,      0,  0,  0,  0,  0,  0,    2},
    [SHADER_FILE_LABEL]      = {  0,2048,2048, 2048,      0,  0,  0,  0,  0,2048,2048},
    [SHADER_FILE_PREDICATE]  = {  0,   0,   1,    1,      0,  0,  0,  0,  0,  1,    1},
};
/* clang-format on */

const struct modifier_info shader_modifiers[SHADER_MODIFIER_COUNT] = {
    [SHADER_MOD_NONE] = {"", "", ALL},
    [SHADER_MOD_NEGATE] = {"-", "", ALL},
    [SHADER_MOD_BIAS] = {"", "_bias", PS1},
    [SHADER_MOD_BIAS_NEGATE] = {"-", "_bias", PS1},
    [SHADER_MOD_BX2] = {"", "_bx2", PS1},
    [SHADER_MOD_BX2_NEGATE] = {"-", "_bx2", PS1},
    [SHADER_MOD_COMPLEMENT] = {"1-", "", PS1},
    [SHADER_MOD_X2] = {"", "_x2", PS14},
    [SHADER_MOD_X2_NEGATE] = {"-", "_x2", PS14},
    [SHADER_MOD_DZ] = {"", "_dz", PS14},
    [SHADER_MOD_DW] = {"", "_dw", PS14},
    [SHADER_MOD_ABS] = {"", "_abs", SM3},
    [SHADER_MOD_ABS_NEGATE] = {"-", "_abs", SM3},
    [SHADER_MOD_NOT] = {"!", "", STATIC_FLOW},
};

const char *const shader_comparison_names[8] = {NULL, "gt", "eq", "ge", "lt", "ne", "le"};
const char *const shader_shift_names[16] = {NULL, "x2", "x4", "x8", [13] = "d8", "d4", "d2"};
const char *const shader_result_names[3] = {"sat", "pp", "centroid"};
const char *const shader_sampler_names[SHADER_SAMPLER_VOLUME + 1] = {[SHADER_SAMPLER_2D] = "2d", "cube", "volume"};
const char *const shader_usage_names[SHADER_USAGE_COUNT] = {
    "position", "blendweight", "blendindices", "normal", "psize", "texcoord", "tangent",
    "binormal", "tessfactor",  "positiont",    "color",  "fog",   "depth",    "sample",
};

const char *shader_get_model_name(enum shader_model model)
{
    assert(model < SHADER_MODEL_COUNT && versions[model].model == model);
    return versions[model].name;
}

const char *shader_get_usage_name(unsigned usage)
{
    return usage < SHADER_USAGE_COUNT ? shader_usage_names[usage] : NULL;
}

const struct version_info *shader_find_version_by_token(uint32_t token)
{
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        if (versions[i].token == token)
            return &versions[i];
    return NULL;
}

const struct version_info *shader_find_version_by_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        if (!strcmp(versions[i].name, name))
            return &versions[i];
    return NULL;
}

static const struct opcode_info *select_opcode_row(enum shader_model model, const struct opcode_info *found,
                                                   const struct opcode_info *row)
{
    return !found || is_model_in_set(model, row->models) ? row : found;
}

const struct opcode_info *shader_find_opcode(enum shader_model model, unsigned opcode, unsigned control)
{
    bool is_comparison = control < COUNT_OF(shader_comparison_names) && shader_comparison_names[control];
    const struct opcode_info *found = NULL;
    for (const struct opcode_info *row = opcodes; row < opcodes + COUNT_OF(opcodes); row++)
        if (row->opcode == opcode && (row->has_comparison ? is_comparison : row->control == control))
            found = select_opcode_row(model, found, row);
    return found;
}

const struct opcode_info *shader_find_opcode_by_name(enum shader_model model, const char *name, bool has_comparison)
{
    const struct opcode_info *found = NULL;
    for (const struct opcode_info *row = opcodes; row < opcodes + COUNT_OF(opcodes); row++)
        if (row->has_comparison == has_comparison && !strcmp(row->name, name))
            found = select_opcode_row(model, found, row);
    return found;
}

struct name_suggestion shader_suggest_opcode(const char *name)
{
    struct name_suggestion suggestion = {.input = name};
    for (const struct opcode_info *row = opcodes; row < opcodes + COUNT_OF(opcodes); row++)
        name_suggestion_add_candidate(&suggestion, row->name);
    return suggestion.distance > 0 ? suggestion : (struct name_suggestion){0};
}

const struct register_info *shader_find_register(enum shader_model model, unsigned file, unsigned index)
{
    for (const struct register_info *row = registers; row < registers + COUNT_OF(registers); row++)
        if (row->file == file && is_model_in_set(model, row->models) && (row->numbered || row->index == index))
            return row;
    return NULL;
}

const struct register_info *shader_find_register_by_name(const char *name, size_t length)
{
    for (const struct register_info *row = registers; row < registers + COUNT_OF(registers); row++)
        if (strlen(row->name) == length && !strncasecmp(row->name, name, length))
            return row;
    return NULL;
}

unsigned shader_get_register_count(enum shader_model model, unsigned file)
{
    assert(model < SHADER_MODEL_COUNT);
    return file < SHADER_FILE_COUNT ? register_counts[file][model] : 0;
}

void shader_format_register(enum shader_model model, enum shader_file file, unsigned index,
                            char name[SHADER_NAME_BYTES])
{
    const struct register_info *info = shader_find_register(model, file, index);
    if (info && info->numbered)
        snprintf(name, SHADER_NAME_BYTES, "%s%u", info->name, index);
    else
        snprintf(name, SHADER_NAME_BYTES, "%s", info ? info->name : "?");
}

unsigned shader_count_source_rows(const struct shader_instruction *instruction, unsigned source)
{
    static const uint8_t rows[] = {
        [SHADER_M4X4] = 4, [SHADER_M4X3] = 3, [SHADER_M3X4] = 4, [SHADER_M3X3] = 3, [SHADER_M3X2] = 2};
    unsigned opcode = instruction->opcode;
    return source == 1 && opcode >= SHADER_M4X4 && opcode <= SHADER_M3X2 ? rows[opcode] : 1;
}
