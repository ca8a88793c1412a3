/* The text form of a capture (docs/text-form.md). Disassembling and then assembling gives the same records. */
#ifndef TOOLS_TEXT_FORM_H
#define TOOLS_TEXT_FORM_H

#include "capture_writer.h"

/* The source line of each record and token. Starts zeroed; free `entries` with byte_buffer_free. */
struct source_map {
    struct byte_buffer entries;
};

enum { NO_TOKEN_OFFSET = -1 };

/* Returns the 1-based line of the token at byte `token_offset` of record `record_index`, or of the record itself for
 * NO_TOKEN_OFFSET. Returns 0 if `source_map` is empty, or after its limit of 2^20 records and tokens. */
uint32_t source_map_get_line(const struct source_map *source_map, uint64_t record_index, int64_t token_offset);

struct text_source {
    const char *text;
    size_t length;
    const char *path;              /* PNG files must be under this file's directory; NULL allows none */
    size_t max_memory;             /* the limit on all records, in bytes; 0 for none */
    struct source_map *source_map; /* filled, unless it is NULL */
    bool spooled;                  /* the records go to a file, so 16 times `length` is exempt from `max_memory` */
};

/* Assembles `source` into `writer`, and leaves `writer` open. Returns false on a syntax error, at a size limit or if
 * out of memory. capture_writer_finish reports write errors. */
bool text_assemble(const struct text_source *source, struct capture_writer *writer, struct dp2_error *error);

/* Prints the remaining records of `reader` to `out` as text. Returns the status that it stores in `error`:
 * DP2_STATUS_END after the last record, or else the failure. Stops early if a write to `out` fails. */
enum dp2_status text_disassemble(struct capture_reader *reader, FILE *out, struct dp2_error *error);

#endif
