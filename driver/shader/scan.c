/* Collects the registers, semantics and constants that a shader uses. */
#include "shader/shader_private.h"

#include <string.h>

/* The semantics that registers have before model 3, and the slots that those take in every model. */
static const struct fixed_semantic {
    uint8_t usage, count, slot;
    uint8_t output_file, first_output;
} fixed_semantics[] = {
    {DP2_USAGE_COLOR, 2, HAL_SLOT_DIFFUSE, SHADER_FILE_COLOR_OUT},
    {DP2_USAGE_TEXCOORD, 8, HAL_SLOT_TEXCOORD0, SHADER_FILE_OUTPUT},
    {DP2_USAGE_FOG, 1, HAL_SLOT_FOG, SHADER_FILE_RASTER_OUT, SHADER_OUT_FOG},
    {DP2_USAGE_POSITION, 1, HAL_SLOT_POSITION, SHADER_FILE_RASTER_OUT, SHADER_OUT_POSITION},
    {DP2_USAGE_PSIZE, 1, HAL_SLOT_POINT_SIZE, SHADER_FILE_RASTER_OUT, SHADER_OUT_POINT_SIZE},
};

enum { FIXED_SEMANTICS = sizeof fixed_semantics / sizeof *fixed_semantics };

static uint8_t get_default_slot(unsigned usage, unsigned usage_index)
{
    for (const struct fixed_semantic *row = fixed_semantics; row < fixed_semantics + FIXED_SEMANTICS; row++)
        if (row->usage == usage && usage_index < row->count)
            return row->slot + usage_index;
    return NO_SLOT;
}

static void add_semantic(struct shader_semantics *list, unsigned usage, unsigned usage_index,
                         struct shader_operand operand)
{
    assert(list->count < SHADER_MAX_SEMANTICS);
    list->items[list->count++] = (struct shader_semantic){.usage = usage,
                                                          .usage_index = usage_index,
                                                          .file = operand.file,
                                                          .index = operand.index,
                                                          .mask = operand.mask,
                                                          .slot = get_default_slot(usage, usage_index)};
}

static void add_registers(struct shader_semantics *list, unsigned usage, unsigned file, unsigned first,
                          uint32_t used_mask)
{
    for (; used_mask; used_mask &= used_mask - 1) {
        unsigned i = __builtin_ctz(used_mask);
        add_semantic(list, usage, i, (struct shader_operand){.file = file, .index = first + i, .mask = 15});
    }
}

static void add_undeclared_semantics(struct shader *shader)
{
    struct shader_info *info = &shader->info;
    const uint32_t *used_registers = shader->used_registers;
    if (info->code.model < SHADER_VS_3_0) {
        /* An unwritten oD0 is white, and must be output. */
        shader->used_registers[SHADER_FILE_COLOR_OUT] |= 1;
        for (const struct fixed_semantic *row = fixed_semantics; row < fixed_semantics + FIXED_SEMANTICS; row++)
            add_registers(&info->outputs, row->usage, row->output_file, row->first_output,
                          used_registers[row->output_file] >> row->first_output & ((1u << row->count) - 1));
    } else if (info->code.stage == SHADER_PIXEL && info->code.model < SHADER_PS_3_0) {
        add_registers(&info->inputs, DP2_USAGE_COLOR, SHADER_FILE_INPUT, 0, used_registers[SHADER_FILE_INPUT]);
        add_registers(&info->inputs, DP2_USAGE_TEXCOORD, SHADER_FILE_TEXTURE, 0, used_registers[SHADER_FILE_TEXTURE]);
    }
}

static bool add_declaration(struct shader_info *info, uint32_t index, struct dp2_error *error)
{
    const struct shader_instruction *dcl = &info->code.instructions[index];
    bool has_usage = info->code.stage == SHADER_VERTEX || info->code.model == SHADER_PS_3_0;
    if (!has_usage || (dcl->dest.file != SHADER_FILE_INPUT && dcl->dest.file != SHADER_FILE_OUTPUT))
        return true;
    struct shader_semantics *list = dcl->dest.file == SHADER_FILE_INPUT ? &info->inputs : &info->outputs;
    if (list->count == SHADER_MAX_SEMANTICS)
        return shader_fail_at(error, &info->code, index, "more than %d usages are declared", SHADER_MAX_SEMANTICS);
    add_semantic(list, dcl->usage, dcl->usage_index, dcl->dest);
    return true;
}

