/* Raw command buffers, as copied from a debugger or a log. */
#ifndef TOOLS_IMPORT_H
#define TOOLS_IMPORT_H

#include "byte_buffer.h"
#include "capture_reader.h"

/* The byte order of a multi-byte group in a hex dump, such as 0001002a. */
enum group_order { GROUPS_UNKNOWN, GROUPS_AS_BYTES, GROUPS_AS_WORDS };

/* Parameters from the user. A zero or NULL member is guessed or generated. */
struct raw_call_hints {
    const char *commands_path, *vertices_path, *indices_path; /* binary files or hex dumps */
    uint32_t fvf, vertex_size, version, width, height, phase;
    bool has_phase, execute_buffer;
    enum group_order order;
    size_t max_memory; /* the size limit of each file in bytes; 0 for the record size limit */
};

/* Starts zeroed. */
struct raw_call {
    struct capture_record record; /* points into the buffers below */
    unsigned version;
    struct byte_buffer commands, vertices, indices;
    enum group_order order; /* the order used; GROUPS_UNKNOWN if no group was ambiguous */
    bool needs_fvf;         /* some token depends on the record's FVF */
};

/* Reads the files of `hints` into `call`, and guesses the missing parameters so that as many command bytes as possible
 * parse. On failure, returns false with a message that names the file. The caller frees `call` in both cases. */
bool raw_call_read(struct raw_call *call, const struct raw_call_hints *hints, struct dp2_error *error);
/* Frees the buffers of `call`. */
void raw_call_free(struct raw_call *call);

/* Prints a text capture that plays `call` to `out`, with a comment for each assumption. `hints` are those that `call`
 * was read with; its FVF is valid or 0, and its vertex size is at most 256 bytes. Returns false if out of memory or if
 * `call` uses too many handles. Write errors are left in ferror(`out`). */
bool print_imported_call(FILE *out, const struct raw_call *call, const struct raw_call_hints *hints,
                         struct dp2_error *error);

#endif
