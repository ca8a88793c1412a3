#include "shader_text.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

bool shader_fail(struct dp2_error *error, const char *format, ...)
{
    *error = (struct dp2_error){.status = DP2_STATUS_INVALID};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

bool shader_fail_at(struct dp2_error *error, const struct shader_code *code, uint32_t index, const char *format, ...)
{
    assert(index < code->count);
    char text[SHADER_LINE_BYTES], cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    shader_format_instruction(code->model, &code->instructions[index], text);
    return shader_fail(error, "%s instruction %u, `%s`: %s", shader_get_model_name(code->model), index, text, cause);
}

bool shader_fail_out_of_memory(struct dp2_error *error)
{
    return dp2_fail(error, DP2_STATUS_OUT_OF_MEMORY, "out of memory for a shader");
}