/* Coordinate slots are assigned first, since fixed function can copy any element of a transformed vertex into one. */
static bool assign_pixel_input_slots(struct shader_semantics *inputs, struct dp2_error *error)
{
    uint32_t used_slots = 1 << HAL_SLOT_DIFFUSE | 1 << HAL_SLOT_SPECULAR | 1 << HAL_SLOT_FOG;
    for (unsigned i = 0; i < inputs->count; i++)
        if (inputs->items[i].slot < HAL_SLOT_FOG)
            used_slots |= 1u << inputs->items[i].slot;
    for (unsigned i = 0; i < inputs->count; i++) {
        struct shader_semantic *input = &inputs->items[i];
        if (input->slot < HAL_SLOT_FOG)
            continue;
        input->slot = __builtin_ctz(~used_slots);
        if (input->slot == HAL_VARYING_SLOTS)
            return shader_fail(error, "`dcl_%s%u v%u` exceeds the limit of %d usages besides the two colours",
                               shader_get_usage_name(input->usage), input->usage_index, input->index,
                               HAL_VARYING_SLOTS - 3);
        used_slots |= 1u << input->slot;
    }
    return true;
}

static bool assign_input_slots(struct shader *shader, struct dp2_error *error)
{
    struct shader_semantics *inputs = &shader->info.inputs;
    if (shader->info.code.stage == SHADER_VERTEX) {
        for (unsigned i = 0; i < inputs->count; i++)
            inputs->items[i].slot = inputs->items[i].index;
        for (unsigned i = 0; i < SHADER_INPUTS; i++)
            memset(shader->input_slots[i], (int)i, 4);
        return true;
    }
    if (!assign_pixel_input_slots(inputs, error))
        return false;
    memset(shader->input_slots, NO_SLOT, sizeof shader->input_slots);
    for (const struct shader_semantic *input = inputs->items; input < inputs->items + inputs->count; input++)
        for (unsigned channel = 0; channel < 4 && input->file == SHADER_FILE_INPUT; channel++)
            if (input->mask >> channel & 1 || shader->input_slots[input->index][channel] == NO_SLOT)
                shader->input_slots[input->index][channel] = input->slot;
    return true;
}

static void mark_registers_used(struct shader *shader, const struct shader_operand *operand, unsigned rows)
{
    if (operand->index < 32)
        shader->used_registers[operand->file] |= ((1u << rows) - 1) << operand->index;
    if (operand->file == SHADER_FILE_FLOAT && operand->relative)
        shader->indexes_floats = true;
}

bool shader_samples_own_stage(unsigned opcode)
{
    static const uint8_t opcodes[] = {SHADER_TEX,        SHADER_TEXBEM,      SHADER_TEXBEML,     SHADER_TEXREG2AR,
                                      SHADER_TEXREG2GB,  SHADER_TEXREG2RGB,  SHADER_TEXDP3TEX,   SHADER_TEXM3X2TEX,
                                      SHADER_TEXM3X3TEX, SHADER_TEXM3X3SPEC, SHADER_TEXM3X3VSPEC};
    return opcode <= UINT8_MAX && memchr(opcodes, (int)opcode, sizeof opcodes);
}

/* Returns the slots of the `inputs` in the `channel_mask` of the register of `operand`. */
static uint16_t find_input_slots(const struct shader_semantics *inputs, const struct shader_operand *operand,
                                 unsigned channel_mask)
{
    uint16_t slots = 0;
    for (const struct shader_semantic *input = inputs->items; input < inputs->items + inputs->count; input++)
        if (input->file == operand->file && input->index == operand->index && input->mask & channel_mask)
            slots |= 1u << input->slot;
    return slots;
}

