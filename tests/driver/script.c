#include "script.h"

#include "text_form.h"

#include <stdarg.h>
#include <stdlib.h>

void script_add(struct script *script, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    ck_assert_int_ge(length, 0);
    byte_buffer_append(&script->text, text, length);
    byte_buffer_append(&script->text, "\n", 1);
    free(text);
}

void script_add_file(struct script *script, const char *path)
{
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file, "cannot open %s", path);
    char chunk[4096];
    for (size_t count; (count = fread(chunk, 1, sizeof chunk, file));)
        byte_buffer_append(&script->text, chunk, count);
    fclose(file);
}

static void log_diagnostic(void *user, const struct driver_diagnostic *diagnostic)
{
    struct script *script = user;
    size_t length = strlen(script->identifiers);
    snprintf(script->identifiers + length, sizeof script->identifiers - length, "%s ",
             driver_get_diagnostic_name(diagnostic->id));
    snprintf(script->message, sizeof script->message, "%s", diagnostic->message);
    script->location = diagnostic->location;
}

static void destroy_player(struct script *script)
{
    player_destroy(script->player);
    if (script->reader)
        capture_close(script->reader);
}

void script_start(struct script *script)
{
    struct dp2_error error;
    if (!script->capture.size) {
        struct capture_writer *writer = capture_writer_open_memory(&script->capture, &error);
        struct text_source source = {(const char *)script->text.bytes, script->text.size};
        ck_assert_msg(text_assemble(&source, writer, &error) && capture_writer_finish(writer, &error), "%s",
                      error.message);
    }
    destroy_player(script);
    struct driver_options *options = &script->options.driver;
    options->device.threads += !options->device.threads;
    options->diagnostic_callback = log_diagnostic;
    options->user = script;
    script->identifiers[0] = '\0';
    script->reader = capture_open_memory(script->capture.bytes, script->capture.size, NULL, &error);
    script->player = player_create(script->reader, &script->options);
    script->driver = script->player ? player_get_driver(script->player) : NULL;
}

void assert_expectation(struct driver *driver, const struct capture_record *record, const char *name)
{
    struct dp2_error error;
    uint32_t actual;
    if (record && record->tag == CAPTURE_XPCT && !driver_check_expectation(driver, record, &actual, &error))
        ck_abort_msg("%s, record %u: %s", name, (unsigned)driver_get_location(driver).record, error.message);
}

enum player_status script_play(struct script *script)
{
    enum player_status status;
    while ((status = player_step(script->player)) == PLAYER_REACHED)
        assert_expectation(script->driver, player_get_record(script->player), "the script");
    return status;
}

void script_free(struct script *script)
{
    destroy_player(script);
    byte_buffer_free(&script->text);
    byte_buffer_free(&script->capture);
}

void script_run(struct script *script)
{
    script_start(script);
    ck_assert_int_eq(script_play(script), PLAYER_END);
    ck_assert_msg(!script->identifiers[0], "%s: %s", script->identifiers, script->message);
    script_free(script);
}

uint32_t read_presented_pixel(struct driver *driver, uint32_t x, uint32_t y)
{
    const struct driver_surface *presented_surface = driver_get_presented_surface(driver);
    ck_assert_ptr_nonnull(presented_surface);
    uint32_t width, height;
    driver_get_image_size(presented_surface, &width, &height);
    uint32_t *argb = calloc((size_t)width * height, sizeof *argb);
    ck_assert(driver_read_presented_argb(driver, presented_surface, argb));
    uint32_t pixel = argb[y * width + x];
    free(argb);
    return pixel;
}
