#include "shader/tokens.h"

#include <assert.h>

enum {
    RELATIVE_BIT = 1 << 13,
    PREDICATED_BIT = 1 << 28,
    COISSUED_BIT = 1 << 30,
    /* Register types 11 to 13 are banks 1 to 3 of the float constants. */
    BANK_FILE_BASE = 10,
    BANK_SIZE = MAX_REGISTER_INDEX + 1,
    /* Shader model 1 has no instruction lengths, and no address register token. */
    SM1_MODELS = MODELS(VS_1_1, VS_1_1) | MODELS(PS_1_1, PS_1_4),
};

static const uint32_t PARAMETER_BIT = 1u << 31;

uint32_t shader_get_word(const struct token_reader *reader, uint32_t index)
{
    uint32_t word = 0;
    if (index < reader->word_count)
        memcpy(&word, reader->bytes + 4 * (size_t)index, 4);
    return word;
}

/* Returns zeros past the end, so that each instruction needs only one bounds check. */
static uint32_t read_word(struct token_reader *reader)
{
    return shader_get_word(reader, reader->next_index++);
}

bool shader_read_version(struct token_reader *reader, const void *bytes, size_t size, struct dp2_error *error)
{
    if (size > SHADER_MAX_BYTES)
        return shader_fail(error, "the shader exceeds the size limit of %d bytes", SHADER_MAX_BYTES);
    if (size < 4)
        return shader_fail(error, "the shader has no version token");
    *reader = (struct token_reader){.bytes = bytes, .word_count = (uint32_t)(size / 4), .error = error};
    uint32_t token = read_word(reader);
    reader->version = shader_find_version_by_token(token);
    return reader->version || shader_fail(error, "0x%08x is not a shader version from 1.0 to 3.0", token);
}

static uint8_t get_register_file(uint32_t token)
{
    return (token >> 28 & 7) | (token >> 8 & 0x18);
}

/* Returns an error message, or NULL on success. */
static const char *read_operand(struct token_reader *reader, bool is_dest, struct shader_operand *operand)
{
    enum shader_model model = reader->version->model;
    uint32_t token = read_word(reader);
    *operand = (struct shader_operand){.file = get_register_file(token), .index = token & MAX_REGISTER_INDEX};
    int bank = operand->file - BANK_FILE_BASE;
    if (bank > 0 && bank < SHADER_SOFTWARE_FLOATS / BANK_SIZE) {
        operand->file = SHADER_FILE_FLOAT;
        operand->index += bank * BANK_SIZE;
    }
    if (token & RELATIVE_BIT) {
        operand->relative = true;
        operand->relative_file = SHADER_FILE_ADDRESS;
        if (!is_model_in_set(model, SM1_MODELS)) {
            uint32_t address = read_word(reader);
            operand->relative_file = get_register_file(address);
            operand->relative_channel = operand->relative_file == SHADER_FILE_LOOP ? 0 : address >> 16 & 3;
        }
        if (operand->relative_file != SHADER_FILE_ADDRESS && operand->relative_file != SHADER_FILE_LOOP)
            return "only a0 and aL can index a register";
    }
    if (!(token & PARAMETER_BIT))
        return "an operand is missing";
    if (!shader_find_register(model, operand->file, operand->index))
        return "an operand has an unknown register type";
    unsigned modifier_bits = token >> 24 & 15;
    if (!is_dest) {
        operand->swizzle = token >> 16 & 0xFF;
        operand->modifier = modifier_bits;
        return modifier_bits < SHADER_MODIFIER_COUNT ? NULL : "a source has an unknown modifier";
    }
    operand->mask = token >> 16 & 15;
    operand->result = token >> 20 & 7;
    operand->shift = (int8_t)((int)(modifier_bits ^ 8) - 8);
    if (!operand->mask)
        return "the write mask is empty";
    return !modifier_bits || shader_shift_names[modifier_bits] ? NULL : "the destination has an unknown shift";
}

static const char *read_operands(struct token_reader *reader, const struct opcode_info *info,
                                 struct shader_instruction *instruction)
{
    if (info->opcode == SHADER_DCL) {
        uint32_t token = read_word(reader);
        instruction->usage = token & 31;
        instruction->usage_index = token >> 16 & 15;
        instruction->sampler_type = token >> 27 & 15;
        if (instruction->usage >= SHADER_USAGE_COUNT || instruction->sampler_type > SHADER_SAMPLER_VOLUME)
            return "the usage or sampler type is unknown";
    }
    instruction->has_dest = opcode_has_dest(info);
    instruction->source_count = (uint8_t)(strlen(info->operand_roles) - instruction->has_dest);
    const char *error_message = instruction->has_dest ? read_operand(reader, true, &instruction->dest) : NULL;
    if (!error_message && instruction->predicated)
        error_message = read_operand(reader, false, &instruction->predicate);
    for (unsigned i = 0; !error_message && i < instruction->source_count; i++)
        error_message = read_operand(reader, false, &instruction->sources[i]);
    for (unsigned i = 0; i < info->literal_count; i++)
        instruction->values[i] = read_word(reader);
    return error_message;
}

