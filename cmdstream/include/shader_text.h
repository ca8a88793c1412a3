/* Converts shader bytecode to and from Direct3D's shader assembly. Both directions check only syntax, so that an
 * invalid shader can be represented; shader_decode validates. */
#ifndef SHADER_TEXT_H
#define SHADER_TEXT_H

#include "shader_code.h"

enum { SHADER_LINE_BYTES = 200, SHADER_NAME_BYTES = 16 };

/* Disassembles the `size` bytes at `bytes`: the version, then one newline-terminated line per instruction, indented by
 * nesting depth. Comment tokens become `comment` lines. Assembling the text gives the same bytes, except for reserved
 * bits and data after the end token. The caller frees the text. Returns NULL and sets `error` on failure. */
char *shader_disassemble(const void *bytes, size_t size, struct dp2_error *error);

/* Assembles the `length` bytes of `text`, adds the end token, and sets `word_count`. Accepts any letter case, CRLF, and
 * comments after `//` or `;`. The caller frees the words. On failure, returns NULL and sets `error`, including its
 * line. */
uint32_t *shader_assemble(const char *text, size_t length, size_t *word_count, struct dp2_error *error);

/* Writes the assembly of `instruction` of `model` to `text`, such as "mad_sat r0.xyz, -r1, c2.w, t0". */
void shader_format_instruction(enum shader_model model, const struct shader_instruction *instruction,
                               char text[SHADER_LINE_BYTES]);
/* Writes the name of register `index` of `file` in `model` to `name`, such as "r3" or "oPos", or "?" if unknown. */
void shader_format_register(enum shader_model model, enum shader_file file, unsigned index,
                            char name[SHADER_NAME_BYTES]);

#endif
