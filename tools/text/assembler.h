/* The assembler's internal interface. Unless its comment says otherwise, a function that returns bool returns false on
 * an error, which it records in `assembler->lexer`. */
#ifndef TEXT_ASSEMBLER_H
#define TEXT_ASSEMBLER_H

#include "hal_format.h"
#include "hal_surface.h"
#include "stream/handle_map.h"
#include "stream/record_layout.h"
#include "text/lexer.h"
#include "text_form.h"

/* A structure whose fields are being parsed. */
struct field_target {
    const struct dp2_field *fields; /* may be NULL */
    void *bytes;
    bool by_name_only;
    uint32_t specified_mask;                 /* a bit for each field */
    const struct dp2_field *hex_float_field; /* an unnamed float field before a colour, if it holds a 0x number */
    uint32_t last_value_line;
};

struct surface_info {
    struct capture_surface surface;
    struct hal_format format;
    bool has_format;
    uint16_t empty_levels[HAL_CUBE_FACES]; /* a bit for each level that a later line must fill */
    struct lexeme png_location;
};

/* The call that receives tokens. Without a `call` line, it inherits the previous call's fields and vertices. */
struct pending_call {
    bool is_open, has_draws;
    bool is_explicit; /* started by a `call` line */
    struct lexeme location;
    struct capture_call call;
    struct field_target call_fields; /* of `call` */
    struct byte_buffer commands, vertices;
    bool has_new_vertices; /* `vertices` were specified in this call, not inherited */
    uint32_t vertex_fvf;
};

struct assembler {
    struct lexer lexer;
    const struct text_source *source;
    struct capture_writer *writer;
    struct lexeme statement; /* the current statement's first word */
    uint64_t record_count, output_bytes;
    struct byte_buffer body;      /* the current record's variable-length data */
    const char *next_row_on_line; /* the start of the latest row that follows another on its line */
    bool block_starts_with_unit;  /* of the latest data block */

    uint32_t space;
    struct hash_map surfaces, contexts;
    bool has_context;
    uint32_t context; /* the handle last named; `contexts` has its current targets, if it exists */
    struct pending_call pending;
};

/* assemble_values.c */

/* Parses the current word into `value` as a `type` that fits in `bytes` (1 to 4). Error messages call it `name`. */
bool parse_value(struct assembler *assembler, enum dp2_type type, unsigned bytes, const char *name, uint32_t *value);
/* Parses the current argument into one of the `count` `targets`: the field that it names, or else the first unspecified
 * positional field. Also returns false, without an error, if no field matches. */
bool accept_field(struct assembler *assembler, struct field_target *targets, size_t count);
/* Fails, listing the unspecified fields of the `count` `targets`, if an argument remains. */
bool reject_extra_arguments(struct assembler *assembler, const struct field_target *targets, size_t count);
/* Fails at `row` if `target` lacks a colour because a missing float let that colour be read as a float's bits. */
bool reject_shifted_color(struct assembler *assembler, const struct field_target *target, struct lexeme row);
/* Parses fields into the `count` `targets`, up to the end of the line, a block or `png=`. */
bool parse_fields(struct assembler *assembler, struct field_target *targets, size_t count);
/* Returns whether the text has specified the field `name` of `target`. False is not an error. */
bool is_specified(const struct field_target *target, const char *name);
/* Marks the field `name` of `target` as unspecified. */
void clear_specified(struct field_target *target, const char *name);
/* Stores `value`, truncated, as element `index` of `field` in the structure at `bytes`. */
void store_field(const struct dp2_field *field, void *bytes, unsigned index, uint32_t value);

/* Returns whether another element follows in the current block, or consumes the `}` and returns false. Fails at
 * `open_brace` if the text ends first. */
bool has_next_element(struct assembler *assembler, struct lexeme open_brace);
/* Parses one row of a block into the `count` `targets`, up to the end of the line or the last positional field. */
bool parse_row(struct assembler *assembler, struct field_target *targets, size_t count);

/* Parses a data block and appends its bytes to `out`. Until the block names a type, numbers are integers of
 * `unit_bytes` (1 to 4), or `auto` if `unit_bytes` is 0. */
bool parse_data_block(struct assembler *assembler, unsigned unit_bytes, struct byte_buffer *out);
/* Parses a block of vertices of `fvf` and appends them to `out`, each zero-padded to at least `stride` bytes. */
bool parse_vertex_block(struct assembler *assembler, uint32_t fvf, uint32_t stride, struct byte_buffer *out);
/* Parses a block of shader assembly, or a data block, and appends the bytecode to `out`. */
bool parse_shader_block(struct assembler *assembler, struct byte_buffer *out);

