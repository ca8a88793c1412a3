/* Visits the decoded fields of a record or a token, for dp2 dump and the debugger. */
#ifndef TOOLS_DECODED_FIELDS_H
#define TOOLS_DECODED_FIELDS_H

#include "capture_reader.h"
#include "dp2_tokens.h"
#include "text_sink.h"

/* A named value: either `count` numbers of `value_bytes` each, or `text`. */
struct decoded_field {
    const char *name;
    enum dp2_type type;
    const uint8_t *values;
    uint32_t value_bytes, count; /* a draw's indices are one field */
    const char *text;            /* if not NULL, replaces the numbers; escaped for display; may be multi-line */
    bool is_list;                /* the count varies from token to token */
};

/* The fields of one structure, which form one row of a tree. */
struct field_group {
    unsigned depth;        /* 0: the record or token; 1: a list element; 2: an element of a list in the last of those */
    const char *list_name; /* "items", "rects", "unread_rect", "vertices", "registers"...; NULL at depth 0 */
    uint32_t index;        /* in that list */
    const struct decoded_field *fields;
    unsigned field_count;
};

/* `group` and its fields are valid only during the call to `visit`. */
struct field_visitor {
    void (*visit)(void *user, const struct field_group *group);
    void *user;
};

/* Passes the fields of `record` to `visitor` as one group, without a call's tokens and vertices. Returns false if out
 * of memory; the affected text field is then "(out of memory)". */
bool visit_record_fields(const struct capture_record *record, struct field_visitor visitor);
/* Passes the groups of `token` to `visitor`, given the call's `fvf` and the context's DirectX `version`. A state is a
 * field named after the state. Returns false if out of memory; the affected text field is then "(out of memory)". */
bool visit_token_fields(const struct dp2_token *token, uint32_t fvf, unsigned version, struct field_visitor visitor);
/* Passes each of the `count` `vertices`, `stride` bytes apart, to `visitor` as a group of depth 1. Does nothing if
 * `fvf` is invalid or its size exceeds `stride`. */
void visit_vertices(const uint8_t *vertices, uint32_t count, uint32_t stride, uint32_t fvf,
                    struct field_visitor visitor);

/* Returns number `index` of `field`, zero-extended. `index` is less than `field->count`. */
uint32_t get_decoded_value(const struct decoded_field *field, uint32_t index);
/* Prints the numbers [`first`, `end`) of `field` to `out`, in decimal and separated by commas. */
void print_unsigned_values(struct text_sink out, const struct decoded_field *field, uint32_t first, uint32_t end);
/* Prints " name=value,value" to `out` for each field of `group`, without a final newline. Multi-line text and long
 * lists continue on new lines that start with `indent`. */
void print_field_group(struct text_sink out, const struct field_group *group, const char *indent);

#endif
