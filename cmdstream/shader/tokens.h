/* Decodes and encodes shader tokens. */
#ifndef SHADER_TOKENS_H
#define SHADER_TOKENS_H

#include "shader/tables.h"

enum { MAX_INSTRUCTION_WORDS = 16, MAX_COMMENT_WORDS = 0x7FFF, MAX_REGISTER_INDEX = 0x7FF };

struct token_reader {
    const uint8_t *bytes;
    uint32_t word_count, next_index;
    const struct version_info *version;
    struct dp2_error *error;
};

/* Initializes `reader` for the `size` bytes at `bytes`, and reads the version token. Returns false and sets `error` on
 * failure; later reads use the same `error`. */
bool shader_read_version(struct token_reader *reader, const void *bytes, size_t size, struct dp2_error *error);
/* Reads the next `instruction`, comment or end token; the result can always be disassembled. Returns false and sets the
 * error of `reader` if the tokens are malformed. */
bool shader_read_instruction(struct token_reader *reader, struct shader_instruction *instruction);
/* Returns word `index` of `reader`, or 0 if `index` is past the end. */
uint32_t shader_get_word(const struct token_reader *reader, uint32_t index);

/* Encodes `instruction`, whose opcode must be known, for `model` into `words`. Returns the word count. */
unsigned shader_encode_instruction(enum shader_model model, const struct shader_instruction *instruction,
                                   uint32_t words[MAX_INSTRUCTION_WORDS]);

#endif
