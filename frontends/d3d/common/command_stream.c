#include "common/command_stream.h"

#include <inttypes.h>

#include "common/recording.h"

enum {
    /* Small enough that the driver's threads render while the program is still submitting its frame. */
    FLUSH_THRESHOLD_BYTES = 16 << 10,
    MAX_MESSAGES_PER_DIAGNOSTIC = 5,
};

static struct {
    struct driver *driver;
    struct dp2_builder builder;
    uint32_t context; /* the context of the pending tokens */
    uint32_t handle_count;
    response_callback *handle_responses;
    unsigned message_counts[DRIVER_DIAGNOSTIC_COUNT];
} stream;

static void log_diagnostic(void *user, const struct driver_diagnostic *diagnostic)
{
    unsigned *count = &stream.message_counts[diagnostic->id];
    if (*count == MAX_MESSAGES_PER_DIAGNOSTIC)
        return;
    ++*count;
    runtime_log_message("frame %" PRIu32 ", draw %" PRIu32 ": %s: %s [%s]%s", diagnostic->location.frame,
                        diagnostic->location.draw, driver_get_severity_name(diagnostic->severity), diagnostic->message,
                        driver_get_diagnostic_name(diagnostic->id),
                        *count == MAX_MESSAGES_PER_DIAGNOSTIC ? "; further occurrences are suppressed" : "");
}

static unsigned read_thread_count_setting(void)
{
    const char *text = getenv("DP2_THREADS");
    if (!text)
        return 0;
    char *end;
    unsigned long thread_count = strtoul(text, &end, 10);
    if (end != text && !end[strspn(end, " ")] && thread_count <= HAL_MAX_THREADS)
        return thread_count;
    runtime_log_message("DP2_THREADS is \"%s\"; expected 0 to %d; using one thread per core", text, HAL_MAX_THREADS);
    return 0;
}

bool stream_init(void)
{
    if (stream.driver)
        return true;
    stream.driver = driver_create(
        &(struct driver_options){.device.threads = read_thread_count_setting(), .diagnostic_callback = log_diagnostic});
    if (stream.driver)
        recording_configure(stream.driver);
    return stream.driver;
}

struct driver *stream_get_driver(void)
{
    return stream.driver;
}

void stream_set_response_callback(response_callback *callback)
{
    stream.handle_responses = callback;
}

uint32_t stream_allocate_handle(void)
{
    return 2 * stream.handle_count++ + 1;
}

struct dp2_builder *stream_get_builder(uint32_t context)
{
    assert(stream.driver && context);
    if (context != stream.context || stream.builder.commands.size >= FLUSH_THRESHOLD_BYTES)
        stream_flush();
    stream.context = context;
    return &stream.builder;
}

void stream_append_bytes(const void *bytes, size_t size)
{
    dp2_emit_bytes(&stream.builder, bytes, size);
}

bool stream_execute_unsynchronized(const struct capture_record *record)
{
    assert(stream.driver);
    recording_write_record(record);
    return driver_execute_record(stream.driver, record);
}

bool stream_flush_with_vertices(const void *vertices, uint32_t stride, uint32_t vertex_count)
{
    assert(!vertex_count || (vertices && stride));
    if (stream.builder.commands.failed) {
        runtime_log_message("out of memory: the command buffer of context %" PRIu32 " is discarded", stream.context);
        byte_buffer_free(&stream.builder.commands);
        dp2_builder_reset(&stream.builder);
        return false;
    }
    if (!stream.builder.commands.size)
        return true;
    struct capture_call call = {.context = stream.context, .vertex_size = stride, .vertex_count = vertex_count};
    struct capture_record record = dp2_builder_make_call_record(&stream.builder, call, vertices);
    bool executed = stream_execute_unsynchronized(&record);
    dp2_builder_reset(&stream.builder);
    struct driver_result result = driver_get_result(stream.driver);
    if (stream.handle_responses)
        stream.handle_responses(result.responses, result.response_bytes);
    return executed && result.ddrval == DP2_OK;
}

bool stream_flush(void)
{
    return stream_flush_with_vertices(NULL, 0, 0);
}

bool stream_execute_record(const struct capture_record *record)
{
    stream_flush();
    return stream_execute_unsynchronized(record);
}

void stream_destroy_handle(enum capture_tag tag, uint32_t handle)
{
    assert(tag == CAPTURE_FREE || tag == CAPTURE_CTXD);
    if (handle)
        stream_execute_record(&(struct capture_record){tag, .as.handle = handle});
}

void stream_record_marker(const char *text)
{
    if (recording_is_active())
        stream_execute_record(
            &(struct capture_record){CAPTURE_NOTE, .data = (const uint8_t *)text, .data_bytes = strlen(text)});
}

void stream_end_pending_frame(uint32_t target)
{
    stream_flush();
    if (recording_is_active() && driver_is_frame_pending(stream.driver))
        stream_execute_record(&(struct capture_record){CAPTURE_FLIP, .as.handle = target});
}

bool stream_flip_surface(uint32_t handle, uint32_t *pixels)
{
    if (!stream_execute_record(&(struct capture_record){CAPTURE_FLIP, .as.handle = handle}))
        return false;
    const struct driver_surface *surface = driver_find_surface(stream.driver, 0, handle);
    if (!surface || !driver_read_presented_argb(stream.driver, surface, pixels))
        return false;
    recording_end_frame(stream.driver, pixels, surface->width, surface->height);
    return true;
}
