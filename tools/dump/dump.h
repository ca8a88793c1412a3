/* Shared by the text and JSON formats of dp2 dump. */
#ifndef TOOLS_DUMP_DUMP_H
#define TOOLS_DUMP_DUMP_H

#include "decoded_fields.h"
#include "stream/stream_cursor.h"

struct dump {
    struct stream_cursor cursor;
    const struct dump_options *options;
    FILE *out;
    unsigned json_depth; /* the number of open arrays, each with one open object */
    bool out_of_memory;
};

/* Callbacks that print the cursor's current element. */
struct dump_format {
    void (*print_record)(struct dump *dump);
    void (*print_token)(struct dump *dump);
    void (*print_stop)(struct dump *dump); /* of a call that ends early */
};

extern const struct dump_format json_format;

typedef void group_callback(void *dump, const struct field_group *group);

/* Calls `callback` with the fields of the current record. Sets `dump->out_of_memory` on failure. */
void dump_record_fields(struct dump *dump, group_callback *callback);
/* Calls `callback` for each vertex stored in the current call, if `dump->options->vertices` is set. */
void dump_vertices(struct dump *dump, group_callback *callback);
/* Calls `callback` for each field group of the current token. Sets `dump->out_of_memory` on failure. */
void dump_token_fields(struct dump *dump, group_callback *callback);

#endif
