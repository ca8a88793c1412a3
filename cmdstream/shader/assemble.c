#include "byte_buffer.h"
#include "shader/tokens.h"

#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_LINE = 1024, MAX_WORD = 48 };

struct assembler {
    const struct version_info *version;
    struct dp2_error *error;
    const char *cursor; /* in the current line, after normalize_line */
    struct byte_buffer words;
    size_t comment_offset; /* byte offset of the token that `+comment` extends, or 0 */
};

static bool emit_word(struct assembler *as, uint32_t word)
{
    assert(as->words.size <= SHADER_MAX_BYTES);
    if (as->words.size == SHADER_MAX_BYTES)
        return shader_fail(as->error, "the shader exceeds the size limit of %d bytes", SHADER_MAX_BYTES);
    byte_buffer_append(&as->words, &word, sizeof word);
    return !as->words.failed || shader_fail_out_of_memory(as->error);
}

static char peek_char(struct assembler *as)
{
    as->cursor += strspn(as->cursor, " ");
    return *as->cursor;
}

static bool accept_char(struct assembler *as, char c)
{
    bool found = peek_char(as) == c;
    as->cursor += found;
    return found;
}

static bool fail_expected(struct assembler *as, const char *expected)
{
    if (!peek_char(as))
        return shader_fail(as->error, "expected %s at the end of the line", expected);
    return shader_fail(as->error, "expected %s at `%.24s`", expected, as->cursor);
}

/* Parses letters, digits and `extra_characters`. Truncates a word that is longer than any valid name. */
static void parse_word(struct assembler *as, const char *extra_characters, char word[MAX_WORD])
{
    size_t length = 0;
    for (peek_char(as); *as->cursor && (isalnum(*as->cursor) || strchr(extra_characters, *as->cursor)); as->cursor++)
        if (length < MAX_WORD - 1)
            word[length++] = *as->cursor;
    word[length] = 0;
}

static int find_name(const char *const *names, size_t count, const char *name, size_t length)
{
    for (size_t i = 0; i < count; i++)
        if (names[i] && strlen(names[i]) == length && !strncmp(names[i], name, length))
            return (int)i;
    return -1;
}

#define FIND_NAME(names, name, length) find_name(names, COUNT_OF(names), name, length)

static void add_candidates(struct name_suggestion *suggestion, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (names[i])
            name_suggestion_add_candidate(suggestion, names[i]);
}

static struct name_suggestion suggest_suffix(const char *mnemonic, const char *suffix)
{
    struct name_suggestion suggestion = {.input = suffix};
    add_candidates(&suggestion, shader_result_names, COUNT_OF(shader_result_names));
    if (strcmp(mnemonic, "dcl") == 0) {
        add_candidates(&suggestion, shader_usage_names, COUNT_OF(shader_usage_names));
        add_candidates(&suggestion, shader_sampler_names, COUNT_OF(shader_sampler_names));
    }
    return suggestion;
}

static bool parse_integer(struct assembler *as, int base, long long min, long long max, const char *expected,
                          uint32_t *value)
{
    char *end;
    long long number = strtoll(as->cursor, &end, base);
    if (end == as->cursor || number < min || number > max)
        return fail_expected(as, expected);
    as->cursor = end;
    *value = (uint32_t)number;
    return true;
}

static bool parse_index_term(struct assembler *as, struct shader_operand *operand)
{
    uint32_t number = 0;
    bool has_banks = operand->file == SHADER_FILE_FLOAT && as->version->model <= SHADER_VS_3_0;
    if (!parse_integer(as, 10, 0, (has_banks ? SHADER_SOFTWARE_FLOATS - 1 : MAX_REGISTER_INDEX) - operand->index,
                       has_banks ? "a register number below 8192" : "a register number below 2048", &number))
        return false;
    operand->index += number;
    return true;
}

/* Returns the number of channel letters, or 0 on an error. */
static unsigned parse_channels(struct assembler *as, unsigned channels[4])
{
    static const char letters[] = "xyzwrgba";
    size_t count = strspn(as->cursor, letters);
    if (count < 1 || count > 4 || isalnum(as->cursor[count]))
        return fail_expected(as, "one to four of x, y, z, w or r, g, b, a");
    for (size_t i = 0; i < 4; i++)
        channels[i] = (strchr(letters, as->cursor[i < count ? i : count - 1]) - letters) % 4;
    as->cursor += count;
    return (unsigned)count;
}