/* assemble_image.c */

/* Parses a file name, appends that PNG's pixels to `out` in `format`, and sets `width` and `height`. Fails if `format`
 * is NULL, or is neither RGB nor luminance. */
bool parse_png_image(struct assembler *assembler, const struct hal_format *format, struct byte_buffer *out,
                     uint32_t *width, uint32_t *height);

/* assemble_coverage.c */

/* Records that `info` has a PNG in its first image, so that later lines must fill its other levels and faces. */
void require_other_images(struct surface_info *info, struct lexeme png_location);
/* Marks one image of surface `handle` as filled. An unknown handle, face or level is ignored. */
void mark_image_written(struct assembler *assembler, uint32_t handle, uint32_t face, uint32_t level);
/* Marks every face of surface `handle` as filled, from `first_level` down. An unknown handle is ignored. */
void mark_levels_written(struct assembler *assembler, uint32_t handle, uint32_t first_level);
/* Marks the images that `item`, of a token with `opcode`, copies to or generates. */
void mark_item_destination(struct assembler *assembler, uint8_t opcode, const uint8_t *item);
/* Fails if `info`, which may be NULL, has a required image that no line has filled. */
bool check_images_written(struct assembler *assembler, const struct surface_info *info);

/* assemble_records.c */

/* Returns the surface that `handle` names in the current space, or NULL. */
struct surface_info *find_surface(const struct assembler *assembler, uint32_t handle);
/* Returns the context last named, or NULL if it does not exist. */
struct capture_context *get_current_context(const struct assembler *assembler);
/* Assembles the rest of a statement with `layout`, which is not that of a call. */
bool assemble_record(struct assembler *assembler, const struct record_layout *layout);
/* Assembles the rest of a `record` statement: a tag and a payload. */
bool assemble_raw_record(struct assembler *assembler);

/* assemble_call.c */

/* Assembles the rest of a `call` statement, whose fields are in `layout`: ends any open call and opens a new one. */
bool assemble_call(struct assembler *assembler, const struct record_layout *layout);
/* Assembles the rest of a `vertices` statement. */
bool assemble_vertices(struct assembler *assembler);
/* Assembles the rest of a `quad` statement into four vertices and a triangle strip. */
bool assemble_quad(struct assembler *assembler);
/* Assembles the rest of a `bytes` statement into the open call's commands. */
bool assemble_bytes(struct assembler *assembler);
/* Opens a call unless one is open, and maps the next token to the current statement. Fails if no context is named. */
bool begin_token(struct assembler *assembler);
/* Returns the open call's fields, with the omitted ones inferred. */
struct capture_call resolve_call_fields(const struct assembler *assembler);
/* Validates and writes the open call, if there is one. */
bool finish_call(struct assembler *assembler);
/* Clears the fields and vertices that the next call would inherit. No call may be open. */
void reset_call_state(struct assembler *assembler);

/* assemble_tokens.c */

/* Assembles the rest of a statement that names the token `opcode`, and appends the token to the call. */
bool assemble_token(struct assembler *assembler, uint8_t opcode);

/* assemble.c */

/* Fails if an allocation for `out` has failed, or if `count` more bytes would exceed the record or memory limit. */
bool check_capacity(struct assembler *assembler, const struct byte_buffer *out, uint64_t count);
/* Reports an allocation failure at the current statement. Returns false. */
bool fail_out_of_memory(struct assembler *assembler);
/* Returns the value of `key` in `map`, after adding a zeroed one of `bytes` if there is none, or NULL on an error. */
void *add_to_map(struct assembler *assembler, struct hash_map *map, uint64_t key, size_t bytes);
/* Maps the token at byte `token_offset` of the next record, or the record for NO_TOKEN_OFFSET, to the current line. */
void add_source_map_entry(struct assembler *assembler, int64_t token_offset);
/* Counts a record of `payload_bytes`. Fails if it exceeds the record or memory limit, or after an earlier error. */
bool reserve_record(struct assembler *assembler, uint64_t payload_bytes);
/* Reserves and writes `record`. A write error also returns false, but is recorded in the writer. */
bool emit_record(struct assembler *assembler, const struct capture_record *record);

#endif
