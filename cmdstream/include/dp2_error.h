/* The error type of every layer except hal. A function reports failure by its return value, and describes the cause
 * in its last parameter, a `struct dp2_error *`. */
#ifndef DP2_ERROR_H
#define DP2_ERROR_H

#include <stdbool.h>
#include <stdio.h>

/* The archetype for __attribute__((format)). */
#ifdef __MINGW_PRINTF_FORMAT
#define DP2_PRINTF __MINGW_PRINTF_FORMAT
#else
#define DP2_PRINTF printf
#endif

enum dp2_status {
    DP2_STATUS_OK,
    DP2_STATUS_END,           /* the input ends after a complete record */
    DP2_STATUS_UNAVAILABLE,   /* the input is valid, but the request does not apply to it */
    DP2_STATUS_INTERRUPTED,   /* the caller stopped the operation */
    DP2_STATUS_TRUNCATED,     /* the input ends inside a record or a gzip stream; the earlier records are valid */
    DP2_STATUS_INVALID,       /* corrupt input or an invalid argument */
    DP2_STATUS_NOT_A_CAPTURE, /* the magic number is missing */
    DP2_STATUS_TOO_LARGE,     /* a size exceeds a limit */
    DP2_STATUS_OUT_OF_MEMORY,
    DP2_STATUS_IO_ERROR
};

struct dp2_error {
    enum dp2_status status;
    unsigned line;     /* 1-based line of the source text, if the message does not include it; otherwise 0 */
    char message[512]; /* the location and the cause, without a newline */
};

/* Sets `error` to `status`, line 0 and the formatted message, truncated to fit. The arguments may include
 * `error->message`, to add a prefix. Preserves errno. Returns false. */
__attribute__((format(DP2_PRINTF, 3, 4))) bool dp2_fail(struct dp2_error *error, enum dp2_status status,
                                                        const char *format, ...);
/* Sets `error` to DP2_STATUS_OUT_OF_MEMORY and "out of memory". Returns false. */
bool dp2_fail_out_of_memory(struct dp2_error *error);
/* Sets `error` to DP2_STATUS_IO_ERROR and "`path`: strerror(errno)", without the prefix if `path` is NULL. ENOMEM
 * gives DP2_STATUS_OUT_OF_MEMORY and the cause "out of memory". Preserves errno. Returns false. */
bool dp2_fail_errno(struct dp2_error *error, const char *path);

/* Returns true if `error` means that the capture cannot be played further, and not only that a request failed. */
static inline bool is_fatal_error(const struct dp2_error *error)
{
    return error->status > DP2_STATUS_TRUNCATED;
}

#endif