/* Parses a sum of numbers and at most one address register. */
static bool parse_subscript(struct assembler *as, struct shader_operand *operand)
{
    do {
        if (isdigit(peek_char(as))) {
            if (!parse_index_term(as, operand))
                return false;
            continue;
        }
        bool is_loop = !strncmp(as->cursor, "al", 2);
        if (operand->relative || (!is_loop && strncmp(as->cursor, "a0", 2) != 0))
            return fail_expected(as, operand->relative ? "a number" : "a number, a0 or aL");
        as->cursor += 2;
        unsigned channels[4] = {0};
        if (accept_char(as, '.') && !parse_channels(as, channels))
            return false;
        if (as->version->model == SHADER_VS_1_1 && (is_loop || channels[0]))
            return shader_fail(as->error, "only a0.x can index a register in vs_1_1");
        operand->relative = true;
        operand->relative_file = is_loop ? SHADER_FILE_LOOP : SHADER_FILE_ADDRESS;
        operand->relative_channel = channels[0];
    } while (accept_char(as, '+'));
    return accept_char(as, ']') || fail_expected(as, "`]`");
}

static bool parse_register(struct assembler *as, struct shader_operand *operand)
{
    size_t length = 0;
    for (peek_char(as); isalpha(as->cursor[length]);)
        length++;
    const struct register_info *info = shader_find_register_by_name(as->cursor, length);
    if (!info || !is_model_in_set(as->version->model, info->models))
        return fail_expected(as, "a register");
    as->cursor += length;
    operand->file = info->file;
    operand->index = info->index;
    operand->swizzle = IDENTITY_SWIZZLE;
    operand->mask = FULL_MASK;
    return !info->numbered || peek_char(as) == '[' || parse_index_term(as, operand);
}

static bool parse_dest(struct assembler *as, struct shader_operand *dest)
{
    if (!parse_register(as, dest) || (accept_char(as, '[') && !parse_subscript(as, dest)))
        return false;
    if (!accept_char(as, '.'))
        return true;
    unsigned channels[4] = {0}, count = parse_channels(as, channels);
    dest->mask = 0;
    for (unsigned i = 0; i < count; i++) {
        if (dest->mask >> channels[i])
            return shader_fail(as->error, "a write mask must list each channel at most once, in the order x, y, z, w");
        dest->mask |= 1 << channels[i];
    }
    return count;
}

static bool set_modifier(struct assembler *as, const char *prefix, const char *suffix, struct shader_operand *source)
{
    const char *canonical_suffix = !strcmp(suffix, "_db") ? "_dz" : !strcmp(suffix, "_da") ? "_dw" : suffix;
    for (source->modifier = 0; source->modifier < SHADER_MODIFIER_COUNT; source->modifier++) {
        const struct modifier_info *info = &shader_modifiers[source->modifier];
        if (!strcmp(info->prefix, prefix) && !strcmp(info->suffix, canonical_suffix))
            return true;
    }
    return shader_fail(as->error, "unknown source modifier `%sr%s`", prefix, suffix);
}

static bool parse_source(struct assembler *as, struct shader_operand *source)
{
    const char *prefix = accept_char(as, '-') ? "-" : accept_char(as, '!') ? "!" : accept_char(as, '1') ? "1-" : "";
    if (prefix[0] == '1' && !accept_char(as, '-'))
        return fail_expected(as, "`-`");
    if (!parse_register(as, source))
        return false;
    /* Microsoft's tools and manuals order the subscript, modifier and swizzle in different ways. */
    char suffix[MAX_WORD] = "";
    for (bool swizzled = false;;) {
        unsigned channels[4] = {0};
        if (accept_char(as, '[')) {
            if (!parse_subscript(as, source))
                return false;
        } else if (!suffix[0] && peek_char(as) == '_') {
            parse_word(as, "_", suffix);
        } else if (!swizzled && accept_char(as, '.')) {
            if (!parse_channels(as, channels))
                return false;
            source->swizzle = channels[0] | channels[1] << 2 | channels[2] << 4 | channels[3] << 6;
            swizzled = true;
        } else {
            return set_modifier(as, prefix, suffix, source);
        }
    }
}

