#include "dp2_error.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

bool dp2_fail(struct dp2_error *error, enum dp2_status status, const char *format, ...)
{
    int saved_errno = errno;
    struct dp2_error result = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.message, sizeof result.message, format, arguments);
    va_end(arguments);
    *error = result;
    errno = saved_errno;
    return false;
}

bool dp2_fail_out_of_memory(struct dp2_error *error)
{
    return dp2_fail(error, DP2_STATUS_OUT_OF_MEMORY, "out of memory");
}

bool dp2_fail_errno(struct dp2_error *error, const char *path)
{
    if (errno == ENOMEM)
        dp2_fail_out_of_memory(error);
    else
        dp2_fail(error, DP2_STATUS_IO_ERROR, "%s", strerror(errno));
    /* A long path is shortened, so that the cause fits. */
    return path && dp2_fail(error, error->status, "%.400s: %s", path, error->message);
}
