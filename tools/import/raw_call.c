/* Reads a raw command buffer, and guesses the fields of its DrawPrimitives2 call. */
#include "capture_file.h"
#include "dp2_tokens.h"
#include "dp2_vertex_layout.h"
#include "import/hex_dump.h"

enum { TLVERTEX = DP2_FVF_XYZRHW | DP2_FVF_DIFFUSE | DP2_FVF_SPECULAR | DP2_FVF_TEX1, OLDEST_GUESSED_VERSION = 7 };

/* Loads the file at `path` into `dump`: parsed as a hex dump if it is text, and otherwise unchanged. */
static bool load_bytes(const char *path, size_t max_bytes, bool as_words, struct hex_dump *dump,
                       struct dp2_error *error)
{
    struct byte_buffer file = {0};
    bool ok = read_file(path, max_bytes && max_bytes < CAPTURE_MAX_RECORD_BYTES ? max_bytes : CAPTURE_MAX_RECORD_BYTES,
                        &file, error);
    if (ok && file.size == 0)
        ok = dp2_fail(error, DP2_STATUS_INVALID, "the file is empty");
    if (ok && !is_text_data(file.bytes, file.size)) {
        dump->bytes = file;
        return true;
    }
    ok = ok && hex_dump_parse(dump, (const char *)file.bytes, file.size, as_words, error);
    byte_buffer_free(&file);
    return ok || dp2_fail(error, error->status, "%s: %s", path, error->message);
}

static uint32_t count_parsed_bytes(const struct capture_record *record)
{
    struct dp2_parser parser = dp2_make_call_parser(record);
    return dp2_parse_remaining_tokens(&parser) ? UINT32_MAX : parser.offset;
}

/* Returns the call whose FVF and phase parse the most command bytes. Only inline vertices depend on either. */
static struct capture_record guess_call(const struct hex_dump *dump, const struct raw_call_hints *hints)
{
    static const uint32_t common_fvfs[] = {TLVERTEX, TLVERTEX + DP2_FVF_TEX1, TLVERTEX & ~DP2_FVF_SPECULAR,
                                           DP2_FVF_XYZRHW | DP2_FVF_DIFFUSE | DP2_FVF_SPECULAR,
                                           DP2_FVF_XYZRHW | DP2_FVF_DIFFUSE};
    uint32_t phase = hints->has_phase ? hints->phase : dump->address & 3;
    struct capture_record best = {CAPTURE_DP2, .data = dump->bytes.bytes, .data_bytes = (uint32_t)dump->bytes.size};
    best.as.call = (struct capture_call){1, hints->execute_buffer ? DP2_CALL_EXECUTEBUFFER : 0,
                                         hints->fvf ? hints->fvf : TLVERTEX, .phase = phase};
    for (unsigned shift = 0; shift <= (hints->has_phase ? 0 : 2); shift += 2) {
        for (size_t i = 0; i < (hints->fvf ? 1 : sizeof common_fvfs / sizeof *common_fvfs); i++) {
            struct capture_record candidate = best;
            candidate.as.call.phase = phase ^ shift;
            candidate.as.call.fvf = hints->fvf ? hints->fvf : common_fvfs[i];
            if (count_parsed_bytes(&candidate) > count_parsed_bytes(&best))
                best = candidate;
        }
    }
    return best;
}

static bool read_commands(struct raw_call *call, const struct raw_call_hints *hints, struct dp2_error *error)
{
    struct hex_dump first = {0}, swapped = {0};
    bool ok = load_bytes(hints->commands_path, hints->max_memory, hints->order == GROUPS_AS_WORDS, &first, error);
    call->commands = first.bytes;
    if (!ok)
        return false;
    if (first.bytes.size >= 4 &&
        (memcmp(first.bytes.bytes, CAPTURE_MAGIC, 4) == 0 || memcmp(first.bytes.bytes, "\x1F\x8B\x08", 3) == 0))
        return dp2_fail(error, DP2_STATUS_INVALID, "%s: expected a raw command buffer, found a capture or a gzip file",
                        hints->commands_path);
    call->record = guess_call(&first, hints);
    call->order = hints->order;
    if (!first.has_ambiguous_order || hints->order != GROUPS_UNKNOWN)
        return true;

    call->order = GROUPS_AS_BYTES;
    ok = load_bytes(hints->commands_path, hints->max_memory, true, &swapped, error);
    struct capture_record candidate = guess_call(&swapped, hints);
    if (ok && count_parsed_bytes(&candidate) > count_parsed_bytes(&call->record)) {
        call->order = GROUPS_AS_WORDS;
        call->record = candidate;
        call->commands = swapped.bytes;
        swapped.bytes = first.bytes;
    }
    byte_buffer_free(&swapped.bytes);
    return ok;
}

static bool read_data(struct raw_call *call, const struct raw_call_hints *hints, const char *path,
                      struct byte_buffer *out, struct dp2_error *error)
{
    struct hex_dump dump = {0};
    bool ok = !path || load_bytes(path, hints->max_memory, call->order != GROUPS_AS_BYTES, &dump, error);
    *out = dump.bytes;
    if (dump.has_ambiguous_order && call->order == GROUPS_UNKNOWN)
        call->order = GROUPS_AS_WORDS;
    return ok;
}

/* Infers the DirectX version from the newest token, and from DirectX 8's numbering of world matrices. */
static void guess_version(struct raw_call *call)
{
    struct dp2_parser parser = dp2_make_call_parser(&call->record);
    call->version = parser.execute_buffer ? 3 : OLDEST_GUESSED_VERSION;
    for (struct dp2_token token; dp2_parse_next_token(&parser, &token);) {
        const struct dp2_token_info *info = &dp2_tokens[token.opcode];
        unsigned min_version = parser.execute_buffer ? 0 : info->version;
        if (token.opcode == DP2_OP_SETTRANSFORM && token.count > 0 && dp2_load16(token.items) >= DP2_TS_WORLDMATRIX0)
            min_version = 8;
        call->version = min_version > call->version ? min_version : call->version;
        call->needs_fvf |= info->flags & DP2_TOKEN_DRAW;
    }
}

bool raw_call_read(struct raw_call *call, const struct raw_call_hints *hints, struct dp2_error *error)
{
    if (!read_commands(call, hints, error) || !read_data(call, hints, hints->vertices_path, &call->vertices, error) ||
        !read_data(call, hints, hints->indices_path, &call->indices, error))
        return false;
    guess_version(call);
    if (hints->version)
        call->version = hints->version;
    return true;
}

void raw_call_free(struct raw_call *call)
{
    byte_buffer_free(&call->commands);
    byte_buffer_free(&call->vertices);
    byte_buffer_free(&call->indices);
}