static bool parse_literal(struct assembler *as, unsigned opcode, uint32_t *value)
{
    peek_char(as);
    if (!strncmp(as->cursor, "0x", 2))
        return parse_integer(as, 16, 0, UINT32_MAX, "up to eight hexadecimal digits", value);
    if (opcode == SHADER_DEF) {
        char *end;
        float number = strtof(as->cursor, &end);
        if (end == as->cursor || !isfinite(number))
            return fail_expected(as, "a finite number, or its bits after 0x");
        as->cursor = end + (*end == 'f');
        memcpy(value, &number, sizeof number);
        return true;
    }
    *value = !strncmp(as->cursor, "true", 4);
    if (opcode == SHADER_DEFB && (*value || !strncmp(as->cursor, "false", 5))) {
        as->cursor += *value ? 4 : 5;
        return true;
    }
    return parse_integer(as, 10, INT32_MIN, INT32_MAX, opcode == SHADER_DEFB ? "true or false" : "an integer", value);
}

static bool apply_declaration_suffix(struct shader_instruction *dcl, const char *suffix)
{
    int type = FIND_NAME(shader_sampler_names, suffix, strlen(suffix));
    if (type >= 0) {
        dcl->sampler_type = type;
        return true;
    }
    size_t letters = strcspn(suffix, "0123456789");
    char *end;
    unsigned long index = strtoul(suffix + letters, &end, 10);
    int usage = FIND_NAME(shader_usage_names, suffix, letters);
    dcl->usage = usage;
    dcl->usage_index = index;
    return usage >= 0 && index < 16 && !*end;
}

/* Parses a mnemonic, and applies its suffixes to `instruction`. */
static const struct opcode_info *parse_mnemonic(struct assembler *as, struct shader_instruction *instruction)
{
    char name[MAX_WORD];
    parse_word(as, "", name);
    if (!name[0]) {
        fail_expected(as, "an instruction");
        return NULL;
    }
    while (accept_char(as, '_')) {
        char word[MAX_WORD];
        parse_word(as, "", word);
        size_t length = strlen(word);
        int comparison = FIND_NAME(shader_comparison_names, word, length);
        int shift = FIND_NAME(shader_shift_names, word, length);
        int result = FIND_NAME(shader_result_names, word, length);
        if (comparison >= 0) {
            instruction->control = comparison;
        } else if (shift >= 0) {
            instruction->dest.shift = (int8_t)((shift ^ 8) - 8);
        } else if (result >= 0) {
            instruction->dest.result |= 1 << result;
        } else if (strcmp(name, "dcl") != 0 || !apply_declaration_suffix(instruction, word)) {
            shader_fail(as->error, "`%s` has no suffix `_%s`%s", name, word, suggest_suffix(name, word).hint);
            return NULL;
        }
    }
    const struct opcode_info *info = shader_find_opcode_by_name(as->version->model, name, instruction->control);
    if (!info)
        shader_fail(as->error, "unknown instruction `%s`%s%s", name, instruction->control ? " with a comparison" : "",
                    shader_suggest_opcode(name).hint);
    else if (!opcode_has_dest(info) && (instruction->dest.shift || instruction->dest.result))
        shader_fail(as->error, "`%s` has no destination, so it takes no result modifier", name);
    else
        return info;
    return NULL;
}

static bool parse_operands(struct assembler *as, const struct opcode_info *info, struct shader_instruction *instruction)
{
    assert(strlen(info->operand_roles) <= 1 + SHADER_MAX_SOURCES && info->literal_count <= 4);
    instruction->has_dest = opcode_has_dest(info);
    size_t register_count = strlen(info->operand_roles), count = register_count + info->literal_count;
    for (size_t i = 0; i < count; i++) {
        if (!peek_char(as))
            return shader_fail(as->error, "`%s` takes %u operands, not %u", info->name, (unsigned)count, (unsigned)i);
        if (i && !accept_char(as, ','))
            return fail_expected(as, "a comma");
        bool parsed;
        if (i >= register_count)
            parsed = parse_literal(as, info->opcode, &instruction->values[i - register_count]);
        else if (i == 0 && instruction->has_dest)
            parsed = parse_dest(as, &instruction->dest);
        else
            parsed = parse_source(as, &instruction->sources[instruction->source_count++]);
        if (!parsed)
            return false;
    }
    return true;
}

