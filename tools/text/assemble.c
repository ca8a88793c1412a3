#include "text/assembler.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

/* The disassembler's output always assembles to far less than MAX_EXPANSION_RATIO times its size. */
enum { MAX_EXPANSION_RATIO = 16, MAX_SOURCE_ENTRIES = 1 << 20 };

struct source_map_entry {
    uint64_t record_index;
    int64_t token_offset;
    uint32_t line;
};

void add_source_map_entry(struct assembler *assembler, int64_t token_offset)
{
    struct source_map *source_map = assembler->source->source_map;
    size_t entry_count = source_map ? source_map->entries.size / sizeof(struct source_map_entry) : 0;
    struct source_map_entry entry = {assembler->record_count, token_offset,
                                     entry_count < MAX_SOURCE_ENTRIES ? assembler->statement.line : 0};
    if (source_map && entry_count <= MAX_SOURCE_ENTRIES)
        byte_buffer_append(&source_map->entries, &entry, sizeof entry);
}

uint32_t source_map_get_line(const struct source_map *source_map, uint64_t record_index, int64_t token_offset)
{
    const struct source_map_entry *entries = (const struct source_map_entry *)source_map->entries.bytes;
    size_t low = 0, high = source_map->entries.size / sizeof *entries;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct source_map_entry *entry = &entries[middle];
        if (entry->record_index < record_index ||
            (entry->record_index == record_index && entry->token_offset <= token_offset))
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? entries[low - 1].line : 0;
}

static bool fail_with_error(struct assembler *assembler, const struct dp2_error *cause)
{
    assert(cause->status != DP2_STATUS_OK);
    if (!assembler->lexer.failed) {
        lexer_fail_at(&assembler->lexer, assembler->statement, "%s", cause->message);
        assembler->lexer.error->status = cause->status;
    }
    return false;
}

bool fail_out_of_memory(struct assembler *assembler)
{
    struct dp2_error error;
    dp2_fail_out_of_memory(&error);
    return fail_with_error(assembler, &error);
}

void *add_to_map(struct assembler *assembler, struct hash_map *map, uint64_t key, size_t bytes)
{
    struct dp2_error error;
    void *value = handle_map_add(map, key, bytes, &error);
    if (!value)
        fail_with_error(assembler, &error);
    return value;
}

static bool check_size_limits(struct assembler *assembler, uint64_t record_bytes)
{
    const struct text_source *source = assembler->source;
    uint64_t limit = source->max_memory,
             spooled_bytes = source->spooled ? MAX_EXPANSION_RATIO * (uint64_t)source->length : 0;
    uint64_t charged_bytes = assembler->output_bytes > spooled_bytes ? assembler->output_bytes - spooled_bytes : 0;
    struct dp2_error error;
    if (record_bytes > CAPTURE_MAX_RECORD_BYTES)
        dp2_fail(&error, DP2_STATUS_TOO_LARGE, "a record of %" PRIu64 " bytes exceeds the limit of 1 GiB",
                 record_bytes);
    else if (limit && charged_bytes + record_bytes > limit)
        dp2_fail(&error, DP2_STATUS_TOO_LARGE,
                 "the records need %" PRIu64 " bytes, which exceeds the memory limit of %" PRIu64 " bytes",
                 charged_bytes + record_bytes, limit);
    else
        return true;
    return fail_with_error(assembler, &error);
}

bool check_capacity(struct assembler *assembler, const struct byte_buffer *out, uint64_t count)
{
    return out->failed ? fail_out_of_memory(assembler) : check_size_limits(assembler, out->size + count);
}

bool reserve_record(struct assembler *assembler, uint64_t payload_bytes)
{
    if (assembler->lexer.failed || !check_size_limits(assembler, payload_bytes))
        return false;
    assembler->output_bytes += CAPTURE_RECORD_HEADER_BYTES + payload_bytes;
    assembler->record_count++;
    return true;
}

bool emit_record(struct assembler *assembler, const struct capture_record *record)
{
    /* capture_writer_finish reports a write error. */
    return reserve_record(assembler,
                          (uint64_t)capture_field_bytes(record->tag) + record->data_bytes + record->vertex_bytes) &&
           capture_write(assembler->writer, record);
}

static bool assemble_version(struct assembler *assembler)
{
    struct lexeme location = assembler->lexer.current;
    uint32_t version;
    return parse_value(assembler, DP2_TYPE_UNSIGNED, 4, "the version", &version) &&
           (version == TEXT_FORM_VERSION ||
            lexer_fail_at(&assembler->lexer, location, "unsupported text form version %" PRIu32 "; expected %d",
                          version, TEXT_FORM_VERSION));
}

