/* The field layouts of records, vertices and DirectX 8 declarations, shared by the dump, the assembler and the
 * disassembler. The layouts of tokens are in cmdstream. */
#ifndef TOOLS_STREAM_RECORD_LAYOUT_H
#define TOOLS_STREAM_RECORD_LAYOUT_H

#include "byte_buffer.h"
#include "dp2_tokens.h"

enum { TEXT_FORM_VERSION = 1, MAX_LAYOUT_FIELDS = 16, MAX_LAYOUT_BYTES = 256, UNKNOWN_CONTEXT_VERSION = 9 };

enum record_body { BODY_NONE, BODY_BYTES, BODY_PIXELS, BODY_COLORS, BODY_RAMP, BODY_TEXT, BODY_COMMANDS };

/* The syntax of one statement. Record words that are not in `fields` keep their value from `defaults`. */
struct record_layout {
    const char *keyword;
    const char *subkeyword; /* or NULL */
    struct capture_record defaults;
    uint8_t required_count; /* leading fields that the text must specify */
    uint8_t printed_count;  /* leading fields that the disassembler always prints */
    enum record_body body;
    const struct dp2_field *fields; /* within capture_record.as */
};

/* Terminated by an entry whose `keyword` is NULL. */
extern const struct record_layout record_layouts[];

/* Returns the first layout that can represent `record`, or NULL for an unknown tag or kind of expectation. */
const struct record_layout *find_record_layout(const struct capture_record *record);
/* Returns the DDPIXELFORMAT flags for a `format` that is specified only by its D3DFORMAT or FOURCC code. */
uint32_t get_default_format_flags(uint32_t format);

struct fvf_layout {
    uint32_t bytes; /* 0 if the FVF is not valid */
    struct dp2_field fields[MAX_LAYOUT_FIELDS + 1];
};

/* Returns the size and the named fields of a vertex of `fvf`. */
struct fvf_layout get_fvf_layout(uint32_t fvf);

/* A token of a DirectX 8 declaration: constant `bits`, and up to two arguments in the remaining bits. */
struct declaration_keyword {
    const char *name;
    uint32_t bits;
    struct declaration_argument {
        uint8_t shift, width, type;
    } arguments[3];
};

/* Terminated by an entry whose `name` is NULL. Each `arguments` list is terminated by a `width` of 0. */
extern const struct declaration_keyword declaration_keywords[];

/* Appends the text of the first declaration token in `bytes`, with its data, to `text`, without a newline. `size` is at
 * least 4. Returns the number of bytes consumed. */
size_t format_declaration_line(struct byte_buffer *text, const uint8_t *bytes, size_t size);
/* Returns an untyped 32-bit `word` as a float if its magnitude is plausible for one, and otherwise as an integer. */
struct dp2_value_string format_data_word(uint32_t word);

/* Returns the default of the second header byte of a token with `opcode`, in a call with `call_flags`. */
uint8_t get_default_reserved_byte(uint8_t opcode, uint32_t call_flags);
/* Applies the `count` `items` of a token with `opcode` to the target and depth buffer of `context`. Ignores tokens that
 * bind neither. */
void update_bound_targets(struct capture_context *context, uint8_t opcode, const uint8_t *items, uint32_t count);
/* Returns whether the only field of `layout` is "indices". Such items are printed as one list. */
bool is_index_layout(const struct dp2_struct_layout *layout);

#endif
