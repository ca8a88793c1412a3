/* Diagnostics about a command stream, and their locations. */
#ifndef DRIVER_DIAGNOSTIC_H
#define DRIVER_DIAGNOSTIC_H

#include <stdbool.h>
#include <stdint.h>

/* A location in a capture. All indices are 0-based. */
struct driver_location {
    uint64_t record;
    uint32_t frame;
    uint32_t draw;   /* earlier draws in the frame, including dropped ones; for a draw, its index */
    uint32_t offset; /* of the token's header, in bytes from the call's first command */
    uint16_t item;   /* within the token */
    uint8_t opcode;
    bool in_token; /* if false, the location is a whole record, and the three members above are 0 */
};

enum driver_severity {
    DRIVER_SUSPICIOUS, /* valid, but probably unintended; reported only with driver_options.lint */
    DRIVER_WARNING,    /* an invalid item, which a driver drops */
    DRIVER_ERROR,      /* a call failed or used an unimplemented feature, so images may be incorrect */
    DRIVER_FATAL,      /* a limit was exceeded or an allocation failed; playback stops */
    DRIVER_SEVERITY_COUNT
};

#define DRIVER_DIAGNOSTICS(X)                                       \
    X(TEXTURE_NEVER_WRITTEN, "texture-never-written", SUSPICIOUS)   \
    X(STENCIL_WITHOUT_BUFFER, "stencil-without-buffer", SUSPICIOUS) \
    X(CLEAR_DEPTH_RANGE, "clear-depth-range", SUSPICIOUS)           \
    X(CLEAR_STENCIL_RANGE, "clear-stencil-range", SUSPICIOUS)       \
    X(CLEAR_NOTHING, "clear-nothing", SUSPICIOUS)                   \
    X(UNKNOWN_STATE, "unknown-state", WARNING)                      \
    X(BAD_VALUE, "bad-value", WARNING)                              \
    X(BAD_INDEX, "bad-index", WARNING)                              \
    X(DEAD_HANDLE, "dead-handle", WARNING)                          \
    X(WRONG_SURFACE, "wrong-surface", WARNING)                      \
    X(OUTSIDE_SURFACE, "outside-surface", WARNING)                  \
    X(NO_LAYOUT, "no-layout", WARNING)                              \
    X(UNBOUND_STREAM, "unbound-stream", WARNING)                    \
    X(VERTEX_RANGE, "vertex-range", WARNING)                        \
    X(INDEX_RANGE, "index-range", WARNING)                          \
    X(TOO_MANY_PRIMITIVES, "too-many-primitives", WARNING)          \
    X(TOO_MANY_LIGHTS, "too-many-lights", WARNING)                  \
    X(UNPARSED, "unparsed-command", ERROR)                          \
    X(BAD_CONTEXT, "bad-context", ERROR)                            \
    X(BAD_RECORD, "bad-record", ERROR)                              \
    X(BAD_SHADER, "bad-shader", ERROR)                              \
    X(UNSUPPORTED_FORMAT, "unsupported-format", ERROR)              \
    X(NOT_IMPLEMENTED, "not-implemented", ERROR)                    \
    X(LIMIT, "limit", FATAL)                                        \
    X(OUT_OF_MEMORY, "out-of-memory", FATAL)

enum driver_diagnostic_id {
#define X(id, name, severity) DRIVER_##id,
    DRIVER_DIAGNOSTICS(X)
#undef X
        DRIVER_DIAGNOSTIC_COUNT
};

struct capture_record;

struct driver_diagnostic {
    enum driver_diagnostic_id id;
    enum driver_severity severity;
    struct driver_location location;
    const char *message;                 /* the cause, without the location; valid during the callback */
    const struct capture_record *record; /* in progress, or NULL; valid during the callback */
};

/* Returns the stable identifier of `id`, such as "dead-handle". */
const char *driver_get_diagnostic_name(enum driver_diagnostic_id id);
/* Returns the name of `severity`: "suspicious", "warning", "error" or "fatal". */
const char *driver_get_severity_name(enum driver_severity severity);

#endif
