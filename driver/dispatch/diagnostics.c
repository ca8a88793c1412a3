/* Diagnostic reporting, and the names of tracepoints and kill reasons. */
#include "dispatch/driver_private.h"
#include "shader_tracepoint.h"

#include <stdarg.h>
#include <stdio.h>

static const struct {
    const char *name;
    enum driver_severity severity;
} diagnostics[] = {
#define X(id, name, severity) {name, DRIVER_##severity},
    DRIVER_DIAGNOSTICS(X)
#undef X
};

const char *driver_get_diagnostic_name(enum driver_diagnostic_id id)
{
    assert(id < DRIVER_DIAGNOSTIC_COUNT);
    return diagnostics[id].name;
}

const char *driver_get_severity_name(enum driver_severity severity)
{
    static const char *const names[] = {"suspicious", "warning", "error", "fatal"};
    return names[severity];
}

uint64_t driver_get_diagnostic_count(const struct driver *driver, enum driver_severity severity)
{
    return driver->diagnostic_counts[severity];
}

bool drv_report(struct driver *driver, enum driver_diagnostic_id id, const char *format, ...)
{
    enum driver_severity severity = diagnostics[id].severity;
    if (driver->fatal || (severity == DRIVER_SUSPICIOUS && !driver->options.lint))
        return false;
    driver->fatal = severity == DRIVER_FATAL;
    driver->last_diagnostic = id;
    if (id == DRIVER_OUT_OF_MEMORY && driver->can_evict_checkpoints)
        return false;
    driver->diagnostic_counts[severity]++;
    if (!driver->options.diagnostic_callback && !driver->fatal)
        return false;

    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (driver->fatal)
        dp2_fail(&driver->fatal_error, id == DRIVER_LIMIT ? DP2_STATUS_TOO_LARGE : DP2_STATUS_OUT_OF_MEMORY, "%s",
                 message);
    if (driver->options.diagnostic_callback)
        driver->options.diagnostic_callback(
            driver->options.user,
            &(struct driver_diagnostic){id, severity, driver->global.values.location, message, driver->record});
    return false;
}

bool drv_report_out_of_memory(struct driver *driver, const char *purpose)
{
    char cause[64];
    hal_budget_describe_failure(driver->options.device.budget, cause, sizeof cause);
    return drv_report(driver, DRIVER_OUT_OF_MEMORY, "out of memory for %s; %s", purpose, cause);
}

void driver_describe_tracepoint(uint32_t label, char *text, size_t buffer_size)
{
    static const char *const names[DRIVER_TRACEPOINT_KIND_COUNT] = {"diffuse",       "texture",    "result",
                                                                    "with specular", "fog factor", "fog"};
    unsigned kind = label >> 8;
    if (shader_is_label(label))
        snprintf(text, buffer_size, "instruction %u", shader_decode_tracepoint(label).instruction);
    else if (kind == DRIVER_TRACEPOINT_TEXEL || kind == DRIVER_TRACEPOINT_RESULT)
        snprintf(text, buffer_size, "stage %u %s", label & 0xFF, names[kind]);
    else
        snprintf(text, buffer_size, "%s", kind < DRIVER_TRACEPOINT_KIND_COUNT ? names[kind] : "unknown");
}

void driver_describe_kill(unsigned reason, char *text, size_t buffer_size)
{
    if (shader_is_label(reason))
        snprintf(text, buffer_size, "texkill at instruction %u", shader_decode_tracepoint(reason).instruction);
    else
        snprintf(text, buffer_size, "stage %u colour key", reason);
}
