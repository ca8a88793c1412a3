/* Parses hex dumps from xxd, hexdump, od, gdb, WinDbg, logs and C arrays. */
#ifndef TOOLS_IMPORT_HEX_DUMP_H
#define TOOLS_IMPORT_HEX_DUMP_H

#include "import.h"

struct hex_dump {
    struct byte_buffer bytes;
    uint64_t address;         /* of the first byte, or 0 */
    bool has_ambiguous_order; /* some group could be either bytes or a little-endian word */
};

/* Returns whether `size` `bytes` are text: not empty, and without control characters or with a UTF-16 BOM. */
bool is_text_data(const uint8_t *bytes, size_t size);
/* Parses `length` bytes of `text` into the zeroed `dump`, whose bytes the caller frees after a failure too. Ambiguous
 * groups are little-endian words if `as_words`. Returns false if `text` is invalid or has no data, or if out of
 * memory. */
bool hex_dump_parse(struct hex_dump *dump, const char *text, size_t length, bool as_words, struct dp2_error *error);

#endif
