/* The disassembler's internal interface, which dp2 import also uses. `depth` is the indentation level of the line on
 * which a block starts. No block ends with a newline. Write errors are left in ferror(`out`). */
#ifndef TEXT_DISASSEMBLE_H
#define TEXT_DISASSEMBLE_H

#include "dp2_tokens.h"
#include "text_form.h"

/* Prints `size` `bytes` to `out` as " { hex ... }". */
void print_hex_block(FILE *out, const uint8_t *bytes, size_t size, unsigned depth);
/* Prints `size` `bytes` to `out` as " { auto ... }", or as hexadecimal unless `size` is a nonzero multiple of 4. */
void print_word_block(FILE *out, const uint8_t *bytes, size_t size, unsigned depth);
/* Prints `label`, which must contain the `{`, then `size` `bytes` as rows of vertices of `fvf`, then `}`. Returns false
 * and prints nothing if `fvf` is invalid or `size` is not a multiple of its vertex size. */
bool print_vertex_block(FILE *out, const uint8_t *bytes, size_t size, uint32_t fvf, const char *label, unsigned depth);

/* Prints `field` of the structure at `bytes` to `out`, as " name=1,2". */
void print_named_field(FILE *out, const struct dp2_field *field, const uint8_t *bytes);

/* Prints the vertices and tokens of the call `record` to `out`, for DirectX `version`. Returns false if out of
 * memory. */
bool print_call_body(FILE *out, const struct capture_record *record, unsigned version);
/* Prints `record`, for which find_record_layout must succeed, to `out`. `version` is the DirectX version of a call's
 * context. Returns false if out of memory. */
bool print_record(FILE *out, const struct capture_record *record, unsigned version);

#endif