bool shader_read_instruction(struct token_reader *reader, struct shader_instruction *instruction)
{
    uint32_t start = reader->next_index;
    if (start >= reader->word_count)
        return shader_fail(reader->error, "the shader has no end token");
    uint32_t token = read_word(reader);
    *instruction = (struct shader_instruction){.word_offset = start, .opcode = token & 0xFFFF};
    if (instruction->opcode == SHADER_END)
        return true;
    if (instruction->opcode == SHADER_COMMENT) {
        instruction->values[0] = token >> 16 & MAX_COMMENT_WORDS;
        reader->next_index += instruction->values[0];
        return reader->next_index <= reader->word_count ||
               shader_fail(reader->error, "word %u: the comment is truncated", start);
    }

    enum shader_model model = reader->version->model;
    instruction->control = token >> 16 & 0xFF;
    instruction->predicated = token & PREDICATED_BIT;
    instruction->coissued = token & COISSUED_BIT;
    const struct opcode_info *info = shader_find_opcode(model, instruction->opcode, instruction->control);
    if (!info || token & PARAMETER_BIT)
        return shader_fail(reader->error, "word %u: 0x%08x is not an instruction (opcode %u)", start, token,
                           instruction->opcode);
    const char *error_message = read_operands(reader, info, instruction);
    if (reader->next_index > reader->word_count)
        error_message = "the instruction is truncated";
    if (!error_message && !is_model_in_set(model, SM1_MODELS) && (token >> 24 & 15) != reader->next_index - start - 1)
        error_message = "the length field does not match the operand count";
    return !error_message || shader_fail(reader->error, "word %u, `%s`: %s", start, info->name, error_message);
}

static uint32_t encode_register(unsigned file, unsigned index)
{
    assert(index < (file == SHADER_FILE_FLOAT ? SHADER_SOFTWARE_FLOATS : BANK_SIZE));
    file = index < BANK_SIZE ? file : BANK_FILE_BASE + index / BANK_SIZE;
    return PARAMETER_BIT | (file & 7) << 28 | (file & 0x18) << 8 | index % BANK_SIZE;
}

static uint32_t *write_operand(enum shader_model model, const struct shader_operand *operand, bool is_dest,
                               uint32_t *out)
{
    uint32_t fields = is_dest ? operand->mask | operand->result << 4 | (operand->shift & 15) << 8
                              : operand->swizzle | operand->modifier << 8;
    *out++ = encode_register(operand->file, operand->index) | (operand->relative ? RELATIVE_BIT : 0) | fields << 16;
    if (operand->relative && !is_model_in_set(model, SM1_MODELS)) {
        uint32_t swizzle =
            operand->relative_file == SHADER_FILE_LOOP ? IDENTITY_SWIZZLE : operand->relative_channel * 0x55;
        *out++ = encode_register(operand->relative_file, 0) | swizzle << 16;
    }
    return out;
}

unsigned shader_encode_instruction(enum shader_model model, const struct shader_instruction *instruction,
                                   uint32_t words[MAX_INSTRUCTION_WORDS])
{
    uint32_t *out = words + 1;
    if (instruction->opcode == SHADER_DCL)
        *out++ = PARAMETER_BIT | instruction->sampler_type << 27 | instruction->usage_index << 16 | instruction->usage;
    if (instruction->has_dest)
        out = write_operand(model, &instruction->dest, true, out);
    if (instruction->predicated)
        out = write_operand(model, &instruction->predicate, false, out);
    for (unsigned i = 0; i < instruction->source_count; i++)
        out = write_operand(model, &instruction->sources[i], false, out);
    for (unsigned i = 0; i < shader_find_opcode(model, instruction->opcode, instruction->control)->literal_count; i++)
        *out++ = instruction->values[i];

    unsigned count = (unsigned)(out - words);
    assert(count <= MAX_INSTRUCTION_WORDS);
    words[0] = instruction->opcode | instruction->control << 16 | (instruction->predicated ? PREDICATED_BIT : 0) |
               (instruction->coissued ? COISSUED_BIT : 0) |
               (is_model_in_set(model, SM1_MODELS) ? 0 : (count - 1) << 24);
    return count;
}