static bool assemble_instruction(struct assembler *as, bool coissued)
{
    assert(as->version);
    struct shader_instruction instruction = {.coissued = coissued, .predicated = accept_char(as, '(')};
    if (instruction.predicated &&
        !(parse_source(as, &instruction.predicate) && (accept_char(as, ')') || fail_expected(as, "`)`"))))
        return false;
    const struct opcode_info *info = parse_mnemonic(as, &instruction);
    if (!info || !parse_operands(as, info, &instruction))
        return false;
    instruction.opcode = info->opcode;
    instruction.control |= info->control;

    uint32_t words[MAX_INSTRUCTION_WORDS];
    unsigned count = shader_encode_instruction(as->version->model, &instruction, words);
    for (unsigned i = 0; i < count; i++)
        if (!emit_word(as, words[i]))
            return false;
    as->comment_offset = 0;
    return true;
}

static bool assemble_comment(struct assembler *as, bool is_continuation)
{
    if (!is_continuation) {
        as->comment_offset = as->words.size;
        if (!emit_word(as, SHADER_COMMENT))
            return false;
    } else if (!as->comment_offset) {
        return shader_fail(as->error, "`+comment` must follow a `comment` line");
    }
    while (peek_char(as)) {
        uint32_t word = 0;
        if ((as->words.size - as->comment_offset) / 4 > MAX_COMMENT_WORDS)
            return shader_fail(as->error, "the comment exceeds the limit of %d words", MAX_COMMENT_WORDS);
        if (!parse_integer(as, 16, 0, UINT32_MAX, "up to eight hexadecimal digits", &word) || !emit_word(as, word))
            return false;
        *(uint32_t *)(as->words.bytes + as->comment_offset) += 1 << 16;
    }
    return true;
}

static bool assemble_version(struct assembler *as)
{
    const char *start = as->cursor;
    char name[MAX_WORD];
    parse_word(as, "_.", name);
    for (char *dot; (dot = strchr(name, '.'));)
        *dot = '_';
    as->version = shader_find_version_by_name(name);
    if (as->version)
        return emit_word(as, as->version->token);
    as->cursor = start;
    return fail_expected(as, "a version from vs_1_1 to ps_3_0");
}

static bool assemble_statement(struct assembler *as)
{
    if (!as->version)
        return assemble_version(as);
    bool has_plus_prefix = accept_char(as, '+');
    if (peek_char(as) && !strncmp(as->cursor, "comment", 7) && !isalnum(as->cursor[7])) {
        as->cursor += 7;
        return assemble_comment(as, has_plus_prefix);
    }
    return assemble_instruction(as, has_plus_prefix);
}

/* Copies `text` without its comment as printable lower-case ASCII, which is safe to classify and to quote. */
static bool normalize_line(const char *text, const char *end, char line[MAX_LINE], struct dp2_error *error)
{
    size_t length = 0;
    for (; text < end && *text != ';' && !(*text == '/' && text + 1 < end && text[1] == '/'); text++) {
        unsigned char c = *text == '\t' || *text == '\r' ? ' ' : *text;
        if (c < ' ' || c > '~')
            return shader_fail(error, "byte 0x%02x is allowed only in a comment; expected printable ASCII", c);
        if (length == MAX_LINE - 1)
            return shader_fail(error, "the line is longer than %d characters", MAX_LINE - 1);
        line[length++] = (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
    }
    line[length] = 0;
    return true;
}

static bool assemble_lines(struct assembler *as, const char *text, const char *end, char line[MAX_LINE])
{
    for (unsigned line_number = 1; text < end; line_number++) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));
        as->cursor = line;
        if (!normalize_line(text, newline ? newline : end, line, as->error) ||
            (peek_char(as) && !assemble_statement(as)) ||
            (peek_char(as) && !fail_expected(as, "the end of the line"))) {
            as->error->line = line_number;
            return false;
        }
        text = newline ? newline + 1 : end;
    }
    return as->version ? emit_word(as, SHADER_END) : shader_fail(as->error, "the shader has no version line");
}

uint32_t *shader_assemble(const char *text, size_t length, size_t *word_count, struct dp2_error *error)
{
    char line[MAX_LINE] = "";
    struct assembler as = {.error = error};
    size_t byte_order_mark = length >= 3 && !memcmp(text, "\xEF\xBB\xBF", 3) ? 3 : 0;
    if (!assemble_lines(&as, text + byte_order_mark, text + length, line)) {
        byte_buffer_free(&as.words);
        return NULL;
    }
    *word_count = as.words.size / 4;
    return (uint32_t *)as.words.bytes;
}