/* Returns the slots of a pixel shader's colour inputs, and of the inputs that a `_centroid` instruction names. */
static uint16_t find_centroid_slots(const struct shader_info *info)
{
    uint16_t slots = 0;
    for (unsigned i = 0; i < info->inputs.count; i++)
        if (info->inputs.items[i].usage == DP2_USAGE_COLOR)
            slots |= 1u << info->inputs.items[i].slot;
    for (uint32_t i = 0; i < info->code.count; i++) {
        const struct shader_instruction *instruction = &info->code.instructions[i];
        if (!instruction->has_dest || !(instruction->dest.result & SHADER_RESULT_CENTROID))
            continue;
        if (instruction->opcode == SHADER_DCL)
            slots |= find_input_slots(&info->inputs, &instruction->dest, instruction->dest.mask);
        else if (instruction->source_count)
            slots |= find_input_slots(&info->inputs, &instruction->sources[0], 15);
    }
    return slots;
}

/* Renumbers `operand` if it is an integer or boolean constant. Returns false if its map is full. */
static bool renumber_operand(struct shader_info *info, struct shader_operand *operand)
{
    _Static_assert(SHADER_INTEGERS == SHADER_BOOLEANS, "the maps have one type");
    if (operand->file != SHADER_FILE_INTEGER && operand->file != SHADER_FILE_BOOLEAN)
        return true;
    struct shader_register_map *map = operand->file == SHADER_FILE_INTEGER ? &info->integer_map : &info->boolean_map;
    uint16_t index = 0;
    while (index < map->count && map->registers[index] != operand->index)
        index++;
    if (index == SHADER_INTEGERS)
        return false;
    map->count += index == map->count;
    map->registers[index] = operand->index;
    operand->index = index;
    return true;
}

/* Renumbers the flow constants of a software shader, so that its variant key is no larger than any other. */
static bool renumber_flow_constants(struct shader_info *info, struct dp2_error *error)
{
    for (uint32_t i = 0; i < info->code.count; i++) {
        struct shader_instruction *instruction = &info->code.instructions[i];
        bool fits = !instruction->has_dest || renumber_operand(info, &instruction->dest);
        for (unsigned s = 0; fits && s < instruction->source_count; s++)
            fits = renumber_operand(info, &instruction->sources[s]);
        if (!fits)
            return shader_fail_at(error, &info->code, i,
                                  "the shader exceeds the limit of %d different registers of this type",
                                  SHADER_INTEGERS);
    }
    return true;
}

bool shader_gather_info(struct shader *shader, struct dp2_error *error)
{
    struct shader_info *info = &shader->info;
    if (info->code.is_software && !renumber_flow_constants(info, error))
        return false;
    for (uint32_t i = 0; i < info->code.count; i++) {
        const struct shader_instruction *instruction = &info->code.instructions[i];
        unsigned index = instruction->dest.index;
        switch (instruction->opcode) {
        case SHADER_DEF: shader->info.floats[index] = instruction->values; continue;
        case SHADER_DEFI: shader->integers[index] = instruction->values; continue;
        case SHADER_DEFB: shader->booleans[index] = instruction->values; continue;
        case SHADER_DCL:
            if (!add_declaration(info, i, error))
                return false;
            if (instruction->dest.file == SHADER_FILE_SAMPLER)
                continue;
        }
        if (instruction->has_dest)
            mark_registers_used(shader, &instruction->dest, 1);
        for (unsigned s = 0; s < instruction->source_count; s++)
            mark_registers_used(shader, &instruction->sources[s], shader_count_source_rows(instruction, s));
        if (shader_is_ps_1(info->code.model) && shader_samples_own_stage(instruction->opcode))
            shader->used_registers[SHADER_FILE_SAMPLER] |= 1u << index;
    }
    info->sampler_mask = shader->used_registers[SHADER_FILE_SAMPLER];
    info->target_mask = shader->used_registers[SHADER_FILE_TARGET] | (info->code.stage == SHADER_PIXEL);
    add_undeclared_semantics(shader);
    if (!assign_input_slots(shader, error))
        return false;
    if (info->code.stage == SHADER_PIXEL)
        info->centroid_slots = find_centroid_slots(info);
    return true;
}