/* Consumes a record's keyword and subkeyword, and returns its layout, or NULL if there is none. */
static const struct record_layout *accept_record_keyword(struct lexer *lexer)
{
    const struct record_layout *layout = record_layouts;
    while (layout->keyword && !lexer_accept_word(lexer, layout->keyword))
        layout++;
    if (!layout->subkeyword)
        return layout->keyword ? layout : NULL;
    if (lexer_accept_word(lexer, "colour"))
        return layout;
    struct name_suggestion suggestion = {.input = lexer->word};
    for (; layout->subkeyword; layout++) {
        if (lexer_accept_word(lexer, layout->subkeyword))
            return layout;
        name_suggestion_add_candidate(&suggestion, layout->subkeyword);
    }
    lexer_fail_expected_name(lexer, suggestion, "color, depth, stencil or result");
    return NULL;
}

static const struct {
    const char *keyword;
    bool (*assemble)(struct assembler *assembler);
} statements[] = {{"dp2s", assemble_version},
                  {"vertices", assemble_vertices},
                  {"quad", assemble_quad},
                  {"bytes", assemble_bytes},
                  {"record", assemble_raw_record}};

static struct name_suggestion suggest_keyword(const char *word)
{
    struct name_suggestion suggestion = {.input = dp2_skip_name_prefix(word)};
    for (size_t i = 0; i < sizeof statements / sizeof *statements; i++)
        name_suggestion_add_candidate(&suggestion, statements[i].keyword);
    for (const struct record_layout *layout = record_layouts; layout->keyword; layout++)
        name_suggestion_add_candidate(&suggestion, layout->keyword);
    for (unsigned opcode = 0; opcode <= UINT8_MAX; opcode++)
        if (dp2_tokens[opcode].name)
            name_suggestion_add_candidate(&suggestion, dp2_tokens[opcode].name);
    return suggestion;
}

static bool assemble_statement(struct assembler *assembler)
{
    struct lexer *lexer = &assembler->lexer;
    uint8_t opcode;
    if (lexer_is_at(lexer, LEXEME_WORD) && dp2_find_token(lexer->word, &opcode)) {
        lexer_advance(lexer);
        return assemble_token(assembler, opcode);
    }
    for (size_t i = 0; i < sizeof statements / sizeof *statements; i++)
        if (lexer_accept_word(lexer, statements[i].keyword))
            return statements[i].assemble(assembler);
    const struct record_layout *layout = accept_record_keyword(lexer);
    if (!layout)
        return lexer_fail_expected_name(lexer, suggest_keyword(lexer->word),
                                        "a record such as surface, context or expect, or a token such as RENDERSTATE");
    return layout->body == BODY_COMMANDS ? assemble_call(assembler, layout) : assemble_record(assembler, layout);
}

static void assemble_statements(struct assembler *assembler)
{
    struct lexer *lexer = &assembler->lexer;
    lexer_skip_lines(lexer);
    if (lexer_is_at(lexer, LEXEME_END))
        lexer_fail_expected(lexer, "a capture in the text form");
    for (; !lexer_is_at(lexer, LEXEME_END); lexer_skip_lines(lexer)) {
        assembler->statement = lexer->current;
        if (!assemble_statement(assembler))
            return;
        if (!lexer_is_at(lexer, LEXEME_LINE_END) && !lexer_is_at(lexer, LEXEME_END))
            lexer_fail_expected(lexer, "the end of the line");
    }
    finish_call(assembler);
    HASH_MAP_FOR_EACH(const struct surface_info, info, &assembler->surfaces)
        check_images_written(assembler, info);
    if (assembler->source->source_map && assembler->source->source_map->entries.failed)
        fail_out_of_memory(assembler);
}

bool text_assemble(const struct text_source *source, struct capture_writer *writer, struct dp2_error *error)
{
    struct assembler assembler = {.source = source, .writer = writer};
    lexer_init(&assembler.lexer, source->text, source->length, error);
    assemble_statements(&assembler);
    byte_buffer_free(&assembler.body);
    byte_buffer_free(&assembler.pending.commands);
    byte_buffer_free(&assembler.pending.vertices);
    hash_map_clear(&assembler.surfaces);
    hash_map_clear(&assembler.contexts);
    return !assembler.lexer.failed;
}
