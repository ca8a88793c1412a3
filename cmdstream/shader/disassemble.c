#include "shader/tokens.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { COMMENT_WORDS_PER_LINE = 8, INDENT = 4 };

__attribute__((format(printf, 2, 3))) static void append_text(char line[SHADER_LINE_BYTES], const char *format, ...)
{
    size_t length = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, SHADER_LINE_BYTES - length, format, arguments);
    va_end(arguments);
}

static void append_register(char *line, enum shader_model model, const struct shader_operand *operand)
{
    char name[SHADER_NAME_BYTES];
    shader_format_register(model, operand->file, operand->index, name);
    append_text(line, "%s", name);
    if (operand->relative && operand->relative_file == SHADER_FILE_LOOP)
        append_text(line, "[aL]");
    else if (operand->relative)
        append_text(line, "[a0.%c]", "xyzw"[operand->relative_channel]);
}

static void append_dest(char *line, enum shader_model model, const struct shader_operand *dest)
{
    append_register(line, model, dest);
    if (dest->mask == FULL_MASK)
        return;
    append_text(line, ".");
    for (unsigned channel = 0; channel < 4; channel++)
        if (dest->mask >> channel & 1)
            append_text(line, "%c", "xyzw"[channel]);
}

static void append_source(char *line, enum shader_model model, const struct shader_operand *source)
{
    assert(source->modifier < SHADER_MODIFIER_COUNT);
    append_text(line, "%s", shader_modifiers[source->modifier].prefix);
    append_register(line, model, source);
    append_text(line, "%s", shader_modifiers[source->modifier].suffix);
    if (source->swizzle == IDENTITY_SWIZZLE)
        return;
    append_text(line, ".");
    unsigned channel_count = source->swizzle == shader_get_swizzled_channel(source, 0) * 0x55 ? 1 : 4;
    for (unsigned channel = 0; channel < channel_count; channel++)
        append_text(line, "%c", "xyzw"[shader_get_swizzled_channel(source, channel)]);
}

/* Appends the shortest decimal that parses to the same float, or the bits of a NaN, infinity or denormal. */
static void append_float(char *line, uint32_t bits)
{
    unsigned exponent = bits >> 23 & 0xFF;
    if (exponent == 0xFF || (exponent == 0 && bits << 1)) {
        append_text(line, "0x%08x", bits);
        return;
    }
    float value;
    memcpy(&value, &bits, sizeof value);
    char text[32];
    for (int digits = 6; digits <= 9; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtof(text, NULL) == value)
            break;
    }
    append_text(line, "%s", text);
}

static void append_literal(char *line, unsigned opcode, uint32_t value)
{
    if (opcode == SHADER_DEF)
        append_float(line, value);
    else if (opcode == SHADER_DEFB && value <= 1)
        append_text(line, "%s", value ? "true" : "false");
    else
        append_text(line, "%d", (int32_t)value);
}

static void append_declaration(char *line, enum shader_model model, const struct shader_instruction *dcl)
{
    assert(dcl->usage < SHADER_USAGE_COUNT && dcl->sampler_type <= SHADER_SAMPLER_VOLUME);
    if (dcl->dest.file == SHADER_FILE_SAMPLER) {
        if (shader_sampler_names[dcl->sampler_type])
            append_text(line, "_%s", shader_sampler_names[dcl->sampler_type]);
        return;
    }
    bool has_usage = model <= SHADER_VS_3_0 || (model == SHADER_PS_3_0 && dcl->dest.file == SHADER_FILE_INPUT);
    if (has_usage || dcl->usage || dcl->usage_index)
        append_text(line, "_%s", shader_usage_names[dcl->usage]);
    if (dcl->usage_index)
        append_text(line, "%u", dcl->usage_index);
}

void shader_format_instruction(enum shader_model model, const struct shader_instruction *instruction,
                               char text[SHADER_LINE_BYTES])
{
    const struct opcode_info *info = shader_find_opcode(model, instruction->opcode, instruction->control);
    text[0] = 0;
    if (instruction->coissued)
        append_text(text, "+");
    if (instruction->predicated) {
        append_text(text, "(");
        append_source(text, model, &instruction->predicate);
        append_text(text, ") ");
    }
    append_text(text, "%s", info->name);
    if (info->has_comparison)
        append_text(text, "_%s", shader_comparison_names[instruction->control]);
    if (instruction->opcode == SHADER_DCL)
        append_declaration(text, model, instruction);
    if (instruction->has_dest) {
        if (instruction->dest.shift)
            append_text(text, "_%s", shader_shift_names[instruction->dest.shift & 15]);
        for (unsigned bit = 0; bit < COUNT_OF(shader_result_names); bit++)
            if (instruction->dest.result >> bit & 1)
                append_text(text, "_%s", shader_result_names[bit]);
        append_text(text, " ");
        append_dest(text, model, &instruction->dest);
    }
    for (unsigned i = 0; i < instruction->source_count; i++) {
        append_text(text, "%s", i || instruction->has_dest ? ", " : " ");
        append_source(text, model, &instruction->sources[i]);
    }
    for (unsigned i = 0; i < info->literal_count; i++) {
        append_text(text, ", ");
        append_literal(text, instruction->opcode, instruction->values[i]);
    }
}

/* If `text` is NULL, only the length is computed. */
struct listing {
    char *text;
    size_t length;
    unsigned depth;
};

static void add_line(struct listing *listing, const char *line)
{
    size_t indent = (size_t)INDENT * (listing->depth < SHADER_MAX_NESTING ? listing->depth : SHADER_MAX_NESTING);
    size_t length = indent + strlen(line) + 1;
    if (listing->text)
        snprintf(listing->text + listing->length, length + 1, "%*s%s\n", (int)indent, "", line);
    listing->length += length;
}

static void add_comment(struct listing *listing, const struct token_reader *reader,
                        const struct shader_instruction *comment)
{
    char line[SHADER_LINE_BYTES] = "comment";
    for (uint32_t i = 0; i < comment->values[0]; i++) {
        if (i && i % COMMENT_WORDS_PER_LINE == 0) {
            add_line(listing, line);
            snprintf(line, sizeof line, "+comment");
        }
        append_text(line, " %08x", shader_get_word(reader, comment->word_offset + 1 + i));
    }
    add_line(listing, line);
}

static bool list_instructions(struct listing *listing, struct token_reader reader)
{
    add_line(listing, reader.version->name);
    struct shader_instruction instruction;
    while (shader_read_instruction(&reader, &instruction)) {
        if (instruction.opcode == SHADER_END)
            return true;
        if (instruction.opcode == SHADER_COMMENT) {
            add_comment(listing, &reader, &instruction);
            continue;
        }
        char line[SHADER_LINE_BYTES];
        shader_format_instruction(reader.version->model, &instruction, line);
        listing->depth -= listing->depth && closes_block(instruction.opcode);
        add_line(listing, line);
        listing->depth += opens_block(instruction.opcode);
    }
    return false;
}

char *shader_disassemble(const void *bytes, size_t size, struct dp2_error *error)
{
    struct token_reader reader;
    struct listing measured = {0};
    if (!shader_read_version(&reader, bytes, size, error) || !list_instructions(&measured, reader))
        return NULL;
    struct listing listing = {.text = malloc(measured.length + 1)};
    if (listing.text)
        list_instructions(&listing, reader);
    else
        shader_fail_out_of_memory(error);
    return listing.text;
}
