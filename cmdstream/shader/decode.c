#include "shader/tokens.h"
#include "shader/validate.h"

#include <stdlib.h>

/* Counts the instructions, and stores them if there is an array. */
static bool read_instructions(struct token_reader reader, struct shader_code *code)
{
    struct shader_instruction instruction;
    for (code->count = 0; shader_read_instruction(&reader, &instruction);) {
        if (instruction.opcode == SHADER_END)
            return true;
        if (instruction.opcode == SHADER_COMMENT)
            continue;
        if (code->count == SHADER_MAX_INSTRUCTIONS)
            return shader_fail(reader.error, "the shader exceeds the limit of %d instructions",
                               SHADER_MAX_INSTRUCTIONS);
        if (code->instructions)
            code->instructions[code->count] = instruction;
        code->count++;
    }
    return false;
}

bool shader_decode(const void *bytes, size_t size, struct shader_code *code, struct dp2_error *error)
{
    *code = (struct shader_code){0};
    struct token_reader reader;
    if (!shader_read_version(&reader, bytes, size, error) || !read_instructions(reader, code))
        return false;
    code->model = reader.version->model;
    code->is_software = (reader.version->token & 0xFF) == 0xFF;
    code->stage = code->model <= SHADER_VS_3_0 ? SHADER_VERTEX : SHADER_PIXEL;
    code->instructions = calloc(code->count + 1, sizeof *code->instructions);
    if (!code->instructions)
        return shader_fail_out_of_memory(error);
    if (read_instructions(reader, code) && shader_check_instructions(code, error) && shader_link_flow(code, error))
        return true;
    shader_code_free(code);
    return false;
}

void shader_code_free(struct shader_code *code)
{
    free(code->instructions);
    *code = (struct shader_code){0};
}
